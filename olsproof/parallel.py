"""Running one job on many items, on every core."""

import multiprocessing
import os
import sys
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path
from typing import TypeVar

Item = TypeVar("Item")
Outcome = TypeVar("Outcome")

FEWEST_EACH = 3  # items that make a process worth starting


def on_all_cores(job: Callable[[Item], Outcome], items: Sequence[Item]) -> Iterator[Outcome]:
    """Yield the outcomes in the items' order. The job and the outcomes must be picklable."""
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    workers = min(cores, len(items) // FEWEST_EACH)
    if workers < 2 or not _may_start_workers():
        yield from map(job, items)
        return
    with ProcessPoolExecutor(workers) as pool:
        yield from pool.map(job, items)


def _may_start_workers() -> bool:
    """A worker that is not forked runs the main script again, which a user's script may not expect."""
    in_script = hasattr(sys.modules["__main__"], "__file__") and Path(sys.argv[0]).stem != "olsproof"
    reruns_script = in_script and multiprocessing.get_start_method() != "fork"
    return not reruns_script and not multiprocessing.current_process().daemon
