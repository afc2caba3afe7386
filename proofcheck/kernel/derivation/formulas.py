"""The total logic in which derivations are written: every term has a real value, so relations chain freely.

Its terms are the core's, read so that nothing is undefined: `x/0` is 0, `log` is ln|x| and 0 at 0, a power
that is no integer is a power of |x|, and a tuple is some real that stands for no other tuple. Chance is
spelled out: a random variable has one more index, an outcome, and each outcome has a positive `mass`.

outcomes                      the finite sample space; a `filter` of it is an event
mean(each(event, X))          E[X | event], and 0 if the event is empty
uncertainty(each(event, X))   H(X | event)
image(each(event, X))         the values that X takes on the event, as a domain
free(domain)                  a variable, which is a member of its domain
nonzero(x), implies(a, b)     events. A formula holds if it is not zero, so `prod` is "for all"
holds(prod(...))              the normal form of `nonzero(prod(...))`
bounded(sup(...))             that it is not the infinity of the sign that this carries. An infinite `sup` or
                              `inf` is 0, so it is finite just if adding 1 to its terms adds 1 to it
"""

from collections.abc import Callable, Iterator, Mapping
from functools import lru_cache
from typing import NamedTuple
from zlib import crc32

from proofcheck.core.terms import (
    BINDERS,
    ONE,
    TRUE,
    ZERO,
    Term,
    bound,
    conjunction,
    make,
    mul,
    neg,
    sub,
)

OUTCOMES = make("outcomes")
FALSE = ZERO
EVENTS = frozenset({"eq", "le", "lt", "in", "not", "and", "or", "implies", "nonzero", "holds", "bounded"})

# Facts about single terms are remembered for this many of them, which is some tens of megabytes.
REMEMBERED_TERMS = 1 << 15
remembered = lru_cache(REMEMBERED_TERMS)
_YOUNGEST = 1 << 62  # bound variables sort after all free ones

Order = tuple[int, int, tuple["Order", ...]]


def variable(domain: Term, serial: int) -> Term:
    return Term("free", (domain,), serial)


@remembered
def marks(term: Term) -> frozenset[Term | str]:
    """The variables and the names on which a term depends."""
    own: list[Term | str] = [term] if term.op == "free" else [term.value.name] if term.op == "name" else []
    return frozenset(own).union(*map(marks, term.args))


def variables(term: Term) -> list[Term]:
    """Oldest first."""
    return sorted((mark for mark in marks(term) if isinstance(mark, Term)), key=order)


@remembered
def age(term: Term) -> int:
    """The serial of the youngest variable in a term."""
    return max((mark.value for mark in marks(term) if isinstance(mark, Term)), default=0)


@remembered
def length(term: Term) -> int:
    return 1 if term.op == "free" else 1 + sum(map(length, term.args))


@remembered
def order(term: Term) -> Order:
    """A sort key: first a term's shape, then its variables by age. Binding the youngest keeps the order."""
    if term.op in ("free", "bound"):
        return 0, term.value if term.op == "free" else _YOUNGEST - term.value, ()
    args = tuple(map(order, term.args))
    # A numeral may be too long to print. It is doubled because -1 and -2 have one hash.
    own = hash(2 * term.value) if term.op == "num" else crc32(f"{term.op}{term.value}".encode())
    return hash((own, *[arg[0] for arg in args])), 0, args


@remembered
def opened(body: Term, value: Term, depth: int = 0) -> Term:
    """The body of a closed binder, at a value."""
    if body.op == "bound":
        return value if body.value == depth else body
    binds = body.op in BINDERS
    args = [
        opened(arg, value, depth + (binds and i)) if arg.loose >> depth else arg
        for i, arg in enumerate(body.args)
    ]
    return Term(body.op, tuple(args), body.value)


@remembered
def parts(term: Term) -> frozenset[Term]:
    """The closed subterms of a term, itself among them."""
    inside = frozenset() if term.op == "free" else frozenset().union(*map(parts, term.args))
    return inside if term.loose else inside | {term}


def substitute(term: Term, mapping: Mapping[Term, Term]) -> Term:
    """Replace closed subterms, all at once. A `bound` in a replacement counts binders from the top."""
    return _substituted(term, tuple(mapping), tuple(mapping.values()), 0)


@remembered
def _substituted(term: Term, old: tuple[Term, ...], new: tuple[Term, ...], depth: int) -> Term:
    if term in old:
        value = new[old.index(term)]
        return bound(value.value + depth) if value.op == "bound" else value
    binds = term.op in BINDERS
    args = [
        arg if parts(arg).isdisjoint(old) else _substituted(arg, old, new, depth + (binds and i))
        for i, arg in enumerate(term.args)
    ]
    return term if term.op == "free" else Term(term.op, tuple(args), term.value)


