"""Arrays of exact values, for the kernel."""

from collections.abc import Callable, Sequence
from fractions import Fraction
from typing import Any

import numpy as np
from flint import fmpq

from proofcheck.models import extended, reals
from proofcheck.models.extended import ERROR, INFINITY, VOID, ZERO, Scalar
from proofcheck.models.model import Array
from proofcheck.models.numbers import Constant, Numbers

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
        extended.refuse_bounds(array.flat, "a draw's masses")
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
        columns = [reals.entropy(column) for column in masses.T]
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
        return np.array([extended.ranks(column.tolist()) for column in values.T], dtype=np.intp).T

    def rank(self, matrices: Array) -> Array:
        ranks = np.empty(matrices.shape[2:], dtype=object)
        for place in np.ndindex(ranks.shape):
            ranks[place] = extended.rank(matrices[:, :, *place].tolist())
        return ranks


EXACT: Numbers = ExactNumbers()
