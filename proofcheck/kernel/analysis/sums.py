"""The normal form of finite sums and of series."""

from collections.abc import Callable, Iterator
from contextlib import suppress
from math import prod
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
    dimension,
    num,
    opened,
    substitute,
    subterms,
    unit,
    variable,
)
from proofcheck.core.analysis.terms import constant as array
from proofcheck.kernel.analysis import balls, limits
from proofcheck.kernel.analysis.matrices import (
    OF_MATRICES,
    Matrix,
    combined,
    letters,
    reversed_word,
    spelt,
    words,
)
from proofcheck.kernel.analysis.numbers import form
from proofcheck.kernel.analysis.polynomials import (
    Monomial,
    Poly,
    Unknown,
    constant,
    is_zero,
    product,
    read,
    reduced,
    single,
    total,
)
from proofcheck.kernel.analysis.scope import (
    ANY,
    ENDLESS,
    NEGATIVE,
    NONNEGATIVE,
    NULL,
    POSITIVE,
    SIGNS,
    Scope,
    Signs,
    is_infinite,
)

MAX_WRITTEN = 40  # terms of a sum between two numbers that is written out


def ends(scope: Scope, term: Term) -> tuple[Poly, Poly]:
    low, high = scope.value(term.args[2]), scope.extended(term.args[3])
    if not (scope.is_integer(low) and (high == ENDLESS or scope.is_integer(high))):
        raise Unknown("the end of a range may not be an integer")
    return low, high


def _written(term: Term, low: Poly, high: Poly) -> list[Term] | None:
    count = (high - low).rational
    if count is None or count > MAX_WRITTEN:
        return None
    return [opened(term, (low + k).term) for k in range(int(count) + 1)]


@form("prod", "greatest")
def _fold(scope: Scope, term: Term) -> Poly:
    low, high = ends(scope, term)
    if term.op == "prod" and (factors := _written(term, low, high)) is not None:
        return prod(map(scope.value, factors), start=constant(1))
    inside, k = scope.between(low, high, integer=True)
    body = inside.value(opened(term, k))
    if term.op == "prod" and inside.sign(body) == POSITIVE:
        return scope.surely(exp(bind("sum", k, log(body.term), low.term, high.term)))
    if term.op == "greatest":
        scope.require(high - low, NONNEGATIVE)
    return single(bind(term.op, k, body.term, low.term, high.term))


def pulled(scope: Scope, weight: Poly, is_inhabited: bool) -> Poly:
    """A factor that leaves a sum or an integral. If that may be empty, the factor may be undefined."""
    return weight if is_inhabited else scope.surely(weight.term)


@form("sum")
def _sum(scope: Scope, term: Term) -> Poly:
    low, high = ends(scope, term)
    if is_infinite(high):
        return _series(scope, term, low)
    if (parts := _written(term, low, high)) is not None:
        return scope.value(add(*parts))
    inside, k = scope.between(low, high, integer=True)
    body, is_inhabited = inside.value(opened(term, k)), scope.sign(high - low) <= NONNEGATIVE
    if scope.sign(high - low + 1) <= NONNEGATIVE and any(atom.op == "Gamma" for atom in body.atoms):
        with suppress(Unknown):
            return _binomial(scope, term, low, high)
    return total(
        pulled(scope, weight, is_inhabited) * _sum_of(scope, inside, k, monomial, low, high)
        for monomial, weight in body.split(k.value)
    )


def _sum_of(scope: Scope, inside: Scope, k: Term, monomial: Monomial, low: Poly, high: Poly) -> Poly:
    body = product(monomial).term
    whole = bind("sum", k, body, low.term, high.term)
    if body.op == "name" and (declaration := scope.context.declarations[body.value]).kind == "masses":
        at = {each.var: index for each, index in zip(declaration.over, body.args, strict=True)}
        own = [scope.surely(substitute(end, at)) for end in declaration.over[-1][1:]]
        if (
            body.args[-1] is k
            and not any(k.value in each.free for each in body.args[:-1])
            and own == [low, high]
        ):
            return constant(1)
    with suppress(Unknown):
        if found := _contracted(scope, k, monomial, low, high) or _sifted(scope, k, monomial, low, high):
            return scope.surely(found)
    if scope.sign(high - low + 1) <= NONNEGATIVE:
        with suppress(Unknown):
            steps = _antidifference(inside, k, whole)
            return scope.surely(substitute(steps, {k: high.term + 1}) - substitute(steps, {k: low.term}))
    return single(whole)


