"""Arithmetic on one exact value: a real, an infinity, an undefined value, or bounds on an unknown real."""

from collections.abc import Callable, Iterable
from enum import Enum
from functools import cmp_to_key, reduce

from flint import fmpq

from proofcheck.models import reals
from proofcheck.models.reals import Exact, Real, Undecided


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


def _undefined(values: Iterable[Scalar]) -> Special | None:
    found = {value for value in values if isinstance(value, Special)}
    return ERROR if ERROR in found else VOID if VOID in found else None


def _compare(a: Point, b: Point) -> int:
    if isinstance(a, Special) or isinstance(b, Special):
        return 0 if a is b else 1 if a is INFINITY or b is MINUS_INFINITY else -1
    return reals.sign(a - b)


def sign(x: Point) -> int:
    return _compare(x, ZERO)


def ends(x: Scalar) -> tuple[Point, Point]:
    return (x.low, x.high) if isinstance(x, Between) else (x, x)


def hull(*values: Scalar) -> Scalar:
    """Bounds on something that lies among these values."""
    points = [end for value in values for end in ends(value)]
    if _undefined(points):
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


def add(*terms: Scalar) -> Scalar:
    plain = [term for term in terms if isinstance(term, fmpq | Real)]
    if len(plain) == len(terms):
        if any(isinstance(term, Real) for term in plain):
            return reals.total(plain)
        return reduce(lambda a, b: reals.bounded(a + b), plain or [ZERO])
    if any(isinstance(term, Between) for term in terms) and not _undefined(terms):
        return reduce(_add_bounds, terms)
    infinities = {term for term in terms if term is INFINITY or term is MINUS_INFINITY}
    return _undefined(terms) or (infinities.pop() if len(infinities) == 1 else ERROR)


def _add_bounds(a: Scalar, b: Scalar) -> Scalar:
    """Every pair of ends counts, since one term may be `inf` just where the other is `-inf`."""
    if not isinstance(a, Between) and not isinstance(b, Between):
        return add(a, b)
    return hull(*(add(x, y) for x in ends(a) for y in ends(b)))


def mul(*factors: Scalar) -> Scalar:
    plain = [factor for factor in factors if isinstance(factor, fmpq | Real)]
    if len(plain) == len(factors):
        return reduce(lambda a, b: reals.bounded(a * b), plain)
    undefined = _undefined(factors)
    if undefined is ERROR:
        return ERROR
    if any(at_most(x, ZERO) and at_most(ZERO, x) for x in (factors if undefined else plain)):
        return ZERO
    if undefined:
        return VOID
    points = [factor for factor in factors if not isinstance(factor, Between)]
    if len(points) < len(factors):
        return reduce(lambda a, b: hull(*(mul(x, y) for x in ends(a) for y in ends(b))), factors)
    return INFINITY if reduce(int.__mul__, map(sign, points)) > 0 else MINUS_INFINITY


def div(a: Scalar, b: Scalar) -> Scalar:
    if isinstance(b, fmpq | Real) and not reals.sign(b):
        return ERROR
    if isinstance(a, fmpq | Real) and isinstance(b, fmpq | Real):
        return reals.bounded(a / b)
    if isinstance(b, Between) and sign(b.low) != sign(b.high):
        raise Undecided("a denominator may be zero")
    if undefined := _undefined((a, b)):
        return undefined
    if isinstance(a, Between) or isinstance(b, Between):
        return hull(*(div(x, y) for x in ends(a) for y in ends(b)))
    return mul(a, ONE / b) if not isinstance(b, Special) else ERROR if isinstance(a, Special) else ZERO


def power(a: Scalar, b: Scalar) -> Scalar:
    if undefined := _undefined((a, b)):
        return undefined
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
