"""The signs that a normal form may have, given some facts.

A sum of terms of one sign has that sign. Anything more takes a reason from the certificate: given the fact
`x - y >= 0`, the reason `("multiples", 1, steps)` shows `x^2 - x y >= 0` by taking away x times that fact.
"""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from fractions import Fraction
from typing import Any, TypeVar

from proofcheck.core.analysis.terms import INFINITY, ONE, Term
from proofcheck.kernel.analysis import balls
from proofcheck.kernel.analysis.polynomials import (
    Poly,
    Rational,
    Unknown,
    factored,
    is_zero,
    product,
    read,
    single,
)

T = TypeVar("T")
Hint = Any  # plain data from a certificate, of which nothing is believed
Signs = frozenset[int]  # those that a value may have
ANY, POSITIVE, NEGATIVE, NULL = frozenset({-1, 0, 1}), frozenset({1}), frozenset({-1}), frozenset({0})
NONNEGATIVE, NONPOSITIVE, NONZERO = ANY - NEGATIVE, ANY - POSITIVE, ANY - NULL
ALLOWED = {"=": NULL, "!=": NONZERO, "<=": NONPOSITIVE, "<": NEGATIVE, ">=": NONNEGATIVE, ">": POSITIVE}
ENDLESS = single(INFINITY)
# The least and the greatest value of each bounded function, and whether it only approaches them.
BOUNDED = {"sin": (-1, 1, False), "cos": (-1, 1, False), "positive": (0, 1, False), "Phi": (0, 1, True)}


