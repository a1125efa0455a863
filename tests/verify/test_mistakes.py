from itertools import islice
from pathlib import Path
from random import Random

import pytest

from derive.expression.equation import Equation
from derive.mistakes.book import MISTAKES
from derive.notation.context import read_context
from derive.notation.reader import read_equation, read_expression
from olsproof import prove
from verify.claims.judge import judge
from verify.claims.spot_checks import SpotChecker, same_value
from verify.evaluation.errors import Budget
from verify.mistakes import diagnosis as diagnosing
from verify.mistakes.conditions import SPECIAL, USUAL
from verify.mistakes.diagnosis import diagnose, find_mistake
from verify.mistakes.misshapen import MISSHAPES
from verify.mistakes.planting import plant

SQUARE = ["let A: n x n invertible", "let B: n x n invertible"]
OMEGA, SIMPLE = ["assume Var(eps) = sigma^2 Omega"], ["assume simple regression"]

EXAMPLES = [
    ("covariance-ignored", "Var(y - yhat) = Var(y) + Var(yhat)", []),
    ("covariance-counted-once", "Var(y_i - yhat_i) = Var(y_i) + Var(yhat_i) - Cov(y_i, yhat_i)", []),
    ("variances-subtracted", "Var(y - A y) = Var(y) - Var(A y)", SQUARE),
    ("variance-without-transpose", "Var(A y) = A Var(y) A", SQUARE),
    ("variance-constant-not-squared", "Var(xbar b_1) = xbar Var(b_1)", SIMPLE),
    ("covariance-constant-squared", "Cov(xbar b_1, b_1) = xbar^2 Var(b_1)", SIMPLE),
    ("mean-of-product", "E(b'b) = beta'beta", []),
    ("cross-terms-lost", "(y - X beta)'(y - X beta) = y'y + beta'X'X beta", []),
    ("cross-term-once", "(I - H)^2 = I - H + H^2", []),
    ("last-term-sign", "(y - X beta)'(y - X beta) = y'y - 2 beta'X'y - beta'X'X beta", []),
    ("last-term-lost", "(I - H)(I - H) = I - 2H", []),
    ("cross-terms-merged", "(A + B)^2 = A^2 + 2 A B + B^2", SQUARE),
    ("sign-not-distributed", "y - (X beta - e) = y - X beta - e", []),
    ("root-of-sum", "sqrt(SSR + SSE) = sqrt(SSR) + sqrt(SSE)", []),
    ("sum-of-products", "sum_i x_i y_i = (sum_i x_i)(sum_i y_i)", SIMPLE),
    ("sum-of-products", "SSE = sum(y - yhat)^2", []),
    ("constant-summed-once", "sum_i (y_i - b_0) = sum_i y_i - b_0", SIMPLE),
    ("transpose-not-reversed", "(A B)' = A' B'", SQUARE),
    ("transpose-not-reversed", "(X beta)' = X' beta'", []),
    ("transpose-not-reversed", "(X (X'X)^-1 X')' = X' ((X'X)^-1)' X", []),
    ("inverse-on-wrong-side", r"\hat\beta = {\bf X}'{\bf y} \left(\mathbf{X}^T\mathbf{X}\right)^{-1}", []),
    ("count-off-by-one", "tr(H) = tr(I_p)", ["notation p regressors"]),
    ("inverse-not-reversed", "(A B)^-1 = A^-1 B^-1", SQUARE),
    ("inverse-of-sum", "(X'X + lambda I)^-1 = (X'X)^-1 + I / lambda", []),
    ("trace-of-product", "tr(A B) = tr(A) tr(B)", SQUARE),
    ("trace-of-inverse", "sigma^2 tr((X'X)^-1) = sigma^2 / tr(X'X)", []),
    ("projection-squared", "sigma^2 H H' = sigma^2 I", []),
    ("hat-matrix-cancelled", "X (X'X)^-1 X' y = y", []),
    ("inner-for-outer", "X' e e' X + X' y y' X = (y'y) X'X", []),
    ("inner-for-outer", "SSE = e e'", []),
    ("transpose-for-inverse", "b = (X'X)' X'y", []),
    ("inverse-lost", "Var(b) = sigma^2 X'X", []),
    ("stray-inverse", "A B y = A^-1 B y", SQUARE),
    ("commuted", "A B y = B A y", SQUARE),
    ("transpose-lost", "y'A'e = y'A e", SQUARE),
    ("transpose-lost", "X e = 0", []),
    ("wrong-sign", "(X'X - x_i x_i')^-1 x_i = (X'X)^-1 x_i / (1 + h_ii)", []),
    ("factor-two-lost", "d/dbeta (beta'X'X beta) = X'X beta", []),
    ("stray-factor-two", "d/dbeta (y'X beta) = 2 X'y", []),
    ("square-lost", "Var(b) = sigma (X'X)^-1", []),
    ("stray-square", "Var(e_i) = sigma^2 (1 - h_ii)^2", []),
    ("root-lost", "r_i = e_i / (s (1 - h_ii))", []),
    ("stray-root", "Var(e_i) = sigma^2 sqrt(1 - h_ii)", []),
    ("ratio-inverted", "F = SSR (p - 1) / (SSE (n - p))", []),
    ("multiplied-for-divided", "Var(b_1) = sigma^2 S_xx", SIMPLE),
    ("error-variance-lost", "Var(yhat) = H", []),
    ("factor-n-lost", "E(eps'eps) = sigma^2", []),
    ("leverage-factor", "b - b_(i) = (X'X)^-1 x_i e_i", []),
    ("count-off-by-one", "tr(I - H) = n - k", []),
    ("n-for-p", "tr(H) = n", []),
    ("assumed-one-regressor", "MSE = SSE / (n - 2)", []),
    ("factor-lost", "D_i = r_i^2 h_ii / (1 - h_ii)", []),
    ("degrees-of-freedom", "MSE = SSE / (n - 1)", []),
    ("residuals-for-errors", "X'eps = 0", []),
    ("estimate-for-parameter", "E(y) = X b", []),
    ("estimated-variance", "Var(e) = MSE M", []),
    ("fitted-for-observed", "y'e = 0", []),
    ("wrong-projection", "Var(e) = sigma^2 H", []),
    ("wrong-studentisation", "D_i = t_i^2 h_ii / (p (1 - h_ii))", []),
    ("deleted-for-full", "t_i = e_i / (s sqrt(1 - h_ii))", []),
    ("wrong-sum-of-squares", "R^2 = SSE / SST", []),
    ("matrix-lost", "y'M y = y'y", []),
    ("matrix-lost", "Var(e) = sigma^2 I", []),
    ("stray-matrix", "Cov(y, e) = sigma^2 A M", SQUARE),
    ("factor-lost", "b_1^2 S_xx = b_1^2", SIMPLE),
    ("stray-factor", "b_1 = b_0 S_xy / S_xx", SIMPLE),
    ("absolute-value-lost", "sqrt(R^2) = r", SIMPLE),
    ("term-lost", "SSE + n sigma + 1 = SSE + 1", []),
    ("stray-term", "Var(yhat_0) = sigma^2 (1 + x_0'(X'X)^-1 x_0)", []),
    ("assumed-intercept", "1'e = 0", ["assume no intercept"]),
    ("assumed-equal-variances", "Var(b) = sigma^2 (X'X)^-1", OMEGA),
    ("assumed-normality", "E(eps_i^3) = 0", ["assume no normality"]),
    ("assumed-symmetry", "d/dbeta (beta'A beta) = 2 A beta", ["let A: p x p"]),
    ("assumed-orthogonal-blocks", "b_1 = (X_1'X_1)^-1 X_1'y", ["assume partitioned"]),
    ("assumed-unbiasedness", "E(C y) = beta", ["let C: p x n"]),
    ("weights-ignored", "(X'W X)^-1 X'W y = b", ["let W: n x n diagonal positive"]),
    ("assumed-orthonormal-columns", "H = X X'", []),
    ("penalty-ignored", "(X'X + lambda I)^-1 X'X = I", []),
    ("mean-term-lost", "E(y'H y) = p sigma^2", []),
    ("uncentred-response", "SSR = yhat'yhat", []),
    ("uncentred-regressor", "Var(b_0) = sigma^2 / n", SIMPLE),
    ("true-only-in-sum", "(y_i - ybar)^2 = (yhat_i - ybar)^2 + e_i^2", []),
    ("inverted-non-square", "(X'X)^-1 X'y = X^-1 (X')^-1 X'y", []),
    ("inverted-non-square", "betahat = solve(X) %*% y", []),
    ("scalar-for-identity", "e = (1 - H) y", []),
    ("scalar-for-identity", "(X'X + lambda)^-1 X' = X'(X X' + lambda I)^-1", []),
    ("row-added-to-column", "d/dbeta (eps'eps) = -2 y'X + 2 X'X beta", []),
    ("inverse-on-wrong-side", "b = X'y (X'X)^-1", []),
    ("commuted", "yhat = betahat X", []),
    ("transposes-misplaced", "H y = X' (X'X)^-1 X y", []),
    ("product-not-transposed", "Var(b) = (X'X)^-1 X' Var(y) (X'X)^-1 X'", []),
]


