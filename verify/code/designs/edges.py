"""Designs outside the default promise: aliased columns, leverage 1, no intercept and weights."""

import numpy as np

from verify.code.designs.battery import X5, Y5, built_in, regressors, response, with_ones
from verify.code.designs.design import Design


def edges(seed: int = 0) -> tuple[Design, ...]:
    rng = np.random.default_rng(seed)
    X = regressors(rng, 24, 4)
    y = response(rng, X)
    dummies = np.eye(3)[np.arange(24) % 3]
    lone = np.arange(24) == 23
    infinite = np.array([1, 3, -np.inf, 5, 4])
    return (
        Design("no-intercept", "no intercept", X[:, 1:], y),
        Design("cell-means", "no intercept", dummies, y),
        *(design for design in built_in() if not design.intercept),
        Design("five-weights", "weights", with_ones(X5), Y5, weights=np.array([1.0, 1, 1, 1, 4])),
        Design("random-weights", "weights", X, y, weights=rng.uniform(0.2, 5, 24)),
        Design("doubled-column", "aliased", with_ones(X5, 2 * X5), Y5, may_refuse=True),
        Design("dummy-trap", "aliased", with_ones(dummies, X[:, 1]), y, may_refuse=True),
        Design("lone-point", "leverage 1", with_ones([0, 0, 0, 0, 1]), Y5, may_refuse=True),
        Design("lone-dummy", "leverage 1", np.column_stack([X, lone]), y, may_refuse=True),
        Design(
            "constant-response", "exact fit", with_ones(np.arange(1, 11)), np.full(10, 3.0), may_refuse=True
        ),
        Design("infinite-response", "infinite", with_ones(X5), infinite, may_refuse=True),
    )
