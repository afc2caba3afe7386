"""Small models of a goal's assumptions in floating point, for weighing other statements against."""

from collections.abc import Iterator
from itertools import chain, islice

import numpy as np

from proofcheck.core.goals import Goal
from proofcheck.models.evaluator import Evaluator, quietly
from proofcheck.options import Options
from proofcheck.search.equations import solve
from proofcheck.search.moves.sampling import smooth, structured
from proofcheck.search.spaces import shapes
from proofcheck.search.spaces.problem import Problem
from proofcheck.search.trials import Trials
from proofcheck.source import LimitError

BATCH = 64
LARGEST_SIZE = 4
MOST_SHAPES = 40  # tried in all, however few of them meet the assumptions


def sample(goal: Goal, options: Options, count: int) -> Iterator[Evaluator]:
    """Up to `count` batches of different shapes. Each takes any statement of the context."""
    trials = Trials(Problem(goal), options)
    problem = trials.problem
    stream = chain(shapes.smallest(problem)[::-1], shapes.small(problem, trials.choices))
    for shape in dict.fromkeys(islice(stream, MOST_SHAPES)):
        if count <= 0:
            return
        if max(shape.sizes, default=0) > LARGEST_SIZE or not (space := trials.space(shape)):
            continue
        genome, rng = space.genome, trials.rng
        try:
            with quietly():
                genes = np.hstack([structured(genome, rng, BATCH, 1), smooth(genome, rng, BATCH // 2)])
                genes = solve(space, genes, trials.meter)
                genes = genes[:, trials.run(space, genes).unmet == 0]
        except LimitError:
            continue
        if genes.shape[1]:
            count -= 1
            yield space.evaluator(genes)
