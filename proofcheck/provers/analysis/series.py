"""Closed forms for sums over ranges: telescoping, geometric series, and comparison with an integral."""

from itertools import combinations
from typing import TYPE_CHECKING

from proofcheck.core.terms import ONE, Term, add, div, make, mul, neg, num, sub
from proofcheck.kernel.derivation.formulas import marks, opened
from proofcheck.kernel.derivation.polynomials import Poly, as_atom, as_constant, as_term, minus, scaled
from proofcheck.kernel.derivation.rules import Step
from proofcheck.kernel.derivation.scope import Scope
from proofcheck.provers.analysis.gaps import Weighted, coefficients, direction, gap_of, reduced
from proofcheck.provers.analysis.induction import by_induction
from proofcheck.provers.derivation.steps import Fact, at_most

if TYPE_CHECKING:
    from proofcheck.provers.derivation.prover import Prover

MAX_SUMS = 8  # in one goal; each pair is compared
MAX_OVERHANG = 3  # terms by which two ranges may differ at one end


def closed_forms(prover: "Prover", scope: Scope, goal: Term, depth: int) -> Step | None:
    table = coefficients(gap_of(scope, goal), lambda atom: atom.op == "sum" and atom.args[0].op == "range")
    sums = {atom: weight for part, weight in table.items() if (atom := as_atom(part))}
    if not sums or len(sums) > MAX_SUMS:
        return None
    facts: list[Weighted] = []

    def use(weight: Term, formula: Term) -> None:
        facts.append((weight, Fact(formula, lambda: by_induction(prover, scope, formula))))

    for kept, dropped in combinations(list(sums), 2):
        if kept in sums and dropped in sums and (same := _aligned(scope, dropped, kept)):
            use(as_term(sums.pop(dropped)), make("eq", same, dropped))
    for total, weight in sums.items():
        if closed := _geometric(scope, total):
            use(as_term(weight), make("eq", closed, total))
        elif (bounds := _integral_bounds(scope, total)) and (sign := direction(prover, scope, weight)):
            use(
                as_term(scaled(sign, weight)),
                at_most(bounds[0], total) if sign > 0 else at_most(total, bounds[1]),
            )
    return reduced(prover, scope, goal, facts, depth - 1) if facts else None


def _aligned(scope: Scope, total: Term, other: Term) -> Term | None:
    """A sum as another whose terms are the same but for a shift, and the terms by which they differ."""
    index, body = scope.fresh(total.args[0], total, other), other.args[1]
    for shift in 0, 1, -1:
        if scope.normal(opened(total.args[1], index)) == scope.normal(opened(body, add(index, num(shift)))):
            terms = [other]
            for end, (own, theirs) in enumerate(zip(total.args[0].args, other.args[0].args, strict=True)):
                overhang = as_constant(scope.normal(sub(add(own, num(shift)), theirs)))
                if overhang is None or abs(overhang) > MAX_OVERHANG:
                    return None
                for step in range(int(min(overhang, 0)), int(max(overhang, 0))):
                    term = opened(body, add(theirs, num(step + end)))
                    terms.append(term if (overhang > 0) == bool(end) else neg(term))
            return add(*terms)
    return None


def _geometric(scope: Scope, total: Term) -> Term | None:
    (first, last), body = total.args[0].args, total.args[1]
    index = scope.fresh(total.args[0], total)
    if not any(atom.op == "exp" for part in scope.normal(opened(body, index)) for atom, _ in part):
        return None
    ratio = as_term(scope.normal(div(opened(body, add(index, ONE)), opened(body, index))))
    if index in marks(ratio):
        return None
    return div(sub(opened(body, first), opened(body, add(last, ONE))), sub(ONE, ratio))


def _integral_bounds(scope: Scope, total: Term) -> tuple[Term, Term] | None:
    """Below and above a sum of powers, or of logarithms, of a linear function of the index."""
    (first, last), body = total.args[0].args, total.args[1]
    match body:
        case Term("pow", (line, Term("num", _, power))):
            pass
        case Term("log", (line,)):
            power = 0
        case _:
            line, power = body, 1
    slope = as_constant(_rise(scope, total, line))
    if not slope:
        return None

    def integral(end: Term) -> Term:
        u = opened(line, end)
        if not power:
            return div(sub(mul(u, make("log", u)), u), num(slope))
        raised = make("log", u) if power == -1 else div(make("pow", u, num(power + 1)), num(power + 1))
        return div(raised, num(slope))

    with_first = add(opened(body, first), sub(integral(last), integral(first)))
    one_further = sub(integral(add(last, ONE)), integral(first))
    return (one_further, with_first) if (power < 0) == (slope > 0) else (with_first, one_further)


def _rise(scope: Scope, total: Term, line: Term) -> Poly:
    index = scope.fresh(total.args[0], total)
    return minus(scope.normal(opened(line, add(index, ONE))), scope.normal(opened(line, index)))
