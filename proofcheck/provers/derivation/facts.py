"""The facts that may bear on an inequality. Only those that its proof uses are ever proved."""

from collections.abc import Iterator
from itertools import combinations, islice

from proofcheck.core.terms import Term, subterms
from proofcheck.kernel.derivation import library
from proofcheck.kernel.derivation.rules import Step
from proofcheck.kernel.derivation.scope import Scope
from proofcheck.provers.derivation import convexity, divergences, tails
from proofcheck.provers.derivation.bounds import bounds, lemma_bounds
from proofcheck.provers.derivation.citations import matched
from proofcheck.provers.derivation.entropies import information_facts
from proofcheck.provers.derivation.inequalities import Site, optimal, ranges
from proofcheck.provers.derivation.prover import Prover
from proofcheck.provers.derivation.shapes import is_series, units
from proofcheck.provers.derivation.steps import Fact, ready
from proofcheck.provers.derivation.summing import summed_facts

MAX_BOUNDS = 16  # on the two sides of one goal, in each round
_BESIDE = (ranges, divergences.testing, divergences.fano, tails.tail)  # rules whose facts need not be bounds


def known_facts(prover: Prover, scope: Scope, goal: Term) -> list[Fact]:
    """The hypotheses, and the earlier claims whose names stand for parts of the goal."""
    found = [*prover.hypotheses(scope, goal), *convexity.chords(prover, scope, goal)]
    for position, theorem in enumerate(prover.known):
        for step in matched(prover, scope, position, theorem, goal):
            found += prover.relations(scope, ready(step), goal)
    return found


def first_facts(prover: Prover, scope: Scope, goal: Term) -> list[Fact]:
    site, quantities = Site(prover, scope, goal, goal), list(dict.fromkeys(units(goal)))
    found = [*prover.once(known_facts, scope, goal)]
    for side, is_above in zip(goal.args, (True, False), strict=True):
        found += islice(bounds(site._replace(term=side), is_above), MAX_BOUNDS // 2)
    found += [*optimal(site), *information_facts(prover, scope, goal)]
    found += [fact for step in _sighted(site) for fact in prover.relations(scope, ready(step), goal)]
    for quantity in quantities:
        found += [fact for rule in (lemma_bounds, *_BESIDE) for fact in rule(site._replace(term=quantity))]
    for first, second in combinations(filter(is_series, quantities), 2):
        found += convexity.paired(site._replace(term=first), second)
    return [*found, *summed_facts(site), *divergences.gibbs(site)]


def further_facts(prover: Prover, scope: Scope, goal: Term) -> list[Fact]:
    """Also bounds on the bounds, and on the quantities that they brought in or that lie inside the goal's."""
    site, facts = Site(prover, scope, goal, goal), prover.once(first_facts, scope, goal)
    found: list[Fact] = []
    for fact, is_above in ((fact, way) for fact in facts for way in (True, False)):
        if fact.claim.op == "le" and fact.claim.args[not is_above] is goal.args[not is_above]:
            found += islice(bounds(site._replace(term=fact.claim.args[is_above]), is_above), MAX_BOUNDS // 4)
    inner = [part for part in subterms(goal) if part.op == "mean" and not part.loose]
    seen = set(units(goal))
    for quantity in dict.fromkeys([*[unit for fact in facts for unit in units(fact.claim)], *inner]):
        found += lemma_bounds(site._replace(term=quantity)) if quantity not in seen else ()
    return [*facts, *found[: 2 * MAX_BOUNDS]]


def _sighted(site: Site) -> Iterator[Step]:
    """The lemmas that are applied where a side of theirs is seen."""
    sums = [unit.args[1] for unit in units(site.goal) if unit.op == "sum"]
    has_norm = any(inner.op == "sum" and inner.args[1].op == "pow" for inner in sums)
    names = {"trace-rank": has_norm or site.mentions("rank"), "total-variation": site.mentions("sup")}
    for name in filter(names.get, names):
        yield from matched(site.prover, site.scope, name, library.lemma(name).goal, site.goal)


def finite_supremum(prover: Prover, scope: Scope, goal: Term, depth: int) -> Step | None:
    """That a supremum is finite, by the lemma that gives its value."""
    steps = _sighted(Site(prover, scope, goal, goal)) if goal.op == "bounded" else ()
    facts = (fact for step in steps for fact in prover.consequences(scope, ready(step), goal))
    return next(filter(None, (fact.prove() for fact in facts if fact.claim is goal)), None)
