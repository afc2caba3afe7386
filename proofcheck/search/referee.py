"""Takes what floats suggest to the kernel, without letting false alarms use up the effort."""

from contextlib import suppress
from math import isclose

import numpy as np

from proofcheck.examples import approximation
from proofcheck.kernel.counterexample import Refutation, confirm, refute
from proofcheck.kernel.grounds import Rejected
from proofcheck.models.model import Array, Model
from proofcheck.models.reals import Undecided
from proofcheck.search.doubt import OVERFLOWING, TAME_DOUBT, Doubt, wildness
from proofcheck.search.equations import solution
from proofcheck.search.meter import DEFAULT_WORK
from proofcheck.search.records import Candidate, Records, simplest
from proofcheck.search.scoring import Scores
from proofcheck.search.spaces.plan import UnmetError
from proofcheck.search.spaces.space import Space, exactly
from proofcheck.search.trials import Trials
from proofcheck.search.witnesses.simplifying import Wanted, is_plain, simplify
from proofcheck.source import LimitError

EXACT_COST = 1e6  # of one exact check, beside a multiple of the float work
WASTE = 0.2  # the share of the work that may go on refused counterexamples, and as much on refused models
GRACE = DEFAULT_WORK / 20  # and what may in any case


class Referee:
    def __init__(self, trials: Trials) -> None:
        self.trials, self.meter, self.goal = trials, trials.meter, trials.problem.goal
        self.records, self.doubt = Records(trials.rng), Doubt(trials.problem)
        self.refutation: Refutation | None = None
        self.witness: Candidate | None = None
        self.admitted: Model | None = None
        self.limit = ""  # the last that kept the kernel from admitting a model
        self._wasted = {"appeals": 0.0, "admissions": 0.0}

    def observe(self, space: Space, genes: Array, scores: Scores) -> Scores:
        self.records.add(space, genes, scores)
        for attempt in range(2):
            suspects = np.flatnonzero(self.doubt.suspects(space.genome, genes, scores))
            if not len(suspects) or not self._may_try("appeals"):
                break
            # The tamest are the likeliest to be right: of those, first the simplest and then the clearest.
            way, level = wildness(space.genome, genes[:, suspects], scores.up[suspects])
            suspects = suspects[(rank := 2 * level + (way == OVERFLOWING)) == rank.min()]
            chosen = suspects[scores.gap[suspects].argmax()] if attempt else simplest(space, genes, suspects)
            self._appeal(Candidate(space, genes[:, chosen], scores.gap[chosen]))
        if self.admitted is None and scores.admitted.any() and self._may_try("admissions"):
            self._seek_admission(
                Candidate(space, genes[:, simplest(space, genes, np.flatnonzero(scores.admitted))])
            )
        # What still looks like a counterexample is taken for rounding, and must not draw the climbers.
        return scores._replace(
            up=np.where(
                scores.admitted & (scores.up > scores.down + self.doubt.noise), scores.down, scores.up
            )
        )

    def audit(self, work: float, hairs_only: bool = False) -> None:
        """Settle exactly some cases that floats cannot."""
        mark, candidates = self.meter.work + work, self.records.unsettled(hairs_only)
        while self.meter.within(mark) and (candidate := next(candidates, None)):
            if candidate.space.equations:
                candidate = self._rounded(candidate, self._is_over)
            self._confirm(candidate)

    def refute(self, candidate: Candidate) -> Refutation | None:
        model = self._exact(candidate)
        return refute(self.goal, model) if model else None

    def admit(self, candidate: Candidate, defined: bool = True) -> Model | None:
        """The exact model, if it meets the assumptions and somewhere has its sides `defined`, or not."""
        if model := self._exact(candidate):
            try:
                if any(point.defined == defined for point in confirm(self.goal, model).points):
                    return model
            except Rejected as error:
                if isinstance(error.__cause__, LimitError | Undecided):
                    self.limit = str(error)
        return None

    def _exact(self, candidate: Candidate) -> Model | None:
        """The model that a candidate stands for. The work includes the kernel's check of it."""
        space, genes, _, nudge = candidate
        self.meter.charge(EXACT_COST + space.exact_cost)
        with suppress(UnmetError, LimitError, Undecided, OverflowError):
            exact = solution(space, genes, self.meter)
            if nudge is not None:
                exact = [gene + step for gene, step in zip(exact, exactly(nudge), strict=True)]
            return space.exact(exact)
        return None

    def as_clear_as(self, candidate: Candidate) -> Wanted:
        """Counterexamples that do not trade this one's gap for a trace of rounding."""
        least = min(candidate.merit / 100, TAME_DOUBT, candidate.merit)

        def wanted(space: Space, genes: Array) -> Array:
            scores = self.trials.run(space, genes)
            return (scores.gap >= least) & self.doubt.suspects(space.genome, genes, scores)

        return wanted

    def is_visible(self, witness: Candidate, refutation: Refutation) -> bool:
        """Whether floats see the gap that the kernel does. If not, they hit on the witness by luck."""
        scores = self.trials.run(witness.space, witness.genes[:, None])
        seen, relation = float(scores.up[0] - scores.down[0]), self.goal.statement.relation
        for point in refutation.points:
            if point.violates(relation):
                lhs, rhs = approximation(point.lhs), approximation(point.rhs)
                if lhs is None or rhs is None or isclose(seen, abs(lhs - rhs), rel_tol=0.1):
                    return bool(self.doubt.suspects(witness.space.genome, witness.genes[:, None], scores)[0])
        return False

    def _is_over(self, space: Space, genes: Array) -> Array:
        scores = self.trials.run(space, genes)
        return scores.admitted & (scores.up > scores.down)

    def _may_try(self, account: str) -> bool:
        return self.refutation is None and self._wasted[account] <= WASTE * self.meter.work + GRACE

    def _rounded(self, candidate: Candidate, wanted: Wanted) -> Candidate:
        """Simple enough to check quickly; and with equations, to solve exactly."""
        space, genes = candidate.space, candidate.genes
        if not is_plain(genes):
            with suppress(LimitError), self.meter.allowing(GRACE):
                genes = simplify(space, genes, wanted, self.trials, generations=2)
        return candidate._replace(genes=genes)

    def _confirm(self, candidate: Candidate) -> bool:
        if refutation := self.refute(candidate):
            self.refutation, self.witness, self.admitted = refutation, candidate, refutation.model
            self.meter.stop()
        return refutation is not None

    def _appeal(self, suspect: Candidate) -> None:
        before = self.meter.work
        space, genes, *_ = candidate = self._rounded(suspect, self.as_clear_as(suspect))
        if not self._confirm(candidate):
            self.doubt.refused(space.genome, genes[:, None], self.trials.run(space, genes[:, None]))
            self._wasted["appeals"] += self.meter.work - before

    def _seek_admission(self, candidate: Candidate) -> None:
        before = self.meter.work
        candidate = self._rounded(candidate, lambda space, genes: self.trials.run(space, genes).admitted)
        self.admitted = self.admit(candidate)
        self._wasted["admissions"] += self.meter.work - before
