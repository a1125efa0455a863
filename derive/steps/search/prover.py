"""Finding the lines between two expressions, and laying them out as a reader would want them."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from derive.expression.base import Expr
from derive.expression.equation import Equation
from derive.expression.nodes import Add, Determinant, Grid
from derive.model.model import Model
from derive.rules import book
from derive.rules.entries import with_subscripts
from derive.rules.facts import marks, names_in, size
from derive.rules.laws.algebra import expand_keeping
from derive.rules.rule import Rule
from derive.rules.terms import tidy
from derive.steps.engine import Engine, Link
from derive.steps.lemmas import Fact
from derive.steps.reasons import combined, shares_line
from derive.steps.search.clearing import Cleared, cleared
from derive.steps.search.meeting import Goal, Meeting, Search
from derive.steps.search.moves import Moves
from derive.steps.search.rearranging import rearrangement
from derive.steps.search.trail import Trail

KERNEL = Rule.stated("kernel", ("the kernel brings both to one normal form; no smaller steps were found",))

SAME = Rule.stated("same", ("the two sides are one expression",))
TIDY = Rule.stated("tidy", ("regroup the factors and work out the numbers",))

# Rules that read as naturally from right to left.
TWO_WAY = frozenset(
    {"unfold", "fold", "entry", "norm", "norm-squared", "write-out-power", "symmetric"}
    | {"transpose-product", "transpose-symmetric", "transpose-sum", "combine-inverses", "inverse-product"}
    | {"trace-cycle", "trace-linear", "trace-constant", "variance-entry", "variance-multiple"}
    | {
        "expand",
        "expand-one",
        "expand-inside",
        "sum-as-matrix",
        "sum-as-mean",
        "sum-constant",
        "sum-split",
        "sum-gather",
    }
)
# What a rule is called when it is read from right to left, if that differs.
BACKWARDS = {
    "expand": "factorise",
    "expand-one": "take out the common factor",
    "expand-inside": "factorise",
    "sum-as-matrix": "write the product as a sum",
    "sum-constant": "take the constant into the sum",
    "sum-split": "write as one sum",
    "sum-gather": "sum term by term",
    "collect": "add and subtract the same term",
    "collect-coefficients": "split the coefficient",
    "cancel": "multiply above and below by the same factor",
    "drop-brackets": "group the terms",
}


@dataclass(frozen=True)
class Prover:
    model: Model
    facts: Sequence[Fact]

    def meet(self, left: Expr, right: Expr, clearing: bool = False) -> tuple[Meeting, Cleared | None]:
        left, right = tidy(left), tidy(right)
        others = (
            {Goal(way.left, way.right, handicap=3.5): way for way in cleared(left, right)} if clearing else {}
        )
        brackets = (node for side in (left, right) for node in side.walk() if isinstance(node, Add))
        more = [
            expand_keeping(group, with_subscripts(group, self.model)) for group in dict.fromkeys(brackets)
        ]
        if {Grid, Determinant} & (marks(left) | marks(right)):
            more += book.FOR_BLOCKS
        moves = Moves(self.model, self.facts, (*names_in(left), *names_in(right)), more)
        meeting = Search(moves, [Goal(left, right), *others]).run()
        return meeting, others.get(meeting.goal)

    def links(self, start: Expr, end: Expr) -> list[Link]:
        """Return one chain from start to end."""
        return _one_chain(self.meet(start, end)[0])

    def prove(self, equation: Equation, engine: Engine) -> None:
        meeting, way = self.meet(equation.left, equation.right, clearing=True)
        if way is None:
            _write(meeting, equation.left, equation.right, engine)
            return
        left, right = (with_subscripts(side, self.model) for side in (way.left, way.right))
        engine.intro = (
            *engine.intro,
            " " * bool(engine.intro),
            "First show the claim with the inverse multiplied away: ",
            Equation(left, right),
            ".",
        )
        _write(meeting, left, right, engine)
        engine.equation(equation.left, equation.right, way.undo)


def forwards(trail: Trail) -> list[Link]:
    return [(rule, after) for _, rule, after in trail.links()]


def _backwards(trail: Trail) -> list[Link]:
    def turned(rule: Rule) -> Rule:
        sentence = BACKWARDS.get(rule.name)
        return replace(rule, sentence=(sentence,)) if sentence else rule

    lines: list[tuple[list[Rule], Expr]] = []  # grouped as they would be forwards
    for before, rule, _ in trail.links():
        if lines and shares_line(lines[-1][0], rule):
            lines[-1][0].append(rule)
        else:
            lines.append(([rule], before))
    return [(combined([turned(rule) for rule in rules]), before) for rules, before in reversed(lines)]


def _bridge(before: Expr, after: Expr, met: bool) -> list[Link]:
    if before == after:
        return []
    return [(rearrangement(before, after) if met else KERNEL, after)]


def _one_chain(meeting: Meeting) -> list[Link]:
    bridge = _bridge(meeting.left.expr, meeting.right.expr, meeting.met)
    return [*forwards(meeting.left), *bridge, *_backwards(meeting.right)]


def _reads_backwards(trail: Trail) -> bool:
    """Whether nothing would appear from nowhere, as it would in undoing a cancellation."""
    return all(
        rule.name in TWO_WAY or (rule.cites and (size(after) >= size(before) or marks(after) - marks(before)))
        for before, rule, after in trail.links()
    )


def _write(meeting: Meeting, left: Expr, right: Expr, engine: Engine) -> None:
    turned = replace(meeting, left=meeting.right, right=meeting.left)
    if tidy(left) == tidy(right):
        engine.chain(left, [(SAME if left == right else TIDY, tidy(right))], right)
    elif _reads_backwards(meeting.right):
        engine.chain(left, _one_chain(meeting), right)
    elif _reads_backwards(meeting.left):
        engine.chain(right, _one_chain(turned), left)
    else:
        engine.intro = engine.intro or ("Work on each side in turn. The left side is",)
        engine.chain(left, forwards(meeting.left))
        engine.intro = ("and the right side comes to the same:",)
        engine.chain(
            right, forwards(meeting.right) + _bridge(meeting.right.expr, meeting.left.expr, meeting.met)
        )
