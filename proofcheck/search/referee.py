"""Takes what floats suggest to the kernel, and learns from its refusals how far floats can be trusted."""

from collections.abc import Callable
from contextlib import suppress
from typing import NamedTuple, TypeVar

import numpy as np

from proofcheck.core.goals import Goal
from proofcheck.kernel.counterexample import Refutation, admits, refute
from proofcheck.models.model import Array, Model
from proofcheck.models.reals import Undecided
from proofcheck.search.equations import solutions
from proofcheck.search.plan import UnmetError
from proofcheck.search.scoring import TIED, Scores
from proofcheck.search.simplifying import Wanted, cost, is_plain, simplify
from proofcheck.search.space import Space
from proofcheck.search.trials import Trials
from proofcheck.source import LimitError

T = TypeVar("T")

EXACT_COST = 1e6  # of one exact check, beside a multiple of the float work
APPEALS = 0.25  # the share of the work that refused candidates may use up
TAME_DOUBT = 1e-6  # with ordinary numbers, a larger gap that the kernel refuses was a jump, not rounding
LEVELS = 6  # of wildness, each some decades further from 1
SHORTLIST = 48  # candidates among which the simplest is sought


class Candidate(NamedTuple):
    space: Space
    genes: Array
    fitness: float = 0.0


class Referee:
    def __init__(self, trials: Trials) -> None:
        self.trials, self.problem, self.meter = trials, trials.problem, trials.meter
        self.goal: Goal = self.problem.goal
        self.refutation: Refutation | None = None
        self.witness: Candidate | None = None
        self.admitted: Model | None = None
        self.models = 0
        self.sizes: dict[str, tuple[int, int]] = {}
        self.closest: Candidate | None = None
        self.tie: Candidate | None = None  # a case of equality, with sides other than zero if there is one
        self.undefined: Candidate | None = None
        self.doubtful: list[list[Candidate]] = [[], [], []]  # by a hair, tied, and arbitrary
        # For models with small numbers, large ones, and infinite sides: the gap that is only rounding.
        self._doubt = np.zeros((3, LEVELS))
        self._refusals = np.zeros((3, LEVELS))
        self._wasted = 0.0

    def observe(self, space: Space, genes: Array, scores: Scores) -> Scores:
        admitted = np.flatnonzero(scores.admitted)
        if self.undefined is None and len(
            undefined := np.flatnonzero(scores.undefined & (scores.unmet == 0))
        ):
            # Overflow looks like an undefined side too.
            if is_plain(column := genes[:, _simplest(space, genes, undefined)]):
                self.undefined = Candidate(space, column)
        if not len(admitted):
            return scores
        self.models += len(admitted)
        self._count_sizes(space, genes, admitted)
        if len(suspects := np.flatnonzero(self.violated(space, genes, scores))):
            self._appeal(space, genes, scores, suspects)
        if self.admitted is None and self._may_waste:
            self._admit(Candidate(space, genes[:, _simplest(space, genes, admitted)]))
        self._remember(space, genes, scores, admitted)
        # What still looks like a counterexample is rounding, and must not draw the climbers.
        return scores._replace(
            up=np.where(scores.up > scores.down + self.problem.noise, scores.down, scores.up)
        )

    def violated(self, space: Space, genes: Array, scores: Scores) -> Array:
        """Which models look like counterexamples, by more than the rounding that has been seen."""
        relation = self.problem.statement.relation
        tied = (scores.tied >= 0) & (relation in ("<", ">", "!="))
        result: Array = scores.admitted & ((scores.up > scores.down + self.problem.noise) | tied)
        if self._refusals.any() and result.any():
            at = np.flatnonzero(result)
            grade = _wildness(space, genes[:, at], scores.up[at])
            clear = scores.gap[at] > self._doubt[grade]
            result[at] = clear | (tied[at] & (self._refusals[grade] < 2))
        return result

    def check(self, candidate: Candidate, judge: Callable[[Goal, Model], T]) -> T | None:
        """The kernel's word on the exact model that a candidate stands for."""
        self.meter.charge(EXACT_COST + candidate.space.exact_cost)
        with suppress(UnmetError, LimitError, Undecided):
            for genes in solutions(candidate.space, candidate.genes, self.meter):
                return judge(self.goal, candidate.space.exact(genes))
        return None

    def rounded(self, candidate: Candidate, wanted: Wanted) -> Candidate:
        """Simple enough to check quickly; and with equations, to solve exactly."""
        space, genes, _ = candidate
        if not is_plain(genes):
            generations = 8 if space.equations else 2
            with suppress(LimitError):
                genes = simplify(space, genes, wanted, self.trials, generations)
        return candidate._replace(genes=genes)

    def audit(self, mark: float) -> None:
        """Settle exactly some cases that floats cannot, or might have got wrong."""
        hairs, ties, others = self.doubtful
        hairs.sort(key=lambda each: each.fitness)
        ties.sort(key=lambda each: each.fitness)
        others.reverse()
        while any(self.doubtful) and self.meter.within(mark):
            for pool in self.doubtful:
                if pool and self.meter.within(mark):
                    self._confirm(pool.pop())
        self.doubtful = [[], [], []]

    @property
    def _may_waste(self) -> bool:
        return self._wasted <= APPEALS * self.meter.work + 5 * EXACT_COST and self.refutation is None

    def _confirm(self, candidate: Candidate) -> bool:
        if refutation := self.check(candidate, refute):
            self.refutation, self.witness, self.admitted = refutation, candidate, refutation.model
            self.meter.stop()
        return refutation is not None

    def _appeal(self, space: Space, genes: Array, scores: Scores, suspects: Array) -> None:
        """Try the simplest suspect, then the clearest of those that its refusal leaves."""
        for attempt in range(2):
            if not len(suspects) or not self._may_waste:
                return
            before = self.meter.work
            kind, level = _wildness(space, genes[:, suspects], scores.up[suspects])
            tamest = suspects[level + (kind == 2) / 2 == (level + (kind == 2) / 2).min()]
            chosen = tamest[scores.gap[tamest].argmax()] if attempt else _simplest(space, genes, tamest)
            first = Candidate(space, genes[:, chosen], scores.gap[chosen])
            candidate = self.rounded(first, self.as_clear_as(first))
            if self._confirm(candidate):
                return
            self._learn(candidate)
            self._wasted += self.meter.work - before
            suspects = np.flatnonzero(self.violated(space, genes, scores))

    def as_clear_as(self, candidate: Candidate) -> Wanted:
        """Rounding must not trade a true violation for a trace of noise."""

        def wanted(space: Space, genes: Array) -> Array:
            scores = self.trials.run(space, genes)
            clear = scores.gap >= min(candidate.fitness / 100, TAME_DOUBT, candidate.fitness)
            return clear & self.violated(space, genes, scores)  # type: ignore[no-any-return]

        return wanted

    def _learn(self, refused: Candidate) -> None:
        column = refused.genes[:, None]
        scores = self.trials.run(refused.space, column)
        [kind], [level] = _wildness(refused.space, column, scores.up)
        doubt = 4 * scores.gap[0]
        kinds = slice(0, 2) if level == 0 and kind < 2 else slice(kind, kind + 1)
        doubt = min(doubt, TAME_DOUBT) if level == 0 else doubt
        self._doubt[kinds, level:] = np.maximum(self._doubt[kinds, level:], doubt)
        self._refusals[kinds, level:] += 1

    def _admit(self, candidate: Candidate) -> None:
        before = self.meter.work
        candidate = self.rounded(candidate, lambda space, genes: self.trials.run(space, genes).admitted)
        self.admitted = self.check(candidate, lambda goal, model: model if admits(goal, model) else None)
        self._wasted += (self.meter.work - before) * (self.admitted is None)

    def _count_sizes(self, space: Space, genes: Array, admitted: Array) -> None:
        for name, (low, high) in space.sizes(genes, admitted).items():
            least, most = self.sizes.get(name, (low, high))
            self.sizes[name] = min(least, low), max(most, high)

    def _remember(self, space: Space, genes: Array, scores: Scores, admitted: Array) -> None:
        def candidate(index: int, fitness: float) -> Candidate:
            return Candidate(space, genes[:, index].copy(), fitness)

        # Where the sides are very small, their ratio says little.
        ratio = np.where(scores.up < scores.down, scores.ratio(1e6 * self.problem.noise), TIED)
        best = admitted[ratio[admitted].argmax()]
        if self.closest is None or ratio[best] > self.closest.fitness * 0.99:
            self.closest = candidate(best, ratio[best])
        hairs, ties, others = self.doubtful
        if len(unclear := admitted[(scores.up > scores.down)[admitted]]):
            raw = scores.ratio(0)[unclear]
            # Sides that rounding has wiped out say least.
            raw = np.where(scores.down[unclear] > 0, raw, 0)
            hairs.append(candidate(unclear[raw.argmax()], raw.max()))
        early = admitted[:SHORTLIST]  # which are the plain ones
        tie = early[scores.tied[early].argmax()]
        if scores.tied[tie] >= 0 and is_plain(genes[:, tie]):
            ties.append(candidate(tie, (scores.tied[tie] > 0) - space.genome.size / 1000))
            if self.tie is None or (scores.tied[tie] > 1e-9 >= self.tie.fitness):
                self.tie = candidate(tie, scores.tied[tie])
        if len(others) < SHORTLIST and is_plain(
            genes[:, other := early[(genes[:, early] != 0).sum(0).argmax()]]
        ):
            others.append(candidate(other, 0))


def _simplest(space: Space, genes: Array, among: Array) -> int:
    return int(among[cost(space.genome, genes[:, among[:SHORTLIST]]).argmin()])


def _wildness(space: Space, genes: Array, sizes: Array) -> tuple[Array, Array]:
    """Whether each model's numbers are small, large or infinite, and how far from 1."""
    decades = np.log10(np.where((genes == 0) | space.genome.label[:, None], 1, np.abs(genes)))
    small, large = -decades.min(axis=0, initial=0), decades.max(axis=0, initial=0)
    level = np.log2(np.maximum(np.maximum(small, large) / 1.5, 1)).astype(int)
    return np.where(sizes >= 1e150, 2, large > small), np.minimum(level, LEVELS - 1)
