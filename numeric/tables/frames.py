"""Tables from DataFrames, and from mappings of names to columns."""

from collections.abc import Callable
from dataclasses import replace
from fractions import Fraction
from functools import partial
from typing import Any

import numpy as np

from numeric.errors import DataError
from numeric.exact import limbs
from numeric.exact.column import Column
from numeric.exact.limbs import Array
from numeric.exact.numbers import rational
from numeric.tables.cells import Cells
from numeric.tables.decimals import cell_text, in_common_unit
from numeric.tables.interpret import TextColumn
from numeric.tables.layout import clean_name
from numeric.tables.shortest import shortest_decimals
from numeric.tables.table import Reading, Table
from numeric.tables.variables import Factor, Numbers, Variable, state_of


class FrameTable(Table):
    """A float is read as the shortest decimal that gives it, so a frame fits as its file does."""

    def __init__(self, data: Any, reading: Reading) -> None:
        self._data, self._reading = data, reading
        self._sources = [values if np.ndim(values) else [values] for _, values in data.items()]
        names = [clean_name(str(name)) for name in data]
        if len({len(values) for values in self._sources}) > 1:
            sizes = ", ".join(
                f"{name} has {len(values)}" for name, values in zip(names, self._sources, strict=True)
            )
            raise DataError(f"the columns differ in length: {sizes}")
        super().__init__(names, len(self._sources[0]) if names else 0)
        if not self.rows:
            raise DataError("the data have no rows")

    def row_names(self) -> list[str] | None:
        index = getattr(self._data, "index", None)
        return None if index is None else [str(label) for label in index]

    def place(self, row: int) -> str:
        names = self.row_names()
        return f"the row with index {names[row]}" if names else super().place(row)

    def _values(self, index: int) -> tuple[Array, Array]:
        source = self._sources[index]
        typed = isinstance(getattr(source, "dtype", None), np.dtype)
        values = np.asarray(source) if typed else np.array(list(source), object)
        if values.ndim != 1:
            raise DataError(f"column {self.names[index]!r} has {values.ndim} dimensions")
        if hasattr(source, "isna"):
            return values, np.asarray(source.isna())
        return values, (values != values) | np.equal(values, np.array(None)) | np.ma.getmask(source)

    def _read(self, index: int) -> Variable:
        source = self._sources[index]
        values, missing = self._values(index)
        if hasattr(source, "cat"):
            levels = tuple(map(_text, source.cat.categories))
            return Factor(np.asarray(source.cat.codes, np.intp).clip(0), levels or ("NA",), state_of(missing))
        if values.dtype.kind == "b":
            return Factor.of_truths(values, state_of(missing))
        if values.dtype.kind in "iufO" and not self._reading.missing:
            column = _numeric_column(np.where(missing, 0, values))
            if column:
                return Numbers(column, state_of(missing))
        if values.dtype.kind == "O":  # doubles among text must not be read by the marks of that text
            return self._text_column(index, partial(cell_text, mark=self._reading.decimal)).interpreted()
        return self._text_column(index, _text).interpreted()

    def _read_text(self, index: int) -> Factor:
        return self._text_column(index, _text).as_text()

    def _text_column(self, index: int, write: Callable[[object], str]) -> TextColumn:
        values, missing = self._values(index)
        cells = Cells.of(
            "" if absent else write(value) for value, absent in zip(values, missing, strict=True)
        )
        reading = replace(self._reading, decimal=".") if values.dtype.kind == "f" else self._reading
        return TextColumn(self.names[index], cells, reading, self.place, set)


def _text(value: object) -> str:
    return str(value).removesuffix(".0") if isinstance(value, float | np.floating) else str(value)


def _numeric_column(values: Array) -> Column | None:
    """Read the values without going through text, if their type allows it."""
    if values.dtype.kind in "iu":
        return Column(limbs.from_machine(values.astype(f"{values.dtype.kind}8")))
    if values.dtype == np.float64 and np.isfinite(values).all():
        mantissas, exponents = shortest_decimals(values)
        return in_common_unit(limbs.from_machine(mantissas), exponents)
    if values.dtype.kind == "O" and all(type(value) in (int, Fraction) for value in values):
        column = Column.of_fractions([rational(value) for value in values])
        if column is None:
            raise DataError("the common denominator of a column of fractions is too long")
        return column
    return None
