"""Each model-labelled case gets its verdict, with evidence that `verify` confirms."""

import csv
import json
from pathlib import Path

import pytest

from proofcheck.checker import check_claim
from proofcheck.notation import parse_claims, read_source
from proofcheck.options import Options
from proofcheck.report.json import render
from proofcheck.report.verification import confirm, saved_steps
from proofcheck.results import Report

CASES = Path(__file__).parents[1] / "cases" / "mathematics"
ALLOWED = {"false": ["refuted"], "true": ["proved", "tested"]}


def cases():
    with (CASES / "answers.tsv").open(encoding="utf-8") as table:
        rows = {row["name"]: row for row in csv.DictReader(table, delimiter="\t", quoting=csv.QUOTE_NONE)}
    claims = [
        claim for path in sorted(CASES.glob("*.claims")) for claim in parse_claims(read_source(path)).claims
    ]
    assert {claim.name for claim in claims} == rows.keys()
    return [pytest.param(claim, rows[claim.name], id=claim.name) for claim in claims]


@pytest.mark.parametrize(("claim", "answer"), cases())
def test_verdict_and_evidence(claim, answer):
    result = check_claim(claim, Options())
    assert result.verdict in ALLOWED[answer["truth"]]
    for step in saved_steps(json.loads(render(Report((result,))))):
        assert bool(confirm(step)) == (step.verdict != "tested")
