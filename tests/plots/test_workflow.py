import re

import numpy as np
import pytest
from click.testing import CliRunner

import olsproof
from olsproof.cli import main

X = [1, 2, 3, 4, 5]
Y = [1, 3, 2, 5, 4]
COLLINEAR, OVERALL, PARTS, INFLUENCE, EXTRAPOLATION, REVISION = 1, 3, 4, 5, 7, 8


def looks(report):
    return [number for number, check in enumerate(report.checks) if check.state == "look"]


def test_the_report_is_one_offline_file(tmp_path):
    arguments = ["fit", "mtcars", "mpg ~ wt + hp + qsec", "--predict", "wt=3, hp=120, qsec=18"]
    assert CliRunner().invoke(main, [*arguments, "-o", str(tmp_path / "report.html")]).exit_code == 0
    page = (tmp_path / "report.html").read_text("utf-8")
    assert [path.name for path in tmp_path.iterdir()] == ["report.html"]
    assert re.findall(r'src="(.{10})', page) == ["data:image"] * 9
    # R's R², σ, AIC, largest VIF, largest Cook's D, White statistic and prediction limit
    for figure in ("0.834768", "2.57778", "157.143", "4.92196", "0.332849", "12.5313", "16.2049"):
        assert figure in page


def test_a_sound_model_raises_nothing():
    rng = np.random.default_rng(1)
    x, z, noise = rng.normal(size=(3, 200))
    report = olsproof.fit("y ~ x + z", {"x": x, "z": z, "y": x + z + noise}).report(
        predict=[{"x": [0], "z": [0]}]
    )
    assert (len(report.checks), looks(report)) == (10, [])


@pytest.mark.parametrize(
    ("formula", "data", "number", "finding"),
    [
        ("mpg ~ wt + hp + qsec + disp + cyl", "mtcars", COLLINEAR, "10.4, for disp"),
        ("y ~ x + I(2 * x)", {"x": X, "y": Y}, COLLINEAR, "combinations"),
        ("y ~ x", {"x": X, "y": Y}, OVERALL, "Chance"),
        ("y ~ x", {"x": X, "y": [3] * 5}, OVERALL, "undefined"),
        ("mpg ~ wt + hp + qsec", "mtcars", PARTS, "hp, qsec"),
        ("time ~ dist + climb", "nihills", INFLUENCE, "Seven Sevens"),
        ("y ~ x", {"x": [0, 0, 0, 0, 1], "y": Y}, INFLUENCE, "leverage is 1"),
        ("mpg ~ wt + hp", "mtcars", REVISION, "curvature"),
        ("y ~ x", {"x": range(60), "y": [k * (-1) ** k for k in range(60)]}, REVISION, "unequal"),
        ("y ~ x", {"x": [*X, None], "y": [*Y, 1]}, 0, "missing"),
    ],
)
def test_the_checklist_finds_what_is_there(formula, data, number, finding):
    check = olsproof.fit(formula, data).report().checks[number]
    assert (check.state, finding in check.finding) == ("look", True)


def test_the_checklist_finds_hidden_extrapolation():
    report = olsproof.fit("mpg ~ wt + hp", "mtcars").report(predict=[{"wt": [3, 2], "hp": [120, 300]}])
    assert report.to_dict()["checklist"][EXTRAPOLATION]["finding"].endswith(": point 2.")


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize(
    ("formula", "data"),
    [
        ("y ~ 1", {"y": [1]}),
        ("y ~ x", {"x": X, "y": X}),
        ("y ~ x + z", {"x": X, "z": [2 * x for x in X], "y": Y}),
        ("y ~ x", {"x": ["1e400", "2e400", "4e400"], "y": Y[:3]}),
        ("log(mpg) ~ 0 + wt * factor(cyl) + offset(hp / 1000)", "mtcars"),
    ],
)
def test_any_model_gets_a_report(formula, data):
    assert "What was fitted" in olsproof.fit(formula, data).report().render()


def test_python_saves_the_page_that_the_command_does(tmp_path):
    CliRunner().invoke(main, ["fit", "cars", "dist ~ speed", "-o", str(tmp_path / "command.html")])
    olsproof.fit("dist ~ speed", "cars").save(tmp_path / "python.html")
    assert (tmp_path / "python.html").read_bytes() == (tmp_path / "command.html").read_bytes()


def test_collinearity_is_not_called_clear_where_it_is_unknown_or_nearly_exact():
    a, b = np.array([0.1, 0.7, 0.4, 1.1, 0.5, 1.5]), np.array([0.2, 0.1, 0.4, 2.2, 0.25, 1.2])
    rounded = olsproof.fit("y ~ a + b + total", {"a": a, "b": b, "total": a + b, "y": [1, 3, 2, 5, 4, 7]})
    assert "nearly combinations of others: total" in str(rounded.report().checks[COLLINEAR])
    assert COLLINEAR in looks(olsproof.fit("mpg ~ 0 + factor(cyl)", "mtcars").report())
