"""Bounds on the chance that a variable is large, and on the mean of its exponential."""

from collections.abc import Iterator

from proofcheck.core.quantities import square
from proofcheck.core.terms import MINUS_ONE, ONE, TRUE, ZERO, Term, add, bound, make, mul, neg, num, sub
from proofcheck.kernel.derivation.formulas import OUTCOMES, marks, substitute
from proofcheck.kernel.derivation.polynomials import as_term
from proofcheck.provers.derivation.facts.site import ABOVE, Site
from proofcheck.provers.derivation.shapes import Series, each_and_rest, extent, factors, product, series
from proofcheck.provers.derivation.steps import Fact, at_most


def moment(site: Site) -> Iterator[Fact]:
    """A weighted sum or a mean of an exponential of one bounded variable."""
    terms = series(site.scope, site.term)
    for part, weight in each_and_rest(factors(terms.body)) if terms else ():
        assert terms
        if part.op != "exp" or not (linear := _linear(site, part.args[0], terms.variable)):
            continue
        s, x, rest = linear
        if (ends := extent(site.scope.fixing(terms.variable), x)) and site.is_one(terms.of(weight)):
            mean = mul(s, terms.of(product([weight, x])))
            upper = make(
                "exp", add(rest, mean, make("div", mul(square(s), square(sub(ends[1], ends[0]))), num(8)))
            )
            families = {"w": terms.function(product([terms.measure, weight])), "x": terms.function(x)}
            bindings = {"S": terms.domain, "a": ends[0], "b": ends[1], "s": s, **families}
            yield site.bound(upper, ABOVE, "hoeffding-lemma-sum", bindings, make("exp", rest))


def _linear(site: Site, term: Term, outcome: Term) -> tuple[Term, Term, Term] | None:
    """The term as `slope * x + rest`, where only the atom x varies with the outcome."""
    poly = site.scope.world.declared.normal(term)
    varying = {factor for monomial in poly for factor in monomial if outcome in marks(factor[0])}
    if len(varying) != 1 or next(iter(varying))[1] != 1:
        return None
    slope = {monomial - varying: weight for monomial, weight in poly.items() if monomial >= varying}
    rest = {monomial: weight for monomial, weight in poly.items() if not monomial >= varying}
    return as_term(slope), next(iter(varying))[0], as_term(rest)


def tail(site: Site) -> Iterator[Fact]:
    """The chance of an inequality. A strict one is weakened first, and one on both sides is split."""
    terms = series(site.scope, site.term)
    if not (terms and terms.event is OUTCOMES and terms.body.op in ("le", "lt")):
        return
    level, x = terms.body.args
    if x.op == "abs":
        yield site.hoping(at_most(site.term, make("div", terms.of(square(x.args[0])), square(level))), 3)
    sides = [x.args[0], neg(x.args[0])] if x.op == "abs" else [x]
    chances = [terms.of(at_most(level, side)) for side in sides]
    if site.mentions("exp", "div"):
        if chances != [site.term]:
            yield site.hoping(at_most(site.term, add(*chances)), 3)
        for side in sides:
            yield from (_hoeffding if site.mentions("exp") else _cantelli)(site, terms, sub(side, level))


def _cantelli(site: Site, terms: Series, excess: Term) -> Iterator[Fact]:
    t = as_term(site.scope.normal(neg(terms.of(excess))))
    if site.scope.holds(make("lt", ZERO, t)):
        yield site.lemma("cantelli", t=t, X=terms.function(excess))


def _hoeffding(site: Site, terms: Series, excess: Term) -> Iterator[Fact]:
    """The excess is a multiple of a sum of bounded variables, or of just one, less a level."""
    if not (linear := _linear(site, excess, terms.variable)):
        return
    slope, total, rest = linear
    index = site.scope.fresh(make("set", ONE), total)
    each = series(site.scope, total) or Series(index, TRUE, ONE, total)
    sign = ONE if site.is_nonnegative(slope) else MINUS_ONE
    x = mul(sign, each.body)
    if ends := extent(site.scope, x):
        t = sub(make("div", neg(rest), mul(sign, slope)), each.of(terms.of(x)))
        family = substitute(x, {each.variable: bound(1), terms.variable: bound(0)})
        yield site.lemma("hoeffding", S=each.domain, a=ends[0], b=ends[1], t=t, X=family)
