"""The oracle gives the values that the notation's conventions prescribe, and the attacks can fail."""

from fractions import Fraction
from unittest.mock import patch

import pytest

from proofcheck.core import quantities
from proofcheck.kernel import counterexample, derivation
from proofcheck.kernel.grounds import Grounds
from proofcheck.notation import parse_claim, parse_expression
from tests.soundness.arithmetic import ERROR, INF, VOID
from tests.soundness.attacks import THOROUGH, Attack
from tests.soundness.worlds import Given, NotAModel, World

XOR = [({("X",): x, ("Y",): y, ("Z",): x ^ y}, Fraction(1, 4)) for x in (0, 1) for y in (0, 1)]


def world(*premises):
    return World(parse_claim("0 = 0", ["base 2", *premises]).premises, Given({}, XOR))


@pytest.mark.parametrize(
    ("text", "value"),
    [
        ("I(X; Y; Z)", -1),
        ("H(X, Y | Z = 0)", 1),
        ("E[E[X + Y | Z]^2]", 1),
        ("Var[X + Y]", Fraction(1, 2)),
        ("E[X | Y = 2]", VOID),
        ("Pr(Y = 2) * (E[X | Y = 2] - 1)", 0),
        ("0 * log(0/0)", 0),
        ("0 * (1/0)", ERROR),
        ("KL(law(X) || law(X | X = 0))", INF),
        ("exp(-inf)", 0),
        ("inf - inf", ERROR),
        ("bernoulli(1/2)[2]", ERROR),
        ("uniform(1..2)[0]", ERROR),
        ("sqrt(2)^2", 2),
        ("sqrt(-1)", ERROR),
        ("min(i for i in 1..0)", ERROR),
        ("argmin((i - 5/2)^2 for i in 1..4)", 2),
        ("E[sum(E[X | Z = i] for i in 0..Y)]", Fraction(3, 4)),
    ],
)
def test_conventions(text, value):
    assert world("random X, Y, Z").value(parse_expression(text), {}, XOR[0][0]) == value


@pytest.mark.parametrize(
    "premises",
    [
        ["random X, Y", "random Z ~ bernoulli(1/2)"],
        ["random X, Y, Z", "independent(X, Y, Z)"],
        ["random X, Y, Z", "X -> Y -> Z"],
        ["random X, Y, Z in (0, 1]"],
    ],
)
def test_xor_is_no_model_of(premises):
    assert world("random X, Z", "random Y ~ bernoulli(abs(X - Z))", "independent(X, Z)")
    with pytest.raises(NotAModel):
        world(*premises)


def failed_checks(text):
    return {fault.partition(":")[0] for fault in Attack(text, THOROUGH).run().faults}


def test_a_wrong_quantity_is_caught():
    with patch.dict(quantities.FUNCTIONS, sqrt=quantities.square):
        assert {"same sides", "counterexample holds"} <= failed_checks("real x > 1\nsqrt(x) <= x")


def test_a_kernel_that_ignores_assumptions_is_caught():
    with patch.object(counterexample.Semantics, "holds", return_value=True):
        assert "same assumptions" in failed_checks("real x\nassume x > 2\nx^2 > 4")


def test_a_kernel_that_accepts_any_proof_is_caught():
    with (
        patch("proofcheck.provers.derivation.prove", return_value=derivation.Derivation(None)),
        patch("proofcheck.provers.derivation.explain"),
        patch.object(derivation, "check", return_value=Grounds()),
    ):
        assert "refuted is not proved" in failed_checks("real x\nx^2 > 0")
