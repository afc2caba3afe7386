"""Where the library's inequalities for divergences and entropies fit a term."""

from collections.abc import Iterator
from itertools import permutations

from proofcheck.core.quantities import square
from proofcheck.core.terms import ONE, Term, bound, make, mul, sub, subterms
from proofcheck.kernel.derivation.formulas import OUTCOMES, is_finite, marks, opened, size
from proofcheck.kernel.derivation.polynomials import as_term
from proofcheck.kernel.derivation.scope import Scope
from proofcheck.provers.derivation.facts.entropies import from_shannon
from proofcheck.provers.derivation.facts.site import ABOVE, BELOW, Site
from proofcheck.provers.derivation.shapes import (
    TWO,
    Series,
    closed_parts,
    divergence_parts,
    extent,
    factors,
    product,
    series,
    variation,
)
from proofcheck.provers.derivation.steps import Fact, at_most, ready


def divergence(site: Site) -> Iterator[Fact]:
    """A divergence, or one outcome's share of one."""
    term = site.term
    if term.op == "sum" and (parts := divergence_parts(term.args[1])) and (terms := series(site.scope, term)):
        domain, (p, q) = term.args[0], parts
        laws = {"S": domain, "P": p, "Q": q}
        x, y = (make("sum", domain, mass) for mass in parts)
        yield site.bound(
            mul(x, make("log", make("div", x, y))), BELOW, "log-sum", {"S": domain, "x": p, "y": q}
        )
        yield site.bound(mul(TWO, square(variation(domain, p, q))), BELOW, "pinsker", laws)
        ratio = make("div", p, q)
        upper = make("log", make("sum", domain, mul(p, ratio)))
        yield site.bound(upper, ABOVE, "jensen-log", {"S": domain, "w": p, "x": ratio})
        for f in _functions(site, terms):
            tilted = make("log", make("sum", domain, mul(q, make("exp", f))))
            yield site.bound(
                sub(make("sum", domain, mul(p, f)), tilted), BELOW, "donsker-varadhan", {**laws, "f": f}
            )
    elif parts := divergence_parts(term):
        # The masses are themselves sums, as they are behind a channel.
        for top, bottom in _aligned(site.scope, *parts):
            upper = top.of(mul(top.body, make("log", make("div", top.body, bottom.body))))
            bindings = {"S": top.domain, "x": top.function(top.body), "y": top.function(bottom.body)}
            yield site.bound(upper, ABOVE, "log-sum", bindings)


def _aligned(scope: Scope, *terms: Term) -> Iterator[tuple[Series, Series]]:
    first, second = (as_term(scope.normal(term)) for term in terms)
    if first.op == second.op == "sum":
        index = scope.fresh(first.args[0], first, second)
        if (x := series(scope, first, index)) and (y := series(scope, second, index)):
            yield x, y


def _functions(site: Site, terms: Series) -> list[Term]:
    """The arguments of the exponentials that the goal sums over the same domain."""
    sums = closed_parts(site.goal, "sum")
    inside = [p for part in sums if part.args[0] is site.term.args[0] for p in factors(part.args[1])]
    return list(dict.fromkeys(part.args[0] for part in inside if part.op == "exp"))


def test_functions(site: Site) -> Iterator[Fact]:
    """Twice a total variation, against each bounded function in sight: the identity among them."""
    match site.term:
        case Term("sum", (domain, Term("abs", (Term("add", (p, Term("mul", (Term("num", _, -1), q)))),)))):
            named = [x for x in subterms(site.goal) if x.op == "name" and x.args[-1:] == (bound(0),)]
            for f in bound(0), *[x for x in named if x.loose == 1 and x not in (p, q)]:
                if (ends := _range_of(site, f, domain)) and ends[0] is not ends[1]:
                    scale = make("div", TWO, sub(ends[1], ends[0]))
                    gap = make("abs", make("sum", domain, sub(mul(p, f), mul(q, f))))
                    bindings = {"S": domain, "P": p, "Q": q, "f": f, "a": ends[0], "b": ends[1]}
                    yield site.bound(mul(scale, gap), BELOW, "test-function", bindings, scale)


