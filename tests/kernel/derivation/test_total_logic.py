"""Terms that no claim translates to, but that a certificate may hold, and the parts that rules build on."""

from fractions import Fraction

import pytest

from proofcheck.core.terms import HALF, ONE, ZERO, Symbol, Term, add, bound, interval, make, mul, num, sub
from proofcheck.kernel.derivation import signs
from proofcheck.kernel.derivation.formulas import OUTCOMES, mass, opened, variable
from proofcheck.kernel.derivation.polynomials import constant
from proofcheck.kernel.derivation.world import MAX_SERIAL, Work, World
from tests.kernel.derivation.rows import goal_of


def named(name, *indices):
    return Term("name", indices, Symbol(name))


def world_of(premises):
    return World(goal_of(f"{premises}; 0 <= 1").context, 10**4)


S, T, X, Y = map(named, "STxy")
I = bound(0)


def weighted(domain, *factors):
    return make("sum", domain, mul(mass(I), *factors))


def halved(domain, *factors):
    """That the coin A can be averaged out."""
    return make("eq", weighted(domain, named("A", I), *factors), mul(HALF, weighted(domain, *factors)))


@pytest.mark.parametrize(
    ("formula", "holds"),
    [
        (make("eq", weighted(OUTCOMES), ONE), True),
        (make("eq", weighted(S), ONE), False),
        (halved(OUTCOMES, named("U", I)), True),
        (halved(S), False),
        (halved(OUTCOMES, make("exp", mass(I))), False),
        (halved(OUTCOMES, named("x", I)), False),
        (halved(OUTCOMES, named("U", ONE, I)), False),
        (halved(OUTCOMES, named("undeclared", I)), False),
        (make("eq", make("sum", OUTCOMES, named("A", I)), HALF), False),
        (
            make(
                "eq",
                weighted(S, named("U", I), named("V", I)),
                mul(weighted(S, named("U", I)), weighted(OUTCOMES, named("V", I))),
            ),
            False,
        ),
        (
            make(
                "eq",
                weighted(S, named("U", I), named("V", I)),
                mul(weighted(OUTCOMES, named("U", I)), weighted(S, named("V", I))),
            ),
            False,
        ),
    ],
    ids=str,
)
def test_laws_speak_only_of_random_variables_under_the_masses_of_outcomes(formula, holds):
    premises = "set S; real x[i] for i in S; random U, V; assume independent(U, V); random A ~ bernoulli(1/2)"
    assert world_of(premises).scope.lawful().holds(formula) == holds


@pytest.mark.parametrize(
    ("formula", "holds"),
    [
        (make("prod", S, make("le", ZERO, mul(I, I))), True),
        (make("prod", S, make("le", ZERO, I)), False),
        (make("prod", make("set", ZERO, ONE), make("eq", mul(I, I), I)), True),
        (make("eq", make("tuple", X), make("tuple", X, Y)), False),
        (make("in", X, make("union", interval(X, X), S)), True),
        (make("in", X, make("union", S, T)), False),
        (make("in", X, make("filter", interval(X, X), make("eq", I, X))), True),
        (make("in", X, make("filter", interval(X, X), make("eq", I, Y))), False),
        (make("in", X, make("filter", S, make("eq", I, X))), False),
    ],
    ids=str,
)
def test_normal_forms_of_formulas(formula, holds):
    assert world_of("set S, T; real x, y").scope.is_trivial(formula) == holds


def test_a_fact_about_one_set_is_not_used_at_a_member_of_another():
    scope = world_of("set S, T; real z[j] for j in T; assume z[j] > 0 for j in T").scope
    for domain, follows in (T, True), (S, False):
        for members in domain, make("filter", domain, make("le", X, I)):
            assert scope.holds(make("prod", members, make("lt", ZERO, named("z", I)))) == follows


def test_signs_of_terms_that_are_not_in_normal_form():
    scope = world_of("real x").scope
    assert signs.of_atom(scope, ZERO) == signs.NULL
    assert signs.of_atom(scope, X, frozenset({make("pow", X, ZERO)})) == signs.ANY
    assert signs.of_atom(scope, X, frozenset({make("pow", X, num(2))})) == signs.NONZERO


def test_each_sum_has_a_witness_of_its_own_that_no_derivation_can_name():
    world = world_of("set S")
    first, second = (world.witness(make("sum", S, named(name, I))) for name in "xy")
    assert first is world.witness(make("sum", S, named("x", I)))
    assert (first, second) == (variable(S, MAX_SERIAL), variable(S, 2 * MAX_SERIAL))


def test_nested_work_knows_its_depth():
    work = Work(0)
    for _ in range(2):
        with work.nested() as outer, work.nested() as inner:
            assert (outer, inner) == (1, 2)


@pytest.mark.parametrize(("kind", "sign"), [("convex", 1), ("concave", -1)])
def test_a_convex_function_lies_below_its_chords(kind, sign):
    world = world_of(f"{kind} function f[k] on [0, 5] for k in 1..2")
    formula, third = world.curves["f"], num(Fraction(1, 3))
    line = interval(ZERO, num(5))
    for domain, value in (
        (make("range", ONE, num(2)), ONE),
        (line, X),
        (line, Y),
        (interval(ZERO, ONE), third),
    ):
        assert formula.args[0] is domain
        formula = opened(formula.args[1], value)

    def f(x):
        return named("f", ONE, x)

    def mix(a, b):
        return mul(third, add(a, b, b))

    low, high = formula.args
    gap = sub(sub(high, low), mul(num(sign), sub(mix(f(X), f(Y)), f(mix(X, Y)))))
    assert formula.op == "le"
    assert world.scope.normal(gap) == constant(0)


def test_a_declaration_says_nothing_where_its_indices_are_undefined():
    assert world_of("real c; convex function f[k] on [0, 5] for k in 1..c").curves["f"].op == "implies"
