"""Which signs a term can have, by its form and by what a theory has learnt of its atoms.

If x has been learnt to be positive, then so is `x + y^2`. An answer may hold signs that never occur, and an
empty one is a contradiction.
"""

from functools import cache

from proofcheck.core.terms import ONE, Term, sub
from proofcheck.kernel.derivation import domains
from proofcheck.kernel.derivation.formulas import EVENTS, OUTCOMES, opened, order, size
from proofcheck.kernel.derivation.polynomials import Factored, Monomial, Poly, Rational, as_term
from proofcheck.kernel.derivation.theory import Given, Theory

Signs = frozenset[int]
NEGATIVE, NULL, POSITIVE = frozenset({-1}), frozenset({0}), frozenset({1})
NONNEGATIVE, NONPOSITIVE, NONZERO = NULL | POSITIVE, NULL | NEGATIVE, NEGATIVE | POSITIVE
ANY = NONZERO | NULL
OF_RELATION = {">=": NONNEGATIVE, ">": POSITIVE, "=": NULL, "!=": NONZERO}
NO_MORE: Given = frozenset()


@cache
def times(left: Signs, right: Signs) -> Signs:
    return frozenset(a * b for a in left for b in right)


@cache
def plus(left: Signs, right: Signs) -> Signs:
    return frozenset().union(*[ANY if a * b < 0 else {a or b} for a in left for b in right])


def raised(base: Signs, power: Rational) -> Signs:
    return base if power % 2 == 1 else frozenset(map(abs, base))


def of_number(number: Rational) -> Signs:
    return POSITIVE if number.numerator > 0 else NEGATIVE if number else NULL


def shows(theory: Theory, poly: Poly, wanted: Signs, given: Given = NO_MORE) -> bool:
    return termwise(theory, poly, given) <= wanted or of_poly(theory, poly, given) <= wanted


def termwise(theory: Theory, poly: Poly, given: Given) -> Signs:
    total = NULL
    for monomial, coefficient in poly.items():
        signs = of_number(coefficient)
        for atom, power in monomial:
            signs = times(signs, raised(of_atom(theory, atom, given), power))
        total = plus(total, signs)
        if total == ANY:
            break
    return total


def of_poly(theory: Theory, poly: Poly, given: Given = NO_MORE) -> Signs:
    """Term by term, and as a product. A difference such as `x - 1/y` is also an atom of its own."""
    signs = termwise(theory, poly, given)
    if len(poly) < 2 or len(signs) < 2:
        return signs
    if product := theory.once(_factored, frozenset(poly.items()), meanwhile=None):
        signs &= termwise(theory, {product.powers: product.coefficient}, given)
        if len(signs) > 1 and len(poly) == 2 and any(power < 0 for _, power in product.powers):
            signs &= of_atom(theory, as_term(poly), given)
    return signs


def _factored(theory: Theory, items: frozenset[tuple[Monomial, Rational]]) -> Factored | None:
    return theory.factored(dict(items))


def of_atom(theory: Theory, atom: Term, given: Given = NO_MORE) -> Signs:
    signs = theory.once(_of_atom, atom, NO_MORE, meanwhile=ANY)
    if given and len(signs) > 1:
        signs &= theory.once(_of_atom, atom, given, meanwhile=signs)
    return signs


def narrow(theory: Theory, atom: Term, given: Given, allowed: Signs) -> None:
    """Put on record that an atom has one of these signs."""
    theory.remember(_of_atom, atom, given, value=of_atom(theory, atom, given) & allowed)


def _of_atom(theory: Theory, atom: Term, given: Given) -> Signs:
    narrow(theory, atom, given, _by_form(theory, atom, given) & (NONZERO if atom in given else ANY))
    if len(of_atom(theory, atom, given)) > 1 and atom.op not in EVENTS:
        theory.wants_sign(atom, given)
    return of_atom(theory, atom, given)


def _by_form(theory: Theory, atom: Term, given: Given) -> Signs:
    match atom:
        case Term("num", _, value):
            return of_number(value)
        case Term("pi" | "exp" | "mass"):
            return POSITIVE
        case Term("add"):
            return termwise(theory, theory.expand(atom), given)
        case Term("abs", (x,)):
            return raised(of_atom(theory, x, given), 2)
        case Term("log", (x,)) if (inside := of_atom(theory, x, given)) <= NONNEGATIVE:
            return of_poly(theory, theory.expand(sub(x, ONE)), given) | (inside & NULL)
        case Term("floor" | "pow", (x, *_)) if shows(theory, theory.expand(x), NONNEGATIVE, given):
            return NONNEGATIVE
        case Term("prod") if (each := of_terms(theory, atom, given)) <= NONNEGATIVE:
            return each | POSITIVE
        case Term("sum", (domain, _)):
            each = of_terms(theory, atom, given)
            return POSITIVE if each <= POSITIVE and is_inhabited(theory, domain) else plus(each, each) | NULL
    return NONNEGATIVE if atom.op in EVENTS or atom.op == "rank" else ANY


def of_terms(theory: Theory, binder: Term, given: Given) -> Signs:
    domain, body = binder.args
    return of_poly(theory, theory.expand(opened(body, theory.fresh(domain, binder, *given))), given)


def of_factor(theory: Theory, atom: Term, others: Monomial) -> Signs:
    """Where the product of an atom and these other factors is not zero."""
    signs = of_atom(theory, atom)
    if len(signs) < 2 or not others:
        return signs
    # A sum that is not zero has such a term, which a new variable stands for.
    given = {other for other, _ in others}
    pending = sorted(given, key=order)
    while pending:
        match pending.pop():
            case Term("sum", (domain, body)):
                more: tuple[Term, ...] = (opened(body, theory.fresh(domain, atom, *given)),)
            case Term("log" | "abs" | "nonzero" | "mul", args):
                more = args
            case Term("pow", (base, Term("num", _, power))) if power:
                more = (base,)
            case _:
                continue
        pending += [part for part in more if part not in given]
        given.update(more)
    return of_atom(theory, atom, frozenset(given))


def is_inhabited(theory: Theory, domain: Term) -> bool:
    if domain.op == "name" or domain is OUTCOMES:
        return True
    steps = domains.span(theory, domain)
    is_long_enough = steps is not None and shows(theory, steps, NONNEGATIVE)
    return is_long_enough or theory.once(_has_size, domain, meanwhile=False)


def _has_size(theory: Theory, domain: Term) -> bool:
    return shows(theory, theory.expand(size(domain)), POSITIVE)
