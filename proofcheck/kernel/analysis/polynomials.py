"""Sums of products of rational powers of atoms, which are terms that the arithmetic does not look into.

An atom with a negative exponent is not zero, and one with a fractional exponent is not negative: whoever
gives it that exponent sees to it. `group(x)` is a prime or a sum, kept whole under such an exponent.
"""

from collections.abc import Iterable, Iterator
from fractions import Fraction
from functools import cached_property, lru_cache
from math import floor, gcd, lcm, prod
from typing import Any

from flint import fmpq, fmpq_mpoly_ctx

from proofcheck.core.analysis.terms import Term, add, mul, num
from proofcheck.kernel.grounds import Rejected

Rational = int | Fraction
Monomial = frozenset[tuple[Term, Rational]]
UNIT: Monomial = frozenset()
MAX_PRODUCTS = 20_000  # of pairs of terms, in one multiplication
MAX_DEGREE = 48  # of what is factored, or multiplied out


class Unknown(Rejected):
    """The normal form cannot go on. It could if it knew the sign of `about`."""

    def __init__(self, message: str, about: "Poly | None" = None) -> None:
        super().__init__(message)
        self.about = about


class Undefined(Unknown):
    """A term certainly has no value."""


class Poly:
    def __init__(self, terms: dict[Monomial, Rational]) -> None:
        self.terms = {monomial: c for monomial, c in terms.items() if c}

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Poly) and self.terms == other.terms

    def __hash__(self) -> int:
        return self._hash

    @cached_property
    def _hash(self) -> int:
        return hash(frozenset(self.terms.items()))

    def __bool__(self) -> bool:
        return bool(self.terms)

    def __repr__(self) -> str:
        return repr(self.term)

    def __add__(self, other: "Poly | Rational") -> "Poly":
        return total([self, other if isinstance(other, Poly) else constant(other)])

    def __neg__(self) -> "Poly":
        return self * -1

    def __sub__(self, other: "Poly | Rational") -> "Poly":
        return self + -other

    def __mul__(self, other: "Poly | Rational") -> "Poly":
        if not isinstance(other, Poly):
            return Poly({monomial: c * other for monomial, c in self.terms.items()})
        if len(self.terms) * len(other.terms) > MAX_PRODUCTS:
            raise Unknown("a product has too many terms")
        return total(product([*m, *n], c * d) for m, c in self.terms.items() for n, d in other.terms.items())

    def __pow__(self, count: int) -> "Poly":
        if len(self.terms) == 1:
            [(monomial, c)] = self.terms.items()
            if count * (abs(c.numerator) * c.denominator - 1).bit_length() < 1 << 15:
                return product([(atom, e * count) for atom, e in monomial], c**count)
        if count > MAX_DEGREE:
            raise Unknown("a power is too high to multiply out")
        return prod([self] * count, start=constant(1))

    @cached_property
    def ordered(self) -> list[tuple[Monomial, Rational]]:
        """Highest degree first, and the same in every process."""
        return sorted(self.terms.items(), key=lambda item: _grade(item[0]), reverse=True)

    @cached_property
    def term(self) -> Term:
        return add(*[mul(num(c), *[atom**e for atom, e in in_order(m)]) for m, c in self.ordered])

    @cached_property
    def atoms(self) -> list[Term]:
        return sorted({atom for monomial in self.terms for atom, _ in monomial}, key=hash)

    @cached_property
    def free(self) -> frozenset[str]:
        return frozenset().union(*[atom.free for atom in self.atoms])

    @property
    def rational(self) -> Rational | None:
        return self.terms.get(UNIT, 0) if self.terms.keys() <= {UNIT} else None

    def split(self, name: str) -> Iterator[tuple[Monomial, "Poly"]]:
        """Each product of atoms that mention a variable, beside its coefficient."""
        parts: dict[Monomial, dict[Monomial, Rational]] = {}
        for monomial, c in self.ordered:
            moving = frozenset(item for item in monomial if name in item[0].free)
            parts.setdefault(moving, {})[monomial - moving] = c
        return ((moving, Poly(rest)) for moving, rest in parts.items())


def in_order(monomial: Iterable[tuple[Term, Rational]]) -> list[tuple[Term, Rational]]:
    return sorted(monomial, key=lambda item: item[0].key)


def _grade(monomial: Monomial) -> tuple[Rational, list[tuple[int, Rational]]]:
    return sum(e for _, e in monomial), sorted(((atom.key, e) for atom, e in monomial), reverse=True)


def constant(value: Rational) -> Poly:
    return Poly({UNIT: value})


def single(atom: Term, exponent: Rational = 1) -> Poly:
    return product([(atom, exponent)])


def total(polys: Iterable[Poly]) -> Poly:
    terms: dict[Monomial, Rational] = {}
    for poly in polys:
        for monomial, c in poly.terms.items():
            terms[monomial] = terms.get(monomial, 0) + c
    return Poly(terms)


