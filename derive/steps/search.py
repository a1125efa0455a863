"""Best-first rewriting of both sides toward a common form, preferring few and short lines.

Budgets count the nodes examined, so the same claim gets the same proof on any machine.
"""

import heapq
from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import count

from derive.expression.base import Expr
from derive.rules.facts import size
from derive.rules.fingerprint import Fingerprint, fingerprint
from derive.steps.distance import distance
from derive.steps.moves import Moves
from derive.steps.trail import Trail

MOST_WORK = 6000
WIDEST = 40  # symbols in a line, unless the claim itself is wider
EFFORT = 0.4  # the weight of the lines so far, against the distance still to go


@dataclass(eq=False)
class Goal:
    """Two sides to be brought together, and the cheapest way yet found to each form of either."""

    left: Expr
    right: Expr
    handicap: float = 0
    reached: tuple[dict[Fingerprint, Trail], dict[Fingerprint, Trail]] = field(
        default_factory=lambda: ({}, {})
    )


@dataclass(frozen=True)
class Meeting:
    goal: Goal
    left: Trail
    right: Trail
    met: bool  # otherwise these are only the closest forms that were found

    @property
    def cost(self) -> float:
        return self.goal.handicap + self.left.cost + self.right.cost + (self.left.expr != self.right.expr) / 2


class Search:
    def __init__(self, moves: Moves, goals: Sequence[Goal]) -> None:
        """Any one of the goals will do. The first is the claim itself."""
        self.moves, self.goals = moves, goals
        self.widest = max(WIDEST, 2 * size(goals[0].left), 2 * size(goals[0].right))
        self.best: Meeting | None = None
        self._queue: list[tuple[float, int, Goal, Trail, Trail]] = []
        self._order = count()
        self._queued: set[tuple[Expr, Expr]] = set()
        self._next: dict[tuple[Goal, int, Expr], list[Trail]] = {}

    def run(self, most_work: int = MOST_WORK) -> Meeting:
        for goal in self.goals:
            if self.best is None:
                starts = [Trail.start(side) for side in (goal.left, goal.right)]
                self._push(goal, *(self._settled(goal, side, start) for side, start in enumerate(starts)))
        closest = (
            float("inf"),
            Meeting(
                self.goals[0], Trail.start(self.goals[0].left), Trail.start(self.goals[0].right), met=False
            ),
        )
        while self._queue and self.best is None and self.moves.work < most_work:
            score, _, goal, left, right = heapq.heappop(self._queue)
            self.moves.work += 1
            if goal is self.goals[0] and score < closest[0]:
                closest = score, Meeting(goal, left, right, met=False)
            for trail in self._successors(goal, 0, left):
                self._push(goal, trail, right)
            for trail in self._successors(goal, 1, right):
                self._push(goal, left, trail)
        return self.best or closest[1]

    def _push(self, goal: Goal, left: Trail, right: Trail) -> None:
        if (left.expr, right.expr) not in self._queued:
            self._queued.add((left.expr, right.expr))
            score = distance(left.expr, right.expr) + EFFORT * (goal.handicap + left.cost + right.cost)
            heapq.heappush(self._queue, (score, next(self._order), goal, left, right))

    def _successors(self, goal: Goal, side: int, trail: Trail) -> list[Trail]:
        key = goal, side, trail.expr
        if key not in self._next:
            options = {result: rule for rule, result in reversed(list(self.moves.options(trail.expr)))}
            trails = (
                trail.then(rule, result)
                for result, rule in reversed(options.items())
                if size(result) <= self.widest
            )
            self._next[key] = [self._settled(goal, side, option) for option in trails]
        return self._next[key]

    def _settled(self, goal: Goal, side: int, trail: Trail) -> Trail:
        self._note(goal, side, trail)
        for rule, result in self.moves.settle(trail.expr):
            trail = trail.then(rule, result)
            self._note(goal, side, trail)
        return trail

    def _note(self, goal: Goal, side: int, trail: Trail) -> None:
        key = fingerprint(trail.expr)
        own, other = goal.reached[side], goal.reached[1 - side]
        if key not in own or trail.cost < own[key].cost:
            own[key] = trail
        if key in other:
            left, right = (trail, other[key]) if side == 0 else (other[key], trail)
            meeting = Meeting(goal, left, right, met=True)
            if self.best is None or meeting.cost < self.best.cost:
                self.best = meeting
