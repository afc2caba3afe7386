import re
import subprocess
import sys

import pytest

CLAIMS = """\
claim chain-rule:
  H(X,Y) = H(X) + H(Y|X)
claim wrong-sign:
  H(X|Y) = H(X,Y) + H(Y)
claim known-false expect refuted:
  H(X) <= H(Y)
claim unreadable:
  H(X|) >= 0
claim vacuous:
  assume x > 1
  assume x < 0
  x = 2
"""
# Stands in for the checker's work, and shows what it was asked for.
SPY = """\
from hypothesis import settings
from proofcheck.pytest_plugin.items import options_from

settings.register_profile("thorough", max_examples=500)

def pytest_terminal_summary(terminalreporter, config):
    terminalreporter.write_line(repr(options_from(config)))
"""
# With these, only Hypothesis can refute a step. The profile is the same in CI as elsewhere.
BLIND = """\
from dataclasses import replace

from hypothesis import Phase, settings
from hypothesis.database import DirectoryBasedExampleDatabase

from proofcheck import checker

settings.register_profile("keep", derandomize=False, database=DirectoryBasedExampleDatabase("examples"))
settings.register_profile("replay", settings.get_profile("keep"), phases=[Phase.reuse])
settings.register_profile("few", max_examples=30)
check_claim = checker.check_claim

def blind(*arguments):
    result = check_claim(*arguments)
    missed = {"verdict": checker.Verdict.TESTED, "counterexample": None}
    steps = [replace(step, **missed) if step.counterexample else step for step in result.steps]
    return replace(result, steps=tuple(steps))

checker.check_claim = blind
"""
FALSE_STEP = "For all $X$ and $Y$, $H(X,Y) = H(X) - H(Y \\mid X)$.\n"


def run(folder, *arguments):
    plugins = ["--disable-plugin-autoload", "-p", "proofcheck", "-p", "hypothesispytest", "-p", "xdist"]
    command = [sys.executable, "-m", "pytest", *plugins, *arguments]
    return subprocess.run(command, cwd=folder, capture_output=True, text=True, check=False)


def save(folder, files):
    for name, text in files.items():
        (folder / name).parent.mkdir(exist_ok=True)
        (folder / name).write_text(text)


@pytest.fixture
def folder(tmp_path):
    (tmp_path / "a.claims").write_text(CLAIMS)
    return tmp_path


def test_each_claim_is_a_test_and_a_bad_one_costs_only_itself(folder):
    done = run(folder, "-v")
    assert "a.claims::chain-rule PASSED (proved)" in done.stdout
    assert "a.claims::known-false PASSED (refuted as expected)" in done.stdout
    for name in ("wrong-sign", "error-at-line-8", "vacuous"):
        assert f"a.claims::{name} FAILED" in done.stdout
    assert "H(X | Y) = H(X, Y) - H(Y)   (sign; proved)" in done.stdout
    assert "items.py" not in done.stdout
    assert done.returncode == 1


def test_selection_and_workers(folder):
    done = run(folder, "-k", "chain or known", "-n", "1")
    assert "claims that passed: 1 proved, 1 refuted as expected" in done.stdout
    assert done.returncode == 0


def test_the_profile_and_the_seed_of_hypothesis_apply(folder):
    (folder / "conftest.py").write_text(SPY)
    done = run(folder, "a.claims::chain-rule", "--hypothesis-seed=7", "--hypothesis-profile=thorough")
    assert "Options(seed=7, effort=5.0, budget=None, cross_check=True" in done.stdout


def test_notes_are_collected_only_on_request(tmp_path):
    (tmp_path / "a.md").write_text(
        "For all $X$ and $Y$, $H(X,Y) \\le H(X) + H(Y)$.\n\nAlso $$\\int f = \\lim_n g_n.$$\n"
    )
    assert run(tmp_path).returncode == pytest.ExitCode.NO_TESTS_COLLECTED
    assert "1 passed, 1 skipped" in run(tmp_path, "-o", "proofcheck_notes=*.md").stdout


