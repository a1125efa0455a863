"""Arithmetic on whole columns: exact where it can be, and in balls elsewhere."""

import operator
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import reduce
from typing import Any

import numpy as np
from flint import arb, fmpq

from numeric.exact.column import MAX_EXACT_BITS, Column
from numeric.exact.limbs import Array
from numeric.exact.logarithm import MOST_BITS, logarithm
from numeric.exact.numbers import ONE, ZERO, Arithmetic, Number, Undefined
from numeric.progress import track
from numeric.tables.variables import ALL_FINE, FINE, Numbers

_LONGEST = 4 * MAX_EXACT_BITS  # longer exact results are rounded instead
_MANY_ROWS = 5000  # from here on, a series over the whole column beats a ball for each value


def constant(value: Number) -> Numbers:
    return Numbers(Column.constant(value) if isinstance(value, fmpq) else np.array([value], object), ALL_FINE)


def exact_column(numbers: Numbers) -> Column | None:
    values = numbers.values
    return values if isinstance(values, Column) and not values.error else None


def worst(*states: Array) -> Array:
    return np.asarray(reduce(np.maximum, states))


def _length(column: Column) -> int:
    return int(column.bits + column.unit.height_bits())


@dataclass
class Ledger:
    """What evaluation has met so far."""

    faults: list[str] = field(default_factory=list)
    longest: int = 0  # bits in the longest argument of a function, which tell how small its effects can be

    def fault_number(self, reason: str) -> int:
        if reason not in self.faults:
            self.faults.append(reason)
        return self.faults.index(reason) + 1

    def note(self, argument: Numbers, values: list[Number]) -> None:
        if isinstance(argument.values, Column) and argument.values.error:
            lengths = [argument.values.bits]
        else:
            lengths = [value.height_bits() for value in values if type(value) is fmpq]
        self.longest = max([self.longest, *lengths])


@dataclass(frozen=True)
class Calculator:
    """A value that does not exist, such as log(0), marks its row with a fault, in case the row is used."""

    math: Arithmetic
    bits: int
    ledger: Ledger

    def elementwise(self, function: Callable[..., Number], *arguments: Numbers) -> Numbers:
        first, *others = arguments
        if (column := exact_column(first)) and all(len(other.values) == 1 for other in others):
            distinct, index = column.distinct()  # data repeat themselves
            inputs = [distinct, *(other.each().tolist() * len(distinct) for other in others)]
        else:
            inputs = [each.tolist() for each in np.broadcast_arrays(*(each.each() for each in arguments))]
            index = np.arange(len(inputs[0]))
        for argument, values in zip(arguments, inputs, strict=True):
            self.ledger.note(argument, values)
        results = list(map(function, track("evaluating", inputs[0]), *inputs[1:]))
        faults = np.zeros(len(results), np.int32)
        for place in [place for place, result in enumerate(results) if type(result) is Undefined]:
            faults[place], results[place] = self.ledger.fault_number(results[place].reason), ZERO
        earlier = worst(*(each.state for each in arguments))
        return Numbers(self._gathered(results, index), np.where(earlier == FINE, faults[index], earlier))

    def _gathered(self, results: list[Number], index: Array) -> Column | Array:
        """Fractions without a short common denominator stay as they are, since a later step may need them."""
        if set(map(type, results)) != {fmpq}:
            return Column.of_numbers(results, self.bits, each=True).take(index)
        column = Column.of_fractions(results)
        return column.take(index) if column else np.fromiter(results, object)[index]

    def ring(self, operation: Callable[[Any, Any], Any], a: Numbers, b: Numbers) -> Numbers:
        """Add, subtract or multiply."""
        x, y = a.values, b.values
        if isinstance(x, Column) and isinstance(y, Column) and _length(x) + _length(y) <= _LONGEST:
            return Numbers(operation(x, y), worst(a.state, b.state))
        return Numbers(operation(a.each(), b.each()), worst(a.state, b.state))

    def divide(self, a: Numbers, b: Numbers) -> Numbers:
        return self.ring(operator.mul, a, self.elementwise(self._reciprocal, b))

    def _reciprocal(self, value: Number) -> Number:
        return 1 / value if self.math.sign(value) else Undefined("divides by zero")

    def power(self, base: Numbers, exponent: Numbers) -> Numbers:
        column, order = exact_column(base), exponent.each()[0]
        whole = len(exponent.values) == 1 and isinstance(order, fmpq) and order.q == 1
        if column and whole and 0 < order * _length(column) <= _LONGEST:
            return Numbers(reduce(operator.mul, [column] * int(order.p)), worst(base.state, exponent.state))
        return self.elementwise(self._power, base, exponent)

    def _power(self, base: Number, exponent: Number) -> Number:
        if not self.math.sign(exponent):
            return ONE
        if not self.math.sign(base):
            return ZERO if self.math.sign(exponent) > 0 else Undefined("divides by zero")
        if isinstance(exponent, fmpq) and exponent.q == 1:
            short = isinstance(base, fmpq) and abs(exponent) * base.height_bits() <= _LONGEST
            return base ** int(exponent.p) if short else arb(base) ** exponent.p
        if self.math.sign(base) < 0:
            return Undefined("takes a fractional power of a negative number")
        return self.math.sqrt(base) if exponent == fmpq(1, 2) else arb(base) ** arb(exponent)

    def signs(self, numbers: Numbers) -> Array:
        column = exact_column(numbers)
        return column.signs() if column else np.array([self.math.sign(value) for value in numbers.each()])

    def logarithm(self, x: Numbers) -> Numbers:
        column = exact_column(x)
        if not column or len(column) < _MANY_ROWS or max(column.bits, self.bits) > MOST_BITS:
            return self.elementwise(self._log, x)
        self.ledger.longest = max(self.ledger.longest, _length(column))
        state, signs = x.state, column.signs()
        for sign in (0, -1):
            if (faulty := (signs == sign) & (state == FINE)).any():
                state = np.where(faulty, self.ledger.fault_number(self._log(fmpq(sign)).reason), state)
        return Numbers(logarithm(column, self.bits), state)

    def _log(self, value: Number) -> Number:
        if value > ZERO:
            return arb(value).log()
        return Undefined(f"takes the logarithm of {'a negative number' if self.math.sign(value) else 'zero'}")

    def sqrt(self, value: Number) -> Number:
        return (
            Undefined("takes the root of a negative number")
            if self.math.sign(value) < 0
            else self.math.sqrt(value)
        )
