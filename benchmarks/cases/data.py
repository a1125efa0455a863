"""Data files with the faults of real ones: unlike scales, offsets and correlated columns."""

from random import Random

import numpy as np
import pandas as pd


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def write_data(rng: Random, n: int, p: int, decimals: int = 3) -> tuple[str, str]:
    """Return a file's name, and a formula with p coefficients. The file also has w, size and a factor g."""
    draw = np.random.default_rng(rng.getrandbits(64))
    standard = draw.normal(size=(n, p - 1)) + 0.7 * draw.normal(size=(n, 1))
    scales = 10 ** draw.uniform(-1, 3, p - 1)
    names = [f"x{j}" for j in range(1, p)]
    data = pd.DataFrame((standard + draw.uniform(0, 5, p - 1)) * scales, columns=names).assign(
        y=standard @ draw.normal(size=p - 1) + draw.standard_t(6, n),
        w=draw.uniform(1, 9, n),
        size=1 + draw.lognormal(3, 1, n),
        g=[f"g{level}" for level in draw.integers(100, size=n)],
    )
    path = f"data-{n}-{p}-{decimals}.csv"
    data.round(decimals).to_csv(path, index=False)
    return path, "y ~ " + " + ".join(names)
