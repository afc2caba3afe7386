"""The inequalities that need only order."""

from collections.abc import Iterator

from proofcheck.core.terms import ONE, ZERO, Term, make
from proofcheck.kernel.derivation.formulas import EVENTS, marks, opened, over, substitute
from proofcheck.kernel.derivation.rules import Evident
from proofcheck.provers.derivation.conditions import members_at_hand
from proofcheck.provers.derivation.facts.site import ABOVE, BELOW, Site
from proofcheck.provers.derivation.shapes import closed_parts, extent, product, series
from proofcheck.provers.derivation.steps import Fact, at_most, ready, scaled_up


def one_term(site: Site) -> Iterator[Fact]:
    """A sum of terms that are not negative is at least each of them."""
    terms = series(site.scope, site.term)
    if not terms or terms.body is ONE or not site.is_nonnegative(terms.body, terms.variable):
        return
    yield ready(Evident(at_most(ZERO, site.term)))
    if not terms.event:
        body = terms.function(product([terms.measure, terms.body]))
        for value in members_at_hand(site.scope.theory, terms.domain, [site.goal]):
            yield site.bound(
                opened(body, value), BELOW, "term-below-sum", {"S": terms.domain, "x": body}, at=(value,)
            )


def ranges(site: Site) -> Iterator[Fact]:
    """A mean lies where its terms do."""
    if site.term.op == "mean" and (ends := extent(site.scope, site.term)):
        yield site.hoping(at_most(ends[0], site.term))
        yield site.hoping(at_most(site.term, ends[1]))


def optimal(site: Site) -> Iterator[Fact]:
    """An argmin or argmax in the goal, against each other member in it."""
    for best in closed_parts(site.goal, "argmin", "argmax"):
        values = members_at_hand(site.scope.theory, best.args[0], [site.goal])
        yield from (optimality(site, best, value) for value in values if value is not best)


def optimality(site: Site, best: Term, value: Term) -> Fact:
    (domain, body), is_least = best.args, best.op == "argmin"
    here, name = site.at(opened(body, best)), "minimum" if is_least else "maximum"
    return here.bound(opened(body, value), is_least, name, {"S": domain, "x": body}, at=(value,))


def one_choice(site: Site) -> Iterator[Fact]:
    """The mean of a term at a random argmax is at most the sum of its means. For events, the union bound."""
    mean = series(site.scope, site.term)
    choices = closed_parts(mean.body, "argmin", "argmax") if mean and mean.event else []
    for best in [each for each in choices if mean and mean.variable in marks(each)][:1]:
        assert mean
        scope = site.scope.fixing(mean.variable).assuming(mean.guard)
        index = scope.fresh(best.args[0], site.term)
        body = substitute(mean.body, {best: index})
        for term in [body, make("not", body)] if body.op in EVENTS else [body]:
            if site.at(term, scope).is_nonnegative(term, index):
                total = over("sum", index, term)
                here = site.at(opened(total.args[1], best), scope)
                bindings = {"S": best.args[0], "x": total.args[1]}
                fact = mean.added_up(scope, here.bound(total, ABOVE, "term-below-sum", bindings, at=(best,)))
                yield scaled_up(
                    site.scope, at_most(mean.of(here.term), over("sum", index, mean.of(term))), fact
                )
