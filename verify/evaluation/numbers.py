"""Arithmetic on exact fractions and on balls, as scalars or matrices.

A value stays exact until it meets a root, a logarithm or a ball. A ball that holds zero counts as zero.
"""

from collections.abc import Sequence
from typing import Any, TypeAlias

from flint import arb, arb_mat, ctx, fmpq, fmpq_mat

from verify.evaluation.errors import OutOfDomain, Undecidable

Scalar: TypeAlias = Any  # fmpq or arb
Matrix: TypeAlias = Any  # fmpq_mat or arb_mat
Value: TypeAlias = Any  # a Scalar exactly where the symbolic shape is 1×1

ZERO, ONE = fmpq(0), fmpq(1)
MAX_BITS = 200_000  # of an exact power
ROOT_ITERATIONS = 200


def is_matrix(value: Value) -> bool:
    return isinstance(value, (fmpq_mat, arb_mat))


def is_exact(value: Value) -> bool:
    return isinstance(value, (fmpq, fmpq_mat))


def matrix(rows: int, cols: int, cells: Sequence[Scalar]) -> Matrix:
    kind = arb_mat if arb in map(type, cells) else fmpq_mat
    return kind(rows, cols, cells)


def from_rows(rows: Sequence[Sequence[Scalar]]) -> Matrix:
    return matrix(len(rows), len(rows[0]), [cell for row in rows for cell in row])


def as_matrix(value: Value) -> Matrix:
    return value if is_matrix(value) else matrix(1, 1, [value])


def as_ball(value: Value) -> Value:
    return arb_mat(value) if is_matrix(value) else arb(value)


def entries(value: Value) -> list[Scalar]:
    return list(value.entries()) if is_matrix(value) else [value]


def rows_of(value: Value) -> list[list[Scalar]]:
    return list(value.tolist()) if is_matrix(value) else [[value]]


def diagonal(cells: Sequence[Scalar]) -> Matrix:
    result = (arb_mat if arb in map(type, cells) else fmpq_mat)(len(cells), len(cells))
    for k, cell in enumerate(cells):
        result[k, k] = cell
    return result


def identity(size: int) -> Matrix:
    return diagonal([ONE] * size)


def unit(size: int, place: int) -> Matrix:
    column = fmpq_mat(size, 1)
    column[place, 0] = 1
    return column


def row_of(value: Matrix, row: int) -> Matrix:
    return matrix(1, value.ncols(), [value[row, col] for col in range(value.ncols())])


def column_of(value: Matrix, col: int) -> Matrix:
    return matrix(value.nrows(), 1, [value[row, col] for row in range(value.nrows())])


def without_row(value: Matrix, row: int) -> Matrix:
    cells, width = entries(value), value.ncols()
    return type(value)(value.nrows() - 1, width, cells[: row * width] + cells[(row + 1) * width :])


def transposed(value: Value) -> Value:
    return value.transpose() if is_matrix(value) else value


def scaled(factor: Scalar, value: Value) -> Value:
    if type(factor) is arb and type(value) is fmpq_mat:
        value = arb_mat(value)
    return value * factor


def squared_norm(value: Value) -> Scalar:
    if is_matrix(value) and value.ncols() == 1:
        return (value.transpose() * value)[0, 0]
    return sum((cell * cell for cell in entries(value)), ZERO)


def vanishes(value: Value) -> bool:
    if is_exact(value):
        return not value
    return all(cell.contains(0) for cell in entries(value))


def magnitude(value: Value) -> Scalar:
    """Return the size of the largest entry, as a ball of no radius."""
    return max(map(abs, entries(as_ball(value).mid())))


def blurred(value: Value, radius: Scalar) -> Value:
    """Return balls around these entries, for a value that an approximation gave."""
    noise = arb(0, radius)
    if not is_matrix(value):
        return value + noise
    return arb_mat(value.nrows(), value.ncols(), [cell + noise for cell in entries(value)])


def inverse(value: Value) -> Value:
    """Raise ZeroDivisionError if there is none."""
    if is_matrix(value):
        return value.inv()
    if vanishes(value):
        raise ZeroDivisionError
    return 1 / value


def rank(value: Value) -> int:
    if is_exact(value):
        return int(as_matrix(value).rank())
    rows, found = rows_of(value), 0
    while pivots := [
        (abs(cell.mid()), r, c)
        for r, row in enumerate(rows)
        for c, cell in enumerate(row)
        if not vanishes(cell)
    ]:
        _, r, c = max(pivots)
        top = rows.pop(r)
        ratios = [row[c] / top[c] for row in rows]
        rows = [
            [a - k * b for a, b in zip(row, top, strict=True)] for k, row in zip(ratios, rows, strict=True)
        ]
        found += 1
    return found


