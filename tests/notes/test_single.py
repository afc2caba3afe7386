"""One formula in LaTeX gives the tree that the notation gives."""

from pathlib import Path

import pytest

from proofcheck.core.elaborate import elaborate
from proofcheck.notation import parse_claim, parse_claims, read_source, to_latex, to_text
from proofcheck.notes import parse_latex
from proofcheck.source import InputError

CASES = sorted((Path(__file__).parents[1] / "cases/claims").glob("*.claims"))
CLAIMS = [claim for path in CASES for claim in parse_claims(read_source(path)).claims]


def formulas(claim):
    return [step.formula for step in claim.steps]


@pytest.mark.parametrize(
    ("latex", "notation"),
    [
        (r"I(X;Y \mid Z) \geq 0", "I(X;Y|Z) >= 0"),
        (r"\mathbb{I}[X:YZ] \le \mathrm{H}\left(X\right)", "I(X; Y,Z) <= H(X)"),
        (r"D_{\mathrm{KL}}(P \,\|\, Q) \ge 2 \operatorname{TV}(P, Q)^2", "KL(P || Q) >= 2 TV(P, Q)^2"),
        (r"\E[X^2] - \E[X]^2 = \mathrm{Var}(X) \ge 0", "E[X^2] - E[X]^2 = Var[X] >= 0"),
        (r"\frac{a+b}{2} \ge \sqrt{ab}", "(a + b)/2 >= sqrt(a * b)"),
        (r"H(X^n) \le \sum_{i=1}^n H(X_i)", "H(X[1..n]) <= sum(H(X[i]) for i in 1..n)"),
        (r"X \perp (Y, W) \mid Z", "independent(X, (Y, W) | Z)"),
        (r"X \to Y \to Z", "X -> Y -> Z"),
        (r"H(A^*, \theta') \ge 0.5", "H(A*, θ') >= 0.5"),
    ],
)
def test_latex_and_the_notation_give_one_tree(latex, notation):
    assert formulas(parse_latex(latex)) == formulas(parse_claim(notation))


@pytest.mark.parametrize("claim", CLAIMS, ids=lambda claim: claim.name)
def test_a_printed_claim_reads_back(claim):
    premises = [to_text(premise) for premise in elaborate(claim).premises]
    assert formulas(parse_latex(to_latex(claim), premises)) == formulas(claim)


def test_assumptions_may_be_in_either_language():
    by_latex, by_notation = (
        parse_latex(r"I(X;Y) \le 0", [line]) for line in (r"X \perp Y", "independent(X, Y)")
    )
    assert by_latex.premises == by_notation.premises


@pytest.mark.parametrize(
    ("latex", "message"),
    [(r"\int f = 1", "integral"), (r"H(X) \approx 1", "expected ="), (r"\alpha", "expected a relation")],
)
def test_what_cannot_be_read_is_an_error(latex, message):
    with pytest.raises(InputError, match=message):
        parse_latex(latex)
