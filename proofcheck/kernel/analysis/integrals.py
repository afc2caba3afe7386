"""The normal form of integrals: cut at their kinks, then by a table or by a checked antiderivative."""

from contextlib import suppress
from functools import reduce
from typing import NamedTuple

from proofcheck.core.analysis.derivatives import NoDerivative, directional
from proofcheck.core.analysis.functions import exp, gamma, log, sqrt
from proofcheck.core.analysis.terms import (
    INFINITY,
    PI,
    ZERO,
    Term,
    bind,
    call,
    num,
    opened,
    substitute,
    variable,
)
from proofcheck.kernel.analysis import balls, limits
from proofcheck.kernel.analysis.numbers import form
from proofcheck.kernel.analysis.polynomials import (
    Monomial,
    Poly,
    Rational,
    Undefined,
    Unknown,
    constant,
    is_zero,
    product,
    read,
    single,
    total,
)
from proofcheck.kernel.analysis.scope import Scope
from proofcheck.kernel.analysis.series import enclosed
from proofcheck.kernel.analysis.signs import ENDLESS, NONNEGATIVE, NULL, POSITIVE, Hint, is_infinite
from proofcheck.kernel.analysis.sums import pulled

NOTHING = constant(0)


@form("integral")
def _integral(scope: Scope, term: Term) -> Poly:
    low, high = map(scope.extended, term.args[2:])
    if low == ENDLESS or high == -ENDLESS:
        raise Undefined("an integral runs backwards")
    if not (is_infinite(low) or is_infinite(high)):
        scope.require(high - low, NONNEGATIVE)
    return _between(scope, term, low, high)


def gap(scope: Scope, low: Poly, high: Poly) -> frozenset[int]:
    return POSITIVE if is_infinite(low) or is_infinite(high) else scope.sign(high - low)


def _plus(a: Poly, b: Poly) -> Poly:
    if is_infinite(a) and a == -b:
        raise Undefined("an infinity less an infinity")
    return a if is_infinite(a) else b if is_infinite(b) else a + b


def _between(scope: Scope, term: Term, low: Poly, high: Poly) -> Poly:
    if gap(scope, low, high) == NULL:
        return NOTHING
    inside, x = scope.between(low, high, integer=False)
    try:
        body = inside.value(opened(term, x))
    except Undefined:
        raise
    except Unknown as error:
        return inside.apply(integrated, scope, term, low, high, error)
    return inside.apply(integrated, scope, term, low, high, body)


def integrated(
    inside: Scope, hint: Hint, scope: Scope, term: Term, low: Poly, high: Poly, body: Poly | Unknown
) -> Poly:
    """Only a cut does without the normal form of the integrand."""
    x = inside.variables[-1]
    match hint, body:
        case ("cut", packed), _:
            point = scope.surely(scope.term(packed, may_be_random=True))
            if not gap(scope, low, point) | gap(scope, point, high) <= NONNEGATIVE:
                raise Unknown(f"{point} is not known to be in [{low}, {high}]")
            return _plus(_between(scope, term, low, point), _between(scope, term, point, high))
        case ("termwise",), Poly() as poly:
            return _termwise(scope, inside, x, poly, low, high)
        case ("ball",), Poly() as poly if not (is_infinite(low) or is_infinite(high)):
            return enclosed(bind("integral", x, poly.term, low.term, high.term))
        case ("halves",), Poly() as poly if gap(scope, low, high) == POSITIVE:
            return _improper(scope, poly.term, x, low, high)
    raise Unknown(f"{hint} does not integrate {body}")


def _termwise(scope: Scope, inside: Scope, x: Term, body: Poly, low: Poly, high: Poly) -> Poly:
    found, rest = [], []
    for monomial, weight in body.split(x.value):
        try:
            found.append(weight * _tabulated(scope, x, monomial, low, high))
        except Unknown:
            rest.append(weight * product(monomial))
    return _plus(total(found), _untabulated(scope, inside, x, total(rest), low, high) if rest else NOTHING)


class Anatomy(NamedTuple):
    """x^power, times the exponential of each key of `rates` at its rate, times `others`."""

    power: Rational
    rates: dict[Term, Term]
    others: dict[Term, Rational]


def anatomy(monomial: Monomial, x: Term) -> Anatomy:
    exponent = total(read(atom.args[0]) * e for atom, e in monomial if atom.op == "exp")
    others = {atom: e for atom, e in monomial if atom.op != "exp"}
    return Anatomy(others.pop(x, 0), {product(m).term: c.term for m, c in exponent.split(x.value)}, others)


def _differentiated(term: Term, var: Term, count: Rational) -> Term:
    if count not in range(13):
        raise Unknown("an integrand is not in the table")
    try:
        return reduce(lambda f, _: directional(f, var), range(int(count)), term)
    except NoDerivative:
        raise Unknown("an integrand is not in the table") from None


