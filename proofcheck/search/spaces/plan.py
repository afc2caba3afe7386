"""Instructions for reading a model out of genes, built up one table at a time."""

from collections.abc import Callable

import numpy as np

from proofcheck.models.evaluator import Evaluator
from proofcheck.models.model import Array
from proofcheck.search.spaces.fields import Field
from proofcheck.search.spaces.genome import MOST_GENES, GeneTable
from proofcheck.source import LimitError

# From a batch of genes to some of a model's arrays. The evaluator knows the parts already filled in.
Reader = Callable[[Array, Evaluator], Array]


class UnmetError(Exception):
    """No model of this shape meets the assumptions."""


class Plan:
    def __init__(self) -> None:
        self.tables: list[GeneTable] = []
        self.size = 0
        self.steps: list[Callable[[Array, Evaluator], None]] = []  # each fills in part of the model

    def values(self, field: Field, shape: tuple[int, ...], **details: str) -> Reader:
        """Members of a field, as an array of shape (*shape, batch)."""
        table = field.table(shape)._replace(**details)  # type: ignore[arg-type]
        low, high = table.bounds
        if not (low <= high or (table.low == table.high and table.brackets == "[]")):
            raise UnmetError
        rows = self._reserve(table)
        return lambda genes, evaluator: field.values(genes[rows], evaluator).reshape(*shape, -1)

    def laws(self, shape: tuple[int, ...], law: int, **details: str) -> Reader:
        """Distributions on `law` outcomes, as an array of shape (laws, law, batch)."""
        table = GeneTable("weight", shape, law=law)._replace(**details)  # type: ignore[arg-type]
        if not table.size:
            raise UnmetError
        if law == 1:
            return lambda _, evaluator: np.tile(evaluator.numbers.constant(1), (table.size, 1, 1))
        rows = self._reserve(table)

        def read(genes: Array, _: Evaluator) -> Array:
            weights = genes[rows].reshape(-1, law, genes.shape[1])
            return weights * (1 / weights.sum(axis=1, keepdims=True))  # type: ignore[no-any-return]

        return read

    def _reserve(self, table: GeneTable) -> slice:
        self.tables.append(table)
        self.size += table.size
        if self.size > MOST_GENES:
            raise LimitError(f"a model would have more than {MOST_GENES:,} free numbers")
        return slice(self.size - table.size, self.size)
