"""Columns that pandas would pair up in another way than we do."""

from collections.abc import Mapping
from itertools import pairwise
from typing import Any

from numeric.errors import DataError


def check_aligned(columns: Mapping[str, Any]) -> None:
    """Rows are paired by position. pandas pairs them by label, so the two ways must agree."""
    indexed = [(name, values.index) for name, values in columns.items() if hasattr(values, "iloc")]
    for (name, index), (other, other_index) in pairwise(indexed):
        if not index.equals(other_index) and index.isin(other_index).all():
            raise DataError(
                f"{name} and {other} have the same index in different orders; align them, "
                "or give .to_numpy() of each to pair their rows by position"
            )
