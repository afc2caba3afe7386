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
from proofcheck.kernel.derivation.scope import Scope, World
from proofcheck.provers.derivation.steps import Fact, added_up, at_most, scaled_up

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

    def added_up(self, scope: Scope, fact: Fact) -> Fact:
        """The same sum or mean of an inequality, which holds in this scope of its variable and guard."""
        weighted = at_most(*[product([self.weight, side]) for side in fact.claim.args])
        return added_up(self.variable, self.guard, scaled_up(scope, weighted, fact, self.weight))

    def function(self, body: Term) -> Term:
        """What a lemma's family stands for, if its members are the values of this body."""
        return substitute(body, {self.variable: bound(0)})


def series(scope: Scope, term: Term, variable: Term | None = None) -> Series | None:
    """If a variable is given, only a sum over its domain."""
    match term:
        case Term("sum", (domain, body)) | Term("mean", (Term("each", (domain, body)),)):
            index = variable or scope.fresh(scope.theory.domain(plain(domain)), term)
            if scope.theory.domain(plain(domain)) is not index.args[0]:
                return None
            value, guard, share = element(domain, index)
            if term.op == "sum":
                return _with_mass(Series(index, guard, share, opened(body, value)))
            weight = mass(index) if domain is OUTCOMES else make("div", mass(index), chance(domain))
            return Series(index, guard, weight, opened(body, index), domain)
    return None


def _with_mass(terms: Series) -> Series:
    """Normal forms write a mean as a sum over the outcomes, with their masses among its factors."""
    parts, weight = factors(terms.body), mass(terms.variable)
    if weight not in parts:
        return terms
    parts.remove(weight)
    return terms._replace(weight=product([terms.weight, weight]), body=product(parts))


def as_one_series(scope: Scope, term: Term) -> Series | None:
    """A combination of sums over one domain as one sum, with any draws averaged out."""
    if not any(map(is_series, units(term))):
        return None
    as_written = None if scope.knows_laws else _merged(scope, term)
    return as_written or _merged(scope, as_term(scope.normal(term)))


def _merged(scope: Scope, term: Term) -> Series | None:
    found: list[Series] = []
    for parts in summands(term):
        total = next(filter(is_series, parts), ONE)
        if not (own := series(scope, total)) or parts.count(total) > 1:
            return None
        terms = series(scope, total, found[0].variable if found else scope.fresh(own.domain, term))
        if not terms or (found and terms.measure is not found[0].measure):
            return None
        found.append(terms._replace(body=product([terms.body if x is total else x for x in parts])))
    return found[0]._replace(body=add(*[terms.body for terms in found])) if found else None


def contains(term: Term, *operators: str) -> bool:
    return any(part.op in operators for part in subterms(term))


def closed_parts(term: Term, *operators: str) -> list[Term]:
    """The parts with these operators that depend on no bound variable."""
    return [part for part in subterms(term) if part.op in operators and not part.loose]


def random_names(world: World, *terms: Term) -> set[str]:
    present = marks(make("and", *terms))
    return {
        name for name in world.families.keys() & present if world.families[name].kind in ("random", "draw")
    }


def each_and_rest(parts: list[Term]) -> Iterator[tuple[Term, Term]]:
    """Each factor, with the product of the others."""
    return ((part, product(parts[:i] + parts[i + 1 :])) for i, part in enumerate(parts))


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
    return contains(term, *BINDERS)


def is_linear(goal: Term) -> bool:
    """Whether the sides of a relation are combinations of units, with numbers as coefficients."""
    products = [[x for x in parts if x.op != "num"] for side in goal.args for parts in summands(side)]
    return all(len(parts) < 2 and all([*units(x)] == [x] for x in parts) for parts in products)


def is_conditioned(term: Term) -> bool:
    """Whether a term holds a mean over an event, which may have no chance."""
    return contains(term, "filter")


def extent(scope: Scope, term: Term) -> tuple[Term, Term] | None:
    """Likely bounds on a term, from the domains of the names in it."""
    match term:
        case Term("num"):
            return term, term
        case Term(op) if op in EVENTS:
            return ZERO, ONE
        case Term("mean") if inner := series(scope, term):
            ends = extent(scope, inner.body)
            return ends if ends and inner.variable not in marks(add(*ends)) else None
        case Term("add", parts) if all(extents := [extent(scope, part) for part in parts]):
            low, high = (_numeral(scope, add(*ends)) for ends in zip(*filter(None, extents), strict=True))
            return low, high
        case Term("mul", (Term("num") as scale, x)) if ends := extent(scope, x):
            low, high = (_numeral(scope, mul(scale, end)) for end in ends)
            return (low, high) if scale.value >= 0 else (high, low)
    home = scope.home(term)
    limits = domains.limits(term, home) if home else []
    return (limits[0].args[0], limits[1].args[1]) if len(limits) == 2 else None


def _numeral(scope: Scope, term: Term) -> Term:
    value = as_constant(scope.world.bare.normal(term))
    return term if value is None else num(value)


def divergence_parts(term: Term) -> tuple[Term, Term] | None:
    """The p and q of `p log(p/q)`, which is one outcome's share of KL(P || Q)."""
    match term:
        case Term("if", (_, zero, finite)) if zero is ZERO:
            return divergence_parts(finite)
        case Term("mul", (p, Term("log", (Term("div", (top, q)),)))) if top is p:
            return p, q
    return None


def variation(domain: Term, p: Term, q: Term) -> Term:
    """TV(P, Q), from the masses of a bound outcome."""
    return mul(HALF, make("sum", domain, make("abs", sub(p, q))))
