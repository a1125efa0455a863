"""Decimal text to exact numbers: plain cells all at once, and unusual ones singly."""

import re
from dataclasses import dataclass
from decimal import Decimal

import numpy as np
from flint import fmpq

from numeric.exact import limbs
from numeric.exact.column import Column
from numeric.exact.limbs import Array
from numeric.exact.matrix import CACHED_ROWS, blocks
from numeric.parallel import in_parallel
from numeric.tables.cells import Cells

MAX_LENGTH = 1200  # characters in one number
MAX_EXPONENT = 1200
_CELLS_AT_ONCE = 2 * CACHED_ROWS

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


def readings(text: str, mark: str | None) -> set[Decimal]:
    """Return the number that a text is under a decimal mark or, failing that, every number that it can be."""
    numbers = {each: number for each in ".," if (number := parse(text, each))}
    chosen = [numbers[mark]] if mark in numbers else numbers.values()
    return {Decimal(f"{digits}e{power}") for digits, power in chosen if abs(power) < 10**6}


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


def scan(grid: Cells, columns: list[int]) -> list[Scan]:
    """Scan some columns of a grid. A few rows are taken at a time, so the text is read once, in order."""
    rows, width = len(grid), len(columns)

    def some_rows(block: slice) -> list[Array]:
        found = _scan_block(grid[block, columns].flat())
        return [each.reshape(-1, width).T for each in vars(found).values()]

    parts = in_parallel("reading numbers", some_rows, blocks(rows, _CELLS_AT_ONCE // width + 1))
    fields = [np.empty((width, rows), kind) for kind in (bool, np.int8, np.uint64, np.int32, np.uint8)]
    start = 0
    for part in parts:
        for field, values in zip(fields, part, strict=True):
            field[:, start : start + values.shape[1]] = values
        start += part[0].shape[1]
    scans = [Scan(*column) for column in zip(*fields, strict=True)]
    for j, found in zip(columns, scans, strict=True):
        _scan_exponents(grid[:, j], found)
    return scans


def _scan_exponents(cells: Cells, found: Scan) -> None:
    """Go back to the cells that were not plain, for those such as 1.5e-07."""
    others = np.flatnonzero(~found.plain)
    for block in blocks(len(others), _CELLS_AT_ONCE):
        some = cells[others[block]].flat()
        is_e = (some.characters() | 32) == ord("e")
        has_e = is_e.any(axis=0)
        rows, some = others[block][has_e], some[has_e]
        split = some.starts + is_e.argmax(axis=0)[has_e]
        front = _scan_block(Cells(cells.buffer, some.starts, split))
        back = _scan_block(Cells(cells.buffer, split + 1, some.ends))
        found.plain[rows] = front.plain & back.plain & (back.marks == 0) & (back.digits <= MAX_EXPONENT)
        found.signs[rows], found.digits[rows], found.marks[rows] = front.signs, front.digits, front.marks
        found.exponents[rows] = front.exponents + back.signs * back.digits.astype(np.int64)


def _scan_block(cells: Cells) -> Scan:
    """Read cells made of a sign, digits and at most one mark."""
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
        signs=1 - 2 * negative.view(np.int8),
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
    lowest = int(exponents[present].min()) if present.any() else 0
    shifts = (exponents - lowest) * present
    if 0 < shifts.max() <= 12:  # a limb times 10**12 fits 62 bits
        mantissas = limbs.balanced(mantissas * (10 ** np.arange(13)).take(shifts))
    elif shifts.any():
        powers = limbs.from_integers([10**shift for shift in range(int(shifts.max()) + 1)])
        mantissas = limbs.multiply(mantissas, powers.take(shifts, axis=1))
    return Column(mantissas, fmpq(10) ** lowest)
