"""Equations that the author supposes, and the claims that rest on them."""

import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from typing import Literal

from derive.errors import NotationError
from derive.expression.base import Expr
from derive.expression.build import (
    HALF,
    add,
    gradient,
    inner,
    is_zero,
    minus,
    power,
    product,
    rational_value,
    sqrt,
)
from derive.expression.equation import Equation
from derive.expression.nodes import Entry, Identity, Inverse, Named, Transpose, Unit, Variable, Variance
from derive.expression.shapes import Position
from derive.expression.traverse import reach
from derive.model.model import SPHERICAL, Model, Y
from derive.model.quantities import quantities
from verify.algebra import conditions
from verify.algebra.consequences import follows_from
from verify.algebra.desk import Desk, Hypothesis
from verify.algebra.links import Link
from verify.algebra.marks import Mark
from verify.algebra.names import Names, Trial
from verify.algebra.substitution import Values, depends_on, key_of, substituted
from verify.claims.spot_checks import same_value
from verify.documents.statements import Statement
from verify.evaluation.survey import has_moment

UNDER_NULL = re.compile(
    r"\b(?:under|if|when|assuming|given)\b[^,.]{0,12}(?:\bh_?\{? ?[0₀]|\bnull\b)", re.IGNORECASE
)
_PROPERTY = re.compile(
    r"symmetric|idempotent|orthogonal|orthonormal|projection|diagonal|inverse of|commut", re.IGNORECASE
)
_PROVISO = re.compile(
    r"[ ,(]*(?:only |exactly |if and only )?(?:if|iff|when|whenever|provided|for|at)(?: that)?"
)
_FREE_TO_VARY = ("h_ij", "xbar", "R2", "r_xy")
_CENTRED = re.compile(r"(?:are|is|been|was|were) cent(?:e?r)ed")
_CONCLUDED = re.compile(
    r"(?:⇒|\b(?:so|hence|thus|therefore|then|get|gives|have|obtain)(?: that)?)[ ,:]*$", re.IGNORECASE
)
_SUPPOSED = "It is supposed, and not claimed."


def as_assumption(desk: Desk, link: Link, trial: Trial) -> Mark | None:
    """Take in what the document assumes of the errors, or of a matrix that it declared."""
    equation, names = trial.equation, desk.names
    own = equation is not None and any(node in desk.declared for node in reach(equation.left, equation.right))
    if not link.opens or not (own or trial.unknown) or link.says("goal", "denied"):
        return None
    line = None
    if _is_error_variance(names.value(link.left), names.model):
        line = f"assume Var(eps) = {link.right}"
    elif own and equation and not depends_on(Y, equation.left, equation.right):
        stated = link.says("requires", "suppose", "if") or _PROPERTY.search(link.statement.passage)
        line = f"given {link.text}" if stated else None
    if line is None:
        return None
    with suppress(NotationError):
        desk.names = names.changed(lambda context: context.with_line(line))
        return link.mark("hypothesis", "It is assumed from here on.", link.read(desk.names))
    return None


def _is_error_variance(expr: Expr | None, model: Model) -> bool:
    variance = Variance(quantities(model)("eps"))
    if expr is None or not has_moment(expr) or depends_on(quantities(model)("betahat"), expr):
        return False
    return not any(key_of(node) in ("H", "M") for node in expr.walk()) and same_value(expr, variance, model)


def as_hypothesis(desk: Desk, link: Link, trial: Trial) -> Mark | None:
    reach_of = _reach(desk, link, trial)
    if reach_of is None:
        return None
    hypothesis = _hypothesis(link.statement, reach_of, trial.equation, desk.names.model)
    desk.hypotheses.append(hypothesis)
    if (
        reach_of == "section"
        and not hypothesis.is_exact
        and trial.equation
        and not trial.equation.left.is_scalar
    ):
        doubt = "This is taken as given, but it is false in general, and no design that meets it was found."
        return link.mark("undecided", doubt, trial.equation)
    return link.mark("hypothesis", _SUPPOSED, trial.equation)