def _antidifference(inside: Scope, k: Term, whole: Term) -> Term:
    """A G with G(k+1) - G(k) equal to the summand throughout its range."""
    steps = k if opened(whole, k) is ONE else inside.advice("sum", k, opened(whole, k))
    if not is_zero(inside.value(substitute(steps, {k: k + 1}) - steps - opened(whole, k))):
        raise Unknown("no antidifference is known")
    return steps


def _contracted(scope: Scope, k: Term, monomial: Monomial, low: Poly, high: Poly) -> Term | None:
    """Over all i, e_i adds up to the vector of ones, and e_i e_i^T to the identity."""
    if any(atom.op != "trace" or e not in (1, 2) for atom, e in monomial):
        return None
    chains = [
        letters(atom.args[0])
        for atom, e in sorted(monomial, key=lambda item: item[0].key)
        for _ in range(int(e))
    ]
    chains = [chain if k.value in chain[-1].free else reversed_word(scope, chain) for chain in chains]
    size = chains[0][-1].shape[0] if chains else 1
    if size == 1 or (low, high) != (constant(1), scope.value(dimension(size))):
        return None
    if any(
        chain[-1] is not unit(k, size) or any(k.value in each.free for each in chain[1:-1])
        for chain in chains
    ):
        return None
    rows = [spelt(chain[:-1]) for chain in chains]
    if len(chains) == 1 and chains[0][0] is unit(k, size).T:
        return Term("trace", (spelt(chains[0][1:-1], (size, size)),))
    if len(chains) > 2 or any(k.value in row.free for row in rows):
        return None
    return rows[0] * (rows[1].T if len(rows) == 2 else array("ones", (size, 1)))


def _sifted(scope: Scope, k: Term, monomial: Monomial, low: Poly, high: Poly) -> Term | None:
    """A sum over all k but one is the whole sum less that term."""
    for atom, _ in monomial:
        if atom.op == "positive" and atom.args[0].op == "abs":
            gap = read(atom.args[0].args[0])
            for side in (1, -1):
                at = (single(k) - gap * side).term
                if k.value not in at.free and scope.is_within(at, low.term, high.term):
                    rest = product(item for item in monomial if item[0] is not atom).term
                    return bind("sum", k, rest, low.term, high.term) - substitute(rest, {k: at})
    return None


def _sum_of_words(scope: Scope, term: Term) -> Matrix:
    low, high = ends(scope, term)
    if is_infinite(high):
        raise Unknown("a series of matrices has no normal form")
    inside, k = scope.between(low, high, integer=True)
    parts = []
    for word, c in words(inside, opened(term, k)).items():
        moving = [i for i, letter in enumerate(word) if k.value in letter.free]
        for monomial, weight in c.split(k.value):
            core = word[moving[0] : moving[-1] + 1] if moving else ()
            summed = bind("sum", k, product(monomial).term * spelt(core), low.term, high.term)
            weight = pulled(scope, weight, scope.sign(high - low) <= NONNEGATIVE)
            if not core:
                parts.append((weight * scope.surely(summed), words(scope, spelt(word, term.shape))))
                continue
            mirror = bind(
                "sum", k, product(monomial).term * spelt(reversed_word(inside, core)), low.term, high.term
            )
            is_turned = mirror.shape[1] == 1 or (summed.shape[1] != 1 and mirror.key < summed.key)
            letter = mirror.T if is_turned else summed
            parts.append((weight, {(*word[: moving[0]], letter, *word[moving[-1] + 1 :]): constant(1)}))
    return combined(parts)


OF_MATRICES["sum"] = _sum_of_words


class Generating(NamedTuple):
    """The sum of `weight(k) r^k` from `first` on is `total(r)`, for every r or else for |r| < 1."""

    weight: Callable[[Term], Term]
    first: int
    total: Callable[[Term], Term]
    is_entire: bool = False


