"""Values that vary over a batch and over some sources of randomness, and pointwise operations on them."""

from collections.abc import Callable, Iterator, Sequence
from fractions import Fraction
from functools import reduce
from math import prod
from typing import Any, Literal

import numpy as np

from proofcheck.models.model import Array
from proofcheck.models.numbers import Constant, Numbers
from proofcheck.source import LimitError

MAX_TABLE = 1 << 23  # entries of one table: 64 MB of floats, so that a few at once stay well under 1 GB
MAX_EXACT_TABLE = 1 << 18
MAX_WORK = 2 * 10**9  # of one evaluation, in float entries: some seconds
CALL_COST = 1500  # numpy's overhead on one operation, in the same unit
MAX_STATIC_BITS = 1 << 16  # larger constants are left to the number type

Axes = tuple[int, ...]


class Table:
    """`data` has one dimension for each of the ascending `axes`, then the batch. Compared by identity."""

    __slots__ = ("axes", "data")

    def __init__(self, axes: Axes, data: Array) -> None:
        self.axes, self.data = axes, data

    @property
    def integral(self) -> bool:
        """Integers and booleans are never undefined, and compare without a number type."""
        return self.data.dtype.kind in "biu"

    def over(self, axes: Axes) -> Array:
        """The data, shaped to broadcast over more axes."""
        if axes == self.axes:
            return self.data
        sizes = dict(zip(self.axes, self.data.shape, strict=False))
        return self.data.reshape(*[sizes.get(axis, 1) for axis in axes], self.data.shape[-1])


# What is the same in every model and outcome stays a Python number, and can be used as an index.
Scalar = int | Fraction | Table
Value = Scalar | tuple[Any, ...]


def scalars(value: Value) -> Iterator[Scalar]:
    if isinstance(value, tuple):
        for part in value:
            yield from scalars(part)
    else:
        yield value


def axes_of(*values: Value) -> Axes:
    return tuple(sorted({axis for part in scalars(values) if isinstance(part, Table) for axis in part.axes}))


