"""Tables from workbooks. calamine reads the cells; the XML tells what it leaves out."""

from collections.abc import Collection, Iterator
from io import BytesIO
from pathlib import Path
from typing import Any
from xml.etree.ElementTree import Element, ParseError, fromstring
from zipfile import BadZipFile, ZipFile

from python_calamine import CalamineError, CalamineWorkbook

from numeric.errors import DataError
from numeric.tables.decimals import cell_text
from numeric.tables.delimited import SAMPLE_ROWS, NumberedRow
from numeric.tables.layout import SheetTable, names_found, table_of_rows
from numeric.tables.table import Reading

Merge = tuple[int, int, int]  # the first line, the last line, and the column counted from 0

_ODS = "{urn:oasis:names:tc:opendocument:xmlns:table:1.0}"


def read_workbook(data: bytes, path: Path, wanted: Collection[str], reading: Reading) -> SheetTable:
    try:
        book = CalamineWorkbook.from_filelike(BytesIO(data))
        if reading.sheet is not None and reading.sheet not in book.sheet_names:
            raise DataError(
                f"{path} has no sheet {reading.sheet!r}; it has {', '.join(map(repr, book.sheet_names))}"
            )
        archive = ZipFile(BytesIO(data)) if data.startswith(b"PK") else None
        is_ods = archive is not None and "content.xml" in archive.namelist()
        names = book.sheet_names if reading.sheet is None else [reading.sheet]
        sheets = {name: book.get_sheet_by_name(name, load_merged_cells=not is_ods) for name in names}
        rows = {name: _sheet_rows(sheet, reading.decimal) for name, sheet in sheets.items()}
        name = _best_sheet(rows, path, wanted)
        if archive and is_ods:
            merges, hidden = _ods_layout(archive, name)
        else:
            merges = [(top + 1, end + 1, j) for (top, j), (end, _) in sheets[name].merged_cell_ranges]
            hidden = _xlsx_hidden_lines(archive, name) if archive else []
    except (CalamineError, BadZipFile, ParseError) as error:
        raise DataError(f"cannot read {path} as a workbook: {error}") from None
    _fill_merges(rows[name], merges)
    table = table_of_rows(rows[name], wanted, reading)
    if read := sorted(set(hidden).intersection(map(table.line, range(table.rows)))):
        table.notes.append(
            f"Rows that the sheet hides or filters out are read like the rest: {len(read):,}, from line "
            f"{read[0]}. To leave them out, copy the visible rows to another sheet."
        )
    return table


def _sheet_rows(sheet: Any, mark: str | None) -> list[NumberedRow]:
    rows = ([cell_text(value, mark) for value in row] for row in sheet.to_python(skip_empty_area=False))
    return [(line, cells) for line, cells in enumerate(rows, start=1) if "".join(cells).strip()]


def _best_sheet(sheets: dict[str, list[NumberedRow]], path: Path, wanted: Collection[str]) -> str:
    matches = {
        name: max(names_found(cells, wanted) for _, cells in rows[:SAMPLE_ROWS])
        for name, rows in sheets.items()
        if rows
    }
    best = [name for name, count in matches.items() if count == max(matches.values())]
    if not best:
        raise DataError("the file is empty")
    if len(best) > 1:
        raise DataError(
            f"the data could be on sheet {' or '.join(map(repr, best))} of {path}; choose with --sheet"
        )
    return best[0]


def _fill_merges(rows: list[NumberedRow], merges: list[Merge]) -> None:
    """Give a merged cell's value to every row that it spans, other than rows that hold nothing else."""
    by_line = dict(rows)
    for first, last, column in merges:
        if column < len(by_line.get(first, ())):
            for line in by_line.keys() & range(first + 1, min(last, rows[-1][0]) + 1):
                by_line[line][column] = by_line[first][column]


def _xlsx_hidden_lines(archive: ZipFile, name: str) -> list[int]:
    if "xl/workbook.xml" not in archive.namelist():  # .xlsb
        return []
    sheets = fromstring(archive.read("xl/workbook.xml")).iterfind(".//{*}sheet")
    keys = [v for s in sheets if s.get("name") == name for k, v in s.items() if k.endswith("}id")]
    links = fromstring(archive.read("xl/_rels/workbook.xml.rels"))
    targets = tuple(link.get("Target", "").lstrip("/") for link in links if link.get("Id") in keys)
    text = b"".join(archive.read(part) for part in archive.namelist() if part.endswith(targets))
    if b'hidden="1"' not in text and b'hidden="true"' not in text:
        return []
    rows = fromstring(text).iterfind(".//{*}row")
    return [int(row.get("r", 0)) for row in rows if row.get("hidden") in ("1", "true")]


def _ods_layout(archive: ZipFile, name: str) -> tuple[list[Merge], list[int]]:
    """Return the merged cells and the hidden lines."""
    merges: list[Merge] = []
    hidden: list[int] = []
    sheets = fromstring(archive.read("content.xml")).iter(f"{_ODS}table")
    rows = (
        row for sheet in sheets if sheet.get(f"{_ODS}name") == name for row in sheet.iter(f"{_ODS}table-row")
    )
    for lines, row in _with_places(rows, "rows", 1):
        if row.get(f"{_ODS}visibility", "visible") != "visible":
            hidden += lines
        for columns, cell in _with_places(iter(row), "columns", 0):
            if (span := int(cell.get(f"{_ODS}number-rows-spanned", 1))) > 1:
                merges += [(lines[0], lines[0] + span - 1, column) for column in columns]
    return merges, hidden


def _with_places(elements: Iterator[Element], kind: str, start: int) -> Iterator[tuple[range, Element]]:
    """One element of an .ods sheet may stand for several equal rows or columns."""
    for element in elements:
        places = range(start, start + int(element.get(f"{_ODS}number-{kind}-repeated", 1)))
        yield places, element
        start = places.stop
