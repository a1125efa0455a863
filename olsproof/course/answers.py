"""Cutting a submitted document into parts, so that every line of it is in exactly one.

The marked place is an ordinary heading, "Answer 2 (ref 3fa9c1)", so it survives every editor and format.
An answer runs to the next heading of a question or an answer, or to the first sentence of the sheet's own.
"""

import json
import re
from bisect import bisect_left
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, replace
from operator import itemgetter
from pathlib import PurePath

from numeric.tables.text import decode
from olsproof.course.headings import Heading, Lines, chosen, may_be_steps, numbered_lines
from olsproof.course.typed import opened, skeleton
from verify.documents.excerpt import Place, Source
from verify.documents.files import Script, read_bytes
from verify.documents.macros import Macros
from verify.documents.markup import visible

START, END = Place(0, 0), Place(10**9, 0)
WORD_FILES = (".docx", ".odt")
_EMPTY_LINE = re.compile(r"[\w ]+:|\\end\{document\}|\\(?:new|clear)page|[\s─—=-]*")
_LAYOUT = re.compile(
    r"\$|(?<!\\)\\[][()]|\\(?:begin|end)\{(?:equation|align|aligned|itemize|enumerate|center)\*?\}"
    r"|\\(?:new|clear)page"
)


@dataclass(frozen=True)
class Entry:
    """What follows one label of a form."""

    text: str  # its first paragraph
    has_more: bool  # other text may be meant for it too


@dataclass(frozen=True)
class Answer:
    """One part of a document."""

    script: Script = Script((), ())  # noqa: RUF009 (it is frozen)
    text: str = ""  # without comments, with macros expanded and with every code block opened
    typed: str = ""  # as it stands in the file, with a notebook's code cells as fenced blocks
    lines: Lines = ()  # of the text, without programs
    place: Place = START
    number: int = 0  # of the heading above it, if there is one
    reference: str = ""
    titled_answer: bool = False  # its heading says "Answer", not "Question"
    is_place: bool = True  # for an answer. The top of a file and the sheet's own text are not
    is_tex: bool = False
    may_be_cut: bool = False  # the headings may be the numbers of steps
    subheadings: frozenset[int] = frozenset()  # the numbers that open lines of it
    files: tuple[tuple[str, bytes], ...] = ()  # the programs that were handed in beside it
    printed: frozenset[str] = frozenset()  # the goals and false lines that the sheet itself has

    @property
    def is_empty(self) -> bool:
        return all(_EMPTY_LINE.fullmatch(line.strip()) for line in self.typed.splitlines())

    def entries(self, labels: Sequence[str]) -> dict[str, Entry | None]:
        """Return what follows each label. A label that is missing or repeated has None."""
        names = "|".join(map(re.escape, labels))
        label = rf"^(?:[ \t*_{{+•-]|\\[a-z]+)*({names})[*_}} ]*[:=](?:\*\*|\}})?"
        above, *parts = re.split(label, self.text, flags=re.I | re.M)
        found = [name.lower() for name in parts[::2]]
        entries = dict(zip(found, map(_entry, parts[1::2]), strict=True))
        if skeleton(above) or any(each.has_more or "\n" in each.text for each in entries.values()):
            entries = {name: each if each.text else Entry("", True) for name, each in entries.items()}
        return {name: entries[name.lower()] if found.count(name.lower()) == 1 else None for name in labels}


def _entry(text: str) -> Entry:
    paragraphs = (_LAYOUT.sub(" ", each).replace("\\\\", " ").strip() for each in re.split(r"\n\s*\n", text))
    first, *rest = [each for each in paragraphs if each] or [""]
    return Entry(first.removeprefix("=").strip(), any(map(skeleton, rest)))


