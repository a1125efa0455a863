"""Matching a tidy pattern against a tidy expression.

A variable matches anything of a fitting shape, and in a product it matches a run of factors. Terms and
scalars match in any order, and a scalar word matches its transpose.
"""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from fractions import Fraction
from typing import Any

from derive.expression.base import Expr
from derive.expression.build import count, identity, ones, untransposed, zero
from derive.expression.nodes import (
    Add,
    Dimension,
    DropRow,
    Gradient,
    Identity,
    Named,
    Ones,
    Product,
    Sum,
    Transpose,
    Unit,
    Variable,
    Zero,
)
from derive.expression.shapes import ONE, Index, Place, Shape, Size
from derive.expression.traverse import reindex
from derive.rules.facts import flipped, is_invertible, is_symmetric, transposed
from derive.rules.fingerprint import alike
from derive.rules.terms import UNIT, Scalars, Term, Word, join, multiply, plain, split, tidy, times

Binding = Mapping[Any, Any]  # variables to expressions, indices to places, size letters to sizes
Matches = Iterator[Binding]


@dataclass(frozen=True)
class Matcher:
    """Knows which letters of a pattern are free. Its indices always are."""

    variables: frozenset[Expr]
    sizes: frozenset[Size]

    def whole(self, pattern: Expr, expr: Expr, binding: Binding) -> Matches:
        wanted = split(pattern)
        if pattern in self.variables or (wanted.coefficient == 1 and _single(wanted) == pattern):
            yield from self._atom(pattern, expr, binding)
            return
        for shaped in self._shape(pattern.shape, expr.shape, binding):
            for found, spare in self.multiple(pattern, expr, shaped, absorb=True):
                if spare == UNIT:
                    yield found

    def multiple(
        self, pattern: Expr, expr: Expr, binding: Binding, absorb: bool = False
    ) -> Iterator[tuple[Binding, Term]]:
        """Match one term, and also yield the scalar by which the pattern must be multiplied."""
        wanted, given = split(pattern), split(expr)
        for found, spare in self.factor(wanted, given, binding):
            first = wanted.word[0] if wanted.word else None
            takes_spare = absorb and first in self.variables and first not in found
            for complete in self.word(wanted.word, given.word, found, spare if takes_spare else UNIT):
                yield complete, UNIT if takes_spare else spare

    def factor(self, wanted: Term, given: Term, binding: Binding) -> Iterator[tuple[Binding, Term]]:
        """Match the scalars of a term. A scalar variable takes all that the others leave."""
        if not wanted.coefficient or not given.coefficient:
            if wanted.coefficient == given.coefficient:
                yield binding, UNIT
            return
        free = next(
            ((b, k) for b, k in wanted.scalars if k == 1 and b in self.variables and b not in binding), None
        )
        fixed = tuple(power for power in wanted.scalars if power != free)
        for found, rest in self._scalars(fixed, given.scalars, binding):
            spare = Term(plain(Fraction(given.coefficient, wanted.coefficient)), rest)
            if free is None:
                yield found, spare
            elif spare != UNIT:
                yield from ((taken, UNIT) for taken in self._atom(free[0], join(spare), found))

    def _scalars(
        self, wanted: Scalars, given: Scalars, binding: Binding
    ) -> Iterator[tuple[Binding, Scalars]]:
        if not wanted:
            yield binding, given
            return
        base, exponent = wanted[0]
        for k, (candidate, power) in enumerate(given):
            if power == exponent:
                for found in self.whole(base, candidate, binding):
                    yield from self._scalars(wanted[1:], given[:k] + given[k + 1 :], found)

    def word(self, wanted: Word, given: Word, binding: Binding, scale: Term = UNIT) -> Matches:
        return (found for found, length in self.prefix(wanted, given, binding, scale) if length == len(given))

    def prefix(
        self, wanted: Word, given: Word, binding: Binding, scale: Term = UNIT
    ) -> Iterator[tuple[Binding, int]]:
        """Match the start of a word, and also yield how many letters that took."""
        if not wanted:
            yield binding, 0
            return
        first = wanted[0]
        stretches = untransposed(first) in self.variables
        for length in range(1, min(len(given) - len(wanted) + 1, len(given) if stretches else 1) + 1):
            run = given[0] if length == 1 and scale == UNIT else times(join(scale), *given[:length])
            for found in self._atom(first, run, binding):
                for complete, more in self.prefix(wanted[1:], given[length:], found):
                    yield complete, length + more

    def terms(
        self, wanted: Sequence[Expr], given: Sequence[Expr], binding: Binding, scale: Term
    ) -> Iterator[tuple[Binding, tuple[Expr, ...]]]:
        """Match each wanted term, times `scale`, with one given. Also yield the terms left over."""
        if not wanted:
            yield binding, tuple(given)
            return
        pattern = wanted[0] if scale == UNIT else join(multiply([scale, split(wanted[0])]))
        for k, candidate in enumerate(given):
            for found in self.whole(pattern, candidate, binding):
                yield from self.terms(wanted[1:], [*given[:k], *given[k + 1 :]], found, scale)

    def _atom(self, pattern: Expr, expr: Expr, binding: Binding) -> Matches:
        if pattern in self.variables:
            yield from self._variable(pattern, expr, binding)
            return
        match pattern, expr:
            case Transpose(inner), _ if inner in self.variables:
                if isinstance(expr, Transpose):
                    yield from self._variable(inner, expr.operand, binding)
                elif inner in binding or inner.shape.cols == ONE:  # any row is a transposed column
                    yield from self._variable(inner, transposed(expr), binding)
            case _ if type(pattern) is not type(expr):
                return
            case Named(), Named() if (pattern.name, pattern.builtin) == (expr.name, expr.builtin):
                for found in self._places(pattern.indices, expr.indices, binding):
                    if pattern.builtin or reindex(pattern, _indices(found)) == expr:
                        yield found
            case Unit(wanted), Unit(given):
                yield from self._places([wanted], [given], binding)
            case DropRow(), DropRow():
                for found in self._places([pattern.row], [expr.row], binding):
                    yield from self.whole(pattern.base, expr.base, found)
            case Sum(), Sum():
                yield from self._sum(pattern, expr, binding)
            case Product(wanted), Product(given) if not any(factor.is_scalar for factor in given):
                for way in dict.fromkeys((given, flipped(given))) if expr.is_scalar else ():
                    yield from self.word(wanted, way, binding)
            case Add(wanted), Add(given) if len(wanted) == len(given):
                yield from (found for found, _ in self.terms(wanted, given, binding, UNIT))
            case Ones() | Identity() | Zero(), _:
                yield from self._shape(pattern.shape, expr.shape, binding)
            case Dimension(wanted), Dimension(given):
                yield from self._shape([wanted], [given], binding)
            case Gradient(), Gradient() if pattern.wrt != expr.wrt:
                return
            case Product() | Add(), _:
                return
            case _ if pattern.args and len(pattern.args) == len(expr.args):
                yield from self._children(pattern.args, expr.args, binding)
            case _ if pattern == expr:
                yield binding

    def _children(self, wanted: Sequence[Expr], given: Sequence[Expr], binding: Binding) -> Matches:
        if not wanted:
            yield binding
            return
        for found in self.whole(wanted[0], given[0], binding):
            yield from self._children(wanted[1:], given[1:], found)

    def _variable(self, variable: Expr, expr: Expr, binding: Binding) -> Matches:
        if variable in binding:
            if alike(binding[variable], expr):
                yield binding
        elif _has_traits(expr, variable):
            yield from self._shape(variable.shape, expr.shape, {**binding, variable: expr})

    def _sum(self, pattern: Sum, expr: Sum, binding: Binding) -> Matches:
        if (pattern.without is None) != (expr.without is None):
            return
        outer = {key: value for key, value in binding.items() if key != pattern.index}
        for inner in self._places([pattern.index], [expr.index], outer):
            for found in self.whole(pattern.body, expr.body, inner):
                free = {**{key: value for key, value in found.items() if key != pattern.index}, **binding}
                yield from (
                    self._places([pattern.without], [expr.without], free)
                    if pattern.without and expr.without
                    else [free]
                )

    def _places(self, wanted: Sequence[Place], given: Sequence[Place], binding: Binding) -> Matches:
        found = dict(binding)
        for place, candidate in zip(wanted, given, strict=False):
            if (found.setdefault(place, candidate) if isinstance(place, Index) else place) != candidate:
                return
        if len(wanted) == len(given):
            yield from self._shape([place.size for place in wanted], [place.size for place in given], found)

    def _shape(self, wanted: Sequence[Size], given: Sequence[Size], binding: Binding) -> Matches:
        found = dict(binding)
        for size, candidate in zip(wanted, given, strict=True):
            if (found.setdefault(size, candidate) if size in self.sizes else size) != candidate:
                return
        yield found

    def fill(self, template: Expr, binding: Binding) -> Expr:
        """Return the template with what was matched in place of its letters."""
        sizes = {size: binding[size] for size in self.sizes if size in binding}

        def resized(size: Size) -> Size:
            return size.xreplace(sizes)

        def filled(expr: Expr) -> Expr:
            match expr:
                case Variable():
                    value: Expr = binding.get(expr, expr)
                    return value
                case Identity(size):
                    return identity(resized(size))
                case Ones(size):
                    return ones(resized(size))
                case Zero(shape):
                    return zero(Shape(*map(resized, shape)))
                case Dimension(size):
                    return count(resized(size))
                case Product(factors):
                    return times(*map(filled, factors))
            return expr.map(filled)

        placed = reindex(template, _indices(binding))
        return tidy(filled(placed) if self.variables or sizes else placed)


def _indices(binding: Binding) -> dict[Index, Place]:
    return {index: place for index, place in binding.items() if isinstance(index, Index)}


def _single(term: Term) -> Expr | None:
    """Return the one scalar or matrix that a term consists of, if so."""
    parts = [base if exponent == 1 else None for base, exponent in term.scalars] + list(term.word)
    return parts[0] if len(parts) == 1 else None


def _has_traits(expr: Expr, variable: Expr) -> bool:
    if expr.is_scalar:
        return True
    symmetric = is_symmetric(expr) or not is_symmetric(variable)
    return symmetric and (is_invertible(expr) or not is_invertible(variable))
