"""The errors that bad input raises, from every layer."""

from collections.abc import Collection

import olsproof.packages  # noqa: F401

# isort: split
from derive.errors import NotationError
from numeric.errors import DataError

__all__ = ["INPUT_ERRORS", "DataError", "NotationError", "UsageError"]


class UsageError(ValueError):
    """The request cannot be carried out as given. The message names the cause."""


INPUT_ERRORS = (UsageError, NotationError, DataError, OSError)


def require_choice(kind: str, chosen: str, choices: Collection[str]) -> None:
    if chosen not in choices:
        raise UsageError(f"there is no {kind} {chosen!r}; choose from {', '.join(choices)}")
