"""The values of core terms, which are exact numbers and tuples of them, and the operators on those.

An event is the number 0 or 1. An undefined operand makes the result undefined, so `1/0 <= 1` is neither.
"""

from collections.abc import Callable
from fractions import Fraction
from functools import reduce
from typing import Any

from flint import fmpq

from proofcheck.models import extended, reals
from proofcheck.models.extended import ERROR, ONE, ZERO, add, at_most, div, mul
from proofcheck.source import LimitError

Value = Any  # an exact number, an infinity, an undefined value, or a tuple of values
Members = list[tuple[Any, Value]]  # of a set, each beside 1, or beside the undefined event that it is one


def labels_of(values: list[Value]) -> list[tuple[int, ...]]:
    """Labels that are equal just where the values are, and in the same order."""
    rows = list(map(flattened, values))
    if len(set(map(len, rows))) > 1:
        raise LimitError("a tuple's length varies with the outcome")
    columns = [extended.ranks(column) for column in zip(*rows, strict=True)]
    return list(zip(*columns, strict=True)) if columns else [()] * len(values)


def as_value(index: Any) -> Value:
    if isinstance(index, int | Fraction):
        return fmpq(index.numerator, index.denominator)
    return tuple(map(as_value, index)) if isinstance(index, tuple | list) else index


def as_index(value: Value) -> Any:
    """With Python's rationals for FLINT's, as in the keys of a model."""
    if isinstance(value, fmpq):
        return int(value) if value.q == 1 else Fraction(int(value.p), int(value.q))
    return tuple(map(as_index, value)) if isinstance(value, tuple) else value


def flattened(value: Value) -> list[Value]:
    return [x for part in value for x in flattened(part)] if isinstance(value, tuple) else [value]


def flaw_of(*values: Value) -> extended.Special | None:
    return extended.undefined(flattened(values))


def indicator(happens: bool) -> fmpq:
    return ONE if happens else ZERO


def is_whole(x: Value) -> bool:
    return isinstance(x, reals.Exact) and not reals.sign(x - reals.floor(x))


def is_equal(a: Value, b: Value) -> bool:
    """Tuples that are bracketed differently, such as (X[1..2], Y) and (a, b, c), compare as lists."""
    if not isinstance(a, tuple) and not isinstance(b, tuple):
        return extended.equal(a, b)
    nestings = [isinstance(x, tuple) and [isinstance(part, tuple) for part in x] for x in (a, b)]
    if nestings[0] != nestings[1]:
        a, b = flattened(a), flattened(b)
    return len(a) == len(b) and all(map(is_equal, a, b))


def relate(relation: str, a: Value, b: Value) -> Value:
    if flaw := flaw_of(a, b):
        return flaw
    if relation in ("=", "!="):
        return indicator(is_equal(a, b) == (relation == "="))
    low, high = (a, b) if relation[0] == "<" else (b, a)
    return indicator(at_most(low, high) if "=" in relation else not at_most(high, low))


def among(members: Members, x: Value) -> Value:
    if flaw := flaw_of(x):
        return flaw
    if (as_index(x), ONE) in members:
        return ONE
    hits = [present for member, present in members if relate("=", x, as_value(member)) != ZERO]
    return flaw_of(*hits) or indicator(bool(hits))


def best(entries: list[tuple[Any, Value]], least: bool) -> Value:
    """The label of the first entry whose score is least, or greatest."""
    if (flaw := flaw_of(*(score for _, score in entries))) or not entries:
        return flaw or ERROR
    beats = "<" if least else ">"
    return reduce(lambda best, other: other if relate(beats, other[1], best[1]) else best, entries)[0]


# The operators that need no more than the values of their arguments.
OPERATORS: dict[str, Callable[..., Value]] = {
    "pi": lambda: reals.PI,
    "infinity": lambda: extended.INFINITY,
    "add": add,
    "mul": mul,
    "div": div,
    "pow": extended.power,
    "log": extended.log,
    "exp": extended.exp,
    "abs": extended.absolute,
    "floor": extended.floor,
    "eq": lambda a, b: relate("=", a, b),
    "le": lambda a, b: relate("<=", a, b),
    "lt": lambda a, b: relate("<", a, b),
    "not": lambda event: relate("=", event, ZERO),
    "and": lambda *events: flaw_of(*events) or indicator(all(events)),
    "or": lambda *events: flaw_of(*events) or indicator(any(events)),
    "tuple": lambda *parts: parts,
    "rank": lambda rows: flaw_of(rows) or extended.rank(rows),
}
