"""Vectors and matrices, as numpy arrays.

Entries are small multiples of a half, so that sums and products are exact, singular matrices come up often,
and a failing matrix shrinks to zeros and ones. Each trait is met by construction.
"""

from typing import Literal, get_args

import numpy as np
from hypothesis import strategies as st
from hypothesis.errors import InvalidArgument

from proofcheck.measures import Table
from proofcheck.strategies.arrays import SMALL, Size, drawn_size

Trait = Literal[
    "symmetric", "diagonal", "orthogonal", "invertible", "positive definite", "positive semidefinite"
]

ENTRIES = st.integers(-2, 2).map(float) | st.integers(-20, 20).map(lambda halves: halves / 2)


def _entries(draw: st.DrawFn, rows: int, columns: int) -> Table:
    count = rows * columns
    return np.array(draw(st.lists(ENTRIES, min_size=count, max_size=count))).reshape(rows, columns)


@st.composite
def vectors(draw: st.DrawFn, size: Size = SMALL, *, max_norm: float | None = None) -> Table:
    """Arrays with one axis. One that is longer than `max_norm` is scaled down to it."""
    if max_norm is not None and not max_norm > 0:
        raise InvalidArgument(f"max_norm is a positive number, not {max_norm!r}")
    x = _entries(draw, drawn_size(draw, size), 1)[:, 0]
    length = float(np.linalg.norm(x))
    return x if max_norm is None or length <= max_norm else x * (max_norm / length)


@st.composite
def matrices(
    draw: st.DrawFn, rows: Size = SMALL, columns: Size | None = None, *, trait: Trait | None = None
) -> Table:
    """Arrays with two axes, which are square unless `columns` is given."""
    if trait not in (None, *get_args(Trait)):
        raise InvalidArgument(f"a trait is one of {', '.join(get_args(Trait))}, not {trait!r}")
    if trait and columns is not None:
        raise InvalidArgument(f"a matrix that is {trait} is square, so it takes one size")
    size = drawn_size(draw, rows)
    a = _entries(draw, size, size if columns is None else drawn_size(draw, columns))
    match trait:
        case "symmetric":
            return np.triu(a) + np.triu(a, 1).T
        case "diagonal":
            return np.diag(np.diag(a))
        case "orthogonal":  # every one is a product of this many reflections, and a row of zeros is none
            found = np.eye(size)
            for row in a[a.any(1)]:
                found -= 2 * np.outer(found @ row, row) / (row @ row)
            return found
        case "invertible":  # it has at most `size` eigenvalues to avoid
            shifted = (a + shift * np.eye(size) for shift in range(size + 1))
            return next(each for each in shifted if np.linalg.matrix_rank(each) == size)
        case "positive definite" | "positive semidefinite":
            factor = a[:, : draw(st.integers(1, size))]
            is_short = trait == "positive definite" and np.linalg.matrix_rank(factor) < size
            return np.asarray(factor @ factor.T + is_short * np.eye(size))
    return a
