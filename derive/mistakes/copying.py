"""Slips of the pen: a sign, a factor, a power or a term that changed on the way to the next line."""

from collections.abc import Callable, Iterator
from fractions import Fraction
from itertools import combinations

from derive.expression import nodes as n
from derive.expression.base import Expr
from derive.expression.build import count, minus, unsigned
from derive.expression.shapes import N
from derive.mistakes.mistake import BROAD, FACTORS, SAME, SIGNS, TERMS, FaultyRules
from derive.model.model import SIGMA, Model
from derive.model.quantities import quantities
from derive.rules.rule import Rewrite
from derive.rules.terms import Rational, over, plus, split, times, with_scalars

mistake = FaultyRules()


def _new_exponents(change: Callable[[Expr, Rational], Rational], how_many: int = 1) -> Rewrite:
    """Change the exponent of one scalar, or of one above the line and one below it. With 0 it is gone."""

    def rewrite(node: Expr, model: Model) -> Iterator[Expr]:
        term = split(node)
        for chosen in combinations(term.scalars, how_many):
            powers = [(base, change(base, k) if (base, k) in chosen else k) for base, k in term.scalars]
            result = with_scalars(term, powers)
            if len({k > 0 for _, k in chosen}) == how_many and unsigned(result) != n.Number(1):
                yield result

    return rewrite


def _exponent(changes: dict[float, Rational]) -> Rewrite:
    either_sign = changes | {-old: -new for old, new in changes.items()}
    return _new_exponents(lambda _, k: either_sign.get(float(k), k))


def _across_the_line(how_many: int) -> Rewrite:
    return _new_exponents(lambda _, k: -k, how_many)


def _scalar_dropped(only: Expr | None = None) -> Rewrite:
    return _new_exponents(lambda base, k: 0 if only in (None, base) else k)


def _leverage_corrected(node: Expr, model: Model) -> Iterator[Expr]:
    for i in sorted((index for index in node.free_indices if index.size == N), key=lambda index: index.name):
        correction = minus(n.Number(1), quantities(model)("h_ij", i, i))
        yield from (over(node, correction), times(correction, node))


def _term_dropped(node: n.Add, model: Model) -> Iterator[Expr]:
    return (plus(node.terms[:k] + node.terms[k + 1 :], node.shape) for k in range(len(node.terms)))


DOUBLED, HALVED = "U -> 2 U if U not numeral", "U -> U/2 if U not numeral"
UNSQUARED, UNROOTED = (_exponent({2: 1, 4: 2}), "A^2 -> A"), _exponent({0.5: 1})

mistake("wrong-sign", "A sign is wrong.", SIGNS, "U -> -U", SAME)
mistake("factor-two-lost", "A factor of 2 was lost.", FACTORS, f"{HALVED}; U even", DOUBLED)
mistake("stray-factor-two", "There is a factor of 2 too many.", FACTORS, DOUBLED, HALVED)
mistake("stray-root", "There is a square root that does not belong.", FACTORS, undo=UNROOTED)
mistake("square-lost", "A square was lost.", FACTORS, UNSQUARED, _exponent({1: 2, 2: 4}))
mistake("stray-square", "Something is squared that should not be.", FACTORS, _exponent({1: 2}), UNSQUARED)
mistake("root-lost", "A square root was lost.", FACTORS, UNROOTED, _exponent({1: Fraction(1, 2)}))
mistake("ratio-inverted", "A ratio is upside down.", FACTORS, _across_the_line(2), SAME)
mistake(
    "multiplied-for-divided",
    "A factor is on the wrong side of a fraction bar.",
    FACTORS,
    _across_the_line(1),
    SAME,
)
mistake(
    "error-variance-lost",
    "The error variance σ² was lost.",
    FACTORS,
    _scalar_dropped(SIGMA),
    "U -> sigma^2 U",
)
mistake(
    "factor-n-lost",
    "A factor of n, or of 1/n, was lost.",
    FACTORS,
    _scalar_dropped(count(N)),
    "U -> n U or U/n",
)
mistake("leverage-factor", "A factor of 1 − hᵢᵢ was lost or left over.", FACTORS, undo=_leverage_corrected)
mistake(
    "factor-lost",
    "A factor was lost.",
    FACTORS,
    _scalar_dropped(),
    "U -> U/p or p U or U/(n - p) or (n - p) U",
    cost=BROAD,
)
mistake(
    "stray-factor", "There is a factor that does not belong.", FACTORS, undo=_scalar_dropped(), cost=BROAD
)
mistake("term-lost", "A term was dropped that is not zero.", TERMS, _term_dropped, cost=BROAD)
mistake("stray-term", "There is a term that does not belong.", TERMS, undo=_term_dropped, cost=BROAD)
mistake(
    "absolute-value-lost", "The root of a square is the absolute value.", SIGNS, undo="c -> |c|", cost=BROAD
)
