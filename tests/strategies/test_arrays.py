import numpy as np
import pytest
from hypothesis import find, given, settings
from hypothesis import strategies as st
from hypothesis.errors import InvalidArgument

from proofcheck.strategies import channels, distributions, joints, loss_tables, mutual_information

SEEDED = settings(derandomize=True, database=None, deadline=None, max_examples=40)


@SEEDED
@given(joints(2, st.integers(1, 3)), distributions(5, full_support=True), channels(2, 3))
def test_laws_are_laws(joint, positive, channel):
    assert joint.shape in [(2, 1), (2, 2), (2, 3)]
    assert joint.min() >= 0
    assert positive.min() > 0
    assert channel.shape == (2, 3)
    assert [joint.sum(), positive.sum(), *channel.sum(axis=1)] == pytest.approx([1] * 4)


@SEEDED
@given(loss_tables(2, 3))
def test_losses_are_distinct_and_bounded(losses):
    assert losses.masses.shape == (2, 3, len(set(losses.values)))
    assert 0 <= losses.values.min() <= losses.values.max() <= 1
    assert losses.masses.sum(axis=2) == pytest.approx(np.ones((2, 3)))


def test_a_failure_shrinks_to_a_few_equally_likely_outcomes():
    def conditioning_helps(joint):
        return mutual_information(joint, given=2) > mutual_information(joint) + 1e-9

    joint = find(joints(2, 2, 2), conditioning_helps, settings=settings(SEEDED, max_examples=500))
    assert len(set(joint[joint > 0])) == 1
    assert np.count_nonzero(joint) <= 4


@pytest.mark.parametrize("strategy", [joints(), distributions(0), channels(2, 1.5)])
def test_bad_sizes_are_refused(strategy):
    with pytest.raises(InvalidArgument, match="size"):
        find(strategy, lambda _: True, settings=SEEDED)
