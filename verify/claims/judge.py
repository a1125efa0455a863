"""The verdict on one equation, from the kernel and the evaluator together."""

from derive.expression.equation import Equation
from derive.kernel.certify import holds
from derive.model.model import Model
from verify.claims.comparison import Sides, compare, require_evaluable
from verify.claims.verdicts import Disagreement, IllFormed, Proved, Refuted, Tested, Undecided, Verdict
from verify.designs.sizes import floors_of
from verify.designs.trials import trial_designs
from verify.evaluation.errors import Budget, OutOfWork, Undecidable, Undefined
from verify.evaluation.scope import Scope

WORK = 400_000
ENOUGH_DESIGNS = 6  # for `tested` or `ill-formed`
PLACES_TO_CONFIRM, PLACES_TO_TEST = 2, 12


def judge(equation: Equation, model: Model, seed: int = 0) -> Verdict:
    """A proof needs one design to agree. Without a proof, every design must."""
    try:
        require_evaluable(equation)
    except Undecidable as limit:
        return Undecided(str(limit))
    certified = holds(equation, model)
    verdict = on_designs(equation, model, seed, confirming=certified)
    if certified and isinstance(verdict, Refuted):
        raise Disagreement(
            f"bug in olsproof: the kernel certifies what the evaluator refutes\n{equation}\n{model}"
        )
    return Proved(equation, model) if certified and isinstance(verdict, Tested) else verdict


def on_designs(
    equation: Equation, model: Model, seed: int = 0, confirming: bool = False
) -> Tested | Refuted | IllFormed | Undecided:
    """Return the evaluator's own verdict. If `confirming`, the first design that agrees is enough."""
    budget, tried, agreed, typical = Budget(WORK), 0, 0, 0
    failures: list[Undefined] = []
    try:
        for design in trial_designs(model, floors_of(model, equation), seed):
            defined = False
            limit = PLACES_TO_CONFIRM if confirming and not tried else PLACES_TO_TEST
            for outcome in compare(equation, Scope(design, budget), limit):
                if not isinstance(outcome, Sides):
                    failures.append(outcome)
                elif outcome.equal:
                    defined = True
                else:
                    return Refuted(equation, outcome, seed)
            if defined and confirming:
                return Tested(1)
            tried, agreed = tried + 1, agreed + defined
            typical += not design.special and (defined or not agreed)
    except OutOfWork as limit_reached:
        if min(agreed, typical) < ENOUGH_DESIGNS:
            return Undecided(str(limit_reached))
    except Undecidable as obstacle:
        return Undecided(str(obstacle))
    if typical < ENOUGH_DESIGNS:
        return Undecided(
            "too few designs were found that meet the hypotheses" if model.givens or not tried else _RARE
        )
    if agreed:
        return Tested(agreed) if agreed >= ENOUGH_DESIGNS else Undecided(_RARE)
    if failures and all(failure.singular for failure in failures):
        return IllFormed.at(failures[0].culprit)
    return Undecided(_RARE)


_RARE = "a side had no value on most of the designs tried"
