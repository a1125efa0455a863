"""Rules that are a picture of before and a picture of after."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from functools import cached_property, partial

from derive.expression.base import Expr
from derive.expression.nodes import Add, Negative, Product, Quotient, Transpose, Unit, Variable
from derive.expression.shapes import ONE, SCALAR, Index, Size
from derive.expression.traverse import reach
from derive.model.model import Model
from derive.rules.match import Binding, Matcher
from derive.rules.properties import Landmark, flipped, marks, transposed
from derive.rules.rule import Phrase, Rule
from derive.rules.terms import Term, Word, join, letters, memoized, plus, split, tidy, times

Match = tuple[Binding, Callable[[Expr], Expr]]  # the letters' values, and how to put the new part in place
LetterTest = tuple[Expr, Callable[[Expr, Model], bool], bool]  # a letter, a test, and the answer it must give


@dataclass(frozen=True, eq=False)
class Pattern:
    """Rewrites a run of factors, some terms of a sum, or a whole node; and the transpose of any of them."""

    before: Expr
    after: Expr
    letters: frozenset[Expr]
    needs: tuple[LetterTest, ...] = ()
    roles: Mapping[Expr, str] = field(default_factory=dict)

    @cached_property
    def matcher(self) -> Matcher:
        """Sizes are free, but for those of the model's own X and y when the pattern mentions them."""
        named = {node for node in reach(self.before, self.after) if isinstance(node, Variable)}
        fixed = _size_letters(named - self.letters)
        return Matcher(self.letters, frozenset(_size_letters(reach(self.before)) - fixed), self.roles)

    @cached_property
    def marks(self) -> frozenset[Landmark]:
        return marks(tidy(self.before)) - {mark for letter in self.letters for mark in marks(letter)}

    @cached_property
    def heads(self) -> tuple[type[Expr], ...]:
        before = tidy(self.before)
        if isinstance(before, Product | Quotient | Negative) and not _is_word(before):
            return (Product, Quotient, Negative)
        return (Expr,) if before in self.letters else (type(before),)

    @property
    def unbound(self) -> str:
        """Say which letter would be left without a value, if any would."""
        used = {*self.after.walk(), *(letter for letter, _, _ in self.needs)}
        loose = sorted(map(str, self.letters.intersection(used).difference(self.before.walk())))
        return f"nothing on the left gives a value to {loose[0]}" if loose else ""

    @property
    def unusable(self) -> str:
        """Say why it cannot serve as a sound rule, if it cannot."""
        before = tidy(self.before)
        if not marks(before) or before in self.letters or not split(before).coefficient:
            return "there is nothing on the left to look for"
        if not self.after.free_indices <= self.before.free_indices:
            return "the right has an index that the left lacks"
        return self.unbound

    def may_match(self, node: Expr) -> bool:
        return self.marks <= marks(node)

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
        for before, after in self.ways if self.may_match(node) else ():
            for found, put_back in self._matches(before, node, model):
                if self._meets_needs(found, model):
                    yield put_back(self.matcher.fill(after, found))

    def _meets_needs(self, found: Binding, model: Model) -> bool:
        return all(test(found[letter], model) == want for letter, test, want in self.needs if letter in found)

    def _matches(self, before: Expr, node: Expr, model: Model) -> Iterable[Match]:
        if _is_word(before):
            return self._in_word(before.args, node, model) if isinstance(node, Product) else ()
        if isinstance(before, Add):
            return self._in_sum(before, node) if isinstance(node, Add) else ()
        if isinstance(before, Product | Quotient | Negative):
            return self._in_term(split(before), split(node)) if isinstance(node, self.heads) else ()
        return ((found, tidy) for found in self.matcher.whole(before, node, {}))

    def _in_word(self, wanted: Word, node: Product, model: Model) -> Iterator[Match]:
        word = letters(node)
        scalars = node.factors[: len(node.factors) - len(word)]
        is_single = self.roles.get(wanted[0]) == "single"
        for start in self.matcher.starts(wanted, word):
            if is_single and not self._meets_needs({wanted[0]: word[start]}, model):
                continue
            for found, length in self.matcher.prefix(wanted, word[start:], {}):
                yield found, partial(_between, (*scalars, *word[:start]), word[start + length :])

    def _in_term(self, wanted: Term, given: Term) -> Iterator[Match]:
        for scaled, spare in self.matcher.factor(wanted, given, {}):
            for start in self.matcher.starts(wanted.word, given.word) if wanted.word else [0]:
                for found, length in self.matcher.prefix(wanted.word, given.word[start:], scaled):
                    rest = given.word[start + length :]
                    yield found, partial(_between, (join(spare), *given.word[:start]), rest)

    def _in_sum(self, before: Add, node: Add) -> Iterator[Match]:
        for k, first in enumerate(node.terms if len(node.terms) >= len(before.terms) else ()):
            others = node.terms[:k] + node.terms[k + 1 :]
            for started, scale in self.matcher.multiple(before.terms[0], first, {}):
                for found, rest in self.matcher.terms(before.terms[1:], others, started, scale):
                    yield found, partial(_among, rest[:k], rest[k:], join(scale), node)


def _between(earlier: Word, later: Word, new: Expr) -> Expr:
    return times(*earlier, new, *later)


def _among(earlier: Word, later: Word, scale: Expr, total: Add, new: Expr) -> Expr:
    term = times(scale, new)
    return plus([*earlier, term, *later], total.shape) if term.shape == total.shape else total


@memoized
def _is_word(expr: Expr) -> bool:
    return isinstance(expr, Product) and letters(expr) == expr.factors


def _size_letters(nodes: Iterable[Expr]) -> set[Size]:
    return {size for node in nodes for size in node.shape if size.is_Symbol}


def pattern_rule(
    name: str, sentence: str | Phrase, before: Expr, after: Expr, variables: Iterable[Expr] | None = None
) -> Rule:
    """Unless `variables` says otherwise, every Variable written in `before` matches anything."""
    if variables is None:
        variables = (node for node in before.walk() if isinstance(node, Variable))
    pattern = Pattern(before, after, frozenset(variables))
    phrase = (sentence,) if isinstance(sentence, str) else sentence
    return Rule(name, phrase, pattern, pattern.heads, pattern.marks)