@pytest.mark.parametrize(("name", "claim", "context"), EXAMPLES)
def test_the_mistake_is_named_and_what_was_meant_is_true(name, claim, context):
    proof = prove(claim, context)
    diagnosis = proof.advice.diagnosis
    assert diagnosis.name == name
    assert diagnosis.meant is None or judge(diagnosis.meant, proof.context.model).holds


@pytest.mark.parametrize("claim", ["r = sqrt(R^2)", "b_1 = sqrt(b_1^2)", "b_1 = -sqrt(SSR/S_xx)"])
def test_a_mend_that_holds_for_one_sign_only_is_not_offered(claim):
    meant = prove(claim, SIMPLE).to_dict()["meant"]
    assert meant is None or prove(meant, SIMPLE).verdict in ("proved", "tested")


@pytest.mark.parametrize(
    ("claim", "context"), [("A B = B A", SQUARE), ("SSE + SSR = SSR - SSE", []), ("X'y = X y", [])]
)
def test_a_mend_whose_sides_are_the_same_is_not_offered(claim, context):
    assert prove(claim, context).advice.diagnosis.meant is None


@pytest.mark.parametrize(
    ("claim", "context"),
    [
        ("A = A'", SQUARE),
        ("2 ybar = 0", []),
        ("X_2'X_1 = 0", ["assume partitioned"]),
        ("C X = I", ["let C: p x n"]),
        ("lambda = 0", []),
    ],
)
def test_a_claim_is_not_offered_as_its_own_condition(claim, context):
    advice = prove(claim, context).advice
    assert advice.assumption is None
    assert "This holds" not in advice.diagnosis.sentence


