"""The facts that may bear on an inequality. Only those that its proof uses are ever proved."""

from collections.abc import Iterator
from itertools import combinations, islice

from proofcheck.core.terms import Term, make
from proofcheck.kernel.derivation import library
from proofcheck.kernel.derivation.formulas import marks
from proofcheck.kernel.derivation.rules import Step
from proofcheck.kernel.derivation.scope import Scope
from proofcheck.provers.derivation.citations import matched
from proofcheck.provers.derivation.facts import convexity, divergences, order, tails
from proofcheck.provers.derivation.facts.bounds import bounds, lemma_bounds
from proofcheck.provers.derivation.facts.entropies import information_facts
from proofcheck.provers.derivation.facts.site import ABOVE, BELOW, Site, bound_in
from proofcheck.provers.derivation.facts.summing import summed_facts
from proofcheck.provers.derivation.prover import Prover
from proofcheck.provers.derivation.shapes import closed_parts, is_series, units
from proofcheck.provers.derivation.steps import Fact, ready

MAX_BOUNDS = 16  # on the two sides of one goal, in each round
# The rules whose facts need not bound the term. Those that do are listed in `bounds.py`.
_BESIDE = (order.ranges, order.one_choice, divergences.testing, divergences.fano, tails.tail)


def known_facts(prover: Prover, scope: Scope, goal: Term) -> list[Fact]:
    """The hypotheses, and the earlier claims whose names stand for parts of the goal."""
    found = [*prover.hypotheses(scope, goal), *convexity.chords(prover, scope, goal)]
    for position, theorem in enumerate(prover.known):
        for step in matched(prover, scope, position, theorem, goal):
            found += prover.relations(scope, ready(step), goal)
    return found


def first_facts(prover: Prover, scope: Scope, goal: Term) -> list[Fact]:
    """Also the lemmas that fit a side of the goal, or a quantity in it."""
    site, quantities = Site(prover, scope, goal, goal), list(dict.fromkeys(units(goal)))
    found = [*prover.once(known_facts, scope, goal)]
    for side, is_above in zip(goal.args, (ABOVE, BELOW), strict=True):
        found += [fact for _, fact in islice(bounds(site.at(side), is_above), MAX_BOUNDS // 2)]
    found += [*order.optimal(site), *information_facts(prover, scope, goal)]
    found += [fact for step in sighted(site) for fact in prover.relations(scope, ready(step), goal)]
    for quantity in quantities:
        found += [fact for rule in (lemma_bounds, *_BESIDE) for fact in rule(site.at(quantity))]
    for first, second in combinations(filter(is_series, quantities), 2):
        found += convexity.cauchy_schwarz(site.at(first), second)
    return [*found, *summed_facts(site), *divergences.gibbs(site)]


def further_facts(prover: Prover, scope: Scope, goal: Term) -> list[Fact]:
    """Also bounds on the bounds, and on the quantities that they brought in or that lie inside the goal's."""
    site, facts = Site(prover, scope, goal, goal), prover.once(first_facts, scope, goal)
    found: list[Fact] = []
    for fact in facts:
        for side, is_above in zip(goal.args, (ABOVE, BELOW), strict=True):
            if fact.claim.op == "le" and (other := bound_in(fact, side, is_above)):
                found += [each for _, each in islice(bounds(site.at(other), is_above), MAX_BOUNDS // 4)]
    brought = [unit for fact in facts for unit in units(fact.claim)]
    seen = set(units(goal))
    for quantity in dict.fromkeys([*brought, *closed_parts(goal, "mean")]):
        if quantity not in seen:
            found += lemma_bounds(site.at(quantity))
    # A sum whose value is assumed is in the goal too, if only as that value.
    totals = [fact.claim for fact in prover.hypotheses(scope, goal) if _gives_a_total(fact.claim, goal)]
    summed = summed_facts(site._replace(goal=make("and", goal, *totals))) if totals else ()
    return [*facts, *found[: 2 * MAX_BOUNDS], *summed]


def _gives_a_total(claim: Term, goal: Term) -> bool:
    total, value = claim.args[0], claim.args[-1]
    return claim.op == "eq" and is_series(total) and not marks(value).isdisjoint(marks(goal))


def sighted(site: Site) -> Iterator[Step]:
    """The lemmas that are applied where a side of theirs is seen."""
    sums = [unit.args[1] for unit in units(site.goal) if unit.op == "sum"]
    has_norm = any(inner.op == "sum" and inner.args[1].op == "pow" for inner in sums)
    names = {"trace-rank": has_norm or site.mentions("rank"), "total-variation": site.mentions("sup")}
    for name in filter(names.get, names):
        yield from matched(site.prover, site.scope, name, library.lemma(name).goal, site.goal)
