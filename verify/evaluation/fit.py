"""A real least-squares fit."""

from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cached_property
from typing import NamedTuple

from flint import fmpq

from verify.evaluation.numbers import (
    Matrix,
    Scalar,
    column_of,
    entries,
    matrix,
    row_of,
    squared_norm,
    without_row,
)

Fitter = Callable[[Matrix, Matrix], "LeastSquares"]  # raises ZeroDivisionError unless X has full column rank


class Factors(NamedTuple):
    solver: Matrix  # takes any response to its coefficients
    left: Matrix  # n×p
    right: Matrix  # p×n, and the product of the two is H


@dataclass(frozen=True, eq=False)
class LeastSquares:
    X: Matrix
    y: Matrix
    coef: Matrix
    fitted: Matrix
    residuals: Matrix
    factors: Callable[[], Factors]  # put off, as a refit seldom needs them
    fitter: Fitter
    cost: int  # the work of one refit
    original: "LeastSquares | None" = None  # the same X with another response
    _deleted: dict[int, "LeastSquares"] = field(default_factory=dict)

    def with_response(self, y: Matrix) -> "LeastSquares":
        coef = self.solver * y
        fitted = self.X * coef
        return LeastSquares(self.X, y, coef, fitted, y - fitted, self.factors, self.fitter, y.nrows(), self)

    def without(self, case: int) -> "LeastSquares":
        """Return the fit to the other cases, made afresh and by no updating formula."""
        if case not in self._deleted:
            y = without_row(self.y, case)
            if self.original is None:
                self._deleted[case] = self.fitter(without_row(self.X, case), y)
            else:
                self._deleted[case] = self.original.without(case).with_response(y)
        return self._deleted[case]

    @cached_property
    def sse(self) -> Scalar:
        return squared_norm(self.residuals)

    @property
    def mse(self) -> Scalar:
        return self.sse / fmpq(self.X.nrows() - self.X.ncols())

    @property
    def solver(self) -> Matrix:
        return self.factors().solver

    def hat(self) -> Matrix:
        return self.factors().left * self.factors().right

    def hat_entry(self, i: int, j: int) -> Scalar:
        return (row_of(self.factors().left, i) * column_of(self.factors().right, j))[0, 0]

    def about_mean(self, column: Matrix) -> Scalar:
        """Return the sum of squares of a column about the mean response."""
        mean = sum(entries(self.y)) / fmpq(self.y.nrows())
        return squared_norm(column - matrix(column.nrows(), 1, [mean] * column.nrows()))


def fit_by_solving(X: Matrix, y: Matrix) -> LeastSquares:
    """Solve the normal equations, which in exact fractions loses nothing."""
    solver = (X.transpose() * X).solve(X.transpose())
    coef = solver * y
    fitted = X * coef
    return LeastSquares(
        X, y, coef, fitted, y - fitted, lambda: Factors(solver, X, solver), fit_by_solving, y.nrows()
    )
