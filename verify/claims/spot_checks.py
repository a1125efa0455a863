"""A quick test of whether two expressions are equal, for searches that ask it many times."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from functools import lru_cache
from itertools import islice

from derive.expression.base import Expr
from derive.expression.equation import Equation
from derive.expression.shapes import Index
from derive.model.model import Model
from verify.claims.comparison import Sides, compare, compare_at, require_evaluable
from verify.designs.design import Design
from verify.designs.sizes import floors_of
from verify.designs.trials import trial_designs
from verify.evaluation.errors import Budget, Undecidable
from verify.evaluation.numbers import Value
from verify.evaluation.scope import Scope

WORK = 100_000
AGREEING, TRIED = 3, 8  # designs
MAX_KEPT = 20_000  # units of work whose values a design remembers


def same_value(
    a: Expr,
    b: Expr,
    model: Model,
    distinct: frozenset[frozenset[Index]] = frozenset(),
    budget: Budget | None = None,
) -> bool:
    """Whether both have a value, and the same one, on three random designs. That is evidence, not proof.

    A search can share one budget among its calls. Once that is spent, the answer is no.
    """
    if a.shape != b.shape:
        return False
    equation, agreed, budget = Equation(a, b, distinct), 0, budget or Budget(WORK)
    try:
        require_evaluable(equation)
        for design in islice(trial_designs(model, floors_of(model, equation), 0), TRIED):
            with _memory(design).charging(budget) as scope:
                outcomes = (outcome for outcome in compare(equation, scope, 3) if isinstance(outcome, Sides))
                first = next(outcomes, None)
                if first is not None and not (first.equal and all(outcome.equal for outcome in outcomes)):
                    return False
            agreed += first is not None
            if agreed == AGREEING:
                return True
    except Undecidable:
        pass
    return False


def probe(expressions: Sequence[Expr], model: Model) -> list[Value | None]:
    """Return their values on one random design, or None for each that has none there.

    Free indices take different places as far as their sizes allow.
    """
    whole = [Equation(expr, expr) for expr in expressions]
    try:
        design = next(trial_designs(model, floors_of(model, *whole), 0), None)
    except Undecidable:
        design = None
    if design is None:
        return [None] * len(whole)
    indices = sorted({index for each in whole for index in each.free_indices}, key=lambda index: index.name)
    places = {index: (1 + k) % design.size(index.size) for k, index in enumerate(indices)}
    return [_probed(each, design, places) for each in whole]


def _probed(equation: Equation, design: Design, places: dict[Index, int]) -> Value | None:
    try:
        require_evaluable(equation)
        with _memory(design).charging(Budget(WORK)) as scope:
            outcome = compare_at(equation, scope, places)
    except Undecidable:
        return None
    return outcome.left if isinstance(outcome, Sides) else None


class _Memory:
    """A design's scope, kept between calls because a search meets the same subexpressions again."""

    def __init__(self, design: Design) -> None:
        self.kept, self.spent = Scope(design, Budget(0)), 0

    @contextmanager
    def charging(self, budget: Budget) -> Iterator[Scope]:
        if self.spent > MAX_KEPT:
            self.kept, self.spent = Scope(self.kept.design, Budget(0)), 0
        self.kept.budget.left = budget.left
        try:
            yield self.kept
        finally:
            self.spent += budget.left - self.kept.budget.left
            budget.left = self.kept.budget.left


_memory = lru_cache(maxsize=24)(_Memory)
