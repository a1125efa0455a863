"""What the result of every verb can do."""

from abc import ABC, abstractmethod
from enum import IntEnum
from pathlib import Path
from typing import Any

from olsproof.document.formats import format_of, render
from olsproof.document.model import Document


class Status(IntEnum):
    """The exit status of a command."""

    FINE = 0
    WRONG = 1
    BAD_INPUT = 2
    REVIEW = 3


class Result(ABC):
    @abstractmethod
    def document(self) -> Document: ...

    @abstractmethod
    def to_dict(self) -> dict[str, Any]: ...

    @property
    def exit_status(self) -> Status:
        return Status.FINE

    def render(self, to: str = "text") -> str:
        """Return the report as text, md, tex, html or ipynb."""
        return render(self.document(), to)

    def save(self, path: str | Path) -> None:
        """Write the report in the format that the file's extension names."""
        Path(path).write_text(self.render(format_of(Path(path))), encoding="utf-8")

    def __str__(self) -> str:
        return self.render()

    def _repr_markdown_(self) -> str:
        return self.render("md")
