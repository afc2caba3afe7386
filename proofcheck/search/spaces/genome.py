"""The raw numbers behind a model. Sampling, climbing and shrinking all work on these *genes*.

A batch of genes is a float array of shape (genes, batch). The genes lie in tables, such as one for the
masses of a channel and one for a family of reals, because good guesses follow a table's structure.
"""

from collections.abc import Iterator
from functools import cached_property
from math import inf, prod
from typing import Literal, NamedTuple

import numpy as np

from proofcheck.models.model import Array

MOST_GENES = 5_000  # free numbers in one model: far more than a search can steer, or a reader check
# Squares and fifth powers of genes stay inside the range of float64.
LARGEST, SMALLEST = 1e60, 1e-60
# How near a gene may come to an open end other than zero, relative to that end.
OPEN_END = 1e-14


class GeneTable(NamedTuple):
    """weight   masses before they are scaled to sum to 1, in laws of `law` entries each
    real     a number between `low` and `high`
    integer  a whole one
    label    a position among the `high + 1` members of a set
    """

    kind: Literal["weight", "real", "integer", "label"]
    shape: tuple[int, ...]
    low: float = 0.0
    high: float = inf
    brackets: str = "[]"
    law: int = 0
    # What the last axis runs over, if it is the outcomes of one joint law or the values of one variable.
    along: Literal["", "outcomes", "values"] = ""

    @property
    def size(self) -> int:
        return prod(self.shape)

    @property
    def bounds(self) -> tuple[float, float]:
        """The least and greatest gene."""
        low, high = max(self.low, -LARGEST), min(self.high, LARGEST)
        if self.brackets[0] == "(":
            low += max(abs(low) * OPEN_END, SMALLEST)
        if self.brackets[1] == ")":
            high -= max(abs(high) * OPEN_END, SMALLEST)
        return low, high


class Genome:
    """A list of tables. Each array attribute has one row for each gene."""

    def __init__(self, tables: list[GeneTable], constants: tuple[float, ...]) -> None:
        self.tables = tables
        self.constants = constants  # the numbers that the claim mentions
        self.lengths = np.array([table.size for table in tables], dtype=int)
        self.starts = np.cumsum(self.lengths) - self.lengths
        self.size = int(self.lengths.sum())
        self.table = np.repeat(np.arange(len(tables)), self.lengths)
        bounds = np.array([table.bounds for table in tables]).reshape(-1, 2)[self.table]
        self.low, self.high = bounds[:, :1], bounds[:, 1:]
        kinds = np.array([table.kind for table in tables], dtype=str)[self.table]
        self.weight, self.label = kinds == "weight", kinds == "label"
        self.whole = self.label | (kinds == "integer")
        self.smooth = np.flatnonzero(~self.whole & (self.low < self.high)[:, 0])

    def __iter__(self) -> Iterator[tuple[GeneTable, slice]]:
        for table, start in zip(self.tables, self.starts.tolist(), strict=True):
            yield table, slice(start, start + table.size)

    @cached_property
    def row(self) -> Array:
        """A number for each law, and for each row of any other table."""
        return np.asarray(np.cumsum(self.column == 0) - 1)

    @cached_property
    def column(self) -> Array:
        """The position within a row."""
        widths = np.array([table.law or table.shape[-1] for table in self.tables], dtype=int)
        return np.asarray((np.arange(self.size) - self.starts[self.table]) % widths[self.table])

    def over_rows(self, operation: np.ufunc, genes: Array) -> Array:
        """For each gene, a reduction of its row."""
        return operation.reduceat(genes, np.flatnonzero(self.column == 0)).take(self.row, axis=0)

    def over_tables(self, operation: np.ufunc, genes: Array) -> Array:
        return operation.reduceat(genes, self.starts).take(self.table, axis=0)

    def richness(self, genes: Array) -> Array:
        """How far each model is from degenerate: its rows that vary, and its possible outcomes."""
        values, starts = genes[~self.weight], np.flatnonzero(self.column[~self.weight] == 0)
        varied = np.maximum.reduceat(values, starts) > np.minimum.reduceat(values, starts)
        return np.asarray(varied.sum(axis=0) + (genes[self.weight] > 0).sum(axis=0) / 2)

    def tidy(self, genes: Array) -> Array:
        """Bring the genes into range, in place. A law with no weight becomes uniform."""
        np.fmin(np.fmax(genes, self.low, out=genes), self.high, out=genes)
        genes[self.whole] = np.rint(genes[self.whole])
        for table, rows in self:
            if table.law:
                laws = genes[rows].reshape(table.size // table.law, table.law, genes.shape[1])
                genes[rows] = (laws + ~laws.any(axis=1, keepdims=True)).reshape(genes[rows].shape)
        return genes

    def reach(self, genes: Array) -> tuple[Array, Array]:
        """Two natural step lengths for each gene: its table's magnitude, and its distance from an edge.

        The first finds a new region, and the second works at any scale, as a step in the logarithm would.
        """
        return self.stride(genes), np.abs(genes - self.edge(genes))

    def stride(self, genes: Array) -> Array:
        magnitude = np.where(
            self.weight[:, None],
            self.over_rows(np.maximum, genes),
            self.over_tables(np.maximum, np.abs(genes)),
        )
        return np.asarray(np.minimum(np.where(magnitude > 0, magnitude, 1), self.high - self.low))

    def edge(self, genes: Array) -> Array:
        """The nearest of zero and the two bounds."""
        bound = np.where(genes - self.low <= self.high - genes, self.low, self.high)
        return np.where(np.abs(genes) < np.abs(genes - bound), 0, bound)
