"""Rules for E, Var and Cov. Whatever does not depend on the errors is constant."""

from collections.abc import Iterator
from itertools import combinations

from derive.expression.base import Expr
from derive.expression.build import add, identity, is_zero, minus, power, unsigned, zero
from derive.expression.nodes import (
    Add,
    Covariance,
    Expectation,
    Negative,
    Number,
    Power,
    Sum,
    Trace,
    Transpose,
    Unit,
    Variance,
)
from derive.expression.shapes import ONE
from derive.model.model import NEW_ERROR, SIGMA, Model, Y
from derive.model.quantities import quantities
from derive.model.randomness import is_affine, is_random
from derive.rules.facts import depends_on, flipped, is_symmetric, marks, transposed
from derive.rules.laws.scalars import simplest
from derive.rules.laws.varying import bilinear, sandwich, varying_part
from derive.rules.rule import rule
from derive.rules.terms import Term, is_unit, join, over, plus, split, terms_of, times


@rule("expectation-linear", "E is linear, and constants come out of it", Expectation)
def expectation_linear(node: Expectation, model: Model) -> Iterator[Expr]:
    yield mean(node.operand)


def mean(expr: Expr) -> Expr:
    match expr:
        case _ if not is_random(expr):
            return expr
        case Add(terms):
            return plus(map(mean, terms), expr.shape)
        case Transpose(operand):
            return Transpose(mean(operand))
        case Trace() | Sum():
            return expr.map(mean)
    parts = sandwich(expr, is_random)
    return Expectation(expr) if parts.core == expr else parts.around(mean(parts.core))


@rule("error-mean", "the errors have mean zero", Expectation)
def error_mean(node: Expectation, model: Model) -> Iterator[Expr]:
    if node.operand in (quantities(model)("eps"), NEW_ERROR):
        yield zero(node.shape)


@rule("response-mean", "E(y) = Xβ, as the errors have mean zero", Expectation)
def response_mean(node: Expectation, model: Model) -> Iterator[Expr]:
    if node.operand == Y:
        yield times(model.X, model.beta)


@rule("error-variance", "the assumed variance of the errors", Variance, Expectation)
def error_variance(node: Variance | Expectation, model: Model) -> Iterator[Expr]:
    errors = quantities(model)("eps")
    if node in (Variance(errors), Expectation(times(errors, Transpose(errors)))):
        yield model.covariance
    elif node == Variance(NEW_ERROR):
        yield power(SIGMA, 2)


@rule("response-variance", "y has the variance of the errors, as Xβ is constant", Variance)
def response_variance(node: Variance, model: Model) -> Iterator[Expr]:
    if node.operand == Y:
        yield model.covariance


@rule("new-error-independent", "the new error is independent of the sample", Covariance)
def new_error_independent(node: Covariance, model: Model) -> Iterator[Expr]:
    for one, other in (node.args, node.args[::-1]):
        if not depends_on(one, Y) and not depends_on(other, NEW_ERROR):
            yield zero(node.shape)


@rule("constant-shift", "constant terms add nothing to a variance or covariance", Variance, Covariance)
def constant_shift(node: Expr, model: Model) -> Iterator[Expr]:
    varying = [varying_part(operand, is_random) for operand in node.args]
    yield zero(node.shape) if any(map(is_zero, varying)) else node.func(*varying)


@rule("collect-random", "collect the multiples of each random quantity", Variance, Covariance)
def collect_random(node: Expr, model: Model) -> Iterator[Expr]:
    yield node.map(_collected)


def _collected(column: Expr) -> Expr:
    groups: dict[Expr, list[Expr]] = {}
    for term in terms_of(column):
        matrix, vector = _linear(term)
        entry = times(*split(matrix).word, vector) if Unit in marks(matrix) and term.is_scalar else None
        groups.setdefault(entry or vector, []).append(join(split(matrix).factor) if entry else matrix)
    if len(groups) == len(terms_of(column)):
        return column
    return plus((times(_total(matrices), vector) for vector, matrices in groups.items()), column.shape)


def _total(matrices: list[Expr]) -> Expr:
    """Add multiples of one matrix by their coefficients."""
    words = {split(matrix).word for matrix in matrices}
    if len(words) > 1 or len(matrices) == 1:
        return plus(matrices, matrices[0].shape)
    coefficient = simplest(add(*(join(split(matrix).factor) for matrix in matrices)))
    return times(coefficient, *words.pop(), identity(matrices[0].shape.cols))


