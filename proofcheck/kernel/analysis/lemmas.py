"""The axioms about matrices and functions. Each checks its conditions, and gives nonnegative terms."""

from collections.abc import Callable
from contextlib import suppress

from proofcheck.core.analysis import chance
from proofcheck.core.analysis.derivatives import directional, is_entire
from proofcheck.core.analysis.functions import absolute, bell, entrywise_norm, exp, log, positive, sqrt
from proofcheck.core.analysis.terms import (
    HALF,
    INFINITY,
    ONE,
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
)
from proofcheck.kernel.analysis.matrices import definiteness, is_invertible, spelt, transposed, words
from proofcheck.kernel.analysis.polynomials import Unknown, constant
from proofcheck.kernel.analysis.scope import Scope
from proofcheck.kernel.analysis.signs import NONNEGATIVE, POSITIVE, Hint, is_infinite

LEMMAS: dict[str, Callable[..., list[Term]]] = {}


def _lemma(name: str) -> Callable[[Callable[..., list[Term]]], None]:
    return lambda lemma: LEMMAS.update({name: lemma})


def _needs(condition: object) -> None:
    if not condition:
        raise Unknown("a lemma's condition is not known to hold")


def is_semidefinite(scope: Scope, a: Term) -> bool:
    square(a)
    with suppress(Unknown):
        return bool(definiteness(scope, words(scope, a))) or scope.apply(above_assumed, a)
    return False


def above_assumed(scope: Scope, number: Hint, a: Term) -> bool:
    """`a` is at least C - B, where B <= C is assumed."""
    relation, lhs, rhs, _, condition = scope.instance(scope.context.assumptions[number], ())
    _needs(relation == "<=_psd" and condition is ONE and lhs.shape == a.shape)
    _needs(definiteness(scope, words(scope, a - (rhs - lhs))))
    return True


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
    found = [_top(a) * dot(u, u) - dot(u, a * u)]
    if is_semidefinite(scope, a):  # the same, at the root of `a` times `u`
        found += [_top(a) * dot(u, a * u) - dot(a * u, a * u), dot(a * u, a * u) + _top(-a) * dot(u, a * u)]
    return found


@_lemma("Rayleigh's quotient of an inverse")
def _inverse_quotient(scope: Scope, a: Term, u: Term) -> list[Term]:
    _needs(a.shape[0] == a.shape[1] == u.shape[0] and definiteness(scope, words(scope, a)) == 2)
    form, length = dot(u, a**-1 * u), dot(u, u)
    return [form - length / _top(a), -(length / _top(-a)) - form]


@_lemma("the eigenvalues of an inverse")
def _inverse_spectrum(scope: Scope, a: Term) -> list[Term]:
    _needs(a.shape[0] == a.shape[1] and definiteness(scope, words(scope, a)) == 2)
    gaps = [_top(a**-1) + 1 / _top(-a), _top(-(a**-1)) + 1 / _top(a)]
    return [*gaps, *(-gap for gap in gaps)]


@_lemma("the trace of a product")
def _trace_of_product(scope: Scope, a: Term, b: Term) -> list[Term]:
    _needs(_is_symmetric(scope, a) and a.shape == b.shape and is_semidefinite(scope, b))
    trace, mixed = of_matrix("trace", b), of_matrix("trace", a * b)
    return [_top(a) * trace - mixed, *[of_matrix("trace", a) * trace - mixed] * is_semidefinite(scope, a)]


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


@_lemma("the triangle inequality")
def _triangle(scope: Scope, a: Term, b: Term) -> list[Term]:
    return [sqrt(_top(a.T * a)) + sqrt(_top(b.T * b)) - sqrt(_top((a + b).T * (a + b)))]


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
    if words(scope, a) == words(scope, b.T) and a.shape == b.T.shape:
        return [rank - of_matrix("rank", b), of_matrix("rank", b) - rank, dimension(a.shape[1]) - rank]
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
def _subgaussian(scope: Scope, rate: Term, number: Term, *indices: Term) -> list[Term]:
    x, s = _assumed_subgaussian(scope, number, indices)
    moment = chance.mean(scope.context, exp(_number(rate) * (x - chance.mean(scope.context, x))))
    return [exp(rate**2 * s**2 / 2) - moment, s**2 - chance.covariance(scope.context, x, x)]


def _assumed_subgaussian(scope: Scope, number: Term, indices: tuple[Term, ...]) -> tuple[Term, Term]:
    relation, x, s, _, condition = scope.instance(scope.context.assumptions[int(number.value)], indices)
    _needs(relation == "subgaussian" and scope.surely(condition) == constant(1))
    return x, s


@_lemma("the tails of a sub-Gaussian")
def _tails(scope: Scope, t: Term, number: Term, *indices: Term) -> list[Term]:
    _needs(scope.sign(scope.surely(t)) <= NONNEGATIVE)
    x, s = _assumed_subgaussian(scope, number, indices)
    gap = x - chance.mean(scope.context, x)
    return [
        count * exp(-(t**2) / (2 * s**2)) - chance.mean(scope.context, event)
        for size, count in ((gap, 1), (-gap, 1), (absolute(gap), 2))
        for event in (positive(size - t), 1 - positive(t - size))
    ]


