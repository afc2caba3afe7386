"""Integrals, series, limits and slopes in floating point. Each is NaN unless two estimates of it agree."""

import math
from collections.abc import Callable

import numpy as np

from proofcheck.models.model import Array

Function = Callable[[Array], Array]
MAX_CELLS = 1_000_000  # of one array
AGREEMENT = 3e-3  # a kink leaves an error of this order
NODES = (257, 65, 33)  # for an integral that is outermost, inside one other, or deeper
TERMS = 2048  # of a series

_erfc = np.vectorize(math.erfc, otypes=[float])
_gamma = np.vectorize(
    lambda x: math.gamma(x) if 1e-300 < x < 171 else math.inf if x > 0 else math.nan, otypes=[float]
)


def normal_tail(x: Array) -> Array:
    return np.asarray(_erfc(-x / math.sqrt(2)) / 2)


def gamma(x: Array) -> Array:
    return np.asarray(_gamma(x))


def _agreed(fine: Array, coarse: Array, scale: Array | float = 0.0) -> Array:
    return np.where(np.abs(fine - coarse) <= AGREEMENT * (np.abs(fine) + scale) + 1e-9, fine, np.nan)


def integral(at: Function, low: Array, high: Array, depth: int) -> Array:
    """By the double exponential rule. The far nodes, which may overflow, are to add nothing."""
    count = NODES[min(depth - 3, 2)]
    low, high = np.broadcast_arrays(low, high)
    t = np.linspace(-3.2, 3.2, count).reshape(-1, *[1] * max(depth, low.ndim))
    u, du = np.pi / 2 * np.sinh(t), np.pi / 2 * np.cosh(t) * 6.4 / (count - 1)
    if np.isfinite(low).all() and np.isfinite(high).all():
        x, dx = low + (high - low) / (1 + np.exp(-1.6 * u)), (high - low) * 0.4 / np.cosh(0.8 * u) ** 2 * du
    elif np.isinf(low).all() and np.isinf(high).all():
        x, dx = np.sinh(u) + 0 * np.sign(low), np.cosh(u) * du
    else:
        x, dx = np.where(np.isfinite(low), low + np.exp(u), high - np.exp(u)), np.exp(u) * du
    parts = at(x) * dx
    parts = np.where(np.isnan(parts) & (np.abs(t) > 1.2) & ~np.isnan(parts[count // 2]), 0.0, parts)
    size = np.abs(parts).sum(0)
    settles = (np.abs(parts[0]) + np.abs(parts[-1]) <= 1e-4 * size) & (low <= high)
    return np.where(settles, _agreed(parts.sum(0), 2 * parts[::2].sum(0), size), np.nan)


def _extrapolated(values: list[Array]) -> Array:
    """Aitken's estimates, from values whose errors fall by a steady factor."""
    guesses = []
    for a, b, c in zip(values, values[1:], values[2:], strict=False):
        ratio = (c - b) / (b - a)
        guess = np.where(np.abs(ratio) < 0.95, c + (c - b) * ratio / (1 - ratio), np.nan)
        guesses.append(np.where(np.abs(c - b) <= 1e-7 * np.abs(c) + 1e-12, c, guess))
    return _agreed(guesses[-1], guesses[-2], 1e-3)


def series(at: Function, low: Array) -> Array:
    terms = at(np.arange(TERMS).reshape(-1, *[1] * low.ndim) + low)
    overflows = np.isnan(terms) & (np.abs(np.roll(terms, 1, 0)) < 1e-30)  # as in x^k / k!
    sums = np.where(np.maximum.accumulate(overflows, 0), 0.0, terms).cumsum(0)
    found = _extrapolated([sums[TERMS // 2**k - 1] for k in (3, 2, 1, 0)])
    return np.where(np.abs(sums[-1] - sums[-2]) < 1e-2 * (np.abs(found) + 1e-9), found, np.nan)


def limit(at: Function, point: Array, is_infinite: bool, counts: bool) -> Array:
    if is_infinite:
        values = [at(np.sign(point) * n) for n in (512, 1024, 2048, 4096, 4097 if counts else 4096.7)]
        return np.where(np.isnan(_agreed(values[3], values[4], 1.0)), np.nan, _extrapolated(values[:4]))
    above, below = (_extrapolated([at(point + side * 2.0**-k) for k in (7, 8, 9, 10)]) for side in (1, -1))
    return np.where(np.isnan(above), below, np.where(np.isnan(below), above, _agreed(above, below, 1e-3)))


def slope(at: Function, point: Array) -> Array:
    a, b, c, d = at(np.array([-2e-3, -1e-3, 1e-3, 2e-3]).reshape(-1, *[1] * point.ndim) + point)
    return _agreed((8 * (c - b) - (d - a)) / 12e-3, (c - b) / 2e-3, 1e-3)
