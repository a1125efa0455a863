"""The fitted mean at new points, with intervals."""

from flint import fmpq

from numeric.exact import linear
from numeric.exact.limbs import Array
from numeric.exact.numbers import ONE, Number, Undefined
from numeric.model.design import OFFSET, NewRows
from numeric.model.solution import Solution
from numeric.model.statistics import interval

_NOT_ESTIMABLE = Undefined(
    "the point breaks a dependence among the columns, so the data say nothing about it"
)


def predictions(s: Solution, new: NewRows, level: fmpq) -> list[list[Number]]:
    """For each point: its leverage and weight, the mean, its standard error, and both intervals' ends."""
    points = new.sample(s.bits).matrix.entries(slice(None))
    weights = new.weights(s.bits) if new.weights else [ONE] * len(points)
    means = linear.product(points[:, s.kept], s.coef[:, None])[:, 0] + points[:, OFFSET]
    leverages = s.quadratic_form(points)
    rows = []
    for mean, leverage, weight, estimable in zip(
        means, leverages, weights, _estimable(s, points), strict=True
    ):
        if not estimable:
            mean = leverage = _NOT_ESTIMABLE
        mean_error, case_error = s.math.sqrt(leverage * s.mse), s.math.sqrt((leverage + 1 / weight) * s.mse)
        ends = [*interval(s, mean, mean_error, level), *interval(s, mean, case_error, level)]
        rows.append([leverage, weight, mean, mean_error, *ends])
    return rows


def _estimable(s: Solution, points: Array) -> list[bool]:
    aliased = [j for j in range(len(s.design.names)) if j not in s.kept]
    if not aliased:
        return [True] * len(points)
    gaps = points[:, aliased] - linear.product(points[:, s.kept], s.regress(aliased))
    return [not any(map(s.math.sign, row)) for row in gaps]
