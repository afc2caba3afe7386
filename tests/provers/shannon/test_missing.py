import pytest

import proofcheck
from proofcheck.kernel.storage import goal_of
from proofcheck.provers.shannon import missing_assumptions

SEQUENCES = "integer n >= 1\nrandom X[i], Y[i] for i in 1..n\n"


@pytest.mark.parametrize(
    ("claim", "expected"),
    [
        ("I(X;Y) >= I(X;Z)", {"X -> Y -> Z"}),
        ("base 2\nI(X;Y) >= I(X;Z)", {"X -> Y -> Z"}),
        ("I(X;Y|Z) <= I(X;Y)", {"X -> Y -> Z", "Y -> X -> Z"}),
        ("H(X,Y) = H(X) + H(Y)", {"independent(X, Y)"}),
        ("H(X,Y,Z) = H(X) + H(Y) + H(Z)", {"independent(X, Y, Z)"}),
        ("H(Y) <= H(X)", {"H(Y | X) = 0"}),
        ("I(X;Y) = 0", {"independent(X, Y)"}),
        ("I(X;W) <= I(Y;Z)", {"X -> Y -> Z -> W", "X -> Z -> Y -> W"}),
        ("H(X + Y | X) = H(Y)", {"independent(X, Y)"}),
        ("assume H(M | C, K) = 0\nH(K) >= H(M)", {"independent(M, C)", "H(M | K) = 0"}),
        ("H(W) <= I(X;Y)", {"H(W | X) = 0 and H(W | Y) = 0"}),
        (SEQUENCES + "H(X[1..n]) = sum(H(X[i]) for i in 1..n)", {"independent(X[i] for i in 1..n)"}),
        (
            SEQUENCES + "H(X[i] | X[1..i-1]) = H(X[i]) for i in 1..n",
            {"independent(X[i], X[1..i - 1]) for i in 1..n"},
        ),
    ],
)
def test_the_weakest_assumptions(claim, expected):
    assert set(missing_assumptions(goal_of(claim))) == expected
    assert all(proofcheck.check(claim, assumption).verdict == "proved" for assumption in expected)


def test_a_channel_must_be_memoryless():
    claim = SEQUENCES + "I(X[1..n]; Y[1..n]) <= sum(I(X[i]; Y[i]) for i in 1..n)"
    memoryless = "(X[1..i - 1], X[i + 1..n], Y[1..i - 1]) -> X[i] -> Y[i] for i in 1..n"
    assert proofcheck.check(claim).steps[0].true_if[0] == memoryless
    assert proofcheck.check(claim, memoryless).verdict == "proved"


@pytest.mark.parametrize(
    "claim", ["I(X;Y) <= 0.5 H(X)", "H(X) <= 1", "assume I(X;Y) > 0\nH(X|Y) = H(X)", "E[X] <= 0"]
)
def test_none_that_is_trivial_or_contradictory(claim):
    assert missing_assumptions(goal_of(claim)) == ()
