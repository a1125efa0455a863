"""`mark`: marks and feedback for what a class handed in."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, replace
from fractions import Fraction
from functools import partial
from pathlib import Path
from typing import Any

from olsproof.course import pages
from olsproof.course.files.folder import write_folder
from olsproof.course.files.issued import read_record
from olsproof.course.files.overrides import HEADINGS, read_overrides
from olsproof.course.files.roster import Student, read_roster
from olsproof.course.files.submissions import File, by_student, named_students, read_files
from olsproof.course.files.tables import as_number, csv_text
from olsproof.course.marking import Marked, mark_submission, submission_of
from olsproof.course.sheet import Sheet, read_sheet
from olsproof.document.formats import render, suffix_of
from olsproof.document.model import Document
from olsproof.errors import UsageError
from olsproof.parallel import on_all_cores
from olsproof.result import Result, Status, json_text


@dataclass(frozen=True, repr=False)
class Marks(Result):
    sheet: Sheet
    students: tuple[Marked, ...]
    problems: tuple[str, ...]

    @property
    def exit_status(self) -> Status:
        """Lost marks are no fault of the run, so they do not count."""
        return Status.REVIEW if self.problems or pages.review_rows(self.students) else Status.FINE

    def document(self) -> Document:
        return pages.summary_document(self.sheet, self.students, self.problems)

    def to_dict(self) -> dict[str, Any]:
        mistakes, review = pages.commonest_mistakes(self.students), pages.review_rows(self.students)
        return {
            "title": self.sheet.title,
            "out_of": _number(self.sheet.marks),
            "students": [_student_data(marked) for marked in self.students],
            "mistakes": [
                dict(zip(("students", "question", "mistake"), row, strict=True)) for row in mistakes
            ],
            "review": [dict(zip(("student", "question", "reason"), row, strict=True)) for row in review],
            "problems": list(self.problems),
        }

    def __repr__(self) -> str:
        return f"<Marks for {self.sheet.title!r}: {len(self.students)} students>"


def mark(
    sheet: str | Path,
    submissions: str | Path,
    roster: str | Path | None = None,
    output: str | Path | None = None,
    *,
    student: str | None = None,
    column: str | None = None,
    overrides: str | Path | None = None,
    run_code: bool = False,
    to: str = "html",
    progress: Callable[[Iterator[Marked], int], Iterable[Marked]] = lambda marked, total: marked,
) -> Marks:
    """Mark a folder, a Canvas zip or a Moodle zip, and write the results into the folder `output`.

    With no roster, the files are one submission: that of `student`, or of whoever the sheet in it was
    issued to. Students' code runs only with `run_code`, and then in no sandbox.
    """
    plan, suffix, source = read_sheet(Path(sheet)), suffix_of(to), Path(submissions)
    folder = None if output is None else Path(output)
    if folder and source.is_dir() and folder.resolve().is_relative_to(source.resolve()):
        raise UsageError(f"the marks cannot go inside {source}, where they would be taken for submissions")
    if roster is not None and student is not None:
        raise UsageError("give a roster for a class or a student for one submission, not both")
    listed = None if roster is None else read_roster(Path(roster))
    files = read_files(source)
    students = listed.students if listed else (_sole_student(files, student),)
    ids = [each.id for each in students]
    owned, problems = by_student(files, ids) if listed else ({ids[0]: files}, [])
    place = listed.column_for(plan.title, column) if listed else 0
    stored = Path(overrides).resolve(strict=True) if overrides else folder and folder / "overrides.csv"
    settled, unused = read_overrides(stored, plan, ids) if stored else ({}, [])

    record = read_record(plan.path)
    work = [submission_of(plan, each, owned.get(each.id, ()), record.get(each.id, {})) for each in students]
    questions = [replace(question) for question in plan.questions]  # without the derivations that they keep
    job = partial(mark_submission, questions=questions, run_code=run_code)
    marked = tuple(each.overridden(settled) for each in progress(on_all_cores(job, work), len(work)))
    problems += [problem for each in marked for problem in each.problems]
    totals = {each.student.id: (each.total, _comment(plan, each)) for each in marked}
    if listed:
        problems = [*listed.problems, *problems, *unused, *listed.clashes(place, plan.marks, totals)]
    result = Marks(plan, marked, tuple(problems))

    if folder:
        written = dict(_reports(result, to, suffix))
        if listed:
            written["gradebook.csv"] = listed.filled(place, column or plan.title, plan.marks, totals)
        else:
            written["results.json"] = json_text(_gradescope(plan, marked[0]))
        if stored and not stored.exists():
            written["overrides.csv"] = csv_text([HEADINGS])
        inputs = [Path(each) for each in (sheet, submissions, roster, overrides) if each]
        write_folder(folder, written, inputs)
    return result


def _sole_student(files: list[File], student: str | None) -> Student:
    named = {student} if student else set(named_students(files))
    if len(named) > 1:
        raise UsageError("these are the sheets of several students: give --roster")
    return Student(named.pop() if named else "unknown")


def _reports(marks: Marks, to: str, suffix: str) -> Iterator[tuple[str, str]]:
    for each in marks.students:
        yield (
            f"feedback/{each.student.folder}{suffix}",
            render(pages.feedback_document(marks.sheet, each), to),
        )
    yield f"summary{suffix}", marks.render(to)
    review = [(student, name, "", "", why) for student, name, why in pages.review_rows(marks.students)]
    yield "review.csv", csv_text([(*HEADINGS, "reason"), *review])
    rows = [("id", "name", *(question.name for question in marks.sheet.questions), "total")]
    for each in marks.students:
        numbers = [*(outcome.mark for outcome in each.outcomes.values()), each.total]
        rows.append((each.student.id, each.student.name, *map(as_number, numbers)))
    yield "marks.csv", csv_text(rows)


def _comment(sheet: Sheet, marked: Marked) -> str:
    if marked.set_total:
        return marked.set_total.comment
    parts = (pages.out_of(marked.outcomes[each.name].mark, each.marks) for each in sheet.questions)
    return " ".join(f"Question {number}: {part}." for number, part in enumerate(parts, 1))


def _number(mark: Fraction | None) -> float | None:
    return None if mark is None else float(as_number(mark))


def _student_data(marked: Marked) -> dict[str, Any]:
    return {
        "id": marked.student.id,
        "name": marked.student.name,
        "files": list(marked.files),
        "total": _number(marked.total),
        "marks": {name: _number(outcome.mark) for name, outcome in marked.outcomes.items()},
        "notes": {name: outcome.note for name, outcome in marked.outcomes.items()},
    }


def _gradescope(sheet: Sheet, marked: Marked) -> dict[str, Any]:
    """Feedback gives answers away, so it is shown once marks are published. A blank mark has no score."""
    tests = []
    for number, question in enumerate(sheet.questions, 1):
        outcome = marked.outcomes[question.name]
        output = "\n\n".join([outcome.note, render(Document("", outcome.details), "text")]).strip()
        test = {"name": f"Question {number}", "max_score": _number(question.marks), "output": output}
        if outcome.mark is not None:
            test |= {
                "score": _number(outcome.mark),
                "status": "passed" if outcome.mark == question.marks else "failed",
            }
        tests.append(test | {"visibility": "after_published"})
    if marked.total is None:
        return {"output": "There is no total yet: a person must look at some answers.", "tests": tests}
    return {"score": _number(marked.total), "tests": tests}
