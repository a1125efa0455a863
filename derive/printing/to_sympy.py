"""An ordinary SymPy expression, for people who want to take a line away."""

from functools import reduce
from typing import Any

import sympy
from sympy.matrices.expressions.matexpr import MatrixExpr

from derive.expression import nodes
from derive.expression.base import Expr
from derive.expression.equation import Equation
from derive.expression.shapes import ONE, Index, Place


def to_sympy(item: Expr | Equation) -> Any:
    """Return a matrix expression, or a scalar one for what is 1×1, with all names written out.

    Indices count from 0. SymPy has no counterpart for moments, gradients, ranks or a deleted row,
    so each becomes a symbol, named as it is written.
    """
    if isinstance(item, Equation):
        return sympy.Eq(to_sympy(item.left), to_sympy(item.right), evaluate=False)
    match item:
        case nodes.Number(value):
            return sympy.Integer(value)
        case nodes.Pi():
            return sympy.pi
        case nodes.Dimension(symbol):
            return symbol
        case nodes.Variable(name, shape, traits):
            if item.is_scalar:
                return (
                    sympy.Symbol(name, positive=True)
                    if "positive" in traits
                    else sympy.Symbol(name, real=True)
                )
            return sympy.MatrixSymbol(name, *shape)
        case nodes.Named(definition=definition):
            return to_sympy(definition)
        case nodes.Identity(size):
            return sympy.Identity(size)
        case nodes.Zero(shape):
            return sympy.ZeroMatrix(*shape)
        case nodes.Ones(size):
            return sympy.OneMatrix(size, 1)
        case nodes.Unit(place):
            return _unit(place)
        case nodes.Add(terms):
            return (sympy.Add if item.is_scalar else sympy.MatAdd)(*map(to_sympy, terms))
        case nodes.Product(factors):
            return reduce(_times, map(to_sympy, factors))
        case nodes.Quotient(top, bottom):
            return _times(1 / to_sympy(bottom), to_sympy(top))
        case nodes.Negative(operand):
            return _times(sympy.S.NegativeOne, to_sympy(operand))
        case nodes.Entry(base, row, col):
            left = [sympy.Transpose(_unit(row))] if row and row.size != ONE else []
            return reduce(_times, [*left, to_sympy(base), *([_unit(col)] if col and col.size != ONE else [])])
        case nodes.Grid(cells, width):
            blocks = [_as_matrix(to_sympy(cell)) for cell in cells]
            return sympy.BlockMatrix(
                [blocks[start : start + width] for start in range(0, len(blocks), width)]
            )
        case nodes.Sum():
            return _sum(item)
    return _of_operands(item)


def _of_operands(expr: Expr) -> Any:
    if not isinstance(
        expr,
        nodes.Power
        | nodes.Transpose
        | nodes.Inverse
        | nodes.Trace
        | nodes.Determinant
        | nodes.Norm
        | nodes.Log
        | nodes.Exp,
    ):
        return _opaque(expr)
    first = to_sympy(expr.args[0])
    is_scalar = expr.args[0].is_scalar
    match expr:
        case nodes.Power(exponent=exponent):
            return (sympy.Pow if is_scalar else sympy.MatPow)(first, to_sympy(exponent))
        case nodes.Inverse():
            return 1 / first if is_scalar else sympy.Inverse(first)
        case nodes.Norm():
            return (
                sympy.Abs(first)
                if is_scalar
                else sympy.sqrt(sympy.Trace(sympy.MatMul(sympy.Transpose(first), first)))
            )
        case nodes.Log() | nodes.Exp():
            return (sympy.log if isinstance(expr, nodes.Log) else sympy.exp)(first)
    return first if is_scalar else getattr(sympy, type(expr).__name__)(first)


def _opaque(expr: Expr) -> Any:
    from derive.printing.text import ascii

    return sympy.Symbol(ascii(expr)) if expr.is_scalar else sympy.MatrixSymbol(ascii(expr), *expr.shape)


def _times(left: Any, right: Any) -> Any:
    """Multiply without cancelling: SymPy's * would drop A^-1 A even where A has no inverse."""
    if not isinstance(left, MatrixExpr) and not isinstance(right, MatrixExpr):
        return left * right
    factors = [
        part for side in (left, right) for part in (side.args if isinstance(side, sympy.MatMul) else [side])
    ]
    product = sympy.MatMul(*factors)
    return sympy.Trace(product) if product.shape == (1, 1) else product


def _as_matrix(block: Any) -> Any:
    return block if isinstance(block, MatrixExpr) else sympy.ImmutableMatrix([[block]])


def _position(place: Place) -> Any:
    return (
        sympy.Symbol(place.name, integer=True, nonnegative=True) if isinstance(place, Index) else place.number
    )


def _unit(place: Place) -> Any:
    if place.size == ONE:
        return sympy.S.One
    row, col = sympy.symbols("row col", integer=True)
    return sympy.FunctionMatrix(
        place.size, 1, sympy.Lambda((row, col), sympy.KroneckerDelta(row, _position(place)))
    )


def _sum(expr: nodes.Sum) -> Any:
    body, index = to_sympy(expr.body), _position(expr.index)
    weight = 1 if expr.without is None else 1 - sympy.KroneckerDelta(index, _position(expr.without))
    limits = (index, 0, expr.index.size - 1)
    if expr.is_scalar:
        return sympy.Sum(weight * body, limits)
    row, col = sympy.Dummy("row", integer=True), sympy.Dummy("col", integer=True)
    return sympy.FunctionMatrix(
        *expr.shape, sympy.Lambda((row, col), sympy.Sum(weight * body[row, col], limits))
    )
