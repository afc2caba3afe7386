"""Each way of writing matrices, calculus and named laws, and what is said of a mistake in one."""

import subprocess
import sys

import pytest

import proofcheck
from proofcheck.checker import check_claim
from proofcheck.notation import parse_claim, to_latex, to_text
from proofcheck.notation.spelling import WORDS
from proofcheck.options import Options
from proofcheck.source import InputError

ARRAYS = "vector x, y in ℝ^d; matrix A in R^(d*d); positive definite matrix V in R^(d×d); real c; "


def claim_of(text):
    return parse_claim(text.replace("; ", "\n"))


@pytest.mark.parametrize(
    "text",
    [
        ARRAYS + "A x + A^2 x = A * (x + A * x)",
        ARRAYS + "A^T = A^⊤ = transpose(A)",
        ARRAYS + "<x, y> = ⟨x, y⟩ = dot(x, y) = x^T y = sum(x[i] * y[i] for i in 1..d)",
        ARRAYS + "||x||^2 = ||x||_2^2 = ‖x‖₂^2 = x^T * x",
        ARRAYS + "||x||_V^2 = x^T V x",
        ARRAYS + "||x||_(V^(-1)) = sqrt(x^T V^(-1) x)",
        ARRAYS + "||x||_inf <= ||x||_1",
        ARRAYS + "||A||_op^2 = lambda_max(A^T A) <= ||A||_F^2",
        ARRAYS + "0 < lambda_min(V)",
        ARRAYS + "V ⪰ 0",
        ARRAYS + "0 <=_psd V <=_psd 2 V",
        ARRAYS + "V / 2 >=_psd 0",
        ARRAYS + "A - A = 0",
        ARRAYS + "diag(x) * ones(d) = identity(d) * x",
        ARRAYS + "(A * x)[i] = sum(A[i,j] * x[j] for j in 1..d) for i in 1..d",
        ARRAYS + "derivative(<x, y>, x[1]) = y[1]",
        "vector x[t] in R^3 for t in 1..T; sum(x[t] for t in 1..T)[1] = sum(x[t][1] for t in 1..T)",
        "random vector X in R^2; Cov[X][1,2] = Cov[X[1], X[2]]",
        "integer T >= 1; vector x in R^T; x^T * x >= 0",
        "let kl(p, q) = p * log(p / q); real p, q in (0, 1); derivative(kl(p, q), p, 2) = 1 / p",
        "smooth function f: R -> R; integral(f''(x) for x in [0, 1]) = f'(1) - f'(0)",
        "integral(exp(-x) for x in [0, inf)) = integral(exp(x) for x in (-inf, 0]) = 1",
        "limit(x * log(x) as x -> 0) = 0",
        "sum(1 / k for k in 1..inf) = inf",
        "real x; sinh(x) / cosh(x) = tanh(x)",
        "real x; erf(x / sqrt(2)) = 2 * Phi(x) - 1",
        "real x; sign(x) * x >= 0",
        "real beta, gamma in (0, inf); random X ~ beta(beta, gamma); E[X] = beta / (beta + gamma)",
        "real Gamma, h, det; Gamma * h * det = det * h * Gamma",
        "set S; real w[a] in [1, 2] for a in S; distribution p[a] proportional to w[a] for a in S; "
        "E[1 / w[a] for a ~ p] <= 1",
        "random X, Y ~ normal(0, 1); h(X, Y) = h(X) + h(Y | X)",
        "random X ~ normal(0, 1); KL(law(2 * X) || normal(0, 4)) = 0",
        "random X, Y ~ normal(0, 1); E[X | X + Y = 2] = 1",
        "KL(uniform([0, 2]) || uniform([0, 1])) = inf",
        "random X ~ binomial(2, 1/2); H(X) = 3 * log(2) / 2",
    ],
)
def test_it_is_read_as_meant_and_reads_back(text):
    claim = claim_of(text)
    assert check_claim(claim, Options()).verdict == "proved"
    assert parse_claim(to_text(claim)) == claim
    assert all(to_latex(step.formula).count("{") == to_latex(step.formula).count("}") for step in claim.steps)


