"""Standard streams that are closed, full, or no longer read."""

import io
import os
import sys
from typing import Any, TextIO

import click

from olsproof.errors import UsageError


class _ClosedInput(io.RawIOBase):
    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        raise UsageError("standard input is closed; name a file instead")


def replace_closed() -> None:
    """What is written to a closed stream is dropped, and reading one is an error.

    The null device takes the lowest free descriptor, which is the stream's, so that no file gets it later.
    """
    for name in ("stdin", "stdout", "stderr"):
        if getattr(sys, name) is None:
            null = os.open(os.devnull, os.O_RDWR)
            raw = _ClosedInput() if name == "stdin" else io.FileIO(null, "w", closefd=False)
            setattr(sys, name, io.TextIOWrapper(raw, encoding="utf-8", errors="replace"))


def abandon(stream: TextIO) -> None:
    """Drop what is still buffered, on which Python would fail again as it exits."""
    with open(os.devnull, "wb") as null:  # noqa: PTH123
        os.dup2(null.fileno(), stream.fileno())


def show(report: str | bytes) -> None:
    """Print. A reader that has had enough, such as `head`, is no error and leaves the exit status alone."""
    try:
        click.echo(report, nl=False)
    except OSError as error:
        abandon(sys.stdout)
        if not isinstance(error, BrokenPipeError):
            raise UsageError(f"cannot write to standard output: {error.strerror}") from None
