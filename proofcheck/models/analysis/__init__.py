"""Terms with matrices, calculus and named laws, on batches of models in floating point.

An array's last three axes are the batch, the rows and the columns. Each integral or series in force adds one
in front. What is undefined, or does not settle numerically, is NaN. No verdict rests on these values.
"""

from collections.abc import Callable, Mapping
from functools import reduce
from math import prod
from typing import Any

import numpy as np
from flint import arb

from proofcheck.core.analysis.functions import PRIMITIVES
from proofcheck.core.analysis.goals import Key
from proofcheck.core.analysis.terms import BINDERS, INFINITY, Term
from proofcheck.core.analysis.unrolling import MAX_TERMS, Unroller
from proofcheck.models.analysis import numerics
from proofcheck.models.model import Array

Env = Mapping[str, Array]
TINY = 1e-11  # below this share of its scale, a difference counts as 0


def lifted(value: float) -> Array:
    return np.full((1, 1, 1), value, float)


def _by_balls(op: str) -> Callable[[Array], Array]:
    def one(x: float) -> float:
        ball = arb(x)
        return float(arb(2).zeta(ball) if op == "trigamma" else getattr(ball, PRIMITIVES[op].ball)())

    return np.vectorize(one, otypes=[float])


_FUNCTIONS: dict[str, Callable[[Array], Array]] = {
    **{op: getattr(np, each.floats) if each.floats else _by_balls(op) for op, each in PRIMITIVES.items()},
    "Phi": numerics.normal_tail,
    "Gamma": numerics.gamma,
    "positive": lambda x: np.where(np.isnan(x), np.nan, x > TINY),
}


def _on_finite(function: Callable[[Array], Array], a: Array) -> Array:
    bad = ~np.isfinite(a).all((-2, -1), keepdims=True)
    return np.where(bad, np.nan, function(np.where(bad, 0.0, a)))


def _scale(a: Array) -> Array:
    return np.asarray(np.abs(a).max((-2, -1), keepdims=True))


def _determinant(a: Array) -> Array:
    found = np.linalg.det(a)[..., None, None]
    return np.where(
        np.abs(found) <= 1e-14 * np.abs(a).sum(-1, keepdims=True).prod(-2, keepdims=True), 0.0, found
    )


def _inverse(a: Array) -> Array:
    singular = _determinant(a) == 0
    return np.where(singular, np.nan, np.linalg.inv(np.where(singular, np.eye(a.shape[-1]), a)))


def is_symmetric(a: Array) -> Array:
    return np.asarray(_scale(a - a.swapaxes(-1, -2)) <= 1e-9 * _scale(a))


def top(a: Array) -> Array:
    return _on_finite(lambda a: np.linalg.eigvalsh(a)[..., -1:, None], a)


_OF_ARRAYS: dict[str, Callable[..., Array]] = {
    "add": lambda *parts: reduce(np.add, parts),
    "scale": np.multiply,
    "matmul": lambda a, b: a * b if a.shape[-1] == 1 else a @ b,
    "group": lambda a: a,
    "pow": lambda x, y: np.where(np.isnan(x + y) | ((x == 0) & (y < 0)), np.nan, x**y),
    "transpose": lambda a: a.swapaxes(-1, -2),
    "trace": lambda a: np.trace(a, axis1=-2, axis2=-1)[..., None, None],
    "diag": lambda x: x * np.eye(x.shape[-2]),
    "det": lambda a: _on_finite(_determinant, a),
    "inverse": lambda a: _on_finite(_inverse, a),
    "rank": lambda a: _on_finite(lambda a: np.linalg.matrix_rank(a, rtol=1e-10)[..., None, None], a),
    "top": top,
    "symmetric": lambda a: np.where(is_symmetric(a), a, np.nan),
    "regular": lambda u, x: np.where(np.abs(u) > 0, x, np.nan),
    "after": lambda y, x: np.where(np.isnan(y).any((-2, -1), keepdims=True), np.nan, x),
    "only": lambda event, x: np.where(event == 0, 0.0, event * x),
    "whole": lambda n, x: np.where(n == np.round(n), x, np.nan),
}


