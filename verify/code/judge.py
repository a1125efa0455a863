"""Compare answers with the exact ones, and give each quantity on each design a verdict."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Literal

import numpy as np

from verify.code.conventions import CONVENTIONS, Convention, aliasing_convention
from verify.code.designs.design import Design
from verify.code.quantities import KINDS, TAIL_AREAS, Flags, Floats
from verify.code.reference import Reference
from verify.code.targets.answer import Answer, Failure
from verify.code.tolerance import SINGLE, Tolerance, margin, stable_tolerance

Verdict = Literal["accurate", "unstable", "error", "wrong"]
SEVERITY: tuple[Verdict, ...] = ("accurate", "unstable", "error", "wrong")
MAX_DIGITS = 15.0
PLAIN_MISS = 4  # digits short of a stable method
SINGLE_MARGIN = 100  # float32 roundings that may explain a miss


def worst(verdicts: Iterable[Verdict]) -> Verdict:
    return max(verdicts, key=SEVERITY.index, default="accurate")


class Trial:
    """One design and the code's answer to it."""

    def __init__(self, design: Design, answer: Answer) -> None:
        self.design, self.answer, self.reference = design, answer, Reference(design)
        self.values = {key: self._aligned(key, answer.returned[name]) for key, name in answer.names.items()}
        self.rounding = {
            key: self._aligned(key, answer.rounding[name])
            for key, name in answer.names.items()
            if answer.rounding
        }

    def _aligned(self, key: str, values: Floats) -> Floats:
        """The intercept has no VIF, so it may be left out."""
        short = key == "vif" and self.design.intercept and len(values) == self.design.p - 1
        return np.concatenate([[np.nan], values]) if short else values

    @cached_property
    def allowed(self) -> Tolerance:
        return stable_tolerance(self.reference)

    @cached_property
    def explicable(self) -> Tolerance | None:
        """What rounding could explain even in an unstable method; None where that is anything at all."""
        if not (self.design.well_conditioned or self.design.may_refuse or self.rounding):
            return None
        instability = 1 if self.design.may_refuse else max(self.design.condition, self.reference.signal)
        return Tolerance(
            self.reference, instability * (self.allowed.unit if self.rounding else SINGLE_MARGIN * SINGLE)
        )

    @cached_property
    def aliasing(self) -> str | None:
        return aliasing_convention(self.reference, self.values["coef"]) if "coef" in self.values else None

    def failure(self, keys: Iterable[str]) -> Failure | None:
        """Why there is nothing to judge, unless that is excusable in code that returns these keys."""
        failure = self.answer.failure
        if failure and failure.kind != "raised":
            return None if failure.kind == "no-weights" else failure
        if not self.design.finite:
            return (
                None
                if failure
                else Failure("unusable", "did not refuse an infinite y, which spreads to every result")
            )
        if failure:
            hopeless = (np.isinf(self.allowed[key]).all() for key in keys)
            return None if self.design.may_refuse or any(hopeless) else failure
        return None if self.usable or self.design.may_refuse else Failure("unusable", self._why_unusable())

    @cached_property
    def usable(self) -> bool:
        shaped = (values for key, values in self.values.items() if len(values) == self.design.length(key))
        return self.design.finite and any(np.isfinite(values).any() for values in shaped)

    def _why_unusable(self) -> str:
        if not self.values:
            return "returned no quantity that is understood"
        key, values = next(iter(self.values.items()))
        if not np.isfinite(values).any():
            return "returned no finite numbers (NaN, None, or a tuple where an array or a dict is needed)"
        count, wanted = len(values), self.design.length(key)
        hint = ": is the intercept left out?" if key == "coef" and count == wanted - 1 else ""
        hint = ": X already has a column of ones" if key == "coef" and count == wanted + 1 else hint
        return f"returned {count} values of {key} for {wanted}{hint}"


