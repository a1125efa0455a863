"""Best-first search for a simpler form of one expression. Its work is limited, so it may miss one."""

from math import inf

from derive.expression.base import Expr
from derive.expression.nodes import MOMENTS, Gradient, Named, Sum, Trace, Transpose
from derive.rules.properties import depth, size
from derive.rules.terms import memoized
from derive.steps.search.best_first import Attempts, Search
from derive.steps.search.moves import Moves
from derive.steps.search.trail import Trail

MOST_WORK = 3000
PATIENCE = 700  # the work spent since the last gain, after which the search stops
EFFORT = 0.3  # the weight of the lines so far, against the weight of the expression
TIE = 0.01


@memoized
def weight(expr: Expr) -> float:
    """Count symbols. A moment or a derivative that is not worked out outweighs any number of them."""
    extra = {**dict.fromkeys((*MOMENTS, Gradient), 30), Trace: 2.5, Sum: 1, Transpose: 0.2}
    return size(expr) + sum(extra.get(type(node), 0) + _obscurity(node) for node in expr.walk())


def _obscurity(node: Expr) -> float:
    return depth(node) / 20 if isinstance(node, Named) else 0


def simpler_trail(expr: Expr, moves: Moves) -> Trail:
    start, search = Trail.start(expr), Search[Trail](MOST_WORK, lambda: moves.work)
    costs = {start.expr: 0.0}

    def advance(trail: Trail) -> Attempts[Trail]:
        moves.work += 1
        for option in (trail, *(trail.then(*each) for each in moves.options(trail.expr))):
            for rule, result in moves.sure_moves(option.expr):
                option = option.then(rule, result)
            if option.cost < costs.get(option.expr, inf):
                costs[option.expr] = option.cost
                search.plan(advance(option), ranks=(weight(option.expr) + EFFORT * option.cost,))
                search.offer(option, weight(option.expr) + TIE * option.cost, PATIENCE)
        yield None

    search.offer(start, weight(start.expr), PATIENCE)
    search.plan(advance(start))
    return search.run().answer or start
