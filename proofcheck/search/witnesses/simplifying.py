"""Fewer outcomes and smaller fractions for a model that has some property, a batch of edits at a time."""

from collections.abc import Callable

import numpy as np
from numpy.random import Generator

from proofcheck.models.model import Array
from proofcheck.search.equations import pivots, solve
from proofcheck.search.moves.sampling import structured
from proofcheck.search.moves.variation import scopes, vary
from proofcheck.search.rationals import height, rational
from proofcheck.search.spaces.genome import Genome
from proofcheck.search.spaces.space import Space
from proofcheck.search.trials import Trials

Wanted = Callable[[Space, Array], Array]  # which models of a batch have the property

PLAIN = 12  # bits, in a fraction that a reader takes in at a glance
PIVOT_SETS = 4
GENERATION_COST, GENE_COST = 5e5, 200  # of making the edits, and of weighing them
BATCH, MOST_ENTRIES = 192, 1 << 14  # edits in a generation, and genes in them all
OUTCOME_COST = 16  # in bits of a fraction: fewest outcomes come first, short of unreadable masses
DENOMINATORS = np.array([1, 2, 3, 4, 5, 6, 8, 10, 12, 16, 20, 30, 50, *10.0 ** np.arange(2, 15)])
DIGITS = np.array([0, 1, 2, 3, 4, 6, 9, 12])  # significant ones; none rounds to a power of ten


def cost(genome: Genome, genes: Array) -> Array:
    """How hard each model is to read."""
    if not genome.size:
        return np.zeros(genes.shape[1])
    weight, label = genome.weight, genome.label
    totals = genome.over_rows(np.add, genes)[weight & (genome.column == 0)]
    total: Array = _heights(genes[~weight & ~label]).sum(axis=0) + np.log2(1 + genes[label]).sum(axis=0) / 2
    total += (OUTCOME_COST * (genes[weight] > 0) + _heights(genes[weight]) / 2).sum(axis=0)
    return total + _heights(totals).sum(axis=0)  # type: ignore[no-any-return]


def is_plain(genes: Array, bits: float = PLAIN) -> bool:
    return all(height(gene) <= bits for gene in genes.tolist())


