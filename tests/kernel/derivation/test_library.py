"""The lemmas are the only axioms, so the search attacks each of them, with no prover in its way."""

from pathlib import Path

import pytest

from proofcheck.kernel.derivation import library
from proofcheck.notation import parse_claims, read_source
from proofcheck.options import Options
from proofcheck.search import Search

MANUAL = Path(__file__).parents[3] / "docs" / "proofs.md"


@pytest.mark.parametrize("name", library.texts())
def test_a_lemma_withstands_the_search(name):
    findings = Search(library.lemma(name).goal, Options(effort=0.25, explain=False)).finish()
    assert findings.refutation is None
    assert findings.models > 0


def test_every_claim_in_the_file_is_a_lemma_and_is_in_the_manual():
    parsed = parse_claims(read_source(library.PATH))
    assert not parsed.errors
    assert [claim.name for claim in parsed.claims] == list(library.texts())
    assert [name for name in library.texts() if f"`{name}`" not in MANUAL.read_text("utf-8")] == []
