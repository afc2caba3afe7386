"""Effort, seeds, limits, and living with Hypothesis."""

import subprocess
import sys
import tracemalloc

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from proofcheck.options import Options
from proofcheck.search import Search, meter, sample
from proofcheck.search.moves import generation
from proofcheck.search.spaces.problem import Problem
from proofcheck.search.trials import Trials
from tests.search.helpers import goal_of, search, witness

PINSKER = "KL(P || Q) >= 2 * TV(P, Q)^2"


def test_one_seed_gives_one_result():
    text = "real c in [0,1];; random X in [0, inf);; Pr(X > c * E[X]) * E[X^2] >= (1 - c) * E[X]^2"
    assert witness(text, seed=3) == witness(text, seed=3)
    assert search(PINSKER, effort=0.6).models == search(PINSKER, effort=0.6).models


def test_more_effort_tries_more_and_larger_models():
    less, more = search(PINSKER, effort=0.05), search(PINSKER, effort=0.5)
    assert more.models > 3 * less.models
    assert more.sizes["|S|"][1] > less.sizes["|S|"][1]


def test_a_budget_is_spent_by_the_clock(monkeypatch):
    ticks = iter(range(10**6))
    monkeypatch.setattr(meter, "monotonic", lambda: next(ticks) / 100)
    assert search(PINSKER, budget=0.5, explain=False).admitted
    assert 50 <= next(ticks) <= 60


@pytest.mark.parametrize(
    "text",
    [
        "integer n >= 25;; random X[i] ~ bernoulli(1/2) for i in 1..n;; H(X[1..n]) <= n",
        "set S;; assume size(S) >= 1000;; real M[i,j] for i, j in S;; trace(M)^2 >= 0",
        "random X[i] for i in 1..20000;; H(X[1..20000]) >= 0",
        "9^9^9^9 > 1",
    ],
)
def test_a_claim_past_a_limit_is_refused_in_little_memory(text):
    tracemalloc.start()
    found = search(text, effort=0.1)
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert not found.admitted and "more than" in found.reason
    assert peak < 500e6


def test_an_equality_that_no_exact_model_meets_admits_none():
    found = search("assume H(X) = 1/2;; H(X) <= 1", effort=0.1)
    assert not found.admitted and found.reason


def test_a_glance_needs_no_hypothesis_and_a_search_writes_nothing(tmp_path):
    script = f"""
import sys, proofcheck
assert proofcheck.check("I(X;Y|Z) <= I(X;Y)").verdict == "refuted"
assert "hypothesis" not in sys.modules
from proofcheck.core.elaborate import elaborate
from proofcheck.notation import parse_claim
from proofcheck.options import Options
from proofcheck.search import Search
Search(elaborate(parse_claim("{PINSKER}")).steps[0], Options(effort=0.6)).finish()
assert "hypothesis" in sys.modules
"""
    subprocess.run([sys.executable, "-c", script], cwd=tmp_path, check=True)
    assert not list(tmp_path.iterdir())


@settings(max_examples=2, deadline=None, database=None)
@given(st.booleans())
def test_hypothesis_generates_models_even_inside_a_given_test(_):
    problem = Problem(goal_of("set S, T;; distribution W[x] on T for x in S;; sum(H(W[x]) for x in S) >= 0"))
    drawn = generation.generate(problem, Trials(problem, Options()).space, 8, seed=0)
    assert len({space.shape for space, _ in drawn}) > 2
    for space, genes in drawn:
        assert sum(space.evaluator(genes).model.values.values()) == pytest.approx(space.shape.sizes[0])


def test_hypothesis_shrinks_a_failure_that_it_did_not_find():
    ladders = [[0, 1, 5, 77], [0, 2, 3, 99], [0, 41]]
    assert generation.shrink(ladders, lambda numbers: numbers[0] >= 5 and numbers[2] == 41) == [5, 0, 41]


def test_samples_meet_the_assumptions():
    goal = goal_of("assume X -> Y -> Z;; I(X;Z|Y) <= 0")
    batches = list(sample(goal, Options(), 3))
    assert len(batches) == 3
    assert all(abs(evaluator.sides(goal.statement).lhs).max() < 1e-12 for evaluator in batches)


def test_a_glance_can_be_finished_later():
    running = Search(goal_of(PINSKER), Options(effort=0.1))
    first = running.glance()
    assert first.admitted and first.tightest is None
    assert running.finish().models > first.models
