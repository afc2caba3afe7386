"""What a search has seen, short of a counterexample: how much, and the models that stand out."""

from collections.abc import Iterator
from itertools import zip_longest
from typing import NamedTuple

import numpy as np
from numpy.random import Generator

from proofcheck.models.model import Array
from proofcheck.search.scoring import TIED, Scores
from proofcheck.search.spaces.shapes import Shape
from proofcheck.search.spaces.space import Space
from proofcheck.search.witnesses.simplifying import cost, is_plain

SHORTLIST = 48  # the first models of a batch, which are the plain ones, among which the simplest is sought
PLAINEST = 4  # of each kind, from the first and smallest shapes
NUDGE = 1e-24
SIZEABLE = 1e-9  # smaller sides are as good as zero


class Candidate(NamedTuple):
    space: Space
    genes: Array
    merit: float = 0.0  # in whatever it was picked for
    nudge: Array | None = None  # added to the genes exactly, being too small for a float to hold

    @property
    def identity(self) -> tuple[Shape, bytes]:
        return self.space.shape, self.genes.tobytes() + (b"" if self.nudge is None else self.nudge.tobytes())


def simplest(space: Space, genes: Array, among: Array) -> int:
    shortlist = min(SHORTLIST, 1 + SHORTLIST**2 // max(space.genome.size, 1))
    return int(among[cost(space.genome, genes[:, among[:shortlist]]).argmin()])


def hardness(candidate: Candidate) -> float:
    return float(cost(candidate.space.genome, candidate.genes[:, None])[0])


def _richness(candidate: Candidate) -> float:
    return float(candidate.space.genome.richness(candidate.genes[:, None])[0])


def _picked(space: Space, genes: Array, index: int, merit: float = 0) -> Candidate:
    """A copy, so that the batch need not be kept."""
    return Candidate(space, genes[:, index].copy(), merit)


class Records:
    def __init__(self, rng: Generator) -> None:
        self.rng = rng
        self.models = 0
        self.sizes: dict[str, tuple[int, int]] = {}
        self.closest: Candidate | None = None  # by the ratio of the sides
        self.tie: Candidate | None = None  # a case of equality, with sides other than zero if there is one
        self.undefined: Candidate | None = None
        # What floats cannot settle: failures that may be rounding, ties, the neighbours of ties,
        # and any model at all, in case rounding hides everything.
        self._hairs: list[Candidate] = []
        self._ties: list[Candidate] = []
        self._nudged: list[Candidate] = []
        self._others: list[Candidate] = []
        self._settled: set[tuple[Shape, bytes]] = set()

    def add(self, space: Space, genes: Array, scores: Scores) -> None:
        if self.undefined is None and len(among := np.flatnonzero(scores.undefined & (scores.unmet == 0))):
            # Overflow looks like an undefined side too, but not with small numbers.
            found = _picked(space, genes, simplest(space, genes, among))
            self.undefined = found if is_plain(found.genes) else None
        if not len(admitted := np.flatnonzero(scores.admitted)):
            return
        self.models += len(admitted)
        for name, (low, high) in space.sizes(genes, admitted).items():
            least, most = self.sizes.get(name, (low, high))
            self.sizes[name] = min(least, low), max(most, high)

        self._keep_closest(space, genes, scores, admitted)
        self._keep_plain(space, genes, scores, admitted[:SHORTLIST])

    def _keep_closest(self, space: Space, genes: Array, scores: Scores, admitted: Array) -> None:
        """The nearest to failing of the models that hold, and the clearest of those that seem to fail."""
        ratio = np.where(scores.up < scores.down, scores.ratio(SIZEABLE), TIED)
        best = admitted[ratio[admitted].argmax()]
        if self.closest is None or ratio[best] > self.closest.merit * 0.99:
            self.closest = _picked(space, genes, best, ratio[best])
        if len(among := admitted[(scores.up > scores.down)[admitted]]):
            # A side that rounding has wiped out says least.
            merit = np.where(scores.down > 0, np.minimum(scores.ratio(0), 1), 0)[among] + scores.gap[among]
            self._hairs.append(_picked(space, genes, among[merit.argmax()], merit.max()))

    def _keep_plain(self, space: Space, genes: Array, scores: Scores, early: Array) -> None:
        """Cases of equality, their neighbours, and any others that the kernel could check quickly."""
        tie = early[scores.tied[early].argmax()]
        if scores.tied[tie] >= 0 and is_plain(genes[:, tie]):
            self._ties.append(_picked(space, genes, tie, (scores.tied[tie] > 0) - space.genome.size / 1000))
            if self.tie is None or scores.tied[tie] > SIZEABLE >= self.tie.merit:
                self.tie = _picked(space, genes, tie, scores.tied[tie])
        if len(self._nudged) < SHORTLIST and len(space.genome.smooth) and not space.equations:
            ties = self.rng.permutation(early[scores.tied[early] >= 0])[:2]
            self._nudged += [
                self._near(_picked(space, genes, tie, -len(self._nudged)))
                for tie in ties
                if is_plain(genes[:, tie])
            ]
        if len(self._others) < SHORTLIST:
            fullest = early[space.genome.richness(genes[:, early]).argmax()]
            if is_plain(genes[:, fullest]):
                self._others.append(_picked(space, genes, fullest, -len(self._others)))

    def _near(self, tie: Candidate) -> Candidate:
        """So near that the first term of the gap's expansion decides its sign."""
        genome, genes = tie.space.genome, tie.genes[:, None]
        steps = self.rng.choice((-2, -1, 1, 2), genes.shape) * ~genome.whole[:, None]
        steps = np.where(genes <= genome.low, abs(steps), np.where(genes >= genome.high, -abs(steps), steps))
        return tie._replace(nudge=NUDGE * (steps * (genome.low < genome.high))[:, 0])

    def plainest(self) -> list[Candidate]:
        return self._ties[:PLAINEST] + self._others[:PLAINEST]

    def fullest(self) -> Candidate | None:
        """A plain model with few zeros and repeats, from among the first shapes."""
        return max(self._others[: 2 * PLAINEST], key=_richness, default=None)

    def unsettled(self, hairs_only: bool) -> Iterator[Candidate]:
        """The kinds in turn, the likeliest of each first, and none twice."""
        pools = [self._hairs] if hairs_only else [self._hairs, self._nudged, self._ties, self._others]
        for turn in zip_longest(*(sorted(pool, key=lambda each: -each.merit) for pool in pools)):
            for each in filter(None, turn):
                if each.identity not in self._settled:
                    self._settled.add(each.identity)
                    yield each
