"""The experiments. Where the design is fixed it is factorised once, and all runs are one matrix product."""

from collections.abc import Callable, Sequence

import numpy as np
from flint import fmpq
from numpy.random import Generator

from numeric.distributions import t_quantile
from numeric.errors import DataError
from numeric.simulation.monte_carlo import (
    Array,
    Comparison,
    Experiment,
    Sample,
    chance_negative,
    mean,
    proportion,
    repeat,
    require_count,
    require_number,
    variance,
)

BETA = np.array([1.0, 2.0, -1.0])
TERMS = ("intercept", "x1", "x2")
MOST_ROWS = 100_000
MOST_DENSE = 2_000  # rows or columns, where the theory needs a decomposition of that order
MOST_SETTINGS = 20


class Design:
    """A fixed model matrix, ready to fit many responses at once."""

    def __init__(self, X: Array) -> None:
        self.Q, R = np.linalg.qr(X)
        self.weights = np.linalg.solve(R, self.Q.T)  # the estimate is weights @ y
        self.C = (self.weights**2).sum(axis=1)  # the diagonal of (X'X)^-1
        self.df = X.shape[0] - X.shape[1]

    def fit(self, responses: Array) -> tuple[Array, Array]:
        """Return the estimates and the residuals, for a response in each row."""
        return responses @ self.weights.T, responses - (responses @ self.Q) @ self.Q.T


def coverage(rng: Generator, runs: int, n: int = 80, level: float = 0.95) -> Experiment:
    """Unbiasedness, the variance formula and the coverage of t intervals."""
    require_count("n", n, 4, MOST_ROWS)
    x1, noise = rng.standard_normal((2, n))
    X = np.column_stack([np.ones(n), x1, 0.4 * x1 + noise])
    design = Design(X)
    t = _critical(level, design.df)

    def batch(size: int) -> tuple[Array, Array]:
        estimates, residuals = design.fit(X @ BETA + rng.standard_normal((size, n)))
        return estimates, np.einsum("ri,ri->r", residuals, residuals) / design.df

    estimates, mse = repeat(runs, n, batch)
    covered = np.abs(estimates - BETA) <= t * np.sqrt(np.outer(mse, design.C))
    return Experiment(
        "Unbiasedness and interval coverage",
        f"One fixed design of {n} rows, with x2 correlated with x1. Each of {runs:,} runs draws standard "
        "normal errors around the mean 1 + 2 x1 − x2 and fits the model.",
        (
            *(mean("mean estimate", term, estimates[:, j], BETA[j]) for j, term in enumerate(TERMS)),
            *(variance("variance", term, estimates[:, j], design.C[j]) for j, term in enumerate(TERMS)),
            *(proportion("coverage", term, covered[:, j], level) for j, term in enumerate(TERMS)),
            mean("mean estimate", "σ²", mse, 1),
        ),
        tuple(Sample(term, estimates[:, j], BETA[j], np.sqrt(design.C[j])) for j, term in enumerate(TERMS)),
    )


