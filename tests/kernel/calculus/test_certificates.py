"""Inequalities in one variable: true ones are covered, and no certificate passes for a false one."""

import random
from contextlib import nullcontext
from fractions import Fraction
from functools import cache

import pytest
from flint import ctx

from proofcheck.core.elaborate import elaborate
from proofcheck.core.goals import Context, Goal, Statement
from proofcheck.core.terms import INFINITY, ONE, REALS, Symbol, Term, bound, fresh, make, num
from proofcheck.kernel.calculus import (
    MAX_DEPTH,
    Calculus,
    Reason,
    check,
    problem_of,
    settles,
    sign_at,
    verify,
)
from proofcheck.kernel.calculus.functions import TAYLOR_DEGREE
from proofcheck.kernel.calculus.problem import Alternative, Problem
from proofcheck.kernel.grounds import Rejected
from proofcheck.notation import parse_claim
from proofcheck.provers.calculus import prove

TRUE = """
exp(pi * sqrt(163)) < 262537412640768744
sum(1 / t for t in 1..100) <= 5.2
1 - x <= exp(-x)
log(x) <= x - 1
log(x) >= 1 - 1/x
real x in [-1/2, inf); log(1 + x) >= x - x^2
real x in [0, inf); log(1 + x) >= x - x^2/2
real x in [0, inf); log(1 + x) >= 2*x / (2 + x)
real x in [0, inf); log(1 + x) <= x / sqrt(1 + x)
real u in [0, 1]; u <= 2 * log(1 + u)
real u in [0, 1]; u * log(2) <= log(1 + u)
real p in [0, 1]; hb(p) <= log(2)
base 2; real p in [0, 1]; hb(p) >= 4 * p * (1 - p)
base 2; real p in [0, 1]; hb(p) <= 2 * sqrt(p * (1 - p))
base 2; real p in [0, 1]; hb(p) >= 2 * min(p, 1 - p)
real p in [0, 1]; log(2) - hb(p) >= 2 * (p - 1/2)^2
real p in (0, 1]; hb(p) <= p * log(e / p)
real x in [0, inf); x * log(x) >= -1/e
real x in (0, inf); log(x) <= x / e
real x in (0, inf); log(x) < sqrt(x)
real x in (0, inf); (1 + 1/x)^x < e
real x in (0, 3]; x^x >= x
(exp(x) + exp(-x)) / 2 <= exp(x^2 / 2)
real x; assume x <= 1; exp(x) <= 1 + x + (e - 2) * x^2
real x; assume abs(x) <= 1; exp(x) <= 1 + x + x^2
real x in [0, inf); (1 + x) * log(1 + x) - x >= x^2 / (2 + 2*x/3)
real x in [0, 3); exp(x) - 1 - x <= x^2 / (2 * (1 - x/3))
real x in [0, inf); 3 * (x - 1)^2 <= (2*x + 4) * (x * log(x) - x + 1)
real x in [0, inf); 1 - exp(-x) >= min(x, 1) / 2
real x in [0, inf); x * exp(-x) <= 1/e
log(1 + exp(x)) <= log(2) + x/2 + x^2/8
log(1 + exp(x)) > max(x, 0)
real x in [0.99, 1.01]; x^8 - 8*x^7 + 28*x^6 - 56*x^5 + 70*x^4 - 56*x^3 + 28*x^2 - 8*x + 1 >= 0
real x in [0, inf); assume x^2 = 2; x <= 1.4142135624
integer n >= 0; 2^n >= n + 1
integer n >= 4; 2^n >= n^2
integer n >= 1; 1 / (n + 1) <= log(n + 1) - log(n)
integer n >= 2; (1 - 1/n)^n >= 1/4
real x; let y = x^2; let z = y + 1; z > 0
real x in (0, 1); x * (1 - x) > 0
real x; assume x > 0; assume x < 1; x^3 != x
real x; assume x != 0; x^2 > 0
real x in [-2, -1]; x^(-3) < 0
real x; sqrt(x) + 1 / (x - x) > 5
real x; x^0 = 1
x >= 1 for x in 1..3
x > 0 for x in -3..3 if x > 0
x >= 0 for x in -3..3 if x >= 0
1 < 2 for x in 1..3
""".strip().splitlines()

