"""Exact real numbers: rational combinations of products of roots, logarithms and exponentials.

A number is zero only if its normal form is empty, which takes nothing but valid identities, and has
a sign only if a ball around it does. Anything else is `Undecided`, never a guess. Roots of primes,
and logarithms of primes, are linearly independent, so entropies and norms are always decided.
"""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from functools import lru_cache, reduce
from math import prod
from operator import mul
from threading import RLock
from typing import Any

from flint import arb, ctx, fmpq, fmpz

from proofcheck.source import LimitError

MAX_BITS = 1 << 20  # of one rational: far above any small witness, far below a hang
MAX_TERMS = 400  # a longer product is kept as two factors
MAX_FACTORED_BITS = 80  # larger integers only lose their small primes
MAX_TESTED_BITS = (
    4096  # and larger ones still are not tested for being primes or powers, which can take hours
)
TRIAL_PRIMES = 1000
PRECISIONS = (64, 256, 2048)

# ("root", n) for an integer n > 1, with an exponent in (0, 1);  ("log", x) for x > 1;  ("exp", x);
# ("pi", 0);  ("whole", x) for x > 0, a sum that is kept in brackets. Every atom is positive.
Atom = tuple[str, Any]
Monomial = frozenset[tuple[Atom, fmpq]]
_UNIT: Monomial = frozenset()
_ZERO, _ONE = fmpq(0), fmpq(1)
_PRECISION_LOCK = RLock()


class Undecided(ArithmeticError):
    """Exact arithmetic could not tell two numbers apart, nor show them equal."""


class Real:
    """An irrational-looking number. `==` compares normal forms: use `sign` to compare values."""

    __slots__ = ("_hash", "terms")

    def __init__(self, terms: dict[Monomial, fmpq]) -> None:
        self.terms = terms
        self._hash: int | None = None

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Real) and self.terms == other.terms

    def __hash__(self) -> int:
        if self._hash is None:
            self._hash = hash(frozenset(self.terms.items()))
        return self._hash

    def __add__(self, other: "Exact | int") -> "Exact":
        return total((self, other))

    def __mul__(self, other: "Exact | int") -> "Exact":
        if not isinstance(other, Real):
            return Real({m: c * other for m, c in self.terms.items()}) if other else _ZERO
        if len(self.terms) * len(other.terms) > MAX_TERMS and min(len(self.terms), len(other.terms)) > 1:
            return _bracketed(self, _ONE) * _bracketed(other, _ONE)
        return total(_term(c * d, (*m, *n)) for m, c in self.terms.items() for n, d in other.terms.items())

    __radd__ = __add__
    __rmul__ = __mul__

    def __neg__(self) -> "Exact":
        return self * -1

    def __sub__(self, other: "Exact | int") -> "Exact":
        return self + -other

    def __rsub__(self, other: "Exact | int") -> "Exact":
        return -self + other

    def __truediv__(self, other: "Exact | int") -> "Exact":
        if not isinstance(other, Real):
            return self * (_ONE / other)
        monomial, coefficient = next(iter(other.terms.items()))
        ratio = self.terms.get(monomial, _ZERO) / coefficient
        return ratio if self == other * ratio and sign(other) else self * power(other, -_ONE)

    def __rtruediv__(self, other: "Exact | int") -> "Exact":
        return power(self, -_ONE) * other

    def __float__(self) -> float:
        for precision in PRECISIONS:
            if (enclosure := ball(self, precision)).rel_accuracy_bits() > 53:
                break
        return float(enclosure)

    def __repr__(self) -> str:
        """In the claim notation."""
        terms = sorted((c < 0, _monomial_text(m, abs(c))) for m, c in self.terms.items())
        text = "".join(f" {'-' if negative else '+'} {term}" for negative, term in terms)
        return text[3:] if text[1] == "+" else f"-{text[3:]}"


Exact = fmpq | Real
PI = Real({frozenset({(("pi", 0), _ONE)}): _ONE})


def bounded(x: Exact) -> Exact:
    """Repeated squaring would otherwise fill any memory."""
    for rational in x.terms.values() if isinstance(x, Real) else (x,):
        _check_bits(rational.height_bits())
    return x


def _check_bits(bits: int | fmpz) -> None:
    if bits > MAX_BITS:
        raise LimitError(f"a number has more than {MAX_BITS:,} bits")


