"""The facts that may bear on an inequality: lemmas at its parts, and sums of what holds of each term."""

from collections.abc import Iterator
from itertools import combinations, islice

from proofcheck.core.terms import ONE, ZERO, Term, add, make, mul, neg, sub, subterms
from proofcheck.kernel.derivation import library, signs
from proofcheck.kernel.derivation.formulas import (
    OUTCOMES,
    marks,
    opened,
)
from proofcheck.kernel.derivation.polynomials import as_term
from proofcheck.kernel.derivation.rules import Step
from proofcheck.kernel.derivation.scope import Scope
from proofcheck.provers.derivation.bounds import bounds
from proofcheck.provers.derivation.citations import by_lemma, lemma, matched
from proofcheck.provers.derivation.entropies import information_facts
from proofcheck.provers.derivation.inequalities import Site, divergence_parts, lemma_bounds, paired
from proofcheck.provers.derivation.prover import Prover
from proofcheck.provers.derivation.shapes import (
    Series,
    extent,
    factors,
    is_information,
    is_series,
    product,
    series,
    square,
    units,
)
from proofcheck.provers.derivation.steps import Fact, added_up, at_most, ready, scaled_up

MAX_BOUNDS = 16  # on the two sides of one goal, in each round
# Lemmas that are applied where a side of theirs is seen, by an operator that the goal must then hold.
BY_SIGHT = {"trace-rank": "rank", "total-variation": "sup", "cantelli": "le", "hoeffding": "le"}


def cited_facts(prover: Prover, scope: Scope, goal: Term) -> Iterator[Fact]:
    """Earlier claims whose names stand for parts of the goal."""
    for position, theorem in enumerate(prover.known):
        for step in matched(prover, scope, position, theorem, goal):
            yield from prover.relations(scope, ready(step), goal)


def sighted(prover: Prover, scope: Scope, goal: Term) -> Iterator[Step]:
    operators = {part.op for side in goal.args for part in subterms(side)}
    for name in (name for name, operator in BY_SIGHT.items() if operator in operators):
        yield from matched(prover, scope, name, library.lemma(name).goal, goal)


def sighted_equality(prover: Prover, scope: Scope, goal: Term, depth: int) -> Step | None:
    """That a supremum is finite, by the lemma that gives its value."""
    for step in sighted(prover, scope, goal) if goal.op == "bounded" else ():
        for fact in prover.consequences(scope, ready(step), goal):
            if fact.claim is goal and (found := fact.prove()):
                return found
    return None


def first_facts(prover: Prover, scope: Scope, goal: Term) -> list[Fact]:
    site = Site(prover, scope, goal, goal)
    parts = list(dict.fromkeys(units(goal)))
    facts = [*_bounds_on(site, *goal.args), *optimal(site), *information_facts(prover, scope, goal)]
    facts += [
        fact for step in sighted(prover, scope, goal) for fact in prover.relations(scope, ready(step), goal)
    ]
    for part in parts:
        here = site._replace(term=part)
        facts += [*lemma_bounds(here), *_ranges(here), *_testing(here), *_fano(here), *_moment(here)]
    for first, second in combinations(filter(is_series, parts), 2):
        facts += paired(site._replace(term=first), second)
    return [*facts, *_summed(site)]


def further_facts(prover: Prover, scope: Scope, goal: Term, facts: list[Fact]) -> list[Fact]:
    """Bounds on the bounds, and facts about the quantities that the facts brought in."""
    site, seen = Site(prover, scope, goal, goal), set(units(goal))
    found = []
    for fact in facts:
        for is_above in (True, False):
            if fact.claim.op == "le" and fact.claim.args[not is_above] is goal.args[not is_above]:
                found += islice(
                    bounds(site._replace(term=fact.claim.args[is_above]), is_above), MAX_BOUNDS // 4
                )
    for part in dict.fromkeys(part for fact in facts for part in units(fact.claim) if part not in seen):
        found += [*lemma_bounds(site._replace(term=part))]
    return found[: 2 * MAX_BOUNDS]


