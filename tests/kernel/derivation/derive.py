"""Writes `derived.json`, the derivations of the library's derived lemmas.

python -m tests.kernel.derivation.derive           # those that the kernel no longer accepts
python -m tests.kernel.derivation.derive NAME...   # these, whether it does or not
"""

import json
import sys
from unittest.mock import patch

from proofcheck.core.citations import citation
from proofcheck.core.elaborate import elaborate
from proofcheck.core.terms import Term
from proofcheck.kernel import storage
from proofcheck.kernel.derivation import library
from proofcheck.kernel.derivation.rules import Have
from proofcheck.kernel.grounds import Rejected
from proofcheck.kernel.theorem import checked
from proofcheck.notation import parse_claim
from proofcheck.provers.derivation import citations, prove
from proofcheck.provers.derivation.certificate import certified
from proofcheck.provers.derivation.conditions import seeking
from proofcheck.provers.derivation.prover import Prover
from proofcheck.provers.derivation.steps import Fact
from proofcheck.provers.derivation.strategy import WORK, tactics
from proofcheck.source import InputError

EFFORT = 5  # nobody waits for this search
NAMES = list(library.claims_in(library.DERIVED))


def derivation(name):
    """From the axioms and the lemmas above it. Each step of its chain is proved alone, and then the whole."""
    claim, later = parse_claim(library.texts()[name]), NAMES[NAMES.index(name) :]
    meaning, links = elaborate(claim), []

    def unless_later(step):
        return Fact(step.claim, lambda: None if step.source in later else step)

    with patch.object(citations, "ready", unless_later):
        for step, goal in zip(claim.steps, meaning.steps, strict=True):
            cited = [
                citation(meaning.scope, claim.over, step, each, library.statement(each.name))
                for each in step.instances
            ]
            if not (found := prove(goal, (), tuple(Term("citation", (), each) for each in cited), EFFORT)):
                raise Rejected(f"no derivation was found for its step {len(links) + 1}")
            links.append(found.step)
        if not meaning.conclusion:
            return found
        world = seeking(meaning.context, WORK * EFFORT)
        whole = world.translation.goal(meaning.conclusion.statement)
        if not (
            last := Prover(world, tactics, ()).prove(world.scope.noting(*[x.claim for x in links]), whole)
        ):
            raise Rejected("its steps were derived, but not the whole from them")
        return certified(meaning.conclusion, Have(whole, tuple(links), last, quietly=True))


def grounds(name, stored):
    return checked(library.statement(name), storage.decode(stored), ())


def main(wanted):
    stored, failures = library.derivations(), 0
    for name in NAMES:
        try:
            if name not in wanted and grounds(name, stored.get(name)):
                continue
        except (InputError, Rejected):
            if wanted:
                continue
        try:
            stored[name] = storage.encode(derivation(name))
            print(
                f"{name}: from {', '.join(grounds(name, stored[name]).lemmas) or 'the rules alone'}",
                flush=True,
            )
        except Rejected as error:
            failures += 1
            print(f"{name}: {error}", flush=True)
    lines = [
        f'"{name}":{json.dumps(stored[name], separators=(",", ":"))}' for name in NAMES if name in stored
    ]
    library.DERIVATIONS.write_text("{\n" + ",\n".join(lines) + "\n}\n")
    sys.exit(failures > 0)


if __name__ == "__main__":
    main(sys.argv[1:])
