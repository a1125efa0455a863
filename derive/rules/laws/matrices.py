"""Rules for transposes, inverses, traces and determinants."""

from collections.abc import Callable, Iterator
from itertools import pairwise

from derive.expression.base import Expr
from derive.expression.build import add, count, identity, minus, power, product
from derive.expression.equation import Equation
from derive.expression.nodes import (
    Add,
    Determinant,
    Identity,
    Inverse,
    Named,
    Negative,
    Number,
    Product,
    Quotient,
    Rank,
    Trace,
    Transpose,
    Variable,
)
from derive.expression.shapes import ONE, SCALAR
from derive.kernel.theorem import is_certified
from derive.model.model import Model
from derive.rules.facts import flipped, is_diagonal, is_invertible, is_symmetric
from derive.rules.fingerprint import alike
from derive.rules.letters import INVERTIBLE, A, B, M, U, V, a, b, c
from derive.rules.pattern import pattern_rule
from derive.rules.rule import rule
from derive.rules.terms import Term, join, letters, over, plus, split, times


@rule("transpose-product", "(AB)ᵀ = BᵀAᵀ", Transpose)
def transpose_product(node: Transpose, model: Model) -> Iterator[Expr]:
    """The symmetry of a named matrix, such as H, is left for a reason of its own."""
    yield from _reversed(node, stays=lambda letter: is_symmetric(letter) and not isinstance(letter, Named))


@rule("transpose-symmetric", "(AB)ᵀ = BᵀAᵀ, and the inverse of a symmetric matrix is symmetric", Transpose)
def transpose_symmetric(node: Transpose, model: Model) -> Iterator[Expr]:
    if any(isinstance(letter, Inverse) and is_symmetric(letter) for letter in split(node.operand).word):
        yield from transpose_product.rewrite(node, model)


@rule("transpose-each", "(AB)ᵀ = BᵀAᵀ", Transpose)
def transpose_each(node: Transpose, model: Model) -> Iterator[Expr]:
    yield from _reversed(node, stays=lambda letter: False)


def _reversed(node: Transpose, stays: Callable[[Expr], bool]) -> Iterator[Expr]:
    if node.is_scalar:
        yield node.operand
    elif isinstance(node.operand, Product | Quotient | Negative):
        term = split(node.operand)
        word = (letter if stays(letter) else Transpose(letter) for letter in reversed(term.word))
        yield times(join(term.factor), *word, identity(node.shape.cols))


@rule("transpose-sum", "(A + B)ᵀ = Aᵀ + Bᵀ", Transpose)
def transpose_sum(node: Transpose, model: Model) -> Iterator[Expr]:
    if isinstance(node.operand, Add):
        yield plus(map(Transpose, node.operand.terms), node.shape)


transpose_inverse = pattern_rule(
    "transpose-inverse", "(A⁻¹)ᵀ = (Aᵀ)⁻¹", Transpose(Inverse(A)), Inverse(Transpose(A))
)


@rule("symmetric", "a symmetric matrix is its own transpose", Transpose)
def symmetric(node: Transpose, model: Model) -> Iterator[Expr]:
    if not isinstance(node.operand, Product) and is_symmetric(node.operand):
        yield node.operand


@rule("transpose-scalar", "a scalar equals its transpose", Product)
def transpose_scalar(node: Product, model: Model) -> Iterator[Expr]:
    if node.is_scalar and (word := letters(node)):
        yield times(*node.factors[: -len(word)], *flipped(word))


@rule("cancel-inverse", "A⁻¹A = I", Product)
def cancel_inverse(node: Product, model: Model) -> Iterator[Expr]:
    """Patterns could say this, but it is tried on every product, and looking beside an inverse is quicker."""
    factors = node.factors
    for k, letter in enumerate(factors):
        if not isinstance(letter, Inverse):
            continue
        inverted = letter.operand.factors if isinstance(letter.operand, Product) else (letter.operand,)
        for start in (k + 1, k - len(inverted)):
            run = factors[max(start, 0) : start + len(inverted)]
            if len(run) == len(inverted) and all(map(alike, run, inverted)):
                first = min(start, k)
                yield times(*factors[:first], Identity(letter.shape.rows), *factors[first + len(run) + 1 :])


inverse_twice = pattern_rule("inverse-twice", "(A⁻¹)⁻¹ = A", Inverse(Inverse(A)), A)
inverse_identity = pattern_rule("inverse-identity", "I⁻¹ = I", Inverse(Identity(M)), Identity(M))
combine_inverses = pattern_rule(
    "combine-inverses", "A⁻¹B⁻¹ = (BA)⁻¹", product(Inverse(A), Inverse(B)), Inverse(product(B, A))
)


@rule("inverse-multiple", "(cA)⁻¹ = A⁻¹/c", Inverse)
def inverse_multiple(node: Inverse, model: Model) -> Iterator[Expr]:
    term = split(node.operand)
    if term.coefficient and term.factor != Term(1):
        yield over(Inverse(times(*term.word)) if term.word else Identity(node.shape.rows), join(term.factor))


@rule("inverse-product", "(AB)⁻¹ = B⁻¹A⁻¹ for square A and B", Inverse)
def inverse_product(node: Inverse, model: Model) -> Iterator[Expr]:
    """Split the product wherever both parts are square."""
    word = letters(node.operand)
    cuts = [k + 1 for k, letter in enumerate(word) if letter.shape.cols == node.shape.rows]
    if len(cuts) > 1 and split(node.operand).factor == Term(1):
        parts = [times(*word[start:stop]) for start, stop in pairwise([0, *cuts])]
        yield times(*map(Inverse, reversed(parts)))


