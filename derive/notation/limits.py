"""How much mathematics is read. All limits are counts, so they are the same on every machine."""

from functools import lru_cache
from math import prod
from typing import NamedTuple

from derive.expression.base import Expr
from derive.expression.nodes import Add, At, Gradient, Named, Negative, Number, Power, Product, Quotient
from derive.notation.errors import OverLimit

MAX_LENGTH = 5_000  # characters in one text
MAX_NESTING = 40  # brackets and operators inside one another
MAX_DIGITS = 40
MAX_NAME_LENGTH = 60  # also the most letters in a row
MAX_BLOCKS = 36  # in a matrix that is written out
MAX_FIXED_SIZE = 20  # the largest numeral in a size
MAX_EXPONENT = 64
MAX_ORDER = 4  # of derivatives inside one another
MAX_UNFOLDED_SIZE = 200_000  # nodes, with names replaced by their definitions and powers multiplied out
MAX_UNFOLDED_DEPTH = 100
MAX_CONTEXT_NAMES = 500
MAX_SIZE_LETTERS = 12
_SYMBOLIC_MAGNITUDE = 4  # what a letter in an exponent counts as


def too_deep() -> OverLimit:
    return OverLimit(
        f"this is nested more than {MAX_NESTING} levels deep", "Name a part of it with `let A = ...`."
    )


def too_long() -> OverLimit:
    return OverLimit(f"a name, or a run of letters, may have at most {MAX_NAME_LENGTH} characters")


def check_numeral(text: str) -> None:
    digits, _, exponent = text.partition("e")
    if len(digits) > MAX_DIGITS or len(exponent.lstrip("+-")) > 2:
        raise OverLimit(f"a number may have at most {MAX_DIGITS} digits, and two more after its e")


class Extent(NamedTuple):
    size: int
    depth: int
    order: int  # of its highest derivative


def check_extent(expr: Expr) -> None:
    size, depth, order = _extent(expr)
    if size > MAX_UNFOLDED_SIZE:
        raise OverLimit(f"with its names and powers written out, this has over {MAX_UNFOLDED_SIZE:,} parts")
    if depth > MAX_UNFOLDED_DEPTH:
        raise OverLimit(f"with its names written out, this is over {MAX_UNFOLDED_DEPTH} levels deep")
    if order > MAX_ORDER:
        raise OverLimit(f"a derivative may be of order {MAX_ORDER} at most")


@lru_cache(maxsize=4096)
def _extent(expr: Expr, settings: tuple[tuple[Expr, Extent], ...] = ()) -> Extent:
    """`settings` holds the extent of the value that each variable is set to, as in f(f(n))."""
    if expr in (values := dict(settings)):
        return values[expr]
    if isinstance(expr, At):
        value = _extent(expr.value, settings)
        return _extent(expr.body, tuple({**values, expr.variable: value}.items()))
    inside = (expr.definition,) if isinstance(expr, Named) else expr.args
    parts = [_extent(part, settings) for part in inside]
    size = 1 + sum(part.size for part in parts)
    if isinstance(expr, Power) and size <= MAX_UNFOLDED_SIZE:
        if (times := _magnitude(expr.exponent)) > MAX_EXPONENT:
            raise OverLimit(f"an exponent may be at most {MAX_EXPONENT}")
        size += (max(times, 1) - 1) * parts[0].size
    depth = 1 + max((part.depth for part in parts), default=0)
    return Extent(size, depth, isinstance(expr, Gradient) + max((part.order for part in parts), default=0))


def _magnitude(exponent: Expr) -> int:
    """Bound the numerator and the denominator of an exponent."""
    match exponent:
        case Number(value):
            return value
        case Named(definition=inner) | Negative(inner):
            return _magnitude(inner)
        case Add(terms):
            return sum(map(_magnitude, terms))
        case Quotient(Number(top), Number(bottom)):
            return max(top, bottom)
        case Product() | Quotient():
            return prod(max(_magnitude(part), 1) for part in exponent.args)
        case Power(base, inner):
            return int(min(_magnitude(base), MAX_EXPONENT + 1) ** _magnitude(inner))
    return max([_SYMBOLIC_MAGNITUDE, *map(_magnitude, exponent.args)])
