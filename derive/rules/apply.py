"""Applying a rule inside an expression."""

from collections.abc import Hashable, Iterator
from itertools import islice

from derive.errors import IllFormed
from derive.expression.base import Expr
from derive.model.model import Model
from derive.rules.properties import marks, unordered
from derive.rules.rule import Rule
from derive.rules.terms import rebuilt, tidy


def at_root(node: Expr, rule: Rule, model: Model) -> Iterator[Expr]:
    """Yield what the rule makes of this very node, leaving out what is no change or has no fitting shape."""
    if not isinstance(node, rule.heads):
        return
    try:
        for result in rule.rewrite(node, model):
            if result.shape == node.shape and (tidied := tidy(result)) != node:
                yield tidied
    except IllFormed:
        return


def rewrites(expr: Expr, rule: Rule, model: Model) -> Iterator[Expr]:
    """Yield each tidy expression that one use of the rule, at one place, gives."""
    seen = set()
    for result in _anywhere(tidy(expr), rule, model):
        if result not in seen:
            seen.add(result)
            yield result


def _anywhere(expr: Expr, rule: Rule, model: Model) -> Iterator[Expr]:
    if not rule.heads or not rule.marks <= marks(expr):
        return
    yield from at_root(expr, rule, model)
    for k, child in enumerate(expr.args):
        for result in _anywhere(child, rule, model):
            yield with_child(expr, k, result)


def at_each_place(expr: Expr, rule: Rule, model: Model, most: int | None = None) -> list[Expr]:
    """Return the rule used at each one place, and then at all. The order of terms makes no variant."""
    found = list(islice(rewrites(expr, rule, model), most))
    found += [rewrite_all(expr, rule, model)] if len(found) > 1 else []
    firsts: dict[Hashable, Expr] = {}
    for each in found:
        firsts.setdefault(unordered(each), each)
    return list(firsts.values())


def with_child(expr: Expr, position: int, child: Expr) -> Expr:
    return rebuilt(expr, (*expr.args[:position], child, *expr.args[position + 1 :]))


def rewrite_all(expr: Expr, rule: Rule, model: Model) -> Expr:
    """Use the rule at every outermost place where it applies, but never on what it has just made."""

    def rewritten(node: Expr) -> Expr:
        return next(at_root(node, rule, model), None) or node.map(rewritten)

    return tidy(rewritten(tidy(expr)))
