"""CSV files that people edit: read without losing a character, and written so that text stays text."""

import csv
import io
import re
import unicodedata
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property
from pathlib import Path

from numeric.tables.delimited import find_separator
from numeric.tables.text import decode
from olsproof.errors import UsageError

LARGEST_FILE = 20_000_000  # bytes


@dataclass(frozen=True)
class Row:
    line: int
    typed: tuple[str, ...]  # each cell as it stands in the file, with its quotes
    ending: str

    def __getitem__(self, column: int | None) -> str:
        return self.cells[column] if column is not None and column < len(self.typed) else ""

    @cached_property
    def cells(self) -> list[str]:
        return [_unquoted(cell.strip()) for cell in self.typed]

    @cached_property
    def _folded(self) -> list[str]:
        return [folded(cell) for cell in self.cells]

    def column(self, headings: Iterable[str]) -> int | None:
        """Find the first of these headings that the row has, whatever its case and punctuation."""
        return next(
            (self._folded.index(name) for name in map(folded, headings) if name in self._folded), None
        )


def _unquoted(cell: str) -> str:
    if len(cell) > 1 and cell[0] == cell[-1] == '"':
        cell = cell[1:-1].replace('""', '"')
    return unicodedata.normalize("NFC", cell.strip())


@dataclass(frozen=True)
class Grid:
    separator: str
    rows: tuple[Row, ...]
    header: Row
    has_mark: bool  # the file starts with a byte-order mark

    @cached_property
    def body(self) -> list[Row]:
        """The rows under the header that hold anything, less any repeats of it."""
        below = (row for row in self.rows if row.line > self.header.line)
        return [row for row in below if any(row.cells) and row.cells != self.header.cells]

    def text(self, changes: Mapping[int, Mapping[int, str]]) -> str:
        """Return the file with these cells, by line and column. Every other character stays."""
        lines = []
        for row in self.rows:
            new = changes.get(row.line, {})
            cells = [*row.typed, *[""] * (max(new, default=0) + 1 - len(row.typed))]
            lines.append(self.separator.join(new.get(k, cell) for k, cell in enumerate(cells)) + row.ending)
        return "\ufeff" * self.has_mark + "".join(lines)


def folded(text: str) -> str:
    return re.sub(r"[\W_]", "", text.casefold())


def read_grid(path: Path, headings: Collection[str]) -> Grid:
    """The header is the first row that has one of the headings, or else the first of the widest."""
    if path.stat().st_size > LARGEST_FILE:
        raise UsageError(f"{path} is larger than {LARGEST_FILE // 10**6} MB")
    data = path.read_bytes()
    if data.startswith((b"PK\x03\x04", b"\xd0\xcf")):
        raise UsageError(f"{path} is a workbook; save it as CSV")
    text = decode(data)
    separator = find_separator(text, headings).replace(" ", ",")
    rows = _rows(text, separator, path)
    header = next((row for row in rows if row.column(headings) is not None), None)
    header = header or max(rows, key=lambda row: sum(map(bool, row.cells)), default=Row(1, (), ""))
    return Grid(separator, rows, header, data.startswith((b"\xef\xbb\xbf", b"\xff\xfe", b"\xfe\xff")))


def grid_of(text: str, like: Grid | None = None) -> Grid:
    """Read what olsproof has just made: by `csv_text`, or by changing cells of the grid `like`."""
    separator = like.separator if like else ","
    rows = _rows(text.removeprefix("\ufeff"), separator, Path())
    return Grid(separator, rows, rows[like.rows.index(like.header) if like else 0], text[0] == "\ufeff")


def _rows(text: str, separator: str, path: Path) -> tuple[Row, ...]:
    """The csv module would forget which cells were quoted, and how each line ended."""
    mark = re.escape(separator)
    cell = re.compile(rf'( *+"(?:[^"]|"")*+" *| *+(?!")[^{mark}\r\n]*)({mark}|\r\n|\r|\n|\Z)')
    rows: list[Row] = []
    cells: list[str] = []
    at, line = 0, 1
    while at < len(text) or cells:
        found = cell.match(text, at)
        if found is None:
            raise UsageError(f"{path}, line {line}: a quotation mark is not closed at the end of its cell")
        at = found.end()
        cells.append(found[1])
        if found[2] != separator:
            rows.append(Row(line, tuple(cells), found[2]))
            line, cells = line + 1 + "".join(cells).count("\n"), []
    return tuple(rows)


def as_text(text: str) -> str:
    """Keep a spreadsheet from taking text for a formula."""
    return "'" + text if text.lstrip().startswith(("=", "+", "-", "@")) else text


def as_number(mark: Fraction | None) -> str:
    return "" if mark is None else f"{float(mark):.2f}".rstrip("0").rstrip(".")


def as_float(mark: Fraction | None) -> float | None:
    return None if mark is None else float(as_number(mark))


def read_mark(cell: str) -> Fraction | None:
    """Read a number from 0 up, with a point or a comma."""
    is_number = re.fullmatch(r"\d{1,30}([.,]\d{0,20})?|[.,]\d{1,20}", cell, re.ASCII)
    return Fraction(cell.replace(",", ".")) if is_number else None


def quoted(cell: str, separator: str) -> str:
    return '"' + cell.replace('"', '""') + '"' if set(cell) & {separator, '"', "\r", "\n"} else cell


def csv_text(rows: Iterable[Sequence[str]]) -> str:
    """The byte-order mark makes Excel read accented names as UTF-8."""
    text = io.StringIO()
    csv.writer(text).writerows([as_text(cell) for cell in row] for row in rows)
    return "\ufeff" + text.getvalue()