def _range_of(site: Site, function: Term, domain: Term) -> tuple[Term, Term] | None:
    domain = domain.args[0] if domain.op == "union" else domain
    index = site.scope.fresh(domain, site.goal)
    if function is bound(0) and domain.op == "image":
        return extent(site.scope, opened(domain.args[0].args[1], site.scope.fresh(OUTCOMES, index)))
    return extent(site.scope, opened(function, index))


def entropy(site: Site) -> Iterator[Fact]:
    match site.term:
        case Term("uncertainty", (Term("each", (Term("outcomes"), body)) as values,)):
            home = site.scope.home(opened(body, site.scope.fresh(OUTCOMES, site.term)))
            domains = [home] if home and is_finite(home) else []
            for domain in (*domains, *{make("image", values)}.intersection(subterms(site.goal))):
                yield site.bound(
                    make("log", size(domain)), ABOVE, "maximum-entropy", {"S": domain, "X": body}
                )


def self_weighted(site: Site) -> Iterator[Fact]:
    """A sum of w x log(x) is a divergence from the weights."""
    terms = series(site.scope, site.term)
    parts = factors(terms.body) if terms else []
    for log in parts:
        if terms and log.op == "log" and (x := log.args[0]) in parts:
            weight = product(part for part in parts if part not in (log, x))
            total, masses = terms.of(product([weight, x])), product([terms.measure, weight])
            bindings = {"S": terms.domain, "x": terms.function(mul(masses, x)), "y": terms.function(masses)}
            yield site.bound(
                mul(total, make("log", make("div", total, terms.of(weight)))), BELOW, "log-sum", bindings
            )


def testing(site: Site) -> Iterator[Fact]:
    """A divergence, in a goal with an exponential."""
    term = site.term
    if term.op == "sum" and (parts := divergence_parts(term.args[1])) and site.mentions("exp"):
        yield site.lemma("bretagnolle-huber", S=term.args[0], P=parts[0], Q=parts[1])


def gibbs(site: Site) -> Iterator[Fact]:
    """The divergence of a variable's law from a distribution on its set, if the goal mentions both."""
    named = site.scope.world.translation.named
    families = [(name, each) for name, each in site.scope.world.families.items() if name in marks(site.goal)]
    for (x, variable), (q, law) in permutations(families, 2) if site.mentions("uncertainty") else ():
        if law.kind == "distribution" and (*variable.indices, variable.domain) == (OUTCOMES, *law.indices):
            chances = make("mean", make("each", OUTCOMES, make("eq", named(x, (bound(0),)), bound(1))))
            yield site.lemma("gibbs", S=law.indices[0], P=chances, Q=named(q, (bound(0),)))


def fano(site: Site) -> Iterator[Fact]:
    """The chance that two variables differ, in a goal about entropies."""
    match site.term:
        case Term("mean", (Term("each", (Term("outcomes"), Term("not", (Term("eq", sides),)))),)):
            if not site.mentions("uncertainty"):
                return
            outcome, present = site.scope.fresh(OUTCOMES, site.term), set(subterms(site.goal))
            for x, guess in sides[::-1], sides:
                if (home := site.scope.home(opened(x, outcome))) and is_finite(home):
                    name = "fano-weak" if make("log", site.term) not in present else "fano-loose"
                    is_sharp = make("log", sub(size(home), ONE)) in present
                    yield site.lemma("fano" if is_sharp else name, S=home, X=x, Guess=guess)
                    yield from _guessed_from(site, x, guess)


def _guessed_from(site: Site, x: Term, guess: Term) -> Iterator[Fact]:
    """That a guess leaves as much doubt as each variable in the goal from which it may be made."""

    def doubt(y: Term) -> Term:
        joint = make("tuple", x, *(y.args if y.op == "tuple" else (y,)))
        return sub(*[make("uncertainty", make("each", OUTCOMES, z)) for z in (joint, y)])

    sources = [part.args[0].args[1] for part in closed_parts(site.goal, "uncertainty")]
    steps = (
        from_shannon(site.prover, site.scope, at_most(doubt(y), doubt(guess)))
        for y in sources
        if x not in subterms(y)
    )
    return map(ready, filter(None, steps))
