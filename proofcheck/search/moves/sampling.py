"""Batches of genes drawn afresh: structured ones, which find most errors, and smooth ones for volume."""

from functools import lru_cache
from itertools import combinations

import numpy as np
from numpy.random import Generator

from proofcheck.models.model import Array
from proofcheck.search.moves.palettes import PLAIN, WIDTH, palette, plainest
from proofcheck.search.spaces.genome import GeneTable, Genome

# The most digits by which nearly equal entries agree. Squared differences are lost to rounding past it.
NEARNESS = 7
# Shares of the structured models: regular throughout, and among those, with each table regular.
REGULAR, KEEPS_REGULAR = 0.2, 0.7
# Shares in which a channel is a function, a law is uniform but for its last mass, a table of reals is
# rescaled, and a table copies an earlier one.
FUNCTION, LAST_APART, ZOOMED, COPIED = 0.3, 0.15, 0.3, 0.25
# How often rows count upwards, by what they run over. Distinct values lose nothing, and ties come cheaply.
RAMPS = {"": 0.1, "outcomes": 0.3, "values": 0.6}
LARGE_TABLE = 25  # entries, from which on a random table is seldom of any use


def structured(genome: Genome, rng: Generator, batch: int, plain: float) -> Array:
    """Tables with ties, zeros and symmetry. The first share `plain` of them hold only small fractions."""
    genes = np.empty((genome.size, batch))
    fancy = np.arange(batch) >= plain * batch
    # Some models are regular throughout: uniform laws, diagonal tables, and values that count upwards.
    regular = rng.random(batch) < REGULAR
    earlier: dict[GeneTable, Array] = {}
    for table, rows in genome:
        part = _styled(table, genome.constants, rng, fancy)
        near, depth, pattern, special, copy, ramp = rng.random((6, batch))
        # Zero makes a tie exact, and anything else leaves it nearly so.
        slack = (fancy & (near < 0.5) & (table.kind != "label")) * 10.0 ** -np.ceil(NEARNESS * depth**2)
        if table.size > 1:
            patterns = _patterns(table.shape)
            choice = (pattern * 2 * len(patterns)).astype(int)
            choice = np.where(regular & (pattern < KEEPS_REGULAR), 1, choice * (choice < len(patterns)))
            tied = np.take_along_axis(part, patterns[choice].T, 0)
            part = tied + slack * (part - tied)
        if 1 < table.law < table.size:
            function = _deterministic(table, rng, batch) + slack * part
            part = np.where(~regular & (special < FUNCTION), function, part)
        elif table.law:
            part[:, (regular & (special < KEEPS_REGULAR)) | (special < LAST_APART)] = 1
            part[-1] = np.where(special < LAST_APART, slack, part[-1])
        elif table.shape[-1] > 1:
            single = table.along == "values" or table.size == table.shape[-1]
            share = np.where(regular & single, 1 if table.along else 0.6, RAMPS[table.along])
            part = np.where(ramp < share, _ramped(table, part, rng), part)
        if table.kind == "real":
            part = _zoomed(table, genome.constants, part, rng, fancy & (special < ZOOMED))
        if table in earlier:
            part = np.where(copy < COPIED, earlier[table] + slack * (part - earlier[table]), part)
        genes[rows] = earlier[table] = part
    _add_codes(genome, genes[:, 1::3], rng)
    return genome.tidy(genes)


