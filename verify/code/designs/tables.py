"""A design from a table and a formula."""

from pathlib import Path
from typing import Any

from numeric.fit import Fit
from verify.code.designs.design import Design


def from_table(
    data: Any, formula: str | None = None, weights: str | None = None, family: str = "yours"
) -> Design:
    """The model matrix and response, rounded to doubles. Built-in data has a usual formula."""
    fit = Fit.from_formula(formula, data, weights=weights)
    name = Path(data).name if isinstance(data, str | Path) else "data"
    X, offset = fit.model_matrix(), fit.offset()
    return Design(
        name=f"your-{name}" if family == "yours" else name,
        family=family,
        X=X,
        y=fit.floats("y") - offset,
        weights=fit.weights() if weights else None,
        offset=offset if offset.any() else None,
        terms=tuple(fit.terms),
        may_refuse=family == "yours" and (fit.rank < X.shape[1] or fit.df_residual < 2),
    )
