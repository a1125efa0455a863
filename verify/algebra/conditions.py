"""Setting a gradient to zero. In the equations that solve it, beta stands for its solution."""

import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from functools import lru_cache

from derive.errors import NotationError
from derive.expression.base import Expr
from derive.expression.build import gradient, inner, is_zero, minus, product, sqrt, zero
from derive.expression.equation import Equation
from derive.expression.nodes import At, Gradient, Inverse, Named, Quotient, Variable
from derive.model.model import SIGMA, Model, Y
from derive.model.quantities import quantities
from verify.algebra.desk import Desk
from verify.algebra.links import Link
from verify.algebra.marks import Mark
from verify.algebra.names import Names, Trial
from verify.algebra.substitution import Values, depends_on, key_of, substituted
from verify.claims.spot_checks import same_value
from verify.documents.cues import cues_in
from verify.evaluation.survey import has_moment

OPTIMUM = re.compile(
    r"(?<![A-Za-z])(?:arg\W{0,3})?(?:min|max)(?![A-Za-z])\}*(?:\\limits)?\s*(?:_\s*(?:\{(?:[^{}]|\{[^{}]*\})*\}|\\?\w+))?"
)
DERIVATIVE = re.compile(
    r"\\partial|∂|\\nabla|∇|\b(?:grad|nabla)|\bd.*/\s*d|\\d?frac\s*\{\s*(?:\\mathrm\{d\}|d)"
)
_BY_ESTIMATE = re.compile(
    r"(?:(?:/|\}\s*\{)[\s(]*(?:\\partial|∂|d)|(?:\\nabla|∇)_)(?:[\s{]|\\(?:mathbf|boldsymbol|bm))*"
    r"(?:\\(?:wide)?hat|β\u0302|b(?:eta)?_?hat|b(?![a-z]))"
)
ESTIMATE_NAME = re.compile(r"(?:beta(?:hat|tilde|star)|bhat|b)(?:_|$)|beta_[A-Za-z]{2,}|beta_[A-Z]")
_CALCULUS = re.compile(
    r"deriv|gradient|differentiat|normal equation|first[- ]order|\bfoc|minimi|maximi", re.IGNORECASE
)
_SOLVING = re.compile(r"solution|solv|minimi|maximi", re.IGNORECASE)
_OF_THE_FIT = ("eps", "eps_i", "e", "e_i", "yhat", "yhat_i", "H", "M", "SSE", "SSR", "MSE", "R2")
_COEFFICIENTS = ("betahat", "beta_j", "betahat_j")


def tried_as_derivative(desk: Desk, link: Link) -> Trial:
    """Judge a link. In a chain that differentiates SSE, or by the estimate, the estimate is free to vary."""
    chain = link.chain
    if not chain.varies_estimate:
        trial = link.tried(desk.names)
        if not DERIVATIVE.search(link.text) or not (
            _BY_ESTIMATE.search(link.text) or _differentiates_the_fit(trial)
        ):
            return trial
    free = _with_free_estimate(desk.names, link)
    if free.equation is None and not free.is_false:
        return link.tried(desk.names)
    chain.varies_estimate = True
    return free


def _differentiates_the_fit(trial: Trial) -> bool:
    gradients = _gradients(trial.equation) if trial.equation else []
    return any(not depends_on(found.variable, found.body) for found in gradients)


def _with_free_estimate(names: Names, link: Link) -> Trial:
    model = names.model
    try:
        spellings = [name for name in ("betahat", "b") if key_of(names.expression(name)) == "betahat"]
        for name in spellings:
            names = names.defined(name, model.beta)
        equation = link.read(names)
    except NotationError as error:
        return Trial(error=error)
    return names.tried(substituted(equation, {quantities(model)("betahat"): model.beta}))


def _gradients(equation: Equation) -> list[Gradient]:
    """Return the first derivatives of scalars that are a whole side."""
    sides = (side.body if isinstance(side, At) else side for side in (equation.left, equation.right))
    found = (side for side in sides if isinstance(side, Gradient) and side.body.is_scalar)
    return [side for side in found if not isinstance(side.body, Gradient)]


def notice(desk: Desk, link: Link, trial: Trial) -> None:
    """Keep track of gradients, and of the moment when one is set to zero."""
    optimum, chain, equation = desk.optimum, link.chain, trial.equation
    gradients = _gradients(equation) if equation else _gradients_in(desk.names, link)
    is_lost = link.opens and bool(DERIVATIVE.search(link.left)) and desk.names.value(link.left) is None
    if gradients or is_lost:
        optimum.gradients += gradients
        optimum.is_lost = is_lost
        optimum.stage, optimum.isolated, chain.has_gradient = "differentiated", {}, True
    if equation is not None and has_moment(equation.left, equation.right):
        optimum.stage = "solved" if optimum.stage == "set to zero" else optimum.stage
    elif chain.has_gradient:
        if link.sign == "set" or (equation is not None and _has_zero(equation)):
            optimum.stage, chain.at_solution = "set to zero", True
    elif link.opens and _sets_to_zero(desk, link, equation):
        optimum.stage, optimum.isolated = "set to zero", {}


