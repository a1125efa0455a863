"""Arrays of integers of any size, as limbs along the first axis: value = sum of limbs[k] * 2**(BITS * k).

Limbs are balanced, at most 2**21 in size. So 2,048 products of two limbs add up to at most 2**53,
and a float64 matrix product of that depth cannot round.
"""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

Array = NDArray[Any]

BITS = 22
EXACT_DEPTH = 2048
_HALF = 1 << (BITS - 1)
_MASK = (1 << BITS) - 1


def balanced(wide: Array) -> Array:
    """Carry int64 limbs of up to 62 bits into balanced ones."""
    limbs: list[Array] = []
    carry = np.zeros(wide.shape[1:], np.int64)
    while len(limbs) < len(wide) or carry.any():
        total = carry + wide[len(limbs)] if len(limbs) < len(wide) else carry
        carry = (total + _HALF) >> BITS
        limbs.append(total - (carry << BITS))
    while len(limbs) > 1 and not limbs[-1].any():
        limbs.pop()
    return np.array(limbs, np.int32)


def from_machine(values: Array) -> Array:
    """Return the limbs of an int64 or uint64 array."""
    return balanced(np.array([values & _MASK, (values >> BITS) & _MASK, values >> (2 * BITS)], np.int64))


def from_integers(values: Sequence[int]) -> Array:
    """Return the limbs of Python integers.

    >>> to_integers(from_integers([-1, 10**30])).tolist() == [-1, 10**30]
    True
    """
    count = max(max(values), -min(values)).bit_length() // BITS + 1
    size = count * BITS // 8 + 4
    data = b"".join([value.to_bytes(size, "little", signed=True) for value in values])
    wide = np.empty((count, len(values)), np.int64)
    for k in range(count):
        byte, bit = divmod(k * BITS, 8)
        wide[k] = np.ndarray(len(values), "<i4", data, byte, (size,)) >> bit
    wide[:-1] &= _MASK  # the top limb keeps the sign
    return balanced(wide)


def to_integers(limbs: Array) -> Array:
    """Return an object array of Python integers."""
    total: Any = None
    for k in reversed(range(0, len(limbs), 2)):
        pair = limbs[k].astype(np.int64)
        if k + 1 < len(limbs):
            pair += limbs[k + 1].astype(np.int64) << BITS
        total = pair.astype(object) if total is None else (total << (2 * BITS)) + pair.astype(object)
    return np.asarray(total)


def multiply(a: Array, b: Array) -> Array:
    if len(a) > len(b):
        a, b = b, a
    wide = np.zeros((len(a) + len(b) - 1, *np.broadcast_shapes(a.shape[1:], b.shape[1:])), np.int64)
    for k, limb in enumerate(a.astype(np.int64)):
        wide[k : k + len(b)] += limb * b
    return balanced(wide)


def add(a: Array, b: Array) -> Array:
    wide = np.zeros((max(len(a), len(b)), *np.broadcast_shapes(a.shape[1:], b.shape[1:])), np.int64)
    wide[: len(a)] += a
    wide[: len(b)] += b
    return balanced(wide)


def sum_of_squares(limbs: Array) -> Array:
    """Square limbs that are doubles, and add along the second axis, which is at most EXACT_DEPTH long."""
    wide = np.zeros((2 * len(limbs), limbs.shape[2]), np.int64)
    for k in range(len(limbs)):
        products = np.einsum("jm,kjm->km", limbs[k], limbs[k:]).astype(np.int64)
        products[1:] *= 2
        wide[2 * k : k + len(limbs)] += products & _MASK  # in two parts, so that no total overflows
        wide[2 * k + 1 : k + len(limbs) + 1] += products >> BITS
    return balanced(wide)


def signs(limbs: Array) -> Array:
    """Return -1, 0 or 1 for each value. The highest limb that is not zero decides."""
    result = np.zeros(limbs.shape[1:], np.int8)
    for limb in limbs:
        result = np.where(limb == 0, result, np.sign(limb).astype(np.int8))
    return result


def sortable(limbs: Array) -> Array:
    """Return the integers, as int64 if they are short."""
    if len(limbs) <= 2:
        return np.asarray(limbs[0] + (limbs[1:].astype(np.int64) << BITS).sum(axis=0))
    return to_integers(limbs)
