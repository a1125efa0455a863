"""The blocks of a document. A `str` is always plain text, which each renderer escapes."""

from dataclasses import dataclass
from typing import Literal

Tone = Literal["plain", "good", "bad", "doubt", "quiet", "strong"]


@dataclass(frozen=True)
class Math:
    """One formula, as LaTeX that our own printer made and as Unicode for the terminal."""

    latex: str
    text: str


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


@dataclass(frozen=True)
class Verbatim:
    text: str
    language: str = ""


@dataclass(frozen=True)
class Figure:
    png: bytes
    caption: str


Block = Heading | Paragraph | Items | Equations | Display | Table | Verbatim | Figure


@dataclass(frozen=True)
class Document:
    title: str
    blocks: tuple[Block, ...]
