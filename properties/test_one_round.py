"""Lemmas 3.2 and 3.3 as plain Hypothesis tests: a pattern for properties that are easier said in Python."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from proofcheck.strategies import (
    gap_matrix,
    loss_tables,
    mutual_information,
    priors,
    thompson_joint,
    thompson_regret,
)

params = st.shared(st.integers(1, 4))  # the prior and the loss table agree on it
ASTAR, A, L = range(3)
ROUNDING = 1e-12


@given(priors(params), loss_tables(params))
def test_information_gain_is_at_least_the_squared_norm(prior, losses):
    gain = mutual_information(thompson_joint(prior, losses), ASTAR, (A, L))
    assert gain >= np.linalg.norm(gap_matrix(prior, losses)) ** 2 - ROUNDING


@given(priors(params), loss_tables(params))
def test_regret_is_minus_the_trace(prior, losses):
    assert -np.trace(gap_matrix(prior, losses)) == pytest.approx(thompson_regret(prior, losses), abs=ROUNDING)
