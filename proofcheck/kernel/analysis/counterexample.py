"""Confirms that a model meets a goal's assumptions, and that it violates the goal.

The goal is unrolled at the model's numbers, and put in normal form by a scope that takes nothing on trust.
"""

from collections.abc import Iterator
from dataclasses import InitVar, dataclass
from fractions import Fraction
from itertools import combinations
from typing import NamedTuple

from proofcheck.core.analysis.goals import Declaration, Goal, Key, Model, Statement
from proofcheck.core.analysis.terms import Term, num
from proofcheck.core.analysis.unrolling import RIDGES, Grid, Unrollable, Unroller, determinant, ridge_entries
from proofcheck.kernel.analysis.polynomials import Poly, Unknown
from proofcheck.kernel.analysis.scope import Adviser, Scope
from proofcheck.kernel.analysis.signs import ALLOWED, NONNEGATIVE, NONZERO, NULL, POSITIVE, Signs, is_infinite
from proofcheck.kernel.grounds import Rejected
from proofcheck.source import LimitError

_SEAL = object()


class Point(NamedTuple):
    """Both sides at one choice of the statement's counters, and one entry."""

    lhs: Poly
    rhs: Poly
    signs: Signs  # of the left less the right
    at: tuple[int, ...]
    entry: tuple[int, ...]


@dataclass(frozen=True)
class Refutation:
    """`model` meets the assumptions of `goal`, which fails at `point`. Only `refute` makes one."""

    goal: Goal
    model: Model
    point: Point
    seal: InitVar[object]

    def __post_init__(self, seal: object) -> None:
        if seal is not _SEAL:
            raise TypeError("only the kernel makes refutations")


def refute(goal: Goal, model: Model, adviser: Adviser) -> Refutation | None:
    """Raises Rejected if the model is not shown to meet the assumptions and to define both sides."""
    for point in inspect(goal, model, adviser):
        if not point.signs & ALLOWED[goal.statement.relation]:
            return Refutation(goal, model, point, _SEAL)
    return None


def inspect(goal: Goal, model: Model, adviser: Adviser) -> list[Point]:
    """Wherever both sides are known to be defined, which is somewhere."""
    if any(type(entry) is not Fraction for entries in model.values.values() for entry in entries):
        raise Rejected("a model needs exact numbers")
    members: set[Key] = set()
    unroller = Unroller(
        goal.context, lambda key: list(map(num, model.values[key])) if key in members else None
    )
    scope = Scope(goal.context, adviser)
    scope.quantified = []  # they are to be checked, not used
    try:
        for declaration in goal.context.declarations.values():
            for key in unroller.members(declaration) if not declaration.pieces else ():
                if key not in model.values:
                    raise Rejected(f"{key} has no value")
                members.add(key)
                _check_member(scope, unroller, declaration, model.values[key])
            if declaration.kind == "masses":
                _check_masses(unroller, declaration, model)
        if members != model.values.keys():
            raise Rejected("a model has values for what is not declared")
        for statement in goal.context.conditions:
            _check_statement(scope, unroller, statement)
        return _defined(scope, unroller, goal.statement)
    except (Unrollable, LimitError, RecursionError) as error:
        raise Unknown(str(error)) from None


def _defined(scope: Scope, unroller: Unroller, statement: Statement) -> list[Point]:
    points, failure = [], Unknown("no step is left to compare")
    for at, condition, lhs, rhs in unroller.cases(statement):
        try:
            if scope.sign(scope.value(condition)) == POSITIVE:
                points += list(_points(scope, tuple(int(each.value) for each in at.values()), lhs, rhs))
        except Unknown as error:
            failure = error
    if not points:
        raise failure
    return points


