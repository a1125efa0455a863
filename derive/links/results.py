"""Which of the catalogue's results a student may cite."""

from functools import cache, lru_cache

from derive.catalogue.library import built_in
from derive.expression.equation import Equation
from derive.links.likeness import GoalMatcher
from derive.model.model import Model
from derive.steps.facts import Fact
from derive.steps.results import result_of
from derive.steps.script import derive_entry, foundations


class CitableResults:
    """Every result but the goal itself. Whether one may really be cited is slow to say, so ask late."""

    def __init__(self, model: Model, goal: Equation | None) -> None:
        self.model, self.matcher = model, None if goal is None else GoalMatcher(goal, model)
        self.facts = [fact for entry in built_in().entries.values() if (fact := result_of(entry, model))]
        self.itself, self.later = self._the_goal(), set[Fact]()
        if self.itself is not None:
            self.later = set(self.facts[self.facts.index(self.itself) :])
            self.facts.remove(self.itself)
        self.allows = cache(self._allows)

    def _the_goal(self) -> Fact | None:
        if (matcher := self.matcher) is None:
            return None
        same = (f for f in self.facts if matcher.shares_words(f.equation) and matcher.states_goal(f.equation))
        return max(
            same, key=lambda f: (f.equation == matcher.goal, matcher.has_same_sides(f.equation)), default=None
        )

    def _allows(self, fact: Fact) -> bool:
        """A result may need more than this model gives. One that comes after the goal may rest on it."""
        if self.matcher and self.itself and fact in self.later:
            rests_on_goal = self.itself.name in foundations(derive_entry(fact.name), built_in())
            if (
                fact.home.intercept != self.model.intercept
                or rests_on_goal
                or self.matcher.spans_goal(fact.equation)
            ):
                return False
        return fact.home == self.model or fact.holds_under(self.model)


citable_results = lru_cache(maxsize=64)(CitableResults)
