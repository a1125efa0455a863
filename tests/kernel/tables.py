"""Reading claims.txt and obligations.txt."""

from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import pytest

from derive.notation.context import read_context
from derive.notation.reader import read_equation, read_expression


@dataclass
class Row:
    lines: list[str]
    kind: str
    text: str
    note: str

    @cached_property
    def context(self):
        return read_context(self.lines)

    @cached_property
    def claim(self):
        return read_equation(self.text, self.context)

    @cached_property
    def expressions(self):
        return [read_expression(text, self.context) for text in (self.text, self.note) if text]


def rows(name):
    lines = []
    for line in Path(__file__).with_name(name).read_text(encoding="utf-8").splitlines():
        if line.startswith("["):
            lines = line[1:-1].split("; ")
        elif line and not line.startswith("#"):
            kind, rest = line.split(maxsplit=1)
            text, _, note = rest.partition(" :: ")
            yield Row(lines, kind, text, note)


def each_of(chosen):
    return pytest.mark.parametrize("row", list(chosen), ids=lambda row: row.text)


CLAIMS, CONDITIONS = list(rows("claims.txt")), list(rows("obligations.txt"))
