"""Going through a document, and giving each piece of its mathematics a mark."""

import re
from collections.abc import Callable, Iterator
from dataclasses import replace
from itertools import groupby

from derive.errors import NotationError
from derive.model.model import Model
from derive.notation.context import Context
from derive.notation.reader import marked_dialect
from verify.algebra import (
    asides,
    chains,
    conditions,
    definitions,
    excuses,
    generic,
    hypotheses,
    remarks,
    reuse,
    slips,
)
from verify.algebra.allowance import REASON, WEIGHING, Allowance, Exhausted
from verify.algebra.declarations import declare, declare_diagonal
from verify.algebra.desk import Desk
from verify.algebra.links import Chain, Link
from verify.algebra.marks import Mark, Status
from verify.algebra.names import Names, Trial
from verify.documents.statements import Statement

# The other things that an equation may be when it does not hold as written. The first that applies decides.
_OTHER_READINGS: tuple[Callable[[Desk, Link, Trial], Mark | None], ...] = (
    remarks.as_denied,
    remarks.as_coding,
    conditions.as_consequence,
    definitions.naming_a_part,
    hypotheses.as_assumption,
    definitions.as_redefinition,
    reuse.as_fresh_start,
    reuse.naming_a_part_anew,
    reuse.with_usual_meaning,
    asides.in_special_case,
    asides.in_model_named,
    asides.as_numbers,
    hypotheses.as_hypothesis,
    asides.as_other_model,
    hypotheses.under_hypothesis,
    definitions.as_naming_at_the_end,
    definitions.as_label,
    generic.as_general_fact,
    remarks.at_the_edge,
    remarks.in_case_described,
)
_HIDDEN_SIGN = re.compile(r"(?<![_^])[({\[][^(){}\[\]|]*[^\s(){}\[\]|=,]{2}\s*=|(?:^|\\begin)\{[^=]*=")


class Checker:
    def __init__(
        self, statements: tuple[Statement, ...], context: Context, seed: int, allowance: Allowance
    ) -> None:
        self.desk = Desk(statements, Names(context, seed, allowance))
        self._ahead: dict[int, Mark] = {}  # definitions that were made before their turn
        self._previous: Mark | None = None  # the last claim

    def marks(self) -> Iterator[Mark]:
        for number, statement in enumerate(self.desk.statements):
            try:
                yield from self._statement(number, statement)
            except Exhausted:
                left = [statement, *(later for later in self.desk.statements[number + 1 :] if later.signs)]
                yield from (_plain_mark(each, "undecided", REASON) for each in left)
                return

    def _statement(self, number: int, statement: Statement) -> Iterator[Mark]:
        reuse.release_generic(self.desk, statement)
        if statement.role == "directive":
            yield self._directive(statement)
        elif statement.role == "omission":
            yield _plain_mark(
                statement, "unreadable", "This part is outside the text that is read, so it was not checked."
            )
        elif statement.signs:
            yield from _merged(self._equation(number, statement))
        elif mark := self._expression(number, statement):
            yield mark

    def _directive(self, statement: Statement) -> Mark:
        line, desk = statement.excerpt.text, self.desk
        try:
            desk.names = desk.names.changed(lambda context: context.with_line(line))
        except NotationError as error:
            return _plain_mark(statement, "unreadable", Trial(error=error).message)
        if line.startswith("let") and (variable := desk.names.value(line[4:].partition(":")[0])):
            desk.declared.add(variable)
        return _plain_mark(statement, "definition", "A context line, which applies from here on.")

    def _expression(self, number: int, statement: Statement) -> Mark | None:
        """Mark mathematics with no sign in it. The words around it may declare it, or it may head a chain."""
        desk, text = self.desk, statement.excerpt.text
        if number in self._ahead:
            return self._ahead.pop(number)
        if message := declare(desk, statement):
            return _plain_mark(statement, "definition", message)
        if "equals" in statement.cues and desk.chains:
            return self._said_to_equal(number, statement)
        if statement.role != "note" and statement.delimited and _HIDDEN_SIGN.search(text):
            return _plain_mark(statement, "unreadable", "There is an equals sign inside brackets here.")
        conditions.notice_objective(desk, text)
        chains.keep(desk, Chain(statement, text))
        return _plain_mark(statement, "mention") if statement.delimited else None

    def _said_to_equal(self, number: int, statement: Statement) -> Mark:
        """Judge "which simplifies to ...". What "which" means is a guess, so a failure is only a doubt."""
        desk, text = self.desk, statement.excerpt.text
        for chain in reversed(desk.chains[-chains.TRIED :]):
            link = Link(
                statement, number, chain, chain.last, "=", text, statement.place, statement.quotation, True
            )
            trial = link.tried(desk.names)
            if trial.holds:
                chain.last = text
                return link.passed(trial, desk.names)
            if (mark := hypotheses.under_hypothesis(desk, link, trial)) and mark.holds:
                return mark
        return link.mark("undecided", "It does not equal the expression before it, if that is what is meant.")

    def _equation(self, number: int, statement: Statement) -> Iterator[Mark]:
        desk = self.desk
        self._define_ahead(number)
        chain = chains.continued(desk, number) or Chain(statement, statement.members[0].text)
        chains.keep(desk, chain)
        chain.rows += 1
        if chain.dialect in ("math", "python"):
            marked = marked_dialect(f"{chain.last} {statement.excerpt.text}")
            chain.dialect = chain.dialect if marked == "math" else marked
        for position in range(len(statement.signs)):
            link = chains.link_at(desk, number, chain, position)
            mark = self._ahead.pop(number) if number in self._ahead else self._marked(link)
            mark = excuses.with_arithmetic_checked(desk, link, mark)
            conditions.note_progress(desk, link, mark.equation)
            chains.move_on(link, mark, desk.names)
            reuse.note_use(desk, link, mark)
            if statement.role != "note":
                slips.remember(desk, link, mark)
                self._previous = mark if mark.holds or mark.is_false else self._previous
            yield mark

    def _define_ahead(self, number: int) -> None:
        """Make first the definitions that come later in the sentence. They may use one another."""
        later = list(enumerate(self.desk.rest_of_sentence(number), start=number + 1))
        for ahead, statement in later + later[-2::-1]:
            if ahead not in self._ahead and (mark := self._made_early(ahead, statement)):
                self._ahead[ahead] = mark

    def _made_early(self, number: int, statement: Statement) -> Mark | None:
        sign = statement.signs[0][0] if statement.signs else None
        if sign == "∈" or (sign is None and re.search(r"\b(?:where|for|with)\b", statement.passage)):
            message = declare(self.desk, statement)
            return _plain_mark(statement, "definition", message) if message else None
        if "where" in statement.cues and statement.members[0] and sign in ("=", ":=", "≡"):
            link = chains.link_at(self.desk, number, Chain(statement, statement.members[0].text), 0)
            return definitions.made_early(self.desk, link)
        return None

    def _marked(self, link: Link) -> Mark:
        desk = self.desk
        if mark := self._without_reading(link):
            return slips.carried(desk, link, mark)
        trial = conditions.tried_as_derivative(desk, link)
        if _restates_goal(desk, link):
            return _goal(desk, link, trial)
        conditions.notice(desk, link, trial)
        trial = conditions.naming_the_solution(desk, link, trial)
        if trial.holds:
            mark = self._true(link, trial)
        else:
            names = desk.names
            names.allowance.spend(WEIGHING)
            other = next(filter(None, (reading(desk, link, trial) for reading in _OTHER_READINGS)), None)
            mark = excuses.vetted(desk, link, trial, other, names) if other else self._failed(link, trial)
        return _as_note(mark) if link.statement.role == "note" else mark

    def _without_reading(self, link: Link) -> Mark | None:
        desk = self.desk
        if link.opens and link.sign in ("∈", "="):
            declared = (
                declare(desk, link.statement)
                if link.sign == "∈"
                else declare_diagonal(desk, link.left, link.right)
            )
            if declared:
                return link.mark("definition", declared)
        conditions.notice_objective(desk, link.right)
        return asides.by_its_form(desk, link) or definitions.as_definition(desk, link)

    def _true(self, link: Link, trial: Trial) -> Mark:
        if remarks.is_called_false(link):
            return link.mark("undecided", "The text denies it, but it holds in this model.", trial.equation)
        mark, previous = link.passed(trial, self.desk.names), self._previous
        if trial.equation and conditions.is_gradient_at_solution(self.desk, trial.equation):
            mark = replace(mark, fact=link.fact(trial.equation, self.desk.names, premise=True))
        if slip := link.chain.slip:
            return replace(mark, message=f"It follows correctly from {slip}, which is wrong.", follows=slip)
        if link.opens and link.says("arrow") and previous and previous.is_false:
            return replace(
                mark, message=f"It is true, but does not follow from {previous.place}, which is wrong."
            )
        return mark

    def _failed(self, link: Link, trial: Trial) -> Mark:
        desk, names = self.desk, self.desk.names
        if isinstance(desk.other_model, Model) and trial.status != "undecided":
            there = link.tried(names.under(desk.other_model))
            if there.equation is not None:
                names, trial = names.under(desk.other_model), there
        if trial.is_false and link.statement.role != "note":
            return slips.as_false(desk, link, trial, names)
        return link.mark(trial.status, trial.message, trial.equation)


