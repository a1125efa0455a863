"""The catalogue's results, as facts that a student may cite."""

from functools import cache, lru_cache, partial

from derive.expression.equation import Equation
from derive.expression.nodes import Transpose
from derive.kernel.theorem import is_certified
from derive.links.facts import Fact, Kind
from derive.links.likeness import Likeness
from derive.model.model import Model
from derive.steps.lemmas import Lemma, lemmas
from derive.steps.script import derive_entry

# Other books define the names so. To recall one of these takes no more than to recall a definition.
DEFINING = frozenset(
    [
        "beta-estimate",
        "hat-fitted",
        "residuals-from-response",
        "leverage",
        "sst-sum",
        "ssr-sum",
        "sse-sum",
        "sxx-shortcut",
        "syy-shortcut",
        "sxy-shortcut",
        "sxx-weights",
        "sxy-weights",
        "deviations-sum",
    ]
)


@lru_cache(maxsize=64)
def catalogue_results(model: Model, goal: Equation | None) -> tuple[Fact, ...]:
    """Return the results that are not the goal. One that is built on it says so when it is asked for."""
    results = lemmas(model)
    if goal is None:
        return tuple(map(_fact, results))
    likeness = Likeness(goal, model)
    same = [result for result in results if likeness.shares_words(result.equation)]
    same = [result for result in same if likeness.states_goal(result.equation)]
    if not same:
        return tuple(map(_fact, results))
    itself = max(same, key=lambda each: (each.equation == goal, likeness.has_same_sides(each.equation)))
    at = results.index(itself)
    later = (_fact(result, itself.name, likeness) for result in results[at + 1 :])
    return (*map(_fact, results[:at]), *later)


def _fact(result: Lemma, after: str = "", likeness: Likeness | None = None) -> Fact:
    left, right = result.equation.sides
    citable = cache(partial(_is_citable, result, after, likeness))
    symmetry = left == Transpose(right)
    kind: Kind = "definition" if result.name in DEFINING else "result"
    general = result.forwards if result.variables else None
    label = f"the result {result.name}"
    return Fact(kind, label, (result.equation,), tacit=symmetry, is_citable=citable, rule=general)


def _is_citable(result: Lemma, after: str, likeness: Likeness | None) -> bool:
    """A result may need more than this model gives. One that comes after the goal may rest on it."""
    if likeness is not None and (
        result.home.intercept != result.model.intercept
        or after in _foundations(result.name)
        or likeness.spans_goal(result.equation)
    ):
        return False
    return result.home == result.model or is_certified(result.equation, result.model)


@cache
def _foundations(name: str) -> frozenset[str]:
    cited = derive_entry(name).cited
    return frozenset(cited).union(*map(_foundations, cited))
