"""Rules that open a name into its definition, and close it again."""

from collections.abc import Iterator

from derive.expression.base import Expr
from derive.expression.nodes import Named, Quotient
from derive.model.model import Model
from derive.rules.apply import at_root
from derive.rules.laws.sums import sum_as_matrix
from derive.rules.pattern import can_rewrite, pattern_rule
from derive.rules.rule import Rule
from derive.rules.terms import remembered, tidy, times

DEFINITION_OF = "definition of "


@remembered
def unfold(name: Named) -> Rule:
    """Open this name, whatever its indices."""

    def definition(node: Expr, model: Model) -> Iterator[Expr]:
        if isinstance(node, Named) and (node.name, node.builtin) == (name.name, name.builtin):
            yield node.definition

    return Rule("unfold", (DEFINITION_OF, name), definition, (Named,))


@remembered
def fold(name: Named) -> Rule:
    """Recognise the definition. Of a quotient the numerator is enough: 1'y is n times the mean."""
    before, after = tidy(name.definition), tidy(name)
    if isinstance(before, Quotient) and can_rewrite(before.numerator, after):
        after, before = times(before.denominator, after), before.numerator
    return pattern_rule("fold", (DEFINITION_OF, name), before, after, variables=())


@remembered
def folds(name: Named, model: Model) -> tuple[Rule, ...]:
    """A name that is defined by a sum, as S_xy is, is also recognised as a matrix product."""
    products = at_root(tidy(name.definition), sum_as_matrix, model)
    return fold(name), *(pattern_rule("fold", (DEFINITION_OF, name), each, name, ()) for each in products)
