"""Single numbers: an exact fraction (fmpq), a ball that holds the true value (arb), or Undefined."""

from dataclasses import dataclass
from fractions import Fraction
from typing import Any

from flint import arb, fmpq

Number = Any

ZERO = fmpq(0)
ONE = fmpq(1)


class Unsure(Exception):
    """The balls are too wide to decide something. More precision may settle it."""


@dataclass(frozen=True)
class Undefined:
    """A value that does not exist. Whatever is computed from it is undefined for the same reason."""

    reason: str

    def _absorb(self, *_: object) -> "Undefined":
        return self

    __add__ = __radd__ = __sub__ = __rsub__ = __mul__ = __rmul__ = _absorb
    __truediv__ = __rtruediv__ = __pow__ = __neg__ = __abs__ = _absorb


def rational(value: Fraction | int) -> fmpq:
    return fmpq(value.numerator, value.denominator)


def fraction(value: fmpq) -> Fraction:
    return Fraction(int(value.p), int(value.q))


def power_of_two(exponent: int) -> fmpq:
    return fmpq(1 << exponent) if exponent >= 0 else fmpq(1, 1 << -exponent)


def midpoint(value: Number) -> fmpq:
    if isinstance(value, fmpq):
        return value
    mantissa, exponent = value.mid().man_exp()
    return power_of_two(int(exponent)) * int(mantissa)


def radius(value: Number) -> fmpq:
    return ZERO if isinstance(value, fmpq) else midpoint(value.rad())


def ball(middle: fmpq, error: fmpq) -> Number:
    return arb(middle) + arb(0, arb(error).upper()) if error else middle


def magnitude(value: Number) -> int:
    """Return an exponent e, close to the least, such that |value| < 2**e."""
    mantissa, exponent = arb(value).abs_upper().man_exp()
    return int(mantissa.bit_length() + exponent)


@dataclass(frozen=True)
class Arithmetic:
    """The operations that must know whether a number is zero.

    No precision can show that an irrational expression is zero. So at the `final` precision,
    which is far above what the data call for, a ball that still holds zero is taken for it.
    """

    final: bool

    def clean(self, value: Number) -> Number:
        if isinstance(value, arb) and (value.is_zero() or (self.final and value.is_finite() and 0 in value)):
            return ZERO
        return value

    def sign(self, value: Number) -> int:
        if value > ZERO:
            return 1
        if value < ZERO:
            return -1
        if isinstance(self.clean(value), arb):
            raise Unsure
        return 0

    def nonzero(self, value: Number, reason: str) -> Number:
        """Make a divisor safe: zero becomes Undefined. A ball around zero stays, and spoils the quotient."""
        value = self.clean(value)
        return Undefined(reason) if isinstance(value, fmpq | int) and value == 0 else value

    def sqrt(self, value: Number) -> Number:
        value = self.clean(value)
        if isinstance(value, Undefined):
            return value
        if isinstance(value, fmpq) and value.p.is_square() and value.q.is_square():
            return fmpq(value.p.isqrt(), value.q.isqrt())
        return arb(value).sqrt()
