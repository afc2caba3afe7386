"""Induction on an integer that ends a range, counts a power or indexes a sequence."""

from collections.abc import Iterator
from fractions import Fraction
from math import ceil

from proofcheck.core.terms import INFINITY, ONE, Term, add, make, neg, num, sub, subterms
from proofcheck.kernel.derivation import domains
from proofcheck.kernel.derivation.formulas import opened, over, substitute
from proofcheck.kernel.derivation.polynomials import UNIT, Poly, as_constant, as_term, atoms, divided, grade
from proofcheck.kernel.derivation.rules import Evident, Fix, Have, Induction, Step, Suppose, Use, inductive
from proofcheck.kernel.derivation.scope import Scope
from proofcheck.provers.derivation.gaps import gap_of, reduced
from proofcheck.provers.derivation.prover import Prover
from proofcheck.provers.derivation.shapes import closed_parts, contains
from proofcheck.provers.derivation.steps import at_most, first, follows, ready

STEP_DEPTH = 2  # for the base and the step. An induction needs more, so none is tried inside another
MAX_BASE = 12  # how far an assumption may raise the first value above the declared one
MAX_WEIGHTS = 3  # tried for the hypothesis


def induction(prover: Prover, scope: Scope, goal: Term, depth: int) -> Step | None:
    step = by_induction(prover, scope, goal)
    return step and follows(scope, goal, (ONE, step))


def by_induction(prover: Prover, scope: Scope, relation: Term) -> Step | None:
    """A relation with the same gap."""
    gap = as_term(gap_of(scope, relation))
    for counter, offset in _counters(scope, gap).items():
        if (least := _least(scope, counter)) is None:
            continue
        # The variable is the least end of any range, so that each longer range loses its last terms.
        start, last = (as_term(scope.normal(add(end, num(offset)))) for end in (least, counter))
        variable = scope.fresh(make("range", start, last), relation)
        claim = over("prod", variable, substitute(relation, {counter: sub(variable, num(offset))}))
        base, onward = inductive(claim)
        if scope.is_member(last, variable.args[0]) and (begun := prover.prove(scope, base, STEP_DEPTH)):
            k = scope.fresh(onward.args[0], onward)
            implication = opened(onward.args[1], k)
            hypothesis, following = implication.args
            if step := _onward(prover, scope.fixing(k).noting(hypothesis), hypothesis, following):
                proof = Induction(claim, begun, Fix(onward, k, Suppose(implication, step, quietly=True)))
                return Use(opened(claim.args[1], last), proof, (last,))
    return None


def _onward(prover: Prover, scope: Scope, hypothesis: Term, goal: Term) -> Step | None:
    fact = ready(Evident(hypothesis))
    if goal.op == "eq":
        halves = [at_most(*goal.args), at_most(*goal.args[::-1])]
        steps = [
            reduced(prover, scope, half, [(num(sign), fact)], 1)
            for half, sign in zip(halves, (1, -1), strict=True)
        ]
        return Have(goal, tuple(filter(None, steps)), Evident(goal), quietly=True) if all(steps) else None
    weights = [*dict.fromkeys([*_growth(gap_of(scope, hypothesis), gap_of(scope, goal)), ONE])][:MAX_WEIGHTS]
    return first(reduced(prover, scope, goal, [(weight, fact)], STEP_DEPTH) for weight in weights)


def _growth(before: Poly, after: Poly) -> Iterator[Term]:
    """The factors by which the terms that accumulate have grown in one step."""
    for monomial in sorted(before, key=grade):
        if any(atom.op in ("sum", "prod", "pow", "exp") for atom, _ in monomial):
            multiples = {divided(part, monomial): c for part, c in after.items() if monomial <= part}
            if multiples:
                yield as_term({part: Fraction(c) / before[monomial] for part, c in multiples.items()})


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
