"""SymPy's algebra on scalars. Each named scalar and each word of matrices is a symbol to it.

>>> from derive.notation.context import Context
>>> from derive.notation.reader import read_expression
>>> print(simplest(read_expression("e'e + p e'e/(n - p)", Context())))
n e'e / (n - p)
"""

from collections.abc import Callable, Sequence
from fractions import Fraction
from math import prod
from typing import Any

import sympy

from derive.expression.base import Expr
from derive.expression.build import number
from derive.expression.nodes import Add, Dimension, Number, Power
from derive.expression.shapes import SCALAR
from derive.rules.fingerprint import fingerprint
from derive.rules.terms import (
    Rational,
    Term,
    join,
    memoized,
    multiply,
    plain,
    plus,
    raised,
    split,
    terms_of,
    tidy,
    times,
    with_scalars,
)

MOST_TERMS = 300  # that the numerator could have, in what is handed to SymPy: its factoring has no bound
HIGHEST_POWER = 8


class Atoms:
    """Translates to SymPy and back. A bracket that is not opened is one symbol, and stays as written."""

    def __init__(self, opens_brackets: bool) -> None:
        self.opens_brackets = opens_brackets
        self._symbols: dict[frozenset[str], Any] = {}
        self._meanings: dict[Any, Expr] = {}

    def encoded(self, expr: Expr) -> Any:
        term = split(expr)
        value = sympy.Rational(term.coefficient.numerator, term.coefficient.denominator)
        matrix = [] if expr.is_scalar else [(join(term._replace(coefficient=1, scalars=())), 1)]
        for base, exponent in (*term.scalars, *matrix):
            if self.opens_brackets and _is_opaque(exponent):
                base, exponent = Power(base, number(max(exponent, -exponent))), 1 if exponent > 0 else -1
            value *= self._atom(base) ** sympy.Rational(exponent.numerator, exponent.denominator)
        return value

    def _atom(self, base: Expr) -> Any:
        if isinstance(base, Add) and self.opens_brackets:
            return sympy.Add(*map(self.encoded, base.terms))
        symbol = self._symbols.setdefault(_spelling(base), sympy.Symbol(f"s{len(self._symbols):03}"))
        self._meanings.setdefault(symbol, base)
        return symbol

    def decoded(self, value: Any) -> Term:
        if value.is_Rational:
            return Term(plain(Fraction(value.p, value.q)))
        if value.is_Pow:
            return raised(self.decoded(value.base), plain(Fraction(value.exp.p, value.exp.q)))
        if value.is_Mul:  # in the order in which they were first met
            factors = sorted(
                value.args, key=lambda factor: min((s.name for s in factor.free_symbols), default="")
            )
            return multiply([self.decoded(factor) for factor in factors])
        if value.is_Add:
            return _bracket([self.decoded(term) for term in value.as_ordered_terms()])
        return split(self._meanings[value])


def _spelling(scalar: Expr) -> frozenset[str]:
    """The same for 1'y and y'1, and for a + b and b + a, but not for what takes algebra to see."""
    return frozenset(map(fingerprint, terms_of(scalar)))


@memoized
def simplest(scalar: Expr) -> Expr:
    """Return it over one denominator, cancelled and factored."""
    scalar, atoms = tidy(scalar), Atoms(opens_brackets=True)
    return join(atoms.decoded(sympy.factor(atoms.encoded(scalar)))) if _is_small(scalar) else scalar


def meet_under(operation: Callable[[Any], Any], first: Expr, second: Expr) -> bool:
    """Whether SymPy's operation, such as `expand`, brings the two to one form."""
    atoms = Atoms(opens_brackets=True)
    small = _is_small(first) and _is_small(second)
    return small and bool(operation(atoms.encoded(first) - atoms.encoded(second)) == 0)


