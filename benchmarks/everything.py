"""Time every verb, through the command line and through Python, and print the tables in Markdown."""

import argparse
import compileall
import os
import platform
import re
import secrets
from collections.abc import Callable, Iterator
from contextlib import chdir
from dataclasses import dataclass
from importlib.metadata import version
from pathlib import Path
from random import Random
from tempfile import TemporaryDirectory

from cases import catalogue, claims, course, fits, scripts, simulations, validation
from timing import CLOCKS, Case, race

ROOT = Path(__file__).resolve().parents[1]
PAGE = ROOT / "docs" / "performance.md"
PACKAGES = ("derive", "numeric", "verify", "olsproof")
LIBRARIES = ("numpy", "sympy", "mpmath", "python-flint", "pandas", "statsmodels")


@dataclass(frozen=True)
class Topic:
    cases: Callable[[Random], Iterator[Case]]  # writes its inputs in the current folder
    peer: str = ""


TOPICS = {
    "start": Topic(claims.start, "import sympy"),
    "derive": Topic(catalogue.derive),
    "verify": Topic(catalogue.verify),
    "prove": Topic(claims.prove, "SymPy"),
    "check": Topic(scripts.check),
    "fit": Topic(fits.fit, "statsmodels"),
    "simulate": Topic(simulations.simulate, "statsmodels"),
    "validate": Topic(validation.validate),
    "assign": Topic(course.assign),
    "mark": Topic(course.mark),
}


def duration(seconds: float) -> str:
    return f"{1000 * seconds:.3g} ms" if seconds < 0.0999 else f"{seconds:.{2 if seconds < 10 else 1}f} s"


def cells(times: list[float]) -> list[str]:
    """Return olsproof's time, the peer's, and the first as a share of the second."""
    if len(times) < 2:
        return [*map(duration, times), "", "", ""][:3]
    return [*map(duration, times), f"{times[0] / times[1]:#.2g}".rstrip(".")]


def table(topic: Topic, seed: int, clock: str) -> str:
    rows = [["Input", "Command", topic.peer, "Ratio", "Python", topic.peer, "Ratio"]]
    with TemporaryDirectory() as folder, chdir(folder):
        for case in topic.cases(Random(seed)):
            rows.append([case.label, *cells(race(case.command, clock)), *cells(race(case.python, clock))])
    labels, *figures = (column for column in zip(*rows, strict=True) if any(column[1:]))
    columns = [_padded(labels, str.ljust, "-"), *(_padded(column, str.rjust, ":") for column in figures)]
    return "\n".join(f"| {' | '.join(row)} |" for row in zip(*columns, strict=True))


def _padded(column: tuple[str, ...], justify: Callable[[str, int], str], rule_end: str) -> list[str]:
    width = max(map(len, column))
    header, *body = (justify(cell, width) for cell in column)
    return [header, rule_end.rjust(width, "-"), *body]


def conditions(seed: int, clock: str) -> str:
    about = Path("/proc/cpuinfo")
    model = re.search(r"model name\s*: (.*)", about.read_text()) if about.exists() else None
    load = f", with a load average of {os.getloadavg()[0]:.1f} at the start" if os.name == "posix" else ""
    return (
        f"- Machine: {model[1] if model else platform.machine()}, {os.cpu_count()} cores, "
        f"{platform.system()}{load}.\n"
        f"- Software: Python {platform.python_version()}, "
        f"{', '.join(f'{name} {version(name)}' for name in LIBRARIES)}.\n"
        f"- Options: `--clock {clock} --seed {seed}`."
    )


def publish(name: str, text: str, write: bool) -> None:
    print(f"## {name}\n\n{text}\n", flush=True)
    if write:
        opening, closing = f"<!-- {name} -->", f"<!-- /{name} -->"
        before, rest = PAGE.read_text(encoding="utf-8").split(opening)
        _, after = rest.split(closing)
        PAGE.write_text(f"{before}{opening}\n\n{text}\n\n{closing}{after}", encoding="utf-8")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("topics", nargs="*", metavar="TOPIC", help=f"{', '.join(TOPICS)}; by default all")
    parser.add_argument("--seed", type=int, default=secrets.randbelow(10**6), help="repeat a run's inputs")
    parser.add_argument("--clock", choices=CLOCKS, default="elapsed", help="cpu suits a busy machine")
    parser.add_argument("--write", action="store_true", help="replace these tables in docs/performance.md")
    options = parser.parse_args()
    if unknown := set(options.topics) - set(TOPICS):
        parser.error(f"there is no topic {min(unknown)!r}; choose from {', '.join(TOPICS)}")
    for package in PACKAGES:  # as pip does when it installs them
        compileall.compile_dir(ROOT / package, quiet=1)
    publish("conditions", conditions(options.seed, options.clock), options.write)
    for name in options.topics or TOPICS:
        publish(name, table(TOPICS[name], options.seed, options.clock), options.write)


if __name__ == "__main__":
    main()
