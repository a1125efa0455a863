r"""The files that a submission brings in, as with \input. Only its own folder is read."""

from collections.abc import Callable
from pathlib import Path

MOST_FILES = 50
MOST_BYTES = 1_000_000  # in all of them together
_SUFFIXES = (".tex", ".sty", ".ltx", ".latex", ".def")


class Folder:
    """`learn` takes a file's content and name, and says whether it held nothing that needs checking."""

    def __init__(self, submission: Path, learn: Callable[[bytes, str], bool]) -> None:
        self._root = submission.parent.resolve()
        self._learn = learn
        self._settled = {submission.resolve(): True}
        self._allowance = MOST_BYTES

    def load(self, name: str, suffix: str) -> bool:
        """Learn a file's macros, once. Return False if it cannot be read or leaves something unchecked."""
        try:
            path = (self._root / (name if name.lower().endswith(_SUFFIXES) else name + suffix)).resolve()
            if path not in self._settled and self._may_read(path):
                with path.open("rb") as file:
                    data = file.read(self._allowance)
                self._allowance -= len(data)
                self._settled[path] = True  # a loop adds nothing
                self._settled[path] = self._learn(data, path.name)
        except (OSError, RuntimeError):  # the second is a loop of symbolic links, before Python 3.13
            return False
        return self._settled.get(path, False)

    def _may_read(self, path: Path) -> bool:
        is_own = path.is_relative_to(self._root) and path.suffix.lower() in _SUFFIXES and path.is_file()
        return is_own and len(self._settled) <= MOST_FILES and path.stat().st_size <= self._allowance
