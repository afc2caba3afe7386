"""Closing a goal at once: by its normal form, by Shannon's inequalities, or by algebra on the hypotheses."""

from proofcheck.core.terms import Term
from proofcheck.kernel.derivation.polynomials import atoms
from proofcheck.kernel.derivation.rules import Step
from proofcheck.kernel.derivation.scope import Scope
from proofcheck.provers.derivation.arithmetic import FULL_EFFORT, LIGHT_EFFORT, arithmetic
from proofcheck.provers.derivation.facts.entropies import from_shannon, is_about_entropies
from proofcheck.provers.derivation.facts.gathering import known_facts
from proofcheck.provers.derivation.gaps import gap_of, is_transcendental
from proofcheck.provers.derivation.prover import Prover
from proofcheck.provers.derivation.steps import at_most, if_evident


def evident(prover: Prover, scope: Scope, goal: Term, depth: int) -> Step | None:
    return if_evident(scope, goal)


def both_ways(prover: Prover, scope: Scope, goal: Term, depth: int) -> Step | None:
    """An equation, from two inequalities."""
    if goal.op != "eq":
        return None
    return prover.all(scope, goal, [at_most(*goal.args), at_most(*goal.args[::-1])], depth)


def by_shannon(prover: Prover, scope: Scope, goal: Term, depth: int) -> Step | None:
    return from_shannon(prover, scope, goal) if is_about_entropies(goal) else None


def from_hypotheses(prover: Prover, scope: Scope, goal: Term, depth: int) -> Step | None:
    """By a linear combination."""
    return arithmetic(scope, goal, prover.once(known_facts, scope, goal))


def by_products(prover: Prover, scope: Scope, goal: Term, depth: int) -> Step | None:
    """Of the hypotheses, and of plain squares."""
    return arithmetic(scope, goal, prover.hypotheses(scope, goal), LIGHT_EFFORT)


def by_algebra(prover: Prover, scope: Scope, goal: Term, depth: int) -> Step | None:
    """By products and any squares, unless the goal has a log or an exp of which nothing is assumed."""
    known = prover.hypotheses(scope, goal)
    related = {
        atom for fact in known if fact.claim.op in ("le", "lt") for atom in atoms(gap_of(scope, fact.claim))
    }
    curved = filter(is_transcendental, atoms(gap_of(scope, goal)))
    return arithmetic(scope, goal, known, FULL_EFFORT) if related.issuperset(curved) else None
