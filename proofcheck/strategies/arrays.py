"""Finite laws and bandits, as numpy arrays.

Masses are small whole weights, normalised. So zeros and ties, where inequalities break, come up
often, and a failing table shrinks to a few equally likely outcomes.
"""

from math import prod

import numpy as np
from hypothesis import strategies as st
from hypothesis.errors import InvalidArgument

from proofcheck.measures import LossTable, Table

Size = int | st.SearchStrategy[int]

SMALL = st.integers(1, 4)  # most false claims fail on four values or fewer
MAX_WEIGHTS = (1, 4, 1000)  # a table is uniform on its support, has simple fractions, or is lopsided
LOSS_STEPS = 60  # losses are multiples of 1/60, so that halves to sixths are among them and means tie


@st.composite
def joints(draw: st.DrawFn, *sizes: Size, full_support: bool = False) -> Table:
    """Joint laws with one axis for each size. A size is a number or a strategy for one."""
    if not sizes:
        raise InvalidArgument("joints() needs a size for each variable, as in joints(2, 3)")
    shape = [drawn_size(draw, size) for size in sizes]
    cells = prod(shape)
    weight = st.integers(int(full_support), draw(st.sampled_from(MAX_WEIGHTS)))
    if full_support or draw(st.booleans()):
        weights = np.array(draw(st.lists(weight, min_size=cells, max_size=cells)), dtype=float)
    else:
        sparse = draw(st.dictionaries(st.integers(0, cells - 1), weight, min_size=1))
        weights = np.bincount(list(sparse), list(sparse.values()), cells).astype(float)
    if not weights.any():
        weights[0] = 1
    return np.asarray(weights.reshape(shape) / weights.sum())


def distributions(size: Size = SMALL, *, full_support: bool = False) -> st.SearchStrategy[Table]:
    """Probability vectors."""
    return joints(size, full_support=full_support)


def priors(params: Size = SMALL, *, full_support: bool = False) -> st.SearchStrategy[Table]:
    """Laws of a bandit's parameter."""
    return distributions(params, full_support=full_support)


@st.composite
def channels(
    draw: st.DrawFn, inputs: Size = SMALL, outputs: Size = SMALL, *, full_support: bool = False
) -> Table:
    """Matrices whose row x is the law of the output given the input x."""
    rows = distributions(drawn_size(draw, outputs), full_support=full_support)
    return np.array([draw(rows) for _ in range(drawn_size(draw, inputs))])


@st.composite
def loss_tables(
    draw: st.DrawFn, params: Size = SMALL, actions: Size = SMALL, values: Size = SMALL
) -> LossTable:
    """For each parameter and action, a law on the same few distinct losses in [0, 1]."""
    shape = drawn_size(draw, params), drawn_size(draw, actions), drawn_size(draw, values)
    steps = LOSS_STEPS * -(-shape[2] // LOSS_STEPS)
    # The ends come first, so that a table shrinks towards Bernoulli losses.
    grid = st.sampled_from([0, steps, *range(1, steps)])
    losses = draw(st.lists(grid, min_size=shape[2], max_size=shape[2], unique=True))
    masses = draw(channels(shape[0] * shape[1], shape[2]))
    return LossTable(np.sort(losses) / steps, masses.reshape(shape))


def drawn_size(draw: st.DrawFn, size: Size) -> int:
    value = draw(size) if isinstance(size, st.SearchStrategy) else size
    if not isinstance(value, int | np.integer) or value < 1:
        raise InvalidArgument(f"a size is a whole number of at least 1, not {value!r}")
    return int(value)
