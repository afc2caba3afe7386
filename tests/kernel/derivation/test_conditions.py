"""Side conditions that are wrong in one way each, which must teach the kernel nothing, beside right ones."""

from contextlib import suppress

import pytest

from proofcheck.core.terms import MINUS_ONE, ONE, ZERO, Symbol, Term, bound, make, num
from proofcheck.kernel.derivation import Derivation, check, signs
from proofcheck.kernel.derivation.conditions import (
    Factor,
    Index,
    Instance,
    Multiple,
    Rewrite,
    Sign,
    Summand,
    learn,
)
from proofcheck.kernel.derivation.formulas import OUTCOMES, variable
from proofcheck.kernel.derivation.polynomials import constant
from proofcheck.kernel.derivation.rules import Evident, Lesson
from proofcheck.kernel.derivation.scope import World
from proofcheck.kernel.derivation.signs import ANY, NO_MORE, NONNEGATIVE, POSITIVE
from proofcheck.kernel.grounds import Rejected
from proofcheck.provers.derivation.certificate import certified
from tests.kernel.derivation.rows import goal_of


def named(name, *indices):
    return Term("name", indices, Symbol(name))


S, X, Y, N = map(named, "Sxyn")
J = variable(S, 1)


def theory_of(premises):
    """With its last hypothesis."""
    theory = World(goal_of(f"{premises}; 0 <= 1").context, 10**4).scope.theory
    return theory, next(reversed(theory.hypotheses), None)


def taught(theory, atom, reason, given=NO_MORE):
    learn(theory, Sign(atom, given, reason))
    return signs.of_atom(theory, atom, given)


def test_the_kernel_finds_no_side_condition_for_itself():
    goal = goal_of("assume x >= 1; abs(x) = x")
    step = Evident(World(goal.context, 10**4).translation.goal(goal.statement))
    with pytest.raises(Rejected, match="not evident"):
        check(goal, Derivation(step))
    assert check(goal, certified(goal, step)).assumptions == (0,)


def test_what_is_learnt_under_a_hypothesis_stays_under_it():
    goal, premise = goal_of("real x; abs(x) = x"), make("le", ONE, X)
    step = Evident(World(goal.context, 10**4).translation.goal(goal.statement))
    condition = Sign(X, NO_MORE, Multiple(Instance(premise), ONE))
    for path, message in (((premise,),), "not evident"), ((), "none of the hypotheses"):
        with pytest.raises(Rejected, match=message):
            check(goal, Derivation(step, (Lesson(path, (condition,)),)))


@pytest.mark.parametrize(("ratio", "known"), [(ONE, POSITIVE), (MINUS_ONE, ANY), (num(2), ANY), (ZERO, ANY)])
def test_only_the_ratio_that_cancels_tells_anything(ratio, known):
    theory, source = theory_of("assume x >= 1")
    assert taught(theory, X, Multiple(Instance(source), ratio)) == known


def test_a_ratio_is_a_numeral():
    theory, source = theory_of("real y; assume x >= 1")
    with pytest.raises(Rejected, match="no numeral"):
        taught(theory, X, Multiple(Instance(source), Y))


def test_an_instance_is_at_a_member():
    theory, source = theory_of("set S, T; real z[i] for i in S; assume z[i] >= 1 for i in S")
    assert taught(theory, named("z", J), Multiple(Instance(source, (J,)), ONE)) == POSITIVE
    stranger = variable(named("T"), 1)
    with pytest.raises(Rejected, match="not shown to lie in S"):
        taught(theory, named("z", stranger), Multiple(Instance(source, (stranger,)), ONE))


def test_a_domain_that_may_be_empty_has_no_member_but_one_that_the_atom_mentions():
    theory, source = theory_of("integer n >= 0; real x; assume x >= 1 for i in 1..n")
    stray = variable(make("range", ONE, N), 1)
    with pytest.raises(Rejected, match="not in scope"):
        taught(theory, X, Multiple(Instance(source, (stray,)), ONE))
    with pytest.raises(Rejected, match="not in scope"):
        taught(theory, N, Multiple(Instance(make("in", stray, *stray.args), (1,)), ONE))


def test_an_atom_lies_only_in_its_own_domain():
    theory, _ = theory_of("real x in [1, 2]; real y")
    home = theory.signature.families["x"].domain
    assert taught(theory, X, Multiple(Instance(make("in", X, home), (0,)), ONE)) == POSITIVE
    with pytest.raises(Rejected, match="none of the hypotheses"):
        taught(theory, Y, Multiple(Instance(make("in", Y, home), (0,)), ONE))


