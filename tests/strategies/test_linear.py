import numpy as np
import pytest
from hypothesis import find, given, settings
from hypothesis import strategies as st
from hypothesis.errors import InvalidArgument

from proofcheck.strategies import matrices, vectors

SEEDED = settings(derandomize=True, max_examples=40, deadline=None, database=None)
TRAITS = {
    "symmetric": lambda a: (a == a.T).all(),
    "diagonal": lambda a: (a == np.diag(np.diag(a))).all(),
    "orthogonal": lambda a: np.allclose(a @ a.T, np.eye(len(a))),
    "invertible": lambda a: np.linalg.matrix_rank(a) == len(a),
    "positive definite": lambda a: (a == a.T).all() and np.linalg.eigvalsh(a)[0] > 0,
    "positive semidefinite": lambda a: (a == a.T).all() and np.linalg.eigvalsh(a)[0] > -1e-9,
}


@pytest.mark.parametrize("trait", TRAITS)
@SEEDED
@given(data=st.data())
def test_each_trait_is_met(trait, data):
    assert TRAITS[trait](data.draw(matrices(trait=trait)))


@SEEDED
@given(matrices(2, 3), vectors(3, max_norm=1))
def test_shapes_and_lengths(a, x):
    assert (a @ x).shape == (2,)
    assert np.linalg.norm(x) <= 1 + 1e-12


def test_a_failure_shrinks_to_a_few_ones():
    pair = st.tuples(matrices(3), matrices(3))
    a, b = find(pair, lambda ab: (ab[0] @ ab[1] != ab[1] @ ab[0]).any(), settings=SEEDED)
    assert np.abs(a).sum() + np.abs(b).sum() == 2


def test_singular_matrices_and_reflections_come_up():
    assert find(
        matrices(3, trait="positive semidefinite"), lambda a: np.linalg.matrix_rank(a) == 2, settings=SEEDED
    ).any()
    assert find(matrices(2, trait="orthogonal"), lambda a: np.linalg.det(a) < 0, settings=SEEDED).any()


@pytest.mark.parametrize(
    "strategy", [matrices(2, 3, trait="symmetric"), matrices(trait="round"), vectors(0), vectors(max_norm=0)]
)
def test_bad_arguments_are_refused(strategy):
    with pytest.raises(InvalidArgument):
        find(strategy, lambda _: True, settings=SEEDED)
