"""Call a Python function in this process."""

import inspect
import io
import signal
import threading
import traceback
import warnings
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, redirect_stderr, redirect_stdout
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from verify.code.quantities import Floats
from verify.code.targets.answer import MAX_PRINTED, Answer, Failure, unpack

if TYPE_CHECKING:  # the child process imports this module, and needs none of the exact arithmetic
    from verify.code.designs.design import Design

Function = Callable[..., Any]


class _OutOfTime(BaseException):
    """Not an Exception, so that the code's own handlers let it through."""


class _Capture(io.StringIO):
    def write(self, text: str) -> int:
        super().write(text[: max(0, MAX_PRINTED - self.tell())])
        return len(text)

    def close(self) -> None:
        """The code may close its standard output, but what it printed is still wanted."""


def hung(seconds: float) -> Answer:
    return Answer(failure=Failure("hung", f"gave no answer in {seconds:g} s"))


def run_function(function: Function, designs: Sequence["Design"], timeout: float) -> Iterator[Answer]:
    """Answer each design in turn, stopping at the first that runs out of time."""
    for design in designs:
        capture = _Capture()
        try:
            with redirect_stdout(capture), redirect_stderr(capture), _time_limit(timeout):
                answer = call(function, design.X, design.y, design.weights)
        except _OutOfTime:
            yield hung(timeout)
            return
        yield replace(answer, printed=capture.getvalue())


def call(function: Function, X: Floats, y: Floats, weights: Floats | None) -> Answer:
    """The function gets copies, which it may overwrite."""
    if weights is not None and not _takes_weights(function):
        return Answer(failure=Failure("no-weights", "has no argument named weights"))
    options = {} if weights is None else {"weights": weights.copy()}
    with warnings.catch_warnings(record=True) as caught, np.errstate(all="ignore"):
        warnings.simplefilter("always")
        try:
            returned = unpack(function(X.copy(), y.copy(), **options), X.shape[1])
        except SystemExit as stop:
            return Answer(failure=Failure("exited", f"called exit({stop.code!r})"))
        except Exception as error:
            return Answer(failure=Failure("raised", f"raised {describe(error)}"))
    return Answer(returned, warned=str(caught[0].message) if caught else "")


def describe(error: BaseException) -> str:
    """The error, and the deepest line that raised it in the file where the user's code was entered."""
    text = f"{type(error).__name__}: {error}"[:300]
    ours = (str(Path(__file__).parent), "<frozen")
    frames = [
        frame for frame in traceback.extract_tb(error.__traceback__) if not frame.filename.startswith(ours)
    ]
    if not frames:
        return text
    last = [frame for frame in frames if frame.filename == frames[0].filename][-1]
    return f"{text} ({Path(last.filename).name}, line {last.lineno})"


def _takes_weights(function: Function) -> bool:
    try:
        inspect.signature(function).bind(None, None, weights=None)
    except (TypeError, ValueError):
        return False
    return True


@contextmanager
def _time_limit(seconds: float) -> Iterator[None]:
    """Interrupt Python code by an alarm, where this thread can have one and nobody else has set it."""
    on_main_thread = threading.current_thread() is threading.main_thread()
    if not (hasattr(signal, "setitimer") and on_main_thread) or signal.getitimer(signal.ITIMER_REAL)[0]:
        yield
        return

    def interrupt(*_: object) -> None:
        raise _OutOfTime

    previous = signal.signal(signal.SIGALRM, interrupt)
    signal.setitimer(signal.ITIMER_REAL, seconds)
    try:
        yield
    finally:
        signal.setitimer(signal.ITIMER_REAL, 0)
        signal.signal(signal.SIGALRM, previous)
