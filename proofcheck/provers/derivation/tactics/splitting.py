"""Case splits that remove an indicator, an absolute value, or a doubt whether something is zero."""

from collections.abc import Iterator
from functools import partial

from proofcheck.core.terms import BINDERS, ZERO, Term, make
from proofcheck.kernel.derivation import signs
from proofcheck.kernel.derivation.formulas import length, negation
from proofcheck.kernel.derivation.polynomials import Poly, Rational, as_atom, grade, in_order
from proofcheck.kernel.derivation.rules import Cases, Have, Step
from proofcheck.kernel.derivation.scope import Scope
from proofcheck.provers.derivation.gaps import coefficients, gap_of
from proofcheck.provers.derivation.prover import Prover
from proofcheck.provers.derivation.samples import is_judged, refutes
from proofcheck.provers.derivation.steps import at_most, first, from_absurdity
from proofcheck.provers.derivation.tactics.direct import by_products

SIGN_SHARE = 0.2  # of the work that is left, for showing one sign
MAX_EVENTS = 7  # the cases double with each


def by_cases(prover: Prover, scope: Scope, goal: Term, depth: int) -> Step | None:
    """Innermost event first. A split costs no depth, since each case has one event fewer."""
    gap = gap_of(scope, goal)
    factors = [factor for part in sorted(gap, key=grade) for factor in in_order(part)]
    doubtful = dict.fromkeys(
        atom.args[0] if atom.op == "abs" else atom for atom, n in factors if _needs_sign(atom, n)
    )
    if step := first(with_sign(prover, scope, goal, term, depth) for term in doubtful):
        return step
    events = [
        event
        for event in dict.fromkeys(_events(scope, gap))
        if scope.hypotheses.keys().isdisjoint((event, negation(event)))
    ]
    # An absolute value on the greater side is above what is inside it, which is most often enough.
    weights = coefficients(gap, lambda atom: atom.op == "abs")
    helping = [
        at_most(ZERO, atom.args[0])
        for part, weight in weights.items()
        if (atom := as_atom(part)) and signs.shows(scope.theory, weight, signs.NONNEGATIVE)
    ]
    needed = [event for event in events if event not in helping]
    if events and not needed and (step := by_products(prover, scope, goal, depth)):
        return step
    if not events or len(events) > MAX_EVENTS:
        return None
    return _split(prover, scope, goal, min(needed or events, key=length), depth)


def _split(prover: Prover, scope: Scope, goal: Term, event: Term, depth: int) -> Step | None:
    steps: list[Step] = []
    for case in event, negation(event):
        inner = scope.assuming(case)
        is_absurd = inner is not scope and inner.is_absurd()
        if not (step := from_absurdity(goal) if is_absurd else prover.prove(inner, goal, depth)):
            return None
        steps.append(step)
    return Cases(goal, event, *steps)


def _needs_sign(atom: Term, power: Rational) -> bool:
    return (atom.op == "abs" and power.denominator > 1) or (atom.op == "add" and power < 0)


def with_sign(prover: Prover, scope: Scope, goal: Term, term: Term, depth: int) -> Step | None:
    """Go on with a term's sign as a hypothesis, if it has one that the normal form does not see."""
    known = signs.of_poly(scope.theory, scope.normal(term))
    claims = [make(op, *sides) for op in ("lt", "le") for sides in ((ZERO, term), (term, ZERO))]
    if (
        known <= signs.NONNEGATIVE
        or known <= signs.NONPOSITIVE
        or not scope.hypotheses.keys().isdisjoint(claims)
    ):
        return None
    likely = (claim for claim in claims if is_judged(scope, claim) and not refutes(scope, claim))
    shown = first(
        prover.attempt(SIGN_SHARE, partial(prover.prove, scope, claim, min(depth, 2))) for claim in likely
    )
    step = shown and prover.prove(scope.assuming(shown.claim), goal, depth)
    return shown and step and Have(goal, (shown,), step)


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
    if 0 in signs.of_poly(scope.theory, scope.normal(term)):
        yield make("eq", term, ZERO)
