import pytest

from proofcheck import checker


@pytest.fixture(autouse=True)
def project(tmp_path, monkeypatch):
    """An empty working folder, with a cache of its own."""
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / ".cache"))
    monkeypatch.setenv("XDG_STATE_HOME", str(tmp_path / ".state"))
    monkeypatch.chdir(tmp_path)


@pytest.fixture
def checked(monkeypatch):
    """The readings of the steps that reach the checker."""
    readings = []
    check_step = checker.check_step

    def spy(*arguments):
        result = check_step(*arguments)
        readings.append(result.reading)
        return result

    monkeypatch.setattr(checker, "check_step", spy)
    return readings
