"""Which tactics are tried, in which order, and for how long."""

from collections.abc import Sequence
from functools import partial

from proofcheck.core.goals import Goal
from proofcheck.core.terms import Term, subterms
from proofcheck.kernel.derivation.formulas import conjuncts, length, marks
from proofcheck.kernel.derivation.rules import Derivation, Evident, Have, Lawful, Step
from proofcheck.kernel.derivation.scope import Scope
from proofcheck.kernel.derivation.world import World
from proofcheck.kernel.grounds import Rejected
from proofcheck.kernel.theorem import Theorem
from proofcheck.provers.analysis.tactics import EARLY, LATE
from proofcheck.provers.derivation.arithmetic import arithmetic
from proofcheck.provers.derivation.citations import premises, same_choices
from proofcheck.provers.derivation.entropies import by_shannon, information_facts
from proofcheck.provers.derivation.facts import finite_supremum, first_facts, further_facts, known_facts
from proofcheck.provers.derivation.generalising import generalised
from proofcheck.provers.derivation.peeling import (
    cleared,
    common_factors,
    common_function,
    null_events,
    same_function,
)
from proofcheck.provers.derivation.prover import DEPTH, LONG, SHORT, Prover, Tactic
from proofcheck.provers.derivation.shapes import has_binder, is_linear
from proofcheck.provers.derivation.steps import at_most, within
from proofcheck.provers.derivation.termwise import absurd, by_signs, in_parallel, termwise

WORK = 10_000  # steps of normalising for one goal, which take about a third of a second
WORK_PER_OPERATOR = 15  # more for a long goal, whose search for counterexamples is slower too
CITING = 2.5  # times as much where the author has said what the goal follows from


def prove(
    goal: Goal, known: Sequence[Theorem] = (), given: tuple[Term, ...] = (), effort: float = 1.0
) -> Derivation | None:
    try:
        world = World(goal.context, WORK * effort)
        formula = world.translation.goal(goal.statement)
        world.work.limit += min(WORK_PER_OPERATOR * length(formula), WORK) * effort
        world.work.limit *= CITING if known else 1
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


def _evident(prover: Prover, scope: Scope, goal: Term, depth: int) -> Step | None:
    return prover.evident(scope, goal)


def _from_hypotheses(prover: Prover, scope: Scope, goal: Term, depth: int) -> Step | None:
    return arithmetic(scope, goal, prover.once(known_facts, scope, goal))


def _from_lemmas(prover: Prover, scope: Scope, goal: Term, depth: int) -> Step | None:
    return (
        arithmetic(scope, goal, prover.once(first_facts, scope, goal)) if depth and has_binder(goal) else None
    )


def _from_more_lemmas(prover: Prover, scope: Scope, goal: Term, depth: int) -> Step | None:
    if not (depth and has_binder(goal)):
        return None
    found = prover.once(further_facts, scope, goal)
    return (
        arithmetic(scope, goal, found)
        or prover.attempt(0.5, lambda: generalised(prover, scope, goal, found, depth - 1))
        or arithmetic(scope, goal, found, 1.0 if depth == DEPTH else 0.2)
    )


def _as_numbers(prover: Prover, scope: Scope, goal: Term, depth: int) -> Step | None:
    if not depth or length(goal) <= SHORT or is_linear(goal):
        return None
    known = [*information_facts(prover, scope, goal), *prover.once(known_facts, scope, goal)]
    return prover.attempt(0.4, lambda: generalised(prover, scope, goal, known, depth - 1))


def _is_about_chance(goal: Term) -> bool:
    return any(part.op in ("mean", "uncertainty") for part in subterms(goal))


def _outcome_by_outcome(prover: Prover, scope: Scope, goal: Term, depth: int) -> Step | None:
    if not _is_about_chance(goal):
        return None
    return cleared(prover, scope, goal, depth) or prover.attempt(
        0.6, lambda: termwise(prover, scope, goal, depth)
    )


def _term_by_term(prover: Prover, scope: Scope, goal: Term, depth: int) -> Step | None:
    return None if _is_about_chance(goal) else termwise(prover, scope, goal, depth)


def _both_ways(prover: Prover, scope: Scope, goal: Term, depth: int) -> Step | None:
    if goal.op != "eq":
        return None
    return prover.all(scope, goal, [at_most(*goal.args), at_most(*goal.args[::-1])], depth)


def _with_laws(prover: Prover, scope: Scope, goal: Term, depth: int) -> Step | None:
    """Draws are soon averaged out of a short goal."""
    return (
        prover.attempt(0.9, partial(prover.with_laws, scope, goal, depth)) if length(goal) <= SHORT else None
    )


def _evident_with_laws(prover: Prover, scope: Scope, goal: Term, depth: int) -> Step | None:
    return prover.attempt(0.7, partial(prover.with_laws, scope, goal, 0))


def _lemmas_with_laws(prover: Prover, scope: Scope, goal: Term, depth: int) -> Step | None:
    """Single draws, unlike the rounds of a loop, are cheap enough to average out of a long goal."""
    draws = [family for name, family in prover.world.families.items() if family.law and name in marks(goal)]
    if scope.knows_laws or length(goal) <= SHORT or not draws or any(family.rounds for family in draws):
        return None
    step = prover.attempt(0.5, lambda: _from_lemmas(prover, scope.lawful(), goal, depth))
    return step and Lawful(goal, step)


def _analysis(tactics: list[Tactic]) -> list[Tactic]:
    def short(tactic: Tactic, prover: Prover, scope: Scope, goal: Term, depth: int) -> Step | None:
        return tactic(prover, scope, goal, depth) if length(goal) <= LONG else None

    return [partial(short, tactic) for tactic in tactics]


# For inequalities, cheapest first.
TACTICS: list[Tactic] = [
    by_shannon,
    same_choices,
    in_parallel,
    by_signs,
    _evident,
    _from_hypotheses,
    common_factors,
    common_function,
    _with_laws,
    _as_numbers,
    null_events,
    _from_lemmas,
    _lemmas_with_laws,
    _outcome_by_outcome,
    *_analysis(EARLY),
    _term_by_term,
    _from_more_lemmas,
    *_analysis(LATE),
]
# For equations, and for all other formulas that are not taken apart.
OTHERS: list[Tactic] = [
    _evident,
    Prover.recalled,
    by_shannon,
    same_function,
    _evident_with_laws,
    finite_supremum,
    _both_ways,
    absurd,
]
