"""Breadth: batches of new models in one shape after another."""

from collections.abc import Callable
from contextlib import suppress
from typing import NamedTuple

import numpy as np
from numpy.random import Generator

from proofcheck.models.model import Array
from proofcheck.search.doubt import wildness
from proofcheck.search.leads import Lead, Observer
from proofcheck.search.meter import LAST_RESORT
from proofcheck.search.moves.sampling import crisp, smooth, structured
from proofcheck.search.moves.variation import vary
from proofcheck.search.scoring import TIED, Scores
from proofcheck.search.spaces import shapes
from proofcheck.search.spaces.genome import Genome
from proofcheck.search.spaces.shapes import Shape
from proofcheck.search.spaces.space import Space
from proofcheck.search.trials import Trials
from proofcheck.source import LimitError

GLANCE = 256  # models in a batch of one of the smallest shapes
WIDE_GLANCE = 1280  # on four outcomes, where most false inequalities between entropies fail
PILOT = 32  # the fewest in the first batch of any shape
SPARSE = 0.15  # where a smaller share of the samples is admitted, new ones are bred from those
FEW_GENES = 4  # so few that even a glance can afford to solve equations in them


class Batch(NamedTuple):
    lead: Lead
    genes: Array
    scores: Scores


class Survey:
    def __init__(self, trials: Trials, observe: Observer) -> None:
        self.trials, self.observe = trials, observe
        self.problem, self.meter, self.rng = trials.problem, trials.meter, trials.rng
        self.leads: dict[Shape, Lead] = {}

    def glance(self, shape: Shape) -> None:
        """One batch of mostly plain models."""
        cheap = all(lead.bulk_batch >= 2 * WIDE_GLANCE for lead in self.leads.values() if lead.genome.size)
        wide = shape.width == 4 and shapes.swept(self.problem) and cheap
        if batch := self.sample(shape, WIDE_GLANCE if wide else GLANCE):
            unmet = all(lead.fitness[0] < TIED for lead in self.leads.values())
            if unmet or batch.lead.genome.size <= FEW_GENES:
                with suppress(LimitError):
                    self._solved(batch)

    def visit(self, shape: Shape) -> None:
        """New models; then changes to the few that were admitted, or to the cases of equality among them."""
        if not (batch := self.sample(shape)) or not batch.lead.genome.size or self._is_degenerate(batch):
            return
        with suppress(LimitError):
            # Where structure alone meets the equations, solving them is not always worth its cost.
            if (batch.scores.ratio(0) > TIED).sum() < PILOT // 4 or self.trials.choices.random() < 0.4:
                batch = self._solved(batch)
            lead, _, scores = batch
            admitted = scores.admitted
            if not admitted.any() or self._is_degenerate(batch) or not self.meter.running:
                return
            if admitted.mean() < SPARSE or ((scores.tied >= 0)[admitted].any() and lead.fitness[0] > TIED):
                self._breed(batch)
            elif lead.batch > 3 * len(admitted):
                self.sample(shape)

    def sample(self, shape: Shape, glance: int = 0) -> Batch | None:
        """New models, mostly structured: as many as suit the shape, or as a `glance` asks for."""
        if not (space := self.trials.space(shape)) or (shape in self.leads and not space.genome.size):
            return None
        lead = self._lead(space, glance)
        attempts = [
            (models, self.meter.largest) for models in (lead.batch, PILOT)[: 1 + (lead.batch > 4 * PILOT)]
        ]
        if not self.leads:
            attempts += [(models, LAST_RESORT) for models in (PILOT, 2) if models <= max(lead.batch, 2)]
        for models, limit in attempts:
            try:
                evaluated = lead.evaluate(self._mixed(lead.genome, models, bool(glance)), False, limit)
            except LimitError as error:
                failure = error
            else:
                return Batch(self.leads.setdefault(shape, lead), *evaluated)
        self.trials.give_up(shape, failure)
        return None

    def flood(self, shape: Shape, work: float, sampler: Callable[[Genome, Generator, int], Array]) -> None:
        """One kind of model in bulk, for the counterexamples to which no slope leads."""
        mark = self.meter.work + work
        if not (space := self.trials.space(shape)) or not space.genome.size:
            return
        lead = self._lead(space)
        with suppress(LimitError):
            while self.meter.within(mark):
                # Generic models are the cheapest, and worth the largest batches.
                count = lead.bulk_batch if sampler is smooth else min(lead.bulk_batch, 4 * lead.batch)
                lead.evaluate(sampler(lead.genome, self.rng, count), solving=False)
                self.leads[shape] = lead

    def generate(self, examples: int, work: float) -> None:
        """Hypothesis chooses sizes and tables, and a batch of changes to each gives the volume."""
        from proofcheck.search.moves.generation import EXAMPLE_COST, generate

        mark = self.meter.work + work
        drawn = generate(self.problem, self.trials.space, examples, self.trials.choices.getrandbits(64))
        for space, genes in reversed(drawn):
            if not self.meter.within(mark):
                break
            lead = self._lead(space)
            fresh = structured(space.genome, self.rng, lead.batch, 0.5)
            near = vary(space.genome, np.repeat(genes, lead.batch, axis=1), fresh, self.rng)
            with suppress(LimitError):
                lead.evaluate(np.hstack([genes, near]), solving=False)
                self.leads[space.shape] = lead
        self.meter.charge(EXAMPLE_COST * len(drawn))

    def _lead(self, space: Space, batch: int = 0) -> Lead:
        return self.leads.get(space.shape) or Lead(
            space, self.trials, self.observe, batch or self._foreseen(space)
        )

    def _foreseen(self, space: Space) -> float:
        """A new shape's first batch, judged by the shape that is most like it."""
        shape, size = space.shape, max(space.genome.size, 1)

        def distance(lead: Lead) -> float:
            return float(abs(np.log(lead.genome.size / size)) + (lead.space.shape.form != shape.form))

        nearest = min((lead for lead in self.leads.values() if lead.genome.size), key=distance, default=None)
        if nearest is None:
            return GLANCE
        # Each further round, or variable of a network, multiplies the tables.
        steps = sum(max(a - b, 0) for a, b in zip(shape.sizes, nearest.space.shape.sizes, strict=True))
        factor = 2.0 if self.problem.rounds else 1.0 if shape.form == "outcomes" else 1.3
        return max(nearest.batch / max(size / nearest.genome.size, factor ** min(steps, 20)), PILOT)

    def _mixed(self, genome: Genome, batch: int, glancing: bool) -> Array:
        sharp, generic = (max(batch // 4, batch - GLANCE), 0) if glancing else (batch // 4, batch // 8)
        parts = [structured(genome, self.rng, batch - sharp - generic, plain=0.7 if glancing else 0.4)]
        parts += [
            draw(genome, self.rng, count) for draw, count in ((crisp, sharp), (smooth, generic)) if count
        ]
        return np.hstack(parts)

    def _is_degenerate(self, batch: Batch) -> bool:
        """Whether both sides are zero in all of many admitted models, as they are not in some other shape."""
        scores = batch.scores
        zeros = scores.admitted & (scores.tied == 0) & (scores.up == scores.down)
        alive = any(lead.fitness[0] > TIED for lead in self.leads.values())
        return alive and PILOT // 2 <= int(zeros.sum()) == int(scores.admitted.sum())

    def _solved(self, batch: Batch) -> Batch:
        """With some models that miss the equations moved onto them: tame, full ones that fail first."""
        lead, genes, scores = batch
        missed = np.flatnonzero(scores.unmet > 0)
        if not lead.space.equations or not len(missed) or not self.meter.running:
            return batch
        _, level = wildness(lead.genome, genes[:, missed], scores.up[missed])
        fullness = np.count_nonzero(genes[:, missed], axis=0) / lead.genome.size
        merit = self.rng.random(len(missed)) + ((scores.up > scores.down)[missed] + fullness) / 2 - level / 4
        moved, more = lead.evaluate(genes[:, missed[np.argsort(-merit)[: lead.solved_batch]]], solving=True)
        return Batch(
            lead, np.hstack([genes, moved]), Scores(*map(np.concatenate, zip(scores, more, strict=True)))
        )

    def _breed(self, batch: Batch) -> None:
        """From the fittest, and from the cases of equality that are least degenerate."""
        lead, genes, scores = batch
        admitted, fitness = np.flatnonzero(scores.admitted), scores.ratio(self.problem.noise)
        richness = lead.genome.richness(genes[:, admitted]) + 9 * (scores.tied[admitted] >= 0)
        chances = 3.0 ** np.maximum(richness - richness.max(), -12)
        parents = self.rng.choice(admitted, lead.batch, p=chances / chances.sum())
        if len(fit := np.flatnonzero(fitness > TIED)):
            fit = fit[np.argsort(-fitness[fit])]
            parents[::3] = fit[(len(fit) * self.rng.random(len(parents[::3])) ** 4).astype(int)]
        fresh = genes[:, self.rng.integers(genes.shape[1], size=lead.batch)]
        children = vary(lead.genome, genes[:, parents], fresh, self.rng, 0.1 if lead.space.equations else 0.5)
        bred = Batch(lead, *lead.evaluate(children, solving=False))
        lead.breeds_true = bred.scores.admitted.mean() >= 2 * SPARSE
        if not lead.breeds_true:
            self._solved(bred)
