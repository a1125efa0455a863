"""Slips in multiplying out brackets, and in sharing an operator over a sum or a product."""

from collections.abc import Callable, Iterator
from itertools import pairwise

from derive.expression.base import Expr
from derive.expression.build import HALF, count
from derive.expression.nodes import (
    Add,
    Covariance,
    Expectation,
    Negative,
    Norm,
    Number,
    Ones,
    Power,
    Product,
    Sum,
    Transpose,
    Variance,
)
from derive.expression.shapes import ONE
from derive.mistakes.mistake import EXPANDING, MOMENTS, SIGNS, SUMS, Slip
from derive.model.model import Model
from derive.model.randomness import is_random
from derive.rules.rule import Rewrite
from derive.rules.terms import join, letters, split, terms_of, times

Four = tuple[Expr, Expr, Expr, Expr]  # ac, ad, bc and bd, from (a + b)(c + d)


def _pair(expr: Expr) -> tuple[Expr, ...] | None:
    match expr:
        case Add((first, second)):
            return first, second
        case Transpose(Add((first, second))):
            return Transpose(first), Transpose(second)
    return None


def _expansions(node: Expr) -> Iterator[Four]:
    match node:
        case Power(base, Number(2)) if not isinstance(base, Norm):
            factors: tuple[Expr, ...] = (base, base)
        case Power(Norm(vector), Number(2)) if vector.shape.cols == ONE:
            factors = (Transpose(vector), vector)
        case Product():
            factors = node.factors
        case Variance(Add((a, b))):
            yield Variance(a), Covariance(a, b), Covariance(b, a), Variance(b)
            return
        case _:
            return
    brackets = [(k, pair) for k, factor in enumerate(factors) if (pair := _pair(factor))]
    for (k, lefts), (m, rights) in pairwise(brackets):
        ac, ad, bc, bd = (
            times(*factors[:k], left, *factors[k + 1 : m], right, *factors[m + 1 :])
            for left in lefts
            for right in rights
        )
        yield ac, ad, bc, bd


def _expanded(kept: Callable[..., list[tuple[Expr, ...]]], variance: bool = False) -> Rewrite:
    def commit(node: Expr, model: Model) -> Iterator[Expr]:
        if isinstance(node, Variance) == variance:
            yield from (Add(terms) for four in _expansions(node) for terms in kept(*four))

    return commit


def _sign_not_shared(node: Expr, model: Model) -> Iterator[Expr]:
    term = split(node)
    factors = [*(base for base, power in term.scalars if power == 1), *term.word]
    if term.coefficient < 0:
        for bracket in (factor for factor in factors if isinstance(factor, Add)):
            faulty = Add((bracket.terms[0], *map(Negative, bracket.terms[1:])))
            scalars = tuple((faulty if base == bracket else base, power) for base, power in term.scalars)
            word = tuple(faulty if letter == bracket else letter for letter in term.word)
            yield join(term._replace(scalars=scalars, word=word))


def _tail_negated(node: Expr, model: Model) -> Iterator[Expr]:
    for start in range(1, len(node.terms) - 1) if isinstance(node, Add) else ():
        yield Add((*node.args[:start], *map(Negative, node.args[start:])))


def _root_of_sum(node: Expr, model: Model) -> Iterator[Expr]:
    if isinstance(node, Power) and node.exponent == HALF and isinstance(node.base, Add):
        yield Add(tuple(Power(term, HALF) for term in node.base.terms))


def _constant_and_random(expr: Expr) -> Iterator[tuple[Expr, Expr]]:
    """Yield A and v for each way to write the expression as A v, with A constant."""
    if isinstance(expr, Product):
        for cut in range(1, len(expr.factors)):
            constant, rest = expr.factors[:cut], expr.factors[cut:]
            if not any(map(is_random, constant)) and rest[-1].shape.cols == ONE:
                yield times(*constant), times(*rest)


def _one_sided(node: Expr, model: Model) -> Iterator[Expr]:
    for constant, vector in _constant_and_random(node.operand) if isinstance(node, Variance) else ():
        if constant.shape.rows == constant.shape.cols and not constant.is_scalar:
            yield times(constant, Variance(vector), constant)
            yield times(constant, Variance(vector))
            yield times(constant, constant, Variance(vector))
            yield times(Transpose(constant), Variance(vector), constant)


def _scalar_power(kind: type[Expr], wrong: int) -> Rewrite:
    """A constant comes out of a variance or a covariance to the wrong power."""

    def commit(node: Expr, model: Model) -> Iterator[Expr]:
        for k, operand in enumerate(node.args if isinstance(node, kind) else ()):
            term = split(operand)
            fixed, moving = term.apart(is_random)
            rest = term._replace(coefficient=1, scalars=moving)
            inner = node.func(*node.args[:k], join(rest), *node.args[k + 1 :])
            yield times(*[join(fixed)] * wrong, inner)

    return commit


def _variance_subtracted(node: Expr, model: Model) -> Iterator[Expr]:
    match node:
        case Variance(Add((first, Negative(second)))):
            yield Add((Variance(first), Negative(Variance(second))))


