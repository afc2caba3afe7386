"""Cauchy-Schwarz between sums whose terms have c^2 = a b, supplying whichever one the goal lacks."""

from collections.abc import Iterator
from fractions import Fraction
from functools import partial
from itertools import combinations, permutations

from flint import fmpq, fmpq_mpoly, fmpq_mpoly_ctx

from proofcheck.core.terms import ONE, ZERO, Term, mul, neg, num, subterms
from proofcheck.kernel.derivation.formulas import opened, over
from proofcheck.kernel.derivation.polynomials import Poly, Rational, as_atom, as_term, atoms, rational
from proofcheck.kernel.derivation.rules import Have, Step
from proofcheck.kernel.derivation.scope import Scope
from proofcheck.provers.analysis.gaps import gap_of
from proofcheck.provers.derivation.arithmetic import arithmetic
from proofcheck.provers.derivation.citations import by_lemma
from proofcheck.provers.derivation.prover import Prover
from proofcheck.provers.derivation.shapes import root, square
from proofcheck.provers.derivation.steps import Fact, at_most, derived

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
    has_roots = any(power.denominator > 1 for part in gap for _, power in part)
    facts: list[Fact] = []
    for triple in dict.fromkeys(
        _triples(scope.fixing(index), [opened(total.args[1], index) for total in sums])
    ):
        totals = [over("sum", index, term) for term in triple]
        brought = {atom for total in totals for atom in atoms(scope.normal(total)) if atom.op == "sum"}
        if brought <= present and len(facts) < MAX_FACTS:
            facts += _facts(prover, scope, *totals, has_roots=has_roots)
    known = [*prover.hypotheses(scope, goal), *facts]
    return arithmetic(scope, goal, known, effort=1) if facts else None


def _facts(prover: Prover, scope: Scope, a: Term, b: Term, c: Term, *, has_roots: bool) -> list[Fact]:
    bindings = {"S": a.args[0], "a": a.args[1], "b": b.args[1], "c": c.args[1]}
    squared = by_lemma(prover, scope, at_most(square(c), mul(a, b)), "cauchy-schwarz-termwise", bindings)
    signs = [
        Fact(sign, partial(prover.prove, scope, sign, 1)) for sign in (at_most(ZERO, a), at_most(ZERO, b))
    ]

    def rooted(x: Term) -> Fact:
        claim, known = at_most(x, mul(root(a), root(b))), scope.noting(squared.claim)
        last = by_lemma(prover, known, claim, "square-reflects", dict(zip("xy", claim.args, strict=True)))
        return derived(
            claim, squared, lambda first: (step := last.prove()) and Have(claim, (first,), step, quietly=True)
        )

    return [*signs, rooted(c), rooted(neg(c))] if has_roots else [*signs, squared]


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
    """If it is again a polynomial in roots and reciprocals."""
    polys = scope.normal(top), scope.normal(bottom)
    found = list(dict.fromkeys(atom for poly in polys for atom in atoms(poly)))
    powers = [power for poly in polys for part in poly for _, power in part]
    if not powers or not all(0 < len(poly) <= MAX_TERMS for poly in polys) or any(2 * n % 1 for n in powers):
        return None
    ring, shift = fmpq_mpoly_ctx.get(("x", len(found)), "lex"), 2 * max(*powers, -min(powers))

    def dense(poly: Poly, shift: Rational) -> fmpq_mpoly:
        terms = ((dict(part), fmpq(c.numerator, c.denominator)) for part, c in poly.items())
        return ring.from_dict(
            {tuple(int(2 * (part.get(atom, 0) + shift)) for atom in found): c for part, c in terms}
        )

    def sparse(poly: fmpq_mpoly, shift: Rational) -> Term:
        exponents = ([Fraction(int(n), 2) - shift for n in part] for part in poly.monoms())
        parts = (
            frozenset((atom, rational(n)) for atom, n in zip(found, own, strict=True) if n)
            for own in exponents
        )
        return as_term(
            {part: Fraction(int(c.p), int(c.q)) for part, c in zip(parts, poly.coeffs(), strict=True)}
        )

    quotient, remainder = divmod(dense(polys[0], 2 * shift), dense(polys[1], shift))
    return sparse(quotient, shift) if remainder.is_zero() else None
