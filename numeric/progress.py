"""A hook through which a front end can watch long loops."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from contextvars import ContextVar
from typing import Any, TypeVar

Item = TypeVar("Item")
Watcher = Callable[[Sequence[Any], str], Iterable[Any]]  # takes the items and a label, and yields the items

_watcher: ContextVar[Watcher | None] = ContextVar("watcher", default=None)


@contextmanager
def watched_by(watcher: Watcher) -> Iterator[None]:
    token = _watcher.set(watcher)
    try:
        yield
    finally:
        _watcher.reset(token)


def track(label: str, items: Sequence[Item]) -> Iterable[Item]:
    """Yield the items. Loops inside this one go unwatched, so that there is one bar at a time."""
    watcher = _watcher.get()
    if watcher is None:
        yield from items
        return
    _watcher.set(None)
    try:
        yield from watcher(items, label)
    finally:
        _watcher.set(watcher)
