"""Text that remembers where in the file each of its characters came from."""

import re
from bisect import bisect_right
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import chain
from typing import NamedTuple

TOKEN = re.compile(r"\\[A-Za-z]+|\\.|.", re.DOTALL)  # as TeX reads them


class UnreadableFile(ValueError):
    """The file cannot be checked at all. The message gives the reason."""


class Place(NamedTuple):
    cell: int  # 0 outside a notebook
    line: int

    def __str__(self) -> str:
        return f"cell {self.cell}, line {self.line}" if self.cell else f"line {self.line}"


@dataclass(frozen=True)
class Excerpt:
    text: str = ""
    offsets: Sequence[int] = ()  # one for each character

    def __len__(self) -> int:
        return len(self.text)

    def __getitem__(self, part: slice) -> "Excerpt":
        return Excerpt(self.text[part], self.offsets[part])

    def __add__(self, other: "Excerpt | str") -> "Excerpt":
        if isinstance(other, str):
            other = inserted(other, self.offsets[-1] if self else 0)
        return joined((self, other))

    def group(self, match: re.Match[str], name: int | str = 0) -> "Excerpt":
        return self[match.start(name) : match.end(name)]

    def strip(self) -> "Excerpt":
        return self[len(self.text) - len(self.text.lstrip()) : len(self.text.rstrip())]

    def sub(self, pattern: re.Pattern[str], new: "str | Callable[[re.Match[str]], Excerpt]") -> "Excerpt":
        parts, done = [], 0
        for match in pattern.finditer(self.text):
            made = inserted(new, self.offsets[match.start()]) if isinstance(new, str) else new(match)
            parts += [self[done : match.start()], made]
            done = match.end()
        return joined([*parts, self[done:]]) if parts else self

    def split(self, pattern: re.Pattern[str], seen_as: str | None = None) -> list["Excerpt"]:
        """Cut at each match. `seen_as` is a text of the same length to search in place of this one."""
        parts, done = [], 0
        for match in pattern.finditer(self.text if seen_as is None else seen_as):
            parts.append(self[done : match.start()])
            done = match.end()
        return [*parts, self[done:]]


def inserted(text: str, offset: int) -> Excerpt:
    return Excerpt(text, [offset] * len(text))


def joined(parts: Iterable[Excerpt]) -> Excerpt:
    parts = list(parts)
    offsets = list(chain.from_iterable(part.offsets for part in parts))
    return Excerpt("".join(part.text for part in parts), offsets)


@dataclass(frozen=True)
class Source:
    """A whole file, or one Markdown cell of a notebook."""

    text: str
    cell: int = 0

    @cached_property
    def _line_starts(self) -> list[int]:
        return [0, *(match.end() for match in re.finditer("\n", self.text))]

    def whole(self) -> Excerpt:
        return Excerpt(self.text, range(len(self.text)))

    def place(self, offset: int) -> Place:
        return Place(self.cell, bisect_right(self._line_starts, offset))

    def span(self, *excerpts: Excerpt) -> range:
        """Return where the author typed these excerpts. What a macro made covers the macro's call."""
        offsets = [offset for excerpt in excerpts for offset in excerpt.offsets]
        last = TOKEN.match(self.text, max(offsets)) if offsets else None
        return range(min(offsets), last.end()) if last else range(0)

    def quote(self, *excerpts: Excerpt) -> str:
        """Return what the author typed for these excerpts, on one line."""
        span = self.span(*excerpts)
        return " ".join(self.text[span.start : span.stop].split())
