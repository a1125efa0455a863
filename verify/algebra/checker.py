"""Going through a document, and giving each piece of its mathematics a mark."""

import re
from collections.abc import Callable, Iterator
from dataclasses import replace

from derive.errors import NotationError, Unreadable
from derive.expression.build import zero
from derive.expression.equation import Equation
from derive.model.model import Model
from derive.notation.context import Context
from derive.notation.reader import dialect_of
from verify.algebra import asides, conditions, definitions, generic, hypotheses, slips
from verify.algebra.declarations import declare
from verify.algebra.desk import Belief, Desk
from verify.algebra.links import Chain, Link, Restriction
from verify.algebra.marks import Mark, Status
from verify.algebra.names import Names, Trial
from verify.algebra.substitution import is_zero
from verify.documents.statements import Statement

# The other things that an equation may be when it does not hold as written. The first that applies decides.
_OTHER_READINGS: tuple[Callable[[Desk, Link, Trial], Mark | None], ...] = (
    asides.as_denied,
    conditions.as_consequence,
    definitions.naming_a_part,
    hypotheses.as_assumption,
    definitions.as_redefinition,
    asides.as_numbers,
    hypotheses.as_hypothesis,
    asides.in_other_model,
    hypotheses.under_hypothesis,
    definitions.as_naming_at_the_end,
    definitions.as_label,
    generic.as_general_fact,
)
_HIDDEN_SIGN = re.compile(r"(?<![_^])[({\[][^(){}\[\]|]*[^\s(){}\[\]|=,]{2}\s*=")
_CHAINS_KEPT = 3


