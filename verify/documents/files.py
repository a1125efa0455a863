"""Opening a file by its kind."""

import json
import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path, PurePath
from typing import BinaryIO

from numeric.tables.text import decode
from verify.documents.excerpt import Excerpt, Place, Source, UnreadableFile
from verify.documents.folder import Folder
from verify.documents.macros import Macros
from verify.documents.markup import Kind, pieces, visible
from verify.documents.pieces import RELATION, Formula, Omission, Piece
from verify.documents.statements import Statement, statements
from verify.documents.word import word_text

__all__ = [
    "SUFFIXES",
    "Script",
    "UnreadableFile",
    "read_bytes",
    "read_file",
    "read_macros",
    "read_stream",
    "read_text",
]

LARGEST_FILE = 50_000_000  # bytes; notebooks and Word files carry pictures
LONGEST_TEXT = 500_000  # characters that are read
MOST_FORMULAS = 10_000

_KINDS: dict[str, Kind] = {
    **dict.fromkeys([".tex", ".ltx", ".latex", ".rnw"], "tex"),
    **dict.fromkeys([".md", ".markdown", ".rmd", ".qmd"], "markdown"),
    **dict.fromkeys([".txt", ".text"], "text"),
}
_WORD_FILES = (".docx", ".odt")
_PICTURES = (".pdf", ".png", ".jpg", ".jpeg", ".gif", ".heic", ".tif", ".tiff", ".bmp", ".webp")
SUFFIXES = frozenset([*_KINDS, ".ipynb", *_WORD_FILES, ".doc", *_PICTURES])  # what students hand in


@dataclass(frozen=True)
class Script:
    sources: tuple[Source, ...]
    statements: tuple[Statement, ...]
    kind: Kind = "text"
    texts: tuple[Excerpt, ...] = ()  # what a reader sees of each source, with the macros expanded

    def between(self, first: Place, last: Place) -> "Script":
        """Return one part, such as one answer. It was read with the whole file's macros."""
        inside = tuple(s for s in self.statements if first <= s.place <= last)
        texts = (
            _cut(text, source, first, last) for source, text in zip(self.sources, self.texts, strict=True)
        )
        return Script(self.sources, inside, self.kind, tuple(texts))


def _cut(text: Excerpt, source: Source, first: Place, last: Place) -> Excerpt:
    words = re.finditer(r"\S+", text.text)
    kept = [word for word in words if first <= source.place(text.offsets[word.start()]) <= last]
    return text[kept[0].start() : kept[-1].end()] if kept else Excerpt()


def read_macros(paths: Iterable[str | Path]) -> tuple[str, ...]:
    """Return the text of each file of definitions, to be given as `macros` to the functions below."""
    texts = []
    for path in paths:
        with Path(path).open("rb") as file:
            data = file.read(LONGEST_TEXT + 1)
        if len(data) > LONGEST_TEXT or "\0" in (text := decode(data)):
            raise UnreadableFile(f"{path} is not a text file of at most {LONGEST_TEXT:,} bytes")
        texts.append(text)
    return tuple(texts)


def read_file(path: str | Path, macros: Sequence[str] = ()) -> Script:
    """Read a file, with the macros of the files that it brings in from its own folder."""
    path, known = Path(path), _learnt(macros)
    if path.is_file():  # and not a pipe
        known.load = Folder(path, partial(_learn_included, known)).load
    with path.open("rb") as file:
        return _read(file.read(LARGEST_FILE + 1), path.name, known)


def read_stream(file: BinaryIO, name: str, macros: Sequence[str] = ()) -> Script:
    return read_bytes(file.read(LARGEST_FILE + 1), name, macros)


def read_bytes(data: bytes, name: str, macros: Sequence[str] = ()) -> Script:
    """Read a file's content, in the format that the name's extension gives. Any other is plain text."""
    return _read(data, name, _learnt(macros))


def read_text(text: str, kind: Kind = "text", macros: Sequence[str] = ()) -> Script:
    return _script([Source(_tidy(text))], kind, _learnt(macros))


def _read(data: bytes, name: str, macros: Macros) -> Script:
    suffix = PurePath(name).suffix.lower()
    if len(data) > LARGEST_FILE:
        raise UnreadableFile(f"the file is larger than {LARGEST_FILE // 10**6} MB")
    if suffix in _PICTURES or data.startswith(b"%PDF"):
        raise UnreadableFile(
            "a PDF or an image holds no mathematics as text; hand in the file that it was made from"
        )
    if suffix in _WORD_FILES:
        return _script([Source(_tidy(word_text(data, suffix)))], "markdown", macros)
    text = decode(data)
    if "\0" in text:
        raise UnreadableFile("the file is not text; save it as UTF-8, or a Word file as .docx")
    if suffix == ".ipynb":
        return _script(_cells(text), "markdown", macros)
    kind = _KINDS.get(suffix, "tex" if r"\begin{document}" in text else "text")
    return _script([Source(_tidy(text))], kind, macros)


def _learnt(texts: Sequence[str]) -> Macros:
    macros = Macros()
    for text in texts:
        visible(Source(_tidy(text)).whole(), "tex", macros)
    return macros


def _learn_included(macros: Macros, data: bytes, name: str) -> bool:
    """Learn an included file's macros, and say whether it holds nothing else that would need checking."""
    try:
        rest = visible(Source(_tidy(decode(data))).whole(), "tex", macros)
        return name.lower().endswith(".sty") or not any(map(_needs_checking, pieces(rest, "tex")))
    except UnreadableFile as error:
        raise UnreadableFile(f"in {name}, {error}") from None


def _needs_checking(piece: Piece) -> bool:
    if not isinstance(piece, Formula):
        return isinstance(piece, Omission)
    is_setting = not piece.delimited and piece.excerpt.text.startswith(("\\", "[", "{"))  # \parindent=0pt
    return not is_setting and bool(RELATION.search(piece.excerpt.text))


def _tidy(text: str) -> str:
    return text.replace("\r\n", "\n").translate(
        {0x0D: "\n", 0xA0: " ", 0x01: "\ufffd", 0x200B: None, 0xFEFF: None}
    )


def _script(sources: list[Source], kind: Kind, macros: Macros) -> Script:
    if sum(len(source.text) for source in sources) > LONGEST_TEXT:
        raise UnreadableFile(f"the text is longer than {LONGEST_TEXT:,} characters")
    stream, formulas = [], 0
    texts = tuple(visible(source.whole(), kind, macros) for source in sources)
    for source, text in zip(sources, texts, strict=True):
        for piece in pieces(text, kind):
            stream.append((source, piece))
            formulas += isinstance(piece, Formula)
            if formulas > MOST_FORMULAS:
                raise UnreadableFile(f"the file has more than {MOST_FORMULAS:,} formulas")
    return Script(tuple(sources), statements(stream), kind, texts)


def _cells(text: str) -> list[Source]:
    try:
        cells = enumerate(json.loads(text)["cells"], start=1)
        return [
            Source(_tidy("".join(cell["source"])), n) for n, cell in cells if cell["cell_type"] == "markdown"
        ]
    except (ValueError, KeyError, TypeError, RecursionError) as error:
        raise UnreadableFile("the file is not a Jupyter notebook of format 4") from error
