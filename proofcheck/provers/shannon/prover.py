"""From a goal to a certificate: each way of reading it, each of its cases."""

from contextlib import suppress
from functools import lru_cache
from math import prod
from typing import NamedTuple

from proofcheck.core.goals import Goal
from proofcheck.kernel.shannon import Shannon, cases
from proofcheck.kernel.shannon.forms import ENTROPY, Unreadable, mentions
from proofcheck.kernel.shannon.problem import Frame, Problem, read
from proofcheck.provers.shannon.fair_bits import violating_bit
from proofcheck.provers.shannon.framing import frames
from proofcheck.provers.shannon.solver import Solver
from proofcheck.source import LimitError

MAX_CASES = 32  # into which `min`, `max` and `abs` may split a goal


class Attempt(NamedTuple):
    certificate: Shannon | None = None
    beyond: bool = False  # whether the goal was found not to follow from Shannon's inequalities


def prove(goal: Goal, deep: bool = False) -> Shannon | None:
    """In milliseconds; or, if `deep`, for every goal of Shannon type within the limits, and some others."""
    return _attempt(goal, deep).certificate


def remark(goal: Goal) -> str:
    """What can be said of a goal that was not proved."""
    if _attempt(goal, False).beyond or _attempt(goal, True).beyond:
        return "it is not of Shannon type: Shannon's inequalities alone do not imply it"
    return ""


def concerns_entropy(goal: Goal) -> bool:
    statements = (goal.statement, *goal.context.assumptions)
    return mentions(goal.context, ENTROPY, *(side for each in statements for side in (each.lhs, each.rhs)))


@lru_cache(maxsize=8)
def _attempt(goal: Goal, deep: bool) -> Attempt:
    attempt = Attempt()
    if concerns_entropy(goal):
        with suppress(Unreadable, LimitError):
            for frame in frames(goal, deep):
                attempt = _within(read(goal, frame), frame, deep)
                if attempt.certificate:
                    break
    return attempt


def _within(problem: Problem, frame: Frame, deep: bool) -> Attempt:
    attempt = _split(problem, frame, (), deep)
    if not attempt.certificate and 1 < prod(map(len, problem.alternatives)) <= MAX_CASES:
        return _split(problem, frame, tuple(range(len(problem.alternatives))), deep)
    return attempt


def _split(problem: Problem, frame: Frame, splits: tuple[int, ...], deep: bool) -> Attempt:
    sums = []
    for target, facts in cases(problem, splits):
        solver = Solver(problem, target, facts, deep)
        found = solver.greedy()
        if found is None and not violating_bit(problem):
            found = solver.programmed()
        if (
            found is None
            and deep
            and solver.beyond
            and problem.sign != "="
            and not (splits or problem.rounds)
        ):
            if copied := solver.copied():
                return Attempt(Shannon(frame, copied[:1], copies=copied[1]))
        if found is None:
            return Attempt(beyond=solver.beyond and problem.inhabited)
        sums.append(found)
    return Attempt(Shannon(frame, tuple(sums), splits))
