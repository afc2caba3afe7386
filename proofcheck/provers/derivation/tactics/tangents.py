"""Logarithms and exponentials replaced by their tangents, which leaves a goal of algebra."""

from proofcheck.core.terms import ZERO, Term, make, mul, sub, subterms
from proofcheck.kernel.derivation.formulas import marks
from proofcheck.kernel.derivation.polynomials import UNIT, as_term, atoms, scaled
from proofcheck.kernel.derivation.rules import Step
from proofcheck.kernel.derivation.scope import Scope
from proofcheck.provers.derivation.gaps import Weighted, coefficients, direction, gap_of, reduced
from proofcheck.provers.derivation.logarithms import as_logarithm, exponent, groupings
from proofcheck.provers.derivation.prover import Prover
from proofcheck.provers.derivation.real_lemmas import EXP_TANGENT, LOG_TANGENT, tangent
from proofcheck.provers.derivation.steps import first

MAX_TANGENTS = 4  # of exponentials, in one goal


def log_tangents(prover: Prover, scope: Scope, goal: Term, depth: int) -> Step | None:
    """log(u) <= u - 1, for a product u that gathers several logarithms, or for its square root."""
    for groups in groupings(gap_of(scope, goal)):
        directions = [direction(prover, scope, weight) for _, weight in groups]
        if not all(directions):
            continue
        for root in 1, 2:
            facts: list[Weighted] = []
            for (logs, weight), sign in zip(groups, directions, strict=True):
                power, product = as_logarithm(scaled(-sign, logs), root)
                facts.append(
                    (as_term(scaled(sign * power, weight)), tangent(prover, scope, LOG_TANGENT, product))
                )
            if step := reduced(prover, scope, goal, facts, depth - 1):
                return step
    return None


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
