"""Run a Python or R function in a child process.

One worker answers all designs, through files in a temporary folder, which printing cannot corrupt:

    K.bin        design K as doubles, so that no digit is lost: n, p, whether there are weights,
                 then the columns of X, y and the weights
    loaded.json  written once the code is loaded
    K.json       {"returned": {name: [...]}, "failure": [kind, detail], "warned": ..., "logged": bytes}
    log          everything that the worker prints
"""

import json
import shutil
import sys
from collections.abc import Iterator, Sequence
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np

from numeric.errors import DataError
from verify.code.designs.design import Design
from verify.code.targets.answer import Answer, Failure, as_numbers
from verify.code.targets.process import Process

MAX_STARTS = 4  # a worker that dies is started again on the next design
MIN_LOAD_TIME = 10.0  # seconds, so that a short limit per design still lets libraries load
START = """
import sys
sys.path.insert(0, sys.argv.pop(1))  # so that no verify.py on PYTHONPATH is taken for our package
import verify
del sys.path[0]
from verify.code.targets.worker import main
main(*sys.argv[1:])
"""


def worker_for(target: str) -> list[str]:
    """The command that serves `file.py:function`, `file.R:function` or `package.module:function`."""
    source, _, name = target.rpartition(":")
    if not source or not name or name[0] in "/\\":  # the colon may be that of a drive
        raise DataError(f"name the function after a colon, as in {target.rstrip(':')}:fit")
    suffix = Path(source).suffix
    is_file = suffix in (".py", ".R", ".r")
    if is_file and not Path(source).is_file():
        raise DataError(f"there is no file {source}")
    if suffix in (".R", ".r"):
        rscript = shutil.which("Rscript")
        if rscript is None:
            raise DataError(f"{source} needs R, but Rscript is not on the PATH")
        return [rscript, str(Path(__file__).with_name("worker.R")), source, name]
    if not is_file and (Path(source).is_file() or not all(map(str.isidentifier, source.split(".")))):
        raise DataError(
            f"{source} is not a .py file, an .R file or a Python module; for other programs use --command"
        )
    return [sys.executable, "-B", "-P", "-c", START, str(Path(__file__).parents[3]), source, name]


def run_child(worker: Sequence[str], designs: Sequence[Design], timeout: float) -> Iterator[Answer]:
    """Answer each design in turn, stopping at a hang or when the worker keeps dying."""
    with TemporaryDirectory(prefix="olsproof-", ignore_cleanup_errors=True) as name:
        folder = Path(name)
        for index, design in enumerate(designs):
            weights = [] if design.weights is None else [design.weights]
            numbers = [[design.n, design.p, len(weights)], *design.X.T, design.y, *weights]
            np.concatenate(numbers).tofile(folder / f"{index}.bin")
        answered = 0
        for _ in range(MAX_STARTS):
            for answer in _serve(worker, folder, range(answered, len(designs)), timeout):
                yield answer
                answered += 1
                if answered == len(designs) or (
                    answer.failure and answer.failure.kind in ("hung", "unloadable")
                ):
                    return


def _serve(worker: Sequence[str], folder: Path, indices: range, timeout: float) -> Iterator[Answer]:
    """The answers of one worker. If it dies or hangs, that is its last answer."""
    loaded = folder / "loaded.json"
    loaded.unlink(missing_ok=True)
    with Process([*worker, str(folder), str(indices.start), str(indices.stop)], folder / "log") as process:
        stopped = process.wait_until(loaded.exists, max(timeout, MIN_LOAD_TIME))
        problem = (
            ("unloadable", f"it {stopped.detail}")
            if stopped
            else json.loads(loaded.read_bytes()).get("failure")
        )
        if problem and problem[0] == "missing":
            raise DataError(problem[1])
        if problem:
            yield Answer(failure=Failure("unloadable", f"could not be loaded: {problem[1]}"))
            return
        logged = 0
        for index in indices:
            path = folder / f"{index}.json"
            if stopped := process.wait_until(path.exists, timeout):
                yield Answer(failure=stopped)
                return
            reply = json.loads(path.read_text(encoding="utf-8", errors="replace"))
            yield Answer(
                {name: as_numbers(values) for name, values in reply.get("returned", {}).items()},
                Failure(*reply["failure"]) if reply.get("failure") else None,
                process.printed(logged, reply["logged"]),
                reply.get("warned", ""),
            )
            logged = reply["logged"]
