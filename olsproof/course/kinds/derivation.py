"""Questions about a derivation, and the first of them: derive this."""

import re
from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property
from itertools import pairwise
from random import Random

from derive.errors import NotationError
from derive.links.likeness import GoalMatcher
from derive.model.model import Notation
from derive.notation.context import Context, read_context
from derive.printing.text import ascii
from derive.steps.derivation import Derivation
from olsproof.course.answers import Answer
from olsproof.course.kinds.question import BadKey, Facts, Outcome, Question, Variant, mistake_words
from olsproof.document.formats import render
from olsproof.document.model import Block, Display, Document, Inline, Items, Paragraph, Toned
from olsproof.reports.check import headline, marked_work
from olsproof.reports.mathematics import hypothesis_phrases, math, step_blocks
from olsproof.reports.reading import reading
from olsproof.reports.setting import context_lines, setting_phrases
from olsproof.verbs.check import Check, check_script
from olsproof.verbs.derive import derive
from olsproof.verbs.prove import prove
from verify.claims.spot_checks import same_value
from verify.documents.files import read_text
from verify.marking.marks import Mark

FEW_WORDS = 6  # no argument in prose is as short


@dataclass(frozen=True, kw_only=True)
class AboutDerivation(Question):
    result: str = ""
    claim: str = ""
    catalogues: tuple[str, ...] = ()

    @property
    def source(self) -> str:
        """The key that says what is derived."""
        return "result" if self.result else "claim"

    @cached_property
    def derivation(self) -> Derivation:
        if bool(self.result) == bool(self.claim):
            raise BadKey("result", "give either result (a catalogue name) or claim (an equation)")
        try:
            return self._from_catalogue() if self.result else self._from_claim()
        except NotationError as error:
            raise BadKey(self.source, str(error)) from None

    def _from_catalogue(self) -> Derivation:
        worked = derive(self.result, self.context, catalogues=self.catalogues)
        if worked.unmet:
            raise BadKey("result", f"it needs {worked.unmet[0]}, which the context takes away")
        return worked.derivation

    def _from_claim(self) -> Derivation:
        proof = prove(self.claim, self.context, catalogues=self.catalogues)
        if proof.problem:
            raise proof.problem
        lines = [line for each in proof.reading for line in each.lines if not line.startswith("notation")]
        if lines:  # the answers must be read as the claim is
            raise BadKey("claim", f"this claim needs more context lines: {'; '.join(lines)}")
        if proof.derivation is None:
            raise BadKey("claim", f"only a proved claim can be set, and this one is {proof.verdict}")
        return proof.derivation

    @cached_property
    def notation(self) -> Notation:
        return read_context(self.context).notation

    @cached_property
    def scope(self) -> Context:
        return read_context(self.derivation.context if self.result else self.context)

    @cached_property
    def reading(self) -> list[str]:
        """The context lines under which an answer is read."""
        return context_lines(self.scope, self.notation) if self.result else list(self.context)

    @cached_property
    def setting(self) -> tuple[Block, ...]:
        found = self.derivation
        givens: list[Inline] = [
            *setting_phrases(self.scope, self.notation),
            *hypothesis_phrases(found, self.notation),
        ]
        if not self.scope.model.intercept:
            givens.append("the model need not have an intercept")
        return (Paragraph(Toned("Given.", "strong")), Items(tuple(givens))) if givens else ()


@dataclass(frozen=True, kw_only=True)
class Derive(AboutDerivation):
    kind = "derive"
    prompt = "Derive the equation below, one step to a line."

    slip: Fraction = Fraction(1)

    def draw(self, rng: Random) -> Variant:
        return self._variant

    @cached_property
    def _variant(self) -> Variant:
        goal, steps = self.derivation.statement, self.derivation.steps
        if goal is None:
            raise BadKey("result", "it is no single equation, so it cannot be a goal")
        links = [ascii(step.equation, self.notation) for step in steps]
        facts = {"context": self.reading, "goal": ascii(goal, self.notation), "key": links}
        solution = tuple(step_blocks(steps, self.notation))
        own = self.judge(facts, Answer(read_text(render(Document("", solution), "tex"), "tex")))
        if own.mark != self.marks:
            raise BadKey(self.source, f"even its worked solution cannot be given full marks. {own.note}")
        return Variant(facts, (Display(math(goal, self.notation)), *self.setting), answer=solution)

    def judge(self, facts: Facts, answer: Answer) -> Outcome:
        check = check_script(answer.script, facts["context"], facts["goal"], rules=False)
        mark, note = self._mark(check, facts, answer)
        mistakes = [mistake_words(slip.mistake) for slip in _costly(check, facts)]
        if mark == 0 and not mistakes:
            mistakes = ["the goal only restated"]
        return Outcome(mark, note, tuple(mistakes), (*reading(check.review), *marked_work(check)))

    def _mark(self, check: Check, facts: Facts, answer: Answer) -> tuple[Fraction | None, str]:
        if check.problem or check.doubts:
            return None, headline(check)
        written = {ascii(m.equation, check.review.notation): m for m in check.lines if m.equation}
        if any(mark.is_slip for text, mark in written.items() if text in answer.printed):
            return None, "A line that is printed on the sheet has come to stand inside this answer."
        if check.slips:
            if not _is_whole_attempt(check, len(facts["key"])):
                return None, f"{headline(check)} The rest is too little to count as a derivation."
            count = len(_costly(check, facts))
            note = f"Slips: {count}, the first at {check.slips[0].place}. What follows from one is free."
            return max(Fraction(0), self.marks - self.slip * count), note
        follows_key = len(facts["key"]) > 1 and all(link in written for link in facts["key"])
        if check.goal_shown or follows_key:
            return self.marks, headline(check)
        if _only_restates(check, facts, answer):
            return Fraction(0), "The goal is stated, but not derived."
        if check.verdict == "review":
            return None, headline(check)
        return None, f"No line is false. {check.goal_note}"


def _costly(check: Check, facts: Facts) -> list[Mark]:
    """One miswritten member falsifies the signs on both its sides, and is still one slip."""
    model, costly = read_context(facts["context"]).model, list(check.slips[:1])
    for before, slip in pairwise(check.slips):
        into, out = before.equation, slip.equation
        if not (into and out and into.right == out.left and same_value(into.left, out.right, model)):
            costly.append(slip)
    return costly


def _is_whole_attempt(check: Check, key_lines: int) -> bool:
    """Whether the lines other than the slips are about half as many as the key's, and touch the goal.

    Without this, one false line and nothing else would earn all but one slip's worth.
    """
    written = [mark for mark in check.lines if mark.equation and (mark.holds or mark.is_false)]
    sound = {m.equation for m in written if m.equation and not m.is_slip and len(set(m.equation.sides)) == 2}
    members = {side for mark in written if mark.equation for side in mark.equation.sides}
    goal = check.review.goal
    on_topic = goal is not None and any(part in members for side in goal.sides for part in side.walk())
    return on_topic and len(sound) >= max(1, (key_lines - len(check.slips)) // 2)


def _only_restates(check: Check, facts: Facts, answer: Answer) -> bool:
    claims = [mark.equation for mark in check.lines if mark.status != "mention"]
    words = re.findall(r"(?<![\\\w])[a-z]{3,}", answer.text)
    if not claims or check.review.goal is None or len(words) > FEW_WORDS:
        return False
    matcher = GoalMatcher(check.review.goal, read_context(facts["context"]).model)
    return all(claim is not None and matcher.is_goal(claim) for claim in claims)
