"""The kernel refuses evidence that a prover or a search would never bring."""

from fractions import Fraction
from itertools import repeat
from unittest.mock import Mock

import pytest

from proofcheck.core.analysis.elaborate import elaborate
from proofcheck.core.analysis.goals import Model
from proofcheck.core.analysis.terms import ONE, ZERO, Term, bind, constant, variable
from proofcheck.kernel.analysis import Analytic, Plan, Theorem, prove, refute
from proofcheck.kernel.analysis.integrals import by_antiderivative, integrated
from proofcheck.kernel.analysis.proofs import LEFT, TERMWISE, Replay, advanced, cancelled, follow
from proofcheck.kernel.analysis.signs import narrowed
from proofcheck.kernel.analysis.sums import summed
from proofcheck.kernel.grounds import Rejected
from proofcheck.notation import parse_claim
from proofcheck.provers.analysis import PROPOSERS, Guide
from proofcheck.provers.analysis.advice import Advice, pack

X, N = variable(), Term("name", (), "n")
A, V = Term("name", (), "A", (2, 2)), Term("name", (), "v", (2, 1))


def goal_of(text):
    return elaborate(parse_claim(text.replace("; ", "\n"))).goals[0]


def model(**values):
    return Model({(name, ()): tuple(map(Fraction, entries)) for name, entries in values.items()})


def using(name, *terms):
    return {advanced: (name, tuple(map(pack, terms)))}


def follow_with(text, forged):
    """These rules get only the hint that is given, and the others what the prover finds."""
    offered = {
        rule: Mock(return_value=repeat(hint, 1) if rule is advanced else [hint])
        for rule, hint in forged.items()
    }
    return follow(goal_of(text), Plan(), Advice({advanced: lambda *_: iter([]), **PROPOSERS, **offered}))


SQUARE = "symmetric matrix A in R^(2×2); vector v in R^2; "
AT_ONES = model(A=(1, 0, 0, 1), v=(1, 1))


@pytest.mark.parametrize(
    ("true", "false", "forged"),
    [
        (
            "positive definite matrix A in R^(2×2); vector v in R^2; v^T * A * v <= trace(A) * v^T * v",
            SQUARE + "v^T * A * v <= trace(A) * v^T * v",
            {advanced: ("the trace of a product", (pack(V * V.T), pack(A)))},
        ),
        (
            "integral(cos(x) for x in [0, 1]) = sin(1)",
            "integral(cos(x^2) for x in [0, 1]) = sin(1)",
            {by_antiderivative: pack(Term("sin", (variable("@0"),)))},
        ),
        (
            "real x >= 1; sin(0) + x - 1/2 > 0",
            "real x >= 1; sin(0) + x - 1 > 0",
            {narrowed: (("multiples", 1, ((0, 0, False, 0),)),)},
        ),
        (
            "real x; sin(x) + 2 > 0",
            "real x; sin(x) + 1 > 0",
            {narrowed: (("bounded", 0),)},
        ),
    ],
)
def test_a_hint_that_proves_a_true_claim_does_not_prove_its_false_twin(true, false, forged):
    follow_with(true, forged)
    with pytest.raises(Rejected):
        follow_with(false, forged)


@pytest.mark.parametrize(
    ("text", "forged"),
    [
        (SQUARE + "v^T * A * v >= 0", using("a square is not negative", A, V)),
        (
            "integer n >= 1; sum(sin(k) for k in 1..n) >= 0",
            using(TERMWISE, bind("sum", X, Term("sin", (X,)), ONE, N)),
        ),
        (SQUARE + "A * v = v", {cancelled: ((LEFT, pack(ZERO * constant("identity", (2, 2)))),)}),
        ("integral(1 for x in [0, 1]) = 1", {integrated: ("cut", pack(ONE + ONE))}),
        ("sum(2^k for k in 0..inf) = -1", {summed: ("table", 0, pack(ZERO))}),
        ("sum(1/k for k in 1..inf) = 1", {summed: ("ball",)}),
        ("sum(1/k^2 for k in 1..inf) = inf", {summed: ("divergent",)}),
    ],
)
def test_a_hint_whose_condition_fails_is_refused(text, forged):
    with pytest.raises(Rejected):
        follow_with(text, forged)


def test_the_kernel_finds_no_hint_by_itself():
    goal = goal_of("real x >= 1; integral(cos(t) for t in [0, x]) <= x")
    guide = Guide(goal, 1)
    assert guide.succeeds()
    certificate = guide.certificate(witness := model(x=[1]))
    assert prove(goal, certificate, witness).goal is goal
    for hints in (), tuple((number, "nonsense") for number, _ in certificate.hints):
        with pytest.raises(Rejected):
            prove(goal, certificate._replace(hints=hints), witness)


@pytest.mark.parametrize(
    ("text", "certificate", "witness"),
    [
        ("real x; sin(x) >= 0", Analytic(hints=((1, ("no such lemma", ())),)), model(x=[1])),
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
    guide = Guide(goal, 1)
    assert guide.succeeds()
    assert prove(goal, guide.certificate(AT_ONES), AT_ONES).goal is goal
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
    assert refute(goal, model(A=good), Replay(Analytic()).advice)
    with pytest.raises(Rejected):
        refute(goal, model(A=bad), Replay(Analytic()).advice)


def test_a_counterexample_holds_no_float():
    with pytest.raises(Rejected):
        refute(goal_of("real x; sin(x) = 0"), Model({("x", ()): (0.5,)}), Replay(Analytic()).advice)