def _tabulated(scope: Scope, x: Term, monomial: Monomial, low: Poly, high: Poly) -> Poly:
    """Gauss's and Euler's integrals. A factor x or log x is a derivative in a parameter."""
    power, rates, others = anatomy(monomial, x)
    s, t, positives = variable(), variable(), []
    if (low, high) == (-ENDLESS, ENDLESS):
        a, at = -rates.pop(x**2, ZERO), {s: rates.pop(x, ZERO)}
        found, positives = sqrt(PI / a) * exp(s**2 / (4 * a)), [a]
        for wave in [atom for atom, e in others.items() if atom.op in ("sin", "cos") and e == 1][:1]:
            parts = dict(read(wave.args[0]).split(x.value))
            if list(parts) == [frozenset({(x, 1)})]:
                c = next(iter(parts.values())).term
                found *= exp(-(c**2) / (4 * a)) * call(wave.op, s * c / (2 * a))
                del others[wave]
        found = _differentiated(found, s, power)
    elif (low, high) == (NOTHING, ENDLESS):
        at = {s: rates.pop(log(x), ZERO) + num(power) + 1}
        degree = next((n for n in (1, 2, 3, 4) if x**n in rates), 1)
        rate = -rates.pop(x**degree, ZERO)
        found = _differentiated(gamma(s / degree) * rate ** (-s / degree) / degree, s, others.pop(log(x), 0))
        positives = [rate, at[s]]
    elif (low, high) == (NOTHING, constant(1)):
        rest = (-single(x) + 1).term
        at = {s: rates.pop(log(x), ZERO) + num(power) + 1}
        at[t] = rates.pop(log(rest), ZERO) + num(others.pop(Term("group", (rest,)), 0)) + 1
        found = gamma(s) * gamma(t) / gamma(s + t)
        found = _differentiated(_differentiated(found, s, others.pop(log(x), 0)), t, others.pop(log(rest), 0))
        positives = list(at.values())
    if (
        not positives
        or rates
        or others
        or any(scope.sign(scope.surely(each)) != POSITIVE for each in positives)
    ):
        raise Unknown("an integrand is not in the table")
    return scope.surely(substitute(found, at))


def _untabulated(scope: Scope, inside: Scope, x: Term, body: Poly, low: Poly, high: Poly) -> Poly:
    is_proper = not (is_infinite(low) or is_infinite(high)) and _is_continuous(scope, body.term, x, low, high)
    if not is_proper:
        if gap(scope, low, high) != POSITIVE or not limits.is_continuous(body.term, x):
            raise Unknown("an integrand may not be continuous")
        if endless := _plus(*(_divergence(scope, body.term, x, *end) for end in ((low, 1), (high, -1)))):
            return endless
    with suppress(Unknown):
        return inside.apply(by_antiderivative, scope, body, low, high)
    if not is_proper:
        return _improper(scope, body.term, x, low, high)
    parts = []
    for monomial, weight in body.split(x.value):
        whole = bind("integral", x, product(monomial).term, low.term, high.term)
        parts.append(pulled(scope, weight, False) * single(whole))
    return total(parts)


def _is_continuous(scope: Scope, term: Term, x: Term, low: Poly, high: Poly) -> bool:
    """On the closed interval."""
    closed, _ = scope.between(low, high, integer=False, closed=True)
    return limits.is_continuous(term, x) and all(map(closed.is_defined, [term, *limits.logarithms(term, x)]))


def _outwards(body: Term, x: Term, end: Poly, side: int) -> Term:
    """The integrand near an end, as one near infinity."""
    return limits.towards(body if is_infinite(end) else body * (x - end.term) ** 2, x, end, side)


def _divergence(scope: Scope, body: Term, x: Term, end: Poly, side: int) -> Poly:
    return limits.divergence(scope, _outwards(body, x, end, side))


def by_antiderivative(inside: Scope, packed: Hint, scope: Scope, body: Poly, low: Poly, high: Poly) -> Poly:
    """The fundamental theorem of calculus, for an integral that is known to converge absolutely."""
    x, primitive = inside.variables[-1], inside.value(inside.term(packed, may_be_random=True)).term
    if not (
        limits.is_continuous(primitive, x) and all(map(inside.is_defined, limits.logarithms(primitive, x)))
    ):
        raise Unknown(f"the antiderivative {primitive} may jump")
    if not is_zero((slope := inside.value(_differentiated(primitive, x, 1))) - body):
        raise Unknown(f"the derivative of {primitive} is {slope}, but the integrand is {body}")
    if not (is_infinite(low) or is_infinite(high)) and _is_continuous(scope, primitive, x, low, high):
        return scope.surely(substitute(primitive, {x: high.term}) - substitute(primitive, {x: low.term}))
    if gap(scope, low, high) != POSITIVE:
        raise Unknown("an interval may be empty")
    top, bottom = (
        limits.at_infinity(scope, limits.towards(primitive, x, *end)) for end in ((high, -1), (low, 1))
    )
    return _plus(top, -bottom)


def _improper(scope: Scope, body: Term, x: Term, low: Poly, high: Poly) -> Poly:
    """Between numbers: each half as an integral out to infinity, which balls can bound."""
    finite = [end for end in (low, high) if not is_infinite(end)]
    if any(end.free for end in finite) or body.free != x.free:
        raise Unknown("an integral has no closed form")
    middle = (
        total(finite) * balls.HALF
        if len(finite) == 2
        else total(finite) + is_infinite(high) - is_infinite(low)
    )
    parts = []
    for end, side in ((low, 1), (high, -1)):
        start = middle * -side if is_infinite(end) else scope.value(side / (middle - end).term)
        inside, n = scope.between(start, ENDLESS, integer=False)
        moved = inside.value(opened(_outwards(body, x, end, side), n))
        parts.append(enclosed(bind("integral", n, moved.term, start.term, INFINITY)))
    return total(parts)
