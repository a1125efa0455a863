"""The coverage simulation beside a loop over statsmodels that fits data sets of the same kind."""

from collections.abc import Iterator
from random import Random

from timing import Call, Case, olsproof, script

PEER = """
import numpy as np
from statsmodels.regression.linear_model import OLS
def coverage(runs, n, seed):
    rng = np.random.default_rng(seed)
    x1, noise = rng.standard_normal((2, n))
    X, beta = np.column_stack([np.ones(n), x1, 0.4 * x1 + noise]), np.array([1, 2, -1])
    ends = np.array([OLS(X @ beta + rng.standard_normal(n), X).fit().conf_int() for _ in range(runs)])
    return ((ends[..., 0] <= beta) & (beta <= ends[..., 1])).mean(axis=0)
"""
OURS = "from olsproof import simulate; str(simulate('coverage', 100, n=10))"


def simulate(rng: Random) -> Iterator[Case]:
    for runs, n in ((500, 20), (5000, 80), (5000, 800)):
        seed = rng.randrange(1000)
        peer = f"coverage({runs}, {n}, {seed})"
        yield Case(
            f"{runs:,} fits of {n} rows",
            (olsproof("simulate", "coverage", "--runs", runs, "-n", n, "--seed", seed), script(PEER, peer)),
            (
                Call(OURS, f"str(simulate('coverage', {runs}, {seed}, n={n}))"),
                Call(f"{PEER}coverage(100, 10, 0)", peer),
            ),
        )
