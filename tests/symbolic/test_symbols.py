"""The model's names, combined as SymPy users combine things."""

import pickle

import pytest
import sympy as sp

from olsproof import prove
from olsproof.symbols import (
    MSE,
    R2,
    SSE,
    SSR,
    SST,
    Cov,
    D,
    E,
    Eq,
    H,
    I,
    M,
    Symbols,
    Var,
    X,
    X_without,
    beta,
    betahat,
    diff,
    e,
    eps,
    general,
    h,
    i,
    n,
    ones,
    p,
    partitioned,
    r,
    s,
    sigma,
    simple,
    unfold,
    x,
    y,
    yhat,
)

A, c = sp.MatrixSymbol("A", p, p), sp.Symbol("c")
LIKELIHOOD = -n * sp.log(sigma) - sp.trace(eps.T * eps) / (2 * sigma**2)
TRUE = [
    (H @ H + M**2, I),
    (e + yhat, y),
    ((X.T * X).I * X.T * y / c, betahat / c),
    (sp.trace(I - H), n - p),
    (e.T * e, SSE),
    (SST * R2, SSR),
    (sp.sqrt(MSE), s),
    (H * ones, ones),
    (E(betahat) + E(A * betahat), beta + A * beta),
    (Var(e) + Var(yhat), sigma**2 * I),
    (Cov(y, e), sigma**2 * M),
    (E(e.T * e), (n - p) * sigma**2),
    ((eps.T * eps).diff(beta), -2 * X.T * eps),
    (SSE.diff(y), 2 * e),
    (diff(LIKELIHOOD, beta), X.T * eps / sigma**2),
    (sp.Sum(H[i, i], (i, 0, n - 1)), p),
    (D[i], r[i] ** 2 * h[i, i] / (p * (1 - h[i, i]))),
    (X_without[0].T * X_without[0], X.T * X - x[0] * x[0].T),
]


@pytest.mark.parametrize(("left", "right"), TRUE, ids=range(len(TRUE)))
def test_a_true_claim_is_proved_and_twice_it_is_not(left, right):
    assert prove(Eq(left, right)).verdict == "proved"
    assert prove(Eq(left, 2 * right)).verdict == "refuted"


def test_names_survive_algebra_and_reach_the_report():
    claim = sp.Eq(sp.expand(H * (e + y)), yhat)
    assert str(claim) == "Eq(H*e + H*y, yhat)"
    assert r"\hat{y}" in sp.latex(claim)
    assert prove(claim).to_dict()["links"][0]["read_as"] in ("H e + H y = yhat", "H y + H e = yhat")


def test_other_models_need_their_context():
    slope = Eq(simple.betahat[1, 0], simple.S_xy / simple.S_xx)
    blocks = Eq(H * partitioned.H_1, partitioned.H_1)
    for claim, model in ((slope, simple), (blocks, partitioned)):
        assert prove(claim, model.context).verdict == "proved"
        assert prove(claim).verdict == "unreadable"


def test_a_moment_is_judged_in_the_context_given_to_prove():
    claim = Eq(Var(eps) + H, sigma**2 * I + H)
    assert prove(claim).verdict == "proved"
    assert prove(claim, ["assume Var(eps) = sigma^2 Omega"]).verdict == "refuted"


def test_names_carry_their_definitions():
    assert unfold(H).doit() == X * (X.T * X).I * X.T
    assert unfold(Var(betahat)).doit() == sigma**2 * (X.T * X).I
    data = {X: sp.Matrix([[1, 0], [1, 1], [1, 2]]), y: sp.Matrix([1, 2, 4]), n: 3, p: 2}
    assert (SSE.subs(data).doit(), h[0, 0].subs(data).doit()) == (sp.Rational(1, 6), sp.Rational(5, 6))
    assert str(pickle.loads(pickle.dumps(H * e))) == "H*e"


def test_a_cancelled_inverse_is_not_passed_off_as_proved():
    report = prove(Eq(M.I * M * e, M * y)).to_dict()
    assert "was judged, is Eq(e, M*y)" in report["message"]


def test_every_name_can_be_had():
    for model in (general, simple, partitioned, Symbols(["let W: n x n diagonal positive"])):
        assert all(getattr(model, name) is not None for name in dir(model))
