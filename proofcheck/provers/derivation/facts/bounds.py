"""Bounds on a term, from a lemma applied to a part of it: under sums, means and monotone functions."""

from collections.abc import Iterator
from functools import partial

from proofcheck.core.terms import MINUS_ONE, Term, add, make, mul
from proofcheck.kernel.derivation.formulas import nonzero
from proofcheck.provers.derivation.facts import convexity, divergences, matrices, order, tails
from proofcheck.provers.derivation.facts.site import Site, bound_in, bounding
from proofcheck.provers.derivation.monotone import chances_in, grows, monotone, monotone_name, unless_zero
from proofcheck.provers.derivation.shapes import each_and_rest, factors, is_information, product, series
from proofcheck.provers.derivation.steps import Fact, derived, scaled_up

MAX_NESTING = 2  # sums under which a lemma is applied
# A rule takes a site, and yields the instances of lemmas that have its term as one side.
_RULES = (
    convexity.jensen_inside,
    convexity.jensen_outside,
    divergences.divergence,
    divergences.self_weighted,
    divergences.test_functions,
    divergences.entropy,
    tails.moment,
    matrices.rank,
    order.one_term,
)


def lemma_bounds(site: Site) -> Iterator[Fact]:
    """Inequalities with the term itself as one side."""
    return (fact for rule in _RULES for fact in rule(site))


def bounds(site: Site, is_above: bool, nesting: int = MAX_NESTING) -> Iterator[tuple[Term, Fact]]:
    """Each bound, with the fact that it is one."""
    term = site.term
    site.scope.work.spend(3)
    yield from ((other, fact) for fact in lemma_bounds(site) if (other := bound_in(fact, term, is_above)))
    if term.op == "add" and not is_information(term):
        yield from _in_summand(site, is_above, nesting)
    elif term.op in ("mul", "div"):
        yield from _in_factor(site, is_above, nesting)
    elif monotone_name(term):
        yield from _in_function(site, is_above, nesting)
    elif nesting:
        yield from _in_series(site, is_above, nesting - 1)


def _in_summand(site: Site, is_above: bool, nesting: int) -> Iterator[tuple[Term, Fact]]:
    parts = site.term.args
    for i, part in enumerate(parts):
        for inner, fact in bounds(site.at(part), is_above, nesting):
            other = add(*parts[:i], inner, *parts[i + 1 :])
            yield other, scaled_up(site.scope, bounding(site.term, other, is_above), fact)


def _in_series(site: Site, is_above: bool, nesting: int) -> Iterator[tuple[Term, Fact]]:
    if terms := series(site.scope, site.term):
        scope = site.scope.fixing(terms.variable).assuming(terms.guard)
        for inner, fact in bounds(site.at(terms.body, scope), is_above, nesting):
            other, total = terms.of(inner), terms.added_up(scope, fact)
            yield other, scaled_up(site.scope, bounding(site.term, other, is_above), total)


def _in_factor(site: Site, is_above: bool, nesting: int) -> Iterator[tuple[Term, Fact]]:
    parts = factors(site.term)
    for i, (part, rest) in enumerate(each_and_rest(parts)):
        if part.op in ("num", "name", "free", "mass"):
            continue
        is_positive = site.is_nonnegative(rest)
        weight = rest if is_positive else mul(MINUS_ONE, rest)
        if is_positive or site.is_nonnegative(weight):
            zeros = chances_in(site.scope, factors(rest), part)
            scope = site.scope.assuming(*map(nonzero, zeros))
            for inner, fact in bounds(site.at(part, scope), is_above == is_positive, nesting):
                other = product([*parts[:i], inner, *parts[i + 1 :]])
                claim = bounding(site.term, other, is_above)
                weighted = scaled_up(scope, claim, fact, weight)
                yield other, derived(claim, weighted, partial(unless_zero, site.scope, zeros))


def _in_function(site: Site, is_above: bool, nesting: int) -> Iterator[tuple[Term, Fact]]:
    term = site.term
    for inner, fact in bounds(site.at(term.args[0]), is_above == grows(term), nesting):
        other = make(term.op, inner, *term.args[1:])
        claim = bounding(term, other, is_above)
        yield other, derived(claim, fact, partial(monotone, site.prover, site.scope, claim))
