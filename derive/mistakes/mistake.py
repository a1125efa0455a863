"""How a known mistake is written: as a faulty rule that commits it, one that undoes it, or both."""

from collections.abc import Iterable
from dataclasses import replace
from functools import partial
from typing import Any

from derive.expression.base import Expr
from derive.model.model import Model
from derive.rules.rule import Rule
from derive.rules.scalars import cancelled
from derive.rules.writing import RuleFunction, written

# What `--hints` may say without giving the answer away.
TRANSPOSES = "a transpose"
INVERSES = "an inverse"
ORDER = "the order of a product"
EXPANDING = "multiplying out"
SIGNS = "a sign"
FACTORS = "a factor or a power"
TERMS = "a term"
MOMENTS = "the rules for means and variances"
TRACES = "the rules for traces"
SUMS = "the rules for sums"
COUNTS = "counting cases and coefficients"
SYMBOLS = "one quantity taken for another"
ASSUMING = "an assumption that was not given"
SHAPES = "the shapes of the matrices"

# Costs. A slip that is seen in the wrong line itself beats one that is imagined in the line before it.
LIKELY, IMAGINED, SPECIAL_CASE, BROAD, FAR_FETCHED = range(5)

Ways = str | RuleFunction | tuple[str | RuleFunction, ...]
SAME = "the mistake undoes itself"


class FaultyRules(list[Rule]):
    """The mistakes of one subject. Of equally costly ones that explain a line, the first names it."""

    def __init__(self, **shared: Any) -> None:
        self.shared = shared

    def __call__(
        self, name: str, sentence: str, hint: str, commit: Ways = (), undo: Ways = (), **fields: Any
    ) -> None:
        def faulty(ways: Ways) -> Rule:
            rule = written(name, sentence, *(ways if isinstance(ways, tuple) else (ways,)), hint=hint)
            return replace(rule, rewrite=partial(_with_new_factors_cancelled, rule))

        fields = {"cost": IMAGINED if undo else LIKELY, **self.shared, **fields}
        forwards, undoing_cost = faulty(commit), BROAD if fields["cost"] == BROAD else LIKELY
        backwards = replace(forwards if undo == SAME else faulty(undo), cost=undoing_cost)
        self.append(replace(forwards, undo=backwards, **fields))


def _with_new_factors_cancelled(rule: Rule, node: Expr, model: Model) -> Iterable[Expr]:
    results = rule.rewrite(node, model)
    return map(cancelled, results) if cancelled(node) == node else results
