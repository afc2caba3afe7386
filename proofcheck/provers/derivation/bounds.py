"""Bounds on a term, from a lemma applied to a part of it: under sums, means and monotone functions."""

from collections.abc import Iterator
from functools import partial

from proofcheck.core.terms import HALF, MINUS_ONE, ONE, Term, add, make, mul
from proofcheck.kernel.derivation.formulas import negation, nonzero
from proofcheck.kernel.derivation.rules import Cases, Evident, Have, Step
from proofcheck.kernel.derivation.scope import Scope
from proofcheck.provers.derivation import convexity, divergences, matrices, tails
from proofcheck.provers.derivation.citations import lemma
from proofcheck.provers.derivation.inequalities import Site, one_term
from proofcheck.provers.derivation.prover import Prover
from proofcheck.provers.derivation.shapes import TWO, factors, is_conditioned, is_information, product, series
from proofcheck.provers.derivation.steps import Fact, added_up, at_most, derived, follows, scaled_up

MAX_NESTING = 2  # sums under which a lemma is applied
_RULES = (
    convexity.jensen_inside,
    convexity.jensen_outside,
    convexity.cauchy_schwarz,
    divergences.divergence,
    divergences.self_weighted,
    divergences.variation,
    divergences.entropy,
    tails.moment,
    matrices.rank,
    one_term,
)


def lemma_bounds(site: Site) -> Iterator[Fact]:
    """Inequalities with the term itself as one side."""
    return (fact for rule in _RULES for fact in rule(site))


def bounds(site: Site, is_above: bool, nesting: int = MAX_NESTING) -> Iterator[Fact]:
    """Facts `term <= bound` if the bound is to be above, and else `bound <= term`."""
    term = site.term
    site.scope.work.spend(3)
    yield from (fact for fact in lemma_bounds(site) if fact.claim.args[not is_above] is term)
    if term.op == "add" and not is_information(term):
        for i, part in enumerate(term.args):
            for fact in bounds(site._replace(term=part), is_above, nesting):
                other = add(*term.args[:i], fact.claim.args[is_above], *term.args[i + 1 :])
                yield scaled_up(site.scope, _claim(term, other, is_above), fact)
    elif term.op in ("mul", "div"):
        yield from _in_product(site, is_above, nesting)
    elif term.op in ("log", "exp", "pow"):
        yield from _in_function(site, is_above, nesting)
    elif nesting and (terms := series(site.scope, term)):
        inner = site.scope.fixing(terms.variable).assuming(terms.guard)
        for fact in bounds(site._replace(scope=inner, term=terms.body), is_above, nesting - 1):
            weighted = at_most(*[product([terms.weight, side]) for side in fact.claim.args])
            total = added_up(terms.variable, terms.guard, scaled_up(inner, weighted, fact, terms.weight))
            yield scaled_up(site.scope, _claim(term, terms.of(fact.claim.args[is_above]), is_above), total)


def _claim(term: Term, other: Term, is_above: bool) -> Term:
    return at_most(term, other) if is_above else at_most(other, term)


def _in_product(site: Site, is_above: bool, nesting: int) -> Iterator[Fact]:
    parts = factors(site.term)
    for i, part in enumerate(parts):
        if part.op in ("num", "name", "free", "mass"):
            continue
        rest = product(parts[:i] + parts[i + 1 :])
        is_positive = site.is_nonnegative(rest)
        weight = rest if is_positive else mul(MINUS_ONE, rest)
        if is_positive or site.is_nonnegative(weight):
            zeros = chances_in(site.scope, factors(rest), part)
            inner = site.scope.assuming(*map(nonzero, zeros))
            for fact in bounds(site._replace(scope=inner, term=part), is_above == is_positive, nesting):
                other = product([*parts[:i], fact.claim.args[is_above == is_positive], *parts[i + 1 :]])
                claim = _claim(site.term, other, is_above)
                yield derived(
                    claim,
                    scaled_up(inner, claim, fact, weight),
                    partial(unless_zero, site.scope, zeros),
                )


def chances_in(scope: Scope, weights: list[Term], rest: Term) -> list[Term]:
    """A lemma about a conditional law needs the event to have a chance, which a weight beside it often is."""
    chances = [x for x in weights if x.op == "mean"] if is_conditioned(rest) else []
    return [x for x in chances if not scope.holds(nonzero(x))]


def unless_zero(scope: Scope, zeros: list[Term], step: Step) -> Step | None:
    """A claim that is evident if one of these is zero, from a step that assumes that none is."""
    for zero in reversed(zeros):
        if not scope.assuming(negation(nonzero(zero))).holds(step.claim):
            return None
        step = Cases(step.claim, negation(nonzero(zero)), Evident(step.claim), step)
    return step


def _in_function(site: Site, is_above: bool, nesting: int) -> Iterator[Fact]:
    term = site.term
    if term.op != "pow" or term.args[1] in (HALF, TWO, MINUS_ONE):
        grows = term.args[-1] is not MINUS_ONE
        for fact in bounds(site._replace(term=term.args[0]), is_above == grows, nesting):
            other = make(term.op, fact.claim.args[is_above == grows], *term.args[1:])
            claim = _claim(term, other, is_above)
            yield derived(claim, fact, partial(monotone, site.prover, site.scope, claim))


def monotone(prover: Prover, scope: Scope, claim: Term, inner: Step) -> Step | None:
    """f(x) <= f(y), from a step that compares x and y."""
    function = claim.args[0]
    names = {HALF: "root", TWO: "square", MINUS_ONE: "reciprocal"}
    name = names[function.args[1]] if function.op == "pow" else function.op
    x, y = inner.claim.args
    step = lemma(prover, scope.noting(inner.claim), f"{name}-monotone", x=x, y=y).prove()
    step = step and follows(scope, claim, (ONE, step))
    return step and Have(claim, (inner,), step, quietly=True)
