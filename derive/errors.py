"""Errors that the user's mathematics can cause."""

from typing import Self


class NotationError(ValueError):
    """A problem in the user's text, underlined once the place is known."""

    def __init__(self, problem: str, hint: str = "", source: str = "", span: range | None = None) -> None:
        super().__init__(problem, hint, source, span)
        self.problem, self.hint, self.source, self.span = problem, hint, source, span

    def at(self, source: str, span: range) -> Self:
        """Return this error placed in the text, unless it has a place already."""
        return self if self.span is not None else type(self)(self.problem, self.hint, source, span)

    def __str__(self) -> str:
        return "\n".join(part for part in (self.problem, self._underlined(), self.hint) if part)

    def _underlined(self) -> str:
        if self.span is None:
            return ""
        start = self.source.rfind("\n", 0, self.span.start) + 1
        line = self.source[start:].partition("\n")[0].replace("\t", " ")
        column = self.span.start - start
        indent, width = display_width(line[:column]), display_width(line[column : column + len(self.span)])
        return f"  {line}\n  {' ' * indent}{'^' * max(1, width)}"


def display_width(text: str) -> int:
    """The hat of β̂ is a character of its own, and takes no room."""
    from rich.cells import cell_len  # loaded late, as it would add 10 ms to every start

    return cell_len(text)


class Unreadable(NotationError):
    """The text is not mathematics that we know how to read."""


class IllFormed(NotationError):
    """The shapes do not conform, or it inverts what has no inverse."""
