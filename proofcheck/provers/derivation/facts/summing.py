"""What is known of each term of a goal's sums, added up with their weights."""

from collections.abc import Iterator
from functools import partial
from itertools import combinations

from proofcheck.core.quantities import square
from proofcheck.core.terms import ONE, TRUE, ZERO, Term, add, instantiate, mul, neg, sub, subterms
from proofcheck.kernel.derivation.formulas import OUTCOMES, marks, mass, opened
from proofcheck.kernel.derivation.scope import Scope
from proofcheck.provers.derivation.arithmetic import below_its_size
from proofcheck.provers.derivation.facts.order import optimal
from proofcheck.provers.derivation.facts.site import Site
from proofcheck.provers.derivation.shapes import (
    Series,
    at_outcome,
    closed_parts,
    extent,
    factors,
    has_binder,
    product,
    series,
    units,
)
from proofcheck.provers.derivation.steps import Fact, added_up, at_most, concluded, scaled_up


def summed_facts(site: Site) -> Iterator[Fact]:
    scope = site.scope
    found = [terms for unit in units(site.goal) if (terms := series(scope, unit))]
    for domain in dict.fromkeys(terms.domain for terms in found):
        index = scope.fresh(domain, site.goal)
        alike = [terms for unit in units(site.goal) if (terms := series(scope, unit, index))]
        inner, bodies = scope.fixing(index), add(*[mul(terms.guard, terms.body) for terms in alike])
        bodies = add(bodies, site.goal, *_laws(inner, bodies))
        here = Site(site.prover, inner, bodies, bodies)
        facts = [
            *site.prover.hypotheses(inner, bodies),
            *optimal(here),
            *map(here.hoping, _plain_truths(here, index)),
        ]
        for fact in with_unsigned(inner, facts):
            if index in marks(fact.claim) and fact.claim.op in ("le", "lt", "eq"):
                yield from _weighted(inner, fact, index, _weights(site, alike))


def with_unsigned(scope: Scope, facts: list[Fact]) -> list[Fact]:
    return [*facts, *[each for fact in facts for each in _unsigned(scope, fact)]]


def _unsigned(scope: Scope, fact: Fact) -> Iterator[Fact]:
    """x <= y and -x <= y, from |x| <= y."""
    match fact.claim:
        case Term("le", (Term("abs", (x,)) as size, upper)):
            for side in x, neg(x):
                links = [(ONE, fact), (ONE, below_its_size(scope, side, size))]
                claim = at_most(side, upper)
                yield Fact(claim, partial(concluded, scope, claim, links))


def _weighted(scope: Scope, fact: Fact, index: Term, weights: list[Term]) -> Iterator[Fact]:
    for weight in weights:
        lower, upper = (product([weight, side]) for side in fact.claim.args)
        yield added_up(index, TRUE, scaled_up(scope, at_most(lower, upper), fact, weight))
        if fact.claim.op == "eq":
            yield added_up(index, TRUE, scaled_up(scope, at_most(upper, lower), fact, neg(weight)))


def _laws(scope: Scope, term: Term) -> list[Term]:
    """Of the draws in a term, since their masses take their place."""
    reads = filter(scope.world.is_random, closed_parts(term, "name"))
    return [
        instantiate(law, *read.args) for read in reads if (law := scope.world.families[read.value.name].law)
    ]


def _weights(site: Site, alike: list[Series]) -> list[Term]:
    found = [terms.measure for terms in alike]
    for terms in alike:
        parts = [part for part in factors(terms.body) if part.op == "name" and terms.variable in marks(part)]
        found += [mul(terms.measure, part) for part in parts if site.is_nonnegative(part, terms.variable)][:2]
    return list(dict.fromkeys(found))


def _is_simple(mean: Term) -> bool:
    """Whether it is a conditional mean of a term that holds no other."""
    event, body = mean.args[0].args
    return event is not OUTCOMES and not has_binder(body)


def _plain_truths(site: Site, index: Term) -> Iterator[Term]:
    """What holds of each term for no deep reason: bounds, what an indicator says, and squares."""
    varying = [part for part in subterms(site.goal) if index in marks(part) and not part.loose]
    for part in varying:
        if part.op == "name" and (ends := extent(site.scope, part)):
            yield at_most(ZERO, mul(sub(part, ends[0]), sub(ends[1], part)))
            yield at_most(part, ends[1])
        elif part.op in ("le", "lt"):
            gap = sub(*part.args[::-1])
            yield at_most(ZERO, mul(part, gap))
            yield at_most(mul(sub(ONE, part), gap), ZERO)
            for level, x, is_below in (*part.args, sub(ONE, part)), (*part.args[::-1], part):
                if index not in marks(level) and level is not ZERO and site.is_nonnegative(level):
                    yield at_most(mul(is_below, x), level)
    means = [*[part for part in varying if part.op == "mean"], *at_outcome(site.goal, index, "mean")]
    means = [part for part in dict.fromkeys(means) if index.args[0] is OUTCOMES and _is_simple(part)]
    average = Series(index, TRUE, mass(index), ONE, OUTCOMES).of
    for part in means:
        yield at_most(ZERO, square(sub(part, average(part))))
    for first, second in combinations(means, 2):
        if (body := first.args[0].args[1]) is second.args[0].args[1]:
            yield at_most(ZERO, square(sub(first, second)))
            yield at_most(ZERO, square(add(opened(body, index), average(first), neg(first), neg(second))))
