"""A quick search for a point at which some polynomials are all positive, in floating point."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

POINTS = 128  # in each generation
PARENTS = 8  # the best of one, around which the next is drawn
SPREADS = (1.0, 1.0, 0.5, 0.5, 0.25)  # of the generations after the first, on a logarithmic scale
ROUNDING = 1e-9  # a value counts as positive if it is above this share of its terms

Terms = tuple[NDArray[np.int_], NDArray[np.float64]]  # a polynomial's exponents, by rows, and coefficients


def all_positive(polys: Sequence[Terms], is_positive: Sequence[bool]) -> bool:
    """False says nothing. `is_positive` tells which atoms may not be negative."""
    if not polys:
        return True
    exponents, coefficients = (np.concatenate(part) for part in zip(*polys, strict=True))
    if not all(len(own) for _, own in polys):
        return False
    starts = np.cumsum([0, *[len(own) for _, own in polys[:-1]]])
    random, shape = np.random.default_rng(0), (len(is_positive), POINTS)
    logs = random.normal(-0.5, 1.5, shape)
    negated = random.integers(0, 2, shape) * np.logical_not(is_positive)[:, None]
    for spread in (*SPREADS, 0):
        with np.errstate(all="ignore"):
            terms = coefficients[:, None] * np.exp(exponents @ logs) * (1 - 2 * (exponents @ negated % 2))
            margins = np.add.reduceat(terms, starts) / np.add.reduceat(np.abs(terms), starts)
        if (margins > ROUNDING).all(0).any():
            return True
        parents = np.argsort(-np.minimum(margins, 0).sum(0))[:PARENTS].repeat(POINTS // PARENTS)
        logs, negated = logs[:, parents] + random.normal(0, spread, shape), negated[:, parents]
    return False
