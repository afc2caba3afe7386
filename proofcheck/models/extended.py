"""Arithmetic on one exact value: a real, an infinity, an undefined value, or bounds on an unknown real."""

from collections.abc import Callable, Iterable, Sequence
from enum import Enum
from functools import cmp_to_key, reduce
from itertools import chain, pairwise
from typing import Any

from flint import fmpq

from proofcheck.models import reals
from proofcheck.models.reals import Exact, Undecided


class Special(Enum):
    INFINITY = "inf"
    MINUS_INFINITY = "-inf"
    VOID = "void"
    ERROR = "error"

    def __str__(self) -> str:
        return "undefined" if self in (Special.VOID, Special.ERROR) else self.value

    def __float__(self) -> float:
        return float("nan" if self in (Special.VOID, Special.ERROR) else self.value)


INFINITY, MINUS_INFINITY, VOID, ERROR = Special
ZERO, ONE = fmpq(0), fmpq(1)
Point = Exact | Special


class Between:
    """Some defined value from `low` to `high`: all that is known of a `sup` or an `inf`."""

    def __init__(self, low: Point, high: Point) -> None:
        self.low, self.high = low, high

    def __repr__(self) -> str:
        if self.low is MINUS_INFINITY or self.high is INFINITY:
            return f"at most {self.high}" if self.low is MINUS_INFINITY else f"at least {self.low}"
        return f"between {self.low} and {self.high}"

    def __float__(self) -> float:
        return float(self.high if self.low is MINUS_INFINITY else self.low)


Scalar = Point | Between


def is_undefined(x: Scalar) -> bool:
    return x is VOID or x is ERROR


def undefined(values: Iterable[Scalar]) -> Special | None:
    found = [value for value in values if type(value) is Special]
    return ERROR if ERROR in found else VOID if VOID in found else None


def _compare(a: Point, b: Point) -> int:
    if a == b:
        return 0
    if isinstance(a, Special) or isinstance(b, Special):
        return 1 if a is INFINITY or b is MINUS_INFINITY else -1
    return reals.sign(a - b)


def sign(x: Point) -> int:
    return _compare(x, ZERO)


def ends(x: Scalar) -> tuple[Point, Point]:
    return (x.low, x.high) if isinstance(x, Between) else (x, x)


def hull(*values: Scalar) -> Scalar:
    """Bounds on something that lies among these values."""
    points = [end for value in values for end in ends(value)]
    if undefined(points):
        raise Undecided("a value that is only known within bounds may be undefined")
    low, high = (pick(points, key=cmp_to_key(_compare)) for pick in (min, max))
    return Between(low, high) if _compare(low, high) else low


def at_most(a: Scalar, b: Scalar) -> bool:
    if type(a) is type(b) is fmpq:
        return a <= b
    if is_undefined(a) or is_undefined(b):
        return False
    (a_low, a_high), (b_low, b_high) = ends(a), ends(b)
    if _compare(a_high, b_low) <= 0:
        return True
    if (a_low is a_high and b_low is b_high) or _compare(a_low, b_high) > 0:
        return False
    raise Undecided(f"one value is {a}, and the other {b}")


def equal(a: Scalar, b: Scalar) -> bool:
    return a == b if type(a) is type(b) is fmpq else at_most(a, b) and at_most(b, a)


def add(*terms: Scalar) -> Scalar:
    plain = [term for term in terms if isinstance(term, Exact)]
    if len(plain) == len(terms):
        return reals.total(plain)
    if any(isinstance(term, Between) for term in terms) and not undefined(terms):
        return reduce(_add_bounds, terms)
    infinities = {term for term in terms if term is INFINITY or term is MINUS_INFINITY}
    return undefined(terms) or (infinities.pop() if len(infinities) == 1 else ERROR)


def _add_bounds(a: Scalar, b: Scalar) -> Scalar:
    """Every pair of ends counts, since one term may be `inf` just where the other is `-inf`."""
    if not isinstance(a, Between) and not isinstance(b, Between):
        return add(a, b)
    return hull(*(add(x, y) for x in ends(a) for y in ends(b)))


