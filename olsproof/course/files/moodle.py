"""Knowing a Moodle grading worksheet in any language.

Moodle translates the headings and the word before each participant's number, but keeps the order: the id,
the name, others, the grade, the maximum, others, "Last modified (grade)", and then the feedback.
"""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from olsproof.course.files.tables import Grid, Row, read_mark

_PARTICIPANT = re.compile(r"(\D+?)\s*(\d+)")
_BRACKETED = re.compile(r"[(（].*[)）]")


@dataclass(frozen=True)
class Worksheet:
    """The places of its columns."""

    id: int
    name: int | None
    grade: int | None
    maximum: int | None  # or the list of a scale's grades
    comments: int | None


def participant_number(cell: str) -> str | None:
    """A letter or two before a number belong to the id itself, as in s1001.

    >>> participant_number("Teilnehmer/in101"), participant_number("s1001")
    ('101', None)
    """
    found = _PARTICIPANT.fullmatch(cell)
    return found[2] if found and (len(found[1]) > 4 or not found[1].isascii()) else None


def worksheet_of(grid: Grid) -> Worksheet | None:
    header = grid.header
    named = header.column(["Identifier"])
    maximum = header.column(["Maximum grade", "Scale"])
    grade, comments = header.column(["Grade"]), header.column(["Feedback comments"])
    if named is not None and grade is not None:
        return Worksheet(named, header.column(["Full name"]), grade, maximum, comments)
    first = next((k for k, cell in enumerate(header.cells) if cell), 0) if named is None else named
    rows = [row for row in grid.body if _PARTICIPANT.fullmatch(row[first])]
    words = {row[first].rstrip("0123456789 ") for row in rows}
    found = _by_order(header, rows, first) if len(words) == 1 and 2 * len(rows) > len(grid.body) else None
    if found is None and named is not None:
        return Worksheet(named, header.column(["Full name"]), None, maximum, comments)
    return found


def _by_order(header: Row, rows: Sequence[Row], first: int) -> Worksheet | None:
    columns = [[row[k] for row in rows] for k in range(len(header.typed))]
    dated = [k for k, cell in enumerate(header.cells) if _BRACKETED.search(cell) and all(columns[k])]
    last = dated[-1] if dated else len(columns)
    maxima = [k for k in range(first + 2, last) if _is_maximum(columns[k], columns[k - 1])]
    if not maxima:
        return None
    maximum = maxima[-1]
    is_formatted = re.fullmatch(r"\d+[.,]\d\d", columns[maximum][0])
    has_word = participant_number(rows[0][first]) is not None
    if not (has_word and (dated or is_formatted)) and len(dated) < 2:
        return None
    has_names = maximum > first + 2 and 2 * len(set(columns[first + 1])) > len(rows)  # marking may be blind
    feedback = [k for k in range(last + 1, len(columns)) if header[k]]
    comments = feedback[0] if len(feedback) == 1 else None
    return Worksheet(first, first + 1 if has_names else None, maximum - 1, maximum, comments)


def _is_maximum(cells: Sequence[str], grades: Sequence[str]) -> bool:
    if len(set(cells)) > 1:
        return False
    if "\n" in cells[0]:  # a scale
        return all(grade in cells[0] for grade in grades)
    return bool(read_mark(cells[0])) and all(not each or read_mark(each) is not None for each in grades)
