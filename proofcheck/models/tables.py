"""Values that vary over a batch and over some sources of randomness, and pointwise operations on them."""

from collections.abc import Callable, Mapping, Sequence
from fractions import Fraction
from functools import reduce
from math import prod
from operator import add, mul
from typing import Any, Literal

import numpy as np

from proofcheck.models.model import Array
from proofcheck.models.numbers import Constant, Numbers
from proofcheck.source import LimitError

MAX_TABLE = 1 << 23  # entries of one table: 64 MB of floats, so that a few at once stay well under 1 GB
MAX_EXACT_TABLE = 1 << 18
MAX_WORK = 2 * 10**9  # of one evaluation, in float entries: some seconds
CALL_COST = 3000  # the overhead of one operation on tables, in the same unit
MAX_STATIC_BITS = 256  # larger constants are left to the number type, which counts its work

Axes = tuple[int, ...]


class Table:
    """`data` has one dimension for each of the ascending `axes`, then the batch. Compared by identity."""

    __slots__ = ("axes", "data", "defined", "integral")

    def __init__(self, axes: Axes, data: Array) -> None:
        self.axes, self.data = axes, data
        # Integers and booleans are never undefined, and compare without a number type.
        self.integral = self.defined = data.dtype.kind in "biu"

    def over(self, axes: Axes) -> Array:
        """The data, shaped to broadcast over more axes."""
        if axes == self.axes:
            return self.data
        shape = [self.data.shape[self.axes.index(axis)] if axis in self.axes else 1 for axis in axes]
        return self.data.reshape(*shape, -1)


# What is the same in every model and outcome stays a Python number, and can be used as an index.
Scalar = int | Fraction | Table
Value = Scalar | tuple[Any, ...]


def scalars(value: Value) -> list[Scalar]:
    if not isinstance(value, tuple):
        return [value]
    found: list[Scalar] = []
    for part in value:
        found += scalars(part) if isinstance(part, tuple) else (part,)
    return found


def axes_of(*values: Value) -> Axes:
    axes: Axes = ()
    for value in values:
        own = value.axes if isinstance(value, Table) else axes_of(*value) if isinstance(value, tuple) else ()
        if own and own != axes:
            axes = tuple(sorted({*axes, *own})) if axes else own
    return axes


def entry(value: Value, outcome: Mapping[int, int]) -> Any:
    """A value in a single model, at a position along each of its axes."""
    if isinstance(value, tuple):
        return tuple(entry(part, outcome) for part in value)
    return value.data[*(outcome[axis] for axis in value.axes)].item() if isinstance(value, Table) else value


