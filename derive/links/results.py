"""The catalogue's results, as facts that a student may cite."""

from functools import lru_cache

from derive.expression.equation import Equation
from derive.links.facts import Fact
from derive.links.likeness import Likeness
from derive.links.vocabulary import ABBREVIATIONS, all_parts, words
from derive.model.model import Model
from derive.steps.lemmas import lemmas


@lru_cache(maxsize=64)
def catalogue_results(model: Model, goal: Equation | None) -> tuple[Fact, ...]:
    """Return the results that come before the goal: those after it may be built on it."""
    facts = []
    for lemma in lemmas(model):
        if goal is not None and _is_same(lemma.equation, goal, model):
            break
        facts.append(Fact("result", f"the result {lemma.name}", (lemma.equation,)))
    return tuple(facts)


def _is_same(result: Equation, goal: Equation, model: Model) -> bool:
    ours, theirs = (words(all_parts(each, ABBREVIATIONS)) for each in (result, goal))
    return ours == theirs and Likeness(goal, model).states_goal(result)
