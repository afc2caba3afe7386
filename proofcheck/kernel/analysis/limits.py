"""Limits, by expansions in powers, logarithms and exponentials of a variable that tends to infinity.

A scale is the logarithm of such a product, as a `Poly` in the variable. Coefficients may mention the claim's
names, and an expansion goes on only as far as their signs are known.
"""

from collections.abc import Callable, Iterable
from contextlib import suppress
from fractions import Fraction
from functools import partial, reduce
from math import factorial, prod
from typing import NamedTuple, cast

from proofcheck.core.analysis.derivatives import NoDerivative, directional
from proofcheck.core.analysis.functions import PRIMITIVES, bell, log
from proofcheck.core.analysis.terms import (
    HALF,
    INFINITY,
    PI,
    Term,
    bind,
    opened,
    substitute,
    subterms,
    variable,
)
from proofcheck.kernel.analysis.numbers import exponential, form, logarithm, raised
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
from proofcheck.kernel.analysis.signs import (
    ANY,
    ENDLESS,
    NEGATIVE,
    NONNEGATIVE,
    NULL,
    POSITIVE,
    Hint,
    Signs,
    T,
    is_infinite,
)

MAX_DEPTH = 7  # terms of each Taylor series; the work grows steeply with them
FLAT = constant(0)  # the scale of a constant
_CONTINUOUS = {
    "add",
    "mul",
    "group",
    "var",
    "abs",
    "apply",
    *(op for op, f in PRIMITIVES.items() if f.smooth),
}


class Shallow(Unknown):
    """More terms might settle it."""


class Expansion(NamedTuple):
    terms: dict[Poly, Poly]  # the coefficient of each scale
    errors: frozenset[Poly] = frozenset()  # the rest is at most a multiple of the sum of these scales


