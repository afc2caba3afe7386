"""Maxima and minima. Each is written as its term at an argmax or an argmin, which repeats that term."""

from collections.abc import Iterator

from proofcheck.core.terms import ONE, ZERO, Term, make, subterms
from proofcheck.kernel.derivation.formulas import opened, parts, substitute
from proofcheck.kernel.derivation.rules import Step
from proofcheck.kernel.derivation.scope import Scope
from proofcheck.provers.derivation.facts.order import optimality
from proofcheck.provers.derivation.facts.site import Site
from proofcheck.provers.derivation.gaps import gap_of, ratio
from proofcheck.provers.derivation.prover import Prover
from proofcheck.provers.derivation.samples import is_judged, refutes
from proofcheck.provers.derivation.shapes import closed_parts
from proofcheck.provers.derivation.steps import Fact, at_most, concluded, generally
from proofcheck.provers.derivation.tactics.generalising import for_all_values

MAX_CHOICES = 5  # each is one more value at which every hypothesis is tried


def named_choices(prover: Prover, scope: Scope, goal: Term, depth: int) -> Step | None:
    """Each argmax as a variable, of which only its optimality is known, and not even that if it is idle."""
    choices = closed_parts(goal, "argmin", "argmax")
    assumed = parts(make("and", *scope.hypotheses, *scope.noted))
    if not 0 < len(choices) <= MAX_CHOICES or not assumed.isdisjoint(choices):
        return None
    inner, names = scope, {}
    for choice in choices:
        if choice.args[0] is not scope.home(choice) or not parts(choice.args[0]).isdisjoint(choices):
            return None
        names[choice] = inner.fresh(choice.args[0], goal)
        inner = inner.fixing(names[choice])
    nested = {each for choice in choices for each in _nested(opened(choice.args[1], choice), choice)}
    site, target = Site(prover, inner, goal, goal), substitute(goal, names)
    facts = [
        _dominance(site, choice)
        for choice in choices
        if choice not in nested and not _is_idle(scope, goal, choice)
    ]
    premises = {substitute(fact.claim, names): fact for fact in facts}
    # Few samples meet a hypothesis for all of a set, and then their silence means nothing.
    is_plain = (
        not any(each.op == "prod" for each in scope.noted)
        and scope.hypotheses == prover.world.declared.hypotheses
    )
    for premise in list(premises) if is_plain and is_judged(inner, target) else ():
        if not refutes(inner.noting(*[each for each in premises if each is not premise]), target):
            del premises[premise]
    values = {variable: choice for choice, variable in names.items()}
    return for_all_values(prover, scope, goal, values, premises, depth)


def _is_idle(scope: Scope, goal: Term, choice: Term) -> bool:
    """Whether the goal bounds this maximum above, or this minimum below, so that any term will do."""
    term = opened(choice.args[1], choice)
    own, other = goal.args if choice.op == "argmax" else goal.args[::-1]
    if own is term:
        return choice not in parts(other)
    weight = ratio(
        scope, gap_of(scope, at_most(own, other)), scope.normal(term), lambda x: choice in parts(x)
    )
    return bool(weight and scope.holds(at_most(weight, ZERO)))


def _nested(term: Term, outer: Term) -> Iterator[Term]:
    """The choice at which a term is itself an extreme, of the same kind as the outer one."""
    return (
        x
        for x in subterms(term)
        if x.op == outer.op and x not in parts(outer) and not x.loose and opened(x.args[1], x) is term
    )


def _dominance(site: Site, choice: Term, so_far: tuple[Fact, ...] = ()) -> Fact:
    """That the term at a choice is beyond every other, through all the indices of a nested extreme."""
    index = site.scope.fresh(choice.args[0], site.goal)
    site = site.at(site.term, site.scope.fixing(index))
    links = (*so_far, optimality(site, choice, index))
    if inner := next(_nested(opened(choice.args[1], index), choice), None):
        fact = _dominance(site, inner, links)
    else:
        least, greatest = (links[0], links[-1])[:: 1 if choice.op == "argmin" else -1]
        claim = at_most(least.claim.args[0], greatest.claim.args[1])
        fact = Fact(claim, lambda: concluded(site.scope, claim, [(ONE, link) for link in links]))
    return generally(index, fact)
