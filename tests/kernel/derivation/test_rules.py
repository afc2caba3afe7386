"""Derivations that are wrong in one way each, which the kernel must reject, beside right ones."""

import sys
from contextlib import suppress
from functools import cache

import pytest

from proofcheck.core.goals import Statement
from proofcheck.core.terms import (
    HALF,
    MINUS_ONE,
    ONE,
    REALS,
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
from proofcheck.kernel import storage
from proofcheck.kernel.derivation import Derivation, check, library
from proofcheck.kernel.derivation.formulas import FALSE, OUTCOMES, opened, size, variable
from proofcheck.kernel.derivation.instances import instance
from proofcheck.kernel.derivation.rules import (
    Arithmetic,
    Cases,
    Checker,
    Cited,
    Evident,
    Fix,
    Have,
    Imported,
    Induction,
    Lawful,
    Part,
    Summed,
    Suppose,
    Use,
    inductive,
    summed,
)
from proofcheck.kernel.derivation.signature import Exhausted, Work
from proofcheck.kernel.grounds import Rejected
from proofcheck.provers import calculus, derivation, shannon
from proofcheck.provers.derivation.certificate import lessons
from proofcheck.provers.derivation.conditions import seeking
from tests.kernel.derivation.rows import goal_of

X, Y = (Term("name", (), Symbol(name)) for name in "xy")
S, N = (Term("name", (), Symbol(name)) for name in "Sn")
TWENTY = make("range", ONE, num(20))


def checked(text, build, known=()):
    goal = goal_of(text)
    world = seeking(goal.context, 10**5)
    step = build(world.translation.goal(goal.statement))
    with suppress(Rejected):  # the kernel is told all that can be found, and then judges for itself
        Checker(world, known).check(goal, Derivation(step))
    return check(goal, Derivation(step, lessons(world)), known)


def rejects(text, build, message):
    with pytest.raises(Rejected, match=message):
        checked(text, build)


def from_false(claim, step):
    return Have(claim, (step,), Evident(claim), quietly=True)


def shows(premises, step, known=()):
    """Check a step that need not be about any goal."""
    return checked(f"{premises}; 0 <= 1", lambda claim: Have(claim, (step,), Evident(claim), True), known)


def fails(premises, step, message):
    with pytest.raises(Rejected, match=message):
        shows(premises, step)


def le(left, right):
    return make("le", left, right)


def lt(left, right):
    return make("lt", left, right)


def test_a_draw_is_independent_of_what_came_before_only_by_its_law():
    text = "random X; random A ~ bernoulli(1/2); E[A * X] = E[X] / 2"
    assert checked(text, lambda claim: Lawful(claim, Evident(claim))).lemmas == ()
    rejects(text, Evident, "not evident")


def test_a_step_must_show_the_claim():
    rejects("x >= 0", lambda _: Evident(make("le", ZERO, ONE)), "expected a step")


def test_a_variable_from_an_empty_domain_proves_nothing():
    stray = variable(make("range", ONE, ZERO), 1)
    facts = Evident(make("le", ONE, stray)), Evident(make("le", stray, ZERO))
    absurd = Arithmetic(FALSE, facts, (Part(ONE, ONE, (0,)), Part(ONE, ONE, (1,))))
    rejects("x >= 0", lambda claim: from_false(claim, absurd), "not in scope")


def test_a_fixed_variable_must_be_new():
    def twice(claim):
        index = variable(claim.args[0], 1)
        inner = opened(claim.args[1], index)
        return Fix(claim, index, Fix(inner, index, Evident(opened(inner.args[1], index))))

    rejects("set S; real x[i] for i in S; x[i] = x[j] for i, j in S", twice, "not a new member")


def test_an_instance_must_be_at_a_member():
    def at_zero(claim):
        fact = make("prod", make("range", ONE, num(20)), make("le", ONE, bound(0)))
        return Use(claim, Evident(fact), (ZERO,))

    rejects("1 <= 0", at_zero, "not shown to lie in|has no variable")


@pytest.mark.parametrize(
    ("text", "weight"),
    [("assume x >= 0; x <= 0", MINUS_ONE), ("assume x >= 0; x * y >= 0", Y), ("assume x >= 0; x > 0", ONE)],
)
def test_arithmetic_minds_signs_and_strictness(text, weight):
    def combined(claim):
        parts = Part(weight, ONE, (0,)), Part(ONE, ONE, (1,))
        return Arithmetic(claim, (Evident(make("le", ZERO, X)),), parts)

    assert checked("assume x >= 0; assume y >= 0; x * y >= 0", lambda c: Evident(c)).assumptions == (0, 1)
    rejects(text, combined, "do not add up")


def test_both_cases_are_needed():
    rejects("x >= 0", lambda claim: Cases(claim, claim, Evident(claim), Evident(claim)), "not evident")


def test_a_premise_is_no_hypothesis_outside_its_implication():
    def leaked(claim):
        return Have(claim, (Suppose(make("implies", claim, claim), Evident(claim)),), Evident(claim))

    rejects("x >= 0", leaked, "not evident")


def test_sums_are_finite():
    fact = make("prod", interval(ZERO, ONE), make("le", ZERO, bound(0)))
    with pytest.raises(Rejected, match="cannot be summed"):
        summed(fact)
    rejects("1 <= 0", lambda claim: Summed(claim, Evident(make("le", ZERO, ONE))), "summing gives")


def test_induction_starts_at_a_whole_number():
    def from_a_half(claim):
        formula = make(
            "prod", make("range", HALF, num(30)), make("not", make("eq", make("floor", bound(0)), bound(0)))
        )
        return Have(claim, (Induction(formula, *map(Evident, inductive(formula))),), Evident(claim))

    with pytest.raises(Rejected):
        checked("1 <= 0", from_a_half)


def test_a_lemma_keeps_its_side_conditions():
    goal, bindings = goal_of("x >= 0"), {"x": MINUS_ONE, "y": ZERO}
    formula = instance(seeking(goal.context, 10**5), library.lemma("square-monotone").goal, bindings)
    cited = Cited(formula, "square-monotone", tuple(bindings.items()))
    assert checked("x^2 >= 0", lambda claim: Have(claim, (cited,), Evident(claim))).lemmas == (
        "square-monotone",
    )
    bare = cited._replace(claim=formula.args[1])
    rejects("x >= 0", lambda claim: Have(claim, (bare,), Evident(claim)), "gives .*, not ")
    used = Use(formula.args[1], cited, (Evident(formula.args[0]),))
    rejects("x >= 0", lambda claim: Have(claim, (used,), Evident(claim)), "not evident")


@pytest.mark.parametrize("source", ["no-such-lemma", 0, -1])
def test_only_theorems_are_cited(source):
    rejects("x >= 0", lambda claim: Cited(claim, source), "no lemma|not at hand")


# Evident


def test_a_slice_of_random_position_does_not_tell_its_members():
    """With Y = N, X = (0, 1, _) or (_, 0, 1) has the same slice either way, but X[2] tells N."""
    premises = "random N in 1..2; random X[i] for i in 1..3; random Y; assume independent(X[N..N+1], Y)"
    text = f"{premises}; E[X[2] * Y] = E[X[2]] * E[Y]"
    rejects(text, lambda claim: Lawful(claim, Evident(claim)), "not evident")


def test_the_members_of_a_declared_set_have_no_order_that_tells_which_round_is_earlier():
    premises = "set S; for t in S:;   random Y[t];   random X[t] ~ bernoulli(1/2)"
    goal = goal_of(f"{premises}; E[X[t] * Y[s]] = E[Y[s]] / 2 for s, t in S")
    world, s, t = seeking(goal.context, 10**4), variable(S, 1), variable(S, 2)
    claim = opened(opened(world.translation.goal(goal.statement).args[1], s).args[1], t)
    assert not world.scope.assuming(lt(s, t)).lawful().holds(claim)


@pytest.mark.parametrize("text", ["sup(s for s in [0, inf)) < inf", "inf(s for s in (-inf, 0]) > -inf"])
def test_a_supremum_may_be_infinite(text):
    rejects(text, Evident, "not evident")


def test_a_filter_counts_a_member_once_whatever_its_condition_comes_to():
    shows("real x", Evident(make("eq", size(make("filter", TWENTY, num(2))), num(20))))
    event = make("eq", X, Y)
    sizes = (size(make("filter", TWENTY, each)) for each in (sub(ONE, event), make("not", event)))
    shows("real x, y", Evident(make("eq", *sizes)))


@pytest.mark.parametrize("op", ["sum", "prod", "argmin", "argmax"])
def test_only_a_finite_set_is_summed_over(op):
    total = make(op, interval(ZERO, ONE), X)
    fails("real x", Evident(make("eq", total, total)), "finite set")


@pytest.mark.parametrize("term", [make("log"), Term("name", (), Symbol("x", True)), TWENTY], ids=str)
def test_an_ill_formed_term_is_no_value(term):
    true = Evident(le(ZERO, ONE))
    fact = Evident(make("prod", REALS, le(ZERO, ONE)))
    fails("real x", Evident(make("eq", term, term)), "ill-formed")
    fails("real x", Use(true.claim, fact, (term,)), "ill-formed")
    fails("real x", Cases(true.claim, term, true, true), "ill-formed")
    fails("real x", Arithmetic(true.claim, (), (Part(ONE, term, (0,)),)), "ill-formed")
    fails("real x", Arithmetic(true.claim, (), (Part(term, ONE, (0,)),)), "ill-formed")


def test_a_bound_variable_needs_its_binder():
    fails("real x", Evident(le(bound(0), bound(0))), "not in scope")


# Have, Suppose, Fix, Cases and Use


def test_what_is_had_quietly_is_recalled_but_changes_no_sign():
    premise, weaker = lt(ONE, X), lt(ZERO, X)

    def supposed(conclusion, quietly):
        return Suppose(make("implies", premise, conclusion), Evident(conclusion), quietly)

    shows("real x", supposed(weaker, quietly=False))
    shows("real x", supposed(premise, quietly=True))
    fails("real x", supposed(weaker, quietly=True), "not evident")
    shows("real x", Suppose(make("implies", premise, weaker), Evident(weaker)))

    def had(quietly):
        inner = Have(weaker, (Evident(premise),), Evident(weaker), *quietly)
        return Suppose(make("implies", premise, weaker), inner, quietly=True)

    shows("real x", had([]))
    fails("real x", had([True]), "not evident")


@pytest.mark.parametrize(
    ("premises", "conclusion", "follows"),
    [
        ([FALSE], lt(X, X), True),
        ([le(X, Y), le(Y, X)], make("eq", X, Y), True),
        ([le(X, Y)], make("eq", X, Y), False),
        ([le(Y, X)], make("eq", X, Y), False),
        ([lt(ZERO, X), lt(ZERO, Y)], lt(ZERO, mul(X, Y)), True),
        ([lt(ZERO, X), le(ZERO, Y)], le(ZERO, mul(X, Y)), True),
        ([lt(ZERO, X), le(ZERO, Y)], lt(ZERO, mul(X, Y)), False),
        ([lt(ZERO, X), le(ZERO, Y)], lt(ZERO, add(X, Y)), True),
        ([lt(ZERO, X)], lt(ZERO, make("pow", X, num(3))), True),
        ([le(ZERO, X), le(X, ONE)], make("in", X, interval(ZERO, ONE)), True),
        ([le(ZERO, X)], make("in", X, interval(ZERO, ONE)), False),
    ],
    ids=str,
)
def test_what_follows_from_quiet_facts(premises, conclusion, follows):
    scope = seeking(goal_of("real x, y; 0 <= 1").context, 10**4).scope
    assert scope.noting(*premises).holds(conclusion) == follows
    assert scope.noting(*premises).lawful().holds(conclusion) == follows
    assert not scope.holds(conclusion)


def test_a_quiet_fact_about_a_variable_says_nothing_of_a_new_one():
    index = variable(S, 1)
    scope = seeking(goal_of("set S; 0 <= 1").context, 10**4).scope.fixing(index).noting(lt(ZERO, index))
    for each in scope, scope.lawful(), scope.assuming(lt(X, Y)):
        assert each.holds(lt(ZERO, index))
        assert not each.holds(make("prod", S, lt(ZERO, bound(0))))


def fixed(serial, domain=TWENTY):
    index = variable(domain, serial)
    return Fix(make("prod", TWENTY, le(ONE, bound(0))), index, Evident(le(ONE, index)))


def test_a_variable_is_fixed_in_its_own_domain_with_a_serial_that_the_kernel_never_takes():
    shows("real x", fixed(1))
    fails("real x", fixed(1, make("range", num(5), num(6))), "not a new member")
    for serial in 0, -1:
        fails("real x", fixed(serial), "not positive")


def test_a_fixed_variable_stays_in_scope_under_the_laws():
    step = fixed(1)
    shows("real x", step._replace(step=Lawful(step.step.claim, step.step)))


def test_each_step_within_is_checked():
    true, false = le(ZERO, ONE), le(ONE, ZERO)
    wrong, index = Evident(false), variable(TWENTY, 1)
    for step in (
        Have(true, (wrong,), Evident(true)),
        Fix(make("prod", TWENTY, false), index, wrong),
        Suppose(make("implies", true, false), wrong),
        Lawful(false, wrong),
        Use(false, wrong),
        Arithmetic(true, (wrong,), (Part(ONE, ONE, (0,)),)),
        Summed(false, wrong),
    ):
        fails("real x", step, "not evident")


@pytest.mark.parametrize("step", [Fix(le(X, Y), variable(S, 1), None), Suppose(le(X, Y), None)], ids=str)
def test_a_rule_applies_only_to_its_own_kind_of_claim(step):
    fails("real x, y", step, "is no rule for")


def test_cases():
    claim = le(X, make("abs", X))
    shows("real x", Cases(claim, le(ZERO, X), Evident(claim), Evident(claim)))
    claim = le(ZERO, X)
    fails("real x", Cases(claim, lt(X, ZERO), Evident(claim), Evident(claim)), "not evident")


def test_a_fact_is_used_at_members_and_with_its_premises():
    both = make("and", le(num(2), bound(0)), le(ONE, bound(0)))
    fact = Evident(make("prod", TWENTY, make("implies", le(num(2), bound(0)), both)))
    three, premise = num(3), Evident(le(num(2), num(3)))
    shows("real x", Use(opened(both, three), fact, (three, premise)))
    shows("real x", Use(le(ONE, three), fact, (three, premise)))
    fails("real x", Use(le(three, ONE), fact, (three, premise)), "not part of")
    fails("real x", Use(le(ONE, three), fact, (three,)), "not part of")
    fails("real x", Use(le(num(2), ONE), fact, (ONE, Evident(le(num(2), ONE)))), "not evident")
    fails("real x", Use(le(ONE, three), fact, (premise,)), "no premise")
    either = Evident(make("or", le(ZERO, ONE), le(ONE, ZERO)))
    fails("real x", Use(le(ONE, ZERO), either, (Evident(le(ZERO, ONE)),)), "no premise")
    some = Evident(make("not", make("eq", size(TWENTY), ZERO)))
    fails("real x", Use(FALSE, some, (ONE,)), "not shown to lie in|has no variable")
    fails(
        "real x", Use(ONE, Evident(make("sum", TWENTY, ONE)), (ONE,)), "not shown to lie in|has no variable"
    )


# Arithmetic. The claim's negation is the last fact.

SQUARE = mul(X, X)


@pytest.mark.parametrize(
    ("facts", "claim", "parts", "follows"),
    [
        ([le(X, Y)], le(X, Y), [(ONE, ONE, 0), (ONE, ONE, 1)], True),
        ([le(X, Y)], lt(X, Y), [(ONE, ONE, 0), (ONE, ONE, 1)], False),
        ([lt(X, Y)], lt(X, Y), [(ONE, ONE, 0), (ONE, ONE, 1)], True),
        ([le(X, Y)], lt(X, add(Y, ONE)), [(ONE, ONE, 0), (ONE, ONE, 1)], True),
        ([le(X, Y)], lt(X, Y), [(ONE, ONE, 0, 1, 1), (ONE, sub(Y, X), 1)], False),
        ([make("eq", X, Y)], le(X, Y), [(ONE, ONE, 0), (ONE, ONE, 1)], True),
        ([make("eq", Y, X)], le(X, Y), [(MINUS_ONE, ONE, 0), (ONE, ONE, 1)], True),
        ([le(Y, X)], le(X, Y), [(MINUS_ONE, ONE, 0), (ONE, ONE, 1)], False),
        ([make("not", make("eq", Y, X))], le(X, Y), [(ONE, ONE, 0), (ONE, ONE, 1)], False),
        ([make("not", make("eq", X, Y))], le(X, Y), [(ONE, ONE, 0), (ONE, ONE, 1)], False),
        ([make("not", lt(Y, X))], le(X, Y), [(ONE, ONE, 0), (ONE, ONE, 1)], True),
        ([make("not", lt(Y, X))], lt(X, Y), [(ONE, ONE, 0), (ONE, ONE, 1)], False),
        ([], le(add(X, X), add(SQUARE, ONE)), [(ONE, sub(X, ONE)), (ONE, ONE, 0)], True),
        ([], lt(add(X, X), add(SQUARE, ONE)), [(ONE, sub(X, ONE)), (ONE, ONE, 0)], False),
        ([le(ZERO, X), le(ZERO, Y)], le(ZERO, mul(X, Y)), [(ONE, ONE, 0, 1), (ONE, ONE, 2)], True),
        ([lt(ZERO, X), le(ZERO, Y)], lt(ZERO, mul(X, Y)), [(ONE, ONE, 0, 1), (ONE, ONE, 2)], False),
        ([le(X, Y)], le(X, Y), [(HALF, ONE, 1), (HALF, ONE, 0)], True),
        # A part that may be zero is not positive, and a fact that is missing is not 1.
        ([], le(X, Y), [(ZERO, ONE, 0)], False),
        ([], le(X, Y), [(ONE, ZERO, 0)], False),
        ([], le(X, Y), [], False),
        ([ONE], lt(ZERO, SQUARE), [(ONE, X, 0), (ONE, ONE, 1)], False),
        ([le(X, Y)], le(X, Y), [(ONE, ONE, 0), (ONE, ONE, -1)], False),
        ([le(X, Y)], le(X, Y), [(ONE, ONE, 0), (ONE, ONE, 1, 2)], False),
    ],
    ids=str,
)
def test_arithmetic(facts, claim, parts, follows):
    parts = tuple(Part(weight, root, tuple(chosen)) for weight, root, *chosen in parts)
    step = Arithmetic(claim, tuple(map(Evident, facts)), parts)
    step = Suppose(make("implies", make("and", *facts), claim), step, quietly=True)
    if follows:
        shows("real x, y", step)
    else:
        fails("real x, y", step, "do not add up")


# Summed and Induction


def test_terms_are_summed_under_their_conditions():
    index, event = bound(0), le(X, bound(0))
    for relation in le(ONE, index), make("eq", add(index, index), mul(num(2), index)):
        sides = (make("sum", TWENTY, mul(make("and", event), side)) for side in relation.args)
        fact = Evident(make("prod", TWENTY, make("implies", event, relation)))
        shows("real x", Summed(make(relation.op, *sides), fact))


@pytest.mark.parametrize(
    "fact", [make("prod", TWENTY, lt(ZERO, bound(0))), make("sum", TWENTY, le(ONE, bound(0)))], ids=str
)
def test_only_a_weak_relation_that_holds_for_all_is_summed(fact):
    with pytest.raises(Rejected, match="cannot be summed"):
        summed(fact)


def test_induction():
    def holds_at(k):
        return lt(ZERO, Term("name", (k,), Symbol("x")))

    formula, index = make("prod", make("range", num(2), N), holds_at(bound(0))), bound(0)
    earlier = make("range", num(2), sub(N, ONE))
    parts = (
        holds_at(num(2)),
        make("prod", earlier, make("implies", holds_at(index), holds_at(add(index, ONE)))),
    )

    def supposing(*premises):
        step = Induction(formula, *map(Evident, parts))
        return Suppose(make("implies", make("and", *premises), formula), step, quietly=True)

    shows("integer n", supposing(*parts))
    fails("real n", supposing(*parts), "may not be whole")
    for part in parts:
        fails("integer n", supposing(part), "not evident")
    fails("set S", Induction(make("prod", S, FALSE), None, None), "not about all members of a range")


# Cited and Imported


class Known:
    name, goal = "earlier", goal_of("random X; E[X]^2 <= E[X^2]")


def citing(*bindings, given=None):
    formula = instance(seeking(goal_of("0 <= 1").context, 10**4), Known.goal, dict(bindings), given)
    return Cited(formula, 0, bindings, given)


def test_a_known_theorem_is_cited_by_its_position():
    assert shows("real x", citing(("X", X)), [Known]).lemmas == ("earlier",)
    for position in -1, 1:
        with pytest.raises(Rejected, match="not at hand"):
            shows("real x", citing(("X", X))._replace(source=position), [Known])


def test_what_stands_for_a_name_is_in_scope():
    """The translation's own variable has this serial, and would capture it."""
    with pytest.raises(Rejected, match="not in scope"):
        shows("real x", citing(("X", variable(OUTCOMES, -1))), [Known])


def test_what_is_given_is_a_variable_at_an_outcome():
    outcome = variable(OUTCOMES, 1)

    def given(*pair):
        step = citing(given=pair)
        claim = make("prod", OUTCOMES, le(ZERO, ONE))
        return shows("real x", Fix(claim, outcome, from_false(le(ZERO, ONE), step)), [Known])

    assert given(bound(0), outcome).lemmas == ("earlier",)
    with pytest.raises(Rejected, match="is no outcome"):
        given(bound(0), X)
    with pytest.raises(Rejected, match="not in scope"):
        given(variable(OUTCOMES, -1), outcome)
    with pytest.raises(Rejected, match="not in scope"):
        shows("real x", Cited(le(ZERO, ONE), "exp-monotone", (), (bound(1), X)))


@cache
def certificate_of(prover, text):
    return prover.prove(goal_of(text))


def imported(text, certificate, statement=None):
    return checked(text, lambda claim: Imported(claim, statement or goal_of(text).statement, certificate))


@pytest.mark.parametrize(
    ("prover", "true", "false", "used"),
    [
        (shannon, "assume H(Y) = 0; H(X, Y) <= H(X)", "assume H(Y) = 0; H(X, Y) < H(X)", (0,)),
        (calculus, "pi <= 4", "pi <= 3", ()),
    ],
)
def test_an_imported_statement_is_checked(prover, true, false, used):
    certificate = certificate_of(prover, true)
    assert imported(true, certificate).assumptions == used
    with pytest.raises(Rejected):
        imported(false, certificate)
    with pytest.raises(Rejected, match="what was imported is"):
        imported(false, certificate, goal_of(true).statement)
    with pytest.raises(Rejected, match="needs a certificate"):
        imported(false, None)


@pytest.mark.parametrize("side", [make("entropy", Term("name", (), Symbol("X")), ONE), make("log")], ids=str)
def test_an_imported_statement_must_be_about_the_context(side):
    certificate = certificate_of(shannon, "H(X) <= H(X)")
    for statement in Statement("=", side, ZERO), Statement("=", ZERO, ZERO, (make("range", ONE, side),)):
        with pytest.raises(Rejected, match="not about this context"):
            imported("H(X) = 0", certificate, statement)


# The whole check


@pytest.mark.parametrize(
    ("text", "used"),
    [
        ("assume y > 0; assume x > 0; x > 0", (1,)),
        ("assume x < 1; assume x > 0; x >= 0", (1,)),
        ("assume y > 0; assume x = 1; exp(x) = e", (1,)),
        ("assume independent(X, Z); assume independent(X, Y); E[X * Y] = E[X] * E[Y]", (1,)),
    ],
)
def test_the_grounds_name_the_assumptions_that_were_used(text, used):
    assert checked(text, lambda claim: Lawful(claim, Evident(claim))).assumptions == used


def test_a_stored_derivation_is_checked_again():
    text = "E[X]^2 <= E[X^2]"
    certificate = storage.decode(storage.encode(certificate_of(derivation, text)))
    assert check(goal_of(text), certificate)
    with pytest.raises(Rejected):
        check(goal_of("E[X]^2 >= E[X^2]"), certificate)


def test_a_derivation_that_is_nested_too_deeply_is_rejected():
    def nested(claim):
        step = Evident(claim)
        for _ in range(sys.getrecursionlimit()):
            step = Lawful(claim, step)
        return step

    rejects("0 <= 1", nested, "nested too deeply")


def test_work_is_limited():
    work = Work(2)
    work.spend(2)
    with pytest.raises(Exhausted):
        work.spend(1)


@pytest.mark.parametrize("text", ["(x + 1)^(10^9) >= 0 * x - 1", "3^(10^9) >= x"])
def test_a_huge_power_is_refused_before_it_is_worked_out(text):
    rejects(text, Evident, "too much work")
