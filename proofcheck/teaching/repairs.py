"""The small edits that make a refuted step hold, best first.

Samples turn most edits away, a penalty ranks the rest, and the checker gives the best their verdicts.
"""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from fractions import Fraction
from itertools import chain, islice, takewhile
from math import inf
from time import perf_counter
from typing import NamedTuple

import numpy as np

from proofcheck.checker import check_step
from proofcheck.kernel import storage
from proofcheck.kernel.counterexample import refute
from proofcheck.notation import to_text, walk
from proofcheck.notation.tree import Assume, Base, Call, Claim, Number, Premise
from proofcheck.options import Options
from proofcheck.results import ClaimResult, Repair, Verdict
from proofcheck.source import InputError, LimitError
from proofcheck.teaching.edits import COMMON, LIKELY, Edit, applied, edits, formula_edits
from proofcheck.teaching.patches import Patch, patch
from proofcheck.teaching.samples import Samples, equal
from proofcheck.teaching.sites import Site, difference, is_call, stutters

MAX_REPAIRS = 3  # offered for one step
MAX_EDITS = 600  # screened for one step, singly and again in pairs: a few tenths of a second
MAX_WORK = 5e7  # for all the screening of one step, in the evaluator's unit: about a second
MAX_CHECKS = 6  # of edits that passed the samples
EFFORT = 0.2  # of the usual search, for each check; an offered repair states how far it was checked
MARGIN = 1.25  # how much worse than the best a repair may be, and still be worth reading
COVERAGE = 0.5  # the least share of a step's models in which an edit of it must still be defined
HOLDS = (Verdict.PROVED, Verdict.TESTED)

# Penalties, in the unit of an edit's rarity.
MAX_PENALTY = 7.5  # past it, an edit gives another statement, not the one that was meant
LEFT_SIDE = 0.25  # it was the starting point, and is less often the slip
INTRICATE = 0.01  # breaks ties: for each node that it adds, and a tenth of it for each level of depth
HYPOTHESIS = 0.75  # a writer is surer of what they assume
GIVES_UP = 1.5  # an equality becomes an inequality, or an inequality holds only as an equality
LOOSE = 1.0  # for a bound that is never met, and again times how far it stays from being met
NEIGHBOUR = 2.0  # for each other step that it breaks, and as much off for each that it mends


class Candidate(NamedTuple):
    penalty: float
    kind: str
    claim: Claim  # after the edit
    premise: Premise | None = None  # the new premise, if that is what was edited
    old: Premise | None = None


def with_repairs(claim: Claim, result: ClaimResult, options: Options) -> ClaimResult:
    """The result, with repairs on each step that has a counterexample."""
    if not any(step.counterexample for step in result.steps):
        return result
    samples = Samples(claim, options)
    steps = (
        replace(step, repairs=_Mender(samples, result, index, options).repairs())
        if step.counterexample
        else step
        for index, step in enumerate(result.steps)
    )
    return replace(result, steps=tuple(steps))