def _bounds_on(site: Site, lower: Term, upper: Term) -> Iterator[Fact]:
    for side, is_above in (lower, True), (upper, False):
        yield from islice(bounds(site._replace(term=side), is_above), MAX_BOUNDS // 2)


def optimal(site: Site) -> Iterator[Fact]:
    """An argmin or argmax in the goal, against each other member in it."""
    for best in subterms(site.goal):
        if best.op in ("argmin", "argmax") and not best.loose:
            domain, body = best.args
            for value in signs.members_at_hand(site.scope, domain, [site.goal]):
                if value is not best:
                    sides = opened(body, best), opened(body, value)
                    name, claim = (
                        ("minimum", at_most(*sides))
                        if best.op == "argmin"
                        else ("maximum", at_most(*sides[::-1]))
                    )
                    yield by_lemma(
                        site.prover, site.scope, claim, name, {"S": domain, "x": body}, at=(value,)
                    )


def _lazily(site: Site, claim: Term) -> Fact:
    return Fact(claim, lambda: site.prover.prove(site.scope, claim, 1))


def _ranges(site: Site) -> Iterator[Fact]:
    """A mean lies where its terms do."""
    if site.term.op == "mean" and (ends := extent(site.scope, site.term)):
        yield _lazily(site, at_most(ends[0], site.term))
        yield _lazily(site, at_most(site.term, ends[1]))


def _testing(site: Site) -> Iterator[Fact]:
    term = site.term
    if term.op == "sum" and (parts := divergence_parts(term.args[1])):
        if any(part.op == "exp" for part in subterms(site.goal)):
            yield lemma(site.prover, site.scope, "bretagnolle-huber", S=term.args[0], P=parts[0], Q=parts[1])


def _fano(site: Site) -> Iterator[Fact]:
    """The chance that two variables differ, in a goal about entropies."""
    match site.term:
        case Term("mean", (Term("each", (event, Term("not", (Term("eq", sides),)))),)) if event is OUTCOMES:
            outcome = site.scope.fresh(OUTCOMES, site.term)
            for x, guess in (sides, sides[::-1]) if any(map(is_information, units(site.goal))) else ():
                if (home := site.scope.home(opened(x, outcome))) and home.op != "interval":
                    yield lemma(site.prover, site.scope, "fano", S=home, X=x, Guess=guess)


def _moment(site: Site) -> Iterator[Fact]:
    """The mean of an exponential of one bounded variable."""
    terms = series(site.scope, site.term)
    if terms and terms.event is OUTCOMES and terms.body.op == "exp":
        exponent = site.scope.world.declared.normal(terms.body.args[0])
        reads = {atom for monomial in exponent for atom, _ in monomial if terms.variable in marks(atom)}
        for x in reads if len(reads) == 1 else ():
            slope = {
                monomial - {(x, 1)}: weight for monomial, weight in exponent.items() if (x, 1) in monomial
            }
            if ends := extent(site.scope, x):
                s, mean = as_term(slope), terms.of(x)
                offset = make("exp", add(sub(terms.body.args[0], mul(s, x)), mul(s, mean)))
                offset = as_term(site.scope.world.declared.normal(offset))
                upper = make(
                    "exp", make("div", mul(square(s), square(sub(ends[1], ends[0]))), make("add", *[ONE] * 8))
                )
                bindings = {"a": ends[0], "b": ends[1], "s": s, "X": terms.function(x)}
                if terms.variable not in marks(offset):
                    yield site.bound(product([offset, upper]), True, "hoeffding-lemma", bindings, offset)


def _summed(site: Site) -> Iterator[Fact]:
    """What is known of each term of the goal's sums, added up with their weights."""
    scope = site.scope
    found = [terms for unit in units(site.goal) if (terms := series(scope, unit))]
    for domain in dict.fromkeys(terms.domain for terms in found):
        index = scope.fresh(domain, site.goal)
        alike = [terms for unit in units(site.goal) if (terms := series(scope, unit, index))]
        inner, bodies = scope.fixing(index), add(*[terms.body for terms in alike], site.goal)
        facts = [*site.prover.hypotheses(inner, bodies), *optimal(Site(site.prover, inner, bodies, bodies))]
        facts += _spreads(Site(site.prover, inner, bodies, bodies), index)
        for fact in (
            fact for fact in facts if index in marks(fact.claim) and fact.claim.op in ("le", "lt", "eq")
        ):
            for weight in _weights(site, alike):
                for sides in (fact.claim.args, fact.claim.args[::-1])[: 1 + (fact.claim.op == "eq")]:
                    claim = at_most(*[product([weight, side]) for side in sides])
                    factor = weight if sides == fact.claim.args else neg(weight)
                    yield added_up(index, ONE, scaled_up(inner, claim, fact, factor))


def _weights(site: Site, alike: list[Series]) -> list[Term]:
    found = [terms.measure for terms in alike]
    for terms in alike:
        parts = [part for part in factors(terms.body) if part.op == "name" and terms.variable in marks(part)]
        found += [mul(terms.measure, part) for part in parts if site.is_nonnegative(part, terms.variable)][:1]
    return list(dict.fromkeys(found))


def _spreads(site: Site, index: Term) -> Iterator[Fact]:
    """A number from a to b has (x - a)(b - x) >= 0, which bounds its square."""
    for part in subterms(site.goal):
        if (
            part.op == "name"
            and index in marks(part)
            and not part.loose
            and (ends := extent(site.scope, part))
        ):
            for claim in at_most(ZERO, mul(sub(part, ends[0]), sub(ends[1], part))), at_most(part, ends[1]):
                yield Fact(claim, lambda claim=claim: site.prover.evident(site.scope, claim))  # type: ignore[misc]
