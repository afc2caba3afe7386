"""A seeded slice of the attack on random claims. `long_run.py` goes on from here."""

from collections import Counter

import pytest

from tests.soundness.attacks import CAREFUL, THOROUGH, Attack
from tests.soundness.generator import random_file

CHECKS = [
    "text round trip",
    "LaTeX round trip",
    "same assumptions",
    "same sides",
    "evaluators agree",
    "same violations",
    "counterexample holds",
    "proof holds",
    "proved is not refuted",
    "refuted is not proved",
]


@pytest.mark.parametrize(
    ("depth", "seeds", "checks"),
    [(CAREFUL, range(200), CHECKS), (THOROUGH, range(200, 212), ["renaming"])],
    ids=["careful", "thorough"],
)
def test_random_claims(depth, seeds, checks):
    attacks = {seed: Attack(random_file(seed), depth).run() for seed in seeds}
    assert {seed: (attack.text, attack.faults) for seed, attack in attacks.items() if attack.faults} == {}
    tally = sum((attack.tally for attack in attacks.values()), Counter())
    assert tally["claims"] >= 0.8 * len(seeds)
    assert [check for check in checks if tally[check] < len(seeds) / 10] == []
