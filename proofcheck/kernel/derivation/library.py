"""The lemmas that derivations may cite by name. Each is read when it is first needed.

Those of `lemmas.claims` are the axioms. Those of `derived.claims` are believed only once their derivations,
in `derived.json`, have been checked like any others.
"""

import json
import re
from dataclasses import replace
from functools import cache
from pathlib import Path
from typing import NamedTuple

from proofcheck.core.elaborate import elaborate
from proofcheck.core.goals import Goal
from proofcheck.core.statements import conclusion
from proofcheck.kernel import storage
from proofcheck.kernel.grounds import Rejected
from proofcheck.kernel.theorem import checked
from proofcheck.notation import parse_claim
from proofcheck.notation.tree import Claim, Step

AXIOMS, DERIVED, DERIVATIONS = map(
    Path(__file__).with_name, ("lemmas.claims", "derived.claims", "derived.json")
)


class Lemma(NamedTuple):
    """A true statement."""

    goal: Goal


@cache
def claims_in(path: Path) -> dict[str, str]:
    found = re.finditer(r"^claim (\S+).*\n(?:  .*\n)+", path.read_text("utf-8"), re.M)
    return {each[1]: each[0] for each in found}


@cache
def texts() -> dict[str, str]:
    return claims_in(DERIVED) | claims_in(AXIOMS)


def claim(name: str) -> Claim:
    """Its first side against its last. The steps between them only guide the search for its derivation."""
    if name not in texts():
        raise Rejected(f"the library has no lemma {name}")
    written = parse_claim(texts()[name])
    return replace(written, steps=(Step(conclusion(written.steps) or written.steps[0].formula),))


@cache
def statement(name: str) -> Goal:
    """For the provers, which try many lemmas that no proof will rest on."""
    return elaborate(claim(name)).steps[0]


@cache
def lemma(name: str) -> Lemma:
    """It is remembered only after its check, so derivations in a circle never pass."""
    goal = statement(name)
    if name not in claims_in(AXIOMS):
        if name not in derivations():
            raise Rejected(f"the lemma {name} is no axiom, and has no derivation")
        checked(goal, storage.decode(derivations()[name]), ())
    return Lemma(goal)


@cache
def derivations() -> dict[str, object]:
    return dict(json.loads(DERIVATIONS.read_bytes()))
