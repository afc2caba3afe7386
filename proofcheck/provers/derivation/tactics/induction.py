"""Induction on an integer that ends a range, counts a power or indexes a sequence."""

from collections.abc import Iterator
from fractions import Fraction
from functools import reduce
from itertools import takewhile
from math import ceil

from proofcheck.core.terms import (
    INFINITY,
    MINUS_ONE,
    ONE,
    ZERO,
    Term,
    add,
    make,
    mul,
    neg,
    num,
    sub,
    subterms,
)
from proofcheck.kernel.derivation import domains
from proofcheck.kernel.derivation.formulas import marks, opened, over, substitute, variables
from proofcheck.kernel.derivation.polynomials import (
    UNIT,
    Poly,
    as_atom,
    as_constant,
    as_term,
    atoms,
    divided,
    grade,
)
from proofcheck.kernel.derivation.rules import Evident, Fix, Have, Induction, Step, Suppose, Use, inductive
from proofcheck.kernel.derivation.scope import Scope
from proofcheck.provers.derivation.gaps import coefficients, gap_of, ratio, reduced
from proofcheck.provers.derivation.matching import looks_ahead, recurrences, shift
from proofcheck.provers.derivation.prover import Prover
from proofcheck.provers.derivation.samples import refutes
from proofcheck.provers.derivation.shapes import closed_parts, contains
from proofcheck.provers.derivation.steps import at_most, evident_from, first, follows, ready

STEP_DEPTH = 2  # for the base and the step. An induction needs more, so none is tried inside another
MAX_BASE = 12  # how far an assumption may raise the first value above the declared one
MAX_WEIGHTS = 3  # tried for the hypothesis


def induction(prover: Prover, scope: Scope, goal: Term, depth: int) -> Step | None:
    if (stronger := _strengthened(scope, goal)) and (step := by_induction(prover, scope, stronger)):
        return reduced(prover, scope, goal, [(ONE, ready(step))], 1)
    step = prover.once(by_induction, scope, goal)
    if step and goal.op == "eq":
        return step if step.claim is goal else evident_from(goal, step)
    return step and follows(scope, goal, (ONE, step))


def _strengthened(scope: Scope, goal: Term) -> Term | None:
    """The last term of a sum may look one member ahead. The next step will need what that part gives."""
    spare = []
    for part, weight in coefficients(gap_of(scope, goal), lambda atom: atom.op == "sum").items():
        if (total := as_atom(part)) and total.args[0].op == "range":
            index = scope.fresh(total.args[0], total)
            names = closed_parts(opened(total.args[1], index), "name")
            if any(shift(arg, index) == 1 for name in names for arg in name.args):
                spare.append(mul(as_term(weight), opened(total.args[1], total.args[0].args[1])))
    if not spare or goal.op != "le" or not scope.holds(at_most(ZERO, add(*spare))):
        return None
    stronger = at_most(add(goal.args[0], *spare), goal.args[1])
    return None if refutes(scope, stronger) else stronger


def by_induction(prover: Prover, scope: Scope, relation: Term) -> Step | None:
    """A relation with the same gap."""
    gap = as_term(gap_of(scope, relation))
    for counter, offset in _counters(scope, gap).items():
        if (
            counter.op == "free"
            and counter.args[0].op == "range"
            and any(map(looks_ahead, recurrences(scope, gap)))
        ):
            bottom, top = counter.args[0].args
            left = scope.fresh(make("range", ZERO, as_term(scope.normal(sub(top, bottom)))), relation)
            if step := along(
                prover, scope, left, substitute(relation, {counter: sub(top, left)}), sub(top, counter)
            ):
                return step
        if least := _least(scope, counter):
            # The variable is the least end of any range, so that each longer range loses its last terms.
            ends = (as_term(scope.normal(add(end, num(offset)))) for end in (least, counter))
            variable = scope.fresh(make("range", *ends), relation)
            if step := along(
                prover, scope, variable, substitute(relation, {counter: sub(variable, num(offset))})
            ):
                return step
    return None


def along(
    prover: Prover, scope: Scope, variable: Term, relation: Term, last: Term | None = None
) -> Step | None:
    """A relation at the `last` value of a variable. On the way, it is for all states that a sequence has."""
    last = last or variable.args[0].args[1]
    states = _states(scope, variable, relation)
    body = reduce(lambda inner, state: over("prod", state, inner), reversed(states), relation)
    claim = over("prod", variable, body)
    base, onward = inductive(claim)
    if not scope.is_member(last, variable.args[0]) or not (
        begun := _in_each_state(prover, scope, base, None)
    ):
        return None
    k = scope.fresh(onward.args[0], onward)
    implication = opened(onward.args[1], k)
    hypothesis, following = implication.args
    if not (step := _in_each_state(prover, scope.fixing(k).noting(hypothesis), following, hypothesis)):
        return None
    proof = Induction(claim, begun, Fix(onward, k, Suppose(implication, step, quietly=True)))
    return Use(substitute(relation, {variable: last}), proof, (last, *states))


