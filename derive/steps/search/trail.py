"""A run of rewrites from one expression, before it is checked and written out, and what it costs to read."""

from dataclasses import dataclass
from typing import Optional

from derive.expression.base import Expr
from derive.expression.nodes import Add
from derive.rules.properties import size
from derive.rules.rule import Rule
from derive.rules.terms import memoized, tidy

SYMBOLS_PER_LINE = 20  # reading this many symbols costs as much as reading one more line
EASY_TERMS = 4  # each further term of a sum costs more than the one before


@memoized
def most_terms(expr: Expr) -> int:
    return max([len(expr.terms) if isinstance(expr, Add) else 1, *map(most_terms, expr.args)])


def line_cost(expr: Expr) -> float:
    return 1 + size(expr) / SYMBOLS_PER_LINE + 0.3 * max(0, most_terms(expr) - EASY_TERMS) ** 2


@dataclass(frozen=True, slots=True, eq=False)
class Trail:
    expr: Expr
    rule: Rule | None = None  # that made it from the one before
    before: Optional["Trail"] = None
    cost: float = 0

    @classmethod
    def start(cls, expr: Expr) -> "Trail":
        return cls(tidy(expr))

    def then(self, rule: Rule, expr: Expr, surcharge: float = 0) -> "Trail":
        share = 0 if rule is self.rule else rule.cost
        return Trail(expr, rule, self, self.cost + share * line_cost(expr) + surcharge)

    def links(self) -> list[tuple[Expr, Rule, Expr]]:
        """Return each expression with the rule used on it and the result, from the first on."""
        links, trail = [], self
        while trail.before is not None and trail.rule is not None:
            links.append((trail.before.expr, trail.rule, trail.expr))
            trail = trail.before
        return links[::-1]
