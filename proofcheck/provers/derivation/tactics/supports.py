"""That a divergence is finite: no outcome has a mass under one law and none under the other."""

from collections.abc import Iterator

from proofcheck.core.terms import ONE, TRUE, ZERO, Term, bound, make
from proofcheck.kernel.derivation.formulas import FALSE, negation, opened
from proofcheck.kernel.derivation.rules import Cases, Evident, Have, Step
from proofcheck.kernel.derivation.scope import Scope
from proofcheck.provers.derivation.conditions import members_at_hand
from proofcheck.provers.derivation.prover import Prover
from proofcheck.provers.derivation.shapes import series
from proofcheck.provers.derivation.steps import added_up, at_most, first, follows, ready


def absurd(prover: Prover, scope: Scope, goal: Term, depth: int) -> Step | None:
    """A contradiction with a hypothesis that something never happens: here, or wherever a channel leads."""
    sources = [each for each in (*scope.hypotheses, *scope.noted) if each.op == "prod"]
    if goal is not FALSE or not sources:
        return None
    context = make("tuple", *scope.theory.own, *scope.variables)
    facts = (fact for each in sources for fact in prover.consequences(scope, ready(Evident(each)), context))
    step = first(fact.prove() for fact in facts if fact.claim is FALSE)
    if step or not depth:
        return step
    return first(_vanishes(prover, scope, total) for total in _totals(scope, context))


def _vanishes(prover: Prover, scope: Scope, total: Term) -> Step | None:
    """A contradiction, since none of the terms of a sum that is 1 can be positive."""
    if not (terms := series(scope, total)):
        return None
    claim = at_most(terms.body, ZERO)
    if not (step := prover.prove(scope.fixing(terms.variable).assuming(negation(claim)), FALSE, 0)):
        return None
    each = Cases(claim, claim, Evident(claim), Have(claim, (step,), Evident(claim), quietly=True))
    step = added_up(terms.variable, TRUE, ready(each)).prove()
    return step and follows(scope, FALSE, (ONE, step))


def _totals(scope: Scope, context: Term) -> Iterator[Term]:
    """The total masses of the distributions that are indexed by what the context mentions."""
    for name, family in scope.world.families.items():
        if family.kind == "distribution" and len(family.indices) == 2:
            for value in members_at_hand(scope.theory, family.indices[0], [context]):
                mass = scope.world.translation.named(name, (value, bound(0)))
                yield make("sum", opened(family.indices[1], value), mass)
