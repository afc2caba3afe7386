"""Cauchy-Schwarz between sums whose terms have c^2 = a b, supplying whichever one the goal lacks."""

from collections.abc import Iterator
from fractions import Fraction
from functools import partial
from itertools import combinations, permutations

from proofcheck.core.quantities import sqrt, square
from proofcheck.core.terms import ONE, ZERO, Term, mul, neg, num, subterms
from proofcheck.kernel.derivation.formulas import opened, over
from proofcheck.kernel.derivation.polynomials import (
    Poly,
    Rational,
    as_atom,
    as_term,
    atoms,
    magnitude,
    rational,
)
from proofcheck.kernel.derivation.rules import Step
from proofcheck.kernel.derivation.scope import Scope
from proofcheck.provers.derivation.arithmetic import FULL_EFFORT, arithmetic
from proofcheck.provers.derivation.citations import by_lemma
from proofcheck.provers.derivation.gaps import gap_of, has_roots
from proofcheck.provers.derivation.monotone import from_squares
from proofcheck.provers.derivation.prover import Prover
from proofcheck.provers.derivation.steps import Fact, at_most, derived
from proofcheck.provers.polynomials.rings import Ring

MAX_SUMS = 4  # in one goal; each pair is tried
MAX_FACTS = 12  # for one nonlinear search
MAX_TERMS = 12  # of a summand's normal form


def by_schwarz(prover: Prover, scope: Scope, goal: Term, depth: int) -> Step | None:
    gap = gap_of(scope, goal)
    present = {part for part in subterms(as_term(gap)) if part.op == "sum"}
    is_linear = all(
        as_atom(part) in present for part in gap if not present.isdisjoint(subterms(as_term({part: 1})))
    )
    sums = [
        part for part in subterms(goal) if part.op == "sum" and not part.loose and part.args[1] is not ONE
    ]
    if is_linear or not sums or len(sums) > MAX_SUMS or len({total.args[0] for total in sums}) > 1:
        return None
    index = scope.fresh(sums[0].args[0], goal)
    facts: list[Fact] = []
    for triple in dict.fromkeys(
        _triples(scope.fixing(index), [opened(total.args[1], index) for total in sums])
    ):
        totals = [over("sum", index, term) for term in triple]
        brought = {atom for total in totals for atom in atoms(scope.normal(total)) if atom.op == "sum"}
        if brought <= present and len(facts) < MAX_FACTS:
            facts += _facts(prover, scope, *totals, with_roots=has_roots(gap))
    known = [*prover.hypotheses(scope, goal), *facts]
    return arithmetic(scope, goal, known, FULL_EFFORT) if facts else None


def _facts(prover: Prover, scope: Scope, a: Term, b: Term, c: Term, *, with_roots: bool) -> list[Fact]:
    bindings = {"S": a.args[0], "a": a.args[1], "b": b.args[1], "c": c.args[1]}
    squared = by_lemma(prover, scope, at_most(square(c), mul(a, b)), "cauchy-schwarz-termwise", bindings)
    signs = [prover.hoping(scope, at_most(ZERO, total)) for total in (a, b)]
    if not with_roots:
        return [*signs, squared]
    claims = [at_most(x, mul(sqrt(a), sqrt(b))) for x in (c, neg(c))]
    return [*signs, *[derived(each, squared, partial(from_squares, prover, scope, each)) for each in claims]]


def _triples(scope: Scope, terms: list[Term]) -> Iterator[tuple[Term, Term, Term]]:
    positive = [term for term in terms if scope.holds(at_most(ZERO, term))]
    for c, a in permutations(terms, 2):
        if a in positive and (b := _quotient(scope, mul(c, c), a)):
            yield a, b, c
    for a, b in combinations(positive, 2):
        match a, b:
            case Term("pow", (x, m)), Term("pow", (y, n)) if m is n is num(2):
                yield a, b, mul(x, y)


def _quotient(scope: Scope, top: Term, bottom: Term) -> Term | None:
    """If it is again a polynomial in square roots and reciprocals."""
    above, below = scope.normal(top), scope.normal(bottom)
    powers = [power for part in (*above, *below) for _, power in part]
    if not all(0 < len(poly) <= MAX_TERMS for poly in (above, below)) or any(2 * n % 1 for n in powers):
        return None
    # Exponents are doubled to make them whole, and shifted so that none is negative, even in the quotient.
    ring, shift = Ring(atoms(above | below)), 2 * max(map(magnitude, powers), default=0)

    def mapped(poly: Poly, scale: Rational, offset: Rational) -> Poly:
        exponents = ({atom: dict(part).get(atom, 0) * scale + offset for atom in ring.atoms} for part in poly)
        parts = (frozenset((atom, rational(n)) for atom, n in own.items() if n) for own in exponents)
        return dict(zip(parts, poly.values(), strict=True))

    whole, remainder = divmod(
        ring.dense(mapped(above, 2, 4 * shift)), ring.dense(mapped(below, 2, 2 * shift))
    )
    return as_term(mapped(ring.sparse(whole), Fraction(1, 2), -shift)) if remainder.is_zero() else None
