"""Naming the mistake behind a false line. One is named only if it really leads to that line."""

from dataclasses import dataclass
from functools import lru_cache

from derive.expression.base import Expr
from derive.expression.build import is_zero
from derive.expression.equation import Equation
from derive.expression.nodes import Expectation, Gradient, Inverse, Number, Transpose, Variance
from derive.expression.shapes import Index
from derive.mistakes.mistake import FAR_FETCHED, LIKELY, SPECIAL_CASE
from derive.model.model import Model
from derive.rules.apply import at_each_place
from derive.rules.entries import with_subscripts
from derive.rules.rule import Rule
from derive.rules.terms import split, tidy
from derive.steps.search.best_first import Attempts, Search, SearchResult
from verify.claims.spot_checks import WORK, SpotChecker
from verify.mistakes.conditions import SPECIAL, SYMMETRY, USUAL, MissingAssumption
from verify.mistakes.mends import Mistake, is_confirmed, worth_saying

MAX_REWRITES = 60  # of one side by one rule
MAX_NODES = 400  # in a line that is diagnosed
NOT_GIVEN = "This was not given, and it does not hold in general."


@dataclass(frozen=True)
class Diagnosis(Mistake):
    meant: Equation | None = None  # the line with the mistake undone


def diagnose(
    before: Expr, after: Expr, model: Model, distinct: frozenset[frozenset[Index]] = frozenset()
) -> Diagnosis | None:
    return (
        find_mistake(Equation(before, after, distinct), model).answer if before.shape == after.shape else None
    )


def find_mistake(link: Equation, model: Model) -> SearchResult[Diagnosis]:
    """A mistake explains a false link if committing it on the left, or undoing it on the right, mends it."""
    from derive.mistakes.book import MISTAKES  # read late, as a true claim needs none

    if sum(1 for side in link.sides for _ in side.walk()) > MAX_NODES:
        return SearchResult(None, "out of work")
    checker = SpotChecker()
    if checker.agrees(link, model):
        return SearchResult(None, "finished")

    def assumed(assumption: MissingAssumption, cost: float) -> Attempts[Diagnosis]:
        if met := assumption.met_by(link, model, checker):
            sentence = NOT_GIVEN if met.restates(link) else assumption.sentence
            yield Diagnosis(assumption.name, sentence, assumption.kind), cost

    def rewritten(rule: Rule, cost: float, undoing: bool) -> Attempts[Diagnosis]:
        is_mend = undoing or (rule.undo is not None and rule.undo.rewrite is rule.rewrite)
        for side in variants(link.right if undoing else link.left, rule, model):
            changed = Equation(*((link.left, side) if undoing else (side, link.right)), link.distinct)
            if is_confirmed(changed, model, checker):
                meant = worth_saying(changed.map(lambda each: with_subscripts(each, model)))
                yield Diagnosis(rule.name, rule.words, rule.hint, meant if is_mend else None), cost
            yield None

    search = Search[Diagnosis](WORK, checker.work)
    for assumptions, price in ((USUAL, LIKELY), (SPECIAL, SPECIAL_CASE)):
        for assumption in assumptions:
            search.plan(assumed(assumption, price), price)
    for rule in MISTAKES:
        if rule.undo is not None:
            search.plan(rewritten(rule.undo, rule.undo.cost, undoing=True), rule.undo.cost)
        cost = FAR_FETCHED + 1 if rule.zero_by_chance and is_zero(link.right) else rule.cost
        search.plan(rewritten(rule, cost, undoing=False), cost)
    return search.run()


def variants(expr: Expr, rule: Rule, model: Model) -> list[Expr]:
    """Return what the faulty rule makes of it, where a person might write that."""
    found = at_each_place(expr, rule, model, MAX_REWRITES)
    return [variant for variant in found if _oddities(variant) <= _oddities(tidy(expr))]


@lru_cache(maxsize=4096)
def _oddities(expr: Expr) -> int:
    """Count parts such as (2X)', (-X'X)^-1 and the gradient of 1."""
    match expr:
        case Transpose(operand) | Inverse(operand):
            odd = split(operand).coefficient != 1
        case Gradient(operand) | Expectation(operand) | Variance(operand):
            odd = isinstance(operand, Number)
        case _:
            odd = False
    return odd + sum(map(_oddities, expr.args))


def true_under(equation: Equation, model: Model, special: bool) -> str | Equation | None:
    """Return one more assumption under which a false claim holds. `special` allows cases such as β = 0."""
    checker, conditions = SpotChecker(), (*USUAL, *SPECIAL) if special else (*USUAL, SYMMETRY)
    met = next(filter(None, (each.met_by(equation, model, checker) for each in conditions)), None)
    return None if met is None or met.restates(equation) else met.assumption
