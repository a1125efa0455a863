"""Importing this makes sure that `derive`, `numeric` and `verify` are olsproof's own packages.

A user's file of one of those names would hide ours. Ours is taken all the same where nothing can want to
import theirs: under the command, and when theirs is the script that is running. Otherwise either choice
would break someone's imports, so the file is named.
"""

import sys
from importlib import import_module
from importlib.util import find_spec
from pathlib import Path

HOME = Path(__file__).resolve().parents[1]


def running_as_command() -> bool:
    return bool(sys.argv) and Path(sys.argv[0]).stem == "olsproof"


def _file_of(name: str) -> Path | None:
    """The file that importing this name gives, or would give."""
    if name in sys.modules:
        file = getattr(sys.modules[name], "__file__", None)
        file = file or next(iter(getattr(sys.modules[name], "__path__", ())), None)
    else:
        spec = find_spec(name)
        file = spec.origin if spec else None
    return Path(file).resolve() if file else None


def _claim(name: str) -> None:
    found = _file_of(name)
    if found and found != (HOME / name / "__init__.py").resolve():
        unwanted = running_as_command() or found == _file_of("__main__")
        if name in sys.modules or not unwanted:
            raise ImportError(
                f"{found} hides olsproof's own package {name!r}. Rename it, or use the olsproof command",
                name=name,
                path=str(found),
            )
    sys.path.insert(0, str(HOME))
    try:
        import_module(name)
    finally:
        sys.path.remove(str(HOME))


for _name in ("derive", "numeric", "verify"):
    _claim(_name)