class _Mender:
    def __init__(self, samples: Samples, result: ClaimResult, index: int, options: Options) -> None:
        self.samples, self.result, self.index = samples, result, index
        self.claim = replace(samples.claim, premises=samples.meaning.premises)
        self.formula = self.claim.steps[index].formula
        self.options = Options(options.seed, options.effort * EFFORT, explain=False)
        self.last_work = samples.work + MAX_WORK
        self.deadline = perf_counter() + (options.budget or inf)
        examples = (step.counterexample for step in result.steps)
        self.witnesses = [storage.decode(example.model) for example in examples if example]

    def repairs(self) -> tuple[Repair, ...]:
        single = edits(self.claim, self.index)
        candidates = list(self._screened(iter(single)))
        if not any(
            each.claim.steps[self.index].formula.operator == self.formula.operator for each in candidates
        ):
            candidates += self._screened(self._pairs(single))
        found: list[Repair] = []
        bar, checks = MAX_PENALTY, 0
        for candidate in self._distinct([*candidates, *self._premise_edits()]):
            if len(found) == MAX_REPAIRS or checks == MAX_CHECKS or candidate.penalty > bar:
                break
            if perf_counter() > self.deadline:
                break
            checks += candidate.premise is None
            if repair := self._confirmed(candidate):
                found.append(repair)
                bar = min(bar, candidate.penalty + MARGIN)
        return tuple(found)

    def _distinct(self, candidates: list[Candidate]) -> Iterator[Candidate]:
        """Best first, and of equals the latest in the formula. Two that differ only in form count as one."""
        seen = set()
        for candidate in sorted(candidates, key=lambda each: -each.penalty)[::-1]:
            formula = candidate.claim.steps[self.index].formula
            sizes = np.abs(np.concatenate(self.samples.sides(formula))).round(6)
            effect = candidate.premise or (candidate.kind, self._term(formula), sizes.tobytes())
            if effect not in seen:
                seen.add(effect)
                yield candidate

    def _screened(self, proposed: Iterator[Edit]) -> Iterator[Candidate]:
        for edit in takewhile(lambda _: self._may_go_on(), islice(proposed, MAX_EDITS)):
            with suppress(InputError, LimitError):
                if self._holds(edit.formula) and stutters(edit.formula) <= stutters(self.formula):
                    edited = applied(self.claim, self.index, edit.formula)
                    yield Candidate(edit.rarity + self._penalty(edited), edit.kind, edited)

    def _may_go_on(self) -> bool:
        return self.samples.work < self.last_work and perf_counter() < self.deadline

    def _holds(self, formula: Call) -> bool:
        """It is no repair to leave a side undefined wherever the step was false."""
        if any(batch.failed.any() for batch in self.samples.batches(formula)):
            return False
        if self.samples.coverage(formula, self.formula) < COVERAGE:
            return False
        goal = self.samples.goal(formula)
        return not any(refute(goal, witness) for witness in self.witnesses)

    def _pairs(self, single: list[Edit]) -> Iterator[Edit]:
        """Two common slips in one term, those of the last term first."""
        seen = {edit.formula for edit in single}
        common = [(self._term(edit.formula), edit) for edit in single if edit.rarity == COMMON]
        for term, first in sorted(common, key=lambda pair: pair[0], reverse=True):
            for second in formula_edits(self.claim, first.formula):
                if (
                    second.rarity == COMMON
                    and second.formula not in seen
                    and self._term(second.formula) == term
                ):
                    seen.add(second.formula)
                    kind = " and ".join(dict.fromkeys((first.kind, second.kind)))
                    yield Edit(kind, 2 * COMMON, second.formula)

    def _term(self, edited: Call) -> tuple[int, ...]:
        """Which side an edit lies in, and which term of it if it is a sum."""
        path = difference(self.formula, edited)[0].ancestry[-2::-1]
        return tuple(each.position for each in path[: 1 + is_call(path[0].node if path else None, "+")])

    def _penalty(self, edited: Claim) -> float:
        formula = edited.steps[self.index].formula
        penalty = LEFT_SIDE * (formula.args[0] != self.formula.args[0])
        added = len(list(walk(formula))) - len(list(walk(self.formula)))
        penalty += INTRICATE * (added + len(difference(self.formula, formula)[0].ancestry) / 10)
        if formula.operator[0] in "<>":
            lhs, rhs = self.samples.sides(formula)
            telling = np.isfinite(lhs) & np.isfinite(rhs) & ~(equal(lhs, 0) & equal(rhs, 0))
            gaps = abs(lhs[telling] - rhs[telling]) / (abs(lhs[telling]) + abs(rhs[telling]))
            penalty += LOOSE * (not equal(lhs, rhs).any())
            if gaps.size and Number(Fraction(0)) not in formula.args:
                # Sides that never share a sign are no bound on each other.
                penalty += LOOSE * (gaps.min() + 2 * gaps.mean()) if gaps.min() < 1 else inf
            penalty += GIVES_UP * (self.formula.operator == "=" or equal(lhs, rhs).all())
        if formula.operator != self.formula.operator:
            directions = {step.formula.operator[0] for step in edited.steps}
            penalty += NEIGHBOUR * (directions >= {"<", ">"})
        for n, (before, after) in enumerate(zip(self.claim.steps, edited.steps, strict=True)):
            if n != self.index and before.formula != after.formula:
                was_true = self.result.steps[n].counterexample is None
                penalty += NEIGHBOUR * (was_true - self._holds(after.formula))
        return round(float(penalty), 4)

    def _premise_edits(self) -> Iterator[Candidate]:
        """A Markov chain in the wrong order, an independence under the wrong condition, or the wrong base."""
        premises = self.claim.premises
        for position, old in enumerate(premises):
            if (
                isinstance(old, Assume)
                and isinstance(old.condition, Call)
                and is_call(old.condition, "->", "independent")
            ):
                for edit in formula_edits(self.claim, old.condition):
                    if edit.kind in ("order", "condition"):
                        new = replace(old, condition=edit.formula)
                        edited = replace(
                            self.claim, premises=(*premises[:position], new, *premises[position + 1 :])
                        )
                        yield Candidate(edit.rarity + HYPOTHESIS, edit.kind, edited, new, old)
        base = next((premise for premise in premises if isinstance(premise, Base)), None)
        if base is None and any(
            is_call(site.node, "H", "I", "KL", "hb", "log") for site in Site(self.formula, {}).walk()
        ):
            bits = Base(Number(Fraction(2)))
            yield Candidate(
                LIKELY + HYPOTHESIS, "log base", replace(self.claim, premises=(bits, *premises)), bits
            )

    def _confirmed(self, candidate: Candidate) -> Repair | None:
        """A new premise must also keep every step that held."""
        held = [n for n, step in enumerate(self.result.steps) if step.verdict in HOLDS and candidate.premise]
        try:
            step = check_step(candidate.claim, self.index, self.options)
            others = (check_step(candidate.claim, n, self.options) for n in held)
            if not all(each.verdict in HOLDS for each in chain([step], others)):
                return None
        except InputError:
            return None
        latex = self.result.in_notes or "\\" in self.formula.span.text
        match candidate.old, candidate.premise:
            case Assume(Call() as old), Assume(Call() as new):
                reading, change = f"assume {to_text(new)}", patch(old, new, latex)
            case _, Base() as base:
                reading, change = to_text(base), Patch("", to_text(base))
            case _:
                edited = candidate.claim.steps[self.index]
                reading, change = step.reading, patch(self.formula, edited.formula, latex, edited.span)
        return Repair(candidate.kind, reading, step.verdict, *change)
