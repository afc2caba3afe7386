"""The evaluator's arithmetic on sympy's polynomials, for tables whose entries are symbols.

Symbols are generic: two values are equal only if they are equal identically. Where an order or a sign
matters and is not evident, it is taken from a list of choices, so that the caller can go through them all.
"""

from collections import Counter
from collections.abc import Callable, Sequence
from fractions import Fraction
from functools import reduce
from math import prod
from operator import add, mul
from typing import Any

import numpy as np
import sympy

from proofcheck.models.extended import ERROR, INFINITY, VOID, Special, is_undefined
from proofcheck.models.model import Array
from proofcheck.models.numbers import Constant
from proofcheck.models.reals import Undecided
from proofcheck.source import LimitError

MAX_SYMBOLS = 64  # entries, roots and logs: every monomial holds an exponent for each
MAX_FACTORED_TERMS = 40  # sympy's factoring cannot be interrupted, so it gets only short polynomials
MAX_POWER = 64  # powers are multiplied out
FACTORING_WORK = 400  # for each term, in products of two terms

Poly = Any  # an element of _RING
_RING, *_GENERATORS = sympy.ring([f"x{i}" for i in range(MAX_SYMBOLS)], sympy.QQ, sympy.lex)


class Ratio:
    """A polynomial over a product of others, never reduced: that would cost more than it saves."""

    def __init__(self, symbols: "Symbols", top: Poly, bottom: Counter[Poly] | None = None) -> None:
        self.symbols, self.top, self.bottom = symbols, top, bottom if bottom and top else Counter()

    def __add__(self, other: "Ratio") -> "Ratio":
        bottom = self.bottom | other.bottom
        tops = (reduce(self.symbols.times, (bottom - x.bottom).elements(), x.top) for x in (self, other))
        return Ratio(self.symbols, reduce(add, tops), bottom)

    def __mul__(self, other: "Ratio | int") -> "Ratio":
        other = self.symbols.number(other) if isinstance(other, int) else other
        tops, bottom = Counter([self.top, other.top]), self.bottom + other.bottom
        return Ratio(
            self.symbols, reduce(self.symbols.times, (tops - bottom).elements(), _RING.one), bottom - tops
        )

    def __truediv__(self, other: "Ratio") -> "Ratio":
        top = reduce(self.symbols.times, other.bottom.elements(), _RING.one / other.top.LC)
        return self * Ratio(self.symbols, top, Counter([] if other.top.is_ground else [other.top.monic()]))

    def __sub__(self, other: "Ratio") -> "Ratio":
        return self + Ratio(self.symbols, -other.top, other.bottom)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Ratio) and not self.symbols.reduced((self - other).top)

    def __radd__(self, zero: int) -> "Ratio":
        """numpy starts its sums from 0."""
        return self + self.symbols.number(zero)


