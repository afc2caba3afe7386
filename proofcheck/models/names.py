"""The value of each declared name: read from the model, drawn, or computed from its definition."""

from itertools import takewhile
from typing import Any

import numpy as np

from proofcheck.core.goals import Context, Declaration
from proofcheck.models.domains import Domains, Elements
from proofcheck.models.model import Array, Block, Env, Key, Model
from proofcheck.models.tables import Axes, Scalar, Table, Value, axes_of, scalars
from proofcheck.source import LimitError

MAX_MEMBERS = 100_000  # of one family
MAX_NESTING = 25  # of definitions, each of which takes some fifteen of Python's thousand frames


class Names:
    def __init__(self, context: Context, model: Model, domains: Domains) -> None:
        self.declarations, self.model, self.domains = context.declarations, model, domains
        self.algebra, self.chance = domains.algebra, domains.chance
        self._values: dict[Key, Any] = {}
        self._looked_up: dict[Key, Value] = {}  # unlike `_values`, undefined outside the family
        self._blocks: dict[Key, Block] = {}
        self._sources: dict[Key, Axes] = {}  # the axis of each variable's outcome, if it has several
        self._drawn: set[int] = set()  # the axes of draws
        self._lawless: list[Scalar] = []
        self._depth = 0  # of the definitions that are being worked out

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
        # In order, so that a long chain of draws is no deep recursion.
        for key in self._in_order("draw"):
            self.member(key)
        return self.algebra.negate(self.algebra.either(self._lawless))

    def _in_order(self, kind: str) -> list[Key]:
        keys = [key for each in self.declarations.values() if each.kind == kind for key in self.members(each)]
        return sorted(keys, key=self._order)

    def _order(self, key: Key) -> tuple[Any, ...]:
        return self.declarations[key[0]].order(key[1:])

    def value(self, name: str, indices: list[Value]) -> Value:
        """A family's member, at indices that may vary or lie outside it."""
        if (key := (name, *indices)) not in self._looked_up:
            self._looked_up[key] = self._look_up(self.declarations[name], indices, ())
        return self._looked_up[key]

    def _look_up(self, declaration: Declaration, indices: list[Value], env: Env) -> Value:
        """`env` holds the indices that are settled."""
        if len(env) == len(declaration.indices):
            key = (declaration.name, *env[::-1])
            if declaration.kind in ("convex", "concave"):
                return self._piecewise(declaration, key, indices[-1])
            return self.member(key)
        algebra, domain, index = self.algebra, declaration.indices[len(env)], indices[len(env)]
        varies = any(isinstance(part, Table) for part in scalars(index))
        # A definition is worked out at its argument. A recursion would not end so: its rounds are listed.
        is_round = len(env) in declaration.rounds and domain.op == "range"
        if not varies or (declaration.kind == "let" and not axes_of(index) and not is_round):
            inside = algebra.settled(self.domains.contains(domain, env, index))
            member = self._look_up(declaration, indices, (index, *env)) if inside else algebra.error
            return member if inside == 1 else algebra.select([(inside, member)])
        elements = self.domains.elements(domain, env)
        members = [self._look_up(declaration, indices, (element, *env)) for element, _ in elements]
        if (positions := _positions(index, elements)) and tuple not in map(type, members):
            return algebra.lookup(positions, members)  # type: ignore[arg-type]
        events = [algebra.choose(algebra.equal(index, element), present, 0) for element, present in elements]
        return algebra.select(list(zip(events, members, strict=True)))

    def member(self, key: Key) -> Value:
        if key not in self._values:
            declaration = self.declarations[key[0]]
            match declaration.kind:
                case "set" | "integer":
                    self._values[key] = self.model.sizes[key]
                case "let":
                    self._values[key] = self._own_axis(declaration, self._defined(declaration, key))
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
        parents = [axis for parent in block.parents for axis in self._source(parent)]
        outcomes, batch = block.masses.shape[-2:]
        shape = [self.algebra.sizes[axis] for axis in parents]
        if [size for size in block.masses.shape[:-2] if size > 1] != shape:
            raise LimitError(f"the parents of {key[0]} do not have as many outcomes as its masses expect")
        masses = block.masses.reshape(*shape, outcomes, batch)
        axes = (
            (self.chance.network.extend(parents, self.algebra.numbers.cast(masses)),) if outcomes > 1 else ()
        )
        # Constants need no axis, and copies share one table, and so whatever is worked out about it.
        tables: dict[Any, Table] = {}
        for each, values in block.values.items():
            column = (
                tuple(values[:, 0].tolist()) if values.shape[1] == 1 and values.dtype.kind == "i" else None
            )
            if column is None or column not in tables:
                constant = column is not None and len(set(column)) == 1
                tables[column] = Table((), values[0]) if constant else self.algebra.unflat(axes, values)
            self._values[each], self._sources[each] = tables[column], axes

    def _source(self, key: Key) -> Axes:
        self.member(key)
        return self._sources.get(key, ())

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
        self._sources[declaration.name, *env[::-1]] = (axis,)
        outcome = Table((axis,), np.arange(len(elements))[:, None])
        if all(isinstance(x, int) and x == i for i, (x, _) in enumerate(elements)):
            return outcome
        return algebra.select([(algebra.equal(outcome, i), x) for i, (x, _) in enumerate(elements)])

    def _extend(self, masses: list[Scalar]) -> int:
        parents, stacked = self.algebra.stack(masses)
        data: Array = np.moveaxis(self.algebra.numbers.masses(stacked), 0, -2)
        return self.chance.network.extend(parents, data)

    def _defined(self, declaration: Any, key: Key) -> Any:
        """Deep inside other definitions, the earlier ones are first worked out in order."""
        depth = self._depth
        try:
            if depth >= MAX_NESTING:
                self._depth = 0
                for earlier in takewhile(
                    lambda each: self._order(each) < self._order(key), self._in_order("let")
                ):
                    self.member(earlier)
            self._depth += 1
            return self.domains.value(declaration.body, key[:0:-1])
        finally:
            self._depth = depth

    def _own_axis(self, declaration: Declaration, value: Value) -> Value:
        """A coarse function of draws gets an axis of its own, so that the draws can be summed out."""
        if not (declaration.rounds and isinstance(value, Table) and value.integral and value.axes):
            return value
        levels = np.unique(value.data) if self._drawn.issuperset(value.axes) else ()
        if not 1 < len(levels) < self.algebra.cells(value.axes):
            return value
        axis = self._extend([self.algebra.equal(value, int(level)) for level in levels])
        return Table((axis,), np.asarray(levels)[:, None])


def _positions(index: Value, elements: Elements) -> Table | None:
    """Where an index stands among consecutive integers, if it is plainly always among them."""
    if not (isinstance(index, Table) and index.integral and elements and type(elements[0][0]) is int):
        return None
    first = elements[0][0]
    if elements != [(first + i, 1) for i in range(len(elements))]:
        return None
    positions = np.subtract(index.data, first, dtype=np.intp)
    return Table(index.axes, positions) if positions.min() >= 0 and positions.max() < len(elements) else None
