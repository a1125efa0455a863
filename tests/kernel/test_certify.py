import pytest

from derive.kernel.theorem import Theorem, Uncertified, certify, with_fewest_hypotheses
from derive.notation.context import read_context
from derive.notation.reader import read_equation

RIDGE = ["let R = (X'X + lambda I)^-1"]
WEIGHTS = ["let W: n x n diagonal positive", "let b_w = (X'W X)^-1 X'W y"]
GLS = ["assume Var(eps) = sigma^2 Omega", "let g = (X' Omega^-1 X)^-1 X' Omega^-1 y"]
UNBIASED = ["let C: p x n", "given C X = I"]
SQUARES = ["let A: n x n invertible", "let B: n x n invertible", "let u: n x 1", "let v: n x 1"]
SIMPLE, BLOCKS, ORIGIN = ["assume simple regression"], ["assume partitioned"], ["assume no intercept"]

# Each true claim is beside a near miss.
PAIRS = [
    ([], "H H = H", "H H = I"),
    ([], "tr(M) = n - p", "tr(M) = n - k"),
    ([], "SST = SSR + SSE", "SSR = y'H y"),
    ([], "Var(MSE) = 2 sigma^4/(n - p)", "Var(MSE) = 2 sigma^4/n"),
    ([], "Cov(betahat, SSE) = 0", "Cov(y, e) = 0"),
    ([], "D_i = r_i^2 h_ii/(p (1 - h_ii))", "D_i = t_i^2 h_ii/(p (1 - h_ii))"),
    ([], "t_i = r_i sqrt((n - p - 1)/(n - p - r_i^2))", "t_i = sqrt(r_i^2 (n - p - 1)/(n - p - r_i^2))"),
    ([], r"\sum_{j \ne i} h_{ij}^2 = h_{ii}(1 - h_{ii})", r"\sum_{j \ne i} h_{ij}^2 = h_{ii}"),
    ([], "sum_i h_ii/(1 - h_ii) = sum_i 1/(1 - h_ii) - n", "sum_i h_ii/(1 - h_ii) = p/(n - p)"),
    ([], "E(sum_i e_i^2/(1 - h_ii)) = n sigma^2", "E(sum_i e_i^2) = n sigma^2"),
    ([], "E(sum_i e_i^4) = 3 sigma^4 sum_i (1 - h_ii)^2", "E(sum_i e_i^4) = 3 n sigma^4"),
    ([], "Cov(e_i, e_j) = -sigma^2 h_ij for i != j", "Cov(e_i, e_j) = -sigma^2 h_ij"),
    ([], "Var(y_0 - yhat_0) = sigma^2 (1 + x_0'(X'X)^-1 x_0)", "Var(y_0 - yhat_0) = sigma^2"),
    ([], "d/dbeta (eps'eps) = -2 X'eps", "d/dbeta (eps'eps) = 0"),
    ([], "(I - 2H)^-1 = I - 2H", "(I + H)^-1 = I - H"),
    (["let c: scalar"], "sqrt(c^4) = c^2", "sqrt(c^2) = c"),
    (RIDGE, "R X' = X'(X X' + lambda I)^-1", "X R X' X R X' = X R X'"),
    (RIDGE, "tr(X R X') = p - lambda tr(R)", "tr(X R X') = p"),
    (WEIGHTS, "sum_i W_ii (y_i - x_i' b_w) = 0", "sum_i (y_i - x_i' b_w) = 0"),
    (WEIGHTS, "sum_i W_ii (y_i - x_i' b_w)^2 = y'W y - b_w' X'W y", "W H = H W"),
    (WEIGHTS, "(W + X X')^-1 = W^-1 - W^-1 X (I + X'W^-1 X)^-1 X'W^-1", "(W + X X')^-1 = W^-1"),
    (GLS, "Cov(g, betahat - g) = 0", "Var(betahat) = Var(g)"),
    (UNBIASED, "C H = (X'X)^-1 X'", "C = (X'X)^-1 X'"),
    (SQUARES, "(A B)^-1 = B^-1 A^-1", "(A B)^-1 = A^-1 B^-1"),
    (SQUARES, "tr(A B A') = tr(A'A B)", "tr(A B A') = tr(A A' B)"),
    (SQUARES, "(A + u v')^-1 u = A^-1 u/(1 + v'A^-1 u)", "(A + u v')^-1 u = A^-1 u/(1 + u'A^-1 v)"),
    (SIMPLE, "betahat_1 = S_xy/S_xx", "betahat_1 = S_xy/S_yy"),
    (SIMPLE, "Cov(betahat_0, betahat_1) = -sigma^2 xbar/S_xx", "Cov(betahat_0, betahat_1) = 0"),
    (SIMPLE, "b_1 = r_xy sqrt(S_yy/S_xx)", "b_1 = r_xy sqrt(S_xx/S_yy)"),
    ([], "sqrt(R^2) = cor(y, yhat)", "R^2 = cor(y, yhat)"),
    ([], "det(X_(i)'X_(i)) = (1 - h_ii) det(X'X)", "det(X_(i)'X_(i)) = (1 + h_ii) det(X'X)"),
    (SQUARES, "det(A B A^-1) = det(B')", "det(A + B) = det(A) + det(B)"),
    (SIMPLE, "cor(b_0, b_1) = -xbar/sqrt(sum x_i^2/n)", "cor(b_0, b_1) = xbar/sqrt(sum x_i^2/n)"),
    ([], "rank(X'X) = p", "rank(X X') = n"),
    (SIMPLE + ORIGIN, "betahat_1 = (sum_i x_i y_i)/(sum_i x_i^2)", "betahat_1 = S_xy/S_xx"),
    (BLOCKS, "betahat_1 = (X_1'M_2 X_1)^-1 X_1'M_2 y", "H = H_1 + H_2"),
    (BLOCKS, "M_1 1 = 0", "M_2 1 = 0"),
    (ORIGIN, "y'y = yhat'yhat + e'e", "SST = SSR + SSE"),
]


