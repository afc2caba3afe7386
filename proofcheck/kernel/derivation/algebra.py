"""The normal form of a term: a polynomial whose atoms are names, sums, logs and indicators in normal form."""

from fractions import Fraction
from math import floor, prod
from typing import TYPE_CHECKING, NamedTuple

from proofcheck.core.terms import BINDERS, ONE, ZERO, Term, add, bind, make, mul, neg, num, sub
from proofcheck.kernel.derivation import domains, signs, sums
from proofcheck.kernel.derivation.formulas import (
    EVENTS,
    chance,
    difference,
    is_finite,
    mass,
    opened,
    order,
    over,
)
from proofcheck.kernel.derivation.polynomials import (
    UNIT,
    Monomial,
    Poly,
    Rational,
    as_atom,
    as_constant,
    as_term,
    atoms,
    combination,
    complement,
    constant,
    divided,
    grade,
    in_order,
    magnitude,
    merged,
    minus,
    plus,
    quotient,
    rational,
    scaled,
)
from proofcheck.kernel.grounds import Rejected

if TYPE_CHECKING:
    from proofcheck.kernel.derivation.scope import Scope

TRIAL_DIVISORS = 1000  # a number's larger factors stay together, which only hides some equalities
_COMPOUND = EVENTS | {"add", "abs", "num"}  # atoms whose positive powers can be simplified


class Factored(NamedTuple):
    """A term as one product, in which a sum of several monomials is an atom."""

    coefficient: Rational
    powers: Monomial


def expand(scope: "Scope", term: Term) -> Poly:
    match term:
        case Term("num", _, value):
            return constant(value)
        case Term("add", parts):
            return plus(*map(scope.expand, parts))
        case Term("mul", parts):
            return scope.times(*map(scope.expand, parts))
        case Term("pow", (base, power)) if as_constant(scope.expand(power)) is None:
            return _symbolic_power(scope, base, power)
        case Term("div" | "pow" | "abs"):
            return _multiplied(scope, factors(scope, term))
        case Term("log", (x,)):
            return _logarithm(scope, factors(scope, x))
        case Term("exp", (x,)):
            return scope.times(*[_exponential(scope, *item) for item in scope.expand(x).items()])
        case Term("floor", (x,)) if (value := as_constant(scope.expand(x))) is not None:
            return constant(floor(value))
        case Term("floor", (x,)) if domains.is_whole(scope, scope.expand(x)):
            return scope.expand(x)
        case Term("if", (event, then, otherwise)):
            taken = truth(scope, event)
            branches = (taken, then), (complement(taken), otherwise)
            return plus(*[scope.times(case, scope.expand(branch)) for case, branch in branches if case])
        case Term("sum" | "prod" | "argmin" | "argmax", (domain, _)) if not is_finite(domain):
            raise Rejected("a sum or a product must be over a finite set")
        case Term("sum" | "prod"):
            return sums.expand(scope, term)
        case Term("mean" | "uncertainty" as op, (Term("each", (event, body)),)):
            return scope.expand((_mean if op == "mean" else _uncertainty)(event, body))
        case Term("free"):
            return scope.atom(term)
    return _event(scope, term) if term.op in EVENTS else scope.atom(rebuilt(scope, term))


def rebuilt(scope: "Scope", term: Term) -> Term:
    """The same operator, on arguments in normal form."""
    if term.op not in BINDERS:
        return Term(term.op, tuple([as_term(scope.expand(arg)) for arg in term.args]), term.value)
    variable = scope.fresh(scope.domain(term.args[0]), term)
    return over(term.op, variable, as_term(scope.expand(opened(term.args[1], variable))))


def _mean(event: Term, body: Term) -> Term:
    total = bind("sum", event, lambda outcome: mul(mass(outcome), opened(body, outcome)))
    return make("div", total, chance(event))


def _uncertainty(event: Term, body: Term) -> Term:
    """-E[log Pr(X = x | event)] at x = X. No outcome's own value is impossible, so the logarithm splits."""

    def log_chance(here: Term) -> Term:
        return make("log", chance(event, lambda there: make("eq", opened(body, there), opened(body, here))))

    return sub(make("log", chance(event)), make("mean", bind("each", event, log_chance)))


