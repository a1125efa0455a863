"""The coverage simulation beside a loop over statsmodels that fits the same data sets."""

import time
from collections.abc import Callable

import numpy as np
import statsmodels.api as sm

import olsproof


def ours(runs: int, n: int, seed: int) -> list[float]:
    result = olsproof.simulate("coverage", runs, seed, n=n)
    return [each.simulated for each in result.comparisons if each.quantity == "coverage"]


def with_statsmodels(runs: int, n: int, seed: int) -> list[float]:
    rng = np.random.default_rng(seed)
    x1, noise = rng.standard_normal((2, n))
    X, beta = np.column_stack([np.ones(n), x1, 0.4 * x1 + noise]), np.array([1, 2, -1])
    covered = []
    for _ in range(runs):
        low, high = sm.OLS(X @ beta + rng.standard_normal(n), X).fit().conf_int().T
        covered.append((low <= beta) & (beta <= high))
    return np.mean(covered, axis=0).tolist()


def timed(job: Callable[[int, int, int], list[float]], runs: int, n: int) -> tuple[float, list[list[float]]]:
    """Return the median time over three seeds, and the coverages."""
    seconds, answers = [], []
    for seed in range(3):
        start = time.perf_counter()
        answers.append(job(runs, n, seed))
        seconds.append(time.perf_counter() - start)
    return float(np.median(seconds)), answers


def main() -> None:
    print(f"{'fits':>6} {'n':>5} {'olsproof':>10} {'statsmodels':>12} {'ratio':>7}")
    for runs, n in ((500, 20), (5000, 80), (5000, 800)):
        (our_time, our_answers), (their_time, their_answers) = (
            timed(job, runs, n) for job in (ours, with_statsmodels)
        )
        if our_answers != their_answers:
            raise SystemExit(f"the coverages differ: {our_answers} and {their_answers}")
        times = f"{our_time * 1e3:>7.1f} ms {their_time * 1e3:>9.0f} ms"
        print(f"{runs:>6} {n:>5} {times} {their_time / our_time:>6.0f}x")


if __name__ == "__main__":
    main()
