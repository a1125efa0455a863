"""Moves that a textbook makes in one line."""

from collections.abc import Iterator

from derive.expression.base import Expr
from derive.expression.build import minus, power, sqrt
from derive.expression.nodes import (
    Add,
    Covariance,
    Entry,
    Named,
    Number,
    Power,
    Product,
    Sum,
    Transpose,
    Unit,
    Variance,
)
from derive.expression.shapes import Index, N
from derive.expression.traverse import reindex
from derive.model.model import SIGMA, SPHERICAL, Model, Y
from derive.model.quantities import CASE, quantities
from derive.model.randomness import is_random
from derive.rules.rule import rule
from derive.rules.terms import cancelled, join, over, plus, split, times


@rule("length-as-sum", "a squared length is the sum of the squared entries", Product)
def length_as_sum(node: Product, model: Model) -> Iterator[Expr]:
    match node.factors:
        case Transpose(row), vector if row == vector and vector.shape == Y.shape and not vector.free_indices:
            yield Sum(power(Entry(vector, CASE), 2), CASE)


@rule("expand-last", "multiply out the last bracket", Product, Power)
def expand_last(node: Expr, model: Model) -> Iterator[Expr]:
    term = split(node)
    brackets = [pair for pair in term.scalars if isinstance(pair[0], Add) and pair[1] in (1, 2)]
    if node.is_scalar and brackets:
        last = brackets[-1][0]
        rest = join(cancelled(split(over(node, last))))
        yield plus((times(rest, each) for each in last.args), node.shape)


@rule("fitted-from-residual", "ŷ = y − e, by the definition of e", Named)
def fitted_from_residual(node: Named, model: Model) -> Iterator[Expr]:
    if node == quantities(model)("yhat"):
        yield minus(Y, quantities(model)("e"))


@rule("studentise", "the definition of the studentised residual, solved for the residual", Product)
def studentise(node: Product, model: Model) -> Iterator[Expr]:
    q = quantities(model)
    match node.factors:
        case (Transpose(Unit(case)), vector) | (Transpose(vector), Unit(case)) if vector == q("e"):
            yield times(q("r_i", case), sqrt(q("MSE")), sqrt(minus(Number(1), q("h_ij", case, case))))


def _weight(total: Expr, case: Index) -> Expr | None:
    """Return c_i, if this is the sum of c_i y_i and the weights are fixed."""
    if not isinstance(total, Sum) or total.without or total.index.size != N or not total.is_scalar:
        return None
    weight = join(cancelled(split(over(total.body, Entry(Y, total.index)))))
    return None if is_random(weight) or case in total.free_indices else reindex(weight, {total.index: case})


@rule(
    "uncorrelated-responses",
    "the responses are uncorrelated, each with variance σ²",
    Variance,
    Covariance,
)
def uncorrelated_responses(node: Expr, model: Model) -> Iterator[Expr]:
    left, right = _weight(node.args[0], CASE), _weight(node.args[-1], CASE)
    if left is not None and right is not None and model.covariance == SPHERICAL:
        yield times(power(SIGMA, 2), Sum(times(left, right), CASE))