def _reach(desk: Desk, link: Link, trial: Trial) -> Literal["sentence", "section", "on mention"] | None:
    """Return how far this reaches as a hypothesis, or None if it is not one."""
    equation, model = trial.equation, desk.names.model
    if trial.status == "ill-formed" or not (link.opens or link.chain.opening is link.statement):
        return None
    if equation is None:
        if link.says("null") and re.search(r"beta|β|mu|μ", link.left):
            return "on mention"
        return "sentence" if link.opens and link.says("if", "suppose") else None
    sides = (equation.left, equation.right)
    if conditions.covers(desk, link, equation) and depends_on(Y, *sides):
        return None
    on_beta = depends_on(model.beta, *sides) and not depends_on(Y, *sides)
    if on_beta and link.says("null"):
        return "on mention"
    if not link.opens or _misstates(equation, model):
        return None
    left, statement = equation.left, link.statement
    is_setting = left not in (Y, model.X) and (
        isinstance(left, Variable) or key_of(left) in ("beta_j", "x_new", "beta_2")
    )
    is_special = key_of(left) in _FREE_TO_VARY and rational_value(equation.right) is not None
    is_centring = is_zero(equation.right) and not depends_on(Y, left) and _CENTRED.search(statement.passage)
    if (
        link.says("suppose")
        or (link.says("let") and is_setting)
        or (is_centring and model.structure == "simple")
    ):
        return "section"
    if link.says("if") or (link.says("for") and (is_setting or is_special or _is_on_design(equation, model))):
        return "sentence"
    if on_beta and is_setting and is_zero(equation.right) and link.is_whole:
        return "on mention"
    in_passing = (
        link.is_whole
        and not _CONCLUDED.search(statement.before)
        and (statement.role == "inline" or not statement.delimited)
    )
    is_free = is_setting and left != model.beta and key_of(left) not in ("beta_j", "beta_2")
    is_plain = sum(isinstance(node, Named | Variable) for node in equation.right.walk()) <= 1
    return "sentence" if in_passing and statement.before and ((is_free and is_plain) or is_special) else None


def _is_on_design(equation: Equation, model: Model) -> bool:
    """Whether it says that the design is orthogonal in some way."""
    values = _values_meeting(equation, model)
    return values is not None and model.X in values


def _misstates(equation: Equation, model: Model) -> bool:
    """Whether it gives a formula for what the model already fixes. "Given" does not excuse that."""
    left, right = equation.left, equation.right
    if has_moment(left):
        return not (_is_error_variance(left, model) and same_value(right, SPHERICAL, model))
    leaves = [node for node in right.walk() if isinstance(node, Named | Variable)]
    return (key_of(left) is not None or left == Y) and len(leaves) > 1


def _hypothesis(
    statement: Statement,
    reach_of: Literal["sentence", "section", "on mention"],
    equation: Equation | None,
    model: Model,
) -> Hypothesis:
    if equation is None:
        return Hypothesis(statement, reach_of)
    if _is_error_variance(equation.left, model):
        return Hypothesis(statement, reach_of, equation, covariance=SPHERICAL)
    return Hypothesis(statement, reach_of, equation, _values_meeting(equation, model))


def _values_meeting(equation: Equation, model: Model) -> Values | None:
    for values in _parametrisations(equation, model):
        met = substituted(equation, values)
        if same_value(met.left, met.right, model):
            return values
    return None


def _parametrisations(equation: Equation, model: Model) -> Iterator[Values]:
    """Yield substitutions that might turn every design into one that meets the hypothesis."""
    q, left, right = quantities(model), equation.left, equation.right
    gap = minus(left, right)
    if depends_on(Y, gap) or (gap.free_indices and not depends_on(model.beta, gap)):
        if isinstance(left, Variable) and left not in (Y, model.beta, model.X):
            yield {left: right}
    elif isinstance(left, Variable) and left not in (model.beta, model.X):
        yield {left: right}
    elif key_of(left) == "x_new":
        yield {left: right, model.new_row: add(model.new_row, product(Unit(q.slope), minus(right, left)))}
    elif depends_on(model.beta, gap) and gap.shape.cols == 1:
        lift = gradient(gap, model.beta)
        yield _with_coefficients(minus(model.beta, product(lift, Inverse(inner(lift, lift)), gap)), model)
    elif model.structure == "simple":
        yield _with_design(minus(q.X, product(q("xbar"), _ones(model), Transpose(Unit(q.slope)))), model)
    elif model.structure == "partitioned":
        second = q("X_2").definition.args[1]
        yield _with_design(minus(q.X, product(q("H_1"), q("X_2"), Transpose(second))), model)
    if gap.shape == Identity(model.columns).shape and not depends_on(Y, gap):
        orthonormal = product(q.X, Inverse(power(inner(q.X, q.X), HALF)))
        yield from (_with_design(design, model) for design in (orthonormal, product(sqrt(q.n), orthonormal)))


