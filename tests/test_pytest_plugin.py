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


def run(folder, *arguments):
    plugins = ["--disable-plugin-autoload", "-p", "proofcheck", "-p", "hypothesispytest", "-p", "xdist"]
    command = [sys.executable, "-m", "pytest", *plugins, *arguments]
    return subprocess.run(command, cwd=folder, capture_output=True, text=True, check=False)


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
        "    assert ours == {'proofcheck', 'proofcheck.pytest_plugin'}\n"
    )
    done = run(tmp_path)
    assert "1 passed" in done.stdout
    assert "claims" not in done.stdout.replace(str(tmp_path), "")
