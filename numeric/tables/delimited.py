"""The dialect of a CSV or TSV file, and its rows as text."""

import csv
import io
import re
from collections import Counter
from collections.abc import Collection, Iterator
from itertools import islice

from numeric.errors import DataError

SEPARATORS = "\t;|, "  # in order of preference: commas and spaces also occur inside cells
SAMPLE_ROWS = 200

NumberedRow = tuple[int, list[str]]  # the line on which the row ends, and its cells

_DECLARATION = re.compile(r'"?sep=(.)"?\r?\n')  # Excel reads and writes this first line


def numbered_rows(text: str, separator: str, strict: bool = True) -> Iterator[NumberedRow]:
    """Yield the rows that hold anything. Comment lines and a line that declares the separator do not."""
    lines = io.StringIO(text, newline=None)
    source = map(str.strip, lines) if separator == " " else lines
    reader = csv.reader(source, delimiter=separator, skipinitialspace=True, strict=strict)
    declared = _DECLARATION.match(text)
    last_line = 0
    try:
        for cells in reader:
            last_line = reader.line_num
            is_comment = bool(cells) and cells[0].startswith("# ") and (len(cells) == 1 or separator == " ")
            if "".join(cells).strip() and not is_comment and not (declared and last_line == 1):
                yield last_line, cells
    except csv.Error as error:
        if strict:
            raise DataError(
                f"the row that starts on line {last_line + 1} has a faulty quote: {error}"
            ) from None


def sample_rows(text: str, separator: str) -> list[NumberedRow]:
    return list(islice(numbered_rows(text, separator, strict=False), SAMPLE_ROWS))


def find_separator(text: str, wanted: Collection[str] = ()) -> str:
    """Pick the separator that reveals most of the `wanted` column names, and gives most rows one width.

    >>> find_separator("x;y\\n1,5;2,5\\n")
    ';'
    """
    if declared := _DECLARATION.match(text):
        return declared[1]

    def merit(separator: str) -> tuple[int, float]:
        rows = [cells for _, cells in sample_rows(text, separator)]
        widths = Counter(len(cells) for cells in rows if len(cells) > 1)
        regular = max(widths.values(), default=0)
        names = max((len(set(wanted).intersection(map(str.strip, cells))) for cells in rows), default=0)
        if 2 * regular <= len(rows):  # one column, if that is all there is
            return names, 0.5 * (separator == ",")
        return names, regular / 2 if separator == " " else regular

    return max(SEPARATORS, key=merit)
