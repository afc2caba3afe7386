"""Taking off what both sides of an inequality share: a factor, a divisor or a monotone function."""

from proofcheck.core.quantities import sqrt, square
from proofcheck.core.terms import BINDERS, ONE, ZERO, Term, add, make
from proofcheck.kernel.derivation.formulas import nonzero
from proofcheck.kernel.derivation.rules import Step
from proofcheck.kernel.derivation.scope import Scope
from proofcheck.provers.derivation.arithmetic import arithmetic
from proofcheck.provers.derivation.facts.site import bounding
from proofcheck.provers.derivation.monotone import chances_in, grows, monotone, monotone_name, unless_zero
from proofcheck.provers.derivation.prover import SIDE_DEPTH, Prover
from proofcheck.provers.derivation.shapes import (
    contains,
    each_and_rest,
    factors,
    has_binder,
    is_conditioned,
    product,
    summands,
)
from proofcheck.provers.derivation.steps import after, at_most, follows, ready


def common_factors(prover: Prover, scope: Scope, goal: Term, depth: int) -> Step | None:
    """Of the two sides, or else of all their summands."""
    sides = [[factors(side)] for side in goal.args]
    if not (shared := _taken_out([*sides[0], *sides[1]])):
        sides = [summands(side) for side in goal.args]
        if not (all(sides) and (shared := _taken_out([*sides[0], *sides[1]]))):
            return None
    weight = product(shared)
    if not (sign := prover.prove(scope, at_most(ZERO, weight), min(depth - 1, SIDE_DEPTH))):
        return None
    rest = make(goal.op, *[add(*map(product, side)) for side in sides])
    zeros = chances_in(scope, shared, rest) + _conditions(scope, shared)
    inner = scope.assuming(*map(nonzero, zeros))
    step = prover.prove(inner, rest, depth)
    step = after(sign, step and follows(inner.noting(sign.claim), goal, (weight, step)))
    return step and unless_zero(scope, zeros, step)


def _conditions(scope: Scope, weights: list[Term]) -> list[Term]:
    """Those that a hypothesis wants positive, as a divergence need be finite only where it has a weight."""
    wanted = {each.args[0] for each in (*scope.hypotheses, *scope.noted) if each.op == "implies"}
    return [x for x in weights if make("lt", ZERO, x) in wanted and not scope.holds(nonzero(x))]


def _taken_out(products: list[list[Term]]) -> list[Term]:
    """Remove from each product the factors that all have, but for negative numbers, and list them."""
    shared = []
    for part in products[0][:]:
        if all(part in parts for parts in products) and (part.op != "num" or part.value > 0):
            shared.append(part)
            for parts in products:
                parts.remove(part)
    return shared


def cleared(prover: Prover, scope: Scope, goal: Term, depth: int) -> Step | None:
    """Multiply through by a positive number that divides a sum or a mean, such as the log of the base."""
    sides = [summands(side) for side in goal.args]
    beside_sums = [x for side in sides for parts in side if has_binder(product(parts)) for x in parts]
    for inverse in dict.fromkeys(x for x in beside_sums if monotone_name(x) == "reciprocal"):
        divisor = inverse.args[0]
        if not is_conditioned(divisor) and scope.holds(make("lt", ZERO, divisor)):
            halves = [add(*[_divided(parts, inverse) for parts in side]) for side in sides]
            step = prover.prove(scope, make(goal.op, *halves), depth)
            return step and follows(scope, goal, (inverse, step))
    return None


def _divided(parts: list[Term], inverse: Term) -> Term:
    if inverse not in parts:
        return product([inverse.args[0], *parts])
    return next(rest for part, rest in each_and_rest(parts) if part is inverse)


def common_function(prover: Prover, scope: Scope, goal: Term, depth: int) -> Step | None:
    lower, upper = goal.args
    if goal.op != "le" or not monotone_name(lower) or monotone_name(lower) != monotone_name(upper):
        return None
    step = prover.prove(scope, bounding(lower.args[0], upper.args[0], grows(lower)), depth)
    return step and monotone(prover, scope, goal, step)


def common_square(prover: Prover, scope: Scope, goal: Term, depth: int) -> Step | None:
    """Between products of squares of sums, compare the products of the sums."""
    sides = [factors(side) for side in goal.args]
    if goal.op != "le" or not has_binder(goal) or len(sides[0]) + len(sides[1]) < 3:
        return None
    if not all(side and all(monotone_name(x) == "square" for x in side) for side in sides):
        return None
    roots = [product(x.args[0] for x in side) for side in sides]
    step = prover.prove(scope, at_most(*map(square, roots)), depth)
    return step and follows(scope, goal, (ONE, step))


def under_root(prover: Prover, scope: Scope, goal: Term, depth: int) -> Step | None:
    """x <= sqrt(y), from x^2 <= y, unless y is so plain that algebra would have done it."""
    lower, upper = goal.args
    if goal.op != "le" or monotone_name(upper) != "root" or not contains(upper, "log", *BINDERS):
        return None
    step = prover.prove(scope, at_most(square(lower), upper.args[0]), depth - 1)
    step = step and monotone(prover, scope, at_most(sqrt(square(lower)), upper), step)
    return step and arithmetic(scope, goal, [ready(step)])
