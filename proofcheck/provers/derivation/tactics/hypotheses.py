"""Bringing a hypothesis into a shape in which other tactics can use it."""

from functools import partial
from typing import NamedTuple

from proofcheck.core.terms import ONE, ZERO, Term, add, div, make, mul, neg, subterms
from proofcheck.kernel.derivation.formulas import length, order
from proofcheck.kernel.derivation.polynomials import Poly, as_term, monomial_term
from proofcheck.kernel.derivation.rules import Step
from proofcheck.kernel.derivation.scope import Scope
from proofcheck.provers.derivation.arithmetic import LIGHT_EFFORT, arithmetic
from proofcheck.provers.derivation.gaps import gap_of
from proofcheck.provers.derivation.monotone import monotone
from proofcheck.provers.derivation.prover import SHORT, Prover
from proofcheck.provers.derivation.shapes import closed_parts, contains, has_binder, product
from proofcheck.provers.derivation.steps import Fact, at_most, concluded, derived, first, ready

MAX_TRADES = 3  # tried on one goal; each starts a search of its own


class _Bounded(NamedTuple):
    """A fact that says `total <= bound`, where only the total has sums in it."""

    total: Term
    bound: Term
    fact: Fact


def traded(prover: Prover, scope: Scope, goal: Term, depth: int) -> Step | None:
    """Given `S <= B`, where the goal has a multiple of B to spare, prove it with the sum S for B."""
    gap = gap_of(scope, goal)
    assumed = [each for fact in prover.hypotheses(scope, goal) if (each := _bounded(scope, gap, fact))]
    trades = [[(ONE, each) for each in assumed]] if len(assumed) > 1 else []
    trades += [[(weight, each)] for each in assumed for weight in _weights(scope, gap, each.bound)]
    return first(_by_trade(prover, scope, goal, trade, depth - 1) for trade in trades[:MAX_TRADES])


def _bounded(scope: Scope, gap: Poly, fact: Fact) -> _Bounded | None:
    """Unless the gap has all of its sums already."""
    if fact.claim.op not in ("le", "lt") or length(fact.claim) > SHORT:
        return None
    lower, upper = fact.claim.args
    if has_binder(lower) == has_binder(upper):
        return None
    total, bound = (lower, upper) if has_binder(lower) else (neg(upper), neg(lower))
    is_new = not set(closed_parts(as_term(scope.normal(total)), "sum")) <= set(subterms(as_term(gap)))
    return _Bounded(total, bound, fact) if is_new else None


def _weights(scope: Scope, gap: Poly, bound: Term) -> list[Term]:
    """The multiples of a bound that cancel a monomial of the gap, the plainest first."""
    weights = [
        as_term(scope.normal(div(monomial_term(ours, a), monomial_term(theirs, b))))
        for ours, a in gap.items()
        for theirs, b in scope.normal(bound).items()
        if a * b > 0
    ]
    plain = [weight for weight in weights if scope.holds(at_most(ZERO, weight))]
    return sorted(plain, key=lambda weight: (length(weight), order(weight)))


def _by_trade(
    prover: Prover, scope: Scope, goal: Term, trade: list[tuple[Term, _Bounded]], depth: int
) -> Step | None:
    """The sums stay as they are written, since that is how lemmas know them."""
    lower, upper = goal.args
    spared = add(upper, *[neg(mul(weight, each.bound)) for weight, each in trade])
    spared = spared if has_binder(upper) else as_term(scope.normal(spared))
    rest = make(goal.op, lower, add(spared, *[product([weight, each.total]) for weight, each in trade]))
    step = prover.prove(scope, rest, depth)
    return step and concluded(scope, goal, [(ONE, ready(step)), *[(w, each.fact) for w, each in trade]])


def logarithms(prover: Prover, scope: Scope, goal: Term, depth: int) -> Step | None:
    """Of both sides of the hypotheses, for a goal that has logarithms."""
    if not contains(goal, "log"):
        return None
    known, facts = prover.hypotheses(scope, goal), []
    for fact in known:
        if fact.claim.op == "le" and scope.holds(make("lt", ZERO, fact.claim.args[0])):
            claim = at_most(*[make("log", side) for side in fact.claim.args])
            facts.append(derived(claim, fact, partial(monotone, prover, scope, claim)))
    return arithmetic(scope, goal, [*known, *facts], LIGHT_EFFORT) if facts else None
