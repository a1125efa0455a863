"""Read numbers that a program printed, keeping how many digits each was given to."""

import json
import re
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from decimal import Decimal
from typing import Any

import numpy as np

from verify.code.quantities import LABELS, key_of
from verify.code.targets.answer import MAX_PRINTED, Answer

NUMBER = re.compile(r"<?[-+]?(\d+\.?\d*|\.\d+)([eEdD][-+]?\d{1,4})?")  # D is Fortran's exponent letter
NO_NUMBER = re.compile(r"[-+]?(na|nan|inf|infinity|null|none)", re.IGNORECASE)
SEPARATORS = re.compile(r"[\s,;:=\[\]]+")
INVISIBLE = re.compile(r"[\u00ad\u200b-\u200f\u2060\ufeff]|\x1b\[[\d;]*m")  # the last is a terminal's colour


def is_number(token: str) -> bool:
    return bool(NUMBER.fullmatch(token) or NO_NUMBER.fullmatch(token))


def value_and_rounding(token: str) -> tuple[float, float]:
    """A printed number, and how far from it the number behind it may lie.

    >>> value_and_rounding("37.23"), value_and_rounding("1.2e3"), value_and_rounding("<2e-16")
    ((37.23, 0.005), (1200.0, 50.0), (1e-16, 1e-16))
    """
    if not NUMBER.fullmatch(token):
        return np.nan, 0
    number = Decimal(token.lstrip("<").lower().replace("d", "e"))
    if token.startswith("<"):
        return float(number) / 2, float(number) / 2
    return float(number), float(Decimal("0.5").scaleb(int(number.as_tuple().exponent)))


def tidy(text: str) -> str:
    """Undo what word processors, web pages and terminals do to spaces and minus signs."""
    text = re.sub(r"[^\S\t\n\r]", " ", INVISIBLE.sub("", text))
    return re.sub(r"< +", "<", re.sub("[\u2010-\u2013\u2212]", "-", text))


def answer_from(tokens: Mapping[str, Sequence[str]], stray: str = "") -> Answer:
    """A program is judged on what it can compute, so digits that it did not print count as lost."""
    returned = {
        name: np.array([value_and_rounding(each)[0] for each in texts]) for name, texts in tokens.items()
    }
    return Answer(returned, printed=stray.strip()[:MAX_PRINTED])


def read_printed(text: str) -> Answer:
    """Read JSON, or lines that each hold a key and its numbers. Numbers with no key are coefficients.

    >>> read_printed("coef 0.6 0.8\\nfitting now\\nr2: 0.64").returned
    {'coef': array([0.6, 0.8]), 'r2': array([0.64])}
    """
    start = re.search(r"^\s*\{", text, re.MULTILINE) if "{" in text else None
    if start:
        try:
            content, length = json.JSONDecoder(parse_float=str, parse_int=str, parse_constant=str).raw_decode(
                text[start.end() - 1 :]
            )
        except (json.JSONDecodeError, RecursionError):
            return Answer(printed=text[:MAX_PRINTED])
        stray = text[: start.start()] + text[start.end() - 1 + length :]
        return answer_from({name: list(flattened(value)) for name, value in content.items()}, stray)
    return _read_lines(text)


def flattened(value: Any) -> Iterator[str]:
    if isinstance(value, list | dict):
        for each in value.values() if isinstance(value, dict) else value:
            yield from flattened(each)
    else:
        yield tidy(str(value).strip())


def _read_lines(text: str) -> Answer:
    tokens: dict[str, list[str]] = defaultdict(list)
    stray, name = [], "coef"
    for line in tidy(text).splitlines():
        words = [word.strip("\"'") for word in SEPARATORS.split(line.partition("#")[0]) if word]
        if not words or words[0] in LABELS:
            continue
        first = next((k for k, word in enumerate(words) if is_number(word)), len(words))
        if not all(map(is_number, words[first:])) or (first == len(words) and not key_of(line)):
            stray.append(line)
        else:
            name = " ".join(words[:first]) or name  # numbers alone go on from the line above
            tokens[name] += words[first:]
    return answer_from(tokens, "\n".join(stray))