def _terms(x: Exact | int) -> dict[Monomial, fmpq]:
    return x.terms if isinstance(x, Real) else {_UNIT: fmpq(x)}


def total(numbers: Iterable[Exact | int]) -> Exact:
    rational = _ZERO
    terms: dict[Monomial, fmpq] = {}
    for number in numbers:
        if isinstance(number, Real):
            for monomial, coefficient in number.terms.items():
                terms[monomial] = terms.get(monomial, _ZERO) + coefficient
        else:
            rational += number
            _check_bits(rational.height_bits())
    if not terms:
        return rational
    terms[_UNIT] = terms.get(_UNIT, _ZERO) + rational
    terms = {monomial: coefficient for monomial, coefficient in terms.items() if coefficient}
    return Real(terms) if terms.keys() - {_UNIT} else terms.get(_UNIT, _ZERO)


def _term(coefficient: fmpq, factors: Iterable[tuple[Atom, fmpq]]) -> Exact:
    """A product in normal form: whole powers of roots and of short bracketed sums are multiplied out."""
    powers: dict[Atom, fmpq] = {}
    for atom, exponent in factors:
        powers[atom] = powers.get(atom, _ZERO) + exponent
    outside: Exact = coefficient
    for (kind, x), exponent in powers.items():
        whole = exponent.floor()
        if (kind == "root" and whole) or (kind == "whole" and _expands(x, whole)):
            outside *= power(fmpq(x) if kind == "root" else x, fmpq(whole))
            powers[kind, x] -= whole
    monomial = frozenset(item for item in powers.items() if item[1])
    return Real({monomial: _ONE}) * outside if monomial else outside


def _expands(x: Real, exponent: fmpz) -> bool:
    return (
        0 < exponent <= 16 and len(x.terms) ** int(exponent) <= MAX_TERMS and len(x.terms) ** 2 <= MAX_TERMS
    )


def _bracketed(x: Real, exponent: fmpq) -> Exact:
    """x^exponent as one atom. If x is negative, the exponent is an integer."""
    direction = sign(x)
    if not direction:
        return _ZERO**exponent.p
    flip = -_ONE if direction < 0 and exponent.p % 2 else _ONE
    return _atom("whole", x * direction, exponent) * flip


@lru_cache(maxsize=1 << 14)
def _factors(n: fmpz) -> list[tuple[fmpz, int]]:
    if n.bit_length() > MAX_TESTED_BITS:
        return n.factor(trial_limit=TRIAL_PRIMES)
    return n.factor() if n.bit_length() <= MAX_FACTORED_BITS else n.factor_smooth(16, proved=0)


def _primes(x: fmpq) -> list[tuple[fmpz, int]]:
    return [*_factors(x.p), *((prime, -count) for prime, count in _factors(x.q))]


def power(x: Exact, exponent: Exact) -> Exact:
    """For x > 0, or an integer exponent that leaves no zero in a denominator."""
    if isinstance(exponent, Real):
        return exp(exponent * log(x))
    if not isinstance(x, Real):
        if exponent.q != 1:
            return _term(_ONE, ((("root", prime), exponent * count) for prime, count in _primes(x)))
        if x.height_bits() <= 1:
            return x ** (exponent.p % 2 or 2) if exponent else _ONE
        _check_bits(x.height_bits() * abs(exponent.p))
        return x**exponent.p
    if len(x.terms) == 1:
        [(monomial, coefficient)] = x.terms.items()
        return power(coefficient, exponent) * _term(_ONE, ((atom, e * exponent) for atom, e in monomial))
    if exponent.q == 1 and (not exponent or _expands(x, exponent.p)):
        return reduce(mul, [x] * int(exponent.p), _ONE)
    return _bracketed(x, exponent)


def _atom(kind: str, x: Any, exponent: fmpq = _ONE) -> Real:
    return Real({frozenset({((kind, _shared(x) if isinstance(x, Real) else x), exponent)}): _ONE})


@lru_cache(maxsize=1 << 12)
def _shared(x: Real) -> Real:
    """One object for equal numbers, or comparing nested ones would take time exponential in their depth."""
    return x


