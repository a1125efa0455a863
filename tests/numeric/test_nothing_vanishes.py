"""Whatever the user typed has its effect, or is refused, or is reported as having none."""

import json

import numpy as np
import pytest
from click.testing import CliRunner

from numeric.errors import DataError
from olsproof import fit, fit_arrays
from olsproof.cli import main
from olsproof.errors import INPUT_ERRORS

WEIGHTED = {"y": [1, 3, 2, 5, 4], "x": [1, 2, 3, 4, 5], "w": [100, 100, 100, 100, 400]}
GROUPS = {"y": [1, 3, 2, 5, 4, 9], "g": list("aabbcc"), "m": [1, None, 2, 2, 3, 3]}


def run(*arguments):
    return CliRunner().invoke(main, ["fit", *arguments])


def words(result):
    return " ".join(str(result).split())


@pytest.mark.parametrize(
    ("term", "slopes"),  # from R
    [
        ("relevel(factor(am), ref = 1)", [7.244939]),
        ("relevel(factor(am), ref = 2)", [-7.244939]),
        ("relevel(factor(am), ref = '1')", [-7.244939]),
        ("relevel(factor(cyl), 2)", [6.920779, -4.642857]),
        ("relevel(factor(cyl, levels = c(5, 8, 6, 4)), ref = 3)", [-4.642857, 6.920779]),
        ("C(am, Treatment(1))", [-7.244939]),
    ],
)
def test_a_number_in_relevel_is_a_position(term, slopes):
    assert list(fit(f"mpg ~ {term}", "mtcars").floats("coef")[1:]) == pytest.approx(slopes)


def test_missing_values_take_no_position():
    ours = fit("y ~ relevel(factor(m), 2)", GROUPS)
    assert [term[-1] for term in ours.terms[1:]] == ["1", "3"]
    assert ours.predict({"m": 3})[0].fit == 6.5


@pytest.mark.parametrize(
    ("terms", "message"),
    [
        ("relevel(factor(cyl), ref = 6)", 'quote it, as in ref = "6"'),
        ("relevel(factor(am), ref = 0)", "no position"),
        ("relevel(factor(am > 0), ref = TRUE)", "no position"),
        ("relevel(factor(cyl), ref = c('6', '8'))", "one level"),
        ("relevel(factor(cyl), ref = carb)", "comes from the data"),
        ("factor(cyl, levels = gear)", "comes from the data"),
        ("C(cyl, Treatment(6, 8))", "wrong number of arguments"),
        ("C(cyl, Treatment(base = 6))", "no argument 'base'"),
        ("wt + wt^2", "write I(wt^2)"),
        ("log(wt)**3 + hp", "write I(log(wt)^3)"),
        ("hp + wt * wt", "write I(wt^2)"),
        ("hp + 1 * wt", "has no terms"),
        ("hp + 1/wt", "has no terms"),
        ("wt + (1 | cyl)", "random effects"),
        ("wt + hp | qsec", "random effects"),
        ("wt - offset(hp)", "offset(-z)"),
        ("I(wt - mean(wt, 0.1))", "trimmed means"),
        ("log(wt, base = 2, base = 3)", "twice"),
    ],
)
def test_formulas_that_would_do_something_else(terms, message):
    with pytest.raises(DataError) as caught:
        fit(f"mpg ~ {terms}", "mtcars")
    assert message in str(caught.value)


def test_na_rm_false_is_heeded():
    with pytest.raises(DataError, match="has missing values"):
        fit("y ~ I(m/sd(m, na.rm = FALSE))", GROUPS)


@pytest.mark.parametrize(
    ("formula", "note"),
    [
        ("y ~ g - m", '"- m" removes no term'),
        ("y ~ -m + g", '"- m" removes no term'),
        ("y ~ g * m * m", "a square is written I(m^2)"),
        ("y ~ g + y", "y is the response"),
        ("y ~ I(g %in% c('a', 'B'))", "No row of g is 'B'"),
        ("y ~ factor(g, levels = c('a', 'b', 'd'))", "No row of g is 'd'"),
    ],
)
def test_parts_of_a_formula_that_do_nothing(formula, note):
    ours = fit(formula, GROUPS)
    assert note in words(ours)
    assert note in ours.to_dict()["notes"][0]


