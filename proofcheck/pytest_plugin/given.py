"""A claim's Hypothesis test, run beside the checker."""

from dataclasses import replace
from math import ceil
from typing import Any

import pytest
from hypothesis import settings
from hypothesis.statistics import collector, describe_statistics

from proofcheck.core.meaning import finite_meaning
from proofcheck.decision import Decision, Unsound
from proofcheck.kernel.counterexample import Refutation
from proofcheck.notation.tree import Claim
from proofcheck.options import Options
from proofcheck.outcomes import outcome
from proofcheck.pytest_plugin.settings import proved_share
from proofcheck.report import text
from proofcheck.results import ClaimResult, StepResult, Verdict
from proofcheck.strategies.falsifying import falsify
from proofcheck.strategies.premises import Premises


class HypothesisTest:
    def __init__(self, claim: Claim, options: Options, item: pytest.Item) -> None:
        self.claim, self.options, self.item = claim, options, item
        self.premises = Premises(finite_meaning(claim))
        self.goals = self.premises.meaning.steps
        self.statistics: list[str] = []
        self.witnesses: list[str] = []  # of the steps that were not expected to fail

    def run(self, result: ClaimResult) -> ClaimResult:
        """The checker's result, with any step that only Hypothesis refutes.

        Hypothesis stops at a failure, so each step that is expected to fail has a run of its own.
        """
        steps = list(result.steps)
        checked = [index for index, step in enumerate(steps) if step.verdict != Verdict.SKIPPED]
        pinned = [index for index in checked if steps[index].expect == "refuted"]
        rest = [index for index in checked if index not in pinned]
        runs = [([index], True) for index in pinned]
        runs.append((rest, not pinned and self.claim.expect == "refuted"))
        for indices, is_expected in runs:
            if indices and (refutation := self._falsify(result, indices, is_expected)):
                index = next(index for index in indices if self.goals[index] == refutation.goal)
                steps[index] = self._refuted(steps[index], refutation, is_expected)
        return replace(result, steps=tuple(steps))

    def _falsify(self, result: ClaimResult, indices: list[int], is_expected: bool) -> Refutation | None:
        unproved = [self.goals[index] for index in indices if result.steps[index].verdict != Verdict.PROVED]
        examples = ceil(settings().max_examples * (1 if unproved else proved_share(self.item.config)))
        name = self.item.nodeid
        if len(indices) < len(self.goals):
            name += f", step {', '.join(str(index + 1) for index in indices)}"

        def describe(run: Any) -> None:
            self.statistics.append(describe_statistics(run | {"nodeid": name}))

        with collector.with_value(describe):  # type: ignore[arg-type]
            return falsify(
                self.premises,
                [self.goals[index] for index in indices],
                unproved,
                settings(max_examples=examples),
                self.options.seed,
                name,
                shrink=self._shows(is_expected),
            )

    def _shows(self, is_expected: bool) -> bool:
        """Whether anyone will see a counterexample. If not, it is not worth shrinking."""
        return not is_expected or bool(self.item.config.getoption("hypothesis_show_statistics", False))

    def _refuted(self, step: StepResult, refutation: Refutation, is_expected: bool) -> StepResult:
        if step.verdict == Verdict.PROVED:
            raise Unsound(f"both proved and refuted: {refutation.goal.statement}")
        options = replace(self.options, explain=self._shows(is_expected))
        found = outcome(refutation.goal, Decision(refutation=refutation), "", options)
        if found.counterexample and options.explain:
            lines = text.render_example("false when", found.counterexample)
            witness = "\n".join([f"Hypothesis's counterexample to {step.reading}", *lines])
            self.statistics.append(witness)
            self.witnesses += [witness] * (not is_expected)
        if step.counterexample:
            return step
        return replace(
            step, verdict=found.verdict, counterexample=found.counterexample, true_if=found.true_if
        )
