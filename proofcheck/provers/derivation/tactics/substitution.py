"""Goals that a change of variable turns into an inequality in one real, which calculus decides."""

from bisect import bisect_left
from collections.abc import Iterator
from fractions import Fraction
from itertools import islice, permutations

from proofcheck.core.goals import Relation, Statement
from proofcheck.core.terms import (
    INFINITY,
    ONE,
    REALS,
    ZERO,
    Term,
    div,
    interval,
    make,
    neg,
    num,
    rewrite,
    sub,
    subterms,
)
from proofcheck.kernel.derivation import domains, signs
from proofcheck.kernel.derivation.formulas import marks, nonzero, substitute
from proofcheck.kernel.derivation.polynomials import UNIT, Poly, as_atom, as_term, atoms, minus, scaled
from proofcheck.kernel.derivation.rules import Step
from proofcheck.kernel.derivation.scope import Scope
from proofcheck.provers.derivation.arithmetic import LIGHT_EFFORT, arithmetic
from proofcheck.provers.derivation.gaps import (
    Weighted,
    coefficients,
    direction,
    gap_of,
    is_transcendental,
    proportional,
    reduced,
    relation_of,
    transposed,
    unknowns,
)
from proofcheck.provers.derivation.logarithms import as_logarithm, exponent, groupings
from proofcheck.provers.derivation.prover import Prover
from proofcheck.provers.derivation.real_lemmas import U, by_calculus
from proofcheck.provers.derivation.samples import is_judged, refutes
from proofcheck.provers.derivation.shapes import closed_parts
from proofcheck.provers.derivation.steps import at_most, first, ready

MAX_UNKNOWNS = 5  # a change of variable seldom removes more than two
MAX_CHANGES = 4  # tried on one goal
MAX_POWER = 24  # higher ones would be multiplied out by the change
LANDMARKS = tuple(map(Fraction, ("-1", "-1/2", "0", "1/2", "1", "2")))  # tried as bounds on the variable
_RELATIONS: dict[str, Relation] = {"le": "<=", "lt": "<"}


def one_variable(prover: Prover, scope: Scope, goal: Term, depth: int) -> Step | None:
    gap = gap_of(scope, goal)
    reals = unknowns(as_term(gap))
    if not reals:
        fact = by_calculus(
            prover, scope, Statement(_RELATIONS[goal.op], ZERO, _for_calculus(scope, as_term(gap)))
        )
        return reduced(prover, scope, goal, [(ONE, fact)], 0) if gap.keys() - {UNIT} else None
    if len(reals) > MAX_UNKNOWNS or (len(reals) > 1 and not _is_curved(gap)):
        return None
    if any(not -MAX_POWER <= power <= MAX_POWER for part in gap for _, power in part):
        return None
    if all(atom in reals and power == 1 for part in gap for atom, power in part):
        return None
    changes = dict.fromkeys(as_term(scope.normal(change)) for change in _changes(goal, gap, reals))
    return first(_changed(prover, scope, goal, change, depth) for change in islice(changes, MAX_CHANGES))


def _is_curved(poly: Poly) -> bool:
    return any(map(is_transcendental, atoms(poly)))


def _changes(goal: Term, gap: Poly, reals: list[Term]) -> Iterator[Term]:
    """What the new variable might stand for."""
    if len(reals) == 1:
        yield from reals
        return
    match next(groupings(gap), None):
        case [(logs, _)]:
            yield from (as_logarithm(scaled(sign, logs))[1] for sign in (1, -1))
    yield from (exponent(part) for part in coefficients(gap, lambda atom: atom.op == "exp") if part)
    yield from (div(*pair) for pair in permutations(reals, 2) if len(reals) == 2)
    yield from (log.args[0] for log in closed_parts(goal, "log") if marks(log))