def test_a_project_with_no_claims_loads_only_the_hooks(tmp_path):
    (tmp_path / "test_a.py").write_text(
        "import sys\n"
        "def test_modules():\n"
        "    ours = {name for name in sys.modules if name.startswith('proofcheck')}\n"
        "    assert ours == {'proofcheck', 'proofcheck.pytest_plugin', 'proofcheck.pytest_plugin.settings'}\n"
    )
    done = run(tmp_path)
    assert "1 passed" in done.stdout
    assert "claims" not in done.stdout.replace(str(tmp_path), "")


def test_hypothesis_refutes_alone_shrinks_and_replays(tmp_path):
    save(tmp_path, {"conftest.py": BLIND, "a.claims": "claim a:\n  H(X,Y) >= H(X)\n    >= H(Y)\n"})
    assert "1 passed" in run(tmp_path, "--hypothesis-profile=replay").stdout
    for profile in ("keep", "replay"):
        done = run(tmp_path, f"--hypothesis-profile={profile}", "-rN")  # in CI, a summary repeats it all
        assert done.returncode == 1
        assert "refuted  a, step 2 of 2" in done.stdout
        witness = done.stdout.partition("Hypothesis's counterexample to H(X) >= H(Y)")[2]
        assert re.findall(r"│ +(\d\S*)", witness) == ["1/2", "1/2"]


def test_each_claim_has_statistics_and_follows_max_examples(tmp_path):
    claims = (
        "claim chain-rule:\n  H(X,Y) = H(X) + H(Y|X)\n"
        "claim twice:\n  x = y  expect refuted\n    = x  expect refuted\n    = y  expect refuted\n"
    )
    save(tmp_path, {"conftest.py": BLIND, "a.claims": claims})
    done = run(tmp_path, "--hypothesis-show-statistics", "--hypothesis-profile=few")
    assert done.returncode == 0
    assert re.search(r"a.claims::chain-rule:\n(?s:.*?) 30 passing", done.stdout)
    assert re.findall(r"a.claims::twice, step (\d):", done.stdout) == ["1", "2", "3"]
    fewer = run(tmp_path, "--hypothesis-show-statistics", "-k", "chain", "-o", "proofcheck_proved_share=0.1")
    assert " 10 passing" in fewer.stdout


def test_a_bad_share_stops_the_run(folder):
    done = run(folder, "-o", "proofcheck_proved_share=2")
    assert done.returncode == pytest.ExitCode.USAGE_ERROR
    assert "at most 1" in done.stderr


@pytest.mark.parametrize(
    ("patterns", "place"),
    [("main.tex", "main.tex::parts/one.tex-line-1-"), ("*.tex", "parts/one.tex::line-1-")],
)
def test_a_file_that_a_note_inputs_is_tested_once(tmp_path, patterns, place):
    main = "\\documentclass{article}\\begin{document}\\input{parts/one}\\end{document}"
    save(tmp_path, {"main.tex": main, "parts/one.tex": FALSE_STEP})
    done = run(tmp_path, "-o", f"proofcheck_notes={patterns}")
    assert re.findall(r"(?m)^FAILED (\S+-)\d+", done.stdout) == [place]


def test_what_is_excluded_is_collected_only_by_name(tmp_path):
    files = {"drafts/a.md": FALSE_STEP, "drafts/b.claims": "1 = 2", "c.claims": "1 = 1", "d.md": FALSE_STEP}
    files |= {"other/proofcheck.toml": "not toml", "other/e.claims": "1 = 1"}
    save(tmp_path, {"proofcheck.toml": 'exclude = ["drafts"]', **files})

    def collected(*paths):
        done = run(tmp_path, "--collect-only", "-q", "-o", "proofcheck_notes=*.md", *paths)
        return re.findall(r"(?m)^(\S+)::(?:\S*(error))?", done.stdout)

    assert collected() == [("c.claims", ""), ("d.md", ""), ("other/e.claims", "error")]
    assert collected("drafts/a.md", "drafts/b.claims") == [("drafts/a.md", ""), ("drafts/b.claims", "")]
