"""Expectations, entropies, supports and independence of values that vary over a network's axes."""

from collections.abc import Sequence

import numpy as np

from proofcheck.models.model import Array
from proofcheck.models.network import Network
from proofcheck.models.partitions import Partition, Partitions
from proofcheck.models.tables import Algebra, Axes, Scalar, Table, Value, axes_of, scalars


class Chance:
    def __init__(self, algebra: Algebra) -> None:
        self.algebra, self.numbers = algebra, algebra.numbers
        self.network = Network(algebra)
        self.partition = Partitions(algebra).of
        self._weights: dict[tuple[Axes, Scalar], Table] = {}
        self._entropies: dict[tuple[Table, Scalar], Scalar] = {}
        self._divisors: dict[tuple[Table, Scalar], tuple[Table, Scalar]] = {}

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
        if partition.finest:
            return table
        sums, codes = self._by_class(table, partition), self.algebra.flat(partition.codes, table.axes)
        pooled = sums[codes[:, 0]] if partition.shared else np.take_along_axis(sums, codes, axis=0)
        return self.algebra.unflat(table.axes, pooled)

    def expect(self, body: Scalar, given: Value = (), event: Scalar = 1) -> Scalar:
        partition = self.partition(given)
        axes = partition.codes.axes
        # If it is not known which outcomes go together, no class has a mean.
        flaws = [self.algebra.flaws(given), self._flaw(given, event), self._flaw(event)]
        if event == 1 and not axes_of(body):
            return self.algebra.add([body, *flaws])
        joint = self.weights(tuple(sorted({*axes, *axes_of(body)})), event)
        result: Scalar = self._pooled(self._sum(joint, body, axes), partition)
        if axes or event != 1:
            possible, mass = self._divisor(partition, event)
            ratio = self.algebra.apply("div", result, mass)
            # With no event, an impossible class is a null set of outcomes, where any value will do.
            result = ratio if event == 1 else self.algebra.choose(possible, ratio, self.algebra.void)
        return self.algebra.add([result, *flaws])

    def _divisor(self, partition: Partition, event: Scalar) -> tuple[Table, Scalar]:
        """Where each cell's class is possible together with an event, and its chance there, else 1."""
        if (partition.codes, event) not in self._divisors:
            mass = self._pooled(self.weights(partition.codes.axes, event), partition)
            possible = Table(mass.axes, self.numbers.positive(mass.data))
            self._divisors[partition.codes, event] = possible, self.algebra.choose(possible, mass, 1)
        return self._divisors[partition.codes, event]

    def _flaw(self, value: Value, event: Scalar = 1) -> Scalar:
        """Zero in the models where a value is almost surely defined on an event, and else undefined."""
        flaws = self.algebra.flaws(value)
        return self._sum(self.weights(axes_of(flaws), event), flaws, ()) if isinstance(flaws, Table) else 0

    def entropy(self, variable: Value, event: Scalar = 1) -> Scalar:
        partition = self.partition(variable)
        if (partition.codes, event) not in self._entropies:
            self._entropies[partition.codes, event] = self._entropy(partition, event)
        return self.algebra.add(
            [self._entropies[partition.codes, event], self._flaw(variable, event), self._flaw(event)]
        )

    def _entropy(self, partition: Partition, event: Scalar) -> Scalar:
        if partition.classes == 1 and event == 1:
            return 0
        masses = self._by_class(self.weights(partition.codes.axes, event), partition)
        total = masses.sum(0)
        possible = self.numbers.positive(total)
        self.algebra.spend(masses.size, 6)
        entropy = self.numbers.entropy(masses / np.where(possible, total, self.numbers.constant(1)))
        return self.algebra.choose(Table((), possible), Table((), entropy), self.algebra.void)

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
        data, flat = (algebra.flat(table, variable.axes) for table in (algebra.patched(variable), codes))
        firsts = [np.take_along_axis(data, (flat == code).argmax(0)[None], 0)[0] for code in range(count)]
        return [(Table((), first), algebra.equal(codes, code)) for code, first in enumerate(firsts)]

    def support(self, variable: Value) -> list[tuple[Value, Scalar]]:
        """Each value that a variable may take, beside the models in which it can."""
        flaw = self._flaw(variable)
        levels = [(value, self.possible(event)) for value, event in self.levels(variable)]
        return [(value, self.algebra.add([where, flaw])) for value, where in levels if where.data.any()]

    def factorisations(self, members: Sequence[Value], given: Value) -> list[tuple[Scalar, Scalar]]:
        """Pairs that are almost surely equal just when the members are mutually independent given a variable.

        They are P(u, v, w) P(w) and P(u, w) P(v, w), but none is needed where the network shows it.
        """
        flaw = self._flaw((*members, given))
        pairs: list[tuple[Scalar, Scalar]] = [(flaw, 0)] if flaw else []
        revealed = axes_of(*(part for part in scalars(given) if self.partition(part).finest))
        if revealed == axes_of(given) and self.network.separates(list(map(axes_of, members)), revealed):
            return pairs
        for i in range(1, len(members)):
            u, v = tuple(members[:i]), members[i]
            joint, condition, left, right = (
                self._pooled(self.weights(axes_of(variable)), self.partition(variable))
                for variable in ((u, v, given), given, (u, given), (v, given))
            )
            pairs.append((self.algebra.mul([joint, condition]), self.algebra.mul([left, right])))
        return pairs
