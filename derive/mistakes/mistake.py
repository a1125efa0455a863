"""What a known mistake is, and the pieces from which faulty rules are built."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from itertools import pairwise

from derive.expression.base import Expr
from derive.expression.nodes import Add, Product
from derive.model.model import Model
from derive.rules.rule import Rewrite, Rule
from derive.rules.terms import Term, Word, join, letters, split, times

# What `--hints` may say without giving the answer away.
TRANSPOSES = "a transpose"
INVERSES = "an inverse"
ORDER = "the order of a product"
EXPANDING = "multiplying out"
SIGNS = "a sign"
FACTORS = "a factor or a power"
TERMS = "a term"
MOMENTS = "the rules for means and variances"
TRACES = "the rules for traces"
SUMS = "the rules for sums"
COUNTS = "counting cases and coefficients"
SYMBOLS = "one quantity taken for another"
ASSUMING = "an assumption that was not given"
SHAPES = "the shapes of the matrices"


@dataclass(frozen=True)
class Mistake:
    name: str
    sentence: str
    kind: str


@dataclass(frozen=True)
class Slip(Mistake):
    """`commit` makes a right expression wrong in this way. `undo` yields what a wrong one may have been."""

    commit: Rewrite | None = None
    undo: Rewrite | None = None

    def rule(self, rewrite: Rewrite) -> Rule:
        return Rule(self.name, (self.sentence,), rewrite)


def either(*rewrites: Rewrite) -> Rewrite:
    return lambda node, model: (result for rewrite in rewrites for result in rewrite(node, model))


def on_terms(change: Callable[[Term, Model], Iterable[Term]]) -> Rewrite:
    """Make a rewrite of a change to one term's number and scalars."""

    def rewrite(node: Expr, model: Model) -> Iterator[Expr]:
        return map(join, change(split(node), model))

    return rewrite


def on_words(change: Callable[[Word], Iterable[Word]]) -> Rewrite:
    """Make a rewrite of a change to a run of matrices. Runs whose shapes do not fit are left out."""

    def rewrite(node: Expr, model: Model) -> Iterator[Expr]:
        factors = node.factors if isinstance(node, Product) else (node,)
        scalars, word = [factor for factor in factors if factor.is_scalar], letters(node)
        for changed in change(word) if word and not isinstance(node, Add) else ():
            if _outline(changed) == _outline(word):
                yield times(*scalars, *changed)

    return rewrite


def _outline(word: Word) -> tuple[object, object] | None:
    conforms = all(left.shape.cols == right.shape.rows for left, right in pairwise(word))
    return (word[0].shape.rows, word[-1].shape.cols) if word and conforms else None
