"""The checker, with each step's result kept under its meaning, so that an edit costs only what it touches."""

from collections.abc import Sequence
from dataclasses import replace
from typing import TypeVar

from proofcheck.cache import Cache
from proofcheck.notation.tree import Claim
from proofcheck.options import Options
from proofcheck.results import ClaimResult, StepResult, Verdict
from proofcheck.runner import records
from proofcheck.runner.keys import Keys, digest
from proofcheck.source import NOWHERE

R = TypeVar("R", StepResult, StepResult | None)


class CachedChecker:
    """For one job. A `hasty` one leaves out conclusions and repairs, and says so in `postponed`."""

    def __init__(self, cache: Cache | None, *, hasty: bool = False) -> None:
        self.cache = cache
        self.postponed = False
        self._hasty = hasty
        self._keys = Keys()

    def step(self, claim: Claim, index: int, options: Options) -> StepResult:
        from proofcheck.checker import check_step

        step = claim.steps[index]
        key = digest(self._keys.context(claim), self._keys.step(step), options)
        result = self._recall(key) or self._keep(key, check_step(claim, index, options))
        return replace(result, span=step.span, expect=step.expect)

    def conclusion(self, claim: Claim, steps: Sequence[StepResult], options: Options) -> StepResult | None:
        from proofcheck.checker import check_conclusion

        if len(steps) == 1 or self._postpones():
            return None
        key = digest(self._keys.context(claim), list(map(self._keys.step, claim.steps)), options)
        result = self._recall(key) or self._keep(key, check_conclusion(claim, steps, options))
        return result and replace(result, span=claim.steps[-1].span)

    def finish(self, claim: Claim, result: ClaimResult, options: Options) -> ClaimResult:
        is_false = result.verdict in (Verdict.REFUTED, Verdict.CONDITIONAL)
        if not is_false or not options.explain or self._postpones():
            return result
        from proofcheck.teaching.repairs import with_repairs

        return with_repairs(claim, result, options)

    def _postpones(self) -> bool:
        self.postponed = self._hasty
        return self._hasty

    def _recall(self, key: str) -> StepResult | None:
        record = self.cache.get(key) if self.cache else None
        return records.load_step(record) if record else None

    def _keep(self, key: str, result: R) -> R:
        if self.cache and result is not None:
            self.cache.put(key, records.dump(result, NOWHERE))
        return result
