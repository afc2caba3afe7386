"""Identities on tables of symbols."""

import pytest

from proofcheck.core.elaborate import elaborate
from proofcheck.notation import parse_claim
from proofcheck.provers.tables import exact_note, exact_sizes

BANDIT = (
    "set Actions, Params; random theta in Params; random L[a] in [0,1] for a in Actions; "
    "let Astar = argmin(E[L[a] | theta] for a in Actions); let q = law(Astar); random A ~ q; "
    "let M[a,b] = sqrt(q[a] * q[b]) * (E[L[a] | Astar = b] - E[L[a]]) for a, b in Actions; "
)
LAWS = "set S; distribution P, Q on S; "
IDENTITIES = [
    BANDIT + "E[L[A] - L[Astar]] = -trace(M)",
    "Var[X] = E[Var[X | Y]] + Var[E[X | Y]]",
    "set S, T; random X in S; random Y in T; "
    "I(X;Y) = sum(Pr(X = x) * KL(law(Y | X = x) || law(Y)) for x in S)",
    LAWS + "TV(P, Q) = 1 - sum(min(P[x], Q[x]) for x in S)",
    LAWS + "sum((sqrt(P[x]) - sqrt(Q[x]))^2 for x in S) = 2 - 2 * sum(sqrt(P[x] * Q[x]) for x in S)",
    "integer n >= 3; real x, y; sum(binomial(n, k) * x^k * y^(n - k) for k in 0..n) = (x + y)^n",
    "real x; assume x >= 1; abs(x - 1) = x - 1",
]
OTHERS = [
    BANDIT + "E[L[A] - L[Astar]] = trace(M)",
    "Var[X] = E[Var[X | Y]]",
    LAWS + "KL(P || Q) = KL(Q || P)",
    "real x; sqrt(x^2) = x",
    "real x, y; max(x, y) = x",
    "real x; log(-x^2) = 0",
    "real x; assume x = 1; x^2 = x",
    "real x; x <= x",
]


def goal_of(text):
    return elaborate(parse_claim(text.replace("; ", "\n"))).steps[0]


@pytest.mark.parametrize("text", IDENTITIES)
def test_identities_are_exact(text):
    assert exact_sizes(goal_of(text))


@pytest.mark.parametrize("text", OTHERS)
def test_other_statements_get_no_note(text):
    assert exact_note(goal_of(text)) is None


def test_the_note_stops_at_the_last_size_that_is_exact():
    note = exact_note(goal_of(LAWS + "TV(P, Q) = max(abs(P[x] - Q[x]) for x in S) + ind(size(S) > 2)"))
    assert note.endswith("at size(S) = 2")


def test_the_work_is_limited():
    assert exact_sizes(goal_of(IDENTITIES[0]), effort=0.01) == []
