"""`prove`: a worked proof or a counterexample for any equation."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any

from derive.errors import IllFormed, NotationError
from derive.expression.base import Expr
from derive.expression.equation import Equation
from derive.model.hypotheses import united
from derive.notation.candidates import Written
from derive.notation.context import Context
from derive.notation.errors import NotAnEquation, OverLimit
from derive.notation.reader import read_chain, read_member, split_chain
from derive.steps.derivation import DETAILS, Derivation, Detail, Step
from olsproof.document.model import Document
from olsproof.errors import require_choice
from olsproof.result import Result, Status
from verify.claims import verdicts
from verify.claims.judge import judge
from verify.claims.letters import context_with_letters, require_fixed, require_general, with_letters
from verify.claims.readings import Chooser

if TYPE_CHECKING:
    from derive.catalogue.library import Catalogue
    from olsproof.symbolic.claim import SymPyClaim
    from verify.claims.counterexample import Counterexample
    from verify.marking.claim import Claim
    from verify.marking.departures import Departure
    from verify.mistakes.advice import Advice

MAX_LINKS = 50
WORST_FIRST = ("refuted", "ill-formed"), ("undecided",), ("tested",), ("proved",)
STATUSES = {
    "proved": Status.FINE,
    "simplified": Status.FINE,
    "unchanged": Status.FINE,
    "tested": Status.REVIEW,
    "undecided": Status.REVIEW,
    "refuted": Status.WRONG,
    "ill-formed": Status.WRONG,
    "unreadable": Status.BAD_INPUT,
}
IN_DOUBT = verdicts.Undecided("it is false as it was read, but a letter in it may mean something else")


@dataclass(frozen=True)
class Judged:
    equation: Equation
    verdict: verdicts.Verdict
    span: range | None = None  # of the link in the claim's text
    culprit: range | None = None  # of what an ill-formed link inverts or divides by
    has_rivals: bool = False  # its text can be read in other ways too


@dataclass(frozen=True, repr=False)
class Proof(Result):
    """The verdict is known at once. Steps, counterexamples and advice are found when first asked for."""

    claim: str
    context: Context
    detail: Detail = "brief"
    catalogue: "Catalogue | None" = None  # what the steps may cite, if not the built-in results
    links: tuple[Judged, ...] = ()  # one for each equals sign
    problem: NotationError | None = None  # why there are none
    in_context: bool = False  # the problem is in a context line, not in the claim
    simplification: Derivation | None = None  # for a claim with no equals sign
    lines: tuple[str, ...] = ()  # the user's context lines
    reading: "tuple[Departure, ...]" = ()  # the model, letters and conventions that were taken beyond those
    remarks: tuple[str, ...] = ()  # on the other conventions that were taken
    from_sympy: "SymPyClaim | None" = None  # if it came as a SymPy object, which `claim` then only prints

    def __repr__(self) -> str:
        return f"<Proof {self.verdict}: {self.claim}>"

    @property
    def deciding(self) -> Judged | None:
        """The first of the links with the worst verdict."""
        return next(
            (link for names in WORST_FIRST for link in self.links if link.verdict.name in names), None
        )

    @property
    def verdict(self) -> str:
        if self.simplification is not None:  # nothing was claimed, so nothing is proved
            return "simplified" if self.simplification.steps else "unchanged"
        if (link := self.deciding) is not None:
            return link.verdict.name
        return "ill-formed" if isinstance(self.problem, IllFormed) else "unreadable"

    @property
    def exit_status(self) -> Status:
        return Status.BAD_INPUT if self.in_context else STATUSES[self.verdict]

    @property
    def fault(self) -> range | None:
        """Where in the claim's text it goes wrong, if it does."""
        if self.problem is not None:
            return self.problem.span if self.problem.source == self.claim and not self.in_context else None
        link = self.deciding
        return link.culprit or link.span if link and self.exit_status == Status.WRONG else None

    @cached_property
    def derivation(self) -> Derivation | None:
        """The steps and the assumptions that they need, if the claim is proved."""
        from derive.steps.find import find_steps

        if self.verdict != "proved":
            return self.simplification
        proofs = [link.verdict for link in self.links if isinstance(link.verdict, verdicts.Proved)]
        return _chained([find_steps(p.theorem, self.detail, self.catalogue) for p in proofs])

    @property
    def counterexample(self) -> "Counterexample | None":
        link = self.deciding
        return link.verdict.counterexample if link and isinstance(link.verdict, verdicts.Refuted) else None

    @cached_property
    def advice(self) -> "Advice | None":
        """What would make a wrong claim right."""
        from verify.mistakes.advice import advise

        if self.verdict not in ("refuted", "ill-formed") or self.in_context:
            return None
        link = self.deciding
        refuted = link.equation if link and isinstance(link.verdict, verdicts.Refuted) else None
        return advise("" if self.from_sympy else self.claim, self.context, refuted)

    @cached_property
    def remedy(self) -> "tuple[Departure, ...]":
        """A reading with another model or convention, in which a claim that is wrong or in doubt holds."""
        is_in_doubt = self.deciding is not None and self.deciding.verdict == IN_DOUBT
        if self.from_sympy or not (self.exit_status == Status.WRONG or is_in_doubt):
            return ()
        from verify.marking.claim import listed

        return listed(_claim_of(self).remedy(frozenset(self.reading)) or ())

    def document(self) -> Document:
        from olsproof.reports.proof import proof_document

        return proof_document(self)

    def to_dict(self) -> dict[str, Any]:
        from olsproof.reports.proof import proof_dict

        return proof_dict(self)