def test_a_condition_that_the_model_rules_out_says_what_must_go():
    assert "no intercept" in prove("H = X X'").advice.assumption
    assert isinstance(prove("H = X X'", ["assume no intercept"]).advice.assumption, Equation)


def test_what_a_budget_affords_does_not_depend_on_what_ran_before():
    context = read_context([])
    claim = read_equation("Var(y'H y) = 2 p sigma^4 + 4 sigma^2 beta'X'X beta", context)
    cold = SpotChecker(Budget(300)).agrees(claim, context.model)
    assert SpotChecker().agrees(claim, context.model)
    assert (cold, SpotChecker(Budget(300)).agrees(claim, context.model)) == (None, None)
    assert not same_value(*claim.sides, context.model, budget=Budget(300))


def test_finding_no_mistake_differs_from_running_out_of_work(monkeypatch):
    context = read_context([])
    link = read_equation("SSE = 7 h_ii + exp(lambda)", context)
    assert not find_mistake(link, context.model).is_undecided
    monkeypatch.setattr(diagnosing, "WORK", 50)
    assert find_mistake(link, context.model).is_undecided


def test_every_known_mistake_has_an_example():
    assert {mistake.name for mistake in (*MISTAKES, *USUAL, *SPECIAL, *MISSHAPES)} == {
        name for name, *_ in EXAMPLES
    }


@pytest.mark.parametrize("claim", ["H y = yhat", "SSE = 7 h_ii + exp(lambda)", "b = 3 X'J y + x_0"])
def test_nothing_is_named_for_a_right_line_or_one_that_no_mistake_gives(claim):
    context = read_context([])
    equation = read_equation(claim, context)
    assert diagnose(equation.left, equation.right, context.model) is None


@pytest.mark.parametrize("text", ["sigma^2 (I - H)(I - H)", "r_i^2 h_ii / (p (1 - h_ii))", "Var(y - yhat)"])
def test_planted_lines_are_wrong_varied_and_repeatable(text):
    context = read_context([])
    expr = read_expression(text, context)
    planted = list(islice(plant(expr, context.model, Random(1)), 5))
    assert planted == list(islice(plant(expr, context.model, Random(1)), 5))
    assert len({each.mistake.name for each in planted}) == 5
    assert all(judge(Equation(expr, each.wrong), context.model).name == "refuted" for each in planted)


def test_the_manual_lists_every_mistake():
    page = (Path(__file__).parents[2] / "docs/mistakes.md").read_text(encoding="utf-8")
    assert all(f"`{each.name}` | {each.words}" in page for each in MISTAKES)
    assert all(f"`{each.name}` | {each.sentence}" in page for each in (*USUAL, *SPECIAL, *MISSHAPES))
