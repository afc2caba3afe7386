"""Chooses how a sum, an integral or a limit is worked out: where it is cut, by what rule, to what depth."""

from collections.abc import Iterator
from contextlib import suppress

from proofcheck.core.analysis.functions import exp, log, sqrt
from proofcheck.core.analysis.terms import (
    BINDERS,
    ONE,
    ZERO,
    Term,
    bind,
    call,
    num,
    opened,
    substitute,
    subterms,
)
from proofcheck.kernel.analysis.integrals import NOTHING, gap
from proofcheck.kernel.analysis.limits import MAX_DEPTH, Shallow
from proofcheck.kernel.analysis.polynomials import UNIT, Poly, Unknown, factored, read, total
from proofcheck.kernel.analysis.scope import Scope
from proofcheck.kernel.analysis.series import SERIES
from proofcheck.kernel.analysis.signs import NEGATIVE, NONNEGATIVE, POSITIVE, Hint, bare, is_infinite
from proofcheck.provers.analysis.advice import Request, pack
from proofcheck.provers.analysis.primitives import primitive

MAX_CUTS = 6  # of one integral, inside one another
DEPTHS = (2, 4, MAX_DEPTH)  # most limits need only the first term or two


def depths(request: Request, scope: Scope, *_: object) -> Iterator[Hint]:
    for depth in DEPTHS:
        yield depth
        if not isinstance(request.failures[-1], Shallow):
            return
    raise Unknown("an expansion does not settle a limit")


def antidifferences(request: Request, inside: Scope, body: Term) -> Iterator[Hint]:
    yield from _primitives("sum", inside.variables[-1], body)


def antiderivatives(request: Request, inside: Scope, scope: Scope, body: Poly, *_: Poly) -> Iterator[Hint]:
    yield from _primitives("integral", inside.variables[-1], body.term)


def _primitives(op: str, x: Term, body: Term) -> Iterator[Hint]:
    if found := primitive(bind(op, x, body, ZERO, ZERO)):
        yield pack(opened(found, x))


def _kinks(body: Poly, x: Term) -> list[Poly]:
    """What changes sign where a normal form jumps or bends, innermost first."""
    parts = subterms(body.term, enter=lambda part: part.op not in BINDERS)
    return [read(p.args[0]) for p in parts if p.op in ("abs", "positive") and x.value in p.free][::-1]


def for_sum(
    request: Request, inside: Scope, scope: Scope, term: Term, low: Poly, high: Poly, body: Poly | Unknown
) -> Iterator[Hint]:
    k = inside.variables[-1]
    if isinstance(body, Unknown):
        if body.about is None or k.value not in body.about.free:
            raise body
        yield "cut", _integer_root(scope, k, body.about, low, high, body)
        return
    has_factorials = any(atom.op == "Gamma" for atom in body.atoms)
    if not (is_infinite(high) or (has_factorials and scope.sign(high - low) <= NONNEGATIVE)):
        return
    for kink in _kinks(body, k)[:1]:
        failure: Exception = Unknown("a sum has a kink whose place is not known")
        try:
            yield "cut", _integer_root(scope, k, kink, low, high, failure)
            failure = request.failures[-1]
        except Unknown as error:
            failure = error
        if is_infinite(high) and (getattr(failure, "about", None) or term.free):
            raise failure
    if not is_infinite(high):
        yield ("binomial",)
        return
    shifts = dict.fromkeys([ZERO, low.term, num(-1), num(-2)])
    yield from (("table", row, pack(shift)) for row in range(len(SERIES)) for shift in shifts)
    yield from (("zeta",), ("divergent",))
    yield from (("antidifference", each) for each in _primitives("sum", k, body.term))
    yield ("ball",)