@_lemma("Cauchy-Schwarz for sums")
def _weighted(scope: Scope, weights: Term, us: Term, vs: Term) -> list[Term]:
    """The three are binders, and the first gives the range."""
    _needs(weights.op in ("sum", "integral") and weights.shape == SCALAR and us.op == vs.op == weights.op)
    inside, k = scope.under(weights)
    w, u, v = (opened(each, k) for each in (weights, us, vs))
    _needs(inside.sign(inside.value(w)) <= NONNEGATIVE)

    def total(body: Term) -> Term:
        return bind(weights.op, k, w * body, *weights.args[2:])

    mixed = total(dot(u, v)) if u.shape == v.shape else total(u * _number(v))
    return [total(dot(u, u)) * total(dot(v, v)) - dot(mixed, mixed)]


def _number(term: Term) -> Term:
    _needs(term.shape == SCALAR)
    return term


@_lemma("one term is at most the whole")
def _one_term(scope: Scope, whole: Term, index: Term) -> list[Term]:
    _needs(whole.op in ("sum", "greatest") and whole.shape == SCALAR)
    _needs(scope.is_within(index, whole.args[2], whole.args[3]))
    inside, k = scope.under(whole)
    _needs(whole.op == "greatest" or inside.sign(inside.value(opened(whole, k))) <= NONNEGATIVE)
    return [whole - opened(whole, index)]


@_lemma("the norms of a vector")
def _norms(scope: Scope, u: Term) -> list[Term]:
    _needs(u.shape[1] == 1)
    one, top, d = entrywise_norm(u, ONE), entrywise_norm(u, INFINITY), dimension(u.shape[0])
    two = sqrt(dot(u, u))
    return [two - top, one - two, sqrt(d) * two - one, sqrt(d) * top - two, d * top - one, one - top]


@_lemma("Hölder's inequality")
def _holder(scope: Scope, u: Term, v: Term) -> list[Term]:
    _needs(u.shape[1] == 1)
    return [entrywise_norm(u, ONE) * entrywise_norm(v, INFINITY) - absolute(dot(u, v))]


@_lemma("the fundamental theorem of calculus")
def _fundamental(scope: Scope, primitive: Term) -> list[Term]:
    """Of polynomials in smooth functions of polynomials."""
    _needs(primitive.op == "integral" and primitive.shape == SCALAR)
    x, (low, high) = variable(), primitive.args[2:]
    _needs(is_entire(opened(primitive, x), x))
    gap = bind("integral", x, directional(opened(primitive, x), x), low, high)
    gap -= opened(primitive, high) - opened(primitive, low)
    _needs(not any(is_infinite(scope.extended(end)) for end in (low, high)))
    return [gap, -gap]


@_lemma("the bounds of a function")
def _bounds(scope: Scope, atom: Term) -> list[Term]:
    _needs(atom.op in ("sin", "cos", "arctan", "Phi", "positive", "floor", "digamma", "trigamma"))
    [x] = atom.args
    match atom.op:
        case "sin":
            return [1 - atom**2, absolute(x) - absolute(atom), x * (atom - x + x**3 / 6)]
        case "cos":
            return [1 - atom, 1 + atom, atom - 1 + x**2 / 2, 1 - x**2 / 2 + x**4 / 24 - atom]
        case "arctan":
            return [PI / 2 - absolute(atom), absolute(x) - absolute(atom)]
        case "positive":
            return [1 - atom, atom * x, (atom - 1) * x]
        case "digamma":
            return [log(x) - 1 / (2 * x) - atom, atom - log(x) + 1 / x]
        case "trigamma":
            return [atom - 1 / x - 1 / (2 * x**2), 1 / x + 1 / x**2 - atom]
        case "floor":
            return [x - atom, atom + 1 - x]
    found = [1 - atom]
    for side, tail in ((1, 1 - atom), (-1, atom)):
        signs = scope.sign(scope.surely(side * x))
        found += [exp(-(x**2) / 2) / 2 - tail, HALF - tail] * (signs <= NONNEGATIVE)
        found += [bell(x) / (side * x) - tail] * (signs == POSITIVE)
    return found


@_lemma("the trace of a matrix times its inverse")
def _leverage(scope: Scope, a: Term) -> list[Term]:
    """With each sum in the matrix taken term by term."""
    gap, k = dimension(square(a)), variable()
    _needs(is_invertible(scope, words(scope, a), a.shape))
    for word, c in words(scope, a).items():
        if len(word) == 1 and word[0].op == "sum":
            gap -= c.term * bind("sum", k, of_matrix("trace", a**-1 * opened(word[0], k)), *word[0].args[2:])
        else:
            gap -= c.term * of_matrix("trace", a**-1 * spelt(word, a.shape))
    return [gap, -gap]
