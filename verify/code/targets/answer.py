"""What the code gave for one design, in one form whatever the language."""

from collections.abc import Container, Mapping
from dataclasses import dataclass, field, fields, is_dataclass, replace
from typing import Any, Literal

import numpy as np

from verify.code.quantities import KINDS, LABELS, Floats, key_of

MAX_PRINTED = 2000  # characters kept of what the code prints for one design


@dataclass(frozen=True)
class Failure:
    kind: Literal["raised", "exited", "hung", "unloadable", "unusable", "no-weights"]
    detail: str


@dataclass(frozen=True)
class Answer:
    returned: Mapping[str, Floats] = field(default_factory=dict)  # flat, under the code's own names
    failure: Failure | None = None
    printed: str = ""
    warned: str = ""
    rounding: Mapping[str, Floats] = field(default_factory=dict)  # half a unit in the last printed digit

    @property
    def names(self) -> dict[str, str]:
        """The code's name for each of our keys. Our own spelling wins over an alias."""
        names: dict[str, str] = {}
        for name in self.returned:
            key = key_of(name)
            if key and (key not in names or name == key):
                names[key] = name
        return names

    @property
    def unknown(self) -> list[str]:
        understood = {*self.names.values(), *LABELS}
        return [name for name in self.returned if name not in understood]

    def without(self, ignored: Container[str]) -> "Answer":
        kept = {
            name: values
            for name, values in self.returned.items()
            if name not in ignored and key_of(name) not in ignored
        }
        return replace(self, returned=kept)


def as_numbers(value: Any) -> Floats:
    """Flatten a value to doubles. What holds no real numbers becomes one NaN."""
    try:
        array = np.asarray(value)
        if np.iscomplexobj(array):
            array = np.where(array.imag == 0, array.real, np.nan)
        return array.astype(float).ravel()
    except (TypeError, ValueError, OverflowError):
        return np.array([np.nan])


def unpack(returned: Any, p: int) -> dict[str, Floats]:
    """Name the numbers in whatever a Python function returned for a design with p columns."""
    if isinstance(returned, Mapping):
        named = returned
    elif hasattr(returned, "columns") and any(key_of(str(name)) for name in returned.columns):
        named = dict(returned.items())  # a DataFrame
    elif hasattr(returned, "params") and hasattr(returned, "cov_params"):
        named = _from_statsmodels(returned)
    elif hasattr(returned, "coef_"):
        named = {"coef": _from_scikit_learn(returned, p)}
    elif hasattr(returned, "_asdict"):
        named = returned._asdict()
    elif is_dataclass(returned):
        named = {each.name: getattr(returned, each.name) for each in fields(returned)}
    elif hasattr(returned, "coef"):
        named = {key: getattr(returned, key) for key in KINDS if hasattr(returned, key)}
    else:
        named = {"coef": returned}
    return {str(name): as_numbers(value) for name, value in named.items()}


_STATSMODELS = {
    "coef": "params", "fitted": "fittedvalues", "residuals": "resid", "r2": "rsquared",
    "adj_r2": "rsquared_adj", "se_hc3": "HC3_se",
}  # fmt: skip
_STATSMODELS_CLASSICAL = {
    "se": "bse", "t": "tvalues", "p_value": "pvalues", "f": "fvalue", "f_p_value": "f_pvalue",
    "aic": "aic", "bic": "bic",
}  # fmt: skip


def _from_statsmodels(fit: Any) -> dict[str, Any]:
    if not hasattr(fit, "rsquared"):  # a GLM or the like, whose inference has other definitions
        return {"coef": fit.params}
    named = {key: getattr(fit, name) for key, name in _STATSMODELS.items()}
    named["sigma"] = np.sqrt(fit.scale)
    if fit.cov_type == "nonrobust":
        named |= {key: getattr(fit, name) for key, name in _STATSMODELS_CLASSICAL.items()}
        named["cov"] = fit.cov_params()
    if hasattr(fit, "get_influence"):
        influence = fit.get_influence()
        named["leverage"] = influence.hat_matrix_diag
        named["rstandard"] = influence.resid_studentized_internal
        named["cooks_d"] = influence.cooks_distance[0]
    return named


def _from_scikit_learn(model: Any, p: int) -> Floats:
    """The model may have been fitted with or without the column of ones, and its own intercept."""
    coef, intercept = as_numbers(model.coef_), as_numbers(getattr(model, "intercept_", 0))
    if len(coef) == p:
        return np.concatenate([coef[:1] + intercept, coef[1:]])
    return np.concatenate([intercept, coef])
