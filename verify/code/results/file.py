"""From a results file to a judgement."""

import re
from collections.abc import Container, Iterator
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from derive.wording import listing
from numeric.errors import DataError
from numeric.tables.delimited import find_separator, numbered_rows
from numeric.tables.text import decode
from verify.code.designs.design import Design
from verify.code.diagnosis.finding import Finding
from verify.code.judge import Judgement, judge
from verify.code.quantities import KINDS, Floats, key_of
from verify.code.reference import Reference
from verify.code.results import summaries
from verify.code.results.derived import QUARTILES, Derived, is_per_column, judge_derived
from verify.code.results.given import NORMAL_TESTS, STARS, UNJUDGED, Contents, Given, meaning
from verify.code.results.labels import Terms, row_places
from verify.code.results.tables import is_header, read_cells, read_json
from verify.code.results.text import read_lines
from verify.code.targets.answer import Answer
from verify.code.targets.printed import is_number, tidy, value_and_rounding
from verify.code.trial import Trial

MAX_BYTES = 50_000_000
ROUNDED_TWICE = 1.1  # R rounds its table to a common decimal place, and again as it prints each number
R_T_ROUNDING = 0.0005  # to which it rounds t, even if it then prints it as 5.000e-03


@dataclass(frozen=True)
class JudgedFile:
    judgement: Judgement
    derived: tuple[Derived, ...]
    findings: tuple[Finding, ...]


def judge_file(path: Path, design: Design, ignored: Container[str] = ()) -> JudgedFile:
    if path.stat().st_size > MAX_BYTES:
        raise DataError(f"{path} is larger than the limit of {MAX_BYTES // 10**6} MB")
    text = tidy("\n".join(decode(path.read_bytes()).splitlines()) + "\n")
    terms = Terms(design.terms)
    try:
        contents = _read(text, path.suffix.lower(), terms)
        contents.given = [
            each for each in contents.given if each.name not in ignored and meaning(each.name) not in ignored
        ]
        return _judge(contents, design, terms, from_r=bool(summaries.R_TABLE.search(text)))
    except DataError as error:
        raise DataError(f"{path}: {error}") from None


def _read(text: str, suffix: str, terms: Terms) -> Contents:
    contents = Contents()
    text = re.sub(r"(?m)^```\w*[ \t]*$", "", text)  # Markdown's fences
    if re.match(r"\s*(\[\s*)?\{", text):
        read_json(text, terms, contents)
        return contents
    if rows := _rows(text, suffix):
        text = "\n".join(read_cells(rows, terms, contents)) + "\n"
    text = re.sub(r"(?m)^(Name: \w+, )?dtype: float64\s*$", "", text)  # under a pandas Series
    if summaries.is_summary(text):
        text = summaries.as_lines(text, contents)
    read_lines(text.splitlines(), terms, contents)
    if contents.unread and not contents.has_table:
        raise DataError(
            f"cannot read {contents.unread[0][:80]!r}. "
            "Write a key and its numbers on each line, as in: coef 0.6 0.8"
        )
    return contents


def _rows(text: str, suffix: str) -> list[list[str]]:
    """The cells, if the file's name or its first row says that it has any."""
    is_named = suffix in (".csv", ".tsv")
    separator = "\t" if suffix == ".tsv" and "\t" in text else find_separator(text)
    if separator == " " or summaries.R_TABLE.search(text):
        return []
    rows = [[cell.strip() for cell in row] for _, row in numbered_rows(text, separator, strict=is_named)]
    return rows if is_named or (rows and len(rows[0]) > 1 and is_header(rows[0])) else []


def _judge(contents: Contents, design: Design, terms: Terms, from_r: bool) -> JudgedFile:
    cells: dict[str, list[str]] = {}
    unknown: dict[str, Floats] = {}
    for given in contents.given:
        key = meaning(given.name)
        if key in NORMAL_TESTS:
            raise DataError(
                f"{given.name} belongs to a robust or generalised fit, and least squares has t tests"
            )
        if key is None:
            unknown[given.name] = np.array([])
        elif key in UNJUDGED:
            contents.unjudged.append(given.name)
        elif cells.setdefault(key, found := _arranged(given, key, contents, design, terms)) != found:
            raise DataError(f"{key} is given twice, with different numbers")
    if not any(key in KINDS for key in cells):
        raise DataError(f"it holds no quantity that is understood. The keys are: {', '.join(KINDS)}")
    values, rounding = _numbers(cells, from_r)
    answer = Answer({key: values[key] for key in KINDS if key in values} | unknown, rounding=rounding)
    trial = Trial(design, answer)
    # Another solution for aliased columns has other standard errors, for which there is no reference.
    unsettled = [key for key in cells if trial.aliasing and key != "coef" and _per(key) in ("column", "pair")]
    if unsettled:
        trial = Trial(design, answer.without(unsettled))
    derived = tuple(
        judge_derived(trial, key, cells[key], values[key], rounding[key])
        for key in cells
        if key not in KINDS and key not in unsettled
    )
    return JudgedFile(judge([trial]), derived, tuple(_findings(contents, derived, unsettled)))


