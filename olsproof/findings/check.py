"""The marks of one file or many, and the verdicts that follow from them."""

from collections import Counter
from dataclasses import dataclass, field
from typing import Literal

from olsproof.result import Result, Status
from verify.documents.files import Script
from verify.marking.marks import Mark
from verify.marking.review import Review

Verdict = Literal["correct", "wrong", "review"]


@dataclass(frozen=True, repr=False)
class MarkedFile(Result):
    name: str
    review: Review
    problem: str = ""  # why the file could not be checked at all
    script: Script = field(default=Script((), ()), compare=False)

    @property
    def lines(self) -> tuple[Mark, ...]:
        return self.review.marks

    @property
    def slips(self) -> tuple[Mark, ...]:
        """The lines that are wrong on their own account, and not by following an earlier one."""
        return tuple(mark for mark in self.lines if mark.is_slip)

    @property
    def doubts(self) -> tuple[Mark, ...]:
        return tuple(mark for mark in self.lines if mark.is_doubt)

    @property
    def assumptions(self) -> tuple[Mark, ...]:
        """The author's own hypotheses that other lines rest on."""
        used = {place for mark in self.lines for place in mark.rests_on}
        return tuple(mark for mark in self.lines if mark.status == "hypothesis" and mark.place in used)

    @property
    def mistakes(self) -> tuple[str, ...]:
        return tuple(mark.mistake for mark in self.slips if mark.mistake)

    @property
    def goal_shown(self) -> bool | None:
        return self.review.goal_shown

    @property
    def goal_note(self) -> str:
        return self.review.goal_note

    @property
    def verdict(self) -> Verdict:
        if self.slips:
            return "wrong"
        if any(mark.is_doubt or mark.is_false for mark in self.lines):
            return "review"
        return "correct" if any(mark.holds for mark in self.lines) else "review"

    @property
    def exit_status(self) -> Status:
        if self.verdict == "review":
            return Status.REVIEW
        return Status.WRONG if self.verdict == "wrong" or self.goal_shown is False else Status.FINE


@dataclass(frozen=True, repr=False)
class MarkedFiles(Result):
    files: tuple[MarkedFile, ...]
    details: bool = True  # the report goes on to every file's own lines

    @property
    def verdicts(self) -> dict[Verdict, int]:
        counts = Counter(file.verdict for file in self.files)
        return {"correct": counts["correct"], "wrong": counts["wrong"], "review": counts["review"]}

    @property
    def mistakes(self) -> list[tuple[str, int]]:
        """Each mistake with the number of files that make it, the commonest first."""
        counts = Counter(mistake for file in self.files for mistake in set(file.mistakes))
        return sorted(counts.items(), key=lambda item: (-item[1], item[0]))

    @property
    def exit_status(self) -> Status:
        return Status.worst(file.exit_status for file in self.files)