class Checker:
    def __init__(self, statements: tuple[Statement, ...], context: Context, seed: int) -> None:
        self.desk = Desk(statements, Names(context, seed))
        self.chains: list[Chain] = []
        self.ahead: dict[int, Mark] = {}  # definitions that were made before their turn
        self.previous: Mark | None = None  # the last claim

    def marks(self) -> Iterator[Mark]:
        for number, statement in enumerate(self.desk.statements):
            if statement.role == "directive":
                yield self._directive(statement)
            elif statement.role == "omission":
                yield _plain_mark(statement, "unreadable", "Other files are never read, so this part was not checked.")
            elif statement.signs:
                yield from self._equation(number, statement)
            else:
                yield from self._expression(number, statement)

    def _directive(self, statement: Statement) -> Mark:
        line = statement.excerpt.text
        try:
            self.desk.names = self.desk.names.changed(lambda context: context.with_line(line))
        except NotationError as error:
            return _plain_mark(statement, "unreadable", Trial(error=error).message)
        if line.startswith("let") and (variable := self.desk.names.value(line[4:].partition(":")[0])):
            self.desk.declared.add(variable)
        return _plain_mark(statement, "definition", "A context line, which applies from here on.")

    def _expression(self, number: int, statement: Statement) -> Iterator[Mark]:
        """Mark mathematics that has no sign in it. It may be declared by the words around it, or head a chain."""
        text = statement.excerpt.text
        if number in self.ahead:
            yield self.ahead.pop(number)
        elif message := declare(self.desk, statement):
            yield _plain_mark(statement, "definition", message)
        elif "equals" in statement.cues and self.chains:
            yield self._said_to_equal(number, statement)
        elif statement.role != "note" and not statement.loose and _HIDDEN_SIGN.search(text):
            yield _plain_mark(statement, "unreadable", "There is an equals sign inside brackets here.")
        else:
            if statement.role != "note":
                self._keep(Chain(statement, text))
            if statement.delimited:
                yield _plain_mark(statement, "mention")

    def _said_to_equal(self, number: int, statement: Statement) -> Mark:
        """Judge "which simplifies to ...". What "which" means is a guess, so a failure is only a doubt."""
        chain, text = self.chains[-1], statement.excerpt.text
        link = Link(statement, number, chain, chain.last, "=", text, statement.place, _quoted(statement), False)
        trial, chain.last = link.tried(self.desk.names), text
        if trial.holds:
            return link.passed(trial, self.desk.names)
        return link.mark("undecided", "It does not equal the expression before it, if that is what is meant.")

    def _keep(self, chain: Chain) -> None:
        """Remember a chain that a later row may go on with. A stray letter in a sentence never displaces one."""
        self.chains = [*(kept for kept in self.chains[-_CHAINS_KEPT * 4 :] if kept.links), chain]

    def _equation(self, number: int, statement: Statement) -> Iterator[Mark]:
        self._define_ahead(number)
        chain = self._continued(number, statement) if statement.continues else None
        if chain is None:
            chain = Chain(statement, statement.members[0].text)
            if statement.role != "note":
                self._keep(chain)
        if chain.dialect == "math":
            chain.dialect = dialect_of(f"{chain.last} {statement.excerpt.text}")
        for position in range(len(statement.signs)):
            link = self._link(number, chain, position)
            mark = self.ahead.pop(number) if number in self.ahead else self._marked(link)
            self._advance(link, mark)
            yield mark

    def _link(self, number: int, chain: Chain, position: int) -> Link:
        statement = self.desk.statements[number]
        (sign, written), right = statement.signs[position], statement.members[position + 1]
        quoted = (written, right) if position else (statement.members[0], written, right)
        place = statement.source.place((right or written).offsets[0])
        source, restriction = statement.source.quote(*quoted), _restriction(self.desk, number, chain)
        return Link(statement, number, chain, chain.last, sign, right.text, place, source, not chain.links, restriction)

    def _define_ahead(self, number: int) -> None:
        """Make first the definitions that "where" adds later in the sentence."""
        desk = self.desk
        later = list(enumerate(desk.rest_of_sentence(number), start=number + 1))
        for ahead, statement in later + later[::-1]:
            if ahead in self.ahead:
                continue
            if not statement.signs:
                if re.search(r"\b(?:where|for|with)\b", statement.before) and (message := declare(desk, statement)):
                    self.ahead[ahead] = _plain_mark(statement, "definition", message)
            elif statement.signs[0][0] == "∈":
                if message := declare(desk, statement):
                    self.ahead[ahead] = _plain_mark(statement, "definition", message)
            elif "where" in statement.cues and statement.members[0] and statement.signs[0][0] in ("=", ":=", "≡"):
                link = self._link(ahead, Chain(statement, statement.members[0].text), 0)
                if mark := definitions.made_early(desk, link):
                    self.ahead[ahead] = mark

    def _continued(self, number: int, statement: Statement) -> Chain | None:
        """Find the chain that a row goes on with. Remarks in between, even displayed ones, do not break it."""
        if statement.role == "note" or not self.chains:
            return None
        latest = self.chains[-1]
        if statement.signs[0][0] != "=" or (not statement.passage.strip(" ,") and latest.opening.role == "shown"):
            return latest
        if not latest.links and latest.opening is self.desk.statements[number - 1] and statement.adjoins:
            return latest
        chains = [chain for chain in reversed(self.chains) if chain.links]
        if statement.role == "shown":
            chains.sort(key=lambda chain: chain.opening.role != "shown")
        fitting = (chain for chain in chains[:_CHAINS_KEPT] if self._fits(number, chain, chain is chains[0]))
        chain = next(fitting, chains[0] if chains else latest)
        self.chains = [*(other for other in self.chains if other is not chain), chain]
        return chain

    def _fits(self, number: int, chain: Chain, is_expected: bool) -> bool:
        trial = self._link(number, chain, 0).tried(self.desk.names)
        if trial.equation is None or not trial.holds:
            return False
        return is_expected or not (is_zero(trial.equation.right) or trial.equation.right in chain.members)

    def _marked(self, link: Link) -> Mark:
        desk = self.desk
        if link.sign == "∈" and link.opens and (message := declare(desk, link.statement)):
            return link.mark("definition", message)
        if mark := asides.by_its_form(desk, link) or definitions.as_definition(desk, link):
            return self._inheriting(link, mark)
        trial = conditions.tried_as_derivative(desk, link)
        if _restates_goal(desk, link):
            return self._goal(link, trial)
        conditions.notice(desk, link, trial)
        trial = conditions.naming_the_solution(desk, link, trial)
        if trial.holds:
            return self._true(link, trial)
        for reading in _OTHER_READINGS:
            if mark := reading(desk, link, trial):
                return _as_note(mark) if link.statement.role == "note" else self._inheriting(link, mark)
        return self._failed(link, trial)

    def _inheriting(self, link: Link, mark: Mark) -> Mark:
        """A solution that is wrong only because its gradient was is follow-through."""
        if mark.status == "refuted" and mark.equation and self.desk.beliefs:
            names = self.desk.names
            as_estimate = Equation(names.model.beta, mark.equation.right)
            if slip := slips.inherited(self.desk, link, as_estimate, names):
                return slips.following(link, mark.equation, slip)
        return mark

    def _goal(self, link: Link, trial: Trial) -> Mark:
        if trial.is_false and not link.statement.cues & {"if", "suppose"} and not _has_proviso(self.desk, link):
            return link.mark("undecided", "This is stated as the goal, and it is false as it stands.", trial.equation)
        return link.mark("goal", "It restates what is to be shown, and so proves nothing.", trial.equation)

    def _true(self, link: Link, trial: Trial) -> Mark:
        mark = link.passed(trial, self.desk.names)
        if link.statement.role == "note":
            return _as_note(mark)
        if slip := link.chain.slip:
            return replace(mark, message=f"It follows correctly from {slip}, which is wrong.", follows=slip)
        if link.opens and link.says("arrow") and self.previous and self.previous.is_false:
            return replace(mark, message=f"It is true, but does not follow from {self.previous.place}, which is wrong.")
        return mark

    def _failed(self, link: Link, trial: Trial) -> Mark:
        desk, names = self.desk, self.desk.names
        if isinstance(desk.other_model, Model) and not trial.status == "undecided":
            there = link.tried(names.under(desk.other_model))
            if there.equation is not None:
                names, trial = names.under(desk.other_model), there
        if link.statement.role == "note":
            return _as_note(link.mark(trial.status, trial.message, trial.equation))
        if trial.is_false:
            return slips.as_false(desk, link, trial, names)
        if link.statement.loose and trial.status == "unreadable" and link.is_whole and "\\" not in link.text:
            return link.mark("aside", "It is outside the file's mathematics, and could not be read.")
        return link.mark(trial.status, trial.message, trial.equation)

    def _advance(self, link: Link, mark: Mark) -> None:
        chain, desk = link.chain, self.desk
        conditions.note_progress(desk, link, mark.equation)
        chain.links += 1
        if mark.equation:
            chain.members += [mark.equation.left, mark.equation.right][bool(chain.members) :]
        if mark.is_false:
            chain.slip = mark.follows or mark.place
        if link.statement.role != "note" and (mark.holds or mark.is_false):
            self.previous = mark
            desk.last_clash = chain.slip if mark.status == "ill-formed" else None
        if mark.holds and mark.equation and not chain.slip and chain.members[0].shape == mark.equation.right.shape:
            desk.shown[chain.members[0]] = mark.equation.right
        self._remember_belief(link, mark)
        self._move_on(link, mark)

    def _remember_belief(self, link: Link, mark: Mark) -> None:
        chain, equation = link.chain, mark.equation
        if chain.slip is None or equation is None or not (mark.holds or mark.is_false or mark.status == "condition"):
            return
        if mark.status == "refuted" and not link.opens:
            self.desk.beliefs.append(Belief(equation, chain.slip))
        head = zero(equation.right.shape) if chain.has_gradient and not chain.at_solution else chain.members[0]
        believed = equation if mark.status == "condition" else None
        if believed is None and head.shape == equation.right.shape:
            believed = Equation(head, equation.right, equation.distinct)
        beliefs = self.desk.beliefs
        if beliefs and not link.opens and beliefs[-1].is_passing and beliefs[-1].slip == chain.slip:
            beliefs.pop()
        beliefs += [Belief(believed, chain.slip, is_passing=mark.holds)] if believed else []

    def _move_on(self, link: Link, mark: Mark) -> None:
        """Choose the member that the next is compared with. One that says nothing general is stepped over."""
        chain, names = link.chain, self.desk.names
        if link.sign not in asides.OTHER_SIGNS and mark.status in ("aside", "unreadable"):
            if _is_usable(names, link.left) and not _is_usable(names, link.right):
                return
        if mark.status != "ill-formed" or _is_well_formed(names, link.right):
            chain.before_clash = None
        elif chain.before_clash is None:
            chain.before_clash = link.left
        chain.last = link.right


