"""The product of a tall matrix and a small one, row by row, in fixed point with a bound on its error."""

from collections.abc import Callable

import numpy as np
from flint import fmpq

from numeric.exact import limbs
from numeric.exact.column import Column
from numeric.exact.limbs import BITS, EXACT_DEPTH, Array
from numeric.exact.matrix import Key, Matrix, blocks
from numeric.exact.numbers import ZERO, Unsure, magnitude, midpoint, power_of_two, radius
from numeric.parallel import in_parallel

_SLICES_AT_ONCE = EXACT_DEPTH // 2  # leaves room below 2**53 for the carries


class Projection:
    """M W, to about `bits` bits of the largest sum that could arise without cancellation."""

    def __init__(self, matrix: Matrix, factor: Array, bits: int) -> None:
        if not all(isinstance(value, fmpq) or value.is_finite() for value in factor.flat):
            raise Unsure
        self._matrix = matrix
        self._middle: Array = np.asarray(np.frompyfunc(midpoint, 1, 1)(factor))
        sizes, radii = np.abs(self._middle), np.frompyfunc(radius, 1, 1)(factor)
        bounds, errors = np.array(matrix.bounds, object), np.array(matrix.errors, object)
        self._unit = power_of_two(magnitude(max(bounds @ sizes)) - bits)
        self._inherited_error = max((bounds + errors) @ radii + errors @ sizes)
        self._depth = bits // BITS + 3
        self._factors: dict[Key, Array] = {}

    def column(self, rows: Array) -> Column:
        """Return some rows of the product, where W has one column."""
        found = self._by_blocks(rows, lambda part: limbs.balanced(part[:, 0].astype(np.int64)))
        return Column(found, self._unit, self._error)

    def squared_lengths(self, rows: Array) -> Column:
        squares = Column(self._by_blocks(rows, limbs.sum_of_squares), self._unit**2)
        # A vector within d of one of length s has a squared length within 2sd + d^2.
        distance = self._error * (int(self._middle.shape[1] ** 0.5) + 1)
        length = power_of_two((magnitude(squares.bound) + 1) // 2) if squares.bound else ZERO
        return Column(squares.limbs, squares.unit, 2 * length * distance + distance**2)

    @property
    def _error(self) -> fmpq:
        """The factor of each slice met so far costs under half a unit, as does dropping the lowest limb."""
        return fmpq(self._inherited_error + self._unit * (len(self._factors) + 1) / 2)

    def _by_blocks(self, rows: Array, finish: Callable[[Array], Array]) -> Array:
        def job(block: slice) -> Array:
            return finish(self._product(rows[block]))

        parts = list(in_parallel("working through the rows", job, blocks(len(rows))))
        whole = np.zeros((max(map(len, parts)), len(rows)), np.int32)
        for block, part in zip(blocks(len(rows)), parts, strict=True):
            whole[: len(part), block] = part
        return whole

    def _product(self, rows: Array) -> Array:
        """Return limbs as doubles, indexed by limb, column and row. The factors are one limb finer."""
        consecutive = (np.diff(rows) == 1).all()
        slices = self._matrix.slices(slice(rows[0], rows[-1] + 1) if consecutive else rows)
        keys, values = slices.keys, slices.values
        self._learn([key for key in keys if key not in self._factors])
        factors = np.array([self._factors[key] for key in keys])
        while factors.shape[1] > 1 and not factors[:, -1].any():
            factors = factors[:, :-1]
        left, shape = factors.reshape(len(keys), -1).T, (*factors.shape[1:], len(rows))
        total: list[Array] = []
        for part in blocks(len(keys), _SLICES_AT_ONCE):
            product = list((left[:, part] @ values[part]).reshape(shape))
            for earlier, limb in zip(total, product, strict=False):
                limb += earlier
            total = _carried(product + total[len(product) :])
        return np.array(total[1:] or [total[0] * 0])

    def _learn(self, keys: list[Key]) -> None:
        """Put in fixed point what each of these slices is multiplied by."""
        if not keys:
            return
        fine_unit = self._unit / (1 << BITS)
        # The slices of a column of zeros have a scale that no bound allowed for.
        scales = [self._matrix.scale(key) / fine_unit * bool(self._matrix.bounds[key[0]]) for key in keys]
        scaled = [self._middle[key[0]] * scale for key, scale in zip(keys, scales, strict=True)]
        found = limbs.from_integers([int(value.floor()) for row in scaled for value in row])
        padded = np.zeros((self._depth, found.shape[1]))
        padded[: len(found)] = found
        by_key = padded.reshape(self._depth, len(keys), -1).swapaxes(0, 1)
        self._factors.update(zip(keys, by_key, strict=True))


def _carried(wide: list[Array]) -> list[Array]:
    """Balance limbs that are doubles, in place."""
    for k, limb in enumerate(wide):
        carry = limb * 2.0**-BITS
        np.rint(carry, out=carry)
        if k + 1 < len(wide):
            wide[k + 1] += carry
        elif carry.any():
            wide.append(carry.copy())
        carry *= 2.0**BITS
        limb -= carry
    return wide
