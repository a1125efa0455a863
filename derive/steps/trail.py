"""A run of rewrites from one expression, before it is checked and written out."""

from dataclasses import dataclass
from typing import Optional

from derive.expression.base import Expr
from derive.rules.facts import size
from derive.rules.rule import Rule
from derive.rules.terms import tidy

UNSPOKEN = frozenset({"entry", "reorder", "write-out-power"})  # too slight for a line of their own
SYMBOLS_PER_LINE = 20  # reading this many symbols costs as much as reading one more line


@dataclass(frozen=True, slots=True, eq=False)
class Trail:
    expr: Expr
    rule: Rule | None = None  # that made it from the one before
    before: Optional["Trail"] = None
    cost: float = 0

    @classmethod
    def start(cls, expr: Expr) -> "Trail":
        return cls(tidy(expr))

    def then(self, rule: Rule, expr: Expr) -> "Trail":
        spoken = rule.name not in UNSPOKEN and rule is not self.rule
        return Trail(expr, rule, self, self.cost + spoken * (1 + size(expr) / SYMBOLS_PER_LINE))

    def links(self) -> list[tuple[Expr, Rule, Expr]]:
        """Return each expression with the rule used on it and the result, from the first on."""
        links, trail = [], self
        while trail.before is not None and trail.rule is not None:
            links.append((trail.before.expr, trail.rule, trail.expr))
            trail = trail.before
        return links[::-1]
