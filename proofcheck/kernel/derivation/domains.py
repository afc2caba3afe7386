"""What is known to lie in which domain."""

from itertools import starmap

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
from proofcheck.kernel.derivation.formulas import (
    EVENTS,
    FALSE,
    chance,
    every,
    opened,
    whole,
)
from proofcheck.kernel.derivation.polynomials import Poly, Rational, as_term, constant
from proofcheck.kernel.derivation.theory import Theory

_MINUS_INFINITY = neg(INFINITY)


def home(theory: Theory, atom: Term) -> Term | None:
    """The domain that an atom lies in by its very nature."""
    return theory.once(_home, atom, meanwhile=None)


def _home(theory: Theory, atom: Term) -> Term | None:
    match atom:
        case Term("free", (domain,)):
            return domain
        case Term("argmin" | "argmax", (domain, _)) if theory.is_inhabited(domain):
            return domain
        case Term("call", (Term("free", (Term("functions", (*sets, codomain)),)), *args)):
            return codomain if are_members(theory, tuple(args), tuple(sets)) else None
        case Term("name", args, symbol) if family := theory.signature.families.get(symbol.name):
            if are_members(theory, args, family.indices):
                is_mass = family.kind == "distribution"
                return interval(ZERO, ONE) if is_mass else family.domain and instantiate(family.domain, *args)
    return None


def are_members(theory: Theory, values: tuple[Term, ...], nested: tuple[Term, ...]) -> bool:
    """Whether each value lies in its domain, which is under the binders of those before it."""
    return len(values) == len(nested) and all(
        is_member(theory, values[i], instantiate(domain, *values[:i])) for i, domain in enumerate(nested)
    )


def is_member(theory: Theory, value: Term, domain: Term) -> bool:
    return theory.once(_is_member, value, domain, meanwhile=False)


def _is_member(theory: Theory, value: Term, domain: Term) -> bool:
    if domain is REALS or (value.op == "free" and value.args[0] is domain):
        return True
    # Between ranges it is often plain without the hypotheses, whose instances would ask this very question.
    theories = (theory.bare, theory) if domain.op == "range" else (theory,)
    return any(each.expand(make("in", value, domain)) == constant(1) for each in theories)


def membership(theory: Theory, value: Term, domain: Term) -> Poly:
    own = home(theory, value)
    value, domain = as_term(theory.expand(value)), theory.domain(domain)
    for wider in own, home(theory, value):
        wider = wider and theory.domain(wider)
        while wider and wider is not domain and wider.op == "filter":
            wider = wider.args[0]
        if wider is domain or (wider and wider.op == domain.op == "set" and {*wider.args} <= {*domain.args}):
            return constant(1)
    match domain:
        case Term("range" | "interval"):
            return theory.expand(
                every(whole(value) if domain.op == "range" else TRUE, *limits(value, domain))
            )
        case Term("set", members):
            return theory.expand(make("or", *[make("eq", value, member) for member in members]))
        case Term("union", parts):
            return theory.expand(make("or", *[make("in", value, part) for part in parts]))
        case Term("filter", (wider, condition)):
            return theory.expand(make("and", make("in", value, wider), opened(condition, value)))
        case Term("image", (Term("each", (event, body)),)):
            return theory.expand(make("nonzero", chance(event, make("eq", body, value))))
    return theory.atom(make("in", value, domain))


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


def span(theory: Theory, domain: Term) -> Poly | None:
    """The last of a range less its first, if both are whole numbers."""
    if domain.op == "range" and all(is_whole(theory, theory.expand(end)) for end in domain.args):
        return theory.expand(sub(domain.args[1], domain.args[0]))
    return None


def is_whole(theory: Theory, poly: Poly) -> bool:
    def is_whole_power(atom: Term, power: Rational) -> bool:
        return power == 0 or (power > 0 and power.denominator == 1 and _is_whole(theory, atom))

    return all(
        coefficient.denominator == 1 and all(starmap(is_whole_power, monomial))
        for monomial, coefficient in poly.items()
    )


def _is_whole(theory: Theory, atom: Term) -> bool:
    if atom.op in EVENTS or atom.op in ("floor", "rank"):
        return True
    if atom.op == "sum":
        return is_whole(theory, theory.expand(opened(atom.args[1], theory.fresh(atom.args[0], atom))))
    domain = home(theory, atom)
    if domain is None:
        return False
    if domain.op == "set":
        return all(member.value.denominator == 1 for member in domain.args)
    is_integer = atom.op == "name" and theory.signature.families[atom.value.name].kind == "integer"
    return is_integer or domain.op == "range"


def is_label(theory: Theory, term: Term) -> bool:
    """Whether `term = 0` is better read as one value among others than as a number's vanishing."""
    return term.op in ("free", "argmin", "argmax") or (term.op == "name" and theory.signature.is_random(term))
