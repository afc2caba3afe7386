"""Balls around normal forms that mention no name: rigorous quadrature, bounds on tails, and eigenvalues."""

from collections.abc import Sequence
from fractions import Fraction
from functools import lru_cache
from math import prod
from typing import Any, NamedTuple

from flint import acb, arb, fmpq, fmpq_mat

from proofcheck.core.analysis.functions import PRIMITIVES
from proofcheck.core.analysis.terms import INFINITY, Term, num
from proofcheck.kernel.analysis.polynomials import Poly, Rational, Unknown, constant, read, single, total
from proofcheck.models.reals import working_precision

PRECISIONS = (64, 256, 1024)
HALF = Fraction(1, 2)
TAILS = (8, 32, 256, 2**12, 2**24, 2**48)  # where a tail may start; a series stops at the fourth
NEGLIGIBLE = 1e-12  # a tail that is not worth a later start
NAN = arb("nan")


def _exact(number: Rational) -> fmpq:
    return fmpq(number.numerator, number.denominator)


def sign(term: Term) -> int:
    """0 if no ball shows one."""
    for precision in PRECISIONS:
        ball = enclosure(term, precision)
        if ball > 0 or ball < 0:
            return 1 if ball > 0 else -1
    return 0


def floor(term: Term) -> int:
    with working_precision(PRECISIONS[1]):
        if (found := enclosure(term, PRECISIONS[1]).floor().unique_fmpz()) is None:
            raise Unknown("a number is too near an integer to round")
    return int(found)


@lru_cache(maxsize=1 << 12)
def enclosure(term: Term, precision: int) -> arb:
    if term.op in ("integral", "sum") and precision > PRECISIONS[0]:
        return enclosure(term, PRECISIONS[0])
    with working_precision(precision):
        if term.op in ("integral", "sum"):
            return _total(term)
        if term.op == "top" and term.args[0].op == "grid":
            size = int(term.args[0].shape[0])
            matrix = fmpq_mat(size, size, [_exact(entry.value) for entry in term.args[0].args])
            return max(_eigenvalues(matrix), key=lambda root: root.mid())  # the balls are disjoint
        ball: arb = _operation(term, [enclosure(arg, precision) for arg in term.args], False)
        return ball


def _eigenvalues(matrix: fmpq_mat) -> list[arb]:
    """Of a symmetric matrix, each once."""
    roots: Any = matrix.charpoly().complex_roots()
    return [root.real for root, _ in roots]


def _operation(term: Term, args: Sequence[Any], analytic: bool) -> Any:
    """On real or complex balls. If it must be `analytic`, a ball that meets a branch cut gives no value."""
    match term.op:
        case "num":
            return arb(_exact(term.value))
        case "pi":
            return arb.pi()
        case "add":
            return sum(args)
        case "mul":
            return prod(args)
        case "group":
            return args[0]
        case "pow" if term.args[1].op == "num" and term.args[1].value.denominator == 1:
            count = int(term.args[1].value)  # FLINT gives no power of a real ball around 0
            return prod([args[0]] * count) if 0 < count <= 64 else args[0] ** count
        case "pow" if isinstance(args[0], arb) and args[0].is_finite() and 0 in args[0] and args[1] > 0:
            size = args[0].abs_upper()  # what has a root taken is not negative
            return (size.log() * args[1]).exp().union(arb(0)) if size > 0 else arb(0)
        case "pow":
            return (_operation(Term("log", term.args[:1]), args[:1], analytic) * args[1]).exp()
    if term.op not in PRIMITIVES:
        return NAN
    primitive, [x] = PRIMITIVES[term.op], args
    if not primitive.smooth:
        return _piecewise(term.op, x)
    if primitive.needs_positive and not x.real > 0:
        return NAN
    if term.op == "arctan" and analytic and not (abs(x.imag) < 1 or abs(x.real) > 0):
        return NAN
    if term.op == "Phi":
        return (-x / arb(2).sqrt()).erfc() / 2
    return type(x)(2).zeta(x) if term.op == "trigamma" else getattr(x, primitive.ball)()


def _piecewise(op: str, x: Any) -> Any:
    """A complex ball that meets a kink gives no value, so quadrature halves its interval there."""
    if not x.is_finite() or (isinstance(x, acb) and not x.imag.is_zero() and _meets_kink(op, x.real)):
        return NAN
    if op == "abs":
        return x if x.real > 0 else -x if x.real < 0 else abs(x.real)
    if op == "floor":
        return x.real.floor()
    return arb(1) if x.real > 0 else arb(0) if x.real <= 0 else arb(0.5, 0.5)


def _meets_kink(op: str, x: arb) -> bool:
    return x.contains_integer() if op == "floor" else not (x > 0 or x < 0)


