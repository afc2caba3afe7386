import json
import subprocess
import sys
from pathlib import Path

import pytest
from click.testing import CliRunner

from proofcheck.cli import main

CLAIMS = """
claim processing:
  assume X -> Y -> Z
  I(X;Y) = I(X; Y,Z) >= I(X;Z)
claim too-much expect refuted:
  I(X;Y|Z) <= I(X;Y)
claim chain-rule:
  integer n >= 1
  random X[i] for i in 1..n
  H(X[1..n]) = sum(H(X[i] | X[1..i-1]) for i in 1..n)
claim root expect refuted:
  real x in [0, inf)
  assume x^2 = 2
  x <= 1.4
claim variance:
  E[X]^2 <= E[X^2]
claim roots:
  random X
  0 <= E[X^2] - E[X]^2   by variance
"""


@pytest.fixture(scope="module")
def saved(tmp_path_factory):
    path = tmp_path_factory.mktemp("saved") / "a.claims"
    path.write_text(CLAIMS)
    return CliRunner().invoke(main, ["check", str(path), "--format", "json", "--no-cache"]).stdout


@pytest.fixture
def verify(tmp_path):
    def run(text, *flags):
        (tmp_path / "report.json").write_text(text)
        return CliRunner().invoke(main, ["verify", str(tmp_path / "report.json"), *flags])

    return run


def test_each_step_of_notes_is_confirmed_under_its_own_premises(verify):
    notes = Path(__file__).parents[1] / "cases/mistakes/chain-in-wrong-order.right.tex"
    report = CliRunner().invoke(main, ["check", str(notes), "--format", "json", "--no-cache"]).stdout
    [claim] = json.loads(report)["claims"]
    assert any("premises" in step for step in claim["steps"])
    assert verify(report).stdout == f"{len(claim['steps'])} confirmed, 0 rejected\n"


def test_confirms_a_report(saved, verify):
    result = verify(saved)
    assert (result.exit_code, result.stdout) == (0, "8 confirmed, 0 rejected\n")
    assert "sqrt(2)" in verify(saved, "-v").stdout


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("assume X -> Y -> Z", "assume Y -> X -> Z"),
        ("I(X; Y | Z) <= I(X; Y)", "I(X; Y | Z) >= I(X; Y)"),
        ("assume x^2 = 2", "assume x^2 = 3"),
        ("integer n >= 1", "integer n >= 1 +"),
        ('"certificate"', '"lost"'),
        ('"reading": "x <= 1.4"', '"reading": "x <= 1.4\\n# x <= 2"'),
        ("shannon.Information", "shannon.Telescope"),
    ],
)
def test_rejects_an_edited_report(saved, verify, old, new):
    assert old in saved
    result = verify(saved.replace(old, new))
    assert result.exit_code == 1
    assert "! rejected" in result.stdout


def named(report, name):
    return next(claim for claim in report["claims"] if claim["name"] == name)


@pytest.mark.parametrize(
    "edit",
    [
        lambda report: report["summary"].update(refuted=0),
        lambda report: report.update(exit_status=1),
        lambda report: report["claims"].pop(),
        lambda report: report["errors"].append({"message": "new"}),
        lambda report: named(report, "too-much").update(ok=False),
        lambda report: named(report, "too-much").update(expect=None),
    ],
)
def test_the_totals_follow_from_the_steps(saved, verify, edit):
    edit(report := json.loads(saved))
    result = verify(json.dumps(report))
    assert (result.exit_code, "contradicts itself" in result.stderr) == (2, True)


@pytest.mark.parametrize("verdict", ["proved", "tested", "skipped", "conditional"])
@pytest.mark.parametrize(
    "dropped", [(), ("counterexample",), ("counterexample", "true_if", "repairs", "models")]
)
def test_a_refuted_step_cannot_be_given_another_verdict(saved, verify, verdict, dropped):
    claim = named(report := json.loads(saved), "too-much")
    [step] = claim["steps"]
    claim["steps"] = [{name: step[name] for name in step if name not in dropped} | {"verdict": verdict}]
    claim.update(verdict=verdict, expect=None, ok=verdict != "skipped")
    report["summary"]["refuted"] -= 1
    report["summary"][verdict] += 1
    report["exit_status"] = int(not claim["ok"])
    result = verify(json.dumps(report))
    assert (result.exit_code, "1 rejected" in result.stdout) == (1, True)


@pytest.mark.parametrize(
    ("field", "value"),
    [
        ("lhs", "7"),
        ("rhs", "-1"),
        ("lhs_float", 7.0),
        ("rhs_float", 1.0),
        ("words", "X = Y = Z"),
        ("sizes", {"n": 1}),
        ("values", {"x": "1"}),
        ("at", {"X": "0"}),
        ("variables", ["X", "Y", "W"]),
        ("outcomes", []),
        ("outcomes", [["0", "0", "0", "1/2"], ["1", "1", "1", "1/2"]]),
    ],
)
def test_a_counterexample_is_that_of_its_model(saved, verify, field, value):
    named(report := json.loads(saved), "too-much")["steps"][0]["counterexample"][field] = value
    assert "1 rejected" in verify(json.dumps(report)).stdout


