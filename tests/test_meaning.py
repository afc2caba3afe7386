"""Claims whose verdict once hung on something that their author never said."""

from concurrent.futures import ThreadPoolExecutor
from threading import Event

import pytest
from click import unstyle
from flint import ctx

from proofcheck.checker import check_claim
from proofcheck.core.elaborate import elaborate
from proofcheck.kernel import storage
from proofcheck.kernel.counterexample import refute
from proofcheck.models.reals import working_precision
from proofcheck.notation import parse_claim, parse_claims
from proofcheck.options import Options
from proofcheck.report.text import render
from proofcheck.results import Report
from proofcheck.search import Search
from proofcheck.search.meter import DEFAULT_WORK
from proofcheck.search.spaces.shapes import Shape
from proofcheck.source import InputError, Source

QUICK = Options(effort=0.2)
LAWS = "set S; distribution P, Q on S; "
CHAIN = "set S; integer T >= 1; distribution W[x] on S for x in S; random X[1] in S; for t in 1..T:; "


def claim_of(text):
    return parse_claim(text.replace("; ", "\n"))


def step_of(text):
    """The result, whose evidence must stand under the premises as they are reported."""
    [step] = check_claim(claim_of(text), QUICK).steps
    reported = "\n".join([*step.premises, step.reading])
    if step.proof:
        storage.restore(step.proof.certificate, reported)
    if step.counterexample:
        assert refute(storage.goal_of(reported), storage.decode(step.counterexample.model))
    return step


def report_of(text):
    claims = parse_claims(Source("a.claims", text)).claims
    return unstyle(render(Report(tuple(check_claim(claim, QUICK) for claim in claims))))


@pytest.mark.parametrize(
    "text",
    [
        "random X ~ bernoulli(1/2); H(X|Y) = H(X)",
        "assume H(Y) > 0; let h = H(Y); random X ~ bernoulli(1/2); H(X,Y) = H(X) + h",
        "for t in 1..2:;   random X[t] ~ bernoulli(1/2);   assume H(Y|X[t]) <= 1; I(X[1];Y) = 0",
        "random A ~ bernoulli(1/2); random B ~ bernoulli(Pr(Y = 1)); I(A;Y) = 0",
        "integer n >= 1; real R; assume H(M) = n * R; H(M) = 0",
        "integer n >= 1; real R; let bits = n * R; assume bits - H(M) = 0; H(M) = 0",
        "real R; assume H(M) = R^2; R >= 0",
        "real R in [0, 1]; assume exp(R) = 1 + H(M); R = 0",
        "integer n >= 1; real R; set S; assume size(S) = 2^(n * R); R <= 1",
        "real h; random X[i] for i in 1..2; assume H(X[i]) = h for i in 1..2; H(X[1..2]) = 2 * h",
        "real R[i] for i in 1..2; random M[1..2]; assume H(M[i]) = 2 * R[i] for i in 1..2; R[1] = R[2]",
        "real R; assume H(X) = R * H(Y); H(Y) + ind(R = 0) > 0",
        "real x[i] for i in 1..3; (x[1..1], x[2..3]) != (x[1..2], x[3..3])",
        "real x[i] for i in 1..3; (x[1..1], x[2..3]) = (x[2..3], x[1..1])",
        CHAIN + "  random X[t+1] ~ W[X[t]]; H(X[t+1]) <= H(X[t]) for t in 1..T",
        "assume P != Q; TV(P, R) > 0",
        "real a[i], b[i] for i in 1..2; assume a != b; a[1] != b[1]",
        "let f(x, y) = x * y; let g(x) = f(x, x); g(y) = y",
        "real x; let f(x) = x^2; f(y) = f(x)",
    ],
)
def test_refuted(text):
    assert step_of(text).verdict == "refuted"


