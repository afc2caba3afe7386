"""The normal form of a term: a polynomial whose atoms are names, sums, logs and indicators in normal form."""

from fractions import Fraction
from math import floor, prod

from proofcheck.core.terms import ONE, ZERO, Term, add, make, mul, neg, num, sub
from proofcheck.kernel.derivation import domains, signs, sums
from proofcheck.kernel.derivation.formulas import (
    EVENTS,
    chance,
    difference,
    is_finite,
    opened,
    order,
    over,
)
from proofcheck.kernel.derivation.polynomials import (
    UNIT,
    Factored,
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
from proofcheck.kernel.derivation.theory import Theory
from proofcheck.kernel.grounds import Rejected

TRIAL_DIVISORS = 1000  # a number's larger factors stay together, which only hides some equalities
_COMPOUND = EVENTS | {"add", "abs", "num"}  # atoms whose positive powers can be simplified


class Normaliser(Theory):
    """The theory whose normal forms are those of this module."""

    def normal(self, term: Term) -> Poly:
        return self.once(_normal, term)

    def _expand(self, term: Term) -> Poly:
        return _expand(self, term)

    def tidy(self, monomial: Monomial) -> Poly:
        return self.once(_tidy, monomial, meanwhile={monomial: 1})

    def factored(self, poly: Poly) -> Factored:
        return _factored(self, poly)

    def is_inhabited(self, domain: Term) -> bool:
        return signs.is_inhabited(self, domain)


def _normal(theory: Theory, term: Term) -> Poly:
    # Chances are seen to be positive, and cancel, more easily before any draw is averaged out.
    if theory.lawless:
        term = as_term(theory.lawless.normal(term))
    monomials = theory.expand(term).items()
    return combination((weight, theory.once(sums.oriented, part)) for part, weight in monomials)


def _expand(theory: Theory, term: Term) -> Poly:
    match term:
        case Term("num", _, value):
            return constant(value)
        case Term("add", parts):
            return plus(*map(theory.expand, parts))
        case Term("mul", parts):
            return theory.times(*map(theory.expand, parts))
        case Term("pow", (base, power)) if as_constant(theory.expand(power)) is None:
            return _symbolic_power(theory, base, power)
        case Term("div" | "pow" | "abs"):
            return _multiplied(theory, factors(theory, term))
        case Term("log", (x,)):
            return _logarithm(theory, factors(theory, x))
        case Term("exp", (x,)):
            return theory.times(*[_exponential(theory, *item) for item in theory.expand(x).items()])
        case Term("floor", (x,)) if (value := as_constant(theory.expand(x))) is not None:
            return constant(floor(value))
        case Term("floor", (x,)) if domains.is_whole(theory, theory.expand(x)):
            return theory.expand(x)
        case Term("if", (event, then, otherwise)):
            taken = theory.truth(event)
            branches = (taken, then), (complement(taken), otherwise)
            return plus(*[theory.times(case, theory.expand(branch)) for case, branch in branches if case])
        case Term("sum" | "prod" | "argmin" | "argmax", (domain, _)) if not is_finite(domain):
            raise Rejected("a sum or a product must be over a finite set")
        case Term("sum" | "prod"):
            return sums.expand(theory, term)
        case Term("mean", (Term("each", (event, body)),)):
            return theory.expand(make("div", chance(event, body), chance(event)))
        case Term("uncertainty", (Term("each", (event, body)),)):
            return theory.expand(_uncertainty(theory, event, body))
        case Term("free"):
            return theory.atom(term)
    return _event(theory, term) if term.op in EVENTS else theory.atom(theory.rebuilt(term))


def _uncertainty(theory: Theory, event: Term, body: Term) -> Term:
    """-E[log Pr(X = x | event)] at x = X. No outcome's own value is impossible, so the logarithm splits."""
    here = theory.fresh(event, body)
    log_chance = make("log", chance(event, make("eq", body, opened(body, here))))
    return sub(make("log", chance(event)), make("mean", over("each", here, log_chance)))


# Products


def factors(theory: Theory, term: Term) -> Factored:
    """Factors that are written are kept apart, since multiplying out would lose them."""
    match term:
        case Term("mul", parts):
            return _product(*[factors(theory, part) for part in parts])
        case Term("div", (top, bottom)):
            return _product(factors(theory, top), _raised(theory, factors(theory, bottom), -1))
        case Term("abs", (x,)):
            return _absolute(factors(theory, x))
        case Term("pow", (base, exponent)) if (power := as_constant(theory.expand(exponent))) is not None:
            return _raised(theory, factors(theory, base), power) if power else Factored(1, UNIT)
    return _factored(theory, theory.expand(term))


def _factored(theory: Theory, poly: Poly) -> Factored:
    """Take out what all monomials share, and every denominator that is not zero."""
    if len(poly) < 2:
        [(only, coefficient)] = poly.items() or [(UNIT, 0)]
        return Factored(coefficient, only)
    monomials, common = [dict(monomial) for monomial in poly], []
    for atom in atoms(poly):
        powers = [monomial[atom] for monomial in monomials if atom in monomial]
        if len(powers) == len(poly) or (min(powers) < 0 and signs.of_atom(theory, atom) <= signs.NONZERO):
            common.append((atom, min(powers)))
    if common:
        rest = combination(
            (weight, theory.tidy(divided(monomial, common))) for monomial, weight in poly.items()
        )
        return _product(Factored(1, frozenset(common)), _factored(theory, rest))
    unit = poly[min(poly, key=grade)]
    return Factored(unit, frozenset({(as_term(scaled(quotient(1, unit), poly)), 1)}))


def _product(*parts: Factored) -> Factored:
    return Factored(prod(part.coefficient for part in parts), merged(*[part.powers for part in parts]))


def _absolute(x: Factored) -> Factored:
    powers = [(atom if atom.op in ("abs", "num") else make("abs", atom), power) for atom, power in x.powers]
    return Factored(magnitude(x.coefficient), merged(powers))


def _raised(theory: Theory, base: Factored, power: Rational) -> Factored:
    if not base.coefficient:
        return base
    if power.denominator != 1:
        base = Factored(1, merged(_absolute(base).powers, _primes(base.coefficient)))
    coefficient = _exact_power(theory, base.coefficient, floor(power))
    return Factored(coefficient, frozenset((atom, rational(own * power)) for atom, own in base.powers))


def _exact_power(theory: Theory, base: Rational, power: int) -> Rational:
    theory.work.spend(abs(power) * (abs(base.numerator * base.denominator).bit_length() - 1) // 64)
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


def _multiplied(theory: Theory, x: Factored) -> Poly:
    return scaled(x.coefficient, theory.tidy(x.powers)) if x.coefficient else {}


def _support(x: Factored) -> Factored:
    """The indicator that x is not zero."""
    return Factored(int(x.coefficient != 0), frozenset((atom, 0) for atom, _ in x.powers))


def _tidy(theory: Theory, monomial: Monomial) -> Poly:
    """A product of powers of atoms, in normal form."""
    unusual = frozenset((atom, power) for atom, power in monomial if power <= 0 or atom.op in _COMPOUND)
    for factor in sorted(in_order(unusual), key=lambda factor: factor[1] != 0):
        if (simpler := _simplified(theory, *factor, monomial - {factor})) is not None:
            return simpler
    return {monomial: 1}


def _simplified(theory: Theory, atom: Term, power: Rational, rest: Monomial) -> Poly | None:
    """`rest * atom^power` in a simpler form, if a law gives one."""

    def having(*powers: tuple[Term, Rational]) -> Poly:
        return theory.tidy(merged(rest, powers))

    def left(used: Rational) -> list[tuple[Term, Rational]]:
        return [(atom, power - used)] if power != used else []

    if atom.op in EVENTS:
        return None if power == 1 else having((atom, 1))
    if atom.op == "num" and not 0 < power < 1:
        return scaled(_exact_power(theory, atom.value, floor(power)), having(*left(floor(power))))
    if atom.op == "abs":
        [inside], even = atom.args, 2 * floor(Fraction(power, 2))
        if signs.of_atom(theory, inside) <= signs.NONNEGATIVE:
            return having((inside, power))
        if not 0 < power < 2:
            return having((inside, even), *left(even))
        if power >= 1 and signs.of_atom(theory, inside) <= signs.NONPOSITIVE:
            return scaled(-1, having((inside, 1), *left(1)))
    if power == 0:
        known = signs.of_factor(theory, atom, rest)
        if known <= signs.NONZERO or known == signs.NULL:
            return having() if known <= signs.NONZERO else {}
        if domains.is_label(theory, atom):
            return theory.times(having(), complement(theory.expand(make("eq", atom, ZERO))))
    if atom.op == "add" and power >= 1:
        theory.work.spend(floor(power))
        return theory.times(having(*left(floor(power))), *[theory.expand(atom)] * floor(power))
    return _long_division(theory, rest, atom, power) if atom.op == "add" and power <= 0 else None


def _long_division(theory: Theory, rest: Monomial, atom: Term, power: Rational) -> Poly | None:
    """In front of 1/D, the leading monomial of D is D less its other monomials."""
    divisor, present = theory.expand(atom), dict(rest)
    lead = max(divisor, key=grade, default=UNIT)
    if not (lead and all(0 < own <= present.get(part, 0) for part, own in lead)):
        return None
    others, kept = minus(divisor, {lead: divisor[lead]}), divided(rest, lead)
    whole, part = (theory.tidy(merged(kept, [(atom, power + extra)])) for extra in (1, 0))
    return scaled(quotient(1, divisor[lead]), minus(whole, theory.times(others, part)))


# Logarithms and exponentials


def _logarithm(theory: Theory, x: Factored) -> Poly:
    def of_atom(atom: Term) -> Poly:
        if atom.op in ("exp", "abs"):
            return (theory.expand if atom.op == "exp" else of_atom)(atom.args[0])
        return {} if atom.op in EVENTS else theory.atom(make("log", atom))

    total = combination((power, of_atom(atom)) for atom, power in merged(x.powers, _primes(x.coefficient)))
    return theory.times(total, _multiplied(theory, _support(x)))


def _exponential(theory: Theory, monomial: Monomial, coefficient: Rational) -> Poly:
    match as_atom(monomial):
        case Term("log", (x,)) if signs.of_atom(theory, x) <= signs.NONZERO:
            base = make("abs", x)
        case _:
            base = as_term(theory.atom(make("exp", as_term({monomial: 1}))))
    if base.op == "exp":
        return theory.tidy(frozenset({(base, coefficient)}))
    return theory.expand(make("pow", base, num(coefficient)))


def _symbolic_power(theory: Theory, base: Term, power: Term) -> Poly:
    if signs.of_poly(theory, theory.expand(base)) <= signs.POSITIVE:
        return theory.expand(make("exp", mul(power, make("log", base))))
    exponent = theory.expand(power)
    if not theory.expand(base) and signs.shows(theory, exponent, signs.NONZERO):
        return {}
    lower = minus(exponent, constant(1))
    overshoots = exponent.get(UNIT, 0) >= 1
    if overshoots and domains.is_whole(theory, lower) and signs.shows(theory, lower, signs.NONNEGATIVE):
        return theory.expand(mul(base, make("pow", base, as_term(lower))))
    return theory.atom(theory.rebuilt(make("pow", base, power)))


# Events


def _event(theory: Theory, event: Term) -> Poly:
    match event:
        case Term("nonzero", (Term("prod", (Term("set", members), body)),)):
            return theory.times(*[theory.truth(opened(body, member)) for member in members])
        case Term("nonzero" | "holds" as op, (Term("prod", (domain, body)),)):
            variable = theory.fresh(theory.domain(domain), event)
            each = (theory.truth if op == "nonzero" else theory.expand)(opened(body, variable))
            if each == constant(1):
                return each
            return theory.atom(make("holds", over("prod", variable, as_term(each))))
        case Term("nonzero", (x,)):
            return _multiplied(theory, _support(factors(theory, x)))
        case Term("not", (formula,)):
            return complement(theory.truth(formula))
        case Term("and", parts):
            return theory.times(*[theory.truth(part) for part in parts])
        case Term("or", parts):
            return complement(theory.times(*[complement(theory.truth(part)) for part in parts]))
        case Term("implies", (premise, conclusion)):
            return theory.expand(make("or", make("not", premise), conclusion))
        case Term("bounded", (Term(op, (domain, body)) as extreme,), sign):
            if sign != (1 if op == "sup" else -1):
                return constant(1)
            return theory.expand(make("eq", make(op, domain, add(body, ONE)), add(extreme, ONE)))
        case Term("in", (value, domain)):
            return domains.membership(theory, value, domain)
        case Term("eq", (left, right)):
            return _equality(theory, left, right)
        case Term("le" | "lt" as op, (left, right)):
            return _comparison(theory, sub(right, left), strict=op == "lt")
    return theory.atom(theory.rebuilt(event))


def _equality(theory: Theory, *sides: Term) -> Poly:
    polys = [theory.expand(side) for side in sides]
    gap = minus(*polys)
    left, right = sorted(map(as_term, polys), key=order)
    if left.op == right.op == "tuple" and len(left.args) == len(right.args):
        return theory.times(
            *[theory.expand(make("eq", *pair)) for pair in zip(left.args, right.args, strict=True)]
        )
    if gap and {left.op, right.op} & {"tuple", "each"}:
        return theory.atom(make("eq", left, right))
    known = signs.of_poly(theory, gap)
    if known <= signs.NULL or known <= signs.NONZERO:
        return constant(int(known <= signs.NULL))
    moving = [monomial for monomial in gap if monomial]
    if len(moving) == 1 and (atom := as_atom(moving[0])):
        value = quotient(-gap.get(UNIT, 0), gap[moving[0]])
        if atom.op in EVENTS:
            return theory.expand(atom if value else make("not", atom)) if value in (0, 1) else {}
        left, right = sorted((atom, num(value)), key=order)
    if ZERO in (left, right) and not any(domains.is_label(theory, side) for side in (left, right)):
        return complement(theory.expand(make("nonzero", difference(*sides))))
    return theory.atom(make("eq", left, right))


def _comparison(theory: Theory, gap: Term, strict: bool) -> Poly:
    """The indicator of `gap >= 0`, or of `gap > 0`."""
    poly = theory.expand(gap)
    known = signs.of_poly(theory, poly)
    if strict and not known <= signs.NONNEGATIVE and domains.is_whole(theory, poly):
        return _comparison(theory, sub(gap, ONE), strict=False)
    if strict:
        return complement(_comparison(theory, neg(gap), strict=False))
    if known <= signs.NONNEGATIVE or known <= signs.NEGATIVE:
        return constant(int(known <= signs.NONNEGATIVE))
    if known <= signs.NONPOSITIVE:
        return complement(theory.expand(make("nonzero", as_term(poly))))
    coefficient, powers = _factored(theory, poly)
    telling = frozenset(factor for factor in powers if not signs.of_atom(theory, factor[0]) <= signs.POSITIVE)
    poly = _multiplied(theory, Factored(coefficient, telling)) or poly
    unit = magnitude(poly[max(poly, key=grade)])
    return theory.atom(make("le", ZERO, as_term(scaled(quotient(1, unit), poly))))
