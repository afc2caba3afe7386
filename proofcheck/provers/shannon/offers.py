"""Which of Shannon's inequalities to offer the linear program: likely ones first, then all that matter."""

from collections.abc import Iterator, Sequence
from math import inf
from typing import NamedTuple

from proofcheck.kernel.shannon import Information
from proofcheck.kernel.shannon.forms import Form, union
from proofcheck.kernel.shannon.problem import Problem
from proofcheck.provers.shannon.cube import Cube
from proofcheck.provers.shannon.neighbours import among, cancelled, near
from proofcheck.provers.shannon.program import Column

# How many elemental inequalities are put in one linear program.
FEW_ELEMENTALS = 400  # with no guessing first: a few milliseconds
QUICK_ELEMENTALS = 1000  # before the search has looked for a counterexample: all those of 7 variables
MAX_ROUND_ELEMENTALS = 12_000  # for a sum, which may be read in several ways: all those of 10 variables
MAX_ELEMENTALS = 70_000  # all those of 12 variables: half a minute
MAX_GUESSED_SETS = 400  # whose pairs are gone through for informations
QUICK_GUESSES, MAX_GUESSES = 5_000, 30_000  # informations among them, in one program
MAX_WIDENINGS = 3  # of those sets, by the ones that may have cancelled


class Effort(NamedTuple):
    deep: bool = False
    deadline: float = inf  # by `time.monotonic`


class Offer(NamedTuple):
    informations: list[Information]
    complete: bool  # whether they are all that a proof could use


def offers(problem: Problem, target: Form, columns: Sequence[Column], effort: Effort) -> Iterator[Offer]:
    signed = [*target.items(), *((row, -w) for column in columns for row, w in column.form.items())]
    plus = {row for row, weight in signed if isinstance(row, int) and weight > 0}
    minus = {row for row, weight in signed if isinstance(row, int) and weight < 0}
    # No information joins two events, or a round to what lies outside it.
    readers = [problem.reader, *(rounds.reader for rounds in problem.rounds)]
    worlds = [union(bits.values()) for reader in readers for bits in reader.bits.values()]
    cubes = [Cube({mask for mask in plus | minus if mask & world}) for world in worlds]
    for cube in () if problem.rounds else cubes:
        cube.sift(target, [column.form for column in columns])
        if cube.violated:
            return
    everything = _elementals(cubes, FEW_ELEMENTALS)
    if everything is None:
        if len(plus | minus) <= MAX_GUESSED_SETS:
            guesses = (near(plus & cube.masks, minus & cube.masks, cube.allows) for cube in cubes)
            yield Offer([each for guess in guesses for each in guess], False)
        everything = _elementals(cubes, QUICK_ELEMENTALS)
    if everything is None:
        yield from _widened(cubes, plus, minus, effort.deep)
    if everything is None and effort.deep:
        everything = _elementals(cubes, MAX_ROUND_ELEMENTALS if problem.rounds else MAX_ELEMENTALS)
    if everything is not None:
        yield Offer(everything, True)


def _elementals(cubes: Sequence[Cube], limit: int) -> list[Information] | None:
    lists = [cube.elementals(limit) for cube in cubes]
    return None if None in lists else [each for found in lists for each in found or ()]


def _widened(cubes: Sequence[Cube], plus: set[int], minus: set[int], deep: bool) -> Iterator[Offer]:
    times, limit = (MAX_WIDENINGS, MAX_GUESSES) if deep else (1, QUICK_GUESSES)
    for _ in range(times):
        if len(plus | minus) > MAX_GUESSED_SETS:
            return
        hidden = cancelled(plus, minus)
        plus, minus = plus | hidden, minus | hidden
        if len(plus | minus) <= MAX_GUESSED_SETS:
            worlds = ((union(cube.atoms), cube.allows) for cube in cubes)
            found = (
                among([mask for mask in plus | minus if not mask & ~own], allows) for own, allows in worlds
            )
            informations = [each for some in found for each in some]
            if len(informations) > limit:
                return
            yield Offer(informations, False)