def mul(*factors: Scalar) -> Scalar:
    plain = [factor for factor in factors if isinstance(factor, Exact)]
    if len(plain) == len(factors):
        return reduce(lambda a, b: reals.bounded(a * b), plain)
    flaw = undefined(factors)
    if flaw is ERROR:
        return ERROR
    if any(equal(x, ZERO) for x in (factors if flaw else plain)):
        return ZERO
    if flaw:
        return VOID
    points = [factor for factor in factors if not isinstance(factor, Between)]
    if len(points) < len(factors):
        return reduce(lambda a, b: hull(*(mul(x, y) for x in ends(a) for y in ends(b))), factors)
    return INFINITY if reduce(int.__mul__, map(sign, points)) > 0 else MINUS_INFINITY


def div(a: Scalar, b: Scalar) -> Scalar:
    if isinstance(b, Exact) and not reals.sign(b):
        return ERROR
    if isinstance(a, Exact) and isinstance(b, Exact):
        return reals.bounded(a / b)
    if isinstance(b, Between) and sign(b.low) != sign(b.high):
        raise Undecided("a denominator may be zero")
    if flaw := undefined((a, b)):
        return flaw
    if isinstance(a, Between) or isinstance(b, Between):
        return hull(*(div(x, y) for x in ends(a) for y in ends(b)))
    return mul(a, ONE / b) if not isinstance(b, Special) else ERROR if isinstance(a, Special) else ZERO


def power(a: Scalar, b: Scalar) -> Scalar:
    if flaw := undefined((a, b)):
        return flaw
    if isinstance(a, Between) or isinstance(b, Between):
        # Monotone in each argument on either side of a zero base.
        low, high = ends(a)
        if isinstance(b, Between) and sign(low) <= 0:
            raise Undecided("a power may be undefined")
        bases = (low, ZERO, high) if sign(low) != sign(high) else (low, high)
        return hull(*(power(x, y) for x in bases for y in ends(b)))
    if isinstance(b, Special):
        return ERROR
    if not reals.sign(b):
        return ONE
    if not sign(a):
        return ZERO if reals.sign(b) > 0 else ERROR
    if sign(a) < 0:
        whole = reals.floor(b)
        if reals.sign(b - whole):
            return ERROR
        return mul(-ONE if whole.p % 2 else ONE, power(mul(-ONE, a), whole))
    return reals.power(a, b) if not isinstance(a, Special) else INFINITY if reals.sign(b) > 0 else ZERO


def _increasing(function: Callable[[Exact], Point], x: Scalar, at_minus_infinity: Point) -> Scalar:
    if isinstance(x, Between):
        return hull(*(_increasing(function, end, at_minus_infinity) for end in ends(x)))
    if isinstance(x, Special):
        return at_minus_infinity if x is MINUS_INFINITY else x
    return function(x)


def exp(x: Scalar) -> Scalar:
    return _increasing(reals.exp, x, ZERO)


def floor(x: Scalar) -> Scalar:
    return _increasing(reals.floor, x, MINUS_INFINITY)


def log(x: Scalar) -> Scalar:
    return VOID if x is ERROR else _increasing(lambda y: reals.log(y) if reals.sign(y) > 0 else VOID, x, VOID)


def absolute(x: Scalar) -> Scalar:
    if isinstance(x, Between):
        return hull(absolute(x.low), absolute(x.high), *[ZERO] * (sign(x.low) != sign(x.high)))
    return x if is_undefined(x) or sign(x) >= 0 else mul(-ONE, x)


def refuse_bounds(values: Iterable[Scalar], what: str) -> None:
    if Between in map(type, values):
        raise Undecided(f"{what} are only known within bounds")


def ranks(values: Sequence[Any]) -> list[int]:
    """For each value, how many distinct ones are smaller. An undefined value counts as 0."""
    refuse_bounds(values, "a variable's values")
    points = [ZERO if is_undefined(value) else value for value in values]
    keys: list[Any] = points if set(map(type, points)) == {fmpq} else list(map(cmp_to_key(_compare), points))
    order = sorted(range(len(points)), key=keys.__getitem__)
    found = [0] * len(points)
    for before, after in pairwise(order):
        found[after] = found[before] + _compare(points[after], points[before])
    return found


def rank(rows: Sequence[Sequence[Any]]) -> Scalar:
    """Of a matrix, by elimination without division, so that entries stay sums of roots."""
    refuse_bounds(chain(*rows), "a matrix's entries")
    if Special in map(type, chain(*rows)):
        return ERROR
    found = 0
    while rows:
        top, *rows = rows
        pivot = next((column for column, entry in enumerate(top) if reals.sign(entry)), None)
        if pivot is not None:
            found += 1
            rows = [[x * top[pivot] - y * row[pivot] for x, y in zip(row, top, strict=True)] for row in rows]
    return fmpq(found)