@rule("complete-inverse", "(A + B)⁻¹A = I − (A + B)⁻¹B", Product)
def complete_inverse(node: Product, model: Model) -> Iterator[Expr]:
    factors = node.factors
    for k, letter in enumerate(factors):
        if not (isinstance(letter, Inverse) and isinstance(total := letter.operand, Add)):
            continue
        longest = max(total.terms, key=lambda term: len(split(term).word))
        word, rest = split(longest).word, plus((term for term in total.terms if term != longest), total.shape)
        scale, unit = join(split(longest).factor), Identity(total.shape.rows)
        if word and factors[k + 1 : k + 1 + len(word)] == word:
            yield times(
                *factors[:k], over(minus(unit, times(letter, rest)), scale), *factors[k + 1 + len(word) :]
            )
        if word and factors[max(k - len(word), 0) : k] == word:
            yield times(
                *factors[: k - len(word)], over(minus(unit, times(rest, letter)), scale), *factors[k + 1 :]
            )


@rule("idempotent", "the matrix is idempotent", Product)
def idempotent(node: Product, model: Model) -> Iterator[Expr]:
    for k, (left, right) in enumerate(pairwise(node.factors)):
        if left == right and isinstance(left, Variable) and "idempotent" in left.traits:
            yield times(*node.factors[:k], *node.factors[k + 1 :])


@rule("diagonals-commute", "diagonal matrices commute", Product)
def diagonals_commute(node: Product, model: Model) -> Iterator[Expr]:
    for k, (left, right) in enumerate(pairwise(node.factors)):
        if is_diagonal(left) and is_diagonal(right):
            yield times(*node.factors[:k], right, left, *node.factors[k + 2 :])


@rule("trace-constant", "constants come out of the trace", Trace)
def trace_constant(node: Trace, model: Model) -> Iterator[Expr]:
    term = split(node.operand)
    yield times(join(term.factor), Trace(join(term._replace(coefficient=1, scalars=()))))


@rule("trace-linear", "the trace is linear", Trace)
def trace_linear(node: Trace, model: Model) -> Iterator[Expr]:
    yield _trace(node.operand)


def _trace(matrix: Expr) -> Expr:
    if matrix.is_scalar:
        return matrix
    if isinstance(matrix, Add):
        return plus(map(_trace, matrix.terms), SCALAR)
    term = split(matrix)
    inside = times(*term.word, Identity(matrix.shape.rows))
    return times(join(term.factor), _trace(inside) if isinstance(inside, Add) else Trace(inside))


trace_identity = pattern_rule("trace-identity", "the trace of I is its order", Trace(Identity(M)), count(M))
trace_transpose = pattern_rule("trace-transpose", "tr(Aᵀ) = tr(A)", Trace(Transpose(A)), Trace(A))


trace_cycle = pattern_rule("trace-cycle", "tr(AB) = tr(BA)", Trace(product(U, V)), Trace(product(V, U)))


@rule("trace-outer", "tr(abᵀ) = bᵀa", Trace)
def trace_outer(node: Trace, model: Model) -> Iterator[Expr]:
    term = split(node.operand)
    for k, letter in enumerate(term.word):
        if letter.shape.rows == ONE:
            yield times(join(term.factor), *term.word[k:], *term.word[:k])


@rule("scalar-as-trace", "a scalar is its own trace, and tr(AB) = tr(BA)", Product)
def scalar_as_trace(node: Product, model: Model) -> Iterator[Expr]:
    if node.is_scalar and (word := letters(node)):
        yield times(*node.factors[: -len(word)], Trace(times(*word[1:], word[0])))


@rule("rank-idempotent", "the rank of an idempotent matrix is its trace", Rank)
def rank_idempotent(node: Rank, model: Model) -> Iterator[Expr]:
    matrix = node.operand
    if matrix.shape.rows == matrix.shape.cols and is_certified(
        Equation(times(matrix, matrix), matrix), model
    ):
        yield Trace(matrix)


@rule("rank-full", "the matrix has full rank", Rank)
def rank_full(node: Rank, model: Model) -> Iterator[Expr]:
    if is_invertible(node.operand) or node.operand == model.X:
        yield count(node.operand.shape.cols)


determinant_rules = (
    pattern_rule(
        "determinant-update",
        "det(A + abᵀ) = det(A)(1 + bᵀA⁻¹a)",
        Determinant(add(INVERTIBLE, product(a, Transpose(b)))),
        product(Determinant(INVERTIBLE), add(Number(1), product(Transpose(b), Inverse(INVERTIBLE), a))),
    ),
    pattern_rule(
        "determinant-product",
        "det(AB) = det(A) det(B)",
        Determinant(product(A, B)),
        product(Determinant(A), Determinant(B)),
    ),
    pattern_rule("determinant-transpose", "det(Aᵀ) = det(A)", Determinant(Transpose(A)), Determinant(A)),
    pattern_rule(
        "determinant-inverse", "det(A⁻¹) = 1/det(A)", Determinant(Inverse(A)), Inverse(Determinant(A))
    ),
    pattern_rule(
        "determinant-multiple",
        "det(cA) = cᵐ det(A) for A of order m",
        Determinant(product(c, A)),
        product(power(c, count(M)), Determinant(A)),
    ),
    pattern_rule("determinant-identity", "det(I) = 1", Determinant(Identity(M)), Number(1)),
)
