"""Holds a theorem against the line in which its proof gives the same thing.

A statement is often copied from the end of its proof, and nothing before it could show a slip in the copy.
"""

import re
from difflib import SequenceMatcher

from proofcheck.notes.context.types import Types
from proofcheck.notes.formulas.shapes import calls
from proofcheck.notes.formulas.statements import Chain
from proofcheck.notes.rewriting.choices import Choices
from proofcheck.notes.sampling.printing import text
from proofcheck.notes.sampling.resolving import resolved

MIN_SIGNS = 7  # in a formula that two different things would hardly share by chance
MAX_LOST = 5  # signs in a part that one has and the other lacks


def equation_of(chain: Chain) -> tuple[str, ...]:
    """The ends of a chain of equations in our spelling, in which most ways to write one formula agree."""
    ends = chain.sides[0], chain.sides[-1]
    if any(link.relation != "=" for link in chain.links) or any(calls(end, "unread") for end in ends):
        return ()
    return tuple(map(text, resolved(ends, Types(), Choices())))


def is_near(stated: str, derived: str) -> bool:
    """Whether they differ in one sign or by one small part, though perhaps in several places."""
    ours, theirs = (re.findall(r"[\w']+|[^\s()\[\]]", each) for each in (stated, derived))
    changes = {
        (tuple(ours[a:b]), tuple(theirs[c:d]))
        for kind, a, b, c, d in SequenceMatcher(None, ours, theirs, autojunk=False).get_opcodes()
        if kind != "equal"
    }
    if len(changes) != 1 or min(len(ours), len(theirs)) < MIN_SIGNS:
        return False
    fewer, more = sorted(map(len, changes.pop()))
    return more == 1 or (fewer == 0 and more <= MAX_LOST)