def _chained(parts: list[Derivation]) -> Derivation:
    """Join the proofs of a chain's links. A link that starts from the last line goes on from it."""
    steps: list[Step] = []
    for step in (step for part in parts for step in part.steps):
        opens = step.kind == "opens" and not step.intro
        goes_on = opens and steps and step.equation.left == steps[-1].equation.right
        steps.append(replace(step, kind="continues") if goes_on else step)
    return replace(parts[0], steps=tuple(steps), hypotheses=united(*(part.hypotheses for part in parts)))


def prove(
    claim: Any,
    context: Iterable[str] = (),
    *,
    detail: Detail = "brief",
    catalogues: Iterable[str | Path] = (),
    seed: int = 0,
) -> Proof:
    """Prove or refute an equation or a chain of them, or simplify an expression.

    The claim is text, a `sympy.Eq` or a SymPy expression.
    Text that cannot be read gives the verdict "unreadable", and never an exception.

    >>> prove("tr(I - H) = n - p").verdict
    'proved'
    >>> prove("H 1 = 1", context=["assume no intercept"]).verdict
    'refuted'
    >>> prove("M M y").verdict
    'simplified'
    >>> [departure.meaning for departure in prove("b1 = Sxy/Sxx").reading]
    ['it is simple regression']
    """
    from_sympy = None
    if not isinstance(claim, str):
        from olsproof.symbolic.claim import SymPyClaim

        from_sympy = SymPyClaim.of(claim)
        claim = from_sympy.text
    require_choice("detail", detail, DETAILS)
    catalogue = None
    if catalogues:
        from olsproof.verbs.derive import library

        catalogue = library(catalogues)
    lines = (context,) if isinstance(context, str) else tuple(context)
    try:
        stated = from_sympy.context(lines) if from_sympy else context_with_letters(lines, claim)
        asked = Proof(claim, stated, detail, catalogue, lines=lines, from_sympy=from_sympy)
    except NotationError as problem:
        return Proof(claim, Context(), problem=problem, in_context=True)
    if from_sympy:
        return _judged_from_sympy(asked, from_sympy, seed)
    proof = _judged(asked, seed)
    if _may_lack_sense(proof, asked):
        proof = _with_sense(asked, proof, seed)
    if asked.context.auto and proof.exit_status == Status.WRONG:
        adopted = _claim_of(asked).remedy(frozenset(proof.reading), only_spellings=True)
        if adopted is not None:
            return _judged_in(adopted, asked, seed)
    return proof


def _claim_of(proof: Proof) -> "Claim":
    from verify.marking.claim import Claim  # loaded late, as a claim that holds has no need of it

    return Claim(proof.lines, text=proof.claim)


def _may_lack_sense(proof: Proof, asked: Proof) -> bool:
    if proof.problem is not None:
        return not isinstance(proof.problem, NotAnEquation | OverLimit)
    return proof.context.guessed != asked.context.guessed and not all(k.verdict.holds for k in proof.links)


def _with_sense(asked: Proof, as_typed: Proof, seed: int) -> Proof:
    """Judge the claim in the nearest reading in which it has sense, whatever the verdict is there."""
    claim = _claim_of(asked)
    reading = claim.sense(is_general=as_typed.problem is None)
    if reading is None:
        return as_typed
    proof = _judged_in(reading, asked, seed)
    if proof.verdict == "refuted" and claim.is_in_doubt(reading):
        links = (link if link.verdict.holds else replace(link, verdict=IN_DOUBT) for link in proof.links)
        return replace(proof, links=tuple(links))
    return proof


