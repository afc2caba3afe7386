"""The kernel refuses evidence that a prover or a search would never bring."""

from fractions import Fraction

import pytest

from proofcheck.core.analysis.elaborate import elaborate
from proofcheck.core.analysis.goals import Model
from proofcheck.core.analysis.terms import ONE, ZERO, Term, bind, constant, variable
from proofcheck.kernel.analysis import Analytic, Plan, Theorem, prove, refute
from proofcheck.kernel.analysis.packing import pack
from proofcheck.kernel.analysis.proofs import LEFT, TERMWISE, Use
from proofcheck.kernel.grounds import Rejected
from proofcheck.notation import parse_claim

X, N = variable(), Term("name", (), "n")
A, V = Term("name", (), "A", (2, 2)), Term("name", (), "v", (2, 1))


def goal_of(text):
    return elaborate(parse_claim(text.replace("; ", "\n"))).goals[0]


def model(**values):
    return Model({(name, ()): tuple(map(Fraction, entries)) for name, entries in values.items()})


def using(name, *terms):
    return Analytic(uses=((Use(name, tuple(map(pack, terms))),),))


def advised(primitive):
    body = bind("integral", X, X**20 / (1 + X**2), ZERO, ZERO)
    return Analytic(advice=((pack(body), pack(bind("integral", X, primitive, ZERO, ZERO))),))


SQUARE = "symmetric matrix A in R^(2×2); vector v in R^2; "
AT_ONES = model(A=(1, 0, 0, 1), v=(1, 1))


@pytest.mark.parametrize(
    ("text", "certificate", "witness"),
    [
        (SQUARE + "v^T * A * v >= 0", using("a square is not negative", A, V), AT_ONES),
        (SQUARE + "A * v = v", using(LEFT, ZERO * constant("identity", (2, 2))), AT_ONES),
        (SQUARE + "A * v = v", using("no such lemma", A), AT_ONES),
        ("integral(x^20 / (1 + x^2) for x in [0, 1]) = 1", advised(X), model()),
        (
            "integer n >= 1; sum(sin(k) for k in 1..n) >= 0",
            using(TERMWISE, bind("sum", X, Term("sin", (X,)), ONE, N)),
            model(n=[1]),
        ),
        ("integer n >= 1; sin(0) + n >= 2", Analytic(plan=Plan((), pack(N), 2, True)), model(n=[2])),
        ("integer n >= 1; sin(0) + n <= 1", Analytic(plan=Plan((), pack(N), 1, False)), model(n=[1])),
        ("real n >= 0; sin(pi * n) = 0", Analytic(plan=Plan((), pack(N), 0, True)), model(n=[1])),
        ("real n >= 0; sin(0) + n > 0", Analytic(plan=Plan((pack(N),))), model(n=[1])),
        ("real n; assume n < 0; assume n > 0; sin(n) = 2", Analytic(), model(n=[1])),
    ],
)
def test_a_false_or_empty_claim_has_no_theorem(text, certificate, witness):
    with pytest.raises(Rejected):
        prove(goal_of(text), certificate, witness)


def test_only_the_kernel_makes_a_theorem():
    goal = goal_of(SQUARE + "v^T * v >= 0")
    assert prove(goal, Analytic(), AT_ONES).goal is goal
    with pytest.raises(TypeError):
        Theorem(goal, Analytic(), AT_ONES, (), object())


@pytest.mark.parametrize(
    ("trait", "good", "bad"),
    [
        ("symmetric", (1, 2, 2, 1), (1, 2, 0, 1)),
        ("diagonal", (1, 0, 0, 2), (1, 1, 1, 1)),
        ("orthogonal", (0, 1, 1, 0), (1, 1, 1, -1)),
        ("invertible", (1, 2, 3, 4), (1, 2, 2, 4)),
        ("positive definite", (2, 1, 1, 2), (1, 1, 1, 1)),
        ("positive semidefinite", (1, 1, 1, 1), (0, 0, 0, -1)),
    ],
)
def test_a_counterexample_must_have_its_traits(trait, good, bad):
    goal = goal_of(f"{trait} matrix A in R^(2×2); A = 0")
    assert refute(goal, model(A=good), lambda _: None)
    with pytest.raises(Rejected):
        refute(goal, model(A=bad), lambda _: None)


def test_a_counterexample_holds_no_float():
    with pytest.raises(Rejected):
        refute(goal_of("real x; sin(x) = 0"), Model({("x", ()): (0.5,)}), lambda _: None)
