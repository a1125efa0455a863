"""A whole document under a context: the choice of conventions, the marks, and the goal."""

from collections.abc import Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from itertools import combinations

from derive.catalogue.entry import NAME, CatalogueEntry, CatalogueError
from derive.catalogue.library import built_in
from derive.errors import NotationError
from derive.expression.equation import Equation
from derive.links.goal import Assessment, TrueLink
from derive.model.model import Model, Notation
from derive.notation.context import Context, read_context
from derive.notation.errors import UnknownName
from derive.notation.naming.vocabulary import NOTATION_LINES
from derive.notation.reader import read_equation
from verify.algebra.allowance import EXPLAINING, REASON, Allowance
from verify.algebra.checker import Checker
from verify.algebra.marks import Mark
from verify.algebra.names import judged
from verify.documents.excerpt import UnreadableFile
from verify.documents.statements import Statement

MOST_SIGNS = 2_000  # equals signs and their like in one document


@dataclass(frozen=True)
class Task:
    """What the instructor set."""

    lines: tuple[str, ...] = ()
    goal: str | None = None

    @classmethod
    def of(cls, lines: Iterable[str], goal: str | None) -> "Task":
        """Refuse a bad context or goal before any file is read. A file may yet define a name in the goal."""
        task = cls((lines,) if isinstance(lines, str) else tuple(lines), goal)
        context = task.context()
        if goal is not None:
            with suppress(UnknownName):
                task.aim(context)
        return task

    @property
    def entry(self) -> CatalogueEntry | None:
        if self.goal is None or not NAME.fullmatch(self.goal):
            return None
        entry = built_in()[self.goal]
        if entry.statement is None:
            raise CatalogueError(f"{entry.name} is no single equation, so it cannot be a goal")
        return entry

    def context(self, conventions: Sequence[str] = ()) -> Context:
        """A catalogue result brings its own context lines, which are in the default notation."""
        lines = (*self.lines, *conventions)
        if self.entry is None:
            return read_context(lines)
        context = self._entry_context(self.entry)
        for line in sorted(lines, key=lambda line: not _is_verb(line, "notation")):
            context = context if _is_form(line) else context.with_line(line)
        return context

    def _entry_context(self, entry: CatalogueEntry) -> Context:
        return read_context([*entry.context, *filter(_is_form, self.lines)])

    def aim(self, context: Context) -> Equation:
        entry = self.entry
        if entry is not None and entry.statement is not None:
            return read_equation(entry.statement, self._entry_context(entry))
        return read_equation(self.goal or "", context)


def _is_verb(line: str, verb: str) -> bool:
    return line.strip().lower().startswith(verb)


def _is_form(line: str) -> bool:
    return _is_verb(line, "assume") and "=" not in line


@dataclass(frozen=True)
class Review:
    marks: tuple[Mark, ...] = ()
    notation: Notation = Notation()  # noqa: RUF009 (it is frozen)
    conventions: tuple[str, ...] | None = None  # those that `notation auto` chose
    goal: Equation | None = None
    goal_shown: bool | None = None
    goal_note: str = ""


def review(statements: tuple[Statement, ...], task: Task, seed: int = 0, rules: bool = True) -> Review:
    """Mark every statement. `rules` also names the rule behind each right step, which takes longer."""
    context = task.context()
    if sum(len(statement.signs) for statement in statements) > MOST_SIGNS:
        raise UnreadableFile(f"the file has more than {MOST_SIGNS:,} equations")
    allowance = Allowance()
    checker = Checker(statements, context, seed, allowance)
    marks, conventions = tuple(checker.marks()), None
    if checker.desk.names.context.auto:
        checker, marks, conventions = _under_best_conventions(task, checker, marks)
    final = checker.desk.names.context
    goal, model = _goal(task, context, final, seed) if task.goal is not None else (None, final.model)
    found = Review(marks, final.notation, conventions, goal)
    return _assessed(found, model, seed, rules, allowance) if rules or goal else found


def _under_best_conventions(
    task: Task, checker: Checker, marks: tuple[Mark, ...]
) -> tuple[Checker, tuple[Mark, ...], tuple[str, ...]]:
    """Choose the conventions under which most holds, and among those the fewest."""
    best: tuple[Checker, tuple[Mark, ...], tuple[str, ...]] = (checker, marks, ())
    choices = (choice for size in (1, 2, 3) for choice in combinations(NOTATION_LINES.values(), size))
    names = checker.desk.names
    for choice in choices:
        if not _failures(best[1]):
            break
        with suppress(NotationError):
            other = Checker(checker.desk.statements, task.context(choice), names.seed, names.allowance)
            marks = tuple(other.marks())
            if names.allowance.is_spent:  # what is false so far may hold under a choice that was not tried
                return best[0], tuple(_unjudged(mark) if mark.is_false else mark for mark in best[1]), best[2]
            best = (other, marks, choice) if _failures(marks) < _failures(best[1]) else best
    return best


def _unjudged(mark: Mark) -> Mark:
    return Mark(mark.place, mark.source, "undecided", REASON, mark.equation, mark.opens)


def _failures(marks: Sequence[Mark]) -> int:
    return sum(mark.is_false or mark.is_doubt for mark in marks)


def _goal(task: Task, given: Context, final: Context, seed: int) -> tuple[Equation, Model]:
    """Read the goal in the instructor's context, or with the file's own lines if it needs them."""
    try:
        goal = task.aim(given)
    except NotationError:
        return task.aim(final), final.model
    if given.notation != final.notation and not judged(goal, given.model, seed).holds:
        goal = task.aim(given.with_notation(final.notation))
    return goal, given.model


def _assessed(found: Review, model: Model, seed: int, rules: bool, allowance: Allowance) -> Review:
    facts = [mark for mark in found.marks if mark.fact]
    if found.goal and not allowance.affords(EXPLAINING * len(facts)):  # any link may bear on the goal
        return _goal_undecided(found, REASON)
    links: dict[int, TrueLink] = {}
    for number, mark in enumerate(found.marks):
        fact = mark.fact
        if fact and (fact.model == model or _holds_in(fact.equation, fact.model, model, seed)):
            equation = fact.equation
            links[number] = TrueLink(equation.left, equation.right, equation.distinct, fact.premise)
    assessment = Assessment(list(links.values()), found.goal, model)
    marks = list(found.marks)
    for at, number in enumerate(links if rules else ()):
        if marks[number].holds and (found.goal or allowance.affords(EXPLAINING)):
            reason = assessment.reason(at)
            is_leap = reason is None and at not in assessment.undecided
            marks[number] = replace(marks[number], rules=reason or (), is_leap=is_leap)
    note = assessment.why
    if found.goal and assessment.goal_shown is None:
        return _goal_undecided(replace(found, marks=tuple(marks)), note)
    if found.goal and not assessment.goal_shown and not (verdict := judged(found.goal, model, seed)).holds:
        note = f"The goal itself is {verdict.name} in this context."
    return replace(found, marks=tuple(marks), goal_shown=assessment.goal_shown, goal_note=note)


def _goal_undecided(found: Review, why: str) -> Review:
    last = [mark for mark in found.marks if mark.fact][-1:]
    doubts = [Mark(mark.place, "the goal", "undecided", why, found.goal) for mark in last]
    return replace(found, marks=(*found.marks, *doubts), goal_note=why)


def _holds_in(equation: Equation, own: Model, model: Model, seed: int) -> bool:
    """Whether a link that was judged under the file's own assumptions does without them."""
    return own.columns == model.columns and judged(equation, model, seed).holds
