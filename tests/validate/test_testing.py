"""The assertion, the strategies and the pytest plugin."""

import runpy
import subprocess
import sys

import pytest
from hypothesis import Phase, given, settings

from olsproof import pytest_plugin
from olsproof.testing import assert_ols, small_designs

from .methods import changed, householder, inverse


def test_the_failure_starts_with_the_diagnosis():
    with pytest.raises(
        AssertionError, match=r"(?s)^function: wrong\. Your values of t .* signs.*Smallest failing"
    ):
        assert_ols(changed("t", lambda f: abs(f.t)))


def test_instability_fails_unless_allowed():
    with pytest.raises(AssertionError, match="use Householder QR"):
        assert_ols(inverse)
    assert assert_ols(inverse, allow_unstable=True).verdict == "unstable"


def test_a_misspelt_key_cannot_pass_unseen():
    with pytest.raises(AssertionError, match="not understood"):
        assert_ols(lambda X, y: householder(X, y) | {"sgima": 0})


def test_hypothesis_finds_a_mistake():
    @settings(max_examples=20, phases=[Phase.generate])
    @given(small_designs())
    def property_test(design):
        assert_ols(changed("sigma", lambda f: f.e.std()), design)

    with pytest.raises(AssertionError, match="sigma"):
        property_test()


def run_pytest(folder, text, *options):
    (folder / "test_it.py").write_text(text)
    command = [sys.executable, "-m", "pytest", "-q", "-p", "no:hypothesispytest", "--tb=no", *options]
    return subprocess.run(command, cwd=folder, capture_output=True, text=True, check=False).stdout


def test_the_fixtures_run_a_test_on_each_design(tmp_path):
    text = """
import numpy as np
from olsproof.testing import assert_ols

def test_fit(ols_design):
    assert_ols(lambda X, y: np.linalg.lstsq(X, y)[0], ols_design)

def test_others(ols_battery, ols_edge_design):
    assert ols_edge_design not in ols_battery
"""
    output = run_pytest(tmp_path, text)
    assert "FAILED test_it.py::test_fit[timestamps]" in output
    assert "test_fit[mtcars]" not in output
    assert "test_others" not in output


def test_the_plugin_imports_nothing_heavy(tmp_path):
    text = """
import sys

def test_imports():
    ours = {name for name in sys.modules if name.split(".")[0] in ("olsproof", "verify", "numeric", "numpy")}
    assert ours == {"olsproof", "olsproof.pytest_plugin"}
"""
    assert "1 passed" in run_pytest(tmp_path, text)


OWN_NAMES = """
import pytest

def test_plugin(ols_battery):
    assert ols_battery == "plugin's"

@pytest.mark.parametrize("ols_design", [1, 2])
def test_marked(ols_design):
    assert ols_design in (1, 2)

def test_generated(ols_edge_design):
    assert ols_edge_design == "generated"

class TestOwn:
    @pytest.fixture
    def ols_design(self):
        return "mine"

    def test_fixture(self, ols_design, pytestconfig):
        assert (ols_design, pytestconfig.getoption("--ols-seed")) == ("mine", "abc")

def test_imports():
    import numeric, sys
    assert numeric.MINE and "numpy" not in sys.modules
"""
OWN_CONFTEST = """
def pytest_addoption(parser):
    parser.addoption("--ols-seed")

def pytest_generate_tests(metafunc):
    if "ols_edge_design" in metafunc.fixturenames:
        metafunc.parametrize("ols_edge_design", ["generated"])
"""
OWN_PLUGIN = """
import pytest

@pytest.fixture
def ols_battery():
    return "plugin's"
"""


def test_a_project_keeps_its_own_use_of_our_names(tmp_path):
    (tmp_path / "conftest.py").write_text(OWN_CONFTEST)
    (tmp_path / "early.py").write_text(OWN_PLUGIN)
    (tmp_path / "numeric.py").write_text("MINE = True")
    output = run_pytest(tmp_path, OWN_NAMES, "-p", "early", "--ols-seed=abc")
    assert output.splitlines()[-1].startswith("6 passed in")


def test_a_fixture_can_build_on_ours_and_the_seed_reaches_it(tmp_path):
    text = """
import pytest
from olsproof.testing import designs

@pytest.fixture
def ols_edge_design(ols_edge_design):
    return ols_edge_design.y.tobytes()

def test_seed(ols_edge_design):
    assert ols_edge_design in [design.y.tobytes() for design in designs("edge", 3)]
"""
    assert run_pytest(tmp_path, text, "--ols-seed", "3").splitlines()[-1].startswith("12 passed in")


def test_the_plugin_loads_without_the_names_that_pytest_7_added(monkeypatch):
    for name in ("Parser", "Metafunc", "Config", "FixtureRequest"):
        monkeypatch.delattr(pytest, name)
    assert "ols_design" in runpy.run_path(pytest_plugin.__file__)
