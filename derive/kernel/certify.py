"""The kernel's one question: are these two expressions equal, and under which assumptions?"""

from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from itertools import combinations, product

from derive.expression.base import Expr
from derive.expression.equation import Equation
from derive.expression.nodes import Entry, Inverse, Quotient, Rank, Variable
from derive.expression.shapes import Index, P, Position
from derive.expression.traverse import reach
from derive.kernel.blocks import LARGEST_SPLIT
from derive.kernel.facts import Facts
from derive.kernel.limits import ATOMS, WORK, GiveUp, OutOfAtoms, OutOfWork
from derive.kernel.scalars import Field
from derive.kernel.translate import Scope, Translator
from derive.model.assumptions import Assumption
from derive.model.model import LAMBDA, Model

MOST_INDICES = 4

Start = Callable[[int], Facts]  # a fresh state, with room for that many atoms
Case = dict[Index, Index | Position]  # each free index, and the index or fixed place that stands for it


@dataclass(frozen=True)
class Certified:
    """Equal for every size and design that meets the assumptions, wherever both sides are defined."""

    assumptions: frozenset[Assumption]
    givens: tuple[Equation, ...] = ()


@dataclass(frozen=True)
class Uncertified:
    """No proof was found, which does not make the equation false."""

    reason: str
    out_of_work: bool = False


def holds(equation: Equation, model: Model, work: int = WORK) -> bool:
    return isinstance(_attempt(equation, model, work), Certified)


def certify(equation: Equation, model: Model) -> Certified | Uncertified:
    """Prove the equation, doing without the intercept and each hypothesis if that is possible.

    >>> from derive.expression.build import product
    >>> from derive.model.quantities import ONES, quantities
    >>> H = quantities(Model())("H")
    >>> sorted(certify(Equation(product(H, ONES), ONES), Model()).assumptions)
    ['full rank', 'intercept']
    """
    weaker = replace(model, intercept=False) if model.columns == P else model
    result = _attempt(equation, weaker)
    if isinstance(result, Certified):
        model = weaker
    elif weaker != model and not result.out_of_work:
        result = _attempt(equation, model)
    if isinstance(result, Uncertified):
        return result
    for given in model.givens:
        fewer = replace(model, givens=tuple(other for other in model.givens if other != given))
        if isinstance(without := _attempt(equation, fewer), Certified):
            model, result = fewer, without
    nodes, needed = _nodes(equation, model), set(result.assumptions)
    if model.intercept and any(_needs_intercept(node, model) for node in nodes):
        needed.add("intercept")
    if any(_needs_full_rank(node, model) for node in nodes):
        needed.add("full rank")
    return Certified(frozenset(needed), model.givens)


def _nodes(equation: Equation, model: Model) -> list[Expr]:
    sides = [side for each in (equation, *model.givens) for side in each.sides]
    return list(reach(*sides, model.covariance))


def _attempt(equation: Equation, model: Model, work: int = WORK) -> Certified | Uncertified:
    """Try one model. The assumptions returned are only those about the errors."""
    nodes = _nodes(equation, model)
    try:
        used = _by_cases(equation, lambda atoms: Facts(model, nodes, Field(atoms, work)))
    except RecursionError:
        return Uncertified("the proof is nested too deeply", out_of_work=True)
    except GiveUp as error:
        return Uncertified(str(error), isinstance(error, OutOfWork))
    if used is None:
        return Uncertified("the two sides have different normal forms")
    return Certified(frozenset(used))


def _needs_intercept(node: Expr, model: Model) -> bool:
    """Where the columns are listed the intercept cannot be dropped, so see whether its column is touched."""
    slope_only = isinstance(node, Entry) and isinstance(node.col, Position) and node.col.number > 0
    return model.columns == P or node == model.new_row or (model.X in node.args and not slope_only)


