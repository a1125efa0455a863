"""Best-first search for a simpler form of one expression. Its work is limited, so it may miss one."""

import heapq
from itertools import count

from derive.expression.base import Expr
from derive.expression.nodes import MOMENTS, Gradient, Named, Sum, Trace, Transpose
from derive.rules.facts import depth, size
from derive.rules.terms import remembered
from derive.steps.search.moves import Moves
from derive.steps.search.trail import Trail

MOST_WORK = 3000
PATIENCE = 700  # the work spent since the last gain, after which the search stops
EFFORT = 0.3  # the weight of the lines so far, against the weight of the expression
TIE = 0.01


@remembered
def weight(expr: Expr) -> float:
    """Count symbols. A moment or a derivative that is not worked out outweighs any number of them."""
    extra = {**dict.fromkeys((*MOMENTS, Gradient), 30), Trace: 2.5, Sum: 1, Transpose: 0.2}
    return size(expr) + sum(extra.get(type(node), 0) + _obscurity(node) for node in expr.walk())


def _obscurity(node: Expr) -> float:
    return depth(node) / 20 if isinstance(node, Named) else 0


def simpler_trail(expr: Expr, moves: Moves) -> Trail:
    best = Trail.start(expr)
    order, costs = count(), {best.expr: 0.0}
    queue, gained_at = [(0.0, next(order), best)], 0
    while queue and moves.work < min(MOST_WORK, gained_at + PATIENCE):
        _, _, trail = heapq.heappop(queue)
        moves.work += 1
        options = [trail.then(*option) for option in moves.options(trail.expr)]
        for option in (trail, *options):
            for rule, result in moves.settle(option.expr):
                option = option.then(rule, result)
            if option.cost >= costs.get(option.expr, float("inf")):
                continue
            costs[option.expr] = option.cost
            heapq.heappush(queue, (weight(option.expr) + EFFORT * option.cost, next(order), option))
            if weight(option.expr) + TIE * option.cost < weight(best.expr) + TIE * best.cost:
                best, gained_at = option, moves.work
    return best
