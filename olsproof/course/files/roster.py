"""A class list or a downloaded gradebook, and the same file with the marks filled in."""

import re
from collections import Counter
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from fractions import Fraction
from pathlib import Path
from urllib.parse import quote

from olsproof.course.files.tables import Grid, Row, as_number, as_text, folded, read_grid
from olsproof.errors import UsageError

ID_HEADINGS = ("Identifier", "ID", "Student ID", "Student number", "ID number", "SID", "Username")
NAME_HEADINGS = ("Full name", "Name", "Student name", "Student")
OUR_COMMENT = (
    "Question 1:"  # how the comment of an earlier run starts. Any other is the lecturer's, and stays
)
MOST_STUDENTS, LONGEST_ID = 5000, 64

_ASSIGNMENT = re.compile(r"[(（]\d+[)）]$")  # the id that ends a Canvas heading

Totals = Mapping[str, tuple[Fraction | None, str]]  # each student's mark, and a comment on it


@dataclass(frozen=True)
class Student:
    id: str
    name: str = ""

    @property
    def folder(self) -> str:
        """The id as a file name that no other id has, and that leads nowhere else."""
        return re.sub(r"^\.|\.$", "%2E", quote(self.id, safe="@"))


@dataclass(frozen=True)
class Roster:
    grid: Grid
    students: tuple[Student, ...]
    rows: Mapping[int, str]  # the id on each line, if it is on that line alone
    problems: tuple[str, ...]

    def column_for(self, title: str, asked: str | None) -> int:
        """Return the column for the marks. One past the last means a new one."""
        header = self.grid.header
        is_moodle = header.column(["Identifier"]) is not None
        wanted = folded(asked or ("Grade" if is_moodle else title))
        names = [{folded(cell), folded(_ASSIGNMENT.sub("", cell))} for cell in header.cells]
        found = [k for k, spellings in enumerate(names) if wanted in spellings]
        is_clear = not {header.column(ID_HEADINGS), header.column(NAME_HEADINGS)}.intersection(found)
        assignments = [k for k, cell in enumerate(header.cells) if _ASSIGNMENT.search(cell)]
        if not found and not asked and any(map(_is_points_row, self.grid.body)):
            found = assignments  # to Canvas, a new heading is a new assignment
            is_clear = not any(row[k] for row in self.grid.body if row.line in self.rows for k in found)
        if len(found) > 1 or not is_clear:
            choices = ", ".join(header[k] for k in assignments) or "a new heading"
            raise UsageError(f"say with --column where the marks go in the gradebook: {choices}")
        return found[0] if found else len(header.typed)

    def clashes(self, column: int, out_of: Fraction, totals: Totals) -> Iterator[str]:
        """Say where the gradebook expects another scale, or has another mark already."""
        body = self.grid.body
        most = next((row[column] for row in body if _is_points_row(row)), "")
        most = most or body[0][self.grid.header.column(["Maximum grade"])]
        if most and not _is_same(most, out_of):
            yield f"The gradebook expects marks out of {most}, but these are out of {as_number(out_of)}."
        for row in body:
            total = totals[self.rows[row.line]][0] if row.line in self.rows else None
            if total is not None and row[column] and not _is_same(row[column], total):
                yield f"The gradebook had {row[column]} for {self.rows[row.line]}, not {as_number(total)}."

    def filled(self, column: int, title: str, out_of: Fraction, totals: Totals) -> str:
        """Fill in totals and comments. Any other cell, and a total that is not known, stay as they were."""
        grid, is_new = self.grid, column == len(self.grid.header.typed)
        comments = grid.header.column(["Feedback comments"])
        lines = []
        for row in grid.rows:
            changes = {column: ""} if is_new and row.line > grid.header.line and any(row.cells) else {}
            if is_new and row is grid.header:
                changes[column] = _quoted(title)
            elif is_new and _is_points_row(row):
                changes[column] = as_number(out_of)
            elif row.line in self.rows:
                total, comment = totals[self.rows[row.line]]
                if total is not None:
                    changes[column] = as_number(total).replace(".", "," if grid.separator == ";" else ".")
                    if comments is not None and row[comments][: len(OUR_COMMENT)] in ("", OUR_COMMENT):
                        changes[comments] = _quoted(comment)
            cells = [*row.typed, *[""] * (max(changes, default=0) + 1 - len(row.typed))]
            lines.append(
                grid.separator.join(changes.get(k, cell) for k, cell in enumerate(cells)) + row.ending
            )
        return "\ufeff" * grid.has_mark + "".join(lines)


def _is_same(cell: str, mark: Fraction) -> bool:
    return bool(re.fullmatch(r"\d+([.,]\d+)?", cell)) and float(cell.replace(",", ".")) == float(
        as_number(mark)
    )


def _quoted(text: str) -> str:
    return '"' + as_text(text).replace('"', '""') + '"'


def _is_points_row(row: Row) -> bool:
    return row.column(["Points Possible"]) is not None


def read_roster(path: Path) -> Roster:
    grid = read_grid(path, ID_HEADINGS)
    header = grid.header
    names = [header.column(NAME_HEADINGS)]
    if names == [None]:
        names = [header.column(["First name"]), header.column(["Last name", "Surname"])]
    ids, problems = header.column(ID_HEADINGS), []
    listed: dict[int, Student] = {}
    for row in grid.body:
        place, name = f"{path.name}, line {row.line}", " ".join(" ".join(row[k] for k in names).split())
        student = Student(row[ids].removeprefix("Participant "), name)
        if any(row.cells[len(header.typed) :]):
            raise UsageError(
                f"{place}: there are more cells than headings; put a name with a comma in quotes"
            )
        if re.fullmatch(r"\d+[.,]\d+(E\+\d+)?", student.id, re.IGNORECASE):
            raise UsageError(f"{place}: a spreadsheet has rewritten the id {student.id}; download it again")
        if student.id and len(student.folder) <= 3 * LONGEST_ID:
            listed[row.line] = student
        elif student.id or (name and not _is_points_row(row)):
            problems.append(f"{place}: {name or 'a student'} has no usable id, and is left out.")
    if not 0 < len(listed) <= MOST_STUDENTS:
        raise UsageError(f"{path} lists {len(listed):,} students; it must list from 1 to {MOST_STUDENTS:,}")
    counts = Counter(student.id.casefold() for student in listed.values())
    rows = {line: student.id for line, student in listed.items() if counts[student.id.casefold()] == 1}
    problems += [
        f"{path.name}, line {line}: the id {student.id} is on several rows, so no mark is entered for it."
        for line, student in listed.items()
        if line not in rows
    ]
    first = {student.id.casefold(): student for student in reversed(listed.values())}
    return Roster(grid, tuple(sorted(first.values(), key=lambda each: each.id)), rows, tuple(problems))
