"""Guessing what a pattern's unknown names stand for. Whoever uses a guess checks it."""

from collections.abc import Container

from proofcheck.core.terms import BINDERS, Term, bound, rewrite

Bindings = dict[str, Term]


def match(pattern: Term, term: Term, unknown: Container[str], bindings: Bindings, depth: int = 0) -> bool:
    """Add to `bindings`. A family is bound where its indices are distinct bound variables."""
    if pattern.op == "bound" and pattern.value >= depth:
        return True
    if pattern.op == "name" and pattern.value.name in unknown:
        body = _as_function(term, pattern.args, depth)
        return body is None or bindings.setdefault(pattern.value.name, body) is body
    if (pattern.op, pattern.value, len(pattern.args)) != (term.op, term.value, len(term.args)):
        return False
    binds = pattern.op in BINDERS
    pairs = enumerate(zip(pattern.args, term.args, strict=True))
    return all(match(inner, part, unknown, bindings, depth + (binds and i)) for i, (inner, part) in pairs)


def _as_function(term: Term, indices: tuple[Term, ...], depth: int) -> Term | None:
    places = {
        index.value: i
        for i, index in enumerate(reversed(indices))
        if index.op == "bound" and index.value < depth
    }
    if len(places) < len(indices) or term.loose & ~sum(1 << level for level in places):
        return None

    def renumbered(part: Term, above: int) -> Term | None:
        if not part.loose >> above:
            return part
        return bound(places[part.value - above] + above) if part.op == "bound" else None

    return rewrite(term, renumbered)