def _integer_root(scope: Scope, k: Term, line: Poly, low: Poly, high: Poly, failure: Exception) -> Hint:
    parts = dict(line.split(k.value))
    rest, slope = parts.pop(UNIT, NOTHING), parts.pop(frozenset({(k, 1)}), None)
    if parts or not slope:
        raise failure
    root = scope.surely(-rest.term / slope.term)
    root = root if root.free else scope.surely(call("floor", root.term))
    if not scope.is_integer(root):
        raise failure
    for width in (root - low, NOTHING if is_infinite(high) else high - root):
        if not (signs := scope.sign(width)) <= NONNEGATIVE:
            raise failure if signs == NEGATIVE else Unknown(str(failure), width)
    return pack(root.term)


def for_integral(
    request: Request, inside: Scope, scope: Scope, term: Term, low: Poly, high: Poly, body: Poly | Unknown
) -> Iterator[Hint]:
    x, cuts = inside.variables[-1], sum(subject[1] is term for subject in request.enclosing())
    has_ball = not (term.free or cuts or isinstance(body, Unknown))
    if not (doubts := _poles(inside, term, body) if isinstance(body, Unknown) else _kinks(body, x)):
        yield ("termwise",)
    else:
        try:
            yield "cut", _root_between(scope, x, doubts if cuts < MAX_CUTS else [], low, high)
        except Unknown:
            if not has_ball:
                raise
    if has_ball:
        yield from (("ball",), ("halves",))


def _poles(inside: Scope, term: Term, obstacle: Unknown) -> list[Poly]:
    """What may change sign where an integrand has no normal form."""
    x = inside.variables[-1]
    if obstacle.about is None or x.value not in obstacle.about.free:
        raise obstacle
    doubts = [obstacle.about]
    for part in subterms(opened(term, x)):
        if part.op == "positive" and not any(name.startswith("#") for name in part.free):
            with suppress(Unknown):
                doubts.append(inside.value(part.args[0]))
    return doubts


def _root_between(scope: Scope, x: Term, doubts: list[Poly], low: Poly, high: Poly) -> Hint:
    blocked = None
    for root in (root for doubt in doubts for root in _roots(scope, doubt, x) if x.value not in root.free):
        gaps = gap(scope, low, root), gap(scope, root, high)
        if all(each in (POSITIVE, NONNEGATIVE) for each in gaps):
            return pack(root.term)
        for each, width in zip(gaps, (root - low, high - root), strict=True):
            blocked = blocked or (width if {1, -1} <= each else None)
    raise Unknown("an integrand has a kink or a pole whose place is not known", blocked)


def _roots(scope: Scope, poly: Poly, x: Term) -> Iterator[Poly]:
    for atom, _ in factored(poly)[1]:
        parts = dict(bare(atom).split(x.value))
        rest = parts.pop(UNIT, NOTHING).term
        candidates = []
        [(base, e), *others], c = ([*next(iter(parts), ())] or [(ZERO, 0)]), total(parts.values()).term
        match base if len(parts) == 1 and not others else None:
            case Term("abs", (inner,)) if e == 1:
                for side in (1, -1):
                    with suppress(Unknown):
                        yield from _roots(scope, read(inner) + scope.surely(side * rest / c), x)
            case Term() if base is x:
                candidates = (
                    [-rest / c] if e == 1 else [side * (-rest / c) ** (1 / num(e)) for side in (1, -1)]
                )
            case Term() if base is log(x) and e == 1:
                candidates = [exp(-rest / c)]
            case Term("exp", (rate,)):
                candidates = [log(-rest / c) / (substitute(rate, {x: ONE}) * num(e))]
            case _ if set(parts) == {frozenset({(x, 1)}), frozenset({(x, 2)})}:
                b, a = (parts[frozenset({(x, n)})].term for n in (1, 2))
                candidates = [(side * sqrt(b * b - 4 * a * rest) - b) / (2 * a) for side in (1, -1)]
            case _ if len(parts) == 2 and rest is ZERO:
                one, other = (Poly({m: 1}).term * c.term for m, c in parts.items())
                for side in (1, -1):
                    with suppress(Unknown):
                        yield from _roots(scope, scope.surely(log(side * one) - log(-side * other)), x)
        for candidate in candidates:
            with suppress(Unknown):
                yield scope.surely(candidate)
