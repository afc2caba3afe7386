"""Positivstellensatz certificates: why some polynomial facts cannot all hold.

A certificate is a list of parts that add up to the zero polynomial, though the facts make none of
them negative and one of them positive. To prove `g >= 0`, put `-g > 0` last among the facts.
"""

from collections.abc import Hashable, Mapping, Sequence
from fractions import Fraction
from typing import Any, NamedTuple

from flint import fmpq, fmpq_mpoly, fmpq_mpoly_ctx

from proofcheck.provers.analysis.linear import nonnegative_solution
from proofcheck.provers.analysis.products import Fact, Product, Sign, Spend, refute

Monomial = frozenset[tuple[Any, int]]  # atoms with their exponents
Poly = Mapping[Monomial, Fraction]
CONSTANT: Monomial = frozenset()
UNIT: Poly = {CONSTANT: Fraction(1)}

MAX_ATOMS = 24  # facts that would bring in more are left out of a nonlinear search
MAX_FACTS = 48  # likewise; the products of pairs grow as its square
MAX_DEGREE = 24  # past this or the next, polynomials are too long to be worth multiplying
MAX_TERMS = 120
MAX_COEFFICIENT = 10**100  # the guesses are made in floating point


class Part(NamedTuple):
    """`weight * root^2 * the facts at these positions`. With no equation, the weight is a number above 0."""

    weight: Poly
    root: Poly
    facts: tuple[int, ...]


def contradiction(
    facts: Sequence[tuple[Poly, Sign]], effort: float = 1.0, spend: Spend = lambda _: None
) -> list[Part] | None:
    """A certificate, if one is found. An effort of 0 tries only linear combinations and evident squares.

    `spend` is told of the work of the nonlinear search, in units of one product formed.
    """
    sizes = (max(abs(c.numerator), c.denominator) for poly, _ in facts for c in poly.values())
    if max(sizes, default=0) > MAX_COEFFICIENT:
        return None
    return _linear(facts) or (_nonlinear(facts, effort, spend) if effort else None)


