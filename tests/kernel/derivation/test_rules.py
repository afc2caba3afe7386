"""Derivations that are wrong in one way each, which the kernel must reject, beside right ones."""

import pytest

from proofcheck.core.elaborate import elaborate
from proofcheck.core.goals import Statement
from proofcheck.core.terms import (
    HALF,
    INFINITY,
    MINUS_ONE,
    ONE,
    REALS,
    ZERO,
    Symbol,
    Term,
    bound,
    interval,
    make,
    neg,
    num,
)
from proofcheck.kernel import storage
from proofcheck.kernel.derivation import Derivation, check, library
from proofcheck.kernel.derivation.formulas import FALSE, opened, variable
from proofcheck.kernel.derivation.instances import instance
from proofcheck.kernel.derivation.rules import (
    Arithmetic,
    Cases,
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
from proofcheck.kernel.derivation.world import World
from proofcheck.kernel.grounds import Rejected
from proofcheck.notation import parse_claim
from proofcheck.provers import derivation, shannon

X, Y = (Term("name", (), Symbol(name)) for name in "xy")


def goal_of(text):
    return elaborate(parse_claim(text)).steps[0]


def checked(text, build):
    goal = goal_of(text)
    world = World(goal.context, 10**5)
    return check(goal, Derivation(build(world.translation.goal(goal.statement))))


def rejects(text, build, message):
    with pytest.raises(Rejected, match=message):
        checked(text, build)


def from_false(claim, step):
    return Have(claim, (step,), Evident(claim), quietly=True)


@pytest.mark.parametrize(
    "text",
    [
        "sqrt(x^2) = x",
        "x * y >= 0",
        "real x in [0, 1]\nind(x > 0) = 1",
        "integer n >= -1\nsum(1 for i in 1..n) = n",
        "integer n >= 0\nsum(1 for i in 1..n) > 0",
        "integer n >= 1\nreal x[i] for i in 0..n\nassume x[i] >= 0 for i in 1..n\nx[0] >= 0",
        "set S\nrandom X in S\nPr(X = x) > 0 for x in S",
        "E[E[X | Z] | Y] = E[X | Y]",
        "E[X * Y] = E[X] * E[Y]",
        "KL(P || Q) < inf",
        "0^0 = 0",
        "set S\nreal x[i] for i in S\nind(x[k] > 0) + prod(log(x[i]) for i in S)^2 > 0 for k in S",
        "set S\nreal x[i] >= 0 for i in S\nlet s = sum(x[j] for j in S)\nind(x[k] > 0) * s = s for k in S",
        "set S\nreal x[i] >= 0 for i in S\nsum(ind(x[i] != 0) * sum(x[j] for j in S) for i in S)"
        " = size(S) * sum(x[j] for j in S)",
    ],
)
def test_what_is_false_is_not_evident(text):
    rejects(text, lambda claim: Lawful(claim, Evident(claim)), "not evident")


@pytest.mark.parametrize(
    "text",
    [
        "random A ~ bernoulli(1/2)\nrandom X\nE[A * X] = E[A] * E[X]",
        "random A ~ bernoulli(1/2)\nrandom B ~ bernoulli(A)\nE[A * B] = E[A] * E[B]",
        "integer n >= 1\nrandom X[i] ~ bernoulli(1/2) for i in 1..n\nE[X[i] * X[j]] = 1/4 for i, j in 1..n",
        "assume independent(X, Y)\nassume independent(X, Z)\nE[X * Y * Z] = E[X] * E[Y * Z]",
        "assume independent(X, Y | Z)\nE[X * Y] = E[X] * E[Y]",
    ],
)
def test_laws_give_no_more_independence_than_they_state(text):
    rejects(text, lambda claim: Lawful(claim, Evident(claim)), "not evident")


def test_a_draw_is_independent_of_what_came_before_only_by_its_law():
    text = "random X\nrandom A ~ bernoulli(1/2)\nE[A * X] = E[X] / 2"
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

    rejects("set S\nreal x[i] for i in S\nx[i] = x[j] for i, j in S", twice, "not a new member")


def test_an_instance_must_be_at_a_member():
    def at_zero(claim):
        fact = make("prod", make("range", ONE, num(20)), make("le", ONE, bound(0)))
        return Use(claim, Evident(fact), (ZERO,))

    rejects("1 <= 0", at_zero, "not a member")


@pytest.mark.parametrize(
    ("text", "weight"),
    [("assume x >= 0\nx <= 0", MINUS_ONE), ("assume x >= 0\nx * y >= 0", Y), ("assume x >= 0\nx > 0", ONE)],
)
def test_arithmetic_minds_signs_and_strictness(text, weight):
    def combined(claim):
        parts = Part(weight, ONE, (0,)), Part(ONE, ONE, (1,))
        return Arithmetic(claim, (Evident(make("le", ZERO, X)),), parts)

    assert checked("assume x >= 0\nassume y >= 0\nx * y >= 0", lambda c: Evident(c)).assumptions == (0, 1)
    rejects(text, combined, "do not add up")


@pytest.mark.parametrize(
    "term",
    [
        neg(INFINITY),
        make("range", ONE, INFINITY),
        make("set", X, Y),
        make("set", ONE, ONE),
        make("log", X, Y),
        Term("num", (), "1"),
        Term("interval", (X, Y), "]["),
    ],
)
def test_an_ill_formed_term_is_no_value(term):
    fact = Evident(make("prod", REALS, make("le", bound(0), bound(0))))
    rejects("x >= 0", lambda claim: Use(claim, fact, (term,)), "ill-formed")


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
    rejects("1 <= 0", lambda claim: Summed(claim, Evident(make("le", ZERO, ONE))), "not the sums")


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
    formula = instance(World(goal.context, 10**5), library.lemma("square-monotone").goal, bindings)
    cited = Cited(formula, "square-monotone", tuple(bindings.items()))
    assert checked("x^2 >= 0", lambda claim: Have(claim, (cited,), Evident(claim))).lemmas == (
        "square-monotone",
    )
    bare = cited._replace(claim=formula.args[1])
    rejects("x >= 0", lambda claim: Have(claim, (bare,), Evident(claim)), "not an instance")
    used = Use(formula.args[1], cited, (Evident(formula.args[0]),))
    rejects("x >= 0", lambda claim: Have(claim, (used,), Evident(claim)), "not evident")


@pytest.mark.parametrize("source", ["no-such-lemma", 0, -1])
def test_only_theorems_are_cited(source):
    rejects("x >= 0", lambda claim: Cited(claim, source), "no lemma|not at hand")


def test_an_imported_statement_is_checked_and_must_be_about_the_context():
    true = goal_of("H(X) <= H(X, Y)")
    certificate = shannon.prove(true)
    assert checked("H(X) <= H(X, Y)", lambda claim: Imported(claim, true.statement, certificate)).lemmas == ()
    false = goal_of("H(X) >= H(X, Y)").statement
    with pytest.raises(Rejected):
        checked("H(X) >= H(X, Y)", lambda claim: Imported(claim, false, certificate))
    constant = make("entropy", Term("name", (), Symbol("X")), ONE)
    disguised = Statement("=", constant, ZERO)
    rejects("H(X) = 0", lambda claim: Imported(claim, disguised, certificate), "not about this context")


def test_a_stored_derivation_is_checked_again():
    goal = goal_of("Cov[X, Y]^2 <= Var[X] * Var[Y]")
    certificate = storage.decode(storage.encode(derivation.prove(goal)))
    assert check(goal, certificate).lemmas == ("cauchy-schwarz",)
    with pytest.raises(Rejected):
        check(goal_of("Cov[X, Y]^2 >= Var[X] * Var[Y]"), certificate)
