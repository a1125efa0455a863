"""When a line may be accused: a small edit or a known mistake explains it, or its names are fixed."""

import re
from collections.abc import Iterator
from dataclasses import replace
from functools import reduce
from itertools import combinations, islice

from derive.mistakes.mistake import SYMBOLS
from derive.model.spelling import split_accents
from verify.claims.judge import on_designs
from verify.marking.accusation import accused, diagnosis_of
from verify.marking.allowance import TESTING, WEIGHING
from verify.marking.consequences import follows_from
from verify.marking.contexts import name_trees
from verify.marking.departures import DEPARTURES, RIDGE, UNHATTED, toggled
from verify.marking.evidence import Mend, smallest_mend
from verify.marking.figures import is_numeric
from verify.marking.holding import (
    in_the_plain_case,
    other_readings,
    passed,
    under_gradients,
    under_premises,
    with_moments_named,
    without_old_meanings,
)
from verify.marking.lines import Line, Ruling
from verify.marking.naming import head_of, is_spare
from verify.marking.sections import is_model_equation
from verify.marking.symbols import is_in_matrix_form, symbols_in
from verify.marking.trials import Trial
from verify.mistakes import conditions
from verify.mistakes.edits import FACTOR, SIGN, SWAP, TERM

_LOOSE_DIVISION = re.compile(r"/\s*(?:\d+|\\?[A-Za-z]+\s)\s*[\\A-Za-z(]")
SPECIAL_CASES = ("orthonorm", "centred", "centered", "centré", "centrad", "zentriert", "standardi", "origin",
                 "null hypothesis", "is square", "no intercept", "without an intercept")  # fmt: skip
SHORT = 120  # characters in a line whose mends are put to the kernel under hypotheses
_ASSUMPTIONS = {each.name for each in (*conditions.USUAL, *conditions.SPECIAL)}
REMEMBERED = 4  # earlier slips that a line is tried against
_TWO_SENSES = re.compile(  # a/(b)c, and Kutner's variance beside a product
    r"/\s*\([^()]*\)\s*(?:\\sum|\()|sigma\^\{?2\}?\s*(?:\\left)?\(\s*(?:[Yybe]_|\\hat)"
)
UNDERSTOOD = 0.65  # the share of a section's other claims that must hold
PRESUMED = 4  # true lines with which each section is credited


def best_fitting(line: Line) -> Trial:
    """Return the line in the nearest reading that knows its names, which need not be the section's."""
    trial, is_fixed = line.trial, line.bench.task.fixes
    if RIDGE.is_suggested_by(line.question.symbols) and line.head and RIDGE not in line.question.reading:
        return line.tried(reading=toggled(line.question.reading, RIDGE))
    if trial.error is None and not trial.letters:
        return trial
    others = (
        each for way, each in other_readings(line) if way.scope in ("model", "line") and not is_fixed(way)
    )
    return next((each for each in others if each.error is None and not each.letters), trial)


def after_ill_formed(line: Line) -> Ruling | None:
    """A member that has no shape spoils the link after it too, which is no second slip."""
    if line.link.opens or not (line.trial.is_misshapen and line.tried(right=line.question.left).is_misshapen):
        return None
    if slip := line.slip_before:
        return line.ruled("follow-through", f"It goes on from {slip}, which is ill-formed.", follows=slip)
    return line.ruled(
        "undecided", f"The member before it has no sense as it is read here. {line.trial.message}"
    )


def carried_forward(line: Line) -> Ruling | None:
    """A line that is right for one who believes an earlier slip is no second slip."""
    trial, own = line.trial, line.slip_before
    slips = [each for each in line.premises if each.kind == "slip" and each.place != own][:REMEMBERED]
    if not trial.is_false or not slips:
        return None
    line.bench.allowance.spend(WEIGHING)
    believed = {each: line.tried(left=each.left, right=each.right) for each in slips}
    for slip, belief in believed.items():
        is_drawn = line.link.opens and _letters(trial) <= _letters(belief)
        if belief.is_misshapen and trial.is_misshapen and is_drawn:
            message = f"{trial.message} It is drawn from {slip.place}, which has the same fault."
            return line.ruled("follow-through", message, follows=slip.place)
    usable = {
        slip: each.equation for slip, each in believed.items() if each.equation and each.model == trial.model
    }
    groups = [[each] for each in usable] + [list(usable)] * (len(usable) > 1)
    for group in groups if trial.equation else ():
        if trial.equation and follows_from(
            trial.equation, [usable[each] for each in reversed(group)], trial.model
        ):
            place = group[0].place
            environment = line.environment.assuming(
                replace(line.premise("slip", line.link.head.left.text), place=place)
            )
            message = f"It follows correctly from {place}, which is wrong."
            return line.ruled("follow-through", message, environment=environment, follows=place)
    return None


