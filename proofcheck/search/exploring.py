"""Where the effort goes: a survey of many shapes, then climbs from the most promising models."""

from collections.abc import Iterator
from contextlib import suppress
from functools import partial
from itertools import count

import numpy as np

from proofcheck.models.model import Array
from proofcheck.search.leads import KEPT, Lead, Observer
from proofcheck.search.meter import DEFAULT_WORK
from proofcheck.search.moves.climbing import NEAR_TIE, Climb
from proofcheck.search.moves.resizing import resized
from proofcheck.search.moves.sampling import crisp, linear, smooth, structured
from proofcheck.search.scoring import TIED
from proofcheck.search.spaces import shapes
from proofcheck.search.spaces.shapes import Shape
from proofcheck.search.surveying import PILOT, Survey
from proofcheck.search.trials import Trials
from proofcheck.source import LimitError

# Shares of a round. Climbing has the rest, which is less with equations, as each generation must solve them.
SMALL, SMALL_WITH_EQUATIONS = 0.36, 0.55
GENERIC, CRISP, SWEEP, LARGE, HYPOTHESIS = 0.04, 0.12, 0.16, 0.1, 0.04
EXAMPLES = 4  # from Hypothesis in a round of the default length
PRICES = (0.1, 0.3, 1, 3)  # of breaking an assumption, for the climbs that may
TREND = 0.1  # the least gain in fitness from a larger size that is worth following at once
STINT = 3  # generations of one climb before another may take over
GENERATION = 1024  # children, at most: beyond this, more generations gain more than larger ones


class Explorer:
    def __init__(
        self, trials: Trials, observe: Observer, small: Iterator[Shape], large: Iterator[Shape]
    ) -> None:
        self.trials, self.small, self.large = trials, small, large
        self.problem, self.meter, self.rng = trials.problem, trials.meter, trials.rng
        self.survey = Survey(trials, observe)
        self._climbs = count()

    def round(self, work: float) -> None:
        problem, meter, survey = self.problem, self.meter, self.survey
        end = meter.work + work
        mark = meter.work + (SMALL_WITH_EQUATIONS if problem.equations else SMALL) * work
        while meter.within(mark):
            survey.visit(next(self.small))
        if not problem.constraints and not problem.equations:
            survey.flood(shapes.generic(problem), min(GENERIC * work, end - meter.work), smooth)
        if problem.equations:
            # Structure meets equations far more cheaply than solving does.
            for lead in self._hopeful()[:2]:
                survey.flood(lead.space.shape, min(CRISP * work / 2, end - meter.work), crisp)
        if shape := shapes.swept(problem):
            sampler = linear if problem.wired else partial(crisp, rare=True)
            survey.flood(shape, min(SWEEP * work, end - meter.work), sampler)
        mark = min(meter.work + LARGE * work / (3 if problem.equations else 1), end)
        while meter.within(mark) and (shape := next(self.large, None)):
            survey.sample(shape)
        self._follow_trend()
        if (examples := round(EXAMPLES * work / DEFAULT_WORK)) >= EXAMPLES // 2 and meter.running:
            survey.generate(examples, HYPOTHESIS * work)
        while meter.within(end):
            # Mostly the most hopeful. Where every model is a case of equality, there is nothing to climb.
            if leads := self._hopeful():
                self._ascend(leads[int(len(leads) * self.trials.choices.random() ** 6)])
            else:
                survey.visit(next(self.large, None) or next(self.small))

    def climb_from(self, shape: Shape, genes: Array, work: float) -> None:
        mark = self.meter.work + work
        if batch := self.survey.sample(shape):
            with suppress(LimitError):
                batch.lead.evaluate(genes[:, None], solving=False)
            while self.meter.within(mark):
                self._ascend(batch.lead)

    def _hopeful(self) -> list[Lead]:
        leads = [lead for lead in self.survey.leads.values() if lead.hope > -np.inf and lead.genome.size]
        return sorted(leads, key=lambda lead: -lead.hope)

    def _ascend(self, lead: Lead) -> None:
        """A few generations more. A climb that ends well is carried up to a larger shape."""
        try:
            climb = lead.climb = lead.climb or self._start(lead)
            before = climb.progress
            for _ in range(STINT):
                if self.meter.running and not climb.stalled:
                    lead.climbed += 1
                    batch = lead.solved_batch if lead.solving else lead.batch
                    climb.step(min(max(batch, PILOT // 2), GENERATION))
        except LimitError:
            lead.climb, lead.hope = None, -np.inf
            return
        best = lead.fitness[0]
        # Where equality is known to be possible, closing in on it is no news.
        tying = abs(climb.progress) < NEAR_TIE and any(each.has_ties for each in self.survey.leads.values())
        if not climb.stalled and not tying:
            if climb.progress > TIED and not climb.lawless:
                lead.hope = min(climb.progress + min(climb.progress - before, 1), 0)
            lead.hope -= STINT * lead.climbed / 2000
            return
        lead.climb, lead.hope = None, -np.inf
        if best > max(TIED, lead.to_beat) and abs(best) > NEAR_TIE and self.meter.running:
            self._grow(lead, self.trials.choices.choice((max(lead.space.shape.sizes, default=0), 2)))

    def _follow_trend(self) -> None:
        """A bound on a sum over rounds may fail only after several, and then comes closer with each."""
        leads = [lead for lead in self.survey.leads.values() if lead.fitness[0] > TIED]
        if not leads or any(lead.has_ties for lead in leads) or not self.meter.running:
            return
        best = max(leads, key=lambda lead: lead.fitness[0])
        size = max(best.space.shape.sizes, default=0)
        smaller = [lead.fitness[0] for lead in leads if max(lead.space.shape.sizes, default=0) < size]
        if smaller and (gain := best.fitness[0] - max(smaller)) > TREND and best.fitness[0] + gain > 0:
            self._grow(best, size)

    def _start(self, lead: Lead) -> Climb:
        """Climbs take turns: some may break the assumptions, and some trust the faintest of sides."""
        turn, fitness = next(self._climbs), lead.fitness
        lawless = bool(self.problem.constraints) and (turn % 3 == 1 or fitness[0] <= TIED)
        # Changes to labels, zeros and ties often keep the equations, and cost far less unsolved.
        solving = lead.solving = bool(lead.space.equations) and (turn % 2 == 1 or not lead.breeds_true)
        price, noise = self.trials.choices.choice(PRICES), self.problem.noise * (turn % 3 < 2)

        def evaluate(genes: Array) -> tuple[Array, Array]:
            genes, scores = lead.evaluate(genes, solving)
            return genes, scores.penalised(price) if lawless else scores.ratio(noise)

        genes = lead.genes
        if lawless:
            fresh = structured(lead.genome, self.rng, lead.solved_batch, 0.5)
            genes, fitness = evaluate(np.hstack([genes, fresh]))
        return Climb(lead.genome, evaluate, genes, fitness, self.rng, KEPT, lawless)

    def _grow(self, lead: Lead, least: int) -> None:
        shape, best = shapes.larger(self.problem, lead.space.shape, least), lead.fitness[0]
        if shape != lead.space.shape and (batch := self.survey.sample(shape)):
            larger = batch.lead
            carried = resized(lead.genes[:, 0], lead.genome, larger.genome, self.rng, PILOT)
            with suppress(LimitError):
                if carried.size:
                    larger.evaluate(carried[:, : larger.solved_batch], solving=True)
                # Size is worth most when it has already helped.
                larger.hope = max(larger.hope, best / (2 if lead.to_beat > -np.inf else 1.2))
                larger.to_beat = best + abs(best) / 50