def parts_of(data: bytes, name: str, prompts: Collection[str]) -> list[Answer]:
    """Return the top of a document, and what stands under each heading. Raises UnreadableFile."""
    script, suffix = read_bytes(data, name), PurePath(name).suffix.lower()
    is_tex = suffix in (".tex", ".ltx", ".latex", ".rnw")
    others = _other_cells(data) if suffix == ".ipynb" else ()
    sources = sorted([*script.sources, *others], key=lambda source: source.cell)
    typed = [(Place(s.cell, n), line) for s in sources for n, line in enumerate(s.text.split("\n"), 1)]

    # Headings are sought with code shut, since a comment in a program can look like one.
    shut = list(_shown_lines(sources, is_tex))
    plain = [replace(each, text=opened(each.text, is_tex)) for each in sources]
    whole = [replace(each, text=opened(each.text, is_tex, programs=True)) for each in sources]
    lines = shut if plain == sources else list(_shown_lines(plain, is_tex))
    text = lines if whole == plain else list(_shown_lines(whole, is_tex))
    numbered = list(numbered_lines(shut))
    headings = chosen(numbered)
    starts = _starts(headings, [place for place, line in shut if any(each in line for each in prompts)])

    parts, opened_script = [], None
    for (part, heading), stop in zip(starts, [*(part.place for part, _ in starts[1:]), END], strict=True):
        own = _between(lines, part.place, stop, heading)
        reading = script
        if part.is_place and lines is not shut and own != _between(shut, part.place, stop, heading):
            reading = opened_script = opened_script or _read_again(plain, suffix)
        parts.append(
            replace(
                part,
                script=reading.between(part.place, Place(stop.cell, stop.line - 1)),
                text="\n".join(line for _, line in _between(text, part.place, stop, heading)),
                typed="\n".join(line for _, line in _between(typed, part.place, stop, heading)),
                lines=own,
                is_tex=is_tex,
                may_be_cut=may_be_steps(headings),
                subheadings=frozenset(each.number for each in numbered if part.place < each.place < stop),
            )
        )
    return parts


def _starts(headings: Sequence[Heading], prompts: Sequence[Place]) -> list[tuple[Answer, Heading | None]]:
    starts: list[tuple[Answer, Heading | None]] = [(Answer(is_place=False), None)]
    by_place = {heading.place: heading for heading in headings}
    for place in sorted({*by_place, *prompts}):
        if it := by_place.get(place):
            part = Answer(place=place, number=it.number, reference=it.reference, titled_answer=it.says_answer)
        else:
            above = starts[-1][0]  # under an answer, the next question has lost its heading
            part = Answer(place=place, number=above.number + above.titled_answer, is_place=False)
        starts.append((part, it))
    return starts


def _shown_lines(sources: Sequence[Source], is_tex: bool) -> Iterator[tuple[Place, str]]:
    macros = Macros()
    for source in sources:
        place = Place(source.cell, 1)
        for line in visible(source.whole(), "tex" if is_tex else "markdown", macros).split(re.compile("\n")):
            place = max(place, source.place(line.offsets[0])) if line else place
            yield place, line.text
        yield place, ""


def _other_cells(data: bytes) -> Iterator[Source]:
    for number, cell in enumerate(json.loads(decode(data))["cells"], 1):
        if cell["cell_type"] != "markdown" and (code := "".join(cell.get("source", ())).strip()):
            yield Source(f"```{cell['cell_type']}\n{code}\n```", number)


def _read_again(sources: Sequence[Source], suffix: str) -> Script:
    if suffix != ".ipynb":
        return read_bytes(
            sources[0].text.encode(), "opened.md" if suffix in WORD_FILES else f"opened{suffix}"
        )
    texts = {source.cell: source.text for source in sources}
    cells = [{"cell_type": "markdown", "source": texts.get(k + 1, "")} for k in range(max(texts))]
    return read_bytes(json.dumps({"cells": cells}).encode(), "opened.ipynb")


def _between(lines: Lines, start: Place, stop: Place, heading: Heading | None) -> Lines:
    """Return the lines from a heading on, without the heading's own words."""
    first, last = (bisect_left(lines, place, key=itemgetter(0)) for place in (start, stop))
    found = list(lines[first:last])
    if heading and (again := next(numbered_lines(found[:1]), None)):
        found[0] = start, again.rest
    return tuple(found)
