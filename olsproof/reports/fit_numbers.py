"""Certified values as text and as JSON."""

from decimal import Decimal
from fractions import Fraction
from typing import Any

from numeric.exact.numbers import Undefined, rational
from numeric.exact.readers import decimal_context

_SIGNIFICANCE = ((0.001, "***"), (0.01, "**"), (0.05, "*"), (0.1, "."))
LEGEND = "Signif. codes:  0 '***' 0.001 '**' 0.01 '*' 0.05 '.' 0.1 ' ' 1"


def number_text(value: Decimal, digits: int) -> str:
    """Show every significant digit, even zeros at the end. The point tells it from an exact integer.

    >>> [number_text(Decimal(text), 4) for text in ("0.6", "1234", "1.234e4", "3.2e-6", "0")]
    ['0.6000', '1234.', '1.234e+04', '3.200e-06', '0']
    """
    if not value:
        return "0"
    size = value.adjusted()
    if -5 < size < digits:
        return f"{value:.{digits - 1 - size}f}" + "." * (size == digits - 1)
    return f"{decimal_context(digits).scaleb(value, -size):.{digits - 1}f}e{size:+03d}"


def shown(value: Any, digits: int) -> str:
    if isinstance(value, Decimal):
        return number_text(value, digits)
    if isinstance(value, Fraction):
        return str(rational(value))  # Python refuses to print very long integers
    if isinstance(value, Undefined):
        return "undefined"
    if isinstance(value, bool):
        return "yes" if value else "no"
    return "" if value is None else str(value)


def as_json(value: Any) -> Any:
    """Numbers become strings, without zeros at their ends, and what is undefined becomes null."""
    if isinstance(value, list | tuple):
        return [as_json(item) for item in value]
    if isinstance(value, dict):
        return {key: as_json(item) for key, item in value.items()}
    if isinstance(value, Decimal):
        short = value.normalize(decimal_context(len(value.as_tuple().digits)))
        return f"{short:f}" if -7 < short.adjusted() < 21 else f"{short:e}"
    if isinstance(value, Fraction):
        return shown(value, 0)
    return None if isinstance(value, Undefined) else value


def stars(p_value: float) -> str:
    """Take the p-value before it is rounded for print, which could carry it across a limit."""
    return next((mark for limit, mark in _SIGNIFICANCE if p_value < limit), "")
