"""Sums compared term by term with Lagrange multipliers: terms that add up to 1 may be moved about freely."""

from collections.abc import Iterator
from fractions import Fraction
from itertools import combinations, islice, permutations

from proofcheck.core.terms import HALF, ONE, TRUE, ZERO, Term, add, div, mul, num, sub, subterms
from proofcheck.kernel.derivation.formulas import OUTCOMES, length, marks, mass, opened, over, size
from proofcheck.kernel.derivation.polynomials import (
    UNIT,
    as_atom,
    as_term,
    atoms,
    constant,
    divided,
    in_order,
)
from proofcheck.kernel.derivation.rules import Step
from proofcheck.kernel.derivation.scope import Scope
from proofcheck.provers.derivation.arithmetic import LIGHT_EFFORT, arithmetic
from proofcheck.provers.derivation.gaps import coefficients, gap_of, relation_of
from proofcheck.provers.derivation.prover import Prover
from proofcheck.provers.derivation.samples import is_judged, refutes
from proofcheck.provers.derivation.shapes import closed_parts
from proofcheck.provers.derivation.steps import Fact, added_up, at_most, first, follows, ready

MAX_UNITS = 3  # the ways to combine them grow as its fourth power
MAX_ATTEMPTS = 2  # of those that no sample refutes
MULTIPLIERS = (1, 2, Fraction(1, 2))


def with_multipliers(prover: Prover, scope: Scope, goal: Term, depth: int) -> Step | None:
    gap = gap_of(scope, goal)
    domains = {atom.args[0]: None for atom in atoms(gap) if _is_sum(atom)}
    table = coefficients(gap, _is_sum)
    # Outside the sums that are compared, a sum can only help under a logarithm.
    others = [atom for poly in table.values() for atom in atoms(poly) if atom.op != "log"]
    if (
        goal.op != "le"
        or len(domains) != 1
        or not any(map(as_atom, table))
        or any(map(_is_sum, subterms(*others)))
    ):
        return None
    index = scope.fresh(*domains, goal)
    inner, terms, rest = scope.fixing(index), [], as_term(table.pop(UNIT, {}))
    for part, weight in table.items():
        total = next((atom for atom, power in in_order(part) if power >= 1), None)
        if total is None or not is_judged(scope, goal):
            return None
        terms.append(
            mul(as_term(weight), as_term({divided(part, [(total, 1)]): 1}), opened(total.args[1], index))
        )
    known = prover.hypotheses(scope, goal)
    units = list(islice(_units(scope, as_term(gap), index, known), MAX_UNITS))
    # In bits, the multipliers are multiples of 1/log(2).
    scales = [as_term({part: 1}) for poly in table.values() for part in poly if not marks(as_term({part: 1}))]
    scale = max(scales, key=length, default=ONE)
    pointwise = (add(*terms, spread) for spread in _spreads(rest, units, scale))
    plausible = (term for term in pointwise if not refutes(inner, at_most(ZERO, term)))

    def attempt(term: Term) -> Step | None:
        step = prover.prove(inner, relation_of(inner.normal(term)), depth - 1)
        step = step and follows(inner, at_most(ZERO, term), (ONE, step))
        total = step and added_up(index, TRUE, ready(step)).prove()
        return total and (
            follows(scope, goal, (ONE, total))
            or arithmetic(scope, goal, [ready(total), *known], LIGHT_EFFORT)
        )

    return first(map(attempt, islice(plausible, MAX_ATTEMPTS)))


def _is_sum(term: Term) -> bool:
    return term.op == "sum" and term.args[1] is not ONE


def _units(scope: Scope, gap: Term, index: Term, known: list[Fact]) -> Iterator[Term]:
    """Terms whose sum over the index is 1, or is assumed to be at most 1."""
    [domain] = index.args
    for fact in known:
        match fact.claim:
            case Term("le", (Term("sum", (own, body)), bound)) if own is domain and bound is ONE:
                yield opened(body, index)
    sums = [total for total in closed_parts(gap, "sum") if total.args[0] is domain]
    names = (part for total in sums for part in subterms(opened(total.args[1], index)) if part.op == "name")
    candidates = (
        [mass(index)] if domain is OUTCOMES else [name for name in names if name.args[-1:] == (index,)]
    )
    for log in (part for part in subterms(gap) if part.op == "log" and part.args[0] in sums):
        candidates.append(div(opened(log.args[0].args[1], index), log.args[0]))
    for unit in dict.fromkeys([*candidates, div(ONE, size(domain))]):
        if not unit.loose and scope.normal(over("sum", index, unit)) == constant(1):
            yield unit


def _spreads(rest: Term, units: list[Term], scale: Term) -> Iterator[Term]:
    """Terms whose sum is `rest`, the plainest first."""
    shares = [*units, *[mul(HALF, add(*pair)) for pair in combinations(units, 2)]]
    spreads = [mul(rest, share) for share in shares] if rest is not ZERO else [ZERO]
    yield from spreads
    for multiplier in MULTIPLIERS:
        for pair in permutations(units, 2):
            yield from (add(spread, mul(num(multiplier), scale, sub(*pair))) for spread in spreads)
