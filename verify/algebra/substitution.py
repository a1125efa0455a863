"""Putting one expression for another, and asking what an expression depends on."""

from collections.abc import Mapping

from derive.expression import traverse
from derive.expression.base import Expr
from derive.expression.equation import Equation
from derive.expression.nodes import Named
from derive.expression.traverse import reach

Values = Mapping[Expr, Expr]


def substituted(equation: Equation, values: Values, inside_names: bool = True) -> Equation:
    """Replace on both sides at once. A name whose definition changes is written out."""
    return equation.map(lambda side: traverse.substituted(side, values, inside_names))


def depends_on(part: Expr, *expressions: Expr) -> bool:
    return any(node == part for node in reach(*expressions))


def key_of(expr: Expr) -> str | None:
    """Return which of the model's own quantities this is."""
    return expr.name if isinstance(expr, Named) and expr.builtin else None
