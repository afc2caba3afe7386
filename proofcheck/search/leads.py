"""What is known of one shape: its best models, and how many of them to evaluate at once."""

from collections.abc import Callable

import numpy as np

from proofcheck.models.model import Array
from proofcheck.search.equations import columns, solve
from proofcheck.search.moves.climbing import NEAR_TIE, Climb
from proofcheck.search.scoring import TIED, UNDEFINED, Scores
from proofcheck.search.spaces.space import Space
from proofcheck.search.trials import Trials

# Sees every batch. It may correct the scores, and ends the search by stopping the meter.
Observer = Callable[[Space, Array, Scores], Scores]

LARGEST_BATCH, LARGEST_BULK = 4096, 16384  # beyond this, a larger batch is no faster for each model
MOST_ENTRIES = 1 << 19  # genes in a batch
FEWEST_SOLVED = 12  # Newton's method often fails, so fewer starts are not worth its overhead
KEPT = 8


class Lead:
    def __init__(self, space: Space, trials: Trials, observe: Observer, batch: float) -> None:
        self.space, self.genome, self.trials, self.observe = space, space.genome, trials, observe
        self.batch = self._fitting(batch, LARGEST_BATCH)
        self.bulk_batch = self.batch  # how many to evaluate at once when only their number matters
        self.genes, self.fitness = np.empty((self.genome.size, 0)), np.empty(0)  # the best first
        self.hope = -np.inf  # the fitness that climbing might reach
        self.climb: Climb | None = None
        self.has_ties = False  # whether the sides have been seen equal, and not zero
        self.breeds_true = False  # whether the children of admitted models are often admitted
        self.solving = False  # whether its climb solves the equations in each generation
        self.climbed = 0  # generations
        self.to_beat = -np.inf  # the fitness of the smaller shape that it grew from

    @property
    def solved_batch(self) -> int:
        """How many models to evaluate at once if they are first moved onto the equations."""
        return min(max(self.batch // columns(self.space), FEWEST_SOLVED), self.batch)

    def evaluate(self, genes: Array, solving: bool, limit: float | None = None) -> tuple[Array, Scores]:
        """Also sizes the next batch, so that it costs about twice its overhead."""
        meter = self.trials.meter
        if solving:
            genes = solve(self.space, genes, meter)
        work, bulk = meter.work, meter.bulk
        scores = self.trials.run(self.space, genes, limit)
        work, bulk = meter.work - work, meter.bulk - bulk
        each = (bulk + 1) / genes.shape[1]
        self.batch = self._fitting(min(work - bulk, meter.largest / 2) / each, LARGEST_BATCH)
        self.bulk_batch = self._fitting(0.9 * meter.largest / each, LARGEST_BULK)
        scores = self.observe(self.space, genes, scores)
        self._keep(genes, scores)
        return genes, scores

    def _fitting(self, batch: float, most: int) -> int:
        return max(int(min(batch, most, MOST_ENTRIES / self.genome.size)), 2) if self.genome.size else 1

    def _keep(self, genes: Array, scores: Scores) -> None:
        fitness = scores.ratio(self.trials.problem.noise)
        self.has_ties |= bool((scores.admitted & (scores.tied > NEAR_TIE) & (scores.up == scores.down)).any())
        if self.climb is None and self.genome.size:
            clear = fitness[(np.abs(fitness) > NEAR_TIE) & (fitness > TIED)]
            if len(clear):
                # Samples fall further short of the best, the more genes there are to get right.
                hope = min(clear.max(), 0) / np.log(2 + self.genome.size)
                self.hope = max(self.hope, hope - self.climbed / 100)
            elif (scores.unmet.any() and (scores.up > scores.down).any()) or not scores.admitted.any():
                self.hope = max(self.hope, UNDEFINED - scores.unmet.min() - self.climbed)
        # Of models about as fit, one is kept: they are mostly one model relabelled.
        fitness = np.r_[self.fitness, fitness]
        order = np.argsort(-fitness)
        grades = np.log(np.abs(fitness[order]) + NEAR_TIE).round(1) * np.sign(fitness[order])
        best = order[np.r_[True, np.diff(grades) != 0]][:KEPT]
        old = self.genes.shape[1]
        kept = [self.genes[:, each] if each < old else genes[:, each - old] for each in best]
        self.genes, self.fitness = np.column_stack(kept), fitness[best]
