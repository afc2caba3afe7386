"""Lower bounds on a divergence that leave a goal about total variation."""

from proofcheck.core.quantities import BIT
from proofcheck.core.terms import HALF, ONE, ZERO, Term, add, bound, div, make, mul, neg, sub, subterms
from proofcheck.kernel.derivation.polynomials import as_term, scaled
from proofcheck.kernel.derivation.rules import Evident, Step
from proofcheck.kernel.derivation.scope import Scope
from proofcheck.provers.analysis.gaps import cancelling, coefficients, direction, gap_of, reduced
from proofcheck.provers.analysis.tangents import as_logarithm, groupings
from proofcheck.provers.derivation.citations import lemma
from proofcheck.provers.derivation.inequalities import divergence_parts
from proofcheck.provers.derivation.prover import Prover
from proofcheck.provers.derivation.shapes import root, square
from proofcheck.provers.derivation.steps import at_most, ready


def through_variation(prover: Prover, scope: Scope, goal: Term, depth: int) -> Step | None:
    """TV is at most sqrt(KL/2); and exp(-KL) at most 2 (1 - TV), which is Bretagnolle-Huber less a square."""
    sums = (part for part in subterms(goal) if part.op == "sum" and not part.loose)
    divergences = [(total, masses) for total in sums if (masses := divergence_parts(total.args[1]))]
    if len(divergences) != 1:
        return None
    [(divergence, (p, q))], gap = divergences, gap_of(scope, goal)
    distance = mul(HALF, make("sum", divergence.args[0], make("abs", sub(p, q))))
    table = coefficients(gap, lambda atom: atom.op in ("exp", "holds"))
    weights = [
        neg(as_term(weight)) for part, weight in table.items() if any(atom.op == "exp" for atom, _ in part)
    ]
    if len(weights) == 1:
        fact = lemma(prover, scope, "bretagnolle-huber", S=divergence.args[0], P=p, Q=q)
        overlap = ready(Evident(at_most(ZERO, square(sub(ONE, distance)))))
        return reduced(prover, scope, goal, [(weights[0], fact), (weights[0], overlap)], depth - 1)
    if any(power.denominator > 1 for part in gap for _, power in part):
        fact = lemma(prover, scope, "square-reflects", x=distance, y=root(mul(HALF, divergence)))
        return cancelling(prover, scope, goal, fact, lambda atom: atom.op in ("add", "abs"), depth - 1)
    return None


def binary_pinsker(prover: Prover, scope: Scope, goal: Term, depth: int) -> Step | None:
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
            if scope.holds(make("eq", mul(pairs[1][0][1], sub(ONE, q)), sub(ONE, p))):
                return reduced(
                    prover,
                    scope,
                    goal,
                    [(total, lemma(prover, scope, "pinsker", S=BIT, P=_coin(p), Q=_coin(q)))],
                    depth - 1,
                )
    return None


def _coin(p: Term) -> Term:
    """The mass of the bound outcome."""
    return make("if", make("eq", bound(0), ONE), p, sub(ONE, p))
