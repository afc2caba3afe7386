import csv
from pathlib import Path

import pytest

from proofcheck import checker, decision
from proofcheck.checker import check_claim
from proofcheck.core.elaborate import elaborate
from proofcheck.notation import parse_claim, parse_claims, read_source
from proofcheck.options import Options
from proofcheck.source import Source

CASES = Path(__file__).parent / "cases" / "claims"
QUICK = Options(effort=0.1)


def last_claim(text, options=QUICK):
    parsed = parse_claims(Source("a.claims", text))
    assert not parsed.errors
    return check_claim(parsed.claims[-1], options)


def cases():
    with (CASES / "answers.tsv").open(encoding="utf-8") as table:
        truths = {
            row["name"]: row["truth"] for row in csv.DictReader(table, delimiter="\t", quoting=csv.QUOTE_NONE)
        }
    claims = [
        claim for path in sorted(CASES.glob("*.claims")) for claim in parse_claims(read_source(path)).claims
    ]
    assert {claim.name for claim in claims} == truths.keys()
    return [pytest.param(claim, truths[claim.name], id=claim.name) for claim in claims]


@pytest.mark.parametrize(("claim", "truth"), cases())
def test_each_case_gets_its_verdict_at_default_settings(claim, truth):
    allowed = {"false": ["refuted"], "true": ["proved", "tested"], "vacuous": ["skipped"]}[truth]
    assert check_claim(claim, Options(explain=False)).verdict in allowed


def test_a_broken_proof_of_a_true_theorem_keeps_its_conclusion():
    result = check_claim(parse_claim("I(X;Y) <= I(X;Y|Z) <= H(X)"), QUICK)
    assert [step.verdict for step in result.steps] == ["refuted", "proved"]
    assert (result.verdict, result.conclusion.verdict, result.ok) == ("refuted", "proved", False)


def test_relations_do_not_chain_through_an_undefined_side():
    result = check_claim(parse_claim("real x\n1 = x / x = 1 + ind(x = 0)"), QUICK)
    assert "refuted" not in [step.verdict for step in result.steps]
    assert result.conclusion.verdict == "refuted"


def test_contradictory_assumptions_prove_nothing():
    result = check_claim(parse_claim("H(X) >= 0", ["H(Y) < 0"]), QUICK)
    assert (result.verdict, result.ok) == ("skipped", False)


def test_a_step_that_rests_on_a_tested_claim_is_only_tested_and_says_so():
    hard = "  integer n >= 1\n  sum(1 / k^3 for k in 1..n) <= 1.2020569032"
    [step] = last_claim(f"claim apery:\n{hard}\nclaim again:\n{hard} by apery\n").steps
    assert step.verdict == "tested"
    assert "it rests on apery, which is only tested" in step.notes


def test_a_refuted_claim_lends_nothing():
    text = "claim wrong expect refuted:\n  H(X) <= H(Y)\nclaim again:\n  H(X) <= H(Y) by wrong\n"
    assert last_claim(text).verdict == "refuted"


@pytest.mark.parametrize(
    ("header", "ends", "ok"),
    [
        ("", ("", ""), False),
        (" expect refuted", ("", ""), True),
        ("", (" expect refuted", ""), True),
        ("", ("", " expect refuted"), False),
        (" expect refuted", ("", " expect refuted"), False),
        (" expect proved", ("", ""), False),
    ],
)
def test_an_expectation_must_name_the_very_step(header, ends, ok):
    assert last_claim(f"claim c{header}:\n  H(X) <= H(Y){ends[0]}\n  <= H(Y, Z){ends[1]}\n").ok == ok


def test_the_same_seed_gives_the_same_result():
    text = "claim c:\n  KL(P || Q) <= 2 * KL(Q || P)\n"
    assert last_claim(text, Options(seed=7)) == last_claim(text, Options(seed=7))


def test_the_cross_check_searches_a_proved_step_and_would_expose_a_false_one(monkeypatch):
    options = Options(cross_check=True)
    assert check_claim(parse_claim("H(X|Y) <= H(X)"), options).steps[0].models > 0
    genuine = decision.decide(elaborate(parse_claim("H(X) >= 0")).steps[0], QUICK)
    monkeypatch.setattr(decision, "_proved", lambda *_: genuine)
    with pytest.raises(decision.Unsound):
        check_claim(parse_claim("H(X) <= H(Y)"), options)


def test_a_recalled_proof_counts_only_if_the_kernel_accepts_it_for_that_step():
    wrong = parse_claim("x^2 <= x")
    [other] = check_claim(parse_claim("x^2 >= 0"), QUICK).steps
    request = checker._Request(QUICK, lambda claim, index: other)
    assert other.verdict == "proved"
    assert checker._argument(wrong).standing(0, request) == "refuted"


@pytest.mark.parametrize("rows", ["X[i,1..2] for i in 1..2", "R[i] for i in 1..2", "R", "X[1], X[2]"])
@pytest.mark.parametrize(
    ("pair", "verdicts"), [("X[1,1]; X[1,2]", ["refuted"]), ("X[1,1]; X[2,2]", ["proved", "tested"])]
)
def test_independent_rows_may_each_hold_dependent_entries(rows, pair, verdicts):
    premises = (
        f"random X[i,j] for i, j in 1..2\nlet R[i] = X[i,1..2] for i in 1..2\nassume independent({rows})"
    )
    assert check_claim(parse_claim(f"{premises}\nI({pair}) = 0"), QUICK).verdict in verdicts


def test_a_variable_under_a_binder_does_not_stop_the_calculus_prover():
    claim = parse_claim("real y in [0, inf)\ninf(abs(x - y) for x in (-1, 2]) <= y + 1")
    assert check_claim(claim, Options()).verdict in ("proved", "tested")
