"""The last word on an equation that was not shown to hold, and that some reading would let off.

Those readings guess from the words nearby. So an excuse stands only on one of the grounds below, and any
other leaves the line to a person. A new reading therefore cannot pass a false line by default.
"""

import re
from dataclasses import replace
from math import isclose

from derive.expression.base import Expr
from derive.expression.build import inner
from derive.expression.equation import Equation
from derive.model.model import Model
from derive.model.quantities import quantities
from verify.algebra import asides, conditions, remarks
from verify.algebra.desk import Desk
from verify.algebra.links import Link
from verify.algebra.marks import Mark
from verify.algebra.names import Names, Trial
from verify.algebra.substitution import key_of
from verify.claims.comparison import Sides, compare
from verify.claims.spot_checks import WORK, probe, same_value
from verify.designs.sizes import floors_of
from verify.designs.trials import trial_designs
from verify.evaluation.errors import Budget, Undecidable
from verify.evaluation.numbers import as_ball, entries, vanishes
from verify.evaluation.scope import Scope
from verify.evaluation.survey import has_moment

ROUNDING = 0.01  # how far apart two figures for one number may be, beyond the last digit written


def vetted(desk: Desk, link: Link, trial: Trial, mark: Mark, names: Names) -> Mark:
    """Return the mark, or a doubt in its place. `names` are those from before the link was read."""
    if mark.holds or mark.is_false or mark.is_doubt or _has_grounds(desk, link, trial, mark, names):
        return mark
    if mark.status == "hypothesis":  # nothing may be passed on the strength of it either
        desk.hypotheses[-1] = replace(desk.hypotheses[-1], equation=None)
        doubt = "It is not true in general, and it is not plainly a case that some design meets."
    else:
        found = "It does not hold in the model" if trial.is_false else "It could not be judged"
        doubt = f"{found}, and this reading is only a guess: {mark.message[0].lower()}{mark.message[1:]}"
    return replace(mark, status="undecided", message=doubt, equation=trial.equation, fact=None)


def with_arithmetic_checked(desk: Desk, link: Link, mark: Mark) -> Mark:
    """Numbers from the data are taken on trust, but those of one chain must agree with each other."""
    if (
        mark.status != "aside"
        or link.sign != "="
        or not (link.chain.figure and asides.is_numeric(link.right))
    ):
        return mark
    before, after = desk.names.value(link.chain.figure), desk.names.value(link.right)
    if before is None or after is None:
        return mark
    first, second = probe([before, after], desk.names.model)
    if first is not None and second is not None and before.shape == after.shape:
        last_digit = 10.0 ** -max(map(len, re.findall(r"\.(\d+)", link.right)), default=0)
        pairs = zip(entries(as_ball(first)), entries(as_ball(second)), strict=True)
        if all(isclose(float(a), float(b), rel_tol=ROUNDING, abs_tol=last_digit / 2) for a, b in pairs):
            return mark
    return replace(
        mark, status="undecided", message="It differs from the number before it by more than rounding."
    )


def _has_grounds(desk: Desk, link: Link, trial: Trial, mark: Mark, names: Names) -> bool:
    match mark.status:
        case "condition":
            return True
        case "reason":
            return mark.equation is not None  # as it was read when it held
        case "definition":
            return _is_declared(desk, link, names)
        case "hypothesis":
            return _can_be_supposed(desk, link, names)
        case _:
            is_rightly_denied = trial.is_false and remarks.as_denied(desk, link, trial) is not None
            return is_rightly_denied or _gives_a_number(link, names)


def _is_declared(desk: Desk, link: Link, names: Names) -> bool:
    """Whether it says "let", leaves the model's names alone, or gives one its other standard meaning."""
    old, new = names.value(link.left), desk.names.value(link.left)
    if link.says("let") or (old is not None and old == new):
        return True
    is_own = names.context.is_new_name(link.left) if old is None else key_of(old) is None
    if is_own:
        return True
    model, q = names.model, quantities(names.model)
    objective = inner(q("eps"), q("eps"))  # as in RSS(beta) = ...
    is_variance = old is not None and key_of(old) == "MSE"
    meaning = conditions.most_likely_variance(model) if is_variance else objective
    return new is not None and same_value(new, meaning, model)


def _can_be_supposed(desk: Desk, link: Link, names: Names) -> bool:
    """Whether the model took it in, it is a hypothesis to be tested, or some data can meet it."""
    if desk.names is not names or link.says("null"):
        return True
    if desk.hypotheses[-1].is_exact:
        return link.says("if", "suppose", "let", "for")
    return link.says("if", "for") and _gives_a_number(link, names)  # "given" may cite it as a fact


def _gives_a_number(link: Link, names: Names) -> bool:
    """Whether it gives a number to a size, to what the data decide, or to a name that the model lacks."""
    numbers = [side for side in (link.left, link.right) if asides.is_numeric(side)]
    if len(numbers) != 1:
        return False
    other = link.left if numbers[0] == link.right else link.right
    value = names.value(other)
    if value is None:
        return "(" not in other and "[" not in other
    return asides.is_size(value) or (not has_moment(value) and _varies(value, names.model))


def _varies(expr: Expr, model: Model) -> bool:
    """Whether it differs between two designs of the same sizes, as SSE does and tr(H) does not."""
    itself = Equation(expr, expr)
    try:
        designs = [next(trial_designs(model, floors_of(model, itself), seed)) for seed in (0, 1)]
        first, second = (next(compare(itself, Scope(design, Budget(WORK)), 1)) for design in designs)
    except (Undecidable, StopIteration):
        return False
    if not (isinstance(first, Sides) and isinstance(second, Sides)):
        return False
    return designs[0].letters == designs[1].letters and not vanishes(first.left - second.left)
