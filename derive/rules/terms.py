"""The tidy form that rules work on.

A tidy expression is a sum of terms, and a term is a number, times powers of scalars, times a word of
matrices. Tidying does only what a reader does without comment: it moves signs and scalars to the front,
and drops I and 0. It never multiplies out, collects or cancels.

Entries are products with unit vectors: e_i is u_i'e, and x_i is X'u_i. So whatever is known about
matrices also applies to their entries. `derive.rules.entries` writes them back as subscripts.
"""

from collections.abc import Callable, Iterable, Sequence
from fractions import Fraction
from functools import lru_cache
from typing import NamedTuple

from derive.expression.base import Expr
from derive.expression.build import is_zero, number, rational_value, untransposed, zero
from derive.expression.nodes import (
    Add,
    Dimension,
    Entry,
    Identity,
    Inverse,
    Named,
    Negative,
    Number,
    Pi,
    Power,
    Product,
    Quotient,
    Transpose,
    Unary,
    Unit,
    Variable,
    Zero,
)
from derive.expression.shapes import ONE, SCALAR, Shape

Rational = int | Fraction
Word = tuple[Expr, ...]
Scalars = tuple[tuple[Expr, Rational], ...]

memoized = lru_cache(maxsize=1 << 14)
LARGEST_EXPONENT = 64


class Term(NamedTuple):
    coefficient: Rational
    scalars: Scalars = ()  # bases and exponents; a 1×1 word, such as e'e, is one base
    word: Word = ()  # empty for a scalar and for a multiple of I
    shape: Shape = SCALAR

    @property
    def factor(self) -> "Term":
        """The scalar part."""
        return Term(self.coefficient, self.scalars)

    def apart(self, varies: Callable[[Expr], bool]) -> tuple["Term", Scalars]:
        """Split the scalar part into its constant factor and the powers that vary."""
        moving = tuple(power for power in self.scalars if varies(power[0]))
        return Term(self.coefficient, tuple(power for power in self.scalars if power not in moving)), moving


UNIT = Term(1)


@memoized
def tidy(expr: Expr) -> Expr:
    return join(split(expr))


@memoized
def _node(kind: Callable[..., Expr], *fields: object) -> Expr:
    """Equal nodes are then mostly one object, which spares building, hashing and comparing them again."""
    return kind(*fields)


def rebuilt(expr: Expr, children: Sequence[Expr]) -> Expr:
    """Return the tidy node with other children."""
    if isinstance(expr, Product):
        return times(*children)
    return plus(children, expr.shape) if isinstance(expr, Add) else tidy(expr.func(*children))


@memoized
def times(*factors: Expr) -> Expr:
    """Return the tidy product. Scalars may stand anywhere."""
    return join(multiply([split(factor) for factor in factors]))


def over(numerator: Expr, denominator: Expr) -> Expr:
    return join(multiply([split(numerator), raised(split(denominator), -1)]))


def plus(terms: Iterable[Expr], shape: Shape) -> Expr:
    flat = tuple(part for term in terms for part in terms_of(tidy(term)) if not is_zero(part))
    if not flat:
        return zero(shape)
    return flat[0] if len(flat) == 1 else _node(Add, flat)


def with_scalars(term: Term, scalars: Iterable[tuple[Expr, Rational]]) -> Expr:
    return join(term._replace(scalars=tuple(scalars)))


def terms_of(expr: Expr) -> tuple[Expr, ...]:
    return expr.terms if isinstance(expr, Add) else (expr,)


def plain(value: Rational) -> Rational:
    """Whole numbers are far quicker as int."""
    return value.numerator if value.denominator == 1 else value


@memoized
def letters(expr: Expr) -> Word:
    """Return the matrices that are multiplied, left to right, also where they make a scalar."""
    return tuple(f for f in (expr.factors if isinstance(expr, Product) else (expr,)) if not f.is_scalar)


def is_unit(letter: Expr) -> bool:
    return isinstance(untransposed(letter), Unit)


def names_an_entry(expr: Named) -> bool:
    meaning = untransposed(expr.definition)
    return expr.builtin and bool(expr.indices) and isinstance(meaning, Entry)


@memoized
def split(expr: Expr) -> Term:
    match expr:
        case Number(value):
            return Term(value)
        case Zero() | Identity():
            return Term(int(isinstance(expr, Identity)), shape=expr.shape)
        case Negative(operand):
            term = split(operand)
            return term._replace(coefficient=-term.coefficient)
        case Product(factors):
            return multiply([split(factor) for factor in factors])
        case Quotient(numerator, denominator):
            return multiply([split(numerator), raised(split(denominator), -1)])
        case Inverse(operand) if expr.is_scalar:
            return raised(split(operand), -1)
        case Power(base, exponent) if expr.is_scalar and (k := rational_value(tidy(exponent))) is not None:
            return raised(split(base), plain(k))
        case Entry(base, row, col):
            before, after = [Transpose(Unit(row))] if row else [], [Unit(col)] if col else []
            return multiply([split(factor) for factor in (*before, base, *after)])
        case Named() if names_an_entry(expr):
            return split(expr.definition)
        case Unit() if expr.is_scalar:
            return UNIT
        case Transpose(operand):
            return _transpose(tidy(operand))
        case Add(terms):
            total = plus(terms, expr.shape)
            return _alone(total) if isinstance(total, Add) else split(total)
    return _alone(expr.map(tidy))


