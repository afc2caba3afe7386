"""Assumptions that models meet by construction."""

from itertools import combinations

import numpy as np
import pytest

from proofcheck.models.evaluator import quietly
from proofcheck.options import Options
from proofcheck.search.moves.sampling import crisp, smooth, structured
from proofcheck.search.spaces.networks import Independence, separated
from proofcheck.search.spaces.problem import Problem
from proofcheck.search.spaces.shapes import Shape
from proofcheck.search.trials import Trials
from tests.search.helpers import goal_of

FAMILIES = "integer n >= 1;; random W;; random X[i], Y[i] for i in 1..n;; "


def scores(text, form, sampler=smooth, wiring=0):
    trials = Trials(Problem(goal_of(text)), Options())
    space = trials.space(Shape((3,) * len(trials.problem.sized), form, 2, wiring))
    with quietly():
        return trials.run(space, sampler(space.genome, trials.rng, 60))


@pytest.mark.parametrize(
    "text",
    [
        "assume X -> Y -> Z -> W;; I(X;W) <= 0",
        "assume U -> X -> (Y,Z);; I(Y;Z|X) <= 0",
        "assume independent(X, Y, Z);; I(X,Y,Z; W) <= 0",
        "base 2;; assume I(X;Y|Z) = 0;; I(X;Y) <= 0",
        "assume H(X,Y) = H(X) + H(Y);; I(X;Y|Z) <= 0",
        "assume H(X|Y) = 0;; H(X) <= 0",
        f"{FAMILIES}assume (X[1..i-1], Y[1..i-1]) -> X[i] -> Y[i] for i in 1..n;; I(X[1];Y[n]) <= 0",
        "random X ~ bernoulli(1/3);; random Y, Z;; assume X -> Y -> Z;; I(X;Z) <= 0",
    ],
)
def test_every_generic_network_meets_them_and_is_not_trivial(text):
    found = scores(text, "network")
    assert found.admitted.all()
    assert (found.up > found.down).mean() > 0.3


@pytest.mark.parametrize("wiring", range(1, 9))
def test_every_wiring_keeps_overlapping_independences(wiring):
    text = "assume independent(X, Y | Z);; assume independent(X, W);; assume Y -> Z -> W;; H(X) >= 0"
    assert scores(text, "network", wiring=wiring).admitted.all()


@pytest.mark.parametrize("sampler", [smooth, crisp, lambda *args: structured(*args, plain=0.3)])
@pytest.mark.parametrize(
    "text",
    [
        "real x, y;; assume x > 123.456;; assume x <= 123.457;; assume y = x^2;; y >= 0",
        "integer n;; assume n >= 7;; assume n < 9;; n >= 0",
        "set S;; distribution P, Q, M on S;; assume M[x] = (P[x] + Q[x]) / 2 for x in S;; H(M) >= 0",
    ],
)
def test_bounds_and_definitions_need_no_filter(text, sampler):
    assert scores(text, "grid", sampler).admitted.all()


def test_d_separation_agrees_with_independence_in_a_generic_net():
    parents = [0, 0, 0b0011, 0b0100, 0b1001]
    rng, joint = np.random.default_rng(0), np.ones((2,) * 5)
    for child, mask in enumerate(parents):
        table = rng.random([1 + ((mask | 1 << child) >> axis & 1) for axis in range(5)])
        joint = joint * table / table.sum(axis=child, keepdims=True)

    def marginal(mask):
        return joint.sum(axis=tuple(axis for axis in range(5) if not mask >> axis & 1), keepdims=True)

    for a, b in combinations((1, 2, 4, 8, 16), 2):
        for given in (mask for mask in range(32) if not mask & (a | b)):
            products = marginal(a | b | given) * marginal(given), marginal(a | given) * marginal(b | given)
            assert separated(parents, Independence(a, b, given)) == np.allclose(*products, rtol=1e-12, atol=0)
