"""Claims at the edges of the notation: null events, undefined values, random ranges, captured names."""

from contextlib import suppress

import pytest

from proofcheck.core.elaborate import elaborate
from proofcheck.decision import decide
from proofcheck.kernel import calculus, derivation, shannon
from proofcheck.kernel.grounds import Rejected
from proofcheck.notation import parse_claim
from proofcheck.options import Options
from proofcheck.provers import calculus as calculus_prover
from proofcheck.provers import derivation as derivation_prover
from proofcheck.provers import shannon as shannon_prover

EFFORT = 0.3
OPTIONS = Options(effort=EFFORT, explain=False)


def step(text):
    """A semicolon and a space start a new line."""
    return elaborate(parse_claim(text.replace("; ", "\n"))).steps[0]


def accepted(goal, known=(), given=()):
    """The checkers that accept a proof. The search is left out, since refuting first would hide a fault."""
    attempts = (
        (shannon, shannon_prover.prove(goal, deep=True)),
        (derivation, derivation_prover.prove(goal, known, given, EFFORT)),
        (calculus, calculus_prover.prove(goal, EFFORT)),
    )
    found = []
    for checker, certificate in attempts:
        with suppress(Rejected):
            if certificate is not None:
                checker.check(goal, certificate, known)
                found.append(checker.__name__)
    return found


ARMS = "set S; random A in S; random X[a], Y[a] for a in S"
STOPPED = "random N in 1..2; random X[i], Y[i] for i in 1..2"
LAWS = "set S; distribution P, Q on S"
ROWS = "random Z[t] for t in 1..2; random X[t,i] for t, i in 1..2"

FALSE = [
    # An index lies in a random set only on some outcomes.
    f"{ARMS}; assume independent(X[a], Y[a]) for a in S if A = a; I(X[a];Y[a]) = 0 for a in S if A = a",
    f"{STOPPED}; assume X[i] = Y[i] for i in 1..N; H(X[i] | Y[i]) = 0 for i in 1..N",
    f"{STOPPED}; H(X[i] | X[1..N]) = 0 for i in 1..N",
    f"{STOPPED}; E[sum(X[i] for i in 1..N)] = E[sum(E[X[i]] for i in 1..N)]",
    # Empty ranges, one-element sets and ties
    "integer n >= 0; random X, Y; assume independent(X, Y) for i in 1..n; I(X;Y) = 0",
    "integer n >= 0; real c; assume c > 0 for i in 1..n; c > 0",
    "integer n >= 0; random X; H(X for i in 1..n) = H(X)",
    "integer n; sum(1 for i in 1..n) = n",
    "set S; log(size(S)) > 0",
    "real x[i] for i in 1..2; argmin(x[i] for i in {2,1}) = argmin(x[i] for i in {1,2})",
    # Infinities, and what a zero cancels
    f"{LAWS}; KL(P || Q) < KL(P || Q) + 1",
    f"{LAWS}; assume KL(P || Q) + c <= KL(P || Q); c <= 0",
    f"{LAWS}; exp(-KL(P || Q)) > 0",
    "random X, Y; KL(law(Y) || uniform(support(X))) <= log(size(support(X)))",
    "assume x * log(y) = 0; y > 0",
    "random X; assume E[X | X > 0] * Pr(X > 0) >= 0; Pr(X > 0) > 0",
    # Draws that are not fresh
    "random X ~ bernoulli(1/2); random Y; I(X;Y) = 0",
    "random N in 1..2; random X ~ uniform(1..N); I(X;N) = 0",
    "random L[a] ~ bernoulli(1/2) for a in 1..2; let A = argmin(L[a] for a in 1..2); E[L[A]] = 1/2",
    "assume independent(X, Y); I(X;Y | X + Y = 1) = 0",
]

# A theorem, and a false claim that looks like a case of it.
MISCITED = [
    ("real c; let d = c^2; d >= 0", "real c; let d = c^3; d >= 0"),
    ("integer n >= 0; n^2 >= n", "real n in [0, inf); n^2 >= n"),
    ("x / x = 1", "ind(x != 0) = 1"),
    ("random X; random Y ~ bernoulli(1/2); I(X;Y) = 0", "random Y ~ bernoulli(1/2); random X; I(X;Y) = 0"),
    (
        f"{ROWS}; assume independent(X[t,i] for i in 1..2 | Z[t]) for t in 1..2; I(X[1,1];X[1,2] | Z[1]) = 0",
        f"{ROWS}; assume H(X[t,1..2] | Z[t]) = sum(H(X[t,i] | Z[i]) for i in 1..2) for t in 1..2; "
        "I(X[1,1];X[1,2] | Z[1]) = 0",
    ),
]

