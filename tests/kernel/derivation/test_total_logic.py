"""Terms that no claim translates to, but that a certificate may hold, and the parts that rules build on."""

from fractions import Fraction

import pytest

from proofcheck.core.terms import (
    HALF,
    ONE,
    TRUE,
    ZERO,
    Symbol,
    Term,
    add,
    bound,
    interval,
    make,
    mul,
    num,
    sub,
)
from proofcheck.kernel.derivation import signs
from proofcheck.kernel.derivation.formulas import (
    FALSE,
    OUTCOMES,
    implies,
    length,
    mass,
    negation,
    opened,
    order,
    over,
    parts,
    substitute,
    variable,
)
from proofcheck.kernel.derivation.polynomials import constant
from proofcheck.provers.derivation.conditions import LONGEST_ON_OUTCOMES, seeking
from tests.kernel.derivation.rows import goal_of


def named(name, *indices):
    return Term("name", indices, Symbol(name))


def world_of(premises):
    return seeking(goal_of(f"{premises}; 0 <= 1").context, 10**4)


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
    assert signs.of_atom(scope.theory, ZERO) == signs.NULL
    assert signs.of_factor(scope.theory, X, frozenset({(make("pow", X, ZERO), 1)})) == signs.ANY
    assert signs.of_factor(scope.theory, X, frozenset({(make("pow", X, num(2)), 1)})) == signs.NONZERO


def test_the_term_of_a_sum_that_is_not_zero_is_at_a_new_index():
    theory, index = world_of("set S").scope.theory, variable(S, 1)
    total = make("sum", S, named("x", I))
    assert signs.of_factor(theory, named("x", index), frozenset({(total, 1)})) == signs.ANY
    squares = make("sum", S, make("pow", named("x", I), num(2)))
    assert signs.of_factor(theory, squares, frozenset({(total, 1)})) == signs.POSITIVE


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


def le(left, right):
    return make("le", left, right)


def eq(left, right):
    return make("eq", left, right)


POSITIVE_X, POSITIVE_Y = make("lt", ZERO, X), make("lt", ZERO, Y)
ALL_SMALL = make("prod", S, le(named("z", I), ONE))


@pytest.mark.parametrize(
    ("hypotheses", "formula", "follows"),
    [
        ([POSITIVE_X], FALSE, False),
        ([POSITIVE_X, make("lt", X, ZERO)], FALSE, True),
        ([ALL_SMALL], ALL_SMALL, True),
        ([ALL_SMALL, make("and", ALL_SMALL, POSITIVE_X)], le(ZERO, X), True),
        ([make("not", ALL_SMALL)], eq(make("if", ALL_SMALL, X, Y), Y), True),
        ([make("not", make("and", le(ZERO, X), le(ZERO, Y)))], FALSE, False),
        ([POSITIVE_Y, implies(POSITIVE_Y, make("and", POSITIVE_X, le(X, ONE)))], le(ZERO, X), True),
        (
            [POSITIVE_Y, implies(POSITIVE_Y, make("and", eq(X, ONE), le(Y, ONE)))],
            eq(make("exp", X), make("exp", ONE)),
            True,
        ),
        ([POSITIVE_Y, implies(le(X, ZERO), le(Y, ZERO))], POSITIVE_X, True),
        ([implies(le(X, ZERO), le(Y, ZERO))], POSITIVE_X, False),
        ([eq(make("tuple", X), make("tuple", ONE, Y))], eq(X, ONE), False),
        ([], make("implies", POSITIVE_X, make("or", le(Y, X), make("lt", X, Y))), True),
    ],
    ids=str,
)
def test_what_follows_from_hypotheses_in_turn(hypotheses, formula, follows):
    scope = world_of("set S; real x, y; real z[i] for i in S").scope
    for hypothesis in hypotheses:
        scope = scope.assuming(hypothesis)
    assert scope.holds(formula) == follows


def test_a_scope_keeps_its_parents_hypotheses_and_variables():
    index = variable(S, 1)
    scope = world_of("set S; real x, y").scope.fixing(index).assuming(POSITIVE_X).assuming(POSITIVE_Y)
    assert list(scope.hypotheses) == [POSITIVE_X, POSITIVE_Y]
    assert scope.variables == {index}