def _letters(trial: Trial) -> set[str]:
    names = name_trees(trial.question.text, trial.context)
    return {split_accents(name.text)[0] for name, _ in names}


def may_be_accused(line: Line) -> bool:
    """A supposition claims nothing, X may be a random variable, and what a/2b defines is unclear."""
    link, question, trial = line.link, line.question, line.trial
    if link.stands_alone and (
        (link.says("requires") and not line.head) or (trial.letters and _is_supposed(line))
    ):
        return False
    if trial.error is not None and "X" in line.bench.random & question.written:
        return False
    earlier = (*(each.body for each in question.definitions), *(each.right for each in line.premises[:3]))
    is_unclear = any(map(_LOOSE_DIVISION.search, earlier)) or _TWO_SENSES.search(question.text)
    return not is_unclear


def _is_supposed(line: Line) -> bool:
    return line.link.says("if", "suppose", "null") and not line.link.says("so")


def with_a_mend(line: Line) -> Ruling | None:
    fitting, own = best_fitting(line), line.environment.definition_of(line.question.left)
    if not fitting.is_false or not may_be_accused(line):
        return None
    line.bench.allowance.spend(WEIGHING)
    is_left_unchecked = line.link.opens or not line.earlier[0].holds
    left_too = line.head is None and is_left_unchecked and not line.link.has_guessed_left
    for trial in _suspects(line, fitting):
        mend = None if trial.holds else smallest_mend(trial, line.bench, left_too)
        if mend is None:
            continue
        if line.head and own and own.part != line.link.statement.position.part:
            return line.redefining_in_doubt("This is one small edit away from what the name meant before.")
        if _has_hypotheses(trial) and not (trial := _under_hypotheses(line, trial)).is_false:
            return passed(line, trial) if trial.holds else None
        if _is_telling(mend, line, trial):
            return None if _is_a_special_case(line, fitting) else accused(line, fitting, mend)
    return None


def _is_a_special_case(line: Line, trial: Trial, words: str = "") -> bool:
    """Whether it holds under some assumption, and the words before it may have made that."""
    if not any(word in f"{words} {line.link.head.statement.passage.lower()}" for word in SPECIAL_CASES):
        return False
    diagnosis = diagnosis_of(line, trial)
    is_square = trial.is_misshapen and "is square" in line.link.statement.passage
    return is_square or (diagnosis is not None and diagnosis.name in _ASSUMPTIONS)


def _has_hypotheses(trial: Trial) -> bool:
    return trial.is_in_the_model and any(each.kind == "hypothesis" for each in trial.givens.values())


def _under_hypotheses(line: Line, trial: Trial) -> Trial:
    """That the kernel found no proof under them does not show that the line is false under them."""
    if trial.equation is None or not _has_hypotheses(trial):
        return trial
    line.bench.allowance.spend(TESTING)
    return replace(trial, verdict=on_designs(trial.equation, trial.model, line.bench.seed))


def _suspects(line: Line, fitting: Trial) -> Iterator[Trial]:
    """Yield the ways of taking the line in which a small edit may make it true."""
    yield fitting
    if line.head and line.head.stem == "beta":
        yield line.tried(reading=toggled(fitting.question.reading, UNHATTED))
    yield from (
        each for each in (with_moments_named(line), in_the_plain_case(line)) if each and each.is_false
    )
    yield from islice((each for each in under_gradients(line) if each.givens and each.is_in_the_model), 2)
    assuming = next(under_premises(line), None)
    if assuming and _has_hypotheses(assuming) and len(line.question.text) < SHORT:
        assumed = frozenset[str]().union(*(each.symbols for each in assuming.givens.values()))
        yield from [assuming] * all(letter.name.partition("_")[0] in assumed for letter in fitting.letters)
    yield from islice((each for _, each in without_old_meanings(line) if each.is_false), 1)


def _is_telling(mend: Mend, line: Line, trial: Trial) -> bool:
    """A name may be defined on another scale, and a term may vanish by what the prose assumes.

    A name may be set to any function of free letters. Leaving out the part that does not fit mends any shape.
    """
    is_setting = line.head is not None and line.link.stands_alone and not trial.question.varied
    is_a_parameter = line.head is not None and line.head.name in ("lambda", "sigma^2")
    if (trial.letters and (is_setting or mend.edit.mistake is TERM)) or (is_a_parameter and is_setting):
        return False
    if _states_the_model(line):
        return mend.edit.mistake is SIGN
    if mend.edit.mistake is SWAP and trial.is_misshapen and re.search(r"beta\}*_", mend.edit.text):
        return line.bench.task.is_set  # the block may be one coefficient
    if mend.edit.mistake not in (FACTOR, TERM):
        return True
    if trial.is_misshapen:
        return is_understood(line) and is_in_matrix_form(line.question.text)
    if not line.link.opens:
        return True
    is_definition = line.head is not None and (is_spare(line.head) or line.head.stem.startswith("S_"))
    is_expansion = (
        line.head is None and mend.edit.mistake is FACTOR and "add" in symbols_in(line.question.left)
    )
    is_own_reading = (trial.question.reading, trial.question.environment) == (
        line.question.reading,
        line.environment,
    )
    return not is_definition and (is_expansion or not trial.letters) and is_own_reading


