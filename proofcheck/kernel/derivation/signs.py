"""Which signs a term can have. An answer may hold signs that never occur; an empty one is a contradiction.

`given` are atoms that may be taken not to be zero, as the other factors of a product are.
"""

from collections.abc import Iterable
from functools import cache, reduce
from typing import TYPE_CHECKING, NamedTuple

from proofcheck.core.terms import MINUS_ONE, ONE, ZERO, Term, make, sub, subterms
from proofcheck.kernel.derivation import algebra, domains
from proofcheck.kernel.derivation.formulas import EVENTS, opened, order, relation, variables
from proofcheck.kernel.derivation.polynomials import (
    Monomial,
    Poly,
    Rational,
    atoms,
    combination,
    complement,
    constant,
    minus,
    quotient,
    single,
)

if TYPE_CHECKING:
    from proofcheck.kernel.derivation.scope import Scope

Signs = frozenset[int]
Given = frozenset[Term]
NEGATIVE, NULL, POSITIVE = frozenset({-1}), frozenset({0}), frozenset({1})
NONNEGATIVE, NONPOSITIVE, NONZERO = NULL | POSITIVE, NULL | NEGATIVE, NEGATIVE | POSITIVE
ANY = NONZERO | NULL
OF_RELATION = {">=": NONNEGATIVE, ">": POSITIVE, "=": NULL, "!=": NONZERO}
NO_MORE: Given = frozenset()

CHAINED_FACTS = 2  # enough for `s <= t - 1` and `t <= T`; longer arguments belong in a derivation
NESTED_CONDITIONS = 3  # whose truth may be sought for each other's sake; some would go on for ever


class Literal(NamedTuple):
    """That a polynomial has one of these signs."""

    poly: Poly
    signs: Signs
    source: Term | None = None  # the hypothesis that says so


_NO_FACTS: tuple[Literal, ...] = ()


@cache
def _times(left: Signs, right: Signs) -> Signs:
    return frozenset(a * b for a in left for b in right)


@cache
def _plus(left: Signs, right: Signs) -> Signs:
    return frozenset().union(*[ANY if a * b < 0 else {a or b} for a in left for b in right])


def _of_number(number: Rational) -> Signs:
    return POSITIVE if number > 0 else NEGATIVE if number else NULL


def _raised(base: Signs, power: Rational) -> Signs:
    return base if power % 2 == 1 else frozenset(map(abs, base))


def literal(scope: "Scope", formula: Term) -> Literal:
    """Any formula, as a literal. Between whole numbers, `>` gains a whole step."""
    if not (found := relation(formula)):
        indicator = algebra.truth(scope, formula)
        return Literal(complement(indicator), NULL)
    gap, signs = scope.normal(found[0]), OF_RELATION[found[1]]
    if signs == POSITIVE and domains.is_whole(scope, gap):
        return Literal(minus(gap, constant(1)), NONNEGATIVE)
    return Literal(gap, signs)


def shows(scope: "Scope", poly: Poly, wanted: Signs, given: Given = NO_MORE) -> bool:
    return _termwise(scope, poly, given) <= wanted or of_poly(scope, poly, given) <= wanted


def of_poly(scope: "Scope", poly: Poly, given: Given = NO_MORE) -> Signs:
    signs = _termwise(scope, poly, given)
    if len(poly) < 2 or len(signs) < 2:
        return signs
    return scope.once(_of_monomials, frozenset(poly.items()), given, meanwhile=signs)


def _of_monomials(scope: "Scope", items: frozenset[tuple[Monomial, Rational]], given: Given) -> Signs:
    poly = dict(items)
    coefficient, powers = algebra.factored(scope, poly)
    signs = _termwise(scope, poly, given) & _termwise(scope, {powers: coefficient}, given)
    is_bound = len(poly) == 2 and any(power < 0 for _, power in powers)  # such as x <= 1/y
    return _chained(scope, poly, given, 1, signs) if is_bound else signs


def _termwise(scope: "Scope", poly: Poly, given: Given) -> Signs:
    total = NULL
    for monomial, coefficient in poly.items():
        signs = _of_number(coefficient)
        for atom, power in monomial:
            signs = _times(signs, _raised(of_atom(scope, atom, given), power))
        total = _plus(total, signs)
        if total == ANY:
            break
    return total


