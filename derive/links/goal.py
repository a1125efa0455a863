"""Which of a student's true links are explained, and whether those add up to the goal."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache
from itertools import combinations
from typing import get_args

from derive.expression.base import Expr
from derive.expression.equation import Equation
from derive.expression.nodes import Named, Product, Quotient
from derive.expression.shapes import Index
from derive.expression.traverse import substituted
from derive.links.cancelling import by_cancelling
from derive.links.explain import explain
from derive.links.explanation import Explanation
from derive.links.likeness import GoalMatcher
from derive.links.premises import INTERCEPT, assumptions
from derive.links.results import citable_results
from derive.links.vocabulary import parts, words
from derive.model.model import Model
from derive.steps.facts import Fact, FactRole

MOST_IDEAS = 4  # results, assumptions and laws in one link
MOST_FACTS = 8  # definitions and the student's own lines too
IN_VIEW = 60  # how many links away a reason may stand

Earned = dict[int, Explanation | None]  # by a link's position. None where it is granted without one.
EqualMembers = tuple[list[Expr], frozenset[frozenset[Index]]]  # equal members, and the restrictions on them


@dataclass(frozen=True)
class TrueLink:
    """A true equality of the document. A premise, such as a gradient set to zero, needs no explanation."""

    left: Expr
    right: Expr
    distinct: frozenset[frozenset[Index]] = frozenset()
    premise: bool = False

    @property
    def equation(self) -> Equation:
        return Equation(self.left, self.right, self.distinct)


class Assessment:
    """Nothing is worked out until it is asked for."""

    def __init__(self, links: Sequence[TrueLink], goal: Equation | None, model: Model) -> None:
        self.links, self.goal, self.model = tuple(links), goal, model
        self._matcher = None if goal is None else GoalMatcher(goal, model)
        self.undecided: set[int] = set()  # links for which a search ran out of work, and so may be no leap

    def reason(self, at: int) -> tuple[str, ...] | None:
        """Return the rules and results that explain a link, or None if it is true but a leap."""
        if self.links[at].premise:
            return ("the condition for a minimum",)
        if self._matcher is None and (reasons := _standard_reasons(self.links[at].equation, self.model)):
            return reasons
        earlier: Earned = dict.fromkeys(range(max(0, at - IN_VIEW), at))
        explanation = self._earned.get(at) if self._matcher else self._explanation(at, earlier)
        return None if explanation is None else explanation.reasons

    @property
    def reasons(self) -> tuple[tuple[str, ...] | None, ...]:
        return tuple(map(self.reason, range(len(self.links))))

    @cached_property
    def goal_shown(self) -> bool | None:
        """None if there is no goal, or if it rests on a link that was too much work to explain."""
        if self._matcher is None:
            return None
        if self._reaches_goal(sorted(self._earned)):
            return True
        return (
            None if self.undecided and self._reaches_goal(sorted({*self._earned, *self.undecided})) else False
        )

    @property
    def why(self) -> str:
        if self._matcher is None:
            return ""
        if self.goal_shown:
            return "The explained links lead from one side of the goal to the other."
        if self.goal_shown is None:
            return "This could not be decided: the search for the rules behind a link reached its limit."
        if self._reaches_goal(range(len(self.links))):
            return "The goal is reached only by stating it, or by a leap that a few rules do not explain."
        return "The true links do not lead from one side of the goal to the other."

    @cached_property
    def _earned(self) -> Earned:
        """Explain each link by those before it, and then by any, since a reason may come after its use."""
        earned: Earned = {at: None for at, link in enumerate(self.links) if link.premise}
        tried: dict[int, Earned] = {}
        for hindsight in (False, True):
            for at in range(len(self.links)):
                in_view = range(at - IN_VIEW, at + IN_VIEW if hindsight else at)
                usable = {other: earned[other] for other in in_view if other in earned}
                if at not in earned and tried.get(at) != usable:
                    tried[at] = usable
                    if (explanation := self._explanation(at, usable, deep=not hindsight)) is not None:
                        earned[at] = explanation
        return earned

    def _explanation(self, at: int, usable: Earned, deep: bool = True) -> Explanation | None:
        """Explain the link as it stands, or else as going on from where the lines before it had got to."""
        link = self.links[at].equation
        concludes = self._matcher is not None and self._matcher.is_goal(link)
        own = self._own_facts(usable, concludes)

        def accept(found: Explanation) -> bool:
            return self._is_small_step(found) and (not concludes or _is_last_step(found))

        results = citable_results(self.model, self.goal)
        attempts = [(each, results) for each in dict.fromkeys((link, self._resumed(link, usable)))]
        for each, citable in [*([(link, None)] if concludes and own else []), *attempts]:
            if own or self.goal is None or each.sides != self.goal.sides:  # no goal explains itself
                found = explain(each, own + assumptions(self.model), self.model, citable, accept, deep)
                if found.answer is not None:
                    return found.answer
                self.undecided |= {at} if found.is_undecided else set()
        return by_cancelling(link, own, self.model)

    def _is_small_step(self, found: Explanation) -> bool:
        """A link that holds all the work of the goal must be a single step, taken in plain sight."""
        link, matcher = found.trial.link, self._matcher
        if not _is_few(found):
            return False
        if matcher is None:
            return True
        if found.cancels_unseen and matcher.comes_with(link, found.facts):
            return False
        if matcher.is_goal(link) and (found.facts or {*link.sides} & {*matcher.goal.sides}):
            if found.count("own") or _uses_only_written_definitions(found):
                return _is_last_step(found)
            one_fact = (
                found.count(*get_args(FactRole)) <= 1 and found.is_one_step and INTERCEPT not in found.facts
            )
            return (one_fact or found.only_cites) and not matcher.keeps_subject(link)
        if found.ideas == 0 and (found.only_renames or not matcher.keeps_subject(link)):
            return True
        return found.is_one_step or found.only_cites or not matcher.spans_goal(link)

    def _resumed(self, link: Equation, usable: Earned) -> Equation:
        """Put for the head of each chain the member that it ended at."""
        chains = [members for members, distinct in self._chains(list(usable)) if distinct <= link.distinct]
        ends = {members[0]: members[-1] for members in chains}
        worked = self._worked(usable)
        shown = {head: end for head, end in ends.items() if end in worked}
        shown |= dict(filter(None, map(_solved, shown.items())))
        left = ends[link.left] if link.left in ends else substituted(link.left, shown, inside_names=False)
        return Equation(left, link.right, link.distinct)

    def _worked(self, usable: Earned) -> set[Expr]:
        """Return the members that the student's own work is in. Recalling the model is no work."""
        steps = (at for at, found in usable.items() if found is None or not found.only_recalls)
        return {side for at in steps for side in self.links[at].equation.sides}

    def _own_facts(self, usable: Earned, every_pair: bool) -> list[Fact]:
        """Return what the student has shown, latest first, and the ends of chains before their middles."""
        worked, ends, middles = self._worked(usable), list[Fact](), list[Fact]()
        for members, distinct in reversed(self._chains(list(usable))):
            role: FactRole = "own" if worked.intersection(members) else "definition"
            first, last, inner = members[0], members[-1], members[-2:0:-1]
            pairs = [(first, last), *((first, member) for member in inner)]
            pairs += [(member, last) for member in inner if every_pair]
            whole, *partial = (Fact.above(Equation(*pair, distinct), role) for pair in pairs)
            ends.append(whole)
            middles += partial
        return ends + middles

    def _chains(self, chosen: Sequence[int]) -> list[EqualMembers]:
        """Group the members that the chosen links make equal, each group with its restrictions."""
        chains: dict[int, EqualMembers] = {}  # by the last link that added to each
        home: dict[Expr, int] = {}
        for at in chosen:
            link = self.links[at]
            members, distinct = [link.left, link.right], link.distinct
            for key in sorted({home[side] for side in members if side in home}):
                earlier, restrictions = chains.pop(key)
                members, distinct = earlier + members, distinct | restrictions
            chains[at] = (list(dict.fromkeys(members)), distinct)
            home.update(dict.fromkeys(members, at))
        return list(chains.values())

    def _reaches_goal(self, chosen: Sequence[int]) -> bool:
        assert self._matcher is not None
        return any(
            self._matcher.states_goal(Equation(first, second, distinct))
            for members, distinct in self._chains(chosen)
            for first, second in combinations(members, 2)
        )


@lru_cache(maxsize=5_000)
def _standard_reasons(link: Equation, model: Model) -> tuple[str, ...] | None:
    """Explain a link without the student's other lines, so that a whole class shares the work."""
    found = explain(link, assumptions(model), model, citable_results(model, None), _is_few, deep=False).answer
    return None if found is None else found.reasons


def _is_few(found: Explanation) -> bool:
    return len(found.facts) <= MOST_FACTS and found.ideas <= MOST_IDEAS


def _solved(chain: tuple[Expr, Expr]) -> tuple[Expr, Expr] | None:
    """From (n - p) MSE = SSE, also know what MSE is."""
    match chain:
        case Product((factor, Named() as name)), end if factor.is_scalar and not words(parts(factor)):
            return name, Quotient(end, factor)
    return None


def _uses_only_written_definitions(found: Explanation) -> bool:
    """Some goals need no more than definitions. Writing each of those out is then the whole proof."""
    spoken = [fact for fact in found.facts if not fact.tacit]
    return bool(spoken) and all(fact.name == "above" for fact in spoken) and found.ideas == 0


def _is_last_step(found: Explanation) -> bool:
    """Whether the goal may be concluded so, from the work before it."""
    return found.ideas == 0 or found.is_one_step or found.only_cites
