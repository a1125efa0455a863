"""The catalogue's results, as facts that a student may cite."""

from collections.abc import Callable
from itertools import takewhile

from derive.expression.equation import Equation
from derive.links.facts import Fact
from derive.model.model import Model
from derive.steps.lemmas import lemmas


def catalogue_results(model: Model, states_goal: Callable[[Equation], bool]) -> list[Fact]:
    """Return the results up to the goal: those after it may be built on it."""
    earlier = takewhile(lambda lemma: not states_goal(lemma.equation), lemmas(model))
    return [Fact("result", f"the result {lemma.name}", (lemma.equation,)) for lemma in earlier]
