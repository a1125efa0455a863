"""The child process for a Python target. `child.py` describes the files that it reads and writes."""

import importlib
import importlib.util
import json
import sys
from collections.abc import Sequence
from contextlib import suppress
from importlib.machinery import BuiltinImporter, FrozenImporter, PathFinder
from pathlib import Path
from types import ModuleType
from typing import Any

import numpy as np

from verify.code.targets.call import call, describe

OUR_PACKAGES = ("derive", "numeric", "verify")


def make_way(folders: Sequence[str]) -> None:
    """Let the code import its own modules, whatever this process has loaded under the same names."""
    sys.path[:0] = folders
    loaded = {name.partition(".")[0] for name in sys.modules}
    hidden = {name for name in loaded if name in OUR_PACKAGES or _is_replaced(name, folders)}
    for name in [name for name in sys.modules if name.partition(".")[0] in hidden]:
        del sys.modules[name]
    for name in OUR_PACKAGES:  # a folder without __init__.py would lose to our package, wherever that is
        spec = PathFinder.find_spec(name, [*folders, str(Path.cwd())])
        if spec and not spec.origin:
            places = list(spec.submodule_search_locations or ())
            if any(file for place in places for file in Path(place).rglob("*.py")):
                spec.submodule_search_locations = places
                sys.modules[name] = importlib.util.module_from_spec(spec)


def _is_replaced(name: str, folders: Sequence[str]) -> bool:
    """Whether a script in these folders would get another file for this name than we did."""
    if name == "__main__" or BuiltinImporter.find_spec(name) or FrozenImporter.find_spec(name):
        return False
    spec = PathFinder.find_spec(name, folders)
    return bool(spec and spec.origin and spec.origin != getattr(sys.modules.get(name), "__file__", None))


def load(source: str) -> ModuleType:
    """Import a file or a dotted module name, as Python would from the current folder."""
    if not source.endswith(".py"):
        make_way([str(Path.cwd())])
        return importlib.import_module(source)
    path = Path(source).resolve()
    packages = [folder for folder in path.parents if folder.name.isidentifier()]
    depth = next((k for k, folder in enumerate(packages) if not (folder / "__init__.py").exists()), 0)
    sys.path[:0] = [str(path.parent), str(Path.cwd())]
    make_way([str(path.parents[depth])])
    name = ".".join([*path.parent.parts[len(path.parent.parts) - depth :], path.stem])
    spec = importlib.util.spec_from_file_location(name, path)
    assert spec is not None
    assert spec.loader is not None
    module = importlib.util.module_from_spec(spec)
    sys.modules.setdefault(name, module)
    spec.loader.exec_module(module)
    return module


def main(source: str, name: str, place: str, first: str, count: str) -> None:
    folder, output = Path(place), sys.stdout

    def reply(stem: object, **content: Any) -> None:
        with suppress(ValueError, OSError):  # the code may have closed it
            output.flush()
        draft = folder / "draft"
        draft.write_text(json.dumps({**content, "logged": (folder / "log").stat().st_size}), encoding="utf-8")
        draft.replace(folder / f"{stem}.json")

    sys.argv = [source]
    try:
        module = load(source)
    except Exception as error:
        missing = isinstance(error, ModuleNotFoundError) and f"{source}.".startswith(f"{error.name}.")
        reply("loaded", failure=["missing" if missing else "unloadable", describe(error)])
        return
    function: Any = module
    for part in name.split("."):
        function = getattr(function, part, None)
    if not callable(function):
        reply("loaded", failure=["missing", f"{source} defines no function named {name}"])
        return
    reply("loaded")
    for index in range(int(first), int(count)):
        numbers = np.fromfile(folder / f"{index}.bin")
        n, p, weighted = numbers[:3].astype(int)
        columns = numbers[3:].reshape(-1, n)
        answer = call(function, columns[:p].T, columns[p], columns[p + 1] if weighted else None)
        returned = {key: values.tolist() for key, values in answer.returned.items()}
        failure = answer.failure and [answer.failure.kind, answer.failure.detail]
        reply(index, returned=returned, failure=failure, warned=answer.warned)