def with_fixed_names(line: Line) -> Ruling | None:
    """With no mend to show, accuse only where the teacher or the lines that hold have fixed every name."""
    trial, task = line.trial, line.bench.task
    if not trial.is_false or trial.letters or line.link.statement.guessed or not may_be_accused(line):
        return None
    if (
        _is_a_label(line)
        or _states_the_model(line)
        or (line.link.stands_alone and _is_supposed(line) and line.link.statement.role != "shown")
    ):
        return None
    doubts = (each for each in line.premises if each.kind == "doubt")
    if any(
        each.until[0] == "paragraph" or (each.place == line.link.place and line.link.opens) for each in doubts
    ):
        return None  # it may follow from what was just supposed
    if "grid" in line.question.written and re.search(r"dots|[⋮⋯…]", line.question.text):
        return None
    if _is_a_special_case(line, trial) or (trial.is_misshapen and line.link.says("let")):
        return None
    is_lapsed = any(each.part != line.link.statement.position.part for each in line.question.definitions)
    if (is_lapsed and line.link.opens) or not (task.is_set or _is_plainly_wrong(line)):
        return None
    assuming = next(under_premises(line), None)
    if (
        assuming
        and _has_hypotheses(assuming)
        and not (assuming := _under_hypotheses(line, assuming)).is_false
    ):
        return passed(line, assuming) if assuming.holds else None
    return None if _holds_under_two_conventions(line) else accused(line, trial, None)


def _is_plainly_wrong(line: Line) -> bool:
    """A known mistake explains it, or much of its section holds. The prose may set a special case."""
    if line.trial.equation and line.is_undone:
        return True
    if not is_understood(line):
        return False
    diagnosis = diagnosis_of(line, line.trial)
    if diagnosis is None:
        if any(each.isdigit() and int(each) > 2 for each in line.question.written):
            return False  # it may be a size of the data
        has_support = len(line.section.held) >= UNDERSTOOD * max(line.section.claims - 1, 1)
        return is_plain_clash(line) if line.trial.is_misshapen else has_support
    is_solved_for = line.link.opens and line.question.written.isdisjoint(("E", "Var", "Cov"))
    if diagnosis.kind == SYMBOLS and is_solved_for and UNHATTED.is_suggested_by(line.question.written):
        return False
    return not _is_a_special_case(line, line.trial, line.section.words)


def _states_the_model(line: Line) -> bool:
    """The author may choose any, unless the teacher has."""
    written = line.question.written
    is_of_errors = "eps" in written or "u" in written
    return (
        is_of_errors
        and not line.bench.task.is_set
        and is_model_equation(line.tried(left=line.link.head.left.text))
    )


def _is_a_label(line: Line) -> bool:
    """Running text names a point or a line by x = x̄ or y = 0."""
    right = line.question.right
    is_bare = line.head is not None and (head_of(right, line.trial.context) or is_numeric(right))
    is_a_curve = line.head is not None and line.head.stem.lower() in ("x", "y") and not line.head.script
    return line.link.statement.role == "inline" and line.link.stands_alone and bool(is_bare or is_a_curve)


def _holds_under_two_conventions(line: Line) -> bool:
    conventions = (
        each for each in DEPARTURES if each.scope == "convention" and not line.bench.task.fixes(each)
    )
    suggested = (each for each in conventions if each.is_suggested_by(line.question.symbols))
    allowed = [each for each in suggested if not line.section.rules_out(each, line.bench)]
    readings = (reduce(toggled, pair, line.section.reading) for pair in combinations(allowed, 2))
    return any(line.tried(reading=each).holds for each in readings)


def is_plain_clash(line: Line) -> bool:
    """A clash of shapes may come from our reading of an index, a row or a sum, or of a scalar model."""
    written = line.question.written
    has_entries = any("_" in symbol for symbol in written) or not written.isdisjoint(("sum", "grid", "row"))
    is_of_matrices = is_in_matrix_form(line.question.text) or {"X", "norm"} <= written
    return is_of_matrices and not has_entries and is_understood(line)


def is_understood(line: Line) -> bool:
    """Whether the section is read rightly, going by how much holds. A short one is presumed to be."""
    is_mostly_true = len(line.section.held) + PRESUMED >= UNDERSTOOD * (line.section.claims - 1 + PRESUMED)
    return is_mostly_true and not line.link.has_guessed_left
