"""What a rule is."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass

from derive.expression.base import Expr
from derive.expression.equation import Equation
from derive.model.model import Model

Path = tuple[int, ...]  # from the root, the position in `args` of each child on the way
Phrase = tuple[str | Expr | Equation, ...]  # words with mathematics among them, printed in any notation
Rewrite = Callable[[Expr, Model], Iterable[Expr]]


@dataclass(frozen=True, eq=False)
class Rule:
    """`rewrite` yields what one tidy node may become. It is a Pattern wherever a pattern can say it."""

    name: str
    sentence: Phrase
    rewrite: Rewrite
    heads: tuple[type[Expr], ...] = (Expr,)  # the kinds of node worth trying it on
    cites: str | None = None  # the name of a catalogue result
    also_cites: tuple[str, ...] = ()
    needs: frozenset[str | type[Expr]] = frozenset()  # names and operators without which it cannot apply
    own_line: bool = False  # an entry asked for it, so it is never merged into the line before

    @classmethod
    def stated(cls, name: str, sentence: Phrase) -> "Rule":
        """Name a step whose result was worked out elsewhere."""
        return cls(name, sentence, lambda node, model: (), heads=())


def rule(name: str, sentence: str, *heads: type[Expr]) -> Callable[[Callable[..., Iterable[Expr]]], Rule]:
    """Make a rule of a function of (node, model), for what no single pattern can say."""
    return lambda rewrite: Rule(name, (sentence,), rewrite, heads)
