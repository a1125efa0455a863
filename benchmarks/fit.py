"""The exact fit beside float64 statsmodels, on the same fresh data."""

import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import statsmodels.api as sm
import statsmodels.formula.api as smf

import olsproof

Job = Callable[[], object]
Race = tuple[str, Job, Job]

REPEATS = 3
PEER_SCRIPT = """
import sys, numpy as np, pandas as pd, statsmodels.formula.api as smf
data = pd.read_csv(sys.argv[1])
model = smf.wls(sys.argv[2], data, weights=data.w) if sys.argv[3:] else smf.ols(sys.argv[2], data)
print(model.fit().summary())
"""
ALL_COLUMNS = "y ~ " + " + ".join(f"x{j}" for j in range(1, 20))


def arrays(n: int, p: int) -> tuple[Any, Any]:
    rng = np.random.default_rng()
    X = rng.normal(size=(n, p))
    X[:, 0] = 1
    return X, X @ rng.normal(size=p) + rng.normal(size=n)


def frame(n: int) -> Any:
    X, y = arrays(n, 20)
    return pd.DataFrame({"y": y, **{f"x{j}": X[:, j] for j in range(1, 20)}})


def coefficients(X: Any, y: Any) -> object:
    fit = olsproof.fit_arrays(X, y)
    return fit.coef, fit.se


def influence(X: Any, y: Any) -> object:
    fit = olsproof.fit_arrays(X, y, digits=16)
    return fit.leverage, fit.cooks_d


def peer_influence(X: Any, y: Any) -> object:
    found = sm.OLS(y, X).fit().get_influence()
    return found.hat_matrix_diag, found.cooks_distance


def python_races() -> Iterator[Race]:
    for n in (1000, 100_000, 1_000_000):
        X, y = arrays(n, 20)
        yield f"coef and se, {n:,} x 20", partial(coefficients, X, y), lambda X=X, y=y: sm.OLS(y, X).fit().bse
    X, y = arrays(100_000, 20)
    yield "leverage and Cook's D, 100,000 x 20", partial(influence, X, y), partial(peer_influence, X, y)
    data = frame(100_000)
    yield (
        "DataFrame to summary, 100,000 x 20",
        lambda: str(olsproof.fit(ALL_COLUMNS, data)),
        lambda: str(smf.ols(ALL_COLUMNS, data).fit().summary()),
    )


def command_race(label: str, path: Path, formula: str, *options: str) -> Race:
    ours = [Path(sys.executable).with_name("olsproof"), "fit", path, formula, *options]
    theirs = [sys.executable, "-c", PEER_SCRIPT, path, formula, *options]
    run = partial(subprocess.run, check=True, capture_output=True)
    return f"command, {label}", partial(run, ours), partial(run, theirs)


def command_races(folder: Path) -> Iterator[Race]:
    data, rng = frame(100_000), np.random.default_rng()
    data.to_csv(folder / "long.csv", index=False)
    yield command_race("100,000 x 20, 17 digits", folder / "long.csv", ALL_COLUMNS)
    data = data.assign(w=rng.uniform(1, 9, len(data)), size=rng.lognormal(3, 1, len(data))).round(4)
    data["g"] = [f"g{level}" for level in rng.integers(100, size=len(data))]
    data.to_csv(folder / "short.csv", index=False)
    data[:10_000].to_csv(folder / "tenth.csv", index=False)
    yield command_race("10,000 x 20, 4 decimals", folder / "tenth.csv", ALL_COLUMNS)
    yield command_race("100,000 x 20, 4 decimals", folder / "short.csv", ALL_COLUMNS)
    yield command_race("  with two logs", folder / "short.csv", f"{ALL_COLUMNS} + np.log(size) + np.log(w)")
    yield command_race("  with weights", folder / "short.csv", ALL_COLUMNS, "--weights", "w")
    yield command_race("  with a 100-level factor", folder / "short.csv", f"{ALL_COLUMNS} + g")


def seconds(job: Job) -> float:
    start = time.perf_counter()
    job()
    return time.perf_counter() - start


def report(races: Iterator[Race]) -> None:
    for label, ours, theirs in races:
        mine, peer = np.min([(seconds(ours), seconds(theirs)) for _ in range(REPEATS)], axis=0)
        print(f"{label:<42} {mine:>8.3f} s {peer:>10.3f} s {peer / mine:>6.1f}x", flush=True)


def main() -> None:
    print(f"{f'best of {REPEATS}':<42} {'olsproof':>10} {'statsmodels':>12} {'ratio':>7}")
    report(python_races())
    with tempfile.TemporaryDirectory() as folder:
        report(command_races(Path(folder)))


if __name__ == "__main__":
    main()
