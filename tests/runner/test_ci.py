"""The formats for editors and CI, and the baseline."""

import json
import re
from pathlib import Path

import pytest
from click.testing import CliRunner

from proofcheck.cli import main

TRUE, FALSE = "claim sound: H(X) >= 0\n", "claim slip:\n  H(X, θ) <= H(θ)\n"


def check(text, *arguments, name="a.claims"):
    Path(name).write_text(text)
    return CliRunner().invoke(main, ["check", name, *arguments], catch_exceptions=False)


def test_lines():
    result = check(TRUE + FALSE + "claim bad: H(", "--format", "lines")
    refuted, unreadable = result.stdout.splitlines()
    assert refuted.startswith("a.claims:3:11: error: refuted: H(X, theta) <= H(theta) — the left side is ")
    assert unreadable == "a.claims:4:14: error: expected an expression, found the end of the line"
    assert check(TRUE + FALSE.replace("slip", "slip expect refuted"), "--format", "lines").stdout == ""


def test_github_commands_cannot_be_broken_out_of():
    [line] = check(FALSE, "--format", "github", name="a,b%\n::c.claims").stdout.splitlines()
    place = "file=a%2Cb%25%0A%3A%3Ac.claims,line=2,endLine=2,col=11,endColumn=18"
    assert line.startswith(f"::error {place},title=proofcheck%3A refuted::refuted: ")


def test_sarif():
    text = FALSE + "claim other expect refuted: E[X] = E[X]"
    [run] = json.loads(check(text, "--format", "sarif", name="my notes.claims").stdout)["runs"]
    first, second = run["results"]
    assert [first["ruleId"], second["ruleId"]] == ["refuted", "unexpected"]
    assert {"refuted", "unexpected"} < {rule["id"] for rule in run["tool"]["driver"]["rules"]}
    for rule in run["tool"]["driver"]["rules"]:  # GitHub requires all three
        assert all(rule[part]["text"] for part in ("shortDescription", "fullDescription", "help"))
    assert first["locations"][0]["physicalLocation"] == {
        "artifactLocation": {"uri": "my%20notes.claims"},
        "region": {"startLine": 2, "startColumn": 11, "endLine": 2, "endColumn": 18},
    }
    assert r"E\[X\] = E\[X\]" in second["message"]["text"]


def test_the_documented_problem_matcher_reads_the_lines():
    manual = (Path(__file__).parents[2] / "docs/editors.md").read_text()
    [task] = json.loads(re.search(r"```json\n(.*?)```", manual, re.DOTALL)[1])["tasks"]
    pattern = task["problemMatcher"]["pattern"]
    match = re.match(pattern["regexp"], check(FALSE, "--format", "lines").stdout)
    found = [match[pattern[part]] for part in ("file", "line", "column", "severity")]
    assert found == ["a.claims", "2", "11", "error"]


@pytest.mark.parametrize(
    ("later", "status"),
    [
        (FALSE, 0),
        ("# moved\n\n" + TRUE + FALSE.replace("<=", " ≤ "), 0),
        (TRUE, 0),
        (FALSE + "claim new: H(X) <= 0", 1),
        (FALSE.replace("<= H(θ)", "<= H(X)"), 1),
        (FALSE + "  = H(X, θ) <= H(θ)", 1),
    ],
)
def test_only_new_failures_fail(later, status):
    assert check(FALSE, "--write-baseline", "known.json").exit_code == 0
    assert check(later, "--baseline", "known.json").exit_code == status


def test_a_baseline_holds_from_any_folder(monkeypatch):
    check(FALSE, "--write-baseline", "known.json")
    Path("sub").mkdir()
    monkeypatch.chdir("sub")
    assert check(FALSE, "--baseline", "../known.json", name="../a.claims").exit_code == 0


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("{\n<<<<<<<", "known.json:2:1"),
        ("[]", "not a baseline"),
        ('{"version": 3, "known": []}', "version 1 or 2"),
        ('{"version": 2, "known": [{"file": "", "claim": "", "step": 1, "verdict": ""}]}', "not a baseline"),
    ],
)
def test_a_bad_baseline_is_an_error(text, message):
    Path("known.json").write_text(text)
    result = check(TRUE, "--baseline", "known.json")
    assert result.exit_code == 2
    assert message in result.stdout
