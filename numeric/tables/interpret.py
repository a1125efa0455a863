"""Decide what a column of text holds: numbers, truth values or levels. Doubt is an error, never a guess."""

import re
import unicodedata
from collections.abc import Callable, Collection, Iterable
from dataclasses import dataclass

import numpy as np

from numeric.errors import DataError
from numeric.exact.limbs import Array
from numeric.tables import decimals
from numeric.tables.cells import Cells
from numeric.tables.table import MixedColumn, Reading
from numeric.tables.variables import Factor, Numbers, Variable, state_of

_ALWAYS_MISSING = frozenset({"", "NA"})
_MISSING_NUMBERS = frozenset({"NaN", "nan", "#N/A", "<NA>"})
_TRUE = frozenset({"TRUE", "True", "true", "T"})
_FALSE = frozenset({"FALSE", "False", "false", "F"})
_INFINITE = re.compile(r"[+-]?(inf|infinity|∞)", re.IGNORECASE)
_WITH_UNIT = re.compile(r"[-+(]?(?P<currency>[$€£¥]?) ?[-+]?\.?\d[\d.,' ]*(?P<unit>[^\d]*)")
_DATE = re.compile(r"\d{4}-\d\d-\d\d|\d{1,4}([/.-])\d\d?\1\d{2,4}")
_MARK_NAMES = {".": "point", ",": "comma"}


def marks_in_use(texts: Iterable[str]) -> set[str]:
    """Return the decimal marks of those cells that can be read in only one way."""
    return {marks for text in texts if len(marks := decimals.possible_marks(text)) == 1}


def _among(texts: list[str], words: Collection[str]) -> Array:
    return np.array([text in words for text in texts], bool)