FALSE = """
exp(pi * sqrt(163)) >= 262537412640768744
1 - x < exp(-x)
real x in [-1/2, inf); log(1 + x) >= x - x^2/2
real x in [1, inf); x^(1/5) <= 1 + log(x)
real p in [0, 1]; hb(p) <= 30 * p
real p in [0, 1]; hb(p) <= 0.693147
real x in [0, inf); assume x^2 = 2; x <= 1.414213562373
real x in [0, inf); 2^x >= x + 1
real x in (0, inf); log(x) < x / e
real x in [0, inf); x^30 <= 10^20 * exp(x)
real x in (0, 1); exp(-1/x) >= x^40
real x in [0, 1]; x * log(x) < 0
0 * log(x) >= x^2 - 2 * abs(x) - 1
real x in (-inf, 0); (x - x) * log(x) > 0
real x in [-3, -1]; x^x >= 0
x^2 != 2
1 / x <= 10^30
inf < inf
real x in [0, 1]; x > 0
real x in [0, 1]; x < 1
real x in [0, 1]; 2 * x != 1
real x in [0, 2]; assume x != 1; x < 2
real x in [0, 2]; assume x = 1; x > 1
real x; assume x >= 0 for i in 1..0; x >= 0
real y; real x in [y, inf); x >= 0
real x, y; assume x >= y; x >= 0
x > 0 for x in 0..3
x > 0 for x in -3..3 if x >= 0
x > 1 for x in -3..3 if x > 0
z < z + 1 for z in support(inf)
integer n; n != 1
real x; max(x, 0) > 0
real x; min(x, 1) >= x
real x; x^0 <= 0
real x in [-2, -1]; 1 / x > 0
real x in [-2, -1]; x^(log(4) / log(2)) < 0
real x; (x - x)^(1/2) > 0
real x in [0, 1]; floor(x) < 1
""".strip().splitlines()


@cache
def goal_of(text):
    return elaborate(parse_claim(text.replace("; ", "\n"))).steps[0]


def is_settled(text, reason, *ends):
    return settles(
        problem_of(goal_of(text)), reason, *(end if end is None else num(Fraction(end)) for end in ends)
    )


@cache
def proved(text):
    return goal_of(text), prove(goal_of(text))


@pytest.mark.parametrize("text", TRUE)
def test_true_inequalities_are_covered(text):
    assert check(*proved(text))


@pytest.mark.parametrize("text", FALSE)
def test_false_inequalities_are_not(text):
    assert prove(goal_of(text), 0.2) is None


def test_a_certificate_must_cover_the_whole_line():
    goal, (cuts, reasons) = proved("1 - x <= exp(-x)")
    for forged in (
        Calculus(cuts, reasons[:-1]),
        Calculus(cuts[::-1], reasons),
        Calculus((), (Reason(0, "point"),)),
        Calculus(cuts, (Reason(0, "point"),) * len(reasons)),
        Calculus(cuts, (Reason(0, "integers"),) * len(reasons)),
    ):
        with pytest.raises(Rejected):
            check(goal, forged)


def test_only_the_assumptions_that_are_needed_are_reported():
    assert check(*proved("real x; assume x >= 0; assume x <= 7; exp(-x) <= 1")).assumptions == (0,)


@pytest.mark.parametrize(
    "text",
    [
        "x * y >= 0",
        "x * i >= 0 for i in 1..2",
        "i * j >= 0 for i, j in 1..2",
        "random X in [0, 1]; X >= 0",
        "real x[i] for i in 1..2; x[1] >= 0",
        "let a[i] = i for i in 1..2; a[1] >= 0",
    ],
)
def test_there_is_at_most_one_variable_and_it_is_a_number(text):
    with pytest.raises(Rejected):
        problem_of(goal_of(text))


