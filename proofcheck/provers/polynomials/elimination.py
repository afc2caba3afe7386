"""Equations are solved for atoms before the search, and its certificate is then carried back through them."""

from flint import fmpq_mpoly

from proofcheck.provers.polynomials.products import Fact, Product, Spend, refute

MAX_DEGREE = 24  # past this or the next, polynomials are too long to be worth multiplying
MAX_TERMS = 120


def eliminating(facts: list[Fact], effort: float, spend: Spend) -> list[Product] | None:
    if any(poly.total_degree() > MAX_DEGREE or len(poly) > MAX_TERMS for poly, _ in facts):
        return None
    solvable = [
        (not slope.is_constant(), len(poly), poly.total_degree(), position, atom)
        for position, (poly, sign) in enumerate(facts)
        if sign == "="
        for atom, degree in enumerate(poly.degrees())
        if degree == 1 and ((slope := poly.derivative(atom)).is_constant() or _is_reciprocal(poly, atom))
    ]
    if not solvable:
        return refute(facts, effort, spend)
    spend(3 * len(facts))
    *_, position, atom = min(solvable)
    substitution = _Substitution(facts, position, atom)
    products = eliminating(substitution.reduced, effort, spend)
    return products and substitution.lifted(products)


def _is_reciprocal(equation: fmpq_mpoly, atom: int) -> bool:
    rest = equation.subs({atom: 0})
    return not rest.is_zero() and rest.is_constant() and equation.derivative(atom).degrees()[atom] == 0


class _Substitution:
    """The facts with `above / below` for an atom, each multiplied by a power of `below` to clear it."""

    def __init__(self, facts: list[Fact], position: int, index: int) -> None:
        self.facts, self.position = facts, position
        equation = facts[position].poly
        self.one, self.atom = equation.context().constant(1), equation.context().gen(index)
        slope, rest = equation.derivative(index), -equation.subs({index: 0})
        if slope.is_constant():
            self.above, self.below, self.inverse = rest / slope, self.one, self.one
        else:
            self.above, self.below, self.inverse = self.one, slope / rest, self.atom

        # Multiplying by an odd power of `below` takes a fact that gives its sign, which that fact cannot use.
        signs = self._sign_facts()
        self.positive = (
            Product(self.one, self.one, ()) if self.below.is_one() else next(iter(signs.values()), None)
        )
        self.powers = [max(int(poly.degrees()[index]), 0) for poly, _ in facts]
        for i, (_, sign) in enumerate(facts):
            if sign != "=" and not self.below.is_one() and (self.positive is None or i in signs):
                self.powers[i] += self.powers[i] % 2
        self.reduced = [
            Fact(self._cleared(poly, power), sign)
            for (poly, sign), power in zip(facts, self.powers, strict=True)
        ]

    def _sign_facts(self) -> dict[int, Product]:
        """`below` as a product, for each fact that says that it or its inverse is not negative."""
        return {
            i: Product(self.one / ratio, root, (i,))
            for i, (poly, sign) in enumerate(self.facts)
            for base, root in ((self.below, self.one), (self.inverse, self.below))
            if sign != "=" and not poly.is_zero()
            if (ratio := poly.leading_coefficient() / base.leading_coefficient()) > 0 and poly == ratio * base
        }

    def _cleared(self, poly: fmpq_mpoly, power: int) -> fmpq_mpoly:
        total = 0 * self.one
        for n in range(power + 1):
            poly, coefficient = divmod(poly, self.atom)
            total += coefficient * self.above**n * self.below ** (power - n)
        return total

    def lifted(self, products: list[Product]) -> list[Product]:
        """A certificate against the facts, from one against the reduced ones."""
        facts = self.facts
        strict = next(
            p for p in products if p.root.is_constant() and all(facts[i].sign == ">" for i in p.facts)
        )
        lifted = []
        for weight, root, used in products:
            power = sum(self.powers[i] for i in used) - sum(self.powers[i] for i in strict.facts)
            if any(facts[i].sign == "=" for i in used):
                weight, power = weight * self._below_to(power), 0
            elif power % 2 and (sign := self.positive):
                weight, root, used = weight * sign.weight, root * sign.root, used + sign.facts
            lifted.append(Product(weight, root * self._below_to(power // 2), used))
        residue = sum((product.value(facts) for product in lifted), 0 * self.one)
        if residue.is_zero():
            return lifted
        return [*lifted, Product(-residue / facts[self.position].poly, self.one, (self.position,))]

    def _below_to(self, power: int) -> fmpq_mpoly:
        return (self.below if power > 0 else self.inverse) ** abs(power)
