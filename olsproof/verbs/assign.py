"""`assign`: a sheet and a key for each student."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from olsproof.course.files.folder import write_folder
from olsproof.course.files.issued import read_record, record_path, record_text
from olsproof.course.files.roster import Student, read_roster
from olsproof.course.files.tables import as_number
from olsproof.course.pages import problem_blocks, rendered_key, sheet_document
from olsproof.course.sheet import Sheet, read_sheet
from olsproof.document.formats import render, suffix_of, write_atomically
from olsproof.document.model import Code, Document, Paragraph, Table
from olsproof.result import Result, Status


@dataclass(frozen=True, repr=False)
class Assignment(Result):
    sheet: Sheet
    students: tuple[Student, ...]
    folder: Path
    problems: tuple[str, ...]

    @property
    def exit_status(self) -> Status:
        return Status.REVIEW if self.problems else Status.FINE

    def document(self) -> Document:
        counts = f"Students: {len(self.students)}. Questions: {len(self.sheet.questions)}."
        places = (
            ("To hand out", Code(str(self.folder / "students"))),
            ("Keys, to keep back", Code(str(self.folder / "keys"))),
            ("Record, for marking", Code(str(record_path(self.sheet.path)))),
        )
        blocks = Paragraph(f"{counts} Marks: {as_number(self.sheet.marks)}."), Table((), places, "ll")
        return Document(self.sheet.title, (*blocks, *problem_blocks(self.problems)))

    def to_dict(self) -> dict[str, Any]:
        return {
            "title": self.sheet.title,
            "out_of": float(self.sheet.marks),
            "folder": str(self.folder),
            "students": [student.id for student in self.students],
            "problems": list(self.problems),
        }

    def __repr__(self) -> str:
        return f"<Assignment {self.sheet.title!r} for {len(self.students)} students>"


def assign(
    sheet: str | Path,
    roster: str | Path,
    output: str | Path,
    *,
    to: str | None = None,
    progress: Callable[[Sequence[Student]], Iterable[Student]] = iter,
) -> Assignment:
    """Write `output`/students and `output`/keys, in the sheet's format or else `to`.

    What was handed out is added to a record beside the sheet, which `mark` reads.
    """
    plan, listed = read_sheet(Path(sheet)), read_roster(Path(roster))
    to = to or plan.format
    stem, suffix, record = plan.path.stem, suffix_of(to), read_record(plan.path)
    files, changed = {}, set()
    for student in progress(listed.students):
        questions = [plan.draw(student.id, number) for number, _ in enumerate(plan.questions, 1)]
        files[f"students/{student.folder}/{stem}{suffix}"] = render(
            sheet_document(plan, student, questions), to
        )
        key = sheet_document(plan, student, questions, key=True)
        files[f"keys/{student.folder}/{stem}-key{suffix}"] = rendered_key(key, to)
        for drawn in questions:
            files |= {f"keys/{student.folder}/{name}": text for name, text in drawn.variant.files.items()}
            versions = record.setdefault(student.id, {}).setdefault(drawn.question.name, {})
            if versions and drawn.reference not in versions:
                changed.add(drawn.question.name)
            versions[drawn.reference] = drawn.facts
    write_atomically(record_path(plan.path), record_text(record))
    write_folder(Path(output), files, [plan.path, Path(roster)])
    changes = [
        f"The question {name} differs from an earlier run. Each answer is marked against the version that "
        "its heading refers to. If nothing has been handed out yet, delete the record and run again."
        for name in sorted(changed)
    ]
    return Assignment(plan, listed.students, Path(output), (*listed.problems, *changes))
