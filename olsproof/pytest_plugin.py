"""Pytest fixtures for the battery. Nothing heavy is imported until a test asks for one."""

from typing import Any

import pytest

SUITES = {"ols_design": "default", "ols_edge_design": "edge"}


def pytest_addoption(parser: pytest.Parser) -> None:
    parser.getgroup("olsproof").addoption(
        "--ols-seed", type=int, default=0, help="seed of the regression designs"
    )


def pytest_generate_tests(metafunc: pytest.Metafunc) -> None:
    for fixture, suite in SUITES.items():
        if fixture in metafunc.fixturenames:
            from olsproof.testing import designs

            chosen = designs(suite, metafunc.config.getoption("ols_seed"))
            metafunc.parametrize(fixture, chosen, indirect=True, ids=[design.name for design in chosen])


@pytest.fixture
def ols_design(request: pytest.FixtureRequest) -> Any:
    """Each design of the default battery in turn, with arrays X and y."""
    return request.param


@pytest.fixture
def ols_edge_design(request: pytest.FixtureRequest) -> Any:
    """Each design with aliased columns, leverage 1, no intercept or weights in turn."""
    return request.param


@pytest.fixture(scope="session")
def ols_battery(pytestconfig: pytest.Config) -> Any:
    """All the designs of the default battery, as a list."""
    from olsproof.testing import designs

    return designs("default", pytestconfig.getoption("ols_seed"))
