"""Arrays of exact values, for the kernel."""

from collections.abc import Callable, Iterable, Sequence
from fractions import Fraction
from itertools import chain
from typing import Any

import numpy as np
from flint import fmpq

from proofcheck.models import extended, reals
from proofcheck.models.extended import ERROR, INFINITY, VOID, ZERO, Between, Scalar, Special
from proofcheck.models.model import Array
from proofcheck.models.numbers import Constant, Numbers
from proofcheck.models.reals import Exact, Undecided

_CONSTANTS = {"pi": reals.PI, "infinity": INFINITY, "void": VOID, "error": ERROR}


def _each(function: Callable[..., Any], *arrays: Array) -> Array:
    """`function`, entry by entry. Unlike a ufunc, it takes any number of arrays."""
    if any(array.shape != arrays[0].shape for array in arrays):
        arrays = np.broadcast_arrays(*arrays)
    results = map(function, *(array.ravel().tolist() for array in arrays))
    return np.fromiter(results, dtype=object, count=arrays[0].size).reshape(arrays[0].shape)


class ExactNumbers:
    cost = 100
    exact = True

    def constant(self, value: int | Fraction | Constant) -> Array:
        number = _CONSTANTS[value] if isinstance(value, str) else fmpq(value.numerator, value.denominator)
        return np.array([number], dtype=object)

    def cast(self, array: Array) -> Array:
        return array if array.dtype == object else _each(fmpq, array.astype(np.int64, casting="safe"))

    def masses(self, array: Array) -> Array:
        _refuse_bounds(array.flat, "a draw's masses")
        return self.cast(array)

    def undefined(self, array: Array) -> Array | None:
        if any(map(extended.is_undefined, array.flat)):
            return _each(extended.is_undefined, array).astype(bool)
        return None

    def at_most(self, a: Array, b: Array) -> Array:
        return _each(extended.at_most, a, b).astype(bool)

    def add(self, terms: Sequence[Array]) -> Array:
        return _each(extended.add, *terms)

    def mul(self, factors: Sequence[Array]) -> Array:
        return _each(extended.mul, *factors)

    def div(self, a: Array, b: Array) -> Array:
        return _each(extended.div, a, b)

    def pow(self, a: Array, b: Array) -> Array:
        return _each(extended.power, a, b)

    def log(self, a: Array) -> Array:
        return _each(extended.log, a)

    def exp(self, a: Array) -> Array:
        return _each(extended.exp, a)

    def abs(self, a: Array) -> Array:
        return _each(extended.absolute, a)

    def floor(self, a: Array) -> Array:
        return _each(extended.floor, a)

    def positive(self, masses: Array) -> Array:
        return _each(reals.sign, masses).astype(bool)

    def entropy(self, masses: Array) -> Array:
        columns = [reals.total(-p * reals.log(p) for p in column if reals.sign(p)) for column in masses.T]
        return np.array(columns, dtype=object)

    def average(self, masses: Array, values: Array, axes: tuple[int, ...]) -> Array:
        terms = _each(lambda p, x: extended.mul(p, x) if reals.sign(p) else ZERO, masses, values)
        kept = [size for axis, size in enumerate(terms.shape) if axis not in axes]
        return self.add(list(np.moveaxis(terms, axes, range(len(axes))).reshape(-1, *kept)))

    def gather(self, values: Array, codes: Array, count: int) -> Array:
        values, codes = np.broadcast_arrays(values, codes)
        groups: dict[tuple[int, int], list[Scalar]] = {}
        for (cell, column), value in np.ndenumerate(values):
            groups.setdefault((int(codes[cell, column]), column), []).append(value)
        sums = np.full((count, values.shape[1]), ZERO, dtype=object)
        for place, group in groups.items():
            sums[place] = extended.add(*group)
        return sums

    def classes(self, values: Array) -> Array:
        return np.array([_classes(column) for column in values.T], dtype=np.intp).T

    def rank(self, matrices: Array) -> Array:
        ranks = np.empty(matrices.shape[2:], dtype=object)
        for place in np.ndindex(ranks.shape):
            ranks[place] = _rank(matrices[:, :, *place].tolist())
        return ranks


def _refuse_bounds(values: Iterable[Scalar], what: str) -> None:
    if any(isinstance(value, Between) for value in values):
        raise Undecided(f"{what} are only known within bounds")


def _classes(values: Array) -> list[int]:
    _refuse_bounds(values, "a variable's values")
    # Rationals that look different are; other numbers must be shown to differ.
    plain = not any(isinstance(value, reals.Real) for value in values)
    codes: dict[Scalar, int] = {}
    distinct: list[Scalar] = []
    for value in values:
        if value not in codes:
            equal = (x for x in distinct if extended.at_most(x, value) and extended.at_most(value, x))
            twin = None if plain else next(equal, None)
            codes[value] = len(distinct) if twin is None else codes[twin]
            distinct += [value] * (twin is None)
    return [codes[value] for value in values]


def _rank(rows: list[list[Exact]]) -> Scalar:
    """By elimination without division, so that entries stay sums of roots."""
    _refuse_bounds(chain(*rows), "a matrix's entries")
    if any(isinstance(entry, Special) for row in rows for entry in row):
        return ERROR
    rank = 0
    while rows:
        top, *rows = rows
        pivot = next((column for column, entry in enumerate(top) if reals.sign(entry)), None)
        if pivot is not None:
            rank += 1
            rows = [[x * top[pivot] - y * row[pivot] for x, y in zip(row, top, strict=True)] for row in rows]
    return fmpq(rank)


EXACT: Numbers = ExactNumbers()
