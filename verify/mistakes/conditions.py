"""Assumptions that would make a false line true."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from typing import NamedTuple

from derive.expression import nodes
from derive.expression.base import Expr
from derive.expression.build import count, identity, inner, product, zero
from derive.expression.equation import Equation
from derive.expression.shapes import N, P, Shape
from derive.mistakes.mistake import ASSUMING, MOMENTS, SUMS
from derive.model.model import LAMBDA, SPHERICAL, Model, Y
from derive.model.quantities import quantities
from verify.claims.spot_checks import SpotChecker
from verify.designs.sizes import floors_of
from verify.evaluation.survey import has_moment, variables_in
from verify.mistakes.mends import Mistake, is_confirmed

LARGEST_SIZE = 12  # a line that needs a larger design, as with beta_30, is slow to put under new givens


class NarrowerClaim(NamedTuple):
    """The claim and the model under one more assumption."""

    claim: Equation
    model: Model
    assumption: str | Equation  # as it is told
    given: Equation | None = None  # the same, where an equation can say it

    def restates(self, claim: Equation) -> bool:
        """Whether the assumption is the claim itself, but for moving terms and factors about."""
        from derive.links.likeness import GoalMatcher  # loaded late, as few claims get this far

        return self.given is not None and GoalMatcher(self.given, replace(self.model, givens=())).is_goal(
            claim
        )


@dataclass(frozen=True)
class MissingAssumption(Mistake):
    narrowings: Callable[[Equation, Model], Iterator[NarrowerClaim]]

    def met_by(self, equation: Equation, model: Model, checker: SpotChecker) -> NarrowerClaim | None:
        """To be confirmed, the claim must hold on designs that meet the assumption. So it can be met."""
        if max(least for _, least in floors_of(model, equation)) > LARGEST_SIZE:
            return None
        narrower = self.narrowings(equation, model)
        return next((each for each in narrower if is_confirmed(each.claim, each.model, checker)), None)


def _given(equation: Equation, model: Model, left: Expr, right: Expr | None = None) -> NarrowerClaim:
    given = Equation(left, zero(left.shape) if right is None else right)
    return NarrowerClaim(equation, replace(model, givens=(*model.givens, given)), given, given)


def _declared(equation: Equation, model: Model) -> list[nodes.Variable]:
    found = variables_in(equation.left, equation.right)
    return [variable for variable in found if variable != model.X and 1 not in variable.shape]


def _intercept(equation: Equation, model: Model) -> Iterator[NarrowerClaim]:
    if not model.intercept and replace(model, intercept=True).columns == model.columns:
        yield NarrowerClaim(equation, replace(model, intercept=True), "the model had an intercept")


def _spherical(equation: Equation, model: Model) -> Iterator[NarrowerClaim]:
    if model.covariance != SPHERICAL and has_moment(*equation.sides):
        words = "the errors were uncorrelated, with equal variances"
        yield NarrowerClaim(equation, replace(model, covariance=SPHERICAL), words)


def _normal(equation: Equation, model: Model) -> Iterator[NarrowerClaim]:
    if not model.normal and has_moment(*equation.sides):
        yield NarrowerClaim(equation, replace(model, normal=True), "the errors were normal")


def _symmetric(equation: Equation, model: Model) -> Iterator[NarrowerClaim]:
    for matrix in _declared(equation, model):
        if matrix.shape == matrix.shape.T and not matrix.traits & {"symmetric", "diagonal", "positive"}:
            yield _given(equation, model, nodes.Transpose(matrix), matrix)


def _orthogonal_blocks(equation: Equation, model: Model) -> Iterator[NarrowerClaim]:
    if model.structure == "partitioned":
        yield _given(equation, model, inner(quantities(model)("X_1"), quantities(model)("X_2")))


def _unbiased(equation: Equation, model: Model) -> Iterator[NarrowerClaim]:
    for matrix in _declared(equation, model):
        if matrix.shape == Shape(model.columns, N) and not model.givens:
            yield _given(equation, model, product(matrix, model.X))
            yield _given(equation, model, product(matrix, model.X), identity(model.columns))


def _unweighted(equation: Equation, model: Model) -> Iterator[NarrowerClaim]:
    for matrix in dict.fromkeys([*_declared(equation, model), *variables_in(model.covariance)]):
        if matrix.shape == Shape(N, N) and "positive" in matrix.traits:
            yield _given(equation, model, matrix, identity(N))


def _orthonormal(equation: Equation, model: Model) -> Iterator[NarrowerClaim]:
    if model.columns == P and model.X in variables_in(equation.left, equation.right):
        narrower = _given(equation, replace(model, intercept=False), inner(model.X, model.X), identity(P))
        words = "XᵀX were I, which needs a model with no intercept"  # a column of ones has length √n
        yield narrower._replace(assumption=words) if model.intercept else narrower


def _unpenalised(equation: Equation, model: Model) -> Iterator[NarrowerClaim]:
    if LAMBDA in variables_in(equation.left, equation.right):
        at_zero = equation.map(lambda side: nodes.At(side, LAMBDA, nodes.Number(0)))
        yield NarrowerClaim(at_zero, model, "λ were 0", Equation(LAMBDA, nodes.Number(0)))


def _no_signal(equation: Equation, model: Model) -> Iterator[NarrowerClaim]:
    if has_moment(*equation.sides):
        yield _given(equation, model, model.beta)


def _centred_response(equation: Equation, model: Model) -> Iterator[NarrowerClaim]:
    if Y in variables_in(equation.left, equation.right):
        yield _given(equation, model, quantities(model)("ybar"))


def _centred_regressor(equation: Equation, model: Model) -> Iterator[NarrowerClaim]:
    if model.structure == "simple":
        yield _given(equation, model, quantities(model)("xbar"))


def _one_regressor(equation: Equation, model: Model) -> Iterator[NarrowerClaim]:
    if model.columns == P and model.intercept and model.structure == "general" and not model.givens:
        words = 'there were just one regressor: --with "assume simple regression"'
        yield _given(equation, model, count(P), nodes.Number(2))._replace(assumption=words)


def _summed(equation: Equation, model: Model) -> Iterator[NarrowerClaim]:
    if len(equation.free_indices) == 1:
        [index] = equation.free_indices
        totals = Equation(nodes.Sum(equation.left, index), nodes.Sum(equation.right, index))
        yield NarrowerClaim(totals, model, f"both sides were summed over {index.name}")


# Each of these restores something that the usual model has, so it is the likeliest cause.
USUAL = (
    MissingAssumption(
        "assumed-intercept", "This needs an intercept, and the model has none.", ASSUMING, _intercept
    ),
    MissingAssumption(
        "assumed-equal-variances",
        "This takes Var(ε) to be σ²I, but these errors have another covariance matrix.",
        ASSUMING,
        _spherical,
    ),
    MissingAssumption(
        "assumed-normality", "This needs normal errors, which were not assumed.", ASSUMING, _normal
    ),
)

SYMMETRY = MissingAssumption(
    "assumed-symmetry", "This treats a matrix as symmetric that need not be.", ASSUMING, _symmetric
)

# Special cases. A plain slip, such as a wrong sign, can vanish in one of these too, so they come after slips.
SPECIAL = (
    SYMMETRY,
    MissingAssumption(
        "assumed-orthogonal-blocks",
        "This holds when the two blocks of X are orthogonal, but not in general.",
        ASSUMING,
        _orthogonal_blocks,
    ),
    MissingAssumption(
        "assumed-unbiasedness",
        "This uses a condition for unbiasedness, such as CX = I or DX = 0, that was not given.",
        ASSUMING,
        _unbiased,
    ),
    MissingAssumption(
        "weights-ignored",
        "This holds when the weights or the covariance matrix are I, but not in general.",
        ASSUMING,
        _unweighted,
    ),
    MissingAssumption(
        "assumed-orthonormal-columns", "This holds when XᵀX = I, but not in general.", ASSUMING, _orthonormal
    ),
    MissingAssumption(
        "penalty-ignored",
        "This holds for least squares, where λ is 0, but not with the penalty.",
        ASSUMING,
        _unpenalised,
    ),
    MissingAssumption(
        "mean-term-lost",
        "This holds when the mean of y is 0. The term that comes from Xβ is missing.",
        MOMENTS,
        _no_signal,
    ),
    MissingAssumption(
        "uncentred-response",
        "This holds when ȳ is 0. The correction for the mean, such as nȳ², is missing.",
        ASSUMING,
        _centred_response,
    ),
    MissingAssumption(
        "uncentred-regressor", "This holds when x̄ is 0, but not in general.", ASSUMING, _centred_regressor
    ),
    MissingAssumption(
        "true-only-in-sum", "This holds for the sum over all cases, not for each.", SUMS, _summed
    ),
    MissingAssumption(
        "assumed-one-regressor",
        "This holds with one regressor, but not in general.",
        ASSUMING,
        _one_regressor,
    ),
)
