"""Steps for any claim that the kernel certifies, and for simplifying an expression."""

from derive.catalogue.library import Catalogue, built_in
from derive.expression.equation import Equation
from derive.kernel.certify import Certified, certify
from derive.model.model import Model
from derive.rules.terms import tidy
from derive.steps.derivation import Derivation, Detail, Step
from derive.steps.engine import Engine, RefusedStep, weakest
from derive.steps.lemmas import hypotheses, lemmas
from derive.steps.prover import KERNEL, Prover
from derive.steps.script import derive_entry, with_lemmas


def find_steps(
    equation: Equation,
    model: Model,
    detail: Detail = "brief",
    certified: Certified | None = None,
    catalogue: Catalogue | None = None,
) -> Derivation:
    """Raises RefusedStep if the kernel does not certify the claim."""
    verdict = certified or certify(equation, model)
    if not isinstance(verdict, Certified):
        raise RefusedStep(f"the claim has no steps, as it is not certified: {verdict.reason}")
    catalogue = catalogue or built_in()
    steps = _steps(equation, model, weakest(model, verdict), catalogue)
    derivation = Derivation(equation, model, steps, verdict.assumptions, verdict.givens)
    return with_lemmas(derivation, catalogue) if detail == "full" else derivation


def _steps(equation: Equation, model: Model, needed: Model, catalogue: Catalogue) -> tuple[Step, ...]:
    known = lemmas(needed, catalogue)
    itself = next((result for result in known if result.states(equation)), None)
    if itself is not None:
        if itself.home == model and set(itself.literal.sides) == {tidy(equation.left), tidy(equation.right)}:
            return derive_entry(itself.name, catalogue).steps
        known = known[: known.index(itself)]
    engine = Engine(model, needed, equation.distinct)
    try:
        Prover(needed, [*hypotheses(needed, equation.distinct), *known]).prove(equation, engine)
    except RefusedStep:  # the kernel proves the claim, but not some line on the way
        engine = Engine(model, needed, equation.distinct)
        engine.chain(equation.left, [(KERNEL, tidy(equation.right))], equation.right)
    return tuple(engine.steps)