@dataclass(frozen=True, eq=False)
class Mark:
    """One quantity on one design. The digits are those of its worst entry; None if none can be asked for."""

    trial: Trial
    key: str
    verdict: Verdict
    digits: float | None = None
    stable_digits: float | None = None
    fault: Literal["", "failed", "length", "undefined"] = ""
    exact: Floats = field(default_factory=lambda: np.array([]))
    entry: int = 0

    @property
    def design(self) -> Design:
        return self.trial.design

    @property
    def got(self) -> Floats:
        return self.trial.values[self.key]

    @property
    def shortfall(self) -> float:
        return (self.stable_digits or 0) - (self.digits or 0)


def _digits(error: float, size: float) -> float:
    with np.errstate(all="ignore"):
        return float(np.clip(-np.log10(error / size), 0, MAX_DIGITS)) + 0.0


def _sizes(key: str, exact: Floats) -> Floats:
    """What digits are counted against: each entry itself, but for rows, and for zeros, the largest."""
    sizes = abs(np.nan_to_num(exact))
    return np.where((sizes == 0) | (KINDS[key].per == "row"), sizes.max() or 1, sizes)


def _unanswered(trial: Trial, key: str, verdict: Verdict, fault: Literal["failed", "length"]) -> Mark:
    if not trial.design.finite:
        return Mark(trial, key, verdict, fault=fault)
    stable = trial.allowed[key] / margin(trial.design.n) / _sizes(key, trial.reference[key])
    return Mark(
        trial,
        key,
        verdict,
        0.0,
        _digits(stable[np.isfinite(stable)].max(initial=0), 1),
        fault,
        trial.reference[key],
    )


def mark(trial: Trial, key: str, convention: Convention | None = None) -> Mark:
    got = trial.values[key]
    if trial.aliasing and KINDS[key].per in ("column", "pair"):
        return Mark(trial, key, "accurate")
    if len(got) != trial.design.length(key):
        return _unanswered(trial, key, "wrong" if trial.explicable else "unstable", "length")
    exact = convention.value(trial.reference, key) if convention else trial.reference[key]
    printed = trial.rounding.get(key, 0)
    allowed = trial.allowed[key] + printed
    with np.errstate(all="ignore"):
        error = np.where(np.isfinite(got), abs(got - exact), np.inf)
    sizes, missed = _sizes(key, exact), error > allowed
    if not missed.any() and _gives_the_undefined(trial, key, exact):
        return Mark(trial, key, "unstable", fault="undefined", exact=exact)
    candidates: dict[Verdict, Flags] = {
        "wrong": missed & (error > _explicable(trial, key) + printed) if missed.any() else missed,
        "unstable": missed,
        "accurate": allowed < sizes,
    }
    verdict = next((each for each, entries in candidates.items() if entries.any()), None)
    if verdict is None:
        return Mark(trial, key, "accurate", exact=exact)
    with np.errstate(all="ignore"):
        entry = int(np.where(candidates[verdict], error / sizes, -1).argmax())
    stable = trial.allowed[key] / margin(trial.design.n) + printed
    return Mark(
        trial,
        key,
        verdict,
        _digits(error[entry], sizes[entry]),
        _digits(stable[entry], sizes[entry]),
        "",
        exact,
        entry,
    )


def _explicable(trial: Trial, key: str) -> Floats | float:
    """The largest error that is not called wrong. A tail area is judged here by its absolute error."""
    if trial.explicable is None:
        return np.inf
    return trial.explicable[key] + trial.explicable.unit * (key in TAIL_AREAS)


def _gives_the_undefined(trial: Trial, key: str, exact: Floats) -> bool:
    if not (trial.design.may_refuse or trial.rounding) or key == "vif":
        return False
    got = trial.values[key]
    numbers = np.isfinite(got) & ((got != 0) | (key not in TAIL_AREAS))  # an infinite t has a tail of 0
    return bool((numbers & np.isnan(exact)).any())