class Algebra:
    """Operations on values, which count their work and refuse tables that are too large."""

    def __init__(self, numbers: Numbers, limit: float = MAX_WORK) -> None:
        self.numbers, self.limit = numbers, limit
        self.work = 0
        self.sizes: list[int] = []  # of each axis
        self.error, self.void = self.constant("error"), self.constant("void")

    def spend(self, entries: int, operations: int = 1) -> None:
        largest = MAX_EXACT_TABLE if self.numbers.exact else MAX_TABLE
        if entries > largest:
            raise LimitError(f"a table would have more than {largest:,} entries")
        self.work += operations * (CALL_COST + entries * self.numbers.cost)
        if self.work > self.limit:
            raise LimitError(f"one model would take more than {self.limit:,.0f} operations")

    def cells(self, axes: Axes) -> int:
        return prod([self.sizes[axis] for axis in axes])

    def constant(self, value: int | Fraction | Constant) -> Table:
        return Table((), self.numbers.constant(value))

    def table(self, value: Scalar) -> Table:
        if isinstance(value, Table):
            return value
        if value.denominator == 1 and value.numerator.bit_length() < 32:
            return Table((), np.array([int(value)]))
        return self.constant(value)

    def cast(self, value: Scalar) -> Table:
        table = self.table(value)
        return Table(table.axes, self.numbers.cast(table.data))

    def align(self, values: Sequence[Scalar], *, cast: bool = True) -> tuple[Axes, list[Array]]:
        """Arrays that broadcast together. Without `cast`, they stay integral if they all are."""
        tables = [self.table(value) for value in values]
        axes = tables[0].axes
        if any(table.axes != axes for table in tables):
            axes = axes_of(*tables)
        self.spend(self.cells(axes) * max([table.data.shape[-1] for table in tables]), len(tables))
        if cast or not all(table.integral for table in tables):
            return axes, [self.numbers.cast(table.over(axes)) for table in tables]
        return axes, [table.over(axes) for table in tables]

    def flat(self, table: Table, axes: Axes) -> Array:
        """Of shape (cells, batch)."""
        batch = table.data.shape[-1]
        if table.axes == axes:
            return table.data.reshape(-1, batch)
        self.spend(self.cells(axes) * batch)
        return np.broadcast_to(table.over(axes), (*[self.sizes[a] for a in axes], batch)).reshape(-1, batch)

    def unflat(self, axes: Axes, data: Array) -> Table:
        return Table(axes, data.reshape(*[self.sizes[axis] for axis in axes], data.shape[-1]))

    def stack(self, values: Sequence[Scalar]) -> tuple[Axes, Array]:
        """The values along a new first dimension."""
        axes, arrays = self.align(values, cast=False)
        self.spend(len(arrays) * self.cells(axes) * max(array.shape[-1] for array in arrays))
        return axes, np.stack(np.broadcast_arrays(*arrays))

    def apply(self, op: Literal["div", "pow", "log", "exp", "abs", "floor"], *args: Scalar) -> Scalar:
        if not any(isinstance(arg, Table) for arg in args) and (known := _static(op, *args)) is not None:
            return known
        axes, arrays = self.align(args)
        return Table(axes, getattr(self.numbers, op)(*arrays))

    def add(self, terms: Sequence[Scalar]) -> Scalar:
        return self._fold(terms, sum, 0, self.numbers.add)

    def mul(self, factors: Sequence[Scalar]) -> Scalar:
        return self._fold(factors, prod, 1, self.numbers.mul)

    def _fold(
        self, values: Sequence[Scalar], static: Callable[..., Any], unit: int, fold: Callable[..., Array]
    ) -> Scalar:
        tables: list[Scalar] = [value for value in values if isinstance(value, Table)]
        known: Scalar = static([value for value in values if not isinstance(value, Table)])
        if known != unit or not tables:
            tables.append(known)
        if len(tables) == 1:
            return tables[0]
        axes, arrays = self.align(tables)
        return Table(axes, fold(arrays))

    def undefined(self, value: Scalar) -> Table | None:
        if not isinstance(value, Table) or value.integral:
            return None
        where = self.numbers.undefined(value.data)
        return None if where is None else Table(value.axes, where)

    def flaws(self, *values: Value) -> Scalar:
        """Zero where all these values are defined, and elsewhere as undefined as they are."""
        flawed = [(where, part) for part in scalars(values) if (where := self.undefined(part))]
        return self.add([self._where(where, part, 0) for where, part in flawed])

    def strict(self, result: Scalar, *operands: Value) -> Scalar:
        """`result`, but undefined where an operand is."""
        return self.add([result, self.flaws(*operands)])

    def at_most(self, a: Scalar, b: Scalar) -> Scalar:
        return self.strict(self._compare(a, b, equal=False), a, b)

    def less(self, a: Scalar, b: Scalar) -> Scalar:
        return self.negate(self.at_most(b, a))

    def equal(self, a: Value, b: Value) -> Scalar:
        left, right = list(scalars(a)), list(scalars(b))
        if len(left) != len(right):
            return self.strict(0, a, b)
        return self.strict(
            self.both([self._compare(*p, equal=True) for p in zip(left, right, strict=True)]), a, b
        )

    def _compare(self, a: Scalar, b: Scalar, *, equal: bool) -> Scalar:
        if not isinstance(a, Table) and not isinstance(b, Table):
            return int(a == b if equal else a <= b)
        axes, (x, y) = self.align((a, b), cast=False)
        if x.dtype.kind in "biu":
            return Table(axes, x == y if equal else x <= y)
        below = self.numbers.at_most(x, y)
        return Table(axes, below & self.numbers.at_most(y, x) if equal else below)

    def negate(self, event: Scalar) -> Scalar:
        if not isinstance(event, Table):
            return int(not event)
        return Table(event.axes, event.data == 0) if event.integral else self.equal(event, 0)

    def both(self, events: Sequence[Scalar]) -> Scalar:
        tables = [event for event in events if isinstance(event, Table)]
        if any(not isinstance(event, Table) and not event for event in events):
            return self.strict(0, *tables)
        if len(tables) < 2:
            return tables[0] if tables else 1
        axes, arrays = self.align([self.certain(table) for table in tables], cast=False)
        return self.strict(Table(axes, reduce(np.logical_and, arrays)), *tables)

    def either(self, events: Sequence[Scalar]) -> Scalar:
        return self.negate(self.both([self.negate(event) for event in events]))

    def certain(self, event: Scalar) -> Table:
        """Booleans: where an event is defined and happens."""
        event = self.table(event)
        if event.integral:
            return Table(event.axes, event.data.astype(bool, copy=False))
        return Table(event.axes, event.data == self.numbers.constant(1))

    def choose(self, event: Scalar, then: Scalar, otherwise: Scalar) -> Scalar:
        if not isinstance(event, Table):
            return then if event else otherwise
        chosen = self._where(self.certain(event), then, otherwise)
        where = self.undefined(event)
        return self._where(where, event, chosen) if where else chosen

    def _where(self, where: Table, then: Scalar, otherwise: Scalar) -> Scalar:
        # A table that is no larger than it must be keeps the later ones small.
        if where.data.all() or not where.data.any():
            return then if where.data.flat[0] else otherwise
        own, arrays = self.align((then, otherwise), cast=False)
        axes = axes_of(where, Table(own, arrays[0]))
        self.spend(self.cells(axes) * max(array.shape[-1] for array in (where.data, *arrays)))
        return Table(axes, np.where(where.over(axes), *(Table(own, array).over(axes) for array in arrays)))

    def select(self, branches: Sequence[tuple[Scalar, Value]]) -> Value:
        """The value of the first branch whose event happens; an error where none does."""
        lengths = {len(value) for _, value in branches if isinstance(value, tuple)}
        if len(lengths) > 1:
            raise LimitError("a tuple's length varies with the outcome")
        if lengths:
            return tuple(
                self.select([(e, value[i] if isinstance(value, tuple) else value) for e, value in branches])
                for i in range(lengths.pop())
            )
        result: Any = self.error
        # Where the events cover everything, starting from the last keeps integers integral.
        if branches and self.certain(self.either([event for event, _ in branches])).data.all():
            *branches, (_, result) = branches
        for event, value in reversed(branches):
            result = self.choose(event, value, result)  # type: ignore[arg-type]
        return result  # type: ignore[no-any-return]


def _static(op: str, a: Any, b: Any = None) -> int | Fraction | None:
    """The result on constants, where it is a rational of modest size."""
    if op in ("abs", "floor"):
        return abs(a) if op == "abs" else a // 1  # type: ignore[no-any-return]
    if op == "div" and b:
        result = Fraction(a, b)
    elif op == "pow" and b.denominator == 1 and (a or b >= 0):
        if (a.numerator.bit_length() + a.denominator.bit_length()) * abs(b) > MAX_STATIC_BITS:
            return None
        result = Fraction(a) ** int(b)
    else:
        return None
    return result.numerator if result.denominator == 1 else result
