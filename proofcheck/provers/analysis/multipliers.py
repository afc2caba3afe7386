"""Sums compared term by term with Lagrange multipliers: terms that add up to 1 may be moved about freely."""

from collections.abc import Iterator
from fractions import Fraction
from itertools import combinations, islice, permutations
from typing import TYPE_CHECKING

from proofcheck.core.terms import HALF, ONE, ZERO, Term, add, div, mul, num, sub, subterms
from proofcheck.kernel.derivation.formulas import OUTCOMES, mass, opened, over, size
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
from proofcheck.provers.analysis.gaps import coefficients, first, gap_of, relation_of
from proofcheck.provers.analysis.samples import is_judged, refutes
from proofcheck.provers.derivation.steps import added_up, at_most, follows, ready

if TYPE_CHECKING:
    from proofcheck.provers.derivation.prover import Prover

MAX_UNITS = 3
MAX_ATTEMPTS = 2  # of those that no sample refutes
MULTIPLIERS = (1, 2, Fraction(1, 2))


def with_multipliers(prover: "Prover", scope: Scope, goal: Term, depth: int) -> Step | None:
    gap = gap_of(scope, goal)
    domains = {atom.args[0]: None for atom in atoms(gap) if atom.op == "sum" and atom.args[1] is not ONE}
    if goal.op != "le" or len(domains) != 1 or not is_judged(scope, goal):
        return None
    index = scope.fresh(*domains, goal)
    inner = scope.fixing(index)
    table = coefficients(gap, lambda atom: atom.op == "sum" and atom.args[1] is not ONE)
    terms, rest = [], table.pop(UNIT, {})
    for part, weight in table.items():
        total = next((atom for atom, power in in_order(part) if power >= 1), None)
        if total is None:
            return None
        terms.append(
            mul(as_term(weight), as_term({divided(part, [(total, 1)]): 1}), opened(total.args[1], index))
        )
    # Elsewhere, a sum can only help as what its terms are divided by under a logarithm.
    others = [atom for poly in (rest, *table.values()) for atom in atoms(poly) if atom.op != "log"]
    if not any(map(as_atom, table)) or any(
        part.op == "sum" and part.args[1] is not ONE for part in subterms(*others)
    ):
        return None
    units = list(islice(_units(scope, as_term(gap), index), MAX_UNITS))
    pointwise = (add(*terms, spread) for spread in _spreads(as_term(rest), units))
    plausible = (term for term in pointwise if not refutes(inner, at_most(ZERO, term)))

    def attempt(term: Term) -> Step | None:
        step = prover.prove(inner, relation_of(inner.normal(term)), depth - 1)
        step = step and follows(inner, at_most(ZERO, term), (ONE, step))
        total = step and added_up(index, ONE, ready(step)).prove()
        return total and follows(scope, goal, (ONE, total))

    return first(map(attempt, islice(plausible, MAX_ATTEMPTS)))


def _units(scope: Scope, gap: Term, index: Term) -> Iterator[Term]:
    """Terms whose sum over the index is 1."""
    [domain] = index.args
    sums = [part for part in subterms(gap) if part.op == "sum" and part.args[0] is domain and not part.loose]
    names = (part for total in sums for part in subterms(opened(total.args[1], index)) if part.op == "name")
    candidates = (
        [mass(index)] if domain is OUTCOMES else [name for name in names if name.args[-1:] == (index,)]
    )
    for log in (part for part in subterms(gap) if part.op == "log" and part.args[0] in sums):
        candidates.append(div(opened(log.args[0].args[1], index), log.args[0]))
    for unit in dict.fromkeys([*candidates, div(ONE, size(domain))]):
        if not unit.loose and scope.normal(over("sum", index, unit)) == constant(1):
            yield unit


def _spreads(rest: Term, units: list[Term]) -> Iterator[Term]:
    """Terms whose sum is `rest`, the plainest first."""
    shares = [*units, *[mul(HALF, add(*pair)) for pair in combinations(units, 2)]]
    spreads = [mul(rest, share) for share in shares] if rest is not ZERO else [ZERO]
    yield from spreads
    for multiplier in MULTIPLIERS:
        for pair in permutations(units, 2):
            yield from (add(spread, mul(num(multiplier), sub(*pair))) for spread in spreads)
