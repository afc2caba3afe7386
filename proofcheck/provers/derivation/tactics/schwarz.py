"""Cauchy-Schwarz between sums or means whose terms have c^2 = a b, supplying whichever one the goal lacks."""

from collections.abc import Iterable
from fractions import Fraction
from functools import partial
from itertools import combinations, permutations

from proofcheck.core.quantities import sqrt, square
from proofcheck.core.terms import ONE, ZERO, Term, mul, neg
from proofcheck.kernel.derivation.polynomials import (
    Poly,
    Rational,
    as_atom,
    as_term,
    atoms,
    magnitude,
    monomial_term,
    rational,
)
from proofcheck.kernel.derivation.rules import Have, Step
from proofcheck.kernel.derivation.scope import Scope
from proofcheck.provers.derivation.arithmetic import FULL_EFFORT, arithmetic
from proofcheck.provers.derivation.citations import by_lemma
from proofcheck.provers.derivation.gaps import gap_of, has_roots
from proofcheck.provers.derivation.monotone import from_squares, monotone_name
from proofcheck.provers.derivation.prover import Prover
from proofcheck.provers.derivation.shapes import (
    Series,
    closed_parts,
    contains,
    is_series,
    product,
    series,
    units,
)
from proofcheck.provers.derivation.steps import Fact, at_most, derived, follows
from proofcheck.provers.polynomials.rings import Ring

MAX_SUMS = 4  # in one goal; each pair is tried
MAX_FACTS = 12  # for one nonlinear search
MAX_TERMS = 12  # of a summand's normal form

Triple = tuple[Term, Term, Term]  # a, b and c


def by_schwarz(prover: Prover, scope: Scope, goal: Term, depth: int) -> Step | None:
    gap = gap_of(scope, goal)
    present = set(closed_parts(as_term(gap), "sum"))
    if all(as_atom(part) in present or not contains(monomial_term(part), "sum") for part in gap):
        return None
    sums = _alike(scope, goal)
    if not 0 < len(sums) <= MAX_SUMS:
        return None
    facts: list[Fact] = []
    for triple in _triples(scope.fixing(sums[0].variable), [terms.body for terms in sums]):
        brought = {
            atom for body in triple for atom in atoms(scope.normal(sums[0].of(body))) if atom.op == "sum"
        }
        if brought <= present and len(facts) < MAX_FACTS:
            facts += _facts(prover, scope, sums[0], triple, with_roots=has_roots(gap))
    known = [*prover.hypotheses(scope, goal), *facts]
    return arithmetic(scope, goal, known, FULL_EFFORT) if facts else None


def _alike(scope: Scope, goal: Term) -> list[Series]:
    """The goal's sums or means, if they all have one domain and one measure."""
    totals = [unit for unit in dict.fromkeys(units(goal)) if is_series(unit) and unit.args[1:] != (ONE,)]
    if not totals or not (leader := series(scope, totals[0])):
        return []
    found = [series(scope, total, scope.fresh(leader.domain, goal)) for total in totals]
    alike = [terms for terms in found if terms]
    return alike if len(alike) == len(found) and len({terms.measure for terms in alike}) == 1 else []


def _facts(prover: Prover, scope: Scope, terms: Series, bodies: Triple, *, with_roots: bool) -> list[Fact]:
    a, b, c = map(terms.of, bodies)
    functions = [terms.function(product([terms.measure, body])) for body in bodies]
    bindings = {"S": terms.domain, **dict(zip("abc", functions, strict=True))}
    squared = by_lemma(prover, scope, at_most(square(c), mul(a, b)), "cauchy-schwarz-termwise", bindings)
    signs = [prover.hoping(scope, at_most(ZERO, total)) for total in (a, b)]
    if not with_roots:
        return [*signs, squared]

    def rooted(claim: Term, step: Step) -> Step | None:
        # Without the signs, the square of a root is an absolute value.
        shown = tuple(filter(None, [sign.prove() for sign in signs]))
        inner = scope.assuming(*[sign.claim for sign in shown])
        squares = follows(inner, at_most(*map(square, claim.args)), (ONE, step))
        return squares and from_squares(prover, scope, claim, Have(squares.claim, shown, squares))

    claims = [at_most(x, mul(sqrt(a), sqrt(b))) for x in (c, neg(c))]
    return [*signs, *[derived(claim, squared, partial(rooted, claim)) for claim in claims]]


def _triples(scope: Scope, terms: list[Term]) -> Iterable[Triple]:
    """Of those that are the same in normal form, the first, which is as the goal writes it."""
    positive = [term for term in terms if scope.holds(at_most(ZERO, term))]
    squares = [term for term in positive if monotone_name(term) == "square"]
    found = [(a, b, mul(a.args[0], b.args[0])) for a, b in combinations(squares, 2)]
    for c, a in permutations(terms, 2):
        if a in positive and (b := _quotient(scope, mul(c, c), a)):
            found.append((a, b, c))
    distinct: dict[frozenset[Term], Triple] = {}
    for triple in found:
        distinct.setdefault(frozenset(as_term(scope.normal(term)) for term in triple), triple)
    return distinct.values()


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
