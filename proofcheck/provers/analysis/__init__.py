"""Answers the kernel's questions about matrices, calculus and named laws, and keeps the answers."""

from collections.abc import Sequence

from proofcheck.core import goals
from proofcheck.core.analysis.goals import Goal
from proofcheck.core.analysis.terms import SCALAR, Term
from proofcheck.kernel.analysis import Analytic
from proofcheck.kernel.analysis.packing import Packed, pack
from proofcheck.kernel.analysis.proofs import Use, follow
from proofcheck.kernel.analysis.scope import Scope
from proofcheck.kernel.grounds import Rejected
from proofcheck.provers.analysis import offers
from proofcheck.provers.analysis.primitives import primitive
from proofcheck.source import LimitError

REAL_EFFORT = 0.3  # of the usual work, for each inequality between reals


class Guide:
    def __init__(self, goal: Goal, effort: float) -> None:
        self.goal, self.effort = goal, effort
        self._advice: dict[Packed, Packed] = {}
        self._uses: list[tuple[Use, ...]] = []
        self._reals: list[object] = []

    @property
    def certificate(self) -> Analytic:
        return Analytic(tuple(self._advice.items()), tuple(self._uses), tuple(self._reals))

    def advice(self, term: Term) -> Packed | None:
        found = primitive(term)
        return self._advice.setdefault(pack(term), pack(found)) if found else None

    def uses(self, scope: Scope, gap: Term) -> Sequence[Use]:
        offer = offers.lemmas if gap.shape == SCALAR else offers.rearrangement
        found = dict.fromkeys(
            Use(name, tuple(map(pack, terms))) for name, *terms in offer(scope, gap, self.goal)
        )
        self._uses.append(tuple(found))
        return self._uses[-1]

    def real(self, goal: goals.Goal) -> object:
        from proofcheck.provers import calculus, derivation

        effort = self.effort * REAL_EFFORT
        self._reals.append(calculus.prove(goal, self.effort) or derivation.prove(goal, (), (), effort))
        return self._reals[-1]

    def succeeds(self) -> bool:
        try:
            follow(self.goal, self)
        except (Rejected, LimitError):
            return False
        return True
