"""Arithmetic on whole columns: exact where it can be, and in balls elsewhere."""

import operator
from collections.abc import Callable
from functools import reduce
from typing import Any

import numpy as np
from flint import arb, fmpq

from numeric.exact.column import MAX_EXACT_BITS, Column
from numeric.exact.limbs import Array
from numeric.exact.numbers import ONE, ZERO, Arithmetic, Number, Undefined
from numeric.progress import track
from numeric.tables.variables import ALL_FINE, FINE, Numbers

_LONGEST = 4 * MAX_EXACT_BITS  # longer exact results are rounded instead


def constant(value: Number) -> Numbers:
    return Numbers(Column.constant(value) if isinstance(value, fmpq) else np.array([value], object), ALL_FINE)


def exact_column(numbers: Numbers) -> Column | None:
    values = numbers.values
    return values if isinstance(values, Column) and not values.error else None


def worst(*states: Array) -> Array:
    return np.asarray(reduce(np.maximum, states))


def _length(column: Column) -> int:
    return int(column.bits + column.unit.height_bits())


class Calculator:
    """A value that does not exist, such as log(0), marks its row with a fault. It matters if the row is used."""

    def __init__(self, math: Arithmetic, fault_number: Callable[[str], int]) -> None:
        self.math = math
        self._fault_number = fault_number

    def elementwise(self, function: Callable[..., Number], *arguments: Numbers) -> Numbers:
        if len(arguments) == 1 and (column := exact_column(arguments[0])):
            places: dict[int, int] = {}  # data repeat themselves, so work out each distinct value once
            index = np.array([places.setdefault(value, len(places)) for value in column.integers().tolist()])
            inputs = [[column.unit * value for value in places]]
        else:
            inputs = [each.tolist() for each in np.broadcast_arrays(*(each.each() for each in arguments))]
            index = np.arange(len(inputs[0]))
        results = np.array(
            [function(*row) for row in track("evaluating", list(zip(*inputs, strict=True)))], object
        )
        faults = np.zeros(len(results), np.int32)
        for place, result in enumerate(results.tolist()):
            if isinstance(result, Undefined):
                faults[place], results[place] = self._fault_number(result.reason), ZERO
        earlier = worst(*(each.state for each in arguments))
        return Numbers(results[index], np.where(earlier == FINE, faults[index], earlier))

    def ring(self, operation: Callable[[Any, Any], Any], a: Numbers, b: Numbers) -> Numbers:
        """Add, subtract or multiply."""
        x, y = a.values, b.values
        if isinstance(x, Column) and isinstance(y, Column) and _length(x) + _length(y) <= _LONGEST:
            return Numbers(operation(x, y), worst(a.state, b.state))
        return Numbers(operation(a.each(), b.each()), worst(a.state, b.state))

    def divide(self, a: Numbers, b: Numbers) -> Numbers:
        inverse = self.elementwise(self._reciprocal, b)
        if len(inverse.values) == 1:
            inverse = Numbers(constant(inverse.each()[0]).values, inverse.state)
        return self.ring(operator.mul, a, inverse)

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

    def log(self, value: Number) -> Number:
        if (sign := self.math.sign(value)) <= 0:
            return Undefined(f"takes the logarithm of {'a negative number' if sign else 'zero'}")
        return arb(value).log()

    def sqrt(self, value: Number) -> Number:
        return (
            Undefined("takes the root of a negative number")
            if self.math.sign(value) < 0
            else self.math.sqrt(value)
        )
