"""Links that follow from an earlier line by cancelling a factor, which the kernel does not try."""

from collections.abc import Iterator, Sequence

from derive.expression.build import product
from derive.expression.equation import Equation
from derive.expression.nodes import Identity, Inverse, Product
from derive.expression.shapes import N
from derive.links.abstraction import ALGEBRAIC
from derive.links.explanation import Explanation
from derive.links.trial import LinkTrial
from derive.links.vocabulary import subjects
from derive.model.model import Model, Y
from derive.model.randomness import is_random
from derive.steps.facts import Fact

MOST_LINES = 8


def by_cancelling(link: Equation, own: Sequence[Fact], model: Model) -> Explanation | None:
    worked = [fact for fact in own if fact.role == "own"]
    for multiple in dict.fromkeys(_multiples(link, worked)):
        trial = LinkTrial(multiple, model)
        for facts in ((), *((fact,) for fact in _nearest(multiple, worked))):
            if trial.follows_from(facts, ALGEBRAIC):
                return Explanation(trial, facts) if facts else None
    return None


def _nearest(multiple: Equation, worked: Sequence[Fact]) -> list[Fact]:
    fitting = [fact for fact in worked if fact.equation.left.shape == multiple.left.shape]
    return sorted(fitting, key=lambda fact: multiple.left not in subjects(fact))[:MOST_LINES]


def _multiples(link: Equation, worked: Sequence[Fact]) -> Iterator[Equation]:
    """A B = I makes B the inverse of A; A y = B y for every y makes A = B; and so does c A = c B."""
    left, right = link.sides
    if isinstance(left, Inverse):
        yield Equation(Product((left.args[0], right)), Identity(left.shape.rows))
    elif left.shape.cols == N and not (is_random(left) or is_random(right)):
        yield Equation(Product((left, Y)), Product((right, Y)))
    if isinstance(right, Product) and isinstance(right.args[0], Inverse):  # it solves A x = b
        yield Equation(Product((right.args[0].args[0], left)), product(*right.args[1:]))
    for side in (side for fact in worked for side in fact.equation.sides):
        if isinstance(side, Product) and len(side.args) == 2 and side.args[1] == left:
            factor = side.args[0]
            if factor.is_scalar and not is_random(factor):
                yield Equation(side, Product((factor, right)), link.distinct)
