"""Sandwich covariances, and White's test."""

from dataclasses import replace
from itertools import combinations_with_replacement

import numpy as np
from flint import fmpq

from numeric.distributions import chi2_tail, t_tail
from numeric.errors import DataError
from numeric.exact import linear
from numeric.exact.column import Column
from numeric.exact.gram import gram
from numeric.exact.limbs import Array
from numeric.exact.matrix import ColumnPanel
from numeric.exact.numbers import ONE, Number, Undefined
from numeric.model import cases
from numeric.model.design import MAX_COLUMNS, Sample
from numeric.model.solution import NO_FREEDOM, Solution
from numeric.model.solver import Solver
from numeric.model.statistics import square_in_place, t_values
from numeric.progress import track

# Each squared residual is divided by 1 - h to this power.
SLACK_POWERS = {"HC0": 0, "HC1": 0, "HC2": 1, "HC3": 2}
_MOST_ROWS_IN_FRACTIONS = 2000  # beyond this, a fraction for every row costs too much


def robust_cov(solver: Solver, kind: str, s: Solution) -> list[list[Number]]:
    return square_in_place(s, _sandwich(solver, kind.upper(), s))


def robust_se(solver: Solver, kind: str, s: Solution) -> list[Number]:
    return s.in_place([s.math.sqrt(variance) for variance in _sandwich(solver, kind.upper(), s).diagonal()])


def robust_tests(solver: Solver, kind: str, s: Solution) -> list[list[Number]]:
    errors = robust_se(solver, kind, s)
    ts = t_values(s, errors, "the robust standard error is zero")
    return [[error, t, t_tail(t, s.df_residual)] for error, t in zip(errors, ts, strict=True)]


def _sandwich(solver: Solver, kind: str, s: Solution) -> Array:
    """Return G X'DX G for the kept columns, where G = (X'X)^-1 and D holds the adjusted squared residuals."""
    if kind not in SLACK_POWERS:
        raise DataError(f"unknown kind of robust error {kind!r}; choose HC0, HC1, HC2 or HC3")
    if not s.df_residual:
        return np.full(s.inverse.shape, Undefined(NO_FREEDOM))
    if SLACK_POWERS[kind] and solver.has_unit_leverage:
        return np.full(s.inverse.shape, Undefined(cases.UNIT_LEVERAGE))
    rows = solver.cases(s if s.n <= _MOST_ROWS_IN_FRACTIONS else solver.solution(s.bits, final=s.math.final))
    scores = rows.weighted(rows.residuals)
    diagonal = scores * scores
    for _ in range(SLACK_POWERS[kind]):
        diagonal = diagonal / rows.slack
    meat = gram(s.sample.matrix, Column.of_numbers(diagonal.tolist(), s.bits))[np.ix_(s.kept, s.kept)]
    correction = fmpq(s.n, s.df_residual) if kind == "HC1" else ONE
    return np.asarray(linear.product(s.inverse, linear.product(meat, s.inverse)) * correction)


def white_regression(solver: Solver, bits: int) -> Solver:
    """Regress the squared residuals on the columns, their squares and their products."""

    def sample(bits: int) -> Sample:
        s = solver.solution(bits + 2 * solver.lost_bits)
        rows = solver.cases(s)
        squares = Column.of_numbers(rows.weighted(rows.residuals * rows.residuals).tolist(), bits)
        columns = [s.sample.matrix.columns[j] for j in s.kept if j != s.design.intercept]
        return Sample(
            (ColumnPanel(_products([Column.constant(ONE, s.n), *columns], pairs)),), ColumnPanel([squares])
        )

    pairs = _pairs_worth_keeping(solver)
    names = tuple(f"{a}:{b}" for a, b in pairs)
    return Solver(replace(solver.design, names=names, intercept=0, terms={}, sample=sample), bits)


def _products(columns: list[Column], pairs: list[tuple[int, int]]) -> list[Column]:
    return [columns[a] * columns[b] for a, b in track("forming products", pairs)]


def _pairs_worth_keeping(solver: Solver) -> list[tuple[int, int]]:
    """Number the constant 0. Leave out products that are all zero, as among the dummies of a factor."""
    columns = [solver.sample.matrix.columns[j] for j in solver.kept if j != solver.design.intercept]
    present = [np.ones(solver.sample.matrix.rows, bool), *((c.signs() != 0) | bool(c.error) for c in columns)]
    pairs = []
    for a, b in combinations_with_replacement(range(len(present)), 2):
        if (present[a] & present[b]).any():
            pairs.append((a, b))
        if len(pairs) > MAX_COLUMNS:
            raise DataError(f"White's test would need over {MAX_COLUMNS:,} columns, which is the limit")
    return pairs


def white_statistics(auxiliary: Solution) -> list[Number]:
    """Return n R^2 and its p-value."""
    total = auxiliary.math.nonzero(auxiliary.sst, "the squared residuals do not vary")
    statistic = auxiliary.ssr * auxiliary.n / total
    if not auxiliary.df_model:
        return [statistic, Undefined("the model has no terms to test")]
    if not auxiliary.df_residual:
        return [statistic, Undefined("the test has as many columns as rows, so its R² is 1 for any data")]
    return [statistic, chi2_tail(statistic, auxiliary.df_model)]