def collinearity(rng: Generator, runs: int, n: int = 80, rho: Sequence[float] = (0.2, 0.98)) -> Experiment:
    """What correlation between two predictors does to their slopes, and does not do to predictions."""
    require_count("n", n, 10, MOST_ROWS)
    rho = _settings("rho", rho, -0.999999, 0.999999)

    def batch(size: int) -> list[Array]:
        draws = rng.standard_normal((size, n + 1, 3))  # shared by every rho, so that only rho differs
        return [part for r in rho for part in _fit_correlated(draws, r)]

    results = repeat(runs, 3 * (n + 1) * len(rho), batch)
    # The centred cross-products are Wishart on n - 1 degrees of freedom: their mean inverse is Σ⁻¹ / (n - 4).
    spread = 1 / (n - 4)
    comparisons: list[Comparison] = []
    samples = []
    for r, slopes, misses in zip(rho, results[::2], results[1::2], strict=True):
        case, inflation = f"ρ = {r:g}", 1 / (1 - r**2)
        comparisons += [
            mean("mean slope of x1", case, slopes[:, 0], BETA[1]),
            variance("variance of that slope", case, slopes[:, 0], spread * inflation),
            variance("variance of the slopes' sum", case, slopes.sum(axis=1), 2 * spread / (1 + r)),
            mean("squared prediction error", case, misses**2, (1 + 1 / n) * (1 + 2 * spread)),
        ]
        samples.append(Sample(f"slope of x1, {case}", slopes[:, 0], BETA[1], np.sqrt(spread * inflation)))
    return Experiment(
        "Collinearity",
        f"Each of {runs:,} runs draws {n} rows of two standard normal predictors with correlation ρ, and "
        "standard normal errors around the mean 1 + 2 x1 − x2. It fits the model and predicts one more row.",
        tuple(comparisons),
        tuple(samples),
        tuple(f"At ρ = {r:g} the variance inflation factor is {1 / (1 - r**2):.4g}." for r in rho),
    )


def _fit_correlated(draws: Array, rho: float) -> tuple[Array, Array]:
    """Return each run's two slopes, and the error with which it predicts its last row from the others."""
    mixing = np.array([[1, rho], [0, np.sqrt(1 - rho**2)]])
    x = draws[:, :, :2] @ mixing
    y = BETA[0] + x @ BETA[1:] + draws[:, :, 2]
    x -= x[:, :-1].mean(axis=1, keepdims=True)
    y -= y[:, :-1].mean(axis=1, keepdims=True)
    transposed = x[:, :-1].swapaxes(1, 2)
    slopes = np.linalg.solve(transposed @ x[:, :-1], transposed @ y[:, :-1, None])[:, :, 0]
    return slopes, y[:, -1] - (x[:, -1] * slopes).sum(axis=1)


def robust(rng: Generator, runs: int, n: int = 80, level: float = 0.95, spread: float = 1.0) -> Experiment:
    """Classical and HC3 standard errors of a slope, when the errors' deviation is 1 + spread |x|."""
    require_count("n", n, 4, MOST_DENSE)
    require_number("spread", spread, 0, 1000)
    x = rng.standard_normal(n)
    X, sd = np.column_stack([np.ones(n), x]), 1 + spread * np.abs(x)
    design = Design(X)
    t = _critical(level, design.df)
    slope_weights, M = design.weights[1], np.eye(n) - design.Q @ design.Q.T
    # Either estimate of the slope's variance is a weighted sum of the squared residuals.
    estimators = {"classical": np.full(n, design.C[1] / design.df), "HC3": (slope_weights / np.diag(M)) ** 2}

    def batch(size: int) -> list[Array]:
        estimates, residuals = design.fit(X @ BETA[:2] + sd * rng.standard_normal((size, n)))
        return [estimates[:, 1], *(residuals**2 @ weights for weights in estimators.values())]

    slopes, *estimated = repeat(runs, n, batch)
    # In standard normal z: the slope's error is a'z, and the residuals are Bz.
    a, B = slope_weights * sd, M * sd
    comparisons = [
        mean("mean slope", "", slopes, BETA[1]),
        variance("variance of the slope", "", slopes, a @ a),
    ]
    samples = []
    for (name, weights), variances in zip(estimators.items(), estimated, strict=True):
        form = B.T @ (weights[:, None] * B)
        chance = chance_negative(np.linalg.eigvalsh(np.outer(a, a) - t**2 * form))
        ratios = (slopes - BETA[1]) / np.sqrt(variances)
        comparisons.append(mean("mean estimated variance", name, variances, np.trace(form)))
        comparisons.append(proportion("coverage", name, np.abs(ratios) <= t, chance))
        samples.append(Sample(f"t ratio, {name}", ratios, 0, 1))
    return Experiment(
        "Classical and HC3 errors under unequal variances",
        f"One fixed, standard normal predictor of {n} rows. Each of {runs:,} runs draws normal errors with "
        f"standard deviation 1 + {spread:g}·|x| around the mean 1 + 2 x, and makes both intervals for the "
        "slope.",
        tuple(comparisons),
        tuple(samples),
        (
            f"Both intervals claim {100 * level:g}%. The theory column gives their true coverage on this "
            "design.",
        ),
    )


