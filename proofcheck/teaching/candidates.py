"""The edits of a false step that hold in sampled models, each with a penalty for how unlikely it is."""

from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import replace
from fractions import Fraction
from itertools import islice
from math import inf
from time import perf_counter
from typing import NamedTuple

import numpy as np

from proofcheck.kernel import storage
from proofcheck.kernel.counterexample import refute
from proofcheck.notation.tree import Assume, Base, Call, Claim, Number
from proofcheck.results import ClaimResult
from proofcheck.source import InputError, LimitError
from proofcheck.teaching.edits import Edit, applied, formula_edits
from proofcheck.teaching.ranking import HYPOTHESIS, NEIGHBOUR, penalty
from proofcheck.teaching.samples import Samples
from proofcheck.teaching.sites import Site, difference, is_call
from proofcheck.teaching.slips import COMMON, LIKELY
from proofcheck.teaching.vocabulary import Vocabulary

MAX_EDITS = 600  # screened for one step, singly and again in pairs: a few tenths of a second
MAX_WORK = 5e7  # for all the screening of one step, in the evaluator's unit: about a second
MAX_PREMISE_EDITS = 12  # each is checked without screening; a Markov chain of five links has ten


class Candidate(NamedTuple):
    penalty: float
    kind: str
    claim: Claim  # after the edit
    premise: Assume | Base | None = None  # the new one, if it is a premise that was edited
    replaces: Assume | None = None


class Screen:
    """For the step at `index` of the samples' claim."""

    def __init__(
        self, samples: Samples, vocabulary: Vocabulary, result: ClaimResult, index: int, deadline: float
    ) -> None:
        self.samples, self.vocabulary, self.result, self.index = samples, vocabulary, result, index
        self.claim = samples.claim
        self.formula = self.claim.steps[index].formula
        self.deadline, self.last_work = deadline, samples.work + MAX_WORK
        touched = result.steps[max(index - 1, 0) : index + 2]  # by an edit of either side
        self.witnesses = [storage.decode(s.counterexample.model) for s in touched if s.counterexample]

    def candidates(self) -> Iterator[Candidate]:
        """Best first, and of equals the latest in the formula. Two that differ only in form count as one."""
        single = formula_edits(self.formula, self.vocabulary)
        found = list(self._screened(single))
        if all(self._formula(each).operator != self.formula.operator for each in found):
            found += self._screened(self._pairs(single))
        if not self.claim.using:  # a setting is shared, so a slip in it would show in other claims too
            found += islice(self._premise_edits(), MAX_PREMISE_EDITS)
        found.reverse()
        seen = set()
        for candidate in sorted(found, key=lambda each: each.penalty):
            if (effect := candidate.premise or self._effect(candidate)) not in seen:
                seen.add(effect)
                yield candidate

    def fails_in_witnesses(self, formula: Call) -> bool:
        goal = self.samples.goal(formula)
        return any(refute(goal, witness) for witness in self.witnesses)

    def _formula(self, candidate: Candidate) -> Call:
        return candidate.claim.steps[self.index].formula

    def _effect(self, candidate: Candidate) -> object:
        formula = self._formula(candidate)
        with np.errstate(over="ignore"):
            sizes = np.abs(np.concatenate(self.samples.sides(formula))).round(6)
        return candidate.kind, self._term(formula), sizes.tobytes()

    def _screened(self, proposed: Iterable[Edit]) -> Iterator[Candidate]:
        for edit in islice(proposed, MAX_EDITS):
            if self.samples.work > self.last_work or perf_counter() > self.deadline:
                return
            with suppress(InputError, LimitError):
                if self.samples.fails(edit.formula):
                    continue
                if (own := edit.rarity + penalty(self.formula, edit.formula, self.samples)) < inf:
                    edited = applied(self.claim, self.index, edit.formula)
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
        """Two common slips in one term, those of the last term first."""
        seen = {edit.formula for edit in single}
        common = [edit for edit in single if edit.rarity == COMMON]
        for first in sorted(common, key=lambda edit: self._term(edit.formula), reverse=True):
            term = self._term(first.formula)
            for kind, _, formula in formula_edits(first.formula, self.vocabulary, rarest=COMMON):
                if formula not in seen and self._term(formula) == term:
                    seen.add(formula)
                    yield Edit(" and ".join(dict.fromkeys((first.kind, kind))), 2 * COMMON, formula)

    def _term(self, edited: Call) -> tuple[int, ...]:
        """Which side an edit lies in, and which term of it if it is a sum."""
        path = difference(self.formula, edited)[0].ancestry[-2::-1]  # downwards, from the side
        in_a_sum = bool(path) and is_call(path[0].node, "+")
        return tuple(site.position for site in path[: 2 if in_a_sum else 1])

    def _premise_edits(self) -> Iterator[Candidate]:
        """The wrong base, a Markov chain in the wrong order, or an independence under the wrong condition."""
        premises = self.claim.premises
        if _has_logarithm(self.formula) and not any(isinstance(premise, Base) for premise in premises):
            in_bits = Base(Number(Fraction(2)))
            edited = replace(self.claim, premises=(in_bits, *premises))
            yield Candidate(LIKELY + HYPOTHESIS, "log base", edited, in_bits)
        for n, old in enumerate(premises):
            match old:
                case Assume(Call("->" | "independent") as condition):
                    for kind, rarity, formula in formula_edits(condition, self.vocabulary):
                        if kind in ("order", "condition"):
                            new = replace(old, condition=formula)
                            edited = replace(self.claim, premises=(*premises[:n], new, *premises[n + 1 :]))
                            yield Candidate(rarity + HYPOTHESIS, kind, edited, new, old)


def _turns_about(claim: Claim) -> bool:
    return {step.formula.operator[0] for step in claim.steps} >= {"<", ">"}


def _has_logarithm(formula: Call) -> bool:
    return any(is_call(site.node, "H", "I", "KL", "hb", "log") for site in Site(formula, {}).walk())