def _ones(model: Model) -> Expr:
    return quantities(model)("J").definition.args[0]


def _with_coefficients(beta: Expr, model: Model) -> Values:
    return {model.beta: beta, Y: add(product(model.X, beta), quantities(model)("eps"))}


def _with_design(design: Expr, model: Model) -> Values:
    return {model.X: design, Y: add(product(design, model.beta), quantities(model)("eps"))}


def global_null(statement: Statement, model: Model) -> Hypothesis:
    """Every slope is zero."""
    first = Position(0, model.columns)
    intercept_only = product(Unit(first), Entry(model.beta, first))
    return Hypothesis(
        statement,
        "on mention",
        Equation(model.beta, intercept_only),
        _with_coefficients(intercept_only, model),
    )


def under_hypothesis(desk: Desk, link: Link, trial: Trial) -> Mark | None:
    """Judge a claim that the model refutes, in just the designs that meet what is being supposed."""
    active = _in_force(desk, link) if trial.status == "refuted" else []
    if not active or trial.equation is None:
        return None
    names, equation = desk.names, trial.equation
    place = active[-1].statement.place
    remark = f"It holds under the hypothesis at {place}."
    there = _tried_under(names, equation, active)
    if there.holds:
        return replace(link.passed(there, names, remark), equation=equation, fact=None)
    premises = [h.equation for h in active if h.equation is not None and not h.is_exact]
    shown = (
        Equation(desk.shown.get(equation.left, equation.left), equation.right, equation.distinct),
        equation,
    )
    if premises and any(follows_from(each, premises, names.model) for each in shown):
        return link.mark("tested", f"{remark} That was tested on random designs, not proved.", equation)
    if there.is_false and all(h.is_exact for h in active):
        return None
    doubt = f"It is false in general, and could not be judged under the hypothesis at {place}."
    return link.mark("undecided", doubt, equation)


def tried_orthonormal(names: Names, statement: Statement, equation: Equation) -> Trial:
    model = names.model
    stated = Equation(inner(model.X, model.X), Identity(model.columns))
    return _tried_under(names, equation, [_hypothesis(statement, "sentence", stated, model)])


def _tried_under(names: Names, equation: Equation, active: list[Hypothesis]) -> Trial:
    model = names.model
    for hypothesis in reversed(active):
        if hypothesis.covariance is not None:
            model = replace(model, covariance=hypothesis.covariance)
        elif hypothesis.values is not None:
            equation = substituted(equation, hypothesis.values)
            covariance = substituted(Equation(model.covariance, model.covariance), hypothesis.values).left
            model = replace(model, covariance=covariance) if Y not in hypothesis.values else model
    return names.tried(equation, model)


def _in_force(desk: Desk, link: Link) -> list[Hypothesis]:
    statement, opening = link.statement, link.chain.opening
    active = [h for h in desk.hypotheses[-8:] if _reaches(h, statement) or _reaches(h, opening)]
    for later in [later for later in desk.rest_of_sentence(link.number) if later.signs][:1]:
        is_proviso = later.cues & {"if", "for"} and _PROVISO.fullmatch(later.passage)
        if not active and is_proviso and [sign for sign, _ in later.signs] == ["="]:
            with suppress(NotationError):
                stated = desk.names.equation(*(member.text for member in later.members))
                if not desk.names.tried(stated).holds:
                    active.append(_hypothesis(later, "sentence", stated, desk.names.model))
    words = f"{opening.passage} {opening.before} {statement.before} {statement.after}"
    if link.sign == "null" or UNDER_NULL.search(words):
        nulls = [h for h in desk.hypotheses if h.reach == "on mention"]
        stated_null = [h for h in nulls if h.statement is nulls[-1].statement]
        active += stated_null or [global_null(statement, desk.names.model)]
    return active


def _reaches(hypothesis: Hypothesis, statement: Statement) -> bool:
    start, here = hypothesis.statement.position, statement.position
    if hypothesis.reach == "on mention" or start.section != here.section:
        return False
    if hypothesis.reach == "section":
        return hypothesis.is_exact or here.paragraph <= start.paragraph + 1
    carries_on = re.match(r"then|in (?:that|this) case|so|hence|thus", statement.before, re.IGNORECASE)
    return start.sentence == here.sentence or (here.sentence == start.sentence + 1 and bool(carries_on))
