"""How small and how readable counterexamples are."""

from fractions import Fraction

import pytest

from proofcheck.examples import example
from proofcheck.kernel import storage
from proofcheck.kernel.counterexample import refute
from tests.search.helpers import goal_of, search, witness

PAIRWISE = "assume independent(X, Y);; assume independent(Y, Z);; assume independent(X, Z);; "


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("I(X;Y|Z) <= I(X;Y)", "X and Y are independent fair bits, Z = X xor Y"),
        ("assume X -> Y -> Z;; I(X;Y) >= I(Y;Z)", "Y is a fair bit, Z = Y, X = 0"),
        ("H(X) <= 1", "X is uniform on {0, 1, 2}"),
    ],
)
def test_the_classic_witness_is_said_in_words(text, words, seed):
    assert witness(text, seed=seed).words == words


def test_ingleton_fails_on_two_bits_with_their_and_and_their_or():
    found = witness("I(A;B) <= I(A;B|C) + I(A;B|D) + I(C;D)")
    assert [row[-1] for row in found.outcomes] == ["1/4"] * 4
    bits, *functions = found.words.split(", ")
    assert bits == "C and D are independent fair bits"
    assert {function.partition(" = ")[2] for function in functions} == {"C and D", "C or D"}


def test_a_latin_square_is_named_as_a_sum():
    found = witness(f"base 2;; {PAIRWISE}assume H(Z|X,Y) = 0;; H(Z) <= 1")
    assert len(found.outcomes) == 9
    assert found.words.endswith("mod 3")


@pytest.mark.parametrize(
    ("text", "sizes"),
    [
        ("set S;; distribution P on S;; H(P) <= 3", {"|S|": 21}),
        ("integer T >= 1;; sum(1 / t for t in 1..T) <= 5", {"T": 83}),
        (
            "integer n >= 2;; real x[i] for i in 1..n;; "
            "sum(x[i] * x[i+1] for i in 1..n-1) <= 0.87 * sum(x[i]^2 for i in 1..n)",
            {"n": 6},
        ),
    ],
)
def test_sizes_shrink_to_the_least_that_fails(text, sizes):
    assert witness(text).sizes == sizes


@pytest.mark.parametrize(
    ("text", "largest"),
    [
        ("KL(P || R) <= KL(P || Q) + KL(Q || R)", 4),
        ("KL(P || Q) >= 2.1 * TV(P, Q)^2", 6),
        ("KL(P || Q) >= 2.001 * TV(P, Q)^2", 100),
        ("real x in [-1/2, inf);; log(1 + x) >= x - x^2 / 2", 2),
    ],
)
def test_denominators_are_small(text, largest):
    assert max(Fraction(value).denominator for value in witness(text).values.values()) <= largest


@pytest.mark.parametrize(
    ("text", "value"),
    [
        ("real x >= 0;; assume x^2 = 2;; x <= 1.414213562373", "sqrt(2)"),
        ("real x >= 0;; assume x^2 = x + 1;; x <= 1.618", "1/2 + 1/2*sqrt(5)"),
        ("real x;; assume x^3 = 2;; x <= 1", "2^(1/3)"),
        ("real x;; assume exp(x) = 3;; x <= 1", "log(3)"),
        ("real x;; 7 * x + 1 != 4", "3/7"),
    ],
)
def test_equations_are_met_exactly(text, value):
    assert witness(text).values == {"x": value}


def test_moments_are_met_exactly():
    found = witness("random X;; assume E[X] = 0;; assume E[X^2] = 1;; E[X^3] <= 20")
    assert len(found.outcomes) == 2
    law = [tuple(map(Fraction, row)) for row in found.outcomes]
    assert [sum(mass * x**k for x, mass in law) for k in range(3)] == [1, 0, 1]


@pytest.mark.parametrize(
    "text",
    [
        "H(X,Y) <= H(X) + (1 - 1e-30) * H(Y)",
        "random X in [0,1];; E[(X + 10^12)^2] - E[X + 10^12]^2 <= 0.99 * Var[X]",
    ],
)
def test_a_witness_that_floats_cannot_see_is_still_small(text):
    found = witness(text)
    assert len(found.outcomes) <= 4
    assert all(Fraction(row[-1]).denominator <= 6 for row in found.outcomes)


def test_a_relation_between_variables_names_its_outcome():
    found = witness("random X, Y;; Var[X | Y] <= Var[X]")
    assert "Y" in found.at
    assert found.lhs_float > found.rhs_float


def test_the_stored_model_refutes_the_claim_again():
    text = "set S;; distribution P, Q, M on S;; assume M[x] = (P[x] + Q[x]) / 2 for x in S;; H(M) <= H(P)"
    found = witness(text)
    assert {"M[0]", "M[1]"} <= found.values.keys()
    assert refute(goal_of(text), storage.decode(found.model))


def test_the_closest_case_is_an_equality_with_sides_other_than_zero():
    text = "real a, b >= 0;; a + b >= 2 * sqrt(a * b)"
    closest = example(goal_of(text), search(text, effort=0.1).tightest)
    assert closest.lhs == closest.rhs != "0"


def test_without_an_equality_the_closest_case_is_near_the_best_ratio():
    text = "real p in [0, 1];; p * (1 - p) <= 1/3"
    assert example(goal_of(text), search(text, effort=0.1).tightest).values == {"p": "1/2"}


def test_a_model_with_an_undefined_side_is_reported():
    text = "I(X;Y) / H(X) <= 1"
    found = search(text, effort=0.01)
    undefined = example(goal_of(text), found.undefined, undefined=True)
    assert found.admitted and not found.refutation
    assert undefined.lhs_float is None and len({row[0] for row in undefined.outcomes}) == 1
