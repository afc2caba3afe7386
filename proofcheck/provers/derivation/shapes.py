"""A term as it is written: its summands, their factors, and the sums and means among those."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

from proofcheck.core.terms import (
    BINDERS,
    HALF,
    MINUS_ONE,
    ONE,
    ZERO,
    Term,
    add,
    bound,
    instantiate,
    make,
    mul,
    num,
    sub,
    subterms,
)
from proofcheck.kernel.derivation import domains
from proofcheck.kernel.derivation.formulas import (
    EVENTS,
    OUTCOMES,
    chance,
    element,
    marks,
    mass,
    opened,
    over,
    plain,
    substitute,
)
from proofcheck.kernel.derivation.polynomials import as_constant, as_term
from proofcheck.kernel.derivation.scope import Scope

ARITHMETIC = frozenset({"add", "mul", "div", "pow", "abs", "log", "exp", "if", "num"}) | EVENTS
TWO = num(2)


class Series(NamedTuple):
    """A sum or a mean, as the sum over `variable` of `guard * weight * body`."""

    variable: Term
    guard: Term
    weight: Term
    body: Term
    event: Term | None = None  # of a mean

    @property
    def domain(self) -> Term:
        return self.variable.args[0]

    @property
    def measure(self) -> Term:
        return product([self.guard, self.weight])

    def of(self, body: Term) -> Term:
        """The same sum or mean, of another body."""
        if self.event:
            return make("mean", make("each", self.event, self.function(body)))
        return over("sum", self.variable, product([self.measure, body]))

    def function(self, body: Term) -> Term:
        """What a lemma's family stands for, if its members are the values of this body."""
        return substitute(body, {self.variable: bound(0)})


def series(scope: Scope, term: Term, variable: Term | None = None) -> Series | None:
    """If a variable is given, only a sum over its domain."""
    match term:
        case Term("sum", (domain, body)) | Term("mean", (Term("each", (domain, body)),)):
            index = variable or scope.fresh(scope.domain(plain(domain)), term)
            if scope.domain(plain(domain)) is not index.args[0]:
                return None
            value, guard, share = element(domain, index)
            if term.op == "sum":
                return Series(index, guard, share, opened(body, value))
            weight = mass(index) if domain is OUTCOMES else make("div", mass(index), chance(domain))
            return Series(index, guard, weight, opened(body, index), domain)
    return None


def merged(scope: Scope, term: Term) -> Series | None:
    """A combination of sums over one domain as one sum, if need be after the draws are averaged out."""
    for form in (term, as_term(scope.normal(term))) if any(map(is_series, units(term))) else ():
        items = [(parts, next(filter(is_series, parts), ONE)) for parts in summands(form)]
        first = items and series(scope, items[0][1])
        index = first and scope.fresh(first.domain, form)
        found = [terms for _, part in items if index and (terms := series(scope, part, index))]
        if found and len(found) == len(items) and len({terms.measure for terms in found}) == 1:
            bodies = [
                product([terms.body if x is part else x for x in parts])
                for (parts, part), terms in zip(items, found, strict=True)
                if parts.count(part) == 1
            ]
            if len(bodies) == len(items) and (form is not term or not scope.knows_laws):
                return found[0]._replace(body=add(*bodies))
    return None


def square(x: Term) -> Term:
    return make("pow", x, TWO)


def root(x: Term) -> Term:
    return make("pow", x, HALF)


def product(terms: Iterable[Term]) -> Term:
    return mul(*[term for term in terms if term is not ONE])


def factors(term: Term) -> list[Term]:
    """A divisor becomes a power."""
    match term:
        case Term("mul", parts):
            return [factor for part in parts for factor in factors(part)]
        case Term("div", (top, bottom)):
            inverses = [
                num(1 / x.value) if x.op == "num" and x.value else make("pow", x, MINUS_ONE)
                for x in factors(bottom)
            ]
            return factors(top) + inverses
    return [] if term is ONE else [term]


def summands(term: Term) -> list[list[Term]]:
    """Each as its factors. A lone bracket is multiplied out, unless it is one information quantity."""
    if term.op == "add" and not is_information(term):
        return [summand for part in term.args for summand in summands(part)]
    parts = factors(term)
    brackets = [part for part in parts if part.op == "add" and not is_information(part)]
    others = [part for part in parts if part not in brackets]
    if len(brackets) == 1 and (
        all(part.op == "num" for part in others) or any(map(is_series, units(brackets[0])))
    ):
        return [others + summand for summand in summands(brackets[0])]
    return [] if ZERO in parts else [parts]


def is_series(term: Term) -> bool:
    return term.op in ("sum", "mean")


def is_information(term: Term) -> bool:
    """Whether a term is a fixed combination of entropies and of their sums."""
    match term:
        case Term("add", parts) if parts:
            return all(map(is_information, parts))
        case Term("mul", (Term("num"), x)) | Term("sum", (Term("range" | "name"), x)):
            return is_information(x)
    return term.op == "uncertainty"


def units(term: Term) -> Iterator[Term]:
    """The largest parts of a term that are not arithmetic. One information quantity is one part."""
    if term.op in ARITHMETIC and not is_information(term):
        for arg in term.args[:1] if term.op == "in" else term.args:
            yield from units(arg)
    else:
        yield term


def at_outcome(term: Term, outcome: Term, *operators: str) -> list[Term]:
    """The parts with these operators that depend on one bound variable, as if it were this outcome."""
    found = [part for part in subterms(term) if part.op in operators and part.loose.bit_count() == 1]
    return list(dict.fromkeys(instantiate(part, *[outcome] * part.loose.bit_length()) for part in found))


def has_binder(term: Term) -> bool:
    return any(part.op in BINDERS for part in subterms(term))


def is_linear(goal: Term) -> bool:
    """Whether the sides of a relation are combinations of units, with numbers as coefficients."""
    products = [[x for x in parts if x.op != "num"] for side in goal.args for parts in summands(side)]
    return all(len(parts) < 2 and all([*units(x)] == [x] for x in parts) for parts in products)


def is_conditioned(term: Term) -> bool:
    """Whether a term holds a mean over an event, which may have no chance."""
    return any(part.op == "filter" for part in subterms(term))


def extent(scope: Scope, term: Term) -> tuple[Term, Term] | None:
    """Likely bounds on a term, from the domains of the names in it."""
    if term.op == "num":
        return term, term
    if term.op in EVENTS:
        return ZERO, ONE
    if term.op == "mean" and (inner := series(scope, term)):
        ends = extent(scope, inner.body)
        return ends if ends and inner.variable not in marks(add(*ends)) else None
    if term.op == "add" and all(parts := [extent(scope, part) for part in term.args]):
        low, high = (add(*ends) for ends in zip(*filter(None, parts), strict=True))
        return _numeral(scope, low), _numeral(scope, high)
    if (
        term.op == "mul"
        and len(term.args) == 2
        and term.args[0].op == "num"
        and (ends := extent(scope, term.args[1]))
    ):
        low, high = (_numeral(scope, mul(term.args[0], end)) for end in ends)
        return (low, high) if term.args[0].value >= 0 else (high, low)
    home = scope.home(term)
    limits = domains.limits(term, home) if home else []
    return (limits[0].args[0], limits[1].args[1]) if len(limits) == 2 else None


def _numeral(scope: Scope, term: Term) -> Term:
    value = as_constant(scope.world.bare.normal(term))
    return term if value is None else num(value)


def difference(left: Term, right: Term) -> Term:
    return left if right is ZERO else sub(left, right)
