"""Slips of the pen: a sign, a factor, a power or a term that changed on the way to the next line."""

from collections.abc import Callable, Iterator
from fractions import Fraction
from itertools import combinations

from derive.expression.base import Expr
from derive.expression.build import count, minus, power
from derive.expression.nodes import Add, Negative, Number, Power
from derive.expression.shapes import SCALAR, N
from derive.mistakes.mistake import FACTORS, SIGNS, TERMS, Slip, either, on_terms
from derive.model.model import SIGMA, Model
from derive.model.quantities import quantities
from derive.rules.rule import Rewrite
from derive.rules.terms import Rational, Term, cancelled, join, plus, split, times

HALF = Fraction(1, 2)


def _negated(node: Expr, model: Model) -> Iterator[Expr]:
    yield Negative(node)


def _times(factor: Rational, only: Callable[[Fraction], bool] = bool) -> Rewrite:
    def change(term: Term, model: Model) -> Iterator[Term]:
        is_numeral = not term.scalars and term.shape == SCALAR  # an exponent, or the 1 of n - 1
        if only(Fraction(term.coefficient)) and not is_numeral:
            yield term._replace(coefficient=term.coefficient * factor)

    return on_terms(change)


def _exponents(changes: dict[Rational, Rational]) -> Rewrite:
    """Change the exponent of one scalar, above the line or below it."""

    def change(term: Term, model: Model) -> Iterator[Term]:
        for k, (base, old) in enumerate(term.scalars):
            sign = 1 if old > 0 else -1
            if sign * old in changes:
                new = sign * changes[sign * old]
                yield term._replace(scalars=(*term.scalars[:k], (base, new), *term.scalars[k + 1 :]))

    return on_terms(change)


def _matrix_square_dropped(node: Expr, model: Model) -> Iterator[Expr]:
    if isinstance(node, Power) and node.exponent == Number(2):
        yield node.base


@on_terms
def _upside_down(term: Term, model: Model) -> Iterator[Term]:
    for (a, up), (b, down) in combinations(term.scalars, 2):
        if up * down < 0:
            flipped = tuple((base, -k if base in (a, b) else k) for base, k in term.scalars)
            yield term._replace(scalars=flipped)


@on_terms
def _across_the_line(term: Term, model: Model) -> Iterator[Term]:
    for moved, _ in term.scalars:
        yield term._replace(scalars=tuple((base, -k if base == moved else k) for base, k in term.scalars))


def _scalar_dropped(wanted: Callable[[Expr, Model], bool] = lambda *_: True) -> Rewrite:
    def change(term: Term, model: Model) -> Iterator[Term]:
        alone = len(term.scalars) == 1 and term.shape == SCALAR and abs(term.coefficient) == 1
        for k, (base, _) in enumerate(term.scalars):
            if wanted(base, model) and not alone:
                yield term._replace(scalars=term.scalars[:k] + term.scalars[k + 1 :])

    return on_terms(change)


def _scalar_added(factors: Callable[[Expr, Model], list[Expr]]) -> Rewrite:
    return lambda node, model: (join(cancelled(split(times(f, node)))) for f in factors(node, model))


def _leverage_corrections(node: Expr, model: Model) -> list[Expr]:
    cases = sorted((index for index in node.free_indices if index.size == N), key=lambda index: index.name)
    return [power(minus(Number(1), quantities(model)("h_ij", i, i)), k) for i in cases for k in (-1, 1)]


def _degrees_of_freedom(node: Expr, model: Model) -> list[Expr]:
    return [power(count(size), k) for size in (model.columns, N - model.columns) for k in (-1, 1)]


def _term_dropped(node: Expr, model: Model) -> Iterator[Expr]:
    for k in range(len(node.terms) if isinstance(node, Add) else 0):
        yield plus(node.args[:k] + node.args[k + 1 :], node.shape)


COPYING = (
    Slip("wrong-sign", "A sign is wrong.", SIGNS, _negated, _negated),
    Slip(
        "factor-two-lost",
        "A factor of 2 was lost.",
        FACTORS,
        _times(HALF, lambda k: k.numerator % 2 == 0),
        _times(2),
    ),
    Slip("stray-factor-two", "There is a factor of 2 too many.", FACTORS, _times(2), _times(HALF)),
    Slip("stray-root", "There is a square root that does not belong.", FACTORS, None, _exponents({HALF: 1})),
    Slip(
        "square-lost",
        "A square was lost.",
        FACTORS,
        either(_exponents({2: 1, 4: 2}), _matrix_square_dropped),
        _exponents({1: 2, 2: 4}),
    ),
    Slip(
        "stray-square",
        "Something is squared that should not be.",
        FACTORS,
        _exponents({1: 2}),
        either(_exponents({2: 1, 4: 2}), _matrix_square_dropped),
    ),
    Slip("root-lost", "A square root was lost.", FACTORS, _exponents({HALF: 1}), _exponents({1: HALF})),
    Slip("ratio-inverted", "A ratio is upside down.", FACTORS, _upside_down, _upside_down),
    Slip(
        "multiplied-for-divided",
        "A factor is on the wrong side of a fraction bar.",
        FACTORS,
        _across_the_line,
        _across_the_line,
    ),
    Slip(
        "error-variance-lost",
        "The error variance σ² was lost.",
        FACTORS,
        _scalar_dropped(lambda base, _: base == SIGMA),
        _scalar_added(lambda *_: [power(SIGMA, 2)]),
    ),
    Slip(
        "factor-n-lost",
        "A factor of n, or of 1/n, was lost.",
        FACTORS,
        _scalar_dropped(lambda base, _: base == count(N)),
        _scalar_added(lambda *_: [count(N), power(count(N), -1)]),
    ),
    Slip(
        "leverage-factor",
        "A factor of 1 − hᵢᵢ was lost or left over.",
        FACTORS,
        None,
        _scalar_added(_leverage_corrections),
    ),
)

# These explain much, so they are tried last.
LOST_PARTS = (
    Slip("factor-lost", "A factor was lost.", FACTORS, _scalar_dropped(), _scalar_added(_degrees_of_freedom)),
    Slip("stray-factor", "There is a factor that does not belong.", FACTORS, None, _scalar_dropped()),
    Slip("term-lost", "A term was dropped that is not zero.", TERMS, _term_dropped),
    Slip("stray-term", "There is a term that does not belong.", TERMS, None, _term_dropped),
)
