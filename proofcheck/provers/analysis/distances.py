"""Lower bounds on a divergence that leave a goal about total variation."""

from typing import TYPE_CHECKING

from proofcheck.core.quantities import BIT
from proofcheck.core.terms import ONE, ZERO, Term, add, bound, div, make, mul, neg, sub, subterms
from proofcheck.kernel.derivation.polynomials import as_term, scaled
from proofcheck.kernel.derivation.rules import Evident, Step
from proofcheck.kernel.derivation.scope import Scope
from proofcheck.provers.analysis.gaps import coefficients, direction, gap_of, reduced
from proofcheck.provers.analysis.tangents import as_logarithm, groupings
from proofcheck.provers.derivation.citations import lemma
from proofcheck.provers.derivation.inequalities import divergence_parts
from proofcheck.provers.derivation.shapes import square
from proofcheck.provers.derivation.steps import at_most, ready

if TYPE_CHECKING:
    from proofcheck.provers.derivation.prover import Prover


def by_overlap(prover: "Prover", scope: Scope, goal: Term, depth: int) -> Step | None:
    """exp(-KL) is at most 2 (1 - TV): the Bretagnolle-Huber inequality, less the square of 1 - TV."""
    table = coefficients(gap_of(scope, goal), lambda atom: atom.op in ("exp", "holds"))
    weights = [weight for part, weight in table.items() if any(atom.op == "exp" for atom, _ in part)]
    for total in subterms(goal) if len(weights) == 1 else ():
        if total.op == "sum" and not total.loose and (masses := divergence_parts(total.args[1])):
            fact = lemma(prover, scope, "bretagnolle-huber", S=total.args[0], P=masses[0], Q=masses[1])
            overlap = ready(Evident(at_most(ZERO, square(sub(ONE, fact.claim.args[0].args[0])))))
            weight = neg(as_term(weights[0]))
            return reduced(prover, scope, goal, [(weight, fact), (weight, overlap)], depth - 1)
    return None


def binary_pinsker(prover: "Prover", scope: Scope, goal: Term, depth: int) -> Step | None:
    """p log(p/q) + (1 - p) log((1 - p)/(1 - q)) is at least 2 (p - q)^2."""
    for groups in groupings(gap_of(scope, goal)):
        signs = [direction(prover, scope, weight) for _, weight in groups] if len(groups) == 2 else [0]
        if all(signs):
            pairs = [
                (as_logarithm(scaled(sign, logs)), scaled(sign, weight))
                for sign, (logs, weight) in zip(signs, groups, strict=True)
            ]
            weights = [as_term(scaled(power, weight)) for (power, _), weight in pairs]
            total = as_term(scope.normal(add(*weights)))
            p = as_term(scope.normal(div(weights[0], total)))
            q = as_term(scope.normal(div(p, pairs[0][0][1])))
            laws = {
                name: make("if", make("eq", bound(0), ONE), x, sub(ONE, x))
                for name, x in (("P", p), ("Q", q))
            }
            if scope.holds(make("eq", mul(pairs[1][0][1], sub(ONE, q)), sub(ONE, p))):
                return reduced(
                    prover, scope, goal, [(total, lemma(prover, scope, "pinsker", S=BIT, **laws))], depth - 1
                )
    return None
