"""The axioms about matrices and functions. Each checks its conditions, and gives nonnegative terms."""

from collections.abc import Callable
from contextlib import suppress

from proofcheck.core.analysis import chance
from proofcheck.core.analysis.functions import absolute, bell, exp, log
from proofcheck.core.analysis.goals import Statement
from proofcheck.core.analysis.terms import (
    HALF,
    INFINITY,
    PI,
    SCALAR,
    Term,
    bind,
    dimension,
    dot,
    of_matrix,
    opened,
    square,
    variable,
    zero,
)
from proofcheck.kernel.analysis.matrices import combined, definiteness, transposed, words
from proofcheck.kernel.analysis.polynomials import Unknown, constant, is_zero
from proofcheck.kernel.analysis.scope import NONNEGATIVE, POSITIVE, Scope

LEMMAS: dict[str, Callable[..., list[Term]]] = {}


def _lemma(name: str) -> Callable[[Callable[..., list[Term]]], None]:
    return lambda lemma: LEMMAS.update({name: lemma})


def _needs(condition: object) -> None:
    if not condition:
        raise Unknown("a lemma's condition is not known to hold")


def orders(scope: Scope) -> list[Statement]:
    assumptions = scope.context.assumptions
    return [
        each
        for each in assumptions
        if each.relation == "<=_psd" and not each.over and each.condition.op == "num"
    ]


def is_semidefinite(scope: Scope, a: Term) -> bool:
    """By its form, perhaps after taking away an assumed difference."""
    square(a)
    gaps = [
        each.rhs - each.lhs for each in orders(scope) if each.lhs.shape == a.shape and each.condition.value
    ]
    for gap in (zero(a.shape), *gaps):
        with suppress(Unknown):
            if definiteness(
                scope, combined([(constant(1), words(scope, a)), (constant(-1), words(scope, gap))])
            ):
                return True
    return False


def _is_symmetric(scope: Scope, a: Term) -> bool:
    return a.shape[0] == a.shape[1] and words(scope, a) == transposed(scope, words(scope, a))


def _top(a: Term) -> Term:
    return of_matrix("top", a)


@_lemma("a square is not negative")
def _square(scope: Scope, m: Term, u: Term) -> list[Term]:
    _needs(is_semidefinite(scope, m))
    return [dot(u, m * u)]


@_lemma("Cauchy-Schwarz")
def _schwarz(scope: Scope, m: Term, u: Term, v: Term) -> list[Term]:
    _needs(is_semidefinite(scope, m))
    return [dot(u, m * u) * dot(v, m * v) - dot(u, m * v) ** 2]


@_lemma("Rayleigh's quotient")
def _rayleigh(scope: Scope, a: Term, u: Term) -> list[Term]:
    _needs(_is_symmetric(scope, a) and a.shape[1] == u.shape[0])
    return [_top(a) * dot(u, u) - dot(u, a * u)]


@_lemma("the trace is the sum of the eigenvalues")
def _spectrum(scope: Scope, a: Term) -> list[Term]:
    _needs(_is_symmetric(scope, a))
    trace = of_matrix("trace", a)
    return [dimension(a.shape[0]) * _top(a) - trace, *[trace - _top(a)] * is_semidefinite(scope, a)]


@_lemma("Weyl's inequality")
def _weyl(scope: Scope, a: Term, b: Term) -> list[Term]:
    _needs(_is_symmetric(scope, a) and _is_symmetric(scope, b) and a.shape == b.shape)
    return [_top(a) + _top(b) - _top(a + b)]


@_lemma("the operator norm is submultiplicative")
def _submultiplicative(scope: Scope, a: Term, b: Term) -> list[Term]:
    _needs(a.shape[1] == b.shape[0])
    return [_top(a.T * a) * _top(b.T * b) - _top((a * b).T * (a * b))]


@_lemma("the means of the eigenvalues")
def _means(scope: Scope, a: Term) -> list[Term]:
    _needs(a.shape[0] == a.shape[1] and definiteness(scope, words(scope, a)) == 2)
    d, trace, determinant = dimension(a.shape[0]), of_matrix("trace", a), log(of_matrix("det", a))
    return [d * log(trace / d) - determinant, trace - d - determinant]


@_lemma("the Loewner order is kept")
def _monotone(scope: Scope, a: Term, b: Term) -> list[Term]:
    _needs(a.shape == b.shape and _is_symmetric(scope, a) and is_semidefinite(scope, b - a))
    return [_top(b) - _top(a), *[of_matrix("det", b) - of_matrix("det", a)] * is_semidefinite(scope, a)]


