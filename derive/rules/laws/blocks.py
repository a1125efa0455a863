"""Rules for matrices that are written out in blocks or entries."""

from collections.abc import Iterator
from itertools import pairwise

from derive.expression import nodes as n
from derive.expression.base import Expr
from derive.model.model import Model
from derive.rules.terms import UNIT, join, plus, split, times
from derive.rules.writing import Laws

law = Laws()

law(
    "write-in-blocks",
    "write the design and the coefficients in blocks",
    "for blocks",
    "X -> [1_n, x] if simple; intercept",
    "beta -> [beta_0; beta_1] if simple; intercept",
    "betahat -> [betahat_0; betahat_1] if simple; intercept",
    "X -> [X_1, X_2] if partitioned",
    "beta -> [beta_1; beta_2] if partitioned",
    "betahat -> [betahat_1; betahat_2] if partitioned",
)


def _rows(grid: n.Grid) -> list[tuple[Expr, ...]]:
    return [grid.cells[start : start + grid.width] for start in range(0, len(grid.cells), grid.width)]


def _columns(grid: n.Grid) -> list[tuple[Expr, ...]]:
    return [grid.cells[start :: grid.width] for start in range(grid.width)]


@law.function("transpose-blocks", "transpose block by block", "always")
def transpose_blocks(node: n.Transpose, model: Model) -> Iterator[Expr]:
    if isinstance(grid := node.operand, n.Grid) and not _selects(grid):
        yield n.Grid(
            tuple(n.Transpose(cell) for column in _columns(grid) for cell in column), len(grid.heights)
        )


def _selects(grid: n.Grid) -> bool:
    """Whether it only picks a block, as in the definition of X_1."""
    return not any(
        isinstance(node, n.Variable | n.Named | n.Number | n.Ones | n.Dimension) for node in grid.walk()
    )


@law.function("multiply-blocks", "multiply block by block", "always", marks=[n.Grid])
def multiply_blocks(node: n.Product, model: Model) -> Iterator[Expr]:
    for k, (left, right) in enumerate(pairwise(node.factors)):
        if isinstance(left, n.Grid) and isinstance(right, n.Grid) and left.widths == right.heights:
            cells = [_inner(row, column) for row in _rows(left) for column in _columns(right)]
            result = n.Grid(tuple(cells), right.width) if len(cells) > 1 else cells[0]
        elif isinstance(left, n.Grid) and left.width == 1 and not _selects(left):
            result = n.Grid(tuple(times(cell, right) for cell in left.cells), 1)
        elif isinstance(right, n.Grid) and len(right.heights) == 1 and not left.is_scalar:
            result = n.Grid(tuple(times(left, cell) for cell in right.cells), right.width)
        else:
            continue
        yield times(*node.factors[:k], result, *node.factors[k + 2 :])


def _inner(row: tuple[Expr, ...], column: tuple[Expr, ...]) -> Expr:
    terms = list(map(times, row, column))
    return plus(terms, terms[0].shape)


@law.function("scale-blocks", "multiply each block by the scalar", "for blocks")
def scale_blocks(node: n.Product | n.Quotient | n.Negative, model: Model) -> Iterator[Expr]:
    term = split(node)
    if len(term.word) == 1 and isinstance(term.word[0], n.Grid) and term.factor != UNIT:
        yield term.word[0].map(lambda cell: times(join(term.factor), cell))


@law.function("add-blocks", "add block by block", "always", marks=[n.Grid])
def add_blocks(node: n.Add, model: Model) -> Iterator[Expr]:
    grids = [term for term in node.terms if isinstance(term, n.Grid)]
    if len(grids) == len(node.terms) and len({(grid.heights, grid.widths) for grid in grids}) == 1:
        alike = zip(*(grid.cells for grid in grids), strict=True)
        yield n.Grid(tuple(plus(cells, cells[0].shape) for cells in alike), grids[0].width)


law(
    "determinant-two-by-two",
    "the determinant of [a b; c d] is ad − bc",
    "always",
    "det([c, d; f, g]) -> c g - d f",
)
law(
    "inverse-two-by-two",
    "the inverse of [a b; c d] is [d −b; −c a]/(ad − bc)",
    "always",
    "[c, d; f, g]^-1 -> [g, -d; -f, c]/(c g - d f)",
)
