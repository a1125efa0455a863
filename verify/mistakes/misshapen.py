"""Naming the mistake behind a line whose shapes do not conform.

Such a line has no expression, so the text itself is mended. A mistake is named only if undoing it
gives a line that is well formed and true.
"""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial
from itertools import combinations, islice, permutations

from derive.errors import NotationError
from derive.expression.base import Expr
from derive.expression.equation import Equation
from derive.expression.nodes import Product, Transpose
from derive.mistakes.mistake import INVERSES, ORDER, SHAPES, TRANSPOSES
from derive.model.model import Model
from derive.notation.context import Context
from derive.notation.parsing.syntax import Tree
from derive.notation.reader import dialect_of, syntax_of
from derive.steps.search.best_first import Search
from verify.claims.spot_checks import WORK, SpotChecker
from verify.mistakes.diagnosis import Diagnosis
from verify.mistakes.edits import SWAP, TRANSPOSE, is_transposed, place_of
from verify.mistakes.mends import Mistake, is_confirmed, worth_saying

Edit = list[tuple[Tree, str]]  # parts of the text, and what to write in their place
MAX_EDITS = 60  # of one kind
MAX_LENGTH = 600

SPELLINGS = {
    "math": {"transpose": "({})'", "left inverse": "((({0})'({0}))^{{-1}} ({0})')", "times I": "({} I)"},
    "r": {
        "transpose": "t({})",
        "left inverse": "(solve(t({0}) %*% ({0})) %*% t({0}))",
        "times I": "({} * I)",
    },
    "numpy": {
        "transpose": "({}).T",
        "left inverse": "(np.linalg.inv(({0}).T @ ({0})) @ ({0}).T)",
        "times I": "({} * I)",
    },
}


@dataclass(frozen=True)
class _Text:
    source: str
    members: list[Tree]
    words: dict[str, str]
    transposes_a_product: bool  # the line before it does

    def of(self, tree: Tree) -> str:
        place = place_of(tree, self.source)
        return self.source[place.start : place.stop]

    def parts(self, kind: str) -> list[Tree]:
        """Return the parts of one kind, the last first, since the slip is usually on the right."""
        found = [part for member in self.members for part in member.walk() if part.kind == kind]
        return sorted(found, key=lambda part: -part.stop)

    def transposed(self, tree: Tree) -> str:
        return (
            f"({self.of(tree.children[0])})" if is_transposed(tree) else self.say("transpose", self.of(tree))
        )

    def say(self, word: str, text: str) -> str:
        return self.words[word].format(text)

    def edited(self, edit: Edit) -> str:
        text = self.source
        for part, new in sorted(edit, key=lambda change: -change[0].start):
            place = place_of(part, self.source)
            text = f"{text[: place.start]} {new} {text[place.stop :]}"
        return text


def _inverted(tree: Tree) -> Tree | None:
    if tree.kind == "call" and tree.text in ("solve", "inv") and len(tree.children) == 1:
        return tree.children[0]
    is_inverse = tree.kind == "power" and tree.children[1].bare.kind == "negative"
    return tree.children[0] if is_inverse else None


def _pseudo_inverses(text: _Text) -> Iterator[Edit]:
    """Put (X'X)^-1 X' for each X^-1, and its transpose for each (X')^-1."""
    edit = []
    for part in text.parts("power") + text.parts("call"):
        if (operand := _inverted(part)) is not None:
            inner = operand.bare.children[0].bare if is_transposed(operand.bare) else operand.bare
            if inner.kind == "name":
                left = text.say("left inverse", text.of(inner))
                edit.append((part, left if inner is operand.bare else text.say("transpose", left)))
    yield from ([change] for change in edit)
    yield edit


def _scalars_as_matrices(text: _Text) -> Iterator[Edit]:
    terms = [term for total in text.parts("add") for term in total.children] + text.members
    plain = [term.children[0] if term.kind == "negative" else term for term in terms]
    yield [(term, "I") for term in plain if text.of(term).strip() == "1"]
    yield from ([(term, text.say("times I", f"({text.of(term)})"))] for term in plain)


def _inner_and_outer(text: _Text) -> Iterator[Edit]:
    for product in text.parts("product"):
        for left, right in zip(product.children, product.children[1:], strict=False):
            if is_transposed(left) != is_transposed(right):
                yield [(left, text.transposed(left)), (right, text.transposed(right))]
    for product in text.parts("product"):
        first, last = product.children[0], product.children[-1]
        if len(product.children) > 2 and is_transposed(first) != is_transposed(last):
            yield [(first, text.transposed(first)), (last, text.transposed(last))]


def _reversed_transposes(text: _Text) -> Iterator[Edit]:
    for product in text.parts("product"):
        for start, stop in combinations(range(len(product.children) + 1), 2):
            run = product.children[start:stop]
            if len(run) > 1 and (text.transposes_a_product or all(map(is_transposed, run))):
                yield [(old, f"({text.of(new)})") for old, new in zip(run, reversed(run), strict=True)]