def _chained(scope: "Scope", poly: Poly, given: Given, depth: int, signs: Signs) -> Signs:
    """Narrow `signs` by taking away multiples of known facts."""
    facts = [fact for atom in atoms(poly) for fact in scope.once(_facts, atom, given, meanwhile=_NO_FACTS)]
    for fact in facts:
        for ratio in {quotient(poly[m], weight) for m, weight in fact.poly.items() if m and m in poly}:
            if len(signs) < 2:
                return signs
            scope.work.spend(1)
            rest = combination(((1, poly), (-ratio, fact.poly)))
            left = _termwise(scope, rest, given)
            if depth > 1 and len(left) > 1 and len(rest) > 1:
                left = _chained(scope, rest, given, depth - 1, left)
            signs = _narrowed(scope, signs, _plus(_times(_of_number(ratio), fact.signs), left), fact)
    return signs


def _narrowed(scope: "Scope", signs: Signs, allowed: Signs, fact: Literal) -> Signs:
    if fact.source and not signs <= allowed:
        scope.world.used.add(fact.source)
    return signs & allowed


def of_atom(scope: "Scope", atom: Term, given: Given = NO_MORE) -> Signs:
    signs = scope.once(_of_atom, atom, NO_MORE, meanwhile=ANY)
    if given and len(signs) > 1:
        signs &= scope.once(_of_atom, atom, scope.once(_consequences, given), meanwhile=signs)
    return signs


def _of_atom(scope: "Scope", atom: Term, given: Given) -> Signs:
    signs = _by_nature(scope, atom, given) & (NONZERO if atom in given else ANY)
    if len(signs) < 2 or atom.op in EVENTS:
        return signs
    poly = scope.expand(atom) if atom.op == "add" else single(atom)
    # Other atoms' signs may turn on this one's, so what takes no condition is put on record first.
    for facts in _plain_facts, _facts:
        scope.remember(_of_atom, atom, given, value=signs)
        for fact in scope.once(facts, atom, given, meanwhile=_NO_FACTS):
            signs = _narrowed(scope, signs, _as_factor(scope, atom, fact, given), fact)
        if len(signs) < 2:
            return signs
    scope.remember(_of_atom, atom, given, value=signs)
    return _chained(scope, poly, given, CHAINED_FACTS, signs)


def _as_factor(scope: "Scope", atom: Term, fact: Literal, given: Given) -> Signs:
    """What a fact about a product says of one factor."""
    if len(fact.poly) != 1:
        return ANY
    [(monomial, coefficient)] = fact.poly.items()
    others = frozenset(factor for factor in monomial if factor[0] is not atom)
    rest = _termwise(scope, {others: coefficient}, given)
    if 0 in fact.signs and 0 in rest:
        return ANY
    powered = _times(fact.signs, rest & NONZERO)
    return frozenset(sign for sign in ANY if _raised(frozenset({sign}), dict(monomial)[atom]) <= powered)


def _by_nature(scope: "Scope", atom: Term, given: Given) -> Signs:
    match atom:
        case Term("num", _, value):
            return _of_number(value)
        case Term("pi" | "exp" | "mass"):
            return POSITIVE
        case Term("add"):
            return _termwise(scope, scope.expand(atom), given)
        case Term("abs", (x,)):
            return _raised(of_atom(scope, x, given), 2)
        case Term("log", (x,)) if (inside := of_atom(scope, x, given)) <= NONNEGATIVE:
            return of_poly(scope, scope.expand(sub(x, ONE)), given) | (inside & NULL)
        case Term("floor" | "pow", (x, *_)) if shows(scope, scope.expand(x), NONNEGATIVE, given):
            return NONNEGATIVE
        case Term("prod") if (each := _of_terms(scope, atom, given)) <= NONNEGATIVE:
            return each | POSITIVE
        case Term("sum"):
            return _of_series(scope, atom, given)
    return NONNEGATIVE if atom.op in EVENTS or atom.op == "rank" else ANY


def _of_terms(scope: "Scope", binder: Term, given: Given) -> Signs:
    domain, body = binder.args
    return of_poly(scope, scope.expand(opened(body, scope.fresh(domain, binder, *given))), given)


def _of_series(scope: "Scope", total: Term, given: Given) -> Signs:
    """A sum of terms that are never negative is positive if one of them is."""
    (domain, body), each = total.args, _of_terms(scope, total, given)
    if not each <= NONNEGATIVE:
        return each | NULL
    if 0 not in each and domains.is_inhabited(scope, domain):
        return POSITIVE
    terms = (opened(body, value) for value in members_at_hand(scope, domain, (total, *given)))
    return POSITIVE if any(shows(scope, scope.expand(t), NONZERO, given) for t in terms) else each | NULL


