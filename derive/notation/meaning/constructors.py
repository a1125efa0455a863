"""Functions that make a matrix from its sizes or its diagonal, such as np.ones, rep and diag."""

from collections.abc import Sequence
from functools import partial
from math import prod

from derive.errors import Unreadable
from derive.expression.base import Expr
from derive.expression.build import identity, product, zero
from derive.expression.nodes import (
    Add,
    Dimension,
    Grid,
    Named,
    Negative,
    Number,
    Product,
    Sum,
    Transpose,
    Unit,
)
from derive.expression.shapes import ONE, Shape, Size
from derive.notation.meaning import arrays
from derive.notation.meaning.interpreter import Interpreter
from derive.notation.meaning.readings import ExprReading, Readings, best
from derive.notation.naming.sizes import SIZE_HINT, is_usable
from derive.notation.parsing.syntax import Tree


def _size_of(expr: Expr) -> Size | None:
    """Return n - p as a size, or None if this is no whole number of rows."""
    if isinstance(expr, Named):
        return _size_of(expr.definition)
    if isinstance(expr, Number | Dimension):
        return ONE * (expr.value if isinstance(expr, Number) else expr.symbol)
    if not isinstance(expr, Add | Negative | Product):
        return None
    parts: list[Size] = [size for part in expr.args if (size := _size_of(part)) is not None]
    if len(parts) < len(expr.args):
        return None
    return sum(parts) if isinstance(expr, Add) else prod(parts, start=-1 if isinstance(expr, Negative) else 1)


def _shape(reader: Interpreter, trees: Sequence[Tree]) -> Shape:
    """Read the sizes of ones(n), ones(n, n) or np.ones((n, n))."""
    if len(trees) == 1 and trees[0].bare.kind == "grid":
        trees = trees[0].bare.children[0].children
    sizes = [_size_of(expr) for expr in reader.plainest(trees)]
    if len(sizes) > 2 or any(size is None or not is_usable(size) for size in sizes):
        raise Unreadable("a size is needed here", SIZE_HINT)
    return Shape(*[*sizes, ONE][:2])


def filled(value: Expr, shape: Shape) -> Expr:
    if not value.is_scalar:
        if value.shape != shape:
            raise Unreadable("only a scalar can be repeated to fill a matrix")
        return value
    if value == Number(0):
        return zero(shape)
    filled = arrays.spread(value, shape)
    return product(*filled.args[1:]) if value == Number(1) and filled != value else filled


def constant(value: int, reader: Interpreter, tree: Tree) -> Readings:
    return [ExprReading(filled(Number(value), _shape(reader, tree.children)))]


def repeated(reader: Interpreter, tree: Tree) -> Readings:
    """Read rep(1, n), matrix(1, n, n) and np.full(n, c)."""
    arguments = tree.children[::-1] if tree.text == "full" else tree.children
    return [ExprReading(filled(best(reader.read(arguments[0])), _shape(reader, arguments[1:])))]


def diag(reader: Interpreter, tree: Tree) -> Readings:
    """Read an identity from its size, a diagonal matrix from its entries, or the diagonal of a matrix."""
    first = best(reader.read(tree.children[0]))
    if len(tree.children) > 1:
        if reader.is_code and (reader.dialect == "numpy" or not first.is_scalar):
            raise Unreadable("in code, diag takes a second argument only as the size of R's diag(c, n)")
        if _size_of(reader.plainest(tree.children)[1]) is None or not first.is_scalar:
            return _block_diagonal(reader.plainest(tree.children))
        shape = _shape(reader, tree.children[1:])
        if shape.cols not in (ONE, shape.rows):
            raise Unreadable("only a square matrix is read as diagonal")
        unit = identity(shape.rows)
        return [ExprReading(unit if first == Number(1) else product(first, unit))]
    if first.is_scalar and len(first.free_indices) == 1:  # diag(w_i)
        [index] = first.free_indices
        matrix = Sum(product(first, Unit(index), Transpose(Unit(index))), index)
        return [ExprReading(Named("diag", matrix, arguments=(first,)))]
    if _size_of(first) is not None and tree.children[0].kind != "grid":
        return eye(reader, tree)
    return reader.apply(partial(arrays.diagonal, reader.q), reader.read(tree.children[0]))


def _block_diagonal(blocks: list[Expr]) -> Readings:
    cells = [
        row if i == j else zero(Shape(row.shape.rows, col.shape.cols))
        for i, row in enumerate(blocks)
        for j, col in enumerate(blocks)
    ]
    return [ExprReading(Grid(tuple(cells), len(blocks)))]


def eye(reader: Interpreter, tree: Tree) -> Readings:
    return [ExprReading(identity(_shape(reader, tree.children).rows))]
