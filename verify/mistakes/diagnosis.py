"""Naming the mistake behind a false line. One is named only if it really leads to that line."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import lru_cache
from itertools import islice, takewhile

from derive.expression.base import Expr
from derive.expression.build import is_zero
from derive.expression.equation import Equation
from derive.expression.nodes import Expectation, Gradient, Inverse, Number, Transpose, Variance
from derive.expression.shapes import Index
from derive.mistakes.book import BROAD, TELLING
from derive.mistakes.confusions import CONFUSIONS, MISCOUNTS
from derive.mistakes.copying import COPYING
from derive.mistakes.expanding import SHARING
from derive.mistakes.matrices import MATRICES
from derive.mistakes.mistake import Mistake, Slip
from derive.model.model import Model
from derive.rules.apply import rewrite_all, rewrites
from derive.rules.entries import with_subscripts
from derive.rules.rule import Rewrite
from derive.rules.terms import split, tidy
from verify.claims.spot_checks import WORK, SpotChecker
from verify.mistakes.conditions import SPECIAL, SYMMETRY, USUAL, MissingAssumption
from verify.mistakes.mends import is_confirmed, worth_saying

MAX_REWRITES = 60  # of one side by one rule
MAX_NODES = 400  # in a line that is diagnosed
NOT_GIVEN = "This was not given, and it does not hold in general."


@dataclass(frozen=True)
class Diagnosis(Mistake):
    meant: Equation | None = None  # the line with the mistake undone

    @classmethod
    def of(cls, mistake: Mistake, meant: Equation | None = None) -> "Diagnosis":
        return cls(mistake.name, mistake.sentence, mistake.kind, meant)


def diagnose(
    before: Expr, after: Expr, model: Model, distinct: frozenset[frozenset[Index]] = frozenset()
) -> Diagnosis | None:
    """Explain the false link before = after.

    A slip explains it if committing it on `before` gives `after`, or undoing it in `after` gives `before`.
    """
    if before.shape != after.shape or sum(1 for side in (before, after) for _ in side.walk()) > MAX_NODES:
        return None
    search = _Search(Equation(before, after, distinct), model, SpotChecker())
    if search.checker.agrees(search.link, model):
        return None
    attempts = takewhile(lambda _: search.checker.work() < WORK, search.explanations())
    return next(filter(None, attempts), None)


def variants(expr: Expr, slip: Slip, rewrite: Rewrite | None, model: Model) -> list[Expr]:
    """Return the rewrite made at each one place, and then at every place, where a person might write it."""
    if rewrite is None:
        return []
    found = list(islice(rewrites(expr, slip.rule(rewrite), model), MAX_REWRITES))
    if len(found) > 1 and (everywhere := rewrite_all(expr, slip.rule(rewrite), model)) not in found:
        found.append(everywhere)
    return [variant for variant in found if _oddities(variant) <= _oddities(tidy(expr))]


@lru_cache(maxsize=4096)
def _oddities(expr: Expr) -> int:
    """Count parts such as (2X)', (-X'X)^-1 and the gradient of 1."""
    match expr:
        case Transpose(operand) | Inverse(operand):
            odd = split(operand).coefficient != 1
        case Gradient(operand) | Expectation(operand) | Variance(operand):
            odd = isinstance(operand, Number)
        case _:
            odd = False
    return odd + sum(map(_oddities, expr.args))


@dataclass(frozen=True)
class _Search:
    link: Equation
    model: Model
    checker: SpotChecker

    def holds(self, left: Expr, right: Expr) -> bool:
        return is_confirmed(Equation(left, right, self.link.distinct), self.model, self.checker)

    def explanations(self) -> Iterator[Diagnosis | None]:
        """Try the most convincing first. A slip seen in the line itself beats one imagined before it."""
        to_zero = is_zero(self.link.right)  # many faulty expansions come to 0 by accident
        yield from map(self.assumed, USUAL)
        for slip in TELLING:
            yield self.undone(slip)
            if slip.undo is None or slip in SHARING:
                yield None if to_zero and slip in SHARING else self.committed(slip)
        yield from (self.committed(slip) for slip in (*MATRICES, *COPYING, *MISCOUNTS) if slip.undo)
        yield from map(self.assumed, SPECIAL)
        yield from (explain(slip) for slip in BROAD for explain in (self.undone, self.committed))
        yield from map(self.committed, (*CONFUSIONS, *(SHARING if to_zero else ())))

    def assumed(self, condition: MissingAssumption) -> Diagnosis | None:
        met = condition.met_by(self.link, self.model, self.checker)
        if met is None:
            return None
        return Diagnosis.of(replace(condition, sentence=NOT_GIVEN) if met.restates(self.link) else condition)

    def undone(self, slip: Slip) -> Diagnosis | None:
        for mended in variants(self.link.right, slip, slip.undo, self.model):
            if self.holds(self.link.left, mended):
                return Diagnosis.of(slip, self.equation(self.link.left, mended))
        return None

    def committed(self, slip: Slip) -> Diagnosis | None:
        for faulty in variants(self.link.left, slip, slip.commit, self.model):
            if self.holds(faulty, self.link.right):
                mends_the_left = slip.undo is slip.commit
                return Diagnosis.of(slip, self.equation(faulty, self.link.right) if mends_the_left else None)
        return None

    def equation(self, left: Expr, right: Expr) -> Equation | None:
        mend = Equation(left, right, self.link.distinct)
        return worth_saying(mend.map(lambda side: with_subscripts(side, self.model)))


def true_under(equation: Equation, model: Model, special: bool) -> str | Equation | None:
    """Return one more assumption under which a false claim holds. `special` allows cases such as β = 0."""
    checker, conditions = SpotChecker(), (*USUAL, *SPECIAL) if special else (*USUAL, SYMMETRY)
    met = next(filter(None, (each.met_by(equation, model, checker) for each in conditions)), None)
    return None if met is None or met.restates(equation) else met.assumption
