"""Finds why one index is at most another, and reads a goal with all such orders that can be found."""

from collections.abc import Mapping
from functools import lru_cache

from proofcheck.core.goals import Goal
from proofcheck.core.terms import ONE
from proofcheck.kernel.shannon.indices import Hypothesis, Indices, Weights
from proofcheck.kernel.shannon.linear import Linear, Rational, combined
from proofcheck.kernel.shannon.problem import Frame, LinearProblem, read


@lru_cache(maxsize=8)
def reading(goal: Goal, frame: Frame) -> LinearProblem:
    """Its `orders` are those that the kernel needs in the frame, to read the goal in the same way."""
    return read(goal, frame, find_order)


def find_order(scope: Indices, claim: Linear) -> Weights | None:
    """From the bounds of its unknowns, and at most one assumption."""
    hypotheses = scope.hypotheses(claim)
    if (found := _by_bounds(scope, claim, hypotheses)) is not None:
        return found
    for number in [name for name in hypotheses if isinstance(name, int)]:
        rest = combined((1, claim), (-1, hypotheses[number]))
        if (found := _by_bounds(scope, rest, hypotheses)) is not None:
            return ((number, 1), *found)
    return None


def _by_bounds(scope: Indices, claim: Linear, hypotheses: Mapping[Hypothesis, Linear]) -> Weights | None:
    """Puts in the worst bound of each unknown, youngest first, since its bounds name only older ones."""
    weights: list[tuple[Hypothesis, Rational]] = []
    while unknowns := claim.keys() - {ONE}:
        youngest = max(unknowns, key=scope.age)
        bound = scope.age(youngest), int(claim[youngest] < 0)
        if bound not in hypotheses:
            return None
        weight = max(claim[youngest], -claim[youngest])
        weights.append((bound, weight))
        claim = combined((1, claim), (-weight, hypotheses[bound]))
    return tuple(weights) if claim.get(ONE, 0) >= 0 else None
