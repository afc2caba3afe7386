"""A relation between sums, from the same between their terms."""

from collections.abc import Iterator
from functools import partial
from itertools import islice
from itertools import product as choices

from proofcheck.core.terms import ONE, TRUE, ZERO, Term, add, make
from proofcheck.kernel.derivation.formulas import OUTCOMES, length, marks, mass, size
from proofcheck.kernel.derivation.polynomials import constant
from proofcheck.kernel.derivation.rules import Step
from proofcheck.kernel.derivation.scope import Scope
from proofcheck.provers.derivation.gaps import gap_of, relation_of
from proofcheck.provers.derivation.prover import LONG, Prover
from proofcheck.provers.derivation.shapes import Series, contains, factors, product, series, summands
from proofcheck.provers.derivation.steps import at_most, follows, ready

MAX_READINGS = 3  # of one goal as a sum over one domain
READING_SHARE = 0.6  # of the work that is left, for one of them

Side = list[list[Term]]  # summands, as their factors


def termwise(prover: Prover, scope: Scope, goal: Term, depth: int, only: Term | None = None) -> Step | None:
    """First as the goal is written; then in normal form, where sums are exchanged and draws averaged out."""
    if goal.op != "le":
        return None
    tried = set()
    for sides in _forms(scope, goal):
        for terms, pointwise in _readings(scope, goal, sides):
            if only and terms.domain is not only:
                continue
            gap = frozenset(gap_of(scope.world.declared, pointwise).items())
            if gap not in tried:
                tried.add(gap)
                search = partial(_by_terms, prover, scope, goal, terms, pointwise, depth - 1)
                if step := prover.attempt(1 if only else READING_SHARE, search):
                    return step
    return None


def by_signs(prover: Prover, scope: Scope, goal: Term, depth: int) -> Step | None:
    """A product or a sum of information quantities is not negative if none of them is."""
    zero, term = goal.args
    if goal.op != "le" or zero is not ZERO or not contains(term, "uncertainty"):
        return None
    if terms := series(scope, term):
        return _by_terms(prover, scope, goal, terms, at_most(ZERO, terms.body), depth)
    if term.op not in ("mul", "div"):
        return None
    return prover.all(scope, goal, [at_most(ZERO, part) for part in term.args], min(depth, 1))


def _by_terms(
    prover: Prover, scope: Scope, goal: Term, terms: Series, pointwise: Term, depth: int
) -> Step | None:
    inner = scope.fixing(terms.variable).assuming(terms.guard)
    step = prover.prove(inner, pointwise, depth)
    step = step and terms.added_up(inner, ready(step)).prove()
    return step and follows(scope, goal, (ONE, step))


def _forms(scope: Scope, goal: Term) -> Iterator[tuple[Side, Side]]:
    yield summands(goal.args[0]), summands(goal.args[1])
    normal = relation_of(gap_of(scope, goal))
    if length(normal) <= LONG:
        yield summands(normal.args[0]), summands(normal.args[1])


def _views(scope: Scope, term: Term, index: Term) -> Iterator[Series]:
    """A term as a sum over the index. Sums that stand directly inside each other may be exchanged."""
    if terms := series(scope, term, index):
        yield terms
    if outer := series(scope, term, scope.fresh(term.args[0], term, index) if term.op == "sum" else None):
        for inner in _views(scope, outer.body, index) if outer.variable is not index else ():
            if outer.variable not in marks(add(inner.measure, index)):
                yield inner._replace(body=outer.of(inner.body))


def _domains(scope: Scope, term: Term) -> Iterator[Term]:
    if (terms := series(scope, term)) and terms.body is not ONE:
        yield terms.domain
        yield from (domain for domain in _domains(scope, terms.body) if terms.variable not in marks(domain))


def _readings(scope: Scope, goal: Term, sides: tuple[Side, Side]) -> Iterator[tuple[Series, Term]]:
    """Relations between terms whose weighted sum is the goal. What is no sum is spread over the terms."""
    items = [*sides[0], *sides[1]]
    present = [part for parts in items for part in parts]
    for domain in dict.fromkeys(domain for part in present for domain in _domains(scope, part)):
        index = scope.fresh(domain, goal, *present)
        for pieces in islice(_as_sums(scope, items, index), MAX_READINGS):
            guard, weight = _common([p.guard for p in pieces]), _common([p.weight for p in pieces])
            bodies = [
                product([p.guard if guard is ONE else ONE, p.weight if weight is ONE else ONE, p.body])
                for p in pieces
            ]
            lower, upper = bodies[: len(sides[0])], bodies[len(sides[0]) :]
            yield Series(index, guard, weight, ONE), at_most(add(*lower), add(*upper))


def _as_sums(scope: Scope, items: Side, index: Term) -> Iterator[tuple[Series, ...]]:
    options = [_options(scope, parts, index) for parts in items]
    if all(options):
        yield from choices(*options)
        return
    for one in _spreads(scope, index, [terms for each in options for terms in each]):
        spread = [[one._replace(body=product([one.body, *parts]))] for parts in items]
        yield from choices(*[own or other for own, other in zip(options, spread, strict=True)])


def _common(terms: list[Term]) -> Term:
    return terms[0] if len(set(terms)) == 1 else ONE


def _options(scope: Scope, parts: list[Term], index: Term) -> list[Series]:
    """The ways to read a product as one sum over the index. A set's size is the last resort."""
    found = []
    for i, part in sorted(enumerate(parts), key=lambda pair: pair[1].args[1:] == (ONE,)):
        for terms in _views(scope, part, index):
            found.append(terms._replace(body=product([*parts[:i], terms.body, *parts[i + 1 :]])))
    return list(dict.fromkeys(found))


def _spreads(scope: Scope, index: Term, sums: list[Series]) -> list[Series]:
    """Ways to write 1 as a sum over the index."""
    candidates = [terms._replace(body=ONE) for terms in sums if terms.weight is not ONE]
    for terms in sums:
        parts = factors(terms.body)
        candidates += [terms._replace(body=part) for part in parts if part.op in ("name", "mean")]
        candidates += [terms._replace(body=product(parts[:-1]))] * (len(parts) > 2)
    for name, family in scope.world.families.items():
        if (
            family.kind == "distribution"
            and family.indices == index.args
            and any(name in marks(t.body) for t in sums)
        ):
            candidates.append(Series(index, TRUE, ONE, scope.world.translation.named(name, (index,))))
    [domain] = index.args
    candidates.append(
        Series(index, TRUE, mass(index), ONE)
        if domain is OUTCOMES
        else Series(index, TRUE, ONE, make("div", ONE, size(domain)))
    )
    plain = dict.fromkeys(terms._replace(event=None) for terms in candidates)
    return [terms for terms in plain if scope.normal(terms.of(terms.body)) == constant(1)]