def crisp(genome: Genome, rng: Generator, batch: int, rare: bool = False) -> Array:
    """A few equally likely outcomes, functions for channels, and two or three values to a table.

    The last outcome, or all but two, may be `rare`. Many a case of equality turns the wrong way under those.
    """
    genes = np.empty((genome.size, batch))
    for table, rows in genome:
        if not table.law:
            values = plainest(table)
            choices = np.minimum(2 + (rng.random(batch) < 0.3 * (not rare)), len(values))
            genes[rows] = values[(rng.random((table.size, batch)) * choices).astype(int)]
            if not rare and sum(length > 1 for length in table.shape) > 1:
                some = genes[rows, :: 2 if table.size >= LARGE_TABLE else 6]
                diagonal = _patterns(table.shape)[1][:, None] == 0
                some[:] = values[(diagonal ^ (rng.random(some.shape[1]) < 0.5)) % len(values)]
                # A Latin square, in which every row tells the columns apart.
                ramp = _ramped(table._replace(along=""), genes[rows, :1], rng)[: table.shape[-1]]
                genes[rows, 2::8] = ramp[np.indices(table.shape).sum(axis=0).ravel() % len(ramp)]
            if table.along == "values" or (table.along and table.size == table.shape[-1]):
                genes[rows, ::2] = _ramped(table, genes[rows, ::2], rng)
        elif table.law < table.size:
            genes[rows] = _deterministic(table, rng, batch)
        else:
            support = 1 if table.along else rng.choice((0.5, 1), batch)
            genes[rows] = rng.random((table.size, batch)) < support
            if rare:
                genes[rows.stop - 1] = 10.0 ** -rng.choice((3, 4, 4, 5, 5, 6), batch)
                genes[rows.start + 2 : rows.stop, ::4] = genes[rows.stop - 1, ::4]
    return genome.tidy(genes)


def linear(genome: Genome, rng: Generator, batch: int) -> Array:
    """Linear codes alone, in a shape whose number of outcomes is a power."""
    genes = crisp(genome, rng, batch)
    _add_codes(genome, genes, rng)
    return genome.tidy(genes)


