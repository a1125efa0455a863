"""A tall matrix, and exact products with it at the speed of BLAS.

Each block of rows is cut into slices: rows of small integers, held as doubles, whose products cannot
round. This is the error-free splitting of Ozaki, Ogita, Oishi and Rump.
"""

from collections.abc import Iterator, Sequence
from functools import cached_property

import numpy as np
from flint import fmpq, fmpq_mat, fmpz_mat

from numeric.exact import limbs
from numeric.exact.column import Column
from numeric.exact.limbs import BITS, EXACT_DEPTH, Array
from numeric.exact.numbers import ONE, ZERO, ball, power_of_two
from numeric.progress import track

Rows = slice | Array
Key = tuple[int, int]  # a slice's column, and the power of two that it counts in
Slices = tuple[list[Key], list[Array]]

_BLOCKS_PER_TOTAL = 512  # sums of up to 2**53 that an int64 can hold


class ColumnPanel:
    """Columns that are in fixed point already."""

    def __init__(self, columns: Sequence[Column]) -> None:
        self.columns = columns
        self.rows = len(columns[0])
        self.units = [column.unit for column in columns]
        self.errors = [column.error for column in columns]
        self.bounds = [column.bound for column in columns]
        self.bits = max(column.bits for column in columns)

    def slices(self, rows: Rows, first: int) -> Slices:
        used = [(j, column) for j, column in enumerate(self.columns) if self.bounds[j]]
        keys = [(first + j, shift) for j, column in used for shift in range(0, column.bits, BITS)]
        return keys, [column.limbs[:, rows] for _, column in used]


class FloatPanel:
    """An array of finite floats, each below 2**1023 in size. It is sliced as it is read, and never copied."""

    def __init__(self, array: Array, largest: Array) -> None:
        self.array = array
        self.rows = len(array)
        self.units = [ONE] * len(largest)
        self.errors = [ZERO] * len(largest)
        self.bounds = [fmpq(*float(value).as_integer_ratio()) for value in largest]
        self.bits = 0  # of the longest column, as far as it has been read
        self._top = np.frexp(largest)[1] - (BITS - 1)

    def slices(self, rows: Rows, first: int) -> Slices:
        rest = np.array(self.array[rows].T, np.float64, order="C")
        columns, shifts = np.arange(first, first + len(rest)), self._top
        keys: list[Key] = []
        pieces = []
        while (unfinished := rest.any(axis=1)).any():
            if not unfinished.all():
                rest, columns, shifts = rest[unfinished], columns[unfinished], shifts[unfinished]
            piece = _times_power_of_two(rest, -shifts)
            np.rint(piece, out=piece)
            rest -= _times_power_of_two(piece, shifts)
            keys += zip(columns.tolist(), shifts.tolist(), strict=True)
            pieces.append(piece)
            shifts = shifts - BITS
        self.bits = max(self.bits, BITS * len(pieces))
        return keys, pieces


def _times_power_of_two(values: Array, exponents: Array) -> Array:
    """Scale each row. What underflows is far too small to belong in the slice that is being cut."""
    with np.errstate(under="ignore"):
        if np.abs(exponents).max() > 1000:
            return np.asarray(np.ldexp(values, exponents[:, None]))
        return np.asarray(values * np.ldexp(1.0, exponents)[:, None])


Panel = ColumnPanel | FloatPanel


