"""A place at which an inequality may apply, and the inequalities that need only order."""

from collections.abc import Iterator
from typing import NamedTuple

from proofcheck.core.terms import ONE, ZERO, Term, subterms
from proofcheck.kernel.derivation import signs
from proofcheck.kernel.derivation.formulas import opened
from proofcheck.kernel.derivation.polynomials import constant
from proofcheck.kernel.derivation.rules import Evident
from proofcheck.kernel.derivation.scope import Scope
from proofcheck.provers.derivation.citations import by_lemma, lemma
from proofcheck.provers.derivation.matching import Bindings
from proofcheck.provers.derivation.prover import Prover
from proofcheck.provers.derivation.shapes import extent, product, series
from proofcheck.provers.derivation.steps import Fact, at_most


class Site(NamedTuple):
    """A term, and the goal in which it stands."""

    prover: Prover
    scope: Scope
    term: Term
    goal: Term

    def bound(
        self,
        other: Term,
        is_above: bool,
        name: str,
        bindings: Bindings,
        weight: Term = ONE,
        at: tuple[Term, ...] = (),
    ) -> Fact:
        claim = at_most(self.term, other) if is_above else at_most(other, self.term)
        return by_lemma(self.prover, self.scope, claim, name, bindings, weight, at)

    def is_nonnegative(self, term: Term, variable: Term | None = None) -> bool:
        scope = self.scope.fixing(variable) if variable else self.scope
        return scope.world.declared.holds(at_most(ZERO, term)) or scope.holds(at_most(ZERO, term))

    def is_one(self, term: Term) -> bool:
        return self.scope.normal(term) == constant(1)

    def lemma(self, name: str, **bindings: Term) -> Fact:
        return lemma(self.prover, self.scope, name, (), **bindings)

    def hoping(self, claim: Term, depth: int = 1) -> Fact:
        """A likely inequality, whose proof is left to the tactics."""
        return Fact(claim, lambda: self.prover.prove(self.scope, claim, depth))

    def mentions(self, *operators: str) -> bool:
        return any(part.op in operators for side in self.goal.args for part in subterms(side))


def divergence_parts(term: Term) -> tuple[Term, Term] | None:
    """The p and q of `p log(p/q)`, which is one outcome's share of KL(P || Q)."""
    match term:
        case Term("if", (_, zero, finite)) if zero is ZERO:
            return divergence_parts(finite)
        case Term("mul", (p, Term("log", (Term("div", (top, q)),)))) if top is p:
            return p, q
    return None


def one_term(site: Site) -> Iterator[Fact]:
    """A sum of terms that are not negative is at least each of them."""
    terms = series(site.scope, site.term)
    if terms and terms.body is not ONE and site.is_nonnegative(terms.body, terms.variable):
        yield Fact(at_most(ZERO, site.term), lambda: Evident(at_most(ZERO, site.term)))
        body = terms.function(product([terms.measure, terms.body]))
        for value in signs.members_at_hand(site.scope, terms.domain, [site.goal]) if not terms.event else ():
            yield site.bound(
                opened(body, value), False, "term-below-sum", {"S": terms.domain, "x": body}, at=(value,)
            )


def ranges(site: Site) -> Iterator[Fact]:
    """A mean lies where its terms do."""
    if site.term.op == "mean" and (ends := extent(site.scope, site.term)):
        yield site.hoping(at_most(ends[0], site.term))
        yield site.hoping(at_most(site.term, ends[1]))


def optimal(site: Site) -> Iterator[Fact]:
    """An argmin or argmax in the goal, against each other member in it."""
    for best in (part for part in subterms(site.goal) if part.op in ("argmin", "argmax") and not part.loose):
        (domain, body), is_least = best.args, best.op == "argmin"
        here, name = site._replace(term=opened(body, best)), "minimum" if is_least else "maximum"
        for value in signs.members_at_hand(site.scope, domain, [site.goal]):
            if value is not best:
                yield here.bound(opened(body, value), is_least, name, {"S": domain, "x": body}, at=(value,))