def _linear(column: Expr) -> tuple[Expr, Expr]:
    """Return A and v, where the column is Av and A is constant."""
    parts = sandwich(column, is_random) if is_random(column) else None
    if parts is None or parts.right:
        return identity(column.shape.rows), column
    return times(parts.scale, *parts.left, identity(parts.core.shape.rows)), parts.core


@rule("variance-entry", "an entry of the covariance matrix", Variance, Covariance)
def variance_entry(node: Expr, model: Model) -> Iterator[Expr]:
    (first, left), (second, right) = _linear(node.args[0]), _linear(node.args[-1])
    if is_unit(first) and is_unit(second):
        yield times(first, _covariance(left, right), transposed(second))


@rule("variance-multiple", "Var(cv) = c² Var(v) for constant c", Variance)
def variance_multiple(node: Variance, model: Model) -> Iterator[Expr]:
    scale, rest = _scaled(node.operand)
    yield times(scale, scale, Variance(rest))


@rule("covariance-multiple", "constant factors come out of a covariance", Covariance)
def covariance_multiple(node: Covariance, model: Model) -> Iterator[Expr]:
    (first, left), (second, right) = _scaled(node.left), _scaled(node.right)
    yield times(first, second, Covariance(left, right))


def _scaled(column: Expr) -> tuple[Expr, Expr]:
    """Return c and v, where the column is cv, c is constant, and v is a name or one entry of it."""
    matrix, vector = _linear(column)
    word = split(matrix).word
    if not all(map(is_unit, word)):
        return Number(1), column
    return join(split(matrix).factor), times(*word, vector)


@rule("variance-linear", "Var(Av) = A Var(v) Aᵀ for constant A", Variance)
def variance_linear(node: Variance, model: Model) -> Iterator[Expr]:
    matrix, vector = _linear(node.operand)
    yield times(matrix, Variance(vector), transposed(matrix))


@rule("covariance-linear", "Cov(Av, Bw) = A Cov(v, w) Bᵀ for constant A and B", Covariance)
def covariance_linear(node: Covariance, model: Model) -> Iterator[Expr]:
    (first, left), (second, right) = _linear(node.left), _linear(node.right)
    yield times(first, _covariance(left, right), transposed(second))


def _covariance(left: Expr, right: Expr) -> Expr:
    return Variance(left) if left == right else Covariance(left, right)


@rule("covariance-itself", "Cov(v, v) = Var(v)", Covariance)
def covariance_itself(node: Covariance, model: Model) -> Iterator[Expr]:
    yield _covariance(node.left, node.right)


@rule("covariance-swap", "Cov(v, w) = Cov(w, v)ᵀ", Covariance)
def covariance_swap(node: Covariance, model: Model) -> Iterator[Expr]:
    yield Transpose(Covariance(node.right, node.left))


@rule("covariance-of-sum", "covariance is additive in each argument", Covariance)
def covariance_of_sum(node: Covariance, model: Model) -> Iterator[Expr]:
    pairs = ((left, right) for left in terms_of(node.left) for right in terms_of(node.right))
    yield plus((_signed_covariance(left, right) for left, right in pairs), node.shape)


@rule("variance-of-sum", "the variance of a sum, with its covariances", Variance)
def variance_of_sum(node: Variance, model: Model) -> Iterator[Expr]:
    terms = terms_of(node.operand)
    crossed = [_signed_covariance(v, w) for v, w in combinations(terms, 2)]
    doubled = [times(Number(2), both) if node.is_scalar else add(both, Transpose(both)) for both in crossed]
    yield plus([*(_signed_covariance(term, term) for term in terms), *doubled], node.shape)


def _signed_covariance(left: Expr, right: Expr) -> Expr:
    result = _covariance(unsigned(left), unsigned(right))
    return result if isinstance(left, Negative) == isinstance(right, Negative) else Negative(result)


@rule("variance-definition", "the definition of variance and covariance", Variance, Covariance)
def variance_definition(node: Expr, model: Model) -> Iterator[Expr]:
    left, right = (minus(side, Expectation(side)) for side in (node.args[0], node.args[-1]))
    yield Expectation(times(left, Transpose(right)))


