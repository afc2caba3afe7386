"""Inequalities in at most one real variable, checked piece by piece along the real line.

A goal is a list of alternatives: its statement, and the failure of each assumption. A certificate cuts
the line into points and open intervals, and names for each an alternative that is true or undefined all
over it. Points are evaluated exactly. An interval is settled by a Taylor polynomial in ball arithmetic,
or by an expansion about one of its ends.

problem     a goal as alternatives
functions   the sign of a term at a point, or throughout an interval
expansions  arithmetic on asymptotic expansions
"""

from collections.abc import Sequence
from itertools import pairwise
from typing import Literal, NamedTuple

from flint import fmpq

from proofcheck.core.goals import Context, Goal, Statement
from proofcheck.core.terms import HALF, REALS, Term, sub
from proofcheck.kernel.calculus.functions import real, sign_at, sign_beside, taylor_sign
from proofcheck.kernel.calculus.problem import Problem, problem_of
from proofcheck.kernel.grounds import Grounds, Rejected
from proofcheck.models import reals
from proofcheck.models.reals import Undecided

__all__ = ["Calculus", "Problem", "Reason", "check", "problem_of", "real", "settles", "sign_at", "verify"]

PRECISION = 128  # bits in a ball: enough for terms that cancel to 25 digits
MAX_DEPTH = 16  # terms in an expansion; the cost grows as its cube

_ARITIES = {"num": 0, "pi": 0, "bound": 0, "log": 1, "exp": 1, "abs": 1, "div": 2, "pow": 2}

Piece = tuple[Term | None, Term | None]  # its ends, which are one term for a point. None is infinite.


class Reason(NamedTuple):
    """Why nothing fails on one piece. `integers` says that an integer variable has no value in it."""

    alternative: int
    method: Literal["point", "taylor", "left", "right", "integers"]
    depth: int = 0


class Calculus(NamedTuple):
    cuts: tuple[Term, ...]  # constants, in increasing order
    reasons: tuple[Reason, ...]  # for the interval below the first cut, that cut, the next interval, ...


def check(goal: Goal, certificate: Calculus, known: Sequence[object] = ()) -> Grounds:
    problem = problem_of(goal)
    pieces = _pieces(problem, certificate.cuts)
    if len(certificate.reasons) != len(pieces):
        raise Rejected("expected one reason for each cut and for each interval")
    for reason, (low, high) in zip(certificate.reasons, pieces, strict=True):
        if not settles(problem, reason, low, high):
            raise Rejected(f"{reason} does not settle the piece from {low} to {high}")
    used = {problem.alternatives[reason.alternative].assumption for reason in certificate.reasons}
    return Grounds(tuple(sorted(position for position in used if position is not None)))


def verify(statement: Statement, certificate: Calculus) -> None:
    """An elementary statement, about at most one bound variable, holds wherever its sides are defined.

    It comes from a certificate, so nothing has checked its types, and another checker must read it alike.
    """
    if not _is_elementary(statement.over, statement.lhs, statement.rhs):
        raise Rejected("an imported statement must be elementary, and about all reals that meet some bounds")
    check(Goal(Context({}), statement), certificate)


def settles(problem: Problem, reason: Reason, low: Term | None, high: Term | None) -> bool:
    """Whether a reason is good on a piece."""
    if reason.alternative not in range(len(problem.alternatives)):
        return False
    lhs, rhs, signs, _ = problem.alternatives[reason.alternative]
    try:
        with reals.working_precision(PRECISION):
            a, b = (real(end) if end else None for end in (low, high))
            if reason.method == "point":
                return low is not None and low is high and sign_at(lhs, rhs, low) in (None, *signs)
            if a is not None and b is not None and reals.sign(b - a) <= 0:
                return False
            match reason.method:
                case "integers":
                    return problem.is_integer and isinstance(a, fmpq) and a.q == 1 and b == a + 1
                case "taylor" if a is not None and b is not None:
                    return taylor_sign(sub(lhs, rhs), a, b) in (None, *signs)
                case "left" | "right" if reason.depth in range(1, MAX_DEPTH + 1):
                    near, far, inward = (a, b, 1) if reason.method == "left" else (b, a, -1)
                    return sign_beside(sub(lhs, rhs), near, far, inward, reason.depth) in (None, *signs)
            return False
    except Undecided:
        return False


def _pieces(problem: Problem, cuts: Sequence[Term]) -> list[Piece]:
    if problem.is_constant:
        return [(HALF, HALF)]  # without a variable, any one point stands for the whole line
    pieces = [piece for low, high in pairwise([None, *cuts, None]) for piece in ((low, high), (high, high))]
    return pieces[:-1]


def _is_elementary(over: Sequence[Term], *terms: Term) -> bool:
    """Whether the terms are elementary, and `over` is nothing, or the reals within some elementary bounds."""

    def is_fit(term: Term) -> bool:
        is_operation = term.op in ("add", "mul") or _ARITIES.get(term.op) == len(term.args)
        return is_operation and not term.loose >> len(over) and all(map(is_fit, term.args))

    match over:
        case [Term("filter", (wider, Term("le" | "lt", (low, high))))]:
            return _is_elementary([wider], low, high, *terms)
    return list(over) in ([], [REALS]) and all(map(is_fit, terms))