@pytest.mark.parametrize(
    ("text", "place", "message"),
    [
        (
            "matrix A in R^(m×n); A * A = A",
            "A * A",
            "cannot multiply a matrix in R^(m×n) by a matrix in R^(m×n)",
        ),
        ("vector x in R^d; vector y in R^n; x = y", "x = y", "a vector in R^d and a vector in R^n"),
        ("matrix A in R^(m×n); det(A) = 0", "det(A)", "expected a square matrix"),
        ("symmetric matrix A in R^(m×n); A = A", "R^(m×n)", "is square"),
        ("integer T >= 1; matrix A in R^(d×d); A^T = A", "A^T", "write `transpose(A)`"),
        ("matrix A in R^(d×d); ||A|| >= 0", "||A||", "`||A||_F` or `||A||_op`"),
        ("matrix A, B in R^(d×d); A <= B", "A <= B", "`<=_psd`"),
        ("vector x in R^d; derivative(<x, x>, x) = 2 x", "derivative(<x, x>, x)", "write `gradient`"),
        ("random X ~ cauchy(0, 1); E[X] = 0", "cauchy(0, 1)", "none of the laws bernoulli, beta"),
        ("E[x for x ~ laplace(1)] = 0", "laplace(1)", "none of the laws"),
        ("random X ~ normal(0); E[X] = 0", "normal(0)", "takes 2 argument"),
        ("random X ~ normal(0, 1); H(X) >= 0", "H(X)", "its differential entropy is `h`"),
        ("h(poisson(1)) >= 0", "h(poisson(1))", "its entropy is `H`"),
        ("random X ~ normal(0, 1); X^2 >= 0", "X^2 >= 0", "compare means or probabilities"),
        ("integral(x for x in 0..1) = 1", "0..1", "expected an interval"),
        ("prod(1 + 1 / k^2 for k in 1..inf) > 0", "1..inf", "only a `sum`"),
    ],
)
def test_a_mistake_is_explained_at_its_place(text, place, message):
    with pytest.raises(InputError) as raised:
        check_claim(claim_of(text), Options())
    assert (raised.value.span.text, message in raised.value.message) == (place, True), raised.value.message


def test_an_integral_that_cannot_be_bounded_is_skipped_and_says_so():
    [step] = proofcheck.check("integral(sin(x) / x for x in [0, inf]) = pi / 2").steps
    assert step.verdict == "skipped"
    assert "could not be bounded" in step.reason


def test_a_claim_about_finite_models_loads_none_of_this():
    script = (
        "import sys, proofcheck; proofcheck.check('I(X;Y) <= H(X)'); proofcheck.check('E[X]^2 >= E[X^2]');"
        "print([name for name in sys.modules if name.startswith('proofcheck') and 'analysis' in name])"
    )
    assert subprocess.check_output([sys.executable, "-c", script], text=True) == "[]\n"


@pytest.mark.parametrize("word", sorted(WORDS))
def test_a_claim_may_declare_any_new_word(word):
    claim = parse_claim(f"let {word}[i] = 2 * i for i in 1..3\n{word}[1] + {word}(2) = {word}[3]")
    assert check_claim(claim, Options()).verdict == "proved"


@pytest.mark.parametrize(("bound", "verdict"), [(">= n", "proved"), ("", "proved"), ("<= -1", "skipped")])
def test_a_size_is_at_least_one_whatever_its_declared_bounds(bound, verdict):
    assert proofcheck.check(f"integer d {bound}\nmatrix A in R^(d×d)\ntrace(A^T A) >= 0").verdict == verdict


@pytest.mark.parametrize(
    ("text", "limit"),
    [
        ("matrix A in R^(100×100); A * A = A", "1,024 entries"),
        ("vector x in R^1000; trace(x * x^T) = 0", "1,024 entries"),
        ("vector x[t] in R^100 for t in 1..100; x[1] = x[2]", "5,000 free numbers"),
        ("random X ~ normal(0 * ones(30), identity(30)); E[||X||^2] = 1", "more than 8 rows"),
    ],
)
def test_a_model_past_a_limit_is_skipped_and_names_it(text, limit):
    [step] = check_claim(claim_of(text), Options()).steps
    assert (step.verdict, limit in step.reason) == ("skipped", True)


def test_derivatives_that_grow_past_their_limit_are_refused():
    with pytest.raises(InputError, match="5,000 terms"):
        proofcheck.check("real x\n" + "derivative(" * 3 + "exp(sin(exp(x)))" + ", x, 6)" * 3 + " = 0")
