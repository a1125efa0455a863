"""Putting one expression for another, and asking what an expression depends on."""

from collections.abc import Mapping
from functools import cache

from derive.expression.base import Expr
from derive.expression.equation import Equation
from derive.expression.nodes import At, Gradient, Named
from derive.expression.traverse import reach

Values = Mapping[Expr, Expr]


def substituted(equation: Equation, values: Values, inside_names: bool = True) -> Equation:
    """Replace on both sides at once. A name whose definition changes is written out."""

    @cache
    def changed(expr: Expr) -> Expr:
        if expr in values:
            return values[expr]
        match expr:
            case Named(definition=definition) if inside_names:
                return expr if changed(definition) == definition else changed(definition)
            case Gradient(variable=variable) if variable in values:
                return _evaluated_at(expr, values)
            case At(body, variable, value):
                return At(body, variable, changed(value))
        return expr.map(changed)

    return Equation(changed(equation.left), changed(equation.right), equation.distinct)


def _evaluated_at(gradient: Gradient, values: Values) -> Expr:
    """The derivative is taken first, and its variable is then given its value."""
    others = {
        old: new for old, new in values.items() if old != gradient.variable and not isinstance(old, Named)
    }
    body = substituted(Equation(gradient, gradient), others).left
    return At(body, gradient.variable, values[gradient.variable])


def depends_on(part: Expr, *expressions: Expr) -> bool:
    return any(node == part for node in reach(*expressions))


def key_of(expr: Expr) -> str | None:
    """Return which of the model's own quantities this is."""
    return expr.name if isinstance(expr, Named) and expr.builtin else None
