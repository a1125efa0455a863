"""Ordinary least squares by Householder QR in mpmath: slow, plain, and the oracle for everything else."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from mpmath import MPContext

from numeric.errors import DataError

Vector = list[Any]  # of the context's numbers
Matrix = list[Vector]  # by rows


@dataclass(frozen=True)
class ReferenceFit:
    """X = QR with Q of shape n x p. So H = QQ' and (X'X)^-1 = R^-1 (R^-1)'."""

    context: MPContext
    coef: Vector
    mirrors: Matrix  # Q is the product of their reflections
    r_inverse: Matrix
    fitted: Vector
    residuals: Vector

    @cached_property
    def q(self) -> Matrix:
        context, columns = self.context, []
        for j in range(len(self.mirrors)):
            unit = [context.one if i == j else context.zero for i in range(len(self.fitted))]
            columns.append(_reflect_all(context, self.mirrors[j::-1], unit))
        return [list(row) for row in zip(*columns, strict=True)]


def private_context(digits: int) -> MPContext:
    """Return an mpmath context whose precision nothing else shares."""
    context = MPContext()
    context.dps = digits
    return context


def reference_fit(
    X: Sequence[Sequence[Any]], y: Sequence[Any], precision: MPContext | int = 50
) -> ReferenceFit:
    """Fit y on the rows of X, in the given context or at the given number of digits.

    >>> [float(b) for b in reference_fit([[1, 1], [1, 2], [1, 3]], [3, 5, 7]).coef]
    [1.0, 2.0]
    """
    context = private_context(precision) if isinstance(precision, int) else precision
    if len(X) != len(y):
        raise DataError(f"X has {len(X)} rows but y has {len(y)} values")
    columns = [[context.convert(value) for value in column] for column in zip(*X, strict=True)]
    response = [context.convert(value) for value in y]
    mirrors, r = _householder(context, columns)
    r_inverse = _invert_upper(context, r)
    effects = _reflect_all(context, mirrors, response)[: len(columns)]  # Q'y
    coef = [context.fdot(row, effects) for row in r_inverse]
    fitted = [context.fdot(row, coef) for row in zip(*columns, strict=True)]
    return ReferenceFit(
        context,
        coef=coef,
        mirrors=mirrors,
        r_inverse=r_inverse,
        fitted=fitted,
        residuals=[observed - value for observed, value in zip(response, fitted, strict=True)],
    )


def _householder(context: MPContext, columns: Matrix) -> tuple[Matrix, Matrix]:
    """Return the mirrors that take X to R, and the rows of R."""
    n, p = len(columns[0]), len(columns)
    mirrors: Matrix = []
    r = [[context.zero] * p for _ in range(p)]
    for j, original in enumerate(columns):
        column = _reflect_all(context, mirrors, original)
        length = context.norm(column[j:])
        if length <= 16 * n * context.eps * context.norm([*column[:j], length]):
            raise DataError(f"column {j + 1} of X depends on the columns before it")
        r[j][j] = -length if column[j] > 0 else length
        for i in range(j):
            r[i][j] = column[i]
        normal = [column[j] - r[j][j], *column[j + 1 :]]
        scale = 1 / context.sqrt(length * abs(normal[0]))  # makes its squared length 2
        mirrors.append([value * scale for value in normal])
    return mirrors, r


def _reflect_all(context: MPContext, mirrors: Matrix, column: Vector) -> Vector:
    for mirror in mirrors:
        column = _reflect(context, mirror, column)
    return column


def _reflect(context: MPContext, mirror: Vector, column: Vector) -> Vector:
    """Apply I - vv', where v'v = 2, to as many of the column's last entries as v has."""
    start = len(column) - len(mirror)
    along = context.fdot(mirror, column[start:])
    return column[:start] + [value - along * v for value, v in zip(column[start:], mirror, strict=True)]


def _invert_upper(context: MPContext, r: Matrix) -> Matrix:
    p = len(r)
    inverse = [[context.zero] * p for _ in range(p)]
    for j in range(p):
        inverse[j][j] = 1 / r[j][j]
        for i in reversed(range(j)):
            inverse[i][j] = -context.fdot((r[i][k], inverse[k][j]) for k in range(i + 1, j + 1)) / r[i][i]
    return inverse
