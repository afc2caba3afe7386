"""The kernel accepts a Shannon certificate only as it stands, and only for its own goal."""

from dataclasses import fields, is_dataclass, replace
from fractions import Fraction
from functools import cache

import pytest

from proofcheck.core.goals import Goal
from proofcheck.core.terms import HALF, ONE, ZERO, Symbol, Term, add, bound, fresh, make, mul, num
from proofcheck.kernel import storage
from proofcheck.kernel.grounds import Rejected
from proofcheck.kernel.shannon import (
    Alike,
    Apart,
    Copy,
    Frame,
    Information,
    Lemma,
    Shannon,
    Telescope,
    check,
    forms,
)
from proofcheck.provers.shannon import prove
from proofcheck.provers.shannon.orders import reading
from proofcheck.source import LimitError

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
ENTROPY = Information(1, 1, 0)

goal_of = cache(storage.goal_of)


@cache
def proved(claim):
    return goal_of(claim), prove(goal_of(claim), deep=True)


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
    goal, certificate = proved(claim)
    assert is_accepted(goal, certificate)
    for field in ("sums", "splits", "copies"):
        original = getattr(certificate, field)
        for corrupted in corruptions(original):
            if is_accepted(goal, certificate._replace(**{field: corrupted})):
                assert meaning(corrupted) == meaning(original)


@pytest.mark.parametrize("claim", TIGHT)
def test_a_certificate_proves_nothing_stronger(claim):
    goal, certificate = proved(claim)
    statement = goal.statement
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
        ("X - X >= 0", ()),
        ("0 >= X - X", ()),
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
        Frame(instances=((1, (ONE,)),)),
        Frame(rounds=((make("set", ONE, N), Frame()),)),
        Frame(factor=add(N, num(-1))),
        Frame(factor=HALF),
        Frame(cuts=(fresh(),)),
        Frame(cuts=(bound(0),)),
        Frame(cuts=(Term("name", (ONE,), Symbol("X", True)),)),
    ],
)
def test_forged_frames(frame):
    goal = goal_of(SEQUENCES + "assume H(X[i]) = 0 for i in 1..n\nH(X[1]) >= H(X[1])")
    honest = Frame(instances=((0, (N,)),))
    assert is_accepted(goal, Shannon(honest._replace(orders=reading(goal, honest).orders), ((),)))
    assert not is_accepted(goal, Shannon(frame, ((),)))
    with pytest.raises(Rejected):  # even with every order that the prover can find
        reading(goal, frame)


@pytest.mark.parametrize(
    ("claim", "parts"),
    [
        ("0 * H(X) + H(Y) >= H(Z)", ((1, Alike(0, 0b10)),)),
        ("H(X) >= H(Y) + 0 * H(Z)", ((1, Alike(0, 0b01)), (-1, Alike(0, 0b10)))),
    ],
)
def test_each_variable_has_its_own_copy(claim, parts):
    assert not is_accepted(goal_of(claim), Shannon(Frame(), (parts,), (), (Copy(0b011, 0b100),)))


def test_a_cut_that_is_no_integer_is_ignored():
    assert is_accepted(goal_of(SEQUENCES + "H(X) >= H(X)"), Shannon(Frame(cuts=(HALF,)), ((),)))


def test_no_logarithm_has_base_one():
    assert not is_accepted(goal_of("1 >= 2"), Shannon(Frame(base=1), ((),)))


def test_a_random_variable_is_no_index():
    goal = goal_of("random A in 1..2\nassume H(X) = 0 for i in 1..2\nH(X) >= 0")
    frame = Frame(instances=((0, (Term("name", (), Symbol("A", random=False)),)),))
    assert not is_accepted(goal, Shannon(frame, (((1, 0),),)))


def test_a_family_is_no_cut():
    """Taken for one integer, this one would lie both before and after every index."""
    premises = "integer w[i] in [9, 0] for i in 1..0\ninteger n in 1..3\nrandom X[i] for i in 1..n"
    frame = Frame(cuts=(Term("name", (), Symbol("w")),))
    assert not is_accepted(goal_of(f"{premises}\nH(X[1..n]) <= 0"), Shannon(frame, ((),)))


def test_a_statement_has_no_open_variable():
    goal, index = goal_of("0 >= 0"), fresh()
    statement = replace(goal.statement, lhs=mul(ZERO, index))
    assert not is_accepted(Goal(goal.context, statement), Shannon(Frame(), ((),)))


def test_a_contradiction_is_a_fact():
    certificate = Shannon(Frame(instances=((0, ()),)), (((1, 0),),))
    assert not check(goal_of("assume H(X) > H(X)\n0 > 0"), certificate).inhabited


def test_a_long_product_is_one_unknown(monkeypatch):
    monkeypatch.setattr(forms, "MAX_PRODUCT", 3)
    for claim in "integer n >= 1\n(a + b + c + d) / n >= 0", "(a + b) * (c - d) = a*c - a*d + b*c - b*d":
        goal = storage.goal_of(claim)
        assert not is_accepted(goal, Shannon(Frame(), ((),) * (1 + (goal.statement.relation == "="))))


def test_variables_have_a_limit(monkeypatch):
    monkeypatch.setattr(forms, "MAX_VARIABLES", 2)
    with pytest.raises(LimitError):
        check(storage.goal_of("H(X, Y, Z) >= 0"), Shannon(Frame(), ((),)))


