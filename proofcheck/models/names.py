"""The value of each declared name: read from the model, drawn, or computed from its definition."""

from typing import Any

import numpy as np

from proofcheck.core.goals import Context, Declaration
from proofcheck.models.domains import Domains, Env
from proofcheck.models.model import Array, Block, Key, Model
from proofcheck.models.tables import Scalar, Table, Value, axes_of, scalars
from proofcheck.source import LimitError

MAX_MEMBERS = 100_000  # of one family


class Names:
    def __init__(self, context: Context, model: Model, domains: Domains) -> None:
        self.declarations, self.model, self.domains = context.declarations, model, domains
        self.algebra, self.chance = domains.algebra, domains.chance
        self._values: dict[Key, Any] = {}
        self._blocks: dict[Key, Block] = {}
        self._drawn: set[int] = set()  # the axes of draws
        self._lawless: list[Scalar] = []

    def members(self, declaration: Declaration) -> list[Key]:
        keys = [(declaration.name,)]
        for domain in declaration.indices:
            longer: list[Key] = []
            for key in keys:
                longer += [(*key, element) for element in self.domains.fixed(domain, key[:0:-1])]
                if len(longer) > MAX_MEMBERS:
                    raise LimitError(f"{declaration.name} has more than {MAX_MEMBERS:,} members")
            keys = longer
        if any(isinstance(part, Table) for key in keys for part in scalars(key[1:])):
            raise LimitError(f"the indices of {declaration.name} vary with the model")
        return keys

    def lawful(self) -> Scalar:
        draws = [each for each in self.declarations.values() if each.kind == "draw"]
        # In order, so that a long chain of draws is no deep recursion.
        for _, key in sorted((each.order(key[1:]), key) for each in draws for key in self.members(each)):
            self.member(key)
        return self.algebra.negate(self.algebra.either(self._lawless))

    def value(self, name: str, indices: list[Value], env: Env = ()) -> Value:
        """A family's member, at indices that may vary or lie outside it. `env` holds those settled."""
        declaration, algebra = self.declarations[name], self.algebra
        if not env and (known := self._values.get((name, *indices))) is not None:
            return known  # type: ignore[no-any-return]
        if len(env) == len(declaration.indices):
            key = (name, *env[::-1])
            return (
                self._piecewise(declaration, key, indices[-1])
                if len(indices) > len(env)
                else self.member(key)
            )
        domain, index = declaration.indices[len(env)], indices[len(env)]
        if not axes_of(index) and (
            declaration.kind == "let" or not any(isinstance(p, Table) for p in scalars(index))
        ):
            branches = [(self.domains.contains(domain, env, index), index)]
        else:
            branches = [
                (algebra.choose(algebra.equal(index, element), present, 0), element)
                for element, present in self.domains.elements(domain, env)
            ]
        taken = [(event, element) for event, element in branches if event != 0]
        values = [(event, self.value(name, indices, (element, *env))) for event, element in taken]
        return values[0][1] if values and values[0][0] == 1 else algebra.select(values)

    def member(self, key: Key) -> Value:
        if key not in self._values:
            declaration = self.declarations[key[0]]
            match declaration.kind:
                case "set" | "integer":
                    self._values[key] = self.model.sizes[key]
                case "let":
                    self._values[key] = self._defined(declaration, key[:0:-1])
                case "draw":
                    self._values[key] = self._draw(declaration, key[:0:-1])
                case "random":
                    self._settle(key)
                case _:
                    self._values[key] = Table((), self.model.values[key])
        return self._values[key]  # type: ignore[no-any-return]

    def _piecewise(self, declaration: Declaration, key: Key, x: Any) -> Value:
        """A convex function is the greatest of its lines, and a concave one the least."""
        algebra, result = self.algebra, None
        for slope, intercept in self.model.values[key]:
            line = algebra.add([algebra.mul([Table((), slope), x]), Table((), intercept)])
            if result is not None:
                pair = (result, line) if declaration.kind == "convex" else (line, result)
                line = algebra.choose(algebra.at_most(*pair), line, result)
            result = line
        return algebra.select([(self.domains.contains(declaration.domain, key[:0:-1], x), result)])  # type: ignore[arg-type, list-item]

    def _settle(self, key: Key) -> None:
        """Give values to all the variables in a block."""
        if key not in self._blocks:
            self._blocks = {each: block for block in self.model.blocks for each in block.values}
        block = self._blocks[key]
        parents = [axis for parent in block.parents for axis in axes_of(self.member(parent))]
        outcomes, batch = block.masses.shape[-2:]
        shape = [self.algebra.sizes[axis] for axis in parents]
        if [size for size in block.masses.shape[:-2] if size > 1] != shape:
            raise LimitError(f"the parents of {key[0]} do not have as many outcomes as its masses expect")
        masses = block.masses.reshape(*shape, outcomes, batch)
        axes = (
            (self.chance.network.extend(parents, self.algebra.numbers.cast(masses)),) if outcomes > 1 else ()
        )
        for each, values in block.values.items():
            self._values[each] = self.algebra.unflat(axes, values)

    def _draw(self, declaration: Any, env: Env) -> Value:
        algebra = self.algebra
        elements = self.domains.elements(declaration.domain, env)
        masses = [algebra.choose(e, self.domains.value(declaration.body, (x, *env)), 0) for x, e in elements]
        # Every law that can be written sums to 1, or is assumed to, unless it has nothing to draw from.
        lawful = algebra.both(
            [algebra.less(0, algebra.add(masses)), *(algebra.at_most(0, m) for m in masses)]
        )
        lawful = algebra.certain(lawful)
        if not lawful.data.all():
            self._lawless.append(self.chance.possible(algebra.negate(lawful)))
            masses = [algebra.choose(lawful, mass, int(not i)) for i, mass in enumerate(masses)]
        if len(elements) < 2:
            return elements[0][0] if elements else algebra.error
        axis = self._extend(masses)
        self._drawn.add(axis)
        outcome = Table((axis,), np.arange(len(elements))[:, None])
        if all(isinstance(x, int) and x == i for i, (x, _) in enumerate(elements)):
            return outcome
        return algebra.select([(algebra.equal(outcome, i), x) for i, (x, _) in enumerate(elements)])

    def _extend(self, masses: list[Scalar]) -> int:
        parents, stacked = self.algebra.stack(masses)
        data: Array = np.moveaxis(self.algebra.numbers.cast(stacked), 0, -2)
        return self.chance.network.extend(parents, data)

    def _defined(self, declaration: Any, env: Env) -> Value:
        """A coarse function of draws gets an axis of its own, so that the draws can be summed out."""
        value = self.domains.value(declaration.body, env)
        if not (declaration.rounds and isinstance(value, Table) and value.integral and value.axes):
            return value  # type: ignore[no-any-return]
        levels = np.unique(value.data) if self._drawn.issuperset(value.axes) else ()
        if not 1 < len(levels) < self.algebra.cells(value.axes):
            return value
        axis = self._extend([self.algebra.equal(value, int(level)) for level in levels])
        return Table((axis,), np.asarray(levels)[:, None])
