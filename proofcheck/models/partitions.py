"""Which cells of its table give a variable the same value."""

from typing import NamedTuple

import numpy as np

from proofcheck.models.model import Array
from proofcheck.models.tables import Algebra, Table, Value, axes_of, scalars

FEW_CELLS = 24  # up to here, comparing all pairs is faster than sorting
MAX_CODE = 1 << 30  # so that the product of two codes fits in 64 bits


class Partition(NamedTuple):
    """In each model, cells have the same code just when they are in the same class."""

    codes: Table
    classes: int  # all codes are below this

    @property
    def shared(self) -> bool:
        """Whether it is the same in the whole batch."""
        return bool(self.codes.data.shape[-1] == 1)

    @property
    def finest(self) -> bool:
        """Whether every cell is plainly a class of its own."""
        codes = self.codes.data
        return self.shared and codes.size == self.classes == len(set(codes.ravel().tolist()))


class Partitions:
    def __init__(self, algebra: Algebra) -> None:
        self.algebra = algebra
        self._known: dict[tuple[Table, ...], Partition] = {(): Partition(algebra.table(0), 1)}

    def of(self, variable: Value) -> Partition:
        """Undefined values fall in an arbitrary class."""
        parts = tuple(dict.fromkeys([p for p in scalars(variable) if isinstance(p, Table) and p.axes]))
        if parts not in self._known:
            found = self._classify(parts[0]) if len(parts) == 1 else self._refine(list(map(self.of, parts)))
            cells = self.algebra.cells(found.codes.axes)
            sparse = found.classes > cells * (1 if found.shared else 2)
            self._known[parts] = self._renumber(found) if sparse else found
        return self._known[parts]

    def _classify(self, table: Table) -> Partition:
        algebra = self.algebra
        if table.integral:
            low, high = int(table.data.min()), int(table.data.max())
            return Partition(Table(table.axes, np.subtract(table.data, low, dtype=np.intp)), high - low + 1)
        data = algebra.flat(algebra.patched(table), table.axes)
        algebra.spend(data.size, 12)
        if len(data) <= FEW_CELLS and data.shape[1] > 1:
            below = algebra.numbers.at_most(data[:, None], data[None])
            codes = _first(below & below.swapaxes(0, 1))
        else:
            codes = algebra.numbers.classes(data)
        return Partition(algebra.unflat(table.axes, codes), int(codes.max()) + 1)

    def _refine(self, partitions: list[Partition]) -> Partition:
        """The classes that several partitions have in common."""
        # Those that the batch shares come first, while the codes are still one column.
        result, *rest = sorted(partitions, key=lambda partition: not partition.shared)
        for codes, classes in rest:
            if result.classes > MAX_CODE:
                result = self._renumber(result)
            axes = axes_of(result.codes, codes)
            self.algebra.spend(self.algebra.cells(axes) * codes.data.shape[-1])
            joint = codes.over(axes) * result.classes + result.codes.over(axes)
            result = Partition(Table(axes, joint), result.classes * classes)
        return result

    def _renumber(self, partition: Partition) -> Partition:
        """With no more codes than cells."""
        axes = partition.codes.axes
        codes = self.algebra.flat(partition.codes, axes)
        self.algebra.spend(codes.size, 8)
        if partition.shared:
            codes = np.unique(codes, return_inverse=True)[1].reshape(-1, 1)
        elif len(codes) <= FEW_CELLS:
            codes = _first(codes[:, None] == codes[None])
        else:
            order = np.argsort(codes, axis=0)
            steps = np.diff(np.take_along_axis(codes, order, axis=0), axis=0) > 0
            codes = np.zeros_like(order)
            np.put_along_axis(codes, order[1:], np.cumsum(steps, axis=0), axis=0)
        return Partition(self.algebra.unflat(axes, codes), int(codes.max()) + 1)


def _first(same: Array) -> Array:
    """For each cell, the first that equals it, from booleans of shape (cells, cells, batch)."""
    countdown = np.arange(len(same), 0, -1, dtype=np.uint8)[:, None, None]
    return np.asarray(np.subtract(len(same), (same * countdown).max(0), dtype=np.intp))
