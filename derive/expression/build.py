"""Short ways to build expressions. They flatten and drop what is empty, and never simplify."""

from fractions import Fraction
from functools import lru_cache

from derive.errors import IllFormed, Unreadable
from derive.expression.base import Expr
from derive.expression.nodes import (
    Add,
    Dimension,
    Entry,
    Gradient,
    Identity,
    Inverse,
    Named,
    Negative,
    Number,
    Ones,
    Power,
    Product,
    Quotient,
    Transpose,
    Unit,
    Variable,
    Zero,
    product_shape,
)
from derive.expression.shapes import ONE, SCALAR, Shape, Size

HALF = Quotient(Number(1), Number(2))


def number(value: Fraction | int) -> Expr:
    if value < 0:
        return Negative(number(-value))
    top = Number(value.numerator)
    return top if value.denominator == 1 else Quotient(top, Number(value.denominator))


def rational_value(expr: Expr) -> Fraction | None:
    """Return the value of a signed fraction of numerals, or None for anything else."""
    match expr:
        case Number(value):
            return Fraction(value)
        case Negative(operand):
            inner = rational_value(operand)
            return None if inner is None else -inner
        case Quotient(numerator, denominator):
            top, bottom = rational_value(numerator), rational_value(denominator)
            return top / bottom if top is not None and bottom else None
    return None


def untransposed(expr: Expr) -> Expr:
    return expr.operand if isinstance(expr, Transpose) else expr


def unsigned(expr: Expr) -> Expr:
    return expr.operand if isinstance(expr, Negative) else expr


@lru_cache(maxsize=512)
def count(size: Size) -> Expr:
    """Return a size, such as n - p - 1, as a scalar expression."""
    if size.is_Integer:
        return number(int(size))
    if size.is_Symbol:
        return Dimension(size)
    if size.is_Add:
        terms = sorted(size.as_ordered_terms(), key=lambda term: bool(term.is_negative))
        return add(*map(count, terms))
    return Negative(count(-size)) if size.is_negative else product(*map(count, size.args))


def zero(shape: Shape) -> Expr:
    return Number(0) if shape == SCALAR else Zero(shape)


def is_zero(expr: Expr) -> bool:
    return isinstance(expr, Zero) or (isinstance(expr, Number) and expr.value == 0)


def identity(size: Size) -> Expr:
    return Number(1) if size == ONE else Identity(size)


def ones(size: Size) -> Expr:
    return Number(1) if size == ONE else Ones(size)


def add(*terms: Expr) -> Expr:
    flat = tuple(part for term in terms for part in (term.terms if isinstance(term, Add) else (term,)))
    return flat[0] if len(flat) == 1 else Add(flat)


def minus(left: Expr, right: Expr) -> Expr:
    return add(left, Negative(right))


def product(*factors: Expr) -> Expr:
    """Multiply. A run that makes a scalar where no matrix fits, as e'e in (X'X)^-1 e'e, is grouped."""
    flat = [part for f in factors for part in (f.factors if isinstance(f, Product) else (f,))]
    try:
        return _grouped(flat)
    except IllFormed:
        return _grouped(list(factors))


def _grouped(factors: list[Expr]) -> Expr:
    kept: list[Expr] = []
    shape, start = SCALAR, 0
    while start < len(factors):
        stop = start + 1
        if product_shape(shape, factors[start].shape) is None and factors[start].shape.rows == ONE:
            closing = (k for k in range(stop, len(factors)) if _is_column(factors[k]))
            stop = next(closing, start) + 1
        kept.append(factors[start] if stop == start + 1 else Product(tuple(factors[start:stop])))
        shape, start = product_shape(shape, kept[-1].shape) or shape, stop
    if not kept:
        return Number(1)
    return kept[0] if len(kept) == 1 else Product(tuple(kept))


def _is_column(expr: Expr) -> bool:
    return expr.shape.cols == ONE and not expr.is_scalar


def power(base: Expr, exponent: Expr | int) -> Expr:
    exponent = number(exponent) if isinstance(exponent, int) else exponent
    return Inverse(base) if exponent == Negative(Number(1)) else Power(base, exponent)


def sqrt(radicand: Expr) -> Expr:
    return Power(radicand, HALF)


def inner(left: Expr, right: Expr) -> Expr:
    """Return left' right."""
    return product(Transpose(left), right)


def gradient(body: Expr, wrt: Expr) -> Gradient:
    """Differentiate by a variable, an entry or block of one, or the square of a positive scalar."""
    meaning = wrt
    while isinstance(meaning, Named):
        meaning = meaning.definition
    match meaning:
        case Variable():
            return Gradient(body, wrt, meaning, Number(1))
        case Entry(Variable() as variable, row, None) if row is not None:
            return Gradient(body, wrt, variable, Unit(row))
        case Product((Transpose(selector), Variable() as variable)) if _selects(selector):
            return Gradient(body, wrt, variable, selector)
        case Power(Variable() as variable, Number(2)) if variable.is_scalar and "positive" in variable.traits:
            return Gradient(body, wrt, variable, Quotient(Number(1), product(Number(2), variable)))
    raise Unreadable(
        "a derivative is taken by a free variable, such as beta, and this has a definition",
        "Declare one with, for example, `let c: p x 1`.",
    )


def _selects(matrix: Expr) -> bool:
    """Whether this is one identity block stacked with zeros."""
    blocks = [cell for cell in matrix.args if not isinstance(cell, Zero)]
    return len(matrix.args) > 1 and [type(block) for block in blocks] == [Identity]
