"""Writing many files, so that an interrupted run leaves the earlier ones whole."""

from collections.abc import Iterable, Mapping
from pathlib import Path
from tempfile import TemporaryDirectory

from olsproof.errors import UsageError


def write_folder(folder: Path, files: Mapping[str, str], inputs: Iterable[Path]) -> None:
    """Write every file in full before any is moved into its place. Nothing else in the folder is touched."""
    targets = {(folder / name).resolve() for name in files}
    for path in inputs:
        if path.resolve() in targets:
            raise UsageError(f"-o {folder} would overwrite the input file {path}")
    folder.mkdir(parents=True, exist_ok=True)
    with TemporaryDirectory(prefix=".olsproof-", dir=folder) as drafts:
        for number, (name, text) in enumerate(files.items()):
            Path(drafts, str(number)).write_bytes(text.encode("utf-8", "replace"))
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
        for number, name in enumerate(files):
            Path(drafts, str(number)).replace(folder / name)