class Symbols:
    """The symbols of one evaluation, and what is known of them. Raises LimitError once `work` is spent."""

    def __init__(self, choices: list[int], work: float) -> None:
        self.choices, self.work = choices, work  # signs; those that are asked for beyond them are added as 1
        self._chosen: dict[Poly, int] = {}
        self._unused = list(_GENERATORS)  # later symbols lead, so that the relations are a Groebner basis
        self._unsigned: list[int] = []
        self._relations: list[Poly] = []
        self._atoms: dict[tuple[str, Poly], Ratio] = {}

    def number(self, value: int | Fraction) -> Ratio:
        return Ratio(self, _RING(sympy.QQ(value.numerator, value.denominator)))

    def symbol(self, *, positive: bool = False) -> Ratio:
        if not self._unused:
            raise LimitError(f"more than {MAX_SYMBOLS} symbols")
        self._unsigned += [len(self._unused) - 1] * (not positive)
        return Ratio(self, self._unused.pop())

    def masses(self, count: int) -> list[Ratio]:
        masses = [self.symbol(positive=True) for _ in range(count)]
        self._relations.append(reduce(add, masses).top - 1)
        return masses

    def spend(self, work: int) -> None:
        self.work -= work
        if self.work < 0:
            raise LimitError("the symbolic tables are too large")

    def times(self, a: Poly, b: Poly) -> Poly:
        self.spend(5 + len(a) * len(b))
        return a * b

    def reduced(self, poly: Poly) -> Poly:
        """The remainder by the relations: masses add up to 1, and a root's square is what is under it."""
        for relation in reversed(self._relations):
            lead = _RING.term_new(relation.LM, 1)
            index = relation.LM.index(step := sum(relation.LM))
            while high := _RING({m: c for m, c in poly.items() if m[index] >= step}):
                poly += self.times(high.quo_term(lead.LT), lead - relation) - high
        return poly

    def sign(self, x: Ratio) -> int:
        return prod(map(self._sign, [x.top, *x.bottom.elements()]))

    def _sign(self, poly: Poly) -> int:
        if sign := self._evident_sign(poly) or self._evident_sign(poly := self.reduced(poly)):
            return sign
        if not poly:
            return 0
        if (key := poly.monic()) not in self._chosen:
            self.choices += [1] * (len(self._chosen) == len(self.choices))
            self._chosen[key] = self.choices[len(self._chosen)]
        return self._chosen[key] * (1 if poly.LC > 0 else -1)

    def _evident_sign(self, poly: Poly) -> int:
        signs = {1 if c > 0 else -1 for c in poly.values()}
        return (
            signs.pop() if len(signs) == 1 and not any(m[i] % 2 for m in poly for i in self._unsigned) else 0
        )

    def _factors(self, x: Ratio) -> Counter[Poly]:
        """Of a positive value: primes and positive irreducible polynomials, with their exponents."""
        found: Counter[Poly] = Counter()
        for poly, power in [(x.top, 1), *((poly, -count) for poly, count in x.bottom.items())]:
            if len(poly) > MAX_FACTORED_TERMS:
                raise LimitError("a polynomial is too long to factor")
            if sum(poly.LM) > 1:
                self.spend(FACTORING_WORK * len(poly))
                unit, parts = sympy.factor_list(poly.as_expr())
            else:
                unit, parts = poly.LC, [] if poly.is_ground else [(poly.monic(), 1)]
            for part, count in parts:
                factor = _RING(part)
                unit *= factor.LC**count
                if self.reduced(factor.monic()) != 1:
                    found[factor.monic() * self._sign(factor.monic())] += power * count
            for prime, count in sympy.factorrat(abs(sympy.Rational(unit)), limit=1000).items():
                found[_RING(prime)] += power * count * (prime != 1)
        return found

    def _atom(self, kind: str, poly: Poly) -> Ratio:
        if (key := (kind, self.reduced(poly))) not in self._atoms:
            atom = self._atoms[key] = self.symbol(positive=kind != "log")
            self._relations += [atom.top**2 - poly] * (kind == "root")
        return self._atoms[key]

    def _whole_power(self, x: Ratio, power: int) -> Ratio:
        if abs(power) > MAX_POWER:
            raise LimitError("a power is too high")
        result = reduce(mul, [x] * abs(power), self.number(1))
        return result if power >= 0 else self.number(1) / result

    def log(self, x: Ratio) -> Ratio | Special:
        if self.sign(x) <= 0:
            return VOID
        terms = (self.number(int(n)) * self._atom("log", factor) for factor, n in self._factors(x).items())
        return reduce(add, terms, self.number(0))

    def exp(self, x: Ratio) -> Ratio:
        terms = self.reduced(x.top).items()
        if x.bottom or any(c.denominator != 1 for _, c in terms):
            raise Undecided("the exponential of a fraction")
        powers = (self._whole_power(self._atom("exp", _RING({m: 1})), int(c)) for m, c in terms)
        return reduce(mul, powers, self.number(1))

    def power(self, x: Ratio, exponent: Ratio) -> Ratio | Special:
        halves = 2 * exponent.top
        if exponent.bottom or not halves.is_ground or halves.LC.denominator != 1:
            raise Undecided("a power that is no multiple of a half")
        whole, half = divmod(int(halves.LC), 2)
        sign = self.sign(x) if half or whole < 0 else 1
        if sign < 0 < half or (not sign and whole < 0):
            return ERROR
        parts = [self._whole_power(x, whole), self.number(abs(sign))]
        for factor, n in self._factors(x).items() if half and sign else ():
            parts.append(self._whole_power(Ratio(self, factor), n // 2))
            parts += [self._atom("root", factor)] if n % 2 else []
        return reduce(mul, parts)


def _entrywise(function: Callable[..., Any], *arrays: Array) -> Array:
    """Undefined entries stay so, errors first."""

    def entry(*values: Any) -> Any:
        if not (special := [value for value in values if isinstance(value, Special)]):
            return function(*values)
        if any(value is INFINITY for value in special):
            raise Undecided("an infinite value")
        return ERROR if ERROR in special else VOID

    return np.asarray(np.frompyfunc(entry, len(arrays), 1)(*arrays))


class SymbolicNumbers:
    """A `models.numbers.Numbers`."""

    cost = 300
    exact = True

    def __init__(self, symbols: Symbols) -> None:
        self.symbols = symbols
        self.zero = symbols.number(0)

    def constant(self, value: int | Fraction | Constant) -> Array:
        if value == "pi":
            raise Undecided("pi")
        special = {"infinity": INFINITY, "void": VOID, "error": ERROR}
        return np.array([special[value] if isinstance(value, str) else self.symbols.number(value)])

    def cast(self, array: Array) -> Array:
        return array if array.dtype == object else _entrywise(self.symbols.number, array.astype(int))

    masses = cast

    def undefined(self, array: Array) -> Array | None:
        where = np.vectorize(is_undefined, otypes=[bool])(array)
        return where if where.any() else None

    def at_most(self, a: Array, b: Array) -> Array:
        return np.equal(_entrywise(lambda x, y: self.symbols.sign(y - x) >= 0, a, b), True)

    def add(self, terms: Sequence[Array]) -> Array:
        return reduce(lambda a, b: _entrywise(add, a, b), terms)

    def mul(self, factors: Sequence[Array]) -> Array:
        product = reduce(lambda a, b: _entrywise(mul, a, b), factors)
        for factor in factors if (voids := product == VOID).any() else ():
            product = np.where(voids & (factor == self.zero), self.zero, product)  # type: ignore[call-overload]
        return product

    def div(self, a: Array, b: Array) -> Array:
        return _entrywise(lambda x, y: ERROR if y == self.zero else x / y, a, b)

    def pow(self, a: Array, b: Array) -> Array:
        return _entrywise(self.symbols.power, a, b)

    def log(self, a: Array) -> Array:
        return np.where(a == ERROR, VOID, _entrywise(self.symbols.log, a))  # type: ignore[call-overload,no-any-return]

    def exp(self, a: Array) -> Array:
        return _entrywise(self.symbols.exp, a)

    def abs(self, a: Array) -> Array:
        return _entrywise(lambda x: x * self.symbols.number(self.symbols.sign(x)), a)

    def positive(self, masses: Array) -> Array:
        return _entrywise(lambda mass: bool(mass.top), masses).astype(bool)

    def entropy(self, masses: Array) -> Array:
        return self.average(masses, self.mul([self.constant(-1), self.log(masses)]), (0,))

    def average(self, masses: Array, values: Array, axes: tuple[int, ...]) -> Array:
        terms = np.where(self.positive(masses), _entrywise(mul, masses, values), self.zero)  # type: ignore[call-overload]
        kept = [size for axis, size in enumerate(terms.shape) if axis not in axes]
        return self.add(list(np.moveaxis(terms, axes, range(len(axes))).reshape(-1, *kept)))

    def gather(self, values: Array, codes: Array, count: int) -> Array:
        return np.array([self.add([self.constant(0), *values[codes[:, 0] == code]]) for code in range(count)])

    def classes(self, values: Array) -> Array:
        column = values[:, 0].tolist()
        return np.unique([column.index(value) for value in column], return_inverse=True)[1][:, None]

    def floor(self, a: Array) -> Array:
        raise Undecided("the floor of a symbol")

    def rank(self, matrices: Array) -> Array:
        raise Undecided("the rank of a matrix of symbols")