def _gradients_in(names: Names, link: Link) -> list[Gradient]:
    left = names.value(link.left) if DERIVATIVE.search(link.left) else None
    return [] if left is None else _gradients(Equation(left, left))


def _has_zero(equation: Equation) -> bool:
    return is_zero(equation.left) or is_zero(equation.right)


def _sets_to_zero(desk: Desk, link: Link, equation: Equation | None) -> bool:
    stage, passage = desk.optimum.stage, link.statement.passage
    if stage == "differentiated":
        ends = (desk.names.value(link.statement.members[end].text) for end in (0, -1))
        zeroed = link.sign == "set" or any(end is not None and is_zero(end) for end in ends)
        solved = equation is not None and equation.left == desk.names.model.beta
        return bool(
            zeroed or solved or link.says("so") or "zero" in cues_in(passage) or _SOLVING.search(passage)
        )
    if (
        equation is not None
        and equation.left == desk.names.model.beta
        and re.search("m(?:in|ax)imi", passage)
    ):
        return True
    in_beta = equation is not None and depends_on(desk.names.model.beta, equation.left, equation.right)
    return (
        stage != "set to zero" and in_beta and bool(_CALCULUS.search(passage)) and "zero" in cues_in(passage)
    )


def note_progress(desk: Desk, link: Link, equation: Equation | None) -> None:
    """End the condition once the coefficients have been solved for."""
    optimum, beta = desk.optimum, desk.names.model.beta
    if optimum.stage != "set to zero" or equation is None or link.statement.role == "note":
        return
    optimum.last = link.statement
    head = link.chain.members[0] if link.chain.members else equation.left
    if (
        head == beta
        or key_of(head) in _COEFFICIENTS
        or (isinstance(head, Named) and ESTIMATE_NAME.match(head.name))
    ):
        optimum.isolated[head] = not depends_on(beta, equation.right)
        link.chain.at_solution = True
        if any(optimum.isolated.values()) and (head.shape == beta.shape or len(optimum.isolated) > 1):
            optimum.stage = "solved"


def covers(desk: Desk, link: Link, equation: Equation | None = None) -> bool:
    """Whether the link is one of the equations that solve a condition."""
    optimum = desk.optimum
    if equation is not None and not link.chain.has_gradient and _is_about_the_fit(desk, equation):
        return False
    if link.chain.at_solution or link.chain.has_gradient:
        return link.chain.at_solution
    if optimum.stage == "solved" and optimum.last is not None:
        adjacent = optimum.last is desk.statements[link.number - 1]
        return (
            adjacent
            and optimum.last.position.sentence == link.statement.position.sentence
            and _solves(desk, link)
        )
    return optimum.stage == "set to zero"


def _is_about_the_fit(desk: Desk, equation: Equation) -> bool:
    """Whether it speaks of things that come after the solution, such as residuals or a variance."""
    by_sigma = any(found.variable == SIGMA for found in desk.optimum.gradients)
    keys = {key_of(node) for side in (equation.left, equation.right) for node in side.walk()}
    return has_moment(equation.left, equation.right) or (not by_sigma and not keys.isdisjoint(_OF_THE_FIT))


def _solves(desk: Desk, link: Link) -> bool:
    left = desk.names.value(link.left)
    return link.says("arrow") or (left is not None and key_of(left) == "beta_j")


def leads_to(desk: Desk, link: Link) -> bool:
    """Whether an estimate that gets its name here is offered as the solution."""
    passage = link.statement.passage
    offered = link.says("so") or not passage.strip(" ,") or bool(_SOLVING.search(passage))
    return covers(desk, link) and offered and not link.says("let") and link.sign == "="


def as_consequence(desk: Desk, link: Link, trial: Trial) -> Mark | None:
    """Judge at the solution a link that is no identity."""
    equation, names = trial.equation, desk.names
    if equation is None or not covers(desk, link, equation):
        return None
    sets_zero = link.chain.has_gradient and _has_zero(equation)
    solutions = list(_solutions(desk))
    for values in solutions:
        for meaning in (values, {**values, **_estimates(values, names.model)}):
            at_solution = names.tried(substituted(equation, meaning))
            if at_solution.holds and at_solution.equation:
                _adopt(desk, link, equation, {} if meaning is values else values)
                fact = link.fact(at_solution.equation, names, premise=_has_zero(equation))
                if sets_zero:
                    return link.mark("condition", "The gradient is set to zero.", equation, fact=fact)
                mark = link.passed(at_solution, names, "It holds where the gradient is zero.")
                return replace(mark, equation=equation, fact=fact)
    if sets_zero and (link.chain.slip or not solutions):
        return link.mark("condition", "The gradient is set to zero.", equation, follows=link.chain.slip)
    if not solutions or desk.optimum.is_lost:
        return link.mark("undecided", "The point where the gradient is zero could not be found.", equation)
    return None


