"""Counterexamples are small, meet every assumption, and their programs print the values that are shown."""

import json
import shutil
import subprocess
from fractions import Fraction
from functools import cache
from pathlib import Path

import numpy as np
import pytest

from olsproof import prove

CASES = [
    json.loads(line) for line in (Path(__file__).parents[1] / "cases/claims.jsonl").open(encoding="utf-8")
]
FALSE = [(case["claim"], case["with"]) for case in CASES if case["truth"] == "false"] + [
    ("Var(MSE) = sigma^4", []),
    ("Var(y_0 - yhat_0) = sigma^2", []),
    ("sum_{j != i} h_ij^2 = h_ii", []),
    ("Omega^(1/2) = Omega^-2", ["assume Var(eps) = sigma^2 Omega"]),
    ("det(X'X) = rank(H) + log(sigma) + exp(lambda) + |e_1|", []),
    ("d/dbeta_1 (y - X beta) = y", ["assume simple regression"]),
    ("S(betahat) = 0", ["let S(beta) = eps'eps"]),
    ("t c = E", ["let t: n x n", "let c: n x 1", "let E: n x 1"]),
]


@cache
def examples():
    return [prove(claim, context).counterexample for claim, context in FALSE]


def numbers(rows):
    return np.array([[float(Fraction(cell)) for cell in row] for row in rows])


def test_each_is_small_and_in_integers():
    for example in examples():
        assert example.sizes["n"] <= 6
        assert all(abs(int(cell)) <= 9 for rows in example.values.values() for row in rows for cell in row)
        assert example.left != example.right


def test_the_assumptions_are_met():
    context = ["let C: p x n", "given C X = I", "assume Var(eps) = sigma^2 Omega"]
    values = prove("Var(C y) = sigma^2 C C'", context).counterexample.values
    X, C, omega = (numbers(values[name]) for name in ("X", "C", "Omega"))
    assert (X[:, 0] == 1).all()
    assert (np.eye(2) == C @ X).all()
    assert (omega == omega.T).all()
    assert np.linalg.eigvalsh(omega).min() > 0


def test_p_is_reported_in_the_users_convention():
    found = prove("tr(H) = p", ["notation p regressors"]).to_dict()["counterexample"]
    assert (found["sizes"], found["left"], found["right"]) == ({"n": 4, "p": 1}, [["2"]], [["1"]])


def test_the_numpy_programs_print_both_sides():
    for example in examples():
        printed = []
        exec(example.code("numpy"), {"print": printed.append})
        for got, shown in zip(printed, (example.left, example.right), strict=True):
            assert np.allclose(np.atleast_2d(got), numbers(shown), atol=1e-6), example.code("numpy")


@pytest.mark.skipif(shutil.which("Rscript") is None, reason="R is not installed")
def test_the_r_programs_print_both_sides(tmp_path):
    script = 'print <- function(x) cat(format(t(x), digits = 12), "\\n")\n'
    script += "".join(f"local({{\n{example.code('r')}\n}})\n" for example in examples())
    (tmp_path / "all.R").write_text(script)
    run = subprocess.run(["Rscript", tmp_path / "all.R"], capture_output=True, text=True, check=True)
    shown = [side for example in examples() for side in (example.left, example.right)]
    for line, side in zip(run.stdout.splitlines(), shown, strict=True):
        assert np.allclose([float(word) for word in line.split()], numbers(side).ravel(), atol=1e-6)