def simplify(space: Space, genes: Array, wanted: Wanted, trials: Trials, generations: int) -> Array:
    """The simplest wanted model that edits lead to from this one, which is wanted."""
    genome, rng, idle = space.genome, trials.rng, 0
    if not genome.size:
        return genes
    least = cost(genome, genes[:, None])[0]
    plain = structured(genome, rng, 32, plain=1)
    for _ in range(generations):
        children = _edits(genome, genes, plain, rng, min(BATCH, 8 + MOST_ENTRIES // genome.size))
        if space.equations:
            children = _solved(space, genes, children, trials)
        children = children[:, wanted(space, children)]
        costs = cost(genome, children)
        trials.meter.charge(GENERATION_COST + GENE_COST * children.size)
        best = costs.min(initial=np.inf)
        idle = 0 if best < least else idle + 1
        if best <= least:
            genes, least = children[:, costs.argmin()], best
        patience = 1 if is_plain(genes, 1) else 2 if is_plain(genes) else 3  # generations without gain
        if idle >= patience or not trials.meter.running:
            break
    return genes


def _solved(space: Space, genes: Array, children: Array, trials: Trials) -> Array:
    """Each rounding of the whole model is tried with each set of pivots, and each other edit with one."""
    whole = np.arange(len(DENOMINATORS) + len(DIGITS))
    picks = np.r_[np.repeat(whole, PIVOT_SETS), np.arange(len(whole), children.shape[1])]
    sets = pivots(space, genes, trials.meter, trials.rng, PIVOT_SETS)
    return solve(space, children[:, picks], trials.meter, sets[:, np.arange(len(picks)) % PIVOT_SETS])


def _edits(genome: Genome, genes: Array, plain: Array, rng: Generator, batch: int) -> Array:
    """The whole model at each precision, then parts of it replaced."""
    parents = np.repeat(genes[:, None], batch, axis=1)
    fresh = plain[:, rng.integers(plain.shape[1], size=batch)]
    # The nearest simple model may fail where one a little further off does not.
    moved = np.where(rng.random(batch) < 0.4, vary(genome, parents, fresh, rng, rare=0), parents)
    coarse = int(np.searchsorted(DENOMINATORS, _finest(genome, genes))) + 1
    denominators = DENOMINATORS[rng.integers(min(coarse, len(DENOMINATORS)), size=batch)]
    dither = rng.uniform(-1, 1, parents.shape) * (rng.random(batch) < 0.5)
    siblings = genome.starts[genome.table, None] + rng.random(batch) * genome.lengths[genome.table, None]
    options = [
        *[_fractions(genome, moved, denominators, dither)] * 3,
        _digits(genome, moved, rng.choice(DIGITS, batch)),
        *[fresh] * 2,
        np.broadcast_to(np.clip(0, genome.low, genome.high), parents.shape),
        np.where(rng.random(batch) < 0.5, genes[siblings.astype(int)], _halved(genome, parents, rng)),
    ]
    chosen, _ = scopes(genome, parents, rng)
    children = np.where(chosen, np.choose(rng.integers(len(options), size=batch), options), parents)
    # A second edit, of one gene, gets past the places where any single edit fails.
    again, models = rng.integers(genome.size, size=batch // 3), np.arange(batch // 3)
    children[again, models] = fresh[again, models]
    whole = np.hstack(
        [_fractions(genome, genes[:, None], DENOMINATORS, 0), _digits(genome, genes[:, None], DIGITS)]
    )
    return genome.tidy(np.hstack([whole, children]))


def _finest(genome: Genome, genes: Array) -> float:
    """No larger denominator than this can make the model simpler."""
    totals = genome.over_rows(np.add, genes)[genome.weight]
    denominators = [rational(gene).denominator for gene in genes.tolist()]
    return float(max(*denominators, 2) * totals.max(initial=1))


def _fractions(genome: Genome, genes: Array, denominators: Array, dither: Array | float) -> Array:
    """Rounded to a denominator for each model. Weights become whole numbers with that sum."""
    weight = genome.weight[:, None]
    shares = genes / np.where(weight, genome.over_rows(np.add, genes), 1)
    counts = np.rint(shares * denominators + dither * (genes != 0))
    counts = np.where(weight & (genes > 0) & (denominators > 8), np.maximum(counts, 1), counts)
    # The heaviest outcomes make up the total.
    heaviest = weight & (genes == genome.over_rows(np.maximum, genes))
    spare = (denominators - genome.over_rows(np.add, counts)) / genome.over_rows(np.add, heaviest * 1.0)
    rounded = np.where(weight, counts + np.where(heaviest, np.floor(spare), 0), counts / denominators)
    return np.where(genome.label[:, None], genes, rounded)


def _digits(genome: Genome, genes: Array, digits: Array) -> Array:
    """Rounded to so many significant digits. Weights become multiples of the lightest."""
    lightest = genome.over_rows(np.minimum, np.where(genes > 0, genes, np.inf))
    scaled = genes / np.where(genome.weight[:, None], lightest, 1)
    unit = 10.0 ** (np.floor(np.log10(np.abs(scaled) + (scaled == 0))) + 1 - np.maximum(digits, 1))
    rounded = np.where(digits == 0, np.sign(scaled), np.rint(scaled / unit)) * unit
    return np.where(genome.label[:, None], genes, rounded)


def _halved(genome: Genome, genes: Array, rng: Generator) -> Array:
    """Nearer to 1 in scale; or for labels, swapped with the first."""
    factor = rng.choice([2, 10, 1.1, 1e3], genes.shape[1])
    nearer = np.where(np.abs(genes) < 1, genes * factor, genes / factor)
    swapped = np.where(genes == 0, 1, genes - 1)
    return np.where(genome.label[:, None], swapped, np.where(genome.weight[:, None], np.rint(nearer), nearer))


def _heights(genes: Array) -> Array:
    distinct, inverse = np.unique(genes, return_inverse=True)
    return np.array([height(gene) for gene in distinct.tolist()])[inverse].reshape(genes.shape)
