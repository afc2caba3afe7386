"""The edits of a false step that hold in sampled models, each with a penalty for how unlikely it is."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from dataclasses import replace
from functools import cached_property, partial
from heapq import heapify, heappop, heappush
from itertools import count, groupby, islice
from math import inf
from time import perf_counter
from typing import NamedTuple

import numpy as np

from proofcheck.core.elaborate import elaborate
from proofcheck.kernel import storage
from proofcheck.kernel.counterexample import refute
from proofcheck.notation.tree import Assume, Call, Claim, Declare, Define, Premise
from proofcheck.options import Options
from proofcheck.results import ClaimResult
from proofcheck.source import InputError, LimitError
from proofcheck.teaching.edits import Edit, applied, formula_edits
from proofcheck.teaching.fitting import FITTED, fitted
from proofcheck.teaching.premises import PremiseEdit, premise_edits
from proofcheck.teaching.ranking import (
    COVERAGE,
    HYPOTHESIS,
    IDLE,
    LEFT_SIDE,
    NEIGHBOUR,
    SHARED,
    form,
    substance,
)
from proofcheck.teaching.samples import Samples
from proofcheck.teaching.sites import difference, is_call
from proofcheck.teaching.slips import COMMON, RARE
from proofcheck.teaching.vocabulary import Vocabulary

MAX_EDITS = 600  # screened for one step, singly and again in pairs: a few tenths of a second
MAX_WORK = 1.5e8  # for all the screening of one step, in the evaluator's unit: about a second
MAX_SAMPLINGS = 8  # under edited assumptions that rule out the counterexample
MAX_PENALTY = 7.5  # past it, an edit gives another statement, not the one that was meant
FEW_BATCHES = 3
PAIR = RARE + 0.01  # the rarity of two slips at once


class Candidate(NamedTuple):
    penalty: float
    kind: str
    claim: Claim  # after the edit
    premise: PremiseEdit | None = None  # if it is a premise that was edited


Search = Callable[[], Iterable[Candidate]]


class Screen:
    """For the step at `index` of the samples' claim."""

    def __init__(
        self, samples: Samples, vocabulary: Vocabulary, result: ClaimResult, index: int, options: Options
    ) -> None:
        self.samples, self.vocabulary, self.result, self.index = samples, vocabulary, result, index
        self.claim = samples.claim
        self.formula = self.claim.steps[index].formula
        self.options, self.deadline = options, perf_counter() + (options.budget or inf)
        self.last_work, self.samplings = samples.work + MAX_WORK, MAX_SAMPLINGS
        self.held: set[Call] = set()  # the edits that passed the samples
        self.bar = MAX_PENALTY  # of the candidates that are still wanted
        touched = result.steps[max(index - 1, 0) : index + 2]  # by an edit of either side
        self.witnesses = [storage.decode(s.counterexample.model) for s in touched if s.counterexample]
        self.witness = self.witnesses[int(index > 0 and bool(touched[0].counterexample))]  # the step's own

    def candidates(self) -> Iterator[Candidate]:
        """Best first, and of equals the latest in the formula. Two that differ only in form count as one."""
        order = count(0, -1)
        queue: list[tuple[float, int, Candidate | Search]] = [
            (p, next(order), s) for p, s in self._searches()
        ]
        heapify(queue)
        seen = set()
        while queue and queue[0][0] <= self.bar:
            first = heappop(queue)[2]
            if not isinstance(first, Candidate):
                with suppress(InputError, LimitError):
                    for each in () if self._is_spent() else first():
                        heappush(queue, (each.penalty, next(order), each))
            elif (effect := self._effect(first)) not in seen:
                seen.add(effect)
                yield first

    def _searches(self) -> Iterator[tuple[float, Search]]:
        """Each with the least penalty that it could find, so that it waits until it could come next."""
        if not (single := formula_edits(self.formula, self.vocabulary)):
            return
        self.samples.suspect(self.formula)
        false = [n for n, step in enumerate(self.result.steps) if step.counterexample]
        gain = NEIGHBOUR * sum(abs(n - self.index) == 1 for n in false)
        for rarity, edits in groupby(single[:MAX_EDITS], key=lambda edit: edit.rarity):
            yield rarity - gain, partial(self._screened, list(edits))
        yield FITTED - gain, partial(self._screened, fitted(self.formula, self.samples))
        yield PAIR - gain, partial(self._screened, islice(self._pairs(single), MAX_EDITS))
        for edit in islice(premise_edits(self.claim, self.formula, self.result.in_notes), MAX_EDITS):
            yield self._least(edit) - NEIGHBOUR * (len(false) - 1), partial(self._premise, edit)

    def _is_spent(self) -> bool:
        return self.samples.work > self.last_work or perf_counter() > self.deadline

    def fails_in_witnesses(self, formula: Call) -> bool:
        goal = self.samples.goal(formula)
        return any(refute(goal, witness) for witness in self.witnesses)

    def _effect(self, candidate: Candidate) -> object:
        if edit := candidate.premise:
            return edit.old if isinstance(edit.old, Declare) else edit.new
        formula = candidate.claim.steps[self.index].formula
        lhs, rhs = self.samples.sides(formula)
        with np.errstate(all="ignore"):
            if formula.operator[0] in "<>" and rhs.any() and lhs.any():
                return np.abs(lhs / rhs).round(6).tobytes()
            return self._term(formula), np.abs([lhs, rhs]).round(6).tobytes()

    def _screened(self, proposed: Iterable[Edit]) -> Iterator[Candidate]:
        for edit in proposed:
            if self._is_spent():
                return
            with suppress(InputError, LimitError):
                if self.samples.fails(edit.formula):
                    continue
                old, new, samples = self.formula, edit.formula, self.samples
                own = edit.rarity + form(old, new) + LEFT_SIDE * (new.args[0] != old.args[0])
                own += substance(old, samples, new, samples)
                if own < inf and samples.coverage(new, old) >= COVERAGE:
                    edited = applied(self.claim, self.index, new)
                    own += IDLE * self._needs_no_assumption(edited)
                    self.held.add(new)
                    yield Candidate(own + NEIGHBOUR * self._damage(edited), edit.kind, edited)

    def _damage(self, edited: Claim) -> int:
        """How many other steps it breaks, less those it mends. A chain that turns about counts as one."""
        damage = _turns_about(edited) - _turns_about(self.claim)
        for n, (before, after) in enumerate(zip(self.claim.steps, edited.steps, strict=True)):
            if abs(n - self.index) == 1 and before.formula != after.formula:
                fails = self.samples.fails(after.formula) or self.fails_in_witnesses(after.formula)
                damage += fails - bool(self.result.steps[n].counterexample)
        return damage

    def _pairs(self, single: list[Edit]) -> Iterator[Edit]:
        """Two common slips in one term, those of the last term first. Not if one would do."""
        if any(each.operator == self.formula.operator for each in self.held):
            return
        seen = {edit.formula for edit in single}
        common = [edit for edit in single if edit.rarity == COMMON and edit.formula not in self.held]
        for first in sorted(common, key=lambda edit: self._term(edit.formula), reverse=True):
            term = self._term(first.formula)
            for kind, _, formula in formula_edits(first.formula, self.vocabulary, rarest=COMMON):
                if formula not in seen and self._term(formula) == term:
                    seen.add(formula)
                    yield Edit(" and ".join(dict.fromkeys((first.kind, kind))), PAIR, formula)

    def _term(self, edited: Call) -> tuple[int, ...]:
        """Which side an edit lies in, and which term of it if it is a sum."""
        path = difference(self.formula, edited)[0].ancestry[-2::-1]  # downwards, from the side
        in_a_sum = bool(path) and is_call(path[0].node, "+")
        return tuple(site.position for site in path[: 2 if in_a_sum else 1])

    def _premise(self, edit: PremiseEdit) -> Iterator[Candidate]:
        """A definition is weighed in the same models. Anything else needs models of its own."""
        edited = edit.applied(self.claim)
        if isinstance(edit.new, Define):
            samples = self.samples.redefined(edited)
        elif self.samplings and not refute(elaborate(edited).steps[self.index], self.witness):
            self.samplings -= 1
            samples = Samples(edited, self.options, FEW_BATCHES)
        else:
            return
        is_false = samples.fails(self.formula)
        self.last_work -= samples.work
        if is_false:
            return
        steps = zip(self.claim.steps, self.result.steps, strict=True)
        damages = [samples.fails(step.formula) - bool(result.counterexample) for step, result in steps]
        if max(damages) <= 0:
            own = self._least(edit) + substance(self.formula, self.samples, self.formula, samples)
            yield Candidate(own + NEIGHBOUR * (sum(damages) + 1), edit.kind, edited, edit)

    def _least(self, edit: PremiseEdit) -> float:
        """Its penalty, before its values are known."""
        own = edit.rarity + HYPOTHESIS
        match edit.old, edit.new:
            case (Define(body=old), Define(body=new)) | (Assume(old), Assume(new)):
                own += form(old, new)
        is_shared = self.claim.using and not (edit.old and edit.old.span.start >= self.claim.span.start)
        return own + SHARED * bool(is_shared)

    @cached_property
    def _unassumed(self) -> Samples | None:
        """Models that need not meet the claim's own hypotheses, if it has any."""
        kept = tuple(each for each in self.claim.premises if not _is_hypothesis(each))
        if kept == self.claim.premises or self.claim.using or self.result.in_notes:
            return None
        return Samples(replace(self.claim, premises=kept), self.options, FEW_BATCHES)

    def _needs_no_assumption(self, edited: Claim) -> bool:
        free = self._unassumed
        return free is not None and not any(free.fails(step.formula) for step in edited.steps)


def _is_hypothesis(premise: Premise) -> bool:
    """A strict bound, such as `Q[x] > 0`, is often there only so that the sides are defined."""
    return isinstance(premise, Assume) and not is_call(premise.condition, "<", ">")


def _turns_about(claim: Claim) -> bool:
    return {step.formula.operator[0] for step in claim.steps} >= {"<", ">"}
