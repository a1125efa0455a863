"""Assumptions that would make a false line true."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace

from derive.expression import nodes
from derive.expression.base import Expr
from derive.expression.build import count, identity, inner, product, zero
from derive.expression.equation import Equation
from derive.expression.shapes import N, P, Shape
from derive.mistakes.mistake import ASSUMING, MOMENTS, SUMS, Mistake
from derive.model.model import LAMBDA, SPHERICAL, Model, Y
from derive.model.quantities import quantities
from verify.claims.spot_checks import same_value
from verify.designs.sizes import floors_of
from verify.evaluation.errors import Budget
from verify.evaluation.survey import has_moment, variables_in

LARGEST_SIZE = 12  # a line that needs a larger design, as with beta_30, is slow to put under new givens

# The claim and the model under one more assumption, and that assumption in words or as an equation.
Variant = tuple[Equation, Model, str | Equation]


@dataclass(frozen=True)
class Condition(Mistake):
    variants: Callable[[Equation, Model], Iterator[Variant]]

    def met_by(self, equation: Equation, model: Model, budget: Budget) -> str | Equation | None:
        """Return the assumption under which the equation holds, if it does under this one."""
        if budget.left <= 0 or max(least for _, least in floors_of(model, equation)) > LARGEST_SIZE:
            return None
        for claim, narrower, assumption in self.variants(equation, model):
            if same_value(claim.left, claim.right, narrower, claim.distinct, budget):
                return assumption
        return None


def _given(equation: Equation, model: Model, left: Expr, right: Expr | None = None) -> Variant:
    given = Equation(left, zero(left.shape) if right is None else right)
    return equation, replace(model, givens=(*model.givens, given)), given


def _declared(equation: Equation, model: Model) -> list[nodes.Variable]:
    found = variables_in(equation.left, equation.right)
    return [variable for variable in found if variable != model.X and 1 not in variable.shape]


def _intercept(equation: Equation, model: Model) -> Iterator[Variant]:
    if not model.intercept and replace(model, intercept=True).columns == model.columns:
        yield equation, replace(model, intercept=True), "the model had an intercept"


def _spherical(equation: Equation, model: Model) -> Iterator[Variant]:
    if model.covariance != SPHERICAL and has_moment(*equation.sides):
        yield (
            equation,
            replace(model, covariance=SPHERICAL),
            "the errors were uncorrelated, with equal variances",
        )


def _normal(equation: Equation, model: Model) -> Iterator[Variant]:
    if not model.normal and has_moment(*equation.sides):
        yield equation, replace(model, normal=True), "the errors were normal"


def _symmetric(equation: Equation, model: Model) -> Iterator[Variant]:
    for matrix in _declared(equation, model):
        if matrix.shape == matrix.shape.T and not matrix.traits & {"symmetric", "diagonal", "positive"}:
            yield _given(equation, model, nodes.Transpose(matrix), matrix)


def _orthogonal_blocks(equation: Equation, model: Model) -> Iterator[Variant]:
    if model.structure == "partitioned":
        yield _given(equation, model, inner(quantities(model)("X_1"), quantities(model)("X_2")))


def _unbiased(equation: Equation, model: Model) -> Iterator[Variant]:
    for matrix in _declared(equation, model):
        if matrix.shape == Shape(model.columns, N) and not model.givens:
            yield _given(equation, model, product(matrix, model.X))
            yield _given(equation, model, product(matrix, model.X), identity(model.columns))


def _unweighted(equation: Equation, model: Model) -> Iterator[Variant]:
    for matrix in dict.fromkeys([*_declared(equation, model), *variables_in(model.covariance)]):
        if matrix.shape == Shape(N, N) and "positive" in matrix.traits:
            yield _given(equation, model, matrix, identity(N))


def _orthonormal(equation: Equation, model: Model) -> Iterator[Variant]:
    if model.columns == P and model.X in variables_in(equation.left, equation.right):
        yield _given(equation, replace(model, intercept=False), inner(model.X, model.X), identity(P))


def _unpenalised(equation: Equation, model: Model) -> Iterator[Variant]:
    if LAMBDA in variables_in(equation.left, equation.right):
        left, right = (nodes.At(side, LAMBDA, nodes.Number(0)) for side in equation.sides)
        yield replace(equation, left=left, right=right), model, "λ were 0"


def _no_signal(equation: Equation, model: Model) -> Iterator[Variant]:
    if has_moment(*equation.sides):
        yield _given(equation, model, model.beta)


def _centred_response(equation: Equation, model: Model) -> Iterator[Variant]:
    if Y in variables_in(equation.left, equation.right):
        yield _given(equation, model, quantities(model)("ybar"))


def _centred_regressor(equation: Equation, model: Model) -> Iterator[Variant]:
    if model.structure == "simple":
        yield _given(equation, model, quantities(model)("xbar"))


def _one_regressor(equation: Equation, model: Model) -> Iterator[Variant]:
    if model.columns == P and model.intercept and model.structure == "general" and not model.givens:
        claim, narrower, _ = _given(equation, model, count(P), nodes.Number(2))
        yield claim, narrower, 'there were just one regressor: --with "assume simple regression"'


def _summed(equation: Equation, model: Model) -> Iterator[Variant]:
    if len(equation.free_indices) == 1:
        [index] = equation.free_indices
        totals = Equation(nodes.Sum(equation.left, index), nodes.Sum(equation.right, index))
        yield totals, model, f"both sides were summed over {index.name}"


# Each of these restores something that the usual model has, so it is the likeliest cause.
USUAL = (
    Condition("assumed-intercept", "This needs an intercept, and the model has none.", ASSUMING, _intercept),
    Condition(
        "assumed-equal-variances",
        "This takes Var(ε) to be σ²I, but these errors have another covariance matrix.",
        ASSUMING,
        _spherical,
    ),
    Condition("assumed-normality", "This needs normal errors, which were not assumed.", ASSUMING, _normal),
)

SYMMETRY = Condition(
    "assumed-symmetry", "This treats a matrix as symmetric that need not be.", ASSUMING, _symmetric
)

# Special cases. A plain slip, such as a wrong sign, can vanish in one of these too, so they come after slips.
SPECIAL = (
    SYMMETRY,
    Condition(
        "assumed-orthogonal-blocks",
        "This holds when the two blocks of X are orthogonal, but not in general.",
        ASSUMING,
        _orthogonal_blocks,
    ),
    Condition(
        "assumed-unbiasedness",
        "This uses a condition for unbiasedness, such as CX = I or DX = 0, that was not given.",
        ASSUMING,
        _unbiased,
    ),
    Condition(
        "weights-ignored",
        "This holds when the weights or the covariance matrix are I, but not in general.",
        ASSUMING,
        _unweighted,
    ),
    Condition(
        "assumed-orthonormal-columns",
        "This holds when XᵀX = I, but not in general.",
        ASSUMING,
        _orthonormal,
    ),
    Condition(
        "penalty-ignored",
        "This holds for least squares, where λ is 0, but not with the penalty.",
        ASSUMING,
        _unpenalised,
    ),
    Condition(
        "mean-term-lost",
        "This holds when the mean of y is 0. The term that comes from Xβ is missing.",
        MOMENTS,
        _no_signal,
    ),
    Condition(
        "uncentred-response",
        "This holds when ȳ is 0. The correction for the mean, such as nȳ², is missing.",
        ASSUMING,
        _centred_response,
    ),
    Condition(
        "uncentred-regressor", "This holds when x̄ is 0, but not in general.", ASSUMING, _centred_regressor
    ),
    Condition("true-only-in-sum", "This holds for the sum over all cases, not for each.", SUMS, _summed),
    Condition(
        "assumed-one-regressor",
        "This holds with one regressor, but not in general.",
        ASSUMING,
        _one_regressor,
    ),
)
