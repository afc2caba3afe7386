"""Guessing what a pattern's unknown names stand for. Whoever uses a guess checks it."""

from collections.abc import Container
from fractions import Fraction
from functools import lru_cache

from proofcheck.core.terms import BINDERS, Symbol, Term, bound, num, rewrite, sub, subterms
from proofcheck.kernel.derivation.formulas import REMEMBERED_TERMS, age, marks, opened, variable
from proofcheck.kernel.derivation.polynomials import as_term
from proofcheck.kernel.derivation.scope import Scope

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


def shift(term: Term, index: Term) -> Fraction | None:
    """The number that a term adds to an index."""
    if term.op != "add":
        return Fraction(0) if term is index else None
    others = [part for part in term.args if part.op != "num"]
    inner = shift(others[0], index) if len(others) == 1 else None
    return None if inner is None else inner + sum(part.value for part in term.args if part.op == "num")


def _members(term: Term, index: Term) -> dict[tuple[Symbol, int, Fraction], Term]:
    """Those at a fixed distance from an index: by their family, the index's place, and that distance."""
    return {
        (part.value, place, offset): part
        for part in subterms(term)
        if part.op == "name"
        for place, arg in enumerate(part.args)
        if (offset := shift(arg, index)) is not None
    }


def indices_of(scope: Scope, pattern: Term, index: Term, term: Term) -> list[Term]:
    """The values of an index at which a member in the pattern, such as x[t+1], is in the term."""
    places = _members(pattern, index)
    found = (
        as_term(scope.world.bare.normal(sub(part.args[place], num(offset))))
        for part in subterms(term)
        for name, place, offset in places
        if part.op == "name" and part.value == name and not part.args[place].loose
    )
    return list(dict.fromkeys(found))


def recurrences(scope: Scope, term: Term | None = None) -> list[Term]:
    """The hypotheses that relate each member of a sequence to the next: of those in `term`, if given."""
    known = {each: _step(each) for each in (*scope.hypotheses, *scope.noted)}
    return [each for each, step in known.items() if step and (not term or step[1].value.name in marks(term))]


def looks_ahead(recurrence: Term) -> bool:
    """Whether it gives each member from the next one, as dynamic programming does."""
    step = _step(recurrence)
    return bool(step and step[0].args[0] is step[1])


@lru_cache(REMEMBERED_TERMS)
def _step(formula: Term, index: Term | None = None) -> tuple[Term, Term] | None:
    """The relation at the end of a recurrence, and the earlier member in it."""
    if formula.op in ("implies", "and"):
        return _step(formula.args[-1], index)
    if formula.op == "prod":
        own = variable(formula.args[0], 1 + age(formula))
        return _step(opened(formula.args[1], own), index or (own if formula.args[0].op == "range" else None))
    member = index and earlier(formula, index)
    return (formula, member) if member else None


def earlier(term: Term, index: Term) -> Term | None:
    """A member of a family whose successor is in the term too."""
    places = _members(term, index)
    return next(
        (part for (name, place, offset), part in places.items() if (name, place, offset + 1) in places), None
    )
