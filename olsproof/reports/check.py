"""The report on one checked file, and the summary of many."""

from typing import TYPE_CHECKING, Any

from derive.model.model import Notation
from derive.printing.text import unicode
from derive.wording import counted
from olsproof.document.model import (
    Block,
    Code,
    Document,
    Heading,
    Inline,
    Math,
    Paragraph,
    Span,
    Table,
    Tone,
    Toned,
    join,
)
from olsproof.reports.mathematics import math
from verify.algebra.marks import Mark

if TYPE_CHECKING:
    from olsproof.verbs.check import Check, Checks

LONGEST_QUOTE = 120  # characters of the student's text in a table
MOST_MISTAKES = 10

_VERDICT_TONES: dict[str, Tone] = {"correct": "good", "wrong": "bad", "review": "doubt"}
_GOAL_WORDS = {
    True: Toned("shown", "good"),
    False: Toned("not shown", "bad"),
    None: Toned("undecided", "doubt"),
}


def headline(check: "Check") -> str:
    if check.problem:
        return f"It could not be checked: {check.problem}."
    claims = [mark for mark in check.lines if mark.holds]
    doubts = f"{counted(len(check.doubts), 'line')} could not be judged" if check.doubts else ""
    if check.slips:
        first = check.slips[0].place
        slips = (
            f"1 slip, at {first}"
            if len(check.slips) == 1
            else f"{len(check.slips)} slips, the first at {first}"
        )
        return f"{slips}; {doubts}." if doubts else f"{slips}."
    if doubts:
        return f"{doubts}, from {check.doubts[0].place}. Nothing else is wrong."
    if not claims:
        return "No claim was found to check."
    tested = sum(mark.status == "tested" for mark in claims)
    asides = sum(mark.status == "aside" for mark in check.lines)
    unchecked = f" Not checked: {counted(asides, 'aside')}." if asides else ""
    if tested:
        split = f"{len(claims) - tested} proved and {tested} tested on random designs"
        return f"{counted(len(claims), 'claim')}: {split}.{unchecked}"
    return f"{counted(len(claims), 'claim')}, {'all ' * (len(claims) > 1)}proved.{unchecked}"


def note(mark: Mark) -> str:
    """Return the mark's message, with the rules that explain a right step."""
    how = "True, but a leap." if mark.is_leap else f"By: {'; '.join(mark.rules)}." if mark.rules else ""
    return f"{mark.message} {how}".strip()


def line_data(mark: Mark, notation: Notation) -> dict[str, Any]:
    return {
        "line": mark.place.line,
        "cell": mark.place.cell or None,
        "source": mark.source,
        "read_as": mark.equation and unicode(mark.equation, notation),
        "status": mark.status,
        "message": note(mark),
        "rules": list(mark.rules),
        "leap": mark.is_leap,
        "mistake": mark.mistake,
        "follows_line": mark.follows and mark.follows.line,
        "counterexample": mark.counterexample and mark.counterexample.numbers,
    }


def file_document(check: "Check") -> Document:
    found, verdict = check.review, check.verdict
    blocks: list[Block] = [
        Paragraph((Toned(f"{verdict.capitalize()}.", _VERDICT_TONES[verdict]), " ", headline(check)))
    ]
    if found.goal is not None:
        shown = _GOAL_WORDS[found.goal_shown]
        blocks.append(
            Paragraph(("The goal ", math(found.goal, found.notation), " is ", shown, f". {found.goal_note}"))
        )
    if found.conventions is not None:
        chosen = " and ".join(found.conventions) or "the default notation"
        blocks.append(Paragraph(f"Most of the file holds under {chosen}, so it was read that way."))
    listed = [mark for mark in check.lines if mark.status != "mention"]
    if listed:
        rows = tuple(_row(mark, found.notation) for mark in listed)
        blocks.append(Table(("Line", "Read as", "Mark", "Note"), rows, align="rlll"))
    if mentions := len(check.lines) - len(listed):
        unlisted = f"Not listed: {counted(mentions, 'expression')} with no equals sign."
        blocks.append(Paragraph(Toned(unlisted, "quiet")))
    if check.slips:
        blocks += _explanation(check.slips[0], found.notation)
    return Document(check.name or "Check", tuple(blocks))


def _row(mark: Mark, notation: Notation) -> tuple[Inline, ...]:
    cell, line = mark.place
    return f"{cell}:{line}" if cell else str(line), _reading(mark, notation), _status(mark), note(mark)


def _reading(mark: Mark, notation: Notation) -> Inline:
    if mark.equation is None:
        text = mark.source
        return Code(text if len(text) <= LONGEST_QUOTE else text[: LONGEST_QUOTE - 1] + "…")
    if mark.opens:
        return math(mark.equation, notation)
    right = math(mark.equation.right, notation)
    return Math(f"= {right.latex}", f"= {right.text}")


def _status(mark: Mark) -> Span:
    if mark.is_slip:
        return Toned(mark.status, "bad")
    if mark.follows is not None or mark.is_doubt:
        return Toned("follow-through" if mark.holds else mark.status, "doubt")
    return Toned(mark.status, "good" if mark.holds else "quiet")


def _explanation(mark: Mark, notation: Notation) -> list[Block]:
    blocks: list[Block] = [
        Heading(f"The first slip: {mark.place}"),
        Paragraph(("Written: ", Code(mark.source))),
    ]
    if mark.equation is not None:
        blocks.append(Paragraph(("Read as: ", math(mark.equation, notation))))
    blocks.append(Paragraph(mark.message))
    if mark.diagnosis and mark.diagnosis.meant:
        blocks.append(Paragraph(("Without the slip: ", math(mark.diagnosis.meant, notation))))
    if mark.counterexample:
        blocks.append(Paragraph(f"A counterexample. {mark.counterexample.summary}"))
    return blocks


def batch_document(checks: "Checks") -> Document:
    counts = ", ".join(f"{count} {verdict}" for verdict, count in checks.verdicts.items())
    blocks: list[Block] = [
        Paragraph(f"{counted(len(checks.files), 'file')}: {counts.replace('review', 'for review')}."),
        Table(("File", "Verdict", "Note"), tuple(map(_file_row, checks.files)), align="lll"),
    ]
    if checks.mistakes:
        kinds = {
            m.diagnosis.name: m.diagnosis.kind for file in checks.files for m in file.slips if m.diagnosis
        }
        rows = tuple((str(count), name, kinds[name]) for name, count in checks.mistakes[:MOST_MISTAKES])
        blocks += [Heading("The commonest mistakes"), Table(("Files", "Mistake", "Kind"), rows, align="rll")]
    reports = join("", (file.document() for file in checks.files if checks.details))
    return Document("Checked files", (*blocks, *reports.blocks))


def _file_row(check: "Check") -> tuple[Inline, ...]:
    goal = {True: " The goal is shown.", False: " The goal is not shown.", None: ""}[check.goal_shown]
    return Code(check.name), Toned(check.verdict, _VERDICT_TONES[check.verdict]), headline(check) + goal
