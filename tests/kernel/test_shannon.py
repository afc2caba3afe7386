"""The kernel accepts a Shannon certificate only as it stands, and only for its own goal."""

import random
from dataclasses import fields, is_dataclass, replace
from fractions import Fraction
from itertools import product

import pytest

from proofcheck.core.goals import Goal
from proofcheck.core.terms import ONE, ZERO, Symbol, Term, add, bound, fresh, make, mul, num
from proofcheck.kernel.grounds import Rejected
from proofcheck.kernel.shannon import Alike, Apart, Copy, Frame, Information, Shannon, check
from proofcheck.kernel.shannon.scope import Scope
from proofcheck.kernel.storage import goal_of
from proofcheck.provers.shannon import prove

SEQUENCES = "integer n >= 1\nrandom X[i], Y[i] for i in 1..n\n"
TIGHT = [
    "assume X -> Y -> Z -> W -> V\nI(X;V) <= I(Y;Z)",
    "3 H(A,B,C,D) <= H(A,B,C) + H(A,B,D) + H(A,C,D) + H(B,C,D)",
    "base 2\nrandom X, Y in {0, 1}\nH(X,Y) <= 2",
    "assume I(X;Y) > 0\nH(X|Y) < H(X)",
    "assume independent(X, Z)\nI(X; X + Z) = H(X + Z) - H(Z)",
    "I(X;Y) <= min(H(X), H(Y))",
    "2 I(C;D) <= I(A;B) + I(A; C,D) + 3 I(C;D|A) + I(C;D|B)",
    SEQUENCES
    + "assume independent(X[i], X[1..i-1]) for i in 1..n\nI(X;Y) >= sum(I(X[i];Y[i]) for i in 1..n)",
]
N = Term("name", (), Symbol("n"))


def corruptions(value):
    """`value` with one number changed, or one term dropped."""
    if isinstance(value, int | Fraction):
        yield from {value + 1, value - 1, -value, 2 * value, 0} - {value}
    elif is_dataclass(value):
        for field in fields(value):
            yield from (
                replace(value, **{field.name: new}) for new in corruptions(getattr(value, field.name))
            )
    elif isinstance(value, tuple):
        build = getattr(value, "_make", tuple)
        for k, item in enumerate(value):
            yield from (build((*value[:k], new, *value[k + 1 :])) for new in corruptions(item))
            if build is tuple and isinstance(item, tuple) and isinstance(value[0], tuple):
                yield value[:k] + value[k + 1 :]


def is_accepted(goal, certificate):
    try:
        check(goal, certificate)
    except Rejected:
        return False
    return True


def meaning(value):
    """An information is the same with its sides swapped, or with what is given added to them."""
    if isinstance(value, Information):
        return {value.a | value.given, value.b | value.given}, value.given
    if isinstance(value, Apart):
        return value.copy
    if is_dataclass(value):
        return [meaning(getattr(value, field.name)) for field in fields(value)]
    return list(map(meaning, value)) if isinstance(value, tuple) else value


@pytest.mark.parametrize("claim", TIGHT)
def test_every_corruption_of_the_sums_is_rejected(claim):
    goal = goal_of(claim)
    certificate = prove(goal, deep=True)
    assert is_accepted(goal, certificate)
    for field in ("sums", "splits", "copies"):
        original = getattr(certificate, field)
        for corrupted in corruptions(original):
            if is_accepted(goal, certificate._replace(**{field: corrupted})):
                assert meaning(corrupted) == meaning(original)


@pytest.mark.parametrize("claim", TIGHT)
def test_a_certificate_proves_nothing_stronger(claim):
    goal = goal_of(claim)
    certificate, statement = prove(goal, deep=True), goal.statement
    factor = num(1 - Fraction(1, 10**40))
    side = "rhs" if statement.relation[0] == "<" else "lhs"
    stronger = replace(statement, **{side: mul(factor, getattr(statement, side))})
    assert not is_accepted(Goal(goal.context, stronger), certificate)
    if goal.context.assumptions:
        assert not is_accepted(Goal(replace(goal.context, assumptions=()), statement), certificate)


@pytest.mark.parametrize(
    ("claim", "parts"),
    [
        ("H(X) <= 0", ((-1, Information(1, 1, 0)),)),
        ("H(X) >= 0", ((1.0, Information(1, 1, 0)),)),
        ("H(X) > 0", ((1, Information(1, 1, 0)),)),
        ("H(X) >= 0", ((1, Information(-1, -1, 0)),)),
        ("H(X) >= 0", ((1, (1, 1, 0)),)),
        ("H(X) != 1", ()),
        ("X >= X", ()),
    ],
)
def test_forged_sums(claim, parts):
    assert not is_accepted(goal_of(f"random X\n{claim}"), Shannon(Frame(), (parts,)))


@pytest.mark.parametrize("part", [Alike(0, 0b111), Apart(0, 0b1000), Alike(1, 0b1)])
def test_a_copy_says_nothing_of_other_variables(part):
    goal, copies = goal_of("H(X,Y,Z) >= H(X,Y,Z)"), (Copy(0b001, 0b010),)
    assert is_accepted(goal, Shannon(Frame(), (((1, Alike(0, 0b11)), (-1, Alike(0, 0b11))),), (), copies))
    assert not is_accepted(goal, Shannon(Frame(), (((1, part), (-1, part)),), (), copies))


@pytest.mark.parametrize(
    "frame",
    [
        Frame(instances=((0, (ZERO,)),)),
        Frame(instances=((0, (add(N, ONE),)),)),
        Frame(instances=((0, ()),)),
        Frame(instances=((0, (fresh(),)),)),
        Frame(instances=((0, (bound(0),)),)),
        Frame(instances=((-1, (ONE,)),)),
        Frame(rounds=((make("range", num(3), N), Frame()),)),
        Frame(rounds=((make("range", ONE, add(N, ONE)), Frame(instances=((0, (bound(0),)),))),)),
        Frame(factor=add(N, num(-1))),
    ],
)
def test_forged_frames(frame):
    goal = goal_of(SEQUENCES + "assume H(X[i]) = 0 for i in 1..n\nH(X[1]) >= H(X[1])")
    assert is_accepted(goal, Shannon(Frame(instances=((0, (N,)),)), ((),)))
    assert not is_accepted(goal, Shannon(frame, ((),)))


def test_what_is_evident_of_integers_is_true():
    context = goal_of("integer n > 0\ninteger k in 0..n\ninteger m\nassume m < k\n0 = 0").context
    scope, rng, evident = Scope(context), random.Random(0), 0
    n, k, m = (each.member for each in context.declarations.values())
    unknowns = (n, k, m, scope.enter(make("range", k, add(n, n))), ONE)
    points = product(range(1, 5), range(5), range(-4, 4), range(9), [1])
    points = [p for p in points if p[2] < p[1] <= p[0] and p[1] <= p[3] <= 2 * p[0]]
    for _ in range(1500):
        weights = [rng.randint(-2, 2) for _ in unknowns]
        if scope.ordered(ZERO, add(*(mul(num(w), x) for w, x in zip(weights, unknowns, strict=True)))):
            evident += 1
            assert all(sum(w * x for w, x in zip(weights, point, strict=True)) >= 0 for point in points)
    assert evident > 100