def _is_usable(names: Names, text: str) -> bool:
    if not text or asides.is_numeric(text) or asides.MEASURED.search(text):
        return False
    try:
        names.expression(text)
    except NotationError as error:
        return not isinstance(error, Unreadable)
    return True


def _is_well_formed(names: Names, text: str) -> bool:
    value = names.value(text)
    return value is not None and not names.tried(Equation(value, value)).is_false


def _quoted(statement: Statement) -> str:
    return statement.source.quote(statement.excerpt)


def _plain_mark(statement: Statement, status: Status, message: str = "") -> Mark:
    return Mark(statement.place, _quoted(statement), status, message)


def _as_note(mark: Mark) -> Mark:
    """A reason is no claim, and its step is judged on its own. A false one still needs a person's eye."""
    if mark.is_false:
        return replace(mark, status="undecided", message=f"This reason is not right as it stands. {mark.message}")
    if mark.holds:
        return replace(mark, status="reason", message="It holds.")
    if mark.is_doubt and not mark.message.startswith("This is offered"):
        return replace(mark, status="reason", message=f"It was not checked. {mark.message}")
    return mark


def _restates_goal(desk: Desk, link: Link) -> bool:
    """A chain that runs on over several rows is the working, whatever words led to it."""
    statement = link.statement
    if link.sign == "query":
        return True
    following = desk.statements[link.number + 1 : link.number + 2]
    runs_on = any(later.continues and not later.passage for later in following)
    return "goal" in statement.cues and link.chain.opening is statement and not runs_on and len(statement.signs) < 3


