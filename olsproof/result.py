"""What the result of every verb can do."""

import json
from abc import ABC, abstractmethod
from collections.abc import Iterable
from enum import IntEnum
from pathlib import Path
from typing import Any

from olsproof.document import formats
from olsproof.document.model import Document


class Status(IntEnum):
    """The exit status of a command."""

    FINE = 0
    WRONG = 1
    BAD_INPUT = 2
    REVIEW = 3

    @classmethod
    def worst(cls, statuses: Iterable["Status"]) -> "Status":
        severity = (cls.FINE, cls.REVIEW, cls.WRONG, cls.BAD_INPUT)
        return max(statuses, key=severity.index, default=cls.FINE)


class Result(ABC):
    @abstractmethod
    def document(self) -> Document: ...

    @abstractmethod
    def to_dict(self) -> dict[str, Any]: ...

    @property
    def exit_status(self) -> Status:
        return Status.FINE

    def render(self, to: str = "text") -> str:
        """Return the report as text, md, tex, html, ipynb or json."""
        return json_text(self.to_dict()) if to == "json" else formats.render(self.document(), to)

    def save(self, path: str | Path) -> None:
        """Write the report in the format that the file's extension names."""
        path = Path(path)
        if formats.format_of(path) == "json":
            formats.write_atomically(path, self.render("json"))
        else:
            formats.save(self.document(), path)

    def __str__(self) -> str:
        return self.render().rstrip("\n")

    def _repr_markdown_(self) -> str:
        return self.render("md")

    def _repr_pretty_(self, printer: Any, cycle: bool) -> None:
        printer.text(str(self))


def json_text(data: Any, ascii_only: bool = False) -> str:
    return json.dumps(data, indent=2, ensure_ascii=ascii_only) + "\n"
