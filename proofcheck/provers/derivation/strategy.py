"""Which tactics are tried, in which order, and for how long."""

from collections.abc import Sequence

from proofcheck.core.goals import Goal
from proofcheck.core.terms import Term
from proofcheck.kernel.derivation.rules import Derivation, Step
from proofcheck.kernel.derivation.scope import Scope
from proofcheck.kernel.derivation.world import World
from proofcheck.kernel.grounds import Rejected
from proofcheck.kernel.theorem import Theorem
from proofcheck.provers.derivation.arithmetic import arithmetic
from proofcheck.provers.derivation.prover import Prover, Tactic
from proofcheck.provers.derivation.steps import at_most

WORK = 12_000  # steps of normalising for one goal, which take about a third of a second


def prove(
    goal: Goal, known: Sequence[Theorem] = (), given: tuple[Term, ...] = (), effort: float = 1.0
) -> Derivation | None:
    try:
        world = World(goal.context, WORK * effort)
        step = Prover(world, TACTICS, OTHERS).prove(world.scope, world.translation.goal(goal.statement))
    except (Rejected, RecursionError):
        return None
    return step and Derivation(step)


def _evident(prover: Prover, scope: Scope, goal: Term, depth: int) -> Step | None:
    return prover.evident(scope, goal)


def _from_hypotheses(prover: Prover, scope: Scope, goal: Term, depth: int) -> Step | None:
    return arithmetic(scope, goal, prover.hypotheses(scope, goal), effort=0.2 if depth else 0)


def _both_ways(prover: Prover, scope: Scope, goal: Term, depth: int) -> Step | None:
    if goal.op != "eq":
        return None
    return prover.all(scope, goal, [at_most(*goal.args), at_most(*goal.args[::-1])], depth)


TACTICS: list[Tactic] = [_evident, _from_hypotheses]
OTHERS: list[Tactic] = [_evident, Prover.recalled, _both_ways]