def _at(term: Term, var: Term, x: Any) -> Any:
    if var.value not in term.free:
        return type(x)(enclosure(term, PRECISIONS[0]))
    if term is var:
        return x
    if term.op == "pow" and term.args[0] is num(-1) and isinstance(x, arb):
        count = _at(term.args[1], var, x).unique_fmpz()
        return NAN if count is None else arb(-1 if count % 2 else 1)
    return type(x)(_operation(term, [_at(arg, var, x) for arg in term.args], True))


def _total(term: Term) -> arb:
    var, body, low, high = term.args
    start, tail = enclosure(low, PRECISIONS[0]), arb(0)
    end = NAN if high is INFINITY else enclosure(high, PRECISIONS[0])
    for cut in TAILS[: 4 if term.op == "sum" else None] if high is INFINITY else ():
        if cut > start and (bound := _tail(body, var, cut, term.op == "sum")).is_finite():
            end, tail = arb(cut), bound
            if bound.rad() < NEGLIGIBLE:
                break
    if not (start.is_finite() and end.is_finite()):
        return NAN

    def integrand(x: acb, analytic: bool) -> acb:
        return acb(_at(body, var, x if analytic or not x.imag.is_zero() else x.real))

    if term.op == "integral":
        return acb.integral(integrand, start, end, rel_tol=1e-14, abs_tol=1e-14, eval_limit=4000).real + tail
    first, last = start.unique_fmpz(), end.unique_fmpz()
    if first is None or last is None or last - first > 2 * TAILS[3]:
        return NAN
    return sum((_at(body, var, arb(k)) for k in range(int(first), int(last) + 1)), tail)


class Envelope(NamedTuple):
    """From some point on, a value is in `ball` times exp(a x^2 + b x) x^c, where `scale` is (a, b, c)."""

    ball: arb
    scale: tuple[Rational, ...] = (0, 0, 0)


def _decay(scale: Sequence[Rational], cut: int) -> Rational | None:
    """A k such that the scale falls at least as fast as x^-k from `cut` on."""
    a, b, c = scale
    return -(2 * a * cut**2 + b * cut + c) if a <= 0 and 4 * a * cut + b <= 0 else None


def _size(scale: Sequence[Rational], cut: int) -> arb:
    a, b, c = map(_exact, scale)
    return (arb(a * cut**2 + b * cut) + arb(cut).log() * c).exp()


def _tail(body: Term, var: Term, cut: int, is_series: bool) -> arb:
    """Around the integral of `body` from `cut` on, or its sum after `cut`."""
    ball, scale = _envelope(body, var, cut)
    if (decay := _decay(scale, cut)) is None or decay <= 1:
        return NAN
    whole = _size(scale, cut) * cut / _exact(decay - 1)
    if any(scale[:2]):
        return ball * whole.union(arb(0))
    return ball * (arb(_exact(decay)).zeta(arb(cut + 1)) if is_series else whole)


def _beside(envelope: Envelope, scale: Sequence[Rational], cut: int) -> arb:
    """The ball of its ratio to a scale."""
    ratio = [own - other for own, other in zip(envelope.scale, scale, strict=True)]
    if not any(ratio):
        return envelope.ball
    decay = _decay(ratio, cut)
    return NAN if decay is None or decay < 0 else (envelope.ball * _size(ratio, cut)).union(arb(0))


