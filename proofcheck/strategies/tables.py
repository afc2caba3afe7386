"""What Hypothesis draws for one model: its sizes, and then every entry of its tables.

Each choice is a position in a list that has the simplest first, so a failure shrinks to small sets and short
fractions. What is listed twice is drawn twice as often. `choose` comes from `strategies.randoms`: Hypothesis
makes, records and shrinks each choice, but spends no examples on copying one choice over another.
"""

from collections.abc import Callable, Sequence
from functools import lru_cache
from typing import Any

import numpy as np

from proofcheck.models.model import Array
from proofcheck.search.moves.palettes import PLAIN, palette
from proofcheck.search.rationals import height
from proofcheck.search.spaces.genome import GeneTable, Genome
from proofcheck.search.spaces.problem import Problem
from proofcheck.search.spaces.shapes import Shape, fitted

Choose = Callable[[Sequence[Any]], Any]

# Into a wider choice Hypothesis mixes constants from the loaded modules, so a seed would not fix the result.
LONGEST = 100
READABLE = 20  # bits, in the hardest number that is drawn
SCALES = 12  # numbers from each of the search's styles, such as very small ones
LARGEST = 8
SET_SIZES = (1, *[2] * 10, *[3] * 9, *[4] * 3, 5, LARGEST)  # little is false of a set with one member
INTEGER_PLACES = (*[1] * 6, *[2] * 6, 3, 3, 4, 6)  # counted from the least value allowed
OUTCOMES = (0, 0, 0, 3, 4, 4, 6)  # 0 stands for as many as the largest set has members
FORMS = (*(("outcomes", width) for width in OUTCOMES), *[("network", 2)] * 5, ("grid", 2), ("network", 3))
WIRINGS = (*[0] * 24, *range(1, 25))
CUTS = (True, *[False] * 49)
EDITS = 7  # numbers to try in place of an entry
LOPSIDED = (0, 1, 2, 3, 9, 19, 99, 999)
LAW_WEIGHTS = ((1,), (1,), (0, 1, 1), (1, 2), (1, 2, 3), (1, 4, 9), (1, 2, 9, 19), LOPSIDED)
CHANNEL_WEIGHTS = ((0, 1), (1, 2), (1, 2, 3), (0, 1, 2), (0, 0, 1, 9), LOPSIDED)


def shape(choose: Choose, problem: Problem) -> Shape:
    """A set is often as large as the one before it, or has one member to spare."""
    sizes, latest = [], 0
    for name in problem.sized:
        if name in problem.sets:
            alike = [latest] * 18 + [min(latest + 1, LARGEST)] * 9 if latest else []
            latest = choose(sorted([*SET_SIZES, *alike]))
        sizes.append(latest if name in problem.sets else choose(INTEGER_PLACES))
    form, width = choose(FORMS)
    wiring = choose(WIRINGS) if problem.wired else 0
    return fitted(problem, Shape(tuple(sizes), form, width or max((2, *sizes)), wiring))


def genes(choose: Choose, genome: Genome) -> Array:
    """The weights of each prior, distribution and channel, and the entries of each table of values."""
    entries = [entry for table in genome.tables for entry in _entries(choose, table, genome.constants)]
    return genome.tidy(np.array(entries, dtype=float)[:, None])[:, 0]


def cut(choose: Choose, problem: Problem, shape: Shape) -> Shape:
    """Seldom any smaller. It is for the shrinker, which upsets every table if it lowers a size itself."""
    sizes = [*shape.sizes, shape.width]
    everything = range(len(sizes))
    slots = [everything] * (max(sizes) - 2) + [[at] for at in everything for _ in range(sizes[at] - 2)]
    for places in slots:
        if choose(CUTS):
            sizes = [size - (at in places and size > 2) for at, size in enumerate(sizes)]
    return fitted(problem, shape._replace(sizes=tuple(sizes[:-1]), width=sizes[-1]))


def edits(table: GeneTable, constants: tuple[float, ...]) -> Sequence[float]:
    """Short numbers, to put in place of one entry."""
    return (0, 1, 2, 3, 9, 19) if table.law else _ladders(table, constants)[-1][:EDITS]


def _entries(choose: Choose, table: GeneTable, constants: tuple[float, ...]) -> list[float]:
    """A table keeps to a few numbers, so that zeros and ties, where inequalities break, are common."""
    options = _ladders(table, constants)
    if 0 < table.law < table.size and choose((True, False, False, False)):  # a channel that is a function
        outputs = [choose(range(table.law)) for _ in range(table.size // table.law)]
        return [float(column == output) for output in outputs for column in range(table.law)]
    # Distinct values lose nothing where they name a variable's values, or its outcomes.
    is_list = not table.law and (table.along == "values" or 1 < table.size in table.shape)
    if is_list and choose((True, True, bool(table.along), False)):
        width = table.shape[-1] if table.along else table.size
        return [options[-1][column % width % len(options[-1])] for column in range(table.size)]
    numbers = choose(options)[:LONGEST]
    return [choose(numbers) for _ in range(table.size)]


@lru_cache(maxsize=512)
def _ladders(table: GeneTable, constants: tuple[float, ...]) -> Sequence[Sequence[float]]:
    """Ever longer lists of numbers for a table. The last has its scales, and the claim's own constants."""
    if table.law:
        return LAW_WEIGHTS if table.law == table.size else CHANNEL_WEIGHTS
    if table.kind == "label":
        return [range(int(table.high) + 1)]
    styles = [sorted(dict.fromkeys(style), key=height) for style in palette(table, constants).tolist()]
    plain = styles[: PLAIN - 1]
    rest = [[number for number in style if height(number) <= READABLE] for style in styles[PLAIN:]]
    wide = {*plain[-1], *(number for style in rest for number in style[:: 1 + len(style) // SCALES])}
    return [*plain, sorted(wide, key=lambda number: (height(number), number))]
