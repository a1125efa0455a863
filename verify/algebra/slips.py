"""Marking a false link: as a slip with its explanation, or as following from an earlier one."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace

from derive.errors import NotationError
from derive.expression.base import Expr
from derive.expression.build import zero
from derive.expression.equation import Equation
from derive.model.quantities import quantities
from derive.notation.naming.vocabulary import NOTATION_LINES
from verify.algebra import conditions
from verify.algebra.consequences import follows_from
from verify.algebra.desk import Belief, Desk
from verify.algebra.links import Link
from verify.algebra.marks import Mark, Witness
from verify.algebra.names import Names, Trial
from verify.algebra.substitution import Values, substituted
from verify.claims.spot_checks import SpotChecker, same_value
from verify.claims.verdicts import Refuted
from verify.documents.excerpt import Place
from verify.mistakes.diagnosis import Diagnosis, diagnose
from verify.mistakes.mends import is_confirmed
from verify.mistakes.misshapen import diagnose_text

REMEMBERED = 5  # beliefs that a line is tried against


def conventions_that_mend(names: Names, link: Link) -> list[str]:
    """Return the conventions which, switched, would make the link hold."""
    notation, found = names.context.notation, []
    for flag, line in NOTATION_LINES.items():
        with suppress(NotationError):
            other = link.read(names.written_in(replace(notation, **{flag: not getattr(notation, flag)})))
            if is_confirmed(other, names.model, SpotChecker()):
                found.append(f"without `{line}`" if getattr(notation, flag) else f"under `{line}`")
    return found


def as_false(desk: Desk, link: Link, trial: Trial, names: Names) -> Mark:
    if link.chain.before_clash is not None:
        return _after_a_clash(link, trial, names)
    if (
        trial.status == "refuted"
        and trial.equation
        and (slip := inherited(desk, link, trial.equation, names))
    ):
        return following(link, trial.equation, slip)
    if (
        trial.status == "ill-formed"
        and desk.last_clash
        and link.opens
        and (link.says("so") or conditions.covers(desk, link))
    ):
        message = f"{trial.message} It is drawn from {desk.last_clash}, which has the same fault."
        return link.mark("ill-formed", message, trial.equation, follows=desk.last_clash)
    return _slip(desk, link, trial, names)


def following(link: Link, equation: Equation | None, slip: Place) -> Mark:
    return link.mark(
        "follow-through", f"It follows correctly from {slip}, which is wrong.", equation, follows=slip
    )


def inherited(desk: Desk, link: Link, equation: Equation, names: Names) -> Place | None:
    """Return the earlier slip that a false equation follows from."""
    beliefs = [b for b in desk.beliefs if link.opens or b.slip != link.chain.slip][-REMEMBERED:]
    equations = [belief.equation for belief in beliefs]
    if conditions.covers(desk, link):
        estimated: Values = {names.model.beta: quantities(names.model)("betahat")}
        equation, *equations = (substituted(each, estimated) for each in (equation, *equations))
    for belief, premise in zip(reversed(beliefs), reversed(equations), strict=True):
        if follows_from(equation, [premise], names.model):
            return belief.slip
    return beliefs[-1].slip if len(beliefs) > 1 and follows_from(equation, equations, names.model) else None


def _after_a_clash(link: Link, trial: Trial, names: Names) -> Mark:
    """Nothing equals an ill-formed member, so the next is compared with the last one that had a meaning."""
    slip, before = link.chain.slip, link.chain.before_clash
    if before and replace(link, left=before).tried(names).holds:
        message = (
            f"This is right again, but it cannot follow from {slip}, which is ill-formed: two slips cancel."
        )
        return link.mark("ill-formed", message)
    return link.mark(
        "ill-formed", f"It goes on from {slip}, which is ill-formed.", trial.equation, follows=slip
    )


def _slip(desk: Desk, link: Link, trial: Trial, names: Names) -> Mark:
    equation, sentences = trial.equation, [trial.message]
    if trial.status == "refuted" and equation is not None and conditions.covers(desk, link, equation):
        trial = conditions.tried_at_solution(desk, trial)
        sentences = ["It does not hold where the gradient is zero."]
    diagnosis = _diagnosis(link, trial, names)
    if diagnosis:
        sentences.insert(0, diagnosis.sentence)
    heads = link.chain.members[:1] if link.chain.slip else []
    if equation and any(same_value(head, equation.right, names.model) for head in heads):
        sentences.append(f"It undoes the slip at {link.chain.slip}, so the result is right by accident.")
    sentences += [f"It would hold {convention}." for convention in conventions_that_mend(names, link)]
    counterexample = Witness.of(trial.verdict.counterexample) if isinstance(trial.verdict, Refuted) else None
    return link.mark(
        trial.status, " ".join(sentences), equation, diagnosis=diagnosis, counterexample=counterexample
    )


def _diagnosis(link: Link, trial: Trial, names: Names) -> Diagnosis | None:
    if trial.status == "refuted" and (equation := trial.equation):
        return diagnose(equation.left, equation.right, names.model, equation.distinct)
    before = names.value(link.left)

    def members(text: str) -> Sequence[Expr]:
        if before is not None:
            return [names.equation(link.left, text).right]
        left, _, right = text.partition(" = ")
        equation = names.equation(left, right)
        return [equation.left, equation.right]

    return diagnose_text(link.text if before is None else link.right, members, names.model, before)


def carried(desk: Desk, link: Link, mark: Mark) -> Mark:
    """A newly named solution that is wrong only because its gradient was is follow-through."""
    if mark.status != "refuted" or mark.equation is None:
        return mark
    slip = inherited(desk, link, Equation(desk.names.model.beta, mark.equation.right), desk.names)
    return following(link, mark.equation, slip) if slip else mark


def remember(desk: Desk, link: Link, mark: Mark) -> None:
    """Note what the author now takes to be true, rightly or wrongly."""
    chain, equation, beliefs = link.chain, mark.equation, desk.beliefs
    if mark.holds or mark.is_false:
        desk.last_clash = chain.slip if mark.status == "ill-formed" else None
    if equation is None or not (mark.holds or mark.is_false or mark.status == "condition"):
        return
    head = chain.members[0] if chain.members else equation.left
    if head.shape != equation.right.shape:
        return
    if chain.slip is None:
        desk.shown[head] = equation.right
        return
    if beliefs and not link.opens and beliefs[-1].is_passing and beliefs[-1].slip == chain.slip:
        beliefs.pop()
    if (mark.status == "refuted" and not link.opens) or chain.at_solution:
        beliefs.append(Belief(equation, chain.slip))
    if not (chain.has_gradient and chain.at_solution):
        head = zero(head.shape) if chain.has_gradient else head  # the gradient is about to be set to it
        beliefs.append(Belief(Equation(head, equation.right, equation.distinct), chain.slip, mark.holds))
