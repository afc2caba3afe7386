"""The lemmas that derivations may cite. They are the only axioms. Each is read when first needed."""

import re
from functools import cache
from pathlib import Path
from typing import NamedTuple

from proofcheck.core.elaborate import elaborate
from proofcheck.core.goals import Goal
from proofcheck.kernel.grounds import Rejected
from proofcheck.notation import parse_claim

PATH = Path(__file__).with_name("lemmas.claims")


class Lemma(NamedTuple):
    title: str
    goal: Goal


@cache
def texts() -> dict[str, str]:
    return {
        found[1]: found[0]
        for found in re.finditer(r"^claim (\S+).*\n(?:  .*\n)+", PATH.read_text("utf-8"), re.M)
    }


@cache
def lemma(name: str) -> Lemma:
    if name not in texts():
        raise Rejected(f"the library has no lemma {name}")
    claim = parse_claim(texts()[name])
    [goal] = elaborate(claim).steps
    return Lemma(claim.title, goal)
