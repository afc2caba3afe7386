"""Positivstellensatz certificates: why some polynomial facts cannot all hold.

A certificate is a list of parts that add up to the zero polynomial, though the facts make none of
them negative and one of them positive. To prove `g >= 0`, put `-g > 0` last among the facts.
"""

from collections.abc import Hashable, Sequence
from typing import NamedTuple

from flint import fmpq

from proofcheck.kernel.derivation.polynomials import UNIT, Poly, Rational, constant, scaled
from proofcheck.provers.polynomials.elimination import eliminating
from proofcheck.provers.polynomials.linear import nonnegative_solution
from proofcheck.provers.polynomials.products import Fact, Sign, Spend
from proofcheck.provers.polynomials.rings import Ring, to_flint, to_fraction

MAX_ATOMS = 24  # facts that would bring in more are left out of a nonlinear search
MAX_FACTS = 48  # likewise; the products of pairs grow as its square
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
    strict, one = object(), constant(1)  # `strict` is the row that counts the weight on strict facts
    parts, columns = [Part(one, one, ())], [{UNIT: fmpq(1), strict: fmpq(1)}]
    for position, (poly, sign) in enumerate(facts):
        column: dict[object, fmpq] = {m: to_flint(c) for m, c in poly.items() if c}
        parts.append(Part(one, one, (position,)))
        columns.append(column | {strict: fmpq(1)} if sign == ">" else column)
        if sign == "=":
            parts.append(Part(constant(-1), one, (position,)))
            columns.append({m: -c for m, c in column.items()})
    for monomial in dict.fromkeys(m for poly, _ in facts for m in poly):
        if monomial and not any(power % 2 for _, power in monomial):
            parts.append(Part(one, {frozenset((atom, power // 2) for atom, power in monomial): 1}, ()))
            columns.append({monomial: fmpq(1)})
    weights = nonnegative_solution(columns, {strict: fmpq(1)})
    if weights is None:
        return None
    return [parts[j]._replace(weight=scaled(to_fraction(w), parts[j].weight)) for j, w in weights.items()]


def _nonlinear(facts: Sequence[tuple[Poly, Sign]], effort: float, spend: Spend) -> list[Part] | None:
    positions, atoms = _relevant([poly for poly, _ in facts])
    if not atoms:
        return None
    ring = Ring(atoms)
    products = eliminating([Fact(ring.dense(facts[i][0]), facts[i][1]) for i in positions], effort, spend)
    if products is None:
        return None
    return [
        Part(ring.sparse(weight), ring.sparse(root), tuple(positions[i] for i in used))
        for weight, root, used in products
    ]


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
    places: dict[Hashable, list[tuple[int, int, Rational]]] = {atom: [] for atom in atoms}
    for i in chosen:
        for j, monomial in enumerate(polys[i]):
            for atom, power in monomial:
                places[atom].append((-i, j, power))
    return sorted(chosen), sorted(atoms, key=places.__getitem__) if len(atoms) <= MAX_ATOMS else []
