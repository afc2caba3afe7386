"""Local optimisation of several starting points at once, a whole generation to each evaluation."""

from collections.abc import Callable

import numpy as np
from numpy.random import Generator

from proofcheck.models.model import Array
from proofcheck.search.moves.sampling import structured
from proofcheck.search.moves.variation import vary
from proofcheck.search.spaces.genome import Genome

# From a batch of genes, those genes as they were evaluated (moved onto any equations), and their fitness.
Fitness = Callable[[Array], tuple[Array, Array]]

PROBE = 1e-5  # a finite difference, relative to a gene's own scale
MOST_PROBES = 48  # slopes measured for each climber in a generation; larger genomes take turns
NEAR_TIE = 1e-3  # a fitness this close to 0 is mostly that of a neighbour of a case of equality
CLIFF = 0.01  # a larger change of fitness under a probe is a jump
THINNING = 0.75  # the share of climbers that go on to the next generation
WORTHWHILE, PATIENCE = 0.03, 2  # a climb ends after so many generations that close less of the gap
FRESH = 256  # new samples kept for climbers to take genes from


class Climb:
    """Each climber keeps the best of its own children, so that one deep but harmless hollow cannot draw all.

    Random changes cross plateaus and jump between scales; steps along the slope make many genes move as one.
    """

    def __init__(
        self,
        genome: Genome,
        evaluate: Fitness,
        genes: Array,
        fitness: Array,
        rng: Generator,
        count: int,
        lawless: bool,
    ) -> None:
        self.genome, self.evaluate, self.rng = genome, evaluate, rng
        self.lawless = lawless  # whether its fitness lets it break the assumptions
        self.genes, self.fitness = genes, fitness
        self.slope = np.zeros_like(genes)
        self.momentum = np.zeros_like(genes)
        self.fresh = structured(genome, rng, FRESH, plain=0.4)
        self._count = float(count)
        self._idle = 0

    @property
    def stalled(self) -> bool:
        return self._idle >= PATIENCE

    @property
    def progress(self) -> float:
        """The best fitness, short of a near tie if there is any other."""
        clear = self.fitness[np.abs(self.fitness) > NEAR_TIE]
        return float(clear.max() if len(clear) else self.fitness.max())

    def step(self, batch: int) -> None:
        self._thin(max(min(round(self._count), batch // 32), 1))
        self._count = max(self._count * THINNING, 2)
        genome, (size, climbers) = self.genome, self.genes.shape
        each = max(batch // climbers, 6)
        probed = self.rng.permutation(genome.smooth)[: min(MOST_PROBES, each // 2)]
        along = (each - len(probed)) // 3 if len(probed) else 0
        probes, lengths = self._probes(probed)
        parents = np.tile(self.genes, each - len(probed) - along)
        fresh = self.fresh[:, self.rng.integers(FRESH, size=parents.shape[1])]
        children = np.hstack([probes, self._along_slope(along), vary(genome, parents, fresh, self.rng)])
        children, fitness = self.evaluate(children)
        children, fitness = children.reshape(size, each, climbers), fitness.reshape(each, climbers)

        # A probe that falls off a cliff says nothing about the slope.
        change = fitness[: len(probed)] - self.fitness
        self.slope[probed] = np.where(np.abs(change) < CLIFF, change / lengths, 0)
        # Among equals the last is a random change, which lets a climber drift across a plateau.
        best, climber = each - 1 - np.argmax(fitness[::-1], axis=0), np.arange(climbers)
        gain = fitness[best, climber] - self.fitness
        genes = np.where(gain >= 0, children[:, best, climber], self.genes)
        self.momentum = (genes - self.genes + self.momentum / 2) * ~genome.whole[:, None]
        worthwhile = gain > np.minimum(np.abs(self.fitness), 10) * WORTHWHILE
        self._idle = 0 if worthwhile[np.argsort(-self.fitness)[:2]].any() else self._idle + 1
        self.genes, self.fitness = genes, self.fitness + np.maximum(gain, 0)

    def _thin(self, count: int) -> None:
        """Keep the best climber, and the best of those that are not merely closing in on a tie."""
        merit = np.where(np.abs(self.fitness) > NEAR_TIE, self.fitness, -1)
        merit[self.fitness.argmax()] = np.inf
        best = np.argsort(-merit, kind="stable")[:count]
        self.genes, self.fitness = self.genes[:, best], self.fitness[best]
        self.slope, self.momentum = self.slope[:, best], self.momentum[:, best]

    def _probes(self, probed: Array) -> tuple[Array, Array]:
        """Each climber with one gene moved a little, inwards; and by how much."""
        wide, near = self.genome.reach(self.genes)
        lengths = PROBE * np.where(near > 0, np.minimum(wide, 100 * near), wide)
        lengths = np.where(self.genes + lengths > self.genome.high, -lengths, lengths)[probed]
        probes = np.repeat(self.genes[:, None], len(probed), axis=1)
        probes[probed, np.arange(len(probed))] += lengths
        return probes.reshape(len(self.genes), -1), lengths

    def _along_slope(self, count: int) -> Array:
        """Steps of many lengths, in metrics from the plain to the logarithmic, with some momentum."""
        genome, genes, slope = self.genome, self.genes[:, None], self.slope[:, None]
        wide, near = (reach[:, None] for reach in genome.reach(self.genes))
        metric, length, carried = self.rng.random((3, count, genes.shape[2]))
        blocked = np.where(slope > 0, genes >= genome.high[:, None], genes <= genome.low[:, None])
        scale = wide * (near / wide) ** (np.floor(3 * metric) / 2) * ~blocked
        direction = slope * scale
        direction *= scale / np.maximum(np.abs(direction).max(axis=0), 1e-300)
        step = direction * 10.0 ** (0.3 - 4 * length**1.5) + self.momentum[:, None] * 3 * carried**3
        return genome.tidy((genes + np.nan_to_num(step)).reshape(len(genes), -1))
