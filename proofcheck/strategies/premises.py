"""From what Hypothesis draws to a model that meets a claim's premises.

Ranges, definitions and independences hold by construction, as in the search. For any other assumption, a few
entries are changed or solved for. The result depends on the draws alone, so it can be shrunk and replayed.
"""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from functools import cache, lru_cache
from math import prod
from typing import NamedTuple

import numpy as np
from hypothesis import reject
from hypothesis import strategies as st

from proofcheck.core.elaborate import Meaning
from proofcheck.core.goals import Goal, Statement, terms_of
from proofcheck.core.terms import ONE, make
from proofcheck.kernel.counterexample import Refutation, admits, refute
from proofcheck.models.evaluator import Evaluator, quietly
from proofcheck.models.floats import NOISE
from proofcheck.models.model import Array
from proofcheck.models.reals import Undecided
from proofcheck.options import Options
from proofcheck.search.equations import pivots, solution, solve
from proofcheck.search.meter import Meter
from proofcheck.search.moves.resizing import resized
from proofcheck.search.scoring import UNDEFINED, Scores, score
from proofcheck.search.spaces.genome import Genome
from proofcheck.search.spaces.plan import UnmetError
from proofcheck.search.spaces.problem import Problem
from proofcheck.search.spaces.shapes import Shape, fitted
from proofcheck.search.spaces.space import Space
from proofcheck.search.trials import Trials
from proofcheck.search.witnesses.simplifying import cost
from proofcheck.source import LimitError
from proofcheck.strategies import tables
from proofcheck.strategies.model import TRIVIAL, Model

# Past these, a model takes too long to draw and to evaluate on its own. Larger ones are the search's job.
MOST_ENTRIES = 64
MOST_VOLUME, MOST_VOLUME_WITH_ROUNDS = 64, 18  # the product of its sizes
MOST_WORK = 2e7  # in the evaluator's unit, for a model and its neighbours
NUDGES = (0, 0, 1, 2)  # edits that bring a step nearer to failing
MOST_REPAIRS = 3  # edits, to meet the assumptions
PIVOT_SETS = 8  # choices of the entries to solve for
VERSIONS = 24  # choices of the members to cut
REMEMBERED = 64  # models
UNUSABLE = (UnmetError, LimitError, Undecided, OverflowError)
CHOICES = st.randoms(use_true_random=False)


class Drawn(NamedTuple):
    space: Space
    genes: tuple[float, ...]
    cut: Shape  # what is kept of it
    nudges: int


