"""The joint law of the `random` variables, in the form that a shape asks for."""

from collections.abc import Callable
from itertools import groupby
from math import prod
from random import Random
from typing import Any, NamedTuple

import numpy as np

from proofcheck.core.terms import REALS
from proofcheck.models.evaluator import Evaluator
from proofcheck.models.model import Array, Block, Key
from proofcheck.search.spaces.dependence import Dependence
from proofcheck.search.spaces.fields import Choice, Field, extent, fields
from proofcheck.search.spaces.networks import Network, members, wire
from proofcheck.search.spaces.plan import Plan, Reader, UnmetError
from proofcheck.search.spaces.problem import Problem
from proofcheck.search.spaces.shapes import Shape
from proofcheck.source import LimitError


class Run(NamedTuple):
    """Variables whose genes share a table."""

    keys: list[Key]
    field: Field


class Joint:
    """Variables declared before any draw take the shape's form. Later ones are nodes of a Bayes net."""

    def __init__(self, problem: Problem, shape: Shape, frame: Evaluator, plan: Plan) -> None:
        self.problem, self.shape, self.frame, self.plan = problem, shape, frame, plan
        self.outcomes: dict[Key, int] = {}  # behind each variable that can be a parent
        self.fields: dict[Key, Field] = {}
        for name, declaration in problem.declarations.items():
            if declaration.kind != "random" or not declaration.domain:
                continue
            if problem.is_chancy(declaration.domain):
                raise LimitError(f"the range of {name} depends on another variable's law")
            labels = name not in problem.numeric and declaration.domain is REALS
            for keys, field in fields(problem, frame, declaration):
                self.fields.update(
                    dict.fromkeys(keys, Choice(tuple(range(shape.width))) if labels else field)
                )

    def add(self) -> None:
        if not self.fields:
            return
        declarations = self.problem.declarations
        draws = [
            key for each in declarations.values() if each.kind == "draw" for key in self.frame.members(each)
        ]
        nodes = sorted([*self.fields, *draws], key=lambda key: declarations[key[0]].order(key[1:]))
        free = next((position for position, key in enumerate(nodes) if key not in self.fields), len(nodes))
        together = set() if self.shape.form == "network" else set(nodes[:free])
        if together:
            runs = self._runs([key for key in self.fields if key in together])
            (self._list if self.shape.form == "outcomes" else self._grid)(runs)
        if len(together) < len(self.fields):
            self._network(nodes, free, together)

    def _runs(self, keys: list[Key]) -> list[Run]:
        def kind(key: Key) -> tuple[Field, str]:
            field = self.fields[key]
            return field, "" if isinstance(field, Choice) else key[0]

        return [Run(list(run), field) for (field, _), run in groupby(keys, kind)]

    def _list(self, runs: list[Run]) -> None:
        count = self.shape.width
        readers = [self.plan.values(field, (*extent(keys), count), along="outcomes") for keys, field in runs]
        masses = self.plan.laws((count,), count, along="outcomes")
        keys = [key for run in runs for key in run.keys]
        self.outcomes.update(dict.fromkeys(keys, count))

        def fill(genes: Array, evaluator: Evaluator) -> None:
            rows = [
                row for read in readers for row in read(genes, evaluator).reshape(-1, count, genes.shape[1])
            ]
            evaluator.model.blocks.append(
                Block(dict(zip(keys, rows, strict=True)), masses(genes, evaluator)[0])
            )

        self.plan.steps.append(fill)

    def _grid(self, runs: list[Run]) -> None:
        levels = [self._levels(run) for run in runs]
        keys = [key for run in runs for key in run.keys]
        lengths = tuple(self.outcomes[key] for key in keys)
        masses = self.plan.laws(tuple(n for n in lengths if n > 1) or (1,), prod(lengths))
        cells = [np.arange(prod(lengths)) // prod(lengths[i + 1 :]) % n for i, n in enumerate(lengths)]
        self.outcomes.update(dict.fromkeys(keys, prod(lengths)))

        def fill(genes: Array, evaluator: Evaluator) -> None:
            rows = [row for read in levels for row in read(genes, evaluator)]
            values = {key: row[cell] for key, row, cell in zip(keys, rows, cells, strict=True)}
            evaluator.model.blocks.append(Block(values, masses(genes, evaluator)[0]))

        self.plan.steps.append(fill)

    def _levels(self, run: Run) -> Reader:
        """The values that each variable can take, as an array of shape (variables, values, batch)."""
        keys, field = run
        count = len(field.elements) if isinstance(field, Choice) else self.shape.width
        if not count:
            raise UnmetError
        self.outcomes.update(dict.fromkeys(keys, count))
        if isinstance(field, Choice):
            positions = np.tile(np.arange(count)[:, None], (len(keys), 1, 1))
            return lambda _, evaluator: field.values(positions, evaluator)
        read = self.plan.values(field, (*extent(keys), count), along="values")
        return lambda genes, evaluator: read(genes, evaluator).reshape(len(keys), count, -1)

    def _network(self, nodes: list[Key], free: int, together: set[Key]) -> None:
        # Variables that share a block are one node.
        nodes, free = (nodes[free - 1 :], 1) if together else (nodes, free)
        numbers = dict.fromkeys(together, 0) | {key: number for number, key in enumerate(nodes)}
        settled = {0: 0} if together else {}
        for number, key in enumerate(nodes):
            draw = self.problem.declarations[key[0]]
            if draw.kind == "draw" and draw.domain and draw.body:
                needed = self.problem.needs([draw.body])
                settled[number] = sum(
                    {1 << n for each, n in numbers.items() if n < number and each[0] in needed}
                )
                if self.problem.is_fixed(draw.domain):
                    self.outcomes[key] = len(self.frame.elements(draw.domain, key[:0:-1]))
                    if not self.outcomes[key]:
                        raise UnmetError
        network = self._wired(nodes, free, numbers, settled)
        runs = self._runs([key for key in self.fields if key not in together])
        levels = [self._levels(run) for run in runs]
        keys = [key for run in runs for key in run.keys]
        parents = {
            key: tuple(nodes[n] for n in members(network.parents[numbers[key]]) if nodes[n] in self.outcomes)
            for key in keys
        }
        lengths = {key: tuple(self.outcomes[each] for each in (*parents[key], key)) for key in keys}
        alike = groupby(keys, lambda key: (key[0], lengths[key], bool(network.functions >> numbers[key] & 1)))
        channels = [self._channels(list(run), shape, function) for (_, shape, function), run in alike]

        def fill(genes: Array, evaluator: Evaluator) -> None:
            rows = [row for read in levels for row in read(genes, evaluator)]
            tables = [table for read in channels for table in read(genes, evaluator)]
            blocks = {
                numbers[key]: Block({key: row}, table, parents[key])
                for key, row, table in zip(keys, rows, tables, strict=True)
            }
            evaluator.model.blocks += [blocks[number] for number in network.order if number in blocks]

        self.plan.steps.append(fill)

    def _wired(
        self, nodes: list[Key], free: int, numbers: dict[Key, int], settled: dict[int, int]
    ) -> Network:
        """The first `free` nodes may come in any order. The natural one is whichever allows most links."""
        rng = Random(self.shape.wiring)
        assumed = Dependence(self.problem, self.frame, numbers).assumed()
        functions = [
            any(each.left == each.right and each.left >> n & 1 for each in assumed) for n in range(free)
        ]
        conditions = [any(each.given >> n & 1 for each in assumed) for n in range(free)]
        # As declared, conditions first, and round by round.
        keys: list[Callable[[int], Any]] = [lambda n: functions[n]]
        keys += [lambda n: (functions[n], not conditions[n]), lambda n: nodes[n][1:2]] * bool(assumed)
        orders = [[*sorted(range(free), key=key), *range(free, len(nodes))] for key in keys]
        if not self.shape.wiring:
            networks = [wire(order, settled, assumed, None) for order in dict.fromkeys(map(tuple, orders))]
            return max(networks, key=lambda network: sum(map(int.bit_count, network.parents)))
        order = rng.choice(orders)
        if rng.random() < (0.4 if assumed else 0.15):
            order[:free] = rng.sample(range(free), free)
        return wire(order, settled, assumed, rng)

    def _channels(self, keys: list[Key], lengths: tuple[int, ...], function: bool) -> Reader:
        """Each variable's law given its parents, as an array of shape (variables, *lengths, batch)."""
        *inputs, count = lengths
        if not function:
            laws = self.plan.laws((*extent(keys), *lengths), count)
            return lambda genes, evaluator: laws(genes, evaluator).reshape(len(keys), *lengths, -1)
        outputs = self.plan.values(Choice(tuple(range(count))), (len(keys), *inputs))
        options = np.arange(count)[:, None]
        return lambda genes, evaluator: evaluator.numbers.cast(
            outputs(genes, evaluator)[..., None, :] == options
        )
