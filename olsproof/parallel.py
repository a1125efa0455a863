"""Running one job on many items, on every core."""

import os
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ProcessPoolExecutor
from typing import TypeVar

Item = TypeVar("Item")
Outcome = TypeVar("Outcome")

FEWEST_EACH = 3  # items that make a process worth starting


def on_all_cores(job: Callable[[Item], Outcome], items: Sequence[Item]) -> Iterator[Outcome]:
    """Yield the outcomes in the items' order. The job and the outcomes must be picklable."""
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    workers = min(cores, len(items) // FEWEST_EACH)
    if workers < 2:
        yield from map(job, items)
        return
    with ProcessPoolExecutor(workers) as pool:
        yield from pool.map(job, items)
