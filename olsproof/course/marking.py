"""Marking one student's files against the variant that they were given."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from fractions import Fraction
from pathlib import PurePosixPath

from olsproof.course.answers import Answer, answers_in
from olsproof.course.files.issued import Issued
from olsproof.course.files.overrides import TOTAL, Override
from olsproof.course.files.roster import Student
from olsproof.course.files.submissions import DOCUMENTS, PROGRAMS, File
from olsproof.course.kinds.code import WriteCode
from olsproof.course.kinds.question import LEFT_BLANK, Facts, Outcome, Question
from olsproof.course.sheet import KINDS, Sheet
from verify.documents.files import UnreadableFile

MOST_DOCUMENTS = 20  # from one student
PROMPTS = tuple(kind.prompt for kind in KINDS.values())


class Unjudged(Exception):
    """A person must look. The message says why."""


@dataclass(frozen=True)
class Submission:
    student: Student
    files: tuple[File, ...]
    issued: Issued
    recorded: bool  # else `issued` was drawn afresh, and only a reference can confirm it


@dataclass(frozen=True)
class Marked:
    student: Student
    files: tuple[str, ...]
    outcomes: Mapping[str, Outcome]  # by question
    problems: tuple[str, ...] = ()
    set_total: Override | None = None

    @property
    def total(self) -> Fraction | None:
        marks = [each.mark for each in self.outcomes.values() if each.mark is not None]
        if self.set_total:
            return self.set_total.mark
        return sum(marks, Fraction(0)) if len(marks) == len(self.outcomes) else None

    @property
    def for_review(self) -> dict[str, Outcome]:
        if not self.files or self.set_total:
            return {}
        return {name: outcome for name, outcome in self.outcomes.items() if outcome.mark is None}

    def overridden(self, overrides: Mapping[tuple[str, str], Override]) -> "Marked":
        outcomes = dict(self.outcomes)
        for name in outcomes:
            if found := overrides.get((self.student.id, name)):
                outcomes[name] = Outcome(found.mark, found.comment or "Marked by the lecturer.")
        return replace(self, outcomes=outcomes, set_total=overrides.get((self.student.id, TOTAL)))


def mark_submission(submission: Submission, questions: Sequence[Question], run_code: bool) -> Marked:
    documents, problems = _documents(submission)
    outcomes = {}
    for question in questions:
        try:
            if not submission.files:
                raise Unjudged("Nothing was handed in.")
            if isinstance(question, WriteCode) and not run_code:
                raise Unjudged("Code is run only when the lecturer asks for it, with --run-code.")
            outcomes[question.name] = _outcome(question, submission, documents, problems)
        except Unjudged as reason:
            outcomes[question.name] = Outcome(None, str(reason))
        except Exception as error:  # one answer must not stop a class
            cause = str(error).partition("\n")[0]
            outcomes[question.name] = Outcome(None, f"Marking it failed ({type(error).__name__}: {cause}).")
    if len(documents) > 1:
        problems.append(f"{submission.student.id} has more than one submission: {', '.join(documents)}.")
    return Marked(
        submission.student, tuple(file.name for file in submission.files), outcomes, tuple(problems)
    )


def _documents(submission: Submission) -> tuple[dict[str, list[Answer]], list[str]]:
    """Return the answers in each document that has any, and a sentence on each file that was not read."""
    files, own = submission.files, submission.student.id
    problems = [f"{file.name} was not read: {file.refusal}." for file in files if file.refusal]
    problems += [f"{name} was not read: it is no typed document or program." for name in _attachments(files)]
    readable = [file for file in files if file.suffix in DOCUMENTS and not file.refusal]
    if len(readable) > MOST_DOCUMENTS:
        return {}, [*problems, f"{own} handed in more than {MOST_DOCUMENTS} documents, so none was read."]
    documents = {}
    for file in readable:
        try:
            if answers := answers_in(file.data, file.name, PROMPTS):
                documents[file.name] = answers
        except UnreadableFile as error:
            problems.append(f"{file.name} was not read: {error}.")
    return documents, problems


def _attachments(files: Sequence[File]) -> list[str]:
    """Name the files that may hold work that is not seen. A PDF of a document beside it does not."""
    stems = {_own_stem(file) for file in files if file.suffix in DOCUMENTS}
    others = (file for file in files if file.suffix not in DOCUMENTS + PROGRAMS and not file.refusal)
    return [file.name for file in others if _own_stem(file) not in stems]


def _own_stem(file: File) -> str:
    """Platforms put their numbers in front of a name."""
    return PurePosixPath(file.name).stem.rpartition("_")[2]


def _outcome(
    question: Question, submission: Submission, documents: Mapping[str, list[Answer]], problems: Sequence[str]
) -> Outcome:
    versions = submission.issued[question.name]
    places = [answer for answers in documents.values() for answer in _places(answers, versions, submission)]
    written = {answer.typed.strip(): answer for answer in places if not answer.is_empty}
    if len(written) > 1:
        raise Unjudged("There is more than one answer to this question, and they differ.")
    programs = tuple((file.name, file.data) for file in submission.files if file.suffix in PROGRAMS)
    if not written and not (isinstance(question, WriteCode) and programs):
        why = "Nothing is written under its heading." if places else "No answer to it was found."
        raise Unjudged(" ".join([why, *problems[:3]]))
    answer = next(iter([*written.values(), *places]), Answer())
    answer = replace(answer, files=programs, printed=_printed(submission), attachments=bool(problems))
    outcome = question.judge(_facts(question, answer, versions, submission.recorded), answer)
    if answer.may_go_on_unseen and LEFT_BLANK in outcome.mistakes:
        raise Unjudged("An entry is blank, but may be in a picture or another file.")
    return outcome


def _printed(submission: Submission) -> frozenset[str]:
    every = (facts for versions in submission.issued.values() for facts in versions.values())
    return frozenset(facts[key] for facts in every for key in ("goal", "planted") if key in facts)


def _places(
    answers: Sequence[Answer], versions: Mapping[str, Facts], submission: Submission
) -> Iterator[Answer]:
    """Yield what one document has for a question: by reference, or else by the number in a heading."""
    if marked := [answer for answer in answers if answer.reference in versions]:
        yield from marked
        return
    known = {reference for each in submission.issued.values() for reference in each}
    numbers = {facts["number"] for facts in versions.values()}
    numbered = [answer for answer in answers if answer.number in numbers and answer.reference not in known]
    yield from [answer for answer in numbered if answer.titled_answer] or numbered


def _facts(question: Question, answer: Answer, versions: Mapping[str, Facts], recorded: bool) -> Facts:
    if answer.reference and answer.reference not in versions:
        raise Unjudged(f"Its reference {answer.reference} is not one that was issued to this student.")
    if not answer.reference and not (recorded and len(versions) == 1):
        raise Unjudged("It has no reference, and the record does not show which version was handed out.")
    facts = versions[answer.reference or next(iter(versions))]
    if facts["kind"] != question.kind:
        raise Unjudged(f"It was handed out as a {facts['kind']} question, and the sheet has changed since.")
    return facts


def submission_of(sheet: Sheet, student: Student, files: Sequence[File], issued: Issued) -> Submission:
    """Draw afresh whatever the record lacks."""
    complete = dict(issued)
    for number, question in enumerate(sheet.questions, 1):
        if files and question.name not in issued:
            drawn = sheet.draw(student.id, number)
            complete[question.name] = {drawn.reference: drawn.facts}
    return Submission(student, tuple(files), complete, len(complete) == len(issued))
