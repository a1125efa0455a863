"""Rules that are a picture of before and a picture of after."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property

from derive.expression.base import Expr
from derive.expression.nodes import Add, Negative, Product, Quotient, Transpose, Unit, Variable
from derive.expression.shapes import ONE, SCALAR, Index, Size
from derive.expression.traverse import reach
from derive.model.model import Model
from derive.rules.facts import Mark, flipped, marks, transposed
from derive.rules.match import Matcher
from derive.rules.rule import Phrase, Rule
from derive.rules.terms import Term, Word, join, letters, plus, split, tidy, times


@dataclass(frozen=True)
class Pattern:
    """Rewrites a run of factors, some terms of a sum, or a whole node; and the transpose of any of them."""

    before: Expr
    after: Expr
    variables: frozenset[Expr]

    @cached_property
    def matcher(self) -> Matcher:
        """Sizes are free, but for those of the model's own X and y when the pattern mentions them."""
        named = {node for node in reach(self.before, self.after) if isinstance(node, Variable)}
        fixed = _size_letters(named - self.variables)
        return Matcher(self.variables, frozenset(_size_letters(reach(self.before)) - fixed))

    @cached_property
    def needs(self) -> frozenset[Mark]:
        return marks(tidy(self.before)) - {mark for variable in self.variables for mark in marks(variable)}

    @cached_property
    def ways(self) -> tuple[tuple[Expr, Expr], ...]:
        before, after = tidy(self.before), tidy(self.after)
        other = (transposed(before), transposed(after))
        if before.is_scalar and _is_word(before):
            other = (Product(flipped(letters(before))), after)
        ways = {before: after}
        if _is_word(before) or isinstance(before, Add):
            ways.setdefault(*other)
        if isinstance(before, Add) and not before.is_scalar and before.shape.cols == ONE:
            pick = Transpose(Unit(Index("#", before.shape.rows)))  # so that y_i - yhat_i is e_i
            ways[plus((times(pick, term) for term in before.terms), SCALAR)] = times(pick, after)
        return tuple(ways.items())

    def __call__(self, node: Expr, model: Model) -> Iterator[Expr]:
        if not self.needs <= marks(node):
            return
        for before, after in self.ways:
            if _is_word(before):
                yield from self._in_word(letters(before), after, node)
            elif isinstance(before, Add):
                yield from self._in_sum(before, after, node)
            elif isinstance(before, Product | Quotient | Negative):
                yield from self._in_term(split(before), after, node)
            else:
                yield from (self.matcher.fill(after, found) for found in self.matcher.whole(before, node, {}))

    def _in_word(self, wanted: Word, after: Expr, node: Expr) -> Iterator[Expr]:
        if not isinstance(node, Product):
            return
        word = letters(node)
        scalars = node.factors[: len(node.factors) - len(word)]
        for start in range(len(word) - len(wanted) + 1):
            for found, length in self.matcher.prefix(wanted, word[start:], {}):
                yield times(*scalars, *word[:start], self.matcher.fill(after, found), *word[start + length :])

    def _in_term(self, wanted: Term, after: Expr, node: Expr) -> Iterator[Expr]:
        if not isinstance(node, Product | Quotient | Negative):
            return
        given = split(node)
        for scaled, spare in self.matcher.factor(wanted, given, {}):
            for start in range(len(given.word) - len(wanted.word) + 1 if wanted.word else 1):
                for found, length in self.matcher.prefix(wanted.word, given.word[start:], scaled):
                    middle = self.matcher.fill(after, found)
                    result = times(join(spare), *given.word[:start], middle, *given.word[start + length :])
                    if result.shape == node.shape:
                        yield result

    def _in_sum(self, before: Add, after: Expr, node: Expr) -> Iterator[Expr]:
        if not isinstance(node, Add) or len(node.terms) < len(before.terms):
            return
        for k, first in enumerate(node.terms):
            others = node.terms[:k] + node.terms[k + 1 :]
            for started, scale in self.matcher.multiple(before.terms[0], first, {}):
                for found, rest in self.matcher.terms(before.terms[1:], others, started, scale):
                    new = times(join(scale), self.matcher.fill(after, found))
                    if new.shape == node.shape:
                        yield plus([*rest[:k], new, *rest[k:]], node.shape)


def _is_word(expr: Expr) -> bool:
    return isinstance(expr, Product) and letters(expr) == expr.factors


def _size_letters(nodes: Iterable[Expr]) -> set[Size]:
    return {size for node in nodes for size in node.shape if size.is_Symbol}


def heads_of(before: Expr) -> tuple[type[Expr], ...]:
    before = tidy(before)
    if isinstance(before, Product | Quotient | Negative) and not _is_word(before):
        return (Product, Quotient, Negative)
    return (Expr,) if isinstance(before, Variable) else (type(before),)


def pattern_rule(
    name: str, sentence: str | Phrase, before: Expr, after: Expr, variables: Iterable[Expr] | None = None
) -> Rule:
    """Unless `variables` says otherwise, every Variable written in `before` matches anything."""
    if variables is None:
        variables = (node for node in before.walk() if isinstance(node, Variable))
    phrase = (sentence,) if isinstance(sentence, str) else sentence
    pattern = Pattern(before, after, frozenset(variables))
    return Rule(name, phrase, pattern, heads_of(before), needs=pattern.needs)


def can_rewrite(before: Expr, after: Expr, variables: frozenset[Expr] = frozenset()) -> bool:
    """Whether `before` is something to look for, and settles every letter of `after`."""
    settled = set(before.walk())
    unsettled = any(node in variables and node not in settled for node in after.walk())
    specific = bool(marks(tidy(before))) and tidy(before) not in variables and split(before).coefficient != 0
    return specific and not unsettled and after.free_indices <= before.free_indices
