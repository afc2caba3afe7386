"""The search attacks each axiom, with no prover in its way, and the kernel checks each other lemma."""

from functools import cache
from pathlib import Path

import pytest

from proofcheck.core.terms import Symbol, Term
from proofcheck.kernel import storage
from proofcheck.kernel.derivation import library
from proofcheck.kernel.grounds import Rejected
from proofcheck.kernel.theorem import checked
from proofcheck.notation import parse_claims, read_source
from proofcheck.options import Options
from proofcheck.provers.derivation.certificate import certified
from proofcheck.provers.derivation.citations import lemma
from proofcheck.provers.derivation.conditions import seeking
from proofcheck.provers.derivation.prover import Prover
from proofcheck.provers.derivation.strategy import tactics
from proofcheck.search import Search

MANUAL = Path(__file__).parents[3] / "docs" / "proofs.md"
AXIOMS, DERIVED = (list(library.claims_in(path)) for path in (library.AXIOMS, library.DERIVED))


@pytest.mark.parametrize("name", AXIOMS)
def test_an_axiom_withstands_the_search(name):
    findings = Search(library.statement(name), Options(effort=0.25, explain=False)).finish()
    assert findings.refutation is None
    assert findings.models > 0


@pytest.mark.parametrize("name", DERIVED)
def test_a_derived_lemma_follows_from_those_before_it(name):
    """If this fails after a change to the kernel, run `python -m tests.kernel.derivation.derive`."""
    grounds = checked(library.statement(name), storage.decode(library.derivations()[name]), ())
    assert set(grounds.lemmas) <= {*AXIOMS, *DERIVED[: DERIVED.index(name)]}


@pytest.mark.parametrize("source", [None, "log-monotone", "a circle"])
def test_no_proof_rests_on_a_lemma_whose_derivation_fails(monkeypatch, source):
    goal = library.statement("exp-monotone")
    x, y = (Term("name", (), Symbol(name)) for name in "xy")
    prover = Prover(seeking(goal.context, 10**4), tactics, ())
    step = lemma(prover, prover.world.scope, "exp-monotone", x=x, y=y).prove()
    citing = certified(goal, step)
    assert checked(goal, citing, ()).lemmas == ("exp-monotone",)
    stored = {**library.derivations(), "a circle": storage.encode(citing)}
    monkeypatch.setattr(library, "derivations", lambda: {"exp-monotone": stored[source]} if source else {})
    monkeypatch.setattr(library, "lemma", cache(library.lemma.__wrapped__))
    with pytest.raises(Rejected):
        checked(goal, citing, ())


def test_every_claim_in_the_files_is_a_lemma_and_is_in_the_manual():
    for path, names in (library.AXIOMS, AXIOMS), (library.DERIVED, DERIVED):
        parsed = parse_claims(read_source(path))
        assert not parsed.errors
        assert [claim.name for claim in parsed.claims] == names
    assert list(library.derivations()) == DERIVED
    rows = [row.split("|") for row in MANUAL.read_text("utf-8").partition("## The lemmas")[2].splitlines()]
    for column, names in (2, AXIOMS), (3, DERIVED):
        listed = " ".join(row[column] for row in rows if len(row) == 5)
        assert [name for name in names if f"`{name}`" not in listed] == []