def _plain_mark(statement: Statement, status: Status, message: str = "") -> Mark:
    return Mark(statement.place, statement.quotation, status, message)


def _merged(marks: Iterator[Mark]) -> Iterator[Mark]:
    """Report as one the neighbouring links that are set aside for one reason."""
    for (status, *_), group in groupby(marks, key=lambda m: (m.status, m.message, m.place, m.equation)):
        first, *rest = group
        if status in ("aside", "hypothesis"):
            yield replace(first, source=" ".join(mark.source for mark in (first, *rest)))
        else:
            yield from (first, *rest)


def _as_note(mark: Mark) -> Mark:
    """A reason is no claim, and its step is judged on its own. A false one still needs a person's eye."""
    if mark.is_false:
        return replace(
            mark, status="undecided", message=f"This reason is not right as it stands. {mark.message}"
        )
    if mark.holds:
        return replace(mark, status="reason", message="It holds.")
    return mark


def _restates_goal(desk: Desk, link: Link) -> bool:
    """A chain that runs on over several rows is the working, whatever words led to it."""
    statement = link.statement
    if link.sign == "query":
        return True
    if not link.says("goal") or link.says("if", "suppose") or link.chain.opening is not statement:
        return False
    following = desk.statements[link.number + 1 : link.number + 2]
    return len(statement.signs) < 3 and not any(later.continues and not later.passage for later in following)


def _goal(desk: Desk, link: Link, trial: Trial) -> Mark:
    supposed = hypotheses.under_hypothesis(desk, link, trial)
    if trial.is_false and not (supposed and supposed.holds):
        return link.mark(
            "undecided", "This is stated as the goal, and it is false as it stands.", trial.equation
        )
    if not (trial.holds or trial.is_false):
        return link.mark(trial.status, trial.message, trial.equation)
    return link.mark("goal", "It restates what is to be shown, and so proves nothing.", trial.equation)
