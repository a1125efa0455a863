"""The assertion, the strategies and the pytest plugin."""

import subprocess
import sys

import pytest
from hypothesis import Phase, given, settings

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


def run_pytest(folder, text):
    (folder / "test_it.py").write_text(text)
    command = [sys.executable, "-m", "pytest", "-q", "-p", "no:hypothesispytest", "--tb=no"]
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
