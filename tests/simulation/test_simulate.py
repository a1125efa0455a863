import json

import numpy as np
import pytest
import statsmodels.api as sm
from click.testing import CliRunner
from scipy import stats

import olsproof
from numeric.errors import DataError
from numeric.simulation import experiments
from numeric.simulation.monte_carlo import chance_negative
from olsproof.cli import main

SETTINGS = [
    ("coverage", {}),
    ("coverage", {"n": 4, "level": 0.5}),
    ("collinearity", {"n": 20, "rho": [-0.5, 0, 0.99]}),
    ("robust", {}),
    ("robust", {"n": 8, "spread": 5, "level": 0.8}),
    ("ridge", {}),
    ("ridge", {"n": 30, "p": 4, "penalty": 2}),
]


def simulated(result, quantity, case):
    return next(each for each in result.comparisons if (each.quantity, each.case) == (quantity, case))


@pytest.mark.parametrize(("name", "settings"), SETTINGS)
def test_simulation_meets_theory(name, settings):
    result = olsproof.simulate(name, runs=40_000, **settings)
    assert all(each.error > 0 and abs(each.z) < 4 for each in result.comparisons)


def test_monte_carlo_errors_are_the_right_size():
    z = [
        [each.z for each in olsproof.simulate("coverage", 1000, seed, n=10).comparisons]
        for seed in range(150)
    ]
    assert np.std(z, axis=0) == pytest.approx(1, abs=0.2)


def test_a_faulty_fit_would_show(monkeypatch):
    honest = experiments.Design.fit
    monkeypatch.setattr(
        experiments.Design, "fit", lambda self, y: (honest(self, y)[0], 0.9 * honest(self, y)[1])
    )
    assert simulated(olsproof.simulate("coverage"), "coverage", "x1").z < -5


def test_the_runs_are_the_fits_that_statsmodels_makes():
    rng = np.random.default_rng(3)
    x = rng.standard_normal(30)
    responses = 1 + 2 * x + (1 + abs(x)) * rng.standard_normal((20, 30))
    fits = [sm.OLS(y, sm.add_constant(x)).fit() for y in responses]
    result = olsproof.simulate("robust", runs=20, seed=3, n=30)
    assert simulated(result, "mean slope", "").simulated == pytest.approx(
        np.mean([f.params[1] for f in fits])
    )
    for case, errors in (("classical", [f.bse[1] for f in fits]), ("HC3", [f.HC3_se[1] for f in fits])):
        assert simulated(result, "mean estimated variance", case).simulated == pytest.approx(
            np.mean(np.square(errors))
        )


@pytest.mark.parametrize("df", [1, 2, 30, 1500])
@pytest.mark.parametrize("t", [0.1, 2, 5])
def test_imhofs_integral_gives_the_t_distribution(df, t):
    weights = np.array([1, *[-(t**2) / df] * df])
    assert chance_negative(weights) == pytest.approx(1 - 2 * stats.t.sf(t, df), abs=1e-9)


def test_equal_variances_give_the_classical_interval_its_level():
    assert simulated(
        olsproof.simulate("robust", 10, spread=0), "coverage", "classical"
    ).theory == pytest.approx(0.95)


def test_the_seed_decides_the_result():
    first, again, other = (olsproof.simulate("ridge", 50, seed).to_dict()["results"] for seed in (1, 1, 2))
    assert first == again != other


@pytest.mark.parametrize(
    ("name", "settings", "cause"),
    [
        ("coverage", {"runs": 0}, "runs must be"),
        ("coverage", {"n": 3}, "n must be"),
        ("coverage", {"level": 95}, "level must be"),
        ("coverage", {"n": 100_000, "runs": 1_000_000}, "limit"),
        ("collinearity", {"rho": 1}, "rho must be"),
        ("collinearity", {"rho": []}, "values of rho"),
        ("robust", {"spread": float("nan")}, "spread must be"),
        ("ridge", {"penalty": [1, -1]}, "penalty must be"),
    ],
)
def test_bad_settings_are_refused(name, settings, cause):
    with pytest.raises(DataError, match=cause):
        olsproof.simulate(name, **settings)


def test_the_command(tmp_path):
    arguments = [
        "simulate",
        "collinearity",
        "--rho",
        "0",
        "--runs",
        "100",
        "--json",
        "--plot",
        str(tmp_path / "a.svg"),
    ]
    printed = json.loads(CliRunner().invoke(main, arguments).stdout)
    assert printed == olsproof.simulate("collinearity", 100, rho=0).to_dict()
    assert "<svg" in (tmp_path / "a.svg").read_text("utf-8")
    refused = CliRunner().invoke(main, ["simulate", "coverage", "--rho", "0.5"])
    assert (refused.exit_code, "no setting 'rho'" in refused.stderr) == (2, True)
