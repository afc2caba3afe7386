"""The facts that may bear on an inequality: lemmas at its parts, and sums of what holds of each term."""

from collections.abc import Iterator
from itertools import combinations, islice, permutations

from proofcheck.core.terms import (
    ONE,
    TRUE,
    ZERO,
    Term,
    add,
    bound,
    instantiate,
    interval,
    make,
    mul,
    neg,
    num,
    sub,
    subterms,
)
from proofcheck.kernel.derivation import algebra, library, signs
from proofcheck.kernel.derivation.formulas import (
    OUTCOMES,
    marks,
    mass,
    opened,
    substitute,
)
from proofcheck.kernel.derivation.polynomials import as_term, scaled
from proofcheck.kernel.derivation.rules import Evident, Step
from proofcheck.kernel.derivation.scope import Scope
from proofcheck.provers.derivation.bounds import bounds
from proofcheck.provers.derivation.citations import by_lemma, lemma, matched
from proofcheck.provers.derivation.entropies import by_shannon, information_facts
from proofcheck.provers.derivation.inequalities import Site, divergence_parts, lemma_bounds, paired
from proofcheck.provers.derivation.prover import Prover
from proofcheck.provers.derivation.shapes import (
    Series,
    at_outcome,
    extent,
    factors,
    has_binder,
    is_information,
    is_series,
    product,
    series,
    square,
    units,
)
from proofcheck.provers.derivation.steps import Fact, added_up, at_most, ready, scaled_up

MAX_BOUNDS = 16  # on the two sides of one goal, in each round
MAX_CALLS = 4  # of a convex function, among which chords are drawn
# Lemmas that are applied where a side of theirs is seen, by an operator that the goal must then hold.
BY_SIGHT = {"trace-rank": "rank", "total-variation": "sup", "cantelli": "le"}


def cited_facts(prover: Prover, scope: Scope, goal: Term) -> Iterator[Fact]:
    """Earlier claims whose names stand for parts of the goal."""
    for position, theorem in enumerate(prover.known):
        for step in matched(prover, scope, position, theorem, goal):
            yield from prover.relations(scope, ready(step), goal)


def chords(prover: Prover, scope: Scope, goal: Term) -> Iterator[Fact]:
    """That a declared function is convex, or concave, at three of its arguments in the goal."""
    for name, formula in prover.world.curves.items():
        calls = [
            part
            for part in subterms(goal)
            if part.op == "name" and part.value.name == name and not part.loose
        ]
        for left, middle, right in permutations(calls[:MAX_CALLS], 3):
            x, z, y = (call.args[-1] for call in (left, middle, right))
            ratio = algebra.factors(scope, make("div", sub(z, y), sub(x, y)))
            t = as_term(
                scaled(
                    ratio.coefficient, scope.tidy(frozenset(factor for factor in ratio.powers if factor[1]))
                )
            )
            if scope.is_member(t, interval(ZERO, ONE)) and all(
                scope.is_member(end, formula.args[0]) for end in (x, y)
            ):
                yield prover.applied(scope, ready(Evident(formula)), (x, y, t))


def sighted(prover: Prover, scope: Scope, goal: Term) -> Iterator[Step]:
    operators = {part.op for side in goal.args for part in subterms(side)}
    if any(
        part.op == part.args[1].op == "sum" and part.args[1].args[1].op == "pow"
        for part in units(goal)
        if is_series(part) and part.args[1:]
    ):
        operators.add("rank")  # a Frobenius norm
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
        facts += [*lemma_bounds(here), *_ranges(here), *_testing(here), *_fano(here), *_tail(here)]
    for first, second in combinations(filter(is_series, parts), 2):
        facts += paired(site._replace(term=first), second)
    return [*facts, *_summed(site), *_gibbs(site)]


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
            is_sharp = make("log", site.term) in subterms(site.goal)
            for x, guess in (sides[::-1], sides) if any(map(is_information, units(site.goal))) else ():
                if (home := site.scope.home(opened(x, outcome))) and home.op != "interval":
                    yield lemma(
                        site.prover, site.scope, "fano" if is_sharp else "fano-weak", S=home, X=x, Guess=guess
                    )
                    yield from _guessed_from(site, x, guess)


def _guessed_from(site: Site, x: Term, guess: Term) -> Iterator[Fact]:
    """That a guess leaves as much doubt as each variable in the goal from which it may be made."""

    def doubt(y: Term) -> Term:
        joint = make("tuple", x, *(y.args if y.op == "tuple" else (y,)))
        return sub(*[make("uncertainty", make("each", OUTCOMES, z)) for z in (joint, y)])

    for part in subterms(site.goal):
        if part.op == "uncertainty" and not part.loose and x not in subterms(y := part.args[0].args[1]):
            if step := by_shannon(site.prover, site.scope, at_most(doubt(y), doubt(guess))):
                yield ready(step)


