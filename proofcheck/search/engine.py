"""The search for a counterexample to one goal."""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import cached_property

from proofcheck.core.goals import Goal, Statement
from proofcheck.kernel.counterexample import Refutation, refute
from proofcheck.models.evaluator import quietly
from proofcheck.models.model import Array, Model
from proofcheck.options import Options
from proofcheck.search.exploring import Explorer
from proofcheck.search.meter import DEFAULT_WORK
from proofcheck.search.records import SIZEABLE, Candidate, hardness
from proofcheck.search.referee import Referee
from proofcheck.search.spaces import shapes
from proofcheck.search.spaces.problem import Problem
from proofcheck.search.spaces.shapes import Shape
from proofcheck.search.spaces.space import Space
from proofcheck.search.trials import Trials
from proofcheck.search.witnesses.relabelling import speakable
from proofcheck.search.witnesses.shrinking import polished, shrunk
from proofcheck.search.witnesses.simplifying import PLAIN, is_plain
from proofcheck.source import LimitError

AUDIT = 0.1  # the share of each round that goes to exact checks
GLANCING = DEFAULT_WORK / 6  # a glance opens no further shape after this much work
ADMITTING = DEFAULT_WORK / 2  # at the least, on finding a model that meets the assumptions
SHRINKING, TIDYING = DEFAULT_WORK, DEFAULT_WORK / 12  # for a counterexample, and for the closest case
SLACK = 0.05  # how much further from failing the closest case may be, for the sake of simple numbers


@dataclass(frozen=True)
class Findings:
    """Every model here is exact."""

    refutation: Refutation | None = None
    admitted: Model | None = None  # meets the assumptions and defines both sides
    models: int = 0  # how many did so in floating point
    sizes: dict[str, tuple[int, int]] = field(default_factory=dict)  # the least and greatest among those
    undefined: Model | None = None  # meets the assumptions, and leaves a side undefined
    reason: str = ""  # why none was admitted
    partial: bool = False  # whether floats saw a side undefined
    by_luck: tuple[Statement, ...] = ()  # the assumptions that may have been met only in degenerate models
    find_fullest: Callable[[], Model | None] = field(default=lambda: None, repr=False, compare=False)
    find_tightest: Callable[[], Model | None] = field(default=lambda: None, repr=False, compare=False)

    @cached_property
    def tightest(self) -> Model | None:
        """The closest case. It is made simple only when asked for, as a proved step has no use for it."""
        with quietly():
            return self.find_tightest()


