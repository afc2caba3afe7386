"""Bounds on the rank of a matrix."""

from collections.abc import Iterator

from proofcheck.core.terms import Term, bound, make, mul
from proofcheck.kernel.derivation.formulas import marks, opened, size, substitute
from proofcheck.provers.derivation.facts.site import ABOVE, Site
from proofcheck.provers.derivation.shapes import factors, product, series
from proofcheck.provers.derivation.steps import Fact


def rank(site: Site) -> Iterator[Fact]:
    """A matrix is a product through its rows, through its columns, and through a sum that each entry is."""
    match site.term:
        case Term("rank", (Term("each", (rows, Term("each", (columns, entry)) as row)),)) if (
            not columns.loose
        ):
            i = site.scope.fresh(rows, site.term)
            j = site.scope.fresh(columns, i)
            same = make("eq", bound(1), bound(0))
            ways = (
                (rows, same, entry),
                (columns, entry, same),
                *_products(site, opened(opened(row, i).args[1], j), i, j),
            )
            for inner, left, right in ways:
                bindings = {"S": rows, "T": columns, "K": inner, "U": left, "V": right}
                yield site.bound(size(inner), ABOVE, "rank-of-product", bindings)


def _products(site: Site, entry: Term, i: Term, j: Term) -> Iterator[tuple[Term, Term, Term]]:
    """A set and two families, whose product over that set is the entry."""
    parts = [piece for part in factors(entry) for piece in _apart(part)]
    for position, part in enumerate(parts):
        first = series(site.scope, part)
        k = first and site.scope.fresh(first.domain, j)
        if k and (terms := series(site.scope, part, k)) and marks(terms.domain).isdisjoint((i, j)):
            pieces = [*parts[:position], *factors(mul(terms.measure, terms.body)), *parts[position + 1 :]]
            left = substitute(product(x for x in pieces if j not in marks(x)), {i: bound(1), k: bound(0)})
            right = substitute(product(x for x in pieces if j in marks(x)), {k: bound(1), j: bound(0)})
            if i not in marks(right):
                yield terms.domain, left, right


def _apart(factor: Term) -> list[Term]:
    """A power of a product, as the powers of its factors."""
    if factor.op != "pow":
        return [factor]
    return [make("pow", x, factor.args[1]) for x in factors(factor.args[0])]
