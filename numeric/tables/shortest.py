"""The decimals that `repr` prints for an array of doubles, without printing most of them."""

import numpy as np

from numeric.exact.limbs import Array

_POWERS = np.array([float(10**k) for k in range(23)])  # the powers of ten that are doubles
_MARGIN = 1e-6  # cases this close to a boundary are left to repr


def shortest_decimals(values: Array) -> tuple[Array, Array]:
    """Return integers m and e such that m * 10**e is the shortest decimal that rounds to each finite value.

    >>> [part.tolist() for part in shortest_decimals(np.array([2.62, 0.1 + 0.2, 1e-300]))]
    [[262, 30000000000000004, 1], [-2, -17, -300]]
    """
    mantissas, exponents = np.zeros(len(values), np.int64), np.zeros(len(values), np.int64)
    size = np.abs(values)
    # Just below a power of two the doubles are closer together, which `_nearest` does not allow for.
    simple = (size > 1e-6) & (size < 1e14) & ((np.frexp(size)[0] != 0.5) | (size >= 1))
    rows = np.flatnonzero(simple)
    left = [np.flatnonzero(~simple & (size > 0))]
    places = 14 - np.floor(np.log10(size[rows]) + 1e-12).astype(np.int64)
    for extra in range(3):  # 15 digits, then 16, then 17
        nearest, fits, doubtful = _nearest(values[rows], _POWERS[places + extra])
        mantissas[rows], exponents[rows] = nearest, -places - extra
        if not extra:
            _strip_zeros(mantissas, exponents, rows[fits])
        left.append(rows[doubtful])
        rows, places = rows[~fits & ~doubtful], places[~fits & ~doubtful]
    for row in np.concatenate([*left, rows]).tolist():
        digits, _, power = repr(float(values[row])).partition("e")
        whole, _, part = digits.removesuffix(".0").partition(".")
        mantissas[row], exponents[row] = int(whole + part), int(power or 0) - len(part)
    return mantissas, exponents


def _nearest(values: Array, scales: Array) -> tuple[Array, Array, Array]:
    """Round values * scales to integers, and say whether each rounds back to its value."""
    high = values * scales
    (a, b), (c, d) = _halves(values), _halves(scales)
    low = ((a * c - high) + a * d + b * c) + b * d  # Dekker's product: high + low is exact
    whole = np.rint(high)
    rest = (high - whole) + low
    distance, reach = np.abs(rest - np.rint(rest)), np.spacing(np.abs(values)) * scales / 2
    doubtful = (np.abs(distance - reach) < _MARGIN) | ((distance > 0.5 - _MARGIN) & (distance < reach))
    return whole.astype(np.int64) + np.rint(rest).astype(np.int64), distance < reach, doubtful


def _halves(values: Array) -> tuple[Array, Array]:
    spread = values * (2.0**27 + 1)
    high = spread - (spread - values)
    return high, values - high


def _strip_zeros(mantissas: Array, exponents: Array, rows: Array) -> None:
    digits, powers = mantissas[rows], exponents[rows]
    for count in (8, 4, 2, 1):
        shorter = digits // 10**count
        whole = shorter * 10**count == digits
        digits, powers = np.where(whole, shorter, digits), powers + count * whole
    mantissas[rows], exponents[rows] = digits, powers
