"""Every consumer covers the tables of operators, functions and laws."""

import re
from fractions import Fraction

import mpmath as mp
import numpy as np
import pytest

from proofcheck.checker import check_claim
from proofcheck.core import operators as finite
from proofcheck.core.analysis import laws
from proofcheck.core.analysis.elaborate import elaborate
from proofcheck.core.analysis.functions import FUNCTIONS, PRIMITIVES
from proofcheck.core.analysis.goals import Context, Model
from proofcheck.core.analysis.operators import RULES
from proofcheck.core.analysis.terms import call, num, substitute, variable
from proofcheck.core.analysis.unrolling import Unroller
from proofcheck.kernel.analysis import balls, inspect
from proofcheck.kernel.analysis.packing import unpack
from proofcheck.kernel.analysis.scope import VALUES
from proofcheck.models.analysis import Evaluator
from proofcheck.notation import parse_claim, to_latex, to_text, walk
from proofcheck.notation.spelling import ANALYTIC, LAWS, WORDS
from proofcheck.notation.tree import Call
from proofcheck.options import Options
from proofcheck.provers.analysis import Guide
from proofcheck.provers.analysis.advice import pack
from proofcheck.search.analysis.sampling import unroller_at
from tests.analysis import naive
from tests.analysis.generator import ARRAYS, exact, floats

CONTEXT = Context()
X = Fraction(7, 10)
OF_FINITE_MODELS = {
    "->",
    "argmax",
    "argmin",
    "functions",
    "independent",
    "inf",
    "law",
    "sup",
    "support",
    "tuple",
}
INTERVALS = {"()", "(]", "[)", "[]"}
OF_ARRAYS = [
    *("dot(x, A * y)", "det(A)", "trace(transpose(A) * B)", "rank(P)", "lambda_min(S)", "lambda_max(S)"),
    *("‖x‖", "‖x‖_1", "‖x‖_inf", "‖x‖_V", "‖A‖_op", "‖A‖_F", "trace(diag(x) * V^(-1) + identity(d))"),
    *(
        "dot(ones(d), gradient(dot(x, A * x), x))",
        "trace(hessian(exp(dot(x, y)), x))",
        "derivative(det(A + c * B), c)",
    ),
]
MODEL = {"d": 2, "n": 1, "a": 1, "c": Fraction(1, 2), "x": [[1], [-2]], "y": [[3], [1]], "g": ([[0], [1]],)}
MODEL |= {"A": [[1, 2], [0, 3]], "B": [[0, 1], [4, 1]], "S": [[1, 2], [2, -1]], "V": [[2, 1], [1, 3]]}
MODEL |= {"P": [[1, 2], [2, 4]], "Q": [[0, 1], [1, 0]], "D": [[2, 0], [0, -1]]}


def in_floats(term):
    return Evaluator(Unroller(CONTEXT, lambda _: None), {})(term).item()


def test_each_spelling_has_a_meaning():
    premises = {"subgaussian", "space", "~", "∝", "<=_psd", ">=_psd"}  # these are no expressions
    assert ANALYTIC - premises <= RULES.keys()
    assert {*LAWS, "binomial", "uniform", "bernoulli"} == laws.LAWS.keys()


def test_each_operator_of_finite_models_has_a_meaning_here_or_is_known_to_have_none():
    assert finite._RULES.keys() - RULES.keys() - INTERVALS <= OF_FINITE_MODELS


def test_the_naive_evaluator_has_its_own_meaning_for_each_word():
    own = {*naive.FUNCTIONS, *naive.LAWS, "derivative", "gradient", "hessian", "integral", "h"}
    assert WORDS.keys() - own == {"subgaussian"}


@pytest.mark.parametrize("op", PRIMITIVES)
def test_each_primitive_has_a_normal_form_a_ball_a_float_and_its_slope(op):
    term, x, step = call(op, num(X)), variable(), Fraction(1, 10**5)
    assert op in VALUES
    assert unpack(pack(term), CONTEXT, ()) is term
    assert float(balls.enclosure(term, 64)) == pytest.approx(in_floats(term))
    if slope := PRIMITIVES[op].slope:
        rise = in_floats(call(op, num(X + step))) - in_floats(call(op, num(X - step)))
        assert in_floats(substitute(slope(x), {x: num(X)})) == pytest.approx(rise / (2 * step), abs=1e-6)


@pytest.mark.parametrize("name", sorted(WORDS.keys() & FUNCTIONS.keys()))
def test_each_function_is_what_its_name_says(name):
    assert in_floats(FUNCTIONS[name](num(X))) == pytest.approx(float(naive.FUNCTIONS[name](mp.mpf(0.7))))


@pytest.mark.parametrize("text", OF_ARRAYS)
def test_each_operator_on_arrays_has_one_value_and_prints(text):
    claim = parse_claim(f"{ARRAYS}\n{text} >= 0")
    [goal], formula = elaborate(claim).goals, claim.steps[0].formula
    values = {key: tuple(map(Fraction, entries)) for key, entries in exact(MODEL).items()}
    [point] = inspect(goal, Model(values), Guide(goal, 1).advice)
    arrays = {key: np.array(each, float).reshape(1, min(2, len(each)), -1) for key, each in values.items()}
    batched = Evaluator(unroller_at(goal.context, {("d", ()): 2, ("n", ()): 1}), arrays)(goal.statement.lhs)
    expected = pytest.approx(float(naive.value(formula.args[0], floats(MODEL))))
    assert (float(balls.enclosure(point.lhs.term, 64)), batched.item()) == (expected, expected)
    assert parse_claim(to_text(claim)) == claim
    assert not any(
        re.search(rf"(?<!\\){re.escape(node.operator)}\(", to_latex(formula))
        for node in walk(formula)
        if isinstance(node, Call)
    )


@pytest.mark.parametrize(
    ("law", "mean", "variance"),
    [
        ("normal(a, b)", "a", "b"),
        ("exponential(a)", "1 / a", "1 / a^2"),
        ("gamma(a, b)", "a / b", "a / b^2"),
        ("beta(a, b)", "a / (a + b)", "a * b / ((a + b)^2 * (a + b + 1))"),
        ("uniform([a, a + b])", "a + b / 2", "b^2 / 12"),
        ("poisson(a)", "a", "a"),
        ("geometric(p)", "1 / p", "(1 - p) / p^2"),
        ("binomial(n, p)", "n * p", "n * p * (1 - p)"),
    ],
)
def test_each_law_has_its_moments(law, mean, variance):
    premises = f"integer n >= 1\nreal a, b in (0, inf)\nreal p in (0, 1)\nrandom X ~ {law}\n"
    for step in (f"E[X] = {mean}", f"Var[X] = {variance}"):
        assert check_claim(parse_claim(premises + step), Options()).verdict == "proved"
