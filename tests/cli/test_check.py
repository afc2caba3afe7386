import json
import os
import subprocess
import sys

import pytest
from click.testing import CliRunner

from proofcheck.cli import COMMANDS, main
from proofcheck.cli.check import FORMATS

SLIP = "claim slip:\n  H(X,Y) = H(X) + H(Y|X)\n         = H(X) + H(X|Y)\n"


def check(*arguments):
    return CliRunner().invoke(main, ["check", "--no-cache", *map(str, arguments)], catch_exceptions=False)


@pytest.fixture
def slip(tmp_path):
    (path := tmp_path / "slip.claims").write_text(SLIP)
    return path


@pytest.mark.parametrize(
    ("arguments", "status"),
    [
        (["-c", "I(X;Y) >= I(X;Z)", "--assume", "X -> Y -> Z"], 0),
        (["-c", "-H(X) <= 0"], 0),
        (["-c", r"H(X \mid Y) \le H(X)"], 0),
        (["-c", "I(X;Y) >= I(X;Z)"], 1),
        (["-c", "H(X) <= H(Y) expect refuted"], 0),
        (["-c", "H(X) >= 0 expect refuted"], 1),
        (["-c", "x = 2", "--assume", "x > 1", "--assume", "x < 0"], 1),
        (["-c", "H(X"], 2),
        (["-c", ""], 2),
        (["-c", "H(X) >= 0", "--budget", "nan"], 2),
        (["-c", "H(X) >= 0", "--seed", "-1"], 2),
        (["-c", "H(X) >= 0", "a.claims"], 2),
        (["a.claims", "--assume", "x > 0"], 2),
        (["no-such-file.claims"], 2),
        ([], 2),
    ],
)
def test_exit_status(arguments, status):
    assert check(*arguments).exit_code == status


def test_a_claim_given_without_its_flag_gets_a_pointer():
    assert "-c" in check("H(X) >= 0").output


@pytest.mark.parametrize(("typed", "meant"), [("chek", "check"), ("notes.tex", "check notes.tex")])
def test_a_wrong_command_gets_a_suggestion(typed, meant):
    assert f"`proofcheck {meant}`" in CliRunner().invoke(main, [typed]).output


def test_bad_input_gets_a_place_and_a_caret():
    assert check("-c", "H(X|) >= 0").output.splitlines() == [
        "error: <claim>:1:5: expected an expression, found `)`",
        "  1 │ H(X|) >= 0",
        "    │     ^",
    ]


def test_json_has_the_agreed_fields(slip):
    (claim,) = json.loads(check(slip, "--format", "json").stdout)["claims"]
    assert (claim["file"], claim["line"], claim["name"], claim["verdict"]) == (
        str(slip),
        1,
        "slip",
        "refuted",
    )
    assert [(step["line"], step["verdict"]) for step in claim["steps"]] == [(2, "proved"), (3, "refuted")]
    assert claim["conclusion"]["verdict"] == "refuted"
    wrong = claim["steps"][1]
    assert wrong["counterexample"]["lhs"] != wrong["counterexample"]["rhs"]
    assert wrong["repairs"][0]["line"] == 3


def test_json_is_still_one_object_when_the_input_is_bad():
    report = json.loads(check("-c", "H(X", "--format", "json").stdout)
    assert (report["claims"], report["exit_status"], report["errors"][0]["line"]) == ([], 2, 1)


@pytest.mark.parametrize("name", FORMATS)
def test_every_format_tells_of_a_refutation(slip, name):
    done = check(slip, "--format", name)
    assert (done.exit_code, "refuted" in done.stdout) == (1, True)


@pytest.mark.parametrize("place", [0, 1])
def test_a_bare_proof_flag_leaves_a_file_name_alone(slip, place):
    arguments = [slip]
    arguments.insert(place, "--proof")
    assert "\n  proof " in check(*arguments).stdout


def test_proofs_in_latex():
    assert r"\begin{" in check("-c", "H(X|Y) <= H(X)", "--proof", "latex").stdout


def test_a_baseline_lets_known_failures_pass(slip, tmp_path):
    known = tmp_path / "known.json"
    assert check(slip, "--write-baseline", known).exit_code == 0
    assert check(slip, "--baseline", known).exit_code == 0
    slip.write_text(SLIP + "claim new:\n  H(X) <= H(Y)\n")
    assert check(slip, "--baseline", known).exit_code == 1


def test_standard_input():
    done = CliRunner().invoke(main, ["check", "-"], input=SLIP)
    assert (done.exit_code, "slip, step 2 of 2" in done.stdout) == (1, True)


def test_help_lists_every_command():
    listed = CliRunner().invoke(main, ["--help"], catch_exceptions=False).output
    assert all(f"\n  {name} " in listed for name in COMMANDS)


def test_output_is_utf8_whatever_the_locale():
    command = [sys.executable, "-m", "proofcheck", "check", "-c", "H(θ) ≥ 0"]
    output = subprocess.check_output(command, env=os.environ | {"PYTHONIOENCODING": "ascii"})
    assert output.decode().startswith("✓ proved  H(θ) ≥ 0")
