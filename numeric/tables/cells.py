"""Cells of text as spans of one buffer, so that NumPy can read a whole column at once."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from numeric.errors import DataError
from numeric.exact.limbs import Array

WINDOW = 32  # bytes; longer cells are read one at a time


@dataclass(frozen=True, eq=False)
class Cells:
    """One column, or a grid of rows and columns, in a UTF-8 buffer of more than WINDOW bytes."""

    buffer: bytes
    starts: Array
    ends: Array

    @staticmethod
    def of(texts: Iterable[str]) -> "Cells":
        texts = list(texts)
        buffer = "\0".join(texts).encode("utf-8", "replace") + b"\0" + b" " * WINDOW
        ends = np.flatnonzero(np.frombuffer(buffer, np.uint8) == 0)
        if len(ends) != len(texts):
            raise DataError("a cell holds a NUL character")
        return Cells.ending_at(buffer, ends, 0)

    @staticmethod
    def ending_at(buffer: bytes, ends: Array, start: int) -> "Cells":
        """Each cell starts one byte after the end of the one before."""
        starts = np.empty_like(ends)
        starts[0] = start
        np.add(ends[:-1], 1, out=starts[1:])
        return Cells(buffer, starts, ends)

    @cached_property
    def codes(self) -> Array:
        return np.frombuffer(self.buffer, np.uint8)

    def __len__(self) -> int:
        return len(self.starts)

    def __getitem__(
        self, index: Array | slice | int | Sequence[int] | tuple[slice, int | list[int]]
    ) -> "Cells":
        return Cells(self.buffer, self.starts[index], self.ends[index])

    def in_rows_of(self, width: int) -> "Cells":
        return Cells(self.buffer, self.starts.reshape(-1, width), self.ends.reshape(-1, width))

    def flat(self) -> "Cells":
        """Return the cells in one line, less a space on each side, as in "1, 2". `texts` drops any more."""
        starts, ends = self.starts.ravel(), self.ends.ravel()
        if self.buffer.find(b" ", starts.min(), ends.max()) >= 0:
            starts = starts + ((self.codes[starts] == ord(" ")) & (starts < ends))
            ends = ends - ((self.codes[ends - 1] == ord(" ")) & (starts < ends))
        return Cells(self.buffer, starts, ends)

    def texts(self) -> list[str]:
        spans = zip(self.starts.tolist(), self.ends.tolist(), strict=True)
        return [self.buffer[start:end].decode().strip() for start, end in spans]

    def distinct(self) -> tuple[list[str], Array]:
        """Return the text of each different cell, and for each row which of them it has."""
        places: dict[bytes, int] = {}
        spans = zip(self.starts.tolist(), self.ends.tolist(), strict=True)
        index = np.array(
            [places.setdefault(self.buffer[start:end], len(places)) for start, end in spans], np.intp
        )
        return [cell.decode().strip() for cell in places], index

    def characters(self) -> Array:
        """Return the first bytes of the cells, a row for each position, with zeros past a cell's end."""
        lengths = np.minimum(self.ends - self.starts, WINDOW).astype(np.uint8)
        width = max(8, -(-int(lengths.max(initial=0)) // 8) * 8)
        last = len(self.buffer) - width
        chosen = _windows(self.buffer, width)[np.minimum(self.starts, last)]
        late = np.flatnonzero(self.starts > last)  # their windows reach past the end of the buffer
        chosen[late] = _windows(self.buffer[last:] + bytes(width), width)[self.starts[late] - last]
        window = np.ascontiguousarray(chosen.view(np.uint8).reshape(-1, width).T)
        window *= (np.arange(width, dtype=np.uint8)[:, None] < lengths).view(np.uint8)
        return window


def _windows(buffer: bytes, width: int) -> Array:
    """Return a view whose item i is the `width` bytes from position i."""
    return np.ndarray(len(buffer) - width + 1, f"V{width}", buffer, strides=(1,))
