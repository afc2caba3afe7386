"""An inequality between quantities, as one between real numbers of which only some facts are known."""

from collections.abc import Sequence
from functools import reduce

from proofcheck.core.terms import ONE, REALS, TRUE, ZERO, Term, make, subterms
from proofcheck.kernel.derivation.formulas import age, every, length, opened, substitute
from proofcheck.kernel.derivation.rules import Evident, Have, Step, Suppose, Use
from proofcheck.kernel.derivation.scope import Scope
from proofcheck.provers.derivation.facts.entropies import information_facts
from proofcheck.provers.derivation.facts.gathering import known_facts
from proofcheck.provers.derivation.gaps import unknowns
from proofcheck.provers.derivation.prover import SHORT, Prover
from proofcheck.provers.derivation.shapes import closed_parts, is_linear, units
from proofcheck.provers.derivation.steps import Fact, at_most, follows, general, ready, taken_as_evident

MAX_QUANTITIES = 6  # that become variables
MAX_RETRIES = 2  # without a fact that turned out to have no proof


def as_numbers(prover: Prover, scope: Scope, goal: Term, depth: int) -> Step | None:
    """A long goal that is not linear in its quantities, with what is known of them before any lemma."""
    if length(goal) <= SHORT or is_linear(goal):
        return None
    known = [*information_facts(prover, scope, goal), *prover.once(known_facts, scope, goal)]
    return generalised(prover, scope, goal, known, depth - 1)


def shared_bracket(prover: Prover, scope: Scope, goal: Term, depth: int) -> Step | None:
    """A sum such as X - E[X] as one variable, if both sides have it and its terms stand nowhere else."""
    lower, upper = (closed_parts(side, "add") for side in goal.args)
    for bracket in (part for part in lower if part in upper and len(unknowns(part)) > 1):
        variable = scope.fresh(REALS, goal)
        target = substitute(goal, {bracket: variable})
        if set(unknowns(bracket)).isdisjoint(subterms(target)):
            return for_all_values(prover, scope, goal, {variable: bracket}, {}, depth)
    return None


def for_all_values(
    prover: Prover, scope: Scope, goal: Term, values: dict[Term, Term], premises: dict[Term, Fact], depth: int
) -> Step | None:
    """Prove a goal with variables in place of these values. The premises are facts, said of the variables."""
    target = substitute(goal, {value: variable for variable, value in values.items()})
    if not (step := prover.prove(reduce(Scope.fixing, values, scope).noting(*premises), target, depth)):
        return None
    needed = taken_as_evident(step)
    return specialised(scope, goal, step, values, {x: fact for x, fact in premises.items() if x in needed})


class _Naming:
    """A new real variable for each quantity. Quantities with one normal form get one variable."""

    def __init__(self, scope: Scope) -> None:
        self.outer, self.reader = scope, scope.world.declared
        self.scope = reduce(Scope.fixing, scope.variables, self.reader)  # with no hypotheses
        self.names: dict[Term, Term] = {}
        self._by_form: dict[object, Term] = {}

    def named(self, formula: Term) -> Term | None:
        """The formula about variables, unless that takes too many."""
        quantities = [unit for unit in units(formula) if unit.op not in ("name", "free", "pi")]
        forms = {unit: frozenset(self.reader.normal(unit).items()) for unit in quantities}
        if len(self._by_form.keys() | set(forms.values())) > MAX_QUANTITIES:
            return None
        for unit, form in forms.items():
            if form not in self._by_form:
                self._by_form[form] = self.scope.fresh(REALS, self.outer.fresh(REALS))
                self.scope = self.scope.fixing(self._by_form[form])
            self.names[unit] = self._by_form[form]
        return substitute(formula, self.names)


def generalised(prover: Prover, scope: Scope, goal: Term, facts: Sequence[Fact], depth: int) -> Step | None:
    naming = _Naming(scope)
    if not (target := naming.named(goal)) or not naming.names:
        return None
    kept = {
        premise: fact for fact in facts if fact.claim.op != "not" and (premise := naming.named(fact.claim))
    }
    values = {variable: unit for unit, variable in reversed(naming.names.items())}
    for variable, unit in values.items():
        sign = at_most(ZERO, unit)
        if sign in scope.noted or naming.reader.holds(sign):
            kept[at_most(ZERO, variable)] = ready(Evident(sign))
    for _ in range(MAX_RETRIES + 1):
        signs = [each for each in kept if each.op != "eq" and each.args[0] is ZERO and each.args[1] in values]
        if not (step := prover.prove(naming.scope.noting(*kept).assuming(*signs), target, depth)):
            return None
        needed = taken_as_evident(step).union(signs)
        used = [premise for premise in kept if premise in needed]
        shown = {
            each: proof for each in used if (proof := _restated(scope, kept[each], substitute(each, values)))
        }
        if len(shown) == len(used):
            step = Have(target, tuple(map(Evident, signs)), step) if signs else step
            return specialised(scope, goal, step, values, {x: ready(proof) for x, proof in shown.items()})
        kept = {premise: fact for premise, fact in kept.items() if premise in shown or premise not in used}
    return None


def _restated(scope: Scope, fact: Fact, claim: Term) -> Step | None:
    step = fact.prove()
    if step and claim.op == "eq" and step.claim is not claim:
        return Have(claim, (step,), Evident(claim))
    return step and follows(scope, claim, (ONE, step))


def specialised(
    scope: Scope, goal: Term, step: Step, values: dict[Term, Term], premises: dict[Term, Fact]
) -> Step | None:
    """The goal, from a step for all values of the variables that meet the premises."""
    proofs = tuple(filter(None, [fact.prove() for fact in premises.values()]))
    if len(proofs) < len(premises):
        return None
    premise, variables = every(*premises), sorted(values, key=age)
    if premise is not TRUE:
        step = Suppose(make("implies", premise, step.claim), step, quietly=True)
    for variable in reversed(variables):
        step = general(variable, TRUE, step)
    arguments: list[Term | Step] = [values[variable] for variable in variables]
    claim = step.claim
    for value in arguments:
        claim = opened(claim.args[1], value)
    if premise is not TRUE:
        arguments.append(Have(claim.args[0], proofs, Evident(claim.args[0]), quietly=True))
        claim = claim.args[1]
    return follows(scope, goal, (ONE, Use(claim, step, tuple(arguments))))
