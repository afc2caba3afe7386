"""Printing undoes the unfolding into core terms."""

import pytest

from proofcheck.core.elaborate import elaborate
from proofcheck.core.printing import latex, show
from proofcheck.core.terms import ONE, add, bind, fresh, make, mul, num
from proofcheck.notation import parse_claim

PREMISES = """
set S
integer n >= 1
real a, b
real w[k] for k in 1..n
distribution P, Q on S
random X, Y, Z
random U[k] for k in 1..n
"""


def statement(text):
    return elaborate(parse_claim(PREMISES + text)).steps[0].statement


@pytest.mark.parametrize(
    "text",
    [
        "I(X; Y, Z) - I(X; Z | Y) <= H(X | Y) + H(U[1..n])",
        "H(X | Y = 1) >= I(X; Y | Z, U[1] > 0)",
        "KL(P || Q) >= 2 * TV(P, Q)^2 - H(P)",
        "KL(law(X | Y = 0) || law(X)) >= hb(a)",
        "Cov[X, Y]^2 <= Var[X] * E[Var[Y | Z]]",
        "Pr(X >= 1, Y != 2 | Z = 0) < ind(a <= b)",
        "sum(w[i] * w[j] for i in 1..n, j in 1..i if j != 2) = size(S)",
        "max(w[i] for i in 1..n) > min(a, b) / sqrt(e + pi)",
        "w[t] - (a - b) <= -abs(a) for t in 1..n",
    ],
)
def test_a_statement_prints_as_it_was_written(text):
    assert show(statement(text)).replace(" ", "") == text.replace(" ", "")


def test_bound_variables_capture_no_declared_name():
    claim = parse_claim("set S\nreal x[s] for s in S\nsum(x[s] for s in S) >= 0")
    assert show(elaborate(claim).steps[0].statement.lhs) == "sum(x[y] for y in S)"


def test_loose_variables_take_the_names_given():
    t = fresh()
    total = bind("sum", make("range", ONE, t), lambda i: mul(num(-3), i, make("pow", add(t, ONE), num(-2))))
    assert show(total, {t: "i"}) == "sum(-3 * j / (i + 1)^2 for j in 1..i)"


def test_latex_states_the_range():
    assert latex(statement("w[t] <= sqrt(a) for t in 1..n")).count(r"\sqrt{a} \quad \text{for } t") == 1
