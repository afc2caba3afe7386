"""Carrying an inequality through a monotone function, or through a weight that may be zero."""

from proofcheck.core.terms import HALF, MINUS_ONE, ONE, Term
from proofcheck.kernel.derivation.formulas import negation, nonzero
from proofcheck.kernel.derivation.rules import Cases, Evident, Step
from proofcheck.kernel.derivation.scope import Scope
from proofcheck.provers.derivation.citations import lemma
from proofcheck.provers.derivation.prover import Prover
from proofcheck.provers.derivation.shapes import TWO, is_conditioned
from proofcheck.provers.derivation.steps import after, follows

_POWERS = {HALF: "root", TWO: "square", MINUS_ONE: "reciprocal"}


def monotone_name(term: Term) -> str | None:
    """Of the function at the top of a term, if the library knows it to be monotone."""
    if term.op == "pow":
        return _POWERS.get(term.args[1])
    return term.op if term.op in ("log", "exp") else None


def grows(term: Term) -> bool:
    return monotone_name(term) != "reciprocal"


def monotone(prover: Prover, scope: Scope, claim: Term, inner: Step) -> Step | None:
    """f(x) <= f(y), from a step that compares x and y."""
    x, y = inner.claim.args
    step = lemma(
        prover, scope.noting(inner.claim), f"{monotone_name(claim.args[0])}-monotone", x=x, y=y
    ).prove()
    return after(inner, step and follows(scope, claim, (ONE, step)))


def from_squares(prover: Prover, scope: Scope, claim: Term, squares: Step) -> Step | None:
    """x <= y, from a step that compares their squares."""
    x, y = claim.args
    step = lemma(prover, scope.noting(squares.claim), "square-reflects", x=x, y=y).prove()
    return after(squares, step and follows(scope, claim, (ONE, step)))


def chances_in(scope: Scope, weights: list[Term], rest: Term) -> list[Term]:
    """A lemma about a conditional law needs the event to have a chance, which a weight beside it often is."""
    chances = [x for x in weights if x.op == "mean"] if is_conditioned(rest) else []
    return [x for x in chances if not scope.holds(nonzero(x))]


def unless_zero(scope: Scope, zeros: list[Term], step: Step) -> Step | None:
    """A claim that is evident if one of these is zero, from a step that assumes that none is."""
    for zero in reversed(zeros):
        if not scope.assuming(negation(nonzero(zero))).holds(step.claim):
            return None
        step = Cases(step.claim, negation(nonzero(zero)), Evident(step.claim), step)
    return step
