"""The blocks of a document. A `str` is always plain text, which each renderer escapes."""

import re
from binascii import b2a_base64
from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Literal

Tone = Literal["plain", "good", "bad", "doubt", "quiet", "strong"]
DECIMAL = re.compile(r"-?[\d,]+(?P<tail>(\.\d*)?(e[-+]\d+)?)")


@dataclass(frozen=True)
class Math:
    """One formula, as LaTeX that our own printer made and as Unicode for the terminal."""

    latex: str
    text: str
    changed: tuple[tuple[int, int], ...] = ()  # the ranges of `text` that a step rewrote


@dataclass(frozen=True)
class Code:
    """The user's text or a command, inside a sentence."""

    text: str


@dataclass(frozen=True)
class Toned:
    text: str
    tone: Tone


Span = str | Math | Code | Toned
Inline = Span | tuple[Span, ...]


@dataclass(frozen=True)
class Heading:
    text: Inline
    level: int = 2


@dataclass(frozen=True)
class Paragraph:
    text: Inline


@dataclass(frozen=True)
class Items:
    items: tuple[Inline, ...]
    numbered: bool = False


@dataclass(frozen=True)
class Line:
    """A row of a display: `left = right`, or `= right` where a chain goes on."""

    left: Math | None
    right: Math
    reason: Inline = ""
    label: str = ""  # the line's number
    implied: bool = False  # a new equation that follows from the one above


@dataclass(frozen=True)
class Equations:
    """Lines aligned at their equals signs."""

    lines: tuple[Line, ...]


@dataclass(frozen=True)
class Display:
    """One formula on a line of its own."""

    math: Math


@dataclass(frozen=True)
class Table:
    header: tuple[Inline, ...]
    rows: tuple[tuple[Inline, ...], ...]
    align: str = ""  # "l" or "r" for each column; by default the first is left and the rest are right
    caption: Inline = ""

    @property
    def sides(self) -> str:
        """The alignment of every column."""
        count = len(self.header) or max(map(len, self.rows), default=0)
        return (self.align or "l").ljust(count, "r")[:count]

    @property
    def has_header(self) -> bool:
        return any(map(plain, self.header))

    @cached_property
    def padding(self) -> list[list[int]]:
        """For each cell, the digits' widths to leave on its right so that decimal points line up.

        >>> Table((), (("a", "1.5"), ("b", "-0.125"), ("c", "40"), ("d", "undefined"))).padding
        [[0, 2], [0, 0], [0, 4], [0, 0]]
        """
        padding = [[0] * len(self.sides) for _ in self.rows]
        for c in (c for c, side in enumerate(self.sides) if side == "r"):
            numbers = {r: DECIMAL.fullmatch(plain(row[c])) for r, row in enumerate(self.rows) if c < len(row)}
            tails = {r: len(number["tail"]) for r, number in numbers.items() if number}
            longest = max(tails.values(), default=0)
            for r, tail in tails.items():
                padding[r][c] = longest - tail
        return padding


@dataclass(frozen=True)
class Verbatim:
    text: str
    language: str = ""


@dataclass(frozen=True)
class Figure:
    """A picture, or a function that draws it: plain text leaves figures out, and need not wait for them."""

    png: bytes | Callable[[], bytes]
    caption: str

    @cached_property
    def data(self) -> bytes:
        return self.png if isinstance(self.png, bytes) else self.png()

    @property
    def file(self) -> str:
        """Where Markdown and LaTeX keep the picture. It is named by content, so none is overwritten."""
        from hashlib import sha256

        return f"olsproof-figures/{sha256(self.data).hexdigest()[:12]}.png"

    @property
    def base64(self) -> str:
        return b2a_base64(self.data, newline=False).decode()


Block = Heading | Paragraph | Items | Equations | Display | Table | Verbatim | Figure


@dataclass(frozen=True)
class Document:
    title: str
    blocks: tuple[Block, ...]

    @property
    def titled(self) -> tuple[Block, ...]:
        """The blocks, after the title as a heading."""
        return (Heading(self.title, 1), *self.blocks) if self.title else self.blocks


def spans(inline: Inline) -> tuple[Span, ...]:
    return inline if isinstance(inline, tuple) else (inline,)


def plain(inline: Inline) -> str:
    """Return the text with no markup."""
    return "".join(span if isinstance(span, str) else span.text for span in spans(inline))


def join(title: str, documents: Iterable[Document]) -> Document:
    """Make each document a section of one."""
    blocks: list[Block] = []
    for document in documents:
        blocks.append(Heading(document.title))
        blocks += [replace(b, level=b.level + 1) if isinstance(b, Heading) else b for b in document.blocks]
    return Document(title, tuple(blocks))