def _alone(expr: Expr) -> Term:
    return Term(1, ((expr, 1),)) if expr.is_scalar else Term(1, (), (expr,), expr.shape)


def _transpose(operand: Expr) -> Term:
    if isinstance(operand, Transpose):
        return split(operand.operand)
    if isinstance(operand, Negative):
        return split(Negative(Transpose(operand.operand)))
    if isinstance(operand, Zero):
        return Term(0, shape=operand.shape.T)
    if isinstance(operand, Identity) or (operand.is_scalar and not letters(operand)):
        return split(operand)
    if isinstance(operand, Product) and len(operand.factors) == 2 and any(map(is_unit, operand.factors)):
        return multiply([_transpose(factor) for factor in reversed(operand.factors)])
    return _alone(_node(Transpose, operand))


def multiply(terms: Sequence[Term]) -> Term:
    """Multiply in order. A run of matrices that makes a scalar leaves the word and joins the scalars."""
    coefficient: Rational = 1
    scalars: list[tuple[Expr, Rational]] = []
    word: list[Expr] = []
    shape, row_at = SCALAR, None
    for term in terms:
        coefficient *= term.coefficient
        scalars += term.scalars
        if term.shape != SCALAR:
            shape = term.shape if shape == SCALAR else Shape(shape.rows, term.shape.cols)
        for letter in term.word if coefficient else ():
            word.append(letter)
            if letter.shape.rows is ONE:
                row_at = len(word) - 1
            elif letter.shape.cols is ONE and row_at is not None:
                scalars.append((_node(Product, tuple(word[row_at:])), 1))
                word, row_at = word[:row_at], None
    if coefficient == 0:
        return Term(0, shape=shape)
    return Term(coefficient, _merged(scalars), tuple(word), shape)


def _merged(scalars: Sequence[tuple[Expr, Rational]]) -> Scalars:
    """Make powers of repeated scalars, above the line and below it, but do not cancel across it."""
    if len(scalars) < 2:
        return tuple(scalars)
    powers: dict[tuple[Expr, bool], Rational] = {}
    for base, exponent in scalars:
        powers[base, exponent > 0] = powers.get((base, exponent > 0), 0) + exponent
    return tuple(sorted(((base, exponent) for (base, _), exponent in powers.items()), key=_place))


def _place(power: tuple[Expr, Rational]) -> int:
    """π and sizes are written first, then names, then brackets, then whatever is long."""
    match power[0]:
        case Pi():
            return -1
        case Dimension():
            return 0
        case Variable() | Named():
            return 1
        case Product(factors) if len(factors) <= 3 and any(map(is_unit, factors)):
            return 1
        case Add():
            return 2
        case Product() | Unary():
            return 3
    return 4


def raised(term: Term, exponent: Rational) -> Term:
    """Raise a scalar. Only a whole exponent is shared out among the factors."""
    if exponent == 0:
        return UNIT
    if term == UNIT or exponent == 1:
        return term
    whole = exponent.denominator == 1 and abs(exponent.numerator) <= LARGEST_EXPONENT
    if not whole or (term.coefficient == 0 and exponent < 0):
        return Term(1, ((join(term), exponent),))
    powers = [_power(base, power, int(exponent)) for base, power in term.scalars]
    return multiply([Term(plain(Fraction(term.coefficient) ** int(exponent))), *powers])


def _power(base: Expr, power: Rational, exponent: int) -> Term:
    """Squaring a root frees the factors that stood under it."""
    total = plain(power * exponent)
    if power.denominator != 1 and total.denominator == 1:
        return raised(split(base), total)
    return Term(1, ((base, total),))


@memoized
def join(term: Term) -> Expr:
    if term.coefficient == 0:
        return zero(term.shape)
    above = _powers(abs(term.coefficient.numerator), [(base, k) for base, k in term.scalars if k > 0])
    below = _powers(term.coefficient.denominator, [(base, -k) for base, k in term.scalars if k < 0])
    word = term.word or (() if term.shape == SCALAR else (Identity(term.shape.rows),))
    joined = _product(above, word)
    if below:
        joined = _node(Quotient, joined, _product(below, ()))
    return _node(Negative, joined) if term.coefficient < 0 else joined


def _powers(numeral: int, scalars: Sequence[tuple[Expr, Rational]]) -> list[Expr]:
    powers = [base if exponent == 1 else _node(Power, base, number(exponent)) for base, exponent in scalars]
    return powers if numeral == 1 else [Number(numeral), *powers]


def _product(scalars: list[Expr], word: Word) -> Expr:
    """A last scalar that is a long word needs no brackets: 2 b'X'y."""
    last = scalars[-1] if scalars else None
    if not word and isinstance(last, Product) and not any(isinstance(s, Product) for s in scalars[:-1]):
        scalars, word = scalars[:-1], last.factors
    factors = (*scalars, *word)
    if not factors:
        return Number(1)
    return factors[0] if len(factors) == 1 else _node(Product, factors)
