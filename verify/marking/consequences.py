"""Whether an equation follows from others that are false, so that a slip is counted once."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from fractions import Fraction
from functools import partial
from itertools import islice

from derive.errors import IllFormed
from derive.expression.base import Expr
from derive.expression.build import minus, number, product, rational_value
from derive.expression.equation import Equation
from derive.expression.nodes import Identity, Inverse, Named, Product, Transpose, Variable, Zero
from derive.expression.traverse import substituted
from derive.model.model import Model
from verify.claims.spot_checks import probe, same_value
from verify.evaluation.numbers import Value, as_ball, entries

MOST_FACTORS = 40  # that are tried as multipliers
PLAINEST = 12  # the largest numerator or denominator of a constant multiplier


def follows_from(equation: Equation, premises: Sequence[Equation], model: Model) -> bool:
    """Whether putting the premises into the equation makes it true, or it is a multiple of the last."""
    if _by_substitution(equation, premises, model):
        return True
    shared = set(_factors([equation])) & set(_factors(premises[-1:]))
    return any(isinstance(node, Named | Variable) for node in shared) and _by_multiplying(
        equation, premises[-1], model
    )


def _by_substitution(equation: Equation, premises: Sequence[Equation], model: Model) -> bool:
    values: dict[Expr, Expr] = {}
    for premise in premises:
        old, new = (
            (premise.right, premise.left) if _is_constant(premise.left) else (premise.left, premise.right)
        )
        values[old] = new
        if isinstance(old, Product) and len(old.factors) == 2 and isinstance(old.factors[0], Transpose):
            values[product(Transpose(old.factors[1]), old.factors[0].operand)] = Transpose(new)
    for inside_names in (False, True):
        with suppress(IllFormed):
            believed = equation.map(partial(substituted, values=values, inside_names=inside_names))
            if believed != equation and same_value(believed.left, believed.right, model, equation.distinct):
                return True
    return False


def _is_constant(expr: Expr) -> bool:
    return isinstance(expr, Zero | Identity) or rational_value(expr) is not None


def _by_multiplying(equation: Equation, premise: Equation, model: Model) -> bool:
    gap = minus(equation.left, equation.right)
    multiples = [
        m for m in _multiples(minus(premise.left, premise.right), equation, premise) if m.shape == gap.shape
    ]
    target, *values = probe([gap, *multiples], model)
    if target is None:
        return False
    ratios = (_ratio(target, value) for value in values)
    return any(
        ratio and same_value(gap, product(number(ratio), multiple), model, equation.distinct)
        for multiple, ratio in zip(multiples, ratios, strict=True)
    )


def _multiples(gap: Expr, *equations: Equation) -> Iterator[Expr]:
    """Yield the gap multiplied, on either side or both, by each thing that the equations mention."""
    yield from (gap, Transpose(gap))
    for factor in islice(dict.fromkeys(_factors(equations)), MOST_FACTORS):
        square = factor.shape.rows == factor.shape.cols
        for by in (factor, Inverse(factor) if square else Transpose(factor)):
            ways = [(by, gap)] if by.is_scalar else [(by, gap), (gap, by), (by, gap, Transpose(by))]
            for way in ways:
                with suppress(IllFormed):
                    yield Product(way)


def _factors(equations: Sequence[Equation]) -> Iterator[Expr]:
    written = [
        node for equation in equations for side in (equation.left, equation.right) for node in side.walk()
    ]
    defining = [node for named in written if isinstance(named, Named) for node in named.definition.args]
    for node in (*written, *defining):
        if not _is_constant(node):
            yield node
        if isinstance(node, Product) and len(node.factors) > 2:
            yield Product(node.factors[:-1])


def _ratio(target: Value, value: Value | None) -> Fraction | None:
    """Return the plain fraction that takes the value's largest entry to the target's, if any does."""
    if value is None:
        return None
    pairs = zip(entries(as_ball(value)), entries(as_ball(target)), strict=True)
    bottom, top = max(((float(a), float(b)) for a, b in pairs), key=lambda pair: abs(pair[0]))
    if not 0 < abs(top) <= PLAINEST * abs(bottom) < float("inf"):
        return None
    ratio = Fraction(top / bottom).limit_denominator(PLAINEST)
    return ratio if abs(ratio - top / bottom) < 1e-9 else None
