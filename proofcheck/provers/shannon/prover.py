"""From a goal to a certificate: each way of reading it, each of its cases."""

from contextlib import suppress
from functools import lru_cache
from math import inf, prod
from time import monotonic
from typing import TYPE_CHECKING, NamedTuple

from proofcheck.core.goals import Goal
from proofcheck.kernel.shannon import Shannon, cases
from proofcheck.kernel.shannon.forms import Unreadable, mentions_entropy
from proofcheck.kernel.shannon.problem import Frame, LinearProblem
from proofcheck.provers.shannon.fair_bits import bit_model, violating_bit
from proofcheck.provers.shannon.framing import frames
from proofcheck.provers.shannon.offers import Effort
from proofcheck.provers.shannon.orders import reading
from proofcheck.provers.shannon.solver import Solver
from proofcheck.source import LimitError

if TYPE_CHECKING:
    from proofcheck.models.model import Model

MAX_CASES = 32  # into which `min`, `max` and `abs` may split a goal
MAX_WEIGHT_BITS = 6_000  # of a coefficient: Python will not write an integer of over twice as many
# What reading or solving may raise when a goal is not for this prover, or is too large for it.
GIVING_UP = (Unreadable, LimitError, OverflowError, RecursionError)


class Attempt(NamedTuple):
    certificate: Shannon | None = None
    beyond: bool = False  # whether the goal was found not to follow from Shannon's inequalities
    violation: tuple[LinearProblem, int] | None = None  # variables that violate it by sharing a fair bit


def prove(goal: Goal, deep: bool = False, seconds: float | None = None, share: float = 1.0) -> Shannon | None:
    """In milliseconds; or, if `deep`, for every goal of Shannon type within the limits, and some others."""
    return _attempt(goal, deep, seconds, share).certificate


def fair_bit(goal: Goal) -> "Model | None":
    """An exact model that should violate a goal about plain random variables."""
    violation = _attempt(goal, False, None, 1.0).violation
    return violation and bit_model(*violation)


def remark(goal: Goal, seconds: float | None = None, share: float = 1.0) -> str:
    """What can be said of a goal that `prove`, given as much, did not prove."""
    if _attempt(goal, False, None, 1.0).beyond or _attempt(goal, True, seconds, share).beyond:
        return "it is not of Shannon type: Shannon's inequalities alone do not imply it"
    return ""


@lru_cache(maxsize=8)
def concerns_entropy(goal: Goal) -> bool:
    statements = (*goal.context.assumptions, goal.statement)  # the last is looked at first
    return mentions_entropy(goal.context, *(side for each in statements for side in (each.lhs, each.rhs)))


@lru_cache(maxsize=8)
def _attempt(goal: Goal, deep: bool, seconds: float | None, share: float) -> Attempt:
    attempt, effort = Attempt(), Effort(deep, inf if seconds is None else monotonic() + seconds, share)
    if concerns_entropy(goal):
        with suppress(*GIVING_UP):
            for frame in frames(goal, deep):
                problem = reading(goal, frame)
                frame = frame._replace(orders=problem.orders)
                _check_weights(problem)
                attempt = _by_cases(problem, frame, (), effort)
                if not attempt.certificate and 1 < prod(map(len, problem.alternatives)) <= MAX_CASES:
                    attempt = _by_cases(problem, frame, tuple(range(len(problem.alternatives))), effort)
                if attempt.certificate:
                    break
    return attempt


def _check_weights(problem: LinearProblem) -> None:
    forms = (problem.target, *(fact.form for fact in problem.facts))
    weights = (weight for form in forms for weight in form.values())
    if any((weight.numerator * weight.denominator).bit_length() > MAX_WEIGHT_BITS for weight in weights):
        raise LimitError(f"a coefficient has more than {MAX_WEIGHT_BITS:,} bits")


def _by_cases(problem: LinearProblem, frame: Frame, splits: tuple[int, ...], effort: Effort) -> Attempt:
    sums, every = [], cases(problem, splits)
    for target, facts in every:
        solver = Solver(problem, target, facts, effort)
        found = solver.greedy()
        if found is None:
            if chosen := violating_bit(problem):
                return Attempt(violation=(problem, chosen) if problem.inhabited else None)
            found = solver.programmed()
        if found is None:
            may_copy = effort.deep and solver.beyond and len(every) == 1 and not problem.rounds
            if may_copy and (copied := solver.copied()):
                parts, copies = copied
                return Attempt(Shannon(frame, (parts,), copies=copies))
            return Attempt(beyond=solver.beyond and problem.inhabited)
        sums.append(found)
    return Attempt(Shannon(frame, tuple(sums), splits))