class Facts(ABC):
    def __init__(self) -> None:
        self.facts: tuple[tuple[Poly, bool], ...] = ()  # each is not negative, and whether it is positive
        self.nonzero: frozenset[Poly] = frozenset()
        self.nearby: Callable[[Poly], Signs] = lambda _: ANY  # near a point, or towards infinity
        self.signs: dict[Poly, Signs] = {}

    @abstractmethod
    def apply(self, rule: Callable[..., T], *subject: object) -> T: ...

    @abstractmethod
    def spend(self) -> None: ...

    @abstractmethod
    def surely(self, term: Term) -> Poly: ...

    @abstractmethod
    def _of_atom(self, atom: Term) -> Signs: ...

    def sign(self, poly: Poly) -> Signs:
        if (number := poly.rational) is not None:
            return frozenset({(number > 0) - (number < 0)})
        if poly not in self.signs:
            self.spend()
            self.signs[poly] = ANY  # no sign rests on itself
            self.signs[poly] = self._sign(poly) or NULL  # with no sign left, the scope is empty
        return self.signs[poly]

    def _sign(self, poly: Poly) -> Signs:
        if is_infinite(poly):
            return frozenset({1 if poly.terms[frozenset({(INFINITY, 1)})] > 0 else -1})
        if not poly.free:
            sign = balls.sign(poly.term)
            return frozenset({sign}) if sign else NULL if is_zero(poly) else ANY
        signs = self._of_atom(poly.atoms[0]) if poly == single(poly.atoms[0]) else self._of_terms(poly)
        signs &= NONZERO if poly in self.nonzero else ANY
        if len(signs) > 1:
            signs &= self.nearby(poly)
        if len(signs) > 1:
            with suppress(Unknown):
                signs = self.apply(narrowed, poly, signs)
        return signs

    def of_product(self, powers: Iterable[tuple[Term, Rational]], c: Rational) -> Signs:
        signs = POSITIVE if c > 0 else NEGATIVE if c else NULL
        for atom, exponent in powers:
            own = self.sign(bare(atom))
            if exponent.denominator != 1 or not exponent % 2:
                own = frozenset(map(abs, own))
            signs = _times(signs, own - NULL or own if exponent < 0 else own)
        return signs

    def _of_terms(self, poly: Poly) -> Signs:
        return (
            _plus([self.of_product(*term) for term in poly.terms.items()]) if poly.free else self.sign(poly)
        )

    def because(self, poly: Poly, reason: Hint) -> Signs:
        match reason:
            case ("factors",):  # the sign of a product is the product of the signs
                content, powers = factored(poly)
                return self.of_product(powers, content)
            case "multiples", 1 | -1 as side, steps:
                return _times(frozenset({side}), self._by_multiples(poly * side, steps))
            case ("logarithms",):
                return self.sign(self.logarithms(poly))
            case ("exponentials",):
                return self.sign(self._exponentials(poly))
            case "bounded", int(position):
                return self._by_bounds(poly, poly.atoms[position])
        raise Unknown(f"{reason} is no reason for the sign of {poly}")

    def _by_multiples(self, rest: Poly, steps: Sequence[Hint]) -> Signs:
        """Each step takes away the multiple of a fact, or of its logarithms, that cancels one term."""
        parts = []
        for position, number, in_logarithms, own in steps:
            fact, is_strict = self.facts[number]
            fact = self.logarithms(fact) if in_logarithms else fact
            (above, c), (below, d) = rest.ordered[position], fact.ordered[own]
            divisors = [atom for atom, e in below if e > dict(above).get(atom, 0) >= 0]
            if any(0 in self.sign(bare(atom)) for atom in divisors):
                raise Unknown(f"{product(above)} is divided by {product(below)}, which may be 0")
            multiple = product([*above, *[(atom, -e) for atom, e in below]], Fraction(c) / d)
            parts.append(_times(self._of_terms(multiple), POSITIVE if is_strict else NONNEGATIVE))
            rest -= multiple * fact
        return _plus([*parts, self._of_terms(rest)])

    def _by_bounds(self, poly: Poly, atom: Term) -> Signs:
        """What is linear in a bounded atom lies between its values at the bounds."""
        if atom.op not in BOUNDED or any(dict(monomial).get(atom, 1) != 1 for monomial in poly.terms):
            raise Unknown(f"{poly} is not linear in {atom}, or that is not bounded")
        slope = Poly({m - {(atom, 1)}: c for m, c in poly.terms.items() if (atom, 1) in m})
        low, high, is_open = BOUNDED[atom.op]
        a, b = (self.sign(poly + slope * (-single(atom) + end)) for end in (low, high))
        if (a | b) >= NONZERO:
            return ANY
        return (a | b) - NULL if is_open and 0 not in a & b else a | b

    def logarithms(self, poly: Poly) -> Poly:
        """log A - log B, which has the sign of A - B for positive A and B."""
        match sorted(poly.terms.items(), key=lambda item: -item[1]):
            case [high, low] if self.of_product(*high) == POSITIVE and self.of_product(*low) == NEGATIVE:
                above, below = (Term("log", (product(m, c).term,)) for m, c in (high, (low[0], -low[1])))
                return self.surely(above) - self.surely(below)
        raise Unknown(f"{poly} is no difference of two positive terms")

    def _exponentials(self, poly: Poly) -> Poly:
        """A - B, which has the sign of log A - log B."""
        sides = [ONE, ONE]
        for monomial, c in poly.terms.items():
            match list(monomial):
                case [(Term("log", (x,)), 1)] if c in (1, -1) and self.sign(read(x)) == POSITIVE:
                    sides[c < 0] *= x
                case _:
                    raise Unknown(f"{poly} is no sum of logarithms")
        return self.surely(sides[0] - sides[1])


def narrowed(facts: Facts, reasons: Hint, poly: Poly, signs: Signs) -> Signs:
    return signs.intersection(*[facts.because(poly, reason) for reason in reasons])


def _times(left: Signs, right: Signs) -> Signs:
    return frozenset(a * b for a in left for b in right)


def _plus(parts: Sequence[Signs]) -> Signs:
    for side in (1, -1):
        if all(-side not in part for part in parts):
            return frozenset({side} if {side} in parts else {side, 0})
    return parts[0] if len(parts) == 1 else ANY


def bare(atom: Term) -> Poly:
    return read(atom.args[0]) if atom.op == "group" else single(atom)


def is_infinite(poly: Poly) -> bool:
    return INFINITY in poly.atoms
