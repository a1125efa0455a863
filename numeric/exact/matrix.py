"""A tall matrix, cut into slices for exact products at the speed of BLAS.

A slice is a row of small integers, held as doubles, so that products of slices cannot round. Each
column is a sum of slices times powers of two. This is the error-free splitting of Ozaki and others.
"""

from collections.abc import Sequence
from functools import cached_property

import numpy as np
from flint import fmpq

from numeric.exact import limbs
from numeric.exact.column import Column
from numeric.exact.limbs import BITS, EXACT_DEPTH, Array
from numeric.exact.numbers import ONE, ZERO, power_of_two

Rows = slice | Array
Key = tuple[int, int]  # a slice's column, and the power of two that it counts in
Slices = tuple[list[Key], list[Array]]


class ColumnPanel:
    """Columns that are in fixed point already."""

    def __init__(self, columns: Sequence[Column]) -> None:
        self.columns = columns
        self.rows = len(columns[0])
        self.units = [column.unit for column in columns]
        self.errors = [column.error for column in columns]
        self.bounds = [column.bound for column in columns]
        self.bits = max(column.bits for column in columns)
        used = [j for j, bound in enumerate(self.bounds) if bound]
        self._keys = [(j, shift) for j in used for shift in range(0, columns[j].bits, BITS)]
        self._limbs = [columns[j].limbs for j in used]

    def slices(self, rows: Rows, first: int) -> Slices:
        return [(first + j, shift) for j, shift in self._keys], [part[:, rows] for part in self._limbs]

    def take(self, rows: Rows) -> list[Column]:
        return [column.take(rows) for column in self.columns]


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
        block = self.array[rows].T
        try:
            with np.errstate(under="raise", over="raise"):
                rest = np.multiply(block, np.ldexp(1.0, -self._top)[:, None], order="C")
            scaled = True
        except FloatingPointError:  # scaling would flush 1e-300 beside 1e300
            rest, scaled = np.array(block, np.float64, order="C"), False
        columns, shifts = np.arange(first, first + len(rest)), self._top
        keys: list[Key] = []
        pieces = []
        unfinished = np.ones(len(rest), bool)
        while unfinished.any():
            if not unfinished.all():
                rest, columns, shifts = rest[unfinished], columns[unfinished], shifts[unfinished]
            pieces.append(_cut_scaled(rest) if scaled else _cut(rest, shifts[:, None]))
            keys += zip(columns.tolist(), shifts.tolist(), strict=True)
            shifts = shifts - BITS
            if len(pieces) > 2:  # a double seldom needs fewer, and looking costs a pass
                unfinished = (rest != 0).any(axis=1)
        self.bits = max(self.bits, BITS * len(pieces))
        return keys, pieces

    def take(self, rows: Rows) -> list[Column]:
        keys, pieces = self.slices(rows, 0)
        owners, values = np.array([column for column, _ in keys]), np.concatenate(pieces).astype(np.int64)
        columns = []
        for j in range(len(self.units)):
            places = np.flatnonzero(owners == j)
            lowest = max(places[values[places].any(axis=1)], default=j)
            used = places[places <= lowest][::-1]
            columns.append(Column(limbs.balanced(values[used]), power_of_two(keys[lowest][1])))
        return columns


def _cut_scaled(rest: Array) -> Array:
    """Take the whole part off values that are in units of this slice, and leave them in those of the next."""
    piece = np.rint(rest)
    rest -= piece
    rest *= 2.0**BITS
    return np.asarray(piece)


def _cut(rest: Array, shifts: Array) -> Array:
    with np.errstate(under="ignore"):  # what underflows is far too small to belong in this slice
        piece = np.rint(np.ldexp(rest, -shifts))
        rest -= np.ldexp(piece, shifts)
    return np.asarray(piece)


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
        """Return the slices of some rows of the matrix, as the rows of one array."""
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

    def take(self, rows: Rows) -> list[Column]:
        return [column for panel in self.panels for column in panel.take(rows)]

    @cached_property
    def columns(self) -> list[Column]:
        return self.take(slice(None))

    def entries(self, rows: Rows) -> Array:
        """Return some rows as an object array: fractions where a column is exact, and balls elsewhere."""
        return np.array([column.numbers() for column in self.take(rows)], object).T


def blocks(count: int, size: int = EXACT_DEPTH) -> list[slice]:
    return [slice(start, start + size) for start in range(0, count, size)]