# Products


def factors(scope: "Scope", term: Term) -> Factored:
    """Factors that are written are kept apart, since multiplying out would lose them."""
    match term:
        case Term("mul", parts):
            return _product(*[factors(scope, part) for part in parts])
        case Term("div", (top, bottom)):
            return _product(factors(scope, top), _raised(scope, factors(scope, bottom), -1))
        case Term("abs", (x,)):
            return _absolute(factors(scope, x))
        case Term("pow", (base, exponent)) if (power := as_constant(scope.expand(exponent))) is not None:
            return _raised(scope, factors(scope, base), power) if power else Factored(1, UNIT)
    return factored(scope, scope.expand(term))


def factored(scope: "Scope", poly: Poly) -> Factored:
    """Take out what all monomials share, and every denominator that is not zero."""
    if len(poly) < 2:
        [(only, coefficient)] = poly.items() or [(UNIT, 0)]
        return Factored(coefficient, only)
    monomials, common = [dict(monomial) for monomial in poly], []
    for atom in atoms(poly):
        powers = [monomial[atom] for monomial in monomials if atom in monomial]
        if len(powers) == len(poly) or (min(powers) < 0 and signs.of_atom(scope, atom) <= signs.NONZERO):
            common.append((atom, min(powers)))
    if common:
        rest = combination(
            (weight, scope.tidy(divided(monomial, common))) for monomial, weight in poly.items()
        )
        return _product(Factored(1, frozenset(common)), factored(scope, rest))
    unit = poly[min(poly, key=grade)]
    return Factored(unit, frozenset({(as_term(scaled(quotient(1, unit), poly)), 1)}))


def _product(*parts: Factored) -> Factored:
    return Factored(prod(part.coefficient for part in parts), merged(*[part.powers for part in parts]))


def _absolute(x: Factored) -> Factored:
    powers = [(atom if atom.op in ("abs", "num") else make("abs", atom), power) for atom, power in x.powers]
    return Factored(magnitude(x.coefficient), merged(powers))


def _raised(scope: "Scope", base: Factored, power: Rational) -> Factored:
    if not base.coefficient:
        return base
    if power.denominator != 1:
        base = Factored(1, merged(_absolute(base).powers, _primes(base.coefficient)))
    coefficient = _exact_power(scope, base.coefficient, floor(power))
    return Factored(coefficient, frozenset((atom, rational(own * power)) for atom, own in base.powers))


