"""Claims in another model or other letters, given to `prove` with no context lines."""

import json
from pathlib import Path

import pytest

from olsproof import prove

TEXTBOOK = [
    json.loads(line)
    for line in (Path(__file__).parents[1] / "cases/textbook_claims.jsonl").read_text("utf-8").splitlines()
]
SIMPLE, NO_INTERCEPT = "assume simple regression", "assume no intercept"


def lines(reading):
    return [line for departure in reading for line in departure.lines]


@pytest.mark.parametrize("case", TEXTBOOK, ids=lambda case: case["claim"])
def test_claims_in_the_notation_of_textbooks(case):
    wanted = case.get("verdict", {"true": "proved", "false": "refuted"}[case["truth"]])
    assert prove(case["claim"]).verdict == wanted


@pytest.mark.parametrize(
    ("claim", "verdict", "taken"),
    [
        ("sum x_i e_i = 0", "proved", []),
        ("yhat_i = b0 + b1 x_i", "proved", [SIMPLE]),
        ("yhat_i = b0 - b1 x_i", "refuted", [SIMPLE]),
        ("sum (x_i - xbar) = 0", "proved", [SIMPLE]),
        ("betahat_1 = sum (x_i - xbar)(y_i - ybar) / sum (x_i - xbar)^2", "proved", [SIMPLE]),
        ("X'X = [n, sum x_i; sum x_i, sum x_i^2]", "proved", [SIMPLE]),
        ("Var(c b1) = c^2 sigma^2/Sxx", "proved", [SIMPLE]),
        ("Sxy/Sxx", "simplified", [SIMPLE]),
        ("a = ybar - b xbar", "proved", [SIMPLE, "let a = b_0", "let b = b_1"]),
        ("betahat = sum x_i y_i / sum x_i^2", "proved", [SIMPLE, NO_INTERCEPT]),
        ("H H_1 = H_1", "proved", ["assume partitioned"]),
        ("X'r = 0", "proved", ["let r = e"]),
        ("e = H u", "refuted", ["let u = eps"]),
    ],
)
def test_a_claim_is_judged_in_the_nearest_reading_that_gives_it_sense(claim, verdict, taken):
    proof = prove(claim)
    assert (proof.verdict, lines(proof.reading)) == (verdict, taken)
    stated = prove(claim, taken)
    assert (stated.verdict, stated.reading) == (verdict, ())


@pytest.mark.parametrize(
    ("claim", "verdict"),
    [
        ("betahat = beta", "refuted"),
        ("AB = BA", "refuted"),
        ("SSR = e'e", "refuted"),
        ("E(e'e) = (n-2) sigma^2", "refuted"),
        ("Var(b) = sigma^2 X'X", "refuted"),
        ("x'Hx = x'x", "refuted"),
        ("X'X = XX'", "ill-formed"),
        ("yhat = betahat X", "ill-formed"),
        ("yhat_i = betahat x_i", "ill-formed"),
        ("x_i x_i' = x_i' x_i", "ill-formed"),
        ("x_ix_i^T = x_i^Tx_i", "ill-formed"),
        ("Var(x_0 betahat) = x_0 Var(betahat) x_0", "ill-formed"),
        ("Var(x_i betahat) = x_i Var(betahat) x_i", "ill-formed"),
        ("sum x_i (y_i - x_i betahat) = 0", "ill-formed"),
        ("SSE = e^2", "ill-formed"),
        ("c (p - 2) b_1 = 0", "unreadable"),
    ],
)
def test_no_reading_is_taken_for_making_a_claim_true(claim, verdict):
    proof = prove(claim)
    assert (proof.verdict, proof.reading) == (verdict, ())


@pytest.mark.parametrize("claim", ["yhat = -b0 + b1 x", "yhat = b1 X", "b_1 = sum x_i y_i / sum x_i^2"])
def test_a_slip_in_the_intercept_is_not_excused_by_dropping_it(claim):
    assert prove(claim).verdict == "refuted"


@pytest.mark.parametrize(
    ("claim", "context", "verdict", "meaning"),
    [
        ("E(e'e) = (n-2) sigma^2", [], "refuted", "it is simple regression"),
        ("b_1 = sum x_i y_i / sum x_i^2", [], "refuted", "there is one regressor and no intercept"),
        ("SSR = Syy - b1 Sxy", [], "refuted", "SSR is the residual"),
        ("tr(H) = p + 1", ["given C X = I"], "refuted", "p leaves the intercept out"),
        ("X'X theta = X'y", [], "undecided", "β without a hat is the estimate"),
        ("u'u = SSE", [], "undecided", "ε stands for the residuals"),
    ],
)
def test_the_lines_under_which_it_would_hold_do_make_it_hold(claim, context, verdict, meaning):
    found = prove(claim, context).to_dict()
    assert found["verdict"] == verdict
    assert found["message"].count("It would hold if") == 1
    assert f"It would hold if {meaning}" in found["message"]
    advised = [line for each in found["would_hold"] for line in each["context"]]
    assert prove(claim, [*context, *advised]).verdict == "proved"


@pytest.mark.parametrize(
    ("claim", "line", "verdict"),
    [
        ("b1 = Sxy/Sxx", "assume partitioned", "unreadable"),
        ("y = X theta + eps", "let theta: p x 1", "refuted"),
        ("betahat = beta", "notation auto", "refuted"),
    ],
)
def test_context_lines_are_not_overruled(claim, line, verdict):
    proof = prove(claim, [line])
    assert (proof.verdict, proof.reading) == (verdict, ())


@pytest.mark.parametrize("to", ["text", "md", "tex", "html", "ipynb", "json"])
def test_every_format_says_what_was_taken(to):
    words = " ".join(prove("y_i = beta_0 + beta_1 x_i + u_i").render(to).split())
    assert "it is simple regression" in words
    assert "u stands for the errors" in words
