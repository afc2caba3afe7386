"""Evaluating batches of models, and counting what that costs."""

from contextlib import suppress
from random import Random

import numpy as np

from proofcheck.models.evaluator import quietly
from proofcheck.models.model import Array
from proofcheck.options import Options
from proofcheck.search.meter import Meter
from proofcheck.search.plan import UnmetError
from proofcheck.search.problem import Problem
from proofcheck.search.scoring import Scores, score
from proofcheck.search.shapes import Shape
from proofcheck.search.space import Space
from proofcheck.source import LimitError

# What the search itself costs, in the evaluator's unit: for a batch, a table of it, a gene of it, and a shape.
BATCH_COST, TABLE_COST, GENE_COST, SHAPE_COST = 4e5, 1e5, 60, 3e5


class Trials:
    def __init__(self, problem: Problem, options: Options) -> None:
        self.problem = problem
        self.meter = Meter(options)
        self.choices = Random(options.seed)
        self.rng = np.random.default_rng(self.choices.getrandbits(64))
        self.limit = ""  # the first that a shape ran into
        self._spaces: dict[Shape, Space | None] = {}
        self._too_large: list[Shape] = []

    def space(self, shape: Shape) -> Space | None:
        """None if no model of the shape meets the assumptions, or they cost too much."""
        self.meter.work += SHAPE_COST / 10
        if any(shape.covers(other) for other in self._too_large):
            return None
        if shape not in self._spaces:
            self._spaces[shape] = None
            self.meter.work += SHAPE_COST
            try:
                with suppress(UnmetError):
                    self._spaces[shape] = space = Space(self.problem, shape)
                    self.meter.work += space.work + 10 * GENE_COST * space.genome.size
            except LimitError as error:
                self.give_up(shape, error)
        return self._spaces[shape]

    def give_up(self, shape: Shape, error: LimitError) -> None:
        """On this shape, and on all that are as large."""
        self.limit = self.limit or str(error)
        self._too_large.append(shape)

    def run(self, space: Space, genes: Array, limit: float | None = None) -> Scores:
        """Raises LimitError if the batch costs too much."""
        self.meter.work += BATCH_COST + TABLE_COST * len(space.genome.tables) + GENE_COST * genes.size
        evaluator = space.evaluator(genes, limit=limit or self.meter.largest)
        try:
            with quietly():
                return score(self.problem, evaluator, genes.shape[1])
        finally:
            self.meter.work += min(evaluator.work, self.meter.largest)
            space.exact_cost = space.exact_cost or evaluator.work * (2 + 100 / max(genes.shape[1], 32))
