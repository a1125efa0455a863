"""Slips in handling the data and in solving for the fit."""

import numpy as np
from numpy.linalg import lstsq, pinv

from verify.code.diagnosis.slips.slip import Slip, slip
from verify.code.quantities import Floats
from verify.code.workings import Formula, Workings, centred


def _rows(says: str, kept: Formula) -> Slip:
    return slip("rows-dropped", says, X=lambda w: w.X[kept(w)], y=lambda w: w.y[kept(w)])


def _standardised(w: Workings) -> Floats:
    return np.concatenate([[0], (w.coef * w.X.std(axis=0) / w.y.std())[1:]])


def _with_xor(w: Workings) -> Floats:
    """X with each column that is the square of an integer column x replaced by x XOR 2."""
    X: Floats = w.X.copy()
    for x in w.X.T[1:]:
        squares = (x[:, None] ** 2 == w.X).all(axis=0) & (x == x.round()).all() & (x != x**2).any()
        X[:, squares] = (x.astype(int) ^ 2)[:, None]
    return X


def _total_with_offset(w: Workings) -> float:
    fitted = w.fitted + (0 if w.design.offset is None else w.design.offset)
    return float(w.weights @ centred(fitted, w.weights) ** 2 + w.sse)


def _with_slopes(w: Workings, slopes: Floats) -> Floats:
    return np.concatenate([[w.y.mean() - w.X.mean(axis=0)[1:] @ slopes], slopes])


def _simple_slopes(w: Workings) -> Floats:
    X = centred(w.X, w.weights)[:, 1:]
    return np.asarray(w.y @ X / (X**2).sum(axis=0))


def _transposed_factor(w: Workings) -> Floats:
    R = np.linalg.qr(w.Z).R
    return np.asarray(pinv(R @ R.T))


def _leverage_of(X: Floats) -> Floats:
    return np.asarray((X * pinv(X).T).sum(axis=1))


DATA = (
    _rows("without the last row", lambda _: slice(-1)),
    _rows("without the first row", lambda _: slice(1, None)),
    _rows("with duplicate rows dropped", lambda w: np.unique(np.c_[w.X, w.y], axis=0, return_index=True)[1]),
    _rows("without the rows where y is 0", lambda w: w.y != 0),
    _rows("without the rows whose standardised residual is beyond 3", lambda w: abs(w.rstandard) <= 3),
    _rows("without the rows whose standardised residual is beyond 2", lambda w: abs(w.rstandard) <= 2),
    _rows("from the first 100 rows alone", lambda _: slice(100)),
    _rows("from the first 1000 rows alone", lambda _: slice(1000)),
    slip("rows-misaligned", "with y sorted and X left as it is", y=lambda w: np.sort(w.y)),
    slip("rows-misaligned", "with y in reverse order", y=lambda w: w.y[::-1]),
    slip("rows-misaligned", "with y shifted by one row", y=lambda w: np.roll(w.y, 1)),
    slip("centred", "with y centred, and the mean never put back", y=lambda w: w.y - w.y.mean()),
    slip(
        "centred",
        "with the regressors centred, and the intercept never moved back",
        X=lambda w: w.X - np.r_[0, w.X.mean(axis=0)[1:]],
    ),
    slip("integers", "with X cut to integers", X=lambda w: np.trunc(w.X)),
    slip("integers", "with y cut to integers", y=lambda w: np.trunc(w.y)),
    slip("xor", "with the power x^2 read as x XOR 2", X=_with_xor),
    slip("offset", "with the offset counted as explained", sst=_total_with_offset),
    slip("weights", "with the weights squared", weights=lambda w: w.weights**2),
    slip("weights", "with the square roots of the weights", weights=lambda w: w.root),
    slip("weights", "with the weights inverted", weights=lambda w: 1 / w.weights),
    slip("weights", "without the weights", weights=lambda w: np.ones(w.n)),
    slip("weights", "with leverages that leave out the weights", leverage=lambda w: _leverage_of(w.X)),
    slip("weights", "with residuals that leave out the weights", e=lambda w: w.residuals),
    slip("weights", "with the weights read as counts of rows", df=lambda w: w.weights.sum() - w.p),
)

