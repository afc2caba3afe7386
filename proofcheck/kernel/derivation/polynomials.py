"""Polynomials with rational exponents, over terms taken as atoms.

Any power of zero is zero, so powers of one atom multiply by adding exponents, and the exponent 0 is kept:
`x^0` is 1 unless x is 0. Only an atom that is never negative has a fractional exponent.
"""

from collections.abc import Iterable
from fractions import Fraction
from typing import NamedTuple

from proofcheck.core.terms import Term, add, make, mul, num
from proofcheck.kernel.derivation.formulas import Order, order, remembered

Rational = int | Fraction  # whole numbers stay `int`, which is many times faster
Powers = dict[Term, Rational]
Monomial = frozenset[tuple[Term, Rational]]
Poly = dict[Monomial, Rational]  # never changed once it is made

UNIT: Monomial = frozenset()


class Factored(NamedTuple):
    """A term as one product, in which a sum of several monomials is an atom."""

    coefficient: Rational
    powers: Monomial


def rational(value: Rational) -> Rational:
    return value.numerator if value.denominator == 1 else value


def quotient(top: Rational, bottom: Rational) -> Rational:
    return rational(Fraction(top, bottom))


def magnitude(value: Rational) -> Rational:
    return -value if value < 0 else value


def constant(value: Rational) -> Poly:
    return {UNIT: rational(value)} if value else {}


def single(atom: Term) -> Poly:
    return {frozenset({(atom, 1)}): 1}


def as_constant(poly: Poly) -> Rational | None:
    return poly.get(UNIT, 0) if len(poly) == (UNIT in poly) else None


def as_atom(monomial: Monomial) -> Term | None:
    return next((atom for atom, power in monomial if power == 1), None) if len(monomial) == 1 else None


def atoms(poly: Poly) -> list[Term]:
    return sorted({atom for monomial in poly for atom, _ in monomial}, key=order)


def combination(parts: Iterable[tuple[Rational, Poly]]) -> Poly:
    total: Poly = {}
    for weight, poly in parts:
        for monomial, own in poly.items():
            term = own if weight == 1 else weight * own
            total[monomial] = total[monomial] + term if monomial in total else term
    return {key: each if type(each) is int else rational(each) for key, each in total.items() if each}


def plus(*polys: Poly) -> Poly:
    return combination((1, poly) for poly in polys)


def minus(left: Poly, right: Poly) -> Poly:
    return combination(((1, left), (-1, right)))


def scaled(weight: Rational, poly: Poly) -> Poly:
    return combination(((weight, poly),))


def complement(indicator: Poly) -> Poly:
    return minus(constant(1), indicator)


def merged(*factors: Iterable[tuple[Term, Rational]]) -> Monomial:
    powers: Powers = {}
    for factor in factors:
        for atom, power in factor:
            powers[atom] = rational(powers.get(atom, 0) + power)
    return frozenset(powers.items())


def multiplied(left: Poly, right: Poly) -> Poly:
    return combination((a * b, {_product(m, n): 1}) for m, a in left.items() for n, b in right.items())


@remembered
def _product(left: Monomial, right: Monomial) -> Monomial:
    return merged(left, right)


def divided(monomial: Monomial, divisor: Iterable[tuple[Term, Rational]]) -> Monomial:
    """What is left when these powers are taken out, with no trace of an atom that is used up."""
    powers = dict(monomial)
    for atom, power in divisor:
        powers[atom] = rational(powers.get(atom, 0) - power)
        if not powers[atom]:
            del powers[atom]
    return frozenset(powers.items())


@remembered
def in_order(monomial: Monomial) -> tuple[tuple[Term, Rational], ...]:
    return tuple(sorted(monomial, key=lambda factor: order(factor[0])))


@remembered
def grade(monomial: Monomial) -> tuple[Rational, list[tuple[Order, Rational]]]:
    """The graded lexicographic order, which multiplication keeps."""
    return sum(power for _, power in monomial), sorted(((order(a), p) for a, p in monomial), reverse=True)


def power_term(atom: Term, power: Rational) -> Term:
    return atom if power == 1 else make("pow", atom, num(power)) if power else make("nonzero", atom)


@remembered
def monomial_term(monomial: Monomial, coefficient: Rational = 1) -> Term:
    factors = [power_term(atom, power) for atom, power in in_order(monomial)]
    return mul(*factors) if coefficient == 1 else mul(num(coefficient), *factors)


def as_term(poly: Poly) -> Term:
    return add(*sorted([monomial_term(*item) for item in poly.items()], key=order))
