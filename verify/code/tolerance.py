"""How far a backward-stable method may be from the exact answer.

Such a method solves exactly a problem whose data are slightly off. Let every entry of column j be off
by `unit` times that column's norm c_j, and every entry of y by `unit` times its norm, independently:
X + E and y + f. With G = (X'X)^-1, A = XG and M = I - H, the answers move, to first order, by

    coefficients   A'(f - Eb) + GE'e
    residuals      M(f - Eb) - AE'e
    G              -(GE'A + A'EG)
    leverages      2 diag(MEA')

The sizes of these have closed forms, so no perturbed problem is solved and no luck of the draw enters.
The other quantities carry those errors through their textbook formulas, with each formula's own rounding.
Only the size of a tolerance matters, so it is computed in doubles.
"""

from functools import cached_property
from typing import Any

import numpy as np
from numpy.linalg import norm

from verify.code.quantities import KINDS, Floats
from verify.code.reference import Reference

DOUBLE, SINGLE = 2.0**-53, 2.0**-24  # one rounding
SMALLEST_TAIL = 1e-290  # libraries flush tail areas to 0 somewhere below this


def margin(n: int) -> float:
    """How many roundings are allowed. LAPACK's SVD stops at about 100; a sum of n terms gathers sqrt(n)."""
    return 100 * float(np.sqrt(n))


def relative(error: Any, size: Any) -> Any:
    """error / size for something that divides. Once it could be near 0, no digit can be asked for."""
    return np.where(error < 0.5 * size, error / size, np.inf)


