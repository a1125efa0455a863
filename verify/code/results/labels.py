"""Which of the model's columns, or of the data's rows, each label names."""

import re
from collections import Counter
from collections.abc import Collection, Iterator, Sequence
from contextlib import suppress
from decimal import Decimal
from functools import lru_cache

from derive.wording import listing
from numeric.errors import DataError
from numeric.formula.syntax import Node, number_text, parse

INTERCEPT = "(Intercept)"
INTERCEPTS = ("intercept", "(intercept)", "const", "constant", "(constant)", "_cons")
WRAPPERS = ("I", "C", "factor", "as.factor", "relevel")  # they change a term's name, but not its columns
MAX_LABEL = 1000  # characters
_LEVEL = re.compile(r"(.+?)\[(?:T\.)?(.*)\]")
_COUNTED = re.compile(r"(\D*)(\d{1,9})\W*")


def split_outside_brackets(text: str, separators: str) -> list[str]:
    """
    >>> split_outside_brackets("poly(x, 2)1, g[T.a b]", ", ")
    ['poly(x, 2)1', 'g[T.a b]']
    """
    parts, depth = [""], 0
    for character in text:
        depth = max(0, depth + (character in "([") - (character in ")]"))
        if character in separators and not depth:
            parts.append("")
        else:
            parts[-1] += character
    return [part for part in parts if part]


@lru_cache(maxsize=10_000)
def spelling(label: str, numeric_levels: bool = False) -> tuple[str, ...]:
    """A form that R's and statsmodels' names for one column share.

    >>> spelling("np.log(wt):C(cyl)[T.6]"), spelling("factor(cyl)6:log(wt)")
    (('cyl6', 'log(wt)'), ('cyl6', 'log(wt)'))
    """
    if label.lower() in INTERCEPTS:
        return (INTERCEPT,)
    parts = (_part(part.strip(), numeric_levels) for part in split_outside_brackets(label, ":"))
    return tuple(sorted(re.sub(r"[\s`]", "", piece) for part in parts for piece in part.split(":")))


def _part(text: str, numeric_levels: bool) -> str:
    text = re.sub(r"[\w.]+\$(?=[^\W\d]|`)|\b(?:np|numpy)\.", "", text)  # as in cars$speed and np.log
    if found := _LEVEL.fullmatch(text):
        variable, level = found[1], {"True": "TRUE", "False": "FALSE"}.get(found[2], found[2])
        if numeric_levels and re.fullmatch(r"-?\d+(\.\d+)?(e[-+]\d\d)?", level):
            level = number_text(Decimal(level))
    else:
        variable, level = text, ""
    ends = [found.end() for found in re.finditer(r"\)", variable)] or [len(variable)]
    for end in ends:  # R joins the level to the call
        with suppress(DataError):
            return str(_unwrapped(parse(variable[:end]))) + variable[end:] + level
    return variable + level


def _unwrapped(node: Node) -> Node:
    while node.parts and (node.kind == "brackets" or (node.kind == "call" and node.text in WRAPPERS)):
        node = node.parts[0]
    is_power = node.kind == "call" and node.text == "power" and len(node.parts) == 2
    return Node("binary", "^", node.parts) if is_power else node


class Terms:
    """The names of the model's columns."""

    def __init__(self, names: Sequence[str]) -> None:
        self.names = list(names)
        forms = [(form, column) for column, name in enumerate(names) for form in set(_forms(name))]
        counts = Counter(form for form, _ in forms)
        self._columns = {form: column for form, column in forms if counts[form] == 1}

    def find(self, label: str) -> int | None:
        if len(label) > MAX_LABEL:
            return None
        return next((self._columns[form] for form in _forms(label) if form in self._columns), None)

    def __contains__(self, label: str) -> bool:
        return self.find(label) is not None

    def places(self, labels: Sequence[str], optional: Collection[int] = ()) -> list[int]:
        """The column for each label. Only the `optional` columns may be left out."""
        found = [self.find(label) for label in labels]
        if list(labels) == self.names or self._only_count(labels, found):
            return list(range(len(labels)))
        if strange := [repr(label) for label, column in zip(labels, found, strict=True) if column is None]:
            raise DataError(
                f"the model has no term {listing(strange, most=5)}. Its terms are "
                f"{listing(self.names, most=30)}: use those labels, or the formula that was fitted"
            )
        columns = [column for column in found if column is not None]
        if twice := [self.names[column] for column, count in Counter(columns).items() if count > 1]:
            raise DataError(f"{twice[0]} is given twice")
        if absent := sorted(set(range(len(self.names))) - {*columns, *optional}):
            raise DataError(f"there is no number for {listing([self.names[k] for k in absent], most=5)}")
        return columns

    def _only_count(self, labels: Sequence[str], found: Sequence[int | None]) -> bool:
        """Whether the labels are positions, as are b0, b1, b2, or const, x1, x2, or a lone slope."""
        if len(labels) != len(self.names) or any(column not in (None, k) for k, column in enumerate(found)):
            return False
        rest = labels[1:] if found[0] == 0 and self.names[0] == INTERCEPT else labels
        if [label.lower() for label in rest] == ["slope"]:
            return True
        counted = [each for label in rest if (each := _COUNTED.fullmatch(label))]
        stems, numbers = {each[1] for each in counted}, [int(each[2]) for each in counted]
        if len(stems) != 1 or numbers not in (list(range(len(rest))), list(range(1, len(rest) + 1))):
            return False
        stem = "".join(spelling(stems.pop().rstrip("[T.")))  # g1 beside g2 is a level, and no position
        return not (
            stem and any("".join(spelling(name)).startswith(stem) for name in self.names if stem != "x")
        )


def _forms(label: str) -> Iterator[object]:
    """From the strictest to the loosest."""
    yield label
    yield spelling(label)
    yield spelling(label, True)
    yield tuple(sorted(part.casefold() for part in spelling(label, True)))


def row_places(labels: Sequence[str], names: Sequence[str]) -> list[int]:
    """The row for each label: by the data's own row names, or by an index, or else in the order given."""
    rows = {name: row for row, name in enumerate(names)}
    if len(labels) == len(rows) and set(labels) == set(rows):
        return [rows[label] for label in labels]
    if all(re.fullmatch(r"\d{1,18}", label, re.ASCII) for label in labels):
        if len(set(map(int, labels))) == len(labels):
            ranks = {label: rank for rank, label in enumerate(sorted(labels, key=int))}
            return [ranks[label] for label in labels]
    elif any(rows.get(label, row) != row for row, label in enumerate(labels)) and list(labels) != list(names):
        raise DataError(
            "the rows are not in the data's order, and are not labelled once each with its row names"
        )
    return list(range(len(labels)))