def ridge(
    rng: Generator, runs: int, n: int = 20, p: int = 35, penalty: Sequence[float] = (0, 1, 10, 100)
) -> Experiment:
    """The bias and the variance of ridge regression, which exists even when p > n."""
    require_count("n", n, 2, MOST_DENSE)
    require_count("p", p, 1, MOST_DENSE)
    penalty = _settings("penalty", penalty, 0, 1e9)
    X, beta = rng.standard_normal((n, p)), rng.standard_normal(p) / np.sqrt(p)
    U, d, Vt = np.linalg.svd(X, full_matrices=False)
    maps = [Vt.T @ ((d / (d**2 + each))[:, None] * U.T) for each in penalty]  # the estimate is map @ y
    expected = [A @ (X @ beta) for A in maps]

    def batch(size: int) -> list[Array]:
        responses = X @ beta + rng.standard_normal((size, n))
        measured = []
        for A, centre in zip(maps, expected, strict=True):
            b = responses @ A.T
            measured.append(
                np.column_stack([b[:, 0], ((b - centre) ** 2).sum(axis=1), ((b - beta) ** 2).sum(axis=1)])
            )
        return measured

    comparisons: list[Comparison] = []
    samples = []
    results = repeat(runs, max(n, p) * len(penalty), batch)
    for each, A, centre, measured in zip(penalty, maps, expected, results, strict=True):
        case, (first, scatter, loss) = f"λ = {each:g}", measured.T
        total_variance, squared_bias = (A**2).sum(), ((centre - beta) ** 2).sum()
        comparisons += [
            mean("mean first coefficient", case, first, centre[0]),
            mean("total variance", case, scatter, total_variance),
            mean("squared error", case, loss, total_variance + squared_bias),
        ]
        samples.append(Sample(f"first coefficient, {case}", first, centre[0], np.sqrt(A[0] @ A[0])))
    rank = int(np.linalg.matrix_rank(X))
    singular = (
        f"X and XᵀX have rank {rank}, less than the {p} columns, so least squares has infinitely many "
        "solutions. At λ = 0 the one of least norm is used."
    )
    return Experiment(
        "Ridge regression",
        f"One fixed, standard normal design of {n} rows and {p} columns, with no intercept. Each of "
        f"{runs:,} runs draws standard normal errors and fits ridge regression at each penalty λ.",
        tuple(comparisons),
        tuple(samples),
        (
            *([singular] if rank < p else []),
            f"The true first coefficient is {beta[0]:.4g}. Squared error is total variance plus squared "
            f"bias; estimating every coefficient as zero would score {beta @ beta:.4g}.",
        ),
    )


def _critical(level: float, df: int) -> float:
    require_number("level", level, 0.01, 0.999999)
    return float(t_quantile(1 - fmpq(*float(level).as_integer_ratio()), df))


def _settings(name: str, given: float | Sequence[float], least: float, most: float) -> list[float]:
    values = np.ravel(given).tolist()
    if not 1 <= len(values) <= MOST_SETTINGS:
        raise DataError(f"give from 1 to {MOST_SETTINGS} values of {name}")
    for value in values:
        require_number(name, value, least, most)
    return list(dict.fromkeys(map(float, values)))


EXPERIMENTS: dict[str, Callable[..., Experiment]] = {
    "coverage": coverage,
    "collinearity": collinearity,
    "robust": robust,
    "ridge": ridge,
}
