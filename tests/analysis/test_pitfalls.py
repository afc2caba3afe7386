"""Claims that a careless rule would prove or refute."""

from pathlib import Path

import pytest

from proofcheck.checker import check_claim
from proofcheck.core.analysis.elaborate import elaborate
from proofcheck.notation import parse_claims, read_source
from proofcheck.options import Options
from proofcheck.provers.analysis import Guide

PITFALLS = Path(__file__).parents[1] / "cases" / "pitfalls"
UNBOUNDED = {"sec-squared", "floor-limit", "integer-limit", "largest-with-ties"}  # the kernel finds no value


def each(name):
    parsed = parse_claims(read_source(PITFALLS / f"{name}.claims"))
    assert not parsed.errors
    return pytest.mark.parametrize("claim", parsed.claims, ids=lambda claim: claim.name)


@each("false")
def test_a_false_claim_is_refuted_and_has_no_proof(claim):
    """The prover is asked apart, since a counterexample would keep it from its turn."""
    assert check_claim(claim, Options()).verdict == ("skipped" if claim.name in UNBOUNDED else "refuted")
    assert not Guide(elaborate(claim).goals[0], 0.05).succeeds()


@each("undefined")
def test_an_undefined_claim_is_neither_proved_nor_refuted(claim):
    assert check_claim(claim, Options(effort=0.2)).verdict in ("skipped", "tested")


@each("true")
def test_a_true_claim_withstands_the_search(claim):
    assert check_claim(claim, Options(cross_check=True)).verdict in ("proved", "tested")
