"""Case splits that remove an indicator, an absolute value, or a doubt whether something is zero."""

from collections.abc import Iterator
from functools import partial

from proofcheck.core.terms import BINDERS, ONE, REALS, ZERO, Term, make, neg
from proofcheck.kernel.derivation import signs
from proofcheck.kernel.derivation.formulas import length, negation
from proofcheck.kernel.derivation.polynomials import Poly, Rational, as_atom, grade, in_order
from proofcheck.kernel.derivation.rules import Cases, Evident, Have, Step
from proofcheck.kernel.derivation.scope import Scope
from proofcheck.provers.derivation.gaps import coefficients, gap_of
from proofcheck.provers.derivation.prover import Prover
from proofcheck.provers.derivation.samples import is_judged, refutes
from proofcheck.provers.derivation.shapes import is_linear
from proofcheck.provers.derivation.steps import at_most, first, follows, from_absurdity
from proofcheck.provers.derivation.tactics.direct import by_products
from proofcheck.provers.derivation.tactics.generalising import specialised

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
    if step := _one_case(prover, scope, goal, event, depth):
        return step
    steps: list[Step] = []
    for case in event, negation(event):
        inner = scope.assuming(case)
        is_absurd = inner is not scope and inner.is_absurd()
        if not (step := from_absurdity(goal) if is_absurd else prover.prove(inner, goal, depth)):
            return None
        steps.append(step)
    return Cases(goal, event, *steps)


def _one_case(prover: Prover, scope: Scope, goal: Term, event: Term, depth: int) -> Step | None:
    """The earlier cases may settle a comparison of logs, exps or powers, though not evidently."""
    if event.op != "le" or not scope.theory.own or is_linear(event) or not is_judged(scope, event):
        return None
    return _having(prover, scope, goal, [event, make("lt", *event.args[::-1])], depth)


def both_signs(prover: Prover, scope: Scope, goal: Term, depth: int) -> Step | None:
    """|x| <= y, from x <= y and -x <= y. Unlike a split, this assumes nothing, so no work is done twice."""
    size, upper = goal.args
    if goal.op != "le" or size.op != "abs":
        return None
    [x], variable = size.args, scope.fresh(REALS, goal)
    steps = [prover.hoping(scope, at_most(side, upper), depth) for side in (x, neg(x))]
    if not all(fact.prove() for fact in steps):
        return None
    premises = {
        at_most(side, upper): fact for side, fact in zip((variable, neg(variable)), steps, strict=True)
    }
    target = at_most(make("abs", variable), upper)
    inner = scope.fixing(variable)
    cases = [
        follows(inner.assuming(case), target, (ONE, Evident(premise)))
        for case, premise in zip(
            (at_most(ZERO, variable), negation(at_most(ZERO, variable))), premises, strict=True
        )
    ]
    if not (cases[0] and cases[1]):
        return None
    step = Cases(target, at_most(ZERO, variable), cases[0], cases[1])
    return specialised(scope, goal, step, {variable: x}, premises)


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
    return _having(prover, scope, goal, claims, depth)


def _having(prover: Prover, scope: Scope, goal: Term, claims: list[Term], depth: int) -> Step | None:
    """Go on with the first of these claims that can be shown."""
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
