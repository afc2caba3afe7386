"""Batches of float64, for the search. Close to the exact semantics, and never trusted."""

from collections.abc import Callable, Sequence
from fractions import Fraction
from functools import cache, reduce
from math import isfinite, isnan
from typing import Any

import numpy as np

from proofcheck.models.model import Array
from proofcheck.models.numbers import Constant, Numbers

TIE = 1e-13  # numbers this close, relatively, are taken to be equal but for rounding
NOISE = 2e-15  # a sum this small beside its largest term is taken to have cancelled
RANK_TOLERANCE = 1e-11
SMALL = 8192  # up to this many products, BLAS uses one thread
MAX_ONE_HOT = 64  # up to this many classes, a matrix product adds them up fastest

# A void is a NaN with a mark in its payload, which arithmetic carries along; any other NaN is an error.
_MARK = np.uint64(0xF0D)
_VOID = np.array([0x7FF8000000000000 | _MARK], dtype=np.uint64).view(np.float64)
_CONSTANTS = {"pi": np.pi, "infinity": np.inf, "error": np.nan}


@cache
def _blas() -> Any:
    from threadpoolctl import ThreadpoolController

    return ThreadpoolController().select(user_api="blas")


def _product(a: Array, b: Array) -> Array:
    if a.size * b.shape[-1] <= SMALL:
        return a @ b
    # On a busy machine, BLAS's threads wait for each other far longer than these products take.
    with _blas().limit(limits=1):
        return a @ b


def _is_error(a: Array) -> Array:
    return np.asarray(np.isnan(a) & (a.view(np.uint64) & np.uint64(0xFFF) != _MARK))


def _checksum(a: Array) -> float:
    """The sum of squares, which is numpy's quickest way to notice an undefined or infinite entry."""
    return float(np.vdot(a, a) if a.size <= SMALL else np.einsum("i,i", flat := a.ravel(), flat))


def _has_nan(a: Array) -> bool:
    return isnan(_checksum(a))


def _is_tame(a: Array) -> bool:
    return isfinite(_checksum(a))


def _spread(result: Array, *operands: Array) -> Array:
    """Errors in the operands come first, then their voids."""
    for operand in operands:
        result = np.where(np.isnan(operand), operand, result)
    for operand in operands[:-1]:
        result = np.where(_is_error(operand), np.nan, result)
    return result


def _unary(function: Callable[[Array], Array], a: Array) -> Array:
    result = function(a)
    return _spread(result, a) if _has_nan(result) else result


class Floats:
    cost = 1
    exact = False

    def constant(self, value: int | Fraction | Constant) -> Array:
        if isinstance(value, str):
            return _VOID if value == "void" else np.array([_CONSTANTS[value]])
        try:
            return np.array([float(value)])
        except OverflowError:
            return np.array([np.inf if value > 0 else -np.inf])

    def cast(self, array: Array) -> Array:
        return array.astype(np.float64, copy=False)

    masses = cast

    def undefined(self, array: Array) -> Array | None:
        return np.isnan(array) if _has_nan(array) else None

    def at_most(self, a: Array, b: Array) -> Array:
        return a <= (np.maximum(b * (1 + TIE), b * (1 - TIE)) if b.size > 1 or b.item() else b)

    def add(self, terms: Sequence[Array]) -> Array:
        result = reduce(np.add, terms)
        scale = reduce(np.maximum, map(np.abs, terms[1:] or terms))
        result = result * (np.abs(result) >= NOISE * scale)
        return _spread(result, *terms) if _has_nan(result) else result

    def mul(self, factors: Sequence[Array]) -> Array:
        result = reduce(np.multiply, factors)
        if not _has_nan(result):
            return result
        zero = reduce(np.logical_or, [factor == 0 for factor in factors])
        error = reduce(np.logical_or, map(_is_error, factors))
        return np.where(error, np.nan, np.where(zero, 0.0, np.where(np.isnan(result), _VOID, result)))

    def div(self, a: Array, b: Array) -> Array:
        result = a / b
        return result if _is_tame(result) else np.where(b == 0, np.nan, _spread(result, a, b))

    def pow(self, a: Array, b: Array) -> Array:
        result: Array = a ** b.item() if b.size == 1 and b.ndim <= a.ndim else a**b
        if _is_tame(result) and _is_tame(b) and not _has_nan(a):
            return result
        return _spread(np.where(((a == 0) & (b < 0)) | np.isinf(b), np.nan, result), a, b)

    def log(self, a: Array) -> Array:
        return np.where(a > 0, np.log(a), _VOID)

    def exp(self, a: Array) -> Array:
        return _unary(np.exp, a)

    def abs(self, a: Array) -> Array:
        return np.asarray(np.abs(a))

    def floor(self, a: Array) -> Array:
        return _unary(np.floor, np.maximum(a * (1 + TIE), a * (1 - TIE)))

    def positive(self, masses: Array) -> Array:
        return masses > 0

    def entropy(self, masses: Array) -> Array:
        logs = np.maximum(masses, np.finfo(np.float64).tiny)
        return np.asarray(0.0 - np.einsum("ib,ib->b", masses, np.log(logs, out=logs)))

    def average(self, masses: Array, values: Array, axes: tuple[int, ...]) -> Array:
        if not _is_tame(values):
            return np.asarray(np.where(masses > 0, masses * values, 0.0).sum(axes))
        if masses.ndim == 2 and axes == (0,) and values.shape == (len(masses), 1):
            return _product(values[:, 0], masses)
        every = list(range(masses.ndim))
        return np.asarray(
            np.einsum(masses, every, values, every, [axis for axis in every if axis not in axes])
        )

    def gather(self, values: Array, codes: Array, count: int) -> Array:
        if codes.shape[1] == 1 and count <= MAX_ONE_HOT:
            result = _product(np.equal.outer(np.arange(count), codes[:, 0]).astype(np.float64), values)
            if not _has_nan(result):
                return result
        batch = max(values.shape[1], codes.shape[1])
        bins = codes * np.intp(batch) + np.arange(batch)
        weights = np.broadcast_to(values, bins.shape)
        return np.bincount(bins.ravel(), weights.ravel(), count * batch).reshape(count, batch)

    def classes(self, values: Array) -> Array:
        order = np.argsort(values, axis=0)
        ordered = np.take_along_axis(values, order, axis=0)
        codes = np.zeros_like(order)
        np.put_along_axis(
            codes, order[1:], np.cumsum(~self.at_most(ordered[1:], ordered[:-1]), axis=0), axis=0
        )
        return codes

    def rank(self, matrices: Array) -> Array:
        finite = np.isfinite(matrices).all((0, 1))
        stacked = np.moveaxis(np.where(finite, matrices, 0.0), (0, 1), (-2, -1))
        return np.where(finite, np.linalg.matrix_rank(stacked, rtol=RANK_TOLERANCE), np.nan)


FLOATS: Numbers = Floats()
