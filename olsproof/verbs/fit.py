"""Fit a linear model exactly."""

from typing import Any

from numeric.fit import Fit


def fit(formula: str | None, data: Any, weights: str | None = None, digits: int = 50, **reading: Any) -> Fit:
    return Fit.from_formula(formula, data, weights, digits, **reading)


def fit_arrays(X: Any, y: Any, digits: int = 50, weights: Any = None) -> Fit:
    return Fit.from_arrays(X, y, digits, weights)
