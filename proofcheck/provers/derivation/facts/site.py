"""A place at which a lemma may apply."""

from typing import NamedTuple

from proofcheck.core.terms import ONE, ZERO, Term
from proofcheck.kernel.derivation.polynomials import constant
from proofcheck.kernel.derivation.scope import Scope
from proofcheck.provers.derivation.citations import by_lemma, lemma
from proofcheck.provers.derivation.matching import Bindings
from proofcheck.provers.derivation.prover import Prover
from proofcheck.provers.derivation.shapes import contains
from proofcheck.provers.derivation.steps import Fact, at_most

ABOVE, BELOW = True, False  # where a bound lies


def bounding(term: Term, bound: Term, is_above: bool) -> Term:
    return at_most(term, bound) if is_above else at_most(bound, term)


def bound_in(fact: Fact, term: Term, is_above: bool) -> Term | None:
    """The other side of an inequality, if it bounds this term from that direction."""
    own, other = fact.claim.args if is_above else fact.claim.args[::-1]
    return other if own is term else None


class Site(NamedTuple):
    """A term, and the goal in which it stands."""

    prover: Prover
    scope: Scope
    term: Term
    goal: Term

    def at(self, term: Term, scope: Scope | None = None) -> "Site":
        return self._replace(term=term, scope=scope or self.scope)

    def bound(
        self,
        other: Term,
        is_above: bool,
        name: str,
        bindings: Bindings,
        weight: Term = ONE,
        at: tuple[Term, ...] = (),
    ) -> Fact:
        """A bound on the term, which is `weight` times a lemma's instance at the members `at`."""
        claim = bounding(self.term, other, is_above)
        return by_lemma(self.prover, self.scope, claim, name, bindings, weight, at)

    def is_nonnegative(self, term: Term, variable: Term | None = None) -> bool:
        scope = self.scope.fixing(variable) if variable else self.scope
        return scope.world.declared.holds(at_most(ZERO, term)) or scope.holds(at_most(ZERO, term))

    def is_one(self, term: Term) -> bool:
        return self.scope.normal(term) == constant(1)

    def lemma(self, name: str, **bindings: Term) -> Fact:
        return lemma(self.prover, self.scope, name, (), **bindings)

    def hoping(self, claim: Term, depth: int = 1) -> Fact:
        return self.prover.hoping(self.scope, claim, depth)

    def mentions(self, *operators: str) -> bool:
        return any(contains(side, *operators) for side in self.goal.args)