class Algebra:
    """Operations on values, which count their work and refuse tables that are too large."""

    def __init__(self, numbers: Numbers, limit: float = MAX_WORK) -> None:
        self.numbers, self.limit = numbers, limit
        self.work = 0
        self.entries = 0  # the part of the work that grows with the batch
        self.sizes: list[int] = []  # of each axis
        self._largest = MAX_EXACT_TABLE if numbers.exact else MAX_TABLE
        self._constants: dict[int | Fraction | Constant, Table] = {}
        self.error, self.void = self.constant("error"), self.constant("void")

    def spend(self, entries: int, operations: int = 1) -> None:
        if entries > self._largest:
            raise LimitError(f"a table would have more than {self._largest:,} entries")
        entries *= operations * self.numbers.cost
        self.entries += entries
        self.work += CALL_COST + entries
        if self.work > self.limit:
            raise LimitError(f"one model would take more than {self.limit:,.0f} operations")

    def cells(self, axes: Axes) -> int:
        return prod([self.sizes[axis] for axis in axes]) if axes else 1

    def constant(self, value: int | Fraction | Constant) -> Table:
        if value not in self._constants:
            self._constants[value] = Table((), self.numbers.constant(value))
        return self._constants[value]

    def table(self, value: Scalar) -> Table:
        """Integral if it can be."""
        if isinstance(value, Table):
            return value
        return Table((), np.array([int(value)])) if _is_integral(value) else self.constant(value)

    def cast(self, value: Scalar) -> Table:
        """In the number type."""
        if not isinstance(value, Table):
            return self.constant(value)
        return Table(value.axes, self.numbers.cast(value.data)) if value.integral else value

    def align(self, values: Sequence[Scalar], *, cast: bool = True) -> tuple[Axes, list[Array]]:
        """Arrays that broadcast together. Without `cast`, they stay integral if they all are."""
        convert = self.cast if cast or not all(map(_is_integral, values)) else self.table
        tables = [convert(value) for value in values]
        axes = axes_of(*tables)
        self.spend(self.cells(axes) * max([table.data.shape[-1] for table in tables]), len(tables))
        return axes, [table.over(axes) for table in tables]

    def flat(self, table: Table, axes: Axes) -> Array:
        """Of shape (cells, batch)."""
        batch = table.data.shape[-1]
        if table.axes == axes:
            return table.data.reshape(-1, batch)
        self.spend(self.cells(axes) * batch)
        data = np.empty((*[self.sizes[axis] for axis in axes], batch), table.data.dtype)
        data[...] = table.over(axes)
        return data.reshape(-1, batch)

    def unflat(self, axes: Axes, data: Array) -> Table:
        return Table(axes, data.reshape(*[self.sizes[axis] for axis in axes], data.shape[-1]))

    def stack(self, values: Sequence[Scalar]) -> tuple[Axes, Array]:
        """The values along a new first dimension."""
        axes, arrays = self.align(values, cast=False)
        shape = (len(arrays), *[self.sizes[axis] for axis in axes], max([a.shape[-1] for a in arrays]))
        self.spend(prod(shape))
        stacked = np.empty(shape, np.result_type(*{array.dtype for array in arrays}))
        for position, array in enumerate(arrays):
            stacked[position] = array
        return axes, stacked

    def apply(self, op: Literal["div", "pow", "log", "exp", "abs", "floor"], *args: Scalar) -> Scalar:
        if Table not in map(type, args) and (known := _static(op, *args)) is not None:
            return known
        axes, arrays = self.align(args)
        return Table(axes, getattr(self.numbers, op)(*arrays))

    def add(self, terms: Sequence[Scalar]) -> Scalar:
        return self._fold(terms, add, 0, self.numbers.add)

    def mul(self, factors: Sequence[Scalar]) -> Scalar:
        return self._fold(factors, mul, 1, self.numbers.mul)

    def _fold(
        self, values: Sequence[Scalar], static: Callable[..., Any], unit: int, fold: Callable[..., Array]
    ) -> Scalar:
        known: int | Fraction = unit
        tables: list[Scalar] = []
        for value in values:
            if isinstance(value, Table) or _bits(known) > MAX_STATIC_BITS:
                tables.append(value)
            else:
                known = static(known, value)
        if known != unit or not tables:
            tables.append(known)
        if len(tables) == 1:
            return tables[0]
        axes, arrays = self.align(tables)
        return Table(axes, fold(arrays))

    def undefined(self, value: Scalar) -> Table | None:
        """Where a value is undefined, if it is anywhere."""
        if not isinstance(value, Table) or value.defined:
            return None
        where = self.numbers.undefined(value.data)
        value.defined = where is None
        return None if where is None else Table(value.axes, where)

    def patched(self, table: Table) -> Table:
        """With zero where it is undefined."""
        where = self.undefined(table)
        return Table(table.axes, np.where(where.data, self.constant(0).data, table.data)) if where else table

    def flaws(self, *values: Value) -> Scalar:
        """Zero where all these values are defined, and elsewhere as undefined as they are."""
        flawed = [self._where(where, part, 0) for part in scalars(values) if (where := self.undefined(part))]
        return self.add(flawed) if flawed else 0

    def strict(self, result: Scalar, *operands: Value) -> Scalar:
        """`result`, but undefined where an operand is."""
        flaws = self.flaws(*operands)
        return self.add([result, flaws]) if flaws else result

    def at_most(self, a: Scalar, b: Scalar) -> Scalar:
        return self.strict(self._compare(a, b, equal=False), a, b)

    def less(self, a: Scalar, b: Scalar) -> Scalar:
        return self.strict(self.negate(self._compare(b, a, equal=False)), a, b)

    def equal(self, a: Value, b: Value) -> Scalar:
        if not isinstance(a, tuple) and not isinstance(b, tuple):
            return self.strict(self._compare(a, b, equal=True), a, b)
        if isinstance(a, tuple) and isinstance(b, tuple) and _nesting(a) == _nesting(b):
            return self.both([self.equal(x, y) for x, y in zip(a, b, strict=True)])
        # Tuples that are bracketed differently, such as (X[1..2], Y) and (a, b, c), compare as lists.
        left, right = scalars(a), scalars(b)
        if len(left) != len(right):
            return self.strict(0, a, b)
        events = [self._compare(x, y, equal=True) for x, y in zip(left, right, strict=True)]
        return self.strict(self.both(events), a, b)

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
        return Table(event.axes, np.logical_not(event.data)) if event.integral else self.equal(event, 0)

    def both(self, events: Sequence[Scalar]) -> Scalar:
        tables = [event for event in events if isinstance(event, Table)]
        if not all(events):
            return self.strict(0, *tables)
        if len(tables) < 2:
            return tables[0] if tables else 1
        axes, arrays = self.align([self.certain(table) for table in tables], cast=False)
        return self.strict(Table(axes, reduce(np.logical_and, arrays)), *tables)

    def either(self, events: Sequence[Scalar]) -> Scalar:
        return self.negate(self.both([self.negate(event) for event in events]))

    def certain(self, event: Scalar) -> Table:
        """Booleans: where an event is defined and happens."""
        if not isinstance(event, Table):
            return Table((), np.array([bool(event)]))
        if event.data.dtype == bool:
            return event
        return Table(event.axes, event.data == (1 if event.integral else self.constant(1).data))

    def settled(self, event: Scalar) -> Scalar:
        """As a plain 0 or 1, if it is the same throughout."""
        return self.choose(event, 1, 0)

    def choose(self, event: Scalar, then: Scalar, otherwise: Scalar) -> Scalar:
        if not isinstance(event, Table):
            return then if event else otherwise
        chosen = self._where(self.certain(event), then, otherwise)
        where = self.undefined(event)
        return self._where(where, event, chosen) if where else chosen

    def _where(self, where: Table, then: Scalar, otherwise: Scalar) -> Scalar:
        # A table that is no larger than it must be keeps the later ones small.
        count = np.count_nonzero(where.data)
        if count in (0, where.data.size):
            return then if count else otherwise
        convert = self.table if _is_integral(then) and _is_integral(otherwise) else self.cast
        tables = where, convert(then), convert(otherwise)
        axes = axes_of(*tables)
        self.spend(self.cells(axes) * max([table.data.shape[-1] for table in tables]), 3)
        return Table(axes, np.where(*[table.over(axes) for table in tables]))

    def lookup(self, index: Table, branches: Sequence[Scalar]) -> Table:
        """`branches[index]`, for an integral index whose values all have a branch."""
        own, stacked = self.stack(branches)
        axes = axes_of(index, *branches)
        self.spend(self.cells(axes) * max(index.data.shape[-1], stacked.shape[-1]))
        positions = index.over(axes).astype(np.intp, copy=False)
        cells = [
            np.arange(self.sizes[axis]).reshape(-1, *[1] * (len(axes) - axes.index(axis))) for axis in own
        ]
        if positions.shape[-1] == 1:
            return Table(axes, stacked[positions[..., 0], *[cell[..., 0] for cell in cells]])
        return Table(axes, stacked[positions, *cells, np.arange(stacked.shape[-1])])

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


def _nesting(parts: tuple[Any, ...]) -> list[bool]:
    return [isinstance(part, tuple) for part in parts]


def _is_integral(value: Scalar) -> bool:
    return value.integral if isinstance(value, Table) else value.denominator == 1 and _bits(value) < 32


def _bits(value: int | Fraction) -> int:
    return value.numerator.bit_length() + value.denominator.bit_length()


def _static(op: str, a: Any, b: Any = None) -> int | Fraction | None:
    """The result on constants, where it is a rational of modest size."""
    if op in ("abs", "floor"):
        result = Fraction(abs(a) if op == "abs" else a // 1)
    elif op == "div" and b:
        result = Fraction(a, b)
    elif op == "pow" and b.denominator == 1 and (a or b >= 0) and _bits(a) * abs(b) <= MAX_STATIC_BITS:
        result = Fraction(a) ** int(b)
    else:
        return None
    return result.numerator if result.denominator == 1 else result
