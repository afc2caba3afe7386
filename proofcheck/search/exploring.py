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
from proofcheck.search.equations import solve
from proofcheck.search.meter import DEFAULT_WORK
from proofcheck.search.resizing import resized
from proofcheck.search.sampling import smooth, structured
from proofcheck.search.scoring import TIED, UNMET, Scores
from proofcheck.search.shapes import Shape
from proofcheck.search.space import Space
from proofcheck.search.trials import Trials
from proofcheck.search.variation import vary
from proofcheck.source import LimitError

# Sees every batch. It may correct the scores, and ends the search by stopping the meter.
Observer = Callable[[Space, Array, Scores], Scores]

GLANCE, PILOT = 128, 32  # models in the first batch of a small shape, and of any other
LARGEST_BATCH = 4096  # beyond this, tables fall out of the processor's cache
MOST_ENTRIES = 1 << 19  # genes in a batch
BATCH_WORK = 3e6  # enough that numpy's overhead is a small part
SURVEY, HYPOTHESIS = 0.45, 0.06  # shares of a round; climbing has the rest
EXAMPLES = 8  # from Hypothesis in a round of the default length
CLIMBERS = 8
GENERATIONS = 14


@dataclass(eq=False)
class Lead:
    """The best models seen of one shape."""

    space: Space
    genes: Array
    fitness: Array
    batch: int  # how many of them to evaluate at once
    work: float  # what that is meant to cost
    promise: float = UNMET * 2  # the best fitness, if it has not been climbed from