def members_at_hand(scope: "Scope", domain: Term, terms: Iterable[Term]) -> list[Term]:
    """The members of a domain that these terms use as variables, indices or values of random variables."""
    found = frozenset().union(*[scope.once(_candidates, term) for term in terms])
    return [value for value in sorted(found, key=order) if _may_lie(scope, value, domain)]


def _may_lie(scope: "Scope", value: Term, domain: Term) -> bool:
    own = scope.home(value)
    if domain.op in ("name", "outcomes"):
        return own is domain or (own is not None and own.op == "filter" and scope.is_member(value, domain))
    return (own is None or own.op not in ("name", "outcomes")) and scope.is_member(value, domain)


def _candidates(_: "Scope", term: Term) -> Given:
    indices = [
        arg for part in subterms(term) if part.op in ("name", "eq") for arg in part.args if not arg.loose
    ]
    return frozenset(indices + variables(term))


def _consequences(scope: "Scope", given: Given) -> Given:
    """What else is not zero. A sum that is not zero has such a term."""
    found, pending = set(given), sorted(given, key=order)
    while pending:
        match pending.pop():
            case Term("sum", (_, body)) as total:
                more: tuple[Term, ...] = (opened(body, scope.world.witness(total)),)
            case Term("log" | "abs" | "nonzero" | "mul", args):
                more = args
            case Term("pow", (base, Term("num", _, power))) if power:
                more = (base,)
            case _:
                continue
        pending += [part for part in more if part not in found]
        found.update(more)
    scope.remember(_consequences, frozenset(found), value=frozenset(found))
    return frozenset(found)


def _plain_facts(scope: "Scope", atom: Term, given: Given) -> tuple[Literal, ...]:
    """The literals with no condition in which an atom occurs."""
    home = scope.home(atom)
    facts = [scope.world.bare.once(literal, limit) for limit in (domains.limits(atom, home) if home else [])]
    facts += [scope.once(literal, event) for event in sorted(given, key=order) if event.op in ("le", "eq")]
    facts += [form for clause in scope.clauses(atom) if len(clause) == 1 for form in clause[0]]
    return tuple(fact for fact in facts if _mentions(fact, atom))


def _facts(scope: "Scope", atom: Term, given: Given) -> tuple[Literal, ...]:
    """Also each literal of a clause whose other literals are false."""
    facts = list(scope.once(_plain_facts, atom, given, meanwhile=_NO_FACTS))
    with scope.work.nested() as depth:
        for clause in scope.clauses(atom) if depth <= NESTED_CONDITIONS else ():
            for i, forms in enumerate(clause if len(clause) > 1 else ()):
                telling = [form for form in forms if _mentions(form, atom)]
                if telling and all(is_false(scope, other, given) for other in clause[:i] + clause[i + 1 :]):
                    facts += telling
    return tuple(facts)


def _mentions(fact: Literal, atom: Term) -> bool:
    return any(part is atom for monomial in fact.poly for part, _ in monomial)


def is_false(scope: "Scope", forms: tuple[Literal, ...], given: Given = NO_MORE) -> bool:
    return any(shows(scope, form.poly, ANY - form.signs, given) for form in forms)


def of_term(scope: "Scope", term: Term, wanted: Signs = frozenset()) -> Signs:
    """As it is written, since multiplying out hides that a square is never negative. It stops at `wanted`."""
    signs = ANY
    match term:
        case _ if make("lt", ZERO, term) in scope.noted:
            return POSITIVE
        case _ if make("le", ZERO, term) in scope.noted:
            signs = NONNEGATIVE
        case Term("add", parts) if not any(MINUS_ONE in part.args[:1] for part in parts):
            signs = reduce(_plus, [of_term(scope, part, wanted) for part in parts], NULL)
        case Term("mul" | "div", parts):
            signs = reduce(_times, [of_term(scope, part, wanted) for part in parts], POSITIVE)
        case Term("pow", (base, Term("num", _, power))):
            signs = _raised(ANY if power % 2 != 1 else of_term(scope, base), power)
        case Term("if", (_, *branches)):
            signs = frozenset().union(*[of_term(scope, branch, wanted) for branch in branches])
        case Term("sum", (domain, body)) | Term("mean", (Term("each", (domain, body)),)):
            each = of_term(scope, opened(body, scope.fresh(domain, term)), wanted)
            signs = _plus(each, each) | NULL
        case _ if term.op in EVENTS or term.op in ("abs", "uncertainty"):
            signs = NONNEGATIVE
    return signs if len(signs) < 2 or signs <= wanted else signs & of_poly(scope, scope.normal(term))
