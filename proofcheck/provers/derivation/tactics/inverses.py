"""Undoing a logarithm, an exponential or a root by applying its inverse to both sides."""

from proofcheck.core.quantities import square
from proofcheck.core.terms import ONE, Term, add, div, make, mul, neg, subterms
from proofcheck.kernel.derivation.formulas import marks
from proofcheck.kernel.derivation.polynomials import UNIT, Poly, as_term, in_order, minus, scaled
from proofcheck.kernel.derivation.rules import Step
from proofcheck.kernel.derivation.scope import Scope
from proofcheck.provers.derivation.citations import lemma
from proofcheck.provers.derivation.gaps import coefficients, direction, gap_of, reduced, relation_of
from proofcheck.provers.derivation.logarithms import as_logarithm, exponent, groupings
from proofcheck.provers.derivation.monotone import from_squares
from proofcheck.provers.derivation.prover import Prover
from proofcheck.provers.derivation.shapes import contains, factors
from proofcheck.provers.derivation.steps import after, at_most, first, follows, ready


def invert(prover: Prover, scope: Scope, goal: Term, depth: int) -> Step | None:
    if goal.op != "le":
        return None
    gap = gap_of(scope, goal)
    return first(way(prover, scope, goal, gap, depth) for way in (_exponentiated, _logarithmic, _squared))


def _exponentiated(prover: Prover, scope: Scope, goal: Term, gap: Poly, depth: int) -> Step | None:
    """w log(u) + r >= 0, from u >= exp(-r/w)."""
    match next(groupings(gap), None):
        case [(logs, weight)] if sign := direction(prover, scope, weight, strictly=True):
            power, product = as_logarithm(scaled(sign, logs))
            assumed = [fact.claim for fact in prover.hypotheses(scope, goal)]
            if not any(contains(term, "exp", "argmin", "argmax") for term in (product, *assumed)):
                return None
            factor = as_term(scaled(sign * power, weight))
            bound = make("exp", div(as_term(minus(scope.theory.times(logs, weight), gap)), factor))
            # With the denominators on the other side, sums stay in the open.
            powers = [factor.args for factor in factors(product)]
            below = mul(*[make("pow", x, neg(n)) for x, n in powers if n.value < 0])
            sides = (as_term(scope.normal(mul(side, below))) for side in (bound, product))
            return _monotone(prover, scope, goal, depth, "log-monotone", at_most(*sides), factor)
    return None


def _logarithmic(prover: Prover, scope: Scope, goal: Term, gap: Poly, depth: int) -> Step | None:
    """A exp(a) >= B exp(b), from log(A) + a >= log(B) + b."""
    table = coefficients(gap, lambda atom: atom.op == "exp" and bool(marks(atom)))
    inside = subterms(*map(as_term, table.values()))
    if len(table) != 2 or any(part.op == "exp" and marks(part) for part in inside):
        return None
    signs = {direction(prover, scope, weight, strictly=True): part for part, weight in table.items()}
    if signs.keys() != {1, -1}:
        return None
    sides = (
        add(make("log", as_term(scaled(sign, table[signs[sign]]))), exponent(signs[sign])) for sign in (-1, 1)
    )
    return _monotone(prover, scope, goal, depth, "exp-monotone", at_most(*sides), ONE)


def _squared(prover: Prover, scope: Scope, goal: Term, gap: Poly, depth: int) -> Step | None:
    """B >= w sqrt(s), from B^2 >= w^2 s, where a sum is under the root."""
    roots = {
        part: c
        for part, c in gap.items()
        if any(n.denominator == 2 and a.op in ("sum", "add") for a, n in in_order(part))
    }
    if len(roots) != 1 or max(roots.values()) > 0 or UNIT in roots:
        return None
    lower, upper = as_term(scaled(-1, roots)), as_term(minus(gap, roots))
    squares = at_most(mul(lower, lower), mul(upper, upper))
    if not (step := prover.prove(scope, relation_of(gap_of(scope, squares)), depth - 1)):
        return None
    step = follows(scope, at_most(square(lower), square(upper)), (ONE, step))
    step = step and from_squares(prover, scope, at_most(lower, upper), step)
    return step and follows(scope, goal, (ONE, step))


def _monotone(
    prover: Prover, scope: Scope, goal: Term, depth: int, name: str, inner: Term, weight: Term
) -> Step | None:
    """The goal as a multiple of what an increasing function makes of an inner inequality."""
    if not (step := prover.prove(scope, inner, depth - 1)):
        return None
    known = scope.noting(inner)
    outer = lemma(prover, known, name, x=inner.args[0], y=inner.args[1]).prove()
    return after(step, outer and reduced(prover, known, goal, [(weight, ready(outer))], 0))
