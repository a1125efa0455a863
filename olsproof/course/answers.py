"""Finding each answer in a submitted document.

The marked place is an ordinary heading, "Answer 2 (ref 3fa9c1)", so it survives every editor and format.
An answer runs to the next heading of a question or an answer, or to the first sentence of the sheet's own.
"""

import json
import re
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import PurePath

from verify.documents.excerpt import Place, Source
from verify.documents.files import Script, read_bytes
from verify.documents.macros import Macros
from verify.documents.markup import visible

Lines = Sequence[tuple[Place, str]]

END = Place(10**9, 0)
_TITLE = r"\s*(?:#+|\\(?:sub)*section\*?\{|\\paragraph\*?\{)"
_DECORATION = r"(?:[\s#*_{]|\\[a-z]+)*"
_WORD = r"(?:(?P<answer>answer|solution)(?: to| for)?(?: question| q)?|question|problem|exercise|q)"
_HEADINGS = (
    re.compile(rf"{_DECORATION}{_WORD}[ ~]*(?P<number>\d{{1,3}})\s*(?=$|[:(*}}–—-]|[.)](?!\d))", re.I),
    re.compile(rf"{_TITLE}\s*{_WORD}?[ ~]*(?P<number>\d{{1,3}})(?!\w|\.\d)", re.I),
)
_REFERENCE = re.compile(r"\(ref\s+([0-9a-f]{6})\)")
_STUDENT = re.compile(r'Student ID:[*} ]*([^\s"<]+?)(?:\\n"|[\s"<]|$)')
_EMPTY_LINE = re.compile(r"[\w ]+:|\\end\{document\}|\\(?:new|clear)page|[\s─—=-]*")
_PICTURE = re.compile(r"\\include(?:graphics|pdf)|!\[|<img\b")


@dataclass(frozen=True)
class Answer:
    script: Script = Script((), ())  # noqa: RUF009 (it is frozen)
    text: str = ""  # without comments or code, and with macros expanded
    typed: str = ""  # as it stands in the file, with a notebook's code cells as fenced blocks
    number: int = 0
    reference: str = ""
    titled_answer: bool = False  # its heading says "Answer", not "Question"
    files: tuple[tuple[str, bytes], ...] = ()  # the programs that were handed in beside it
    printed: frozenset[str] = frozenset()  # the goals and false lines that the sheet itself has
    attachments: bool = False  # the submission also has a scan, or something else that was not read

    @property
    def is_empty(self) -> bool:
        return all(_EMPTY_LINE.fullmatch(line.strip()) for line in self.typed.splitlines())

    @property
    def may_go_on_unseen(self) -> bool:
        return self.attachments or bool(_PICTURE.search(self.typed))

    def entries(self, labels: Sequence[str]) -> dict[str, str | None]:
        """Return the first paragraph after each label. A label that is missing or repeated has None."""
        names = "|".join(map(re.escape, labels))
        label = rf"^(?:[ \t*_{{+-]|\\[a-z]+)*({names})[*_}} ]*[:=](?:\*\*|\}})?"
        _, *parts = re.split(label, self.text, flags=re.I | re.M)
        found = [name.lower() for name in parts[::2]]
        texts = dict(zip(found, parts[1::2], strict=True))
        return {
            name: _first_paragraph(texts[name.lower()]) if found.count(name.lower()) == 1 else None
            for name in labels
        }


def _first_paragraph(text: str) -> str:
    layout = r"\$|(?<!\\)\\[][()]|\\(?:begin|end)\{(?:equation|align|aligned)\*?\}|\\(?:new|clear)page"
    bare = re.sub(layout, " ", re.split(r"\n\s*\n", text.strip())[0])
    return bare.replace("\\\\", " ").strip().removeprefix("=").strip()


def student_named_in(text: str) -> str | None:
    found = _STUDENT.search(text)
    return re.sub(r"[\\{}*`]", "", found[1]) if found else None


def answers_in(data: bytes, name: str, prompts: Collection[str]) -> list[Answer]:
    """Return what stands under each numbered heading. Raises UnreadableFile."""
    script, suffix = read_bytes(data, name), PurePath(name).suffix.lower()
    shown = list(_shown_lines(script.sources, suffix in (".tex", ".ltx", ".latex", ".rnw")))
    code = _code_cells(data) if suffix == ".ipynb" else ()
    sources = sorted([*script.sources, *code], key=lambda source: source.cell)
    typed = [(Place(s.cell, n), line) for s in sources for n, line in enumerate(s.text.split("\n"), 1)]
    marks = list(_boundaries(shown, prompts))
    answers = []
    for (start, heading), (stop, _) in zip(marks, [*marks[1:], (END, None)], strict=False):
        if heading is not None:
            part = script.between(start, Place(stop.cell, stop.line - 1))
            text, source = _between(shown, start, stop), _between(typed, start, stop)
            answers.append(replace(heading, script=part, text=text, typed=source))
    return answers


def _shown_lines(sources: Sequence[Source], is_tex: bool) -> Iterator[tuple[Place, str]]:
    macros = Macros()
    for source in sources:
        # What is typed between single backticks is an entry like any other.
        whole = source.whole().sub(re.compile(r"(?<!`)`(?!`)"), " ")
        place = Place(source.cell, 1)
        for line in visible(whole, "tex" if is_tex else "markdown", macros).split(re.compile("\n")):
            place = max(place, source.place(line.offsets[0])) if line else place
            yield place, line.text
        yield place, ""


def _code_cells(data: bytes) -> Iterator[Source]:
    for number, cell in enumerate(json.loads(data.decode("utf-8-sig", "replace"))["cells"], 1):
        if cell["cell_type"] == "code" and (code := "".join(cell["source"]).strip()):
            yield Source(f"```\n{code}\n```", number)


def _boundaries(lines: Lines, prompts: Collection[str]) -> Iterator[tuple[Place, Answer | None]]:
    """Yield each heading, and None where the sheet's own text starts."""
    seen: set[int] = set()
    in_marked_place = False
    for place, line in lines:
        found = _heading(line)
        if found is None:
            if any(prompt in line for prompt in prompts):
                in_marked_place = False
                yield place, None
            continue
        number, stamp = int(found["number"]), _REFERENCE.search(line)
        if stamp or not in_marked_place or number not in seen:  # else the student refers back to it
            seen.add(number)
            in_marked_place = bool(stamp)
            reference = stamp[1] if stamp else ""
            yield place, Answer(number=number, reference=reference, titled_answer=bool(found["answer"]))


def _heading(line: str) -> re.Match[str] | None:
    return next(filter(None, (pattern.match(line[:200]) for pattern in _HEADINGS)), None)


def _between(lines: Lines, start: Place, stop: Place) -> str:
    """Return the lines from a heading on, without the heading's own words."""
    first, *rest = [line for place, line in lines if start <= place < stop] or [""]
    if found := _heading(first):
        first = re.sub(r"^\s*(?:\([^()]*\))?[\s.:)*}]*(?:\\label\{[^{}]*\})?", "", first[found.end() :])
    return "\n".join([first, *rest])