class Search:
    def __init__(self, goal: Goal, options: Options) -> None:
        self.options = options
        self.problem = Problem(goal)
        self.trials = Trials(self.problem, options)
        self.meter = self.trials.meter
        self.referee = Referee(self.trials)
        streams = (stream(self.problem, self.trials.choices) for stream in (shapes.small, shapes.large))
        self.explorer = Explorer(self.trials, self.referee.observe, *streams)
        self._glanced = False
        self._refutation: Refutation | None = None

    def glance(self) -> Findings:
        """Some milliseconds on the smallest structured models, which show most errors."""
        with quietly():
            self._glance()
            return self._findings(finished=False)

    def finish(self) -> Findings:
        """The whole effort, in rounds that each survey, climb and audit."""
        meter = self.meter
        with quietly():
            self._glance()
            while meter.running and not self.problem.is_closed:
                work = min(DEFAULT_WORK, meter.total if meter.deadline else meter.total - meter.work)
                self.explorer.round((1 - AUDIT) * work)
                self.referee.audit(AUDIT * work)
                if work < DEFAULT_WORK and not meter.deadline:
                    break
            # Whether a step is checked at all must not hang on a low effort.
            while self.referee.admitted is None and meter.within(ADMITTING) and not self.problem.is_closed:
                with meter.allowing(ADMITTING / 2):
                    self.explorer.round(ADMITTING / 2)
            if self.referee.admitted is None:
                self._ask_kernel()
            return self._findings(finished=True)

    def examine(self, shape: Shape, genes: Array) -> Findings:
        """One model that was found elsewhere."""
        with quietly():
            if space := self.trials.space(shape):
                with suppress(LimitError):
                    self.referee.observe(space, genes[:, None], self.trials.run(space, genes[:, None]))
            return self._findings(finished=False)

    def _glance(self) -> None:
        if self._glanced:
            return
        self._glanced = True
        for shape in shapes.smallest(self.problem):
            wanted = self.meter.running or self.referee.admitted is None
            if (wanted and self.meter.within(GLANCING)) or not self.explorer.survey.leads:
                self.explorer.survey.glance(shape)
        # With one model, or a few solutions, an exact look at the likeliest settles most of the matter.
        if self.problem.is_closed:
            self.referee.audit(1)
        elif self.problem.equations and not self.problem.sized:
            self.referee.audit(1, hairs_only=True)

    def _ask_kernel(self) -> None:
        """Floats take overflow for an undefined side, so the simplest such model gets an exact hearing."""
        if (candidate := self.referee.records.undefined) and (model := self.referee.admit(candidate)):
            self.referee.admitted = model
            self.referee.records.models += 1
            self._refutation = refute(self.problem.goal, model)

    def _findings(self, finished: bool) -> Findings:
        referee, records, explain = self.referee, self.referee.records, self.options.explain
        if referee.witness and (found := referee.refutation) and self._refutation is None:
            is_shown = explain and not self.options.brief
            self._refutation = self._smallest(referee.witness, found) if is_shown else found
        if self._refutation:
            return Findings(self._refutation, self._refutation.model, records.models, dict(records.sizes))
        undefined = self._undefined() if explain or not referee.admitted else None
        if referee.admitted is None:
            return Findings(undefined=undefined, reason=self._reason(undefined))
        findings = Findings(None, referee.admitted, records.models, dict(records.sizes), undefined)
        partial, by_luck = records.undefined is not None, self.problem.by_luck
        findings = replace(findings, partial=partial, by_luck=by_luck, find_fullest=self._fullest)
        return replace(findings, find_tightest=self._tightest) if explain and finished else findings

    def _smallest(self, witness: Candidate, refutation: Refutation) -> Refutation:
        referee = self.referee
        visible, wanted = referee.is_visible(witness, refutation), referee.as_clear_as(witness)
        steps = shrunk(witness, wanted, self.trials, SHRINKING) if visible else []
        with self.meter.allowing(TIDYING):
            if visible:
                simpler = [*speakable([witness, *steps][-1], wanted, self.trials), *reversed(steps)]
            else:
                # Where floats are blind, the plainest models seen may well be counterexamples too.
                simpler = sorted([witness, *referee.records.plainest()], key=hardness)
            for candidate in simpler:
                if candidate is witness:
                    break
                if confirmed := referee.refute(candidate):
                    witness, refutation = candidate, confirmed
                    break
            if witness.space.equations or is_plain(witness.genes, 2 * PLAIN if visible else PLAIN / 4):
                return refutation
            better = polished(witness, lambda each: referee.refute(each) is not None)
            return referee.refute(better) or refutation

    def _tightest(self) -> Model | None:
        """A case of equality with sides other than zero, or else the greatest ratio of the sides."""
        tie, closest = self.referee.records.tie, self.referee.records.closest
        if closest is None:
            return None
        start = tie if tie and (tie.merit > SIZEABLE or closest.merit < -100) else closest

        def wanted(space: Space, genes: Array) -> Array:
            scores = self.trials.run(space, genes)
            if start is tie:
                return scores.admitted & (scores.tied >= min(start.merit, SIZEABLE))
            ratio = scores.ratio(SIZEABLE)
            return (ratio >= start.merit * (1 + SLACK) - SLACK / 50) & (ratio < 0)

        for candidate in shrunk(start, wanted, self.trials, TIDYING)[::-1][:2]:
            if model := self.referee.admit(candidate):
                return model
        return self.referee.admitted

    def _fullest(self) -> Model | None:
        with quietly():
            candidate = self.referee.records.fullest()
            return self.referee.admit(candidate) if candidate else None

    def _undefined(self) -> Model | None:
        candidate = self.referee.records.undefined
        return self.referee.admit(candidate, defined=False) if candidate else None

    def _reason(self, undefined: Model | None) -> str:
        if self.referee.limit:
            return self.referee.limit
        if self.referee.records.models:
            return "no model could be shown to meet the assumptions exactly, with both sides defined"
        if undefined:
            return "a side is undefined in every model tried that meets the assumptions"
        unmet = "no model that was tried meets the assumptions: they may contradict each other"
        if self.trials.limit and not self.explorer.survey.leads:
            return (
                f"{unmet}; at larger sizes, {self.trials.limit}" if self.trials.unmet else self.trials.limit
            )
        return unmet
