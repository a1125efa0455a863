"""Errors that the user's data or formula can cause."""


class DataError(ValueError):
    """The data, the formula or an option cannot be used. The message names the cause."""
