"""A guess at how many lines lie between two tidy expressions."""

from collections.abc import Hashable
from itertools import pairwise

from derive.expression.base import Expr
from derive.expression.nodes import Gradient, Inverse, Named, Norm, Product, Sum, Trace, Transpose, Variable
from derive.rules.facts import MOMENTS, depth, size
from derive.rules.terms import letters, remembered

PER_SYMBOL = 0.2


def distance(left: Expr, right: Expr) -> float:
    """What only one side has must go: a name, the more so the deeper it is; an operator; a product."""
    first, second = _features(left), _features(right)
    unshared = sum(first[key] for key in first if key not in second) + sum(
        second[key] for key in second if key not in first
    )
    return unshared + PER_SYMBOL * (size(left) + size(right))


@remembered
def _features(expr: Expr) -> dict[Hashable, float]:
    features: dict[Hashable, float] = {}
    for child in expr.args:
        features |= _features(child)
    match expr:
        case Named():
            features[expr.name] = 1 + depth(expr) * 0.7 + 3 * bool(expr.indices or not expr.builtin)
        case Variable():
            features[expr.name] = 0.5
        case Product():
            bare = [letter.operand if isinstance(letter, Transpose) else letter for letter in letters(expr)]
            features |= {frozenset(pair): 0.3 for pair in pairwise(bare)}
        case _ if isinstance(expr, (*MOMENTS, Gradient, Sum, Trace, Norm)):
            features[type(expr).__name__] = features[expr] = 1.5
        case Inverse():
            features[expr] = 1
    return features
