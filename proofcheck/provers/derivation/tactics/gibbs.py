"""The argument behind Gibbs' inequality: one tangent of the exponential, under all the goal's sums.

Where the gap is a sum of m L, it is at least the sum of m (1 - exp(-L)), in which the logarithms have become
ratios, and these add up. That gives the convexity of divergences, data processing and variational bounds.
"""

from functools import reduce
from itertools import permutations
from typing import NamedTuple

from proofcheck.core.terms import ONE, TRUE, ZERO, Term, add, div, make, mul, neg, sub, subterms
from proofcheck.kernel.derivation.formulas import (
    OUTCOMES,
    marks,
    negation,
    nonzero,
    opened,
    over,
    substitute,
    variable,
)
from proofcheck.kernel.derivation.polynomials import (
    UNIT,
    Monomial,
    Poly,
    Rational,
    as_term,
    divided,
    grade,
    in_order,
    monomial_term,
    plus,
    power_term,
    quotient,
    rational,
    scaled,
)
from proofcheck.kernel.derivation.rules import Cases, Have, Step
from proofcheck.kernel.derivation.scope import Scope
from proofcheck.provers.derivation.facts.entropies import is_about_entropies
from proofcheck.provers.derivation.gaps import direction, gap_of, reduced
from proofcheck.provers.derivation.prover import Prover
from proofcheck.provers.derivation.real_lemmas import EXP_TANGENT, tangent
from proofcheck.provers.derivation.shapes import (
    at_outcome,
    closed_parts,
    contains,
    factors,
    has_binder,
    is_series,
    product,
)
from proofcheck.provers.derivation.steps import Fact, added_up, at_most, concluded

MAX_INDICES = 3  # the ways to match two sums' indices grow as its factorial
MAX_MEASURES = 2  # as in a mixture of two laws
MAX_MONOMIALS = 16  # in the gap; each is matched against the measure


class _Sum(NamedTuple):
    """A monomial as `scale` times the sum over the indices of `measure` times `rest`."""

    indices: tuple[Term, ...]
    scale: Poly
    measure: Monomial
    rest: Monomial

    def of(self, body: Term) -> Term:
        return reduce(lambda inner, index: over("sum", index, inner), reversed(self.indices), body)


def by_one_tangent(prover: Prover, scope: Scope, goal: Term, depth: int) -> Step | None:
    if goal.op != "le" or not contains(goal, "log", "uncertainty") or is_about_entropies(goal):
        return None
    gap = gap_of(scope, goal)
    if len(gap) > MAX_MONOMIALS:
        return None
    first = scope.fresh(OUTCOMES, goal).value
    sums = {part: _opened(scope, part, c, first) for part, c in gap.items()}
    has_exp = contains(as_term(gap), "exp")
    wanted = [part for part in sorted(gap, key=grade) if has_exp or _has_log(part)]
    groups: list[tuple[_Sum, Term, Term]] = []
    while wanted:
        logged = [sums[part] for part in wanted if any(atom.op == "log" for atom, _ in sums[part].rest)]
        if (
            not logged
            or len(groups) == MAX_MEASURES
            or any(len(each.indices) > MAX_INDICES for each in logged)
        ):
            return None
        leader = max(logged, key=lambda each: (len(each.indices), len(each.measure), -len(each.rest)))
        if not leader.measure:
            return None
        lifted = {
            part: term for part in wanted if (term := _lifted(scope, leader, {part: gap[part]}, sums[part]))
        }
        scale = plus(*[each.scale for each in logged if each._replace(scale={}) == leader._replace(scale={})])
        if not lifted or not (sign := direction(prover, scope, scale)):
            return None
        wanted = [part for part in wanted if part not in lifted]
        groups.append((leader, as_term(scaled(sign, scale)), add(*lifted.values())))
    facts = [(ONE, fact) for each in groups if (fact := _tangent(prover, scope, goal, *each))]
    return (
        reduced(prover, scope, goal, facts, min(depth - 1, 2))
        if facts and len(facts) == len(groups)
        else None
    )