FIT = (
    slip("no-inverse", "from X'y, without the inverse of X'X", coef=lambda w: w.X.T @ w.y),
    slip(
        "no-inverse",
        "with leverages from XX', without the inverse of X'X",
        leverage=lambda w: (w.X**2).sum(axis=1),
    ),
    slip(
        "intercept",
        "with the intercept's 1/n counted twice in the leverages",
        leverage=lambda w: w.leverage + 1 / w.n,
    ),
    slip("no-intercept", "from a fit through the origin", coef=lambda w: np.r_[0, lstsq(w.X[:, 1:], w.y)[0]]),
    slip("intercept", "with an intercept of 0", coef=lambda w: np.r_[0, w.coef[1:]]),
    slip("intercept", "with the mean of y for the intercept", coef=lambda w: np.r_[w.y.mean(), w.coef[1:]]),
    slip(
        "intercept",
        "with ybar + b xbar for the intercept, not ybar - b xbar",
        coef=lambda w: np.r_[2 * w.y.mean() - w.coef[0], w.coef[1:]],
    ),
    slip("standardised", "from standardised data", coef=_standardised),
    slip(
        "standardised",
        "from standardised regressors",
        coef=lambda w: np.r_[w.y.mean(), (w.coef * w.X.std(axis=0))[1:]],
    ),
    slip("marginal", "by regressing on each column alone", coef=lambda w: w.X.T @ w.y / w.lengths**2),
    slip(
        "marginal",
        "with each slope from a simple regression on its column alone",
        coef=lambda w: _with_slopes(w, _simple_slopes(w)),
    ),
    slip(
        "marginal",
        "with each slope from a simple regression on its column alone",
        coef=lambda w: np.r_[w.coef[0], _simple_slopes(w)],
    ),
    slip(
        "degrees-of-freedom",
        "with covariances over n - 1 but variances over n",
        coef=lambda w: _with_slopes(w, w.coef[1:] * w.n / (w.n - 1)),
    ),
    slip(
        "degrees-of-freedom",
        "with covariances over n but variances over n - 1",
        coef=lambda w: _with_slopes(w, w.coef[1:] * (w.n - 1) / w.n),
    ),
    slip("no-inverse", "with X'X in place of its inverse", G=lambda w: w.Z.T @ w.Z),
    slip("no-inverse", "with X'X in place of its inverse", coef=lambda w: w.X.T @ w.X @ w.X.T @ w.y),
    slip("elementwise-inverse", "with X'X inverted entry by entry", G=lambda w: 1 / (w.Z.T @ w.Z)),
    slip(
        "elementwise-inverse",
        "with X'X inverted entry by entry",
        coef=lambda w: 1 / (w.X.T @ w.X) @ w.X.T @ w.y,
    ),
    slip("transposed-factor", "with (RR')^-1 in place of (R'R)^-1", G=_transposed_factor),
    slip("sign", "with fitted - y for y - fitted", residuals=lambda w: -w.residuals),
    slip("sign", "from y + e in place of y - e", fitted=lambda w: w.y + w.residuals),
    slip("other-quantity", "by returning y itself", fitted=lambda w: w.y),
    slip("mean-for-fit", "with y - ybar for the residuals", residuals=lambda w: w.y - w.y.mean()),
    slip(
        "intercept", "with fitted values that leave out the intercept", fitted=lambda w: w.fitted - w.coef[0]
    ),
    slip(
        "intercept",
        "with leverages that leave out the intercept's 1/n",
        leverage=lambda w: w.leverage - 1 / w.n,
    ),
    slip(
        "intercept",
        "with leverages from X without its column of ones",
        leverage=lambda w: _leverage_of(w.X[:, 1:]),
    ),
    slip("complement", "with 1 - h in place of the leverage h", leverage=lambda w: 1 - w.leverage),
    slip(
        "mean-leverage",
        "with the mean leverage p/n for every row",
        leverage=lambda w: np.full(w.n, w.p / w.n),
    ),
)
