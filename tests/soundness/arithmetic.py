"""The oracle's numbers: fractions, 90-digit floats, the two infinities, and two kinds of undefined."""

import math
from enum import Enum
from fractions import Fraction
from functools import lru_cache, wraps

from mpmath import mp

wide = mp.clone()
wide.dps = 90
NOISE = wide.mpf(10) ** -65  # a float this near a simple fraction is that fraction
SMALLEST, LARGEST = wide.mpf(10) ** -30, wide.mpf(10) ** 18  # past these, noise could hide a difference
SIMPLE = 10**12  # the greatest denominator of a simple fraction
MAX_EXPONENT = 60
REMEMBERED = 10_000  # results of each slow function: small models meet the same few numbers


class OutOfReach(Exception):
    """The notation's definition is silent here, or the oracle's precision would not do."""


class Undefined(Enum):
    VOID = "a conditioning on an impossible event, or an undefined logarithm: a zero factor cancels it"
    ERROR = "anything else that is undefined"

    def __repr__(self):
        return self.name


VOID, ERROR = Undefined
INF = math.inf


def flaw(*values):
    """How these values, and any inside tuples, are undefined; None if they are not."""
    found = None
    for value in values:
        if type(value) is tuple:
            value = flaw(*value)
        if value is ERROR:
            return ERROR
        if value is VOID:
            found = VOID
    return found


def strict(function):
    @wraps(function)
    def checked(*values):
        return flaw(*values) or function(*values)

    return checked


def infinite(x):
    return isinstance(x, float)


def rational(x):
    return type(x) in (int, Fraction)


def widened(x):
    return wide.mpf(x.numerator) / x.denominator if rational(x) else x


@lru_cache(REMEMBERED)
def settled(x):
    """A float as a fraction, if it is one but for rounding."""
    if abs(x) > LARGEST or NOISE < abs(x) < SMALLEST:
        raise OutOfReach("too large or too small")
    near = Fraction(int(x * 2**300), 2**300).limit_denominator(SIMPLE)
    return near if abs(x - widened(near)) <= NOISE else x


def label(value):
    """The same for values that are equal."""
    if isinstance(value, tuple):
        return tuple(map(label, value))
    return wide.nstr(value, 45) if isinstance(value, wide.mpf) else value


@strict
def add(*terms):
    if infinities := set(filter(infinite, terms)):
        return ERROR if len(infinities) > 1 else infinities.pop()
    return sum(terms) if all(map(rational, terms)) else settled(wide.fsum(map(widened, terms)))


def mul(*factors):
    if flaw(*factors) is not ERROR and any(rational(factor) and factor == 0 for factor in factors):
        return 0
    if undefined := flaw(*factors):
        return undefined
    if any(map(infinite, factors)):
        return INF * (-1) ** sum(factor < 0 for factor in factors)
    return math.prod(factors) if all(map(rational, factors)) else settled(wide.fprod(map(widened, factors)))


def neg(x):
    return mul(-1, x)


def sub(x, y):
    return add(x, neg(y))


@strict
def div(x, y):
    if y == 0 or (infinite(x) and infinite(y)):
        return ERROR
    return 0 if infinite(y) else mul(x, Fraction(1) / y if rational(y) else settled(1 / y))


@strict
def power(x, y):
    if infinite(y) or (infinite(x) and (y == 0 or x < 0)):
        raise OutOfReach("a power of or to an infinity")
    if infinite(x):
        return INF if y > 0 else 0
    if abs(y) > MAX_EXPONENT:
        raise OutOfReach("a large exponent")
    if x == 0:
        return ERROR if y < 0 else int(y == 0)
    whole = rational(y) and y.denominator == 1
    if x < 0 and not whole:
        return ERROR
    if whole and rational(x):
        return Fraction(x) ** int(y)
    return exp(mul(y, log(x))) if x > 0 else mul((-1) ** abs(int(y)), power(-x, y))


def sqrt(x):
    return ERROR if x == -INF else power(x, Fraction(1, 2))


@lru_cache(REMEMBERED)
def log(x):
    if flaw(x) or x <= 0:
        return VOID
    return INF if infinite(x) else settled(wide.log(widened(x)))


@strict
def exp(x):
    if infinite(x):
        return INF if x > 0 else 0
    if abs(x) > MAX_EXPONENT:
        raise OutOfReach("a large exponent")
    return settled(wide.exp(widened(x)))


@strict
def floor(x):
    if infinite(x):
        raise OutOfReach("the floor of an infinity")
    return math.floor(x) if rational(x) else int(wide.floor(x))


@strict
def factorial(n):
    return ERROR if n < 0 else math.factorial(whole(n))


@strict
def binomial(n, k):
    if min(n, k) < 0:
        raise OutOfReach("a negative binomial coefficient")
    return math.comb(whole(n), whole(k))


def whole(x):
    if not rational(x) or x.denominator != 1 or abs(x) > MAX_EXPONENT:
        raise OutOfReach("not a small integer")
    return int(x)


def order(x, y):
    """-1, 0 or 1, for defined numbers."""
    if isinstance(x, wide.mpf) or isinstance(y, wide.mpf):
        x, y = sub(x, y), 0
    return int(x > y) - int(x < y)


@strict
def equal(x, y):
    if isinstance(x, tuple) or isinstance(y, tuple):
        return entries(label(x)) == entries(label(y))
    return order(x, y) == 0


def entries(value):
    return [entry for part in value for entry in entries(part)] if isinstance(value, tuple) else [value]


@lru_cache(REMEMBERED)
def surprisal(p):
    return neg(mul(p, log(p)))


def rank(rows):
    """By Gaussian elimination."""
    rows = [row for row in rows if any(entry != 0 for entry in row)]
    if not rows:
        return 0
    top, *rest = rows
    column = next(j for j, entry in enumerate(top) if entry != 0)
    scales = [div(row[column], top[column]) for row in rest]
    pairs = zip(rest, scales, strict=True)
    return 1 + rank([[sub(x, mul(scale, y)) for x, y in zip(row, top, strict=True)] for row, scale in pairs])


RELATIONS = {
    "=": equal,
    "!=": strict(lambda x, y: not equal(x, y)),
    "<=": strict(lambda x, y: order(x, y) <= 0),
    ">=": strict(lambda x, y: order(x, y) >= 0),
    "<": strict(lambda x, y: order(x, y) < 0),
    ">": strict(lambda x, y: order(x, y) > 0),
}
FUNCTIONS = {
    **RELATIONS,
    "+": add,
    "*": mul,
    "neg": neg,
    "/": div,
    "^": power,
    "sqrt": sqrt,
    "exp": exp,
    "ln": log,
    "log": log,
    "log2": lambda x: div(log(x), log(2)),
    "log10": lambda x: div(log(x), log(10)),
    "abs": strict(abs),
    "floor": floor,
    "ceil": lambda x: neg(floor(neg(x))),
    "factorial": factorial,
    "binomial": binomial,
    "hb": lambda p: add(surprisal(p), surprisal(sub(1, p))),
    "not": strict(lambda event: not event),
    "and": strict(lambda *events: all(events)),
    "or": strict(lambda *events: any(events)),
    "ind": strict(lambda *events: int(all(events))),
    "tuple": lambda *parts: parts,
}
CONSTANTS = {"e": exp(1), "pi": +wide.pi, "inf": INF}
