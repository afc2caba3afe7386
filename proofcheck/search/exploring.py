"""Where the effort goes: a survey of many shapes, then climbs from the most promising models."""

from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from itertools import count

import numpy as np

from proofcheck.models.model import Array
from proofcheck.models.tables import MAX_WORK
from proofcheck.search import shapes
from proofcheck.search.climbing import Climb
from proofcheck.search.equations import columns, solve
from proofcheck.search.meter import DEFAULT_WORK
from proofcheck.search.resizing import resized
from proofcheck.search.sampling import smooth, structured
from proofcheck.search.scoring import TIED, UNDEFINED, Scores
from proofcheck.search.shapes import Shape
from proofcheck.search.space import Space
from proofcheck.search.trials import Trials
from proofcheck.search.variation import vary
from proofcheck.source import LimitError

# Sees every batch. It may correct the scores, and ends the search by stopping the meter.
Observer = Callable[[Space, Array, Scores], Scores]

GLANCE = 192  # models in a batch of one of the smallest shapes
PILOT = 32  # in the first batch of a shape whose cost is hard to foresee
LARGEST_BATCH = 4096  # beyond this, tables fall out of the processor's cache
MOST_ENTRIES = 1 << 19  # genes in a batch
SMALL, LARGE, HYPOTHESIS = 0.36, 0.12, 0.06  # shares of a round; climbing has the rest
EXAMPLES = 6  # from Hypothesis in a round of the default length
CLIMBERS = 8
GENERATIONS = 12
NEAR_TIE = 1e-4  # a ratio this close to 1 is mostly a neighbour of a case of equality


@dataclass(eq=False)
class Lead:
    """The best models seen of one shape."""

    space: Space
    genes: Array
    fitness: Array
    batch: int = 0  # how many to evaluate at once
    promise: float = -np.inf  # the best fitness seen since it was last climbed


