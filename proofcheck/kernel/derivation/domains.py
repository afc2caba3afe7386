"""What is known to lie in which domain."""

from itertools import starmap
from typing import TYPE_CHECKING

from proofcheck.core.terms import (
    INFINITY,
    ONE,
    REALS,
    TRUE,
    ZERO,
    Term,
    instantiate,
    interval,
    make,
    neg,
    sub,
)
from proofcheck.kernel.derivation import signs
from proofcheck.kernel.derivation.formulas import (
    EVENTS,
    FALSE,
    OUTCOMES,
    chance,
    every,
    opened,
    size,
    whole,
)
from proofcheck.kernel.derivation.polynomials import Poly, Rational, as_term, constant

if TYPE_CHECKING:
    from proofcheck.kernel.derivation.scope import Scope

_MINUS_INFINITY = neg(INFINITY)


def home(scope: "Scope", atom: Term) -> Term | None:
    """The domain that an atom lies in by its very nature."""
    match atom:
        case Term("free", (domain,)):
            return domain
        case Term("argmin" | "argmax", (domain, _)) if is_inhabited(scope, domain):
            return domain
        case Term("call", (Term("free", (Term("functions", (*sets, codomain)),)), *args)):
            return codomain if are_members(scope, tuple(args), tuple(sets)) else None
        case Term("name", args, symbol) if family := scope.world.families.get(symbol.name):
            if are_members(scope, args, family.indices):
                is_mass = family.kind == "distribution"
                return interval(ZERO, ONE) if is_mass else family.domain and instantiate(family.domain, *args)
    return None


def are_members(scope: "Scope", values: tuple[Term, ...], nested: tuple[Term, ...]) -> bool:
    """Whether each value lies in its domain, which is under the binders of those before it."""
    return len(values) == len(nested) and all(
        scope.is_member(values[i], instantiate(domain, *values[:i])) for i, domain in enumerate(nested)
    )


def is_member(scope: "Scope", value: Term, domain: Term) -> bool:
    # Between ranges it is often plain without the hypotheses, whose instances would ask this very question.
    scopes = (scope.world.bare, scope) if domain.op == "range" else (scope,)
    return domain is REALS or any(each.expand(make("in", value, domain)) == constant(1) for each in scopes)


def membership(scope: "Scope", value: Term, domain: Term) -> Poly:
    own = scope.home(value)
    value, domain = as_term(scope.expand(value)), scope.domain(domain)
    for wider in own, scope.home(value):
        wider = wider and scope.domain(wider)
        while wider and wider is not domain and wider.op == "filter":
            wider = wider.args[0]
        if wider is domain or (wider and wider.op == domain.op == "set" and {*wider.args} <= {*domain.args}):
            return constant(1)
    match domain:
        case Term("range" | "interval"):
            return scope.expand(every(whole(value) if domain.op == "range" else TRUE, *limits(value, domain)))
        case Term("set", members):
            return scope.expand(make("or", *[make("eq", value, member) for member in members]))
        case Term("union", parts):
            return scope.expand(make("or", *[make("in", value, part) for part in parts]))
        case Term("filter", (wider, condition)):
            return scope.expand(make("and", make("in", value, wider), opened(condition, value)))
        case Term("image", (Term("each", (event, body)),)):
            return scope.expand(make("nonzero", chance(event, lambda w: make("eq", opened(body, w), value))))
    return scope.atom(make("in", value, domain))


def limits(value: Term, domain: Term) -> list[Term]:
    """The bounds that a domain puts on its members."""
    match domain:
        case Term("filter", (wider, _)):
            return limits(value, wider)
        case Term("set", members) if members:
            ends = sorted(members, key=lambda member: member.value)
            return limits(value, interval(ends[0], ends[-1]))
        case Term("range", (first, last)):
            return limits(value, interval(first, last))
        case Term("interval", (low, high), brackets):
            if low is INFINITY or high is _MINUS_INFINITY:
                return [FALSE]
            lower = make("le" if brackets[0] == "[" else "lt", low, value)
            upper = make("le" if brackets[1] == "]" else "lt", value, high)
            return [lower] * (low is not _MINUS_INFINITY) + [upper] * (high is not INFINITY)
    return []


def is_inhabited(scope: "Scope", domain: Term) -> bool:
    if domain.op == "name" or domain is OUTCOMES:
        return True
    steps = span(scope, domain)
    is_long_enough = steps is not None and signs.shows(scope, steps, signs.NONNEGATIVE)
    return is_long_enough or scope.once(_has_size, domain, meanwhile=False)


def _has_size(scope: "Scope", domain: Term) -> bool:
    return signs.shows(scope, scope.expand(size(domain)), signs.POSITIVE)


def span(scope: "Scope", domain: Term) -> Poly | None:
    """The last of a range less its first, if both are whole numbers."""
    if domain.op == "range" and all(is_whole(scope, scope.expand(end)) for end in domain.args):
        return scope.expand(sub(domain.args[1], domain.args[0]))
    return None


def is_whole(scope: "Scope", poly: Poly) -> bool:
    def is_whole_power(atom: Term, power: Rational) -> bool:
        return power == 0 or (power > 0 and power.denominator == 1 and _is_whole(scope, atom))

    return all(
        coefficient.denominator == 1 and all(starmap(is_whole_power, monomial))
        for monomial, coefficient in poly.items()
    )


def _is_whole(scope: "Scope", atom: Term) -> bool:
    if atom.op in EVENTS or atom.op in ("floor", "rank"):
        return True
    if atom.op == "sum":
        return is_whole(scope, scope.expand(opened(atom.args[1], scope.fresh(atom.args[0], atom))))
    domain = scope.home(atom)
    if domain is None:
        return False
    if domain.op == "set":
        return all(member.value.denominator == 1 for member in domain.args)
    is_integer = atom.op == "name" and scope.world.families[atom.value.name].kind == "integer"
    return is_integer or domain.op == "range"


def is_label(scope: "Scope", term: Term) -> bool:
    """Whether `term = 0` is better read as one value among others than as a number's vanishing."""
    return term.op in ("free", "argmin", "argmax") or (term.op == "name" and scope.world.is_random(term))
