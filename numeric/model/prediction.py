"""The fitted mean at new points, with intervals."""

from collections.abc import Callable

from flint import fmpq

from numeric.exact import linear
from numeric.exact.limbs import Array
from numeric.exact.numbers import Number, Undefined
from numeric.model.design import OFFSET, Sample
from numeric.model.solution import Solution
from numeric.model.statistics import interval

_NOT_ESTIMABLE = Undefined(
    "the point breaks a dependence among the columns, so the data say nothing about it"
)


def predictions(s: Solution, new: Callable[[int], Sample], level: fmpq) -> list[list[Number]]:
    """For each point: its leverage, the mean, its standard error, and the ends of both intervals."""
    points = new(s.bits).matrix.entries(slice(None))
    means = linear.product(points[:, s.kept], s.coef[:, None])[:, 0] + points[:, OFFSET]
    leverages = s.quadratic_form(points)
    rows = []
    for mean, leverage, estimable in zip(means, leverages, _estimable(s, points), strict=True):
        if not estimable:
            mean = leverage = _NOT_ESTIMABLE
        mean_error, case_error = s.math.sqrt(leverage * s.mse), s.math.sqrt((leverage + 1) * s.mse)
        ends = [*interval(s, mean, mean_error, level), *interval(s, mean, case_error, level)]
        rows.append([leverage, mean, mean_error, *ends])
    return rows


def _estimable(s: Solution, points: Array) -> list[bool]:
    aliased = [j for j in range(len(s.design.names)) if j not in s.kept]
    if not aliased:
        return [True] * len(points)
    gaps = points[:, aliased] - linear.product(points[:, s.kept], s.regress(aliased))
    return [not any(map(s.math.sign, row)) for row in gaps]
