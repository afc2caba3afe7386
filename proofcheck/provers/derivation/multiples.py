"""Facts times the weights that make them meet a goal, so that linear arithmetic can pass a step size by."""

from collections.abc import Iterator, Sequence

from proofcheck.core.terms import ONE, ZERO, Term
from proofcheck.kernel.derivation import signs
from proofcheck.kernel.derivation.polynomials import Monomial, Poly, as_term, divided, grade, scaled
from proofcheck.kernel.derivation.scope import Scope
from proofcheck.provers.derivation.gaps import gap_of
from proofcheck.provers.derivation.steps import Fact, at_most, scaled_up

ROUNDS = 3  # a multiple brings in monomials of its own, which the next round meets
MAX_MULTIPLES = 24
MAX_MONOMIALS = 12  # of a fact that is multiplied


def multiples(scope: Scope, goal: Term, facts: Sequence[Fact]) -> list[Fact]:
    gaps = {
        fact.claim: (fact, gap_of(scope, fact.claim)) for fact in facts if fact.claim.op in ("le", "lt", "eq")
    }
    found: dict[tuple[Term, Term], Fact | None] = {}
    wanted, seen = [gap_of(scope, goal)], set()
    for _ in range(ROUNDS):
        targets = [(part, poly[part] > 0) for poly in wanted for part in sorted(poly, key=grade) if part]
        targets, wanted = [each for each in dict.fromkeys(targets) if each not in seen], []
        seen.update(targets)
        for fact, gap in gaps.values():
            scope.work.spend(1)
            for weight in _weights(scope, fact.claim, gap, targets) if len(gap) <= MAX_MONOMIALS else ():
                key = fact.claim, as_term(weight)
                if key not in found and len(found) < MAX_MULTIPLES:
                    multiple = scope.theory.times(weight, gap)
                    wanted.append(scaled(-1, multiple))
                    claim = at_most(ZERO, as_term(multiple))
                    found[key] = None if key[1] is ONE else scaled_up(scope, claim, fact, key[1])
    return list(filter(None, found.values()))


def _weights(scope: Scope, claim: Term, gap: Poly, targets: list[tuple[Monomial, bool]]) -> Iterator[Poly]:
    """Those with which a monomial of the fact becomes a target, and has the target's sign."""
    for part in sorted(gap, key=grade):
        quantities = {factor for factor in part if _is_quantity(factor[0])} or part
        for target, is_added in targets:
            if part and quantities <= target:
                weight: Poly = {divided(target, part): 1 if (gap[part] > 0) == is_added else -1}
                if claim.op == "eq" or signs.shows(scope.theory, weight, signs.NONNEGATIVE):
                    yield weight


def _is_quantity(atom: Term) -> bool:
    """Whether an atom is more than a parameter, which a weight could supply or cancel."""
    if atom.op in ("sum", "prod"):
        return atom.args[1] is not ONE
    return bool(atom.args) if atom.op == "name" else atom.op != "free" and any(map(_is_quantity, atom.args))
