"""Short passages that probe the reader, each with what its line must get. The answers are model-labelled."""

import csv
from functools import cache
from pathlib import Path

import pytest

from proofcheck import notes
from proofcheck.notation import read_source
from proofcheck.notes.verdicts import check_passage
from proofcheck.options import Options

FOLDER = Path(__file__).parents[1] / "cases/passages"
FLAGS, PASSES = {"refuted", "conditional"}, {"proved", "tested"}
WANTS = {
    "flagged": lambda got: got & FLAGS,
    "passed": lambda got: got & PASSES and not got & FLAGS,
    "not-refuted": lambda got: "refuted" not in got,
    "not-flagged": lambda got: not got & FLAGS,
    "not-passed": lambda got: not got or not got <= PASSES,
}

with (FOLDER / "answers.tsv").open(encoding="utf-8") as table:
    ROWS = list(csv.DictReader(table, delimiter="\t", quoting=csv.QUOTE_NONE))


@cache
def checked(file):
    passages, _ = notes.read(read_source(FOLDER / file))
    options = Options(effort=0.4, explain=False)
    return [step for passage in passages for step in check_passage(passage, options).steps]


@pytest.mark.parametrize("row", ROWS, ids=lambda row: f"{row['file']}:{row['line']}")
def test_a_passage_gets_what_it_must(row):
    line = int(row["line"])
    steps = [s for s in checked(row["file"]) if s.line <= line <= s.span.source.position(s.span.end)[0]]
    assert WANTS[row["want"]]({step.verdict for step in steps})
    # Silence would meet most wants, so no step that has had a verdict may lose it.
    assert sum(step.verdict != "skipped" for step in steps) >= int(row["decided"])
