"""Rules for multiplying out, collecting and cancelling."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import product, takewhile
from math import prod

from derive.expression import nodes as n
from derive.expression.base import Expr
from derive.expression.build import identity, number, untransposed
from derive.expression.shapes import SCALAR
from derive.model.model import Model
from derive.rules.properties import marks, transposed
from derive.rules.rule import Rule
from derive.rules.scalars import cancelled, collected, common_factor, simplest
from derive.rules.terms import Term, Word, join, letters, memoized, over, plus, split, terms_of, times
from derive.rules.writing import Laws

law = Laws()

Multiple = n.Product | n.Quotient | n.Negative | n.Power
MOST_TERMS = 9  # that multiplying out may make in one line


def summands(factor: Expr) -> tuple[Expr, ...]:
    """Return the terms of a bracket, which may be transposed. Anything else is its own one term."""
    if isinstance(factor, n.Transpose) and isinstance(factor.operand, n.Add):
        return terms_of(transposed(factor.operand))
    return terms_of(factor)


def multiplied_out(factors: tuple[Expr, ...], only: int | None = None) -> Iterator[Expr]:
    return _every_product([summands(f) if only in (None, k) else (f,) for k, f in enumerate(factors)])


def _every_product(choices: list[tuple[Expr, ...]]) -> Iterator[Expr]:
    if 1 < prod(map(len, choices)) <= MOST_TERMS:
        terms = [times(*chosen) for chosen in product(*choices)]
        yield plus(terms, terms[0].shape)


def _factors(node: Expr, scalar_brackets: bool) -> tuple[Expr, ...]:
    """List a term's factors, with those brackets laid open that are to be multiplied out."""
    term = split(node)
    closed, opened = [], list[Expr]()
    for base, exponent in term.scalars:
        if exponent in (1, 2, 3) and (
            (isinstance(base, n.Add) and scalar_brackets) or (isinstance(base, n.Product) and exponent == 1)
        ):
            opened += [*letters(base)] if isinstance(base, n.Product) else [base] * int(exponent)
        else:
            closed.append((base, exponent))
    word = term.word or (() if node.is_scalar else (n.Identity(node.shape.rows),))
    return (join(Term(term.coefficient, tuple(closed))), *opened, *word)


@law.function("expand", "multiply out", "worth trying, both ways, explains", backwards="factorise")
def expand(node: Multiple, model: Model) -> Iterator[Expr]:
    yield from multiplied_out(_factors(node, scalar_brackets=False))


@law.function(
    "expand-one",
    "multiply out one bracket",
    "worth trying, both ways",
    backwards="take out the common factor",
)
def expand_one(node: Multiple, model: Model) -> Iterator[Expr]:
    factors = _factors(node, scalar_brackets=False)
    if sum(len(summands(factor)) > 1 for factor in factors) > 1:
        for position in range(len(factors)):
            yield from multiplied_out(factors, position)


@memoized
def expand_keeping(group: n.Add, shown: Expr) -> Rule:
    """Multiply out the brackets that hold these terms and more, treating these as one."""

    def regrouped(factor: Expr) -> tuple[Expr, ...]:
        bracket = untransposed(factor)
        if not set(group.terms) < set(terms_of(bracket)):
            return (factor,)
        terms = (group, *(term for term in bracket.args if term not in group.terms))
        return terms if bracket is factor else tuple(map(n.Transpose, terms))

    def rewrite(node: Expr, model: Model) -> Iterator[Expr]:
        return _every_product([regrouped(factor) for factor in _factors(node, scalar_brackets=True)])

    sentence = ("multiply out, keeping ", shown, " together")
    return replace(expand, sentence=sentence, rewrite=rewrite, marks=marks(group))


@law.function("expand-pair", "multiply two of the brackets together", "worth trying")
def expand_pair(node: n.Product, model: Model) -> Iterator[Expr]:
    """Among three brackets or more, so that their product can shrink before it meets the rest."""
    places = [k for k, each in enumerate(node.factors) if len(summands(each)) > 1 and not each.is_scalar]
    if len(places) > 2:
        start, stop = places[0], places[1] + 1
        for total in multiplied_out(node.factors[start:stop]):
            yield times(*node.factors[:start], total, *node.factors[stop:])


@law.function("expand-scalars", "multiply out", "for simplifying", backwards="take out the common factor")
def expand_scalars(node: Multiple, model: Model) -> Iterator[Expr]:
    yield from multiplied_out(_factors(node, scalar_brackets=True))


