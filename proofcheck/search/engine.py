"""The search for a counterexample to one goal."""

from contextlib import suppress
from dataclasses import dataclass, field

from proofcheck.core.goals import Goal
from proofcheck.kernel.counterexample import Refutation, admits, inspect, refute
from proofcheck.kernel.grounds import Rejected
from proofcheck.models.evaluator import quietly
from proofcheck.models.model import Array, Model
from proofcheck.options import Options
from proofcheck.search import shapes
from proofcheck.search.exploring import Explorer
from proofcheck.search.meter import DEFAULT_WORK
from proofcheck.search.problem import Problem
from proofcheck.search.referee import Candidate, Referee
from proofcheck.search.shapes import Shape
from proofcheck.search.shrinking import polished, shrunk
from proofcheck.search.space import Space
from proofcheck.search.trials import Trials
from proofcheck.source import LimitError

AUDIT = 0.08  # the share of each round that goes to exact checks
SHRINKING, TIGHTENING = DEFAULT_WORK, DEFAULT_WORK / 10  # for a counterexample, and for any other model shown
SLACK = 0.05  # how much further from failing the closest case may be, for the sake of simple numbers


@dataclass(frozen=True)
class Findings:
    """Every model here is exact."""

    refutation: Refutation | None = None
    admitted: Model | None = None  # meets the assumptions and defines both sides
    models: int = 0  # how many did so in floating point
    sizes: dict[str, tuple[int, int]] = field(default_factory=dict)  # the least and greatest among those
    tightest: Model | None = None
    undefined: Model | None = None  # meets the assumptions, and leaves a side undefined
    reason: str = ""  # why none was admitted


class Search:
    def __init__(self, goal: Goal, options: Options) -> None:
        self.goal, self.options = goal, options
        self.trials = Trials(Problem(goal), options)
        self.meter = self.trials.meter
        self.referee = Referee(self.trials)
        streams = (
            stream(self.trials.problem, self.trials.choices) for stream in (shapes.small, shapes.large)
        )
        self.explorer = Explorer(self.trials, self.referee.observe, *streams)
        self._refutation: Refutation | None = None

    def glance(self) -> Findings:
        """Some milliseconds on the smallest structured models, which show most errors."""
        with quietly():
            self._glance()
            return self._findings(finished=False)

    def finish(self) -> Findings:
        meter = self.meter
        with quietly():
            self._glance()
            while meter.running and not self._is_exhausted():
                work = DEFAULT_WORK if meter.deadline else min(DEFAULT_WORK, meter.total - meter.work)
                work = min(work, meter.total)
                mark = meter.work + work
                self.explorer.round((1 - AUDIT) * work)
                self.referee.audit(max(mark, meter.work + AUDIT * work / 2))
            self.referee.audit(meter.work + AUDIT * min(meter.total, DEFAULT_WORK) * self._is_exhausted())
            return self._findings(finished=True)

    def examine(self, shape: Shape, genes: Array) -> Findings:
        """One model that was found elsewhere."""
        with quietly(), suppress(LimitError), self.meter.allowing(SHRINKING):
            if space := self.trials.space(shape):
                self.referee.observe(space, genes[:, None], self.trials.run(space, genes[:, None]))
        with quietly():
            return self._findings(finished=False)

    def _glance(self) -> None:
        for shape in shapes.smallest(self.trials.problem):
            if self.meter.within(self.meter.largest):
                self.explorer.glance(shape)

    def _is_exhausted(self) -> bool:
        """Whether the goal has only one model."""
        free = (each.kind not in ("let", "draw") for each in self.trials.problem.declarations.values())
        return not any(free)

    def _findings(self, finished: bool) -> Findings:
        referee, explain = self.referee, self.options.explain
        if referee.refutation and referee.witness:
            if self._refutation is None:
                self._refutation = (explain and self._smallest(referee.witness)) or referee.refutation
            return Findings(self._refutation, self._refutation.model, referee.models, dict(referee.sizes))
        undefined = self._undefined() if explain or not referee.admitted else None
        if referee.admitted is None:
            return Findings(undefined=undefined, reason=self._reason(undefined))
        tightest = self._tightest() if explain and finished else None
        return Findings(None, referee.admitted, referee.models, dict(referee.sizes), tightest, undefined)

    def _smallest(self, witness: Candidate) -> Refutation | None:
        referee = self.referee
        with self.meter.allowing(SHRINKING):
            for candidate in [*reversed(shrunk(witness, referee.as_clear_as(witness), self.trials)), witness]:
                if refutation := referee.check(candidate, refute):
                    better = polished(candidate, lambda each: referee.check(each, refute) is not None)
                    return (better is not candidate and referee.check(better, refute)) or refutation
        return None

    def _tightest(self) -> Model | None:
        """A case of equality with sides other than zero, or else the greatest ratio of the sides."""
        tie, closest, trials = self.referee.tie, self.referee.closest, self.trials
        if closest is None:
            return None
        exact = tie is not None and (tie.fitness > 1e-9 or closest.fitness < -100)
        start = tie if tie and exact else closest

        def wanted(space: Space, genes: Array) -> Array:
            scores = trials.run(space, genes)
            if exact:
                return scores.admitted & (scores.tied >= min(start.fitness, 1e-9))  # type: ignore[no-any-return]
            ratio = scores.ratio(1e6 * trials.problem.noise)
            return (ratio >= start.fitness * (1 + SLACK) - SLACK / 50) & (ratio < 0)  # type: ignore[no-any-return]

        with self.meter.allowing(TIGHTENING):
            for candidate in shrunk(start, wanted, trials)[::-1][:2]:
                if model := self.referee.check(candidate, lambda goal, model: admits(goal, model) and model):
                    return model
        return None

    def _undefined(self) -> Model | None:
        def leaves_undefined(goal: Goal, model: Model) -> Model | None:
            try:
                return None if all(point.defined for point in inspect(goal, model).points) else model
            except Rejected:
                return None

        return self.referee.undefined and self.referee.check(self.referee.undefined, leaves_undefined)

    def _reason(self, undefined: Model | None) -> str:
        if self.referee.models:
            return "no model could be shown to meet the assumptions exactly, with both sides defined"
        if undefined:
            return "a side is undefined in every model tried that meets the assumptions"
        if self.trials.limit and not self.explorer.leads:
            return self.trials.limit
        return "no model that was tried meets the assumptions: they may contradict each other"
