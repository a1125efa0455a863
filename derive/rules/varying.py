"""Separating what varies in a term from the constants around it."""

from collections.abc import Callable
from typing import NamedTuple

from derive.expression.base import Expr
from derive.expression.build import identity
from derive.expression.nodes import Number, Product
from derive.expression.shapes import ONE
from derive.model.randomness import is_random
from derive.rules.properties import flipped
from derive.rules.terms import Term, Word, join, letters, memoized, split, times

Varies = Callable[[Expr], bool]


class Sandwich(NamedTuple):
    """The term is scale × left × core × right, and only the core varies."""

    scale: Expr
    left: Word
    core: Expr
    right: Word

    def around(self, core: Expr) -> Expr:
        return times(self.scale, *self.left, core, *self.right)


def sandwich(expr: Expr, varies: Varies) -> Sandwich:
    """Take apart a term that varies. Where it can, the core is a column: y'a is read as a'y."""
    term = split(expr)
    fixed, moving = term.apart(varies)
    scale = join(fixed)
    if not moving:
        return Sandwich(scale, *_trimmed(term.word, varies))
    if any(map(varies, term.word)):
        left, core, right = _trimmed(term.word, varies)
        return Sandwich(scale, left, times(join(Term(1, moving)), core), right)
    outside = term.word or (() if expr.is_scalar else (identity(expr.shape.rows),))
    base, exponent = moving[0]
    if len(moving) == 1 and exponent == 1 and isinstance(base, Product) and expr.shape.cols == ONE:
        word = letters(base)
        left, core, right = _trimmed(word if varies(word[-1]) else flipped(word), varies)
        if not (outside and right):
            return Sandwich(scale, (*outside, *left), core, right)
    return Sandwich(scale, outside, join(Term(1, moving)), ())


def _trimmed(word: Word, varies: Varies) -> tuple[Word, Expr, Word]:
    places = [k for k, letter in enumerate(word) if varies(letter)]
    return word[: places[0]], times(*word[places[0] : places[-1] + 1]), word[places[-1] + 1 :]


@memoized
def linear(column: Expr) -> tuple[Expr, Expr]:
    """Return A and v, where the column is Av and A is all of it that is not random."""
    parts = sandwich(column, is_random) if is_random(column) else None
    if parts is None or parts.right:
        return identity(column.shape.rows), column
    return times(parts.scale, *parts.left, identity(parts.core.shape.rows)), parts.core


def scaled(expr: Expr, varies: Varies = is_random) -> tuple[Expr, Expr]:
    """Return c and v, where the term is cv and c is all its scalars that do not vary."""
    term = split(expr)
    fixed, moving = term.apart(varies)
    return join(fixed), join(term._replace(coefficient=1, scalars=moving))


@memoized
def bilinear(expr: Expr, varies: Varies) -> tuple[Expr, Expr, Expr] | None:
    """Read a scalar as v'Aw, with A constant. A product of two scalars is one too."""
    term = split(expr)
    if not expr.is_scalar or term.coefficient != 1 or not all(varies(base) for base, _ in term.scalars):
        return None
    factors = [base for base, k in term.scalars if k in (1, 2) for _ in range(int(k))]
    if sum(k for _, k in term.scalars) != len(factors) or any(k < 0 for _, k in term.scalars):
        return None
    if len(factors) == 2:
        return factors[0], Number(1), factors[1]
    if len(factors) != 1 or not isinstance(factors[0], Product):
        return None
    first, *middle, last = letters(factors[0])
    if not varies(first) or not varies(last) or any(map(varies, middle)):
        return None
    return flipped((first,))[0], times(*middle, identity(last.shape.rows)), last