class Expander:
    def __init__(self, scope: Scope, x: Term, depth: int) -> None:
        self.scope, self.x, self.depth = scope, x, depth
        self.units = (x, log(x), log(log(x)))
        self.log_x = single(self.units[1])

    def order(self, scale: Poly) -> int:
        """Whether it grows, is constant or dies away."""
        parts = sorted(
            scale.split(self.x.value), key=lambda p: [dict(p[0]).get(unit, 0) for unit in self.units]
        )
        for _, coefficient in reversed(parts):
            if (signs := self.scope.sign(coefficient)) != NULL:
                if len(signs) > 1:
                    raise Unknown("a rate of growth has no known sign", coefficient)
                return min(signs)
        return 0

    def _is_within(self, scale: Poly, other: Poly) -> bool:
        with suppress(Unknown):
            return self.order(scale - other) <= 0
        return False

    def add(self, parts: Iterable[Expansion]) -> Expansion:
        terms: dict[Poly, Poly] = {}
        errors: list[Poly] = []
        for part in parts:
            self.scope.spend()
            for scale, c in part.terms.items():
                terms[scale] = terms.get(scale, FLAT) + c
            for error in part.errors:
                if not any(self._is_within(error, other) for other in errors):
                    errors = [other for other in errors if not self._is_within(other, error)] + [error]
        kept = {
            s: c
            for s, c in terms.items()
            if not any(self._is_within(s, e) for e in errors) and not is_zero(c)
        }
        return Expansion(kept, frozenset(errors))

    def times(self, a: Expansion, b: Expansion) -> Expansion:
        errors = [
            e + s
            for one, other in ((a, b), (b, a))
            for e in one.errors
            for s in (*other.terms, *other.errors)
        ]
        products = (Expansion({s + t: c * d}) for s, c in a.terms.items() for t, d in b.terms.items())
        return self.add([Expansion({}, frozenset(errors)), *products])

    def lead(self, a: Expansion) -> tuple[Poly, Poly, Expansion]:
        """A scale s and a coefficient c that is not 0, and the small u with a = c exp(s) (1 + u)."""
        for scale, c in a.terms.items():
            if all(self.order(other - scale) < 0 for other in (*a.terms.keys() - {scale}, *a.errors)):
                with self.scope.careful():
                    ratio = self.times(a, Expansion({-scale: raised(self.scope, c, -1)}))
                return scale, c, self.add([ratio, Expansion({FLAT: constant(-1)})])
        raise Shallow("no term leads")

    def taylor(self, small: Expansion, coefficient: Callable[[int], Poly]) -> Expansion:
        scales = (*small.terms, *small.errors)
        if any(self.order(scale) >= 0 for scale in scales):
            raise Shallow("an argument does not settle")
        power = Expansion({FLAT: constant(1)})
        parts = [Expansion({}, frozenset(scale * self.depth for scale in scales))]
        for k in range(self.depth if scales else 1):
            parts.append(self.times(power, Expansion({FLAT: coefficient(k)})))
            power = self.add([parts[0], self.times(power, small)])
        return self.add(parts)

    def power(self, a: Expansion, e: Rational) -> Expansion:
        if e.denominator == 1 and 0 < e <= 16:
            return reduce(self.times, [a] * int(e))
        scale, c, small = self.lead(a)
        series = self.taylor(small, lambda k: constant(prod(Fraction(e - j, j + 1) for j in range(k))))
        return self.times(Expansion({scale * e: self.scope.surely(c.term**e)}), series)

    def exp(self, a: Expansion) -> Expansion:
        growth = []
        for scale, c in a.terms.items():
            if self.order(scale) > 0:
                powers = [scale.terms.get(frozenset({(unit, 1)}), 0) for unit in self.units[1:]]
                if len(scale.terms) != sum(map(bool, powers)):
                    raise Unknown("a tower of exponentials")
                growth.append(c * product(zip(self.units, powers, strict=False)))
        small = Expansion({s: c for s, c in a.terms.items() if s and self.order(s) <= 0}, a.errors)
        lead = Expansion({total(growth): exponential(self.scope, a.terms.get(FLAT, FLAT))})
        return self.times(lead, self.taylor(small, lambda k: constant(Fraction(1, factorial(k)))))

    def log(self, a: Expansion) -> Expansion:
        scale, c, small = self.lead(a)
        if self.scope.sign(c) != POSITIVE or self.units[2] in scale.atoms:
            raise Unknown("a logarithm has no expansion")
        series = self.taylor(small, lambda k: constant(Fraction((-1) ** (k + 1), k) if k else 0))
        return self.add([Expansion({FLAT: logarithm(self.scope, c)}), self.of(scale), series])

    def of(self, poly: Poly) -> Expansion:
        return self.add(
            self.times(Expansion({FLAT: c}), self._monomial(m)) for m, c in poly.split(self.x.value)
        )

    def _monomial(self, monomial: Monomial) -> Expansion:
        exponent = self.add(self.of(read(atom.args[0]) * e) for atom, e in monomial if atom.op == "exp")
        parts = [
            self._atom(atom, e)
            for atom, e in monomial
            if atom.op not in ("exp", "Gamma") or not self._is_large(atom)
        ]
        for atom, e in monomial:
            if atom.op == "Gamma" and self._is_large(atom):  # by Stirling's series
                u = read(atom.args[0])
                series = self.times(self.of(u - Fraction(1, 2)), self.log(self.of(u)))
                rest = self.add(
                    [self.of(-u + self.scope.value(log(2 * PI) / 2)), self._inverse(u, Fraction(1, 12), 3)]
                )
                exponent = self.add(
                    [exponent, self.times(self.add([series, rest]), Expansion({FLAT: constant(e)}))]
                )
        return reduce(self.times, parts, self.exp(exponent))

    def _is_large(self, atom: Term) -> bool:
        """Whether it joins the exponent of its product."""
        return atom.op == "exp" or self.order(self.lead(self.of(read(atom.args[0])))[0]) > 0

    def _inverse(self, u: Poly, c: Rational, error: int) -> Expansion:
        """c / u + O(u^-error)."""
        inverse = self.power(self.of(u), -1)
        rest = Expansion({}, frozenset({self.lead(inverse)[0] * error}))
        return self.add([self.times(inverse, Expansion({FLAT: constant(c)})), rest])

    def _atom(self, atom: Term, e: Rational) -> Expansion:
        if atom in self.units[:2]:
            return Expansion({single(self.units[self.units.index(atom) + 1]) * e: constant(1)})
        if atom.op == "pow" and self.x.value not in atom.args[0].free and e > 0:
            return Expansion({}, frozenset({self._decay(atom) * e}))
        if atom.op not in ("group", "apply", *PRIMITIVES) or atom.args[0].shape != (1, 1):
            raise Unknown(f"`{atom.op}` has no expansion")
        a = self.of(read(atom.args[0]))
        return self.power(
            a if atom.op == "group" else self.log(a) if atom.op == "log" else self._call(atom, a), e
        )

    def _decay(self, atom: Term) -> Poly:
        """A scale that bounds b^(kx), where |b| <= 1, so that |b| <= (1 + b^2) / 2."""
        base, slope = read(atom.args[0]), dict(read(atom.args[1]).split(self.x.value))
        rate = slope.pop(frozenset({(self.x, 1)}), FLAT)
        signs = self.scope.sign(base + 1) | self.scope.sign(-base + 1)
        if slope.keys() - {frozenset()} or self.scope.sign(rate) != POSITIVE or not signs <= NONNEGATIVE:
            raise Unknown("a power has no expansion")
        if signs != POSITIVE:
            return FLAT
        decay = single(Term("log", (((base * base + 1) * Fraction(1, 2)).term,)))
        self.scope.learn(-decay, strict=True)
        return single(self.x) * rate * decay

    def _call(self, atom: Term, a: Expansion) -> Expansion:
        u = read(atom.args[0])
        if all(self.order(scale) <= 0 for scale in a.terms):
            v, centre = variable(), a.terms.get(FLAT, FLAT)
            if atom.op != "apply" and not PRIMITIVES[atom.op].smooth:
                raise Unknown(f"`{atom.op}` has no expansion")

            def coefficient(k: int) -> Poly:
                slope = reduce(lambda f, _: directional(f, v), range(k), Term(atom.op, (v,), atom.value))
                return self.scope.surely(substitute(slope, {v: centre.term}) / factorial(k))

            with suppress(NoDerivative):
                return self.taylor(Expansion({s: c for s, c in a.terms.items() if s}, a.errors), coefficient)
        elif atom.op in ("sin", "cos", "floor"):
            return self.add([Expansion({}, frozenset({FLAT})), *[a] * (atom.op == "floor")])
        elif atom.op in ("arctan", "Phi", "digamma", "trigamma") and self._is_large(atom):
            side = min(signs) if len(signs := self.scope.sign(self.lead(a)[1])) == 1 else 0
            if side and atom.op == "arctan":
                return self.add([self.of(single(PI) * Fraction(side, 2)), self._inverse(u, -1, 3)])
            if side and atom.op == "Phi":  # Mills' ratio
                density = self.times(
                    self.exp(self.of(u * u * Fraction(-1, 2))), self.of(self.scope.value(bell(HALF - HALF)))
                )
                return self.add([self.of(constant(side > 0)), self.times(density, self._inverse(u, -1, 3))])
            if side > 0 and atom.op == "trigamma":
                return self._inverse(u, 1, 2)
            if side > 0:
                return self.add([self.log(a), self._inverse(u, Fraction(-1, 2), 2)])
        raise Unknown(f"`{atom.op}` has no expansion")

    def limit(self, poly: Poly) -> Poly:
        a = self.of(poly)
        if any(self.order(scale) > 0 for scale in a.terms):
            return ENDLESS * self.sign_of(self.lead(a)[1])
        if any(self.order(scale) >= 0 for scale in a.errors):
            raise Shallow("an expansion is too short")
        return total(c for scale, c in a.terms.items() if not self.order(scale))

    def sign_of(self, c: Poly) -> int:
        if (signs := self.scope.sign(c)) not in (POSITIVE, NEGATIVE):
            raise Unknown("a leading term has no known sign", c)
        return min(signs)


