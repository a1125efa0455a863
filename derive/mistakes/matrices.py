"""Slips in the algebra of matrices."""

from collections.abc import Iterator
from itertools import combinations

from derive.expression.base import Expr
from derive.expression.build import identity, untransposed
from derive.expression.nodes import Add, Identity, Inverse, Named, Number, Power, Product, Trace, Transpose
from derive.expression.shapes import ONE, N
from derive.mistakes.mistake import (
    INVERSES,
    ORDER,
    SYMBOLS,
    TERMS,
    TRACES,
    TRANSPOSES,
    Slip,
    either,
    on_words,
)
from derive.model.model import Model
from derive.model.quantities import quantities
from derive.rules.facts import is_symmetric
from derive.rules.letters import A
from derive.rules.pattern import pattern_rule
from derive.rules.rule import Rewrite
from derive.rules.terms import Word, is_unit, letters, split, times

PROJECTIONS = ("H", "M", "H_1", "M_1", "H_2", "M_2")


def pattern(before: Expr, after: Expr) -> Rewrite:
    rule = pattern_rule("", "", before, after)
    return lambda node, model: rule.rewrite(node, model) if isinstance(node, rule.heads) else ()


def _is_square(expr: Expr) -> bool:
    return bool(expr.shape.rows == expr.shape.cols) and not expr.is_scalar


def _runs(word: Word, longest: int = 4) -> Iterator[tuple[Word, Word, Word]]:
    """Yield each way to cut a word into what is before a run, the run, and what is after it."""
    for start, stop in combinations(range(len(word) + 1), 2):
        if stop - start <= longest:
            yield word[:start], word[start:stop], word[stop:]


def _square_runs(word: Word) -> Iterator[tuple[Word, Expr, Word]]:
    for before, run, after in _runs(word):
        if run[0].shape.rows == run[-1].shape.cols != ONE and not any(map(is_unit, run)):
            yield before, times(*run), after


def _in_the_same_order(operator: type[Transpose | Inverse]) -> Rewrite:
    def commit(node: Expr, model: Model) -> Iterator[Expr]:
        if isinstance(node, operator) and isinstance(node.operand, Product):
            yield Product(tuple(map(operator, node.operand.factors)))

    return commit


def _reversed_run(operator: type[Transpose | Inverse]) -> Rewrite:
    def change(word: Word) -> Iterator[Word]:
        for before, run, after in _runs(word):
            if len(run) > 1 and all(isinstance(letter, operator) for letter in run):
                yield (*before, *reversed(run), *after)

    return on_words(change)


@on_words
def _commuted(word: Word) -> Iterator[Word]:
    for before, run, after in _runs(word):
        for cut in range(1, len(run)):
            yield (*before, *run[cut:], *run[:cut], *after)


@on_words
def _transposed(word: Word) -> Iterator[Word]:
    for before, square, after in _square_runs(word):
        if len(letters(square)) == 1 and not is_symmetric(square):
            yield (*before, Transpose(square), *after)


def _inverse_dropped(node: Expr, model: Model) -> Iterator[Expr]:
    if isinstance(node, Inverse):
        yield node.operand


@on_words
def _inverse_added(word: Word) -> Iterator[Word]:
    for before, square, after in _square_runs(word):
        if not isinstance(square, Inverse | Identity):
            yield (*before, Inverse(square), *after)


def _sum_inverted(node: Expr, model: Model) -> Iterator[Expr]:
    if isinstance(node, Add) and _is_square(node):
        yield Inverse(node)


@on_words
def _matrix_dropped(word: Word) -> Iterator[Word]:
    for before, square, after in _square_runs(word):
        yield (*before, Identity(square.shape.rows), *after) if len(letters(square)) == 1 else word


def _inverse_of_sum(node: Expr, model: Model) -> Iterator[Expr]:
    if isinstance(node, Inverse) and isinstance(node.operand, Add):
        yield Add(tuple(map(Inverse, node.operand.terms)))


def _is_projection(expr: Expr) -> bool:
    return isinstance(expr, Named) and expr.builtin and expr.name in PROJECTIONS


def _projection_added(node: Expr, model: Model) -> Iterator[Expr]:
    if node.shape.rows == N and not isinstance(node, Product):
        q = quantities(model)
        yield from (times(q(key), node) for key in PROJECTIONS if key in q.table)


