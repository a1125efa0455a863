"""SymPy's algebra on scalars, each of which it sees as an opaque symbol."""

from fractions import Fraction
from math import prod
from typing import Any

import sympy

from derive.expression.base import Expr
from derive.expression.build import number
from derive.expression.nodes import Add, Dimension, Number, Power
from derive.expression.shapes import SCALAR
from derive.rules.fingerprint import fingerprint, vanishes
from derive.rules.terms import Rational, Term, join, multiply, plus, raised, remembered, split, tidy

MOST_TERMS = 300  # that the numerator could have, in what is handed to SymPy: its factoring has no bound
HIGHEST_POWER = 8


@remembered
def simplest(scalar: Expr) -> Expr:
    """Return it over one denominator, cancelled and factored."""
    scalar = tidy(scalar)
    if vanishes(scalar):
        return Number(0)
    if max(_most_terms(scalar)) > MOST_TERMS:
        return scalar
    opaque: dict[str, tuple[Any, Expr]] = {}
    factored = sympy.factor(_to_sympy(scalar, opaque))
    return _from_sympy(factored, dict(opaque.values()))


def _most_terms(expr: Expr) -> tuple[int, int]:
    """Bound the terms above and below the line, once all is multiplied out over one denominator."""
    if isinstance(expr, Add):
        fractions = [_most_terms(term) for term in expr.terms]
        below = prod(bottom for _, bottom in fractions)
        return sum(top * below // bottom for top, bottom in fractions), below
    above = below = 1
    for base, exponent in split(expr).scalars:
        if isinstance(base, Add) and not _is_opaque(exponent):
            top, bottom = _most_terms(base) if exponent > 0 else reversed(_most_terms(base))
            above, below = above * top ** abs(int(exponent)), below * bottom ** abs(int(exponent))
    return min(above, MOST_TERMS + 1), min(below, MOST_TERMS + 1)


def _is_opaque(exponent: Rational) -> bool:
    return exponent.denominator != 1 or abs(exponent.numerator) > HIGHEST_POWER


def _to_sympy(expr: Expr, opaque: dict[str, tuple[Any, Expr]]) -> Any:
    if isinstance(expr, Add):
        return sympy.Add(*(_to_sympy(term, opaque) for term in expr.terms))
    term = split(expr)
    value = sympy.Rational(term.coefficient.numerator, term.coefficient.denominator)
    for base, exponent in term.scalars:
        if _is_opaque(exponent):
            base, exponent = Power(base, number(max(exponent, -exponent))), 1 if exponent > 0 else -1
        if isinstance(base, Add):
            value *= _to_sympy(base, opaque) ** int(exponent)
        else:
            symbol, _ = opaque.setdefault(fingerprint(base), (sympy.Symbol(f"s{len(opaque):03}"), base))
            value *= symbol ** int(exponent)
    return value


def _from_sympy(value: Any, meanings: dict[Any, Expr]) -> Expr:
    return join(_term(value, meanings))


def _term(value: Any, meanings: dict[Any, Expr]) -> Term:
    if value.is_Rational:
        return Term(Fraction(value.p, value.q))
    if value.is_Pow:
        return raised(_term(value.base, meanings), int(value.exp))
    if value.is_Mul:
        return multiply([_term(factor, meanings) for factor in value.args])
    if value.is_Add:
        return _bracket([_term(term, meanings) for term in value.as_ordered_terms()])
    return split(meanings[value])


def _bracket(terms: list[Term]) -> Term:
    """Write 1 - h, where SymPy has h - 1, and put what is added before what is taken away."""
    is_size = any(isinstance(base, Dimension) for term in terms for base, _ in term.scalars)
    sign = -1 if not is_size and Term(-1) in terms else 1
    signed = sorted(
        (term._replace(coefficient=sign * term.coefficient) for term in terms),
        key=lambda term: term.coefficient < 0,
    )
    return multiply([Term(sign), split(plus(map(join, signed), SCALAR))])