@dataclass(frozen=True)
class Quantity:
    key: str
    marks: tuple[Mark, ...]
    convention: Convention | None = None

    @property
    def verdict(self) -> Verdict:
        return worst(each.verdict for each in self.marks)

    @property
    def misses(self) -> list[Mark]:
        """The marks that give the verdict, smallest design first."""
        verdict = self.verdict
        found = [each for each in self.marks if each.verdict == verdict != "accurate"]
        return sorted(found, key=lambda each: each.design.n * each.design.p)

    @property
    def worst(self) -> Mark | None:
        """Where it falls furthest short of a stable method or, if it never does, has the fewest digits."""
        if self.misses:
            return max(self.misses, key=lambda each: each.shortfall)
        return min(
            (each for each in self.marks if each.digits is not None),
            key=lambda each: each.digits or 0,
            default=None,
        )

    @property
    def digits(self) -> float | None:
        return self.worst.digits if self.worst else None

    @property
    def well_conditioned_digits(self) -> float | None:
        digits = (each.digits for each in self.marks if each.design.well_conditioned)
        return min((each for each in digits if each is not None), default=None)


@dataclass(frozen=True)
class Judgement:
    trials: tuple[Trial, ...]
    failures: Mapping[Trial, Failure]
    quantities: Mapping[str, Quantity]

    @property
    def verdict(self) -> Verdict:
        return worst(each.verdict for each in self.quantities.values())

    @property
    def is_empty(self) -> bool:
        """Whether it is accurate only because nothing could be put to the test."""
        counted = any(each.digits is not None for each in self.quantities.values())
        coped = any(trial.design.may_refuse and trial.design.family != "yours" for trial in self.trials)
        return self.verdict == "accurate" and not counted and not coped

    @property
    def unidentified(self) -> list[Trial]:
        """Where the code gave arbitrary coefficients for aliased columns, which spoils all the rest."""
        marks = self.quantities["coef"].marks if "coef" in self.quantities else ()
        missed = (each.trial for each in marks if each.verdict != "accurate" and each.trial.usable)
        return [trial for trial in missed if not trial.reference.kept.all()]

    @property
    def smallest_miss(self) -> Mark | None:
        """The smallest design that earns the verdict, preferring one where the miss is plain to see."""
        verdict = self.verdict
        misses = [
            miss for each in self.quantities.values() if each.verdict == verdict for miss in each.misses
        ]
        return min(
            misses,
            key=lambda miss: (miss.shortfall < PLAIN_MISS, miss.design.n * miss.design.p),
            default=None,
        )


def judge(trials: Sequence[Trial]) -> Judgement:
    keys = [key for key in KINDS if any(key in trial.values for trial in trials)] or ["coef"]
    failures = {trial: failure for trial in trials if (failure := trial.failure(keys))}
    return Judgement(
        tuple(trials), failures, {key: _quantity(key, keys[0], trials, failures) for key in keys}
    )


def _quantity(key: str, first: str, trials: Sequence[Trial], failures: Mapping[Trial, Failure]) -> Quantity:
    """Judge by R's definition or, where that is missed and another known one is met, by that one.

    A failure counts against every quantity; an infinite y that was not refused, against the `first` alone.
    """
    failed = [
        _unanswered(trial, key, _failure_verdict(trial, failure), "failed")
        for trial, failure in failures.items()
        if trial.design.finite or key == first
    ]
    answered = [trial for trial in trials if trial.usable and key in trial.values]
    marks = [mark(trial, key) for trial in answered]
    missed = [each.trial for each in marks if _defies(each)]
    for convention in CONVENTIONS:
        if missed and key in convention.keys and not _defies(mark(missed[0], key, convention)):
            theirs = [mark(trial, key, convention) for trial in answered]
            if not any(map(_defies, theirs)):
                return Quantity(key, (*theirs, *failed), convention)
    return Quantity(key, (*marks, *failed))


def _defies(each: Mark) -> bool:
    """Whether a mark rules out a definition. Degenerate designs have other ways to go wrong."""
    return each.verdict == "wrong" and not each.design.may_refuse


def _failure_verdict(trial: Trial, failure: Failure) -> Verdict:
    return "error" if trial.design.well_conditioned or failure.kind == "unloadable" else "unstable"