def is_diagonal(value: Matrix) -> bool:
    return vanishes(value - diagonal([value[k, k] for k in range(value.nrows())]))


def ldl(value: Matrix) -> tuple[Matrix, list[Scalar]]:
    """Return L and d >= 0 with value = L diag(d) L'. Raise OutOfDomain unless it is a covariance matrix."""
    size = value.nrows()
    if not vanishes(value - value.transpose()):
        raise OutOfDomain
    columns, pivots = [], []
    for k in range(size):
        column, pivot = column_of(value, k), value[k, k]
        if vanishes(column):
            column, pivot = unit(size, k), ZERO
        elif pivot > 0:
            column = scaled(1 / pivot, column)
            value = value - column * scaled(pivot, column.transpose())
        else:
            raise OutOfDomain
        columns.append(entries(column))
        pivots.append(pivot)
    return from_rows(columns).transpose(), pivots


def is_positive(value: Value) -> bool:
    """Whether a square matrix is symmetric positive definite, or else every entry is above 0."""
    if not is_matrix(value) or value.nrows() != value.ncols():
        return all(cell > 0 for cell in entries(value))
    try:
        return all(pivot > 0 for pivot in ldl(value)[1])
    except OutOfDomain:
        return False


def logarithm(value: Scalar) -> Scalar:
    if not value > 0:
        raise OutOfDomain
    return ZERO if value == 1 else arb(value).log()


def exponential(value: Scalar) -> Scalar:
    return ONE if value == 0 else arb(value).exp()


def power(base: Value, exponent: Scalar) -> Value:
    if is_exact(exponent) and exponent.q == 1:
        return _whole_power(base, int(exponent.p))
    return _matrix_root(base, exponent) if is_matrix(base) else _scalar_root(base, exponent)


def _whole_power(base: Value, exponent: int) -> Value:
    if exponent < 0:
        base, exponent = inverse(base), -exponent
    bits = max(cell.height_bits() for cell in entries(base)) if is_exact(base) else 1
    if (bits + 1) * exponent > MAX_BITS:
        raise Undecidable("a power in it is too large to evaluate")
    if type(base) is arb and vanishes(base):  # Arb's own power of such a ball is NaN
        return arb(0, base.abs_upper() ** exponent) if exponent else ONE
    return base**exponent


def _scalar_root(base: Scalar, exponent: Scalar) -> Scalar:
    if vanishes(base):
        if not exponent > 0:
            raise ZeroDivisionError
        return ZERO if base == 0 else arb(0, base.abs_upper() ** exponent)
    if not base > 0:
        raise OutOfDomain
    if is_exact(base) and is_exact(exponent) and exponent.q <= 64:
        order = int(exponent.q)
        root = fmpq(base.p.root(order), base.q.root(order))
        if root**order == base:
            return _whole_power(root, int(exponent.p))
    return arb(base) ** exponent


def _matrix_root(base: Matrix, exponent: Scalar) -> Matrix:
    if is_diagonal(base):
        return diagonal([_scalar_root(base[k, k], exponent) for k in range(base.nrows())])
    if not is_positive(as_ball(base)):  # in fractions, the pivots grow without need
        raise OutOfDomain
    if not is_exact(exponent) or exponent.q not in (2, 4):
        raise Undecidable("of the roots of a full matrix, only square and fourth roots are evaluated")
    return power(_square_root(base), 2 * exponent)


def _square_root(value: Matrix) -> Matrix:
    """The iteration of Denman and Beavers, whose two sequences tend to the root and its inverse."""
    tolerance = arb(2) ** (-3 * ctx.prec // 4)
    size = magnitude(value)
    root, other = (arb_mat(value) / size).mid(), arb_mat(identity(value.nrows()))
    for _ in range(ROOT_ITERATIONS):
        previous = root
        root, other = ((root + other.inv()) / 2).mid(), ((other + root.inv()) / 2).mid()
        if magnitude(root - previous) < tolerance:
            inherited = max(cell.rad() for cell in entries(arb_mat(value))) / size * magnitude(other)
            return blurred(root, tolerance + inherited * value.nrows() ** 2) * size.sqrt()
    raise Undecidable("the root of a matrix in it could not be found")
