"""A class list or a downloaded gradebook."""

import re
from collections import Counter
from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass, replace
from pathlib import Path
from urllib.parse import quote

from olsproof.course.files.moodle import Worksheet, participant_number, worksheet_of
from olsproof.course.files.tables import Grid, Row, folded, read_grid
from olsproof.errors import UsageError

ID_HEADINGS = ("Identifier", "ID", "Student ID", "Student number", "ID number", "SID", "Username")
NAME_HEADINGS = ("Full name", "Name", "Student name", "Student")
MOST_STUDENTS, LONGEST_ID = 5000, 64


@dataclass(frozen=True)
class Student:
    id: str
    name: str = ""
    aliases: tuple[str, ...] = ()  # other spellings of the id, such as Moodle's

    @property
    def folder(self) -> str:
        """The id as a file name that no other id has, and that leads nowhere else."""
        return re.sub(r"^\.|\.$", "%2E", quote(self.id, safe="@"))


class Register:
    """Finds the student whom an id means."""

    def __init__(self, students: Collection[Student]) -> None:
        self._ids = _unambiguous((alias.casefold(), each.id) for each in students for alias in each.aliases)
        self._ids |= {each.id.casefold(): each.id for each in students}
        self._numbers = _unambiguous((k.lstrip("0"), each) for k, each in self._ids.items() if k.isdigit())

    def find(self, text: str) -> str | None:
        return self._ids.get(text.casefold())

    def find_cell(self, text: str) -> str | None:
        """A spreadsheet drops the zeros in front of a number, groups its digits, or adds decimals."""
        text = _bare(text)
        found = re.fullmatch(r"(\d+|\d{1,3}(?:[.,\s]\d{3})+)(?:[.,]0{1,2})?", text)
        return self.find(text) or (
            self._numbers.get(re.sub(r"\D", "", found[1]).lstrip("0")) if found else None
        )


def _unambiguous(pairs: Iterable[tuple[str, str]]) -> dict[str, str]:
    distinct = set(pairs)
    counts = Counter(key for key, _ in distinct)
    return {key: value for key, value in distinct if counts[key] == 1}


def _bare(cell: str) -> str:
    """Take off what keeps a spreadsheet from reading an id as a number or a formula."""
    return re.sub(r"""^="(.*)"$|^'(?=[\d=+@-])""", lambda found: found[1] or "", cell)


@dataclass(frozen=True)
class Roster:
    grid: Grid
    worksheet: Worksheet | None
    id_column: int
    students: tuple[Student, ...]
    rows: Mapping[int, str]  # the id on each line, if it is on that line alone
    problems: tuple[str, ...]


def is_points_row(row: Row) -> bool:
    return row.column(["Points Possible"]) is not None


def read_roster(path: Path, issued: Collection[str] = ()) -> Roster:
    """An id keeps the spelling under which a sheet was `issued`, since the variants come from it."""
    grid = read_grid(path, ID_HEADINGS)
    worksheet, header = worksheet_of(grid), grid.header
    ids = worksheet.id if worksheet else header.column(ID_HEADINGS)
    if ids is None:
        raise UsageError(
            f"{path} is no Moodle worksheet, so it needs a column with one of these headings: "
            + ", ".join(ID_HEADINGS)
        )
    names = [worksheet.name if worksheet and worksheet.name is not None else header.column(NAME_HEADINGS)]
    if names == [None]:
        names = [header.column(["First name"]), header.column(["Last name", "Surname"])]
    listed: dict[int, Student] = {}
    problems = []
    for row in grid.body:
        place, name = f"{path.name}, line {row.line}", " ".join(" ".join(row[k] for k in names).split())
        student = _student(row[ids], name, worksheet is not None)
        if any(row.cells[len(header.typed) :]):
            raise UsageError(
                f"{place}: there are more cells than headings; put a name with a comma in quotes"
            )
        if re.fullmatch(r"\d+[.,]\d+|\d+([.,]\d+)?E\+\d+|\d{1,3}([.,]\d{3})+", student.id, re.IGNORECASE):
            raise UsageError(f"{place}: a spreadsheet has rewritten the id {student.id}; download it again")
        if not folded("".join(row.cells)):  # a rule or a fence
            continue
        if student.id and student.id.isprintable() and len(student.folder) <= 3 * LONGEST_ID:
            listed[row.line] = student
        elif student.id or (name and not is_points_row(row)):
            problems.append(f"{place}: {name or 'a student'} has no usable id, and is left out.")
    if not 0 < len(listed) <= MOST_STUDENTS:
        raise UsageError(f"{path} lists {len(listed):,} students; it must list from 1 to {MOST_STUDENTS:,}")
    listed = dict(zip(listed, as_issued(listed.values(), issued), strict=True))
    counts = Counter(student.id.casefold() for student in listed.values())
    rows = {line: student.id for line, student in listed.items() if counts[student.id.casefold()] == 1}
    problems += [
        f"{path.name}, line {line}: the id {student.id} is on several rows, so no mark is entered for it."
        for line, student in listed.items()
        if line not in rows
    ]
    first = {student.id.casefold(): student for student in reversed(listed.values())}
    students = tuple(sorted(first.values(), key=lambda each: each.id))
    return Roster(grid, worksheet, ids, students, rows, tuple(problems))


def _student(cell: str, name: str, in_worksheet: bool) -> Student:
    own = _bare(cell).removeprefix("Participant ")
    number = participant_number(own)
    if in_worksheet and number:
        own = number
    return Student(own, name, tuple(sorted({cell, number or own} - {own})))


def as_issued(students: Collection[Student], issued: Collection[str]) -> list[Student]:
    register, present = Register(students), {each.id for each in students}
    earlier = _unambiguous((register.find_cell(each) or "", each) for each in issued if each not in present)
    return [
        replace(each, id=earlier[each.id], aliases=(each.id, *each.aliases))
        if each.id in earlier and each.id not in issued
        else each
        for each in students
    ]
