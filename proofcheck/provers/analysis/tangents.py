"""Logarithms and exponentials replaced by their tangents, which leaves a goal of algebra."""

from collections.abc import Iterator
from fractions import Fraction
from math import gcd, lcm

from proofcheck.core.terms import ZERO, Term, add, make, mul, num, sub, subterms
from proofcheck.kernel.derivation.formulas import marks
from proofcheck.kernel.derivation.polynomials import (
    UNIT,
    Monomial,
    Poly,
    as_atom,
    as_term,
    atoms,
    in_order,
    plus,
    scaled,
)
from proofcheck.kernel.derivation.rules import Step
from proofcheck.kernel.derivation.scope import Scope
from proofcheck.provers.analysis.gaps import (
    Weighted,
    coefficients,
    direction,
    first,
    gap_of,
    proportional,
    reduced,
)
from proofcheck.provers.analysis.lemmas import EXP_TANGENT, LOG_TANGENT, tangent
from proofcheck.provers.derivation.prover import Prover

MAX_TANGENTS = 4  # in one goal
MAX_EXPONENT = 4  # of a factor under a logarithm, once the exponents are whole

Groups = list[tuple[Poly, Poly]]  # each a sum of logarithms, and what it is multiplied by


def log_tangents(prover: Prover, scope: Scope, goal: Term, depth: int) -> Step | None:
    """log(u) <= u - 1, for a product u that gathers several logarithms, or for its square root."""
    for groups in groupings(gap_of(scope, goal)):
        directions = [direction(prover, scope, weight) for _, weight in groups]
        for root in (1, 2) if all(directions) else ():
            facts: list[Weighted] = []
            for (logs, weight), sign in zip(groups, directions, strict=True):
                power, product = as_logarithm(scaled(-sign, logs), root)
                facts.append(
                    (as_term(scaled(sign * power, weight)), tangent(prover, scope, LOG_TANGENT, product))
                )
            if step := reduced(prover, scope, goal, facts, depth - 1):
                return step
    return None


def groupings(gap: Poly) -> Iterator[Groups]:
    """Ways to write the logarithms in a gap as a few weighted logarithms of products."""
    logs = coefficients(gap, lambda atom: atom.op == "log" and bool(marks(atom)))
    logs.pop(UNIT, None)
    if not logs or not all(map(as_atom, logs)):
        return
    constants = coefficients(gap, lambda atom: atom.op == "log")
    whole = {part: weight for part, weight in constants.items() if as_atom(part)}
    found = []
    for table in (whole, logs) if logs.keys() <= whole.keys() else (logs,):
        by_weight: dict[Monomial, Poly] = {}
        for part, weight in table.items():
            for monomial, c in weight.items():
                by_weight.setdefault(monomial, {})[part] = c
        found += [proportional(table), [(total, weight) for weight, total in proportional(by_weight)]]
        if not plus(*table.values()):
            found += [
                [({part: 1, pivot: -1}, weight) for part, weight in table.items() if part != pivot]
                for pivot in table
                if next(iter(pivot))[0].args[0].op == "add"
            ]
    seen: list[object] = []
    for groups in sorted(found, key=len):
        shape = {frozenset(total) for total, _ in groups}
        if (
            len(groups) <= MAX_TANGENTS
            and shape not in seen
            and all(_is_modest(total) for total, _ in groups)
        ):
            seen.append(shape)
            yield groups


def _unit(logs: Poly) -> Fraction:
    return Fraction(gcd(*[c.numerator for c in logs.values()]), lcm(*[c.denominator for c in logs.values()]))


def _is_modest(logs: Poly) -> bool:
    return all(
        abs(Fraction(c)) <= MAX_EXPONENT * _unit(logs) or not marks(as_term({part: 1}))
        for part, c in logs.items()
    )


def as_logarithm(logs: Poly, root: int = 1) -> tuple[Fraction, Term]:
    """A positive c and a product u, where the sum is c log(u) and the exponents in u^root are coprime."""
    unit = _unit(logs) * root
    factors = [
        make("pow", make("abs", *atom.args), num(c / unit)) for part, c in logs.items() for atom, _ in part
    ]
    return unit, mul(*factors)


def exp_tangents(prover: Prover, scope: Scope, goal: Term, depth: int) -> Step | None:
    """Each exponential that is added, bounded below by its tangent where one that is taken away lies."""
    gap = gap_of(scope, goal)
    # Beside a power of x, which is an exponential of log(x), x is one too.
    inside = subterms(*[atom for atom in atoms(gap) if atom.op == "exp"])
    bases = {part.args[0] for part in inside if part.op == "log"}
    table = coefficients(gap, lambda atom: (atom.op == "exp" or atom in bases) and bool(marks(atom)))
    if not table.keys() - {UNIT} or len(table) > MAX_TANGENTS:
        return None
    directions = {part: direction(prover, scope, weight) for part, weight in table.items()}
    points = [exponent(part) for part in table if directions[part] < 1]
    for logs, _ in next(groupings(gap), []):
        points += [make("log", as_logarithm(scaled(sign, logs))[1]) for sign in (1, -1)]

    def at(point: Term) -> Step | None:
        facts = [
            (
                mul(as_term(weight), make("exp", point)),
                tangent(prover, scope, EXP_TANGENT, sub(exponent(part), point)),
            )
            for part, weight in table.items()
            if directions[part] > 0 and exponent(part) is not point
        ]
        return reduced(prover, scope, goal, facts, depth - 1) if facts else None

    return first(map(at, dict.fromkeys([*points, ZERO])))


def exponent(exponentials: Monomial) -> Term:
    """The logarithm of a product."""
    logs = [
        (atom.args[0] if atom.op == "exp" else make("log", atom), power)
        for atom, power in in_order(exponentials)
    ]
    return add(*[mul(num(power), log) for log, power in logs])
