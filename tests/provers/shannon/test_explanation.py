import re

import pytest

import proofcheck
from proofcheck.kernel.storage import goal_of
from proofcheck.provers import shannon


def proof(claim, *assumptions):
    return proofcheck.check(claim, assumptions).steps[0].proof


def test_data_processing():
    found = proof("I(X;Y) >= I(X;Z)", "X -> Y -> Z", "independent(X, W)")
    assert found.lines == (
        "left - right",
        "  = I(X; Y | Z)   [>= 0]",
        "  - I(X; Z | Y)   [= 0, as X -> Y -> Z]",
    )
    assert (found.used, found.unused) == (("X -> Y -> Z",), ("independent(X, W)",))
    assert r"= I(X; Y \mid Z)" in found.latex


def test_slices_keep_the_names_that_they_were_written_with():
    found = proof("integer n >= 1\nrandom X[i] for i in 1..n\nH(X[1..n]) <= sum(H(X[i]) for i in 1..n)")
    assert found.lines[1:] == (
        "  = sum(I(X[i]; X[1..i - 1]) for i in 1..n)   [>= 0]",
        "as the changes in H(X[1..i - 1]) telescope",
    )


@pytest.mark.parametrize(
    ("claim", "assumptions", "most"),
    [
        ("I(X;W) <= I(Y;Z)", ["X -> Y -> Z -> W"], 4),
        ("2 H(X,Y,Z) <= H(X,Y) + H(Y,Z) + H(X,Z)", [], 2),
        ("H(K) >= H(M)", ["independent(M, C)", "H(M | C, K) = 0"], 4),
        ("I(X;Y | Z=0) <= H(X | Z=0)", [], 1),
        ("I(X; X + Z) <= H(X + Z) - H(Z)", ["independent(X, Z)"], 3),
        ("H(X,Y) <= 2 log(2) + 1/3", ["random X, Y in {0, 1}"], 4),
    ],
)
def test_the_lines_are_few_and_add_up(claim, assumptions, most):
    sides, *lines = proof(claim, *assumptions).lines
    assert len(lines) <= most
    left, right = re.split(" [<>]?= ", claim)
    difference = sides.replace("left", f"({left})").replace("right", f"({right})")
    identity = difference + "".join(line.rpartition("   [")[0] for line in lines)
    assert shannon.prove(goal_of(identity)).sums == ((), ())


def test_a_copy_is_introduced_and_primed():
    first, *lines = proof("2 I(C;D) <= I(A;B) + I(A; C,D) + 3 I(C;D|A) + I(C;D|B)").lines
    name = re.fullmatch(r"let (\w)' be a copy of \1 over \w, \w", first)[1]
    assert any(f"{name}'" in line and "as the copy is drawn afresh" in line for line in lines)
