"""Lemmas in one variable, made when they are needed and checked by calculus: none of them is an axiom."""

from collections.abc import Callable
from fractions import Fraction
from functools import cache
from math import floor

from proofcheck.core.goals import Context, Goal, Statement
from proofcheck.core.terms import ONE, REALS, Term, add, bound, make, num, sub
from proofcheck.kernel.calculus import real
from proofcheck.kernel.derivation.formulas import opened
from proofcheck.kernel.derivation.polynomials import Poly, monomial_term
from proofcheck.kernel.derivation.rules import Evident, Imported, Step, Use
from proofcheck.kernel.derivation.scope import Scope
from proofcheck.models.reals import Undecided
from proofcheck.provers import calculus
from proofcheck.provers.derivation.gaps import coefficients, unknowns
from proofcheck.provers.derivation.prover import Prover
from proofcheck.provers.derivation.steps import Fact
from proofcheck.source import LimitError

DIGITS = 6  # after the point, in the bounds on a constant
CALCULUS_WORK = 2.5  # steps of normalising that take as long as one Taylor polynomial

U = bound(0)
LOG_TANGENT = Statement("<=", make("log", U), sub(U, ONE), (REALS,), ("u",))
EXP_TANGENT = Statement("<=", add(ONE, U), make("exp", U), (REALS,), ("u",))


def tangent(prover: Prover, scope: Scope, statement: Statement, value: Term) -> Fact:
    """LOG_TANGENT or EXP_TANGENT, at a value."""
    return _applied(scope, statement, value, _standard, lambda premise: prover.prove(scope, premise, 1))


def by_calculus(prover: Prover, scope: Scope, statement: Statement, value: Term | None = None) -> Fact:
    """A statement in at most one bound variable, at a value."""

    def certificate(statement: Statement) -> object:
        return _certificate(statement, lambda work: scope.work.spend(int(CALCULUS_WORK * work)))

    return _applied(scope, statement, value, certificate, lambda premise: prover.prove(scope, premise, 1))


def enclosures(scope: Scope, poly: Poly) -> list[Fact]:
    """Rational bounds on the constants in a polynomial, such as log(2) or pi."""
    constants = coefficients(poly, lambda atom: atom.op in ("log", "exp", "pi") and not unknowns(atom))
    statements = [each for part in constants if part for each in _enclosure(monomial_term(part))]
    return [_applied(scope, statement, None, _standard, Evident) for statement in statements]


def _enclosure(constant: Term) -> list[Statement]:
    try:
        low = floor(float(real(constant)) * 10**DIGITS)
    except (Undecided, LimitError, OverflowError):
        return []
    ends = [num(Fraction(low + i, 10**DIGITS)) for i in (0, 1)]
    return [Statement("<=", ends[0], constant), Statement("<=", constant, ends[1])]


def _certificate(statement: Statement, spend: Callable[[int], None] | None = None) -> object:
    return calculus.prove(Goal(Context({}), statement), spend=spend)


_standard = cache(_certificate)


def _applied(
    scope: Scope,
    statement: Statement,
    value: Term | None,
    certify: Callable[[Statement], object],
    discharge: Callable[[Term], Step | None],
) -> Fact:
    theorem = scope.world.translation.theorem(statement)
    claim = opened(theorem.args[1], value) if value else theorem
    premises = []
    while claim.op == "implies":
        premises.append(claim.args[0])
        claim = claim.args[1]

    def prove() -> Step | None:
        if not (certificate := certify(statement)) or not all(steps := list(map(discharge, premises))):
            return None
        return Use(claim, Imported(theorem, statement, certificate), tuple(filter(None, [value, *steps])))

    return Fact(claim, prove)
