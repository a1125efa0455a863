"""Naming the algebra between two expressions that have one fingerprint."""

from collections import Counter
from collections.abc import Hashable

from derive.expression.base import Expr
from derive.expression.nodes import Add, Product, Quotient, Sum, Trace
from derive.rules.fingerprint import alike, fingerprint
from derive.rules.rule import Rule
from derive.rules.terms import remembered, split, terms_of


def rearrangement(before: Expr, after: Expr) -> Rule:
    if only_reordered(before, after):
        return Rule.stated("reorder", ("reorder the terms and factors",))
    return Rule.stated("rearrange", (_algebra(before, after),))


def only_reordered(before: Expr, after: Expr) -> bool:
    return before == after or _unordered(before) == _unordered(after)


@remembered
def _unordered(expr: Expr) -> Hashable:
    if isinstance(expr, Add):
        return frozenset(Counter(map(_unordered, expr.terms)).items())
    term = split(expr)
    if term.scalars == ((expr, 1),) or term.word == (expr,):
        return (type(expr), *map(_unordered, expr.args)) if expr.args else expr
    scalars = frozenset((_unordered(base), exponent) for base, exponent in term.scalars)
    return term.coefficient, scalars, tuple(map(_unordered, term.word))


def _algebra(before: Expr, after: Expr) -> str:
    before, after = _differing(before, after)
    gained = len(terms_of(after)) - len(terms_of(before))
    fractions = [sum(isinstance(node, Quotient) for node in side.walk()) for side in (before, after)]
    if isinstance(before, Trace) and isinstance(after, Trace):
        return "tr(AB) = tr(BA)"
    if _words(before) != _words(after) and gained == 0 and fractions[0] == fractions[1]:
        return "a scalar equals its transpose"
    if isinstance(before, Sum) and isinstance(after, Sum):
        return "rename the index of the sum"
    if _roots(before) != _roots(after):
        return "the root of a product is the product of the roots"
    if any(fractions) and fractions[0] != fractions[1]:
        if fractions[1] > fractions[0]:
            return "split the fraction" if gained > 0 else "divide above and below by the same factor"
        return (
            "put over a common denominator" if fractions[1] else "put over a common denominator, and cancel"
        )
    if gained < 0:
        return (
            "collect like terms"
            if isinstance(after, Add) or not _brackets(after)
            else "take out the common factor"
        )
    if _brackets(after) > _brackets(before):
        return "take out the common factor"
    if gained > 0:
        return "multiply out" if _brackets(before) else "add and subtract the same term"
    return "cancel and regroup the scalar factors" if any(fractions) else "regroup the scalar factors"


def _differing(before: Expr, after: Expr) -> tuple[Expr, Expr]:
    """Go down to the one part in which they differ, if there is just one."""
    if type(before) is type(after) and len(before.args) == len(after.args):
        pairs = [pair for pair in zip(before.args, after.args, strict=True) if pair[0] != pair[1]]
        if len(pairs) == 1 and alike(*pairs[0]):
            return _differing(*pairs[0])
    return before, after


def _words(expr: Expr) -> set[Expr]:
    return {base for node in expr.walk() for base, _ in split(node).scalars if isinstance(base, Product)}


def _roots(expr: Expr) -> set[str]:
    return {fingerprint(base) for node in expr.walk() for base, k in split(node).scalars if k.denominator > 1}


def _brackets(expr: Expr) -> int:
    return sum(isinstance(node, Add) for term in terms_of(expr) for node in term.walk())