def _has_proviso(desk: Desk, link: Link) -> bool:
    words = f"{link.statement.before} {link.statement.after}"
    return bool(re.search(r"\b(?:if|when|under|suppose|assuming|provided)\b", words, re.IGNORECASE))


def _restriction(desk: Desk, number: int, chain: Chain) -> Restriction | None:
    """Find the "for i != j" that goes with a statement, before it or after it."""
    here = desk.statements[number]
    if "j" not in here.excerpt.text + chain.last and not re.search("[klⱼₖ]", here.excerpt.text + chain.last):
        return None
    earlier = [s for s in desk.statements[max(0, number - 12) : number] if s.position.paragraph >= chain.opening.position.paragraph]
    sentence = [s for s in earlier if s.position.sentence == here.position.sentence and s.signs]
    before = [found for s in reversed(earlier) if (found := _on_indices(s))]
    after = [found for s in desk.rest_of_sentence(number) if (found := _on_indices(s))]
    leads = bool(sentence) and _on_indices(sentence[0]) is not None
    nearest = before + after if leads else after + [found for found in before if not found.equal]
    if not nearest and re.search("off[- ]diagonal|distinct|different", f"{chain.opening.before} {here.after}"):
        return Restriction("i", "j", equal=False)
    return nearest[0] if nearest else None


def _on_indices(statement: Statement) -> Restriction | None:
    if len(statement.signs) != 1 or statement.signs[0][0] not in ("=", "≠"):
        return None
    first, second = (member.text for member in statement.members)
    if first in tuple("ijkl") and second in tuple("ijkl"):
        return Restriction(first, second, equal=statement.signs[0][0] == "=")
    return None