# Each is false somewhere on its piece, or the reason is not one for such a piece.
@pytest.mark.parametrize(
    ("text", "reason", "low", "high"),
    [
        ("x >= 0", Reason(0, "point"), 1, -1),
        ("x >= 0", Reason(0, "point"), None, None),
        ("x >= 0", Reason(-1, "point"), 1, 1),
        ("x >= 0", Reason(0, "guess"), 1, 2),
        ("x >= -1", Reason(0, "taylor"), None, 2),
        ("x <= 9", Reason(0, "taylor"), 1, None),
        ("x >= 0", Reason(0, "taylor"), 2, 1),
        ("x >= 0", Reason(0, "taylor"), 1, 1),
        ("x >= 0", Reason(0, "left", 2), 0, None),
        ("x >= 0", Reason(0, "left", 0), 0, "1/2"),
        ("x >= 0", Reason(0, "left", 17), 0, "1/2"),
        ("x >= 0", Reason(0, "right", 2), -1, None),
        ("x <= 0", Reason(0, "left", 2), None, 1),
        ("0 * x >= 0", Reason(0, "right", 2), 1, None),
        ("x != 1/2", Reason(0, "integers"), 0, 1),
        ("integer n; n != 1", Reason(0, "integers"), 0, 2),
        ("integer n; n != 1", Reason(0, "integers"), "1/2", "3/2"),
        ("integer n; n != 1", Reason(0, "integers"), None, 2),
        ("x^7 < 1/2", Reason(0, "taylor"), -1, 1),
        ("x^8 < 1/2", Reason(0, "taylor"), -1, 1),
        ("x^3 - x < 1/4", Reason(0, "taylor"), -1, 1),
        ("x^3 > 3 * x - 1.99", Reason(0, "taylor"), "9/10", "11/10"),
        ("abs(x) < 1/2", Reason(0, "taylor"), -1, 1),
        ("abs(x) - x < 1/2", Reason(0, "taylor"), -1, 2),
        ("log(x) > 0", Reason(0, "taylor"), -1, "1/2"),
        ("1 / x > 0", Reason(0, "taylor"), -1, 2),
        ("floor(x) < 1", Reason(0, "taylor"), 0, 2),
        ("sum(x for i in 1..2) > 0", Reason(0, "taylor"), -1, 1),
        ("x + inf < 0", Reason(0, "taylor"), 0, 1),
        ("x + 1/0 < 0", Reason(0, "taylor"), 0, 1),
        ("0 * x < 0", Reason(0, "taylor"), 0, 1),
        ("x != 1/2 for x in {1/2}", Reason(0, "integers"), 0, 1),
        ("(x - x)^x > 0", Reason(0, "left", 2), 1, "3/2"),
        ("sqrt(x - x) > 0", Reason(0, "left", 2), 1, "3/2"),
        ("x * (x - x) * log(x) > 0", Reason(0, "left", 2), -2, "-3/2"),
        ("x^(sqrt(3 + 2 * sqrt(2)) - sqrt(2) + 1) < 0", Reason(0, "taylor"), -2, -1),
    ],
)
def test_a_forged_reason_settles_nothing(text, reason, low, high):
    assert not is_settled(text, reason, low, high)


@pytest.mark.parametrize(
    ("text", "reason", "low", "high"),
    [
        ("x >= 0", Reason(0, "left", MAX_DEPTH), 0, "1/2"),
        ("x^pi > 0", Reason(0, "taylor"), 1, 2),
        ("log(x - x) > 5", Reason(0, "left", 2), 1, "3/2"),
        ("x * log(x) > 5", Reason(0, "left", 2), -2, "-3/2"),
        ("(x - x) + log(x) > 5", Reason(0, "left", 2), -2, "-3/2"),
    ],
)
def test_a_piece_is_settled_where_the_step_is_true_or_undefined(text, reason, low, high):
    assert is_settled(text, reason, low, high)


def test_a_branch_that_is_not_taken_leaves_a_side_defined():
    side = make("if", ONE, ONE, make("log", bound(0)))
    problem = Problem([Alternative(side, ONE, {1})], "x")
    assert not settles(problem, Reason(0, "taylor"), num(-2), num(-1))


def test_a_series_that_flint_cuts_short_settles_nothing(monkeypatch):
    monkeypatch.setattr(ctx, "cap", TAYLOR_DEGREE)
    assert not is_settled("x^7 < 1/2", Reason(0, "taylor"), -1, 1)


@pytest.mark.parametrize("last", ["a39", "a40"])
def test_definitions_that_double_are_refused_before_they_are_evaluated(last):
    lets = "; ".join(f"let a{k + 1} = a{k} + a{k}" for k in range(40))
    with pytest.raises(Rejected, match="written out"):
        problem_of(goal_of(f"real a0; {lets}; {last} >= a0"))


def test_alternatives_keep_their_positions():
    """Saved certificates name them so."""
    premises = "real y; real x in [y, 1]; assume x < y; assume independent(x, x); assume x > 0"
    problem = problem_of(goal_of(f"{premises}; x < 2"))
    assert [(each.signs, each.assumption) for each in problem.alternatives] == [
        ({-1}, None),
        ({1}, None),
        ({-1, 0}, 2),
    ]
    assert (problem.name, problem_of(goal_of("k > 0 for k in 1..2")).name) == ("x", "k")