def is_gradient_at_solution(desk: Desk, equation: Equation) -> bool:
    """Whether a true equation is the last gradient set to zero, with an estimate put for beta."""
    optimum, model = desk.optimum, desk.names.model
    if optimum.stage != "set to zero" or not optimum.gradients or not is_zero(equation.right):
        return False
    named = (
        node for node in equation.left.walk() if isinstance(node, Named) and node.shape == model.beta.shape
    )
    in_beta = substituted(equation, dict.fromkeys(named, model.beta), inside_names=False)
    return same_value(in_beta.left, optimum.gradients[-1], model)


def _adopt(desk: Desk, link: Link, equation: Equation, values: Values) -> None:
    """Once the author has called the solution betahat, it keeps that meaning."""
    beta = desk.names.model.beta
    if key_of(equation.left) == "betahat" and beta in values and not depends_on(beta, equation.right):
        desk.names = desk.names.defined("betahat", link.right)
    if key_of(equation.left) == "MSE" and SIGMA in values:
        desk.names = desk.names.defined(link.left, most_likely_variance(desk.names.model))


def _estimates(values: Values, model: Model) -> Values:
    """Return what the hatted letters mean, if they name the solution and not the usual estimates."""
    q = quantities(model)
    named: dict[Expr, Expr] = {q("betahat"): values[model.beta]} if model.beta in values else {}
    return named | ({q("MSE"): product(values[SIGMA], values[SIGMA])} if SIGMA in values else {})


def solution(desk: Desk) -> Expr | None:
    beta = desk.names.model.beta
    return next((values[beta] for values in _solutions(desk) if beta in values), None)


def _solutions(desk: Desk) -> Iterator[Values]:
    model, optimum = desk.names.model, desk.optimum
    by_sigma = [found for found in optimum.gradients if found.variable == SIGMA]
    roots = (_root(found.body, found.variable, model) for found in reversed(optimum.gradients[-6:]))
    values = next(filter(None, roots), None)
    if values is None and not (by_sigma and optimum.objective is None):
        errors = quantities(model)("eps")
        values = _root(optimum.objective or inner(errors, errors), model.beta, model)
    if values:
        yield values
    if by_sigma:
        yield from _variance_roots(by_sigma[-1], model)


@lru_cache(maxsize=256)
def _root(objective: Expr, variable: Variable, model: Model) -> Values | None:
    """Return where a quadratic objective is flat, or None if it is not one."""
    if (
        variable == SIGMA
        or variable.shape.cols != 1
        or not (depends_on(Y, objective) or variable != model.beta)
    ):
        return None
    slope, origin = gradient(objective, variable), zero(variable.shape)
    newton = minus(origin, product(Inverse(gradient(slope, variable)), At(slope, variable, origin)))
    usual = [quantities(model)("betahat")] if variable == model.beta else []
    for point in (*usual, newton):
        if same_value(At(slope, variable, point), origin, model):
            return {variable: point}
    return None


def most_likely_variance(model: Model) -> Expr:
    q = quantities(model)
    return Quotient(q("SSE"), q.n)


def _variance_roots(slope: Gradient, model: Model) -> Iterator[Values]:
    q = quantities(model)
    candidates: list[Values] = [
        {SIGMA: sqrt(Quotient(inner(q("eps"), q("eps")), q.n))},
        {SIGMA: sqrt(most_likely_variance(model)), model.beta: q("betahat")},
    ]
    for values in candidates:
        with suppress(NotationError):
            there = substituted(Equation(slope, zero(slope.shape)), values)
            if same_value(there.left, there.right, model):
                yield values


def naming_the_solution(desk: Desk, link: Link, trial: Trial) -> Trial:
    """Let a new name such as betahat_R, met while solving, stand for the solution."""
    name = trial.unknown
    if (
        name is None
        or not ESTIMATE_NAME.match(name)
        or not covers(desk, link)
        or not (point := solution(desk))
    ):
        return trial
    ahead = (
        later.members[-1].text for later in desk.statements[link.number : link.number + 10] if later.signs
    )
    spelt_out = (
        value
        for value in map(desk.names.value, ahead)
        if value and same_value(value, point, desk.names.model)
    )
    desk.names = desk.names.defined(name, next(spelt_out, point))
    return link.tried(desk.names)


def tried_at_solution(desk: Desk, trial: Trial) -> Trial:
    """Return the trial at the solution, so that a counterexample is one there too."""
    values = next(_solutions(desk), None)
    if values is None or trial.equation is None:
        return trial
    there = desk.names.tried(substituted(trial.equation, values))
    return there if there.is_false else trial


def notice_objective(desk: Desk, text: str) -> None:
    """Remember what `min` or `argmin` is taken of."""
    found = OPTIMUM.search(text)
    objective = desk.names.value(text[found.end() :]) if found else None
    if objective is not None and objective.is_scalar and depends_on(desk.names.model.beta, objective):
        desk.optimum.objective = objective
