"""The sign of a function of bound variable 0, at a point or throughout an interval.

A sign is None where the function is undefined. What cannot be shown raises Undecided.
"""

from collections.abc import Callable
from functools import cache, lru_cache, reduce
from operator import add, mul
from typing import Any

from flint import arb, arb_poly, arb_series, fmpq

from proofcheck.core.terms import Term, bound, instantiate
from proofcheck.kernel import counterexample
from proofcheck.kernel.calculus.expansions import CONSTANT, Expansion, ball, ball_sign
from proofcheck.kernel.calculus.problem import names_in
from proofcheck.models import extended, reals
from proofcheck.models.reals import Exact, Undecided

TAYLOR_DEGREE = 7  # flint cuts series after 10 terms
MAX_CONSTANT_WORK = 10**7  # for one constant, such as a sum of some thousands of terms

_OPERATIONS = ("add", "mul", "div", "pow", "log", "exp", "abs", "min", "max")


def real(term: Term) -> Exact:
    value = _exact(term)
    if not isinstance(value, fmpq | reals.Real):
        raise Undecided("a constant is no real number")
    return value


def sign_at(lhs: Term, rhs: Term, point: Term) -> int | None:
    """Of `lhs - rhs`, where two equal infinities have no gap."""
    left, right = (_exact(instantiate(side, point)) for side in (lhs, rhs))
    if extended.is_undefined(left) or extended.is_undefined(right):
        return None
    return extended.at_most(right, left) - extended.at_most(left, right)


def sign_beside(term: Term, near: Exact | None, far: Exact | None, inward: int, depth: int) -> int | None:
    """By an expansion about the `near` end, from which the `far` one lies in the direction `inward`."""
    if far is None:
        raise Undecided("an expansion must start somewhere")
    # As X runs from its start to infinity, x runs from the far end to the near one.
    if near is None:
        x = Expansion(-inward * far, depth, [((0, 0, 1, 0), fmpq(-inward))])
    else:
        x = Expansion(inward / (far - near), depth, [(CONSTANT, near), ((0, 0, -1, 0), fmpq(inward))])
    if reals.sign(x.start - 1) <= 0:
        raise Undecided("an expansion must start above 1")
    value: Expansion | None = _Function(x, x.constant, Expansion.sign, Expansion.power).value(term)
    return value.sign() if value else None


def taylor_sign(term: Term, low: Exact, high: Exact) -> int | None:
    """By a bare ball if that is enough, else by a Taylor polynomial with Lagrange's remainder."""
    span = ball(low).union(ball(high))
    if (rough := _series(term, span, 1)) is None:
        return None
    if rough[0] > 0 or rough[0] < 0:
        return ball_sign(rough[0])
    everywhere, centre = _series(term, span, TAYLOR_DEGREE + 1), _series(term, span.mid(), TAYLOR_DEGREE)
    if everywhere is None or centre is None or everywhere.prec <= TAYLOR_DEGREE:
        raise Undecided("the series is too short")
    taylor = arb_poly([*(centre[n] for n in range(TAYLOR_DEGREE)), everywhere[TAYLOR_DEGREE]])
    return ball_sign(taylor(span - span.mid()))


def _series(term: Term, x: arb, length: int) -> Any:
    """Balls around its first Taylor coefficients, at every point of the ball `x`."""

    def constant(c: Exact) -> arb_series:
        return arb_series([ball(c)], prec=length)

    def sign(series: arb_series) -> int:
        return ball_sign(series[0])

    def power(series: arb_series, p: Exact) -> arb_series:
        return series.inv() if p == -1 else (series.log() * ball(p)).exp()

    return _Function(arb_series([x, 1], prec=length), constant, sign, power).value(term)


@lru_cache(maxsize=1 << 10)
def _exact(term: Term) -> extended.Scalar:
    if term.op == "num":
        return fmpq(term.value.numerator, term.value.denominator)
    if term.loose or names_in(term):
        raise Undecided("a term is no constant")
    try:
        return counterexample.constant(term, MAX_CONSTANT_WORK)
    except ValueError as error:
        raise Undecided("a constant is no number") from error


class _Function:
    """Terms as functions on one piece, in an arithmetic of series or of expansions. None is undefined.

    Every sign that it asks for must be the same all over the piece, so its values are smooth there.
    """

    def __init__(
        self, x: Any, constant: Callable[[Exact], Any], sign: Callable[[Any], int], power: Callable[..., Any]
    ) -> None:
        self.x, self.constant, self.sign, self.power = x, constant, sign, power
        self.value = cache(self._value)

    def _value(self, term: Term) -> Any:
        if not term.loose:
            return self.constant(real(term))
        if term is bound(0):
            return self.x
        if term.op not in _OPERATIONS:
            raise Undecided(f"calculus does not cover {term.op}")
        args = [self.value(operand) for operand in _operands(term)]
        defined = [arg for arg in args if arg is not None]
        if len(defined) < len(args):
            is_cancelled = term.op == "mul" and not all(map(self.sign, defined))
            return self.constant(fmpq(0)) if is_cancelled else None
        match term.op:
            case "add":
                return reduce(add, args)
            case "mul":
                return reduce(mul, args)
            case "div":
                inverse = self._raised(args[1], fmpq(-1))
                return None if inverse is None else args[0] * inverse
            case "pow" if not term.args[1].loose:
                return self._raised(args[0], real(term.args[1]))
            case "pow" if self.sign(args[0]) > 0:
                return (args[1] * args[0].log()).exp()
            case "log":
                return args[0].log() if self.sign(args[0]) > 0 else None
            case "exp":
                return args[0].exp()
            case "abs":
                return self._greater(args[0], -args[0])
            case "max":
                return reduce(self._greater, args)
            case "min":
                return -reduce(self._greater, [-arg for arg in args])
        raise Undecided("a varying power of a number that is not positive")

    def _raised(self, base: Any, p: Exact) -> Any:
        if isinstance(p, fmpq) and p.q == 1:
            return self._whole_power(base, int(p.p))
        sign = self.sign(base)
        if sign > 0:
            return self.power(base, p)
        # An exponent that looks irrational may yet be whole.
        if not sign or not isinstance(p, fmpq):
            raise Undecided("a power of a number that is not positive")
        return None

    def _whole_power(self, base: Any, n: int) -> Any:
        if n < 0:
            if not (sign := self.sign(base)):
                return None
            unit = self.constant(fmpq(sign))
            return self._whole_power(unit * self.power(unit * base, fmpq(-1)), -n)
        if n <= 1:
            return base if n else self.constant(fmpq(1))
        half = self._whole_power(base, n // 2)
        return half * half * base if n % 2 else half * half

    def _greater(self, a: Any, b: Any) -> Any:
        if isinstance(a, arb_series) and a.prec == 1:  # a bare ball need not be smooth
            return arb_series([a[0].max(b[0])], prec=1)
        return a if self.sign(a + -b) >= 0 else b


def _operands(term: Term) -> tuple[Term, ...]:
    match term:
        case Term("min" | "max", (Term("tuple", members),)):
            return members
    return term.args
