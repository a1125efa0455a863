from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from threading import Event

from flint import ctx

from numeric.precision import working_precision

ROOT = Path(__file__).parents[1]


def test_one_thread_cannot_change_the_precision_of_another():
    before, entered, finished = ctx.prec, Event(), Event()

    def intrude():
        with working_precision(64):
            entered.set()
            finished.wait()

    with ThreadPoolExecutor(1) as pool:
        with working_precision(400):
            pool.submit(intrude)
            entered.wait(0.1)
            seen = ctx.prec
        finished.set()
    assert (seen, ctx.prec) == (400, before)


def test_nothing_sets_the_precision_in_any_other_way():
    sources = [
        path for top in ("derive", "numeric", "verify", "olsproof") for path in (ROOT / top).rglob("*.py")
    ]
    assert [path.name for path in sources if "workprec" in path.read_text("utf-8")] == ["precision.py"]
