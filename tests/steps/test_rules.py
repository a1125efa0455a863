"""The matcher finds what it should, and no rule proposes a false line."""

from pathlib import Path

import pytest
from hypothesis import given, settings
from strategies import CONTEXT, expressions

from derive.catalogue.library import built_in
from derive.expression.build import product
from derive.expression.equation import Equation
from derive.expression.nodes import Inverse, Transpose
from derive.kernel.theorem import is_certified
from derive.model.model import Model
from derive.notation.context import read_context
from derive.notation.reader import read_equation, read_expression
from derive.rules.apply import rewrite_all, rewrites
from derive.rules.book import RULES
from derive.rules.entries import with_subscripts
from derive.rules.fingerprint import alike
from derive.rules.letters import ON_LETTERS, ON_THE_MODEL, A, B
from derive.rules.match import ROLES
from derive.rules.pattern import pattern_rule
from derive.rules.terms import tidy
from derive.rules.writing import TRAITS, written
from derive.steps.facts import Fact
from derive.steps.results import result_of

MODEL = CONTEXT.model


def read(text):
    return tidy(read_expression(text, CONTEXT))


@pytest.mark.parametrize(
    ("equation", "before", "after"),
    [
        ("H X = X", "2 a'H X v", "2 a'X v"),  # a run of factors
        ("H X = X", "X'H a", "X'a"),  # transposed
        ("X'e = 0", "e'X v + c", "c"),
        ("M X = 0", "c + a'M X v", "c"),  # a zero that is not square
        ("y - yhat = e", "a - 2 yhat + 2 y", "a + 2 e"),  # some terms, in any order, scaled
        ("y - yhat = e", "y_j - yhat_j", "e_j"),  # entry by entry
        ("x_i'(X'X)^-1 x_i = h_ii", "1/(1 - x_j'(X'X)^-1 x_j)", "1/(1 - h_jj)"),  # any index
        ("SSE/(n - p) = MSE", "c SSE/(sigma^2 (n - p))", "c MSE/sigma^2"),  # some scalars
    ],
)
def test_an_equation_applies_inside_an_expression(equation, before, after):
    forwards = Fact.above(read_equation(equation, CONTEXT)).forwards
    assert [alike(result, read(after)) for result in rewrites(read(before), forwards, MODEL)] == [True]


@pytest.mark.parametrize(
    ("equation", "expression"),
    [("H X = X", "H A X"), ("x_i'(X'X)^-1 x_i = h_ii", "x_i'(X'X)^-1 x_j"), ("y - yhat = e", "y + yhat")],
)
def test_an_equation_does_not_apply_to_what_only_looks_like_it(equation, expression):
    forwards = Fact.above(read_equation(equation, CONTEXT)).forwards
    assert not list(rewrites(read(expression), forwards, MODEL))


def test_a_variable_matches_a_run_of_factors_of_its_shape():
    split = pattern_rule("split", "", Inverse(product(A, B)), product(Inverse(B), Inverse(A)))
    assert list(rewrites(read("(X'X B)^-1"), split, MODEL)) == [read("B^-1 (X'X)^-1")]
    assert not list(rewrites(read("(X'W X)^-1"), split, MODEL))


def test_rewrites_gives_each_place_and_rewrite_all_gives_them_together():
    rule = pattern_rule("drop", "", Transpose(A), A)
    assert set(rewrites(read("A' + W'"), rule, MODEL)) == {read("A + W'"), read("A' + W")}
    assert rewrite_all(read("A' + W'"), rule, MODEL) == read("A + W")


def test_a_result_never_brings_in_an_inverse_that_does_not_exist():
    formula = result_of(built_in()["sherman-morrison"], MODEL)
    assert list(rewrites(read("(W + a a')^-1"), formula.forwards, MODEL))
    assert not list(rewrites(read("(M + a a')^-1"), formula.forwards, MODEL))


@pytest.mark.parametrize("intercept", [True, False])
def test_a_result_applies_only_under_its_assumptions(intercept):
    model = Model(intercept=intercept)
    result = result_of(built_in()["hat-ones"], model)
    assert bool(list(rewrites(read("H 1_n"), result.forwards, model))) == intercept


@pytest.mark.parametrize(
    ("left", "right", "same"),
    [
        ("1/(1 - h_ii) - 1", "h_ii/(1 - h_ii)", True),
        ("y'X beta", "beta'X'y", True),
        ("tr(A S W)", "tr(W A S)", True),
        ("sum_i e_i^3", "sum_j e_j^3", True),
        ("sqrt(MSE (1 - h_ii))^2", "MSE - h_ii MSE", True),
        ("A W", "W A", False),
        ("a'A y", "y'A a", False),
        ("h_ij", "h_ii", False),
    ],
)
def test_fingerprints_see_scalar_algebra_and_nothing_else(left, right, same):
    assert alike(read(left), read(right)) == same


