"""Rules that say what the model's own symbols mean."""

from collections.abc import Iterator
from itertools import pairwise, product

from derive.expression.base import Expr
from derive.expression.build import add, count, inner, minus, power, untransposed
from derive.expression.nodes import (
    DropRow,
    Entry,
    Inverse,
    Named,
    Negative,
    Number,
    Ones,
    Product,
    Sum,
    Transpose,
    Unit,
    Variable,
)
from derive.expression.shapes import N, Position
from derive.model.model import Model, Y
from derive.model.quantities import quantities
from derive.rules.facts import transposed
from derive.rules.pattern import Pattern
from derive.rules.rule import rule
from derive.rules.terms import is_unit, letters, over, plus, tidy, times


@rule("model", "the model: y = Xβ + ε", Variable)
def model_equation(node: Variable, model: Model) -> Iterator[Expr]:
    if node == Y:
        yield add(times(model.X, model.beta), quantities(model)("eps"))


@rule("fit-plus-residual", "y = ŷ + e, by the definition of e", Variable)
def fit_plus_residual(node: Variable, model: Model) -> Iterator[Expr]:
    if node == Y:
        yield add(quantities(model)("yhat"), quantities(model)("e"))


@rule("sum-as-mean", "a sum is n times the mean", Sum)
def sum_as_mean(node: Sum, model: Model) -> Iterator[Expr]:
    q = quantities(model)
    for entry, mean in (("y_i", "ybar"), ("x_i", "xbar")):
        if (
            mean in q.table
            and node.without is None
            and node.index.size == N
            and node.body == tidy(q(entry, node.index))
        ):
            yield times(count(N), q(mean))


@rule("intercept", "the model has an intercept: the first column of X is 1", Ones)
def intercept(node: Ones, model: Model) -> Iterator[Expr]:
    if model.intercept and node.size == N:
        yield times(model.X, Unit(Position(0, model.columns)))


@rule("first-column", "the first column of X is 1", Product)
def first_column(node: Product, model: Model) -> Iterator[Expr]:
    if model.intercept:
        first = Unit(Position(0, model.columns))
        yield from Pattern(times(model.X, first), Ones(N), frozenset())(node, model)


@rule("delete-case", "a cross product without one case loses that case's term", Product)
def delete_case(node: Product, model: Model) -> Iterator[Expr]:
    for k, (row, column) in enumerate(pairwise(node.factors)):
        left, right = _meaning(untransposed(row)), _meaning(column)
        if isinstance(left, DropRow) and isinstance(right, DropRow) and left.row == right.row:
            case, first = Unit(left.row), Transpose(left.base)
            difference = minus(times(first, right.base), times(first, case, Transpose(case), right.base))
            yield times(*node.factors[:k], difference, *node.factors[k + 2 :])


def _meaning(letter: Expr) -> Expr:
    return letter.definition if isinstance(letter, Named) else letter


@rule("by-columns", "multiply X by columns", Product)
def by_columns(node: Product, model: Model) -> Iterator[Expr]:
    """Xβ is β_0 1 + β_1 x in simple regression, and X_1 β_1 + X_2 β_2 in blocks. So for the estimate."""
    q = quantities(model)
    for vector, key in ((model.beta, "beta"), (q("betahat"), "betahat")):
        if model.structure == "partitioned":
            blocks = add(*(times(q(f"X_{k}"), q(f"{key}_{k}")) for k in (1, 2)))
            yield from Pattern(times(model.X, vector), blocks, frozenset())(node, model)
        if model.structure == "simple":
            level = [q(f"{key}_j", Position(0, model.columns))] if model.intercept else []
            slope = q(f"{key}_j", q.slope)
            line = add(*(times(term, Ones(N)) for term in level), times(slope, q("x")))
            yield from Pattern(times(model.X, vector), line, frozenset())(node, model)
            new_point = add(*level, times(slope, q("x_new")))
            yield from Pattern(times(Transpose(model.new_row), vector), new_point, frozenset())(node, model)


def _columns(model: Model) -> list[tuple[Position, Expr, Expr]]:
    """Return each place in simple regression, with its column of X and its entry of x_0."""
    q = quantities(model)
    level = [(Position(0, model.columns), Ones(N), Number(1))] if model.intercept else []
    return [*level, (q.slope, q("x"), q("x_new"))]


@rule("by-entries", "write out the product by the entries C of (XᵀX)⁻¹", Product)
def by_entries(node: Product, model: Model) -> Iterator[Expr]:
    """In simple regression, where the inverse stands between two of X, x_0 and a unit vector."""
    if model.structure != "simple" or not model.intercept:
        return
    inverse = Inverse(inner(model.X, model.X))
    for k, (row, middle, column) in enumerate(
        zip(node.factors, node.factors[1:], node.factors[2:], strict=False)
    ):
        if middle == inverse and not (is_unit(row) and is_unit(column)):
            lefts, rights = _by_place(transposed(row), model), _by_place(column, model)
            terms = [
                times(Entry(inverse, j, m), left, Transpose(right))
                for (j, left), (m, right) in product(lefts.items(), rights.items())
            ]
            if terms:
                yield times(*node.factors[:k], plus(terms, terms[0].shape), *node.factors[k + 3 :])


def _by_place(letter: Expr, model: Model) -> dict[Position, Expr]:
    """Return the rows of X', of x_0 or of a unit vector, transposed, leaving out those that are 0."""
    if letter == Transpose(model.X):
        return {place: column for place, column, _ in _columns(model)}
    if letter == model.new_row:
        return {place: entry for place, _, entry in _columns(model)}
    return (
        {letter.place: Number(1)} if isinstance(letter, Unit) and isinstance(letter.place, Position) else {}
    )


@rule("invert-two-by-two", "XᵀX has entries n, 1ᵀx and xᵀx: invert it by its adjugate", Product)
def invert_two_by_two(node: Product, model: Model) -> Iterator[Expr]:
    if model.structure != "simple" or not model.intercept:
        return
    x, n = quantities(model)("x"), count(N)
    total, squares = inner(Ones(N), x), inner(x, x)
    adjugate = (squares, Negative(total), n)
    determinant = minus(times(n, squares), power(total, 2))
    match letters(node):
        case Transpose(Unit(Position(j))), Inverse(gram), Unit(Position(k)) if gram == inner(
            model.X, model.X
        ):
            yield times(*node.factors[:-3], over(adjugate[j + k], determinant))