@dataclass(frozen=True)
class TextColumn:
    name: str
    cells: Cells
    reading: Reading
    place: Callable[[int], str]
    marks_elsewhere: Callable[[], set[str]]  # the decimal marks that the rest of the file suggests

    @property
    def _missing_words(self) -> frozenset[str]:
        given = self.reading.missing
        return _ALWAYS_MISSING.union([given] if isinstance(given, str) else given)

    def as_text(self) -> Factor:
        return self._factor(*self.cells.distinct())

    def _factor(self, texts: list[str], index: Array) -> Factor:
        composed = [unicodedata.normalize("NFC", text) for text in texts]
        factor = Factor.of_texts(composed, _among(texts, self._missing_words))
        return Factor(factor.codes[index], factor.levels, factor.state[index])

    def interpreted(self) -> Variable:
        found = decimals.scan(self.cells)
        # A word for "missing" may look like a number, as -999 does.
        rows = np.arange(len(self.cells)) if self.reading.missing else np.flatnonzero(~found.plain)
        texts, index = self.cells[rows].distinct()
        absent = self._missing_words | _MISSING_NUMBERS
        words = {text for text in texts if text not in absent and not decimals.possible_marks(text)}
        missing, is_word = np.zeros((2, len(self.cells)), bool)
        missing[rows], is_word[rows] = _among(texts, absent)[index], _among(texts, words)[index]
        if not words:
            return self._numbers(found, missing)
        if not (is_word | missing).all():
            raise self._mixture(is_word, ~is_word & ~missing)
        if words <= _TRUE | _FALSE:
            return Factor.of_truths(_among(texts, _TRUE)[index], state_of(missing))
        self._refuse_quantities(words, int(is_word.argmax()))
        factor = self._factor(texts, index)
        self._refuse_near_twins(factor)
        return factor

    def _cell(self, row: int) -> str:
        text = self.cells[[row]].texts()[0]
        return f"column {self.name!r} has {text[:40]!r} in {self.place(row)}"

    def _mixture(self, is_word: Array, is_number: Array) -> DataError:
        if is_word.sum() > is_number.sum():
            return MixedColumn(
                f"{self._cell(int(is_word.argmax()))} but numbers elsewhere, as in "
                f"{self.place(int(is_number.argmax()))}; if these are categories, write factor({self.name})"
            )
        row = int(is_word.argmax())
        text = self.cells[[row]].texts()[0]
        if _INFINITE.fullmatch(text):
            return DataError(f"{self._cell(row)}; an infinite value cannot be fitted")
        if len(text) > decimals.MAX_LENGTH:
            return DataError(f"{self._cell(row)}, longer than the limit of {decimals.MAX_LENGTH} characters")
        return MixedColumn(
            f"{self._cell(row)}, which is not a number; correct it, or give --missing {text[:40]!r} if it "
            f"marks a missing value, or write factor({self.name}) if the column holds categories"
        )

    def _refuse_quantities(self, words: set[str], row: int) -> None:
        """Dates, and numbers that all have one unit, are seldom meant as categories."""
        matches = [_WITH_UNIT.fullmatch(word) for word in words]
        units = {match and (match["currency"], match["unit"].strip(" )")) for match in matches}
        if all(map(_DATE.match, words)):
            problem = "a date; turn the dates into numbers"
        elif len(units) == 1 and None not in units:
            problem = "a number with a unit or other marks; remove them"
        else:
            return
        raise MixedColumn(
            f"{self._cell(row)}, {problem}, or write factor({self.name}) if they are categories"
        )

    def _refuse_near_twins(self, factor: Factor) -> None:
        """Levels such as "low" and "Low." are more often a slip than two groups."""
        seen: dict[str, str] = {}
        for code, level in enumerate(factor.levels):
            gist = " ".join(unicodedata.normalize("NFKC", level).casefold().rstrip(".").split())
            if (twin := seen.setdefault(gist, level)) != level:
                raise MixedColumn(
                    f"{self._cell(int((factor.codes == code).argmax()))} but {twin!r} elsewhere; spell them "
                    f"alike, or write factor({self.name}) if they are different levels"
                )

    def _numbers(self, found: decimals.Scan, missing: Array) -> Numbers:
        marked = np.flatnonzero(((found.marks != 0) | ~found.plain) & ~missing)
        mark = self.reading.decimal or self._decimal_mark(marked)
        usable = found.plain & ~missing & ((found.marks == 0) | (found.marks == ord(mark)))
        rows = np.flatnonzero(~usable & ~missing)
        others = {}
        for row, text in zip(rows.tolist(), self.cells[rows].texts(), strict=True):
            if (number := decimals.parse(text, mark)) is None:
                raise MixedColumn(
                    f"{self._cell(row)}, but the column's decimal mark is a {_MARK_NAMES[mark]}"
                )
            if abs(number[1]) > decimals.MAX_EXPONENT + decimals.MAX_LENGTH:
                raise DataError(f"{self._cell(row)}, beyond the limit of 1e±{decimals.MAX_EXPONENT}")
            others[row] = number
        return Numbers(decimals.assemble(found, usable, others), state_of(missing))

    def _decimal_mark(self, rows: Array) -> str:
        """Go by the first cell that leaves no doubt. Cells such as 1,234 do, and then the file must tell."""
        doubtful = None
        for some in (rows[:50], rows[50:]):
            for row, text in zip(some.tolist(), self.cells[some].texts(), strict=True):
                if len(marks := decimals.possible_marks(text)) == 1:
                    return marks
                if doubtful is None and ("." in text or "," in text):
                    doubtful = row, text
        if doubtful is None:
            return "."
        row, text = doubtful
        elsewhere = self.marks_elsewhere()
        if elsewhere == {"."} or (elsewhere == {","} and "," in text):
            return min(elsewhere)
        if not elsewhere and "." in text:
            return "."
        raise DataError(
            f"{self._cell(row)}, where the {_MARK_NAMES['.' if '.' in text else ',']} could mark decimals or "
            "thousands; say which is the decimal mark with --decimal . or --decimal ,"
        )
