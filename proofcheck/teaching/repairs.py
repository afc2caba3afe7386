"""The small edits that make a false step hold, best first.

Samples turn most edits away, a penalty ranks the rest, and the checker gives the best their verdicts.
"""

from contextlib import suppress
from dataclasses import replace
from time import perf_counter

from proofcheck.checker import check_step, finite
from proofcheck.core.elaborate import elaborate
from proofcheck.kernel import storage
from proofcheck.kernel.counterexample import refute
from proofcheck.notation import to_text
from proofcheck.notation.tree import Assume, Call, Claim, Declare, Define
from proofcheck.options import Options
from proofcheck.results import ClaimResult, Repair, StepResult, Verdict
from proofcheck.source import InputError
from proofcheck.teaching.candidates import Candidate, Screen
from proofcheck.teaching.patches import Patch, patch
from proofcheck.teaching.premises import PremiseEdit
from proofcheck.teaching.samples import Samples
from proofcheck.teaching.vocabulary import vocabulary_of

MAX_REPAIRS = 3  # offered for one step
MAX_CHECKS = 4  # of edits that passed the samples
MAX_PREMISE_CHECKS = 3  # counted apart, since the samples say less of those
# How much worse than one found a repair may be, and still be worth reading. After one that could not be
# proved, the next is likely to take a whole search too.
MARGIN = {Verdict.PROVED: 0.75, Verdict.TESTED: 0.05}
HOLDS = (Verdict.PROVED, Verdict.TESTED)


def with_repairs(claim: Claim, result: ClaimResult, options: Options) -> ClaimResult:
    """The result, with repairs on each step that has a counterexample."""
    if not any(step.counterexample for step in result.steps) or finite(claim) is not claim:
        return result
    # Without what it cites, which would all be decided again.
    samples = Samples(replace(claim, steps=tuple(replace(s, cites=()) for s in claim.steps)), options)
    vocabulary = vocabulary_of(samples.claim)
    steps = list(result.steps)
    for index, step in enumerate(result.steps):
        if step.counterexample:
            screen = Screen(samples, vocabulary, result, index, options)
            steps[index] = replace(step, repairs=_Mender(screen, claim, options).repairs())
    return replace(result, steps=tuple(steps))


class _Mender:
    """Has the checker judge the candidates for one step, as hard as it would once they were written."""

    def __init__(self, screen: Screen, written: Claim, options: Options) -> None:
        self.screen, self.written = screen, written
        self.latex = screen.result.in_notes or "\\" in screen.formula.span.text
        self.checks, self.premise_checks = MAX_CHECKS, MAX_PREMISE_CHECKS
        self.options = Options(options.seed, max(options.effort, 1), explain=False)

    def repairs(self) -> tuple[Repair, ...]:
        found: list[Repair] = []
        for candidate in self.screen.candidates():
            if not self.checks or perf_counter() > self.screen.deadline:
                break
            with suppress(InputError):
                premise = candidate.premise
                if repair := self._new_premise(candidate, premise) if premise else self._new_step(candidate):
                    found.append(repair)
                    self.screen.bar = min(self.screen.bar, candidate.penalty + MARGIN[repair.verdict])
            if len(found) == MAX_REPAIRS:
                break
        return tuple(found)

    def _checked(self, claim: Claim, index: int) -> StepResult:
        """The step alone, so that a long chain is not read again for each candidate."""
        return check_step(replace(claim, steps=(claim.steps[index],)), 0, self.options)

    def _new_step(self, candidate: Candidate) -> Repair | None:
        """A counterexample to one candidate is kept, to turn the next away cheaply."""
        screen = self.screen
        edited = candidate.claim.steps[screen.index]
        if screen.fails_in_witnesses(edited.formula):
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

    def _new_premise(self, candidate: Candidate, edit: PremiseEdit) -> Repair | None:
        """It must also keep every step that held."""
        goal = elaborate(candidate.claim).steps[self.screen.index]
        if not self.premise_checks or any(refute(goal, witness) for witness in self.screen.witnesses):
            return None
        self.premise_checks -= 1
        verdict = self._checked(candidate.claim, self.screen.index).verdict
        held = (n for n, step in enumerate(self.screen.result.steps) if step.verdict in HOLDS)
        if verdict not in HOLDS or any(self._checked(candidate.claim, n).verdict not in HOLDS for n in held):
            return None
        return Repair(candidate.kind, to_text(edit.new), verdict, *self._patch(edit))

    def _patch(self, edit: PremiseEdit) -> Patch:
        match edit.old, edit.new:
            case Assume(Call() as old), Assume(Call() as new):
                between = old.span._replace(start=old.args[0].span.end)
                blank = len(between.text) - len(between.text.lstrip())
                return patch(old, new, self.latex, between._replace(start=between.start + blank))
            case Define(_, target, before), Define(_, _, after):
                return patch(Call("=", (target, before)), Call("=", (target, after)), self.latex)
            case Declare(span=line), _:
                return Patch(line.text, to_text(edit.new), line)
        return Patch("", "")
