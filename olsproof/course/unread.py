"""What a submission holds that marking does not read. No mark is taken away while it may hold the answer."""

import re
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass
from io import BytesIO
from pathlib import PurePosixPath
from zipfile import BadZipFile, ZipFile

from olsproof.course.answers import WORD_FILES, Answer
from olsproof.course.files.submissions import DOCUMENTS, File
from olsproof.course.kinds.chains import CORRECTION, FALSE_LINE
from olsproof.course.kinds.compute import QUANTITIES
from olsproof.course.typed import has_program, opened, skeleton

_ELSEWHERE = {
    "a picture": re.compile(r"\\include(?:graphics|pdf)|\\begin\{tikzpicture|!\[|<img\b"),
    "a link": re.compile(r"https?://"),
    "the text after \\end{document}": re.compile(r"\\end\{document\}\s*[^\s%]"),
}
_FILE_NAME = re.compile(r"\w\.(?:txt|md|tex|pdf|docx?|odt|ipynb|jpe?g|png|heic|xlsx?|py|r|rmd)\b", re.I)
_TEX_COMMENT = re.compile(r"\d%|(?<!\\)%(?:\*%|.*[\d=])|\\iffalse|\\begin\{comment|\\(?:input|include)\b")
_COMMENT = re.compile(r"<!--[^>]*[\d=]")
_LABELS = "|".join([r"Gap \w", FALSE_LINE, CORRECTION, *(each.label for each in QUANTITIES.values())])
_WORK = re.compile(rf"=|≈|\\approx|\b(?:{_LABELS})\W*:", re.IGNORECASE)
_MEDIA = ("word/media/", "word/embeddings/", "word/ink/", "Pictures/")


@dataclass(frozen=True)
class Printed:
    """The skeletons of what a student was given, by which their own lines are known."""

    sheet: str = ""
    key: str = ""
    unknown: frozenset[int] = frozenset()  # the questions whose wording is lost


@dataclass(frozen=True)
class Unread:
    sentence: str
    numbers: frozenset[int] | None = None  # of the questions that it may belong to, if not all

    def concerns(self, numbers: Collection[int]) -> bool:
        return self.numbers is None or not self.numbers.isdisjoint(numbers)


def is_typeset_copy(file: File, files: Sequence[File]) -> bool:
    """Whether it is the PDF that TeX made of a document beside it. A scan can have that name too."""
    return file.is_typeset and any(each.suffix in DOCUMENTS and each.stem == file.stem for each in files)


def pictures_in(file: File) -> Iterator[Unread]:
    """A Word file keeps pictures, ink and old-style equations apart from its text."""
    if file.suffix in WORD_FILES:
        try:
            names = ZipFile(BytesIO(file.data)).namelist()
        except BadZipFile:
            return
        if any(name.startswith(_MEDIA) and PurePosixPath(name).suffix for name in names):
            yield Unread(f"{file.name} has pictures, which were not read.")


def inside(answer: Answer, takes_code: bool) -> list[str]:
    """Name what an answer shows but does not spell out."""
    text = answer.typed if not takes_code else "\n".join(line for _, line in answer.lines if "#" not in line)
    found = [name for name, pattern in _ELSEWHERE.items() if pattern.search(text)]
    return found + ["some code"] * (not takes_code and has_program(answer.typed))


def doubts_about(answer: Answer, missing: Collection[int]) -> Iterator[str]:
    """Say why a fault in this answer may lie in how it was read. `missing` are the questions not found."""
    if answer.may_be_cut:
        yield "The numbers that were taken for headings may be those of steps."
    if swallowed := sorted(answer.subheadings.intersection(missing)):
        yield f"It may run on into the answer to question {swallowed[0]}."
    if (_TEX_COMMENT if answer.is_tex else _COMMENT).search(answer.typed):
        yield "Some of it is in a comment, or in an included file."
    if _FILE_NAME.search(answer.text):
        yield "It names another file."


def has_opened_block(answer: Answer) -> bool:
    return opened(answer.typed, answer.is_tex) != answer.typed


def strays(name: str, parts: Sequence[Answer], used: Sequence[bool], printed: Printed) -> Iterator[Unread]:
    """Yield the student's own lines in the parts that are no answer."""
    title = next((line for _, line in parts[0].lines if skeleton(line)), "")
    known = printed.sheet + printed.key * (": key" in title)
    for k, part in enumerate(parts):
        if used[k] or (not part.is_place and part.number in printed.unknown):
            continue
        is_top = k == 0  # where names, dates, packages and imports stand
        own = [
            place
            for place, line in part.lines
            if line and (not is_top or _WORK.search(line)) and skeleton(line) not in known
        ]
        numbers = frozenset({part.number, parts[k - 1].number}) if part.number and not part.is_place else None
        if own:
            yield Unread(f"{name}, {own[0]}: this is under no answer's heading, and was not marked.", numbers)
        elif _ELSEWHERE["a picture"].search(part.typed) or (not is_top and has_program(part.typed)):
            yield Unread(f"{name} has a picture or code under no answer's heading.", numbers)
