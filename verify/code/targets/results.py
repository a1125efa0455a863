"""Read a file of numbers that were already computed."""

import re
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from numeric.errors import DataError
from numeric.tables.decimals import possible_marks
from numeric.tables.delimited import read_rows
from numeric.tables.text import decode
from verify.code.designs.design import Design
from verify.code.quantities import KINDS, key_of
from verify.code.targets.answer import Answer
from verify.code.targets.printed import answer_from, is_number, read_printed, tidy

MAX_BYTES = 50_000_000
COEFFICIENT_TABLE = ("coef", "se", "t", "p_value")
R_HEADER = re.compile(r"Estimate +Std\. Error +t value +Pr")
ROUNDED_TWICE = 1.1  # R rounds its table to a common decimal place, and again as it prints each number
SUMMARY_LABELS = {
    "Residual standard error": "sigma",
    "Multiple R-squared": "r2",
    "Adjusted R-squared": "adj_r2",
    "F-statistic": "f",
    "p-value": "f_p_value",
}


def read_results(path: Path, design: Design) -> Answer:
    if path.stat().st_size > MAX_BYTES:
        raise DataError(f"{path} is larger than the limit of {MAX_BYTES // 10**6} MB")
    text = decode(path.read_bytes())
    if "Residual standard error:" in text or R_HEADER.search(text):
        answer = _from_r_summary(text, design)
    elif path.suffix.lower() in (".csv", ".tsv") and (table := _from_table(read_rows(path), design)):
        answer = table
    else:
        answer = read_printed(text)
    _check(answer, path, design)
    return answer


def _check(answer: Answer, path: Path, design: Design) -> None:
    if answer.printed:
        line = answer.printed.strip().splitlines()[0][:80]
        raise DataError(
            f"{path}: cannot read {line!r}. Write a key and its numbers on each line, as in: coef 0.6 0.8"
        )
    if not answer.names:
        raise DataError(f"{path} holds no quantity that is understood. The keys are: {', '.join(KINDS)}")
    for key, name in answer.names.items():
        count, wanted = len(answer.returned[name]), design.length(key)
        if count != wanted and (key, count) != ("vif", wanted - 1):
            raise DataError(
                f"{path} has {count} values of {name}, but this model has {wanted}. "
                f"Its terms are {', '.join(design.terms)}, on {design.n} rows"
            )


def _from_table(rows: Sequence[Sequence[str]], design: Design) -> Answer | None:
    """A table with a column for each quantity, and perhaps a first column of term names."""
    rows = [[tidy(cell.strip()) for cell in row] for row in rows if any(cell.strip() for cell in row)]
    start = next((k for k, row in enumerate(rows) if any(map(key_of, row))), None)
    if start is None or any(map(is_number, rows[start])):
        return None
    header, body = rows[start], rows[start + 1 :]
    width = max(map(len, [header, *body]))
    header = [""] * (width - len(header)) + header  # R's write.table leaves the row names without a heading
    if "estimate" in map(str.lower, header):  # broom's name for t
        header = ["t" if name.lower() == "statistic" else name for name in header]
    labelled = not key_of(header[0])
    columns = {}
    for j, name in list(enumerate(header))[labelled:]:
        cells = [row[j] for row in _in_model_order(body, design) if j < len(row) and row[j]]
        if cells:
            columns[name] = cells
    if _has_decimal_commas([cell for cells in columns.values() for cell in cells]):
        columns = {
            name: [cell.replace(".", "").replace(",", ".") for cell in cells]
            for name, cells in columns.items()
        }
    for name, cells in columns.items():
        if key_of(name) and (odd := [cell for cell in cells if not is_number(cell)]):
            raise DataError(f"{odd[0]!r} in the column {name} is not a number such as -1234.5 or 1.2e-06")
    return answer_from(columns)


def _has_decimal_commas(cells: Sequence[str]) -> bool:
    marks = {possible_marks(cell) for cell in cells}
    return "," in marks and "." not in marks


def _in_model_order(rows: Sequence[Sequence[str]], design: Design) -> Sequence[Sequence[str]]:
    """Sort rows by the term in their first cell, if those are the model's terms."""
    by_term = {_term(row[0]): row for row in rows}
    wanted = [_term(term) for term in design.terms]
    return (
        [by_term[term] for term in wanted]
        if len(rows) == len(wanted) and set(by_term) == set(wanted)
        else rows
    )


def _term(name: str) -> str:
    plain = re.sub(r"[\s`]", "", name)
    return "(Intercept)" if plain.lower() in ("intercept", "const", "_cons", "(constant)") else plain


def _from_r_summary(text: str, design: Design) -> Answer:
    """What R prints for summary(lm(...)) or its coefficients, also behind knitr's ## or reprex's #>."""
    text = re.sub(r"(?m)^(##|#>)", "", tidy(text))
    rows = []
    for line in R_HEADER.split(text, 1)[-1].partition("Residual standard error:")[0].splitlines():
        words = line.rstrip(" .*").split()
        if len(words) > 4 and all(map(is_number, words[-4:])):
            rows.append([" ".join(words[:-4]), *words[-4:]])
    tokens = {
        key: [row[j] for row in _in_model_order(rows, design)] for j, key in enumerate(COEFFICIENT_TABLE, 1)
    }
    for label, key in SUMMARY_LABELS.items():
        if found := re.search(rf"{label}:\s*([^\s,]+)", text):
            tokens[key] = [_without_filler(found[1]) if key == "sigma" else found[1]]
    answer = answer_from(tokens)
    return replace(answer, rounding={key: half * ROUNDED_TWICE for key, half in answer.rounding.items()})


def _without_filler(token: str) -> str:
    """R rounds sigma to three or more significant digits, and fills a large one out with zeros.

    >>> [_without_filler(token) for token in ("2593000", "20000", "150", "2.590")]
    ['2593e3', '200e2', '150', '2.590']
    """
    parts = re.fullmatch(r"(\d{3,}?)(0+)", token)
    return f"{parts[1]}e{len(parts[2])}" if parts else token
