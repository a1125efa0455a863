"""Vectors of long doubles with a bound on their error: the quick first try at a quantity for every row.

Where the platform's long double is only a double, nothing is certified here, and the balls do the work.
"""

from dataclasses import dataclass
from typing import Any

import numpy as np
from flint import arb

from numeric.exact.column import Column
from numeric.exact.limbs import BITS, Array
from numeric.exact.numbers import Number, Undefined, Unsure

ROUNDING = float(np.finfo(np.longdouble).eps) / 2
_LARGEST = 1e250
_USELESS = 2.0**-30  # larger errors are given up, so that the slack below covers second-order terms
_SLACK = 1 + 2.0**-20


@dataclass(frozen=True, eq=False)
class Extended:
    """Each true value is value * (1 + d) with |d| <= error. An error of NaN means that nothing is known."""

    value: Array
    error: Array
    size: Array  # |value| as a double, which is much quicker to work with

    @staticmethod
    def rounded(value: Array, error: Array) -> "Extended":
        """Account for one more rounding."""
        size = np.abs(value.astype(np.float64))
        usable = (size > 1 / _LARGEST) & (size < _LARGEST) & (error < _USELESS)
        return Extended(value, np.where(usable, (error + ROUNDING) * _SLACK, np.nan), size)

    @staticmethod
    def of(number: "Number | Extended") -> "Extended":
        if isinstance(number, Extended):
            return number
        if isinstance(number, Undefined) or not (value := arb(number)).is_finite():
            raise Unsure
        mantissa, exponent = map(int, value.mid().man_exp())
        excess = max(0, mantissa.bit_length() - 100)
        high, low = divmod(mantissa >> excess, 1 << 50)
        middle = np.ldexp(np.longdouble(high) * 2.0**50 + np.longdouble(low), exponent + excess)
        error = 2.0 ** -max(0, min(value.rel_accuracy_bits() - 2, 96))
        return Extended.rounded(np.asarray(middle), np.asarray(error))

    @staticmethod
    def of_column(column: Column) -> "Extended":
        top = column.limbs[-6:].astype(np.float64)
        total = np.zeros(len(column), np.longdouble)
        for k in range(0, len(top), 2):  # pairs are exact as doubles, and balanced limbs hardly cancel
            total += 2.0 ** (BITS * (k + 1 - len(top))) * (
                top[k] + 2.0**BITS * top[k + 1 : k + 2].sum(axis=0)
            )
        unit = column.unit * (1 << (column.bits - BITS))
        dropped = 2.0 ** (-5 * BITS) if len(column.limbs) > 6 else 0.0
        error = (float(column.error / abs(unit)) + dropped + 1e-300) / np.abs(total.astype(np.float64))
        return Extended.rounded(total, error + ROUNDING) * unit

    def sqrt(self) -> "Extended":
        return Extended.rounded(np.sqrt(self.value), self.error / 2)

    def __neg__(self) -> "Extended":
        return Extended(-self.value, self.error, self.size)

    def __add__(self, other: Any) -> "Extended":
        other = Extended.of(other)
        total = self.value + other.value
        spread = self.size * self.error + other.size * other.error
        return Extended.rounded(total, spread / np.abs(total.astype(np.float64)))

    def __sub__(self, other: Any) -> "Extended":
        return self + -Extended.of(other)

    def __rsub__(self, other: Any) -> "Extended":
        return Extended.of(other) - self

    def __mul__(self, other: Any) -> "Extended":
        other = Extended.of(other)
        return Extended.rounded(self.value * other.value, self.error + other.error)

    def __truediv__(self, other: Any) -> "Extended":
        other = Extended.of(other)
        return Extended.rounded(self.value / other.value, self.error + other.error)