@pytest.mark.parametrize(
    "text",
    [
        "random Y; random X ~ bernoulli(1/2); H(X|Y) = H(X)",
        "random B ~ bernoulli(Pr(Y = 1)); I(B;Y) = 0",
        "sqrt(x)^2 = x",
        "real x; H(Y | X = x) >= 0",
        "assume X -> Y -> Z; real a; sqrt(I(X;Z|Y)) + a/a = 1",
        LAWS + "real t in [0,1]; distribution M[x] = t*P[x] + (1-t)*Q[x] for x in S; KL(P || M) >= 0",
        LAWS + "real t; distribution M[x] = t*P[x] + t*Q[x] for x in S; assume t = 1/2; 2 * t = 1",
        CHAIN + "  random X[t+1] ~ W[X[t]]; I(X[1];X[t+1]) <= I(X[1];X[t]) for t in 1..T",
        "assume P != Q; TV(P, Q) > 0",
        "let f(x) = x^2; f(a + b) <= 2 f(a) + 2 f(b)",
        "let f(x) = x^2; f(E[X]) <= E[f(X)]",
        "let f(x) = exp(x) - 1 - x; f(x) >= 0",
        "let f(p) = p * (1 - p) for p in [0, 1]; f(q) >= 0",
        "assume x!=0; Pr(X!=Y) >= 0",
        "real x, T; x^T = x^T",
        "d/(d*x) = 1/x",
    ],
)
def test_proved(text):
    assert step_of(text).verdict == "proved"


@pytest.mark.parametrize(
    "text",
    [
        "real x[i] for i in 1..3; (x[1..1], x[2..3]) = (x[1..2], x[3..3])",
        "random X[i] for i in 1..3; let U = (X[1..1], X[2..3]); Pr(U = (X[1..2], X[3..3])) = 1",
        "assume H(X) = 0; E[X^2] = E[X]^2",
        "gamma^T * gamma = gamma^(T + 1)",
        "integer T >= 1; let w[1] = 0; let w[t+1] = w[t] + 2 for t in 1..T; w[T+1] = 2 * T",
        "integer T >= 1; let V[T] = 0; let V[t] = 1 for t in 1..T-1; sum(V[t] for t in 1..T) = T - 1",
    ],
)
def test_holds(text):
    assert step_of(text).verdict in ("proved", "tested")


@pytest.mark.parametrize(
    ("text", "reason"),
    [
        ("sqrt(Var[X]) = sqrt(E[X]^2 - E[X^2])", "defined only where X is constant"),
        ("E[sqrt(X - E[X])] = 0", "defined only where X is constant"),
        ("sqrt(x - y) + sqrt(y - x) = 0", "defined only where y - x is 0"),
        ("let d = sqrt(-KL(P || Q)); TV(P, Q) <= d", "defined only where -KL(P || Q) is 0"),
        ("x * log(-x^2) = 0", "defined only where x is 0"),
        ("integer k; assume H(M) = k; H(M) = 0", "those in which M is constant"),
        ("assume I(X;Y) = pi * I(X;Z); I(X;Y) = 0", "those in which I(X; Y) is 0"),
        (LAWS + "real t; distribution M[x] = t*P[x] + t*Q[x] for x in S; t = 1/2", "M do not add up to 1"),
        (
            LAWS + "real t > 0; distribution M[x] = t*P[x] for x in S; random X ~ M; t = 1",
            "M do not add up to 1",
        ),
        (LAWS + "distribution M[x] = 2*P[x] - Q[x] for x in S; H(M) >= 0", "M include the negative"),
        ("distribution P[x] = 1/3 for x in {0, 1}; H(P) >= 0", "do not add up to 1, but to 2/3"),
        ("integer n >= 1; assume i + j + k < 0 for i, j, k in 1..n; n = 0", "may contradict each other"),
    ],
)
def test_skipped(text, reason):
    step = step_of(text)
    assert step.verdict == "skipped"
    assert reason in step.reason


