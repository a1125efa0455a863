"""Which of a student's true links are explained, and whether those add up to the goal."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import combinations

from derive.expression.base import Expr
from derive.expression.equation import Equation
from derive.expression.shapes import Index
from derive.links.explain import Explanation, explain
from derive.links.facts import Fact, Kind, assumptions
from derive.links.likeness import Likeness
from derive.links.results import catalogue_results
from derive.model.model import Model

MOST_IDEAS = 4  # results, assumptions and laws in one link
MOST_IN_ALL = 6  # definitions and the student's own lines too
GRANTED = Explanation((), (), ())


@dataclass(frozen=True)
class Link:
    """A true equality of the document. A premise, such as a gradient set to zero, needs no explanation."""

    left: Expr
    right: Expr
    distinct: frozenset[frozenset[Index]] = frozenset()
    premise: bool = False

    @property
    def equation(self) -> Equation:
        return Equation(self.left, self.right, self.distinct)


class Assessment:
    def __init__(self, links: Sequence[Link], goal: Equation | None, model: Model) -> None:
        self.links, self.goal, self.model = tuple(links), goal, model
        self._likeness = None if goal is None else Likeness(goal, model)

    def reason(self, at: int) -> tuple[str, ...] | None:
        """Return the rules and results that explain a link, or None if it is true but a leap."""
        if self.links[at].premise:
            return ("the condition for a minimum",)
        earlier = dict.fromkeys(range(at), GRANTED)
        explanation = self._earned.get(at) if self._likeness else self._explanation(at, earlier)
        return None if explanation is None else explanation.reasons

    @property
    def reasons(self) -> tuple[tuple[str, ...] | None, ...]:
        return tuple(map(self.reason, range(len(self.links))))

    @cached_property
    def goal_shown(self) -> bool | None:
        return None if self._likeness is None else self._reaches_goal(sorted(self._earned))

    @property
    def why(self) -> str:
        if self._likeness is None:
            return ""
        if self.goal_shown:
            return "The explained links lead from one side of the goal to the other."
        if self._reaches_goal(range(len(self.links))):
            return "The goal is reached only by stating it, or by a leap that a few rules do not explain."
        return "The true links do not lead from one side of the goal to the other."

    @cached_property
    def _earned(self) -> dict[int, Explanation]:
        """Explain each link by those before it, and then by any, since a reason may come after its use."""
        earned = {at: GRANTED for at, link in enumerate(self.links) if link.premise}
        tried: dict[int, dict[int, Explanation]] = {}
        for hindsight in (False, True):
            for at in range(len(self.links)):
                usable = {other: earned[other] for other in sorted(earned) if hindsight or other < at}
                if at not in earned and tried.get(at) != usable:
                    tried[at] = usable
                    if (explanation := self._explanation(at, usable)) is not None:
                        earned[at] = explanation
        return earned

    def _explanation(self, at: int, usable: dict[int, Explanation]) -> Explanation | None:
        link, likeness = self.links[at].equation, self._likeness

        def accept(found: Explanation) -> bool:
            if found.ideas > MOST_IDEAS or len(found.facts) + len(found.laws) > MOST_IN_ALL:
                return False
            if likeness is not None and likeness.is_goal(link):
                return found.count("own") > 0 and found.ideas <= 2
            one_step = found.ideas <= 1 and found.count("definition") <= 1
            return likeness is None or one_step or not likeness.spans_goal(link)

        return explain(link, self._own_facts(usable) + self._known, self.model, accept)

    def _own_facts(self, usable: dict[int, Explanation]) -> list[Fact]:
        """Return what the student has shown, latest first. Recalling a definition is not their work."""
        worked = {
            side
            for at, found in usable.items()
            if not found.only_defines
            for side in self.links[at].equation.sides
        }
        facts = []
        for members, distinct in self._chains(list(usable)):
            kind: Kind = "own" if worked.intersection(members) else "definition"
            facts += [
                Fact(kind, "an earlier line", (Equation(members[0], m, distinct),)) for m in members[1:]
            ]
        return facts[::-1]

    @cached_property
    def _known(self) -> list[Fact]:
        """The assumptions, and the results that are neither the goal nor built on it."""
        return [*assumptions(self.model), *catalogue_results(self.model, self.goal)]

    def _chains(self, chosen: Sequence[int]) -> list[tuple[list[Expr], frozenset[frozenset[Index]]]]:
        """Group the members that the chosen links make equal, each group with its restrictions."""
        chains: list[tuple[list[Expr], frozenset[frozenset[Index]]]] = []
        for link in (self.links[at] for at in chosen):
            members, distinct = [link.left, link.right], link.distinct
            for chain in [chain for chain in chains if set(chain[0]) & set(members)]:
                chains.remove(chain)
                members, distinct = chain[0] + members, distinct | chain[1]
            chains.append((list(dict.fromkeys(members)), distinct))
        return chains

    def _reaches_goal(self, chosen: Sequence[int]) -> bool:
        assert self._likeness is not None
        return any(
            self._likeness.states_goal(Equation(first, second, distinct))
            for members, distinct in self._chains(chosen)
            for first, second in combinations(members, 2)
        )


def assess(links: Sequence[Link], goal: Equation | None, model: Model) -> Assessment:
    """Nothing is worked out until it is asked for."""
    return Assessment(links, goal, model)
