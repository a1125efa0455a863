import numpy as np


def fit(X, y):
    inverse = np.linalg.inv(X.T @ X)
    coef = inverse @ X.T @ y
    residuals = y - X @ coef
    sigma = np.sqrt(residuals @ residuals / len(y))
    return {"coef": coef, "sigma": sigma, "se": sigma * np.sqrt(np.diag(inverse))}
