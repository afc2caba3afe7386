"""Where Jensen's inequality and the Cauchy-Schwarz inequality fit a term."""

from collections.abc import Callable, Iterator
from itertools import permutations
from typing import NamedTuple

from proofcheck.core.quantities import sqrt, square
from proofcheck.core.terms import (
    HALF,
    MINUS_ONE,
    ONE,
    ZERO,
    Term,
    bound,
    interval,
    make,
    mul,
    neg,
    sub,
    subterms,
)
from proofcheck.kernel.derivation import algebra
from proofcheck.kernel.derivation.formulas import EVENTS, marks, opened
from proofcheck.kernel.derivation.polynomials import as_term, scaled
from proofcheck.kernel.derivation.rules import Evident
from proofcheck.kernel.derivation.scope import Scope
from proofcheck.provers.derivation.facts.site import ABOVE, BELOW, Site
from proofcheck.provers.derivation.matching import Bindings
from proofcheck.provers.derivation.prover import Prover
from proofcheck.provers.derivation.shapes import (
    TWO,
    Series,
    as_one_series,
    each_and_rest,
    factors,
    product,
    series,
)
from proofcheck.provers.derivation.steps import Fact, ready

MAX_CALLS = 4  # of a declared convex function, among which chords are drawn
_POWERS = {HALF: "jensen-root", TWO: "cauchy-schwarz", MINUS_ONE: "jensen-reciprocal"}


class Curve(NamedTuple):
    """A convex or concave function, and the lemma for it."""

    at: Callable[[Term], Term]
    argument: Term
    is_convex: bool
    lemma: str


def _curve(site: Site, term: Term) -> Curve | None:
    match term:
        case Term("exp" | "log" as op, (x,)):
            return Curve(lambda y: make(op, y), x, op == "exp", f"jensen-{op}")
        case Term("abs", (x,)):
            return Curve(lambda y: make("abs", y), x, ABOVE, "triangle")
        case Term("pow", (x, Term("num", _, value) as power)) if power in _POWERS or value > 1:
            name = _POWERS.get(power, "jensen-power")
            return Curve(lambda y: make("pow", y, power), x, power is not HALF, name)
        case Term("name", (*indices, x), symbol) if family := site.scope.world.families.get(symbol.name):
            if family.kind in ("convex", "concave"):
                return Curve(
                    lambda y: Term("name", (*indices, y), symbol), x, family.kind == "convex", "jensen"
                )
    return None


def _jensen(site: Site, curve: Curve, terms: Series, weight: Term, x: Term) -> Bindings:
    """What the curve's lemma needs, for weights that add up to 1."""
    bindings = {"S": terms.domain, "w": terms.function(weight), "x": terms.function(x)}
    match curve.lemma:
        case "triangle":
            return {"S": terms.domain, "x": terms.function(mul(weight, x))}
        case "cauchy-schwarz":
            return {**bindings, "y": ONE}
        case "jensen-power":
            return {**bindings, "p": curve.at(ONE).args[1]}
        case "jensen":
            low, high = (
                opened(bindings["x"], make(op, terms.domain, bindings["x"])) for op in ("argmin", "argmax")
            )
            f = curve.at(bound(0))
            return {**bindings, "a": low, "b": high, "f": f if curve.is_convex else neg(f)}
    return bindings


def jensen_inside(site: Site) -> Iterator[Fact]:
    """The sum of w f(x), against f of the weighted mean."""
    if not (terms := series(site.scope, site.term)):
        return
    for part, weight in each_and_rest(factors(terms.body)):
        curve = _curve(site, part)
        if curve and terms.variable in marks(part) and site.is_nonnegative(weight, terms.variable):
            total, moment = terms.of(weight), terms.of(product([weight, curve.argument]))
            weight = product([terms.measure, weight])
            # Two of the lemmas hold for weights of any total.
            if curve.lemma == "triangle" or site.is_one(total):
                total = ONE
            elif curve.lemma == "jensen-root":
                total, moment = ONE, mul(total, moment)
            else:
                weight, moment = make("div", weight, total), make("div", moment, total)
            bindings = _jensen(site, curve, terms, weight, curve.argument)
            yield site.bound(
                product([total, curve.at(moment)]), not curve.is_convex, curve.lemma, bindings, total
            )


def jensen_outside(site: Site) -> Iterator[Fact]:
    """f of a sum, against the weighted mean of f."""
    curve = _curve(site, site.term)
    terms = curve and (series(site.scope, curve.argument) or as_one_series(site.scope, curve.argument))
    if curve and terms and terms.body is not ONE:
        for weight, x in _as_means(site, terms) if curve.lemma != "triangle" else [(ONE, terms.body)]:
            bindings = _jensen(site, curve, terms, product([terms.measure, weight]), x)
            yield site.bound(terms.of(product([weight, curve.at(x)])), curve.is_convex, curve.lemma, bindings)


def _as_means(site: Site, terms: Series) -> list[tuple[Term, Term]]:
    """The ways to write a sum's body as a weight times a value, so that the weights add up to 1."""
    if terms.event:
        return [(ONE, terms.body)]
    parts = factors(terms.body)
    splits = [(w, x) for w, x in each_and_rest(parts) if len(parts) > 1 and site.is_one(terms.of(w))]
    count = terms.of(ONE)
    return splits or [(make("div", ONE, count), mul(count, terms.body))]


def chords(prover: Prover, scope: Scope, goal: Term) -> Iterator[Fact]:
    """That a declared function is convex, or concave, at three of its arguments in the goal."""
    for name, formula in prover.world.curves.items():
        calls = [part for part in subterms(goal) if part.op == "name" and part.value.name == name]
        for x, z, y in permutations([call.args[-1] for call in calls if not call.loose][:MAX_CALLS], 3):
            coefficient, powers = algebra.factors(scope.theory, make("div", sub(z, y), sub(x, y)))
            t = as_term(
                scaled(coefficient, scope.theory.tidy(frozenset(factor for factor in powers if factor[1])))
            )
            if all(map(scope.is_member, (t, x, y), (interval(ZERO, ONE), *[formula.args[0]] * 2))):
                yield prover.applied(scope, ready(Evident(formula)), (x, y, t))


def cauchy_schwarz(site: Site, other: Term) -> Iterator[Fact]:
    """The product of two sums of non-negative terms is at least the squared sum of geometric means."""
    outer = series(site.scope, site.term)
    index = outer and site.scope.fresh(outer.domain, site.term, other)
    both = [terms for term in (site.term, other) if (terms := series(site.scope, term, index))]
    if len(both) < 2 or both[0].measure is not both[1].measure:
        return
    if all(site.is_nonnegative(terms.body, index) for terms in both):
        shared = [part for part in factors(both[0].body) if part in factors(both[1].body)]
        x, y = (product([_root(p) for p in factors(terms.body) if p not in shared]) for terms in both)
        families = {"w": product([both[0].measure, *shared]), "x": x, "y": y}
        bindings = {"S": both[0].domain, **{name: both[0].function(body) for name, body in families.items()}}
        lower = square(both[0].of(product([*shared, x, y])))
        yield site.at(mul(site.term, other)).bound(lower, BELOW, "cauchy-schwarz", bindings)


def _root(term: Term) -> Term:
    if term.op == "pow" and term.args[1] is TWO:
        return term.args[0]
    return term if term.op in EVENTS else sqrt(term)
