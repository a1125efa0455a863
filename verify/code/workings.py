"""The textbook formulas in doubles, any of which can be swapped for another.

This predicts what code with a given slip or convention would return. It is never the reference.
"""

import math
from collections.abc import Callable, Mapping
from typing import Any

import numpy as np
from flint import arb

from numeric import distributions
from verify.code.designs.design import Design
from verify.code.quantities import Floats

Formula = Callable[["Workings"], Any]


class Workings:
    """Every name in FORMULAS is an attribute. A change is computed from the right workings, and flows on."""

    def __init__(
        self, design: Design, changes: Mapping[str, Formula] | None = None, right: "Workings | None" = None
    ):
        self.design, self._changes, self._right = design, changes or {}, right

    def __getattr__(self, name: str) -> Any:
        if name not in FORMULAS:
            raise AttributeError(name)
        if self._right and name in self._changes:
            value = self._changes[name](self._right)
        elif self._right and name == "solver" and not {"X", "weights"} & self._changes.keys():
            value = self._right.solver  # the one costly step
        else:
            value = FORMULAS[name](self)
        setattr(self, name, value)
        return value

    def changed(self, changes: Mapping[str, Formula]) -> "Workings":
        return Workings(self.design, changes, self)

    def predict(self, key: str) -> Floats:
        """A quantity as a flat array; empty where the formulas make no sense for this design."""
        try:
            with np.errstate(all="ignore"):
                return np.ravel(getattr(self, key)).astype(float)
        except (ArithmeticError, ValueError, IndexError):
            return np.array([])

    def sandwich(self, residuals: Floats) -> Any:
        return np.sqrt(((self.solver * residuals) ** 2).sum(axis=1))


def f_tail(f: float, df1: int, df2: int) -> float:
    if not (0 <= f < math.inf and df1 > 0 and df2 > 0):
        return math.nan
    return float(distributions.f_tail(arb(float(f)), int(df1), int(df2)))


def t_tails(t: Floats, df: int) -> Floats:
    return np.array([f_tail(each**2, 1, df) for each in t])


def normal_tails(z: Floats) -> Floats:
    return np.array([math.erfc(abs(each) / math.sqrt(2)) for each in z])


def centred(values: Floats, weights: Floats) -> Any:
    return values - np.average(values, axis=0, weights=weights)


FORMULAS: dict[str, Formula] = {
    "X": lambda w: w.design.X,
    "y": lambda w: w.design.y,
    "weights": lambda w: np.ones(w.n) if w.design.weights is None else w.design.weights,
    "intercept": lambda w: w.design.intercept,
    "n": lambda w: len(w.y),
    "p": lambda w: w.design.fit.rank,
    "k": lambda w: w.p - w.intercept,
    "df": lambda w: w.n - w.p,
    "root": lambda w: np.sqrt(w.weights),
    "Z": lambda w: w.X * w.root[:, None],
    "lengths": lambda w: np.linalg.norm(w.Z, axis=0),
    "solver": lambda w: np.linalg.pinv(w.Z / w.lengths, rtol=1e-13) / w.lengths[:, None],  # (Z'Z)^-1 Z'
    "G": lambda w: w.solver @ w.solver.T,
    "coef": lambda w: w.solver @ (w.root * w.y),
    "fitted": lambda w: w.X @ w.coef,
    "residuals": lambda w: w.y - w.fitted,
    "e": lambda w: w.root * w.residuals,
    "leverage": lambda w: (w.Z * w.solver.T).sum(axis=1),
    "sse": lambda w: w.e @ w.e,
    "sigma": lambda w: np.sqrt(w.sse / w.df),
    "cov": lambda w: w.sigma**2 * w.G,
    "se": lambda w: np.sqrt(np.diag(np.reshape(w.cov, w.G.shape))),
    "t": lambda w: w.coef / w.se,
    "tail_df": lambda w: w.df,
    "p_value": lambda w: t_tails(w.t, w.tail_df),
    "sst": lambda w: w.weights @ (centred(w.y, w.weights) if w.intercept else w.y) ** 2,
    "r2": lambda w: 1 - w.sse / w.sst,
    "adj_r2": lambda w: 1 - (1 - w.r2) * (w.n - w.intercept) / w.df,
    "f": lambda w: (w.sst - w.sse) / w.k / w.sigma**2,
    "f_p_value": lambda w: f_tail(np.ravel(w.f)[0], w.k, w.tail_df),
    "variance": lambda w: w.sse / w.n,
    "deviance": lambda w: w.n * np.log(2 * np.pi * w.variance) + w.n - np.log(w.weights).sum(),
    "parameters": lambda w: w.p + 1,
    "aic": lambda w: w.deviance + 2 * w.parameters,
    "bic": lambda w: w.deviance + np.log(w.n) * w.parameters,
    "rstandard": lambda w: w.e / (w.sigma * np.sqrt(1 - w.leverage)),
    "rstudent": lambda w: w.rstandard * np.sqrt((w.df - 1) / (w.df - w.rstandard**2)),
    "cooks_d": lambda w: w.rstandard**2 * w.leverage / (w.p * (1 - w.leverage)),
    "se_hc3": lambda w: w.sandwich(w.e / (1 - w.leverage)),
    "vif": lambda w: np.diag(w.G) * (w.weights @ centred(w.X, w.weights) ** 2),
}