@pytest.mark.parametrize(
    "formula", ["y ~ . - m", "y ~ g - 1", "y ~ (g + m)^2 - g:m", "y ~ (m > 2 | g == 'a')"]
)
def test_ordinary_formulas_get_no_note(formula):
    assert fit(formula, GROUPS).to_dict()["notes"] == []


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["--predict", "wt=3, qsek=18"], "did you mean qsec?"),
        (["--predict", "WT=3"], "it has WT"),
        (["--free-intercept"], "needs --ridge"),
        (["--plot-of", "wt"], "needs --plot"),
        (["--plot", "qq", "--plot-of", "wt"], "only for these plots"),
        (["--plot", "qq=a.png", "--plot", "cooks=a.png"], "two plots"),
        (["--level", "95"], "between 0 and 1"),
        (["--report", "--ridge", "-1"], "must be positive"),
        (["--sheet", "Data"], "no workbook"),
    ],
)
def test_options_that_cannot_have_their_effect(arguments, message, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    result = run("mtcars", "mpg ~ wt", *arguments)
    assert (result.exit_code, result.stdout, list(tmp_path.iterdir())) == (2, "", [])
    assert message in result.stderr


@pytest.mark.parametrize(
    ("arguments", "expected"),
    [
        (["--level", "0.9"], "90% confidence intervals"),
        (["--predict", "wt=3, qsec=18"], "not used by this model: qsec"),
        (["--all", "--robust", "HC0"], "(HC3)"),
        (["--compare", "mpg ~ wt - hp"], "removes no term"),
    ],
)
def test_options_that_leave_their_trace(arguments, expected):
    assert expected in words(run("mtcars", "mpg ~ wt", *arguments).stdout)


def test_the_level_reaches_the_plots(tmp_path):
    run("cars", "--level", "0.8", "--plot", f"curve={tmp_path / 'a.svg'}")
    assert "80% interval for the mean" in (tmp_path / "a.svg").read_text(encoding="utf-8")


@pytest.mark.parametrize("option", [{"subset": "x > 1"}, {"header_line": 2}, {"missing": {"x": 9}}])
def test_keywords_that_cannot_have_their_effect(option):
    with pytest.raises(DataError, match=next(iter(option))):
        fit("y ~ x", WEIGHTED, **option)


def test_a_new_case_has_the_weight_that_it_tells():
    ours = fit("y ~ x", WEIGHTED, "w").as_floats
    assert ours.predict({"x": 3, "w": 100})[0].case_interval == pytest.approx((-1.07448, 6.81734), 1e-5)
    assert ours.predict({"x": 3})[0].case_interval == ours.predict({"x": 3, "w": 1})[0].case_interval
    weightless = ours.predict({"x": 3, "w": 0})[0]
    assert np.isnan([*weightless.case_interval, *weightless.mean_interval]).tolist() == [1, 1, 0, 0]


def test_weights_from_an_expression_apply_to_a_new_case():
    by_column = fit("y ~ x", WEIGHTED | {"w": [60, 30, 20, 15, 12]}, "w").as_floats
    by_expression = fit("y ~ x", WEIGHTED, "60/x").as_floats
    assert by_expression.predict({"x": 6}) == by_column.predict({"x": 6, "w": 10})


@pytest.mark.parametrize(
    ("data", "expected"),
    [
        ({"x": [0, 0, 0, 0, 1], "y": [1, 3, 2, 2, 40]}, "Cook's D above 1: undefined for 5."),
        ({"x": [1, 2, 3, 4], "y": [2, 4, 6, 8]}, "rstudent beyond ±2: undefined for 1, 2, 3, 4."),
        ({"x": [1, 2, 3, 4, 5], "y": [2, 4, 60, 8, 10]}, "rstudent beyond ±2: undefined for 3."),
        ({"x": [1, 2, 3, 5], "z": [2, 4, 6, 10], "y": [1, 3, 2, 5]}, "VIF above 10: undefined for z."),
        ({"x": [1, 2, 3, 5], "y": [1, 3, 2, 5]}, "VIF above 10: none."),
    ],
)
def test_what_is_undefined_is_not_none(data, expected):
    assert expected in words(fit("y ~ .", data).summary(influence=True, vif=True))


def test_whites_test_has_no_p_value_where_it_fits_every_row():
    found = fit("y ~ x", {"x": [1, 2, 4], "y": [1, 3, 2]}).white_test()
    assert (found.statistic, found.p_value) == (3, None)


@pytest.mark.parametrize("option", [{"digits": 0}, {"robust": True}, {"compare": "y ~ 1"}])
def test_bad_keywords_of_a_summary(option):
    with pytest.raises(INPUT_ERRORS, match=next(iter(option))):
        fit("y ~ x", WEIGHTED).summary(**option)


def test_columns_dependent_up_to_one_rounding():
    a, b = np.array([0.1, 0.7, 0.4, 1.1, 0.5, 1.5]), np.array([0.2, 0.1, 0.4, 2.2, 0.25, 1.2])
    ours = fit("y ~ a + b + total", {"a": a, "b": b, "total": a + b, "y": [1, 3, 2, 5, 4, 7]})
    assert "Nearly collinear: total = a + b," in words(ours)
    assert "nearly collinear" in repr(ours)
    X = np.column_stack([np.ones(5), [0.1, 0.2, 0.3, 0.4, 0.5], [0.3, 0.6, 0.9, 1.2, 1.5]])
    assert fit_arrays(X, [1, 3, 2, 5, 4]).as_floats.nearly_aliased == {"x2": {"x1": pytest.approx(3)}}


def test_filip_is_named_as_near_to_dependence_and_longley_is_not():
    filip = json.loads(run("nist-filip", "--json").stdout)
    assert (filip["rank"], len(filip["nearly_aliased"])) == (11, 1)
    assert fit(None, "nist-longley").nearly_aliased == {}


def test_residuals_that_are_only_rounding():
    x = np.arange(1, 8)
    assert "essentially perfect" in words(fit("y ~ x", {"x": x, "y": 0.1 * x}))
    assert "essentially perfect" not in words(fit("y ~ x", {"x": x, "y": 2 * x}))
