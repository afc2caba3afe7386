import pytest

import proofcheck
from proofcheck.checker import check_claim
from proofcheck.notation import parse_claims
from proofcheck.options import Options
from proofcheck.source import Source

ROUND = """
  set Actions
  random theta
  random L[a] in [0, 1] for a in Actions
  let Astar = argmin(E[L[a] | theta] for a in Actions)
  let q = law(Astar)
  random A ~ q
"""
AVERAGED = "E[L[A]] = sum(q[a] * E[L[a]] for a in Actions)"


def notes(body):
    [claim] = parse_claims(Source("a.claims", f"claim c:{body}\n")).claims
    [step] = check_claim(claim, Options()).steps
    assert step.verdict == "proved"
    return step.notes


@pytest.mark.parametrize(
    ("body", "extra"),
    [
        ("\n  assume X -> Y -> Z\n  I(X; Y,Z) = I(X;Y)  by chain rule", "the assumption X -> Y -> Z"),
        ("\n  I(X; Y,Z) >= I(X;Y)  by chain rule", "that information is never negative"),
        (
            "\n  assume independent(X, Y)\n  E[X * Y] = E[X] * E[Y]  by linearity",
            "the assumption independent(X, Y)",
        ),
        ("\n  exp(E[X]) <= E[exp(X)]  by definition", "the lemma jensen-exp"),
        (f"{ROUND}  {AVERAGED}  by total expectation", "that A is independent of theta and L"),
        (f"{ROUND}  {AVERAGED}  by independence of A and Astar", "that A is independent of theta and L"),
    ],
)
def test_a_reason_that_falls_short(body, extra):
    assert notes(body) == (f"true, but it also uses {extra}",)


def test_another_lemma_than_the_one_named():
    found = notes("\n  Cov[X, Y]^2 <= Var[X] * Var[Y]  by Pinsker")
    assert found == ("true, but the proof that was found uses the lemma cauchy-schwarz instead",)


@pytest.mark.parametrize(
    "body",
    [
        "\n  I(X; Y,Z) = I(X;Y) + I(X;Z|Y)  by chain rule",
        "\n  assume X -> Y -> Z\n  I(X; Y,Z) = I(X;Y)  by chain rule and the Markov property",
        "\n  assume X -> Y -> Z\n  I(X; Y,Z) = I(X;Y)  by the discussion above",
        "\n  exp(E[X]) <= E[exp(X)]  by Jensen's inequality",
        "\n  E[E[X | Y]] = E[X]  by the tower rule",
        "\n  set S\n  random X[i] for i in S\n  assume independent(X[i] for i in S)"
        "\n  E[prod(X[i] for i in S)] = prod(E[X[i]] for i in S)  by independence",
        f"{ROUND}  {AVERAGED}  by independence",
        f"{ROUND}  I(Astar; A) = 0  by independence of A and Astar",
        f"{ROUND}  I(Astar; A, L[A]) = I(Astar; A) + I(Astar; L[A] | A)  by chain rule",
    ],
)
def test_a_reason_that_suffices_or_names_no_rule(body):
    assert notes(body) == ()


def test_a_proof_reads_as_an_argument():
    [step] = proofcheck.check("Pr(X >= 2) <= E[X^2] / 4").steps
    assert step.proof.lines[0] == "At any outcome:"
    assert any(line.startswith("Adding up,") for line in step.proof.lines)
    assert step.proof.latex.startswith(r"\begin{align*}")


def test_a_proof_shows_no_idle_zero():
    premises = ["real m, t > 0", "random X", "X >= 0", "E[X] <= m"]
    [step] = proofcheck.check("Pr(X >= t) <= m / t", assume=premises).steps
    assert "Hence Pr(X >= t) <= E[X] / t" in step.proof.lines
