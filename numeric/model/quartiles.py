"""The five-number summary of the residuals, without high precision for every row."""

from typing import Any

import numpy as np
from flint import fmpq

from numeric.exact.limbs import Array
from numeric.exact.numbers import Number, ball, midpoint, radius
from numeric.exact.readers import Floats, Reader
from numeric.model.cases import weighted_residuals
from numeric.model.solution import Solution
from numeric.model.solver import Solver


def quartiles(solver: Solver, reader: Reader) -> list[Any]:
    """Interpolate between order statistics, as R's quantile does by default."""
    nearest = solver.settle_rows(weighted_residuals, Floats())
    order = np.argsort(nearest)
    places = [divmod((len(order) - 1) * quarter, 4) for quarter in range(5)]
    ranks = {rank + step for rank, part in places for step in range(2 if part else 1)}
    # Correct rounding keeps the order, so only rows that round to the same double can be out of place.
    runs = {rank: _run(nearest[order], rank) for rank in ranks}

    def summary(s: Solution) -> list[Number]:
        by_run = {run: _ranked(weighted_residuals(solver.cases(s, order[run]))) for run in set(runs.values())}
        at = {rank: by_run[run][rank - run.start] for rank, run in runs.items()}
        return [
            at[rank] + (at[rank + 1] - at[rank]) * fmpq(part, 4) if part else at[rank]
            for rank, part in places
        ]

    return list(solver.settle(summary, reader))


def _run(ascending: Array, rank: int) -> range:
    return range(*(int(ascending.searchsorted(ascending[rank], side)) for side in ("left", "right")))


def _ranked(values: Array) -> list[Number]:
    """Sort balls. Each order statistic is within the widest radius of that of the midpoints."""
    widest = max(map(radius, values))
    return [ball(middle, widest) for middle in sorted(map(midpoint, values))]
