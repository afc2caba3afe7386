"""Weighs formulas against some hundreds of a claim's small models, in floating point. No verdicts here."""

from collections.abc import Iterator
from dataclasses import replace
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from proofcheck.core.elaborate import elaborate
from proofcheck.core.goals import Goal
from proofcheck.core.statements import statement
from proofcheck.models.model import Array
from proofcheck.notation.tree import Call, Claim
from proofcheck.options import Options
from proofcheck.search import sample
from proofcheck.source import LimitError

BATCHES = 6  # of different shapes
REMEMBERED = 16  # formulas: ranking and planting weigh the same few again and again
ROUNDING = 1e-7  # sides closer than this, beside their size, count as equal; roots of noise come near it
MAX_WORK = 2e7  # for one formula on one batch, in the evaluator's unit: some tenths of a second


class Batch(NamedTuple):
    """A formula in some models. Each array has a row for each case, and a column for each model."""

    relation: str
    lhs: Array
    rhs: Array
    defined: Array

    @property
    def failed(self) -> Array:
        apart = ~equal(self.lhs, self.rhs)
        below, above = apart & (self.lhs < self.rhs), apart & (self.lhs > self.rhs)
        failed = {"=": apart, "!=": ~apart, "<=": above, ">=": below, "<": ~below, ">": ~above}
        return np.asarray((failed[self.relation] & self.defined).any(axis=0))

    @property
    def telling(self) -> Array:
        """The models in which it says more than 0 = 0."""
        return np.asarray((self.defined & ~(equal(self.lhs, 0) & equal(self.rhs, 0))).any(axis=0))


class Samples:
    """Each method raises InputError for a formula that is ill-typed in the claim."""

    def __init__(self, claim: Claim, options: Options, batches: int = BATCHES) -> None:
        self.meaning = elaborate(claim)
        self.claim = replace(claim, premises=self.meaning.premises)  # so that no edit changes a name's type
        self._evaluators = list(sample(self.meaning.steps[0], options, batches))
        self._batches = lru_cache(REMEMBERED)(self._weigh)

    @property
    def work(self) -> int:
        """So far, in the evaluator's unit."""
        return sum(evaluator.work for evaluator in self._evaluators)

    def goal(self, formula: Call) -> Goal:
        return Goal(self.meaning.context, statement(self.meaning.scope, formula, self.claim.over, formula))

    def fails(self, formula: Call) -> bool:
        """Stops at the first batch that shows it."""
        return any(batch.failed.any() for batch in self._each_batch(formula))

    def _weigh(self, formula: Call) -> list[Batch]:
        return list(self._each_batch(formula))

    def _each_batch(self, formula: Call) -> Iterator[Batch]:
        """A formula is undefined in a batch that it would take too long on."""
        stated = self.goal(formula).statement
        for evaluator in self._evaluators:
            evaluator.algebra.limit = evaluator.work + MAX_WORK
            try:
                lhs, rhs, live = evaluator.sides(stated)
            except LimitError:
                lhs, rhs, live = np.zeros((1, 1)), np.zeros((1, 1)), np.zeros((1, 1), dtype=bool)
            yield Batch(stated.relation, lhs, rhs, live & ~np.isnan(lhs) & ~np.isnan(rhs))

    def sides(self, formula: Call) -> tuple[Array, Array]:
        """Both sides' values, wherever both are defined."""
        batches = self._batches(formula)
        return (
            np.concatenate([np.empty(0), *(batch.lhs[batch.defined] for batch in batches)]),
            np.concatenate([np.empty(0), *(batch.rhs[batch.defined] for batch in batches)]),
        )

    def failures(self, formula: Call) -> float | None:
        """The share of the models in which it is false; None if it is defined in none."""
        batches = self._batches(formula)
        defined = sum(batch.defined.any(axis=0).sum() for batch in batches)
        return float(sum(batch.failed.sum() for batch in batches) / defined) if defined else None

    def coverage(self, formula: Call, other: Call) -> float:
        """The share of the models that are telling for `other` in which `formula` is defined."""
        pairs = list(zip(self._batches(formula), self._batches(other), strict=True))
        lost = sum((theirs.telling & ~mine.defined.any(axis=0)).sum() for mine, theirs in pairs)
        return float(1 - lost / max(1, sum(theirs.telling.sum() for _, theirs in pairs)))


def equal(lhs: Array, rhs: Array | float) -> Array:
    return np.asarray(np.isclose(lhs, rhs, rtol=ROUNDING, atol=ROUNDING))
