"""Jobs and their timing. Each runs in a process of its own, so none gains from what another has cached."""

import os
import subprocess
import sys
import time
import timeit
from dataclasses import dataclass
from pathlib import Path

MOST_RUNS, ENOUGH_SECONDS = 3, 1.0  # a job is repeated until it reaches either


def cpu_time() -> float:
    """Count this process, and those of its children that have ended."""
    used = os.times()
    return time.process_time() + used.children_user + used.children_system


CLOCKS = {"elapsed": time.perf_counter, "cpu": cpu_time}


@dataclass(frozen=True)
class Command:
    """A whole process, from its start to its exit."""

    arguments: tuple[object, ...]
    statuses: tuple[int, ...] = (0,)  # any other means that it did not do the job that was meant

    def run(self) -> str:
        done = subprocess.run(list(map(str, self.arguments)), capture_output=True, encoding="utf-8")
        if done.returncode not in self.statuses or "Traceback" in done.stderr:
            raise RuntimeError(f"{self} exited with {done.returncode}:\n{done.stdout[-2000:]}{done.stderr}")
        return done.stdout

    def seconds(self, clock: str) -> float:
        return timeit.timeit(self.run, number=1, timer=CLOCKS[clock])


@dataclass(frozen=True)
class Call:
    """A statement. Its setup is not timed: it imports, and makes the same call on some other input."""

    setup: str
    statement: str
    runs: int = 1  # more only where nothing is remembered from one call to the next

    def seconds(self, clock: str) -> float:
        return float(Command((sys.executable, __file__, clock, self.setup, self.statement, self.runs)).run())


Job = Command | Call


@dataclass(frozen=True)
class Case:
    """A row of a table. Each interface has olsproof's job, and then the peer's if there is one."""

    label: str
    command: tuple[Command, ...] = ()
    python: tuple[Call, ...] = ()


def olsproof(*arguments: object, statuses: tuple[int, ...] = (0,)) -> Command:
    return Command((Path(sys.executable).with_name("olsproof"), *arguments), statuses)


def script(*lines: str) -> Command:
    return Command((sys.executable, "-c", "\n".join(lines)))


def race(jobs: tuple[Job, ...], clock: str) -> list[float]:
    """Return the best time of each job. They take turns, so that a busy spell falls on all."""
    rounds: list[list[float]] = []
    start = time.perf_counter()
    while len(rounds) < MOST_RUNS and time.perf_counter() - start < ENOUGH_SECONDS * len(jobs):
        rounds.append([job.seconds(clock) for job in jobs])
    return [min(times) for times in zip(*rounds, strict=True)]


def _time_call(clock: str, setup: str, statement: str, runs: str) -> float:
    names: dict[str, object] = {}
    exec(setup, names)
    collecting = "import gc; gc.enable()"  # timeit turns it off
    return min(timeit.repeat(statement, collecting, CLOCKS[clock], int(runs), number=1, globals=names))


if __name__ == "__main__":
    print(_time_call(*sys.argv[1:]))
