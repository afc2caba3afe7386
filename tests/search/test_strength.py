"""What the search finds, at the default effort and seed."""

import csv
from pathlib import Path

import pytest

from proofcheck.core.elaborate import elaborate
from proofcheck.notation import parse_claims, read_source
from proofcheck.options import Options
from proofcheck.search import Search
from tests.search.helpers import search

HERE = Path(__file__).parent
CASES = HERE.parent / "cases" / "claims"
with (CASES / "answers.tsv").open(encoding="utf-8") as table:
    TRUTH = {row["name"]: row["truth"] for row in csv.DictReader(table, delimiter="\t")}


def claims_in(folder):
    return [
        claim for path in sorted(folder.glob("*.claims")) for claim in parse_claims(read_source(path)).claims
    ]


def findings(claim, effort=1.0):
    return Search(elaborate(claim).steps[0], Options(effort=effort, explain=False)).finish()


def cases(truth):
    chosen = [claim for claim in claims_in(CASES) if TRUTH[claim.name] == truth]
    return pytest.mark.parametrize("claim", chosen, ids=lambda claim: claim.name)


@cases("false")
def test_each_false_case_is_refuted(claim):
    assert findings(claim).refutation


@cases("true")
def test_each_true_case_has_a_model_at_the_least_effort(claim):
    found = findings(claim, effort=0.01)
    assert found.admitted and found.models and not found.refutation


@cases("vacuous")
def test_contradictory_assumptions_admit_no_model(claim):
    found = findings(claim, effort=0.1)
    assert not found.admitted and "contradict" in found.reason


def test_a_linear_code_with_a_two_symbol_share_is_found():
    qualified = "".join(f"assume H(S | {pair}) = 0;; " for pair in ("A,B", "B,C", "C,D"))
    forbidden = "".join(f"assume I(S; {pair}) = 0;; " for pair in ("A,C", "A,D", "B,D"))
    assert search(f"{qualified}{forbidden}H(B) + H(C) >= 4 H(S)", explain=False).refutation


def test_nearly_all_hard_claims_are_refuted():
    claims = claims_in(HERE / "cases")
    missed = [claim.name for claim in claims if not findings(claim).refutation]
    assert len(claims) == 120
    assert len(missed) <= 8, missed  # about five, which vary with the seed


@pytest.mark.parametrize(
    "text",
    [
        "real a;; real b in (a, inf);; random X in [a, b];; Var[X] <= (b - a)^2 / 4.01",
        "integer n >= 1;; integer k in 1..n;; k * (n - k) <= 10 * n",
        "integer k in {2, 3, 5};; sum(i for i in 1..k) <= 14",
        "set S;; assume size(S) >= 40;; distribution P on S;; H(P) <= 3.68",
        "integer n >= 1;; set S[i] for i in 1..n;; sum(size(S[i]) for i in 1..n) <= 7",
        "random X ~ bernoulli(1/2);; random Y;; random Z ~ bernoulli(1/2);; I(X;Y) <= I(Y;Z) + 1/2",
        "set S, T;; function f: S -> T;; random X in S;; H(f(X)) <= 1",
        "concave function f on [0, 1];; f(1/2) <= 2 * abs(f(0)) + 2 * abs(f(1))",
        "set S;; distribution P on S × S;; sum(P[x,x] for x in S) <= 0.99",
        "real x in [0, 1e400];; x <= 7",
        "real x in [1e400, inf);; 1 / x <= 0",
        "set V = {-1/2, 1/3};; random X in V;; E[X] >= -0.49",
    ],
)
def test_each_kind_of_declaration_is_searched(text):
    assert search(text, explain=False).refutation


EXP3_REWARDING_LOSSES = """
set Arms
integer T >= 1
real eta > 0
real l[t,a] in [0,1] for t in 1..T, a in Arms
let L[0,a] = 0 for a in Arms
for t in 1..T:
  distribution p[t][a] = exp(eta * L[t-1,a]) / sum(exp(eta * L[t-1,b]) for b in Arms) for a in Arms
  random A[t] ~ p[t]
  let L[t,a] = L[t-1,a] + l[t,a] * ind(A[t] = a) / p[t][a] for a in Arms
let regret = E[sum(l[t,A[t]] for t in 1..T)] - min(sum(l[t,a] for t in 1..T) for a in Arms)
regret <= log(size(Arms)) / eta + eta * T * size(Arms) / 2"""


@pytest.mark.parametrize("text", [EXP3_REWARDING_LOSSES, "base 2;; H(X) <= 10"], ids=["rounds", "outcomes"])
def test_a_bound_that_fails_only_at_a_large_size_is_refuted(text):
    assert search(text, explain=False).refutation


def test_a_trend_in_sizes_alone_leaves_nothing_to_climb():
    found = search(
        "integer n;; integer m in 0..n;; sqrt(sum(i for i in 1..m)) <= sqrt(n * max(i for i in 1..n))"
    )
    assert found.admitted and not found.refutation
