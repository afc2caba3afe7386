"""An inequality between long quantities, as one between real numbers of which only some facts are known."""

from collections.abc import Sequence

from proofcheck.core.terms import ONE, REALS, TRUE, ZERO, Term, make
from proofcheck.kernel.derivation.formulas import every, opened, substitute
from proofcheck.kernel.derivation.rules import Evident, Have, Step, Suppose, Use
from proofcheck.kernel.derivation.scope import Scope
from proofcheck.provers.derivation.prover import Prover
from proofcheck.provers.derivation.shapes import units
from proofcheck.provers.derivation.steps import Fact, at_most, follows, general, within

MAX_QUANTITIES = 6  # that become variables
MAX_RETRIES = 2  # without a fact that turned out to have no proof


def is_quantity(unit: Term) -> bool:
    return unit.op not in ("name", "free", "pi")


def generalised(prover: Prover, scope: Scope, goal: Term, facts: Sequence[Fact], depth: int) -> Step | None:
    reader = prover.world.declared
    names: dict[Term, Term] = {}  # quantities with one normal form get one variable
    by_form: dict[object, Term] = {}
    kept: dict[Term, Fact] = {}
    inner = reader
    for variable in scope.variables:
        inner = inner.fixing(variable)
    for formula, fact in ((goal, None), *[(fact.claim, fact) for fact in facts if fact.claim.op != "not"]):
        forms = {unit: frozenset(reader.normal(unit).items()) for unit in filter(is_quantity, units(formula))}
        if len(by_form.keys() | set(forms.values())) <= MAX_QUANTITIES and (fact or forms):
            for unit, form in forms.items():
                if form not in by_form:
                    by_form[form] = inner.fresh(REALS, scope.fresh(REALS))
                    inner = inner.fixing(by_form[form])
                names[unit] = by_form[form]
            kept |= {substitute(formula, names): fact} if fact else {}
        elif not fact:
            return None
    values = {variable: unit for unit, variable in reversed(names.items())}
    for variable, unit in values.items():
        sign = at_most(ZERO, unit)
        if sign in scope.noted or reader.holds(sign):
            kept[at_most(ZERO, variable)] = Fact(sign, lambda sign=sign: Evident(sign))  # type: ignore[misc]
    target = substitute(goal, names)
    for _ in range(MAX_RETRIES + 1):
        signs = [
            premise
            for premise in kept
            if premise.op != "eq" and premise.args[0] is ZERO and premise.args[1] in values
        ]
        step = prover.prove(inner.noting(*kept).assuming(*signs), target, depth)
        if not step:
            return None
        recalled = {each.claim for each in within(step) if isinstance(each, Evident)}
        used = {
            premise: _restated(scope, kept[premise], substitute(premise, values))
            for premise in kept
            if premise in recalled or premise in signs
        }
        if all(used.values()):
            step = Have(target, tuple(map(Evident, signs)), step) if signs else step
            return _specialised(scope, goal, step, values, used)  # type: ignore[arg-type]
        kept = {premise: fact for premise, fact in kept.items() if used.get(premise, True)}
    return None


def _restated(scope: Scope, fact: Fact, claim: Term) -> Step | None:
    step = fact.prove()
    if step and claim.op == "eq" and step.claim is not claim:
        return Have(claim, (step,), Evident(claim))
    return step and follows(scope, claim, (ONE, step))


def _specialised(
    scope: Scope, goal: Term, step: Step, values: dict[Term, Term], premises: dict[Term, Step]
) -> Step | None:
    premise = every(*premises)
    if premise is not TRUE:
        step = Suppose(make("implies", premise, step.claim), step, quietly=True)
    for variable in sorted(values, key=lambda variable: -variable.value):
        step = general(variable, TRUE, step)
    arguments: list[Term | Step] = [
        values[variable] for variable in sorted(values, key=lambda variable: variable.value)
    ]
    claim = step.claim
    for value in arguments:
        claim = opened(claim.args[1], value)
    if premise is not TRUE:
        arguments.append(Have(claim.args[0], tuple(premises.values()), Evident(claim.args[0]), quietly=True))
        claim = claim.args[1]
    return follows(scope, goal, (ONE, Use(claim, step, tuple(arguments))))