def _projection_squared(node: Expr, model: Model) -> Iterator[Expr]:
    if isinstance(node, Power) and _is_projection(node.base) and node.exponent == Number(2):
        yield identity(node.shape.rows)


@on_words
def _projection_twice(word: Word) -> Iterator[Word]:
    for before, run, after in _runs(word, 2):
        plain = [untransposed(letter) for letter in run]
        if len(run) == 2 and plain[0] == plain[1] and _is_projection(plain[0]):
            yield (*before, Identity(run[0].shape.rows), *after)


@on_words
def _hat_cancelled(word: Word) -> Iterator[Word]:
    for before, run, after in _runs(word, 3):
        match run:
            case design, Inverse(gram), Transpose(same) if same == design and letters(gram) == (
                run[2],
                design,
            ):
                yield (*before, Identity(design.shape.rows), *after)


def _trace_split(node: Expr, model: Model) -> Iterator[Expr]:
    if isinstance(node, Trace) and isinstance(node.operand, Product):
        term = split(node.operand)
        for before, square, after in _square_runs(term.word):
            if after and not before:
                scalars = [factor for factor in node.operand.factors if factor.is_scalar]
                yield times(*scalars, Trace(square), Trace(times(*after)))


def _inner_for_outer(node: Expr, model: Model) -> Iterator[Expr]:
    """An outer product made into an inner one, which then multiplies whatever stood around it."""
    word = letters(node)
    for before, run, after in _runs(word, 2):
        if len(run) == 2 and run[0].shape.cols == ONE and run[0].shape == run[1].shape.T:
            scalars = [factor for factor in node.args if factor.is_scalar]
            yield times(*scalars, Product(run[::-1]), *before, Identity(run[0].shape.rows), *after)


MATRICES = (
    Slip(
        "transpose-not-reversed",
        "Transposing a product reverses its order: (AB)ᵀ = BᵀAᵀ.",
        TRANSPOSES,
        _in_the_same_order(Transpose),
        _reversed_run(Transpose),
    ),
    Slip(
        "inverse-not-reversed",
        "Inverting a product reverses its order: (AB)⁻¹ = B⁻¹A⁻¹.",
        INVERSES,
        _in_the_same_order(Inverse),
        _reversed_run(Inverse),
    ),
    Slip("inverse-of-sum", "The inverse of a sum is not the sum of the inverses.", INVERSES, _inverse_of_sum),
    Slip(
        "trace-of-product",
        "The trace of a product is not the product of the traces.",
        TRACES,
        _trace_split,
    ),
    Slip(
        "trace-of-inverse",
        "The trace of an inverse is not the reciprocal of the trace.",
        TRACES,
        pattern(Trace(Inverse(A)), Inverse(Trace(A))),
    ),
    Slip(
        "projection-squared",
        "A projection times itself is the same projection, not I.",
        SYMBOLS,
        either(_projection_squared, _projection_twice),
    ),
    Slip(
        "hat-matrix-cancelled",
        "X(XᵀX)⁻¹Xᵀ does not cancel to I. That would need a square X.",
        INVERSES,
        _hat_cancelled,
    ),
    Slip(
        "inner-for-outer",
        "An inner product aᵀb, which is a number, stands for the outer product abᵀ, which is a matrix.",
        TRANSPOSES,
        _inner_for_outer,
    ),
    Slip(
        "transpose-for-inverse",
        "A transpose stands where an inverse belongs.",
        INVERSES,
        pattern(Inverse(A), Transpose(A)),
        pattern(Transpose(A), Inverse(A)),
    ),
    Slip(
        "stray-inverse",
        "A matrix is inverted that should not be.",
        INVERSES,
        _inverse_added,
        _inverse_dropped,
    ),
    Slip(
        "inverse-lost",
        "A matrix that should be inverted is not.",
        INVERSES,
        _inverse_dropped,
        either(_inverse_added, _sum_inverted),
    ),
    Slip(
        "commuted", "Two matrices changed places, but AB is not BA in general.", ORDER, _commuted, _commuted
    ),
    Slip("transpose-lost", "A transpose was lost or added.", TRANSPOSES, _transposed, _transposed),
)

# These explain much, so they are tried last.
LOST_MATRICES = (
    Slip(
        "matrix-lost",
        "A matrix was dropped from a product, as if it were I.",
        TERMS,
        _matrix_dropped,
        _projection_added,
    ),
    Slip("stray-matrix", "A product has a matrix in it that does not belong.", TERMS, None, _matrix_dropped),
)