def _needs_full_rank(node: Expr, model: Model) -> bool:
    divides_by_x = isinstance(node, Quotient) and model.structure == "simple"
    if not (divides_by_x or isinstance(node, Inverse | Rank)):
        return False
    inside = set(reach(node.args[-1]))
    return model.X in inside and LAMBDA not in inside


def _by_cases(equation: Equation, start: Start) -> set[Assumption] | None:
    """Try once for any values of the free indices, and then once for each way that they can coincide."""
    indices = equation.free_indices
    listed = any(_is_listed(index) for index in indices)
    if not listed:
        used = _prove(equation, start, dict(zip(indices, indices, strict=True)), equation.distinct)
        if used is not None or len({index.size for index in indices}) == len(indices):
            return used
    if len(indices) > MOST_INDICES:
        raise OutOfWork(f"it has more than {MOST_INDICES} free indices")
    used = set()
    for case in _cases(indices):
        if all(len({case.get(index, index) for index in pair}) == len(pair) for pair in equation.distinct):
            leaders = [place for place in dict.fromkeys(case.values()) if isinstance(place, Index)]
            part = _prove(equation, start, case, frozenset(map(frozenset, combinations(leaders, 2))))
            if part is None:
                return None
            used |= part
    return used


def _is_listed(index: Index) -> bool:
    return bool(index.size.is_Integer and index.size <= LARGEST_SPLIT)


def _cases(indices: Sequence[Index]) -> Iterator[Case]:
    def choices(at: int, index: Index) -> Sequence[Index | Position]:
        if _is_listed(index):
            return [Position(number, index.size) for number in range(index.size)]
        return [other for other in indices[: at + 1] if other.size == index.size]

    for places in product(*(choices(at, index) for at, index in enumerate(indices))):
        case = dict(zip(indices, places, strict=True))
        if all(isinstance(place, Position) or case[place] == place for place in places):
            yield case


def _prove(
    equation: Equation, start: Start, case: Case, distinct: frozenset[frozenset[Index]]
) -> set[Assumption] | None:
    for capacity in ATOMS[:-1]:
        with suppress(OutOfAtoms):
            return _compare(equation, start(capacity), case, distinct)
    return _compare(equation, start(ATOMS[-1]), case, distinct)


def _compare(
    equation: Equation, facts: Facts, case: Case, distinct: frozenset[frozenset[Index]]
) -> set[Assumption] | None:
    translator, algebra = Translator(facts), facts.algebra
    units = {index: algebra.new_unit(index.size) for index, place in case.items() if index == place}
    for first, second in combinations(units, 2):
        if {first, second} in distinct and first.size == second.size:
            algebra.set_inner_product(units[first], units[second], algebra.field.zero)
    for index, place in case.items():
        units[index] = facts.blocks.position(place) if isinstance(place, Position) else units[place]
    scope = Scope(units)
    for given in facts.model.givens:
        _assume(given, translator, scope, distinct)
    difference = translator.form(equation.left, scope) - translator.form(equation.right, scope)
    if difference.terms:
        difference = algebra.rebuilt(difference)
    return translator.used if all(map(algebra.field.is_zero, difference.terms.values())) else None


def _assume(
    given: Equation, translator: Translator, scope: Scope, distinct: frozenset[frozenset[Index]]
) -> None:
    """State a hypothesis. One with free indices is stated at the claim's own indices of those names."""
    if not (set(given.free_indices) <= set(scope.units) and given.distinct <= distinct):
        return
    if given.distinct and len({scope.units[index] for index in given.free_indices}) < len(given.free_indices):
        return
    value = translator.form(given.right, scope)
    if (
        isinstance(given.left, Variable)
        and not given.free_indices
        and translator.facts.define(given.left, value)
    ):
        return
    blocks = translator.blocks
    for cell in (cell for row in blocks.cut(translator.form(given.left, scope) - value) for cell in row):
        # From c A = 0 it does not follow that A = 0, so one coefficient must be safe to divide by.
        if set(cell.terms) == {""} or any(value.is_never_zero for value in cell.terms.values()):
            blocks.algebra.relate(cell.terms)
