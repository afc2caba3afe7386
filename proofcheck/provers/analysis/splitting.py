"""Case splits that remove an indicator, an absolute value, or a doubt whether something is zero."""

from collections.abc import Iterator
from typing import TYPE_CHECKING

from proofcheck.core.terms import BINDERS, ZERO, Term, make
from proofcheck.kernel.derivation import signs
from proofcheck.kernel.derivation.formulas import length, negation
from proofcheck.kernel.derivation.polynomials import Poly, grade, in_order
from proofcheck.kernel.derivation.rules import Step
from proofcheck.kernel.derivation.scope import Scope
from proofcheck.provers.analysis.gaps import gap_of

if TYPE_CHECKING:
    from proofcheck.provers.derivation.prover import Prover

MAX_EVENTS = 7  # the cases double with each


def by_cases(prover: "Prover", scope: Scope, goal: Term, depth: int) -> Step | None:
    """Innermost event first. A split costs no depth, since each case has one event fewer."""
    events = [
        event
        for event in dict.fromkeys(_events(scope, gap_of(scope, goal)))
        if event not in scope.hypotheses and negation(event) not in scope.hypotheses
    ]
    if not events or len(events) > MAX_EVENTS:
        return None
    return prover.cases(scope, goal, min(events, key=length), depth)


def _events(scope: Scope, poly: Poly) -> Iterator[Term]:
    for monomial in sorted(poly, key=grade):
        for atom, power in in_order(monomial):
            if atom.op in ("le", "eq"):
                yield atom
            elif atom.op == "abs":
                yield make("le", ZERO, atom.args[0])
            elif power <= 0:
                yield from _vanishing(scope, atom)
            elif atom.op in ("log", "pow"):
                yield from _vanishing(scope, atom.args[0])
            if atom.op not in (*BINDERS, "name", "free", "tuple", "mass"):
                for part in [atom] if atom.op == "add" else atom.args[: 2 if atom.op != "in" else 0]:
                    yield from _events(scope, scope.normal(part))


def _vanishing(scope: Scope, term: Term) -> Iterator[Term]:
    if 0 in signs.of_poly(scope, scope.normal(term)):
        yield make("eq", term, ZERO)
