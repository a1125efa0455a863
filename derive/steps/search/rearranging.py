"""Naming the algebra between two expressions that have one fingerprint."""

from collections import Counter
from collections.abc import Hashable

from derive.expression.base import Expr
from derive.expression.nodes import Add, Negative, Product, Quotient, Sum, Trace
from derive.rules.facts import size
from derive.rules.fingerprint import alike, fingerprint
from derive.rules.rule import Rule
from derive.rules.terms import remembered, split, terms_of, tidy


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
    if isinstance(before, Sum) and isinstance(after, Sum) and before.index != after.index:
        return "rename the index of the sum"
    if _roots(before) != _roots(after):
        if not _roots(before) or not _roots(after):
            return "a root undoes the square of what is positive"
        return "the root of a product is the product of the roots"
    if gained == 0 and fractions[0] == fractions[1] and size(before) == size(after):
        if any(
            fingerprint(tidy(Negative(old))) == fingerprint(new)
            for old in _sums(before)
            for new in _sums(after)
        ):
            return "take −1 out of the brackets"
        if _parts(before, Trace) != _parts(after, Trace):
            return "tr(AB) = tr(BA)"
        if _words(before) != _words(after):
            return "a scalar equals its transpose"
    if gained > 0:
        if not _sums(before):
            return "write one term as several"
        return "split the fraction" if isinstance(before, Quotient) else "multiply out"
    if gained < 0 and fractions[0] and isinstance(after, Quotient):
        return "put over a common denominator"
    if fractions[0] > fractions[1]:
        return (
            "put over a common denominator" if fractions[1] and gained else "clear the fractions, and cancel"
        )
    if fractions[0] < fractions[1]:
        return "divide above and below by the same factor"
    if len(_sums(after)) > len(_sums(before)):
        return "take out the common factor"
    if _sums(before):
        return "multiply out, and collect like terms"
    return "collect like terms" if gained else "regroup the scalar factors"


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


def _parts(expr: Expr, kind: type[Expr]) -> set[Expr]:
    return {node for node in expr.walk() if isinstance(node, kind)}


def _sums(expr: Expr) -> set[Expr]:
    """Return the sums that stand in brackets."""
    return _parts(expr, Add) - {expr}
