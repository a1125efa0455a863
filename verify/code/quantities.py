"""The quantities that code may return, and the names that other software gives them."""

import re
import unicodedata
from dataclasses import dataclass
from difflib import get_close_matches
from typing import Literal

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]
Flags = NDArray[np.bool_]


@dataclass(frozen=True)
class Kind:
    per: Literal["fit", "column", "row", "pair"]
    aliases: str = ""


# A quantity comes after those that it is usually computed from.
KINDS = {
    "n": Kind("fit", "nobs noobservations"),
    "coef": Kind("column", "coefs coefficient coefficients params beta betahat estimate"),
    "fitted": Kind("row", "fittedvalues yhat"),
    "residuals": Kind("row", "resid residual"),
    "leverage": Kind("row", "hat hatvalues"),
    "sigma": Kind("fit", "residualstandarderror"),
    "cov": Kind("pair", "vcov"),
    "se": Kind("column", "bse stderr stderror standarderror"),
    "t": Kind("column", "tvalue tvalues tstat"),
    "p_value": Kind("column", "pvalues prt pt"),
    "r2": Kind("fit", "rsquared multiplersquared"),
    "adj_r2": Kind("fit", "adjrsquared rsquaredadj adjustedrsquared adjustedr2"),
    "f": Kind("fit", "fvalue fstat fstatistic"),
    "f_p_value": Kind("fit", "probfstatistic"),
    "aic": Kind("fit"),
    "bic": Kind("fit"),
    "rstandard": Kind("row"),
    "rstudent": Kind("row"),
    "cooks_d": Kind("row", "cooksdistance"),
    "se_hc3": Kind("column", "hc3se"),
    "vif": Kind("column"),
}
TAIL_AREAS = ("p_value", "f_p_value")
LABELS = ("terms", "term")  # understood, but not numbers


def plain(name: str) -> str:
    return re.sub(r"[\W_]", "", unicodedata.normalize("NFKC", name).lower())


_KEYS = {name: key for key, kind in KINDS.items() for name in (plain(key), *kind.aliases.split())}


def key_of(name: str) -> str | None:
    """Return our key for a name, whatever its case and punctuation.

    >>> key_of("Std. Error"), key_of("Pr(>|t|)"), key_of("iterations")
    ('se', 'p_value', None)
    """
    return _KEYS.get(plain(name))


def nearest_key(name: str) -> str | None:
    matches = get_close_matches(plain(name), _KEYS, n=1, cutoff=0.7)
    return _KEYS[matches[0]] if matches else None
