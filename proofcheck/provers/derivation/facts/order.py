"""The inequalities that need only order."""

from collections.abc import Iterator

from proofcheck.core.terms import ONE, ZERO
from proofcheck.kernel.derivation.formulas import opened
from proofcheck.kernel.derivation.rules import Evident
from proofcheck.provers.derivation.conditions import members_at_hand
from proofcheck.provers.derivation.facts.site import BELOW, Site
from proofcheck.provers.derivation.shapes import closed_parts, extent, product, series
from proofcheck.provers.derivation.steps import Fact, at_most, ready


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
        (domain, body), is_least = best.args, best.op == "argmin"
        here, name = site.at(opened(body, best)), "minimum" if is_least else "maximum"
        for value in members_at_hand(site.scope.theory, domain, [site.goal]):
            if value is not best:
                yield here.bound(opened(body, value), is_least, name, {"S": domain, "x": body}, at=(value,))