def _judged_in(reading: "Iterable[Departure]", asked: Proof, seed: int) -> Proof:
    from verify.marking.claim import listed

    return _judged(replace(asked, context=_claim_of(asked).read_as(reading), reading=listed(reading)), seed)


def _judged(asked: Proof, seed: int) -> Proof:
    claim, stated = asked.claim, asked.context
    try:
        _refuse_tilde(claim)
        context = with_letters(claim, stated)
        proof = _judged_as_read(replace(asked, context=context), seed)
        require_fixed(claim, [link.equation for link in proof.links], context)
        for link in proof.links:
            if not link.verdict.holds or proof.verdict == "unchanged":
                require_general(claim, link.equation, context, stated)
    except NotationError as problem:
        return replace(asked, problem=problem)
    return proof


def _judged_as_read(asked: Proof, seed: int) -> Proof:
    links = read_chain(asked.claim, asked.context)
    if not links:
        member = read_member(asked.claim, asked.context)
        proof = _simplified(asked, member.expr, seed)
        return replace(proof, links=(_placed(proof.links[0], member),))
    if len(links) > MAX_LINKS:
        raise OverLimit(f"a chain may have at most {MAX_LINKS} equals signs", "Use `check` on a file.")
    chooser, judged = Chooser.for_text(links), []
    for link, chosen in zip(links, chooser.chain(links), strict=True):
        rivals = [c for c in link.candidates if c.doubt is None and c.from_one == chosen.from_one]
        verdict = judge(chosen.equation, asked.context.model, seed)
        judged.append(
            _placed(Judged(chosen.equation, verdict, has_rivals=len(rivals) > 1), chosen.left, chosen.right)
        )
    return replace(asked, links=tuple(judged), remarks=tuple(chooser.remarks))


def _placed(link: Judged, *members: Written) -> Judged:
    """Find the link in the text, and in it the first inverse of its culprit, or division by it."""
    span = range(members[0].side.span.start, members[-1].side.span.stop)
    if not isinstance(link.verdict, verdicts.IllFormed):
        return replace(link, span=span)
    culprits = (
        inner
        for member in members
        for part in member.expr.walk()
        if part != link.verdict.culprit and verdicts.IllFormed.at(part) == link.verdict
        for outer in member.spans_of(part) or [span]
        for inner in reversed(member.spans_of(link.verdict.culprit))
        if inner.start in outer
    )
    return replace(link, span=span, culprit=next(culprits, None))


def _judged_from_sympy(asked: Proof, claim: "SymPyClaim", seed: int) -> Proof:
    try:
        claim = claim.read(asked.context)
        equation = claim.equation
    except NotationError as problem:
        return replace(asked, problem=problem)
    asked = replace(asked, from_sympy=claim)
    if equation is None:
        return _simplified(asked, claim.sides[0], seed)
    verdict = claim.qualified(judge(equation, asked.context.model, seed))
    return replace(asked, links=(Judged(equation, verdict),))


def _simplified(asked: Proof, expr: Expr, seed: int) -> Proof:
    from derive.steps.find import simplify

    model = asked.context.model
    itself = Equation(expr, expr)
    verdict = judge(itself, model, seed)  # finds what has no value, such as (I - H)^-1
    if not verdict.holds:
        return replace(asked, links=(Judged(itself, verdict),))
    if isinstance(verdict, verdicts.Proved):
        derivation = simplify(expr, model, asked.detail, asked.catalogue)
        statement = derivation.statement if derivation.steps and derivation.statement else itself
        if isinstance(verdict := judge(statement, model, seed), verdicts.Proved):
            return replace(asked, links=(Judged(statement, verdict),), simplification=derivation)
    beyond = verdicts.Undecided("it is outside what can be simplified symbolically")
    return replace(asked, links=(Judged(itself, beyond),))


def _refuse_tilde(text: str) -> None:
    """The reader takes ~ for TeX's space. With no equals sign beside it, it is more likely the verb."""
    if (at := text.find("~")) >= 0 and len(split_chain(text).members) == 1:
        hint = "A distribution cannot be judged. If a space is meant, type one."
        raise NotAnEquation("~ makes this something other than an equation", hint, text, range(at, at + 1))
