"""The nonlinear search: ever more products of facts and squares, until some of them cancel."""

from collections.abc import Callable, Iterable, Iterator
from itertools import combinations, combinations_with_replacement
from math import prod
from typing import Any, Literal, NamedTuple

import numpy as np
from flint import fmpq, fmpq_mpoly
from numpy.typing import NDArray

from proofcheck.provers.polynomials.linear import cancellable, nonnegative_solution
from proofcheck.provers.polynomials.points import all_positive
from proofcheck.provers.polynomials.rings import to_flint
from proofcheck.provers.polynomials.squares import guess_roots

Sign = Literal[">=", ">", "="]
Spend = Callable[[int], None]
Powers = tuple[int, ...]  # a monomial, as each atom's exponent

COLUMNS = 600  # the products tried at an effort of 1, which takes some tens of milliseconds
MAX_GRAM_SIZE = 40  # the monomials in all the squares of one semidefinite program
MAX_GRAM_ROWS = 160  # and its equations


class Fact(NamedTuple):
    poly: fmpq_mpoly
    sign: Sign


class Product(NamedTuple):
    weight: fmpq_mpoly
    root: fmpq_mpoly
    facts: tuple[int, ...]

    def value(self, facts: list[Fact]) -> fmpq_mpoly:
        return prod((facts[i].poly for i in self.facts), start=self.weight * self.root**2)


def refute(facts: list[Fact], effort: float, spend: Spend) -> list[Product] | None:
    """A certificate against the facts, of which the last is the negated goal."""
    cone = Cone(facts, int(COLUMNS * effort), spend)
    if cone.has_point():
        return None
    tried = 0
    for _ in cone.grow():
        if len(cone.columns) > tried and (products := cone.solve()):
            return products
        tried = len(cone.columns)
    return None