def _points(scope: Scope, at: tuple[int, ...], lhs: Grid, rhs: Grid) -> Iterator[Point]:
    for i, (left, right) in enumerate(zip(lhs, rhs, strict=True)):
        for j, pair in enumerate(zip(left, right, strict=True)):
            a, b = map(scope.extended, pair)
            gap = (a if is_infinite(a) else -b) if a != b and (is_infinite(a) or is_infinite(b)) else a - b
            yield Point(
                a, b, scope.sign(gap), at, (i + 1, j + 1)[: 2 if len(left) > 1 else int(len(lhs) > 1)]
            )


def _check(scope: Scope, term: Term, signs: Signs) -> None:
    if not scope.sign(value := scope.value(term)) <= signs:
        raise Rejected(f"the model does not meet the assumptions: {value} needs a sign in {sorted(signs)}")


def _check_symmetric(scope: Scope, a: Grid) -> None:
    for i, j in combinations(range(len(a)), 2):
        _check(scope, a[i][j] - a[j][i], NULL)


def _check_minors(scope: Scope, a: Grid, signs: Signs) -> None:
    for count in range(
        len(a), 0, -1
    ):  # the largest first, so that a matrix past the limit is refused at once
        for rows in [range(count)] if signs == POSITIVE else combinations(range(len(a)), count):
            _check(scope, determinant([[a[i][j] for j in rows] for i in rows]), signs)


def _check_statement(scope: Scope, unroller: Unroller, statement: Statement) -> None:
    for _, condition, lhs, rhs in unroller.cases(statement):
        if scope.sign(scope.value(condition)) == NULL:
            continue
        if statement.relation == "<=_psd":
            _check_symmetric(scope, lhs)
            _check_symmetric(scope, rhs)
            gaps = [[b - a for a, b in zip(*rows, strict=True)] for rows in zip(lhs, rhs, strict=True)]
            _check_minors(scope, gaps, NONNEGATIVE)
            continue
        for a, b, signs, _, _ in _points(scope, (), lhs, rhs):
            if not signs <= ALLOWED[statement.relation]:
                raise Rejected(f"the model does not meet the assumptions: {a} {statement.relation} {b}")


def _check_member(
    scope: Scope, unroller: Unroller, declaration: Declaration, entries: tuple[Fraction, ...]
) -> None:
    rows, columns = map(unroller.size, declaration.shape)
    traits, is_smooth = declaration.traits, declaration.kind == "smooth"
    if min(rows, columns) < 1 or len(entries) != (ridge_entries(rows) if is_smooth else rows * columns):
        raise Rejected(f"{declaration.name} has the wrong number of entries")
    if declaration.kind == "integer" and entries[0].denominator != 1:
        raise Rejected(f"{declaration.name} is no integer")
    if is_smooth:
        side = ("convex" in traits) - ("concave" in traits)
        _, *curved, cubic = entries[:: len(entries) // len(RIDGES)]
        if side and (cubic or any(weight * side < 0 for weight in curved)):
            raise Rejected(f"{declaration.name} is not shown to curve the right way")
        return
    a = [list(map(num, entries[i * columns : (i + 1) * columns])) for i in range(rows)]
    if declaration.is_symmetric:
        _check_symmetric(scope, a)
    for trait, signs in (("definite", POSITIVE), ("semidefinite", NONNEGATIVE)):
        if trait in traits:
            _check_minors(scope, a, signs)
    if "invertible" in traits:
        _check(scope, determinant(a), NONZERO)
    for i, j in ((i, j) for i in range(rows) for j in range(rows)):
        if "diagonal" in traits and i != j:
            _check(scope, a[i][j], NULL)
        if "orthogonal" in traits:
            _check(scope, sum((x * y for x, y in zip(a[i], a[j], strict=True)), num(-(i == j))), NULL)


def _check_masses(unroller: Unroller, declaration: Declaration, model: Model) -> None:
    totals = {
        tuple(int(k.value) for k in at.values()): Fraction(0)
        for at in unroller.choices(declaration.over[:-1])
    }
    for key in unroller.members(declaration):
        totals[key[1][:-1]] += model.values[key][0]
    if any(total != 1 for total in totals.values()):
        raise Rejected(f"the masses of {declaration.name} do not add up to 1")
