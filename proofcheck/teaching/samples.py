"""Weighs formulas against a few hundred small models of a claim, in floating point. It gives no verdicts."""

from collections.abc import Iterator
from contextlib import suppress

import numpy as np

from proofcheck.core.elaborate import elaborate
from proofcheck.core.goals import Goal
from proofcheck.core.statements import statement
from proofcheck.models.evaluator import quietly
from proofcheck.models.model import Array
from proofcheck.notation.tree import Call, Claim
from proofcheck.options import Options
from proofcheck.search import sample
from proofcheck.source import LimitError

BATCHES = 6  # of different shapes
ROUNDING = 1e-7  # sides closer than this, beside their size, count as equal; roots of noise come near it
MAX_WORK = 2e7  # for one formula on one batch, in the evaluator's unit: some hundredths of a second


class Samples:
    """Each method raises InputError for a formula that is ill-typed in the claim."""

    def __init__(self, claim: Claim, options: Options) -> None:
        self.claim = claim
        self.meaning = elaborate(claim)
        self._batches = list(sample(self.meaning.steps[0], options, BATCHES))

    @property
    def work(self) -> int:
        """So far, in the evaluator's unit."""
        return sum(evaluator.work for evaluator in self._batches)

    def goal(self, formula: Call) -> Goal:
        return Goal(self.meaning.context, statement(self.meaning.scope, formula, self.claim.over, formula))

    def sides(self, formula: Call) -> tuple[Array, Array]:
        """Both sides' values, wherever both are defined."""
        pairs = [(lhs[defined], rhs[defined]) for lhs, rhs, defined in self._evaluate(self.goal(formula))]
        lhs, rhs = (np.concatenate([np.empty(0), *(pair[side] for pair in pairs)]) for side in (0, 1))
        return lhs, rhs

    def failures(self, formula: Call) -> float | None:
        """The share of the models in which it is false; None if it is defined in none."""
        judged = [np.empty(0, dtype=bool), *self._judge(formula)]
        return float(np.concatenate(judged).mean()) if any(map(len, judged)) else None

    def defined(self, formula: Call) -> int:
        """In how many models both sides are."""
        return sum(map(len, self._judge(formula)))

    def refute(self, formula: Call) -> bool:
        """Quicker than `failures`, since it stops at the first."""
        return any(failed.any() for failed in self._judge(formula))

    def _judge(self, formula: Call) -> Iterator[Array]:
        """For each batch, whether the formula fails in each model that defines it."""
        goal = self.goal(formula)
        for lhs, rhs, defined in self._evaluate(goal):
            with quietly():
                below, above = (~equal(lhs, rhs) & order for order in (lhs < rhs, lhs > rhs))
            failed = {"=": below | above, "!=": ~(below | above), "<=": above, ">=": below, "<": ~below}.get(
                goal.statement.relation, ~above
            )
            yield (failed & defined).any(axis=0)[defined.any(axis=0)]

    def _evaluate(self, goal: Goal) -> Iterator[tuple[Array, Array, Array]]:
        for evaluator in self._batches:
            evaluator.algebra.limit = evaluator.work + MAX_WORK
            with suppress(LimitError):
                lhs, rhs, live = evaluator.sides(goal.statement)
                yield lhs, rhs, live & ~np.isnan(lhs) & ~np.isnan(rhs)


def equal(lhs: Array, rhs: Array) -> Array:
    return np.asarray(np.isclose(lhs, rhs, rtol=ROUNDING, atol=ROUNDING))
