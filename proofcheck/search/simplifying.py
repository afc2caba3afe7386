"""Fewer outcomes and smaller fractions for a model that has some property, a batch of edits at a time."""

from collections.abc import Callable

import numpy as np
from numpy.random import Generator

from proofcheck.models.model import Array
from proofcheck.search.equations import PLAIN_HEIGHT, solve
from proofcheck.search.genome import Genome
from proofcheck.search.rationals import height
from proofcheck.search.sampling import structured
from proofcheck.search.space import Space
from proofcheck.search.trials import Trials
from proofcheck.search.variation import scopes

Wanted = Callable[[Space, Array], Array]  # which models of a batch have the property

OUTCOME_COST = 16  # in bits of a fraction: fewest outcomes come first, short of unreadable masses
DENOMINATORS = np.array([1, 2, 3, 4, 5, 6, 8, 10, 12, 16, 20, 30, 50, *10.0 ** np.arange(2, 15)])
DIGITS = np.array([0, 1, 2, 3, 4, 6, 9, 12])  # significant ones; none rounds to a power of ten
PATIENCE = 2  # generations without gain


def cost(genome: Genome, genes: Array) -> Array:
    """How hard each model is to read."""
    if not genome.size:
        return np.zeros(genes.shape[1])
    weight, label = genome.weight, genome.label
    totals = genome.over_rows(np.add, genes)[weight & (genome.column == 0)]
    total: Array = _heights(genes[~weight & ~label]).sum(axis=0) + np.log2(1 + genes[label]).sum(axis=0) / 2
    total += (OUTCOME_COST * (genes[weight] > 0) + _heights(genes[weight]) / 2).sum(axis=0)
    return total + _heights(totals).sum(axis=0)  # type: ignore[no-any-return]


def is_plain(genes: Array) -> bool:
    return all(height(gene) <= PLAIN_HEIGHT / 2 for gene in genes.tolist())


def simplify(space: Space, genes: Array, wanted: Wanted, trials: Trials, generations: int) -> Array:
    """The simplest wanted model that edits lead to from this one, which is wanted."""
    genome, rng, idle = space.genome, trials.rng, 0
    batch = 96 if space.problem.equations else 192
    if not genome.size:
        return genes
    least = cost(genome, genes[:, None])[0]
    plain = structured(genome, rng, 32, plain=1)
    for _ in range(generations):
        children, changed = _edits(genome, genes, plain, rng, batch)
        if space.problem.equations:
            # What is already hard to read absorbs the edit, with a few other genes to help.
            rough = _heights(genes[:, None]) > PLAIN_HEIGHT
            helpers = rng.random(children.shape) * genome.size < rng.integers(4, size=children.shape[1])
            children = solve(space, children, trials.meter, rough & ~changed | helpers)
        children = children[:, wanted(space, children)]
        costs = cost(genome, children)
        idle += 1
        if len(costs) and costs.min() <= least:
            idle *= costs.min() == least
            genes, least = children[:, costs.argmin()], costs.min()
        if idle >= PATIENCE + (not is_plain(genes)) or not trials.meter.running:
            break
    return genes


def _edits(genome: Genome, genes: Array, plain: Array, rng: Generator, batch: int) -> tuple[Array, Array]:
    """Each rounding of the whole model, then parts of it replaced; and which genes were."""
    roundings = _roundings(genome, genes[:, None])
    parents = np.repeat(genes[:, None], batch, axis=1)
    zero = np.clip(0, genome.low, genome.high)
    siblings = genome.starts[genome.table, None] + rng.random((1, 8)) * genome.lengths[genome.table, None]
    others = np.hstack([plain, np.repeat(zero, 16, axis=1), genes[siblings.astype(int)]])
    pool = np.hstack([roundings, others, others])
    chosen, _ = scopes(genome, parents, rng)
    children = np.where(chosen, pool[:, rng.integers(pool.shape[1], size=batch)], parents)
    # A second edit, of one gene, gets past the places where any single edit fails.
    again, models = rng.integers(genome.size, size=batch // 3), np.arange(batch // 3)
    children[again, models] = pool[again, rng.integers(pool.shape[1], size=len(again))]
    chosen[again, models] = True
    everything = np.ones(roundings.shape, dtype=bool)
    return genome.tidy(np.hstack([roundings, children])), np.hstack([everything, chosen])


def _roundings(genome: Genome, genes: Array) -> Array:
    """To each denominator, and to each number of digits. Weights come out whole where they can."""
    weight = genome.weight[:, None]
    peak = genome.over_rows(np.maximum, genes)
    masses = genes / np.where(weight, genome.over_rows(np.add, genes), 1)
    counts = np.rint(masses * DENOMINATORS)
    counts = np.where(weight & (genes > 0) & (DENOMINATORS > 8), np.maximum(counts, 1), counts)
    # The heaviest outcome makes up the total.
    heaviest = weight & (genes == peak)
    spare = (DENOMINATORS - genome.over_rows(np.add, counts)) / genome.over_rows(np.add, heaviest * 1.0)
    fractions = np.where(weight, counts + np.where(heaviest, np.floor(spare), 0), counts / DENOMINATORS)

    scaled = genes / np.where(weight, peak, 1)
    decade = np.floor(np.log10(np.abs(scaled) + (scaled == 0)))
    unit = 10.0 ** (decade + 1 - np.maximum(DIGITS, 1))
    digits = np.where(DIGITS == 0, np.sign(scaled), np.rint(scaled / unit)) * unit
    lightest = genome.over_rows(np.minimum, np.where(genes > 0, genes, np.inf))
    multiples = np.where(weight, np.rint(genes / lightest * [1, 2]), np.sign(genes) * [1, 0.5])
    halved = np.where(genome.whole[:, None], np.floor(genes * [0.5, 0.9]), genes * [0.5, 0.1])
    rounded = np.where(genome.label[:, None], genes, np.hstack([fractions, digits, multiples]))
    return np.hstack([rounded, halved])


def _heights(genes: Array) -> Array:
    distinct, inverse = np.unique(genes, return_inverse=True)
    return np.array([height(gene) for gene in distinct.tolist()])[inverse].reshape(genes.shape)
