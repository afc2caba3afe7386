"""A sum replaced by a simpler one that bounds it, so that a closed form or a lemma may apply."""

from collections.abc import Iterator
from functools import partial
from operator import is_

from proofcheck.core.terms import ONE, TRUE, ZERO, Term, make, mul
from proofcheck.kernel.derivation import domains
from proofcheck.kernel.derivation.formulas import marks, opened
from proofcheck.kernel.derivation.polynomials import (
    as_term,
    atoms,
    divided,
    grade,
    in_order,
    minus,
    monomial_term,
)
from proofcheck.kernel.derivation.rules import Have, Step
from proofcheck.kernel.derivation.scope import Scope
from proofcheck.provers.derivation.citations import lemma
from proofcheck.provers.derivation.facts.summing import with_unsigned
from proofcheck.provers.derivation.gaps import cancelling, gap_of, ratio, reduced, relation_of
from proofcheck.provers.derivation.prover import Prover
from proofcheck.provers.derivation.shapes import closed_parts, is_series, product
from proofcheck.provers.derivation.steps import Fact, added_up, at_most, first, follows, generally, scaled_up

MAX_REPLACEMENTS = 3  # tried on one goal; each starts a search of its own


def uniform_bounds(prover: Prover, scope: Scope, goal: Term, depth: int) -> Step | None:
    """Be rid of a sum, by a hypothesis that bounds a factor of all its terms at once."""
    if not any(
        each.op in ("prod", "implies")
        for each in (*scope.hypotheses, *scope.noted)
        if each not in prover.world.declared.hypotheses
    ):
        return None
    gap = gap_of(scope, goal)
    totals = [atom for atom in atoms(gap) if is_series(atom) and atom.args[1] is not ONE]
    for total in totals[:MAX_REPLACEMENTS]:
        for fact in _assumed(prover, scope, total):
            theirs = gap_of(scope, fact.claim)
            weight = ratio(scope, gap, theirs, partial(is_, total))
            is_simpler = all(x in totals or not is_series(x) or x.args[1] is ONE for x in atoms(theirs))
            if weight and is_simpler and scope.holds(at_most(ZERO, weight)):
                rest = minus(gap, scope.theory.times(scope.normal(weight), theirs))
                if not set(totals) <= set(atoms(rest)):
                    return reduced(prover, scope, goal, [(weight, fact)], depth)
    return None


def _assumed(prover: Prover, scope: Scope, total: Term) -> Iterator[Fact]:
    """The hypotheses on a factor of a sum's terms, weighted by the other factors and added up."""
    index = scope.fresh(total.args[0], total)
    inner, term = scope.fixing(index), opened(total.args[1], index)
    facts = [
        fact
        for fact in prover.hypotheses(inner, term)
        if fact.claim.op == "le" and index in marks(fact.claim)
    ]
    for fact in with_unsigned(inner, facts):
        for part in inner.normal(term):
            for own in sorted(gap_of(inner, fact.claim), key=grade):
                weight = monomial_term(part - own)
                if own <= part and index in marks(monomial_term(own)) and inner.holds(at_most(ZERO, weight)):
                    weighted = at_most(*[product([weight, side]) for side in fact.claim.args])
                    yield added_up(index, TRUE, scaled_up(inner, weighted, fact, weight))


def simpler_terms(prover: Prover, scope: Scope, goal: Term, depth: int) -> Step | None:
    """Over ranges only: elsewhere, comparing the two sides term by term does the same."""
    totals = [atom for atom in atoms(gap_of(scope, goal)) if atom.op == "sum" and atom.args[0].op == "range"]
    facts = [(total, fact) for total in totals for fact in _bounds(prover, scope, total)][:MAX_REPLACEMENTS]
    return first(
        cancelling(prover, scope, goal, fact, partial(is_, total), depth - 1) for total, fact in facts
    )


def _bounds(prover: Prover, scope: Scope, total: Term) -> Iterator[Fact]:
    """What is assumed of each term, and then the bounds that a factor is declared with."""
    yield from _assumed(prover, scope, total)
    index = scope.fresh(total.args[0], total)
    inner, term = scope.fixing(index), opened(total.args[1], index)
    for part in inner.normal(term):
        for atom, power in in_order(part) if len(part) > 1 else ():
            if power == 1 and atom.op == "name" and (home := inner.home(atom)):
                for limit in reversed(domains.limits(atom, home)):
                    claim = at_most(
                        *[mul(as_term({divided(part, [(atom, 1)]): 1}), side) for side in limit.args]
                    )
                    yield added_up(index, TRUE, prover.hoping(inner, claim))


def products_as_sums(prover: Prover, scope: Scope, goal: Term, depth: int) -> Step | None:
    """A product of positive terms is the exponential of a sum. If they are only not negative, know that."""
    for whole in closed_parts(as_term(gap_of(scope, goal)), "prod"):
        body, index = whole.args[1], scope.fresh(whole.args[0], goal)
        for op in "lt", "le":
            sign = generally(index, prover.hoping(scope.fixing(index), make(op, ZERO, opened(body, index))))
            if (op == "lt" or not scope.holds(sign.claim)) and (shown := sign.prove()):
                return _with_sign(prover, scope, goal, whole, shown, depth)
    return None


def _with_sign(prover: Prover, scope: Scope, goal: Term, whole: Term, sign: Step, depth: int) -> Step | None:
    inner = scope.assuming(sign.claim)
    if sign.claim.args[1].op == "le":
        step = prover.prove(inner, goal, depth)
    elif equation := lemma(prover, inner, "product-as-sum", S=whole.args[0], x=whole.args[1]).prove():
        step = prover.prove(
            inner.assuming(equation.claim),
            relation_of(gap_of(inner.assuming(equation.claim), goal), goal.op),
            depth - 1,
        )
        step = step and follows(inner.assuming(equation.claim), goal, (ONE, step))
        step = step and Have(goal, (equation,), step)
    else:
        return None
    return step and Have(goal, (sign,), step)
