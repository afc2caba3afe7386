"""A model carried over to a smaller or a larger shape, by dropping or repeating members."""

import numpy as np
from numpy.random import Generator

from proofcheck.models.model import Array
from proofcheck.search.spaces.genome import Genome


def resized(genes: Array, old: Genome, new: Genome, rng: Generator, count: int) -> Array:
    """Up to `count` versions of one model. Axes of one length are taken to run over one set."""
    outline = [[(table.kind, len(table.shape)) for table in genome.tables] for genome in (old, new)]
    if outline[0] != outline[1] or not new.size:
        return np.empty((new.size, 0))
    kept: dict[tuple[int, int], Array] = {}

    def members(before: int, after: int) -> Array:
        """For each new member and each version, the old member that it stands for."""
        if (before, after) not in kept:
            shuffled = rng.random((before, count)).argsort(axis=0)
            kept[before, after] = np.sort(shuffled[np.arange(after) % before], axis=0)
        return kept[before, after]

    result = np.empty((new.size, count))
    for (source, rows), (target, places) in zip(old, new, strict=True):
        position = np.zeros((1, count), dtype=int)
        for before, after in zip(source.shape, target.shape, strict=True):
            position = (position[:, None] * before + members(before, after)).reshape(-1, count)
        part = genes[rows][position]
        if source.kind == "label" and target.high < source.high:
            part = (members(int(source.high) + 1, int(target.high) + 1)[:, None] < part).sum(axis=0)
        result[places] = part
    return new.tidy(result)
