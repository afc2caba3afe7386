"""Closed forms for sums over ranges: telescoping, antidifferences, and comparison with an integral."""

from functools import partial
from itertools import combinations, permutations

from flint import fmpq_mat

from proofcheck.core.terms import ONE, Term, add, div, make, mul, neg, num, sub
from proofcheck.kernel.derivation.formulas import marks, opened, over, substitute
from proofcheck.kernel.derivation.polynomials import Poly, as_atom, as_constant, as_term, minus, scaled
from proofcheck.kernel.derivation.rules import Step
from proofcheck.kernel.derivation.scope import Scope
from proofcheck.provers.derivation.gaps import Weighted, coefficients, direction, gap_of, reduced
from proofcheck.provers.derivation.prover import Prover
from proofcheck.provers.derivation.steps import Fact, at_most
from proofcheck.provers.derivation.tactics.induction import along, by_induction
from proofcheck.provers.derivation.tactics.splitting import with_sign
from proofcheck.provers.polynomials.rings import to_flint, to_fraction

MAX_SUMS = 8  # in one goal; each pair is compared
MAX_OVERHANG = 3  # terms by which two ranges may differ at one end
MAX_DEGREE = 5  # of the polynomial in an antidifference
FAR = 20  # an index past the poles of any likely summand


def closed_forms(prover: Prover, scope: Scope, goal: Term, depth: int) -> Step | None:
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
    for longer, shorter in permutations(list(sums), 2):
        fact = _extended(prover, scope, shorter, longer) if shorter in sums and longer in sums else None
        if fact and direction(prover, scope, sums[longer]) > 0:
            facts.append((as_term(sums.pop(longer)), fact))
    for total, weight in sums.items():
        (first, last), body = total.args[0].args, total.args[1]
        ends = opened(body, first), opened(body, add(last, ONE))
        if ratio := _common_ratio(scope, total):
            if step := with_sign(prover, scope, goal, sub(ONE, ratio), depth):
                return step
            use(as_term(weight), make("eq", div(sub(*ends), sub(ONE, ratio)), total))
        elif closed := _antidifference(scope, total):
            use(
                as_term(weight), make("eq", sub(opened(closed, add(last, ONE)), opened(closed, first)), total)
            )
        elif (bounds := _integral_bounds(scope, total)) and (sign := direction(prover, scope, weight)):
            bounded = at_most(bounds[0], total) if sign > 0 else at_most(total, bounds[1])
            use(as_term(scaled(sign, weight)), bounded)
    return reduced(prover, scope, goal, facts, depth - 1) if facts else None


def _aligned(scope: Scope, total: Term, other: Term) -> Term | None:
    """A sum as another whose terms are the same but for a shift, and the terms by which they differ."""
    index, body = scope.fresh(total.args[0], total, other), other.args[1]
    for shift in 0, 1, -1:
        if scope.normal(opened(total.args[1], index)) == scope.normal(opened(body, add(index, num(shift)))):
            terms = [other]
            for end, (own, theirs) in enumerate(zip(total.args[0].args, other.args[0].args, strict=True)):
                overhang = as_constant(scope.normal(sub(add(own, num(shift)), theirs)))
                if overhang is None or not -MAX_OVERHANG <= overhang <= MAX_OVERHANG:
                    return None
                for step in range(int(min(overhang, 0)), int(max(overhang, 0))):
                    term = opened(body, add(theirs, num(step + end)))
                    terms.append(term if (overhang > 0) == bool(end) else neg(term))
            return add(*terms)
    return None


def _extended(prover: Prover, scope: Scope, shorter: Term, longer: Term) -> Fact | None:
    """A sum of terms that are not negative grows with the end of its range."""
    (start, middle), (other, last), body = shorter.args[0].args, longer.args[0].args, longer.args[1]
    if shorter.args[1] is not body or start is not other or not scope.holds(at_most(middle, last)):
        return None
    end = scope.fresh(make("range", middle, last), shorter, longer)
    relation = at_most(shorter, make("sum", make("range", start, end), body))
    return Fact(at_most(shorter, longer), partial(along, prover, scope, end, relation))


def _common_ratio(scope: Scope, total: Term) -> Term | None:
    index, body = scope.fresh(total.args[0], total), total.args[1]
    if body.op == "pow" and not body.args[0].loose and opened(body.args[1], index) is index:
        return body.args[0]
    if not any(atom.op == "exp" for part in scope.normal(opened(body, index)) for atom, _ in part):
        return None
    ratio = as_term(scope.normal(div(opened(body, add(index, ONE)), opened(body, index))))
    return None if index in marks(ratio) else ratio


def _antidifference(scope: Scope, total: Term) -> Term | None:
    """For terms t^n g(t), an F = y(t) g(t) with y a polynomial that grows by each term; t is bound."""
    index = scope.fresh(total.args[0], total)
    summand = scope.normal(opened(total.args[1], index))
    if len(summand) != 1 or marks(as_term(summand)) - marks(total.args[0]) != {index}:
        return None
    power = max(dict(next(iter(summand))).get(index, 0), 0)
    if power not in range(MAX_DEGREE):
        return None
    rest = div(as_term(summand), make("pow", index, num(power))) if power else as_term(summand)
    unknowns, rows = int(power) + 2, []
    for t in range(FAR, FAR + unknowns + 2):
        ratio = as_constant(scope.normal(div(*[substitute(rest, {index: num(n)}) for n in (t + 1, t)])))
        if ratio is None:
            return None
        rows.append([*[ratio * (t + 1) ** k - t**k for k in range(unknowns)], t ** int(power)])
    echelon, rank = fmpq_mat([list(map(to_flint, row)) for row in rows]).rref()
    solution = {next(k for k, entry in enumerate(row) if entry): row[-1] for row in echelon.tolist()[:rank]}
    if unknowns in solution:
        return None
    terms = [mul(num(to_fraction(c)), *[index] * k) for k, c in solution.items()]
    return over("sum", index, mul(add(*terms), as_term(scope.normal(rest)))).args[1]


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
    if not scope.holds(at_most(first, last)):  # the range may be empty, and have no first term
        with_first = sub(integral(last), integral(sub(first, ONE)))
    return (one_further, with_first) if (power < 0) == (slope > 0) else (with_first, one_further)


def _rise(scope: Scope, total: Term, line: Term) -> Poly:
    index = scope.fresh(total.args[0], total)
    return minus(scope.normal(opened(line, add(index, ONE))), scope.normal(opened(line, index)))