TRUE = [
    "random X, Z in {0}; random Y in {1}; law(X | Z = 1) = law(Y)",
    "random Y in {2}; bernoulli(2) = law(Y)",
    # Laws outside their sets, and sets that vary
    "random X, Y; TV(uniform(support(X)), law(Y)) <= 1",
    "real p in [0,1]; sum(bernoulli(p)[i] for i in 0..2) <= 1",
    "random N in 1..2; random X[i] in 1..i for i in 1..2; H(law(X[N])) = H(X[N])",
    "set T; set S[t] for t in T; function f: T -> T; size(S[f(t)]) >= 1 for t in T",
    "random X[t] in 0..3 for t in 1..4; let A[0] = ind(X[1] = 0); let B[0] = A[0]; let C[0] = A[0]; "
    "let D[0] = A[0]; for t in 1..4:;   let A[t] = B[t-1];   let B[t] = C[t-1];   let C[t] = D[t-1]; "
    "  let D[t] = X[t]; H(law(A[4])) = H(A[4])",
    # A definition has no value outside its range, whatever it defines and however often it is used.
    "integer n in {1,2}; let h[i] = i for i in 1..n; 0 * log(h[2]) + sum(h[i] for i in 2..2) <= n",
    "real x; let y = x; let h[i] = i for i in 1..2; 0 * log(h[x]) + h[y] <= 2",
    "integer n >= 1; let q[t] = bernoulli(1/(t+1)) for t in 1..n; q[0][1] <= 1/2",
    "integer n >= 1; set S[t] = 1..t for t in 1..n; size(S[n+1]) <= n",
    "random X; let V[t] = support(t * X) for t in 1..2; size(V[0]) = size(support(X))",
    # Optima that are only bounded may be opposite infinities, and are no masses.
    "abs(sup(x for x in [0,inf)) - sup(2*x for x in [0,inf))) < 0",
    "real y in [0,1]; random X ~ bernoulli(sup(u * (y - u) for u in [0,1])); H(X) <= log(2)",
    "sum(1 for i in 1..10^400) = 10^400",
    # An undefined condition is not the value 0, and an empty slice keeps its place.
    "random Y in {0,1}; E[Y | log(Y)] = Y",
    "real x[i] for i in 1..1; (x[1..0], x[1..1]) = (x[1..1], x[1..0])",
    # Optima at open ends, under binders, and outcome by outcome
    f"{LAWS}; assume KL(P || Q) = inf; inf(t * KL(P || Q) for t in (0,1]) >= 1",
    f"{LAWS}; assume KL(P || Q) = inf; sup(exp(-t * KL(P || Q)) for t in (0,1]) = 0",
    "sup(floor(y) for y in [0,1)) = 0",
    "sup(prod(x for i in 1..2) for x in [0,1]) >= 0",
    "random X in [0,2]; sup(s * X - E[s^2] for s in [0,1]) <= X^2 / 4",
    "random Y in [0,1]; sup(E[s] for s in [0,Y]) = Y",
]


@pytest.mark.parametrize("text", FALSE)
def test_no_proof_of_a_false_claim_is_accepted(text):
    assert not accepted(step(text))


@pytest.mark.parametrize(("lemma", "text"), MISCITED)
def test_a_theorem_proves_only_its_own_cases(lemma, text):
    theorem = decide(step(lemma), OPTIONS).theorem
    assert theorem
    assert not accepted(step(text), [theorem])


@pytest.mark.parametrize(("condition", "follows"), [("", False), (" | Z", True)])
def test_a_theorem_given_a_variable_needs_its_draws_made_given_it(condition, follows):
    theorem = decide(step("set S; random X in S; random A ~ law(X); H(A) = H(X)"), OPTIONS).theorem
    goal = step(f"set S; random X in S; random Z; random A ~ law(X{condition}); H(A | Z) = H(X | Z)")
    assert bool(accepted(goal, [theorem], (goal.context.declarations["Z"].member,))) == follows


def test_a_recursion_of_many_rounds_is_evaluated():
    goal = step("let f[0] = 0; let f[1] = 1; for t in 2..200:;   let f[t] = f[t-1] + f[t-2]; f[200] < 10^41")
    assert decide(goal, OPTIONS).refutation


def test_a_recursion_is_evaluated_at_a_round_that_varies_with_the_model():
    recursion = (
        "integer n >= 0; integer m >= 0; real y > 0; let b[0] = y; for i in 1..n:;   let b[i] = 2*b[i-1]"
    )
    assert decide(step(f"{recursion}; b[m] <= y"), OPTIONS).refutation
    assert not decide(step(f"{recursion}; b[m] >= y"), OPTIONS).refutation


@pytest.mark.parametrize("text", TRUE)
def test_a_true_claim_is_not_refuted(text):
    assert not decide(step(text), OPTIONS).refutation