@_lemma("inversion reverses the Loewner order")
def _antitone(scope: Scope, a: Term, b: Term, u: Term) -> list[Term]:
    _needs(a.shape == b.shape and is_semidefinite(scope, b - a) and definiteness(scope, words(scope, a)) == 2)
    return [dot(u, a**-1 * u) - dot(u, b**-1 * u)]


@_lemma("the rank of a product")
def _rank_of_product(scope: Scope, a: Term, b: Term) -> list[Term]:
    _needs(a.shape[1] == b.shape[0])
    rank = of_matrix("rank", a * b)
    return [of_matrix("rank", a) - rank, of_matrix("rank", b) - rank, dimension(a.shape[1]) - rank]


@_lemma("the rank of a sum")
def _rank_of_sum(scope: Scope, a: Term, b: Term) -> list[Term]:
    return [of_matrix("rank", a) + of_matrix("rank", b) - of_matrix("rank", a + b)]


@_lemma("a rank bounds a trace")
def _rank(scope: Scope, a: Term) -> list[Term]:
    rank = of_matrix("rank", a)
    traces = [rank * dot(a, a) - of_matrix("trace", a) ** 2] if a.shape[0] == a.shape[1] else []
    return [*(dimension(size) - rank for size in a.shape), *traces]


@_lemma("a convex function lies above its tangents")
def _tangent(scope: Scope, applied: Term, y: Term) -> list[Term]:
    _needs(applied.op == "apply" and applied.args[0].shape == y.shape)
    name, [x] = applied.value[0], applied.args
    traits = scope.context.declarations[name].traits
    gap = Term("apply", (y,), (name, 0)) - Term("apply", (x,), (name, 0))
    gap -= dot(Term("apply", (x,), (name, 1), x.shape), y - x)
    return [gap] * ("convex" in traits) + [-gap] * ("concave" in traits)


@_lemma("the definition of sub-Gaussian")
def _subgaussian(scope: Scope, rate: Term) -> list[Term]:
    _needs(rate.shape == SCALAR and not rate.random)
    found = []
    for statement in scope.context.assumptions:
        if statement.relation == "subgaussian":
            for _, x, s, _, condition in scope.instances(statement, scope.integers):
                if scope.surely(condition) == constant(1):
                    moment = chance.mean(scope.context, exp(rate * (x - chance.mean(scope.context, x))))
                    found += [exp(rate**2 * s**2 / 2) - moment, s**2 - chance.covariance(scope.context, x, x)]
    return found


@_lemma("a sum telescopes")
def _telescope(scope: Scope, steps: Term) -> list[Term]:
    _needs(steps.op == "sum" and steps.shape == SCALAR and steps.args[3] is not INFINITY)
    k, (low, high) = variable(), steps.args[2:]
    _needs(scope.sign(scope.surely(high - low + 1)) <= NONNEGATIVE)
    gap = bind("sum", k, opened(steps, k + 1) - opened(steps, k), low, high)
    gap -= opened(steps, high + 1) - opened(steps, low)
    return [gap, -gap]


@_lemma("the bounds of a function")
def _bounds(scope: Scope, atom: Term) -> list[Term]:
    _needs(atom.op in ("sin", "cos", "arctan", "Phi", "positive", "floor"))
    [x] = atom.args
    match atom.op:
        case "sin":
            return [1 - atom**2, absolute(x) - absolute(atom)]
        case "cos":
            return [1 - atom, 1 + atom, atom - 1 + x**2 / 2]
        case "arctan":
            return [PI / 2 - absolute(atom), absolute(x) - absolute(atom)]
        case "positive":
            return [1 - atom, atom * x, (atom - 1) * x]
        case "floor":
            return [x - atom, atom + 1 - x]
    found = [1 - atom]
    for side, tail in ((1, 1 - atom), (-1, atom)):
        signs = scope.sign(scope.surely(side * x))
        found += [exp(-(x**2) / 2) / 2 - tail, HALF - tail] * (signs <= NONNEGATIVE)
        found += [bell(x) / (side * x) - tail] * (signs == POSITIVE)
    return found


@_lemma("an assumed equation")
def _equation(scope: Scope, gap: Term, u: Term) -> list[Term]:
    _needs(vanishes(scope, gap))
    return [dot(u, gap), -dot(u, gap)]


def vanishes(scope: Scope, gap: Term) -> bool:
    """Whether it is the difference of the sides of an assumed equation."""
    equations = [each for each in scope.context.assumptions if each.relation == "=" and not each.over]
    return any(
        is_zero(scope.surely(each.condition) - 1) and not words(scope, each.lhs - each.rhs - gap)
        for each in equations
        if each.lhs.shape == gap.shape
    )