def _exact_power(scope: "Scope", base: Rational, power: int) -> Rational:
    scope.work.spend(abs(power) * (abs(base.numerator * base.denominator).bit_length() - 1) // 64)
    return rational(Fraction(base) ** power)


def _primes(number: Rational) -> Monomial:
    found = []
    for whole, sign in (abs(number.numerator), 1), (number.denominator, -1):
        for divisor in range(2, min(whole, TRIAL_DIVISORS) + 1):
            while whole % divisor == 0:
                whole //= divisor
                found.append((num(divisor), sign))
        found += [(num(whole), sign)] * (whole > 1)
    return merged(found)


def _multiplied(scope: "Scope", x: Factored) -> Poly:
    return scaled(x.coefficient, scope.tidy(x.powers)) if x.coefficient else {}


def _support(x: Factored) -> Factored:
    """The indicator that x is not zero."""
    return Factored(int(x.coefficient != 0), frozenset((atom, 0) for atom, _ in x.powers))


def tidy(scope: "Scope", monomial: Monomial) -> Poly:
    """A product of powers of atoms, in normal form."""
    unusual = frozenset((atom, power) for atom, power in monomial if power <= 0 or atom.op in _COMPOUND)
    for factor in sorted(in_order(unusual), key=lambda factor: factor[1] != 0):
        if (simpler := _simplified(scope, *factor, monomial - {factor})) is not None:
            return simpler
    return {monomial: 1}


def _simplified(scope: "Scope", atom: Term, power: Rational, rest: Monomial) -> Poly | None:
    """`rest * atom^power` in a simpler form, if a law gives one."""

    def having(*powers: tuple[Term, Rational]) -> Poly:
        return scope.tidy(merged(rest, powers))

    def left(used: Rational) -> list[tuple[Term, Rational]]:
        return [(atom, power - used)] if power != used else []

    if atom.op in EVENTS:
        return None if power == 1 else having((atom, 1))
    if atom.op == "num" and not 0 < power < 1:
        return scaled(_exact_power(scope, atom.value, floor(power)), having(*left(floor(power))))
    if atom.op == "abs":
        [inside], even = atom.args, 2 * floor(Fraction(power, 2))
        if signs.of_atom(scope, inside) <= signs.NONNEGATIVE:
            return having((inside, power))
        if not 0 < power < 2:
            return having((inside, even), *left(even))
        if power >= 1 and signs.of_atom(scope, inside) <= signs.NONPOSITIVE:
            return scaled(-1, having((inside, 1), *left(1)))
    if power == 0:
        known = signs.of_atom(scope, atom, frozenset(other for other, _ in rest))
        if known <= signs.NONZERO or known == signs.NULL:
            return having() if known <= signs.NONZERO else {}
        if domains.is_label(scope, atom):
            return scope.times(having(), complement(scope.expand(make("eq", atom, ZERO))))
    if atom.op == "add" and power >= 1:
        scope.work.spend(floor(power))
        return scope.times(having(*left(floor(power))), *[scope.expand(atom)] * floor(power))
    return _long_division(scope, rest, atom, power) if atom.op == "add" and power <= 0 else None


def _long_division(scope: "Scope", rest: Monomial, atom: Term, power: Rational) -> Poly | None:
    """In front of 1/D, the leading monomial of D is D less its other monomials."""
    divisor, present = scope.expand(atom), dict(rest)
    lead = max(divisor, key=grade, default=UNIT)
    if not (lead and all(0 < own <= present.get(part, 0) for part, own in lead)):
        return None
    others, kept = minus(divisor, {lead: divisor[lead]}), divided(rest, lead)
    whole, part = (scope.tidy(merged(kept, [(atom, power + extra)])) for extra in (1, 0))
    return scaled(quotient(1, divisor[lead]), minus(whole, scope.times(others, part)))


# Logarithms and exponentials


def _logarithm(scope: "Scope", x: Factored) -> Poly:
    def of_atom(atom: Term) -> Poly:
        if atom.op in ("exp", "abs"):
            return (scope.expand if atom.op == "exp" else of_atom)(atom.args[0])
        return {} if atom.op in EVENTS else scope.atom(make("log", atom))

    total = combination((power, of_atom(atom)) for atom, power in merged(x.powers, _primes(x.coefficient)))
    return scope.times(total, _multiplied(scope, _support(x)))


def _exponential(scope: "Scope", monomial: Monomial, coefficient: Rational) -> Poly:
    match as_atom(monomial):
        case Term("log", (x,)) if signs.of_atom(scope, x) <= signs.NONZERO:
            base = make("abs", x)
        case _:
            base = as_term(scope.atom(make("exp", as_term({monomial: 1}))))
    if base.op == "exp":
        return scope.tidy(frozenset({(base, coefficient)}))
    return scope.expand(make("pow", base, num(coefficient)))


def _symbolic_power(scope: "Scope", base: Term, power: Term) -> Poly:
    if signs.of_poly(scope, scope.expand(base)) <= signs.POSITIVE:
        return scope.expand(make("exp", mul(power, make("log", base))))
    exponent = scope.expand(power)
    if not scope.expand(base) and signs.shows(scope, exponent, signs.NONZERO):
        return {}
    lower = minus(exponent, constant(1))
    overshoots = exponent.get(UNIT, 0) >= 1
    if overshoots and domains.is_whole(scope, lower) and signs.shows(scope, lower, signs.NONNEGATIVE):
        return scope.expand(mul(base, make("pow", base, as_term(lower))))
    return scope.atom(rebuilt(scope, make("pow", base, power)))


# Events


def truth(scope: "Scope", formula: Term) -> Poly:
    """The indicator that a formula holds."""
    return scope.expand(formula if formula.op in EVENTS else make("nonzero", formula))


def _event(scope: "Scope", event: Term) -> Poly:
    match event:
        case Term("nonzero", (Term("prod", (Term("set", members), body)),)):
            return scope.times(*[truth(scope, opened(body, member)) for member in members])
        case Term("nonzero" | "holds" as op, (Term("prod", (domain, body)),)):
            variable = scope.fresh(scope.domain(domain), event)
            each = (truth if op == "nonzero" else expand)(scope, opened(body, variable))
            if each == constant(1):
                return each
            return scope.atom(make("holds", over("prod", variable, as_term(each))))
        case Term("nonzero", (x,)):
            return _multiplied(scope, _support(factors(scope, x)))
        case Term("not", (formula,)):
            return complement(truth(scope, formula))
        case Term("and", parts):
            return scope.times(*[truth(scope, part) for part in parts])
        case Term("or", parts):
            return complement(scope.times(*[complement(truth(scope, part)) for part in parts]))
        case Term("implies", (premise, conclusion)):
            return scope.expand(make("or", make("not", premise), conclusion))
        case Term("bounded", (Term(op, (domain, body)) as extreme,), sign):
            if sign != (1 if op == "sup" else -1):
                return constant(1)
            return scope.expand(make("eq", make(op, domain, add(body, ONE)), add(extreme, ONE)))
        case Term("in", (value, domain)):
            return domains.membership(scope, value, domain)
        case Term("eq", (left, right)):
            return _equality(scope, left, right)
        case Term("le" | "lt" as op, (left, right)):
            return _comparison(scope, sub(right, left), strict=op == "lt")
    return scope.atom(rebuilt(scope, event))


def _equality(scope: "Scope", *sides: Term) -> Poly:
    polys = [scope.expand(side) for side in sides]
    gap = minus(*polys)
    left, right = sorted(map(as_term, polys), key=order)
    if left.op == right.op == "tuple" and len(left.args) == len(right.args):
        return scope.times(
            *[scope.expand(make("eq", *pair)) for pair in zip(left.args, right.args, strict=True)]
        )
    if gap and {left.op, right.op} & {"tuple", "each"}:
        return scope.atom(make("eq", left, right))
    known = signs.of_poly(scope, gap)
    if known <= signs.NULL or known <= signs.NONZERO:
        return constant(int(known <= signs.NULL))
    moving = [monomial for monomial in gap if monomial]
    if len(moving) == 1 and (atom := as_atom(moving[0])):
        value = quotient(-gap.get(UNIT, 0), gap[moving[0]])
        if atom.op in EVENTS:
            return scope.expand(atom if value else make("not", atom)) if value in (0, 1) else {}
        left, right = sorted((atom, num(value)), key=order)
    if ZERO in (left, right) and not any(domains.is_label(scope, side) for side in (left, right)):
        return complement(scope.expand(make("nonzero", difference(*sides))))
    return scope.atom(make("eq", left, right))


def _comparison(scope: "Scope", gap: Term, strict: bool) -> Poly:
    """The indicator of `gap >= 0`, or of `gap > 0`."""
    poly = scope.expand(gap)
    known = signs.of_poly(scope, poly)
    if strict and not known <= signs.NONNEGATIVE and domains.is_whole(scope, poly):
        return _comparison(scope, sub(gap, ONE), strict=False)
    if strict:
        return complement(_comparison(scope, neg(gap), strict=False))
    if known <= signs.NONNEGATIVE or known <= signs.NEGATIVE:
        return constant(int(known <= signs.NONNEGATIVE))
    if known <= signs.NONPOSITIVE:
        return complement(scope.expand(make("nonzero", as_term(poly))))
    coefficient, powers = factored(scope, poly)
    telling = frozenset(factor for factor in powers if not signs.of_atom(scope, factor[0]) <= signs.POSITIVE)
    poly = _multiplied(scope, Factored(coefficient, telling)) or poly
    unit = magnitude(poly[max(poly, key=grade)])
    return scope.atom(make("le", ZERO, as_term(scaled(quotient(1, unit), poly))))