def _states(scope: Scope, variable: Term, relation: Term) -> list[Term]:
    """The variables that index a sequence beside the counter, where its recurrence sums over them."""
    indices = {arg for name in closed_parts(relation, "name") if variable in marks(name) for arg in name.args}
    mixed = {
        part.args[0]
        for source in recurrences(scope)
        for part in subterms(source)
        if part.op in ("sum", "argmin", "argmax")
    }
    return [x for x in variables(relation) if x in indices and x.args[0].op == "name" and x.args[0] in mixed]


def _in_each_state(prover: Prover, scope: Scope, goal: Term, hypothesis: Term | None) -> Step | None:
    """The base, or the step from a hypothesis. The equations for the newest members are put in first."""
    if goal.op == "prod":
        state = scope.fresh(goal.args[0], goal)
        step = _in_each_state(prover, scope.fixing(state), opened(goal.args[1], state), hypothesis)
        return step and Fix(goal, state, step)
    newest = set(atoms(gap_of(scope, goal)))
    if hypothesis and hypothesis.op != "prod":
        newest -= set(atoms(gap_of(scope, hypothesis)))
    equations = tuple(
        step
        for source in recurrences(scope)
        for fact in prover.relations(scope, ready(Evident(source)), goal)
        if fact.claim.op == "eq" and newest.intersection(atoms(scope.normal(fact.claim.args[0])))
        if (step := fact.prove())
    )
    inner = scope.assuming(*[step.claim for step in equations])
    step = _onward(prover, inner, hypothesis, goal) if hypothesis else prover.prove(inner, goal, STEP_DEPTH)
    return step and Have(goal, equations, step) if equations else step


def _onward(prover: Prover, scope: Scope, hypothesis: Term, goal: Term) -> Step | None:
    if hypothesis.op == "prod":
        return reduced(prover, scope, goal, [], STEP_DEPTH)
    fact = ready(Evident(hypothesis))
    growth = _growth(scope, gap_of(scope, hypothesis), gap_of(scope, goal))
    weights = list(dict.fromkeys([*growth, ONE]))[:MAX_WEIGHTS]
    if goal.op != "eq":
        return first(reduced(prover, scope, goal, [(weight, fact)], STEP_DEPTH, 1) for weight in weights) or (
            prover.prove(scope, goal, STEP_DEPTH) if recurrences(scope, goal) else None
        )
    halves = [(at_most(*goal.args), ONE), (at_most(*goal.args[::-1]), MINUS_ONE)]
    for weight in weights:
        steps = (reduced(prover, scope, half, [(mul(sign, weight), fact)], 1) for half, sign in halves)
        if len(both := tuple(takewhile(bool, steps))) == 2:
            return Have(goal, tuple(filter(None, both)), Evident(goal), quietly=True)
    return None


def _growth(scope: Scope, before: Poly, after: Poly) -> Iterator[Term]:
    """The factors by which the terms that accumulate have grown in one step."""
    for monomial in sorted(before, key=grade):
        if any(atom.op in ("sum", "prod", "pow", "exp") for atom, _ in monomial):
            multiples = {divided(part, monomial): c for part, c in after.items() if monomial <= part}
            if multiples:
                yield as_term({part: Fraction(c) / before[monomial] for part, c in multiples.items()})
    if weight := ratio(scope, after, before, lambda atom: atom.op == "sum"):
        yield weight


def _counters(scope: Scope, gap: Term) -> dict[Term, int]:
    """The integers on which induction may help, each with the least that is added to it in a range's end."""
    ends = _range_ends(gap, "sum", "prod")
    # Nothing relates a choice, a tuple or an index in a longer range to one in a shorter.
    fixed = set(subterms(*_range_ends(gap, "argmin", "argmax", "each", "free")))
    others = [part.args[-1] for part in closed_parts(gap, "pow", "exp")]
    if contains(make("and", *scope.hypotheses, *scope.noted), "range"):
        others += [
            index for part in subterms(gap) if part.op == "name" for index in part.args if not index.loose
        ]
    found: dict[Term, int] = {}
    for term in ends + others:
        poly = scope.normal(term)
        for atom in atoms(poly):
            if (
                atom.op in ("name", "free")
                and atom not in fixed
                and domains.is_whole(scope.theory, scope.normal(atom))
            ):
                found[atom] = min(found.get(atom, 0), int(poly.get(UNIT, 0)) if term in ends else 0)
    return found


def _range_ends(term: Term, *operators: str) -> list[Term]:
    ranges = [part.args[0] for part in subterms(term) if part.op in operators]
    return [domain.args[1] for domain in ranges if domain.op == "range" and not domain.loose]


def _least(scope: Scope, counter: Term) -> Term | None:
    """The greatest value that is evidently no more than the counter."""
    home = scope.home(counter)
    if not home or home.op not in ("range", "interval"):
        return None
    declared = as_constant(scope.normal(home.args[0])) if home.args[0] is not neg(INFINITY) else None
    if declared is None and home.args[0] is not neg(INFINITY):
        return home.args[0]
    least = ceil(declared or 0)
    for _ in range(MAX_BASE):
        if not scope.holds(at_most(num(least + 1), counter)):
            break
        least += 1
    return num(least)
