"""Which rules share a line, and how their reasons are then put."""

from collections.abc import Sequence
from dataclasses import replace

from derive.expression.base import Expr
from derive.expression.equation import Equation
from derive.expression.nodes import Named
from derive.rules.facts import size
from derive.rules.names import DEFINITION_OF
from derive.rules.rule import Phrase, Rule
from derive.rules.terms import tidy
from derive.steps.search.trail import AFTERTHOUGHTS, UNSPOKEN

MOST_REASONS = 3  # for one line
IN_PASSING = {  # what is said of these when they are not the main idea
    "transpose-product": "transpose",
    "transpose-symmetric": "transpose",
    "symmetric": "symmetry",
    "cancel": "cancel",
    "trace-constant": "constants come out",
    "sum-constant": "constants come out",
}


def is_unspoken(rule: Rule) -> bool:
    return rule.name in UNSPOKEN and not rule.own_line


def shares_line(rules: Sequence[Rule], rule: Rule) -> bool:
    if is_unspoken(rule) or rule in rules:
        return True
    spoken = [each for each in dict.fromkeys(rules) if not is_unspoken(each)]
    if rule.own_line or len(spoken) >= MOST_REASONS:
        return False
    return rule.name in AFTERTHOUGHTS or all(map(_defines_scalar, (*spoken, rule)))


def combined(rules: Sequence[Rule]) -> Rule:
    """Return one rule with the reasons of all these, the definitions among them in one breath."""
    spoken = [rule for rule in rules if not is_unspoken(rule)] or [rules[0]]
    main = next((rule for rule in spoken if rule.name not in AFTERTHOUGHTS), spoken[0])
    names = list(dict.fromkeys(rule.sentence[-1] for rule in spoken if _is_definition(rule)))

    def said(rule: Rule) -> Phrase:
        if rule.name in IN_PASSING and rule.name != main.name and not rule.cites:
            return (IN_PASSING[rule.name],)
        return _definitions(names) if _is_definition(rule) else rule.sentence

    reason = tuple(part for sentence in dict.fromkeys(map(said, spoken)) for part in ("; ", *sentence))[1:]
    cited = tuple(dict.fromkeys(name for rule in spoken for name in (rule.cites, *rule.also_cites) if name))
    return replace(main, sentence=reason, cites=cited[0] if cited else None, also_cites=cited[1:])


def _is_definition(rule: Rule) -> bool:
    return len(rule.sentence) == 2 and rule.sentence[0] == DEFINITION_OF


def _defines_scalar(rule: Rule) -> bool:
    return (
        _is_definition(rule)
        and isinstance(name := rule.sentence[1], Named)
        and name.is_scalar
        and size(tidy(name.definition)) <= 5
    )


def _definitions(names: Sequence[str | Expr | Equation]) -> Phrase:
    *others, last = names
    listed = tuple(part for name in others for part in (", ", name))[1:]
    return ("definitions of ", *listed, " and ", last) if others else (DEFINITION_OF, last)
