"""Closing a goal by arithmetic on the instances of lemmas that `facts/` offers for it."""

from proofcheck.core.terms import Term
from proofcheck.kernel.derivation.rules import Step
from proofcheck.kernel.derivation.scope import Scope
from proofcheck.provers.derivation.arithmetic import FULL_EFFORT, LIGHT_EFFORT, arithmetic
from proofcheck.provers.derivation.facts.gathering import first_facts, further_facts, sighted
from proofcheck.provers.derivation.facts.site import Site
from proofcheck.provers.derivation.prover import DEPTH, Prover
from proofcheck.provers.derivation.shapes import has_binder
from proofcheck.provers.derivation.steps import first, ready
from proofcheck.provers.derivation.tactics.generalising import generalised


def from_lemmas(prover: Prover, scope: Scope, goal: Term, depth: int) -> Step | None:
    return arithmetic(scope, goal, prover.once(first_facts, scope, goal)) if has_binder(goal) else None


def from_more_lemmas(prover: Prover, scope: Scope, goal: Term, depth: int) -> Step | None:
    """With a second round of facts: linearly, then as a goal about real numbers, then by products."""
    if not has_binder(goal):
        return None
    found = further_facts(prover, scope, goal)
    return (
        arithmetic(scope, goal, found)
        or prover.attempt(0.5, lambda: generalised(prover, scope, goal, found, depth - 1))
        or arithmetic(scope, goal, found, FULL_EFFORT if depth == DEPTH else LIGHT_EFFORT)
    )


def finite_supremum(prover: Prover, scope: Scope, goal: Term, depth: int) -> Step | None:
    """That a supremum is finite, by the lemma that gives its value."""
    if goal.op != "bounded":
        return None
    steps = sighted(Site(prover, scope, goal, goal))
    facts = (fact for step in steps for fact in prover.consequences(scope, ready(step), goal))
    return first(fact.prove() for fact in facts if fact.claim is goal)
