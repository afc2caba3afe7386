"""An inequality from facts by arithmetic alone, with the atoms of the normal form as unknowns."""

from collections.abc import Iterable, Iterator, Sequence
from functools import partial

from proofcheck.core.terms import ONE, ZERO, Term, make, neg
from proofcheck.kernel.derivation import domains, signs
from proofcheck.kernel.derivation.formulas import EVENTS, negation, relation
from proofcheck.kernel.derivation.polynomials import Poly, as_term, monomial_term
from proofcheck.kernel.derivation.rules import Arithmetic, Cases, Evident, Part, Step, is_contradictory
from proofcheck.kernel.derivation.scope import Scope
from proofcheck.provers.derivation.real_lemmas import enclosures
from proofcheck.provers.derivation.steps import Fact, at_most, if_evident
from proofcheck.provers.derivation.unknowns import Unknowns
from proofcheck.provers.polynomials import positivity
from proofcheck.provers.polynomials.products import Sign

LIGHT_EFFORT = 0.2  # for products of facts, without the search for sums of squares
FULL_EFFORT = 1.0

Row = tuple[Poly, Sign]  # a relation, as its gap in normal form and the sign of that


def arithmetic(scope: Scope, goal: Term, facts: Sequence[Fact], effort: float = 0) -> Step | None:
    """With no effort, only linear combinations are tried."""
    rows: dict[Term, tuple[Fact, Row]] = {}

    def include(facts: Iterable[Fact]) -> list[Poly]:
        rows.update(
            {f.claim: (f, row) for f in facts if f.claim not in rows and (row := _row(scope, f.claim))}
        )
        return [denial, *[poly for _, (poly, _) in rows.values()]]

    denial, denied_sign = _row(scope, negation(goal)) or ({}, ">=")
    polys = include(_limits(scope, include(facts)))
    unknowns = Unknowns(scope, polys)
    include(_evident(scope, formula) for formula in _signs(scope, unknowns, polys))
    effort = 0 if unknowns.are_linear else effort
    fixed: list[Row] = []
    if effort:
        include(enclosures(scope, denial))
        fixed += [(poly, "=") for poly in unknowns.identities()]
    fixed.append((unknowns.encode(denial), denied_sign))
    encoded = [(fact, (unknowns.encode(poly), sign)) for fact, (poly, sign) in rows.values()]
    step = _contradiction(scope, goal, encoded, fixed, effort)
    return step if step and (not effort or is_contradictory(scope, step)) else None


def _contradiction(
    scope: Scope, goal: Term, listed: list[tuple[Fact, Row]], fixed: list[Row], effort: float
) -> Arithmetic | None:
    """`fixed` are identities, and last the goal's negation.

    Only the facts that a certificate uses are proved. If one cannot be, the search goes on without it.
    """
    while True:
        scope.work.spend(len(listed))
        problem = [*[row for _, row in listed], *fixed]
        if (parts := positivity.contradiction(problem, effort, scope.work.spend)) is None:
            return None
        # The normal form knows the identities, so the parts that use them vanish.
        identities = range(len(listed), len(problem) - 1)
        parts = [part for part in parts if not any(i in identities for i in part.facts)]
        used = sorted({i for part in parts for i in part.facts if i < len(listed)})
        steps = {i: listed[i][0].prove() for i in used}
        if all(steps.values()):
            places = {i: place for place, i in enumerate([*used, len(problem) - 1])}
            written = [
                Part(as_term(weight), as_term(root), tuple([places[i] for i in factors]))
                for weight, root, factors in parts
            ]
            return Arithmetic(goal, tuple(filter(None, steps.values())), tuple(written))
        listed = [entry for i, entry in enumerate(listed) if steps.get(i, True)]


def _row(scope: Scope, formula: Term) -> Row | None:
    found = relation(formula)
    return (scope.normal(found[0]), found[1]) if found and found[1] != "!=" else None  # type: ignore[return-value]


def _signs(scope: Scope, unknowns: Unknowns, polys: list[Poly]) -> Iterator[Term]:
    """Of the monomials and of the unknowns."""
    monomials = dict.fromkeys([*unknowns.monomials(), *[part for poly in polys for part in poly if part]])
    for monomial in monomials:
        known, term = signs.of_poly(scope.theory, {monomial: 1}), monomial_term(monomial)
        op = "le" if 0 in known else "lt"
        if known <= signs.NONNEGATIVE:
            yield make(op, ZERO, term)
        elif known <= signs.NONPOSITIVE:
            yield make(op, term, ZERO)


def _limits(scope: Scope, polys: list[Poly]) -> Iterator[Fact]:
    """The bounds that atoms have by nature, those inside roots and denominators included."""
    for atom, powers in Unknowns(scope, polys).powers.items():
        if home := scope.home(atom):
            yield from (_evident(scope, limit) for limit in domains.limits(atom, home))
        if atom.op in EVENTS:
            yield Fact(at_most(atom, ONE), partial(_either_way, scope, at_most(atom, ONE), atom))
        if atom.op == "abs" and 1 in powers:
            yield from (below_its_size(scope, x, atom) for x in (atom.args[0], neg(atom.args[0])))


def below_its_size(scope: Scope, x: Term, size: Term) -> Fact:
    """x <= |x|, or -x <= |x|."""
    claim = at_most(x, size)
    return Fact(claim, partial(_either_way, scope, claim, at_most(ZERO, size.args[0])))


def _evident(scope: Scope, claim: Term) -> Fact:
    return Fact(claim, partial(if_evident, scope, claim))


def _either_way(scope: Scope, claim: Term, event: Term) -> Step | None:
    if scope.holds(claim):
        return Evident(claim)
    is_evident = all(scope.assuming(case).holds(claim) for case in (event, negation(event)))
    return Cases(claim, event, Evident(claim), Evident(claim)) if is_evident else None
