"""Between the normal form's sparse polynomials and FLINT's."""

from collections.abc import Sequence
from fractions import Fraction
from typing import Any

from flint import fmpq, fmpq_mpoly, fmpq_mpoly_ctx

from proofcheck.kernel.derivation.polynomials import Poly, Rational


def to_flint(number: Rational) -> fmpq:
    return fmpq(number.numerator, number.denominator)


def to_fraction(number: fmpq) -> Fraction:
    return Fraction(int(number.p), int(number.q))


class Ring:
    """The polynomials in some atoms, with whole exponents that are not negative."""

    def __init__(self, atoms: Sequence[Any]) -> None:
        self.atoms, self.context = atoms, fmpq_mpoly_ctx.get(("x", len(atoms)), "degrevlex")

    def dense(self, poly: Poly) -> fmpq_mpoly:
        terms = ((dict(monomial), to_flint(c)) for monomial, c in poly.items())
        return self.context.from_dict(
            {tuple(int(powers.get(atom, 0)) for atom in self.atoms): c for powers, c in terms}
        )

    def sparse(self, poly: fmpq_mpoly) -> Poly:
        return {
            frozenset((atom, int(n)) for atom, n in zip(self.atoms, powers, strict=True) if n): to_fraction(c)
            for powers, c in poly.terms()
        }
