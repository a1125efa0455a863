"""Marking one student's files against the variant that they were given."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from fractions import Fraction

from olsproof.course import unread
from olsproof.course.answers import Answer, parts_of
from olsproof.course.files.issued import Issued
from olsproof.course.files.overrides import TOTAL, Overrides
from olsproof.course.files.roster import Student
from olsproof.course.files.submissions import DOCUMENTS, PROGRAMS, File
from olsproof.course.files.tables import as_number
from olsproof.course.kinds.code import WriteCode, defines
from olsproof.course.kinds.derivation import Derive
from olsproof.course.kinds.question import Facts, Outcome, Question
from olsproof.course.sheet import KINDS
from olsproof.course.unread import Printed, Unread
from verify.documents.files import UnreadableFile

MOST_DOCUMENTS = 20  # from one student
MOST_REASONS = 3  # that are given for one review
PROMPTS = tuple(kind.prompt for kind in KINDS.values())

Documents = Mapping[str, Sequence[Answer]]  # the parts of each file


class Unjudged(Exception):
    """A person must look. The message says why."""


@dataclass(frozen=True)
class Submission:
    student: Student
    files: tuple[File, ...]
    issued: Issued
    recorded: bool  # else `issued` was drawn afresh, and only a reference can confirm it
    printed: Printed

    def numbers(self, question: str) -> set[int]:
        return {facts["number"] for facts in self.issued.get(question, {}).values()}


@dataclass(frozen=True)
class Marked:
    student: Student
    files: tuple[str, ...]
    outcomes: Mapping[str, Outcome]  # by question
    problems: tuple[str, ...] = ()
    references: tuple[str, ...] = ()  # in the headings of the answers
    set_total: Fraction | None = None
    comment: str = ""  # the lecturer's, on the whole

    @property
    def sum_so_far(self) -> Fraction:
        return sum((each.mark for each in self.outcomes.values() if each.mark), Fraction(0))

    @property
    def is_complete(self) -> bool:
        return all(each.mark is not None for each in self.outcomes.values())

    @property
    def total(self) -> Fraction | None:
        return self.sum_so_far if self.set_total is None and self.is_complete else self.set_total

    @property
    def for_review(self) -> dict[str, Outcome]:
        if not self.files or self.set_total is not None:
            return {}
        return {name: outcome for name, outcome in self.outcomes.items() if outcome.mark is None}

    def overridden(self, overrides: Overrides) -> "Marked":
        outcomes = dict(self.outcomes)
        for name, outcome in self.outcomes.items():
            found = overrides.get((self.student.id, name))
            if found and found.mark is None:
                outcomes[name] = replace(outcome, note=f"{outcome.note} The lecturer adds: {found.comment}")
            elif found:
                outcomes[name] = Outcome(found.mark, found.comment or "Marked by the lecturer.")
        if whole := overrides.get((self.student.id, TOTAL)):
            return replace(self, outcomes=outcomes, set_total=whole.mark, comment=whole.comment)
        return replace(self, outcomes=outcomes)


def mark_submission(submission: Submission, questions: Sequence[Question], run_code: bool) -> Marked:
    if not submission.files:
        nothing = Outcome(None, "Nothing was handed in.")
        return Marked(submission.student, (), {question.name: nothing for question in questions})
    documents, left = _documents(submission)
    places = {
        name: [(file, each) for file, parts in documents.items() for each in _places(parts, name, submission)]
        for name in submission.issued
    }
    left += _left_in_documents(submission, documents, places, questions)
    missing = {number for name in places if not places[name] for number in submission.numbers(name)}
    outcomes = {}
    for question in questions:
        answers = [answer for _, answer in places[question.name]]
        reasons = [each.sentence for each in left if each.concerns(submission.numbers(question.name))]
        try:
            if isinstance(question, WriteCode) and not run_code:
                raise Unjudged("Code is run only when the lecturer asks for it, with --run-code.")
            outcome = _outcome(question, submission, answers)
        except Unjudged as reason:
            outcome = Outcome(None, str(reason))
        except Exception as error:  # one answer must not stop a class
            cause = str(error).partition("\n")[0]
            outcome = Outcome(None, f"Marking it failed ({type(error).__name__}: {cause}).")
        reasons += [doubt for answer in answers for doubt in _doubts(question, answer, missing)]
        outcomes[question.name] = _held_back(outcome, question, reasons)
    problems = [each.sentence for each in left]
    if len(documents) > 1:
        problems.append(f"{submission.student.id} has more than one submission: {', '.join(documents)}.")
    references = {part.reference for parts in documents.values() for part in parts if part.reference}
    names = tuple(file.name for file in submission.files)
    return Marked(submission.student, names, outcomes, tuple(problems), tuple(sorted(references)))


def _held_back(outcome: Outcome, question: Question, reasons: Sequence[str]) -> Outcome:
    """Marks are taken away only from an answer that was seen whole."""
    if not reasons or outcome.mark == question.marks:
        return outcome
    why = " ".join(reasons[:MOST_REASONS])
    if outcome.mark is None:
        return replace(outcome, note=f"{outcome.note} {why}")
    return Outcome(None, f"What was read earns {as_number(outcome.mark)}. {why}", details=outcome.details)


def _doubts(question: Question, answer: Answer, missing: set[int]) -> Iterator[str]:
    if not isinstance(question, WriteCode):
        yield from unread.doubts_about(answer, missing)
    if isinstance(question, Derive) and unread.has_opened_block(answer):
        yield "Some of it is set as code, and was read as mathematics."


def _documents(submission: Submission) -> tuple[Documents, list[Unread]]:
    """Return the parts of each document that has a heading, and whatever other files there are."""
    files, own = submission.files, submission.student.id
    left = [
        Unread(f"{file.name} was not read: {why}.") for file in files if (why := _unfit(file, submission))
    ]
    readable = [file for file in files if file.suffix in DOCUMENTS and not file.refusal]
    if len(readable) > MOST_DOCUMENTS:
        return {}, [*left, Unread(f"{own} handed in more than {MOST_DOCUMENTS} documents, so none was read.")]
    documents = {}
    for file in readable:
        try:
            parts = parts_of(file.data, file.name, PROMPTS)
        except UnreadableFile as error:
            left.append(Unread(f"{file.name} was not read: {error}."))
        except Exception as error:  # one file must not stop a class
            left.append(Unread(f"{file.name} was not read: reading it failed ({type(error).__name__})."))
        else:
            left += unread.pictures_in(file)
            if any(part.is_place for part in parts):
                documents[file.name] = parts
            else:
                left.append(Unread(f"{file.name} was not marked: it has no clear heading of a question."))
    return documents, left


def _unfit(file: File, submission: Submission) -> str:
    if file.refusal or file.suffix in DOCUMENTS or unread.is_typeset_copy(file, submission.files):
        return file.refusal
    if file.suffix not in PROGRAMS:
        return "it is no typed document or program"
    asked = (facts for each in submission.issued.values() for facts in each.values() if "function" in facts)
    is_wanted = any(
        file.suffix == facts["suffix"].lower() and defines(file.text, facts["function"]) for facts in asked
    )
    return "" if is_wanted else "it defines no function that the sheet asks for"


def _left_in_documents(
    submission: Submission,
    documents: Documents,
    places: Mapping[str, Sequence[tuple[str, Answer]]],
    questions: Sequence[Question],
) -> Iterator[Unread]:
    used = {(file, answer.place) for found in places.values() for file, answer in found}
    for file, parts in documents.items():
        yield from unread.strays(file, parts, [(file, p.place) in used for p in parts], submission.printed)
    for question in questions:
        numbers = frozenset(submission.numbers(question.name))
        for file, answer in places[question.name]:
            for what in unread.inside(answer, isinstance(question, WriteCode)):
                yield Unread(f"{file}, answer {answer.number}: {what} was not followed up.", numbers)


def _outcome(question: Question, submission: Submission, places: Sequence[Answer]) -> Outcome:
    written = {answer.typed.strip(): answer for answer in places if not answer.is_empty}
    if len(written) > 1:
        raise Unjudged("There is more than one answer to this question, and they differ.")
    programs = tuple((file.name, file.data) for file in submission.files if file.suffix in PROGRAMS)
    if not written and not (isinstance(question, WriteCode) and programs):
        raise Unjudged("Nothing is written under its heading." if places else "No answer to it was found.")
    answer = next(iter([*written.values(), *places]), Answer())
    answer = replace(answer, files=programs, printed=_printed(submission))
    versions = submission.issued[question.name]
    return question.judge(_facts(question, answer, versions, submission.recorded), answer)


def _printed(submission: Submission) -> frozenset[str]:
    every = (facts for versions in submission.issued.values() for facts in versions.values())
    return frozenset(facts[key] for facts in every for key in ("goal", "planted") if key in facts)


def _places(parts: Sequence[Answer], question: str, submission: Submission) -> list[Answer]:
    """Return what one document has for a question: by reference, or else by the number in a heading."""
    if marked := [part for part in parts if part.reference in submission.issued[question]]:
        return marked
    known = {reference for each in submission.issued.values() for reference in each}
    numbers = submission.numbers(question)
    numbered = [p for p in parts if p.is_place and p.number in numbers and p.reference not in known]
    return [part for part in numbered if part.titled_answer] or numbered


def _facts(question: Question, answer: Answer, versions: Mapping[str, Facts], recorded: bool) -> Facts:
    if answer.reference and answer.reference not in versions:
        raise Unjudged(f"Its reference {answer.reference} is not one that was issued to this student.")
    if not answer.reference and not (recorded and len(versions) == 1):
        raise Unjudged("It has no reference, and the record does not show which version was handed out.")
    facts = versions[answer.reference or next(iter(versions))]
    if facts["kind"] != question.kind:
        raise Unjudged(f"It was handed out as a {facts['kind']} question, and the sheet has changed since.")
    return facts
