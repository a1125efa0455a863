"""Slips in multiplying out brackets, and in sharing an operator over a sum or a product."""

from collections.abc import Iterator
from itertools import pairwise

from derive.expression import nodes as n
from derive.expression.base import Expr
from derive.expression.build import add, count, power
from derive.expression.shapes import ONE
from derive.expression.traverse import substituted
from derive.mistakes.mistake import EXPANDING, LIKELY, MOMENTS, SIGNS, SUMS, FaultyRules
from derive.model.model import Model
from derive.rules.laws.algebra import summands
from derive.rules.properties import marks
from derive.rules.terms import split, terms_of, times
from derive.rules.writing import RuleFunction

mistake = FaultyRules(cost=LIKELY, zero_by_chance=True)


def _expanded(*kept: str) -> RuleFunction:
    """Multiply out two brackets, (a + b)(c + d), and keep only such terms as "ac ad -bd"."""

    def commit(node: n.Product | n.Power, model: Model) -> Iterator[Expr]:
        factors = _factors(node)
        brackets = [(k, pair) for k, factor in enumerate(factors) if len(pair := summands(factor)) == 2]
        for (k, lefts), (m, rights) in pairwise(brackets):
            before, between, after = factors[:k], factors[k + 1 : m], factors[m + 1 :]
            ac, ad, bc, bd = (times(*before, x, *between, y, *after) for x in lefts for y in rights)
            term = {"ac": ac, "ad": ad, "bc": bc, "bd": bd, "-bd": n.Negative(bd)}
            yield from (add(*(term[name] for name in names.split())) for names in kept)

    return commit


def _factors(node: Expr) -> tuple[Expr, ...]:
    match node:
        case n.Power(n.Norm(vector), n.Number(2)):
            return (n.Transpose(vector), vector) if vector.shape.cols == ONE else ()
        case n.Power(base, n.Number(2)):
            return base, base
    return node.factors if isinstance(node, n.Product) else ()


def _sign_not_shared(node: n.Negative, model: Model) -> Iterator[Expr]:
    term = split(node)
    for bracket in (*(base for base, k in term.scalars if k == 1), *term.word):
        if isinstance(bracket, n.Add):
            faulty = add(bracket.terms[0], *map(n.Negative, bracket.terms[1:]))
            yield substituted(node, {bracket: faulty}, inside_names=False)


def _tail_negated(node: n.Add, model: Model) -> Iterator[Expr]:
    return (add(*node.terms[:k], *map(n.Negative, node.terms[k:])) for k in range(1, len(node.terms) - 1))


def _sum_of_product(node: n.Sum, model: Model) -> Iterator[Expr]:
    factors = _factors(node.body)
    for cut in range(1, len(factors)) if len({each.is_scalar for each in factors}) == 1 else ():
        parts = times(*factors[:cut]), times(*factors[cut:])
        if all(node.index in part.free_indices for part in parts):
            yield times(*map(node.func, parts))


def _square_moved_inside(node: n.Power, model: Model) -> Iterator[Expr]:
    if isinstance(node.base, n.Sum) and node.exponent == n.Number(2):
        yield node.base.map(lambda body: power(body, 2))


def _constant_summed_once(node: n.Sum, model: Model) -> Iterator[Expr]:
    terms = terms_of(node.body) if node.without is None else ()
    for k, term in enumerate(terms):
        if node.index not in term.free_indices:
            yield add(*map(node.func, terms[:k] + terms[k + 1 :]), term)


def _constant_summed(node: n.Add, model: Model) -> Iterator[Expr]:
    """In a sum of terms beside a Σ, multiply one that has no Σ by the number of cases."""
    totals = [part for part in node.walk() if isinstance(part, n.Sum)]
    for k, term in enumerate(node.terms if totals else ()):
        if n.Sum not in marks(term):
            yield add(*node.terms[:k], times(count(totals[0].index.size), term), *node.terms[k + 1 :])


mistake(
    "covariance-ignored",
    "The variance of a sum has covariance terms too, and here they are not zero.",
    MOMENTS,
    "Var(u + v) -> Var(u) + Var(v)",
)
mistake(
    "covariance-counted-once",
    "The covariance enters the variance of a sum twice: Cov(a, b) and Cov(b, a).",
    MOMENTS,
    "Var(u + v) -> Var(u) + Cov(u, v) + Var(v) or Var(u) + Cov(v, u) + Var(v)",
)
mistake(
    "variances-subtracted",
    "Var(a − b) is not Var(a) − Var(b): the variances add, less twice the covariance.",
    MOMENTS,
    "Var(u + v) -> Var(u) - Var(-v) if v negative",
)
mistake(
    "variance-without-transpose",
    "Var(Ay) is A Var(y) Aᵀ: the matrix comes out on the left, and its transpose on the right.",
    MOMENTS,
    "Var(A v) -> A Var(v) A or A Var(v) or A A Var(v) or A'Var(v) A if A constant",
)
mistake(
    "variance-constant-not-squared",
    "A constant comes out of a variance squared: Var(cy) = c² Var(y).",
    MOMENTS,
    "Var(c v) -> c Var(v) if c constant part",
)
mistake(
    "covariance-constant-squared",
    "A constant in one argument of a covariance comes out once, not squared.",
    MOMENTS,
    ("Cov(c v, w) -> c^2 Cov(v, w) if c constant part", "Cov(v, c w) -> c^2 Cov(v, w) if c constant part"),
)
mistake(
    "mean-of-product",
    "The mean of a product or a square is not the product of the means: a variance term is missing.",
    MOMENTS,
    (
        "E(A^2) -> E(A)^2",
        "E(c^2) -> E(c)^2",
        "E(c d) -> E(c) E(d)",
        "E(K U) -> E(K) E(U)",
        "E(z v) -> E(z) E(v)",
    ),
)
mistake(
    "cross-terms-lost",
    "The cross terms were lost when the brackets were multiplied out.",
    EXPANDING,
    _expanded("ac bd"),
)
mistake(
    "cross-term-once",
    "Multiplying out gives two cross terms, and only one was kept.",
    EXPANDING,
    _expanded("ac ad bd", "ac bc bd"),
)
mistake(
    "last-term-sign",
    "The last term of the expansion has the wrong sign: minus times minus is plus.",
    SIGNS,
    _expanded("ac ad bc -bd"),
)
mistake(
    "last-term-lost",
    "The product of the two last terms was lost when the brackets were multiplied out.",
    EXPANDING,
    _expanded("ac ad bc"),
)
mistake(
    "cross-terms-merged",
    "The two cross terms were taken to be equal, but as matrices they are not.",
    EXPANDING,
    _expanded("ac ad ad bd", "ac bc bc bd"),
)
mistake(
    "sign-not-distributed",
    "A minus sign before a bracket changes the sign of every term in it.",
    SIGNS,
    _sign_not_shared,
    _tail_negated,
)
mistake(
    "root-of-sum",
    "The root of a sum is not the sum of the roots.",
    EXPANDING,
    "sqrt(c + ...) -> sqrt(c) + ...",
)
mistake(
    "sum-of-products",
    "A sum of products or squares is not the product of the sums.",
    SUMS,
    _sum_of_product,
    (_square_moved_inside, "(1_m'v)^2 -> v'v"),
)
mistake(
    "constant-summed-once",
    "A constant summed over all n cases is n times that constant.",
    SUMS,
    _constant_summed_once,
    _constant_summed,
)