def log(x: Exact) -> Exact:
    """For x > 0."""
    if not isinstance(x, Real):
        return total(_log_of_prime(prime) * count for prime, count in _primes(x))
    if len(x.terms) > 1:
        return _log_whole(x)
    [(monomial, coefficient)] = x.terms.items()
    parts = [log(coefficient)]
    for (kind, y), exponent in monomial:
        plain = y if kind == "exp" else log(fmpq(y)) if kind == "root" else None
        parts.append(
            exponent * (_log_whole(y if kind == "whole" else _atom(kind, y)) if plain is None else plain)
        )
    return total(parts)


@lru_cache(maxsize=1 << 12)
def _log_of_prime(prime: fmpz) -> Real:
    """Remembered, since FLINT takes microseconds to hash a rational."""
    return _atom("log", fmpq(prime))


def entropy(masses: Iterable[Exact]) -> Exact:
    return total(log(p) * -p for p in masses if sign(p))


def _log_whole(x: Real) -> Exact:
    direction = sign(x - 1)
    return _atom("log", x if direction > 0 else 1 / x) * direction


def exp(x: Exact) -> Exact:
    result: Exact = _ONE
    for monomial, coefficient in _terms(x).items():
        match tuple(monomial):
            case ((("log", y), exponent),) if exponent == 1:
                result *= power(y, coefficient)
            case _ if coefficient:
                result *= _atom("exp", Real({monomial: _ONE}) if monomial else _ONE, coefficient)
    return result


@contextmanager
def working_precision(bits: int) -> Iterator[None]:
    """FLINT has one precision for the whole process, so threads take turns to set it and put it back."""
    with _PRECISION_LOCK, ctx.workprec(bits):
        yield


def ball(x: Exact, precision: int) -> arb:
    with working_precision(precision):
        if not isinstance(x, Real):
            return arb(x)
        terms = (prod((_ball(*item, precision) for item in m), start=arb(c)) for m, c in x.terms.items())
        return sum(terms, arb(0))


@lru_cache(maxsize=1 << 12)
def _ball(atom: Atom, exponent: fmpq, precision: int) -> arb:
    kind, x = atom
    inner = arb.pi() if kind == "pi" else ball(fmpq(x) if kind == "root" else x, precision)
    if kind == "exp":
        return (inner * exponent).exp()
    base = inner.log() if kind == "log" else inner
    return base if exponent == 1 else base ** arb(exponent)


def sign(x: Exact) -> int:
    if not isinstance(x, Real):
        return (1 if x.numerator > 0 else -1) if x else 0
    if len(directions := {coefficient > 0 for coefficient in x.terms.values()}) == 1:
        return 1 if True in directions else -1
    for precision in PRECISIONS:
        enclosure = ball(x, precision)
        if enclosure > 0 or enclosure < 0:
            return 1 if enclosure > 0 else -1
    # A zero may hide behind a denominator; atoms are positive, so clearing one keeps the sign.
    for monomial in x.terms:
        for atom, exponent in monomial:
            if atom[0] == "whole" and _expands(atom[1], whole := (-exponent).ceil()):
                return sign(total(_term(c, (*m, (atom, fmpq(whole)))) for m, c in x.terms.items()))
    raise Undecided("two numbers are too close to tell apart")


def floor(x: Exact) -> fmpq:
    if not isinstance(x, Real):
        return fmpq(x.floor())
    enclosure = ball(x, PRECISIONS[-1])
    if enclosure.rad() < 0.25:
        with working_precision(PRECISIONS[-1]):
            nearest = int((enclosure.mid() + 0.5).floor().unique_fmpz() or 0)
        guess = fmpq(nearest - (sign(x - nearest) < 0))
        if sign(x - guess) >= 0 > sign(x - guess - 1):
            return guess
    raise Undecided("a number is too large to round")


def _monomial_text(monomial: Monomial, coefficient: fmpq) -> str:
    above: list[str] = []
    below: list[str] = []
    radicand = fmpz(1)
    for (kind, x), exponent in monomial:
        if kind == "root" and 2 * exponent == 1:
            radicand *= x
        elif kind == "exp":
            above.append(f"exp({x * exponent})")
        else:
            text = {"root": f"{x}", "log": f"log({x})", "pi": "pi", "whole": f"({x})"}[kind]
            size = abs(exponent)
            text += "" if size == 1 else f"^{size}" if size.q == 1 else f"^({size})"
            (above if exponent > 0 else below).append(text)
    above += [f"sqrt({radicand})"] * (radicand > 1)
    factors = [str(coefficient)] * (coefficient != 1 or not above) + sorted(above)
    return "/".join(["*".join(factors), *sorted(below)])
