"""Numbers worth trying for one table. A palette has a row for each style, the plain styles first."""

from collections.abc import Sequence
from functools import cache, lru_cache
from math import gcd

import numpy as np

from proofcheck.models.model import Array
from proofcheck.search.spaces.genome import GeneTable

WIDTH = 256  # so that one random byte picks an entry
PLAIN = 5  # how many styles give only small whole numbers and fractions
NUMBERS = ("real", "integer")
# Fixed, evenly spread numbers in (0, 1), from which each style is made.
_EVEN = (np.arange(WIDTH) * (np.sqrt(5) - 1) / 2 + 0.3) % 1
_SIGNS = np.resize([1.0, -1.0], WIDTH)


def palette(table: GeneTable, constants: tuple[float, ...]) -> Array:
    return _palette(table._replace(shape=(), law=0, along=""), constants if table.kind in NUMBERS else ())


def plainest(table: GeneTable) -> Array:
    """Three numbers or fewer: 0 and 1 first if they are in range, else its ends."""
    distinct = dict.fromkeys(palette(table, ())[2].tolist())
    return np.array(sorted(distinct, key=lambda number: number not in (0, 1))[:3])


@lru_cache(maxsize=512)
def _palette(table: GeneTable, constants: tuple[float, ...]) -> Array:
    styles: Sequence[Sequence[float] | Array]
    if table.kind == "weight":
        styles = _weights()
    elif table.kind == "label":
        labels = np.arange(table.high + 1)
        styles = [labels[:2], labels[:2], labels[:3], np.r_[0, 0, labels[:2]], labels, labels[:4], labels]
    else:
        styles = _numbers(table, constants)
    positions = np.arange(WIDTH)
    rows = [np.asarray(style, dtype=float) for style in styles]
    return np.array([row[positions * len(row) // WIDTH] for row in rows])


def _weights() -> list[Sequence[float] | Array]:
    rare = 10.0 ** -np.ceil(16 * _EVEN**2)
    return [
        [1],
        [0, 1, 1],
        [0, 1, 1, 2],
        [1, 1, 2, 3],
        [0, 0, 0, 0, 1, 1, 2, 3],
        [1, 2, 3, 4, 5, 7, 9, 19],
        -np.log(_EVEN),  # uniform on the simplex
        _EVEN**4,
        np.r_[np.ones(WIDTH - WIDTH // 4), rare[: WIDTH // 4]],
        np.r_[np.ones(WIDTH // 4), np.zeros(WIDTH // 4), rare[: WIDTH // 2]],
        rare,
    ]


def _numbers(table: GeneTable, constants: tuple[float, ...]) -> list[Sequence[float] | Array]:
    low, high = table.bounds
    bounded = np.isfinite(table.high - table.low)
    ends = [end for end in (table.low, table.high) if np.isfinite(end)]

    def inside(numbers: Sequence[float] | Array) -> Array:
        found = np.rint(numbers) if table.kind == "integer" else np.asarray(numbers)
        found = found[(low <= found) & (found <= high)]
        return found if len(found) else np.array([min(max(0, low), high)])

    fractions = simple_fractions()
    simple = inside(np.r_[ends, fractions])
    # A narrow or distant interval holds few simple numbers, so its own ends stand in for 0 and 1.
    if len(simple) < len(fractions) // 16:
        spread = table.low + fractions * (table.high - table.low) if bounded else ends[0] + fractions
        simple = inside(np.r_[simple, spread])
    simple = np.array(list(dict.fromkeys(simple.tolist())))
    edges = np.resize([*ends, *[0.0] * (not ends or low < 0 < high)], (2, WIDTH)).T.ravel()[:WIDTH]
    edges = np.roll(np.sort(edges), 1)

    def scales(decades: Array) -> Array:
        offsets = 10.0**decades
        return inside(np.r_[edges + offsets, edges - offsets])

    mentioned = np.array([1.0, *constants])
    mentioned = np.r_[mentioned, -mentioned, 1 / mentioned, mentioned**2, np.sqrt(np.abs(mentioned))]
    return [
        simple[:2],
        simple[:3],
        simple[:7],
        simple[:24],
        np.r_[simple[[0, 0, 0, 0]], simple[:4]],
        inside(table.low + _EVEN * (table.high - table.low) if bounded else edges + _SIGNS * np.log(_EVEN)),
        inside(np.abs(simple[:100])),
        scales(4 * _EVEN - 2),
        scales(16 * _EVEN - 8),
        scales(np.rint(50 * (2 * _EVEN - 1) ** 3)),
        inside(np.r_[np.outer([1, 1, 0.999, 1.001, 0.5, 2], mentioned).ravel(), simple[:3]]),
    ]


@cache
def simple_fractions() -> Array:
    """0, 1, -1, 2, -2, 1/2, ...: in order of the larger of numerator and denominator."""
    found = [0.0, 1.0, -1.0]
    for large in range(2, 13):
        for small in range(1, large):
            if gcd(small, large) == 1:
                found += [large / small, -large / small, small / large, -small / large]
    return np.array(found)
