"""Small random changes to genes, at every scale."""

from collections.abc import Callable

import numpy as np
from numpy.random import Generator

from proofcheck.models.model import Array
from proofcheck.search.spaces.genome import Genome


def scopes(genome: Genome, genes: Array, rng: Generator) -> tuple[Array, Array]:
    """For each model, the genes to change together, and whether they are tied and should stay so.

    They are one gene, its row, its column (which is one outcome), its table, its equals, some, or all.
    """
    size, batch = genes.shape
    alone = np.arange(size)
    groups = np.array([alone, alone, genome.row, genome.column, genome.table, genome.table, 0 * alone])
    kind = rng.integers(len(groups) + 1, size=batch)
    group = groups[np.minimum(kind, len(groups) - 1)].T
    focus, models = rng.integers(size, size=batch), np.arange(batch)
    tied, some = kind == len(groups) - 2, kind == len(groups)
    chosen = (group == group[focus, models]) & (~tied | (genes == genes[focus, models]))
    chosen[:, some] = rng.random((size, int(some.sum()))) * size < 3
    return chosen, tied


def vary(genome: Genome, parents: Array, fresh: Array, rng: Generator, rare: float = 0.08) -> Array:
    """One change to each parent: for a share `rare`, a rare outcome. `fresh` holds as many new samples."""
    size, batch = parents.shape
    chosen, tied = scopes(genome, parents, rng)
    noise = rng.standard_normal((size, batch))
    shared, draw = rng.standard_normal(int(batch)), rng.random(int(batch))
    noise[:, tied] = shared[tied]
    sibling = rng.random((batch, 1))
    stretch: Array = 10.0 ** (1 - 3 * draw)
    starts, lengths = genome.starts[genome.table], genome.lengths[genome.table]

    def scaled(genes: Array, centre: Array, exponent: Array) -> Array:
        return np.asarray(centre + (genes - centre) * np.exp(exponent))

    # Each gets the parents that take it, and their places in the batch.
    moves: dict[str, Callable[[Array, Array], Array]] = {
        "step": lambda x, at: x + genome.stride(x) * noise[:, at] * 10.0 ** (-3 * draw[at]),
        "tiny step": lambda x, at: x + genome.stride(x) * noise[:, at] * 10.0 ** (-16 * draw[at] ** 2),
        "scale each": lambda x, at: scaled(x, genome.edge(x), stretch[at] * noise[:, at]),
        "scale all": lambda x, at: scaled(x, genome.edge(x), stretch[at] * shared[at]),
        "spread": lambda x, at: scaled(
            x, genome.over_tables(np.add, x) / lengths[:, None], stretch[at] * shared[at] / 3
        ),
        "redraw": lambda _, at: np.where(tied[at], fresh[:, at][starts], fresh[:, at]),
        "copy": lambda x, at: np.take_along_axis(x, (starts + sibling[at] * lengths).T.astype(int), 0),
        "snap": lambda x, at: np.where(draw[at] < 0.7, genome.edge(x), np.rint(x)),
    }
    picks = rng.integers(len(moves), size=batch)
    takes = {name: picks == index for index, name in enumerate(moves)}
    children = np.empty_like(parents)
    for name, move in moves.items():
        at = np.flatnonzero(takes[name])
        children[:, at] = move(parents[:, at], at)
    if genome.label.any():
        # Labels have no near neighbours: a few are drawn again, and a broad change leaves them alone.
        few = (chosen[genome.label].sum(axis=0) <= 2) | takes["redraw"]
        redrawn = np.where(takes["copy"], children[genome.label], fresh[genome.label])
        children[genome.label] = np.where(few, redrawn, parents[genome.label])
    children = np.where(chosen, children, parents)
    if genome.weight.any():
        at = np.flatnonzero(rng.random(batch) < rare)
        children[:, at] = _with_rare_outcome(genome, parents[:, at], fresh[:, at], rng)
    return genome.tidy(children)


def _with_rare_outcome(genome: Genome, parents: Array, fresh: Array, rng: Generator) -> Array:
    """The lightest outcome of some law becomes a new and rare one."""
    batch, weights = parents.shape[1], np.flatnonzero(genome.weight)
    law = genome.row[:, None] == genome.row[rng.choice(weights, batch)]
    lightest = np.where(law, parents * (1 + 1e-3 * rng.random(parents.shape)), np.inf).argmin(axis=0)
    listed = np.array([table.along == "outcomes" for table in genome.tables])[genome.table]
    outcome = (genome.column[:, None] == genome.column[lightest]) & listed[:, None] & listed[lightest]
    children = np.where(outcome, fresh, parents)
    heaviest = np.where(law, parents, 0).max(axis=0, initial=0)
    children[lightest, np.arange(batch)] = heaviest * 10.0 ** -np.rint(2 + 12 * rng.random(batch) ** 2)
    return children
