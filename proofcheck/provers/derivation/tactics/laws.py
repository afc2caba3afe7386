"""Using the laws of draws, and assumed independence. They make normal forms dear, so they are opted into."""

from proofcheck.core.terms import TRUE, Term, make
from proofcheck.kernel.derivation.formulas import OUTCOMES, length, marks, over
from proofcheck.kernel.derivation.rules import Evident, Have, Lawful, Step
from proofcheck.kernel.derivation.scope import Scope
from proofcheck.provers.derivation.prover import SHORT, Prover
from proofcheck.provers.derivation.shapes import at_outcome
from proofcheck.provers.derivation.steps import general
from proofcheck.provers.derivation.tactics.lemmas import from_lemmas


def with_laws(prover: Prover, scope: Scope, goal: Term, depth: int) -> Step | None:
    """Draws are soon averaged out of a short goal, which then gets every tactic."""
    return prover.with_laws(scope, goal, depth) if length(goal) <= SHORT else None


def evident_with_laws(prover: Prover, scope: Scope, goal: Term, depth: int) -> Step | None:
    return prover.with_laws(scope, goal, 0)


def lemmas_with_laws(prover: Prover, scope: Scope, goal: Term, depth: int) -> Step | None:
    """Single draws, unlike the rounds of a loop, are cheap enough to average out of a long goal."""
    draws = [family for name, family in prover.world.families.items() if family.law and name in marks(goal)]
    if scope.knows_laws or length(goal) <= SHORT or not draws or any(family.rounds for family in draws):
        return None
    step = from_lemmas(prover, scope.lawful(), goal, depth)
    return step and Lawful(goal, step)


def same_choices(prover: Prover, scope: Scope, goal: Term, depth: int) -> Step | None:
    """A theorem that is cited under a condition may name the goal's argmin by conditional means."""
    if not prover.known:
        return None
    outcome = scope.fresh(OUTCOMES, goal)
    cited = make("and", *[fact.claim for fact in prover.hypotheses(scope, goal)])
    ours, theirs = (at_outcome(term, outcome, "argmin", "argmax") for term in (goal, cited))
    claims = [make("eq", x, y) for x in theirs if x not in ours for y in ours if x.args[0] is y.args[0]]
    proofs = [
        general(outcome, TRUE, Lawful(claim, Evident(claim)))
        for claim in claims
        if over("prod", outcome, claim) not in scope.hypotheses
        and scope.fixing(outcome).lawful().holds(claim)
    ]
    if not proofs:
        return None
    step = prover.prove(scope.assuming(*[proof.claim for proof in proofs]), goal, 0)
    return step and Have(goal, tuple(proofs), step)
