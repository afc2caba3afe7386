"""Both number types give each expression the value that the manual's conventions do."""

import math
from itertools import pairwise

import numpy as np
import pytest
from flint import fmpq

from proofcheck.core.elaborate import elaborate
from proofcheck.models.evaluator import Evaluator
from proofcheck.models.exact import EXACT
from proofcheck.models.extended import Between
from proofcheck.models.floats import FLOATS
from proofcheck.models.model import Block, Model
from proofcheck.notation import parse_claim
from proofcheck.source import LimitError

UNDEFINED, LOG2 = math.nan, math.log(2)
SETTING = """
set S = {0, 1, 2}
distribution P[x] = x / 3 for x in S
distribution Q[x] = (2 - x) / 3 for x in S
random X ~ P
random B ~ bernoulli(1/2)
random Y ~ bernoulli(X / 2)
let h[x] = H(Y | X = x) for x in S
let mass = law(X)
let zero = Pr(X = 0)
let total[0] = 0
let total[t] = total[t-1] + t for t in 1..4
"""
both = pytest.mark.parametrize("numbers", [FLOATS, EXACT], ids=["floats", "exact"])


def value(expression, numbers, premises=SETTING, model=None):
    [goal] = elaborate(parse_claim(f"{premises}\n0 = {expression}")).steps
    return Evaluator(goal.context, model or Model(), numbers).array(goal.statement.rhs)[0]


@both
@pytest.mark.parametrize(
    ("expression", "expected"),
    [
        ("E[X]", 5 / 3),
        ("Var[X]", 2 / 9),
        ("Cov[X, Y]", 1 / 9),
        ("E[Var[Y | X]] + Var[E[Y | X]]", 5 / 36),
        ("E[X - E[X] | X = 2]", 1 / 3),
        ("E[E[X | B, Y = 0]]", 1),
        ("H(Y | X)", LOG2 / 3),
        ("E[h[X]]", LOG2 / 3),
        ("E[mass[X]]", 5 / 9),
        ("I(X; B)", 0),
        ("I(B; Y; abs(B - Y) | X = 1)", -LOG2),
        ("H(X - X)", 0),
        ("size(support(X + B))", 3),
        ("size(support(X, Y))", 3),
        ("sum(Pr((X, Y) = z)^2 for z in support(X, Y))", 1 / 2),
        ("TV(P, Q)", 2 / 3),
        ("TV(law(X / 2), bernoulli(1))", 1 / 3),
        ("KL(P || Q)", math.inf),
        ("KL(P || uniform(S))", 2 / 3 * LOG2),
        ("exp(-KL(P || Q))", 0),
        ("E[sum(i for i in 1..X)]", 7 / 3),
        ("E[min(i for i in S if i >= X)]", 5 / 3),
        ("argmin(abs(x - 1/2) for x in S)", 0),
        ("argmax(P[x] + Q[x] for x in S)", 0),
        ("total[4]", 10),
        ("sum(1 for i in 1..0) + prod(2 for i in 1..0)", 1),
        ("binomial(5, 2) + factorial(3) + floor(-1/2) + ceil(sqrt(2))", 17),
        ("(-2)^3 + 0^0", -7),
        ("E[1 / X]", 2 / 3),
        ("E[1 / B | B = 1]", 1),
        ("zero * inf", 0),
        ("zero * log(zero / zero)", 0),
        ("zero * (E[Y | X = 0] - 1)^2", 0),
        ("zero * KL(law(Y | X = 0) || law(Y))", 0),
        ("zero * (1 / zero)", UNDEFINED),
        ("zero * sqrt(-1 - zero)", UNDEFINED),
        ("zero * (inf - inf)", UNDEFINED),
        ("zero * (log(zero) + 1 / zero)", UNDEFINED),
        ("zero * total[5]", UNDEFINED),
        ("log(zero)", UNDEFINED),
        ("E[1 / B]", UNDEFINED),
        ("H(1 / B)", UNDEFINED),
        ("Pr(1 / B > 0)", UNDEFINED),
        ("H(Y | X = 0)", UNDEFINED),
        ("min(i for i in 1..0)", UNDEFINED),
        ("argmin(1 / x for x in S)", UNDEFINED),
        ("sum(1 for i in 1..E[X])", UNDEFINED),
        ("KL(bernoulli(2) || bernoulli(3))", UNDEFINED),
        ("sup(abs(sum((P[x] - Q[x]) * f(x) for x in S)) for f: S -> [0,1])", 2 / 3),
        ("inf(abs(sum((P[x] - Q[x]) * f(x) for x in S)) for f: S -> [0,1])", 0),
        ("sup(2 * x for x in (0, 1))", 2),
        ("sup(x for x in (1, 1))", UNDEFINED),
    ],
)
def test_values(expression, expected, numbers):
    assert float(value(expression, numbers)) == pytest.approx(expected, abs=1e-12, nan_ok=True)


