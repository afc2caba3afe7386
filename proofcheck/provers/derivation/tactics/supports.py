"""That a divergence is finite: no outcome has a mass under one law and none under the other."""

from collections.abc import Iterator

from proofcheck.core.terms import ONE, TRUE, ZERO, Term, bound, make
from proofcheck.kernel.derivation.formulas import FALSE, negation, opened
from proofcheck.kernel.derivation.rules import Cases, Evident, Have, Step, Suppose, Use
from proofcheck.kernel.derivation.scope import Scope
from proofcheck.provers.derivation.arithmetic import arithmetic
from proofcheck.provers.derivation.conditions import members_at_hand
from proofcheck.provers.derivation.facts.order import one_term
from proofcheck.provers.derivation.facts.site import Site
from proofcheck.provers.derivation.prover import Prover
from proofcheck.provers.derivation.shapes import each_and_rest, factors, product, series, summands
from proofcheck.provers.derivation.steps import (
    Fact,
    added_up,
    after,
    at_most,
    concluded,
    first,
    follows,
    if_evident,
    ready,
    scaled_up,
)


def absurd(prover: Prover, scope: Scope, goal: Term, depth: int) -> Step | None:
    """A contradiction with a hypothesis that something never happens: here, or wherever a channel leads."""
    sources = [each for each in (*scope.hypotheses, *scope.noted) if each.op == "prod"]
    if goal is not FALSE or not sources:
        return None
    context = make("tuple", *scope.theory.own, *scope.variables)
    facts = (fact for each in sources for fact in prover.consequences(scope, ready(Evident(each)), context))
    step = first(fact.prove() for fact in facts if fact.claim is FALSE)
    if step or not depth:
        return step
    return first(_vanishes(prover, scope, total) for total in _totals(scope, context))


def positive(prover: Prover, scope: Scope, goal: Term, depth: int) -> Step | None:
    """0 < q, where a mixture p is positive: so is one of its parts, and the part of q that dominates it."""
    if goal.op != "lt" or goal.args[0] is not ZERO or not _dominations(scope):
        return None
    if step := _dominated(prover, scope, goal):
        return step
    causes = [each for each in scope.theory.own if each.op == "lt" and each.args[0] is ZERO]
    if not causes:
        return None
    denied = scope.noting(negation(goal))
    facts = [_no_mass(prover, denied, goal, product(parts)) for parts in summands(causes[-1].args[1])]
    step = concluded(denied, FALSE, [(ONE, fact) for fact in (*facts, ready(Evident(causes[-1])))])
    if not step:
        return None
    denial = Suppose(make("implies", negation(goal), FALSE), step, quietly=True)
    otherwise = _absurdly(goal, Use(FALSE, Evident(denial.claim), (Evident(negation(goal)),)))
    return after(denial, Cases(goal, goal, Evident(goal), otherwise))


def _absurdly(claim: Term, contradiction: Step) -> Step:
    return Have(claim, (contradiction,), Evident(claim), quietly=True)


def _no_mass(prover: Prover, scope: Scope, goal: Term, term: Term) -> Fact:
    """That a term is not positive, since the goal, which is denied, would follow."""
    claim = at_most(term, ZERO)
    for total, weight in each_and_rest(factors(term)):
        if (terms := series(scope, total)) and terms.body is not ONE:
            each = product([weight, terms.measure, terms.body])
            inner = _no_mass(prover, scope.fixing(terms.variable), goal, each)
            return scaled_up(scope, claim, added_up(terms.variable, TRUE, inner))

    def prove() -> Step | None:
        inner = scope.assuming(negation(claim))
        step = _dominated(prover, inner, goal)
        step = step and follows(inner, FALSE, (ONE, step), (ONE, Evident(negation(goal))))
        return step and Cases(claim, claim, Evident(claim), _absurdly(claim, step))

    return Fact(claim, prove)


def _dominations(scope: Scope) -> list[Term]:
    """The hypotheses that a divergence is finite."""

    def is_one(formula: Term) -> bool:
        return formula is FALSE or (formula.op in ("prod", "implies") and is_one(formula.args[1]))

    return [
        each
        for each in {**scope.hypotheses, **scope.noted}
        if each.op in ("prod", "implies") and is_one(each)
    ]


def _dominated(prover: Prover, scope: Scope, goal: Term) -> Step | None:
    """0 < q, by a part of q that must be positive where another mass is."""
    context = make("tuple", goal, *scope.theory.own, *scope.variables)
    for source in _dominations(scope):
        for fact in prover.consequences(scope, ready(Evident(source)), context):
            match fact.claim:
                case Term("implies", (Term("and", (cause, Term("eq", (mass, _)) as vanishing)) as both, _)):
                    if not scope.holds(cause) or not (denial := fact.prove()):
                        continue
                    claim = make("lt", ZERO, mass)
                    otherwise = _absurdly(claim, Use(FALSE, Evident(fact.claim), (Evident(both),)))
                    cases = Cases(claim, vanishing, otherwise, Evident(claim))
                    part = Have(claim, (denial, Evident(cause)), cases, quietly=True)
                    if step := _from_part(prover, scope.assuming(claim), goal, claim):
                        return Have(goal, (part,), step)
    return None


def _from_part(prover: Prover, scope: Scope, goal: Term, part: Term) -> Step | None:
    terms = one_term(Site(prover, scope, goal.args[1], make("tuple", *scope.variables)))
    return if_evident(scope, goal) or arithmetic(scope, goal, [ready(Evident(part)), *terms])


def _vanishes(prover: Prover, scope: Scope, total: Term) -> Step | None:
    """A contradiction, since none of the terms of a sum that is 1 can be positive."""
    if not (terms := series(scope, total)):
        return None
    claim = at_most(terms.body, ZERO)
    if not (step := prover.prove(scope.fixing(terms.variable).assuming(negation(claim)), FALSE, 0)):
        return None
    each = Cases(claim, claim, Evident(claim), _absurdly(claim, step))
    step = added_up(terms.variable, TRUE, ready(each)).prove()
    return step and follows(scope, FALSE, (ONE, step))


def _totals(scope: Scope, context: Term) -> Iterator[Term]:
    """The total masses of the distributions that are indexed by what the context mentions."""
    for name, family in scope.world.families.items():
        if family.kind == "distribution" and len(family.indices) == 2:
            for value in members_at_hand(scope.theory, family.indices[0], [context]):
                mass = scope.world.translation.named(name, (value, bound(0)))
                yield make("sum", opened(family.indices[1], value), mass)
