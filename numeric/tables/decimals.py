"""Decimal text to exact numbers: plain cells all at once, and unusual ones singly."""

import re
from dataclasses import dataclass

import numpy as np
from flint import fmpq

from numeric.exact import limbs
from numeric.exact.column import Column
from numeric.exact.limbs import Array
from numeric.exact.matrix import CACHED_ROWS, blocks
from numeric.tables.cells import Cells

MAX_LENGTH = 1200  # characters in one number
MAX_EXPONENT = 1200

_PLAIN_CHARACTERS = str.maketrans("\u2212\u00a0\u202f\u2009\u2019", "-   '")


def _pattern(mark: str, groupers: str) -> re.Pattern[str]:
    return re.compile(
        rf"""(?P<sign>[+-]?)
        (?=[{mark}]?\d)
        (?P<whole> \d* | [1-9]\d{{0,2}} (?P<grouper>[{groupers}]) \d{{3}} (?: (?P=grouper)\d{{3}} )* )
        (?: [{mark}] (?P<part>\d*) )?
        (?: [eE] (?P<exponent>[+-]?\d+) )?""",
        re.VERBOSE,
    )


_PATTERNS = {".": _pattern(".", ", '"), ",": _pattern(",", ". '")}


def parse(text: str, mark: str) -> tuple[int, int] | None:
    """Return m and e for the number m * 10**e, or None if the text is no number with that decimal mark.

    >>> parse("-1.234,50", ","), parse("1,5", ".")
    ((-123450, -2), None)
    """
    match = _PATTERNS[mark].fullmatch(text.translate(_PLAIN_CHARACTERS)) if len(text) <= MAX_LENGTH else None
    if not match:
        return None
    whole, part = match["whole"].replace(match["grouper"] or " ", ""), match["part"] or ""
    return int(match["sign"] + whole + part), int(match["exponent"] or 0) - len(part)


def possible_marks(text: str) -> str:
    """Return the decimal marks under which the text is a number."""
    return "".join(mark for mark in _PATTERNS if parse(text, mark))


def cell_text(value: object, mark: str | None) -> str:
    """Write a cell that may hold a double as its shortest decimal, whose mark cannot be taken for grouping.

    >>> cell_text(2.625, None), cell_text(2.5, ","), cell_text(2.0, None)
    ('2.6250', '2,5', '2')
    """
    if not isinstance(value, float | np.floating):
        return str(value)
    text = str(value).removesuffix(".0")
    return (text + "0" * (text[-4:-3] == ".")).replace(".", mark or ".")


@dataclass(frozen=True)
class Scan:
    """Where `plain` holds, a cell is signs * digits * 10**exponents, if its mark is the decimal one."""

    plain: Array
    signs: Array
    digits: Array
    exponents: Array
    marks: Array  # the code of the cell's point or comma, or 0


def scan(cells: Cells) -> Scan:
    found = _scan_fixed(cells)
    others = np.flatnonzero(~found.plain)
    is_e = (cells[others].characters() | 32) == ord("e")
    rows = others[is_e.any(axis=0)]
    if len(rows):
        split = cells.starts[rows] + is_e.argmax(axis=0)[is_e.any(axis=0)]
        parts = (
            Cells(cells.buffer, cells.starts[rows], split),
            Cells(cells.buffer, split + 1, cells.ends[rows]),
        )
        front, back = map(_scan_fixed, parts)
        found.plain[rows] = front.plain & back.plain & (back.marks == 0) & (back.digits <= MAX_EXPONENT)
        found.digits[rows], found.marks[rows] = front.digits, front.marks
        found.exponents[rows] = front.exponents + back.signs * back.digits.astype(np.int64)
    return found


def _scan_fixed(cells: Cells) -> Scan:
    """Read cells made of a sign, digits and at most one mark, as many at a time as stay in the cache."""
    parts = [vars(_scan_block(cells[block])).values() for block in blocks(len(cells), 2 * CACHED_ROWS)]
    return Scan(*map(np.concatenate, zip(*parts, strict=True)))


def _scan_block(cells: Cells) -> Scan:
    characters, lengths = cells.characters(), cells.ends - cells.starts
    values = characters - np.uint8(ord("0"))
    is_digit = (values < 10).view(np.uint8)
    is_mark = ((characters | 2) == ord(".")).view(np.uint8)  # a comma's code is two less
    negative = characters[0] == ord("-")
    digit_count, mark_count = is_digit.sum(axis=0, dtype=np.uint8), is_mark.sum(axis=0, dtype=np.uint8)
    accounted = digit_count + mark_count + (negative | (characters[0] == ord("+")))
    digits, fits = _digits_value(values * is_digit, is_digit * np.uint8(9) + np.uint8(1))
    after_mark = (is_mark * np.arange(1, len(characters) + 1, dtype=np.uint8)[:, None]).sum(
        axis=0, dtype=np.uint8
    )
    return Scan(
        plain=(accounted == lengths) & (digit_count > 0) & (mark_count <= 1) & fits,
        signs=np.where(negative, np.int8(-1), np.int8(1)),
        digits=digits,
        exponents=(after_mark - lengths) * mark_count,
        marks=(is_mark * characters).sum(axis=0, dtype=np.uint8),
    )


def _digits_value(values: Array, scales: Array) -> tuple[Array, Array]:
    """Horner's rule, joining neighbours in the narrowest type that holds them. Also say what fits 64 bits."""
    for kind in (np.uint8, np.uint16, np.uint32):
        right = scales[1::2].astype(kind)
        values, scales = values[::2] * right + values[1::2], scales[::2] * right
    total, estimate = values[0].astype(np.uint64), values[0].astype(np.float64)
    for value, scale in zip(values[1:], scales[1:], strict=True):
        total, estimate = total * scale + value, estimate * scale + value
    return total, estimate < 1.8e19


def assemble(found: Scan, use: Array, others: dict[int, tuple[int, int]]) -> Column:
    """Make one column from the scanned cells that `use` marks, and `others`. The rest are zero."""
    mantissas = limbs.from_machine(found.digits * use) * found.signs
    exponents = found.exponents.copy()
    if others:
        rows, (values, powers) = list(others), zip(*others.values(), strict=True)
        extra = limbs.from_integers(values)
        mantissas = np.pad(mantissas, ((0, max(0, len(extra) - len(mantissas))), (0, 0)))
        mantissas[: len(extra), rows], exponents[rows] = extra, powers
    return in_common_unit(mantissas, exponents)


def in_common_unit(mantissas: Array, exponents: Array) -> Column:
    """Return the column of mantissas * 10**exponents, the mantissas being limbs."""
    present = mantissas.any(axis=0)
    lowest = int(exponents.min(where=present, initial=exponents.max()))
    shifts = (exponents - lowest) * present
    if shifts.any():
        powers = limbs.from_integers([10**shift for shift in range(int(shifts.max()) + 1)])
        mantissas = limbs.multiply(mantissas, powers.take(shifts, axis=1))
    return Column(mantissas, fmpq(10) ** lowest)