class Evaluator:
    def __init__(self, unroller: Unroller, values: Mapping[Key, Array], env: Env | None = None) -> None:
        self.unroller, self.values, self.env = unroller, values, env or {}
        self._done: dict[Term, Array] = {}

    def having(self, var: Term, value: Array) -> "Evaluator":
        inner = Evaluator(self.unroller, self.values, {**self.env, var.value: value})
        inner._done = {term: array for term, array in self._done.items() if var.value not in term.free}
        return inner

    def __call__(self, term: Term) -> Array:
        if term not in self._done:
            self.unroller.count(term.shape)
            self._done[term] = self._value(term)
        return self._done[term]

    def _count(self, term: Term) -> int | None:
        value = self(term)
        first = value.flat[0]
        return int(first) if np.isfinite(first) and first == int(first) and (value == first).all() else None

    def _value(self, term: Term) -> Array:
        op = term.op
        match op:
            case "num":
                return lifted(float(term.value) if abs(term.value) < 1e308 else np.nan)
            case "pi" | "infinity":
                return lifted(np.pi if op == "pi" else np.inf)
            case "var":
                return self.env[term.value]
            case "name":
                return self._member(term)
        if op in BINDERS:
            return self._binder(term)
        args = list(map(self, term.args))
        if op in _OF_ARRAYS:
            return _OF_ARRAYS[op](*args)
        if op in _FUNCTIONS:
            return _FUNCTIONS[op](
                np.where(args[0] > 0, args[0], np.nan) if PRIMITIVES[op].needs_positive else args[0]
            )
        rows, columns = map(self.unroller.size, term.shape)
        match op:
            case "mul":
                beside = reduce(
                    np.multiply, [a for a, t in zip(args, term.args, strict=True) if t.op != "log"], lifted(1)
                )
                return np.where(beside == 0, 0.0, reduce(np.multiply, args))
            case "when":
                return np.where(args[0] > 0 if term.value else args[0] >= -TINY, args[1], np.nan)
            case "identity" | "ones":
                return (np.eye(rows) if op == "identity" else np.ones((rows, columns)))[None]
            case "unit":
                column = np.arange(1, rows + 1)[:, None] == args[0]
                return np.where(column.any(-2, keepdims=True), column, np.nan)
            case "grid":
                flat = np.concatenate(np.broadcast_arrays(*args), -1)
                return flat.reshape(*flat.shape[:-2], rows, columns)
            case "power" if (count := self._count(term.args[1])) is not None:
                return np.linalg.matrix_power(
                    args[0] if count >= 0 else _on_finite(_inverse, args[0]), abs(count)
                )
        return self._nothing(term)

    def _nothing(self, term: Term) -> Array:
        return np.full((1, *map(self.unroller.size, term.shape)), np.nan)

    def _member(self, term: Term) -> Array:
        counts = [count for index in term.args if (count := self._count(index)) is not None]
        key = term.value, tuple(counts)
        if len(counts) == len(term.args):
            if key in self.values:
                return self.values[key]
            if (body := self.unroller.piece(key)) is not None:
                outer = Evaluator(self.unroller, self.values)
                self.values[key] = outer(body)  # type: ignore[index]
                return self.values[key]
        return self._nothing(term)

    def _binder(self, term: Term) -> Array:
        op, (var, body, *rest) = term.op, term.args
        depth = max([3, *(value.ndim for value in self.env.values())])

        def at(points: Array) -> Array:
            """The body along a new first axis."""
            points = points.reshape(len(points), *[1] * (depth + 1 - points.ndim), *points.shape[1:])
            shapes = [value.shape[:-2] for value in self.env.values()]
            if prod(np.broadcast_shapes(points.shape[:-2], *shapes)) > numerics.MAX_CELLS:
                return np.asarray(self._nothing(body) + 0 * points[..., :1, :1])
            return np.asarray(self.having(var, points)(body) + 0 * points[..., :1, :1])

        if op == "linear":
            rows, columns = map(self.unroller.size, var.shape)
            slopes = at(np.eye(rows * columns).reshape(-1, 1, rows, columns))[..., 0]
            moved: Array = np.moveaxis(slopes, 0, -1)
            shape = (rows, columns) if body.shape == (1, 1) else moved.shape[-2:]
            return np.asarray(moved.reshape(*moved.shape[:-2], *shape))
        ends = list(map(self, rest))
        if op == "integral":
            return numerics.integral(at, ends[0], ends[1], depth)
        if op == "derive":
            return numerics.slope(at, ends[0])
        if op == "limit":
            is_infinite, counts = rest[0] in (INFINITY, -INFINITY), body.op == "whole"
            return numerics.limit(lambda x: self.having(var, x)(body), ends[0], is_infinite, counts)
        if rest[1] is INFINITY:
            return numerics.series(at, ends[0]) if op == "sum" else self._nothing(term)
        low, high = map(self._count, rest)
        if low is None or high is None or high - low > 4 * MAX_TERMS:
            return self._nothing(term)
        fold: Any = {"sum": np.sum, "prod": np.prod}.get(op, np.max)
        if high < low:
            return np.full_like(self._nothing(term), {"sum": 0, "prod": 1}.get(op, np.nan))
        if high - low > 12 and not _is_index(var, body):
            return np.asarray(fold(at(np.arange(low, high + 1.0).reshape(-1, 1, 1, 1)), 0))
        parts = [self.having(var, lifted(k))(body) for k in range(low, high + 1)]
        return np.asarray(fold(np.broadcast_arrays(*parts), 0))


def _is_index(var: Term, term: Term) -> bool:
    counting = (
        term.args[2:]
        if term.op in ("sum", "prod", "greatest")
        else term.args * (term.op in ("name", "power"))
    )
    if var.value not in term.free:
        return False
    return any(var.value in arg.free for arg in counting) or any(_is_index(var, arg) for arg in term.args)
