"""Evaluating batches of models, and counting what that costs."""

from collections.abc import Callable
from random import Random
from typing import get_args

import numpy as np

from proofcheck.models.evaluator import Evaluator, quietly
from proofcheck.models.exact import EXACT
from proofcheck.models.floats import FLOATS
from proofcheck.models.model import Array, Model
from proofcheck.models.tables import MAX_WORK
from proofcheck.options import Options
from proofcheck.search.meter import LAST_RESORT, OVERHEAD, Meter
from proofcheck.search.scoring import Scores, score
from proofcheck.search.spaces.fields import CrowdedError
from proofcheck.search.spaces.plan import UnmetError
from proofcheck.search.spaces.problem import Problem
from proofcheck.search.spaces.shapes import Form, Shape
from proofcheck.search.spaces.space import Space
from proofcheck.source import LimitError

# What the search itself costs, in the evaluator's unit: for a shape, a batch, a table and a gene.
SHAPE_COST, BATCH_COST, TABLE_COST, GENE_COST = 2e5, 5e5, 7e4, 35


class Trials:
    def __init__(self, problem: Problem, options: Options, allowed: Callable[[Shape], bool] = bool) -> None:
        self.problem, self.allowed = problem, allowed
        self.meter = Meter(options)
        self.choices = Random(options.seed)
        self.rng = np.random.default_rng(self.choices.getrandbits(64))
        self.limit = ""  # the first that a shape ran into
        self.unmet = False  # whether the sizes of some shape broke an assumption
        self._spaces: dict[Shape, Space | None] = {}
        self._too_large: list[Shape] = []

    def space(self, shape: Shape) -> Space | None:
        """None if no model of the shape meets the assumptions, or they cost too much."""
        self.meter.charge(SHAPE_COST / 10)
        if not self.allowed(shape) or any(shape.covers(other) for other in self._too_large):
            return None
        if shape not in self._spaces:
            self._spaces[shape] = None
            self.meter.charge(SHAPE_COST)
            limit = LAST_RESORT if len(self._spaces) > 1 else MAX_WORK
            frame = Evaluator(self.problem.context, Model(), FLOATS, limit)
            try:
                self._spaces[shape] = space = Space(self.problem, shape, frame)
                self.meter.charge(SHAPE_COST * space.genome.size / 200)
            except UnmetError:
                self.unmet = True
            except CrowdedError as error:
                for form in get_args(Form):
                    self.give_up(Shape(shape.sizes, form, 0), error)
            except LimitError as error:
                self.give_up(shape, error)
            finally:
                self.meter.charge(frame.work * (1 if self._spaces[shape] else OVERHEAD))
        return self._spaces[shape]

    def give_up(self, shape: Shape, error: LimitError) -> None:
        """On this shape, and on all that are as large."""
        self.limit = self.limit or str(error)
        self._too_large.append(shape)

    def run(self, space: Space, genes: Array, limit: float | None = None) -> Scores:
        """Raises LimitError if the batch costs too much. One model that has been seen before never does."""
        limit = limit or max(self.meter.largest, LAST_RESORT * (genes.shape[1] == 1))
        evaluator = space.blank(limit=limit)
        try:
            with quietly():
                return score(self.problem, space.filled(evaluator, genes), genes.shape[1])
        finally:
            overhead, batch = self.meter.evaluated(evaluator), genes.shape[1]
            self.meter.charge(
                BATCH_COST + TABLE_COST * len(space.genome.tables), GENE_COST * (len(genes) + 4) * batch
            )
            space.exact_cost = 2 * (overhead + EXACT.cost * evaluator.algebra.entries / batch)
