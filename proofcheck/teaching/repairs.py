"""The small edits that make a false step hold, best first.

Samples turn most edits away, a penalty ranks the rest, and the checker gives the best their verdicts.
"""

from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import replace
from fractions import Fraction
from itertools import islice
from math import inf
from time import perf_counter
from typing import NamedTuple

import numpy as np

from proofcheck.checker import check_step
from proofcheck.kernel import storage
from proofcheck.kernel.counterexample import refute
from proofcheck.notation import to_text
from proofcheck.notation.tree import Assume, Base, Call, Claim, Number
from proofcheck.options import Options
from proofcheck.results import ClaimResult, Repair, Verdict
from proofcheck.source import InputError, LimitError
from proofcheck.teaching.edits import COMMON, LIKELY, Edit, applied, edits, formula_edits
from proofcheck.teaching.patches import patch
from proofcheck.teaching.ranking import HYPOTHESIS, NEIGHBOUR, penalty
from proofcheck.teaching.samples import Samples
from proofcheck.teaching.sites import Site, difference, is_call

MAX_REPAIRS = 3  # offered for one step
MAX_EDITS = 600  # screened for one step, singly and again in pairs: a few tenths of a second
MAX_WORK = 5e7  # for all the screening of one step, in the evaluator's unit: about a second
MAX_CHECKS = 4  # of edits that passed the samples
MAX_PREMISE_EDITS = 12  # each is checked without screening; a Markov chain of five links has ten
EFFORT = 0.2  # of the usual work, for each check
RARE_ERROR = 0.02  # of the samples; a short search would miss what is left of it, so it gets one full check
MAX_PENALTY = 7.5  # past it, an edit gives another statement, not the one that was meant
MARGIN = 1.25  # how much worse than the best a repair may be, and still be worth reading
HOLDS = (Verdict.PROVED, Verdict.TESTED)


class Candidate(NamedTuple):
    penalty: float
    kind: str
    claim: Claim  # after the edit
    premise: Repair | None = None  # all but the verdict, if it is a premise that was edited


def with_repairs(claim: Claim, result: ClaimResult, options: Options) -> ClaimResult:
    """The result, with repairs on each step that has a counterexample."""
    if not any(step.counterexample for step in result.steps):
        return result
    samples = Samples(claim, options)
    steps = list(result.steps)
    for index, step in enumerate(result.steps):
        if step.counterexample:
            steps[index] = replace(step, repairs=_Mender(samples, result, index, options).repairs())
    return replace(result, steps=tuple(steps))


