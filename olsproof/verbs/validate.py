"""Validate someone's regression code against the exact results."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import closing, contextmanager
from dataclasses import dataclass, replace
from functools import cached_property, partial
from pathlib import Path
from typing import Any

from numeric.errors import DataError
from olsproof.document.model import Document
from olsproof.errors import UsageError, require_choice
from olsproof.reports import validation as report
from olsproof.result import Result, Status
from verify.code.designs.battery import battery
from verify.code.designs.design import Design
from verify.code.designs.edges import edges
from verify.code.designs.export import exact_answers, export
from verify.code.designs.tables import from_table
from verify.code.diagnosis.diagnose import diagnose
from verify.code.diagnosis.finding import Finding
from verify.code.judge import Judgement, Quantity, judge
from verify.code.marks import Verdict, worst
from verify.code.reference import Reference
from verify.code.results.derived import Derived
from verify.code.results.file import judge_file
from verify.code.targets.call import Function, run_function
from verify.code.targets.child import run_child, worker_for
from verify.code.targets.command import run_command, split
from verify.code.trial import Trial

SUITES: dict[str, tuple[Callable[[int], tuple[Design, ...]], ...]] = {
    "default": (battery,),
    "edge": (edges,),
    "all": (battery, edges),
    "none": (),
}
MAX_TIMEOUT = 86_400.0
MAX_INLINE = 10_000  # entries of a failing design that to_dict spells out


@dataclass(frozen=True, repr=False)
class Validation(Result):
    target: str
    judgement: Judgement
    planned: int  # designs; fewer are run after a hang
    derived: tuple[Derived, ...] = ()  # these two come from a results file
    remarks: tuple[Finding, ...] = ()

    def __repr__(self) -> str:
        return f"<Validation of {self.target}: {self.verdict}>"

    @property
    def verdict(self) -> Verdict:
        return worst([self.judgement.verdict, *(each.verdict for each in self.derived)])

    @property
    def quantities(self) -> Mapping[str, Quantity]:
        return self.judgement.quantities

    @cached_property
    def diagnosis(self) -> tuple[Finding, ...]:
        return (*diagnose(self.judgement), *self.remarks)

    @property
    def exit_status(self) -> Status:
        if self.verdict != "accurate":
            return Status.WRONG
        return Status.REVIEW if any(each.needs_review for each in self.diagnosis) else Status.FINE

    def document(self) -> Document:
        return report.document(self.target, self.judgement, self.diagnosis, self.planned, self.derived)

    def to_dict(self) -> dict[str, Any]:
        return {
            "target": self.target,
            "verdict": self.verdict,
            "designs": len(self.judgement.trials),
            "designs_not_run": self.planned - len(self.judgement.trials),
            "quantities": {key: report.summary(each) for key, each in self.quantities.items()},
            "derived": {each.key: each.verdict for each in self.derived},
            "diagnosis": [
                {"kind": each.kind, "keys": list(each.keys), "message": each.message}
                for each in self.diagnosis
            ],
            "smallest_failing_design": self._smallest_failing(),
        }

    def _smallest_failing(self) -> dict[str, Any] | None:
        miss = self.judgement.smallest_miss
        if miss is None:
            return None
        design = miss.design
        if design.X.size > MAX_INLINE:
            return {"name": design.name, "n": design.n, "p": design.p}
        return exact_answers(miss.trial.reference, [miss.key]) | {
            "X": design.X.tolist(),
            "y": design.y.tolist() if design.finite else [str(each) for each in design.y],
            "weights": None if design.weights is None else design.weights.tolist(),
        }

    def to_frame(self) -> Any:
        """Every quantity on every design, as a DataFrame."""
        import pandas as pd

        return pd.DataFrame(report.record(mark) for each in self.quantities.values() for mark in each.marks)

    def save_failing(self, folder: str | Path) -> Path | None:
        """Write the smallest failing design as NAME.csv, which is returned, and its answers as NAME.json."""
        miss = self.judgement.smallest_miss
        return export([miss.trial.reference], Path(folder))[0] if miss else None


@dataclass(frozen=True)
class Comparison(Result):
    """Several validations, in one table."""

    validations: tuple[Validation, ...]

    @property
    def exit_status(self) -> Status:
        return Status.worst(each.exit_status for each in self.validations)

    def document(self) -> Document:
        return report.comparison([(each.target, each.judgement, each.diagnosis) for each in self.validations])

    def to_dict(self) -> dict[str, Any]:
        return {"results": [each.to_dict() for each in self.validations]}


def validate(
    target: Function | str | None = None,
    *,
    command: str | None = None,
    results: str | Path | None = None,
    data: Any = None,
    formula: str | None = None,
    weights: str | None = None,
    suite: str | Sequence[Design] = "default",
    seed: int = 0,
    timeout: float = 30.0,
    ignore: Iterable[str] = (),
    progress: Callable[[Iterable[Any], int], Iterable[Any]] = lambda answers, _: answers,
) -> Validation:
    """Run regression code on a battery of designs, and judge each quantity that it returns.

    `target` is a function of (X, y), which runs in this process, or "file.py:function" or
    "file.R:function", which runs in a child process. Neither is a sandbox. In its place give a
    `command` to run, or a file of `results` for `data` and `formula`. `timeout` is in seconds for
    each design, and `ignore` names returned keys that are not to be judged.
    """
    if sum(each is not None for each in (target, command, results)) != 1:
        raise UsageError(
            "give one thing to validate: a function such as my_ols.py:fit, a command, or results"
        )
    if not 0 < timeout <= MAX_TIMEOUT:
        raise UsageError(f"the timeout must be above 0 and at most {MAX_TIMEOUT:g} seconds, not {timeout}")
    ignored = {ignore} if isinstance(ignore, str) else set(ignore)
    if results is not None:
        if data is None:
            raise UsageError("results are judged against the data and formula that they came from: give both")
        found = judge_file(Path(results), from_table(data, formula, weights, with_row_names=True), ignored)
        return Validation(str(results), found.judgement, 1, found.derived, found.findings)
    with _as_usage_errors():
        name, run = _runner(target, command)
    chosen = designs(suite, seed, data, formula, weights)
    with _as_usage_errors(), closing(run(chosen, timeout)) as answers:
        pairs = zip(chosen, progress(answers, len(chosen)), strict=False)
        trials = [Trial(design, answer.without(ignored)) for design, answer in pairs]
    return Validation(name, judge(trials), len(chosen))


@contextmanager
def _as_usage_errors() -> Iterator[None]:
    try:
        yield
    except DataError as error:
        raise UsageError(str(error)) from None


def _runner(target: Function | str | None, command: str | None) -> tuple[str, Callable[..., Any]]:
    if command is not None:
        return command, partial(run_command, split(command))
    if isinstance(target, str | Path):
        return str(target), partial(run_child, worker_for(str(target)))
    if not callable(target):
        raise UsageError(f"validate needs a function of (X, y) or its name, not a {type(target).__name__}")
    return getattr(target, "__name__", type(target).__name__), partial(run_function, target)


def designs(
    suite: str | Sequence[Design] = "default",
    seed: int = 0,
    data: Any = None,
    formula: str | None = None,
    weights: str | None = None,
) -> list[Design]:
    """A suite's designs and the user's own. Well-conditioned ones come first, as a hang ends the run."""
    if isinstance(suite, str):
        require_choice("suite", suite, SUITES)
        chosen = [each for part in SUITES[suite] for each in part(seed)]
    else:
        chosen = list(suite)
    if data is not None:
        own = from_table(data, formula, weights)
        chosen.append(replace(own, offset=None))  # the code gets y less the offset
    elif formula or weights:
        raise UsageError("a formula or weights need data")
    if not chosen:
        raise UsageError("there are no designs: give data, or choose another suite")
    return sorted(chosen, key=lambda design: not design.well_conditioned)


def export_designs(folder: str | Path, chosen: Sequence[Design] | None = None) -> list[Path]:
    """Write each design as NAME.csv, with its exact answers and their tolerances in NAME.json."""
    return export([Reference(design) for design in chosen or designs()], Path(folder))
