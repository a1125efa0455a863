"""The lecturer's TOML file, and each student's variant of it."""

import re
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import MISSING, dataclass, fields
from fractions import Fraction
from pathlib import Path
from random import Random
from typing import Any

from derive.errors import NotationError
from derive.notation.context import read_context
from derive.toml_files import BACKSLASHES, SWALLOWED, read_toml
from derive.wording import did_you_mean
from olsproof.course.kinds.chains import FindError, Gaps
from olsproof.course.kinds.code import WriteCode
from olsproof.course.kinds.compute import Compute
from olsproof.course.kinds.derivation import Derive
from olsproof.course.kinds.question import BadKey, Facts, Question, Variant, reference
from olsproof.document.formats import RENDERERS
from olsproof.errors import UsageError

VERSION = 1
MOST_QUESTIONS, MOST_MARKS = 50, 1000
KINDS = {kind.kind: kind for kind in (Derive, Gaps, FindError, Compute, WriteCode)}
TEXTS = tuple[str, ...]


@dataclass(frozen=True)
class Drawn:
    question: Question
    number: int
    variant: Variant

    @property
    def reference(self) -> str:
        return reference(self.question.name, self.number, self.variant.statement)

    @property
    def facts(self) -> Facts:
        return {"kind": self.question.kind, "number": self.number, **self.variant.facts}


@dataclass(frozen=True, kw_only=True)
class Sheet:
    path: Path
    questions: tuple[Question, ...]
    title: str
    seed: int
    text: str = ""
    format: str = "tex"
    context: TEXTS = ()
    catalogues: TEXTS = ()

    @property
    def marks(self) -> Fraction:
        return sum((question.marks for question in self.questions), Fraction(0))

    def draw(self, student: str, number: int) -> Drawn:
        """Only the seed, the id and this question go in. A text seeds `Random` alike in every process."""
        question = self.questions[number - 1]
        with _reading(self.path, question.name):
            return Drawn(question, number, question.draw(Random(f"{self.seed}/{question.name}/{student}")))


def read_sheet(path: Path) -> Sheet:
    table = read_toml(path, UsageError)
    with _reading(path):
        version, tables = table.pop("version", None), table.pop("question", None)
        if type(version) is not int or version != VERSION:
            raise BadKey("version", f"this release reads sheets that start with version = {VERSION}")
        if not isinstance(tables, dict) or not 0 < len(tables) <= MOST_QUESTIONS:
            raise BadKey("question", f"give 1 to {MOST_QUESTIONS}, each under a name: [question.my-name]")
        settings = _settings(Sheet, table, ("path", "questions"))
        if not settings["title"].strip():
            raise BadKey("title", "it is empty")
        if settings.get("format", "tex") not in RENDERERS:
            raise BadKey("format", f"choose from {', '.join(RENDERERS)}")
        settings["catalogues"] = tuple(str(path.parent / name) for name in settings.get("catalogues", ()))
        _check_context(settings.get("context", ()))
    questions = tuple(_question(path, name, each, settings) for name, each in tables.items())
    return Sheet(path=path, questions=questions, **settings)


@contextmanager
def _reading(path: Path, question: str = "") -> Iterator[None]:
    try:
        yield
    except BadKey as error:
        raise UsageError(f"{path.name}, {f'[question.{question}], ' * bool(question)}{error}") from None


def _question(path: Path, name: str, table: Any, sheet: Mapping[str, Any]) -> Question:
    with _reading(path, name):
        if (
            not isinstance(table, dict)
            or not re.fullmatch(r"[A-Za-z][\w-]*", name)
            or name.lower() == "total"
        ):
            raise BadKey("name", "a question is a table whose name starts with a letter, and is not total")
        kind = KINDS.get(str(table.pop("kind", "")))
        if kind is None:
            raise BadKey("kind", f"choose from {', '.join(KINDS)}")
        settings = _settings(kind, table, ("name", "catalogues"))
        if not settings["marks"]:
            raise BadKey("marks", "it must be above 0")
        settings["context"] = (*sheet.get("context", ()), *settings.get("context", ()))
        _check_context(settings["context"])
        if hasattr(kind, "catalogues"):
            settings["catalogues"] = sheet["catalogues"]
        return kind(name=name, **settings)


def _check_context(lines: TEXTS) -> None:
    try:
        read_context(lines)
    except NotationError as error:
        raise BadKey("context", str(error)) from None


def _settings(kind: type, table: Mapping[str, Any], supplied: TEXTS) -> dict[str, Any]:
    """Check a table against the fields of the dataclass that it describes."""
    known = {field.name: field for field in fields(kind) if field.name not in supplied}
    for key in table:
        if key not in known:
            hint = did_you_mean(key, known) or f"The keys are {', '.join(known)}."
            raise BadKey(key, f"there is no such key. {hint}")
    for key, field in known.items():
        if field.default is MISSING and key not in table:
            raise BadKey(key, "it is missing")
    return {key: _value(key, value, known[key].type) for key, value in table.items()}


def _value(key: str, value: Any, wanted: Any) -> Any:
    if wanted is int:
        least = 0 if key == "seed" else 1
        if type(value) is not int or value < least:
            raise BadKey(key, f"it must be a whole number from {least}, with no quotes")
        return value
    if wanted is Fraction:
        if type(value) not in (int, float) or not 0 <= value <= MOST_MARKS:
            raise BadKey(key, f"it must be a number from 0 to {MOST_MARKS}, with no quotes")
        return Fraction(str(value))
    texts = value if wanted == TEXTS and isinstance(value, list) else [value]
    if not all(isinstance(text, str) for text in texts):
        raise BadKey(key, f"it must be {'a list of texts' if wanted == TEXTS else 'text'} in quotes")
    if any(map(SWALLOWED.search, texts)):
        raise BadKey(key, f"a LaTeX command lost its backslash. {BACKSLASHES}")
    return tuple(texts) if wanted == TEXTS else value