def _changed(prover: Prover, scope: Scope, goal: Term, value: Term, depth: int) -> Step | None:
    """Write the gap as weights times functions of a new variable that stands for `value`."""
    if not (line := first(_as_line(scope, value, unknown) for unknown in unknowns(value))):
        return None
    unknown, slope, offset = line
    domain = _enclosing(prover, scope, value)
    variable = scope.fresh(domain, goal)
    inner = scope if scope.holds(nonzero(slope)) else scope.assuming(nonzero(slope))
    solved = div(sub(variable, offset), slope)
    gap = inner.normal(substitute(as_term(gap_of(scope, goal)), {unknown: solved}))
    functions = coefficients(gap, lambda atom: variable in marks(atom) or not marks(atom))
    if any(unknowns(as_term({part: 1})) not in ([], [variable]) for part in functions):
        return None
    facts: list[Weighted] = []
    for weight, function in proportional(transposed(functions)):
        if variable in marks(as_term(function)):
            if not (sign := direction(prover, scope, weight)):
                return None
            body = substitute(_for_calculus(inner, as_term(scaled(sign, function))), {variable: U})
            over = REALS
            for limit in domains.limits(U, domain):
                over = make("filter", over, limit)
            statement = Statement(_RELATIONS[goal.op], ZERO, body, (over,), ("u",))
            if not (step := by_calculus(prover, scope, statement, value).prove()):
                return None
            facts.append((as_term(scaled(sign, weight)), ready(step)))
    return reduced(prover, scope, goal, facts, 0) if facts else None


def _as_line(scope: Scope, value: Term, unknown: Term) -> tuple[Term, Term, Term] | None:
    """The unknown, a slope and an offset, if the value is linear in it."""
    table = coefficients(scope.normal(value), lambda atom: unknown in unknowns(atom))
    offset = table.pop(UNIT, {})
    if [*map(as_atom, table)] != [unknown]:
        return None
    return unknown, as_term(*table.values()), as_term(offset)


def _for_calculus(scope: Scope, term: Term) -> Term:
    """A term of the total logic, for calculus: logarithms mind signs, and zeros are left to definedness."""

    def rule(part: Term, _: int) -> Term | None:
        if part.op == "nonzero":
            return ONE
        if part.op != "log":
            return None
        known, inside = (
            signs.of_poly(scope.theory, scope.normal(part.args[0])),
            _for_calculus(scope, part.args[0]),
        )
        if known <= signs.NONNEGATIVE:
            return make("log", inside)
        return make("log", neg(inside) if known <= signs.NONPOSITIVE else make("abs", inside))

    return rewrite(term, rule)


def _enclosing(prover: Prover, scope: Scope, value: Term) -> Term:
    """The narrowest interval that plainly holds the value, with ends that occur in what is known of it."""
    known = prover.hypotheses(scope, value)
    homes = [home for unknown in unknowns(value) if (home := scope.home(unknown))]
    parts = subterms(*homes, *[fact.claim for fact in known])
    numbers = {*LANDMARKS, *[sign * part.value for part in parts if part.op == "num" for sign in (1, -1)]}

    def fails(claim: Term) -> bool:
        if prover.prove(scope, claim, 0):
            return False
        return (
            len(unknowns(value)) < 2
            or refutes(scope, claim)
            or not arithmetic(scope, claim, known, LIGHT_EFFORT)
        )

    ends, brackets = [neg(INFINITY), INFINITY], ["(", ")"]
    for side, way in enumerate((1, -1)):
        claims = [at_most(*(num(n), value)[::way]) for n in sorted(numbers)[::way]]
        if count := bisect_left(claims, True, key=fails):
            ends[side] = claims[count - 1].args[side]
            if not prover.prove(scope, make("lt", *claims[count - 1].args), 0):
                brackets[side] = "[]"[side]
    return interval(ends[0], ends[1], "".join(brackets))


def drop_terms(prover: Prover, scope: Scope, goal: Term, depth: int) -> Step | None:
    """Be rid of an unknown, if the terms that hold it only help and the goal can do without them."""
    gap = gap_of(scope, goal)
    reals = unknowns(as_term(gap))
    if not (1 < len(reals) <= MAX_UNKNOWNS and _is_curved(gap) and is_judged(scope, goal)):
        return None
    for unknown in reals:
        own = {part: c for part, c in gap.items() if unknown in unknowns(as_term({part: 1}))}
        claim, rest = at_most(ZERO, as_term(own)), relation_of(minus(gap, own))
        if len(own) < len(gap) and not refutes(scope, claim) and not refutes(scope, rest):
            return reduced(prover, scope, goal, [(ONE, prover.hoping(scope, claim, depth - 1))], depth - 1)
    return None
