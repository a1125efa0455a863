"""A table whose columns are interpreted only when a formula uses them."""

from abc import ABC, abstractmethod
from collections.abc import Collection, Sequence
from contextlib import suppress
from dataclasses import dataclass
from difflib import get_close_matches

from numeric.errors import DataError
from numeric.parallel import in_parallel
from numeric.tables.variables import Factor, Variable

_MANY_ROWS = 20_000


@dataclass(frozen=True)
class Reading:
    """What the user has said about a file, to settle what the file leaves open."""

    separator: str | None = None
    decimal: str | None = None
    missing: Sequence[str] = ()  # more words that mark a missing value
    sheet: str | None = None
    header_line: int | None = None
    last_row: str | None = None  # "keep" or "drop"
    encoding: str | None = None

    def __post_init__(self) -> None:
        if self.decimal not in (None, ".", ","):
            raise DataError(f"the decimal mark must be a point or a comma, not {self.decimal!r}")
        if self.last_row not in (None, "keep", "drop"):
            raise DataError(f"last_row must be 'keep' or 'drop', not {self.last_row!r}")
        if self.separator is not None and (len(self.separator.encode()) != 1 or self.separator in '"\r\n'):
            raise DataError(
                f"the separator must be one ASCII character other than a quote, not {self.separator!r}"
            )


class MixedColumn(DataError):
    """A column that is neither plainly numbers nor plainly text."""


class Table(ABC):
    def __init__(self, names: Sequence[str], rows: int) -> None:
        self.names = list(names)
        self.rows = rows
        self._columns: dict[str, Variable] = {}

    @abstractmethod
    def _read(self, index: int) -> Variable: ...

    @abstractmethod
    def _read_text(self, index: int) -> Factor: ...

    @abstractmethod
    def row_names(self) -> list[str] | None: ...

    def line(self, row: int) -> int | None:
        return None

    def column(self, name: str) -> Variable:
        if name not in self._columns:
            self._columns[name] = self._read(self._index(name))
        return self._columns[name]

    def read_ahead(self, names: Collection[str]) -> None:
        """Read columns side by side. One that has a fault is left to report it when it is used."""

        def attempt(name: str) -> None:
            with suppress(DataError):
                self.column(name)

        if self.rows > _MANY_ROWS:
            unread = [name for name in self.names if name in names and name not in self._columns]
            self._prepare([self.names.index(name) for name in unread])
            list(in_parallel("reading columns", attempt, unread))

    def _prepare(self, indices: list[int]) -> None:  # noqa: B027
        """Do whatever work some columns that are about to be read can share."""

    def text_column(self, name: str) -> Factor:
        return self._read_text(self._index(name))

    def labels(self) -> list[str]:
        return self.row_names() or [str(row + 1) for row in range(self.rows)]

    def place(self, row: int) -> str:
        """Name a row in a message."""
        names, line = self.row_names(), self.line(row)
        details = [*([names[row]] if names else []), *([f"line {line}"] if line else [])]
        return f"row {row + 1} ({', '.join(details)})" if details else f"row {row + 1}"

    def _index(self, name: str) -> int:
        if self.names.count(name) > 1:
            raise DataError(f"{self.names.count(name)} columns are named {name!r}; rename all but one")
        if name in self.names:
            return self.names.index(name)
        by_case = {known.casefold(): known for known in self.names}
        if close := get_close_matches(name.casefold(), by_case, 1, cutoff=0.5):
            best = by_case[close[0]]
            spelling = best if best.replace(".", "_").isidentifier() else f"`{best}`"
            raise DataError(f"there is no column {name!r}; did you mean {spelling}?")
        listed = ", ".join(map(repr, self.names[:20])) + (", ..." if len(self.names) > 20 else "")
        raise DataError(f"there is no column {name!r}; the columns are {listed}")
