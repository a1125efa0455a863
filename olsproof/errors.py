"""The errors that bad input raises, from every layer."""

from derive.errors import NotationError
from numeric.errors import DataError


__all__ = ["INPUT_ERRORS", "DataError", "NotationError", "UsageError"]


class UsageError(ValueError):
    """The request cannot be carried out as given. The message names the cause."""


INPUT_ERRORS = (UsageError, NotationError, DataError, OSError)
