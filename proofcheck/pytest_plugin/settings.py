"""What a project asks of the plugin, for the hooks and the tests that they make."""

from contextlib import suppress
from pathlib import Path

import pytest

VERDICT = "proofcheck_verdict"  # the name of a test report's property, which also travels under xdist


def proved_share(config: pytest.Config) -> float:
    written = config.getini("proofcheck_proved_share")
    with suppress(ValueError):
        if 0 < (share := float(written)) <= 1:
            return share
    raise pytest.UsageError(f"proofcheck_proved_share is {written!r}, but should be above 0 and at most 1")


def is_claims(path: Path) -> bool:
    return path.suffix.lower() == ".claims"


def is_wanted_note(path: Path, config: pytest.Config) -> bool:
    return not is_claims(path) and any(map(path.match, config.getini("proofcheck_notes")))