@pytest.mark.parametrize(
    ("context", "name", "before", "after"),
    [
        ("", "sum-as-matrix", "sum_i x_i x_i'", "X'X"),
        ("", "sum-as-matrix", "sum_i (y_i - ybar)^2", "(y - ybar 1)'(y - ybar 1)"),
        ("", "sum-as-matrix", "sum_i h_ii", "tr(H)"),
        ("let W: n x n diagonal", "sum-as-matrix", "sum_i W_ii x_i y_i", "X'W y"),
        ("let W: n x n diagonal", "diagonal-entry", "(W e)_j", "W_jj e_j"),
        ("let G: p x p diagonal", "diagonal-entry", "(G^-1)_jj", "1/G_jj"),
        ("", "sum-complete", "sum_{j != i} h_ij", "(sum_j h_ij) - h_ii"),
        ("", "delete-case", "X_(i)'y_(i)", "X'y - x_i y_i"),
        ("", "variance-linear", "Var(X'y)", "X' Var(y) X"),
        ("", "gradient-form", "d/dbeta ((y - X beta)'(y - X beta))", "-2 X'(y - X beta)"),
        ("", "factor", "y'y - y'H y", "y'(I - H)y"),
        ("", "factor", "SSE/n + n SSR/n", "(SSE + n SSR)/n"),
        ("", "combine", "1 + p/(n - p)", "n/(n - p)"),
        ("", "factor", "sigma^2 y - sigma^3 e", "sigma^2 (y - sigma e)"),
        ("", "cancel-inverse", "X'X (X'X)^-1 X'J X (X'J X)^-1", "X'J X (X'J X)^-1"),
        ("", "combine", "1 + h_ii/(1 - h_ii)", "1/(1 - h_ii)"),
        ("assume partitioned", "by-columns", "X beta", "X_1 beta_1 + X_2 beta_2"),
        ("assume simple regression", "by-columns", "X betahat", "b_0 1 + b_1 x"),
    ],
)
def test_what_a_rule_gives(context, name, before, after):
    setting = read_context([context] if context else [])
    result = rewrite_all(read_expression(before, setting), RULES[name], setting.model)
    assert result == tidy(read_expression(after, setting))


@settings(max_examples=60)
@given(expressions(depth=2))
def test_tidying_and_every_rule_keep_the_value(expr):
    tidied = tidy(expr)
    assert tidy(tidied) == tidied
    for result in {tidied, *(rewrite_all(tidied, rule, MODEL) for rule in RULES.values())}:
        assert is_certified(Equation(expr, with_subscripts(result, MODEL)), MODEL)


@pytest.mark.parametrize(
    ("clause", "problem"),
    [
        ("tr(A) -> tr(B)", "gives a value to B"),
        ("tr(A) -> tr(A') if B symmetric", "gives a value to B"),
        ("tr(A) -> tr(A') if A pretty", "no known condition"),
        ("tr(A) -> tr(A') if symmetric", "no known condition"),
        ("tr(A) -> 0 if simple; partitioned", "no model"),
        ("A -> A'", "nothing on the left to look for"),
        ("SSE -> e_i", "an index that the left lacks"),
        ("tr(A) <-> m", "gives a value|nothing on the left"),
        ("tr(U) -> 0", "not square"),
        ("tr(A) = tr(A')", "one arrow"),
    ],
)
def test_a_clause_that_cannot_be_used_is_refused_when_loaded(clause, problem):
    with pytest.raises(ValueError, match=problem):
        written("careless", "", clause)


@pytest.mark.parametrize(
    "lines",
    [
        ["assume no intercept"],
        ["assume simple regression"],
        ["assume simple regression", "assume no intercept"],
        ["assume partitioned"],
        ["assume Var(eps) = sigma^2 Omega"],
    ],
    ids=", ".join,
)
def test_rules_about_the_model_hold_under_every_kind_of_model(lines):
    context = read_context(lines)
    for text in ("Var(y) + Var(eps) + E(eps eps')", "E(y) + yhat + X betahat + e_i 1_n", "sum_j y_j + e'e"):
        expr = read_expression(text, context)
        for result in {rewrite_all(expr, rule, context.model) for rule in RULES.values()}:
            assert is_certified(Equation(expr, with_subscripts(result, context.model)), context.model)


def test_the_manual_has_every_condition_and_trait():
    manual = (Path(__file__).parents[2] / "docs/adding.md").read_text(encoding="utf-8")
    assert [word for word in (*ON_LETTERS, *ON_THE_MODEL, *ROLES, *TRAITS) if f"`{word}`" not in manual] == []
