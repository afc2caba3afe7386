"""One formula in LaTeX gives the tree that the notation gives."""

from pathlib import Path

import pytest

from proofcheck.core.elaborate import elaborate
from proofcheck.notation import parse_claim, parse_claims, read_source, to_latex, to_text
from proofcheck.notes.single import parse_latex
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
        (r"2ⁿ⁺¹ \ge x₁₂²", "2^(n + 1) >= x_12^2"),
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


DECLARED = [
    "set S",
    "integer m, n >= 1",
    "real x, p in [0, 1]",
    "distribution P on S",
    "distribution K[s] on S for s in S",
    "real M[s, r] for s, r in S",
    "real z[i] for i in 1..n",
    "random U, V in S",
    "random X, Y, Z",
    "random N in 1..n",
    "random B[i] for i in 1..n",
    "random O[i, j] for i, j in 1..n",
    "set A[i] = 0..i for i in 1..n",
    "let q[i] = law(U | B[i] = 0) for i in 1..n",
]


@pytest.mark.parametrize(
    "text",
    [
        "e^x = exp(x)",
        "H(X * Y | X * Z) = H(X^n, B[m]^n, (Y, Z) | (U, V))",
        "E[X | Y > 0 and Z < 1, (U, V)] = Pr((X, Y) = (1, x) | Y > 0, Z < 1, x)",
        "K[U][V] + K[U, V] = law(U | X)[V] + bernoulli(p)[1]",
        "sum(sum(B[j] for j in 1..i) for i in 1..n) + m = prod(x for m in 1..n) + m",
        "sum(i * m for i in 1..n, m in i..n) = sum(P[s] for s in S if P[s] > 0, s in S)",
        "H(O[1..m, n], B[m..n]) = KL(law(B[1..m] | X = 0) || law(B[1..m]))",
        "Pr(U in support(P)) = size(support(law(U | X = 0))) + size(m..n) + log(abs(X))",
        "H((KL(law(V | Y) || K[s]) for s in S)) = H(x | Y) + H(P[U]) + H(K[U]) + hb(p)",
        "law(U | V = U) = K[U] = P",
        "size(A[1]) = sum(x for x in A[n - 1]) + Pr(X in A[m])",
        "H(q[1]) = KL(law(Pr(X = 0 | V)) || law(Y)) + I(Y; Y, X in [0, 1))",
        "E[E[X | U] = x] = K[argmax(x^P[s] for s in S)][V]",
        "H(P[U] * frobenius(M) * Y) = q[1][argmax(size(S) for s in S)] + E[X^m = x]",
        "sum(z[i] for i in 1..n) = Var[Z]",
        "H(sum(j for j in 1..N)) = H(sum(B[j] for j in 1..n))",
        "independent((B[i] for i in 1..size(S)))",
    ],
)
def test_what_latex_could_confuse_is_kept_apart(text):
    claim = parse_claim(text, DECLARED)
    assert formulas(parse_latex(to_latex(claim), DECLARED)) == formulas(claim)


def test_assumptions_may_be_in_either_language():
    by_latex, by_notation = (
        parse_latex(r"I(X;Y) \le 0", [line]) for line in (r"X \perp Y", "independent(X, Y)")
    )
    assert by_latex.premises == by_notation.premises


@pytest.mark.parametrize(
    ("latex", "message"),
    [
        (r"\int f = 1", "integral"),
        (r"H(X) \approx 1", "expected ="),
        (r"\alpha", "expected a relation"),
        (r"I(X;Y) = 0 \text{ if independent}", "hypothesis in words"),
        (r"X \to Y", "three or more links"),
        (r"sum(i for i in 1..3) \le 6", "`sum` is not LaTeX"),
        (r"x^2 \le x \quad for x in [0, 1]", "`for` is not LaTeX"),
    ],
)
def test_what_cannot_be_read_is_an_error(latex, message):
    with pytest.raises(InputError, match=message):
        parse_latex(latex)
