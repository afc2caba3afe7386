"""Asymptotic expansions with rigorous remainders: functions of X, for all X from some start above 1.

An expansion is a sum of coefficients times orders of growth. A coefficient is an exact number, or
some function of X that stays within a ball. Exact coefficients cancel exactly, which shows a sign
where balls alone cannot: beside a point of equality, at a singularity, or on the way to infinity.
"""

from collections.abc import Callable, Iterable
from functools import lru_cache
from itertools import accumulate
from math import factorial, prod
from typing import Any

from flint import arb, ctx, fmpq

from proofcheck.models import reals
from proofcheck.models.reals import Exact, Undecided

Order = tuple[Any, ...]  # exact numbers (a, b, c, d), for exp(a X^2 + b X) X^c log(X)^d
Coefficient = Exact | arb

CONSTANT: Order = (0, 0, 0, 0)
_LOGARITHMS = ((0, 0, 2, 0), (0, 0, 1, 0), (0, 0, 0, 1))  # the orders that a, b and c multiply in a log
_ONE = fmpq(1)


class Expansion:
    """Keeps `depth` terms, the largest first; the last takes in those that follow it."""

    def __init__(self, start: Exact, depth: int, terms: Iterable[tuple[Order, Coefficient]]) -> None:
        self.start, self.depth = start, depth
        merged: dict[Order, Coefficient] = {}
        for order, c in terms:
            merged[order] = _plus(merged[order], c) if order in merged else c
        # Floats only choose the arrangement: `_decay` checks whatever rests on it.
        self.terms = [(order, c) for order, c in merged.items() if isinstance(c, arb) or reals.sign(c)]
        self.terms.sort(key=lambda term: tuple(map(float, term[0])), reverse=True)
        if len(self.terms) > depth:
            last = self.terms[depth - 1][0]
            self.terms[depth - 1 :] = [(last, self._within(self.terms[depth - 1 :], last))]

    def constant(self, c: Coefficient) -> "Expansion":
        return self._like([(CONSTANT, c)])

    def __add__(self, other: "Expansion") -> "Expansion":
        return self._like(self.terms + other.terms)

    def __neg__(self) -> "Expansion":
        return self._like((order, -c) for order, c in self.terms)

    def __mul__(self, other: "Expansion") -> "Expansion":
        return self._like((_shift(m, n), _times(c, d)) for m, c in self.terms for n, d in other.terms)

    def sign(self) -> int:
        return ball_sign(self._within(self.terms, self.terms[0][0])) if self.terms else 0

    def log(self) -> "Expansion":
        """Of a positive function."""
        order, c, small = self._factored()
        if order[-1] != 0:
            raise Undecided("the log of a log is no order of growth")
        outer = self._like(zip(_LOGARITHMS, (rate * _ONE for rate in order), strict=False))
        series = small._taylor(
            lambda n: fmpq((-1) ** (n + 1), n) if n else fmpq(0), lambda u, n: (1 + u) ** -n
        )
        return outer + self.constant(c.log() if isinstance(c, arb) else reals.log(c)) + series

    def power(self, p: Exact) -> "Expansion":
        """Of a positive function."""
        order, c, small = self._factored()
        scale = c ** ball(p) if isinstance(c, arb) else reals.power(c, p)
        series = small._taylor(
            lambda n: prod(((p - k) / (k + 1) for k in range(n)), start=_ONE),
            lambda u, n: (1 + u) ** ball(p - n),
        )
        return self._like([(tuple([rate * p if rate else 0 for rate in order]), scale)]) * series

    def exp(self) -> "Expansion":
        rest = dict(self.terms)
        rates = [rest.pop(order, 0) for order in _LOGARITHMS]
        if any(isinstance(rate, arb) for rate in rates):
            raise Undecided("a rate of growth is not known exactly")
        c = rest.pop(CONSTANT, fmpq(0))
        series = self._like(rest.items())._taylor(lambda n: fmpq(1, factorial(n)), lambda u, _: u.exp())
        return self._like([((*rates, 0), c.exp() if isinstance(c, arb) else reals.exp(c))]) * series

    def _like(self, terms: Iterable[tuple[Order, Coefficient]]) -> "Expansion":
        return Expansion(self.start, self.depth, terms)

    def _within(self, terms: list[tuple[Order, Coefficient]], unit: Order) -> arb:
        """A ball around the sum of the terms, in a unit than which none of them grows faster."""
        return sum((ball(c) * _decay(_shift(order, unit, -1), self.start) for order, c in terms), arb(0))

    def _factored(self) -> tuple[Order, Coefficient, "Expansion"]:
        """The function as its first order times a positive c times 1 + u, where u stays above -1."""
        (first, c), *rest = self.terms
        small = self._like((_shift(order, first, -1), _times(d, 1 / c)) for order, d in rest)
        if not (ball(c) > 0 and small._within(small.terms, CONSTANT) > -1):
            raise Undecided("the first term may not be the largest")
        return first, c, small

    def _taylor(self, coefficient: Callable[[int], Exact], growth: Callable[[arb, int], arb]) -> "Expansion":
        """g(u) with Lagrange's remainder, where the n-th derivative of g at u is `growth` times that at 0."""
        between = self._within(self.terms, CONSTANT).union(arb(0))
        series = self.constant(ball(coefficient(self.depth)) * growth(between, self.depth))
        for n in reversed(range(self.depth)):
            series = series * self + self.constant(coefficient(n))
        return series


def ball(c: Coefficient | int) -> arb:
    return c if isinstance(c, arb) else reals.ball(c, ctx.prec) if isinstance(c, reals.Real) else arb(c)


def ball_sign(x: arb) -> int:
    if x > 0 or x < 0:
        return 1 if x > 0 else -1
    raise Undecided(f"{x} has no one sign")


def _plus(a: Coefficient, b: Coefficient) -> Coefficient:
    return ball(a) + ball(b) if isinstance(a, arb) or isinstance(b, arb) else a + b


def _times(a: Coefficient, b: Coefficient) -> Coefficient:
    return ball(a) * ball(b) if isinstance(a, arb) or isinstance(b, arb) else a * b


def _shift(m: Order, n: Order, sign: int = 1) -> Order:
    return m[0] + sign * n[0], m[1] + sign * n[1], m[2] + sign * n[2], m[3] + sign * n[3]


@lru_cache(maxsize=1 << 12)
def _decay(order: Order, start: Exact) -> arb:
    """A ball around the values, from `start` on, of an order that never rises there."""
    if order == CONSTANT:
        return arb(1)
    a, b, c, d = map(ball, order)
    x = ball(start)
    # These add up to X times the slope of its log. Each outgrows the next, so partial sums keep their sign.
    slopes = (2 * a * x * x, b * x, c, d / x.log())
    if not (x > 1 and all(total <= 0 for total in accumulate(slopes))):
        raise Undecided("a term may still be growing")
    return (a * x * x + b * x + c * x.log() + d * x.log().log()).exp().union(arb(0))
