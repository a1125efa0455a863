"""Rows that sum up other rows, such as Total or SD, and so are no data.

A plain label at the foot of a table is enough to tell one. Anywhere else, and for a label that could be a
name (SD is also South Dakota), the row's numbers must be that statistic of the rows beside it.
"""

import re
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from decimal import Decimal
from functools import partial
from itertools import pairwise
from typing import Any

import numpy as np

from numeric.exact.limbs import Array

_ROUNDING = 1e-12  # relative; covers a spreadsheet's doubles and its 15 digits
_COARSEST = 0.02
_FEWEST_ADDENDS = 4  # for a row with no label; fewer add up by chance too often


@dataclass(frozen=True)
class Statistic:
    words: str  # patterns for its names
    doubtful_words: str
    values: Sequence[Callable[[Array], Any]]


def _standard_error(values: Array) -> Any:
    return np.std(values, ddof=1) / np.sqrt(len(values))


_STATISTICS = (
    Statistic(
        r"totals?|sums?|totale|totaal|totaux|(ins)?gesamt(ergebnis|summe)?|summe|somme|suma",
        "all|Σ",
        [np.sum],
    ),
    Statistic(
        r"means?|averages?|avg|mittelwert|durchschnitt|moyenne|promedio", "m|media|all|overall", [np.mean]
    ),
    Statistic(r"median", "mdn|50%", [np.median]),
    Statistic(
        r"standard dev(iation)?|std?\.? ?dev\w*|standardabweichung",
        r"s\.?d|std",
        [np.std, partial(np.std, ddof=1)],
    ),
    Statistic(r"standard error|std?\.? ?err\w*", r"s\.?e\.?m?", [_standard_error]),
    Statistic(r"variance", "var", [np.var, partial(np.var, ddof=1)]),
    Statistic(r"minimum", "min", [np.min]),
    Statistic(r"maximum", "max", [np.max]),
    Statistic(r"sample size", "n|count", [len]),
)
_WORDS = "|".join(statistic.words for statistic in _STATISTICS)
_DOUBTFUL_WORDS = "|".join(statistic.doubtful_words for statistic in _STATISTICS)
_QUALIFIED = r"((grand|sub|column|overall|sample)[ -]?)?({})[.: ]*([(±].*|of .*|general|général)?"
_PLAIN = re.compile(_QUALIFIED.format(_WORDS), re.IGNORECASE)
_WITH_GROUP = r"({0})\W.*|.*\W({0}):?"  # "East total", but also "Total Raisin Bran"


def _labels(words: str, doubtful_words: str) -> re.Pattern[str]:
    forms = _QUALIFIED.format(f"{words}|{doubtful_words}"), _WITH_GROUP.format(words)
    return re.compile("|".join(forms), re.IGNORECASE)


_ANY = _labels(_WORDS, _DOUBTFUL_WORDS)


def is_label(text: str) -> bool:
    """
    >>> [(is_label(text), is_plain_label(text)) for text in ("Total (n = 5)", "SD", "East total", "Meanwood")]
    [(True, True), (True, False), (True, False), (False, False)]
    """
    return len(text) < 80 and bool(_ANY.fullmatch(text))


def is_plain_label(text: str) -> bool:
    return bool(_PLAIN.fullmatch(text))


def confirmed_rows(labels: Mapping[int, str], columns: Sequence[Array]) -> Iterator[int]:
    """Yield the labelled rows whose numbers are what the label says. `columns` have NaN where missing."""
    rows, counts = len(columns[0]), Counter(labels.values())
    unlabelled = np.ones(rows, bool)
    unlabelled[list(labels)] = False
    for (before, row), (_, after) in pairwise(pairwise([-1, *sorted(labels), rows])):
        label = labels[row]
        named = [each for each in _STATISTICS if _labels(each.words, each.doubtful_words).fullmatch(label)]
        enough = any if re.search(rf"\b({_WORDS})\b", label, re.IGNORECASE) else all
        is_rare = counts[label] == 1 or 4 * counts[label] < rows
        groups: list[slice | Array] = [slice(before + 1, row), slice(row + 1, after), unlabelled]
        for value in (value for statistic in named for value in statistic.values):
            if value is not np.sum and not is_rare:
                continue  # a level, such as the rating "Average", which some rows meet by chance
            if any(enough(_is_value(value, c[group], c[row]) for c in columns) for group in groups):
                yield row


def _is_value(statistic: Callable[[Array], Any], group: Array, shown: float) -> bool:
    """Allow for rounding to the digits shown, unless they are so few that any number might match."""
    group = group[~np.isnan(group)]
    if len(group) < 2 or not np.isfinite(shown) or group.min() == group.max():
        return False
    last_place = min(0, int(Decimal(f"{shown:.14g}").as_tuple().exponent))
    allowed = min(10.0**last_place / 2, _COARSEST * abs(shown)) + _ROUNDING * abs(shown)
    return bool(abs(statistic(group) - shown) <= allowed)


def adds_up(columns: Iterable[Array], row: int, has_words: bool) -> bool:
    """Say whether a row holds the sums of those above it, and that is unlikely to be chance.

    A table without words has no place for a label, and 1, 2, 3, 4, 10 is a textbook's outlier.
    """
    fewest = _FEWEST_ADDENDS if has_words else 2 * _FEWEST_ADDENDS
    one_signed = []
    for column in columns:
        above = np.nan_to_num(column[:row])
        if np.count_nonzero(above) < fewest or not abs(above.sum() / column[row] - 1) <= _ROUNDING:
            return False
        one_signed.append(above.min() * above.max() >= 0)
    return len(one_signed) > 1 and any(one_signed)
