"""Derive, check and validate the mathematics of linear regression.

Each name loads on first use, so that importing the package costs nothing.
"""

from importlib import import_module
from typing import Any

_HOMES = {
    "derive": "olsproof.verbs.derive",
    "verify": "olsproof.verbs.verify",
    "prove": "olsproof.verbs.prove",
    "check": "olsproof.verbs.check",
    "fit": "olsproof.verbs.fit",
    "fit_arrays": "olsproof.verbs.fit",
    "simulate": "olsproof.verbs.simulate",
    "validate": "olsproof.verbs.validate",
    "assign": "olsproof.verbs.assign",
    "mark": "olsproof.verbs.mark",
}

__all__ = list(_HOMES)


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'olsproof' has no attribute {name!r}")
    return getattr(import_module(_HOMES[name]), name)


def __dir__() -> list[str]:
    return __all__
