"""Taking off what both sides of an inequality share: a factor, or a monotone function."""

from itertools import zip_longest

from proofcheck.core.terms import MINUS_ONE, ONE, ZERO, Term, add, make
from proofcheck.kernel.derivation.formulas import OUTCOMES, chance, negation, nonzero
from proofcheck.kernel.derivation.rules import Evident, Have, Step
from proofcheck.kernel.derivation.scope import Scope
from proofcheck.provers.derivation.facts.site import bounding
from proofcheck.provers.derivation.monotone import chances_in, grows, monotone, monotone_name, unless_zero
from proofcheck.provers.derivation.prover import SIDE_DEPTH, Prover
from proofcheck.provers.derivation.shapes import (
    ARITHMETIC,
    closed_parts,
    factors,
    has_binder,
    is_conditioned,
    product,
    summands,
)
from proofcheck.provers.derivation.steps import after, at_most, follows


def common_factors(prover: Prover, scope: Scope, goal: Term, depth: int) -> Step | None:
    lower, upper = map(factors, goal.args)
    shared = []
    for part in lower[:]:
        if part in upper and (part.op != "num" or part.value > 0):
            shared.append(part)
            lower.remove(part)
            upper.remove(part)
    if not shared:
        return None
    weight = product(shared)
    if not (sign := prover.prove(scope, at_most(ZERO, weight), min(depth - 1, SIDE_DEPTH))):
        return None
    rest = make(goal.op, product(lower), product(upper))
    zeros = chances_in(scope, shared, rest)
    inner = scope.assuming(*map(nonzero, zeros))
    step = prover.prove(inner, rest, depth)
    step = after(sign, step and follows(inner.noting(sign.claim), goal, (weight, step)))
    return step and unless_zero(scope, zeros, step)


def cleared(prover: Prover, scope: Scope, goal: Term, depth: int) -> Step | None:
    """Multiply through by a positive number that divides a sum or a mean, such as the log of the base."""
    sides = [summands(side) for side in goal.args]
    inverses = [
        x
        for side in sides
        for parts in side
        if has_binder(product(parts))
        for x in parts
        if x.args[1:] == (MINUS_ONE,)
    ]
    for inverse in dict.fromkeys(inverses):
        divisor = inverse.args[0]
        if inverse.op == "pow" and not is_conditioned(divisor) and scope.holds(make("lt", ZERO, divisor)):
            halves = [
                add(*[product(_without(parts, inverse) or [divisor, *parts]) for parts in side])
                for side in sides
            ]
            step = prover.prove(scope, make(goal.op, *halves), depth)
            return step and follows(scope, goal, (inverse, step))
    return None


def _without(parts: list[Term], part: Term) -> list[Term] | None:
    return [ONE, *parts[: parts.index(part)], *parts[parts.index(part) + 1 :]] if part in parts else None


def common_function(prover: Prover, scope: Scope, goal: Term, depth: int) -> Step | None:
    lower, upper = goal.args
    if goal.op != "le" or not monotone_name(lower) or monotone_name(lower) != monotone_name(upper):
        return None
    step = prover.prove(scope, bounding(lower.args[0], upper.args[0], grows(lower)), depth)
    return step and monotone(prover, scope, goal, step)


def same_function(prover: Prover, scope: Scope, goal: Term, depth: int) -> Step | None:
    """An equation whose sides differ in one place only, from the equation at that place."""
    inner = goal
    while inner.op == "eq" and inner.args[0].op == inner.args[1].op and inner.args[0].op in ARITHMETIC:
        pairs = [pair for pair in zip_longest(*[side.args for side in inner.args]) if pair[0] is not pair[1]]
        if len(pairs) != 1 or None in pairs[0]:
            break
        inner = make("eq", *pairs[0])
    step = prover.prove(scope, inner, 0) if inner is not goal else None
    return Have(goal, (step,), Evident(goal)) if step and scope.assuming(inner).holds(goal) else None


def null_events(prover: Prover, scope: Scope, goal: Term, depth: int) -> Step | None:
    """If the goal is evident when an event that it conditions on has no chance, go on with the other case."""
    for event in closed_parts(goal, "filter"):
        if event.args[0] is OUTCOMES:
            possible = nonzero(chance(event))
            if not scope.holds(possible) and scope.assuming(negation(possible)).holds(goal):
                return prover.cases(scope, goal, negation(possible), depth)
    return None
