"""Where the effort goes: a survey of many shapes, then climbs from the most promising models."""

from collections.abc import Iterator
from contextlib import suppress
from itertools import count

import numpy as np

from proofcheck.models.model import Array
from proofcheck.models.tables import MAX_WORK
from proofcheck.search import shapes
from proofcheck.search.climbing import NEAR_TIE, Climb
from proofcheck.search.doubt import wildness
from proofcheck.search.genome import Genome
from proofcheck.search.leads import KEPT, Lead, Observer
from proofcheck.search.meter import DEFAULT_WORK
from proofcheck.search.resizing import resized
from proofcheck.search.sampling import crisp, smooth, structured
from proofcheck.search.scoring import TIED, Scores
from proofcheck.search.shapes import Shape
from proofcheck.search.space import Space
from proofcheck.search.trials import Trials
from proofcheck.search.variation import vary
from proofcheck.source import LimitError

GLANCE, WIDE_GLANCE = 256, 1280  # models in a batch of one of the smallest shapes
PILOT = 32  # the fewest in the first batch of any shape
SMALL, FLOOD, SWEEP, LARGE, HYPOTHESIS = (
    0.36,
    0.04,
    0.16,
    0.1,
    0.04,
)  # shares of a round; climbing has the rest
SMALL_WITH_EQUATIONS = 0.6  # each generation of a climb must then be solved afresh
EXAMPLES = 4  # from Hypothesis in a round of the default length
SPARSE = 0.15  # where a smaller share of the samples is admitted, new ones are bred from those
FEW_GENES = 4  # so few that even a glance can afford to solve equations in them
STINT = 3  # generations of one climb before another may take over
GENERATION = 1024  # children, at most: beyond this, more generations gain more than larger ones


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
        if shape not in self.leads and (sampled := self._sample(shape, glancing=True)):
            with suppress(LimitError):
                if sampled[0].genome.size <= FEW_GENES or all(
                    each.fitness[0] < TIED for each in self.leads.values()
                ):
                    self._solve(*sampled)

    def round(self, work: float) -> None:
        meter, end = self.meter, self.meter.work + work
        mark = meter.work + (SMALL_WITH_EQUATIONS if self.problem.equations else SMALL) * work
        while meter.within(mark):
            self._survey(next(self.small))
        if not self.problem.constraints:
            self.flood(shapes.generic(self.problem), FLOOD * work)
        if shape := shapes.swept(self.problem):
            self._sweep(shape, min(meter.work + SWEEP * work, end))
        mark = min(meter.work + LARGE * work / (3 if self.problem.equations else 1), end)
        while meter.within(mark) and (shape := next(self.large, None)):
            self._sample(shape)
        if (examples := round(EXAMPLES * work / DEFAULT_WORK)) >= EXAMPLES // 2 and meter.running:
            self._generate(examples, meter.work + HYPOTHESIS * work)
        while meter.within(end):
            # Mostly the most hopeful. Where every model is a case of equality, there is nothing to climb.
            leads = sorted(
                (each for each in self.leads.values() if each.hope > -np.inf), key=lambda x: -x.hope
            )
            if leads:
                self._ascend(leads[int(len(leads) * self.trials.choices.random() ** 6)])
            else:
                self._survey(next(self.large, None) or next(self.small))

    def flood(self, shape: Shape, work: float) -> None:
        """Generic models in bulk, which are the cheapest there are."""
        mark = self.meter.work + work
        if not (space := self.trials.space(shape)) or not space.genome.size or space.equations:
            return
        lead = self._lead(space)
        with suppress(LimitError):
            while self.meter.within(mark):
                lead.evaluate(smooth(lead.genome, self.rng, lead.bulk_batch), solving=False)
                self.leads[shape] = lead

    def climb_from(self, shape: Shape, genes: Array, work: float) -> None:
        mark = self.meter.work + work
        if sampled := self._sample(shape):
            with suppress(LimitError):
                sampled[0].evaluate(genes[:, None], solving=False)
            while self.meter.within(mark):
                self._ascend(sampled[0])

    def _lead(self, space: Space, batch: float = 0) -> Lead:
        """A new shape's first batch is judged by the shape that is most like it."""
        shape, size = space.shape, max(space.genome.size, 1)
        if shape in self.leads:
            return self.leads[shape]
        alike = [each for each in self.leads.values() if each.genome.size]
        if alike and not batch:
            nearest = min(
                alike, key=lambda x: abs(np.log(x.genome.size / size)) + (x.space.shape.form != shape.form)
            )
            # Each further round, or variable of a network, multiplies the tables.
            steps = sum(max(a - b, 0) for a, b in zip(shape.sizes, nearest.space.shape.sizes, strict=True))
            multiplied = (2 if self.problem.rounds else 1.3 if shape.form != "outcomes" else 1) ** min(
                steps, 20
            )
            batch = max(nearest.batch / max(size / nearest.genome.size, multiplied), PILOT)
        return Lead(space, self.trials, self.observe, batch or GLANCE)

    def _sample(self, shape: Shape, glancing: bool = False) -> tuple[Lead, Array, Scores] | None:
        """A batch of new models, mostly structured."""
        if not (space := self.trials.space(shape)) or (shape in self.leads and not space.genome.size):
            return None
        # Most false inequalities between entropies fail on four equally likely outcomes.
        wide = shape.width == 4 and shapes.swept(self.problem)
        lead, genome = self._lead(space, (WIDE_GLANCE if wide else GLANCE) * glancing), space.genome
        attempts: list[tuple[int, float | None]] = [(lead.batch, None)]
        if lead.batch > 4 * PILOT:
            attempts.append((PILOT, None))
        # Until some shape has fitted, even one model at a time is worth having.
        if not self.leads:
            attempts.append((min(lead.batch, 2), MAX_WORK / 4))
        for models, limit in attempts:
            genes = self._mixed(genome, models, glancing)
            try:
                _, scores = lead.evaluate(genes, False, limit)
            except LimitError as error:
                failure = error
            else:
                return self.leads.setdefault(shape, lead), genes, scores
        self.trials.give_up(shape, failure)
        return None

    def _mixed(self, genome: Genome, batch: int, glancing: bool) -> Array:
        sharp, generic = batch // 4, 0 if glancing else batch // 8
        if glancing and batch > GLANCE:
            sharp = batch - GLANCE
        parts = [structured(genome, self.rng, batch - sharp - generic, plain=0.7 if glancing else 0.4)]
        parts += [
            sampler(genome, self.rng, count)
            for sampler, count in ((crisp, sharp), (smooth, generic))
            if count
        ]
        return np.hstack(parts)

    def _sweep(self, shape: Shape, mark: float) -> None:
        """Equally likely outcomes and one rare one, in bulk: no ratio leads a climber to these."""
        if (sampled := self._sample(shape)) and sampled[0].genome.size:
            lead = sampled[0]
            with suppress(LimitError):
                while self.meter.within(mark):
                    lead.evaluate(
                        crisp(lead.genome, self.rng, min(lead.bulk_batch, 4 * lead.batch), rare=True),
                        solving=False,
                    )

    def _survey(self, shape: Shape) -> None:
        """New models; then changes to the few that were admitted, or to the cases of equality among them."""
        if not (sampled := self._sample(shape)) or not sampled[0].genome.size:
            return
        lead, genes, scores = sampled
        with suppress(LimitError):
            # Where structure alone meets the equations, solving them is dearer than it is always worth.
            needed = (
                np.count_nonzero(scores.ratio(0) > TIED) < PILOT // 4 or self.trials.choices.random() < 0.4
            )
            if needed and not self._is_degenerate(scores) and (solved := self._solve(*sampled)):
                genes = np.hstack([genes, solved[0]])
                scores = Scores(*map(np.concatenate, zip(scores, solved[1], strict=True)))
            admitted = scores.admitted
            if not admitted.any() or self._is_degenerate(scores) or not self.meter.running:
                return
            if admitted.mean() < SPARSE or ((scores.tied >= 0)[admitted].any() and lead.fitness[0] > TIED):
                self._breed(lead, genes, scores)
            elif lead.batch > 3 * len(admitted):
                self._sample(shape)

    def _is_degenerate(self, scores: Scores) -> bool:
        """Whether both sides are zero in all of many admitted models, as they are not in some other shape."""
        zeros = scores.admitted & (scores.tied == 0) & (scores.up == scores.down)
        alive = any(each.fitness[0] > TIED for each in self.leads.values())
        return alive and PILOT // 2 <= int(zeros.sum()) == int(scores.admitted.sum())

    def _solve(self, lead: Lead, genes: Array, scores: Scores) -> tuple[Array, Scores] | None:
        """Move onto the equations some of the models that miss them, first tame ones that break the claim."""
        missed = np.flatnonzero(scores.unmet > 0)
        if not lead.space.equations or not len(missed) or not self.meter.running:
            return None
        _, level = wildness(lead.genome, genes[:, missed], scores.up[missed])
        merit = self.rng.random(len(missed)) + (scores.up > scores.down)[missed] / 2 - level / 4
        merit += np.count_nonzero(genes[:, missed], axis=0) / lead.genome.size / 2
        return lead.evaluate(genes[:, missed[np.argsort(-merit)[: lead.solved_batch]]], solving=True)

    def _breed(self, lead: Lead, genes: Array, scores: Scores) -> None:
        """From the fittest, and from the cases of equality that are least degenerate."""
        admitted, fitness = np.flatnonzero(scores.admitted), scores.ratio(self.problem.noise)
        richness = lead.genome.richness(genes[:, admitted]) + 9 * (scores.tied[admitted] >= 0)
        chances = 3.0 ** np.maximum(richness - richness.max(), -12)
        parents = self.rng.choice(admitted, lead.batch, p=chances / chances.sum())
        if len(fit := np.flatnonzero(fitness > TIED)):
            fit = fit[np.argsort(-fitness[fit])]
            parents[::3] = fit[(len(fit) * self.rng.random(len(parents[::3])) ** 4).astype(int)]
        fresh = genes[:, self.rng.integers(genes.shape[1], size=lead.batch)]
        children = vary(
            lead.genome, genes[:, parents], fresh, self.rng, rare=0.1 if lead.space.equations else 0.5
        )
        children, scores = lead.evaluate(children, solving=False)
        lead.breeds_true = scores.admitted.mean() >= 2 * SPARSE
        if not lead.breeds_true:
            self._solve(lead, children, scores)

    def _generate(self, examples: int, mark: float) -> None:
        """Hypothesis chooses sizes and tables, and a batch of changes to each gives the volume."""
        from proofcheck.search.generation import EXAMPLE_COST, generate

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

    def _ascend(self, lead: Lead) -> None:
        """A few generations more. A climb that ends well is carried up to a larger shape."""
        try:
            climb = lead.climb = lead.climb or self._start(lead)
            before = climb.progress
            for _ in range(STINT):
                if self.meter.running and not climb.stalled:
                    lead.climbed += 1
                    climb.step(
                        min(max(lead.solved_batch if lead.solving else lead.batch, PILOT // 2), GENERATION)
                    )
        except LimitError:
            lead.climb, lead.hope = None, -np.inf
            return
        best = lead.fitness[0]
        # Where equality is known to be possible, closing in on it is no news.
        tying = abs(climb.progress) < NEAR_TIE and any(each.has_ties for each in self.leads.values())
        if not climb.stalled and not tying:
            if climb.progress > TIED and not climb.lawless:
                lead.hope = min(climb.progress + min(climb.progress - before, 1), 0)
            lead.hope -= STINT * lead.climbed / 2000
            return
        lead.climb, lead.hope = None, -np.inf
        if best > max(TIED, lead.to_beat) and abs(best) > NEAR_TIE and self.meter.running:
            self._grow(lead)

    def _start(self, lead: Lead) -> Climb:
        """Climbs take turns: some may break the assumptions, and some trust the faintest of sides."""
        turn, fitness = next(self._climbs), lead.fitness
        lawless = bool(self.problem.constraints) and (turn % 3 == 1 or fitness[0] <= TIED)
        # Changes to labels, zeros and ties often keep the equations, and cost far less unsolved.
        solving = lead.solving = bool(lead.space.equations) and (turn % 2 == 1 or not lead.breeds_true)
        price = self.trials.choices.choice((0.1, 0.3, 1, 3))

        def evaluate(genes: Array) -> tuple[Array, Array]:
            genes, scores = lead.evaluate(genes, solving)
            return genes, scores.penalised(price) if lawless else scores.ratio(
                self.problem.noise * (turn % 3 < 2)
            )

        genes = lead.genes
        if lawless:
            genes, fitness = evaluate(
                np.hstack([genes, structured(lead.genome, self.rng, lead.solved_batch, 0.5)])
            )
        return Climb(lead.genome, evaluate, genes, fitness, self.rng, KEPT, lawless)

    def _grow(self, lead: Lead) -> None:
        shape, best = shapes.larger(self.problem, lead.space.shape, self.trials.choices), lead.fitness[0]
        if shape != lead.space.shape and (sampled := self._sample(shape)):
            larger = sampled[0]
            carried = resized(lead.genes[:, 0], lead.genome, larger.genome, self.rng, PILOT)
            with suppress(LimitError):
                if carried.size:
                    larger.evaluate(carried[:, : larger.solved_batch], solving=True)
                # Size is worth most when it has already helped.
                larger.hope = max(larger.hope, best / (2 if lead.to_beat > -np.inf else 1.2))
                larger.to_beat = best + abs(best) / 50
