"""Open whatever the user named as data."""

from collections.abc import Collection
from difflib import get_close_matches
from os import PathLike
from pathlib import Path
from typing import Any

from numeric.data.builtin import BUILT_IN, DataSet
from numeric.errors import DataError
from numeric.tables.files import read_file
from numeric.tables.frames import FrameTable
from numeric.tables.table import Reading, Table


def built_in(data: Any) -> DataSet | None:
    """A file of the same name comes first."""
    if isinstance(data, str) and data.lower() in BUILT_IN and not Path(data).is_file():
        return BUILT_IN[data.lower()]
    return None


def check_exists(data: Any) -> None:
    if isinstance(data, str) and not built_in(data) and not Path(data[:1000]).exists():
        close = get_close_matches(data.lower(), BUILT_IN, 1)
        hint = f"did you mean {close[0]}?" if close else f"the built-in sets are {', '.join(BUILT_IN)}"
        raise DataError(f"there is no file or built-in data set {data!r}; {hint}")


def open_table(data: Any, wanted: Collection[str], reading: Reading) -> Table:
    if known := built_in(data):
        return read_file(known.path, wanted, reading)
    if isinstance(data, str | PathLike):
        check_exists(data)
        return read_file(Path(data), wanted, reading)
    if hasattr(data, "items"):
        return FrameTable(data, reading)
    raise DataError(
        f"the data must be a file, a built-in name, a DataFrame or a dict, not {type(data).__name__}"
    )
