"""Finding what a person has typed into a table that olsproof wrote, and carrying it into the next one.

Rows are known by their keys and columns by their headings, so a table may be sorted, and saved by any
spreadsheet. A cell is the person's if it differs from what olsproof put there.
"""

from collections import Counter
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass

from olsproof.course.files.tables import Grid, Row, quoted, read_mark

Cells = dict[str, dict[str, str]]  # by the row's key, and then by the column's label
Key = Callable[[Grid, Row], str]


def numbered(names: Iterable[str]) -> Iterator[str]:
    """Tell repeats apart."""
    seen: Counter[str] = Counter()
    for name in names:
        yield f"{name}\n{seen[name]}" if seen[name] else name
        seen[name] += 1


@dataclass(frozen=True)
class Table:
    grid: Grid
    labels: list[str]
    rows: dict[str, Row]

    @classmethod
    def of(cls, grid: Grid, key: Key) -> "Table":
        body = grid.body
        width = max(len(row.typed) for row in (grid.header, *body))
        labels = list(numbered(grid.header[k].casefold() for k in range(width)))
        return cls(grid, labels, dict(zip(numbered(key(grid, row) for row in body), body, strict=True)))

    def cells(self) -> Cells:
        return {key: {a: b for a, b in self.row(key).items() if b} for key in self.rows}

    def row(self, key: str) -> dict[str, str]:
        return {label: self.rows[key][k] for k, label in enumerate(self.labels)}

    def edits(self, written: Sequence[Cells]) -> Cells:
        """Return the cells that are in none of the versions that were written."""
        edits: Cells = {}
        for key in self.rows:
            for label, cell in self.row(key).items():
                if not any(_same(cell, each.get(key, {}).get(label, "")) for each in written):
                    edits.setdefault(key, {})[label] = cell
        return edits

    @property
    def top(self) -> list[str]:
        """Whatever stands above the header."""
        above = (row for row in self.grid.rows if row.line < self.grid.header.line)
        return [cell for row in above for cell in row.cells if cell and not cell.startswith("sep=")]


def _same(first: str, second: str) -> bool:
    """A spreadsheet respells numbers."""
    return first == second or (read_mark(first) is not None and read_mark(first) == read_mark(second))


@dataclass(frozen=True)
class Merged:
    text: str
    own: Cells  # the cells that are olsproof's, for the next run
    loses_nothing: bool


def merge(fresh: Table, found: Table, edits: Cells, written: Cells, downloaded: Collection[str]) -> Merged:
    """Put the edits into a fresh table, with any rows and columns that they need.

    In a column that is only `downloaded`, a newer download wins.
    """
    own, whole = fresh.cells(), found.top in ([], fresh.top)
    changes: Cells = {}
    for key, cells in edits.items():
        was = written.get(key, {})
        if key not in fresh.rows:
            own[key], changes[key] = dict(was), found.row(key) | cells
        for label, cell in cells.items():
            now = own[key].get(label, "")
            if label in downloaded and not _same(now, was.get(label, "")):
                whole = whole and _same(now, cell)
                continue
            changes.setdefault(key, {})[label] = cell
            if cell:
                own[key].pop(label, None)
            else:  # it must go on differing from the record, to stay empty
                own[key][label] = was.get(label, "")
    wanted = {label for cells in edits.values() for label in cells}
    added = [label for label in found.labels if label in wanted and label not in fresh.labels]
    headings = {label: found.grid.header[found.labels.index(label)] for label in added}
    return Merged(_text(fresh, changes, headings), own, whole)


def _text(table: Table, changes: Cells, headings: dict[str, str]) -> str:
    grid, labels = table.grid, [*table.labels, *headings]

    def placed(cells: dict[str, str]) -> dict[int, str]:
        padding = dict.fromkeys(range(len(table.labels), len(labels)), "")
        given = {k: cells[label] for k, label in enumerate(labels) if label in cells}
        return padding | {k: quoted(cell, grid.separator) for k, cell in given.items()}

    by_line = {row.line: placed(changes.get(key, {})) for key, row in table.rows.items()}
    text, ending = grid.text({**by_line, grid.header.line: placed(headings)}), grid.header.ending or "\n"
    for key, cells in changes.items():
        if key not in table.rows:
            row = grid.separator.join(quoted(cells.get(label, ""), grid.separator) for label in labels)
            text += ending * (not text.endswith(("\n", "\r"))) + row + ending
    return text