def _linear(facts: Sequence[tuple[Poly, Sign]]) -> list[Part] | None:
    strict = object()  # the row that counts the weight on strict facts
    parts, columns = [Part(UNIT, UNIT, ())], [{CONSTANT: fmpq(1), strict: fmpq(1)}]
    for position, (poly, sign) in enumerate(facts):
        column: dict[object, fmpq] = {m: fmpq(c.numerator, c.denominator) for m, c in poly.items() if c}
        parts.append(Part(UNIT, UNIT, (position,)))
        columns.append(column | {strict: fmpq(1)} if sign == ">" else column)
        if sign == "=":
            parts.append(Part({CONSTANT: Fraction(-1)}, UNIT, (position,)))
            columns.append({m: -c for m, c in column.items()})
    for monomial in dict.fromkeys(m for poly, _ in facts for m in poly):
        if monomial and not any(power % 2 for _, power in monomial):
            root = frozenset((atom, power // 2) for atom, power in monomial)
            parts.append(Part(UNIT, {root: Fraction(1)}, ()))
            columns.append({monomial: fmpq(1)})
    weights = nonnegative_solution(columns, {strict: fmpq(1)})
    if weights is None:
        return None
    return [
        parts[j]._replace(weight={CONSTANT: parts[j].weight[CONSTANT] * _fraction(weight)})
        for j, weight in weights.items()
    ]


def _nonlinear(facts: Sequence[tuple[Poly, Sign]], effort: float, spend: Spend) -> list[Part] | None:
    positions, atoms = _relevant([poly for poly, _ in facts])
    if not atoms:
        return None
    ring = fmpq_mpoly_ctx.get(("x", len(atoms)), "degrevlex")

    def dense(poly: Poly) -> fmpq_mpoly:
        terms = ((dict(m), fmpq(c.numerator, c.denominator)) for m, c in poly.items())
        return ring.from_dict({tuple(powers.get(atom, 0) for atom in atoms): c for powers, c in terms})

    def sparse(poly: fmpq_mpoly) -> Poly:
        return {
            frozenset((atom, int(n)) for atom, n in zip(atoms, powers, strict=True) if n): _fraction(c)
            for powers, c in poly.terms()
        }

    products = _eliminating([Fact(dense(facts[i][0]), facts[i][1]) for i in positions], effort, spend)
    if products is None:
        return None
    return [Part(sparse(p.weight), sparse(p.root), tuple(positions[i] for i in p.facts)) for p in products]


def _relevant(polys: list[Poly]) -> tuple[list[int], list[Hashable]]:
    """The facts nearest to the last, which stays last, and their atoms in an order that no hash decides."""
    mentions = [{atom for monomial in poly for atom, _ in monomial} for poly in polys]
    chosen, atoms = [len(polys) - 1], set(mentions[-1])
    while len(chosen) < MAX_FACTS:
        near = [i for i, own in enumerate(mentions) if i not in chosen and own & atoms]
        nearest = min(near, key=lambda i: len(mentions[i] - atoms), default=None)
        if nearest is None or len(atoms | mentions[nearest]) > MAX_ATOMS:
            break
        chosen.append(nearest)
        atoms |= mentions[nearest]
    places: dict[Hashable, list[tuple[int, int, int]]] = {atom: [] for atom in atoms}
    for i in chosen:
        for j, monomial in enumerate(polys[i]):
            for atom, power in monomial:
                places[atom].append((-i, j, power))
    return sorted(chosen), sorted(atoms, key=places.__getitem__) if len(atoms) <= MAX_ATOMS else []


def _eliminating(facts: list[Fact], effort: float, spend: Spend) -> list[Product] | None:
    """Solve equations for atoms, refute the facts that remain, and carry the certificate back."""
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
    *_, position, index = min(solvable)
    equation = facts[position].poly
    ring = equation.context()
    one, atom = ring.constant(1), ring.gen(index)
    below, above = equation.derivative(index), -equation.subs({index: 0})  # the atom is above / below
    if below.is_constant():
        below, above, inverse = one, above / below, one
    else:
        below, above, inverse = below / above, one, atom

    # Multiplying by an odd power of `below` takes a fact that gives its sign.
    signs = {
        i: Product(one / ratio, root, (i,))
        for i, (poly, sign) in enumerate(facts)
        for base, root in ((below, one), (inverse, below))
        if sign != "=" and not poly.is_zero()
        if (ratio := poly.leading_coefficient() / base.leading_coefficient()) > 0 and poly == ratio * base
    }
    positive = Product(one, one, ()) if below.is_one() else next(iter(signs.values()), None)
    reduced, powers = [], []
    for i, (poly, sign) in enumerate(facts):
        power = max(int(poly.degrees()[index]), 0)
        if sign != "=" and not below.is_one() and (positive is None or i in signs):
            power += power % 2
        total = 0 * one
        for n in range(power + 1):
            poly, coefficient = divmod(poly, atom)
            total += coefficient * above**n * below ** (power - n)
        reduced.append(Fact(total, sign))
        powers.append(power)

    products = _eliminating(reduced, effort, spend)
    if products is None:
        return None
    strict = next(p for p in products if p.root.is_constant() and all(facts[i].sign == ">" for i in p.facts))
    lifted = []
    for weight, root, used in products:
        power = sum(powers[i] for i in used) - sum(powers[i] for i in strict.facts)
        if any(facts[i].sign == "=" for i in used):
            weight, power = weight * (below if power > 0 else inverse) ** abs(power), 0
        elif power % 2 and positive:
            weight, root, used = weight * positive.weight, root * positive.root, used + positive.facts
        lifted.append(Product(weight, root * (below if power > 0 else inverse) ** abs(power // 2), used))
    residue = sum((product.value(facts) for product in lifted), 0 * one)
    return lifted if residue.is_zero() else [*lifted, Product(-residue / equation, one, (position,))]


def _is_reciprocal(equation: fmpq_mpoly, atom: int) -> bool:
    rest = equation.subs({atom: 0})
    return not rest.is_zero() and rest.is_constant() and equation.derivative(atom).degrees()[atom] == 0


def _fraction(number: fmpq) -> Fraction:
    return Fraction(int(number.p), int(number.q))