def product(factors: Iterable[tuple[Term, Rational]], coefficient: Rational = 1) -> Poly:
    """Whole powers of a group are multiplied out, as are |x|^2, cos(x)^2 and the powers of an event."""
    powers: dict[Term, Rational] = {}
    for atom, exponent in factors:
        powers[atom] = powers.get(atom, 0) + exponent
    outside = []
    for atom, exponent in powers.items():
        if atom.op == "group" and (whole := floor(exponent)):
            if atom.args[0].op == "num":
                if abs(whole) > 1 << 12:
                    raise Unknown("a power is too high to multiply out")
                coefficient *= atom.args[0].value ** whole
                powers[atom] -= whole
            elif whole > 0:
                outside.append(read(atom.args[0]) ** whole)
                powers[atom] -= whole
        elif atom.op in ("abs", "cos") and exponent >= 2 and (atom.op == "abs" or exponent.denominator == 1):
            square = read(atom.args[0]) ** 2 if atom.op == "abs" else -single(Term("sin", atom.args), 2) + 1
            outside.append(square ** (exponent // 2))
            powers[atom] %= 2
        elif atom.op == "positive" and exponent > 0:
            powers[atom] = 1
    kept = frozenset((atom, e.numerator if e.denominator == 1 else e) for atom, e in powers.items() if e)
    return prod(outside, start=Poly({kept: coefficient}))


@lru_cache(maxsize=1 << 12)
def read(term: Term) -> Poly:
    """The inverse of `Poly.term`."""
    if term.op == "add":
        return total(map(read, term.args))
    parts = term.args if term.op == "mul" else (term,)
    powers = [
        (part.args[0], part.args[1].value) if part.op == "pow" and part.args[1].op == "num" else (part, 1)
        for part in parts
        if part.op != "num"
    ]
    return product(powers, prod(part.value for part in parts if part.op == "num"))


def cleared(poly: Poly) -> tuple[Poly, list[tuple[Term, Rational]]]:
    """A numerator with no group below the line, and the powers of groups that it is to be multiplied by."""
    below: list[tuple[Term, Rational]] = []
    while True:
        needed: dict[Term, Rational] = {}
        for atom, exponent in (item for monomial in poly.terms for item in monomial):
            if atom.op == "group" and exponent < 0:
                needed[atom] = max(needed.get(atom, 0), -floor(exponent))
        if not needed:
            return poly, below
        poly = total(product([*monomial, *needed.items()], c) for monomial, c in poly.terms.items())
        below += [(atom, -count) for atom, count in needed.items()]


def is_zero(poly: Poly) -> bool:
    return not poly or (len(poly.terms) > 1 and not cleared(poly)[0])


@lru_cache(maxsize=1 << 12)
def factored(poly: Poly) -> tuple[Rational, list[tuple[Term, Rational]]]:
    """A number, and powers of atoms. The sums among them are groups, whose leading coefficient is 1."""
    above, below = cleared(poly) if len(poly.terms) > 1 else (poly, [])
    if not above:
        return 0, []
    rows = [(dict(monomial), c) for monomial, c in above.ordered]
    least = {atom: min(powers.get(atom, 0) for powers, _ in rows) for atom in above.atoms}
    steps = {}
    for atom in above.atoms:
        gaps = [Fraction(powers.get(atom, 0) - least[atom]) for powers, _ in rows]
        if any(gaps):
            steps[atom] = Fraction(1, lcm(*[gap.denominator for gap in gaps]))
            if max(gaps) / steps[atom] > MAX_DEGREE:
                steps[atom] *= gcd(*[int(gap / steps[atom]) for gap in gaps])
    dense = {tuple(int((p.get(a, 0) - least[a]) / step) for a, step in steps.items()): c for p, c in rows}
    content: Rational = 1
    parts: list[tuple[Any, int]] = [(dense, 1)]
    if len(dense) > 1 and max(map(max, dense)) <= MAX_DEGREE and len(dense) <= 400:
        ring = fmpq_mpoly_ctx.get(("x", len(steps)), "lex")
        unit, found = ring.from_dict({k: fmpq(c.numerator, c.denominator) for k, c in dense.items()}).factor()
        content = _fraction(unit)
        parts = [({tuple(map(int, k)): _fraction(c) for k, c in f.terms()}, int(n)) for f, n in found]
    powers: dict[Term, Rational] = dict(least)
    for part, count in parts:
        factor = total(
            product([(a, n * s) for (a, s), n in zip(steps.items(), k, strict=True)], c)
            for k, c in part.items()
        )
        lead = Fraction(factor.ordered[0][1])
        content *= lead**count
        if factor.rational is None:
            below.append((Term("group", ((factor * (1 / lead)).term,)), count))
    for atom, exponent in below:
        powers[atom] = powers.get(atom, 0) + exponent
    return content, in_order(item for item in powers.items() if item[1])


def _fraction(number: Any) -> Fraction:
    return Fraction(int(number.p), int(number.q))


def reduced(poly: Poly) -> Poly:
    """With each sum below the line divided into what is above it, so that a/(1+a) and 1 - 1/(1+a) are one."""
    if not any(atom.op == "group" and e < 0 for monomial in poly.terms for atom, e in monomial):
        return poly
    content, powers = factored(poly)
    poly = product(powers, content)
    for _ in range(MAX_DEGREE):
        step = next(filter(None, (_division(monomial, c) for monomial, c in poly.ordered)), None)
        if step is None:
            break
        poly += step
    return poly


def _division(monomial: Monomial, c: Rational) -> Poly | None:
    """A form of zero that cancels this term."""
    powers = dict(monomial)
    for atom, exponent in in_order(monomial):
        if atom.op == "group" and exponent <= -1:
            divisor = read(atom.args[0])
            lead, d = divisor.ordered[0]
            if lead and all(0 < e <= powers.get(each, 0) for each, e in lead):
                quotient = [*monomial, *[(each, -e) for each, e in lead]]
                ratio = Fraction(c) / d
                return product([*quotient, (atom, 1)], ratio) - product(quotient, ratio) * divisor
    return None
