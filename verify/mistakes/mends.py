"""What a suggestion must pass before anyone is told of it: it is true, and it says something."""

from functools import lru_cache

from derive.expression.equation import Equation
from derive.model.model import Model
from derive.rules.terms import tidy
from derive.steps.search.rearranging import only_reordered
from verify.claims.judge import judge
from verify.claims.spot_checks import SpotChecker


def is_confirmed(equation: Equation, model: Model, checker: SpotChecker) -> bool:
    """A spot check rejects most candidates quickly. One that passes is judged as a claim would be."""
    return bool(checker.agrees(equation, model)) and is_true(equation, model)


@lru_cache(maxsize=1024)
def is_true(equation: Equation, model: Model) -> bool:
    return judge(equation, model).holds


def worth_saying(mend: Equation) -> Equation | None:
    """AB = AB is not what AB = BA meant."""
    return None if only_reordered(*map(tidy, mend.sides)) else mend
