"""Hiding what names mean, so that the kernel can use only plain algebra and the facts it is handed.

A name becomes a free matrix. A moment becomes an average over an unknown number of outcomes, with
each random name a mean plus one column of a free matrix, so all that is left of it is linearity.
"""

from collections.abc import Hashable
from dataclasses import replace
from functools import lru_cache

from derive.expression import nodes as n
from derive.expression.base import Expr
from derive.expression.build import count, minus, zero
from derive.expression.equation import Equation
from derive.expression.shapes import ONE, Index, Place, Shape, size_symbol
from derive.expression.traverse import reindex
from derive.kernel.certify import holds
from derive.links.vocabulary import MOMENTS, is_random, is_spelling, parts
from derive.model.model import NEW_ERROR, SPHERICAL, Model, Y
from derive.rules.fingerprint import fingerprint
from derive.rules.terms import tidy

OUTCOME = Index("outcome", size_symbol("outcomes"))
OPERATORS = (n.Inverse, n.Trace, n.Gradient, n.Rank, *MOMENTS)


class Blinkers:
    """With `rigid`, inverses, traces, moments and gradients are hidden too: only multiplying out is left."""

    def __init__(self, unfolded: frozenset[str], rigid: bool = False) -> None:
        self.unfolded, self.rigid = unfolded, rigid
        self._seen: dict[tuple[Expr, bool], Expr] = {}

    def equation(self, equation: Equation) -> Equation:
        return Equation(self.hidden(equation.left), self.hidden(equation.right), equation.distinct)

    def in_every_outcome(self, equation: Equation) -> Equation:
        """Return an equation between random columns as one between matrices, with a column per outcome."""
        sides = (self.hidden(side, averaging=True) for side in (equation.left, equation.right))
        left, right = (tabulated(side, OUTCOME) for side in sides)
        return Equation(left, right, equation.distinct)

    def hidden(self, expr: Expr, averaging: bool = False) -> Expr:
        if (expr, averaging) not in self._seen:
            self._seen[expr, averaging] = self._hidden(expr, averaging)
        return self._seen[expr, averaging]

    def _hidden(self, expr: Expr, averaging: bool) -> Expr:
        if isinstance(expr, n.Named) and (is_spelling(expr) or expr.name in self.unfolded):
            return self.hidden(expr.definition, averaging)
        if isinstance(expr, n.Named) or expr in (Y, NEW_ERROR):
            places = expr.indices if isinstance(expr, n.Named) else ()
            name = expr.name if isinstance(expr, n.Named | n.Variable) else ""
            if averaging and is_random(expr):
                return _random_stand_in(name, expr.shape, places)
            return _stand_in(name, expr.shape, places)
        if (
            self.rigid
            and isinstance(expr, OPERATORS)
            and not (isinstance(expr, n.Inverse) and expr.is_scalar)
        ):
            return self._opaque(expr)
        if self.rigid and isinstance(expr, n.Sum) and (matrix := _sum_of_diagonal(expr)):
            return self._opaque(n.Trace(matrix))
        if isinstance(expr, MOMENTS):
            inside = [self.hidden(operand, averaging=True) for operand in expr.args]
            if isinstance(expr, n.Expectation):
                return _average(inside[0])
            left, right = (minus(each, _average(each)) for each in (inside[0], inside[-1]))
            return _average(n.Product((left, n.Transpose(right))))
        return expr.map(lambda child: self.hidden(child, averaging))

    def _opaque(self, operator: Expr) -> Expr:
        places = sorted(operator.free_indices, key=lambda index: index.name)
        formal: dict[Index, Place] = {index: Index(f"#{k}", index.size) for k, index in enumerate(places)}
        inside = [fingerprint(tidy(self.hidden(child))) for child in reindex(operator, formal).args]
        wrt = operator.wrt if isinstance(operator, n.Gradient) else None
        return _stand_in((type(operator).__name__, *inside, wrt), operator.shape, tuple(places))


def tabulated(column: Expr, index: Index) -> Expr:
    """Set the values of a column or scalar side by side, one for each place of the index."""
    return n.Sum(n.Product((column, n.Transpose(n.Unit(index)))), index)


def _sum_of_diagonal(total: n.Sum) -> Expr | None:
    match parts(total.body)[0]:
        case n.Entry(matrix, row, col) if row == col == total.index and total.without is None:
            return None if total.index in matrix.free_indices else matrix
    return None


def _average(expr: Expr) -> Expr:
    return n.Quotient(n.Sum(expr, OUTCOME), count(OUTCOME.size))


def _stand_in(key: Hashable, shape: Shape, places: tuple[Place, ...]) -> Expr:
    """Return a free matrix of this shape, which varies with the places where one matrix can hold them."""
    if shape.cols == ONE and len(places) == 1:
        return n.Entry(n.Variable(f"?{key}", Shape(shape.rows, places[0].size)), None, places[0])
    if shape.rows == shape.cols == ONE and len(places) == 2:
        return n.Entry(n.Variable(f"?{key}", Shape(places[0].size, places[1].size)), *places)
    return n.Variable(f"?{key}{places or ''}", shape)


def _random_stand_in(name: str, shape: Shape, places: tuple[Place, ...]) -> Expr:
    varying = places if shape.rows == ONE else ()
    return n.Add(
        (_stand_in(f"mean {name}", shape, places), _stand_in(f"~{name}", shape, (*varying, OUTCOME)))
    )


@lru_cache(maxsize=5_000)
def follows(claim: Equation, facts: tuple[Equation, ...], model: Model) -> bool:
    """Whether plain algebra gets a hidden claim from hidden facts. Of the model, only X is known."""
    sides = (side for each in (claim, *facts) for side in (each.left, each.right))
    nodes = (node for side in sides for node in side.walk() if isinstance(node, n.Variable))
    deviations = dict.fromkeys(node for node in nodes if node.name.startswith("?~"))
    sums = (n.Product((each, n.Ones(OUTCOME.size))) for each in deviations if each.shape.cols == OUTCOME.size)
    centred = tuple(Equation(total, zero(total.shape)) for total in sums)
    return holds(claim, replace(model, covariance=SPHERICAL, givens=centred + facts))