@pytest.mark.parametrize(
    "statement",
    [
        Statement("independent", ONE, ONE),
        Statement("=", fresh(), ONE),
    ],
)
def test_a_statement_that_no_claim_could_make_is_rejected(statement):
    with pytest.raises(Rejected):
        problem_of(Goal(Context({}), statement))


@pytest.mark.parametrize("cut", [bound(0), Term("name", (), Symbol("x")), INFINITY, make("support", num(1))])
def test_a_cut_is_a_real_constant(cut):
    assert not settles(problem_of(goal_of("x^2 >= 0")), Reason(0, "point"), cut, cut)


def test_one_point_stands_for_the_line_only_without_a_variable():
    for text in "x > 0", "0 < x", "x > 0 for x in -1..1 if 0 < 1":
        with pytest.raises(Rejected):
            check(goal_of(text), Calculus((), (Reason(0, "point"),)))


@pytest.mark.parametrize("seed", range(40))
def test_whatever_settles_a_piece_agrees_with_its_points(seed):
    rng = random.Random(seed)

    def expression(depth):
        if not depth:
            return rng.choice(["x", "x", "x", "1", "2", "(1/2)", "(1 - x)"])
        forms = "({}+{}) ({}-{}) ({}*{}) ({}/{}) log({}) exp(-{}) sqrt({}) abs({}) min({},{}) ({})^2 ({})^x"
        return rng.choice(forms.split()).format(expression(depth - 1), expression(rng.randrange(depth)))

    settled = 0
    while not settled:
        text = f"real x; {expression(3)} {rng.choice(['>', '<='])} {expression(1)} + 0*x"
        problem = problem_of(goal_of(text))
        lhs, rhs, signs, _ = problem.alternatives[0]
        low, width = Fraction(rng.choice([-1, 0, 0, 1, 1, 2])), Fraction(rng.choice([1, 3, 7]), 8)
        inside = [width * Fraction(share) for share in ("1/50", "1/3", "9/10")]
        for reason, ends, points in (
            (Reason(0, "taylor"), (num(low), num(low + width)), [low + t for t in inside]),
            (
                Reason(0, "left", rng.choice([1, 2, 4])),
                (num(low), num(low + width)),
                [low + t for t in inside],
            ),
            (
                Reason(0, "right", rng.choice([1, 2, 4])),
                (num(low - width), num(low)),
                [low - t for t in inside],
            ),
            (Reason(0, "right", 3), (num(1 / width), None), [1 / t for t in inside[1:]]),
            (Reason(0, "left", 3), (None, num(-1 / width)), [-1 / t for t in inside[1:]]),
        ):
            if settles(problem, reason, *ends):
                settled += 1
                assert all(sign_at(lhs, rhs, num(point)) in (None, *signs) for point in points)


@pytest.mark.parametrize(
    "side",
    [
        make("if", make("pi"), num(1), num(0)),
        make("log", num(-1), num(0)),
        Term("name", (), Symbol("x")),
        bound(0),
        make("add", num(-2), make("floor", num(1))),
    ],
)
def test_an_imported_statement_must_be_elementary(side):
    """Another checker might read it differently."""
    with pytest.raises(Rejected):
        verify(Statement("<=", side, num(0)), Calculus((), (Reason(0, "point"),)))


POSITIVE = make("filter", REALS, make("lt", num(0), bound(0)))


@pytest.mark.parametrize(
    ("over", "is_elementary"),
    [
        ((), True),
        ((REALS,), True),
        ((POSITIVE,), True),
        ((make("filter", POSITIVE, make("le", make("mul", bound(0), make("pi")), ONE)),), True),
        ((make("range", ONE, ONE),), False),
        ((make("filter", make("range", ONE, ONE), POSITIVE.args[1]),), False),
        ((make("filter", REALS, make("eq", bound(0), ONE)),), False),
        ((make("filter", REALS, make("le", make("floor", bound(0)), ONE)),), False),
        ((make("filter", REALS, make("le", bound(1), ONE)),), False),
    ],
)
def test_an_imported_statement_is_about_reals_within_elementary_bounds(over, is_elementary):
    left = make(
        "add", make("abs", make("log", make("exp", num(-1)))), make("div", ONE, make("pow", ONE, ONE))
    )
    with nullcontext() if is_elementary else pytest.raises(Rejected, match="elementary"):
        verify(Statement("<=", left, num(2), over), Calculus((), (Reason(0, "point"),)))


def test_an_imported_statement_is_checked():
    with pytest.raises(Rejected, match="settle"):
        verify(Statement("<=", ONE, num(0)), Calculus((), (Reason(0, "point"),)))
