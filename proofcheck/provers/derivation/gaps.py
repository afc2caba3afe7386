"""An inequality as its gap, the greater side less the smaller, and what is left of it after some facts."""

from collections.abc import Callable, Sequence

from proofcheck.core.terms import ONE, ZERO, Term, add, div, make, mul, neg, sub
from proofcheck.kernel.derivation.formulas import marks
from proofcheck.kernel.derivation.polynomials import (
    Monomial,
    Poly,
    Rational,
    as_term,
    grade,
    plus,
    quotient,
    scaled,
)
from proofcheck.kernel.derivation.rules import Evident, Have, Step
from proofcheck.kernel.derivation.scope import Scope
from proofcheck.provers.derivation.prover import Prover
from proofcheck.provers.derivation.shapes import contains
from proofcheck.provers.derivation.steps import Fact, at_most, concluded, first, ready

Weighted = tuple[Term, Fact]
_ELEMENTARY = frozenset({"add", "mul", "div", "pow", "log", "exp", "abs", "nonzero", "le", "eq", "num", "pi"})


def gap_of(scope: Scope, formula: Term) -> Poly:
    return scope.normal(sub(formula.args[1], formula.args[0]))


def reduced(
    prover: Prover, scope: Scope, goal: Term, facts: Sequence[Weighted], depth: int, sign_depth: int = 0
) -> Step | None:
    """Take multiples of these facts' gaps from the goal's, and prove the rest. The facts are proved last."""
    conditions = [
        prover.prove(scope, at_most(ZERO, weight), sign_depth)
        for weight, fact in facts
        if fact.claim.op != "eq"
    ]
    if not all(conditions):
        return None
    gaps = [mul(weight, sub(*fact.claim.args)) for weight, fact in facts]
    rest = scope.normal(add(goal.args[1], neg(goal.args[0]), *gaps))
    is_strict = goal.op == "lt" and not any(weight is ONE and fact.claim.op == "lt" for weight, fact in facts)
    if not (remainder := prover.prove(scope, relation_of(rest, "lt" if is_strict else "le"), depth)):
        return None
    needed = tuple([step for step in conditions if step and not isinstance(step, Evident)])
    last = concluded(scope.noting(*[step.claim for step in needed]), goal, [(ONE, ready(remainder)), *facts])
    return Have(goal, needed, last, quietly=True) if last and needed else last


def cancelling(
    prover: Prover, scope: Scope, goal: Term, fact: Fact, is_target: Callable[[Term], bool], depth: int
) -> Step | None:
    """Use as much of a fact as takes from the goal a product of these atoms that both have."""
    weight = ratio(scope, gap_of(scope, goal), gap_of(scope, fact.claim), is_target)
    return reduced(prover, scope, goal, [(weight, fact)], depth) if weight else None


def ratio(scope: Scope, gap: Poly, other: Poly, is_target: Callable[[Term], bool]) -> Term | None:
    """The multiple of another gap that has as much as this one of a product of these atoms."""
    ours, theirs = coefficients(gap, is_target), coefficients(other, is_target)
    shared = (part for part in ours if part and part in theirs)
    return first(as_term(scope.normal(div(as_term(ours[part]), as_term(theirs[part])))) for part in shared)


def relation_of(gap: Poly, op: str = "le") -> Term:
    """The inequality with this gap, with each monomial on the side where it is added."""
    lesser = {part: -c for part, c in gap.items() if c < 0}
    return make(op, as_term(lesser), as_term({part: c for part, c in gap.items() if c > 0}))


def coefficients(poly: Poly, is_chosen: Callable[[Term], bool]) -> dict[Monomial, Poly]:
    """For each product of the chosen atoms, the polynomial that it multiplies."""
    found: dict[Monomial, Poly] = {}
    for monomial in sorted(poly, key=grade):
        chosen = frozenset(factor for factor in monomial if is_chosen(factor[0]))
        found.setdefault(chosen, {})[monomial - chosen] = poly[monomial]
    return found


def transposed(table: dict[Monomial, Poly]) -> dict[Monomial, Poly]:
    """The same sum of products, by the monomials of the other factor."""
    found: dict[Monomial, Poly] = {}
    for part, poly in table.items():
        for monomial, c in poly.items():
            found.setdefault(monomial, {})[part] = c
    return found


def proportional(table: dict[Monomial, Poly]) -> list[tuple[Poly, Poly]]:
    """The sum of each monomial times its polynomial, as products of a sum of monomials and a polynomial."""
    groups: dict[frozenset[tuple[Monomial, Rational]], Poly] = {}
    for monomial, poly in table.items():
        unit = poly[min(poly, key=grade)]
        shape = frozenset(scaled(quotient(1, unit), poly).items())
        groups[shape] = plus(groups.get(shape, {}), {monomial: unit})
    return [(total, dict(sorted(shape, key=lambda item: grade(item[0])))) for shape, total in groups.items()]


def direction(prover: Prover, scope: Scope, poly: Poly, *, strictly: bool = False) -> int:
    """1 if the polynomial is plainly at least zero, -1 if it is plainly at most zero, and else 0."""
    for sign in (1, -1) if not poly or max(poly.values()) > 0 else (-1, 1):
        if prover.prove(scope, make("lt" if strictly else "le", ZERO, as_term(scaled(sign, poly))), 0):
            return sign
    return 0


def unknowns(term: Term) -> list[Term]:
    """The terms of which this is an elementary function."""
    if term.op not in _ELEMENTARY:
        return [term]
    return list(dict.fromkeys(unknown for arg in term.args for unknown in unknowns(arg)))


def is_transcendental(atom: Term) -> bool:
    """Whether an atom is a logarithm or an exponential, and no constant."""
    return atom.op in ("log", "exp") and bool(marks(atom))


def has_roots(poly: Poly) -> bool:
    return any(power.denominator > 1 for monomial in poly for _, power in monomial)


def is_pointwise(scope: Scope, goal: Term) -> bool:
    """Whether any sums in the goal are only constants beside the terms at some fixed index."""
    found = unknowns(as_term(gap_of(scope, goal)))
    sums = [atom for atom in found if contains(atom, "sum", "prod")]
    return not sums or any(atom not in sums and not scope.variables.isdisjoint(marks(atom)) for atom in found)