def _factored(node: Expr) -> Iterator[tuple[Expr, Expr]]:
    match node:
        case Power(base, Number(2)):
            yield base, base
        case Product(factors) if len(letters(node)) in (0, len(factors)):
            for cut in range(1, len(factors)):
                yield times(*factors[:cut]), times(*factors[cut:])


def _mean_of_product(node: Expr, model: Model) -> Iterator[Expr]:
    for left, right in _factored(node.operand) if isinstance(node, Expectation) else ():
        yield times(Expectation(left), Expectation(right))


def _sum_of_product(node: Expr, model: Model) -> Iterator[Expr]:
    for left, right in _factored(node.body) if isinstance(node, Sum) else ():
        if isinstance(node, Sum) and node.index in left.free_indices & right.free_indices:
            yield times(node.func(left), node.func(right))


def _square_moved_inside(node: Expr, model: Model) -> Iterator[Expr]:
    match node:
        case Power(Sum(body) as total, Number(2)):
            yield total.func(Power(body, Number(2)))
        case Power(Product((Transpose(Ones()), vector)), Number(2)):
            yield times(Transpose(vector), vector)


def _constant_summed_once(node: Expr, model: Model) -> Iterator[Expr]:
    if isinstance(node, Sum) and node.without is None:
        terms = terms_of(node.body)
        for k, term in enumerate(terms):
            if node.index not in term.free_indices:
                others = [node.func(other) for other in terms[:k] + terms[k + 1 :]]
                yield Add((*others, term)) if others else term


def _constant_summed(node: Expr, model: Model) -> Iterator[Expr]:
    """In a sum of terms beside a Σ, multiply one that has no Σ by the number of cases."""
    totals = [part for term in node.args for part in term.walk() if isinstance(part, Sum)]
    for k, term in enumerate(node.args if isinstance(node, Add) and totals else ()):
        if not any(isinstance(part, Sum) for part in term.walk()):
            yield node.func(*node.args[:k], times(count(totals[0].index.size), term), *node.args[k + 1 :])


SHARING = (
    Slip(
        "covariance-ignored",
        "The variance of a sum has covariance terms too, and here they are not zero.",
        MOMENTS,
        _expanded(lambda ac, ad, bc, bd: [(ac, bd)], variance=True),
    ),
    Slip(
        "covariance-counted-once",
        "The covariance enters the variance of a sum twice: Cov(a, b) and Cov(b, a).",
        MOMENTS,
        _expanded(lambda ac, ad, bc, bd: [(ac, ad, bd), (ac, bc, bd)], variance=True),
    ),
    Slip(
        "variances-subtracted",
        "Var(a − b) is not Var(a) − Var(b): the variances add, less twice the covariance.",
        MOMENTS,
        _variance_subtracted,
    ),
    Slip(
        "variance-without-transpose",
        "Var(Ay) is A Var(y) Aᵀ: the matrix comes out on the left, and its transpose on the right.",
        MOMENTS,
        _one_sided,
    ),
    Slip(
        "variance-constant-not-squared",
        "A constant comes out of a variance squared: Var(cy) = c² Var(y).",
        MOMENTS,
        _scalar_power(Variance, 1),
    ),
    Slip(
        "covariance-constant-squared",
        "A constant in one argument of a covariance comes out once, not squared.",
        MOMENTS,
        _scalar_power(Covariance, 2),
    ),
    Slip(
        "mean-of-product",
        "The mean of a product or a square is not the product of the means: a variance term is missing.",
        MOMENTS,
        _mean_of_product,
    ),
    Slip(
        "cross-terms-lost",
        "The cross terms were lost when the brackets were multiplied out.",
        EXPANDING,
        _expanded(lambda ac, ad, bc, bd: [(ac, bd)]),
    ),
    Slip(
        "cross-term-once",
        "Multiplying out gives two cross terms, and only one was kept.",
        EXPANDING,
        _expanded(lambda ac, ad, bc, bd: [(ac, ad, bd), (ac, bc, bd)]),
    ),
    Slip(
        "last-term-sign",
        "The last term of the expansion has the wrong sign: minus times minus is plus.",
        SIGNS,
        _expanded(lambda ac, ad, bc, bd: [(ac, ad, bc, Negative(bd))]),
    ),
    Slip(
        "last-term-lost",
        "The product of the two last terms was lost when the brackets were multiplied out.",
        EXPANDING,
        _expanded(lambda ac, ad, bc, bd: [(ac, ad, bc)]),
    ),
    Slip(
        "cross-terms-merged",
        "The two cross terms were taken to be equal, but as matrices they are not.",
        EXPANDING,
        _expanded(lambda ac, ad, bc, bd: [(ac, ad, ad, bd), (ac, bc, bc, bd)]),
    ),
    Slip(
        "sign-not-distributed",
        "A minus sign before a bracket changes the sign of every term in it.",
        SIGNS,
        _sign_not_shared,
        _tail_negated,
    ),
    Slip("root-of-sum", "The root of a sum is not the sum of the roots.", EXPANDING, _root_of_sum),
    Slip(
        "sum-of-products",
        "A sum of products or squares is not the product of the sums.",
        SUMS,
        _sum_of_product,
        _square_moved_inside,
    ),
    Slip(
        "constant-summed-once",
        "A constant summed over all n cases is n times that constant.",
        SUMS,
        _constant_summed_once,
        _constant_summed,
    ),
)
