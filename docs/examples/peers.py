"""Well-known ways to fit a regression in Python, each with its default settings."""

import numpy as np


def inverse(X, y):
    return np.linalg.inv(X.T @ X) @ X.T @ y


def numpy_lstsq(X, y):
    return np.linalg.lstsq(X, y)[0]


def numpy_qr(X, y):
    Q, R = np.linalg.qr(X)
    return np.linalg.solve(R, Q.T @ y)


def scipy_lstsq(X, y):
    from scipy.linalg import lstsq

    return lstsq(X, y)[0]


def statsmodels(X, y):
    from statsmodels.regression.linear_model import OLS

    return OLS(y, X).fit()


def sklearn(X, y):
    from sklearn.linear_model import LinearRegression

    return LinearRegression().fit(X[:, 1:], y)
