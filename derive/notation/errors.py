"""The kinds of unreadable text that a caller may want to tell apart."""

from typing import Self

from derive.errors import Unreadable


class UnknownName(Unreadable):
    """A name that neither the model nor the context defines."""

    name: str  # its ASCII spelling, which `let` accepts

    @classmethod
    def called(cls, name: str, source: str, span: range, hint: str = "") -> Self:
        declare = f"Define it with `let {name} = ...`, or give its shape, as in `let {name}: n x 1`."
        error = cls(f"the name {name} is not known", hint or declare, source, span)
        error.name = name
        return error


class NotAnEquation(Unreadable):
    """An inequality, a distribution, a display with dots, or the like."""


class OverLimit(Unreadable):
    """The text is past one of the stated limits."""
