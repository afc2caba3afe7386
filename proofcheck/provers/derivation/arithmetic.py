"""An inequality from facts by arithmetic alone, with each atom of the normal form as an unknown."""

from collections.abc import Iterator, Sequence
from fractions import Fraction

from proofcheck.core.terms import ZERO, Term, make
from proofcheck.kernel.derivation import domains, signs
from proofcheck.kernel.derivation.formulas import EVENTS, negation, relation
from proofcheck.kernel.derivation.polynomials import Poly, as_term, atoms, in_order, monomial_term, power_term
from proofcheck.kernel.derivation.rules import Arithmetic, Evident, Part, Step
from proofcheck.kernel.derivation.scope import Scope
from proofcheck.provers.analysis.positivity import contradiction
from proofcheck.provers.derivation.steps import Fact, at_most, ready

SOLVER_WORK = 600  # what a nonlinear search of effort 1 costs, in steps of normalising


def arithmetic(scope: Scope, goal: Term, facts: Sequence[Fact], effort: float = 0) -> Step | None:
    """Only the facts that a certificate uses are proved. If one cannot be, the search goes on without it."""
    rows = {fact.claim: (fact, row) for fact in facts if (row := _row(scope, fact.claim))}
    negated = _row(scope, negation(goal))
    polys = [poly for _, (poly, _) in rows.values()] + ([negated[0]] if negated else [])
    for formula in _evident(scope, polys):
        if formula not in rows and (row := _row(scope, formula)):
            rows[formula] = ready(Evident(formula)), row
    while True:
        listed = list(rows.values())
        scope.work.spend(len(listed) + int(SOLVER_WORK * effort))
        problem = [row for _, row in listed] + ([negated] if negated else [])
        parts = contradiction([(_opaque(poly), sign) for poly, sign in problem], effort)  # type: ignore[misc]
        if parts is None:
            return None
        used = sorted({i for part in parts for i in part.facts if i < len(listed)})
        steps = {i: listed[i][0].prove() for i in used}
        if all(steps.values()):
            places = {i: place for place, i in enumerate([*used, len(listed)])}
            written = [Part(as_term(dict(p.weight)), as_term(dict(p.root)), tuple(map(places.__getitem__, p.facts))) for p in parts]
            return Arithmetic(goal, tuple(filter(None, steps.values())), tuple(written))
        rows = {fact.claim: (fact, row) for i, (fact, row) in enumerate(listed) if steps.get(i, True)}


def _row(scope: Scope, formula: Term) -> tuple[Poly, str] | None:
    found = relation(formula)
    return (scope.normal(found[0]), found[1]) if found and found[1] != "!=" else None


def _opaque(poly: Poly) -> dict[frozenset[tuple[Term, int]], Fraction]:
    """A power that is not a positive whole number is an unknown of its own."""
    return {
        frozenset((a, int(p)) if p > 0 and p.denominator == 1 else (power_term(a, p), 1) for a, p in monomial): Fraction(c)
        for monomial, c in poly.items()
    }


def _evident(scope: Scope, polys: list[Poly]) -> Iterator[Term]:
    """The signs of monomials and of their factors, and the bounds that atoms have by nature."""
    for poly in polys:
        for monomial in poly:
            for part in (monomial, *[frozenset({factor}) for factor in in_order(monomial)]) if monomial else ():
                known, term = signs.of_poly(scope, {part: 1}), monomial_term(part)
                op = "le" if 0 in known else "lt"
                if known <= signs.NONNEGATIVE or known <= signs.NONPOSITIVE:
                    yield make(op, ZERO, term) if known <= signs.NONNEGATIVE else make(op, term, ZERO)
        for atom in atoms(poly):
            if home := scope.home(atom):
                yield from domains.limits(atom, home)
            if atom.op in EVENTS:
                yield at_most(atom, as_term({frozenset(): 1}))
