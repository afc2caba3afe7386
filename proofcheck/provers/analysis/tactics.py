"""The tactics of real analysis, for the search for derivations. They come first on goals without sums."""

from functools import partial
from typing import TYPE_CHECKING

from proofcheck.core.terms import Term, subterms
from proofcheck.kernel.derivation.formulas import marks
from proofcheck.kernel.derivation.polynomials import atoms
from proofcheck.kernel.derivation.rules import Step
from proofcheck.kernel.derivation.scope import Scope
from proofcheck.provers.analysis.gaps import first, gap_of
from proofcheck.provers.analysis.induction import induction
from proofcheck.provers.analysis.multipliers import with_multipliers
from proofcheck.provers.analysis.series import closed_forms
from proofcheck.provers.analysis.splitting import by_cases
from proofcheck.provers.analysis.substitution import one_variable
from proofcheck.provers.analysis.tangents import exp_tangents, log_tangents
from proofcheck.provers.derivation.arithmetic import arithmetic

if TYPE_CHECKING:
    from proofcheck.provers.derivation.prover import Prover, Tactic

EARLY_SHARE = 0.5  # of the work that is left, for a tactic that comes before the library's lemmas


def _polynomial(prover: "Prover", scope: Scope, goal: Term, depth: int) -> Step | None:
    known = prover.hypotheses(scope, goal)
    curved = [atom for atom in atoms(gap_of(scope, goal)) if atom.op in ("log", "exp") and marks(atom)]
    return arithmetic(scope, goal, known, effort=0.2 if curved else 1)


def _pointwise(prover: "Prover", scope: Scope, goal: Term, depth: int) -> Step | None:
    tactics = by_cases, _polynomial, log_tangents, one_variable, exp_tangents
    return first(tactic(prover, scope, goal, depth) for tactic in tactics)


def _is_pointwise(scope: Scope, goal: Term) -> bool:
    """Whether any sums in the goal are only constants beside the terms at some fixed index."""
    found = atoms(gap_of(scope, goal))
    sums = [atom for atom in found if any(part.op in ("sum", "prod") for part in subterms(atom))]
    return not sums or any(atom not in sums and not scope.variables.isdisjoint(marks(atom)) for atom in found)


def _early(prover: "Prover", scope: Scope, goal: Term, depth: int) -> Step | None:
    if not depth:
        return None
    if _is_pointwise(scope, goal):
        return _pointwise(prover, scope, goal, depth)
    tactics = closed_forms, induction, with_multipliers
    return first(
        prover.attempt(EARLY_SHARE, partial(tactic, prover, scope, goal, depth))
        for tactic in tactics
        if depth > 1
    )


def _late(prover: "Prover", scope: Scope, goal: Term, depth: int) -> Step | None:
    if _is_pointwise(scope, goal):
        return induction(prover, scope, goal, depth)
    return _pointwise(prover, scope, goal, depth) if depth else None


EARLY: list["Tactic"] = [_early]
LATE: list["Tactic"] = [_late]
