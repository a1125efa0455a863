"""One regression problem, as the float64 arrays that the code receives."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from numeric.fit import Fit
from verify.code.quantities import KINDS, Floats

DIGITS = 20  # of exact answers that are written out

# A design is well-conditioned inside these bounds. They are tight enough that even the normal
# equations in float32 keep a few digits, so a larger miss cannot be rounding.
MAX_CONDITION = 100.0
MAX_SIGNAL = 100.0
MAX_LEVERAGE = 0.97
MIN_RESPONSE = 0.1
OWN_DATA_CONDITION = 1e4  # the user's data come in everyday units, and may be all that is run


@dataclass(frozen=True, eq=False)
class Design:
    name: str
    family: str
    X: Floats
    y: Floats
    weights: Floats | None = None
    offset: Floats | None = None  # already subtracted from y
    terms: tuple[str, ...] = ()
    may_refuse: bool = False  # part of the fit is undefined, so raising an error is a right answer
    row_names: tuple[str, ...] = ()

    def __post_init__(self) -> None:
        """Keep read-only copies, since the exact fit is computed once and the battery is shared."""
        for name in ("X", "y", "weights"):
            if getattr(self, name) is not None:
                array = np.array(getattr(self, name), dtype=float)
                array.flags.writeable = False
                object.__setattr__(self, name, array)

    def __repr__(self) -> str:
        return f"Design({self.name!r}, n={self.n}, p={self.p})"

    @property
    def n(self) -> int:
        return len(self.y)

    @property
    def p(self) -> int:
        return int(self.X.shape[1])

    def length(self, key: str) -> int:
        """How many numbers a quantity has."""
        return {"fit": 1, "column": self.p, "row": self.n, "pair": self.p**2}[KINDS[key].per]

    def label(self, key: str, index: int) -> str:
        """The name of one of those numbers."""
        terms, per = self.terms or [f"x{j + 1}" for j in range(self.p)], KINDS[key].per
        if per == "pair":
            return f"{terms[index // self.p]}, {terms[index % self.p]}"
        return {"fit": "", "row": f"row {index + 1}"}[per] if per != "column" else terms[index]

    @property
    def intercept(self) -> bool:
        return bool((self.X[:, 0] == 1).all())

    @property
    def finite(self) -> bool:
        return bool(np.isfinite(self.y).all())

    @property
    def root_weights(self) -> Floats:
        return np.ones(self.n) if self.weights is None else np.sqrt(self.weights)

    @cached_property
    def fit(self) -> Fit:
        return Fit.from_arrays(self.X, self.y, DIGITS, weights=self.weights)

    @cached_property
    def condition(self) -> float:
        """The condition number of X with its columns scaled to length 1."""
        lengths = np.linalg.norm(self.X, axis=0)
        return float(np.linalg.cond(self.X / np.where(lengths > 0, lengths, 1)))

    @cached_property
    def unscaled_condition(self) -> float:
        return float(np.linalg.cond(self.X))

    @cached_property
    def well_conditioned(self) -> bool:
        limit = OWN_DATA_CONDITION if self.family == "yours" else MAX_CONDITION
        if self.may_refuse or self.unscaled_condition > limit:
            return False
        Q = np.linalg.qr(self.X).Q
        residuals = self.y - Q @ (Q.T @ self.y)
        return bool(
            MIN_RESPONSE * np.sqrt(self.n) <= np.linalg.norm(self.y) <= MAX_SIGNAL * np.linalg.norm(residuals)
            and (Q**2).sum(axis=1).max() <= MAX_LEVERAGE
        )
