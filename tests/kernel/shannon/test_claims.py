"""Saved proofs of true claims are accepted, and false claims get no proof, however they are read."""

import json
from contextlib import suppress
from dataclasses import replace
from functools import cache
from pathlib import Path

import pytest

from proofcheck.core.elaborate import elaborate
from proofcheck.kernel.grounds import Rejected
from proofcheck.kernel.shannon import Frame, Shannon, check
from proofcheck.kernel.storage import decode
from proofcheck.notation import parse_claims, read_source
from proofcheck.provers.shannon import prove

CASES = Path(__file__).with_name("cases")
# Certificates name facts by position, and users keep theirs. Regenerate this only for a new version.
SAVED = json.loads((CASES / "saved.json").read_text(encoding="utf-8"))


def claims(name):
    parsed = parse_claims(read_source(CASES / f"{name}.claims"))
    assert not parsed.errors
    return {claim.name: claim for claim in parsed.claims}


TRUE, FALSE = claims("true"), claims("false")


@cache
def goals(name):
    return elaborate((TRUE | FALSE)[name]).steps


@pytest.mark.parametrize("name", TRUE)
def test_a_saved_proof_is_accepted(name):
    for goal, certificate in zip(goals(name), decode(SAVED[name]), strict=True):
        assert check(goal, certificate)


@pytest.mark.parametrize("name", FALSE)
def test_a_false_claim_has_no_proof(name):
    [goal] = goals(name)
    goal = replace(goal, context=replace(goal.context))  # so that the prover recalls no earlier attempt
    found = prove(goal, deep=True, share=0)
    for certificate in filter(None, [found, Shannon(Frame(), ((),)), Shannon(Frame(), ((), ()))]):
        with suppress(Rejected):
            pytest.fail(f"{check(goal, certificate)} from {certificate}")
