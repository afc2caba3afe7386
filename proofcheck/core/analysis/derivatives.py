"""The chain rule, for terms of any shape.

It never passes under an integral, a series or a limit: `derive` waits until that has a closed form.
"""

from collections.abc import Callable
from functools import cache
from itertools import islice

from proofcheck.core.analysis.functions import PRIMITIVES, absolute, log, positive
from proofcheck.core.analysis.terms import (
    ONE,
    SCALAR,
    ZERO,
    Term,
    add,
    bind,
    equal,
    guard,
    is_analytic,
    mul,
    num,
    of_matrix,
    opened,
    rebuilt,
    substitute,
    subterms,
    variable,
    zero,
)
from proofcheck.source import LimitError

MAX_PARTS = 5_000  # distinct ones; each derivative has about three times as many as the one before


class NoDerivative(ValueError):
    """Its message names what the chain rule does not pass through."""


def is_entire(term: Term, x: Term) -> bool:
    """Whether by its form it is smooth at every `x`."""
    moving = (part for part in subterms(term) if x.value in part.free)
    return all(
        part.op in ("add", "mul", "apply", "var", "exp", "sin", "cos", "Phi", "arctan")
        or (
            part.op == "pow"
            and part.args[1].op == "num"
            and (part.args[0].op == "exp" or part.args[1] in map(num, range(20)))
        )
        for part in moving
    )


def directional(term: Term, x: Term, direction: Term = ONE, is_normal: bool = False) -> Term:
    """The derivative as `x`, a variable or a declared member, moves in a direction.

    In a normal form, an integral with a name in it is of a continuous function over a closed interval.
    """
    if next(islice(subterms(term), MAX_PARTS, None), None):
        raise LimitError(f"a derivative is taken of more than {MAX_PARTS:,} terms")
    slope = _slope(x, direction, is_normal)(term)
    return guard("after", term, zero(term.shape) if slope is None else slope)


def gradient(term: Term, x: Term) -> Term:
    """Of a vector, this is its Jacobian."""
    if x.shape == SCALAR:
        return directional(term, x)
    direction = variable("", x.shape)
    return bind("linear", direction, directional(term, x, direction))


def _slope(x: Term, direction: Term, is_normal: bool) -> Callable[[Term], Term | None]:
    @cache
    def slope(term: Term) -> Term | None:
        """None is zero."""
        if x.value not in term.free:
            return None
        if term.op == x.op and term.value == x.value:
            return mul(*map(equal, term.args, x.args)) * direction if term is not x else direction
        if is_normal and term.op == "integral":  # Leibniz's rule
            body, (low, high) = opened(term, t := variable()), term.args[2:]
            if x.value not in body.free or (is_entire(body, x) and is_entire(body, t)):
                edges = [
                    side * opened(term, end) * (slope(end) or ZERO) for end, side in ((high, 1), (low, -1))
                ]
                return add(bind("integral", t, slope(body) or ZERO, low, high), *edges)
        if is_analytic(term) and not x.args:
            t = variable()
            return bind("derive", t, substitute(term, {x: x + t * direction}), ZERO)
        if term.op in ("sum", "linear") and not is_analytic(term):
            if any(x.value in end.free for end in term.args[2:]):
                raise NoDerivative("the ends of a sum")
            var = variable("", term.args[0].shape)
            inner = slope(opened(term, var))
            return inner and bind(term.op, var, inner, *term.args[2:])
        if term.op == "prod" and all(x.value not in end.free for end in term.args[2:]):
            i, j = variable(), variable()
            chosen = equal(i, j)
            factor = chosen * (slope(opened(term, j)) or ZERO) + (1 - chosen) * opened(term, j)
            return bind("sum", i, bind("prod", j, factor, *term.args[2:]), *term.args[2:])
        return _chained(term, slope)

    return slope


def _chained(term: Term, slope: Callable[[Term], Term | None]) -> Term | None:
    op, args = term.op, term.args
    if op in ("when", "after", "regular", "whole", "only"):
        inner = slope(args[1])
        if op == "whole" and slope(args[0]):
            raise NoDerivative("a factorial")
        if op == "only" and (edge := slope(args[0])):  # which is 0, away from the event's boundary
            return guard("after", edge, rebuilt(term, (args[0], inner or zero(term.shape))))
        return inner and rebuilt(term, (args[0], inner))
    if op not in _LINEAR | {"add", "mul", "scale", "matmul", "pow", "inverse", "det", "apply", *PRIMITIVES}:
        raise NoDerivative(_NOUNS.get(op, f"`{op}`"))
    slopes = [(position, inner) for position, arg in enumerate(args) if (inner := slope(arg))]
    if not slopes:
        return None
    if op == "add":
        return add(*[inner for _, inner in slopes])
    if op in _LINEAR or op in ("mul", "scale", "matmul"):
        return add(*[rebuilt(term, (*args[:i], inner, *args[i + 1 :])) for i, inner in slopes])
    u, inner = args[0], slopes[0][1]
    match op:
        case "pow":
            y = args[1]
            result = add(*[d * (term * log(u) if i else y * u ** (y - 1)) for i, d in slopes])
            if y.op == "num" and y.value.denominator == 1:
                return result
            is_flat = ZERO if slopes[-1][0] else absolute(1 - positive(1 - y))  # u^y is smooth at 0 if y >= 1
            return guard("regular", absolute(u) + is_flat, result)
        case "inverse":
            return -(term * inner * term)
        case "det":
            return guard("regular", term, term * of_matrix("trace", u**-1 * inner))
        case "apply":
            name, order = term.value
            if u.shape != SCALAR and order > 1:
                raise NoDerivative("the Hessian of an arbitrary function")
            shape = u.shape if not order else (u.shape[0], u.shape[0])
            return Term("apply", args, (name, order + 1), shape).T * inner
    if (rule := PRIMITIVES[op].slope) is None:
        raise NoDerivative(f"`{op}`")
    return rule(u) * inner


_LINEAR = frozenset({"transpose", "trace", "diag", "group"})
_NOUNS = {
    "top": "an eigenvalue",
    "symmetric": "an eigenvalue",
    "greatest": "a `max` or `min` over a set",
    "mean": "a mean of a family of draws, or of a random vector",
    "power": "a power of a matrix whose exponent is a name",
}
