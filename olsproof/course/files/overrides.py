"""The lecturer's own marks. The file is only ever read, and its columns are found by their headings."""

import re
from collections.abc import Collection
from dataclasses import dataclass
from fractions import Fraction
from pathlib import Path

from olsproof.course.files.tables import as_number, read_grid
from olsproof.course.sheet import Sheet
from olsproof.errors import UsageError

HEADINGS = ("student", "question", "mark", "comment")
TOTAL = "total"


@dataclass(frozen=True)
class Override:
    mark: Fraction
    comment: str


def read_overrides(
    path: Path, sheet: Sheet, students: Collection[str]
) -> tuple[dict[tuple[str, str], Override], list[str]]:
    """Return the overrides by student and question, and a sentence on each that is for nobody listed."""
    if not path.exists() or not path.stat().st_size:
        return {}, []
    grid = read_grid(path, HEADINGS[:3])
    columns = [grid.header.column([heading]) for heading in HEADINGS]
    if None in columns[:3]:
        raise UsageError(f"{path} needs the headings {', '.join(HEADINGS)}")
    most = {question.name: question.marks for question in sheet.questions} | {TOTAL: sheet.marks}
    names = {name.casefold(): name for name in most}
    ids = {student.casefold(): student for student in students}
    overrides: dict[tuple[str, str], Override] = {}
    problems = []
    for row in grid.body:
        student, question, mark, comment = (row[column] for column in columns)
        place, name = f"{path.name}, line {row.line}", names.get(question.casefold())
        if not mark:  # a row of the review list that is not settled yet
            continue
        if name is None:
            raise UsageError(f"{place}: there is no question {question!r}; choose from {', '.join(most)}")
        if any(row.cells[len(grid.header.typed) :]):
            raise UsageError(f"{place}: there are more cells than headings; put text with a comma in quotes")
        is_number = re.fullmatch(r"\d{1,6}([.,]\d{0,20})?|\.\d{1,20}", mark)
        if not is_number or (value := Fraction(mark.replace(",", "."))) > most[name]:
            raise UsageError(f"{place}: the mark must be from 0 to {as_number(most[name])}, not {mark!r}")
        if student.casefold() not in ids:
            problems.append(f"{place}: {student} is not on the roster, so this override is not used.")
        elif overrides.setdefault((ids[student.casefold()], name), Override(value, comment)).mark != value:
            raise UsageError(f"{place}: an earlier line gives {student} another mark for {name}")
    return overrides, problems
