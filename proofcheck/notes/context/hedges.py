"""Words that are not read, and how much doubt they cast on the relations beside them.

A relation may be a condition, a goal or a special case, and only the words around it say so: in more ways
than a list could hold. So we list the words that do not, and any other asks more evidence of a slip.
"""

import re
from itertools import filterfalse
from typing import NamedTuple

from proofcheck.notes.context import vocabulary
from proofcheck.notes.context.facts import Doubt, Grade
from proofcheck.notes.context.prose import Understanding

_REASONS = "convex|concave|nonnegative|positive"  # more often why a step holds than when
_ENDING = r"(?:i?e[sd]|ing|i?ly|s)$"


class Hedge(NamedTuple):
    within: Doubt | None  # on a relation in the same sentence
    beyond: Doubt | None  # on one later in the paragraph, or under the heading


def hedge_of(understanding: Understanding) -> Hedge:
    residue = understanding.residue
    if found := re.search(vocabulary.RESTRICTING, residue):
        return _hedge(found[0], Grade.SERIOUS, Grade.CLOSE)
    if conditions := [words for words in understanding.stray if not re.search(_REASONS, words)]:
        return _hedge(conditions[0], Grade.SERIOUS, Grade.CLOSE)
    if understanding.stray:
        return _hedge(understanding.stray[0], Grade.CLOSE, Grade.CLOSE)
    if re.search(vocabulary.REFERRING, residue):
        return Hedge(Doubt(Grade.CLOSE, "it rests on a reason that is not read", of_scene=True), None)
    for word in filterfalse(_narrates, understanding.unknown):
        if not any(word in name for name in re.findall(vocabulary.NAMED_RESULT, residue)):
            return _hedge(word, Grade.CLOSE, Grade.DISTANT)
    return Hedge(None, None)


def on_derivation(hedge: Doubt | None) -> Doubt | None:
    """What is left of a doubt on a lone relation, if the relation is one of a chain."""
    if hedge is None or hedge.grade == Grade.DISTANT:
        return None
    return hedge._replace(grade=Grade.CLOSE if hedge.grade == Grade.SERIOUS else Grade.DISTANT)


def _hedge(words: str, *grades: Grade) -> Hedge:
    reason = f"the text says “{words}”, which is not read"
    return Hedge(*(Doubt(grade, reason, of_scene=True) for grade in grades))


def _narrates(word: str) -> bool:
    stem = re.sub(_ENDING, "", word)
    forms = {word, stem, stem + "e", stem + "y", stem[:-1]}  # as for "squaring", "applies" and "plugging"
    return not (forms.isdisjoint(vocabulary.NARRATION) and forms.isdisjoint(vocabulary.HARMLESS))
