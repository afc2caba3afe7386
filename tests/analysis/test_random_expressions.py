"""A seeded slice of the attack on random expressions. `attack.py` goes on from here."""

from collections import Counter

import pytest

from tests.analysis.attack import attack


@pytest.mark.parametrize("seeds", [range(100, 260, 2), range(101, 125, 2)], ids=["matrices", "calculus"])
def test_the_kernel_agrees_with_the_naive_evaluator(seeds):
    tallies, faults = zip(*map(attack, seeds), strict=True)
    assert [fault for found in faults for fault in found] == []
    tally = sum(tallies, Counter())
    assert min(tally["value"], tally["normal form"]) >= len(seeds)
    assert tally["proof"] >= len(seeds) / 10
