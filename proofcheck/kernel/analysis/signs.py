"""The signs that a normal form may have, given some facts."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator
from contextlib import suppress
from fractions import Fraction

from proofcheck.core.analysis.terms import (
    INFINITY,
    ONE,
    Term,
)
from proofcheck.kernel.analysis import balls
from proofcheck.kernel.analysis.polynomials import (
    Monomial,
    Poly,
    Rational,
    Unknown,
    factored,
    is_zero,
    product,
    read,
    single,
)

Signs = frozenset[int]  # those that a value may have
ANY, POSITIVE, NEGATIVE, NULL = frozenset({-1, 0, 1}), frozenset({1}), frozenset({-1}), frozenset({0})
NONNEGATIVE, NONPOSITIVE, NONZERO = ANY - NEGATIVE, ANY - POSITIVE, ANY - NULL
ALLOWED = {"=": NULL, "!=": NONZERO, "<=": NONPOSITIVE, "<": NEGATIVE, ">=": NONNEGATIVE, ">": POSITIVE}
ENDLESS = single(INFINITY)
_RANGES = {"sin": (-1, 1, False), "cos": (-1, 1, False), "positive": (0, 1, False), "Phi": (0, 1, True)}
CHAIN = 3  # facts that may be added up to give a sign


class Facts(ABC):
    def __init__(self) -> None:
        self.facts: list[tuple[Poly, bool]] = []  # each is not negative, and whether it is positive
        self.nonzero: set[Poly] = set()
        self.hint: Callable[[Poly], Signs] = lambda _: ANY  # near a point, or towards infinity
        self._signs: dict[Poly, Signs] = {}

    @abstractmethod
    def spend(self) -> None: ...

    @abstractmethod
    def surely(self, term: Term) -> Poly: ...

    @abstractmethod
    def _of_atom(self, atom: Term) -> Signs: ...

    def sign(self, poly: Poly) -> Signs:
        if (number := poly.rational) is not None:
            return frozenset({(number > 0) - (number < 0)})
        if poly not in self._signs:
            self.spend()
            self._signs[poly] = ANY  # no sign rests on itself
            self._signs[poly] = self._sign(poly) or NULL  # with no sign left, the scope is empty
        return self._signs[poly]

    def _sign(self, poly: Poly) -> Signs:
        if is_infinite(poly):
            return POSITIVE if poly == ENDLESS else NEGATIVE
        if not poly.free:
            sign = balls.sign(poly.term)
            return frozenset({sign}) if sign else NULL if is_zero(poly) else ANY
        signs = NONZERO if poly in self.nonzero else ANY
        for method in (
            self._evident,
            self._by_factors,
            self.hint,
            self._by_facts,
            self._by_logarithms,
            self._by_ranges,
        ):
            if len(signs := signs & method(poly)) <= 1:
                break
        return signs

    def _of_monomial(self, monomial: Monomial | list[tuple[Term, Rational]], c: Rational) -> Signs:
        signs = POSITIVE if c > 0 else NEGATIVE if c else NULL
        for atom, exponent in monomial:
            own = self.sign(bare(atom))
            if exponent.denominator != 1 or not exponent % 2:
                own = frozenset(map(abs, own))
            signs = frozenset(a * b for a in signs for b in (own - NULL or own if exponent < 0 else own))
        return signs

    def _evident(self, poly: Poly) -> Signs:
        if poly.atoms and poly == single(atom := poly.atoms[0]):
            return self._of_atom(atom)
        parts = [self._of_monomial(*item) for item in poly.terms.items()]
        for side in (1, -1):
            if all(-side not in part for part in parts):
                return frozenset({side} if {side} in parts else {side, 0})
        return parts[0] if len(parts) == 1 else ANY

    def _by_factors(self, poly: Poly) -> Signs:
        if len(poly.terms) == 1:
            return ANY
        content, powers = factored(poly)
        if len(powers) == 1 and powers[0][1] == 1 and bare(powers[0][0]) * content == poly:
            return ANY
        return self._of_monomial(powers, content)

    def _by_facts(self, poly: Poly) -> Signs:
        signs = ANY
        for side in (1, -1):
            if found := self._follows(poly * side, CHAIN):
                signs &= frozenset({side} if found > 1 else {side, 0})
        return signs

    def _follows(self, poly: Poly, depth: int) -> int:
        """2 if a sum of multiples of facts shows it positive, 1 if not negative, and else 0."""
        self.spend()
        if not poly.free:
            signs = self.sign(poly)
            return (-1 not in signs) + (signs == POSITIVE)
        parts = {monomial: self._of_monomial(monomial, c) for monomial, c in poly.ordered}
        doubtful = [monomial for monomial, signs in parts.items() if -1 in signs]
        best = 0 if doubtful else 1 + (POSITIVE in parts.values())
        if best == 2 or not depth or len(doubtful) > 2 * depth:
            return best
        for monomial in [each for each in doubtful if each][:1] or doubtful or list(parts)[:1]:
            for fact, strict in [each for each in self.facts if not each[0].free.isdisjoint(poly.free)]:
                for multiple in self._multiples(poly, monomial, fact):
                    if rest := self._follows(poly - multiple * fact, depth - 1):
                        best = max(
                            best, rest, 1 + (strict and self._of_monomial(*multiple.ordered[0]) == POSITIVE)
                        )
                        if best == 2:
                            return best
        return best

    def _multiples(self, poly: Poly, monomial: Monomial, fact: Poly) -> Iterator[Poly]:
        """The factors, none negative, by which a fact cancels this term."""
        powers = dict(monomial)
        for own, d in fact.ordered:
            ratio = Fraction(poly.terms[monomial]) / d
            if (
                ratio > 0
                and own == monomial
                and (own or not fact.terms.keys().isdisjoint(poly.terms.keys() - {own}))
            ):
                yield product([], ratio)
            elif (
                ratio > 0
                and len(fact.terms) > 1
                and monomial
                and (not own or any(a in powers for a, _ in own))
                and all(0 < e <= powers.get(a, 0) or self._is_positive(a) for a, e in own)
            ):
                quotient = product([*monomial, *[(atom, -e) for atom, e in own]], ratio)
                is_signed = (
                    len(quotient.terms) == 1 and self._of_monomial(*quotient.ordered[0]) <= NONNEGATIVE
                )
                if is_signed and (own or len((quotient * fact).terms.keys() & poly.terms.keys()) > 1):
                    yield quotient

    def _is_positive(self, atom: Term) -> bool:
        return atom.op in ("name", "pi", "exp", "group") and self.sign(bare(atom)) == POSITIVE

    def _by_ranges(self, poly: Poly) -> Signs:
        """What is linear in a bounded atom lies between its values at the bounds."""
        for atom in poly.atoms:
            if atom.op in _RANGES and all(dict(monomial).get(atom, 1) == 1 for monomial in poly.terms):
                slope = Poly({m - {(atom, 1)}: c for m, c in poly.terms.items() if (atom, 1) in m})
                low, high, is_open = _RANGES[atom.op]
                a, b = (self.sign(poly + slope * (-single(atom) + end)) for end in (low, high))
                if (a | b) >= POSITIVE | NEGATIVE:
                    return ANY
                return (a | b) - NULL if is_open and 0 not in a & b else a | b
        return ANY

    def _logarithms(self, poly: Poly) -> Poly | None:
        """log A - log B, which has the sign of A - B for positive A and B."""
        is_curved = any(atom.op == "exp" or e != 1 for monomial in poly.terms for atom, e in monomial)
        if len(poly.terms) == 2 and is_curved:
            high, low = sorted(poly.terms.items(), key=lambda item: -item[1])
            if self._of_monomial(*high) == POSITIVE and self._of_monomial(*low) == NEGATIVE:
                with suppress(Unknown):
                    above, below = (Term("log", (product(m, max(c, -c)).term,)) for m, c in (high, low))
                    return self.surely(above) - self.surely(below)
        return None

    def _by_logarithms(self, poly: Poly) -> Signs:
        found = self._logarithms(poly) or self._exponentials(poly)
        return ANY if found is None else self.sign(found)

    def _exponentials(self, poly: Poly) -> Poly | None:
        """A - B, which has the sign of log A - log B."""
        sides = [ONE, ONE]
        for monomial, c in poly.terms.items():
            match list(monomial):
                case [(Term("log", (x,)), 1)] if c in (1, -1) and self.sign(read(x)) == POSITIVE:
                    sides[c < 0] *= x
                case _:
                    return None
        with suppress(Unknown):
            return self.surely(sides[0] - sides[1])
        return None


def bare(atom: Term) -> Poly:
    return read(atom.args[0]) if atom.op == "group" else single(atom)


def is_infinite(poly: Poly) -> bool:
    return INFINITY in poly.atoms
