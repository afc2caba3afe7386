"""The tactics of real analysis, for the search for derivations. They come first on goals without sums."""

from functools import partial

from proofcheck.core.terms import Term, subterms
from proofcheck.kernel.derivation.formulas import marks
from proofcheck.kernel.derivation.polynomials import as_term, atoms
from proofcheck.kernel.derivation.rules import Step
from proofcheck.kernel.derivation.scope import Scope
from proofcheck.provers.analysis.distances import binary_pinsker, through_variation
from proofcheck.provers.analysis.gaps import first, gap_of, unknowns
from proofcheck.provers.analysis.induction import induction
from proofcheck.provers.analysis.inverses import invert
from proofcheck.provers.analysis.multipliers import with_multipliers
from proofcheck.provers.analysis.samples import is_judged
from proofcheck.provers.analysis.schwarz import by_schwarz
from proofcheck.provers.analysis.series import closed_forms
from proofcheck.provers.analysis.splitting import by_cases
from proofcheck.provers.analysis.substitution import drop_terms, one_variable
from proofcheck.provers.analysis.summands import products_as_sums, simpler_terms
from proofcheck.provers.analysis.tangents import exp_tangents, log_tangents
from proofcheck.provers.derivation.arithmetic import LIGHT_EFFORT, arithmetic
from proofcheck.provers.derivation.prover import Prover, Tactic

EARLY_SHARE = 0.75  # of the work that is left, for a tactic on sums that comes before the library's lemmas


def _algebraic(prover: Prover, scope: Scope, goal: Term, depth: int) -> Step | None:
    """Unless the goal has a logarithm or an exponential of which nothing is assumed."""
    known = prover.hypotheses(scope, goal)
    related = {
        atom for fact in known if fact.claim.op in ("le", "lt") for atom in atoms(gap_of(scope, fact.claim))
    }
    curved = {atom for atom in atoms(gap_of(scope, goal)) if atom.op in ("log", "exp") and marks(atom)}
    return arithmetic(scope, goal, known, effort=1) if curved <= related else None


def _lightly(prover: Prover, scope: Scope, goal: Term, depth: int) -> Step | None:
    return arithmetic(scope, goal, prover.hypotheses(scope, goal), LIGHT_EFFORT)


def _pointwise(prover: Prover, scope: Scope, goal: Term, depth: int) -> Step | None:
    return first(tactic(prover, scope, goal, depth) for tactic in _ON_NUMBERS)


def _judged_tangents(prover: Prover, scope: Scope, goal: Term, depth: int) -> Step | None:
    """On a sum under a logarithm, where the samples can show at once that a tangent is too crude."""
    return log_tangents(prover, scope, goal, depth) if is_judged(scope, goal) else None


def _is_pointwise(scope: Scope, goal: Term) -> bool:
    """Whether any sums in the goal are only constants beside the terms at some fixed index."""
    found = unknowns(as_term(gap_of(scope, goal)))
    sums = [atom for atom in found if any(part.op in ("sum", "prod") for part in subterms(atom))]
    return not sums or any(atom not in sums and not scope.variables.isdisjoint(marks(atom)) for atom in found)


def _early(prover: Prover, scope: Scope, goal: Term, depth: int) -> Step | None:
    if depth and _is_pointwise(scope, goal):
        return _pointwise(prover, scope, goal, depth)
    searches = (partial(tactic, prover, scope, goal, depth) for tactic in _ON_SUMS if depth > 1)
    return first(prover.attempt(EARLY_SHARE, search) for search in searches)


def _late(prover: Prover, scope: Scope, goal: Term, depth: int) -> Step | None:
    if not depth:
        return None
    return (induction if _is_pointwise(scope, goal) else _pointwise)(prover, scope, goal, depth)


_ON_NUMBERS: list[Tactic] = [
    by_cases,
    _algebraic,
    log_tangents,
    exp_tangents,
    invert,
    binary_pinsker,
    drop_terms,
    one_variable,
    _lightly,
]
_ON_SUMS: list[Tactic] = [
    products_as_sums,
    closed_forms,
    simpler_terms,
    induction,
    through_variation,
    _judged_tangents,
    with_multipliers,
    by_schwarz,
]
EARLY: list[Tactic] = [_early]
LATE: list[Tactic] = [_late]
