"""Fixtures for tests that run the program."""

import signal

import pytest
from support.program import SHARED, Program, unavailable

ALL_SKIPPED = 77

# Run in the background or under nohup, the tests would pass these on to the program as ignored.
for inherited in (signal.SIGINT, signal.SIGHUP, signal.SIGQUIT):
    if signal.getsignal(inherited) == signal.SIG_IGN:
        signal.signal(inherited, lambda *_: None)


@pytest.fixture
def geoshard(tmp_path):
    """The program, with the test's own folder as working directory."""
    return Program(tmp_path)


@pytest.fixture(scope="session")
def shared():
    """The folder of reference data."""
    if not (SHARED / "data").is_dir():
        unavailable("the reference data is absent")
    return SHARED


def pytest_sessionfinish(session, exitstatus):
    reporter = session.config.pluginmanager.get_plugin("terminalreporter")
    if exitstatus in (0, 5) and reporter.stats.get("skipped") and not reporter.stats.get("passed"):
        session.exitstatus = ALL_SKIPPED