class Explorer:
    def __init__(self, trials: Trials, observe: Observer, stream: Iterator[Shape] | None = None) -> None:
        self.trials, self.observe = trials, observe
        self.problem, self.meter, self.rng = trials.problem, trials.meter, trials.rng
        self.stream = stream or shapes.growing(self.problem, trials.choices)
        self.leads: dict[Shape, Lead] = {}
        self._climbs = count()

    def glance(self, shape: Shape) -> None:
        """One batch of mostly plain models."""
        self._open(shape, GLANCE)

    def round(self, work: float) -> None:
        start = self.meter.work
        while self.meter.within(start + SURVEY * work):
            self._survey(next(self.stream))
        if (examples := round(EXAMPLES * work / DEFAULT_WORK)) >= EXAMPLES // 2 and self.meter.running:
            self._generate(examples, self.meter.work + HYPOTHESIS * work)
        while self.meter.within(start + work):
            if lead := self._next_lead():
                with suppress(LimitError):
                    self._pursue(lead, start + work)
            else:
                self._survey(next(self.stream))

    def _evaluate(self, space: Space, genes: Array, limit: float | None = None) -> tuple[Array, Scores]:
        genes = solve(space, genes, self.meter)
        return genes, self.observe(space, genes, self.trials.run(space, genes, limit))

    def _open(self, shape: Shape, batch: int) -> Lead | None:
        if shape in self.leads or not (space := self.trials.space(shape)):
            return self.leads.get(shape)
        size = space.genome.size
        batch = max(min(batch, MOST_ENTRIES // (size * self._columns(space))), 2) if size else 1
        # Until some shape has fitted, even one model at a time is worth having.
        for models, limit in [(batch, None), (min(batch, 2), MAX_WORK / 4)][: 1 if self.leads else 2]:
            before = self.meter.work
            try:
                genes, scores = self._evaluate(space, structured(space.genome, self.rng, models, 0.75), limit)
            except LimitError as error:
                failure = error
                continue
            work = max(BATCH_WORK, 1.5 * (self.meter.work - before))
            lead = self.leads[shape] = Lead(space, genes[:, :0], np.empty(0), models, work)
            self._pace(lead, models, before)
            self._keep(lead, genes, scores.ratio(self.problem.noise))
            return lead
        self.trials.give_up(shape, failure)
        return None

    def _columns(self, space: Space) -> int:
        """How many columns of a batch one model takes: solving equations needs one for each gene."""
        return len(space.genome.smooth) + 1 if self.problem.equations else 1

    def _pace(self, lead: Lead, models: int, before: float) -> None:
        affordable = models * min(lead.work, self.meter.largest / 2) / (self.meter.work - before)
        room = MOST_ENTRIES // (max(lead.space.genome.size, 1) * self._columns(lead.space))
        lead.batch = max(int(min(affordable * 1.5, room, LARGEST_BATCH)), 2)

    def _try(self, lead: Lead, genes: Array) -> tuple[Array, Scores]:
        before = self.meter.work
        genes, scores = self._evaluate(lead.space, genes)
        self._pace(lead, genes.shape[1], before)
        self._keep(lead, genes, scores.ratio(self.problem.noise))
        return genes, scores

    def _keep(self, lead: Lead, genes: Array, fitness: Array) -> None:
        """The fittest, and of equally fit models only one, as they are mostly one model relabelled."""
        lead.promise = max(lead.promise, _promise(fitness))
        best = np.argsort(-fitness)[: 8 * CLIMBERS]
        genes, fitness = np.hstack([lead.genes, genes[:, best]]), np.r_[lead.fitness, fitness[best]]
        _, distinct = np.unique(-fitness.round(3), return_index=True)
        lead.genes, lead.fitness = genes[:, distinct[:CLIMBERS]], fitness[distinct[:CLIMBERS]]

    def _survey(self, shape: Shape) -> None:
        """Structured models, then generic ones, and small changes to the cases of equality among them."""
        lead = self._open(shape, PILOT)
        if not lead or not (genome := lead.space.genome).size or not self.meter.running:
            return
        with suppress(LimitError):
            genes, scores = self._try(lead, structured(genome, self.rng, lead.batch, 0.5))
            if not self.meter.running:
                return
            ties = np.flatnonzero(scores.admitted & (scores.tied >= 0))
            varied = 2 * lead.batch // 3 if len(ties) else 0
            parents = genes[:, self.rng.choice(ties, varied)] if varied else genes[:, :0]
            fresh = genes[:, self.rng.integers(genes.shape[1], size=varied)]
            generic = smooth(genome, self.rng, lead.batch - varied)
            self._try(lead, np.hstack([vary(genome, parents, fresh, self.rng), generic]))

    def _generate(self, examples: int, mark: float) -> None:
        """Hypothesis chooses sizes and tables, and a batch of changes to each gives the volume."""
        from proofcheck.search.generation import EXAMPLE_COST, generate

        drawn = generate(self.problem, self.trials.space, examples, self.trials.choices.getrandbits(64))
        self.meter.work += EXAMPLE_COST * len(drawn)
        for shape, genes in reversed(drawn):
            if self.meter.within(mark + EXAMPLE_COST * len(drawn)) and (lead := self._open(shape, PILOT)):
                genome = lead.space.genome
                fresh = structured(genome, self.rng, lead.batch, 0.5)
                near = vary(genome, np.repeat(genes, lead.batch, axis=1), fresh, self.rng)
                with suppress(LimitError):
                    self._try(lead, np.hstack([genes, near]))

    def _next_lead(self) -> Lead | None:
        """Mostly the most promising, but a large shape looks worse than it is until it has been climbed."""
        leads = [each for each in self.leads.values() if each.space.genome.size and each.promise > 2 * UNMET]
        if any(TIED < each.promise for each in leads) or all(TIED != each.promise for each in leads):
            leads = [each for each in leads if each.promise != TIED]
        else:
            return None
        leads.sort(key=lambda each: -each.promise)
        return leads[int(len(leads) * self.trials.choices.random() ** 4)] if leads else None

    def _pursue(self, lead: Lead, mark: float) -> None:
        """Climb, and carry the result up to larger shapes for as long as they do better."""
        turn = next(self._climbs)
        best = self._climb(lead, turn, mark)
        while self.meter.within(mark) and TIED < best < -1e-6:
            shape = shapes.larger(self.problem, lead.space.shape, self.trials.choices)
            if shape == lead.space.shape or not (larger := self._open(shape, PILOT)):
                return
            genome = larger.space.genome
            carried = resized(lead.genes[:, 0], lead.space.genome, genome, self.rng, larger.batch // 4 + 1)
            self._try(larger, np.hstack([carried, structured(genome, self.rng, larger.batch, 0.5)]))
            lead, before, best = larger, best, self._climb(larger, 0, mark)
            if best < 0.98 * before:
                return

    def _climb(self, lead: Lead, turn: int, mark: float) -> float:
        """The fitness reached. Climbs take turns at three measures of it."""
        price = self.trials.choices.choice((1, 3, 10))

        def evaluate(genes: Array) -> tuple[Array, Array]:
            genes, scores = self._try(lead, genes)
            if turn % 3 == 1:
                return genes, scores.penalised(price)
            return genes, scores.ratio(self.problem.noise if turn % 3 == 0 else 0)

        climb = Climb(lead.space.genome, *evaluate(lead.genes), self.rng)
        lead.batch = max(lead.batch, PILOT)
        for generation in range(GENERATIONS):
            if not self.meter.within(mark) or climb.stalled > 3:
                break
            climb.keep(max(min(CLIMBERS >> generation // 3, lead.batch // 24), 1))
            climb.step(evaluate, min(lead.batch, 768))
        best = float(lead.fitness[0])
        lead.promise, lead.fitness = 2 * UNMET, lead.fitness[:1]
        lead.genes = lead.genes[:, :1]
        return best


def _promise(fitness: Array) -> float:
    """The best fitness, leaving out near ties, which every shape has and which lead nowhere."""
    clear = fitness[(fitness < -1e-4) | (fitness > 0)]
    return float(clear.max() if len(clear) else fitness.max())
