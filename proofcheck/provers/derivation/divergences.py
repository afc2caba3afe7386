"""Where the library's inequalities for divergences and entropies fit a term."""

from collections.abc import Iterator
from itertools import permutations

from proofcheck.core.terms import HALF, MINUS_ONE, ONE, Term, bound, make, mul, sub, subterms
from proofcheck.kernel.derivation.formulas import (
    OUTCOMES,
    is_finite,
    marks,
    opened,
    size,
)
from proofcheck.kernel.derivation.polynomials import as_term
from proofcheck.kernel.derivation.scope import Scope
from proofcheck.provers.derivation.entropies import by_shannon
from proofcheck.provers.derivation.inequalities import Site, divergence_parts
from proofcheck.provers.derivation.shapes import TWO, Series, extent, factors, product, series, square
from proofcheck.provers.derivation.steps import Fact, at_most, ready


def divergence(site: Site) -> Iterator[Fact]:
    term = site.term
    if term.op == "sum" and (parts := divergence_parts(term.args[1])) and (terms := series(site.scope, term)):
        domain, (p, q) = term.args[0], parts
        laws = {"S": domain, "P": p, "Q": q}
        distance = mul(HALF, make("sum", domain, make("abs", sub(p, q))))
        x, y = (make("sum", domain, mass) for mass in parts)
        yield site.bound(
            mul(x, make("log", make("div", x, y))), False, "log-sum", {"S": domain, "x": p, "y": q}
        )
        yield site.bound(mul(TWO, square(distance)), False, "pinsker", laws)
        ratio = make("div", p, q)
        upper = make("log", make("sum", domain, mul(p, ratio)))
        yield site.bound(upper, True, "jensen-log", {"S": domain, "w": p, "x": ratio})
        for f in _functions(site, terms):
            tilted = make("log", make("sum", domain, mul(q, make("exp", f))))
            yield site.bound(
                sub(make("sum", domain, mul(p, f)), tilted), False, "donsker-varadhan", {**laws, "f": f}
            )
    elif parts := divergence_parts(term):
        # The masses are themselves sums, as they are behind a channel.
        for top, bottom in _aligned(site.scope, *parts):
            upper = top.of(mul(top.body, make("log", make("div", top.body, bottom.body))))
            bindings = {"S": top.domain, "x": top.function(top.body), "y": top.function(bottom.body)}
            yield site.bound(upper, True, "log-sum", bindings)


def _aligned(scope: Scope, *terms: Term) -> Iterator[tuple[Series, Series]]:
    first, second = (as_term(scope.normal(term)) for term in terms)
    if first.op == second.op == "sum":
        index = scope.fresh(first.args[0], first, second)
        if (x := series(scope, first, index)) and (y := series(scope, second, index)):
            yield x, y


def _functions(site: Site, terms: Series) -> list[Term]:
    """The arguments of the exponentials that the goal sums over the same domain."""
    sums = [part for part in subterms(site.goal) if part.op == "sum" and not part.loose]
    inside = [p for part in sums if part.args[0] is site.term.args[0] for p in factors(part.args[1])]
    return list(dict.fromkeys(part.args[0] for part in inside if part.op == "exp"))


def variation(site: Site) -> Iterator[Fact]:
    """Twice a total variation, against each bounded function in sight: the identity among them."""
    match site.term:
        case Term("sum", (domain, Term("abs", (Term("add", (p, Term("mul", (minus, q)))),)))) if (
            minus is MINUS_ONE
        ):
            index = site.scope.fresh(domain.args[0] if domain.op == "union" else domain, site.goal)
            named = [
                part for part in subterms(site.goal) if part.op == "name" and part.args[-1:] == (bound(0),)
            ]
            for f in dict.fromkeys(
                [bound(0), *[part for part in named if part.loose == 1 and part not in (p, q)]]
            ):
                generic = opened(f, index)
                if generic is index and index.args[0].op == "image":
                    generic = opened(index.args[0].args[0].args[1], site.scope.fresh(OUTCOMES, index))
                if (ends := extent(site.scope, generic)) and ends[0] is not ends[1]:
                    scale = make("div", TWO, sub(ends[1], ends[0]))
                    gap = make("abs", make("sum", domain, sub(mul(p, f), mul(q, f))))
                    bindings = {"S": domain, "P": p, "Q": q, "f": f, "a": ends[0], "b": ends[1]}
                    yield site.bound(mul(scale, gap), False, "test-function", bindings, scale)


def entropy(site: Site) -> Iterator[Fact]:
    match site.term:
        case Term("uncertainty", (Term("each", (event, body)) as values,)) if event is OUTCOMES:
            home = site.scope.home(opened(body, site.scope.fresh(OUTCOMES, site.term)))
            domains = [home] if home and is_finite(home) else []
            for domain in (*domains, *{make("image", values)}.intersection(subterms(site.goal))):
                yield site.bound(make("log", size(domain)), True, "maximum-entropy", {"S": domain, "X": body})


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
                mul(total, make("log", make("div", total, terms.of(weight)))), False, "log-sum", bindings
            )


def testing(site: Site) -> Iterator[Fact]:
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
        case Term("mean", (Term("each", (event, Term("not", (Term("eq", sides),)))),)) if event is OUTCOMES:
            outcome, present = site.scope.fresh(OUTCOMES, site.term), set(subterms(site.goal))
            for x, guess in (sides[::-1], sides) if site.mentions("uncertainty") else ():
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

    sources = [
        part.args[0].args[1] for part in subterms(site.goal) if part.op == "uncertainty" and not part.loose
    ]
    steps = (
        by_shannon(site.prover, site.scope, at_most(doubt(y), doubt(guess)))
        for y in sources
        if x not in subterms(y)
    )
    return map(ready, filter(None, steps))
