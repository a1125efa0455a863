"""Turning rewrites into lines. Every line passes through the kernel here, and there is no other way in."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace

from derive.errors import NotationError
from derive.expression.base import Expr
from derive.expression.equation import Equation
from derive.expression.shapes import Index
from derive.kernel.certify import Certified, holds
from derive.model.model import Model
from derive.rules.entries import with_subscripts
from derive.rules.names import DEFINITION_OF
from derive.rules.rule import Path, Phrase, Rule
from derive.steps.derivation import Kind, Step
from derive.steps.trail import UNSPOKEN

Link = tuple[Rule, Expr]  # a rule, and what it gave

# After any rule, these share its line.
AFTERTHOUGHTS = frozenset(
    {
        "transpose-product",
        "symmetric",
        "hat-symmetric",
        "transpose-inverse",
        "drop-brackets",
        "trace-identity",
    }
)


class RefusedStep(NotationError):
    """A rule proposed a line that the kernel could not certify."""


def weakest(model: Model, certified: Certified) -> Model:
    """Drop what the claim does not need, so that its proof cannot lean on it."""
    intercept = "intercept" in certified.assumptions or (model.structure == "simple" and model.intercept)
    return replace(
        model, intercept=intercept, normal="normal" in certified.assumptions, givens=certified.givens
    )


@dataclass
class Engine:
    model: Model  # that the lines are stated under
    needed: Model  # the part of it that they are certified under
    distinct: frozenset[frozenset[Index]] = frozenset()
    steps: list[Step] = field(default_factory=list)
    intro: Phrase = ()  # for the next line

    def chain(self, start: Expr, links: Sequence[Link], end: Expr | None = None) -> None:
        """Write start = ... = end. `end` is the last link's result as the user wrote it."""
        lines = self._lines(links, start)
        if end is not None and lines:
            lines[-1] = (lines[-1][0], end)
        previous = start
        for k, (rules, shown) in enumerate(lines):
            self._write(
                previous, shown, "continues" if k else "opens", combined(rules), changed_part(previous, shown)
            )
            previous = shown

    def equation(self, left: Expr, right: Expr, rule: Rule, implied: bool = True) -> None:
        sides = (with_subscripts(side, self.model) for side in (left, right))
        self._write(*sides, "implied" if implied else "opens", rule, None)

    def _lines(self, links: Sequence[Link], start: Expr) -> list[tuple[list[Rule], Expr]]:
        """Group the links into lines: one idea each, and each a visible change."""
        lines: list[tuple[list[Rule], Expr]] = []
        waiting: list[Rule] = []
        for rule, result in links:
            shown = with_subscripts(result, self.model)
            if lines and not waiting and _shares_line(lines[-1][0], rule):
                lines[-1] = ([*lines[-1][0], rule], shown)
            elif shown == (lines[-1][1] if lines else start) or rule.name in UNSPOKEN:
                waiting.append(rule)
            else:
                lines.append(([*waiting, rule], shown))
                waiting = []
        if waiting:
            earlier = lines.pop()[0] if lines else []
            lines.append(([*earlier, *waiting], with_subscripts(links[-1][1], self.model)))
        return lines

    def _write(self, left: Expr, right: Expr, kind: Kind, rule: Rule, changed: Path | None) -> None:
        equation = Equation(left, right, self.distinct)
        if not holds(equation, self.needed):
            raise RefusedStep(f"the kernel does not certify the line that {rule.name} gives")
        self.steps.append(
            Step(equation, self.model, kind, rule.sentence, rule.name, rule.cites, changed, self.intro)
        )
        self.intro = ()


def combined(rules: Sequence[Rule]) -> Rule:
    """Return one rule with the reasons of all these, the definitions among them in one breath."""
    spoken = [rule for rule in rules if rule.name not in UNSPOKEN] or [rules[0]]
    names = list(dict.fromkeys(rule.sentence[-1] for rule in spoken if _is_definition(rule)))
    sentences = [_definitions(names) if _is_definition(rule) else rule.sentence for rule in spoken]
    reason = tuple(part for sentence in dict.fromkeys(sentences) for part in ("; ", *sentence))[1:]
    cites = next((rule.cites for rule in spoken if rule.cites), None)
    return replace(spoken[0], sentence=reason, cites=cites)


def _is_definition(rule: Rule) -> bool:
    return len(rule.sentence) == 2 and rule.sentence[0] == DEFINITION_OF


def _definitions(names: Sequence[str | Expr | Equation]) -> Phrase:
    *others, last = names
    listed = tuple(part for name in others for part in (", ", name))[1:]
    return ("definitions of ", *listed, " and ", last) if others else (DEFINITION_OF, last)


def _shares_line(rules: list[Rule], rule: Rule) -> bool:
    if rule.name in UNSPOKEN or rule in rules:
        return True
    spoken = {each.name for each in rules} - UNSPOKEN
    two_citations = rule.cites and any(each.cites for each in rules)
    return rule.name in AFTERTHOUGHTS and len(spoken) < 3 and not (rule.own_line or two_citations)


def changed_part(before: Expr, after: Expr) -> Path | None:
    """Return the path to the smallest part of `after` that holds all that is new, unless it is the whole."""
    fresh = [k for k, child in enumerate(after.args) if child not in before.args]
    if type(before) is not type(after) or len(fresh) != 1:
        return None
    gone = [child for child in before.args if child not in after.args]
    deeper = changed_part(gone[0], after.args[fresh[0]]) if len(gone) == 1 else None
    return (fresh[0], *(deeper or ()))