def _per(key: str) -> str:
    return KINDS[key].per if key in KINDS else "column" if is_per_column(key) else "fit"


def _arranged(given: Given, key: str, contents: Contents, design: Design, terms: Terms) -> list[str]:
    """The cells in the model's order, with an empty one for what was rightly left out."""
    cells, per = given.cells, _per(key)
    if odd := [cell for cell in cells if not (cell in STARS if key == "stars" else _is_double(cell))]:
        raise DataError(f"{odd[0]!r} in {given.name} is not a number such as -1234.5 or 1.2e-06")
    wanted = {"fit": 1, "column": design.p, "row": design.n, "pair": design.p**2}[per]
    labels = given.labels or (contents.terms if per in ("column", "pair") else [])
    if key == "vif" and len(labels) == len(cells) + 1:
        labels = [label for label in labels if terms.find(label) != 0]
    if per == "fit" and contents.has_table and len(set(cells)) == 1:  # repeated down a column
        return cells[:1]
    if per == "row" and len(labels) == len(cells) == wanted:
        places = row_places(labels, design.row_names)
    elif per == "column" and cells and len(labels) == len(cells):
        aliased = np.flatnonzero(~Reference(design).kept).tolist()
        optional = {"stars": range(design.p), "vif": [*aliased, *[0] * design.intercept]}.get(key, aliased)
        places = terms.places(labels, optional)
    elif per == "pair" and len(labels) ** 2 == len(cells) == wanted:
        columns = terms.places(labels)
        places = [row * design.p + column for row in columns for column in columns]
    elif labels and per in ("column", "pair") and len(cells) == wanted:
        raise DataError(
            f"{given.name} has {len(cells)} values for the {len(labels)} labels {listing(labels, 9)}"
        )
    elif len(cells) == wanted or (key == "vif" and design.intercept and len(cells) == wanted - 1):
        return [""] * (wanted - len(cells)) + cells
    else:
        raise DataError(
            f"it has {len(cells)} values of {given.name}, but this model has {wanted}. "
            f"Its terms are {', '.join(design.terms)}, on {design.n} rows"
        )
    placed = dict(zip(places, cells, strict=True))
    return [placed.get(place, "") for place in range(wanted)]


def _is_double(cell: str) -> bool:
    return is_number(cell) and not np.isinf(value_and_rounding(cell)).any()


def _numbers(cells: dict[str, list[str]], from_r: bool) -> tuple[dict[str, Floats], dict[str, Floats]]:
    """Each value, and how far from it the number that was printed may lie."""
    values, rounding = {}, {}
    for key, texts in cells.items():
        values[key], rounding[key] = np.array([_interval(text) for text in texts]).T
        if from_r and key != "stars":
            rounding[key] *= ROUNDED_TWICE
    if from_r and "t" in cells:
        rounding["t"] = np.maximum(rounding["t"], [R_T_ROUNDING * ("e" in text) for text in cells["t"]])
    together = [key for key in QUARTILES if key in cells]  # R rounds these to the place of the largest
    rounding |= dict.fromkeys(together, np.array([max((rounding[key][0] for key in together), default=0)]))
    return values, rounding


def _interval(cell: str) -> tuple[float, float]:
    if cell not in STARS:
        return value_and_rounding(cell)
    low, high = STARS[cell]
    return (low + high) / 2, (high - low) / 2


def _findings(contents: Contents, derived: tuple[Derived, ...], unsettled: list[str]) -> Iterator[Finding]:
    for each in derived:
        if each.verdict != "accurate":
            where = f" for {each.label}" if each.label else ""
            what = "the p-value" if each.key == "stars" else "it"
            message = f"You give {each.key}{where} as {each.printed}, but {what} is {each.exact:.12g}."
            yield Finding("derived", (each.key,), message)
    if unsettled:
        message = f"For this choice among aliased columns, {listing(unsettled)} could not be judged."
        yield Finding("unread", tuple(unsettled), message)
    doubtful = [line for line in contents.unread if re.search(r"\d", line) or key_of(line.partition(":")[0])]
    if doubtful:
        lines = listing([repr(line[:80]) for line in doubtful], most=10)
        yield Finding("unread", (), f"This was not understood, so it was not judged: {lines}.")
    titles = [repr(line[:80]) for line in set(contents.unread).difference(doubtful)]
    if rest := [*contents.unjudged, *sorted(titles)]:
        yield Finding(
            "not-judged", (), f"The file also has {listing(rest, most=20)}, which olsproof does not judge."
        )
