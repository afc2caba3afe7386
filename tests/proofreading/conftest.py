import json
from pathlib import Path

import pytest
from click.testing import CliRunner

from proofcheck.cli import main


@pytest.fixture
def run(tmp_path, monkeypatch):
    """The command, in a folder of its own."""
    monkeypatch.chdir(tmp_path)
    return lambda *arguments, typed="": CliRunner().invoke(main, arguments, typed, catch_exceptions=False)


@pytest.fixture
def write(run):
    """Saves a file. A notebook's text is its one cell."""

    def write(name, text):
        if name.endswith(".ipynb"):
            text = json.dumps(
                {"cells": [{"cell_type": "markdown", "source": text.splitlines(True)}]}, indent=1
            )
        Path(name).write_bytes(text if isinstance(text, bytes) else text.encode())
        return Path(name)

    return write


@pytest.fixture
def steps(run):
    """The steps of a file's JSON report. It must have no errors."""

    def steps(name):
        report = json.loads(run("check", name, "--format", "json").stdout)
        assert not report["errors"]
        return [step for claim in report["claims"] for step in claim["steps"]]

    return steps
