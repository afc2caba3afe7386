"""Expectations, entropies, supports and independence of values that vary over a network's axes."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from proofcheck.models.model import Array
from proofcheck.models.network import Network
from proofcheck.models.tables import Algebra, Axes, Scalar, Table, Value, axes_of, scalars


class Partition(NamedTuple):
    """Which cells give a variable the same value: in each model, those that have the same code."""

    codes: Table
    classes: int

    @property
    def shared(self) -> bool:
        return bool(self.codes.data.shape[-1] == 1)


class Chance:
    def __init__(self, algebra: Algebra) -> None:
        self.algebra, self.numbers = algebra, algebra.numbers
        self.network = Network(algebra)
        self._partitions: dict[tuple[Table, ...], Partition] = {}
        self._weights: dict[tuple[Axes, Scalar], Table] = {}

    def partition(self, variable: Value) -> Partition:
        """Undefined values get an arbitrary class."""
        parts = tuple(dict.fromkeys(p for p in scalars(variable) if isinstance(p, Table) and p.axes))
        if parts not in self._partitions:
            result = self._classify(parts[0]) if len(parts) == 1 else Partition(self.algebra.table(0), 1)
            for part in parts if len(parts) > 1 else ():
                own = self.partition(part)
                axes, (old, new) = self.algebra.align((result.codes, own.codes), cast=False)
                result = self._compact(
                    Partition(Table(axes, old * own.classes + new), result.classes * own.classes)
                )
            self._partitions[parts] = result
        return self._partitions[parts]

    def _classify(self, table: Table) -> Partition:
        if table.integral:
            low, high = int(table.data.min()), int(table.data.max())
            return self._compact(
                Partition(Table(table.axes, table.data.astype(np.intp) - low), high - low + 1)
            )
        where = self.algebra.undefined(table)
        data = np.where(where.data, self.numbers.constant(0), table.data) if where else table.data
        self.algebra.spend(data.size, 12)
        codes = self.numbers.classes(data.reshape(-1, data.shape[-1]))
        return Partition(self.algebra.unflat(table.axes, codes), int(codes.max()) + 1)

    def _compact(self, partition: Partition) -> Partition:
        """Renumber the classes if there are far more codes than cells."""
        table = partition.codes
        codes = self.algebra.flat(table, table.axes)
        if partition.classes <= len(codes) * (1 if partition.shared else 2):
            return partition
        self.algebra.spend(codes.size, 8)
        order = np.argsort(codes, axis=0)
        steps = np.diff(np.take_along_axis(codes, order, axis=0), axis=0) > 0
        codes = np.zeros_like(order)
        np.put_along_axis(codes, order[1:], np.cumsum(steps, axis=0), axis=0)
        return Partition(self.algebra.unflat(table.axes, codes), int(codes.max()) + 1)

    def weights(self, axes: Axes, event: Scalar = 1) -> Table:
        """The chance of each cell of some axes together with an event."""
        if not isinstance(event, Table):
            marginal = self.network.marginal(axes)
            return marginal if event else Table(axes, marginal.data * 0)
        if (axes, event) not in self._weights:
            joint = self.network.marginal(tuple(sorted({*axes, *event.axes})))
            self._weights[axes, event] = self._sum(joint, self.algebra.certain(event), axes)
        return self._weights[axes, event]

    def _sum(self, weights: Table, value: Scalar, kept: Axes) -> Table:
        axes, (masses, values) = self.algebra.align((weights, value))
        dropped = tuple(position for position, axis in enumerate(axes) if axis not in kept)
        return Table(kept, self.numbers.average(masses, values, dropped))

    def _by_class(self, table: Table, partition: Partition) -> Array:
        """The sum over each class, of shape (classes, batch)."""
        codes = self.algebra.flat(partition.codes, table.axes)
        values = self.algebra.flat(table, table.axes)
        self.algebra.spend(max(partition.classes, len(codes)) * max(values.shape[1], codes.shape[1]), 3)
        return self.numbers.gather(values, codes, partition.classes)

    def _pooled(self, table: Table, partition: Partition) -> Table:
        """In each cell, the sum over its class."""
        if self.reveals(partition):
            return table
        sums, codes = self._by_class(table, partition), self.algebra.flat(partition.codes, table.axes)
        pooled = sums[codes[:, 0]] if partition.shared else np.take_along_axis(sums, codes, axis=0)
        return self.algebra.unflat(table.axes, pooled)

    @staticmethod
    def reveals(partition: Partition) -> bool:
        """Whether every cell is plainly a class of its own."""
        codes = partition.codes.data
        return partition.shared and codes.size == partition.classes == np.count_nonzero(
            np.bincount(codes.ravel())
        )

    def expect(self, body: Scalar, given: Value = (), event: Scalar = 1) -> Scalar:
        partition = self.partition(given)
        axes = partition.codes.axes
        if event == 1 and not axes_of(body):
            return self.algebra.strict(body, given)
        joint = self.weights(tuple(sorted({*axes, *axes_of(body)})), event)
        result: Scalar = self._pooled(self._sum(joint, body, axes), partition)
        if axes or event != 1:
            mass = self._pooled(self.weights(axes, event), partition)
            possible = Table(axes, self.numbers.positive(mass.data))
            ratio = self.algebra.apply("div", result, self.algebra.choose(possible, mass, 1))
            # With no event, an impossible class is a null set of outcomes, where any value will do.
            result = ratio if event == 1 else self.algebra.choose(possible, ratio, self.algebra.void)
        return self.algebra.add([result, self.algebra.flaws(given), self._flaw(event)])

    def _flaw(self, value: Value, event: Scalar = 1) -> Scalar:
        """Zero in the models where a value is almost surely defined on an event, and else undefined."""
        flaws = self.algebra.flaws(value)
        return self._sum(self.weights(axes_of(flaws), event), flaws, ()) if isinstance(flaws, Table) else 0

    def entropy(self, variable: Value, event: Scalar = 1) -> Scalar:
        partition = self.partition(variable)
        result: Scalar = 0
        if partition.classes > 1 or event != 1:
            masses = self._by_class(self.weights(partition.codes.axes, event), partition)
            total = masses.sum(0)
            possible = self.numbers.positive(total)
            self.algebra.spend(masses.size, 6)
            entropy = self.numbers.entropy(masses / np.where(possible, total, self.numbers.constant(1)))
            result = self.algebra.choose(Table((), possible), Table((), entropy), self.algebra.void)
        return self.algebra.add([result, self._flaw(variable, event), self._flaw(event)])

    def possible(self, event: Scalar) -> Table:
        """In which models an event has positive probability."""
        return Table((), self.numbers.positive(self.weights((), event).data))

    def levels(self, variable: Value) -> list[tuple[Value, Scalar]]:
        """Each value that a variable may take, which is not random, beside the event that it does."""
        algebra = self.algebra
        if isinstance(variable, tuple):
            found: list[tuple[Value, Scalar]] = [((), 1)]
            for levels in map(self.levels, variable):
                pairs = [((*v, w), algebra.both([e, f])) for v, e in found for w, f in levels]  # type: ignore[misc]
                found = [(value, event) for value, event in pairs if algebra.certain(event).data.any()]
            return found
        if not isinstance(variable, Table) or not variable.axes:
            return [(variable, 1)]
        if variable.integral:
            return [(value, algebra.equal(variable, value)) for value in map(int, np.unique(variable.data))]
        codes, count = self.partition(variable)
        data, flat = algebra.flat(variable, variable.axes), algebra.flat(codes, codes.axes)
        where = algebra.undefined(variable)
        data = np.where(algebra.flat(where, where.axes), self.numbers.constant(0), data) if where else data
        firsts = [np.take_along_axis(data, (flat == code).argmax(0)[None], 0)[0] for code in range(count)]
        return [(Table((), first), algebra.equal(codes, code)) for code, first in enumerate(firsts)]

    def support(self, variable: Value) -> list[tuple[Value, Scalar]]:
        """Each value that a variable may take, beside the models in which it can."""
        flaw = self._flaw(variable)
        levels = [(value, self.possible(event)) for value, event in self.levels(variable)]
        return [(value, self.algebra.add([where, flaw])) for value, where in levels if where.data.any()]

    def independent(self, members: Sequence[Value], given: Value) -> Table:
        """In which models the members are defined and mutually independent given a variable."""
        algebra = self.algebra
        verdicts = [algebra.equal(self._flaw((*members, given)), 0)]
        revealed = axes_of(*(part for part in scalars(given) if self.reveals(self.partition(part))))
        groups = [axes_of(member) for member in members]
        if revealed != axes_of(given) or not self.network.separates(groups, revealed):
            for i in range(1, len(members)):
                earlier = tuple(members[:i])
                joint, condition, left, right = (
                    self._pooled(self.weights(axes_of(variable)), self.partition(variable))
                    for variable in (
                        (earlier, members[i], given),
                        given,
                        (earlier, given),
                        (members[i], given),
                    )
                )
                factors = algebra.equal(algebra.mul([joint, condition]), algebra.mul([left, right]))
                verdicts.append(algebra.negate(self.possible(algebra.negate(factors))))
        return algebra.certain(algebra.both(verdicts))
