"""A run of rewrites from one expression, before it is checked and written out, and what it costs to read."""

from dataclasses import dataclass
from typing import Optional

from derive.expression.base import Expr
from derive.expression.nodes import Add
from derive.rules.facts import size
from derive.rules.rule import Rule
from derive.rules.terms import remembered, tidy

# Too slight to be given as a reason.
UNSPOKEN = frozenset({"entry", "reorder", "write-out-power"})
# These share the line of whatever came before them.
AFTERTHOUGHTS = frozenset(
    {
        "transpose-product",
        "transpose-symmetric",
        "transpose-inverse",
        "symmetric",
    }
    | {"drop-brackets", "trace-identity", "trace-constant", "count-ones", "cancel", "sum-constant"}
)
SYMBOLS_PER_LINE = 20  # reading this many symbols costs as much as reading one more line
EASY_TERMS = 4  # each further term of a sum costs more than the one before


@remembered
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
        if rule.name in UNSPOKEN or rule is self.rule:
            share = 0.0
        elif rule.name in AFTERTHOUGHTS:
            share = 0.15
        else:
            share = 0.6 if rule.name in ("unfold", "fold") else 1
        return Trail(expr, rule, self, self.cost + share * line_cost(expr) + surcharge)

    def links(self) -> list[tuple[Expr, Rule, Expr]]:
        """Return each expression with the rule used on it and the result, from the first on."""
        links, trail = [], self
        while trail.before is not None and trail.rule is not None:
            links.append((trail.before.expr, trail.rule, trail.expr))
            trail = trail.before
        return links[::-1]
