"""A seeded slice of the attack on random claims. `long_run.py` goes on from here."""

from collections import Counter

from tests.soundness.attacks import Attack
from tests.soundness.generator import random_file

SEEDS = range(120)
CHECKS = [
    "text round trip",
    "LaTeX round trip",
    "same assumptions",
    "same sides",
    "same violations",
    "counterexample holds",
    "proof holds",
    "refuted is not proved",
    "renaming",
]


def test_random_claims():
    attacks = {seed: Attack(random_file(seed)).run() for seed in SEEDS}
    assert {seed: (attack.text, attack.faults) for seed, attack in attacks.items() if attack.faults} == {}
    tally = sum((attack.tally for attack in attacks.values()), Counter())
    assert tally["claims"] >= 0.95 * len(SEEDS)
    assert [check for check in CHECKS if tally[check] < len(SEEDS) / 10] == []