class Cone:
    """Polynomials that the facts keep from being negative, as the columns of a linear program."""

    def __init__(self, facts: list[Fact], capacity: int, spend: Spend) -> None:
        self.facts, self.capacity, self.spend = facts, capacity, spend
        self.ring = facts[-1].poly.context()
        self.one = self.ring.constant(1)
        self.products: list[Product] = []
        self.columns: list[dict[Powers | None, fmpq]] = []  # the row None marks those that are positive
        self.rows: dict[Powers, None] = {}
        self.seen: set[object] = set()
        self.signs: dict[int, int] = {}  # for an atom, the fact that says it is not negative
        self.general: list[int] = []  # the other facts
        for i, (poly, sign) in enumerate(facts):
            if sign != "=" and len(poly) == poly.total_degree() == 1 and poly.leading_coefficient() > 0:
                atom = poly.degrees().index(1)
                if sign == ">" or atom not in self.signs:
                    self.signs[atom] = i
            elif not poly.is_zero() or sign == ">":
                self.general.append(i)
        self.general = [i for i in reversed(self.general) if not self._is_evident(facts[i])]

    def has_point(self) -> bool:
        """Whether some point meets all the facts, in which case nothing can refute them."""
        facts = [self.facts[i] for i in self.general]
        if any(fact.sign == "=" for fact in facts):
            return False
        self.spend(sum(len(fact.poly) for fact in facts))
        terms = [(self._exponents(poly), np.array(list(map(float, poly.coeffs())))) for poly, _ in facts]
        return all_positive(terms, [atom in self.signs for atom in range(self.ring.nvars())])

    def grow(self) -> Iterator[None]:
        """Add columns, the likeliest first, pausing wherever it is worth solving."""
        facts, goal = self.facts, len(self.facts) - 1
        singles: list[tuple[int, ...]] = [(i,) for i in self.general]
        self._add(
            Product(self.one, self.one, used) for used in [(), *((i,) for i in sorted({*self.general, goal}))]
        )
        degree = max(map(sum, self.rows))
        self._complete(singles, degree)
        yield
        inequalities = [i for i in self.general if facts[i].sign != "="]
        pairs = list(combinations_with_replacement(inequalities, 2))
        self._add(self._around_square_factor([(), *singles, *pairs]))
        self._complete([*pairs, *singles], degree)
        self._add(self._binomial_squares())
        yield
        self._complete(singles, degree + 1)
        yield
        yield from self._guess_squares()
        degree = max(degree + 1, 2 * int(facts[goal].poly.total_degree()))
        self._add(Product(self.one, self.one, pair) for pair in pairs if self._degree(pair) <= degree)
        self._add(Product(self.one, self.one, (goal, i)) for i in self.signs.values())
        for _ in range(2):
            self._complete(singles, degree)
            self._add(self._binomial_squares())
            yield
        yield from self._guess_squares()

    def solve(self) -> list[Product] | None:
        self.spend(len(self.columns))
        weights = nonnegative_solution(self.columns, {None: fmpq(1)}) or {}
        return [self.products[j]._replace(weight=self.products[j].weight * w) for j, w in weights.items()]

    def _add(self, products: Iterable[Product], extra: int = 0) -> None:
        for product in products:
            if len(self.columns) >= self.capacity + extra:
                return
            value = product.value(self.facts)
            self.spend(1 + len(value) // 4)
            signs = {self.facts[i].sign for i in product.facts}
            strict = signs <= {">"} and product.root.is_constant()
            if (key := (str(value), strict, "=" in signs)) in self.seen:
                continue
            self.seen.add(key)
            column: dict[Any, fmpq] = {tuple(map(int, powers)): c for powers, c in value.terms()}
            self.rows.update(dict.fromkeys(column))
            self.products.append(product)
            self.columns.append(column | {None: fmpq(1)} if strict else column)
            if "=" in signs:
                self.products.append(product._replace(weight=-product.weight))
                self.columns.append({row: -c for row, c in column.items()})

    def _complete(self, factors: list[tuple[int, ...]], degree: int) -> None:
        """Add the multiples of these products of facts that reach a monomial already in play."""
        rows = np.array(list(self.rows))
        for used in factors:
            room = degree - self._degree(used)
            if room >= 0 and len(self.columns) < self.capacity:
                self.spend(2)
                shifts = rows - self._exponents(Product(self.one, self.one, used).value(self.facts))[:, None]
                fitting = shifts[(shifts.min(2) >= 0) & (shifts.sum(2) <= room)]
                self._add(self._multiples(map(tuple, fitting.tolist()), used))
        self._add(self._multiples(list(self.rows), ()), extra=self.capacity)

    def _multiples(self, monomials: Iterable[Powers], used: tuple[int, ...]) -> Iterator[Product]:
        """These facts times each monomial that keeps their sign."""
        equation = any(self.facts[i].sign == "=" for i in used)
        for powers in monomials:
            if (powers, used) in self.seen:
                continue
            self.seen.add((powers, used))
            if equation:
                yield Product(self._monomial(powers), self.one, used)
            elif self._is_signed(powers):
                # An atom that is known to be positive stays out of the root, so that the product is strict.
                loose = [n if self._is_positive(atom) else n % 2 for atom, n in enumerate(powers)]
                root = self._monomial((n - k) // 2 for n, k in zip(powers, loose, strict=True))
                yield Product(self.one, root, used + self._sign_facts(loose))

    def _around_square_factor(self, factors: list[tuple[int, ...]]) -> Iterator[Product]:
        """If the goal has a square factor, what might prove the rest of it, times that square."""
        _, parts = self.facts[-1].poly.factor_squarefree()
        root = prod((part ** (n // 2) for part, n in parts if len(part) > 1), start=self.one)
        if not root.is_one():
            monomials = [tuple(map(int, m)) for m in (self.facts[-1].poly / root**2).monoms()]
            for powers in filter(self._is_signed, monomials):
                yield Product(self.one, root * self._monomial(n // 2 for n in powers), self._odd(powers))
            yield from (Product(self.one, root, used) for used in factors)

    def _binomial_squares(self) -> Iterator[Product]:
        """(a + b)^2 and (a - b)^2, times atoms that are not negative, where a*b is in play."""
        for odd, basis in self._bases().items():
            for a, b in combinations(basis, 2):
                if (middle := _middle(odd, a, b)) in self.rows:
                    for sign in (-1,) if self._is_signed(middle) else (-1, 1):
                        yield Product(self.one, self._monomial(a) + sign * self._monomial(b), self._odd(odd))

    def _guess_squares(self) -> Iterator[None]:
        bases = {odd: basis for odd, basis in self._bases().items() if len(basis) > 1}
        rows = dict(self.rows)
        for odd, basis in bases.items():
            rows.update(dict.fromkeys(_middle(odd, a, b) for a, b in combinations(basis, 2)))
        if self.capacity < COLUMNS or not 0 < sum(map(len, bases.values())) <= MAX_GRAM_SIZE:
            return
        # Stand-ins for the squares show cheaply which columns, if any, could take part.
        stand_ins = [
            {_middle(odd, a, b): fmpq(sign)}
            for odd, basis in bases.items()
            for a, b in combinations(basis, 2)
            for sign in (1, -1)
        ]
        live = [j for j in cancellable(self.columns + stand_ins, {None: fmpq(1)}) if j < len(self.columns)]
        if not live or len(rows) > MAX_GRAM_ROWS:
            return

        place = {row: i for i, row in enumerate(rows)}
        table = np.zeros((len(rows), len(live)))
        for k, j in enumerate(live):
            for row, c in self.columns[j].items():
                if row is not None:
                    table[place[row], k] = float(c)
        table /= np.abs(table).max(axis=0, initial=1e-9)
        free = np.array([any(self.facts[i].sign == "=" for i in self.products[j].facts) for j in live])
        blocks = [
            np.eye(len(rows))[:, [[place[_middle(odd, a, b)] for a in basis] for b in basis]]
            for odd, basis in bases.items()
        ]
        self.spend(len(rows) * (4 + sum(map(len, bases.values())) // 3))
        guesses = guess_roots(table[:, ~free], table[:, free], blocks)
        for (odd, basis), roots in zip(bases.items(), guesses, strict=False):
            terms = ({m: to_flint(c) for m, c in zip(basis, r, strict=True)} for r in roots)
            self._add(
                (Product(self.one, self.ring.from_dict(t), self._odd(odd)) for t in terms), self.capacity
            )
        yield

    def _bases(self) -> dict[Powers, list[Powers]]:
        """The monomials in play that are a square times distinct signed atoms: by those atoms, the roots."""
        bases: dict[Powers, list[Powers]] = {}
        for row in filter(self._is_signed, self.rows):
            bases.setdefault(tuple(n % 2 for n in row), []).append(tuple(n // 2 for n in row))
        for odd, basis in bases.items():
            # The square of a root between two others may cancel against their product, and not be in play.
            between = (tuple(m + n for m, n in zip(a, b, strict=True)) for a, b in combinations(basis, 2))
            halves = [tuple(n // 2 for n in row) for row in between if not any(n % 2 for n in row)]
            bases[odd] = list(dict.fromkeys(basis + halves))
        return bases

    def _is_evident(self, fact: Fact) -> bool:
        """Whether it follows from the signs of the atoms."""
        terms = list(fact.poly.terms())
        is_strict = any(all(self._is_positive(atom) for atom, n in enumerate(m) if n) for m, _ in terms)
        return fact.sign in (">=", ">" * is_strict) and all(c > 0 and self._is_signed(m) for m, c in terms)

    def _is_signed(self, powers: Powers) -> bool:
        return all(atom in self.signs for atom, n in enumerate(powers) if n % 2)

    def _is_positive(self, atom: int) -> bool:
        return atom in self.signs and self.facts[self.signs[atom]].sign == ">"

    def _odd(self, powers: Powers) -> tuple[int, ...]:
        return self._sign_facts([n % 2 for n in powers])

    def _sign_facts(self, powers: list[int]) -> tuple[int, ...]:
        return tuple(self.signs[atom] for atom, n in enumerate(powers) for _ in range(n))

    def _exponents(self, poly: fmpq_mpoly) -> NDArray[np.int_]:
        return np.array([list(map(int, powers)) for powers in poly.monoms()], int).reshape(
            -1, self.ring.nvars()
        )

    def _monomial(self, powers: Iterable[int]) -> fmpq_mpoly:
        return self.ring.term(exp_vec=tuple(powers))

    def _degree(self, used: tuple[int, ...]) -> int:
        return sum(int(self.facts[i].poly.total_degree()) for i in used)


def _middle(odd: Powers, a: Powers, b: Powers) -> Powers:
    return tuple(map(sum, zip(odd, a, b, strict=True)))