def test_the_sums_must_match_the_cases():
    goal = goal_of("H(X) = 0")
    for sums in (), (((1, Information(1, 1, 0)),),):
        assert not is_accepted(goal, Shannon(Frame(), sums))


@pytest.mark.parametrize("part", [-1, 1, Telescope(0, 1), Information(1, 1, 0b10), Information(1, 0b10, 0)])
def test_a_part_names_only_what_there_is(part):
    goal, frame = goal_of("assume H(X) >= 0\nH(X) >= H(X)"), Frame(instances=((0, ()),))
    with pytest.raises(Rejected, match=r"no number|not among"):
        check(goal, Shannon(frame, (((1, part),),)))


@pytest.mark.parametrize("copy", [Copy(0b10, 0b01), Copy(0b01, 0b10)])
def test_a_copy_is_of_older_variables(copy):
    assert not is_accepted(goal_of("H(X) >= H(X)"), Shannon(Frame(), ((),), (), (copy,)))


@pytest.mark.parametrize("weight", [0, 1])
def test_a_strict_fact_counts_only_with_a_positive_weight(weight):
    goal = goal_of(f"assume H(X) > 0\n{weight} * H(X) > 0")
    assert is_accepted(goal, Shannon(Frame(instances=((0, ()),)), (((weight, 0),),))) == bool(weight)


def test_a_lemma_has_the_sign_of_its_parts():
    assert not is_accepted(goal_of("H(X) <= 0"), Shannon(Frame(), (((-1, Lemma(((1, ENTROPY),))),),)))


@pytest.mark.parametrize(
    ("claim", "holds"),
    [
        ("0 > 0", False),
        ("1/2 > 0", True),
        ("0 >= 1", False),
        ("log(3) > 1", True),
        ("log(2) >= 1", False),
        ("log(2)^2 >= 1/2", False),
        ("log(6) >= log(2) + log(3)", True),
        ("log(6) > log(2) + log(3)", False),
        ("floor(1/2) / 0 >= 0", False),
        ("sqrt(2)^2 * sqrt(3 + 2 * sqrt(2)) > 2 + 2 * sqrt(2)", False),
        ("x + 1 >= 0", False),
        ("log(2) * x + 1 >= 0", False),
        ("log(2) * H(X)^2 <= 1", False),
        ("log(2) * H(X) + H(Y) <= 1", False),
        ("i >= 0 for i in -1..1", False),
    ],
)
def test_what_is_left_over_is_a_constant_of_the_right_sign(claim, holds):
    assert is_accepted(goal_of(claim), Shannon(Frame(), ((),))) == holds


def test_only_the_assumptions_that_are_needed_are_reported():
    premises = "integer k >= 0\nrandom X, Y in {0, 1}\nassume H(Y) = 0\nassume k >= 1\nassume I(X;Y) = 0\n"
    goal, certificate = proved(premises + "H(X|Y) / k + log(2) / k >= 2 * H(X) / k")
    assert check(goal, certificate).assumptions in ((1, 2), (0, 1))


INHABITED = [
    "H((X, Y), Z) >= 0",
    "assume H(X) = H(Y)\nH(X) >= 0",
    "set S\nrandom X in S\nH(X) <= log(size(S))",
    "assume X -> Y -> Z\nassume H(X) <= H(Y)\nH(X, Y) >= 0",
]
PERHAPS_UNINHABITED = [
    *(
        f"random X\nassume {text}\nH(X) >= 0"
        for text in ("H(X) > 0", "H(X) >= 1", "X < X", "1 > X", "X = X + 1")
    ),
    "random X\nassume H(X) != 0\nH(X) >= 0",
    "random X\nassume independent(X, log(0))\nH(X) >= 0",
    "random X\nassume H(X) >= 0\nassume H(X) < 0 for i in 1..2\nH(X) >= 0",
    "random X\nassume H(X) >= i - 1 for i in 1..2\nH(X) >= 0",
    "random X in [1, 0]\nH(X) >= 0",
    "real x in [1, 0]\nH(X) >= 0",
    "set S\nrandom X\nassume size(S) <= 0\nH(X) >= 0",
    "random X[i] for i in 1..0\nH(X[1]) >= 0",
    "H(X) >= 0 for i in 1..0",
    "H(X | X != X) >= 0",
    "H(X, log(0)) >= 0",
    "H(X / ind(X < X)) >= 0",
    "set S\nrandom X in S\nrandom Y ~ law(X | X != X)\nH(X) >= 0",
    "random X, Y\nassume (X, Y) = (X, X)\nH(X, Y) >= 0",
    "H(X + 1 / 0) >= 0",
    "set S\nH(X) + 1/0 + size(S) >= 1/0 + size(S)",
    "H(X) + log(0) >= log(0)",
]


@pytest.mark.parametrize("claim", INHABITED + PERHAPS_UNINHABITED)
def test_constant_variables_vouch_only_for_assumptions_that_they_meet(claim):
    assert check(*proved(claim)).inhabited == (claim in INHABITED)


def test_an_assumption_that_is_not_read_is_not_vouched_for():
    goal = goal_of("random X\nassume independent(X, log(0))\nH(X) >= 0")
    assert not check(goal, Shannon(Frame(), (((1, ENTROPY),),))).inhabited


def test_an_assumption_read_at_one_index_is_not_vouched_for():
    goal = goal_of("random X\nassume H(X) >= i - 1 for i in 1..2\nH(X) >= 0")
    assert not check(goal, Shannon(Frame(instances=((0, (ONE,)),)), (((1, ENTROPY),),))).inhabited
