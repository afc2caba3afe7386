"""Closing a goal by arithmetic on the instances of lemmas that `facts/` offers for it."""

from itertools import islice

from proofcheck.core.terms import ONE, Term, make
from proofcheck.kernel.derivation.formulas import length
from proofcheck.kernel.derivation.rules import Step
from proofcheck.kernel.derivation.scope import Scope
from proofcheck.provers.derivation.arithmetic import FULL_EFFORT, LIGHT_EFFORT, arithmetic
from proofcheck.provers.derivation.facts.gathering import first_facts, further_facts, known_facts, sighted
from proofcheck.provers.derivation.facts.site import ABOVE, BELOW, Site, bound_in, bounding
from proofcheck.provers.derivation.facts.summing import summed_facts
from proofcheck.provers.derivation.multiples import multiples
from proofcheck.provers.derivation.prover import DEPTH, LONG, SHORT, Prover
from proofcheck.provers.derivation.samples import is_judged, refutes
from proofcheck.provers.derivation.shapes import has_binder, is_series, units
from proofcheck.provers.derivation.steps import concluded, first, ready
from proofcheck.provers.derivation.tactics.generalising import generalised

MAX_RESTS = 2  # that are tried after a lemma; each starts a search of its own
NUMBERS_SHARE = 0.5  # of the work that is left, for the goal as one about real numbers


def from_lemmas(prover: Prover, scope: Scope, goal: Term, depth: int) -> Step | None:
    return arithmetic(scope, goal, prover.once(first_facts, scope, goal)) if has_binder(goal) else None


def from_multiples(prover: Prover, scope: Scope, goal: Term, depth: int) -> Step | None:
    """Linearly too, with the facts weighted, and with those about the sums that hypotheses bring in."""
    known = prover.once(known_facts, scope, goal)
    facts = [*prover.once(first_facts, scope, goal)] if has_binder(goal) else [*known]
    facts = [fact for fact in facts if length(fact.claim) <= SHORT]
    seen = set(units(goal))
    brought = [
        x
        for fact in facts
        for x in units(fact.claim)
        if fact in known or (x.op == "sum" and x.args[1].op == "mean")
        if is_series(x) and x not in seen
    ]
    if brought and (known or scope.hypotheses) and length(both := make("and", goal, *brought)) <= LONG:
        facts += summed_facts(Site(prover, scope, both, both))
    elif not facts:
        return None
    return arithmetic(scope, goal, [*facts, *multiples(scope, goal, facts)])


def after_lemma(prover: Prover, scope: Scope, goal: Term, depth: int) -> Step | None:
    """Bound one side by a lemma, and leave the rest to the tactics, if the samples find it plausible."""
    if goal.op != "le" or length(goal) > SHORT or not has_binder(goal) or not is_judged(scope, goal):
        return None
    lower, upper = goal.args
    rests = (
        (fact, bounding(other, far, is_above))
        for fact in prover.once(first_facts, scope, goal)
        for near, far, is_above in ((lower, upper, ABOVE), (upper, lower, BELOW))
        if fact.claim.op == "le" and (other := bound_in(fact, near, is_above)) and has_binder(other)
    )
    plausible = ((fact, rest) for fact, rest in rests if is_judged(scope, rest) and not refutes(scope, rest))
    return first(
        concluded(scope, goal, [(ONE, prover.hoping(scope, rest, depth - 1)), (ONE, fact)])
        for fact, rest in islice(plausible, MAX_RESTS)
    )


def from_more_lemmas(prover: Prover, scope: Scope, goal: Term, depth: int) -> Step | None:
    """With a second round of facts: linearly, then as a goal about real numbers, then by products."""
    if not has_binder(goal):
        return None
    found = further_facts(prover, scope, goal)
    return (
        arithmetic(scope, goal, found)
        or prover.attempt(NUMBERS_SHARE, lambda: generalised(prover, scope, goal, found, depth - 1))
        or arithmetic(scope, goal, found, FULL_EFFORT if depth == DEPTH else LIGHT_EFFORT)
    )


def finite_supremum(prover: Prover, scope: Scope, goal: Term, depth: int) -> Step | None:
    """That a supremum is finite, by the lemma that gives its value."""
    if goal.op != "bounded":
        return None
    steps = sighted(Site(prover, scope, goal, goal))
    facts = (fact for step in steps for fact in prover.consequences(scope, ready(step), goal))
    return first(fact.prove() for fact in facts if fact.claim is goal)
