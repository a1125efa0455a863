"""What the experiments share: batches of runs, and averages with their Monte Carlo errors."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from numbers import Integral, Real

import numpy as np
from numpy.typing import NDArray

from numeric.errors import DataError
from numeric.parallel import one_blas_thread

Array = NDArray[np.float64]

MOST_RUNS = 1_000_000
MOST_DRAWS = 500_000_000
BATCH = 250_000  # random numbers held at once


@dataclass(frozen=True)
class Comparison:
    """A simulated quantity, its Monte Carlo standard error, and the value that theory gives it."""

    quantity: str
    case: str  # the coefficient or the setting that it belongs to
    theory: float
    simulated: float
    error: float

    @property
    def z(self) -> float:
        """The gap in Monte Carlo errors. A gap that rounding explains is none."""
        gap = self.simulated - self.theory
        return 0.0 if abs(gap) <= 1e-11 * abs(self.theory) or not self.error else gap / self.error


@dataclass(frozen=True)
class Sample:
    """The values that an estimate took, with its theoretical mean and standard deviation."""

    name: str
    values: Array
    mean: float
    sd: float


@dataclass(frozen=True)
class Experiment:
    title: str
    setup: str
    comparisons: tuple[Comparison, ...]
    samples: tuple[Sample, ...]
    notes: tuple[str, ...] = ()


def repeat(runs: int, draws: int, batch: Callable[[int], Iterable[Array]]) -> list[Array]:
    """Collect runs of `draws` random numbers each. `batch(size)` returns arrays with a row per run."""
    require_count("runs", runs, 10, MOST_RUNS)
    if runs * draws > MOST_DRAWS:
        raise DataError(
            f"that needs {runs * draws:,} random numbers and the limit is {MOST_DRAWS:,}; use fewer runs"
        )
    size = max(1, BATCH // draws)
    with one_blas_thread():
        batches = [tuple(batch(min(size, runs - done))) for done in range(0, runs, size)]
    return [np.concatenate(parts) for parts in zip(*batches, strict=True)]


def mean(quantity: str, case: str, values: Array, theory: float) -> Comparison:
    error = values.std(ddof=1) / np.sqrt(len(values))
    return Comparison(quantity, case, float(theory), float(values.mean()), float(error))


def variance(quantity: str, case: str, values: Array, theory: float) -> Comparison:
    """A sample variance is a mean of squared deviations, so its error assumes nothing about their law."""
    runs = len(values)
    return mean(quantity, case, (values - values.mean()) ** 2 * runs / (runs - 1), theory)


def proportion(quantity: str, case: str, hits: NDArray[np.bool_], theory: float) -> Comparison:
    """The error comes from the theoretical proportion, so it is not zero when every run agrees."""
    error = np.sqrt(theory * (1 - theory) / len(hits))
    return Comparison(quantity, case, float(theory), float(hits.mean()), float(error))


def chance_negative(weights: Array) -> float:
    """Return P(sum of w_k z_k^2 < 0) for independent standard normal z, by Imhof's (1961) integral.

    >>> round(chance_negative(np.array([1.0, -3.0])), 9)  # a Cauchy variable is within sqrt(3) of 0
    0.666666667
    """
    step = 0.02  # in log u, where the integrand is smooth and dies exponentially at both ends
    scaled = np.exp(np.arange(-35, 35, step))[:, None] * (weights / np.abs(weights).max())
    integrand = np.sin(np.arctan(scaled).sum(axis=1) / 2) * np.exp(-np.log1p(scaled**2).sum(axis=1) / 4)
    return float(0.5 - integrand.sum() * step / np.pi)


def require_count(name: str, value: object, least: int, most: int) -> None:
    if not isinstance(value, Integral) or not least <= int(value) <= most:
        raise DataError(f"{name} must be a whole number from {least} to {most:,}, not {value!r}")


def require_number(name: str, value: object, least: float, most: float) -> None:
    if not isinstance(value, Real) or not least <= float(value) <= most:
        raise DataError(f"{name} must be a number from {least:g} to {most:g}, not {value!r}")
