"""The checker, with each step's result kept under its meaning, so that an edit costs only what it touches."""

from dataclasses import replace
from functools import partial

from proofcheck.cache import Cache, digest
from proofcheck.notation.tree import Claim
from proofcheck.options import Options
from proofcheck.results import ClaimResult, StepResult, Verdict
from proofcheck.runner import records
from proofcheck.runner.keys import Keys
from proofcheck.source import NOWHERE


class CachedChecker:
    """For one job. A `hasty` one leaves out conclusions and repairs, and says so in `postponed`."""

    def __init__(self, cache: Cache | None, *, hasty: bool = False) -> None:
        self.cache = cache
        self.postponed = False
        self._hasty = hasty
        self._keys = Keys()

    def claim(self, claim: Claim, options: Options) -> ClaimResult:
        from proofcheck.checker import check_claim

        conclude = len(claim.steps) > 1 and not self._postpones()
        return self.finish(claim, check_claim(claim, options, self.step, conclude=conclude), options)

    def step(self, claim: Claim, index: int, options: Options) -> StepResult:
        from proofcheck.checker import check_step

        recall = partial(self._recall, options)
        if not (result := recall(claim, index)):
            result = check_step(claim, index, options, recall)
            if self.cache:
                self.cache.put(self._key(options, claim, index), records.dump(result, NOWHERE))
        if index == len(claim.steps):
            return replace(result, span=claim.steps[-1].span)
        return replace(result, span=claim.steps[index].span, expect=claim.steps[index].expect)

    def finish(self, claim: Claim, result: ClaimResult, options: Options) -> ClaimResult:
        is_false = result.verdict in (Verdict.REFUTED, Verdict.CONDITIONAL)
        if not is_false or not options.explain or self._postpones():
            return result
        from proofcheck.teaching.repairs import with_repairs

        return with_repairs(claim, result, options)

    def _postpones(self) -> bool:
        self.postponed = self._hasty
        return self._hasty

    def _recall(self, options: Options, claim: Claim, index: int) -> StepResult | None:
        record = self.cache.get(self._key(options, claim, index)) if self.cache else None
        return records.load_step(record) if record else None

    def _key(self, options: Options, claim: Claim, index: int) -> str:
        """The conclusion comes after the last step, and depends on them all."""
        steps = claim.steps[index : index + 1] or claim.steps
        is_step = index < len(claim.steps)
        return digest(self._keys.context(claim), list(map(self._keys.step, steps)), is_step, options)