@pytest.mark.parametrize("op", ["or", "implies"])
def test_the_other_cases_must_be_false(op):
    source = make(op, make("lt", Y, ZERO) if op == "or" else make("le", ZERO, Y), make("le", ONE, X))
    reason = Multiple(Instance(source, (), 1), ONE)
    with pytest.raises(Rejected, match="is not ruled out"):
        taught(theory_of("real x, y")[0].assuming(source), X, reason)
    theory = theory_of("real x, y")[0].assuming(source, fact := make("le", ZERO, Y))
    assert taught(theory, Y, Multiple(Instance(fact), ONE)) == NONNEGATIVE
    assert taught(theory, X, reason) == POSITIVE


@pytest.mark.parametrize(
    "place", [((0,), 0, 0), ((X,), 0, 0), ((), 1, 0), ((), -1, 0), ((), 0, 1), ((), 0, -1)]
)
def test_an_instance_names_a_part_that_there_is(place):
    theory, source = theory_of("assume x >= 1")
    with pytest.raises(Rejected, match=r"no (part|case|form)"):
        taught(theory, X, Multiple(Instance(source, *place), ONE))


def test_what_is_given_tells_only_where_it_is_given():
    (theory, _), event = theory_of("real x"), make("le", ONE, X)
    assert taught(theory, X, Multiple(Instance(event), ONE), frozenset({event})) == POSITIVE
    assert signs.of_atom(theory, X) == ANY


@pytest.mark.parametrize(
    ("fact", "known"),
    [("x * y^2 > 0", POSITIVE), ("x * y^2 >= 0", ANY), ("x * y > 0", signs.NONZERO), ("y > 0", ANY)],
)
def test_a_factor_has_the_sign_of_its_product_only_if_the_rest_has_one(fact, known):
    theory, source = theory_of(f"real x, y; assume {fact}")
    assert taught(theory, X, Factor(Instance(source))) == known


@pytest.mark.parametrize(("power", "known"), [(2, POSITIVE), (3, ANY)])
def test_one_term_makes_a_sum_positive_only_if_none_is_negative(power, known):
    theory, given = theory_of("set S; real z[i] for i in S")[0], frozenset({named("z", J)})
    total = make("sum", S, make("pow", named("z", bound(0)), num(power)))
    assert taught(theory, total, Summand(J), given) == known
    with suppress(Rejected):
        taught(theory, total, Summand(J))
    assert 0 in signs.of_atom(theory, total)


def test_the_term_that_makes_a_sum_positive_is_one_of_its_own_and_is_not_zero():
    theory = theory_of("set S, T; real z[i] for i in S")[0]
    total = make("sum", S, make("pow", named("z", bound(0)), num(2)))
    assert 0 in taught(theory, total, Summand(J), frozenset({make("le", ZERO, named("z", J))}))
    stranger = variable(named("T"), 1)
    with pytest.raises(Rejected, match="not shown to lie in S"):
        taught(theory, total, Summand(stranger), frozenset({named("z", stranger)}))


def test_only_a_membership_holds_without_being_assumed():
    theory, _ = theory_of("real x in [1, 2]")
    denial = make("ne", X, theory.signature.families["x"].domain)
    with pytest.raises(Rejected):
        taught(theory, X, Multiple(Instance(denial), ONE))


def test_nothing_is_learnt_from_what_is_ill_formed():
    theory, source = theory_of("assume x >= 1")
    with pytest.raises(Rejected, match="is no side condition"):
        learn(theory, Instance(source))
    with pytest.raises(Rejected):
        taught(theory, bound(0), Multiple(Instance(source), ONE))


@pytest.mark.parametrize("fact", ["x >= 2", "x * y = 2", "y = 2", "x != 2"])
def test_only_an_equation_in_which_an_atom_stands_alone_rewrites_it(fact):
    theory, source = theory_of(f"real x, y; assume {fact}")
    with pytest.raises(Rejected, match="no equation for x"):
        learn(theory, Rewrite(X, Instance(source)))
    theory, source = theory_of("assume 3 * x = 6")
    learn(theory, Rewrite(X, Instance(source)))
    assert theory.normal(X) == constant(2)


def test_a_variable_has_only_its_own_index_in_a_family():
    (theory, _), outcome = theory_of("random X[i] for i in 1..3"), variable(OUTCOMES, 1)
    family = make("each", make("range", ONE, num(2)), named("X", bound(0), outcome))
    learn(theory, Index(family, named("X", ONE, outcome), ONE))
    for read, index, message in (1, 2, "is no part of"), (3, 3, "not shown to lie in"):
        with pytest.raises(Rejected, match=message):
            learn(theory, Index(family, named("X", num(read), outcome), num(index)))
    assert list(theory.indices.values()) == [ONE]