def smooth(genome: Genome, rng: Generator, batch: int) -> Array:
    """Generic tables, with no ties or zeros, at the least cost for each model."""
    genes = rng.random((genome.size, batch))
    for table, rows in genome:
        part, (low, high) = genes[rows], table.bounds
        if table.kind == "weight":
            for start in (batch // 3, 2 * batch // 3):
                part[:, start:] *= part[:, start:]
        elif np.isfinite(table.high - table.low):
            part *= high - low + (table.kind != "real")
            part += low
        else:
            spread = np.tan(np.pi * (part - 0.5)) * 10.0 ** (2 * rng.standard_normal(batch))
            part[:] = low + abs(spread) if table.low > -np.inf else np.minimum(spread, high - abs(spread))
            np.clip(part, low, high, out=part)
        if table.kind in ("label", "integer"):
            np.floor(part, out=part)
    return genes


def _styled(table: GeneTable, constants: tuple[float, ...], rng: Generator, fancy: Array) -> Array:
    styles = palette(table, constants)
    style = (rng.random(len(fancy)) * np.where(fancy, len(styles), PLAIN)).astype(int)
    picks = rng.integers(WIDTH, size=(table.size, len(fancy)), dtype=np.uint8)
    return styles.ravel()[style * WIDTH + picks]  # type: ignore[no-any-return]


@lru_cache(maxsize=256)
def _patterns(shape: tuple[int, ...]) -> Array:
    """Ways to tie a table's entries together. In each row, the entry that each entry copies.

    The first leaves them free, and the second sets the diagonal against the rest.
    """
    axes = list(np.indices(shape).reshape(len(shape), -1))
    span, last = 2 * max(shape) ** 2, axes[-1]
    keys: list[list[Array]] = [axes, [0 * last], [np.sum(axes, axis=0) % shape[-1]], [*axes[:-1], last == 0]]
    keys.append([*axes[:-1], np.minimum(last, shape[-1] - 1 - last)])
    long = [axis for axis, length in enumerate(shape) if length > 1][:4]
    keys += [[*axes[:axis], *axes[axis + 1 :]] for axis in long if len(long) > 1]
    for a, b in combinations(long, 2):
        i, j = axes[a], axes[b]
        others = [axis for position, axis in enumerate(axes) if position not in (a, b)]
        symmetric = np.maximum(i, j) * max(shape) + np.minimum(i, j)
        keys += [[key, *others] for key in (i == j, i == j, (i - j) % shape[b], symmetric, i <= j)]
    square = next(((a, b) for a, b in combinations(long, 2) if shape[a] == shape[b]), long[:2])
    others = [axis for position, axis in enumerate(axes) if position not in square]
    keys.insert(1, [axes[square[0]] == axes[square[1]], *others] if len(square) > 1 else [last == 0])
    patterns = []
    for key in keys:
        code = 0 * last
        for part in key:
            code = code * span + part
        _, first, inverse = np.unique(code, return_index=True, return_inverse=True)
        patterns.append(first[inverse])
    return np.array(patterns)


def _deterministic(table: GeneTable, rng: Generator, batch: int) -> Array:
    """Channels that are functions: any; the sum of their inputs, a copy or a parity; or whether two agree."""
    chosen = rng.integers(table.law, size=(table.size // table.law, 1, batch))
    chosen[:, 0, ::4] = np.indices(table.shape).sum(axis=0).reshape(-1, table.law)[:, :1] % table.law
    if len(inputs := table.shape[:-1]) > 1 and table.shape[-1] == table.law:
        chosen[:, 0, 2::8] = _patterns(inputs)[1][:, None] != 0
    return (chosen == np.arange(table.law)[:, None]).reshape(table.size, batch)  # type: ignore[no-any-return]


def _ramped(table: GeneTable, part: Array, rng: Generator) -> Array:
    """With rows that count upwards, or that divide a bounded interval evenly."""
    width, span = table.shape[-1], table.high - table.low
    steps = np.arange(width, dtype=float)[:, None]
    if table.kind != "real":
        steps %= span + 1
    elif np.isfinite(span):
        steps *= span / max(width - 1, 1)
    ramp = table.low + steps if np.isfinite(table.low) else min(table.high - width + 1, 0) + steps
    rows = part.reshape(-1, width, part.shape[1])
    chosen = rng.random((len(rows), 1, part.shape[1])) * len(rows) < 1 if table.along == "outcomes" else True
    return np.where(chosen, ramp, rows).reshape(part.shape)


def _zoomed(
    table: GeneTable, constants: tuple[float, ...], part: Array, rng: Generator, where: Array
) -> Array:
    """The same table drawn in towards a simple number, or, if there is room, stretched away from it."""
    centres = palette(table, constants)[1]
    centre = centres[rng.integers(WIDTH, size=len(where))]
    decades = rng.uniform(-1, 0 if np.isfinite(table.high - table.low) else 1, len(where))
    factor = 10.0 ** np.rint(NEARNESS * decades * abs(decades))
    return np.where(where, centre + factor * (part - centre), part)


def _add_codes(genome: Genome, genes: Array, rng: Generator) -> None:
    """If there are m^d outcomes, make them equally likely vectors, and each variable a linear map of them."""
    tables = [(table, rows) for table, rows in genome if table.along == "outcomes"]
    vectors = _vectors(tables[0][0].shape[-1]) if tables else None
    if vectors is None:
        return
    modulus, batch = vectors.max() + 1, genes.shape[1]
    for table, rows in tables:
        if table.kind == "weight":
            genes[rows] = 1
            continue
        count = table.size // len(vectors)
        maps = rng.integers(modulus, size=(2, count, vectors.shape[1], batch))
        # In most models, some variables carry two symbols.
        maps[1] *= rng.random((count, 1, batch)) < np.resize([0, 0.3, 0.3, 0.6], batch)
        first, second = (vectors.astype(float) @ maps) % modulus
        labels = (first + modulus * second).reshape(table.size, batch)
        genes[rows] = labels + max(table.low, 0) if table.high - table.low >= 1 else labels * table.high


@lru_cache(maxsize=64)
def _vectors(count: int) -> Array | None:
    """All the vectors over the integers modulo some m, if there are m^d = `count` of them with d > 1."""
    for dimension in range(count.bit_length(), 1, -1):
        modulus = round(count ** (1 / dimension))
        if modulus > 1 and modulus**dimension == count:
            return np.indices((modulus,) * dimension).reshape(dimension, -1).T
    return None