def _tail(site: Site) -> Iterator[Fact]:
    """The chance that a sum of bounded variables is large, or small."""
    terms = series(site.scope, site.term)
    if (
        terms
        and terms.event is OUTCOMES
        and terms.body.op == "le"
        and any(p.op == "exp" for p in subterms(site.goal))
    ):
        gap = site.scope.world.declared.normal(sub(*terms.body.args[::-1]))
        sums = [(m, atom) for m in gap for atom, _ in m if atom.op == "sum" and terms.variable in marks(atom)]
        for monomial, total in sums if len(sums) == 1 else ():
            each = series(site.scope, total)
            x = each and mul(num(1 if gap[monomial] > 0 else -1), each.body)
            if each and x and (ends := extent(site.scope, x)):
                scale = as_term({monomial - {(total, 1)}: abs(gap[monomial])})
                level = make("div", neg(as_term({m: c for m, c in gap.items() if m != monomial})), scale)
                t = sub(level, each.of(terms.of(x)))
                family = substitute(x, {each.variable: bound(1), terms.variable: bound(0)})
                yield lemma(
                    site.prover, site.scope, "hoeffding", S=each.domain, a=ends[0], b=ends[1], t=t, X=family
                )


def _gibbs(site: Site) -> Iterator[Fact]:
    """The divergence of a variable's law from a distribution on its set, if the goal mentions both."""
    world = site.scope.world
    named = [(name, family) for name, family in world.families.items() if name in marks(site.goal)]
    for (x, variable), (q, law) in (
        permutations(named, 2) if any(map(is_information, units(site.goal))) else ()
    ):
        if (
            law.kind == "distribution"
            and variable.indices == (OUTCOMES,)
            and law.indices == (variable.domain,)
        ):
            hit = make("eq", world.translation.named(x, (bound(0),)), bound(1))
            masses = {
                "P": make("mean", make("each", OUTCOMES, hit)),
                "Q": world.translation.named(q, (bound(0),)),
            }
            yield lemma(site.prover, site.scope, "gibbs", S=law.indices[0], **masses)


def _summed(site: Site) -> Iterator[Fact]:
    """What is known of each term of the goal's sums, added up with their weights."""
    scope = site.scope
    found = [terms for unit in units(site.goal) if (terms := series(scope, unit))]
    for domain in dict.fromkeys(terms.domain for terms in found):
        index = scope.fresh(domain, site.goal)
        alike = [terms for unit in units(site.goal) if (terms := series(scope, unit, index))]
        inner, bodies = scope.fixing(index), add(*[terms.body for terms in alike], site.goal)
        bodies = add(bodies, *_laws(inner, bodies))
        facts = [*site.prover.hypotheses(inner, bodies), *optimal(Site(site.prover, inner, bodies, bodies))]
        here = Site(site.prover, inner, bodies, bodies)
        facts += [_lazily(here, claim) for claim in _plain_truths(here, index)]
        for fact in (
            fact for fact in facts if index in marks(fact.claim) and fact.claim.op in ("le", "lt", "eq")
        ):
            for weight in _weights(site, alike):
                for sides in (fact.claim.args, fact.claim.args[::-1])[: 1 + (fact.claim.op == "eq")]:
                    claim = at_most(*[product([weight, side]) for side in sides])
                    factor = weight if sides == fact.claim.args else neg(weight)
                    yield added_up(index, ONE, scaled_up(inner, claim, fact, factor))


def _laws(scope: Scope, term: Term) -> Iterator[Term]:
    """Of the draws in a term, since their masses take their place."""
    for part in subterms(term):
        if part.op == "name" and not part.loose and scope.world.is_random(part):
            if law := scope.world.families[part.value.name].law:
                yield instantiate(law, *part.args)


def _weights(site: Site, alike: list[Series]) -> list[Term]:
    found = [terms.measure for terms in alike]
    for terms in alike:
        parts = [part for part in factors(terms.body) if part.op == "name" and terms.variable in marks(part)]
        found += [mul(terms.measure, part) for part in parts if site.is_nonnegative(part, terms.variable)][:1]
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
    means = [*[part for part in varying if part.op == "mean"], *at_outcome(site.goal, index, "mean")]
    means = [part for part in dict.fromkeys(means) if index.args[0] is OUTCOMES and _is_simple(part)]
    average = Series(index, TRUE, mass(index), ONE, OUTCOMES).of
    for part in means:
        yield at_most(ZERO, square(sub(part, average(part))))
    for first, second in combinations(means, 2):
        if (body := first.args[0].args[1]) is second.args[0].args[1]:
            yield at_most(ZERO, square(sub(first, second)))
            yield at_most(ZERO, square(add(opened(body, index), average(first), neg(first), neg(second))))
