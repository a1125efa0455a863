"""The names in force at one point of a document, and the reading and judging of text with them."""

import re
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import lru_cache

from derive.errors import IllFormed, NotationError
from derive.expression.base import Expr
from derive.expression.equation import Equation
from derive.expression.traverse import reach
from derive.model.model import Model, Notation
from derive.notation.context import Context
from derive.notation.errors import UnknownName
from derive.notation.reader import link_between, read_expression
from verify.algebra.allowance import GIVING_UP, JUDGING, READING, TESTING, Allowance
from verify.algebra.marks import Status
from verify.claims.judge import judge
from verify.claims.readings import Chooser
from verify.claims.verdicts import Tested, Undecided, Verdict
from verify.designs.trials import TRIALS

Change = Callable[[Context], Context]

judged = lru_cache(maxsize=4096)(judge)  # a class repeats itself, and so does `notation auto`


@dataclass(frozen=True)
class Trial:
    """An equation with its verdict, or the error that stopped the reading."""

    equation: Equation | None = None
    verdict: Verdict | None = None
    error: NotationError | None = None

    @property
    def status(self) -> Status:
        if self.verdict is not None:
            return self.verdict.name  # type: ignore[return-value]
        return "ill-formed" if isinstance(self.error, IllFormed) else "unreadable"

    @property
    def holds(self) -> bool:
        return self.verdict is not None and self.verdict.holds

    @property
    def is_false(self) -> bool:
        return self.status in ("refuted", "ill-formed")

    @property
    def unknown(self) -> str | None:
        return self.error.name if isinstance(self.error, UnknownName) else None

    @property
    def message(self) -> str:
        if self.verdict is not None:
            return self.verdict.message
        assert self.error is not None
        problem = self.error.problem
        first = problem[:1].upper() if re.match(r"[a-z]{2}|a ", problem) else problem[:1]
        return f"{first}{problem[1:]}. {self.error.hint}".strip()


@dataclass(frozen=True)
class Names:
    context: Context
    seed: int = 0
    allowance: Allowance = field(default_factory=Allowance, compare=False)  # the file's, shared by every copy
    chooser: Chooser = field(default_factory=Chooser, compare=False)  # likewise
    changes: tuple[Change, ...] = ()  # the document's own, so that they can be made again under another model
    stand_ins: tuple[tuple[re.Pattern[str], str], ...] = ()  # for labels that the reader cannot bind

    @property
    def model(self) -> Model:
        return self.context.model

    def changed(self, change: Change) -> "Names":
        self.allowance.spend(READING)
        return replace(self, context=change(self.context), changes=(*self.changes, change))

    def defined(self, left: str, right: str | Expr) -> "Names":
        value = self.spelt(right) if isinstance(right, str) else right
        return self.changed(lambda context: context.define(left, value))

    def declared(self, name: str, shape: str) -> "Names":
        return self.changed(lambda context: context.declare(name, shape))

    def with_stand_in(self, pattern: str, text: str) -> "Names":
        return replace(self, stand_ins=((re.compile(pattern), f"({self.spelt(text)})"), *self.stand_ins))

    def under(self, model: Model) -> "Names":
        """Return the document's names in another model, less those that make no sense there."""
        names = replace(self, context=replace(self.context, model=model, bindings=()), changes=())
        for change in self.changes:
            with suppress(NotationError):
                names = names.changed(change)
        return names

    def written_in(self, notation: Notation) -> "Names":
        return replace(self, context=self.context.with_notation(notation))

    def spelt(self, text: str) -> str:
        """Return the text as the reader is to get it. All that is read comes through here, and pays."""
        self.allowance.spend(READING + len(text))
        for pattern, meaning in self.stand_ins:
            text = pattern.sub(meaning.replace("\\", "\\\\"), text)
        return text

    def expression(self, text: str) -> Expr:
        return read_expression(self.spelt(text), self.context)

    def value(self, text: str) -> Expr | None:
        try:
            return self.expression(text)
        except NotationError:
            return None

    def equation(self, left: str, right: str) -> Equation:
        return self.chooser.meant(link_between(self.spelt(left), self.spelt(right), self.context)).equation

    def tried(self, equation: Equation, model: Model | None = None) -> Trial:
        self.allowance.spend(JUDGING + len(set(reach(*equation.sides))))
        verdict = judged(equation, model or self.model, self.seed)
        self.allowance.spend(_surcharge(verdict, model or self.model))
        return Trial(equation, verdict)


def _surcharge(verdict: Verdict, model: Model) -> int:
    match verdict:
        case Tested(designs):  # with no givens to fail, a short count means that the work ran out
            return GIVING_UP if designs < TRIALS and not model.givens else TESTING
        case Undecided(reason):
            return GIVING_UP if "limit on work" in reason else TESTING
    return 0
