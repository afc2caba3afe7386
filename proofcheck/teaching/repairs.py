"""The small edits that make a false step hold, best first.

Samples turn most edits away, a penalty ranks the rest, and the checker gives the best their verdicts.
"""

from contextlib import suppress
from dataclasses import replace
from math import inf
from time import perf_counter

from proofcheck.checker import check_step
from proofcheck.core.elaborate import elaborate
from proofcheck.kernel import storage
from proofcheck.notation import to_text
from proofcheck.notation.tree import Assume, Base, Call, Claim
from proofcheck.options import Options
from proofcheck.results import ClaimResult, Repair, StepResult, Verdict
from proofcheck.source import InputError
from proofcheck.teaching.candidates import Candidate, Screen
from proofcheck.teaching.patches import patch
from proofcheck.teaching.samples import Samples
from proofcheck.teaching.vocabulary import vocabulary_of

MAX_REPAIRS = 3  # offered for one step
MAX_CHECKS = 4  # of edits that passed the samples
MAX_PENALTY = 7.5  # past it, an edit gives another statement, not the one that was meant
MARGIN = 1.25  # how much worse than the best a repair may be, and still be worth reading
HOLDS = (Verdict.PROVED, Verdict.TESTED)


def with_repairs(claim: Claim, result: ClaimResult, options: Options) -> ClaimResult:
    """The result, with repairs on each step that has a counterexample."""
    if not any(step.counterexample for step in result.steps):
        return result
    # Without what it cites, which would all be decided again.
    samples = Samples(replace(claim, steps=tuple(replace(s, cites=()) for s in claim.steps)), options)
    vocabulary = vocabulary_of(samples.claim)
    steps = list(result.steps)
    for index, step in enumerate(result.steps):
        if step.counterexample:
            screen = Screen(samples, vocabulary, result, index, perf_counter() + (options.budget or inf))
            steps[index] = replace(step, repairs=_Mender(screen, claim, options).repairs())
    return replace(result, steps=tuple(steps))


class _Mender:
    """Has the checker judge the candidates for one step, as hard as it would once they were written."""

    def __init__(self, screen: Screen, written: Claim, options: Options) -> None:
        self.screen, self.written = screen, written
        self.latex = screen.result.in_notes or "\\" in screen.formula.span.text
        self.checks = MAX_CHECKS
        self.options = Options(options.seed, max(options.effort, 1), explain=False)

    def repairs(self) -> tuple[Repair, ...]:
        found: list[Repair] = []
        bar = MAX_PENALTY
        for candidate in self.screen.candidates():
            if len(found) == MAX_REPAIRS or candidate.penalty > bar or perf_counter() > self.screen.deadline:
                break
            with suppress(InputError):
                premise = candidate.premise
                if repair := self._new_premise(candidate, premise) if premise else self._new_step(candidate):
                    found.append(repair)
                    bar = min(bar, candidate.penalty + MARGIN)
        return tuple(found)

    def _checked(self, claim: Claim, index: int) -> StepResult:
        """The step alone, so that a long chain is not read again for each candidate."""
        return check_step(replace(claim, steps=(claim.steps[index],)), 0, self.options)

    def _new_step(self, candidate: Candidate) -> Repair | None:
        """A counterexample to one candidate is kept, to turn the next away cheaply."""
        screen = self.screen
        edited = candidate.claim.steps[screen.index]
        if not self.checks or screen.fails_in_witnesses(edited.formula):
            return None
        self.checks -= 1
        step = self._checked(candidate.claim, screen.index)
        if step.counterexample:
            screen.witnesses.append(storage.decode(step.counterexample.model))
        if step.verdict not in HOLDS:
            return None
        # An undeclared name takes its type from the steps, so the edit may change the premises too.
        premises = elaborate(replace(candidate.claim, premises=self.written.premises)).premises
        if premises != candidate.claim.premises:
            step = self._checked(replace(candidate.claim, premises=premises), screen.index)
            if step.verdict not in HOLDS:
                return None
        change = patch(screen.formula, edited.formula, self.latex, edited.span)
        return Repair(candidate.kind, step.reading, step.verdict, *change)

    def _new_premise(self, candidate: Candidate, premise: Assume | Base) -> Repair | None:
        """It must also keep every step that held."""
        verdict = self._checked(candidate.claim, self.screen.index).verdict
        held = (n for n, step in enumerate(self.screen.result.steps) if step.verdict in HOLDS)
        if verdict not in HOLDS or any(self._checked(candidate.claim, n).verdict not in HOLDS for n in held):
            return None
        match candidate.replaces, premise:
            case Assume(Call() as old), Assume(Call() as new):
                return Repair(candidate.kind, to_text(premise), verdict, *patch(old, new, self.latex))
        return Repair(candidate.kind, to_text(premise), verdict)
