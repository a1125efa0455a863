"""A quick test of whether two expressions are equal, for searches that ask it many times."""

from collections.abc import Sequence
from functools import lru_cache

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


def same_value(a: Expr, b: Expr, model: Model, distinct: frozenset[frozenset[Index]] = frozenset()) -> bool:
    """Whether both have a value, and the same one, on three random designs. That is evidence, not proof."""
    if a.shape != b.shape:
        return False
    equation, agreed = Equation(a, b, distinct), 0
    try:
        require_evaluable(equation)
        for _, design in zip(range(TRIED), trial_designs(model, floors_of(model, equation), 0), strict=False):
            outcomes = [
                o.equal for o in compare(equation, _memory(design).scope(), 3) if isinstance(o, Sides)
            ]
            if not all(outcomes):
                return False
            agreed += bool(outcomes)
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
        outcome = compare_at(equation, _memory(design).scope(), places)
    except Undecidable:
        return None
    return outcome.left if isinstance(outcome, Sides) else None


class _Memory:
    """A design's scope, kept between calls because a search meets the same subexpressions again."""

    def __init__(self, design: Design) -> None:
        self.kept, self.spent = Scope(design, Budget(WORK)), 0

    def scope(self) -> Scope:
        self.spent += WORK - self.kept.budget.left
        self.kept.budget.left = WORK
        if self.spent > MAX_KEPT:
            self.kept, self.spent = Scope(self.kept.design, Budget(WORK)), 0
        return self.kept


_memory = lru_cache(maxsize=24)(_Memory)
