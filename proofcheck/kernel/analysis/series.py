"""Closed forms of series and of binomial sums: by a table, or by an antidifference that is checked."""

from collections.abc import Callable, Iterator
from typing import NamedTuple

from proofcheck.core.analysis.derivatives import directional
from proofcheck.core.analysis.functions import exp, gamma, log
from proofcheck.core.analysis.terms import (
    INFINITY,
    ONE,
    PI,
    Term,
    add,
    bind,
    num,
    opened,
    substitute,
    variable,
)
from proofcheck.kernel.analysis import balls, limits
from proofcheck.kernel.analysis.polynomials import (
    Poly,
    Unknown,
    constant,
    is_zero,
    read,
    reduced,
    single,
    total,
)
from proofcheck.kernel.analysis.scope import Scope
from proofcheck.kernel.analysis.signs import ENDLESS, NONNEGATIVE, POSITIVE, Hint, is_infinite

MAX_HEAD = 200  # terms that a series may leave out at its start


def antidifference(inside: Scope, packed: Hint, body: Term) -> Term:
    """G, where G(k+1) - G(k) is the summand throughout its range."""
    k, steps = inside.variables[-1], inside.term(packed, may_be_random=True)
    difference = substitute(steps, {k: k + 1}) - steps
    if not is_zero(inside.value(difference - body)):
        raise Unknown(f"the difference of {steps} is {difference}, but the summand is {body}")
    return steps


class Generating(NamedTuple):
    """The sum of `weight(k) r^k` from `first` on is `total(r)`, for every r or else for |r| < 1."""

    weight: Callable[[Term], Term]
    first: int
    total: Callable[[Term], Term]
    is_entire: bool = False


SERIES = (
    Generating(lambda k: ONE, 0, lambda r: 1 / (1 - r)),
    Generating(lambda k: 1 / gamma(k + 1), 0, exp, is_entire=True),
    Generating(lambda k: 1 / k, 1, lambda r: -log(1 - r)),
)
_ZETA = {2: PI**2 / 6, 4: PI**4 / 90, 6: PI**6 / 945}


def _power_terms(scope: Scope, body: Poly, k: Term) -> Iterator[tuple[Poly, int, Term]]:
    """A summand as terms c k^m r^k."""
    for monomial, weight in reduced(body).split(k.value):
        degree, ratio = 0, ONE
        for atom, e in monomial:
            if atom is k and e.denominator == 1 and 0 < e <= 8:
                degree = int(e)
            elif atom.op == "exp" and [m for m, _ in read(atom.args[0]).split(k.value)] == [
                frozenset({(k, 1)})
            ]:
                ratio *= substitute(atom, {k: ONE}) ** e
            elif atom.op == "pow" and k.value not in atom.args[0].free and e.denominator == 1 and e > 0:
                slope = (read(atom.args[1]) * single(k, -1)).rational
                if slope is None or slope.denominator != 1 or slope < 0:
                    raise Unknown(f"{atom} is no power of {k}, nor to it")
                ratio *= atom.args[0] ** (e * slope)
            else:
                raise Unknown(f"{atom} is no power of {k}, nor to it")
        yield weight, degree, scope.surely(ratio).term


def _moment(generating: Callable[[Term], Term], degree: int, ratio: Term) -> Term:
    """Each factor k in a power series is r d/dr of its total."""
    r = variable()
    found = generating(r)
    for _ in range(degree):
        found = r * directional(found, r)
    return substitute(found, {r: ratio})


def binomial(scope: Scope, term: Term, low: Poly, high: Poly) -> Poly:
    if low or is_infinite(high) or not scope.sign(high) <= NONNEGATIVE:
        raise Unknown(f"a binomial sum is over 0..n, but this one is over {low}..{high}")
    inside, k = scope.between(low, high, integer=True)
    n = high.term
    body = inside.value(opened(term, k) * gamma(k + 1) * gamma(n - k + 1) / gamma(n + 1))
    return total(
        c * scope.surely(_moment(lambda r: (1 + r) ** n, m, r)) for c, m, r in _power_terms(scope, body, k)
    )


def _tabulated(scope: Scope, term: Term, low: Poly, shift: Poly, series: Generating) -> Poly:
    """With the counter moved down by `shift`."""
    start = (low - shift).rational
    if start is None or start not in range(series.first, MAX_HEAD + 1):
        raise Unknown(f"a series starts at {low - shift}, but that of the table at {series.first}")
    inside, k = scope.between(constant(start), ENDLESS, integer=True)
    body = inside.value(opened(term, k + shift.term) / series.weight(k))
    parts = []
    for c, degree, r in _power_terms(scope, body, k):
        if not (series.is_entire or all(scope.sign(read(r) * side + 1) == POSITIVE for side in (1, -1))):
            raise Unknown(f"a series may diverge: its ratio is {r}")
        head = [series.weight(num(j)) * j**degree * r**j for j in range(series.first, int(start))]
        parts.append(c * scope.surely(_moment(series.total, degree, r) - add(*head)))
    return total(parts)


def _zeta(scope: Scope, body: Poly, k: Term, low: Poly) -> Poly:
    """Of terms c / (k + a)^s."""
    parts = []
    for monomial, weight in body.split(k.value):
        (atom, e), *rest = monomial or [(ONE, 0)]
        start = (read(atom.args[0] if atom.op == "group" else atom) - single(k) + low).rational
        if rest or -e not in _ZETA or start is None or start not in range(1, MAX_HEAD):
            raise Unknown("a series is not of Riemann's kind")
        parts.append(weight * scope.value(_ZETA[int(-e)] - add(*[num(j) ** e for j in range(1, int(start))])))
    return total(parts)


def series(inside: Scope, hint: Hint, scope: Scope, term: Term, low: Poly, body: Poly) -> Poly:
    k = inside.variables[-1]
    match hint:
        case "table", int(row), shift:
            return _tabulated(scope, term, low, scope.surely(scope.term(shift)), SERIES[row])
        case ("zeta",):
            return _zeta(scope, body, k, low)
        case ("divergent",):
            if endless := limits.divergence(scope, bind("limit", k, body.term, INFINITY), integer=True):
                return endless
        case "antidifference", packed:
            steps = antidifference(inside, packed, body.term)
            last = limits.at_infinity(scope, bind("limit", k, steps, INFINITY), integer=True)
            return last if is_infinite(last) else last - scope.surely(substitute(steps, {k: low.term}))
        case ("ball",):
            return enclosed(bind("sum", k, body.term, low.term, INFINITY))
    raise Unknown(f"{hint} does not add up {body}")


def enclosed(term: Term) -> Poly:
    """A series or an integral with no closed form is an atom, if a ball shows that it converges."""
    if term.free or not balls.enclosure(term, balls.PRECISIONS[0]).is_finite():
        raise Unknown("a series or an integral has no closed form, and could not be bounded")
    return single(term)