def _has_log(part: Monomial) -> bool:
    """Other than a constant such as the log of the base."""
    return any(log.loose or marks(log) for log in subterms(monomial_term(part)) if log.op == "log")


def _opened(scope: Scope, part: Monomial, coefficient: Rational, serial: int) -> _Sum:
    """Of several sums in a monomial, the one with a logarithm in it is opened."""
    totals = [
        atom for atom, power in in_order(part) if power == 1 and atom.op == "sum" and atom.args[1] is not ONE
    ]
    if not totals:
        return _Sum((), {part: coefficient}, UNIT, UNIT)
    body = total = max(totals, key=lambda atom: contains(atom, "log"))
    indices: list[Term] = []
    while body.op == "sum":
        indices.append(variable(body.args[0], serial + len(indices)))
        body = opened(body.args[1], indices[-1])
    powers = [
        (x.args[0], rational(x.args[1].value)) if x.op == "pow" and x.args[1].op == "num" else (x, 1)
        for x in factors(body)
    ]
    measure = frozenset(
        (x, n)
        for x, n in powers
        if x.op not in ("log", "nonzero") and scope.world.declared.holds(at_most(ZERO, x))
    )
    return _Sum(tuple(indices), {part - {(total, 1)}: coefficient}, measure, frozenset(powers) - measure)


def _lifted(scope: Scope, leader: _Sum, wanted: Poly, own: _Sum) -> Term | None:
    """A term whose sum under the leader's measure is this monomial."""
    for indices in permutations(leader.indices, len(own.indices)):
        if [x.args for x in indices] == [x.args for x in own.indices]:
            renaming = dict(zip(own.indices, indices, strict=True))
            pieces = [substitute(power_term(*x), renaming) for x in in_order(own.measure | own.rest)]
            shared = factors(monomial_term(leader.measure))
            term = product(piece for piece in pieces if piece not in shared)
            total = scope.normal(leader.of(mul(monomial_term(leader.measure), term)))
            [(part, coefficient)] = wanted.items()
            for reached, weight in total.items() if len(total) == 1 else ():
                if {x for x in reached if is_series(x[0]) and x[0].args[1] is not ONE} <= part:
                    return mul(monomial_term(divided(part, reached), quotient(coefficient, weight)), term)
    return None


def _tangent(prover: Prover, scope: Scope, goal: Term, leader: _Sum, scale: Term, terms: Term) -> Fact | None:
    """The sum of m - m exp(-L) is at most that of m L. Each term is trivial unless m is positive."""
    measure, level = product([scale, monomial_term(leader.measure)]), div(terms, scale)
    outer = reduce(Scope.fixing, leader.indices, scope)
    zeros = [x for x in (scale, *[x for x, _ in in_order(leader.measure)]) if not outer.holds(nonzero(x))]
    inner = outer.assuming(*map(nonzero, zeros))
    signs = []
    # A mixture shows its sign only as it is written.
    mixtures = [x for index in leader.indices[-1:] for x in at_outcome(goal, index, "add")]
    written = {as_term(outer.normal(x)): x for x in mixtures if not has_binder(x)}
    for x in dict.fromkeys(part.args[0] for part in closed_parts(level, "log", "nonzero")):
        if not inner.holds(make("lt", ZERO, x)):
            if not (step := prover.prove(inner, make("lt", ZERO, written.get(x, x)), 1)):
                return None
            signs.append(step)
    known = inner.assuming(*[step.claim for step in signs])
    ratio = as_term(known.normal(mul(measure, make("exp", neg(level)))))
    claim = at_most(sub(measure, ratio), mul(monomial_term(leader.measure), terms))

    def prove() -> Step | None:
        step = concluded(known, claim, [(measure, tangent(prover, known, EXP_TANGENT, neg(level)))])
        step = step and Have(claim, tuple(signs), step)
        for zero in [negation(nonzero(x)) for x in reversed(zeros)]:
            trivial = step and prover.prove(outer.assuming(zero), claim, 2)
            step = step and trivial and Cases(claim, zero, trivial, step)
        return step

    return reduce(
        lambda fact, index: added_up(index, TRUE, fact), reversed(leader.indices), Fact(claim, prove)
    )