_SERIES = (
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
                    raise Unknown("a summand is no power")
                ratio *= atom.args[0] ** (e * slope)
            else:
                raise Unknown("a summand is no power")
        yield weight, degree, scope.surely(ratio).term


def _moment(generating: Callable[[Term], Term], degree: int, ratio: Term) -> Term:
    """Each factor k in a power series is r d/dr of its total."""
    r = variable()
    found = generating(r)
    for _ in range(degree):
        found = r * directional(found, r)
    return substitute(found, {r: ratio})


def _binomial(scope: Scope, term: Term, low: Poly, high: Poly) -> Poly:
    inside, k = scope.between(low, high, integer=True)
    n = high.term
    body = inside.value(opened(term, k) * gamma(k + 1) * gamma(n - k + 1) / gamma(n + 1))
    if low:
        raise Unknown("a binomial sum starts at 0")
    return total(
        c * scope.surely(_moment(lambda r: (1 + r) ** n, m, r)) for c, m, r in _power_terms(scope, body, k)
    )


def _tabulated(scope: Scope, term: Term, low: Poly, shift: Poly, series: Generating) -> Poly:
    """With the counter moved down by `shift`."""
    start = (low - shift).rational
    if start is None or not series.first <= start <= MAX_WRITTEN:
        raise Unknown("a series starts elsewhere")
    inside, k = scope.between(constant(start), ENDLESS, integer=True)
    body = inside.value(opened(term, k + shift.term) / series.weight(k))
    parts = []
    for c, degree, r in _power_terms(scope, body, k):
        if not (series.is_entire or all(scope.sign(read(r) * side + 1) == POSITIVE for side in (1, -1))):
            raise Unknown("a series may diverge")
        head = [series.weight(num(j)) * j**degree * r**j for j in range(series.first, int(start))]
        parts.append(c * scope.surely(_moment(series.total, degree, r) - add(*head)))
    return total(parts)


def _zeta(scope: Scope, body: Poly, k: Term, low: Poly) -> Poly:
    """Of terms c / (k + a)^s."""
    parts = []
    for monomial, weight in body.split(k.value):
        (atom, e), *rest = monomial or [(ONE, 0)]
        start = (read(atom.args[0] if atom.op == "group" else atom) - single(k) + low).rational
        if rest or -e not in _ZETA or start is None or start not in range(1, MAX_WRITTEN):
            raise Unknown("a series is not of Riemann's kind")
        parts.append(weight * scope.value(_ZETA[int(-e)] - add(*[num(j) ** e for j in range(1, int(start))])))
    return total(parts)


def _series(scope: Scope, term: Term, low: Poly) -> Poly:
    inside, k = scope.between(low, ENDLESS, integer=True)
    body = inside.value(opened(term, k))
    if not body:
        return body
    for series in _SERIES:
        for shift in dict.fromkeys([constant(0), low, constant(-1), constant(-2)]):
            with suppress(Unknown):
                return _tabulated(scope, term, low, shift, series)
    with suppress(Unknown):
        return _zeta(scope, body, k, low)
    with suppress(Unknown):
        if endless := limits.divergence(scope, bind("limit", k, body.term, INFINITY), integer=True):
            return endless
    whole = bind("sum", k, body.term, low.term, INFINITY)
    with suppress(Unknown):
        steps = _antidifference(inside, k, whole)
        last = limits.at_infinity(scope, bind("limit", k, steps, INFINITY), integer=True)
        return last if is_infinite(last) else last - scope.surely(substitute(steps, {k: low.term}))
    return enclosed(whole)


def enclosed(term: Term) -> Poly:
    """A series or an integral with no closed form is an atom, if a ball shows that it converges."""
    if term.free or not balls.enclosure(term, balls.PRECISIONS[0]).is_finite():
        raise Unknown("a series or an integral has no closed form, and could not be bounded")
    return single(term)


def _sign_of_total(scope: Scope, atom: Term) -> Signs:
    low, high = scope.value(atom.args[2]), scope.extended(atom.args[3])
    inside, k = scope.between(low, high, integer=atom.op != "integral")
    signs = inside.sign(inside.value(opened(atom, k)))
    if atom.op == "greatest" or signs >= POSITIVE | NEGATIVE:
        return signs if atom.op == "greatest" else ANY
    is_inhabited = scope.sign(high - low) <= (NONNEGATIVE if atom.op == "sum" else POSITIVE)
    if not is_inhabited:
        return signs | NULL
    masses = [
        part for part in subterms(atom.args[1]) if part.op == "name" and part.args[-1:] == atom.args[:1]
    ]
    for mass in masses if atom.op == "sum" and signs == NONNEGATIVE else ():  # some mass is positive
        own = bind("sum", k, substitute(mass, {atom.args[0]: k}), *atom.args[2:])
        if not any(name.startswith("#") for name in own.free) and scope.value(own).rational == 1:
            inside.learn(inside.value(opened(own, k)), strict=True)
            if inside.sign(inside.value(opened(own, k))) == POSITIVE and _is_mass(scope, mass):
                return POSITIVE if inside.sign(inside.value(opened(atom, k))) == POSITIVE else signs
            break
    return signs


def _is_mass(scope: Scope, term: Term) -> bool:
    return scope.context.declarations[term.value].kind == "masses"


SIGNS |= dict.fromkeys(("sum", "integral", "greatest"), _sign_of_total)
