"""Cache keys: digests of what a result depends on, and never of where it stands."""

from collections.abc import Callable

from proofcheck.cache import digest
from proofcheck.notation.tree import Claim, Premise, Step


class Keys:
    """Settings and cited claims are shared by many claims, so each object is digested once."""

    def __init__(self) -> None:
        self._known: dict[tuple[str, int], tuple[object, str]] = {}  # holding an object keeps its id its own

    def claim(self, claim: Claim) -> str:
        def parts() -> object:
            steps = [(self.step(step), step.expect) for step in claim.steps]
            return claim.name, claim.expect, self._written(claim), steps

        return self._once("claim", claim, parts)

    def context(self, claim: Claim) -> str:
        """What a step depends on besides itself. An undeclared name takes its type from all the steps."""
        from proofcheck.core.inference import infer

        return self._once("context", claim, lambda: (self._written(claim), claim.using or infer(claim)))

    def step(self, step: Step) -> str:
        cited = [self.claim(claim) for claim in step.cites]
        return digest(step.formula, step.reason, step.given, step.misspelt, cited)

    def _written(self, claim: Claim) -> object:
        return list(map(self._premise, claim.premises)), claim.over, claim.using is None

    def _premise(self, premise: Premise) -> str:
        return self._once("premise", premise, lambda: premise)

    def _once(self, kind: str, node: object, parts: Callable[[], object]) -> str:
        if (kind, id(node)) not in self._known:
            self._known[kind, id(node)] = node, digest(parts())
        return self._known[kind, id(node)][1]
