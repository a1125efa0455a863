"""Pytest fixtures for the battery.

Every pytest in the environment loads this, old ones too. So it imports nothing until a test asks for a
fixture, and gives way wherever a project has its own use for one of its names.
"""

from __future__ import annotations

import sys
from collections.abc import Iterator
from typing import Any

import pytest

SUITES = {"ols_design": "default", "ols_edge_design": "edge"}
SEED_OPTION = "--ols-seed"


@pytest.hookimpl(hookwrapper=True)
def pytest_load_initial_conftests(parser: pytest.Parser) -> Iterator[None]:
    """Add the option after the project has added its own."""
    yield
    try:
        is_free = parser.parse_known_and_unknown_args([f"{SEED_OPTION}=0"])[1]
    except pytest.UsageError:  # theirs takes another kind of value
        return
    if is_free:
        parser.getgroup("olsproof").addoption(
            SEED_OPTION, dest="olsproof_seed", type=int, default=0, help="seed of the regression designs"
        )


def pytest_configure(config: pytest.Config) -> None:
    """The last definition of a fixture wins, so withdraw ours where a plugin that loaded earlier has one."""
    for _, plugin in config.pluginmanager.list_name_plugin():
        if plugin is sys.modules[__name__]:
            return
        for fixture in (*SUITES, "ols_battery"):
            if hasattr(plugin, fixture):
                globals().pop(fixture, None)


@pytest.hookimpl(trylast=True)
def pytest_generate_tests(metafunc: pytest.Metafunc) -> None:
    for fixture, suite in SUITES.items():
        if fixture in metafunc.fixturenames and _is_left_to_us(fixture, metafunc):
            chosen = _designs(suite, metafunc.config)
            metafunc.parametrize(fixture, chosen, indirect=True, ids=[design.name for design in chosen])


def _is_left_to_us(fixture: str, metafunc: pytest.Metafunc) -> bool:
    """Whether nobody has given it values, and it is our fixture or one that builds on ours."""
    if any(fixture in call.indices for call in metafunc._calls):
        return False
    for definition in reversed(metafunc._arg2fixturedefs.get(fixture, ())):
        if fixture not in definition.argnames:
            return getattr(definition.func, "__module__", None) == __name__
    return False


def _designs(suite: str, config: pytest.Config) -> Any:
    from olsproof.testing import designs

    return designs(suite, config.getoption("olsproof_seed", 0))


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
    return _designs("default", pytestconfig)
