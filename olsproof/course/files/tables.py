"""CSV files that people edit: read without losing a character, and written so that text stays text."""

import csv
import io
import re
import unicodedata
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass
from fractions import Fraction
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
        cell = self.typed[column].strip() if column is not None and column < len(self.typed) else ""
        if len(cell) > 1 and cell[0] == cell[-1] == '"':
            cell = cell[1:-1].replace('""', '"')
        return unicodedata.normalize("NFC", cell.strip())

    @property
    def cells(self) -> list[str]:
        return [self[column] for column in range(len(self.typed))]

    def column(self, headings: Iterable[str]) -> int | None:
        """Find the first of these headings that the row has, whatever its case and punctuation."""
        found = [folded(cell) for cell in self.cells]
        return next((found.index(folded(name)) for name in headings if folded(name) in found), None)


@dataclass(frozen=True)
class Grid:
    separator: str
    rows: tuple[Row, ...]
    header: Row
    has_mark: bool  # the file starts with a byte-order mark

    @property
    def body(self) -> list[Row]:
        """The rows under the header that hold anything, less any repeats of it."""
        below = (row for row in self.rows if row.line > self.header.line)
        return [row for row in below if any(row.cells) and row.cells != self.header.cells]


def folded(text: str) -> str:
    return re.sub(r"[\W_]", "", text.casefold())


def read_grid(path: Path, headings: Collection[str]) -> Grid:
    """The header is the first row that has one of the headings."""
    if path.stat().st_size > LARGEST_FILE:
        raise UsageError(f"{path} is larger than {LARGEST_FILE // 10**6} MB")
    data = path.read_bytes()
    if data.startswith((b"PK\x03\x04", b"\xd0\xcf")):
        raise UsageError(f"{path} is a workbook; save it as CSV")
    text = decode(data)
    separator = find_separator(text, headings).replace(" ", ",")
    rows = _rows(text, separator, path)
    header = next((row for row in rows if row.column(headings) is not None), None)
    if header is None:
        raise UsageError(f"{path} needs a column with one of these headings: {', '.join(headings)}")
    return Grid(separator, rows, header, data.startswith((b"\xef\xbb\xbf", b"\xff\xfe", b"\xfe\xff")))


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


def csv_text(rows: Iterable[Sequence[str]]) -> str:
    """The byte-order mark makes Excel read accented names as UTF-8."""
    text = io.StringIO()
    csv.writer(text).writerows([as_text(cell) for cell in row] for row in rows)
    return "\ufeff" + text.getvalue()
