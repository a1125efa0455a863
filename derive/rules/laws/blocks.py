"""Rules for matrices that are written out in blocks or entries."""

from collections.abc import Iterator
from itertools import pairwise

from derive.expression.base import Expr
from derive.expression.build import minus
from derive.expression.nodes import (
    Add,
    Determinant,
    Dimension,
    Grid,
    Inverse,
    Named,
    Negative,
    Number,
    Ones,
    Product,
    Transpose,
    Variable,
)
from derive.expression.shapes import N, Position
from derive.model.model import Model
from derive.model.quantities import quantities
from derive.rules.laws.algebra import TERMS
from derive.rules.rule import rule
from derive.rules.terms import UNIT, join, over, plus, split, times


def _rows(grid: Grid) -> list[tuple[Expr, ...]]:
    return [grid.cells[start : start + grid.width] for start in range(0, len(grid.cells), grid.width)]


def _columns(grid: Grid) -> list[tuple[Expr, ...]]:
    return [grid.cells[start :: grid.width] for start in range(grid.width)]


@rule("write-in-blocks", "write the design and the coefficients in blocks", Variable, Named)
def write_in_blocks(node: Expr, model: Model) -> Iterator[Expr]:
    q = quantities(model)
    simple = model.structure == "simple" and model.intercept
    if not simple and model.structure != "partitioned":
        return
    if node == model.X:
        yield Grid((Ones(N), q("x")) if simple else (q("X_1"), q("X_2")), width=2)
    for vector, key in ((model.beta, "beta"), (q("betahat"), "betahat")):
        if node == vector:
            cells = (
                q(f"{key}_j", Position(k, model.columns)) if simple else q(f"{key}_{k + 1}") for k in (0, 1)
            )
            yield Grid(tuple(cells), width=1)


@rule("transpose-blocks", "transpose block by block", Transpose)
def transpose_blocks(node: Transpose, model: Model) -> Iterator[Expr]:
    if isinstance(grid := node.operand, Grid) and not _selects(grid):
        yield Grid(tuple(Transpose(cell) for column in _columns(grid) for cell in column), len(grid.heights))


def _selects(grid: Grid) -> bool:
    """Whether it only picks a block, as in the definition of X_1."""
    return not any(isinstance(node, Variable | Named | Number | Ones | Dimension) for node in grid.walk())


@rule("multiply-blocks", "multiply block by block", Product)
def multiply_blocks(node: Product, model: Model) -> Iterator[Expr]:
    for k, (left, right) in enumerate(pairwise(node.factors)):
        if isinstance(left, Grid) and isinstance(right, Grid) and left.widths == right.heights:
            cells = [_inner(row, column) for row in _rows(left) for column in _columns(right)]
            result = Grid(tuple(cells), right.width) if len(cells) > 1 else cells[0]
        elif isinstance(left, Grid) and left.width == 1 and not _selects(left):
            result = Grid(tuple(times(cell, right) for cell in left.cells), 1)
        elif isinstance(right, Grid) and len(right.heights) == 1 and not left.is_scalar:
            result = Grid(tuple(times(left, cell) for cell in right.cells), right.width)
        else:
            continue
        yield times(*node.factors[:k], result, *node.factors[k + 2 :])


def _inner(row: tuple[Expr, ...], column: tuple[Expr, ...]) -> Expr:
    terms = list(map(times, row, column))
    return plus(terms, terms[0].shape)


@rule("scale-blocks", "multiply each block by the scalar", *TERMS)
def scale_blocks(node: Expr, model: Model) -> Iterator[Expr]:
    term = split(node)
    if len(term.word) == 1 and isinstance(term.word[0], Grid) and term.factor != UNIT:
        yield term.word[0].map(lambda cell: times(join(term.factor), cell))


@rule("add-blocks", "add block by block", Add)
def add_blocks(node: Add, model: Model) -> Iterator[Expr]:
    grids = [term for term in node.terms if isinstance(term, Grid)]
    if len(grids) == len(node.terms) and len({(grid.heights, grid.widths) for grid in grids}) == 1:
        alike = zip(*(grid.cells for grid in grids), strict=True)
        yield Grid(tuple(plus(cells, cells[0].shape) for cells in alike), grids[0].width)


def _two_by_two(expr: Expr) -> tuple[Expr, ...]:
    small = isinstance(expr, Grid) and len(expr.cells) == 4 and all(cell.is_scalar for cell in expr.cells)
    return expr.args if small else ()


@rule("determinant-two-by-two", "the determinant of [a b; c d] is ad − bc", Determinant)
def determinant_two_by_two(node: Determinant, model: Model) -> Iterator[Expr]:
    if cells := _two_by_two(node.operand):
        yield _determinant(*cells)


def _determinant(a: Expr, b: Expr, c: Expr, d: Expr) -> Expr:
    return minus(times(a, d), times(b, c))


@rule("inverse-two-by-two", "the inverse of [a b; c d] is [d −b; −c a]/(ad − bc)", Inverse)
def inverse_two_by_two(node: Inverse, model: Model) -> Iterator[Expr]:
    if cells := _two_by_two(node.operand):
        a, b, c, d = cells
        yield over(Grid((d, Negative(b), Negative(c), a), width=2), _determinant(*cells))