@rule("second-moment", "E(vwᵀ) = Cov(v, w) + E(v)E(w)ᵀ", Expectation)
def second_moment(node: Expectation, model: Model) -> Iterator[Expr]:
    term = split(node.operand)
    form = bilinear(node.operand, is_random)
    if form is not None and form[0].is_scalar:
        left, _, right = form
    elif term.factor == Term(1) and [letter.shape.cols == ONE for letter in term.word] == [True, False]:
        left, right = term.word[0], flipped(term.word[1:])[0]
    elif node.shape.cols == ONE and len(term.word) == 1 and is_random(join(term.factor)):
        left, right = term.word[0], join(term.factor)
    else:
        return
    if is_affine(left) and is_affine(right):
        yield add(_covariance(left, right), times(Expectation(left), Transpose(Expectation(right))))


@rule("error-quadratic-mean", "E(εᵀAε) = tr(A Var(ε)), as the errors have mean zero", Expectation)
def error_quadratic_mean(node: Expectation, model: Model) -> Iterator[Expr]:
    form = bilinear(node.operand, is_random)
    if form is not None and form[0] == form[2] == quantities(model)("eps"):
        yield Trace(times(form[1], Variance(form[0])))


@rule("quadratic-mean", "E(vᵀAw) = tr(A Cov(w, v)) + E(v)ᵀA E(w)", Expectation)
def quadratic_mean(node: Expectation, model: Model) -> Iterator[Expr]:
    form = bilinear(node.operand, is_random)
    if form is not None and not form[0].is_scalar:
        left, matrix, right = form
        spread = Trace(times(matrix, _covariance(right, left)))
        yield add(spread, times(Transpose(Expectation(left)), matrix, Expectation(right)))


@rule(
    "error-quadratic-variance",
    "Var(εᵀAε) = 2 tr(A Var(ε) A Var(ε)) for normal errors and symmetric A",
    Variance,
)
def error_quadratic_variance(node: Variance, model: Model) -> Iterator[Expr]:
    form = _quadratic(node.operand)
    if model.normal and form is not None and form[0] == quantities(model)("eps"):
        half = times(form[1], Variance(form[0]))
        yield times(Number(2), Trace(times(half, half)))


def _quadratic(scalar: Expr) -> tuple[Expr, Expr] | None:
    """Return v and a symmetric A, where the scalar is v'Av and v is normal when the errors are."""
    form = bilinear(scalar, is_random)
    if form is None or form[0] != form[2] or not is_affine(form[0]):
        return None
    vector, matrix, _ = form
    return vector, matrix if is_symmetric(matrix) else over(add(matrix, transposed(matrix)), Number(2))


@rule(
    "quadratic-variance",
    "Cov(vᵀAv, vᵀBv) = 2 tr(AΣBΣ) + 4 μᵀAΣBμ for normal v with mean μ and variance Σ",
    Variance,
    Covariance,
)
def quadratic_variance(node: Expr, model: Model) -> Iterator[Expr]:
    first, second = _quadratic(node.args[0]), _quadratic(node.args[-1])
    if model.normal and first and second:
        (v, left), (w, right) = first, second
        middle = times(left, _covariance(v, w), right)
        spread = times(Number(2), Trace(times(middle, _covariance(w, v))))
        yield add(spread, times(Number(4), Transpose(Expectation(v)), middle, Expectation(w)))


@rule("quadratic-covariance", "Cov(w, vᵀAv) = 2 Cov(w, v) A E(v) for jointly normal v and w", Covariance)
def quadratic_covariance(node: Covariance, model: Model) -> Iterator[Expr]:
    for linear, other in (node.args, node.args[::-1]):
        if model.normal and is_affine(linear) and (form := _quadratic(other)):
            column = times(Number(2), _covariance(linear, form[0]), form[1], Expectation(form[0]))
            yield column if linear is node.left else Transpose(column)


@rule(
    "normal-power",
    "E(z³) = μ³ + 3μv and E(z⁴) = μ⁴ + 6μ²v + 3v² for normal z with mean μ and variance v",
    Expectation,
)
def normal_power(node: Expectation, model: Model) -> Iterator[Expr]:
    match node.operand:
        case Power(base, Number(3 | 4 as order)) if model.normal and base.is_scalar and is_affine(base):
            centre, spread = Expectation(base), Variance(base)
            weights = (1, 3) if order == 3 else (1, 6, 3)
            terms = (
                times(Number(w), power(centre, order - 2 * k), power(spread, k))
                for k, w in enumerate(weights)
            )
            yield plus(terms, node.shape)
