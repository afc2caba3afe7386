import tempfile

import pytest


@pytest.fixture(autouse=True, scope="session")
def _private_cache():
    """No test reads or writes the user's own cache."""
    with tempfile.TemporaryDirectory() as folder, pytest.MonkeyPatch.context() as patch:
        for variable in ("XDG_CACHE_HOME", "XDG_STATE_HOME"):
            patch.setenv(variable, folder)
        yield