class Explorer:
    def __init__(
        self, trials: Trials, observe: Observer, small: Iterator[Shape], large: Iterator[Shape]
    ) -> None:
        self.trials, self.observe, self.small, self.large = trials, observe, small, large
        self.problem, self.meter, self.rng = trials.problem, trials.meter, trials.rng
        self.leads: dict[Shape, Lead] = {}
        self._climbs = count()

    def glance(self, shape: Shape) -> None:
        """One batch of mostly plain models."""
        if shape not in self.leads:
            self._sample(shape, GLANCE, plain=0.75)

    def climb_from(self, shape: Shape, genes: Array, work: float) -> None:
        mark = self.meter.work + work
        if sampled := self._sample(shape):
            with suppress(LimitError):
                self._climb(sampled[0], 0, mark, genes[:, None])
                while self.meter.within(mark) and sampled[0].space.genome.size:
                    self._climb(sampled[0], 0, mark)

    def round(self, work: float) -> None:
        meter, end = self.meter, self.meter.work + work
        mark = meter.work + SMALL * work
        while meter.within(mark):
            self._survey(next(self.small))
        mark += LARGE * work
        while meter.within(mark) and (shape := next(self.large, None)):
            self._sample(shape)
        if (examples := round(EXAMPLES * work / DEFAULT_WORK)) >= EXAMPLES // 2 and meter.running:
            self._generate(examples, meter.work + HYPOTHESIS * work)
        while meter.within(end):
            if lead := self._next_lead():
                with suppress(LimitError):
                    self._pursue(lead, end)
            else:
                self._survey(next(self.large, None) or next(self.small))

    def _try(self, lead: Lead, genes: Array, limit: float | None = None) -> tuple[Array, Scores]:
        """Evaluate a batch, keep its best, and size the next so that it costs about twice its overhead."""
        meter, space = self.meter, lead.space
        work, bulk = meter.work, meter.bulk
        genes = solve(space, genes, meter)
        scores = self.trials.run(space, genes, limit)
        work, bulk = meter.work - work, meter.bulk - bulk
        affordable = min(work - bulk, meter.largest / 2) * genes.shape[1] / (bulk + 1)
        lead.batch = self._fitting(space, affordable)
        scores = self.observe(space, genes, scores)

        # Of equally fit models only one is kept, as they are mostly one model relabelled.
        fitness = scores.ratio(self.problem.noise)
        clear = fitness[np.abs(fitness) > NEAR_TIE]
        lead.promise = max(lead.promise, clear.max() if len(clear) else -1.0)
        kept, fitness = np.hstack([lead.genes, genes]), np.r_[lead.fitness, fitness]
        _, distinct = np.unique(
            -np.log(np.abs(fitness) + 1e-9).round(1) * np.sign(fitness), return_index=True
        )
        best = np.r_[fitness.argmax(), distinct[1:CLIMBERS]]
        lead.genes, lead.fitness = kept[:, best], fitness[best]
        return genes, scores

    @staticmethod
    def _fitting(space: Space, batch: float) -> int:
        if not space.genome.size:
            return 1
        return max(int(min(batch, LARGEST_BATCH, MOST_ENTRIES / space.genome.size / columns(space))), 2)

    def _sample(self, shape: Shape, batch: int = 0, plain: float = 0.5) -> tuple[Lead, Array, Scores] | None:
        """A batch of new models, mostly structured."""
        if not (space := self.trials.space(shape)) or (shape in self.leads and not space.genome.size):
            return None
        genome = space.genome
        lead = self.leads.get(shape) or Lead(space, np.empty((genome.size, 0)), np.empty(0))
        batch = lead.batch or self._fitting(
            space, max((batch or self._foreseen(space)) / columns(space), PILOT)
        )
        # Until some shape has fitted, even one model at a time is worth having.
        for models, limit in [(batch, None), (min(batch, 2), MAX_WORK / 4)][: 1 if self.leads else 2]:
            generic = models // 8 * (plain < 0.75)
            genes = structured(genome, self.rng, models - generic, plain)
            try:
                genes, scores = self._try(lead, np.hstack([genes, smooth(genome, self.rng, generic)]), limit)
            except LimitError as error:
                failure = error
            else:
                return self.leads.setdefault(shape, lead), genes, scores
        self.trials.give_up(shape, failure)
        return None

    def _foreseen(self, space: Space) -> int:
        """A batch for a new shape, judging by the one that is most like it."""
        shape, size = space.shape, space.genome.size
        alike = [
            each
            for each in self.leads.values()
            if each.space.genome.size and each.space.shape.form == shape.form
        ]
        if not alike:
            return GLANCE
        nearest = min(alike, key=lambda each: abs(np.log(each.space.genome.size / max(size, 1))))
        # Each further round or variable of a network multiplies the tables.
        multiplying = shape.form != "outcomes" or self.problem.drawn
        steps = sum(max(a - b, 0) for a, b in zip(shape.sizes, nearest.space.shape.sizes, strict=True))
        growth = max(size / nearest.space.genome.size, 1.4 ** min(steps * multiplying, 20))
        return int(nearest.batch * columns(nearest.space) / growth)

    def _survey(self, shape: Shape) -> None:
        """New models; then changes to the cases of equality among them, or to the few that were admitted."""
        if not (sampled := self._sample(shape)) or not self.meter.running:
            return
        lead, genes, scores = sampled
        genome, admitted = lead.space.genome, scores.admitted
        tied = admitted & (scores.tied >= 0)
        sparse = admitted.mean() < 0.1
        if not genome.size or not admitted.any():
            return
        with suppress(LimitError):
            if sparse or (tied.any() and not tied[admitted].all()):
                among = np.flatnonzero(admitted if sparse else tied)
                chances = 3.0 ** np.maximum(
                    (richness := genome.richness(genes[:, among])) - richness.max(), -9
                )
                parents = genes[:, self.rng.choice(among, lead.batch, p=chances / chances.sum())]
                fresh = genes[:, self.rng.integers(genes.shape[1], size=lead.batch)]
                self._try(lead, vary(genome, parents, fresh, self.rng, rare=0.5))
            elif lead.batch > 4 * len(admitted):
                self._sample(shape)

    def _generate(self, examples: int, mark: float) -> None:
        """Hypothesis chooses sizes and tables, and a batch of changes to each gives the volume."""
        from proofcheck.search.generation import EXAMPLE_COST, generate

        drawn = generate(self.problem, self.trials.space, examples, self.trials.choices.getrandbits(64))
        for space, genes in reversed(drawn):
            if not self.meter.within(mark):
                break
            lead = self.leads.get(space.shape) or Lead(space, genes[:, :0], np.empty(0))
            batch = lead.batch or self._fitting(space, self._foreseen(space) / columns(space))
            fresh = structured(space.genome, self.rng, batch, 0.5)
            near = vary(space.genome, np.repeat(genes, batch, axis=1), fresh, self.rng)
            with suppress(LimitError):
                self._try(lead, np.hstack([genes, near]))
                self.leads[space.shape] = lead
        self.meter.charge(EXAMPLE_COST * len(drawn))

    def _next_lead(self) -> Lead | None:
        """Mostly the most promising. Where every model is a case of equality there is nothing to climb."""
        leads = [each for each in self.leads.values() if each.space.genome.size and each.promise > -np.inf]
        if any(TIED in each.fitness for each in self.leads.values()) and not self.problem.constraints:
            leads = [each for each in leads if each.promise > TIED]
        leads = [each for each in leads if each.promise not in (TIED, UNDEFINED) or self.problem.constraints]
        leads.sort(key=lambda each: -each.promise)
        return leads[int(len(leads) * self.trials.choices.random() ** 4)] if leads else None

    def _pursue(self, lead: Lead, mark: float) -> None:
        """Climb, and carry the result up to larger shapes for as long as they do better."""
        best = self._climb(lead, next(self._climbs), mark)
        while self.meter.within(mark) and best > TIED and abs(best) > NEAR_TIE:
            shape = shapes.larger(self.problem, lead.space.shape, self.trials.choices)
            if shape == lead.space.shape or not (sampled := self._sample(shape)):
                return
            larger = sampled[0]
            carried = resized(lead.genes[:, 0], lead.space.genome, larger.space.genome, self.rng, PILOT)
            lead, before, best = larger, best, self._climb(larger, 0, mark, carried)
            if best < before + abs(before) / 50:
                return

    def _climb(self, lead: Lead, turn: int, mark: float, extra: Array | None = None) -> float:
        """The fitness reached. Climbs take turns at three measures of it."""
        price = self.trials.choices.choice((1, 3, 10))

        def evaluate(genes: Array) -> tuple[Array, Array]:
            genes, scores = self._try(lead, genes)
            if turn % 3 == 1:
                return genes, scores.penalised(price)
            return genes, scores.ratio(self.problem.noise if turn % 3 == 0 else 0)

        lead.promise, genes, fitness = -np.inf, lead.genes, lead.fitness
        if lead.space.genome.size and self.meter.within(mark):
            if extra is not None or turn % 3 == 1:
                genes, fitness = evaluate(genes if extra is None else np.hstack([genes, extra]))
            climb = Climb(lead.space.genome, genes, fitness, self.rng)
            for generation in range(GENERATIONS):
                if not self.meter.within(mark) or climb.stalled > 2:
                    break
                climb.keep(max(min(CLIMBERS >> generation // 2, lead.batch // 32), 1))
                climb.step(evaluate, min(max(lead.batch, PILOT), LARGEST_BATCH // 4))
        lead.promise, lead.genes, lead.fitness = -np.inf, lead.genes[:, :1], lead.fitness[:1]
        return float(lead.fitness[0])
