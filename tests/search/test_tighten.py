import json
from fractions import Fraction

import pytest
from click.testing import CliRunner

from proofcheck.cli import main
from proofcheck.notation import parse_claim
from proofcheck.options import Options
from proofcheck.search.constants import Constant
from proofcheck.search.tightening import tighten

ONE_ROUND = """
set Actions, Params
random theta in Params
random L[a] in [0,1] for a in Actions
let Astar = argmin(E[L[a] | theta] for a in Actions)
let q = law(Astar)
random A ~ q
let M[a,b] = sqrt(q[a] * q[b]) * (E[L[a] | Astar = b] - E[L[a]]) for a, b in Actions
"""


def tightened(text, effort=0.2):
    return tighten(parse_claim(text), None, Options(effort=effort))


def run(*arguments):
    return CliRunner().invoke(main, ["tighten", *arguments])


@pytest.mark.parametrize(
    ("text", "reading"),
    [
        ("KL(P || Q) >= TV(P, Q)^2", "KL(P || Q) >= c * TV(P, Q)^2"),
        ("2 * TV(P, Q)^2 <= KL(P || Q)", "c * TV(P, Q)^2 <= KL(P || Q)"),
        ("x * y <= (x^2 + y^2) / 2", "x * y <= c * (x^2 + y^2)"),
        ("H(X) <= 1.6", "H(X) <= c"),
        ("TV(P, Q) <= sqrt(c * KL(P || Q))", "TV(P, Q) <= sqrt(c * KL(P || Q))"),
        ("assume c > 0\nc * x <= 3 * x^2", "c * x <= c' * x^2"),
    ],
)
def test_which_constant_is_meant(text, reading):
    assert Constant(parse_claim(text), None).reading == reading


@pytest.mark.parametrize(
    ("text", "effort", "estimate", "fails_at"),
    [
        ("KL(P || Q) >= TV(P, Q)^2", 0.2, "2", "2.001"),
        ("TV(P, Q) <= sqrt(c * KL(P || Q))", 0.2, "1/2", "0.4999"),
        ("real p in [0,1]\np * (1 - p) <= c", 0.05, "1/4", "0.2499"),
        ("set S\ndistribution P on S\nH(P) <= c", 0.05, "log(K)", "1.609"),
        (ONE_ROUND + "I(Astar; A, L[A]) >= frobenius(M)^2", 0.4, "2", "2.001"),
        (ONE_ROUND + "E[L[A] - L[Astar]]^2 <= c * I(Astar; A, L[A])", 1, "(K - 1)/2", None),
    ],
    ids=["pinsker", "under a root", "additive", "entropy", "information gain", "information ratio"],
)
def test_known_best_constants(text, effort, estimate, fails_at):
    result = tightened(text, effort)
    assert result.estimate == estimate
    assert result.fails_at == (fails_at or result.fails_at)
    assert Fraction(result.witness.values["c"]) == Fraction(result.fails_at)


def test_no_constant_may_work():
    result = run("-c", "KL(P || Q) <= c * KL(Q || P)", "--budget", "1")
    assert "no value of c works" in result.output and "refuted at c = 1000000" in result.output


def test_a_constant_that_grows_towards_an_edge_gets_no_estimate():
    result = tightened("real p in [0,1]\nhb(p) <= 30 * p", 0.1)
    assert result.growing and not result.estimate
    assert float(result.fails_at) > 20


def test_a_claim_in_a_file_as_json(tmp_path):
    path = tmp_path / "a.claims"
    path.write_text("claim one:\n  x <= x\nclaim two:\n  x * y <= k * (x^2 + y^2)\n")
    result = json.loads(
        run(str(path), "two", "--constant", "k", "--budget", "0.5", "--format", "json").output
    )
    assert (result["estimate"], result["least"], result["fails_at"]) == ("1/2", True, "0.4999")


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["-c", "H(X) = H(Y)"], "expected an inequality"),
        (["-c", "H(X) >= 0"], "write the constant as c"),
        (["-c", "x <= 2 * y", "--constant", "k"], "expected k to be a real"),
        (["-c", "x <= "], "expected"),
        (["missing.claims"], "missing.claims"),
        (["a.claims", "-c", "x <= 1"], "either"),
    ],
)
def test_bad_input_is_explained(arguments, message):
    result = run(*arguments)
    assert result.exit_code == 2 and message in result.output
