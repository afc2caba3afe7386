"""How near each model of a batch comes to being a counterexample, in floating point."""

from typing import NamedTuple

import numpy as np

from proofcheck.core.goals import Statement
from proofcheck.models.evaluator import Evaluator
from proofcheck.models.floats import NOISE, TIE
from proofcheck.models.model import Array
from proofcheck.search.spaces.problem import Problem

EQUAL = 1e-14  # an assumed equality holds within this, beside the evaluator's relative tolerance
STRICT = 1e-10  # the margin of a strict inequality beside equations, lest two numbers be both equal and not
_TINY, HUGE = 1e-150, 1e150
# Fitness is a logarithm of a ratio, so it lies well above these.
TIED, UNDEFINED, UNMET = -1000.0, -2000.0, -3000.0


class Scores(NamedTuple):
    """One entry for each model. The step asks that `up <= down`, in the case where it comes off worst."""

    up: Array
    down: Array
    tied: Array  # the size of the sides in a case where they are equal, else -1
    defined: Array  # whether both sides are, in some case
    undefined: Array  # whether a side is not, in some case
    unmet: Array  # how far the assumptions are from holding

    @property
    def admitted(self) -> Array:
        return self.defined & (self.unmet == 0)  # type: ignore[no-any-return]

    @property
    def gap(self) -> Array:
        """Absolute where the sides are small, and relative where they are large, as rounding is."""
        return (self.up - self.down) / (1 + self.up)  # type: ignore[no-any-return]

    def ratio(self, noise: float) -> Array:
        """Positive in a counterexample. Ties rank low: there is no slope to climb among them."""
        ratio = np.log((self.up + _TINY) / (self.down + noise + _TINY))
        ratio = np.where(self.up == self.down, TIED, ratio)
        failure = np.where(self.unmet > 0, UNMET - self.unmet, UNDEFINED)
        return np.where(self.admitted, ratio, failure)

    def penalised(self, price: float) -> Array:
        """Less a price on the assumptions, so that a climber may reach them from among counterexamples."""
        gap = np.where(self.up == self.down, -1, (self.up - self.down) / (self.up + self.down))
        return np.where(self.defined, np.minimum(gap, 0.1) - 0.1 - price * self.unmet, UNDEFINED)


def score(problem: Problem, evaluator: Evaluator, batch: int) -> Scores:
    unmet = np.zeros(batch) + ~evaluator.lawful()
    for assumption in problem.constraints:
        unmet += _shortfall(assumption, evaluator, STRICT if problem.equations else TIE)
    lhs, rhs, live = evaluator.sides(problem.statement)
    relation = problem.statement.relation
    known = ~(np.isnan(lhs) | np.isnan(rhs))
    defined = live & known
    up, down = _parts(relation, lhs, rhs)
    equal = defined & (np.abs(up - down) <= NOISE * up)
    tied = np.where(equal, up, -1.0).max(axis=0)
    counted = defined & ~equal
    up, down = np.where(counted, up, 0.0), np.where(counted, down, 0.0)
    if len(up) > 1:
        worst = np.where(counted, (up + _TINY) / (down + problem.noise + _TINY), -1).argmax(axis=0)[None]
        up, down = np.take_along_axis(up, worst, 0), np.take_along_axis(down, worst, 0)
    columns = up[0], down[0], tied, defined.any(axis=0), (live & ~known).any(axis=0), unmet
    return Scores(*(np.broadcast_to(column, batch) for column in columns))


def _shortfall(assumption: Statement, evaluator: Evaluator, strictly: float) -> Array:
    """Zero in the models that meet an assumption, and larger the further they are from it."""
    lhs, rhs, live = evaluator.sides(assumption)
    up, down = _parts(assumption.relation, lhs, rhs)
    excess, size = up - down - TIE * up, up + down
    if assumption.relation in ("<", ">", "!="):
        # A tie is a plateau, from which no small step helps.
        excess = np.where(np.abs(up - down) <= strictly * up, size + 1, excess)
    elif assumption.relation == "=":
        excess -= EQUAL
    # Shrinking everything does not lessen the relative part, and the other has a slope when a side is 0.
    distance = np.maximum(excess, 0) * (1 / (1 + size) + 1 / (size + _TINY)) / 2
    return np.where(live, np.fmin(distance, 1), 0.0).sum(axis=0)  # type: ignore[no-any-return]


def _parts(relation: str, lhs: Array, rhs: Array) -> tuple[Array, Array]:
    """Two sizes, never negative, whose difference is the amount by which a relation fails."""
    lhs, rhs = np.clip(lhs, -HUGE, HUGE), np.clip(rhs, -HUGE, HUGE)
    if relation[0] == ">":
        lhs, rhs = rhs, lhs
    up, down = np.maximum(lhs, 0) - np.minimum(rhs, 0), np.maximum(rhs, 0) - np.minimum(lhs, 0)
    if relation in ("=", "independent"):
        return np.maximum(up, down), np.minimum(up, down)
    return (np.minimum(up, down), np.maximum(up, down)) if relation == "!=" else (up, down)
