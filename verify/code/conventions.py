"""Definitions that differ from R's without being faults."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from verify.code.quantities import Floats
from verify.code.reference import Reference
from verify.code.workings import Formula, Workings, centred


@dataclass(frozen=True)
class Convention:
    keys: tuple[str, ...]
    says: str
    changes: Mapping[str, Formula]

    def value(self, reference: Reference, key: str) -> Floats:
        """The exact value, shifted. Taking a difference keeps the workings' rounding out of it."""
        right = Workings(reference.design).changed({"sse": lambda _: reference.scalar("sse")})
        theirs = right.changed({"sse": lambda w: w.sse, **self.changes})
        with np.errstate(all="ignore"):
            return reference[key] + (theirs.predict(key) - right.predict(key))


MINIMUM_NORM = "aliased columns get the minimum-norm solution, as in statsmodels and scikit-learn"
_WITHOUT_CONSTANTS: Formula = lambda w: w.n * np.log(w.variance)  # noqa: E731

CONVENTIONS = (
    Convention(
        ("aic", "bic"),
        "sigma is not counted as a parameter, as in statsmodels",
        {"parameters": lambda w: w.p},
    ),
    Convention(
        ("aic", "bic"),
        "constants are dropped and sigma is not counted, as in R's extractAIC",
        {"parameters": lambda w: w.p, "deviance": _WITHOUT_CONSTANTS},
    ),
    Convention(
        ("aic", "bic"), "the constants of the likelihood are dropped", {"deviance": _WITHOUT_CONSTANTS}
    ),
    Convention(
        ("r2",),
        "y is centred even without an intercept, as in scikit-learn",
        {"sst": lambda w: w.weights @ centred(w.y, w.weights) ** 2},
    ),
    Convention(
        ("r2", "adj_r2", "f", "f_p_value"),
        "y is centred when the columns span a constant, as in statsmodels",
        {"intercept": lambda w: w.intercept or np.allclose(w.X @ w.solver @ w.root, 1)},
    ),
    Convention(
        ("residuals",), "they are scaled by the square roots of the weights", {"residuals": lambda w: w.e}
    ),
)


def aliasing_convention(reference: Reference, coef: Floats, rounding: Floats | float = 0) -> str | None:
    """How the code chose among the solutions for aliased columns, if by a known way other than R's."""
    design, solution = reference.design, np.nan_to_num(coef)
    if reference.kept.all() or len(coef) != design.p or np.array_equal(np.isnan(coef), ~reference.kept):
        return None
    close = 1e-6 * np.linalg.norm(design.y)
    shortest = np.linalg.pinv(design.X, rtol=1e-12) @ design.X @ np.nan_to_num(reference["coef"])
    if np.any(rounding) and (abs(coef - shortest) <= rounding + 1e-9 * abs(shortest)).all():
        return MINIMUM_NORM
    if not np.linalg.norm(design.y - design.X @ solution - reference["residuals"]) <= close:
        return None
    if (solution == 0).sum() >= (~reference.kept).sum():
        return "an aliased column is dropped, but not as in R, which makes the later one NA"
    for start in (0, 1):  # software that centres the data leaves the intercept out of the norm
        X = design.X[:, start:] - start * design.X[:, start:].mean(axis=0)
        if np.allclose(np.linalg.pinv(X, rtol=1e-12) @ X @ solution[start:], solution[start:]):
            return MINIMUM_NORM
    return None