def _terms_transposed(text: _Text) -> Iterator[Edit]:
    for total in text.parts("add"):
        for term in total.children:
            unsigned = term.children[0] if term.kind == "negative" else term
            yield [(unsigned, text.say("transpose", text.of(unsigned)))]


def _one_transpose(text: _Text) -> Iterator[Edit]:
    factors = [factor for product in text.parts("product") for factor in product.children]
    return ([(part, text.transposed(part))] for part in factors + text.members[::-1])


def _two_transposes(text: _Text) -> Iterator[Edit]:
    for product in text.parts("product"):
        for pair in combinations(product.children, 2):
            yield [(factor, text.transposed(factor)) for factor in pair]


def _run_transposed(text: _Text) -> Iterator[Edit]:
    for product in text.parts("product"):
        for first, last in reversed(list(combinations(product.children, 2))):
            run = replace(product, start=first.start, stop=last.stop)
            yield [(run, text.say("transpose", text.of(run)))]


def _factor_moved(text: _Text) -> Iterator[Edit]:
    for product in text.parts("product"):
        for source, target in permutations(range(len(product.children)), 2):
            order = list(product.children)
            order.insert(target, order.pop(source))
            yield [(old, f"({text.of(new)})") for old, new in zip(product.children, order, strict=True)]


def _inverse_moved(text: _Text) -> Iterator[Edit]:
    for product in text.parts("product"):
        factors = product.children
        for k in (k for k, factor in enumerate(factors) if _inverted(factor) is not None):
            for order in (
                (factors[k], *factors[:k], *factors[k + 1 :]),
                (*factors[:k], *factors[k + 1 :], factors[k]),
            ):
                yield [(old, f"({text.of(new)})") for old, new in zip(factors, order, strict=True)]


@dataclass(frozen=True)
class Misshape(Mistake):
    mendings: Callable[[_Text], Iterator[Edit]]


MISSHAPES = (
    Misshape(
        "inverted-non-square",
        "Only a square matrix has an inverse. XᵀX has one, but X and Xᵀ do not.",
        INVERSES,
        _pseudo_inverses,
    ),
    Misshape(
        "transpose-not-reversed",
        "Transposing a product reverses its order: (AB)ᵀ = BᵀAᵀ.",
        TRANSPOSES,
        _reversed_transposes,
    ),
    Misshape(
        "inner-for-outer",
        "The transpose is on the wrong factor: aᵀb and abᵀ, or AᵀA and AAᵀ, have different shapes.",
        TRANSPOSES,
        _inner_and_outer,
    ),
    Misshape(
        "scalar-for-identity",
        "A number stands where a matrix belongs. It needs an I, as in I − H or λI.",
        SHAPES,
        _scalars_as_matrices,
    ),
    Misshape("row-added-to-column", "A row is added to a column.", TRANSPOSES, _terms_transposed),
    Misshape(TRANSPOSE.name, TRANSPOSE.sentence, TRANSPOSE.kind, _one_transpose),
    Misshape(
        "inverse-on-wrong-side",
        "The inverse multiplies on the wrong side. To solve Ab = c, multiply by A⁻¹ on the left.",
        ORDER,
        _inverse_moved,
    ),
    Misshape(SWAP.name, SWAP.sentence, SWAP.kind, _factor_moved),
    Misshape("transposes-misplaced", "The transposes are on the wrong factors.", TRANSPOSES, _two_transposes),
    Misshape(
        "product-not-transposed",
        "A product was copied where its transpose belongs, as on the right of A Var(y) Aᵀ.",
        TRANSPOSES,
        _run_transposed,
    ),
)


def diagnose_text(
    text: str, read: Callable[[str], Sequence[Expr]], model: Model, before: Expr | None = None
) -> Diagnosis | None:
    """`text` is an equation, or the member that follows `before`. `read` gives the members of a text."""
    try:
        trees = syntax_of(text, Context(model))
    except NotationError:
        return None
    if before is None:
        transposing = is_transposed(trees[0]) and trees[0].children[0].bare.kind == "product"
    else:
        transposing = any(isinstance(e, Transpose) and isinstance(e.operand, Product) for e in before.walk())
    parsed, checker = _Text(text, trees, SPELLINGS[dialect_of(text)], transposing), SpotChecker()

    def attempt(mistake: Misshape, edit: Edit) -> tuple[Diagnosis, float] | None:
        try:
            members = [*([] if before is None else [before]), *read(parsed.edited(edit))]
            links = [Equation(members[0], other) for other in members[1:]]
        except NotationError:
            return None
        if not links or not all(is_confirmed(link, model, checker) for link in links):
            return None
        return Diagnosis(mistake.name, mistake.sentence, mistake.kind, worth_saying(links[-1])), 0

    search = Search[Diagnosis](WORK, checker.work)
    for mistake in MISSHAPES if len(text) <= MAX_LENGTH else ():
        search.plan(map(partial(attempt, mistake), islice(filter(None, mistake.mendings(parsed)), MAX_EDITS)))
    return search.run().answer
