import json

import pytest

from proofcheck import notes
from proofcheck.notation import read_source
from proofcheck.notes.verdicts import check_passage
from proofcheck.options import Options


@pytest.fixture
def read(tmp_path):
    """Saves a document and some others, and reads the first."""

    def read(text, name="notes.tex", others=()):
        if name.endswith(".ipynb") and not text.startswith("{"):
            cells = [{"cell_type": "markdown", "source": text.splitlines(keepends=True)}]
            text = json.dumps({"cells": cells}, indent=1)
        for file, content in {**dict(others), name: text}.items():
            (tmp_path / file).parent.mkdir(parents=True, exist_ok=True)
            (tmp_path / file).write_text(content, encoding="utf-8")
        return notes.read(read_source(tmp_path / name))

    return read


@pytest.fixture
def steps(read):
    """The results of a document's steps. It must have no errors."""

    def steps(text, name="notes.tex", others=()):
        passages, errors = read(text, name, others)
        assert not errors
        options = Options(effort=0.4, explain=False)
        return [step for passage in passages for step in check_passage(passage, options).steps]

    return steps


@pytest.fixture
def verdicts(steps):
    return lambda *args, **kwargs: [step.verdict for step in steps(*args, **kwargs)]