@both
def test_rank_sees_through_square_roots(numbers):
    assert value("rank(M)", numbers, "let M[i,j] = sqrt(i * j) for i, j in 1..3") == 1
    assert value("rank(M)", numbers, "let M[i,j] = sqrt(i + j) for i, j in 1..3") == 3


@both
def test_the_base_scales_information_but_not_ln(numbers):
    found = value("H(B) + hb(1/2) + log(4) + ln(e)", numbers, "base 2\nrandom B ~ bernoulli(1/2)")
    assert float(found) == pytest.approx(5)


def test_an_optimum_that_is_not_certified_is_only_bounded():
    bounds = value("sup(x * (1 - x^2) for x in [0, 1])", EXACT)
    assert isinstance(bounds, Between)
    assert float(bounds.low) < 2 / 27**0.5 < float(bounds.high) < 0.41
    assert value("inf(2 / x + x for x in (0, inf))", FLOATS) == pytest.approx(8**0.5, abs=1e-12)


@both
def test_a_long_chain_never_forms_its_joint_law(numbers):
    names = [f"X{i}" for i in range(60)]
    [goal] = elaborate(parse_claim("I(X0; X59) >= 0", [" -> ".join(names)])).steps
    stay, flip = (fmpq(99, 100), fmpq(1, 100)) if numbers.exact else (0.99, 0.01)
    bit, channel = np.array([[0], [1]]), np.array([[[stay], [flip]], [[flip], [stay]]])
    blocks = [Block({("X0",): bit}, channel.sum(0) / 2)]
    blocks += [Block({(name,): bit}, channel, ((parent,),)) for parent, name in pairwise(names)]
    evaluator = Evaluator(goal.context, Model(blocks=blocks), numbers)
    error = (1 - 0.98**59) / 2
    expected = LOG2 + error * math.log(error) + (1 - error) * math.log(1 - error)
    assert all(evaluator.holds(link).all() for link in goal.context.assumptions)
    assert float(evaluator.array(goal.statement.lhs)[0]) == pytest.approx(expected)


def test_a_long_sum_of_draws_has_a_cheap_mean():
    premises = "random X[i] ~ bernoulli(1/4) for i in 1..200"
    assert value("E[sum(X[i] for i in 1..200)]", EXACT, premises) == 50


@both
@pytest.mark.parametrize(
    ("assumption", "holds"),
    [
        ("independent(A, B)", True),
        ("independent(A, C)", True),
        ("independent(A, B, C)", False),
        ("independent(A, B | C)", False),
        ("independent(A, B | D)", False),
        ("A -> C -> D", True),
        ("A -> D -> C", True),
        ("A -> B -> D", False),
    ],
)
def test_independence(assumption, holds, numbers):
    premises = "random A, B ~ bernoulli(1/2)\nlet C = abs(A - B)\nrandom D ~ bernoulli(C / 2)"
    context = elaborate(parse_claim(f"{premises}\nassume {assumption}\n0 = 0")).context
    assert Evaluator(context, Model(), numbers).holds(context.assumptions[0]).all() == holds


@both
@pytest.mark.parametrize("expression", ["sum(i for i in 1..10^15)", "H(X[1..40])"])
def test_a_job_past_a_limit_is_refused(expression, numbers):
    with pytest.raises(LimitError):
        value(expression, numbers, "random X[i] ~ bernoulli(1/2) for i in 1..40")
