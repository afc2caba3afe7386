"""Hypothesis as a second source of models, and as the last shrinker of witnesses.

Every choice here is made of booleans. For integers and floats, Hypothesis mixes in constants that it
reads from whatever modules are loaded and caches on disk, so one seed would not give one result.
"""

import os
import sys
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from functools import cache
from itertools import count
from random import Random
from typing import TypeVar

import numpy as np
from hypothesis import Phase, Verbosity, find, settings
from hypothesis import strategies as st
from hypothesis.errors import NoSuchExample

from proofcheck.models.model import Array
from proofcheck.search.spaces.genome import GeneTable, Genome
from proofcheck.search.spaces.problem import Problem
from proofcheck.search.spaces.shapes import Form, Shape, fitted
from proofcheck.search.spaces.space import Space

T = TypeVar("T")
# Hypothesis draws about 30,000 booleans a second: the rest of a larger genome repeats what it drew.
MOST_DRAWN = 24
MOST_CALLS, MOST_VERDICTS = 150, 40  # of the shrinker, and of those that need the kernel
EXAMPLE_COST = 1.5e6  # of drawing one model, in the evaluator's unit of work


class _Enough(BaseException):
    """Ends a run of the shrinker, which would take an ordinary exception for another failure to shrink."""


def _counts(least: int, most: int) -> st.SearchStrategy[int]:
    return st.lists(st.none(), min_size=least, max_size=most).map(len)


def _fraction(path: list[bool]) -> float:
    """The positive fraction at the end of a path down the Stern-Brocot tree. Shorter is simpler."""
    below, above = (0, 1), (1, 0)
    for right in path:
        middle = below[0] + above[0], below[1] + above[1]
        below, above = (middle, above) if right else (below, middle)
    return (below[0] + above[0]) / (below[1] + above[1])


_MAGNITUDES = st.lists(st.booleans(), max_size=6).map(lambda path: _fraction(path[1:]) if path else 0.0)


@st.composite
def shapes(draw: st.DrawFn, problem: Problem) -> Shape:
    sizes = tuple(draw(_counts(2 if name in problem.sets else 1, 4)) for name in problem.sized)
    form: Form = "network" if draw(st.booleans()) else "grid" if draw(st.booleans()) else "outcomes"
    outcomes = draw(_counts(2, 6 if form == "outcomes" else 3))
    return fitted(problem, Shape(sizes, form, outcomes, draw(_counts(0, 8))))


@st.composite
def genes(draw: st.DrawFn, genome: Genome) -> Array:
    """One model's distributions, channels, priors and tables of values."""

    def entry(table: GeneTable) -> float:
        magnitude: float = draw(_MAGNITUDES)
        if np.isfinite(table.high - table.low):
            return table.low + (table.high - table.low) * min(magnitude / 2, 1)
        if np.isfinite(table.low):
            return table.low + magnitude
        return min(table.high, 0) + (magnitude if table.high > 0 and draw(st.booleans()) else -magnitude)

    most = max(MOST_DRAWN // len(genome.tables), 2)
    tables = [np.resize([entry(t) for _ in range(min(t.size, most))], t.size) for t in genome.tables]
    return genome.tidy(np.concatenate(tables)[:, None])


def generate(
    problem: Problem, space_of: Callable[[Shape], Space | None], examples: int, seed: int
) -> list[tuple[Space, Array]]:
    """Up to so many shapes, each with the genes of one model."""
    found: list[tuple[Space, Array]] = []

    @st.composite
    def models(draw: st.DrawFn) -> None:
        shape = draw(shapes(problem))
        if (space := space_of(shape)) and space.genome.size:
            found.append((space, draw(genes(space.genome))))

    _find(models(), lambda _: False, examples, seed)
    return found


def shrink(ladders: Sequence[Sequence[T]], fails: Callable[[list[T]], bool]) -> list[T]:
    """An entry of each ladder, as early as can be, that `fails`. The last entries together do."""
    top = tuple(len(ladder) - 1 for ladder in ladders)
    verdicts, calls = {top: True}, count()

    def entries(rungs: tuple[int, ...]) -> list[T]:
        return [ladder[rung] for ladder, rung in zip(ladders, rungs, strict=True)]

    @st.composite
    def choices(draw: st.DrawFn) -> tuple[int, ...]:
        # While `pinned`, every choice is forced to the known failure. The shrinker then unpins them.
        pinned = draw(st.booleans())
        return tuple(min(draw(_counts(last * pinned, last + 1)), last) for last in top)

    def condition(rungs: tuple[int, ...]) -> bool:
        if next(calls) > MOST_CALLS or len(verdicts) > MOST_VERDICTS:
            raise _Enough
        if rungs not in verdicts:
            verdicts[rungs] = fails(entries(rungs))
        return verdicts[rungs]

    with suppress(_Enough):
        _find(choices(), condition, MOST_CALLS, 0)
    return entries(min((rungs for rungs, failed in verdicts.items() if failed), key=sum))


def _find(strategy: st.SearchStrategy[T], condition: Callable[[T], bool], examples: int, seed: int) -> None:
    """On a thread of its own, where no surrounding `@given` test or pytest plugin can see it."""
    own = settings(
        max_examples=examples,
        database=None,
        deadline=None,
        derandomize=False,
        backend="hypothesis",
        phases=(Phase.generate, Phase.shrink),
        verbosity=Verbosity.quiet,
    )
    with suppress(NoSuchExample):
        _thread().submit(find, strategy, condition, settings=own, random=Random(seed)).result()


@cache
def _thread() -> ThreadPoolExecutor:
    """It is kept, since Hypothesis goes through all of memory twice on each new thread."""
    return ThreadPoolExecutor(1)


def _end_thread() -> None:
    _thread().shutdown()
    _thread.cache_clear()


if sys.platform != "win32":  # a thread does not outlive a fork
    os.register_at_fork(before=_end_thread)
