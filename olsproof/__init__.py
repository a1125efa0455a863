"""Derive, check and validate the mathematics of linear regression.

Each name loads on first use, so that importing the package costs nothing.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

_HOMES = {
    "derive": "olsproof.verbs.derive",
    "verify": "olsproof.verbs.verify",
    "prove": "olsproof.verbs.prove",
    "check": "olsproof.verbs.check",
    "fit": "olsproof.verbs.fit",
    "fit_arrays": "olsproof.verbs.fit",
    "simulate": "olsproof.verbs.simulate",
    "validate": "olsproof.verbs.validate",
    "assign": "olsproof.course.assign",
    "mark": "olsproof.course.mark",
}

__all__ = [
    "assign",
    "check",
    "derive",
    "fit",
    "fit_arrays",
    "mark",
    "prove",
    "simulate",
    "validate",
    "verify",
]

if TYPE_CHECKING:  # editors and type checkers see the real signatures, and no other names
    from olsproof.course.assign import assign
    from olsproof.course.mark import mark
    from olsproof.verbs.check import check
    from olsproof.verbs.derive import derive
    from olsproof.verbs.fit import fit, fit_arrays
    from olsproof.verbs.prove import prove
    from olsproof.verbs.simulate import simulate
    from olsproof.verbs.validate import validate
    from olsproof.verbs.verify import verify
else:

    def __getattr__(name: str) -> Any:
        if name not in _HOMES:
            raise AttributeError(f"module 'olsproof' has no attribute {name!r}")
        import_module("olsproof.packages")
        return getattr(import_module(_HOMES[name]), name)


def __dir__() -> list[str]:
    return __all__
