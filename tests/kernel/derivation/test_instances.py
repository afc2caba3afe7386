"""What a cited theorem asks of the terms that stand for its names, and what it then says."""

import pytest

from proofcheck.core.terms import ONE, REALS, TRUE, ZERO, abstract, bound, fresh, make, num, subterms
from proofcheck.kernel.derivation.formulas import OUTCOMES, variable
from proofcheck.kernel.derivation.instances import instance
from proofcheck.kernel.grounds import Rejected
from proofcheck.provers.derivation.conditions import seeking
from tests.kernel.derivation.rows import goal_of

HERE = variable(OUTCOMES, 1)


def stand_in(world, declaration, is_random):
    """The body of a `let`, with its indices and the outcome loose."""
    outcome, indices = fresh(), [fresh() for _ in declaration.indices]
    value = world.translation.value(declaration.body, (outcome, *indices))
    return abstract(value, *indices, *[outcome] * is_random)


def cited(host, theorem, **bindings):
    """The host's `let x_` stands for the theorem's x, and its `let Given` is the variable that is given."""
    world, guest = seeking(goal_of(host).context, 10**5), goal_of(theorem)
    lets = world.context.declarations
    for name, declaration in guest.context.declarations.items():
        if f"{name}_" in lets:
            bindings[name] = stand_in(world, lets[f"{name}_"], declaration.member.random)
    given = (stand_in(world, lets["Given"], True), HERE) if "Given" in lets else None
    return world, instance(world, guest, bindings, given)


def applies(host, premises, **bindings):
    """Whether the conditions are evident."""
    world, formula = cited(f"{host}; 0 <= 1", f"{premises}; 1 <= 0", **bindings)
    conditions = formula.args[0] if formula.op == "implies" else TRUE
    return world.scope.holds(conditions) or world.scope.lawful().holds(conditions)


COIN = "random A ~ bernoulli(1/2)"

# A theorem's premises, a host that meets them, and one that does not.
CASES = [
    ("real x >= 0", "real x >= 0", "real x"),
    ("real x >= 0", "real x; let x_ = x^2", "real x >= 0; let x_ = -x"),
    ("real x; assume x > 0", "real x >= 1", "real x"),
    ("real x; assume x > 0", "real x; assume x > 0", "real x; assume x > 0; let x_ = -x"),
    ("real x; assume 1/x = 1/x", "real x > 0", "real x"),
    ("real c; real x >= c", "real c; real x >= c", "real c; real x >= c; let c_ = c + 1"),
    ("real c; let d = c^2; assume d > 0", "real c > 0", "real c; let d = c^2 + 1; assume d > 0"),
    ("integer n >= 0", "integer n >= 1", "real n >= 0"),
    ("integer n >= 0", "integer m; let n_ = m^2", "integer n"),
    (
        "integer n >= 0; assume i > 1 for i in n..3",
        "integer n >= 0; assume n >= 2",
        "integer n >= 0; assume i > 1 for i in n..3; let n_ = 0",
    ),
    ("real c; real x[i] for i in 1..c", "integer c", "real c >= 0"),
    ("real c; real x[i,j] for i in 1..2, j in i..c", "integer c", "real c >= 0"),
    ("real x[i] >= i for i in 1..2", "let x_[i] = i + 1 for i in 1..2", "let x_[i] = 1 for i in 1..2"),
    ("random X in [0, 1]", "random Y in [0, 1]; let X_ = 1 - Y", "random Y >= 0; let X_ = Y"),
    ("distribution P on 1..2", "let P_[i] = i/3 for i in 1..2", "let P_[i] = i/2 for i in 1..2"),
    ("distribution P on 1..2", "let P_[i] = i - 1 for i in 1..2", "let P_[i] = 3*i - 4 for i in 1..2"),
    ("convex function f on [0, 1]", "let f_[x] = 2 * x for x in 0..1", "let f_[x] = -x^2 for x in 0..1"),
    ("concave function f on [0, 1]", "concave function f on [0, 1]", "convex function f on [0, 1]"),
    ("random X, Y; assume independent(X, Y)", "random X, Y; assume independent(X, Y)", "random X, Y"),
    ("random X, Y; assume independent(X, Y)", "random X; let Y_ = 1", "random X; let Y_ = X"),
    (
        "random X, Y, Z; assume independent(X, Y | Z)",
        "random X, Y; let Z_ = X",
        "random X, Y; let Z_ = 1",
    ),
    (COIN, COIN, "random A ~ bernoulli(1/3)"),
    (COIN, "random B ~ bernoulli(1/2); let A_ = B", "random B ~ bernoulli(1/2); let A_ = 2 * B"),
    (f"random X; {COIN}", f"random X; {COIN}", f"random X; {COIN}; let X_ = A"),
    (f"random X; {COIN}", f"random Y, Z; {COIN}; let X_ = 1", f"{COIN}; random X"),
    (f"{COIN}; random X", f"{COIN}; let X_ = A", "random A in {0, 1}; random X"),
    (f"{COIN}; random B ~ bernoulli(1/2)", f"{COIN}; random B ~ bernoulli(1/2)", f"{COIN}; let B_ = A"),
    (
        f"random X[i] for i in 1..2; {COIN}",
        f"random X[i] for i in 1..2; {COIN}",
        f"{COIN}; let X_[i] = A for i in 1..2",
    ),
    (
        f"real c; random Y; random X[i] for i in 1..2; {COIN}",
        f"{COIN}; let Y_ = 1; let X_[i] = i for i in 1..2",
        f"{COIN}; let Y_ = 1; let X_[i] = A for i in 1..2",
    ),
    # Given a variable, each law is another.
    (COIN, f"random Z; {COIN}; let Given = 1", f"{COIN}; let Given = A"),
    (
        "random X; assume E[X] = 0",
        "random X; assume X = 0; let Given = X",
        "random X; assume E[X] = 0; let Given = X",
    ),
]