@pytest.mark.parametrize("file", ["a.claims", "a.tex"])
@pytest.mark.parametrize("into", ["premises", "reading"])
def test_a_premise_cannot_be_moved_into_a_step(saved, verify, file, into):
    claim = named(report := json.loads(saved), "processing")
    *kept, moved = claim["premises"]
    for step in (*claim["steps"], claim["conclusion"]):
        step[into] = {"premises": [*kept, moved], "reading": f"{moved}\n{step['reading']}"}[into]
    claim.update(premises=kept, file=file)
    result = verify(json.dumps(report))
    assert result.exit_code == {"premises": 2, "reading": 1}[into]
    assert "premise" in result.output


@pytest.mark.parametrize("text", ["", "[]", "claim a:", '{"version": 99}', '{"version": 1, "claims": [{}]}'])
def test_other_files_are_refused(verify, text):
    result = verify(text)
    assert result.exit_code == 2
    assert "report.json" in result.stderr


def test_a_claim_has_the_verdict_of_its_steps(saved, verify):
    result = verify(saved.replace('"title": "", "verdict": "refuted"', '"title": "", "verdict": "proved"'))
    assert result.exit_code == 2
    assert "too-much" in result.stderr


OLD = (Path(__file__).parents[1] / "cases/version-1/report.json").read_text(encoding="utf-8")


def only(name):
    """The old report, cut down to one claim."""
    report = json.loads(OLD)
    report["claims"] = [claim := named(report, name)]
    report["summary"] = {verdict: int(verdict == claim["verdict"]) for verdict in report["summary"]}
    report["exit_status"] = int(not claim["ok"])
    return json.dumps(report)


def test_an_old_report_is_proved_again_and_then_needs_only_the_kernel(verify, tmp_path):
    for kind in "shannon.Shannon", "derivation.Derivation", "calculus.Calculus", "derivation.Cited":
        assert kind in OLD
    result = verify(OLD, "--save", str(tmp_path / "new.json"))
    totals, migrated = result.stdout.splitlines()
    assert (result.exit_code, totals) == (0, "18 confirmed, 0 rejected")
    assert migrated == "Certificates of version 1: 14 of 14 proved again."
    new = (tmp_path / "new.json").read_text(encoding="utf-8")
    assert verify(new).stdout == totals + "\n"
    assert named(json.loads(new), "in-each-class")["steps"][0]["proof"]["lemmas"] == ["cantelli"]


@pytest.mark.parametrize(
    ("name", "old", "new", "outcome"),
    [
        ("chain", "assume X -> Y -> Z", "assume Y -> X -> Z", "rejected"),
        ("tangent", "1 + x <= exp(x)", "2 + x <= exp(x)", "rejected"),
        ("tangent", "theorem.Saved", "theorem.Lost", "rejected"),
        ("tangent", '"1 + x <= exp(x)"', '"assume x > 9\\n2 + x <= exp(x)"', "rejected"),
        ("in-each-class", "<= Var[X] / (Var[X] + 1)", "<= 0", "not proved again"),
        ("root-of-two", "assume x^2 = 2", "assume x^2 = 3", "rejected"),
        ("draw", "H(X, Y) <= H(X)", "H(X, Y) >= H(X)", "rejected"),
    ],
)
def test_an_edit_to_an_old_report_is_caught(verify, name, old, new, outcome):
    assert old in only(name)
    result = verify(only(name).replace(old, new))
    assert (result.exit_code, f"! {outcome}" in result.stdout) == (1, True)


def test_a_step_that_is_not_proved_again_keeps_its_old_certificate(verify, tmp_path):
    report = json.loads(only("in-each-class"))
    stored = report["claims"][0]["steps"][0]["proof"]["certificate"]
    stored["value"][-1]["theorem.Saved"][-1] = []  # it now cites nothing
    result = verify(json.dumps(report), "--save", str(tmp_path / "new.json"))
    assert "it is now only tested" in result.stdout
    assert result.stdout.splitlines()[-2:] == [
        "0 confirmed, 0 rejected, 1 not proved again",
        "Certificates of version 1: 0 of 1 proved again.",
    ]
    assert json.loads((tmp_path / "new.json").read_bytes()) == report


def test_no_solver_is_loaded(saved, tmp_path):
    (tmp_path / "report.json").write_text(saved)
    script = (
        "import atexit, sys; from proofcheck.cli import main;"
        "heavy = {'highspy', 'sympy', 'hypothesis', 'proofcheck.provers', 'proofcheck.search'};"
        "atexit.register(lambda: print(heavy & sys.modules.keys())); main()"
    )
    output = subprocess.check_output(
        [sys.executable, "-c", script, "verify", tmp_path / "report.json"], text=True
    )
    assert output == "8 confirmed, 0 rejected\nset()\n"