class Matrix:
    """Panels side by side. Each entry of column j is within errors[j] of the true one."""

    def __init__(self, *panels: Panel) -> None:
        self.panels = panels
        self.rows = panels[0].rows
        self.units = [unit for panel in panels for unit in panel.units]
        self.errors = [error for panel in panels for error in panel.errors]
        self.bounds = [bound for panel in panels for bound in panel.bounds]
        self.width = len(self.units)

    def slices(self, rows: Rows) -> tuple[list[Key], Array]:
        """Return the slices of some rows, as the rows of one array. The matrix has a column of ones."""
        keys: list[Key] = []
        pieces: list[Array] = []
        first = 0
        for panel in self.panels:
            more_keys, more_pieces = panel.slices(rows, first)
            keys += more_keys
            pieces += more_pieces
            first += len(panel.units)
        return keys, np.concatenate(pieces, dtype=np.float64)

    def scale(self, key: Key) -> fmpq:
        return self.units[key[0]] * power_of_two(key[1])

    def assembly(self, keys: Sequence[Key]) -> fmpq_mat:
        """Return the matrix that puts slices together into columns."""
        result = fmpq_mat(len(keys), self.width)
        for index, key in enumerate(keys):
            result[index, key[0]] = self.scale(key)
        return result

    def fractions(self, rows: Rows) -> fmpq_mat:
        """Return the midpoints of some rows."""
        keys, values = self.slices(rows)
        return fmpz_mat(values.T.astype(np.int64).tolist()) * self.assembly(keys)

    @cached_property
    def columns(self) -> list[Column]:
        found: list[Column] = []
        for panel in self.panels:
            found += panel.columns if isinstance(panel, ColumnPanel) else _fixed_point(panel)
        return found


def _fixed_point(panel: FloatPanel) -> Iterator[Column]:
    for j, bound in enumerate(panel.bounds):
        keys, pieces = FloatPanel(panel.array[:, [j]], np.array([float(bound)])).slices(slice(None), 0)
        if keys:
            yield Column(
                limbs.balanced(np.concatenate(pieces[::-1]).astype(np.int64)), power_of_two(keys[-1][1])
            )
        else:
            yield Column.constant(ZERO, panel.rows)


def blocks(count: int) -> list[slice]:
    return [slice(start, start + EXACT_DEPTH) for start in range(0, count, EXACT_DEPTH)]


def gram(matrix: Matrix, weights: Column | None = None) -> Array:
    """Return M'WM as an object array: fractions where the columns are exact, and balls elsewhere."""
    total = fmpq_mat(matrix.width, matrix.width)
    every = blocks(matrix.rows)
    for start in range(0, len(every), _BLOCKS_PER_TOTAL):
        total += _gram_of_blocks(matrix, weights, every[start : start + _BLOCKS_PER_TOTAL])
    result = np.array(total.tolist(), object)
    weights = weights or Column.constant(ONE)
    if weights.error or any(matrix.errors):
        bounds = np.array(matrix.bounds, object)
        padded = bounds + np.array(matrix.errors, object)
        errors = (
            np.outer(padded, padded) * (weights.bound + weights.error)
            - np.outer(bounds, bounds) * weights.bound
        )
        result = np.frompyfunc(ball, 2, 1)(result, errors * matrix.rows)
    return result


def _gram_of_blocks(matrix: Matrix, weights: Column | None, some: Sequence[slice]) -> fmpq_mat:
    places: dict[Key, int] = {}
    totals = np.zeros((len(weights.limbs) + 1 if weights else 1, 0, 0), np.int64)
    for rows in track("summing products", some):
        keys, values = matrix.slices(rows)
        index = np.array([places.setdefault(key, len(places)) for key in keys])
        if new := len(places) - totals.shape[1]:
            totals = np.pad(totals, ((0, 0), (0, new), (0, new)))
        cells = (index[:, None] * len(places) + index).ravel()
        weighted = _weighted(values, weights.limbs[:, rows]) if weights else [values]
        for total, left in zip(totals, weighted, strict=True):
            total.ravel()[cells] += (left @ values.T).astype(np.int64).ravel()
    sums = fmpz_mat(totals[-1].tolist())
    for total in totals[-2::-1]:
        sums = sums * (1 << BITS) + fmpz_mat(total.tolist())
    assembly = matrix.assembly(list(places))
    return assembly.transpose() * (sums * assembly) * (weights.unit if weights else ONE)


def _weighted(values: Array, weights: Array) -> Iterator[Array]:
    """Yield the limbs of the slices times the weights, lowest first."""
    carry = np.zeros_like(values)
    for limb in weights:
        product = values * limb + carry
        carry = np.rint(product * 2.0**-BITS)
        yield product - carry * 2.0**BITS
    yield carry
