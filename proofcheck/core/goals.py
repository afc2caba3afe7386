"""What is to be decided: a statement, for every model of a context."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from itertools import chain
from typing import Any, Literal

from proofcheck.core.terms import (
    ONE,
    REALS,
    ZERO,
    Symbol,
    Term,
    abstract,
    bound,
    fresh,
    instantiate,
    make,
    subterms,
)

Relation = Literal["=", "!=", "<=", ">=", "<", ">", "independent"]


@dataclass(frozen=True, slots=True)
class Statement:
    """`lhs relation rhs` almost surely, for every choice of bound variables from the domains `over`.

    Each domain lies under the binders of those before it, and the sides lie under them all.
    Only an assumption is ever `independent`: the members of `lhs`, a `tuple` or nested `each`es, are then
    mutually independent given `rhs`. Any other event is assumed as `event = 1`.
    """

    relation: Relation
    lhs: Term
    rhs: Term
    over: tuple[Term, ...] = ()
    labels: tuple[str, ...] = field(default=(), compare=False)  # the bound variables, as written
    origin: object = field(default=None, compare=False, repr=False)  # the tree node that it came from


@dataclass(frozen=True, slots=True)
class Declaration:
    """A name, or a family with one member for each choice from the domains `indices`.

    Each domain lies under the binders of those before it; `domain` and `body` lie under them all.

    set           any non-empty finite set
    integer       any integer in the interval `domain`
    value         any member of `domain`, an interval or a finite set: `real` and `function`
    distribution  masses that sum to 1 over the last `outcomes` indices
    convex, concave  any such real function on the interval `domain`; its argument is one more index
    random        finitely many values in `domain`, in any joint law with all that comes before
    draw          a fresh draw from `domain`; `body`, under one more binder, is each outcome's mass
    let           equal to `body`, which names itself or later declarations only at earlier rounds
    """

    name: str
    kind: Literal["set", "integer", "value", "distribution", "convex", "concave", "random", "draw", "let"]
    indices: tuple[Term, ...] = ()
    domain: Term | None = None
    body: Term | None = None
    outcomes: int = 0
    # Its line's position within each enclosing loop, outermost first, and which indices count those loops.
    place: tuple[int, ...] = ()
    rounds: tuple[int, ...] = ()

    @property
    def member(self) -> Term:
        """Its name at its own bound indices. Not for a `let`, whose body decides if it is random."""
        indices = tuple(bound(k) for k in reversed(range(len(self.indices))))
        return Term("name", indices, Symbol(self.name, self.kind in ("random", "draw")))

    def order(self, indices: tuple[Any, ...]) -> tuple[Any, ...]:
        """When the member with these indices is declared: a key to sort the members of all families by."""
        counters = (indices[index] for index in self.rounds)
        return (*chain.from_iterable(zip(self.place, counters, strict=False)), *self.place[-1:])

    def facts(self) -> Iterator[Statement]:
        """What the declaration itself assumes of its members' values."""
        if self.kind == "distribution":
            yield from mass_function(self.member, self.indices, self.outcomes)
        elif self.kind in ("integer", "value", "random") and self.domain and self.domain is not REALS:
            yield Statement("=", make("in", self.member, self.domain), ONE, self.indices)


def mass_function(
    mass: Term, indices: tuple[Term, ...], outcomes: int, origin: object = None
) -> Iterator[Statement]:
    """That `mass` is never negative, and sums to 1 over its last `outcomes` indices."""
    yield Statement(">=", mass, ZERO, indices, origin=origin)
    for domain in reversed(indices[-outcomes:]):
        mass = make("sum", domain, mass)
    yield Statement("=", mass, ONE, indices[:-outcomes], origin=origin)


@dataclass(frozen=True, slots=True, eq=False)
class Context:
    declarations: Mapping[str, Declaration]  # in the order written
    assumptions: tuple[Statement, ...] = ()

    def unfold(self, term: Term) -> Term:
        """The body of a `let` at the indices of `term`, which has no loose variables; else `term`."""
        if term.op == "name":
            declaration = self.declarations[term.value.name]
            if declaration.kind == "let" and declaration.body:
                return instantiate(declaration.body, *term.args)
        return term

    def needs(self, terms: Iterable[Term]) -> set[str]:
        """The names that these terms mention, directly or through others."""
        found: set[str] = set()
        waiting = list(terms)
        while new := names(waiting) - found:
            found |= new
            waiting = [term for name in new for term in terms_of(self.declarations[name])]
        return found


@dataclass(frozen=True, slots=True)
class Goal:
    context: Context
    statement: Statement


def terms_of(owner: Statement | Declaration) -> tuple[Term, ...]:
    if isinstance(owner, Statement):
        return (owner.lhs, owner.rhs, *owner.over)
    return (*owner.indices, *filter(None, (owner.domain, owner.body)))


def names(terms: Iterable[Term]) -> set[str]:
    return {term.value.name for term in subterms(*terms) if term.op == "name"}


def opened(domains: tuple[Term, ...]) -> list[tuple[Term, Term]]:
    """A `fresh` variable for each of these nested domains, beside the domain in terms of earlier ones."""
    pairs: list[tuple[Term, Term]] = []
    for domain in domains:
        pairs.append((fresh(), instantiate(domain, *(variable for variable, _ in pairs))))
    return pairs


def closed(pairs: list[tuple[Term, Term]]) -> tuple[Term, ...]:
    """The inverse of `opened`."""
    variables = [variable for variable, _ in pairs]
    return tuple(abstract(domain, *variables[:i]) for i, (_, domain) in enumerate(pairs))
