"""Which of Shannon's inequalities to offer the linear program: likely ones first, then all that matter."""

from collections.abc import Iterator, Sequence
from itertools import islice
from math import inf
from typing import NamedTuple

from proofcheck.kernel.shannon import Information
from proofcheck.kernel.shannon.forms import Form, union
from proofcheck.kernel.shannon.problem import LinearProblem
from proofcheck.provers.shannon.cube import Cube
from proofcheck.provers.shannon.neighbours import among, cancelled, near
from proofcheck.provers.shannon.program import Column

# How many informations are put in one linear program. Those of n variables are about n^2 2^n / 8.
FEW_ELEMENTALS = 400  # with no guessing first: a few milliseconds
QUICK_ELEMENTALS = 1_900  # before the search has looked for a counterexample: 8 variables
MAX_ROUND_ELEMENTALS = 12_000  # for a sum, which may be read in several ways: 10 variables
MAX_ELEMENTALS = 70_000  # 12 variables: 20 seconds and 100 MB
MAX_GUESSES = 30_000  # a second
MAX_GUESSED_SETS = 400  # whose pairs are gone through for informations
MAX_WIDENINGS = 3  # of those sets, by the ones that may have cancelled


class Effort(NamedTuple):
    deep: bool = False
    deadline: float = inf  # by `time.monotonic`
    share: float = 1.0  # of the usual work on large programs and on the copy lemma

    def scaled(self, informations: int) -> float:
        """A limit on a program's size. More effort does not raise it, for memory's sake."""
        return max(FEW_ELEMENTALS, informations * min(1.0, self.share))


class Offer(NamedTuple):
    informations: list[Information]
    complete: bool  # whether they are all that a proof could use


def offers(
    problem: LinearProblem, target: Form, columns: Sequence[Column], effort: Effort
) -> Iterator[Offer]:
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
            yield Offer([], True)
            return
    deepest = MAX_ROUND_ELEMENTALS if problem.rounds else MAX_ELEMENTALS
    most = effort.scaled(deepest if effort.deep else QUICK_ELEMENTALS)
    # What telescopes has no sign, so guesses are poor there.
    everything = _elementals(cubes, most if problem.rounds else FEW_ELEMENTALS)
    if everything is None and (effort.deep or not problem.rounds):
        for guess in islice(_guesses(cubes, plus, minus), 1 + MAX_WIDENINGS * effort.deep):
            if len(guess) > effort.scaled(MAX_GUESSES):
                break
            yield Offer(guess, False)
        everything = _elementals(cubes, most)
    if everything is not None:
        yield Offer(everything, True)


def _elementals(cubes: Sequence[Cube], limit: float) -> list[Information] | None:
    lists = [cube.elementals(limit) for cube in cubes]
    return None if None in lists else [each for found in lists for each in found or ()]


def _guesses(cubes: Sequence[Cube], plus: set[int], minus: set[int]) -> Iterator[list[Information]]:
    if len(plus | minus) > MAX_GUESSED_SETS:
        return
    yield [each for cube in cubes for each in near(plus & cube.masks, minus & cube.masks, cube.allows)]
    while len(masks := plus | minus | (hidden := cancelled(plus, minus))) <= MAX_GUESSED_SETS:
        plus, minus = plus | hidden, minus | hidden
        families = ((cube, [mask for mask in masks if not mask & ~union(cube.atoms)]) for cube in cubes)
        yield [each for cube, family in families for each in among(family, cube.allows)]
