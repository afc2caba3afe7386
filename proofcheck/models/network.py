"""The sources of randomness, as a Bayesian network: its marginals, and the independences that it shows."""

from collections.abc import Iterable, Sequence

import numpy as np

from proofcheck.models.model import Array
from proofcheck.models.tables import Algebra, Axes, Table, axes_of


class Network:
    def __init__(self, algebra: Algebra) -> None:
        self.algebra = algebra
        self.factors: list[Table] = []  # each axis's law given its parents, which are earlier axes
        self._marginals: dict[Axes, Table] = {(): algebra.constant(1)}

    def extend(self, parents: Sequence[int], masses: Array) -> int:
        """A new axis, from masses of shape (*parents, outcomes, batch). A parent may be repeated."""
        axis = len(self.factors)
        self.algebra.sizes.append(masses.shape[-2])
        self.factors.append(self._contract([Table((*parents, axis), masses)], (*sorted(set(parents)), axis)))
        return axis

    def ancestors(self, axes: Iterable[int]) -> set[int]:
        found, pending = set(), list(axes)
        while pending:
            axis = pending.pop()
            if axis not in found:
                found.add(axis)
                pending += self.factors[axis].axes
        return found

    def marginal(self, axes: Axes) -> Table:
        """The joint law of some axes, by eliminating their other ancestors, cheapest first."""
        if axes not in self._marginals:
            ancestors = self.ancestors(axes)
            touching: dict[int, list[Table]] = {axis: [] for axis in ancestors}
            for axis in sorted(ancestors):
                for parent in self.factors[axis].axes:
                    touching[parent].append(self.factors[axis])
            cost = {axis: self.algebra.cells(axes_of(*touching[axis])) for axis in ancestors - set(axes)}
            while cost:
                axis = min(cost, key=cost.__getitem__)
                del cost[axis]
                used = touching.pop(axis)
                merged = self._contract(used, tuple(other for other in axes_of(*used) if other != axis))
                for other in merged.axes:
                    touching[other] = [merged, *(factor for factor in touching[other] if factor not in used)]
                    if other in cost:
                        cost[other] = self.algebra.cells(axes_of(*touching[other]))
            left = dict.fromkeys(factor for factors in touching.values() for factor in factors)
            self._marginals[axes] = self._contract(list(left), axes)
        return self._marginals[axes]

    def _contract(self, factors: list[Table], kept: Axes) -> Table:
        """The product of some factors, summed over all axes but those kept."""
        if len(factors) == 1 and factors[0].axes == kept:
            return factors[0]
        if len(factors) > 2:
            first, second, *rest = sorted(factors, key=lambda factor: factor.data.size)
            return self._contract([self._contract([first, second], axes_of(first, second)), *rest], kept)
        axes = axes_of(*factors)
        self.algebra.spend(self.algebra.cells(axes) * max(factor.data.shape[-1] for factor in factors), 2)
        operands: list[Array | list[int]] = []
        for factor in factors:
            operands += [factor.data, [*map(axes.index, factor.axes), len(axes)]]
        return Table(kept, np.einsum(*operands, [*map(axes.index, kept), len(axes)]))

    def separates(self, groups: Sequence[Axes], observed: Axes) -> bool:
        """Whether no path in the moral graph of their ancestors joins two groups but through `observed`."""
        component = {axis: {axis} for axis in self.ancestors(sum(groups, observed)) if axis not in observed}
        for child in (*component, *observed):
            family = [component[axis] for axis in self.factors[child].axes if axis in component]
            merged = max(family, key=len, default=set())
            for other in family:
                merged |= other
                component.update(dict.fromkeys(other if other is not merged else (), merged))
        reached = [{id(component[axis]) for axis in group if axis in component} for group in groups]
        return sum(map(len, reached)) == len(set().union(*reached))
