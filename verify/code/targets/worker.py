"""The child process for a Python target. `child.py` describes the files that it reads and writes."""

import importlib
import importlib.util
import json
import os
import sys
import threading
import time
from pathlib import Path
from types import ModuleType
from typing import Any

import numpy as np

from verify.code.targets.call import call, describe


def load(source: str) -> ModuleType:
    """Import a file or a dotted module name, as Python would from the current folder."""
    sys.path.insert(0, str(Path.cwd()))
    if not source.endswith(".py"):
        return importlib.import_module(source)
    path = Path(source).resolve()
    packages = [folder for folder in path.parents if folder.name.isidentifier()]
    depth = next((k for k, folder in enumerate(packages) if not (folder / "__init__.py").exists()), 0)
    sys.path[:0] = [str(path.parents[depth]), str(path.parent)]
    name = ".".join([*path.parent.parts[len(path.parent.parts) - depth :], path.stem])
    spec = importlib.util.spec_from_file_location(name, path)
    assert spec is not None
    assert spec.loader is not None
    module = importlib.util.module_from_spec(spec)
    sys.modules.setdefault(name, module)
    spec.loader.exec_module(module)
    return module


def end_with(parent: int) -> None:
    """If olsproof itself is killed, code that hangs must not run on for ever."""
    while os.getppid() == parent:
        time.sleep(1)
    os._exit(1)


def main(source: str, name: str, folder: Path, first: int, count: int) -> None:
    def reply(stem: object, **content: Any) -> None:
        sys.stdout.flush()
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
    for index in range(first, count):
        numbers = np.fromfile(folder / f"{index}.bin")
        n, p, weighted = numbers[:3].astype(int)
        columns = numbers[3:].reshape(-1, n)
        answer = call(function, columns[:p].T, columns[p], columns[p + 1] if weighted else None)
        returned = {key: values.tolist() for key, values in answer.returned.items()}
        failure = answer.failure and [answer.failure.kind, answer.failure.detail]
        reply(index, returned=returned, failure=failure, warned=answer.warned)


if __name__ == "__main__":
    threading.Thread(target=end_with, args=(os.getppid(),), daemon=True).start()
    main(sys.argv[1], sys.argv[2], Path(sys.argv[3]), int(sys.argv[4]), int(sys.argv[5]))