def _asked(scope: Scope, x: Term, question: Callable[[Expander], T]) -> T:
    """Of an expansion to the depth that the certificate gives."""
    return cast(T, scope.apply(expanded, x, question))


def expanded(scope: Scope, depth: Hint, x: Term, question: Callable[[Expander], T]) -> T:
    if depth not in range(1, MAX_DEPTH + 1):
        raise Unknown(f"an expansion has 1 to {MAX_DEPTH} terms, not {depth}")
    with scope.careful():
        return question(Expander(scope, x, depth))


def _near(scope: Scope, sign: Callable[[Poly, Term], Signs], integer: bool = False) -> tuple[Scope, Term]:
    """With a variable that stays where a normal form in it has this `sign`."""
    inside, x = scope.child(integer=integer)
    outer = scope.nearby

    def nearby(poly: Poly) -> Signs:
        # For a variable that is bound further in, no one neighbourhood would do.
        if any(name.startswith("@") and int(name[1:]) > int(x.value[1:]) for name in poly.free):
            return ANY
        with suppress(Unknown):
            return sign(poly, x) if x.value in poly.free else outer(poly)
        return ANY

    inside.nearby = nearby
    return inside, x


def _eventually(scope: Scope, limit: Term, integer: bool) -> tuple[Poly, Term]:
    """The normal form of a limit's body, from some point on."""

    def sign(poly: Poly, x: Term) -> Signs:
        return frozenset({_asked(scope, x, lambda e: e.sign_of(e.lead(e.of(poly))[1]))})

    inside, x = _near(scope, sign, integer)
    inside.learn(single(x) - 1, strict=True)
    return inside.value(opened(limit, x)), x