class Premises:
    def __init__(self, meaning: Meaning) -> None:
        self.meaning = meaning
        # The steps have a say in which integers are sizes, and in which constants are worth drawing.
        terms = make("tuple", *(term for goal in meaning.steps for term in terms_of(goal.statement)))
        self.problem = Problem(Goal(meaning.context, Statement("=", terms, ONE)))
        self.problem.statement = TRIVIAL
        self.problem.numeric = set(self.problem.declarations)  # a test may ask for the mean of any of them
        bare = replace(meaning.context, assumptions=())
        self._steps = {goal: Problem(Goal(bare, goal.statement)) for goal in meaning.steps}
        # Many choices, and most of the shrinker's attempts, come to the same model.
        self._space = cache(self._affordable)
        self._model = lru_cache(REMEMBERED)(self._admitted)
        self.refute = lru_cache(REMEMBERED)(self._refute)

    def models(self, towards: Sequence[Goal] = ()) -> st.SearchStrategy[Model]:
        """Some have an entry or two changed, to bring one of the steps in `towards` nearer to failing."""

        @st.composite
        def models(draw: st.DrawFn) -> Model:
            choose = draw(CHOICES).choice
            # Hardly any edit keeps an equation.
            nudges = choose(NUDGES) if towards and not self.problem.equations else 0
            space = self._space(tables.shape(choose, self.problem)) or reject()
            genes, cut = tables.genes(choose, space.genome), tables.cut(choose, self.problem, space.shape)
            return self._model(Drawn(space, tuple(genes), cut, nudges), tuple(towards)) or reject()

        return models()

    def _refute(self, goal: Goal, model: Model) -> Refutation | None:
        """Floats only spare the kernel the models in which a step plainly holds."""
        with suppress(*UNUSABLE):
            scores = self._scores(goal, model.floats, 1)
            fails_in_ties = goal.statement.relation in ("<", ">", "!=")
            if scores.gap[0] > NOISE or (fails_in_ties and scores.tied[0] >= 0):
                return refute(goal, model.data)
        return None

    def _scores(self, goal: Goal, evaluator: Evaluator, batch: int) -> Scores:
        with quietly():
            return score(self._steps[goal], evaluator, batch)

    def _affordable(self, shape: Shape) -> Space | None:
        """Of this shape, or else of a smaller one. Two of everything is never too much."""
        sizes, largest = list(shape.sizes), max((*shape.sizes, 2))
        if largest > 2:
            sizes[-1 - sizes[::-1].index(largest)] -= 1
        width = min(shape.width, max(largest - 1, 2, *sizes))
        smaller = fitted(self.problem, shape._replace(sizes=tuple(sizes), width=width))
        is_least = smaller == shape
        if is_least or prod(shape.sizes) <= (MOST_VOLUME_WITH_ROUNDS if self.problem.rounds else MOST_VOLUME):
            # A search of its own, which remembers nothing of the shapes that came before.
            space = Trials(self.problem, Options()).space(shape)
            if space and (is_least or space.genome.size <= MOST_ENTRIES):
                return space
        return None if is_least else self._space(smaller)

    def _admitted(self, drawn: Drawn, towards: tuple[Goal, ...]) -> Model | None:
        space, genes = drawn.space, np.array(drawn.genes)
        with suppress(*UNUSABLE), quietly():
            if (kept := self._space(drawn.cut)) and kept is not space:
                versions = resized(genes, space.genome, kept.genome, np.random.default_rng(0), VERSIONS)
                if versions.size:
                    space, (genes, _) = kept, self._best(kept, versions, towards)
            for _ in range(drawn.nudges):
                genes, _ = self._best(space, _neighbours(space.genome, genes), towards)
            return self._exact(space, genes, towards)
        return None

    def _exact(self, space: Space, genes: Array, towards: Sequence[Goal]) -> Model:
        floats, meter = space.evaluator(genes[:, None], limit=MOST_WORK), Meter(Options())
        if not score(self.problem, floats, 1).admitted[0]:
            genes = self._repaired(space, genes, towards, meter)
            floats = space.evaluator(genes[:, None], limit=MOST_WORK)
        model = Model(self.meaning, space, solution(space, genes, meter), floats)
        if self.problem.constraints and not admits(Goal(self.meaning.context, TRIVIAL), model.data):
            raise UnmetError
        return model

    def _repaired(self, space: Space, genes: Array, towards: Sequence[Goal], meter: Meter) -> Array:
        for turn in range(MOST_REPAIRS):
            batch = _neighbours(space.genome, genes)
            if space.equations and not turn:
                unknowns = pivots(space, genes, meter, np.random.default_rng(0), PIVOT_SETS)
                solved = solve(space, np.repeat(genes[:, None], PIVOT_SETS, axis=1), meter, unknowns)
                batch = np.hstack([batch, solved])
            before, (genes, is_met) = genes, self._best(space, batch, towards)
            if is_met:
                return genes
            if (genes == before).all():
                break
        raise UnmetError

    def _best(self, space: Space, batch: Array, towards: Sequence[Goal]) -> tuple[Array, bool]:
        """One model of a batch, and whether it meets the assumptions. If none does, it is the nearest.

        Best is the simplest in which a step fails, then the nearest to failing, then the least degenerate.
        """
        evaluator = space.evaluator(batch, limit=MOST_WORK)
        premises = score(self.problem, evaluator, batch.shape[1])
        if not premises.admitted.any():
            return batch[:, premises.unmet.argmin()], False
        ratios = [self._scores(goal, evaluator, batch.shape[1]).ratio(self.problem.noise) for goal in towards]
        nearness = np.max([np.full(batch.shape[1], UNDEFINED), *ratios], axis=0).round(6)
        if (failing := premises.admitted & (nearness > 0)).any():
            return batch[:, failing][:, cost(space.genome, batch[:, failing]).argmin()], True
        return batch[:, np.lexsort((-space.genome.richness(batch), -nearness, ~premises.admitted))[0]], True


def _neighbours(genome: Genome, genes: Array) -> Array:
    """The model itself, each that differs from it in one entry, and each with one table halved or level."""
    batches = [genes[:, None]]
    for table, rows in genome:
        numbers, own = np.array(tables.edits(table, genome.constants)), genes[rows, None]
        single = np.where(np.eye(table.size, dtype=bool)[..., None], numbers, own[..., None])
        halved = [own / 2] * (table.kind == "real")
        edits = np.hstack([single.reshape(table.size, -1), *halved, np.tile(numbers[:2], (table.size, 1))])
        batches.append(np.repeat(genes[:, None], edits.shape[1], axis=1))
        batches[-1][rows] = edits
    return genome.tidy(np.hstack(batches))
