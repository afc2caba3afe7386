"""A stored derivation repeats its goal's formula term for term, so no translation may change its shape."""

from pathlib import Path

import pytest

from proofcheck.kernel.derivation.total import Translation
from tests.kernel.derivation.rows import goal_of

# Paragraphs of a claim, its formula as a goal, and its formula as a cited theorem.
FROZEN = Path(__file__).with_name("translations.txt").read_text("utf-8").split("\n\n")


@pytest.mark.parametrize("paragraph", FROZEN, ids=lambda paragraph: paragraph.splitlines()[0])
def test_a_translation_is_as_stored_derivations_have_it(paragraph):
    text, asked, granted = paragraph.splitlines()
    goal = goal_of(text)
    translation = Translation(goal.context)
    assert str(translation.goal(goal.statement)) == asked
    assert str(translation.theorem(goal.statement)) == granted