@pytest.mark.parametrize(("premises", "host", "_"), CASES)
def test_a_host_that_meets_the_premises(premises, host, _):
    assert applies(host, premises)


@pytest.mark.parametrize(("premises", "_", "host"), CASES)
def test_a_host_that_does_not(premises, _, host):
    assert not applies(host, premises)


def test_a_set_must_be_finite_and_not_empty():
    assert applies("real c", "set S", S=make("range", ONE, num(20)))
    assert not applies("real c", "set S", S=make("range", ONE, ZERO))
    assert not applies("real c", "set S[t] for t in {0, 1}", S=make("range", ONE, bound(0)))
    with pytest.raises(Rejected, match="must stand for a finite set"):
        applies("real c", "set S", S=REALS)


@pytest.mark.parametrize(
    ("premises", "term"),
    [("let x = 1", ONE), ("real x", bound(0)), ("random x", bound(1)), ("real x[i] for i in 1..2", bound(1))],
)
def test_nothing_stands_for_a_definition_or_has_indices_to_spare(premises, term):
    with pytest.raises(Rejected, match="cannot stand for"):
        applies("real c", premises, x=term)


def test_nothing_stands_for_a_family_of_draws():
    with pytest.raises(Rejected, match="family of draws"):
        applies("real c", "random A[i] ~ bernoulli(1/2) for i in 1..2")


def test_a_shared_assumption_counts_as_used():
    host = "real x; assume x < 2; assume x > 0; let X_ = 1; let Given = 1; 0 <= 1"
    world, formula = cited(host, "real x; random X; assume x > 0; x >= 0")
    assert world.assumptions_used() == {1}
    assert not any(part.op == "lt" for part in subterms(formula))


def test_a_theorem_says_nothing_where_it_is_undefined():
    world, formula = cited("real x; 0 <= 1", "real x; x / x = 1")
    assert world.scope.holds(formula)
    world, formula = cited("real c; 0 <= 1", "real c; 1 <= 0 for i in 1..c")
    assert formula.op == "implies"


@pytest.mark.parametrize(
    ("theorem", "is_evident"),
    [
        ("X = E[X]", True),
        ("E[X | Y] = X", True),
        ("E[X | Y = 0] = E[X]", True),
        ("E[Y] = Y", False),
        ("E[Y | Y] = E[Y]", False),
    ],
)
def test_a_theorem_given_a_variable_speaks_only_of_the_outcomes_with_one_value_of_it(theorem, is_evident):
    world, formula = cited("random X, Y; let Given = X; 0 <= 1", f"random X, Y; {theorem}")
    assert world.scope.holds(formula) == is_evident


def test_a_tuple_that_stands_for_a_number_is_not_looked_into():
    pair = make("tuple", ZERO, ONE)
    _, formula = cited("real c; 0 <= 1", "real x; min(x, x) = x", x=pair)
    assert formula.args[1].args[0] is make("if", make("le", pair, pair), pair, pair)


def test_a_recursion_is_not_taken_for_its_namesake():
    recursion = "let x[0] = {}; let x[t] = x[t-1] for t in 1..2; convex function f on [0, x[2]]; f(1) = f(1)"
    with pytest.raises(Rejected, match="the recursion x"):
        instance(seeking(goal_of(recursion.format(2)).context, 10**4), goal_of(recursion.format(3)), {})


def test_a_theorem_about_a_recursion_is_not_cited_where_that_may_be_undefined():
    goal = goal_of("real a; let x[0] = 1 / a; let x[t] = x[t-1] for t in 1..2; a * x[2] = 1")
    with pytest.raises(Rejected, match="whether the recursion x is defined"):
        instance(seeking(goal.context, 10**4), goal, {})