def outcome(claim, lines=()):
    context = read_context(lines)
    return certify(read_equation(claim, context), context.model)


def needs(claim, lines=()):
    return set(with_fewest_hypotheses(outcome(claim, lines)).hypotheses)


@pytest.mark.parametrize(("lines", "true", "false"), PAIRS, ids=[pair[1] for pair in PAIRS])
def test_a_true_claim_is_certified_and_its_near_miss_is_not(lines, true, false):
    assert isinstance(outcome(true, lines), Theorem)
    assert isinstance(outcome(false, lines), Uncertified)


@pytest.mark.parametrize(
    ("claim", "needed"),
    [
        ("(X beta)' = beta'X'", set()),
        ("H H = H", {"full rank"}),
        ("SST = SSR + SSE", {"full rank", "intercept"}),
        ("E(betahat) = beta", {"full rank", "zero mean"}),
        ("E(MSE) = sigma^2", {"full rank", "zero mean", "covariance"}),
        ("Var(eps'eps) = 2 n sigma^4", {"zero mean", "covariance", "normal"}),
    ],
)
def test_only_the_assumptions_that_are_needed_are_reported(claim, needed):
    assert needs(claim) == needed


def test_algebra_in_x_alone_needs_no_assumption():
    assert not needs("S_xx = sum_i x_i^2 - n xbar^2", SIMPLE)
    assert needs("sum_i e_i = 0", SIMPLE) == {"intercept", "full rank"}


def test_a_hypothesis_is_reported_only_when_it_is_used():
    [given] = read_context(UNBIASED).model.givens
    assert given in needs("E(C y) = beta", UNBIASED)
    assert given not in needs("E(C y) = C X beta", UNBIASED)


def test_a_hypothesis_on_a_product_is_not_solved_for_one_factor():
    lines = ["let a: scalar", "let c: scalar", "given a c = 0"]
    assert isinstance(outcome("a^2 c = 0", lines), Theorem)
    assert isinstance(outcome("a = 0", lines), Uncertified)
    assert isinstance(outcome("c = 0", lines), Uncertified)


def test_a_matrix_hypothesis_is_not_divided_by_what_may_be_zero():
    assert isinstance(outcome("A = 0", ["let A: n x n", "let c: scalar", "given c A = 0"]), Uncertified)
    assert isinstance(outcome("A = 0", ["let A: n x n", "given sigma A = 0"]), Theorem)


TWO = ["let A: n x n", "let B: n x n", "let c: scalar"]


@pytest.mark.parametrize(
    ("lines", "false"),
    [
        ([*TWO, "given 2 B + c A = 0", "given 2 B = 0"], "A = 0"),
        ([*TWO, "given 2 B = c A", "given B B = 0"], "A A = 0"),
        (["let c: scalar"], "0 (d/dc det(c X X')) 1_n + e = 0"),
        ([], r"\sum_{j \ne i} sqrt(y_j)^2 + y_i = \sum_j |y_j|"),
    ],
)
def test_the_kernel_takes_for_granted_only_what_the_claim_does(lines, false):
    assert isinstance(outcome(false, lines), Uncertified)


@pytest.mark.parametrize(
    ("lines", "true"),
    [
        (["let A: n x n", "let u: n x 1", "let c: scalar", "given A u = c u"], "A^-1 u = u/c"),
        ([*TWO, "given 2 B = c A"], "4 B B = c^2 A A"),
        ([*TWO, "given c A = 0"], "c A B = 0"),
        (["let A: p x p"], "d/dA log det(A) = (A^-1)'"),
        (["let A: p x p"], "d/dA det(A) = det(A) (A^-1)'"),
        ([], "sqrt(h_ii^2 (1 - h_ii)^2 C_jj^2) = h_ii (1 - h_ii) C_jj"),
    ],
)
def test_what_the_claim_divides_by_may_be_divided_by(lines, true):
    assert isinstance(outcome(true, lines), Theorem)


def test_inverting_a_singular_matrix_does_not_prove_everything():
    assert isinstance(outcome("(I - H)^-1 = H"), Uncertified)


def test_a_moment_that_is_no_polynomial_is_left_alone():
    assert "no polynomial" in outcome("E(r_i^2) = 1").reason


def test_a_very_high_moment_is_refused():
    assert outcome("E((e'e)^64) = 1").out_of_work


def test_too_much_work_is_refused():
    lines = ["let A: n x n", "let B: n x n", "let C: n x n"]
    assert outcome("(A + B + C)^20 = (C + B + A)^20 + I", lines).out_of_work
