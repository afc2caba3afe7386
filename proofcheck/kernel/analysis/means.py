"""The normal form of means over families of draws and over normal vectors, at every size."""

from functools import partial
from itertools import combinations
from math import factorial

from proofcheck.core.analysis import laws
from proofcheck.core.analysis.derivatives import gradient
from proofcheck.core.analysis.functions import exp
from proofcheck.core.analysis.terms import (
    SCALAR,
    Term,
    bind,
    dot,
    equal,
    opened,
    substitute,
    subterms,
    variable,
)
from proofcheck.kernel.analysis.matrices import OF_MATRICES, Matrix, words
from proofcheck.kernel.analysis.names import piece_of
from proofcheck.kernel.analysis.numbers import form
from proofcheck.kernel.analysis.polynomials import Monomial, Poly, Unknown, in_order, product, read, total
from proofcheck.kernel.analysis.scope import Scope

MAX_PAIRS = 3  # half the degree of a polynomial in a normal vector


def _mean(term: Term) -> Term:
    return Term("mean", (term,)) if term.random else term


@form("mean")
def _linear(scope: Scope, term: Term) -> Poly:
    """Term by term, which is sound because each of their means is found to be finite."""
    parts = []
    for monomial, c in scope.surely(term.args[0]).ordered:
        random = frozenset(item for item in monomial if item[0].random)
        found = scope.surely(_of_product(scope, random)) if random else product([])
        parts.append(product(monomial - random, c) * found)
    return total(parts)


def _law(scope: Scope, draw: Term) -> Term:
    is_draw = scope.context.declarations[draw.value].kind == "draw"
    is_free = not any(name.startswith("#") for name in draw.free) and not laws.draws(*draw.args)
    law = piece_of(scope, draw) if is_draw and is_free else None
    if law is None:
        raise Unknown(f"the law of {draw} is not known")
    return law


def _of_product(scope: Scope, monomial: Monomial) -> Term:
    whole = product(monomial).term
    for atom, e in in_order(monomial):
        if atom.op == "sum" and e.denominator == 1 and e > 0 and not laws.draws(*atom.args[2:]):
            k, rest = variable(), product([*monomial, (atom, -1)]).term
            return bind("sum", k, _mean(rest * opened(atom, k)), *atom.args[2:])
    if all(atom.op == "exp" for atom, _ in monomial) and any(part.op == "sum" for part in subterms(whole)):
        return _of_exponential(scope, total(read(atom.args[0]) * e for atom, e in monomial))
    members = laws.draws(whole)
    parents = laws.ancestors(members, partial(_law, scope))
    if any(parent.args for parent in parents) and any(
        i.op != "num" for each in (*parents, *members) for i in each.args
    ):
        raise Unknown("a draw's law may mention the same draw as another")
    if all(each.shape == SCALAR for each in (*members, *parents)):
        apart = laws.averaged(whole, partial(_law, scope))
    elif laws.has_moments(whole, partial(_law, scope)):
        apart = _of_polynomial(scope, whole, [each for each in members if each not in parents])
    else:
        raise Unknown("a function of a normal vector may have no mean")
    doubtful = [
        (a, b) for a, b in combinations(members, 2) if a.value == b.value and not _differ(scope, a, b)
    ]
    match doubtful:
        case []:
            return apart
        case [(a, b)] if len(a.args) == 1:
            return apart + equal(a.args[0], b.args[0]) * (_mean(substitute(whole, {b: a})) - apart)
    raise Unknown("too many draws may be the same one")


def _differ(scope: Scope, a: Term, b: Term) -> bool:
    return any(0 not in scope.sign(scope.surely(i - j)) for i, j in zip(a.args, b.args, strict=True))


def _of_exponential(scope: Scope, exponent: Poly) -> Term:
    """That of a sum of functions of independent draws is a product."""
    inside, k = scope.child(integer=True)
    body, ranges = [], set()
    for monomial, c in exponent.ordered:
        match [item for item in monomial if item[0].random]:
            case [(Term("sum") as atom, 1)]:
                body.append(product(monomial - {(atom, 1)}, c).term * opened(atom, k))
                ranges.add(atom.args[2:])
            case _:
                raise Unknown("an exponent is not a sum over independent draws")
    [ends, *others] = ranges
    inside, k = scope.between(scope.surely(ends[0]), scope.surely(ends[1]), integer=True)
    if (
        others
        or laws.draws(*ends)
        or any(x.args != (k,) or _law(inside, x).random for x in laws.draws(*body))
    ):
        raise Unknown("an exponent is not a sum over independent draws")
    return bind("prod", k, _mean(exp(sum(body[1:], body[0]))), *ends)


def _of_polynomial(scope: Scope, whole: Term, childless: list[Term]) -> Term:
    """The heat equation: each pair of degrees in a normal vector is a trace of a Hessian."""
    draw = next((each for each in childless if each.shape != SCALAR), None)
    if draw is None:
        raise Unknown("a draw's law depends on a normal vector")
    law = _law(scope, draw)
    inside, x = scope.child(draw.shape)
    found, term = list[Term](), substitute(whole, {draw: x})
    for count in range(MAX_PAIRS + 2):
        poly = inside.value(term)
        if any(
            x.value in a.free and (a.op != "trace" or e < 0 or e.denominator != 1)
            for m in poly.terms
            for a, e in m
        ):
            break
        if any(
            part.op in ("inverse", "apply", "scale", "sum") and x.value in part.free
            for part in subterms(poly.term)
        ):
            break
        if not poly:
            return _mean(sum(found, poly.term))
        found.append(substitute(poly.term, {x: law.args[0]}) / factorial(count))
        term = dot(law.args[1], gradient(gradient(poly.term, x), x)) / 2
    raise Unknown("a function of a normal vector is no polynomial")


def _probed(scope: Scope, term: Term) -> Matrix:
    """A matrix under a linear operation is known by its inner products."""
    probe, k = variable("", term.shape), variable()
    if term.op == "mean":
        return words(scope, bind("linear", probe, _mean(dot(probe, term.args[0]))))
    return words(scope, bind("linear", probe, bind(term.op, k, dot(probe, opened(term, k)), *term.args[2:])))


OF_MATRICES.update(dict.fromkeys(("mean", "integral", "limit", "derive"), _probed))
