"""The product of a tall matrix and a small one, row by row, in fixed point with a bound on its error."""

from collections.abc import Iterator

import numpy as np
from flint import fmpq

from numeric.exact import limbs
from numeric.exact.column import Column
from numeric.exact.limbs import BITS, EXACT_DEPTH, Array
from numeric.exact.matrix import Key, Matrix, blocks
from numeric.exact.numbers import ZERO, Unsure, magnitude, midpoint, power_of_two, radius
from numeric.progress import track


class Projection:
    """M W, to about `bits` bits of the largest sum that could arise without cancellation."""

    def __init__(self, matrix: Matrix, factor: Array, bits: int) -> None:
        if not all(isinstance(value, fmpq) or value.is_finite() for value in factor.flat):
            raise Unsure
        self._matrix = matrix
        self._middle = np.frompyfunc(midpoint, 1, 1)(factor)
        sizes, radii = np.abs(self._middle), np.frompyfunc(radius, 1, 1)(factor)
        bounds, errors = np.array(matrix.bounds, object), np.array(matrix.errors, object)
        self._unit = power_of_two(magnitude(max(bounds @ sizes)) - bits - BITS)
        self._inherited_error = max((bounds + errors) @ radii + errors @ sizes)
        self._depth = bits // BITS + 3
        self._factors: dict[Key, Array] = {}

    def column(self, rows: Array) -> Column:
        """Return some rows of the product, where W has one column."""
        return Column(_joined([part[:, 0] for part in self._blocks(rows)]), self._unit, self._error)

    def squared_lengths(self, rows: Array) -> Column:
        squares = Column(_joined([limbs.sum_of_squares(part) for part in self._blocks(rows)]), self._unit**2)
        # A vector within d of one of length s has a squared length within 2sd + d^2.
        distance = self._error * (int(self._middle.shape[1] ** 0.5) + 1)
        length = power_of_two((magnitude(squares.bound) + 1) // 2) if squares.bound else ZERO
        return Column(squares.limbs, squares.unit, 2 * length * distance + distance**2)

    @property
    def _error(self) -> fmpq:
        """Each slice that was met so far was multiplied by a number that is off by less than one unit."""
        return fmpq(self._inherited_error + self._unit * (len(self._factors) << (BITS - 1)))

    def _blocks(self, rows: Array) -> Iterator[Array]:
        for block in track("working through the rows", blocks(len(rows))):
            chosen = rows[block]
            consecutive = (np.diff(chosen) == 1).all()
            keys, values = self._matrix.slices(slice(chosen[0], chosen[-1] + 1) if consecutive else chosen)
            self._learn([key for key in keys if key not in self._factors])
            factors = np.array([self._factors[key] for key in keys])
            while factors.shape[1] > 1 and not factors[:, -1].any():
                factors = factors[:, :-1]
            left = factors.reshape(len(keys), -1).T
            first, *others = ((left[:, part] @ values[part]).astype(np.int64) for part in blocks(len(keys)))
            yield limbs.balanced(sum(others, first).reshape(*factors.shape[1:], -1))

    def _learn(self, keys: list[Key]) -> None:
        """Put in fixed point what each of these slices is multiplied by."""
        if not keys:
            return
        scaled = [self._middle[key[0]] * (self._matrix.scale(key) / self._unit) for key in keys]
        found = limbs.from_integers([int(value.floor()) for row in scaled for value in row])
        padded = np.zeros((self._depth, found.shape[1]))
        padded[: len(found)] = found
        self._factors.update(
            zip(keys, padded.reshape(self._depth, len(keys), -1).swapaxes(0, 1), strict=True)
        )


def _joined(parts: list[Array]) -> Array:
    whole = np.zeros((max(map(len, parts)), sum(part.shape[1] for part in parts)), np.int32)
    for number, part in enumerate(parts):
        whole[: len(part), number * EXACT_DEPTH : (number + 1) * EXACT_DEPTH] = part
    return whole
