"""What every kind of question has."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from fractions import Fraction
from hashlib import sha256
from random import Random
from typing import Any, ClassVar

from olsproof.course.answers import Answer, Entry
from olsproof.document.model import Block, Inline, Paragraph
from olsproof.errors import UsageError

Facts = dict[str, Any]  # plain JSON


class BadKey(UsageError):
    """A mistake in one key of a sheet. The sheet's reader adds the file and the question."""

    def __init__(self, key: str, problem: str) -> None:
        super().__init__(f"{key}: {problem}")


@dataclass(frozen=True)
class Variant:
    """One question as one student gets it."""

    facts: Facts  # all that marking needs
    statement: tuple[Block, ...]
    working: tuple[Block, ...] = ()  # in the key, above the answer
    form: Mapping[str, Inline] = field(default_factory=dict)  # labels to fill in, and the key's entries
    answer: tuple[Block, ...] = ()  # the key's answer, where there is no form
    files: Mapping[str, str] = field(default_factory=dict)  # that go with the key


@dataclass(frozen=True)
class Outcome:
    mark: Fraction | None  # None where a person must decide
    note: str
    mistakes: tuple[str, ...] = ()  # as the class summary counts them
    details: tuple[Block, ...] = ()


@dataclass(frozen=True)
class Part:
    """The judgement on one entry of a form."""

    earned: bool | None
    note: str
    mistake: str = ""


@dataclass(frozen=True, kw_only=True)
class Question(ABC):
    """The fields are the keys of the question's table in the sheet."""

    kind: ClassVar[str]
    prompt: ClassVar[str]  # printed first. It also shows where the sheet's own text starts in a submission

    name: str
    marks: Fraction
    text: str = ""
    context: tuple[str, ...] = ()

    @abstractmethod
    def draw(self, rng: Random) -> Variant: ...

    @abstractmethod
    def judge(self, facts: Facts, answer: Answer) -> Outcome: ...

    def shared_out(self, parts: Mapping[str, Part]) -> Outcome:
        """Give each entry of a form an equal share of the marks."""
        earned = [part.earned for part in parts.values()]
        mark = None if None in earned else self.marks * earned.count(True) / len(earned)
        notes = [f"{label}: {part.note}" for label, part in parts.items() if part.earned is not None]
        doubts = " ".join(f"{label}: {part.note}" for label, part in parts.items() if part.earned is None)
        note = doubts or f"Entries that earn their share: {earned.count(True)} of {len(earned)}."
        mistakes = tuple(part.mistake for part in parts.values() if part.mistake)
        return Outcome(mark, note, mistakes, tuple(map(Paragraph, notes)))


def mistake_words(name: str | None) -> str:
    return name.replace("-", " ") if name else "a slip of no known kind"


def judged(entry: Entry | None, judge: Callable[[str], Part]) -> Part:
    """Judge one entry of a form. It loses its share only if nothing else can be meant for it."""
    if entry is None:
        return Part(None, "this label is missing, or is there twice.")
    part = judge(entry.text) if entry.text else Part(False, "left blank.", "an entry left blank")
    if part.earned is False and entry.has_more:
        return Part(None, f"{part.note} But more is written, which was not judged.")
    return part


def reference(name: str, number: int, statement: Sequence[Block]) -> str:
    """Identify a variant by what the student sees, so that the reference gives nothing away."""
    return sha256(ascii((name, number, statement)).encode()).hexdigest()[:6]