@pytest.mark.parametrize(
    ("text", "advice"),
    [
        ("x^T y = y^T x", "a transpose needs a declaration"),
        ("integer T; xᵀy = T", "a transpose needs a declaration"),
        ("x^T * A * x >= 0", "declare `real T`"),
        ("d/dlam exp(2*lam) = 2*exp(2*lam)", "a derivative is written"),
        ("d^2/dx^2 x^3 = 6x", "a derivative is written"),
        ("df/dθ = 1", "a derivative is written"),
        ("d/d x x^2 = 2x", "a derivative is written"),
        ("n!=1", "`a! = b`"),
        ("assume (n+1)!=2; n = 1", "`a != b`"),
        ("mu*-mu >= 0", "`mu* - x`"),
        ("let v(X) = E[X^2] - E[X]^2; random Y; v(Y) = Var[Y]", "averages a constant"),
        ("let f(n) = n * f(n - 1); f(2) = 2", "f is not declared above"),
        (CHAIN + "  random X[t+1] ~ W[X[t+1]]; 0 = 0", "before it has a value"),
        (CHAIN + "  random X[t+1] in S;   random X[t] in S; 0 = 0", "already declared"),
        ("set S; real w[x+1] for x in S; 0 = 0", "expected a number"),
    ],
)
def test_errors_say_what_to_write(text, advice):
    with pytest.raises(InputError) as raised:
        elaborate(claim_of(text))
    assert advice in raised.value.message


@pytest.mark.parametrize("text", ["H(P)!=H(Q)", "2*H(X)!=1", "E[X]!=1", "x + log(y)!=1", "0.5!=x"])
def test_what_cannot_have_a_factorial_differs(text):
    assert claim_of(text).steps[0].formula.operator == "!="


def test_a_step_is_no_surer_than_its_masses():
    text = (
        "real x; distribution P[i] = ind(i = 0) * (floor(x) + floor(x + 1/2) - floor(2x) + 1) for i in {0, 1}"
    )
    step = step_of(f"{text}; x = x")
    assert step.verdict == "tested"
    assert "it is not proved that the masses of P add up to 1" in step.notes


def test_models_with_undefined_masses_are_shown():
    step = step_of(
        "set S; real w[x] >= 0 for x in S; distribution M[x] = w[x] / sum(w[y] for y in S) for x in S; 1 = 1"
    )
    assert step.verdict == "proved"
    assert step.notes == (
        "models are left out in which the masses of M are undefined, as when |S| = 1, w[0] = 0",
    )


def test_a_shifted_index_is_shown_as_written():
    step = step_of("integer T >= 1; real w[t+1] for t in 1..T; w[2] = 0")
    assert list(step.counterexample.values) == ["w[2]"]


def test_sizes_that_break_an_assumption_cost_their_work():
    [goal] = elaborate(claim_of("integer n >= 1; assume i + j < 0 for i, j in 1..n; n = 0")).steps
    trials = Search(goal, QUICK).trials
    assert trials.space(Shape((50,), "grid", 2)) is None
    assert trials.meter.work > DEFAULT_WORK / 100


def test_the_default_report_shows_a_model_that_is_left_out():
    assert "except where a side is undefined, as when x = 0" in report_of("claim ratio:\n  x / x = 1")


def test_a_mistyped_citation_gets_a_suggestion():
    text = "claim gibbs-1:\n  KL(P || Q) >= 0\nclaim twice:\n  2 KL(P || Q) >= 0  by {}"
    assert "did you mean `gibbs-1`?" in report_of(text.format("gibs-1"))
    assert "did you mean" not in report_of(text.format("gibbs-1 and algebra"))


def test_threads_leave_the_precision_as_it_was():
    before, entered, overtaken, left = ctx.prec, Event(), Event(), Event()

    def second():
        entered.wait()
        with working_precision(200):
            overtaken.set()
            left.wait()

    with ThreadPoolExecutor() as pool:
        pool.submit(second)
        with working_precision(100):
            entered.set()
            overtaken.wait(0.05)
        left.set()
    assert ctx.prec == before
