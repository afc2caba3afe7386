"""The operators of the total logic in floating point, on one value for each of a batch of models."""

from functools import reduce
from typing import Any

import numpy as np

TOLERANCE = 1e-9  # within which numbers are equal
ROUNDING = 1e-14  # a sum this small beside its terms is taken for zero

Values = Any  # a float, or an array with one for each model


def over_entries(op: str, entries: list[tuple[Values, Values, Values]]) -> Values:
    """A binder, over each candidate, where it is a member, and the body's value at it."""
    if op == "sum":
        return total(*[np.where(there, value, 0) for _, there, value in entries])
    if op == "prod":
        return FUNCTIONS["mul"](*[np.where(there, value, 1) for _, there, value in entries])
    if op == "each":
        return _tuple(*[np.where(there, value, 0) for _, there, value in entries])
    best: Values = np.float64(0)
    top: Values = -np.inf
    for x, there, value in entries:
        score = value if op == "argmax" else -value
        better = there & (score > top)
        best, top = np.where(better, x, best), np.where(better, score, top)
    return best


def total(*terms: Values) -> Values:
    """Exactly zero where the terms cancel."""
    value, size = sum(terms, np.float64(0)), sum(map(np.abs, terms), np.float64(0))
    return value * (np.abs(value) > ROUNDING * size)


def _tuple(*parts: Values) -> Values:
    """Some real that no other tuple is likely to stand for."""
    return sum((part * np.log(i + np.pi) for i, part in enumerate(parts)), np.float64(0))


def equal(a: Values, b: Values) -> Values:
    return np.abs(a - b) <= TOLERANCE * (np.abs(a) + np.abs(b))


def divided(a: Values, b: Values) -> Values:
    return np.where(b == 0, 0, a / b)


def log(x: Values) -> Values:
    return np.where((x == 0) | equal(x, 1), 0, np.log(np.abs(x)))


def _power(x: Values, y: Values) -> Values:
    return np.where((x == 0) & (y != 0), 0, np.where(y == np.floor(y), x, np.abs(x)) ** y)


FUNCTIONS: dict[str, Any] = {
    "add": total,
    "mul": lambda *factors: reduce(np.multiply, factors, np.float64(1)),
    "div": divided,
    "pow": _power,
    "log": log,
    "exp": np.exp,
    "abs": np.abs,
    "floor": lambda x: np.floor(x + TOLERANCE),
    "pi": lambda: np.float64(np.pi),
    "tuple": _tuple,
    "eq": equal,
    "le": lambda a, b: (a <= b) | equal(a, b),
    "lt": lambda a, b: (a < b) & ~equal(a, b),
    "nonzero": lambda x: x != 0,
    "holds": lambda x: x != 0,
    "not": lambda x: x == 0,
    "and": lambda *events: reduce(np.logical_and, events, np.True_),
    "or": lambda *events: reduce(np.logical_or, events, np.False_),
    "implies": lambda a, b: (a == 0) | (b != 0),
    "if": np.where,
}