class _Mender:
    def __init__(self, samples: Samples, result: ClaimResult, index: int, options: Options) -> None:
        self.samples, self.result, self.index = samples, result, index
        # Without what it cites, which would all be decided again at our lower effort.
        steps = tuple(replace(step, cites=()) for step in samples.claim.steps)
        self.claim = replace(samples.claim, premises=samples.meaning.premises, steps=steps)
        self.formula = steps[index].formula
        self.latex = result.in_notes or "\\" in self.formula.span.text
        self.witnesses = [storage.decode(s.counterexample.model) for s in result.steps if s.counterexample]
        self.last_work = samples.work + MAX_WORK
        self.deadline = perf_counter() + (options.budget or inf)
        common = (samples.failures(self.formula) or 0) >= RARE_ERROR
        self.checks, share = (MAX_CHECKS, EFFORT) if common else (1, 1.0)
        self.options = Options(options.seed, options.effort * share, explain=False)

    def repairs(self) -> tuple[Repair, ...]:
        found: list[Repair] = []
        bar = MAX_PENALTY
        for candidate in self._distinct(self._candidates()):
            if len(found) == MAX_REPAIRS or candidate.penalty > bar or perf_counter() > self.deadline:
                break
            with suppress(InputError):
                if repair := (self._new_premise if candidate.premise else self._new_step)(candidate):
                    found.append(repair)
                    bar = min(bar, candidate.penalty + MARGIN)
        return tuple(found)

    def _candidates(self) -> list[Candidate]:
        single = edits(self.claim, self.index)
        candidates = list(self._screened(single))
        if self.formula.operator not in (self._formula(each).operator for each in candidates):
            candidates += self._screened(self._pairs(single))
        if not self.claim.using:  # a setting is shared, so a slip in it would show in other claims too
            candidates += islice(self._premise_edits(), MAX_PREMISE_EDITS)
        return candidates

    def _formula(self, candidate: Candidate) -> Call:
        return candidate.claim.steps[self.index].formula

    def _distinct(self, candidates: list[Candidate]) -> Iterator[Candidate]:
        """Best first, and of equals the latest in the formula. Two that differ only in form count as one."""
        seen = set()
        for candidate in sorted(candidates, key=lambda each: -each.penalty)[::-1]:
            formula = self._formula(candidate)
            with np.errstate(over="ignore"):
                sizes = np.abs(np.concatenate(self.samples.sides(formula))).round(6)
            effect = candidate.premise or (candidate.kind, self._term(formula), sizes.tobytes())
            if effect not in seen:
                seen.add(effect)
                yield candidate

    def _screened(self, proposed: Iterable[Edit]) -> Iterator[Candidate]:
        for edit in islice(proposed, MAX_EDITS):
            if self.samples.work > self.last_work or perf_counter() > self.deadline:
                return
            with suppress(InputError, LimitError):
                if not self._fails_in_samples(edit.formula):
                    edited = applied(self.claim, self.index, edit.formula)
                    own = edit.rarity + penalty(self.formula, edit.formula, self.samples)
                    if own < inf:
                        yield Candidate(own + NEIGHBOUR * self._damage(edited), edit.kind, edited)

    def _fails_in_samples(self, formula: Call) -> bool:
        return any(batch.failed.any() for batch in self.samples.batches(formula))

    def _fails_in_witnesses(self, formula: Call) -> bool:
        goal = self.samples.goal(formula)
        return any(refute(goal, witness) for witness in self.witnesses)

    def _damage(self, edited: Claim) -> int:
        """How many other steps it breaks, less those it mends. A chain that turns about counts as one."""
        directions = [{step.formula.operator[0] for step in each.steps} for each in (self.claim, edited)]
        damage = (directions[1] >= {"<", ">"}) - (directions[0] >= {"<", ">"})
        for n, (before, after) in enumerate(zip(self.claim.steps, edited.steps, strict=True)):
            if n != self.index and before.formula != after.formula:
                fails = self._fails_in_samples(after.formula) or self._fails_in_witnesses(after.formula)
                damage += fails - bool(self.result.steps[n].counterexample)
        return damage

    def _pairs(self, single: list[Edit]) -> Iterator[Edit]:
        """Two common slips in one term, those of the last term first."""
        seen = {edit.formula for edit in single}
        common = [edit for edit in single if edit.rarity == COMMON]
        for first in sorted(common, key=lambda edit: self._term(edit.formula), reverse=True):
            for kind, rarity, formula in formula_edits(self.claim, first.formula):
                if (
                    rarity == COMMON
                    and formula not in seen
                    and self._term(formula) == self._term(first.formula)
                ):
                    seen.add(formula)
                    yield Edit(" and ".join(dict.fromkeys((first.kind, kind))), 2 * COMMON, formula)

    def _term(self, edited: Call) -> tuple[int, ...]:
        """Which side an edit lies in, and which term of it if it is a sum."""
        path = difference(self.formula, edited)[0].ancestry[-2::-1]
        return tuple(each.position for each in path[: 1 + is_call(path[0].node if path else None, "+")])

    def _premise_edits(self) -> Iterator[Candidate]:
        """The wrong base, a Markov chain in the wrong order, or an independence under the wrong condition."""
        premises = self.claim.premises
        has_log = any(
            is_call(site.node, "H", "I", "KL", "hb", "log") for site in Site(self.formula, {}).walk()
        )
        if has_log and not any(isinstance(premise, Base) for premise in premises):
            in_bits = replace(self.claim, premises=(Base(Number(Fraction(2))), *premises))
            yield Candidate(
                LIKELY + HYPOTHESIS, "log base", in_bits, Repair("log base", "base 2", Verdict.SKIPPED)
            )
        for n, premise in enumerate(premises):
            match premise:
                case Assume(Call("->" | "independent") as old):
                    for kind, rarity, new in formula_edits(self.claim, old):
                        if kind in ("order", "condition"):
                            assumed = replace(premise, condition=new)
                            edited = replace(
                                self.claim, premises=(*premises[:n], assumed, *premises[n + 1 :])
                            )
                            repair = Repair(
                                kind, to_text(assumed), Verdict.SKIPPED, *patch(old, new, self.latex)
                            )
                            yield Candidate(rarity + HYPOTHESIS, kind, edited, repair)

    def _new_step(self, candidate: Candidate) -> Repair | None:
        """A counterexample to one candidate is kept, to turn the next away cheaply."""
        edited = candidate.claim.steps[self.index]
        if not self.checks or self._fails_in_witnesses(edited.formula):
            return None
        self.checks -= 1
        step = check_step(candidate.claim, self.index, self.options)
        if step.counterexample:
            self.witnesses.append(storage.decode(step.counterexample.model))
        if step.verdict not in HOLDS:
            return None
        change = patch(self.formula, edited.formula, self.latex, edited.span)
        return Repair(candidate.kind, step.reading, step.verdict, *change)

    def _new_premise(self, candidate: Candidate) -> Repair | None:
        """It must also keep every step that held."""
        verdict = check_step(candidate.claim, self.index, self.options).verdict
        held = (n for n, step in enumerate(self.result.steps) if step.verdict in HOLDS)
        if verdict in HOLDS and all(
            check_step(candidate.claim, n, self.options).verdict in HOLDS for n in held
        ):
            return candidate.premise and replace(candidate.premise, verdict=verdict)
        return None
