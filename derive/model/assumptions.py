"""The assumptions that a proof can need, and how to say them."""

from typing import Literal, get_args

from derive.model.model import SPHERICAL, Model

Assumption = Literal["full rank", "intercept", "zero mean", "covariance", "normal"]
ASSUMPTIONS: tuple[Assumption, ...] = get_args(Assumption)

_SENTENCES: dict[Assumption, str] = {
    "full rank": "X has full column rank",
    "intercept": "the model has an intercept",
    "zero mean": "X is fixed and the errors have mean 0",
    "covariance": "the errors are uncorrelated, with a common variance",
    "normal": "the errors are normal",
}


def describe(assumption: Assumption, model: Model) -> str:
    if assumption == "covariance" and model.covariance != SPHERICAL:
        return "the errors have the stated covariance matrix"
    return _SENTENCES[assumption]
