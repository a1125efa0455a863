"""FLINT keeps one precision for the whole process, so threads must take turns to set it."""

from collections.abc import Iterator
from contextlib import contextmanager
from threading import RLock

from flint import ctx

_TURN = RLock()


@contextmanager
def working_precision(bits: int) -> Iterator[None]:
    """Jobs given to `in_parallel` must not use this, since whoever waits for them may hold the turn."""
    with _TURN, ctx.workprec(bits):
        yield