class Tolerance:
    """`Tolerance(reference, unit)[key]` is the absolute error allowed in each entry of a quantity."""

    def __init__(self, reference: Reference, unit: float) -> None:
        self.exact, self.unit = reference, unit
        design, kept = reference.design, reference.kept
        self.n, self.p = design.n, int(kept.sum())
        self.df = np.float64(self.n - self.p)  # may be 0 for the user's data
        self.root = design.root_weights
        self.X = design.X[:, kept] * self.root[:, None]
        self.lengths = norm(self.X, axis=0)
        self.b = reference["coef"][kept]
        self.e = np.sqrt(reference.scalar("sse"))
        self.noise = unit * np.hypot(norm(design.y * self.root), norm(self.lengths * self.b))  # of f - Eb

        Q, R = np.linalg.qr(self.X / self.lengths)
        np.fill_diagonal(R, np.where(R.diagonal() == 0, DOUBLE, R.diagonal()))
        inverse = np.linalg.inv(R)
        self.A = Q @ inverse.T / self.lengths
        self.root_G = norm(inverse, axis=1) / self.lengths
        self.moved_G = unit * norm(inverse @ inverse.T, axis=1) / self.lengths  # of each row of GE'
        self.moved_A = unit * norm(self.A * self.lengths, axis=1)  # of each row of AE'

    def __getitem__(self, key: str) -> Floats:
        exact = self.exact[key]
        with np.errstate(all="ignore"):
            allowed = np.full(len(exact), np.inf)
            allowed[self._defined(key)] = np.ravel(0 if key == "n" else getattr(self, key))
            allowed += self.unit * abs(exact)
        return np.where(np.isnan(allowed), np.inf, allowed)

    def _defined(self, key: str) -> Any:
        """The entries that do not belong to an aliased column."""
        kept, per = self.exact.kept, KINDS[key].per if key in KINDS else "fit"
        return np.outer(kept, kept).ravel() if per == "pair" else kept if per == "column" else slice(None)

    def _size(self, key: str) -> Floats:
        sizes: Floats = abs(self.exact[key][self._defined(key)])
        return sizes

    # What the perturbation moves directly.

    @cached_property
    def coef(self) -> Any:
        return self.noise * self.root_G + self.e * self.moved_G

    @cached_property
    def residuals(self) -> Any:
        return (self.noise + self.e * self.moved_A) / self.root

    @property
    def fitted(self) -> Any:
        return self.residuals

    @cached_property
    def leverage(self) -> Any:
        return 2 * self.moved_A + self.unit

    @cached_property
    def sigma(self) -> Any:
        # The residual is at a minimum, so the part AE'e enters only at second order.
        return (self.noise + self.e * norm(self.moved_A) ** 2) / np.sqrt(self.df)

    # Relative errors of what later formulas divide by.

    @cached_property
    def _of_sigma(self) -> Any:
        return relative(self.sigma, self._size("sigma")) + self.unit

    @cached_property
    def _of_root_G(self) -> Any:
        return relative(self.moved_G, self.root_G)

    @cached_property
    def _of_complement(self) -> Any:
        return relative(self.leverage, 1 - self.exact["leverage"])

    @cached_property
    def _of_sst(self) -> Any:
        return 2 * relative(self.noise, np.sqrt(self._size("sst")))

    # Inference.

    @property
    def se(self) -> Any:
        return self.root_G * self.sigma + self._size("se") * self._of_root_G

    @property
    def cov(self) -> Any:
        se, moved = self._size("se"), self.se
        return np.outer(se + moved, moved) + np.outer(moved, se)

    @cached_property
    def t(self) -> Any:
        t = self._size("t")
        return self.coef / self._size("se") + (t + 1) * (self._of_sigma + self._of_root_G)

    @property
    def p_value(self) -> Any:
        return self._tail(self._size("p_value"), self._size("t"), self.t, 1)

    @cached_property
    def r2(self) -> Any:
        return self._of_sst + self.unit

    @property
    def adj_r2(self) -> Any:
        return self.r2 * self.n / self.df

    @cached_property
    def f(self) -> Any:
        through_r2 = relative(self.unit, self._size("sse") / self._size("sst"))
        of_ssr = self.r2 * self._size("sst") / self._size("sigma") ** 2 / self._regressors
        return of_ssr + self._size("f") * (2 * self._of_sigma + through_r2)

    @property
    def f_p_value(self) -> Any:
        k, f = self._regressors, self._size("f")
        return self._tail(self._size("f_p_value"), np.sqrt(k * f), np.sqrt(k) * _of_root(f, self.f), k)

    @property
    def _regressors(self) -> int:
        return self.p - self.exact.design.intercept

    def _tail(self, area: Floats, t: Floats, moved: Floats, k: int) -> Any:
        """For the tail of t = sqrt(k F), which is usually found from df / (df + t^2)."""
        moved = moved + _of_root(t**2, DOUBLE * (self.df + t**2) * 4)
        steepness = (self.df + k) * (t + 1) / (self.df + t**2)  # bounds |d log area / dt|
        of_logarithm = self.unit * (1 - np.log(area + SMALLEST_TAIL))
        growth = np.expm1(steepness * moved + of_logarithm)
        return np.where(moved < (t + 1) / 2, (area + SMALLEST_TAIL) * growth + SMALLEST_TAIL, np.inf)

    @property
    def aic(self) -> Any:
        return self.n * (2 * self._of_sigma + self.unit * (3 + 2 * abs(np.log(self._size("sigma")))))

    @property
    def bic(self) -> Any:
        return self.aic

    # Diagnostics.

    @cached_property
    def rstandard(self) -> Any:
        spread = self._size("sigma") * np.sqrt(1 - self.exact["leverage"])
        of_spread = self._of_sigma + self._of_complement
        return self.residuals * self.root / spread + (self._size("rstandard") + 1) * of_spread

    @cached_property
    def _squared_rstandard(self) -> Any:
        return self.rstandard * (2 * self._size("rstandard") + self.rstandard)

    @property
    def rstudent(self) -> Any:
        left = self.df - self._size("rstandard") ** 2  # SSE without the row, over MSE
        of_left = relative(self._squared_rstandard + self.unit * self.df, left)
        return self.rstandard * np.sqrt((self.df - 1) / left) + self._size("rstudent") * of_left

    @property
    def cooks_d(self) -> Any:
        h, r = self.exact["leverage"], self._size("rstandard")
        direct = (self._squared_rstandard * h + r**2 * self.leverage) / (self.p * (1 - h))
        return direct + self._size("cooks_d") * self._of_complement

    @property
    def se_hc3(self) -> Any:
        complement = 1 - self.exact["leverage"]
        deleted = self._size("residuals") * self.root / complement
        moved = self.residuals * self.root / complement + deleted * self._of_complement
        moved_A = self.moved_G + np.outer(self.moved_A, self.root_G)
        return norm(abs(self.A) * moved[:, None] + moved_A * deleted[:, None], axis=0)

    @property
    def vif(self) -> Any:
        if not self.exact.design.intercept or not self.exact.kept.all():
            return np.inf
        vif = self._size("vif")
        of_spread = relative(self.unit * self.lengths, np.sqrt(vif) / self.root_G)
        return vif * (2 * self._of_root_G + 2 * of_spread + relative(self.unit, 1 / vif))


def stable_tolerance(reference: Reference) -> Tolerance:
    """What a backward-stable method in doubles is allowed, margin included."""
    return Tolerance(reference, margin(reference.design.n) * DOUBLE)


def _of_root(value: Any, error: Any) -> Any:
    """The error in sqrt(value), which stays finite at 0."""
    return error / np.sqrt(value + error)
