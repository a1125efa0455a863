"""Recognising an equation behind padding, rearranging and spelling."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import permutations

from derive.expression.base import Expr
from derive.expression.equation import Equation
from derive.expression.nodes import Negative, Transpose
from derive.expression.shapes import Index, P, Place
from derive.expression.traverse import reindex
from derive.links.blinkers import Blinkers, follows
from derive.links.vocabulary import ABBREVIATIONS
from derive.model.model import Model
from derive.model.quantities import quantities
from derive.rules.fingerprint import alike, vanishes
from derive.rules.terms import terms_of, tidy

MOST_TERMS = 4


class Likeness:
    def __init__(self, goal: Equation, model: Model) -> None:
        self.goal, self.model = goal, replace(model, intercept=False) if model.columns == P else model
        self._plain = Blinkers(frozenset())
        self._literal = Blinkers(frozenset(), rigid=True)
        self._spelt_out = Blinkers(ABBREVIATIONS, rigid=True)
        self._unfolded = Blinkers(frozenset(quantities(model).table), rigid=True)

    def is_goal(self, equation: Equation) -> bool:
        """Whether it is the goal, but for padding and moving terms and factors about."""
        return self._equivalent(equation, self._literal)

    def states_goal(self, equation: Equation) -> bool:
        """The same, where abbreviations may also be written out."""
        return self.is_goal(equation) or self._equivalent(equation, self._spelt_out)

    def spans_goal(self, equation: Equation) -> bool:
        """Whether it is the goal, term by term, once definitions are written out: all the work is in it."""
        wanted = _terms(self.goal)
        for variant in self._variants(equation):
            terms = _terms(variant)
            if len(terms) == len(wanted) <= MOST_TERMS and all(
                any(self._same_size(term, other) for other in terms) for term in wanted
            ):
                return True
        return (len(wanted) <= 2 and self._equivalent(equation, self._unfolded)) or self._implies_goal(
            equation
        )

    def _implies_goal(self, equation: Equation) -> bool:
        """Whether the goal is one step of plain algebra away, such as multiplying by an inverse."""
        goal, other = self._plain.equation(self.goal), self._plain.equation(equation)
        return follows(goal, (other,), self.model) and not follows(goal, (), self.model)

    def _same_size(self, first: Expr, second: Expr) -> bool:
        return any(
            self._trivial(Equation(first, each), self._unfolded) for each in (second, Negative(second))
        )

    def _trivial(self, equation: Equation, blinkers: Blinkers) -> bool:
        return follows(blinkers.equation(equation), (), self.model)

    def _equivalent(self, equation: Equation, blinkers: Blinkers) -> bool:
        for variant in self._variants(equation):
            if variant == self.goal:
                return True
            goal, other = blinkers.equation(self.goal), blinkers.equation(variant)
            if follows(goal, (other,), self.model) and follows(other, (goal,), self.model):
                return not self._trivial(self.goal, blinkers)
        return False

    def _variants(self, equation: Equation) -> Iterator[Equation]:
        """Yield the equation in the goal's shape and with the goal's indices, if that can be done."""
        sides, wanted = (equation.left, equation.right), self.goal.free_indices
        if equation.left.shape != self.goal.left.shape:
            sides = (Transpose(equation.left), Transpose(equation.right))
        if sides[0].shape != self.goal.left.shape or len(equation.free_indices) != len(wanted):
            return
        for order in permutations(equation.free_indices):
            moved: dict[Index, Place] = dict(zip(order, wanted, strict=True))
            narrower = {frozenset(moved.get(i, i) for i in pair) for pair in equation.distinct}
            if all(old.size == new.size for old, new in moved.items()) and narrower <= self.goal.distinct:
                yield Equation(reindex(sides[0], moved), reindex(sides[1], moved), self.goal.distinct)


def _terms(equation: Equation) -> list[Expr]:
    """Return the terms of both sides, less those that are zero or that cancel."""
    kept: list[Expr] = []
    moved = (tidy(Negative(term)) for term in terms_of(tidy(equation.right)))
    for term in (*terms_of(tidy(equation.left)), *moved):
        opposite = next((other for other in kept if alike(other, tidy(Negative(term)))), None)
        if opposite is not None:
            kept.remove(opposite)
        elif not vanishes(term):
            kept.append(term)
    return kept
