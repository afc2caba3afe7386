"""An arbitrary meaning for every letter.

Each is a smooth function of its indices and arguments, drawn by its name. So `x_i`, the entries of the
vector `x` and the derivative of `f` agree with each other, and nothing is stored until it is asked for.
"""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from functools import lru_cache
from math import exp, inf, log1p, sin
from random import Random
from typing import Any, NamedTuple

import numpy as np

from proofcheck.notes.sampling.signature import Signature

Value = Any  # a float, or a numpy array with two axes
Cell = tuple[Any, ...]  # a name and its indices


class Style(NamedTuple):
    seed: int
    size: int  # of every set and vector
    is_wide: bool = False  # whether values span several orders of magnitude, rather than 1/4 to 3/4
    is_signed: bool = False


class Exhausted(Exception):
    """The step has had its share of work."""


class Work:
    def __init__(self, terms: int) -> None:
        self.left = terms


@lru_cache(maxsize=1 << 16)
def _waves(seed: int, name: str, count: int) -> tuple[float, tuple[tuple[float, float, float], ...]]:
    draw = Random(f"{seed} {name} {count}").uniform
    return draw(0, 7), tuple((draw(0.7, 2.3), draw(0, 7), draw(0.4, 1.9)) for _ in range(count))


def smooth(seed: int, name: str, point: Sequence[float]) -> float:
    """A number between -1 and 1."""
    phase, waves = _waves(seed, name, len(point))
    for x, (frequency, shift, slope) in zip(point, waves, strict=True):
        phase += slope * x + 0.6 * sin(frequency * x + shift)
    return sin(phase)


@lru_cache(maxsize=256)
def _special(seed: int, name: str, size: int, is_orthogonal: bool) -> Value:
    """An orthogonal matrix, or else the projection onto all but one of its columns."""
    axes, _ = np.linalg.qr([[smooth(seed, name, [i, j]) for j in range(size)] for i in range(size)])
    axes[:, 0] *= np.sign(np.linalg.det(axes))  # a reflection of the plane would be symmetric
    return axes if is_orthogonal else axes[:, 1:] @ axes[:, 1:].T


class Interpretation:
    def __init__(self, signature: Signature, style: Style, work: Work) -> None:
        self.signature, self.style, self.work = signature, style, work
        self.size = size = style.size
        self.assigned: dict[Cell, float] = {}  # by binders, and in solving
        self.bound: frozenset[str] = frozenset()  # the letters that binders have assigned
        self.values: dict[int, Value] = {}  # of the terms that have none of those, by their keys
        self.factors: dict[object, Any] = {}  # of the joint laws
        self.watched: frozenset[str] = frozenset()  # the letters whose uses are `seen`
        self.seen: dict[tuple[Cell, int], None] = {}
        self.independent = signature.independent
        self.drawn: dict[Cell, float] = {}
        is_uniform = bool(signature.ranks) or signature.is_flattened
        for k, name in enumerate(signature.sizes):
            self.drawn[name,] = float(size if is_uniform else size + k % 3)
        for k, name in enumerate(signature.indices):
            self.drawn[name,] = float(1 + (k + style.seed) % size)
        spread = [smooth(style.seed, "point", [k]) for k in range(size)]
        points = [(k + 0.5 + 0.3 * spread[k]) / size for k in range(size)]
        if style.is_signed and signature.random.isdisjoint(signature.types.bounds):
            points = [3 * each - 1.6 + spread[0] for each in points]
        self.counters = [float(k) for k in range(1, size + 1)]
        self.points = self.counters if signature.counts else points  # of every set that is not spelled out

    def entry(self, cell: Cell) -> float:
        found = self.assigned.get(cell)
        if found is None and (found := self.drawn.get(cell)) is None:
            found = self.drawn[cell] = self._draw(cell[0], cell[1:])
        return found

    def _draw(self, name: str, indices: tuple[float, ...]) -> float:
        signature = self.signature
        if signature.matrices.get(name) == len(indices):
            *family, row, column = indices
            if name == "I":
                return float(row == column)
            if kinds := signature.types.kinds(name) & {"orthogonal", "projection"}:
                matrix = _special(self.style.seed, f"{name} {family}", self.size, "orthogonal" in kinds)
                return float(matrix[int(row - 1) % self.size, int(column - 1) % self.size])
            pair = sorted((row, column)) if name in signature.symmetric else [row, column]
            # A heavy diagonal keeps it far from singular, and makes a symmetric one positive definite.
            return smooth(self.style.seed, name, [*family, *pair]) / self.size + 1.2 * (row == column)
        if name == "ind" or (name == "I" and (signature.is_flattened or signature.ranks)):
            return 1.0
        if name in signature.discrete:
            return self.points[self.choice(name, indices, self.size)]
        return self.arbitrary(name, indices)

    def choice(self, name: str, point: Sequence[float], count: int) -> int:
        return int(1e4 * (1 + smooth(self.style.seed, name, point))) % count

    def arbitrary(self, name: str, point: Sequence[float], is_function: bool = False) -> float:
        seed, _, is_wide, is_signed = self.style
        z = smooth(seed, name, point)
        low, high = self.signature.bounds(name, is_signed, is_function)
        if low > -inf and high < inf:
            return low + (high - low) * (0.5 + (0.49 if is_wide else 0.24) * z)
        if low == -inf and high == inf:
            return 3 * z
        size = exp(2.5 * z) if is_wide else 0.5 + 0.24 * z
        return low + size if high == inf else high - size

    def function(self, name: str, indices: Sequence[float], point: Sequence[float]) -> float:
        """The value of a function, which is convex or concave if the text says so."""
        own = [self.assigned[name,]] if (name,) in self.assigned else []  # where it ranges over a class
        kinds = self.signature.types.kinds(name)
        if "convex" in kinds or "concave" in kinds:
            seed, label = self.style.seed, [*own, *indices]
            slopes = [smooth(seed, name, [*label, k]) for k in range(len(point))]
            bowl = sum((x - slope) ** 2 for x, slope in zip(point, slopes, strict=True)) / 4
            bend = log1p(exp(sum(x * slope for x, slope in zip(point, slopes, strict=True))))
            return (bowl + bend) * (1 if "convex" in kinds else -1) + smooth(seed, name, label)
        return self.arbitrary(name, [*own, *indices, 0.0, *point], is_function=True)

    @contextmanager
    def assigning(self, values: Mapping[Cell, float]) -> Iterator[None]:
        outer = self.assigned, self.bound
        self.assigned, self.bound = {**self.assigned, **values}, self.bound.union(cell[0] for cell in values)
        try:
            yield
        finally:
            self.assigned, self.bound = outer

    def cells(self, cell: Cell, rank: int) -> list[Cell]:
        """Those of a number, a column or a matrix."""
        found = [cell]
        for _ in range(rank):
            found = [(*each, k) for each in found for k in self.counters]
        return found

    def placed(self, cell: Cell, rank: int, point: float) -> dict[Cell, float]:
        """A variable at one of its points. That is the first entry of an array, and settles the others."""
        if not rank:
            return {cell: point}
        first, *others = self.cells(cell, rank)
        values = {
            each: 0.5 + 0.4 * smooth(self.style.seed, "entry", [point, *each[-rank:]]) for each in others
        }
        if rank == 2:  # positive definite, since its determinant may be taken
            values = {each: value / 5 + (each[-1] == each[-2]) for each, value in values.items()}
            values = {each: values[(*each[:-2], *sorted(each[-2:]))] for each in values}
        return {first: point, **values}