@law.function("expand-inside", "multiply out", "worth trying, both ways, explains", backwards="factorise")
def expand_inside(node: n.Sum | n.Expectation, model: Model) -> Iterator[Expr]:
    """Elsewhere the search has no need to open a scalar's brackets, as fingerprints see through them."""
    yield from map(node.func, expand_scalars.rewrite(node.args[0], model))


@law.function("expand-last", "multiply out the last bracket", "on request")
def expand_last(node: n.Product | n.Power, model: Model) -> Iterator[Expr]:
    brackets = [base for base, k in split(node).scalars if isinstance(base, n.Add) and k in (1, 2)]
    for last in brackets[-1:] if node.is_scalar else ():
        yield plus((times(cancelled(over(node, last)), each) for each in last.terms), node.shape)


@law.function(
    "cancel",
    "cancel the common factor",
    "always, shares line",
    backwards="multiply above and below by the same factor",
    in_passing="cancel",
)
def cancel(node: n.Quotient, model: Model) -> Iterator[Expr]:
    yield cancelled(node)


@law.function("collect", "collect like terms", "always", backwards="add and subtract the same term")
def collect(node: n.Add, model: Model) -> Iterator[Expr]:
    yield collected(node, by_word=False)


@law.function(
    "collect-coefficients",
    "add the coefficients of like terms",
    "worth trying",
    backwards="split the coefficient",
)
def collect_coefficients(node: n.Add, model: Model) -> Iterator[Expr]:
    yield node if node.is_scalar else collected(node, by_word=True)


@law.function("drop-brackets", "remove the brackets", "always, shares line", backwards="group the terms")
def drop_brackets(node: n.Add, model: Model) -> Iterator[Expr]:
    """Take a minus sign into a bracket, where that lets terms be collected."""
    negated = (map(n.Negative, terms_of(t.operand)) if isinstance(t, n.Negative) else [t] for t in node.terms)
    opened = plus((part for parts in negated for part in parts), node.shape)
    if opened != node and collected(opened, by_word=False) != opened:
        yield opened


@law.function("combine", "put over a common denominator", "for simplifying", backwards="split the fraction")
def combine(node: n.Add, model: Model) -> Iterator[Expr]:
    if node.is_scalar and any(exponent < 0 for term in node.terms for _, exponent in split(term).scalars):
        yield simplest(node)


@law.function("factor", "take out the common factor", "for simplifying")
def factor(node: n.Add, model: Model) -> Iterator[Expr]:
    """Take out the scalars that all terms share, and the matrices with which they all start or end."""
    terms = [_opened(split(term)) for term in node.terms]
    shared = over(*(common_factor([_side(term, sign) for term in terms]) for sign in (1, -1)))
    start = _common_start([term.word for term in terms])
    end = _common_start([term.word[len(start) :][::-1] for term in terms])[::-1]
    empty = (identity(start[-1].shape.cols if start else node.shape.rows),)

    def inside(term: Term) -> Expr:
        word = term.word[len(start) : len(term.word) - len(end)]
        return times(cancelled(over(join(term.factor), shared)), *(word or empty))

    if shared != n.Number(1) or start or end:
        yield times(shared, *start, n.Add(tuple(map(inside, terms))), *end)


def _side(term: Term, sign: int) -> Expr:
    """Return the scalars above the line, or with -1 those below it."""
    return join(Term(1, tuple((base, sign * k) for base, k in term.scalars if sign * k > 0)))


def _opened(term: Term) -> Term:
    """Treat a scalar's one word as a word again, so that y'y - y'Hy is y'(I - H)y."""
    words = [pair for pair in term.scalars if isinstance(pair[0], n.Product) and pair[1] == 1]
    if term.shape != SCALAR or len(words) != 1:
        return term
    return Term(
        term.coefficient, tuple(pair for pair in term.scalars if pair not in words), letters(words[0][0])
    )


def _common_start(words: list[Word]) -> Word:
    shared = takewhile(lambda column: len(set(column)) == 1, zip(*words, strict=False))
    return tuple(column[0] for column in shared)


@law.function("log-of-product", "the logarithm of a product is a sum", "worth trying")
def log_of_product(node: n.Log, model: Model) -> Iterator[Expr]:
    coefficient, scalars, _, _ = split(node.operand)
    if coefficient > 0:
        parts = [(n.Number(coefficient.numerator), 1), (n.Number(coefficient.denominator), -1), *scalars]
        yield plus((times(number(k), n.Log(base)) for base, k in parts if base != n.Number(1)), SCALAR)


law("log-of-power", "log(cᵈ) = d log(c)", "worth trying", "log(c^d) -> d log(c)")
law("log-of-exp", "log undoes exp", "always", "log(exp(c)) -> c")
