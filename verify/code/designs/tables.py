"""A design from a table and a formula."""

from pathlib import Path
from typing import Any

import numpy as np

from numeric.errors import DataError
from numeric.fit import Fit
from verify.code.designs.design import Design

MAX_SIZE = 1e60  # of a column, so that squares of ratios of columns stay within the range of doubles


def from_table(
    data: Any,
    formula: str | None = None,
    weights: str | None = None,
    family: str = "yours",
    with_row_names: bool = False,
) -> Design:
    """The model matrix and response, rounded to doubles. Built-in data has a usual formula."""
    fit = Fit.from_formula(formula, data, weights=weights)
    name = Path(data).name if isinstance(data, str | Path) else "data"
    X, y, offset = fit.model_matrix(), fit.floats("y"), fit.offset()
    for term, size in zip((*fit.terms, fit.response), abs(np.column_stack([X, y])).max(axis=0), strict=True):
        if size and not 1 / MAX_SIZE <= size <= MAX_SIZE:
            raise DataError(
                f"{term} is about {size:.0e}; rescale it to between {1 / MAX_SIZE:g} and {MAX_SIZE:g}"
            )
    return Design(
        name=f"your-{name}" if family == "yours" else name,
        family=family,
        X=X,
        y=y - offset,
        weights=fit.weights() if weights else None,
        offset=offset if offset.any() else None,
        terms=tuple(fit.terms),
        may_refuse=family == "yours" and (fit.rank < X.shape[1] or fit.df_residual < 2),
        row_names=tuple(fit.labels) if with_row_names else (),
    )
