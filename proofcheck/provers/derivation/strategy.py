"""Which tactics are tried, in which order, and for how long."""

from collections.abc import Sequence

from proofcheck.core.goals import Goal
from proofcheck.core.terms import Term
from proofcheck.kernel.derivation.formulas import conjuncts, length
from proofcheck.kernel.derivation.rules import Derivation, Evident, Have, Step
from proofcheck.kernel.derivation.scope import Scope
from proofcheck.kernel.derivation.world import World
from proofcheck.kernel.grounds import Rejected
from proofcheck.kernel.theorem import Theorem
from proofcheck.provers.derivation import facts
from proofcheck.provers.derivation.arithmetic import arithmetic
from proofcheck.provers.derivation.citations import premises
from proofcheck.provers.derivation.entropies import by_shannon, information_facts
from proofcheck.provers.derivation.generalising import generalised, is_quantity
from proofcheck.provers.derivation.peeling import common_factors, common_function, null_events, squared
from proofcheck.provers.derivation.prover import SHORT, Prover, Tactic
from proofcheck.provers.derivation.shapes import units
from proofcheck.provers.derivation.steps import Fact, at_most, within
from proofcheck.provers.derivation.termwise import termwise

WORK = 10_000  # steps of normalising for one goal, which take about a third of a second
WORK_PER_OPERATOR = 20  # more for a long goal, whose search for counterexamples is slower too
CITING = 6  # times as much where the author has said what the goal follows from


def prove(
    goal: Goal, known: Sequence[Theorem] = (), given: tuple[Term, ...] = (), effort: float = 1.0
) -> Derivation | None:
    try:
        world = World(goal.context, WORK * effort)
        formula = world.translation.goal(goal.statement)
        world.work.limit = (
            (WORK + WORK_PER_OPERATOR * min(length(formula), WORK)) * effort * (CITING if known else 1)
        )
        prover = Prover(world, TACTICS, OTHERS, [theorem.goal for theorem in known])
        cited = list(premises(prover, goal.statement, given))
        step = prover.prove(world.scope.noting(*[each.claim for each in cited]), formula)
    except (Rejected, RecursionError):
        return None
    if not step:
        return None
    recalled = {each.claim for each in within(step) if isinstance(each, Evident)}
    used = tuple(each for each in cited if not recalled.isdisjoint(conjuncts(each.claim)))
    return Derivation(Have(formula, used, step, quietly=True) if used else step)


def _is_long(scope: Scope, goal: Term) -> bool:
    """Whether averaging out the draws is better put off."""
    return scope.knows_laws and length(goal) > SHORT


def _plainly_evident(prover: Prover, scope: Scope, goal: Term, depth: int) -> Step | None:
    return prover.evident(prover.world.declared if _is_long(scope, goal) else scope, goal)


def _evident(prover: Prover, scope: Scope, goal: Term, depth: int) -> Step | None:
    return prover.evident(scope, goal)


def _known(prover: Prover, scope: Scope, goal: Term) -> list[Fact]:
    return [*prover.hypotheses(scope, goal), *facts.cited_facts(prover, scope, goal)]


def _lemmas(prover: Prover, scope: Scope, goal: Term) -> list[Fact]:
    return [*prover.once(_known, scope, goal), *facts.first_facts(prover, scope, goal)]


def _more_lemmas(prover: Prover, scope: Scope, goal: Term) -> list[Fact]:
    found = prover.once(_lemmas, scope, goal)
    return [*found, *facts.further_facts(prover, scope, goal, found)]


def _from_hypotheses(prover: Prover, scope: Scope, goal: Term, depth: int) -> Step | None:
    return arithmetic(
        prover.world.declared if _is_long(scope, goal) else scope, goal, prover.once(_known, scope, goal)
    )


def _from_lemmas(prover: Prover, scope: Scope, goal: Term, depth: int) -> Step | None:
    if not depth or not any(map(is_quantity, units(goal))) and "arg" not in repr(goal):
        return None
    return arithmetic(
        prover.world.declared if _is_long(scope, goal) else scope, goal, prover.once(_lemmas, scope, goal)
    )


def _deeply(prover: Prover, scope: Scope, goal: Term, depth: int) -> Step | None:
    if not _is_long(scope, goal):
        return None
    return prover.evident(scope, goal) or arithmetic(
        scope, goal, prover.once(_lemmas if depth else _known, scope, goal)
    )


def _as_numbers(prover: Prover, scope: Scope, goal: Term, depth: int) -> Step | None:
    if not depth or not _is_long(scope, goal):
        return None
    known = [*information_facts(prover, scope, goal), *prover.once(_known, scope, goal)]
    return prover.attempt(0.4, lambda: generalised(prover, scope, goal, known, depth - 1))


def _nonlinear(prover: Prover, scope: Scope, goal: Term, depth: int) -> Step | None:
    if not depth:
        return None
    if not any(map(is_quantity, units(goal))):
        return arithmetic(scope, goal, prover.once(_lemmas, scope, goal), 1.0)
    found = prover.once(_more_lemmas, scope, goal)
    return (
        arithmetic(scope, goal, found)
        or prover.attempt(0.5, lambda: generalised(prover, scope, goal, found, depth - 1))
        or arithmetic(scope, goal, found, 0.2)
    )


def _both_ways(prover: Prover, scope: Scope, goal: Term, depth: int) -> Step | None:
    if goal.op != "eq":
        return None
    return prover.all(scope, goal, [at_most(*goal.args), at_most(*goal.args[::-1])], depth)


TACTICS: list[Tactic] = [
    _plainly_evident,
    by_shannon,
    _from_hypotheses,
    common_factors,
    common_function,
    _as_numbers,
    squared,
    null_events,
    _from_lemmas,
    termwise,
    _deeply,
    _nonlinear,
]
OTHERS: list[Tactic] = [_plainly_evident, Prover.recalled, by_shannon, _both_ways, _evident]
