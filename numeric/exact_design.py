"""A model's design as plain fractions, for code that does its own arithmetic."""

import csv
from dataclasses import dataclass
from fractions import Fraction
from typing import Any

from numeric.data.builtin import BUILT_IN


@dataclass(frozen=True)
class ExactDesign:
    name: str
    formula: str
    X: tuple[tuple[Fraction, ...], ...]
    y: tuple[Fraction, ...]
    terms: tuple[str, ...]
    labels: tuple[str, ...]
    intercept: bool
    dropped: int = 0


def exact_design(data: Any, formula: str | None = None, digits: int = 80) -> ExactDesign:
    formula = formula or BUILT_IN[data].formula
    path = BUILT_IN[data].path if data in BUILT_IN else data
    with open(path) as file:  # noqa: PTH123
        rows = list(csv.DictReader(file))
    response, right = (side.strip() for side in formula.split("~"))
    names = [name.strip() for name in right.split("+")]
    X = tuple((Fraction(1), *(Fraction(row[name]) for name in names)) for row in rows)
    labels = tuple(row.get("", str(i + 1)) for i, row in enumerate(rows))
    y = tuple(Fraction(row[response]) for row in rows)
    return ExactDesign(str(data), formula, X, y, ("(Intercept)", *names), labels, True)