def over(op: str, variable: Term, body: Term) -> Term:
    """Bind a variable, over its own domain."""
    return make(op, variable.args[0], substitute(body, {variable: bound(0)}))


def conjuncts(formula: Term) -> Iterator[Term]:
    if formula.op == "and":
        for part in formula.args:
            yield from conjuncts(part)
    elif formula is not TRUE:
        yield formula


def has_equation(formula: Term) -> bool:
    if formula.op in ("prod", "implies"):
        return has_equation(formula.args[1])
    if formula.op == "and":
        return any(map(has_equation, formula.args))
    return formula.op == "eq" or (formula.op == "not" and formula.args[0].op in ("prod", "and"))


def every(*formulas: Term) -> Term:
    return conjunction(*dict.fromkeys(conjuncts(make("and", *formulas))))


def negation(formula: Term) -> Term:
    if formula.op == "num":
        return TRUE if formula is FALSE else FALSE
    return formula.args[0] if formula.op == "not" else make("not", formula)


def implies(premise: Term, conclusion: Term) -> Term:
    if premise is FALSE or conclusion is TRUE:
        return TRUE
    return conclusion if premise is TRUE else make("implies", premise, conclusion)


def nonzero(term: Term) -> Term:
    return make("not", make("eq", term, ZERO))


def whole(term: Term) -> Term:
    return make("eq", make("floor", term), term)


def size(domain: Term) -> Term:
    return make("sum", domain, ONE)


def mass(outcome: Term) -> Term:
    return make("mass", outcome)


def chance(event: Term, condition: Term = TRUE) -> Term:
    """The sum over an event of each mass times the condition, in which `bound(0)` is the outcome."""
    return make("sum", event, mul(mass(bound(0)), condition))


def relation(formula: Term) -> tuple[Term, str] | None:
    """The formula as `gap >= 0`, `gap > 0`, `gap = 0` or `gap != 0`, if it is a relation."""
    match formula:
        case Term("le" | "lt" | "eq" as op, (left, right)):
            return difference(right, left), {"le": ">=", "lt": ">", "eq": "="}[op]
        case Term("not", (Term("le" | "lt" | "eq" as op, (left, right)),)):
            return difference(left, right), {"le": ">", "lt": ">=", "eq": "!="}[op]
    return None


def difference(larger: Term, smaller: Term) -> Term:
    return larger if smaller is ZERO else neg(smaller) if larger is ZERO else sub(larger, smaller)


class Element(NamedTuple):
    """What a variable over `plain(domain)` stands for in `domain`."""

    value: Term
    guard: Term  # whether it stands for anything
    share: Term  # of the value; the shares of all that stand for one value add up to 1


def plain(domain: Term) -> Term:
    """The domain that is left without filters and images."""
    if domain.op == "filter":
        return plain(domain.args[0])
    return OUTCOMES if domain.op == "image" else domain


def element(domain: Term, variable: Term) -> Element:
    match domain:
        case Term("filter", (wider, condition)):
            value, guard, share = element(wider, variable)
            return Element(value, every(guard, opened(condition, value)), share)
        case Term("image", (Term("each", (event, body)),)):
            value = opened(body, variable)
            alike = chance(event, make("eq", body, value))
            return Element(value, element(event, variable).guard, make("div", mass(variable), alike))
    return Element(variable, TRUE, ONE)


def binding(op: str, domain: Term, body: Callable[[Term], Term], *visible: Term) -> Term:
    """A binder whose body mentions no variable that is being bound but its own and those in `visible`.

    Those variables have negative serials, which depend on nothing else, so that equal work is found again.
    """
    serials = [mark.value for term in (domain, *visible) for mark in marks(term) if isinstance(mark, Term)]
    index = variable(domain, min([0, *serials]) - 1)
    return over(op, index, body(index))


def forall(domain: Term, formula: Callable[[Term], Term], *visible: Term) -> Term:
    def body(index: Term) -> Term:
        value, guard, _ = element(domain, index)
        return implies(guard, formula(value))

    result = binding("prod", plain(domain), body, domain, *visible)
    return TRUE if result.args[1] is TRUE else result


def is_finite(domain: Term) -> bool:
    """Whether a term is a finite domain, over which sums make sense."""
    match domain:
        case Term("filter", (wider, _)):
            return is_finite(wider)
        case Term("union", parts):
            return all(map(is_finite, parts))
        case Term("image", (Term("each", (event, _)),)):
            return is_event(event)
        case Term("set", members):
            return all(member.op == "num" for member in members) and len(set(members)) == len(members)
    return domain.op in ("name", "range", "outcomes")


def is_event(domain: Term) -> bool:
    return is_event(domain.args[0]) if domain.op == "filter" else domain is OUTCOMES
