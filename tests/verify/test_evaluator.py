"""The evaluator on its own, with no help from the kernel."""

import pytest
from flint import fmpq
from hypothesis import given
from hypothesis import strategies as st

from derive.notation.context import read_context
from derive.notation.reader import read_equation, read_expression
from verify.claims.judge import on_designs
from verify.claims.spot_checks import probe, same_value
from verify.evaluation.stencils import cubature

SIMPLE, PARTITIONED = ["assume simple regression"], ["assume partitioned"]
NOT_NORMAL, NO_INTERCEPT = ["assume no normality"], ["assume no intercept"]
OMEGA = ["assume Var(eps) = sigma^2 Omega"]


def verdict(claim, lines=()):
    context = read_context(lines)
    return on_designs(read_equation(claim, context), context.model)


HOLDS = [
    ("SST = SSR + SSE", []),
    ("betahat - betahat_(i) = (X'X)^-1 x_i e_i / (1 - h_ii)", []),
    ("t_i = r_i sqrt((n - p - 1) / (n - p - r_i^2))", []),
    ("Var(MSE) = 2 sigma^4 / (n - p)", []),
    ("E(s^2) = sigma^2", NOT_NORMAL),
    ("E(eps_1^4) = 3 sigma^4", []),
    ("Var(y_0 - yhat_0) = sigma^2 (1 + x_0' (X'X)^-1 x_0)", []),
    ("Cov(e_i, e_j) = -sigma^2 h_ij for i != j", []),
    ("Var(e) = sigma^2 M Omega M", OMEGA),
    ("Omega^(1/2) Omega^(1/2) = Omega", OMEGA),
    ("d/dbeta log(eps'eps) = -2 X'eps / (eps'eps)", []),
    ("d/dbeta (beta'beta)^2 = 4 (beta'beta) beta", []),
    ("rank(H) = p", []),
    ("det(X'X - x_i x_i') = (1 - h_ii) det(X'X)", []),
    ("E(C y) = beta", ["let C: p x n", "given C X = I"]),
    ("C X = I", ["let C: p x n", "given E(C y) = beta"]),
    ("H = H_1 + H_2", [*PARTITIONED, "given X_1' X_2 = 0"]),
    ("betahat = X'y", [*NO_INTERCEPT, "given X'X = I"]),
    ("betahat = X'y / n", ["given X'X = n I"]),
    ("Var(Q y) = sigma^2 I", [*OMEGA, "let Q: n x n", "given Q'Q = Omega^-1"]),
    ("A A A = A", ["let A: p x p", "given A A = A"]),
    ("tr(A) = rank(A)", ["let A: n x n idempotent"]),
    ("betahat_0 = ybar", [*SIMPLE, "given xbar = 0"]),
    ("(R G R')^-1 R G R' = I", ["let R: q x p", "let G = (X'X)^-1"]),
]
FAILS = [
    ("SST = SSR + SSE", NO_INTERCEPT),
    ("Var(MSE) = 2 sigma^4 / (n - p)", NOT_NORMAL),
    ("E(eps_i^3) = 0", NOT_NORMAL),
    ("Cov(e_i, e_j) = -sigma^2 h_ij", []),  # fails only where i = j
    ("Cov(e_i, e_j) = sigma^2 (1 - h_ij)", []),  # fails only where they differ
    ("sqrt(e_i^2) = e_i", []),
    ("sqrt((1 - lambda)^2) = lambda - 1", []),
    ("n - p = p + 1", []),  # true on the first design tried
    ("A' = A", ["let A: n x n idempotent"]),
    ("W = W_{11} I", ["let W: n x n diagonal positive"]),
    ("rank(A) = n", ["let A: n x n"]),
    ("rank(C) = p", ["let C: p x n"]),
    ("rank(Z) = p", ["let Z: m x p"]),
    ("X C = H", ["let C: p x n", "given C X = I"]),
    ("A = A'", ["let A: p x p", "given A A = A"]),
    ("E(y_9) = 0", []),
]


@pytest.mark.parametrize(("claim", "lines"), HOLDS)
def test_a_true_claim_holds_on_every_design(claim, lines):
    assert verdict(claim, lines).name == "tested"


@pytest.mark.parametrize(("claim", "lines"), FAILS)
def test_a_false_claim_is_caught_by_the_evaluator_alone(claim, lines):
    assert verdict(claim, lines).name == "refuted"


@pytest.mark.parametrize(
    "claim", ["(I - H)^-1 (I - H) = I", "(X X')^-1 y = y", "1 / (1'e) = 2", "(e e')^-2 = I"]
)
def test_what_is_singular_on_every_design_is_ill_formed(claim):
    assert verdict(claim).name == "ill-formed"


@pytest.mark.parametrize(
    ("claim", "lines"),
    [
        ("E(r_i^2) = 1", []),
        ("E(s) = sigma", []),
        ("E(|eps_i|) = sigma", []),
        ("E(sqrt(eps_i^2)) = 0", []),
        ("E(eps_i^10) = 945 sigma^10", []),
        ("sqrt(-SSE) = 0", []),
        ("H = 0", ["given X'X = I"]),  # the intercept's column has length n
        ("c = 5", ["let c: scalar", "given c = 1", "given c = 2"]),
        ("B A = 0", ["let A: p x p", "let B: p x p", "given A B = 0"]),  # solving for either makes it 0
    ],
)
def test_what_cannot_be_evaluated_soundly_is_undecided(claim, lines):
    assert verdict(claim, lines).name == "undecided"


@given(
    st.lists(st.integers(0, 4), min_size=3, max_size=3), st.lists(st.integers(1, 5), min_size=3, max_size=3)
)
def test_cubature_gives_the_moments_of_a_normal_vector(powers, variances):
    standard = [1, 0, 1, 0, 3]
    expected, found = fmpq(1), fmpq(0)
    for k, variance in zip(powers, variances, strict=True):
        expected *= standard[k] * variance ** (k // 2)
    for point, weight in cubature([fmpq(v) for v in variances], sum(powers), normal=True):
        z = [dict(point).get(k, fmpq(0)) for k in range(3)]
        found += weight * z[0] ** powers[0] * z[1] ** powers[1] * z[2] ** powers[2]
    assert found == expected


def test_same_value_needs_equal_shapes_and_values():
    context = read_context([])
    e, my, y, singular, total = (read_expression(t, context) for t in ("e", "M y", "y", "M^-1 y", "SSE"))
    assert same_value(e, my, context.model)
    assert not any(same_value(e, other, context.model) for other in (y, singular, total))
    assert not same_value(singular, singular, context.model)
    first, second, third = probe([e, my, singular], context.model)
    assert first == second
    assert third is None
