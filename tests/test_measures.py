from math import inf, log

import numpy as np
import pytest
from pytest import approx

from proofcheck import measures
from proofcheck.measures import LossTable, entropy, kl_divergence, mutual_information

XOR = np.array([[[1, 0], [0, 1]], [[0, 1], [1, 0]]]) / 4


def test_entropies_of_xor():
    assert entropy(XOR) == approx(log(4))
    assert entropy(XOR, -1) == approx(log(2))
    assert entropy(XOR, 2, given=(0, 1)) == approx(0)
    assert entropy(XOR, (0, 1), given=1) == approx(log(2))


def test_information_of_xor():
    assert mutual_information(XOR) == approx(0)
    assert mutual_information(XOR, given=2) == approx(log(2))
    assert mutual_information(XOR, 0, (1, 2)) == approx(log(2))
    assert mutual_information(XOR, 0, 0) == approx(log(2))


def test_marginal_keeps_the_order_asked_for():
    joint = np.arange(24).reshape(2, 3, 4) / 276
    assert measures.marginal(joint, (2, 0)) == approx(joint.sum(axis=1).T)


def test_divergences():
    assert kl_divergence([1, 0, 0], [0.25, 0.75, 0]) == approx(log(4))
    assert kl_divergence([0.5, 0.5], [1, 0]) == inf
    assert measures.total_variation([1, 0], [0.25, 0.75]) == 0.75


def test_a_small_divergence_keeps_its_digits():
    step = 2.0**-30
    assert kl_divergence([0.5 + step, 0.5 - step], [0.5, 0.5]) == approx(2 * step**2, rel=1e-6, abs=0)


def test_one_round_of_a_skewed_bandit():
    means = np.array([[2 / 3, 9 / 10], [1 / 3, 1 / 10]])
    prior, losses = [1 / 3, 2 / 3], LossTable(np.array([0.0, 1.0]), np.stack([1 - means, means], axis=-1))
    assert measures.thompson_regret(prior, losses) == approx(14 / 135)
    assert measures.gap_matrix(prior, losses)[0] == approx([2 / 27, -(2**0.5) / 27])
    assert mutual_information(measures.thompson_joint(prior, losses), 0, (1, 2)) == approx(0.2381989948380984)


def test_means_that_differ_by_rounding_are_tied():
    losses = LossTable(np.array([0.1, 0.15, 0.2]), np.array([[[0.5, 0, 0.5], [0, 1, 0]]]))
    assert losses.means[0, 0] > losses.means[0, 1]
    assert list(losses.optimal) == [0]


def test_mismatched_shapes_are_named():
    with pytest.raises(ValueError, match=r"\(1,\) and \(2,\)"):
        kl_divergence([1], [0.5, 0.5])
    with pytest.raises(ValueError, match="has 2 parameters"):
        measures.gap_matrix([1], LossTable(np.zeros(1), np.ones((2, 1, 1))))
