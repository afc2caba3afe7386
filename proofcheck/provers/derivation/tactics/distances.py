"""Lower bounds on a divergence that leave a goal about total variation."""

from proofcheck.core.quantities import BIT, sqrt, square
from proofcheck.core.terms import HALF, ONE, ZERO, Term, add, bound, div, make, mul, neg, sub
from proofcheck.kernel.derivation.polynomials import Poly, as_term, scaled
from proofcheck.kernel.derivation.rules import Evident, Step
from proofcheck.kernel.derivation.scope import Scope
from proofcheck.provers.derivation.citations import lemma
from proofcheck.provers.derivation.gaps import cancelling, coefficients, direction, gap_of, has_roots, reduced
from proofcheck.provers.derivation.logarithms import as_logarithm, groupings
from proofcheck.provers.derivation.prover import Prover
from proofcheck.provers.derivation.shapes import closed_parts, divergence_parts, variation
from proofcheck.provers.derivation.steps import at_most, ready


def through_variation(prover: Prover, scope: Scope, goal: Term, depth: int) -> Step | None:
    """TV is at most sqrt(KL/2); and exp(-KL) at most 2 (1 - TV), which is Bretagnolle-Huber less a square."""
    sums = closed_parts(goal, "sum")
    divergences = [(total, masses) for total in sums if (masses := divergence_parts(total.args[1]))]
    if len(divergences) != 1:
        return None
    [(divergence, (p, q))], gap = divergences, gap_of(scope, goal)
    distance = variation(divergence.args[0], p, q)
    table = coefficients(gap, lambda atom: atom.op in ("exp", "holds"))
    weights = [
        neg(as_term(weight)) for part, weight in table.items() if any(atom.op == "exp" for atom, _ in part)
    ]
    if len(weights) == 1:
        fact = lemma(prover, scope, "bretagnolle-huber", S=divergence.args[0], P=p, Q=q)
        overlap = ready(Evident(at_most(ZERO, square(sub(ONE, distance)))))
        return reduced(prover, scope, goal, [(weights[0], fact), (weights[0], overlap)], depth - 1)
    if has_roots(gap):
        fact = lemma(prover, scope, "square-reflects", x=distance, y=sqrt(mul(HALF, divergence)))
        return cancelling(prover, scope, goal, fact, lambda atom: atom.op in ("add", "abs"), depth - 1)
    return None


def binary_pinsker(prover: Prover, scope: Scope, goal: Term, depth: int) -> Step | None:
    """p log(p/q) + (1 - p) log((1 - p)/(1 - q)) is at least 2 (p - q)^2."""
    for groups in groupings(gap_of(scope, goal)):
        if len(groups) != 2:
            continue
        match [_weighted_logarithm(prover, scope, *group) for group in groups]:
            case [(heads, ratio), (tails, other_ratio)]:
                total = as_term(scope.normal(add(heads, tails)))
                p = as_term(scope.normal(div(heads, total)))
                q = as_term(scope.normal(div(p, ratio)))
                if scope.holds(make("eq", mul(other_ratio, sub(ONE, q)), sub(ONE, p))):
                    fact = lemma(prover, scope, "pinsker", S=BIT, P=_coin(p), Q=_coin(q))
                    return reduced(prover, scope, goal, [(total, fact)], depth - 1)
    return None


def _coin(p: Term) -> Term:
    """The mass of the bound outcome."""
    return make("if", make("eq", bound(0), ONE), p, sub(ONE, p))


def _weighted_logarithm(prover: Prover, scope: Scope, logs: Poly, weight: Poly) -> tuple[Term, Term] | None:
    """A weight w that is not negative, and a product u, where the group is w log(u)."""
    if not (sign := direction(prover, scope, weight)):
        return None
    power, inside = as_logarithm(scaled(sign, logs))
    return as_term(scaled(sign * power, weight)), inside