def test_a_hypothesis_that_is_absurd_counts_as_used():
    world = world_of("assume 1 <= 0")
    assert world.scope.is_absurd()
    assert world.assumptions_used() == {0}


def test_an_equation_is_solved_for_its_left_side():
    scope = world_of("real x, y").scope
    for left, right in (X, Y), (Y, X):
        assert scope.assuming(eq(left, right)).normal(left) == scope.normal(right)


def test_a_fact_about_members_does_not_show_that_its_instance_is_one():
    members = make("filter", make("range", ONE, num(20)), le(ZERO, named("z", I)))
    scope = world_of("real z[i] for i in 1..20").scope.assuming(make("prod", members, members.args[1]))
    assert not scope.is_member(variable(members.args[0], 1), members)


def test_an_argument_outside_a_functions_set_gives_no_member_of_its_range():
    function = variable(make("functions", S, interval(ZERO, ONE)), 1)
    scope = world_of("set S, T").scope
    for domain, follows in (S, True), (T, False):
        assert scope.holds(le(ZERO, make("call", function, variable(domain, 2)))) == follows


def test_a_name_with_the_wrong_number_of_indices_is_not_the_declared_one():
    assert not world_of("real x > 0").scope.holds(le(ZERO, named("x", ONE)))
    assert not world_of("convex function f on [0, 1]").scope.holds(le(ZERO, named("f")))


def test_an_empty_list_gives_no_bounds():
    assert not world_of("real x").scope.holds(le(ZERO, variable(make("set"), 1)))


def test_a_variable_over_a_filter_is_a_member_of_it():
    members = make("filter", S, le(ZERO, named("z", I)))
    assert world_of("set S").scope.is_member(variable(members, 1), members)


def test_a_supremum_is_finite_if_it_moves_with_its_terms():
    def highest(term):
        return make("sup", interval(ZERO, X), term)

    scope = world_of("real x").scope.assuming(eq(highest(add(I, ONE)), add(highest(I), ONE)))
    assert scope.holds(Term("bounded", (highest(I),), 1))


@pytest.mark.parametrize(
    ("op", "domain", "padding", "is_read"),
    [
        ("le", OUTCOMES, 0, True),
        ("le", OUTCOMES, LONGEST_ON_OUTCOMES, False),
        ("eq", OUTCOMES, LONGEST_ON_OUTCOMES, True),
        ("le", S, LONGEST_ON_OUTCOMES, True),
    ],
    ids=str,
)
def test_only_a_long_inequality_about_every_outcome_is_left_unread(op, domain, padding, is_read):
    fact = make("prod", domain, implies(POSITIVE_Y, make(op, ZERO, add(named("z", I), *[ZERO] * padding))))
    scope = world_of("set S; real y > 0").scope.assuming(fact)
    assert scope.holds(le(ZERO, named("z", variable(domain, 1)))) == is_read


def test_a_variables_domain_is_no_part_of_it():
    index = variable(make("range", ONE, X), 1)
    assert parts(add(index, Y)) == {add(index, Y), index, Y}
    assert parts(make("sum", S, I)) == {make("sum", S, I), S}
    assert substitute(index, {X: Y}) is index
    assert length(add(index, Y)) == 3


def test_binding_the_youngest_variable_keeps_the_order():
    old, young, youngest = (variable(S, serial) for serial in (1, 2, 3))
    terms = [named("z", each) for each in (old, young, youngest)]
    bound_terms = over("sum", young, over("sum", youngest, add(*terms))).args[1].args[1].args
    for each in terms, bound_terms:
        assert order(each[0]) < order(each[1]) < order(each[2])


def test_connectives_fold_constants():
    assert (negation(TRUE), negation(FALSE), negation(negation(POSITIVE_X))) == (FALSE, TRUE, POSITIVE_X)
    assert implies(FALSE, POSITIVE_X) is implies(POSITIVE_X, TRUE) is TRUE


def test_a_product_keeps_its_value_while_it_is_being_tidied():
    """The sign of x turns on a factoring in which `nonzero(x)` turns up again. x = -1 is a model."""
    nonzero = make("nonzero", X)
    either = make("or", POSITIVE_X, make("lt", ZERO, mul(Y, add(nonzero, named("z")))))
    scope = world_of("real x; real y > 0; real z in (-1, 0)").scope.assuming(either)
    scope.normal(nonzero)
    assert not scope.holds(POSITIVE_X)