@memoized
def cancelled(expr: Expr) -> Expr:
    """Cancel the scalars that stand both above and below the line."""
    term, atoms = split(expr), Atoms(opens_brackets=False)
    below = {_spelling(base) for base, k in term.scalars if k < 0}
    if not below or below.isdisjoint(_spelling(base) for base, k in term.scalars if k > 0):
        return join(term)
    return with_scalars(term, atoms.decoded(atoms.encoded(join(term.factor))).scalars)


def common_factor(scalars: Sequence[Expr]) -> Expr:
    """Return the product of powers, with no numeral, that can be taken out of them all."""
    if not set.intersection(*({_spelling(base) for base, _ in split(each).scalars} for each in scalars)):
        return Number(1)
    atoms = Atoms(opens_brackets=False)
    total = sympy.Add(*(atoms.encoded(each) * sympy.Symbol(f"t{k}") for k, each in enumerate(scalars)))
    outside = (f for f in sympy.Mul.make_args(sympy.factor_terms(total)) if not f.is_Add and not f.is_Number)
    return join(atoms.decoded(sympy.Mul(*outside)))


def common_numeral(terms: Sequence[Expr]) -> Fraction:
    numeral = abs(sympy.gcd_list([sympy.Rational(split(term).coefficient) for term in terms]))
    return Fraction(numeral.p, numeral.q)


@memoized
def collected(total: Expr, by_word: bool) -> Expr:
    """Add the numerals of like terms or, `by_word`, all the scalars of terms with the same matrices."""
    groups: dict[str, list[Term]] = {}
    for term in terms_of(total):
        groups.setdefault(fingerprint(_without_coefficient(term, by_word)), []).append(split(term))

    def added(terms: list[Term]) -> Expr:
        coefficients = tuple(join(term.factor) if by_word else number(term.coefficient) for term in terms)
        return times(simplest(Add(coefficients)), _without_coefficient(join(terms[0]), by_word))

    if len(groups) == len(terms_of(total)):
        return total
    return plus((added(terms) if terms[1:] else join(terms[0]) for terms in groups.values()), total.shape)


@memoized
def _without_coefficient(expr: Expr, by_word: bool) -> Expr:
    term = split(expr)
    return with_scalars(term._replace(coefficient=1), () if by_word else term.scalars)


def as_linear(scalar: Expr, unknown: Expr) -> tuple[Expr, Expr] | None:
    """Return a and b, if "scalar = 0" comes to a × unknown = b once brackets and fractions are cleared."""
    if not _is_small(scalar):
        return None
    atoms, u = Atoms(opens_brackets=True), sympy.Dummy()
    numerator = sympy.numer(sympy.cancel(atoms.encoded(scalar).subs(atoms.encoded(unknown), u)))
    powers = sympy.collect(sympy.expand(numerator), u, evaluate=False)
    if set(powers) - {1} != {u}:
        return None
    sign = -1 if powers[u].could_extract_minus_sign() else 1
    a, b = (join(atoms.decoded(sympy.factor(sign * each))) for each in (powers[u], -powers.get(1, 0)))
    return a, b


def solution(a: Expr, b: Expr) -> Expr:
    """Solve a u = b for the scalar u. Brackets stay as they are written."""
    atoms, u = Atoms(opens_brackets=False), sympy.Dummy()
    (value,) = sympy.solve(-atoms.encoded(b) + atoms.encoded(a) * u, u, check=False, simplify=False)
    return join(atoms.decoded(value))


def _is_small(expr: Expr) -> bool:
    return max(_most_terms(expr)) <= MOST_TERMS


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


def _bracket(terms: list[Term]) -> Term:
    """Write 1 - h and n - p, where SymPy may have h - 1 and p - n, and what is added before the rest."""
    is_size = any(isinstance(base, Dimension) for term in terms for base, _ in term.scalars)
    turned = fingerprint(plus(map(join, terms), SCALAR)).startswith("-") if is_size else Term(-1) in terms
    sign = -1 if turned else 1
    signed = (term._replace(coefficient=sign * term.coefficient) for term in terms)
    ordered = sorted(signed, key=lambda term: term.coefficient < 0)
    return multiply([Term(sign), split(plus(map(join, ordered), SCALAR))])