def _envelope(term: Term, var: Term, cut: int) -> Envelope:
    if var.value not in term.free:
        return Envelope(enclosure(term, PRECISIONS[0]))
    if term is var:
        return Envelope(arb(1), (0, 0, 1))
    if term.op == "pow" and term.args[0] is num(-1):
        return Envelope(arb(0, 1))
    if term.op == "exp" or (term.op == "pow" and term.args[0].op == "exp" and term.args[1].op == "num"):
        return _exponential(
            term.args[0] if term.op == "exp" else term.args[1] * term.args[0].args[0], var, cut
        )
    if (
        term.op == "pow"
        and term.args[0].op == "Gamma"
        and term.args[1].op == "num"
        and term.args[1].value < 0
    ):
        # For every r, Gamma(u + 1) >= (u/e)^u >= exp(r u - e^r), and u <= e^u.
        r, e = cut.bit_length() * 2 // 3, term.args[1]
        rate = _exponential(e * (r - 1) * term.args[0].args[0], var, cut)
        return Envelope((rate.ball * (-arb(r).exp() * _exact(e.value)).exp()).union(arb(0)), rate.scale)
    if term.op == "log" and term.args[0].op == "Gamma":  # |log Gamma(u)| <= u^2 from u = 1 on
        ball, scale = _envelope(term.args[0].args[0], var, cut)
        is_large = scale == (0, 0, 1) and ball * cut > 1
        return Envelope(ball**2 * arb(0, 1), (0, 0, 2)) if is_large else Envelope(NAN)
    if term.op == "add" and len(term.args) == 2 and (found := _near_one(term, var, cut)):
        return found
    parts = [_envelope(arg, var, cut) for arg in term.args]
    first = parts[0] if parts else Envelope(NAN)
    match term.op:
        case "add":
            scale = max(part.scale for part in parts)
            return Envelope(sum((_beside(part, scale, cut) for part in parts), arb(0)), scale)
        case "mul":
            scales = zip(*[part.scale for part in parts], strict=True)
            return Envelope(prod((part.ball for part in parts), start=arb(1)), tuple(map(sum, scales)))
        case "group":
            return first
        case "pow" if term.args[1].op == "num":
            scale = tuple(each * term.args[1].value for each in first.scale)
            return Envelope(_operation(term, [part.ball for part in parts], False), scale)
        case "sin" | "arctan" if first.scale < (0, 0, 0):  # by the mean value theorem
            small = _beside(first, (0, 0, 0), cut)
            return Envelope(
                first.ball * (small.cos() if term.op == "sin" else 1 / (1 + small * small)), first.scale
            )
        case "abs":
            return Envelope(abs(first.ball), first.scale)
        case "sin" | "cos" | "Phi" | "arctan" | "positive":
            return Envelope(arb(0, 2 if term.op == "arctan" else 1))
        case "log":  # 0 <= log x <= 3 x^(1/8)
            a, b, c = first.scale
            terms = [
                Envelope(first.ball.log()),
                Envelope(arb(1.5, 1.5) * _exact(c), (0, 0, Fraction(1, 8) * bool(c))),
            ]
            terms += [Envelope(arb(_exact(rate)), (0, 0, n)) for rate, n in ((a, 2), (b, 1)) if rate]
            scale = max(each.scale for each in terms)
            return Envelope(sum((_beside(each, scale, cut) for each in terms), arb(0)), scale)
    return Envelope(NAN)


def _near_one(term: Term, var: Term, cut: int) -> Envelope | None:
    """exp(u) - 1 or its opposite, for a u that dies away, by the mean value theorem."""
    for side in (1, -1):
        match (read(term) * side + 1).ordered:
            case [(monomial, 1)] if monomial and all(atom.op == "exp" for atom, _ in monomial):
                u = _envelope(total(read(atom.args[0]) * e for atom, e in monomial).term, var, cut)
                if u.scale < (0, 0, 0):
                    return Envelope(side * u.ball * _beside(u, (0, 0, 0), cut).exp(), u.scale)
    return None


def _exponential(exponent: Term, var: Term, cut: int) -> Envelope:
    ball, (a, b, c) = inner = _envelope(exponent, var, cut)
    if a or b or c not in (1, 2) or not ball.is_finite():
        factors = exponent.args if exponent.op == "mul" else (exponent,)
        rest = prod(
            (enclosure(each, PRECISIONS[0]) for each in factors if var.value not in each.free), start=arb(1)
        )
        if [each for each in factors if var.value in each.free] == [Term("log", (var,))] and rest.is_finite():
            return Envelope(arb(0.5, 0.5), (0, 0, _above(rest)))
        if ball < 0 and inner.scale > (0, 0, 0):  # exp(-y) <= 8! / y^8
            return Envelope((40320 / ball**8).union(arb(0)), tuple(-8 * each for each in inner.scale))
        return Envelope(arb(0.5, 0.5) if ball <= 0 else _beside(inner, (0, 0, 0), cut).exp())
    rate = _above(ball)
    return Envelope(
        arb(1) if ball == _exact(rate) else arb(0.5, 0.5), (rate, 0, 0) if c == 2 else (0, rate, 0)
    )


def _above(ball: arb) -> Fraction:
    mantissa, exponent = ball.upper().man_exp()
    return int(mantissa) * Fraction(2) ** int(exponent)


def spectral(op: str, entries: list[Poly], columns: int) -> Poly:
    """The `rank` of a matrix of rationals, or the `top` eigenvalue of a symmetric one."""
    numbers = [number for entry in entries if (number := entry.rational) is not None]
    if len(numbers) < len(entries):
        raise Unknown("a rank or an eigenvalue needs rational entries")
    matrix = fmpq_mat(len(numbers) // columns, columns, list(map(_exact, numbers)))
    if op == "rank":
        return constant(matrix.rank())
    if matrix != matrix.transpose():
        raise Unknown("a matrix is not symmetric")
    atom = Term("top", (Term("grid", tuple(map(num, numbers)), None, (columns, columns)),))
    exact = [root for root, _ in matrix.charpoly().roots()]
    with working_precision(PRECISIONS[1]):
        roots = _eigenvalues(matrix)
        for root in exact:
            if sum(not each < root for each in roots) == 1:  # only its own ball reaches it
                return constant(Fraction(int(root.p), int(root.q)))
    return single(atom)