def at_infinity(scope: Scope, limit: Term, integer: bool = False) -> Poly:
    body, x = _eventually(scope, limit, integer)
    return _asked(scope, x, lambda expander: expander.limit(body))


def towards(body: Term, x: Term, point: Poly, side: int) -> Term:
    """The limit at infinity that is the limit of `body` at a point, from above if `side` is 1."""
    n = variable()
    return bind(
        "limit",
        n,
        substitute(body, {x: -side * n if is_infinite(point) else point.term + side / n}),
        INFINITY,
    )


def divergence(scope: Scope, limit: Term, integer: bool = False) -> Poly:
    """The infinity to which the body's sum or integral diverges, or 0 if it converges absolutely."""
    body, x = _eventually(scope, limit, integer)

    def question(expander: Expander) -> Poly:
        a = expander.of(body)
        # Beside 1/x, only a power of log x below -1 converges.
        border = -expander.log_x - single(expander.units[2])
        if all(expander.order(scale - border) < 0 for scale in (*a.terms, *a.errors)):
            return FLAT
        return ENDLESS * expander.sign_of(expander.lead(a)[1])

    return _asked(scope, x, question)


@form("limit")
def _limit(scope: Scope, term: Term) -> Poly:
    point, x = scope.extended(term.args[2]), variable()
    if point == ENDLESS:
        return at_infinity(scope, term, term.args[1].op == "whole" and term.args[1].args[0] is term.args[0])
    found = []
    for side in (1,) if is_infinite(point) else (1, -1):
        with suppress(Undefined):
            found.append(_eventually(scope, towards(opened(term, x), x, point, side), False))
    values = [_asked(scope, n, partial(Expander.limit, poly=body)) for body, n in found]
    if not values or not is_zero(values[0] - values[-1]):
        raise Unknown(f"a limit may differ on its two sides: {values}")
    return values[0]


@form("derive")
def _derive(scope: Scope, term: Term) -> Poly:
    """The chain rule, on a closed form that holds on both sides of the point."""
    point = scope.value(term.args[2]).term

    def sign(poly: Poly, t: Term) -> Signs:
        parts = (substitute(part, {t: point}) for part in logarithms(poly.term, t))
        if not (is_continuous(poly.term, t) and all(map(scope.is_defined, parts))):
            return ANY
        signs = scope.sign(scope.surely(substitute(poly.term, {t: point})))
        return ANY if 0 in signs else signs

    inside, t = _near(scope, sign)
    try:
        slope = directional(inside.value(opened(term, t)).term, t, is_normal=True)
    except NoDerivative as error:
        raise Unknown(f"no derivative passes through {error}") from None
    if any(part.op == "derive" for part in subterms(slope)):
        raise Unknown("an integral or a series under a derivative has no closed form")
    return scope.surely(substitute(slope, {t: point}))


def is_continuous(term: Term, x: Term) -> bool:
    """Of a normal form: wherever it is defined, and so are its `logarithms`."""
    parts = (part for part in subterms(term) if x.value in part.free)
    return all(part.op in _CONTINUOUS or (part.op == "pow" and part.args[1].op == "num") for part in parts)


def logarithms(term: Term, x: Term) -> list[Term]:
    """A factor of 0 would hide their poles."""
    return [part for part in subterms(term) if part.op == "log" and x.value in part.free]
