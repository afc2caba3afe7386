import shutil
import sqlite3
import subprocess
import sys
from contextlib import closing
from pathlib import Path

import pytest

from proofcheck import cache as cache_module
from proofcheck import checker
from proofcheck.cache import Cache
from proofcheck.options import Options
from proofcheck.runner import check_paths

CLAIMS = """
setting chain:
  random X, Y, Z
  assume X -> Y -> Z
claim processing using chain:
  I(X;Z) <= I(X;Y)
         <= H(X)
claim slip:
  H(X,Y) <= H(X)
"""


def run(text, seed=0):
    Path("a.claims").write_text(text)
    with Cache() as cache:
        report = check_paths([Path("a.claims")], Options(seed=seed), cache=cache)
    assert not report.errors
    return report


def verdicts(report):
    return [claim.verdict for claim in report.claims]


def test_a_cached_report_is_the_fresh_one(checked):
    first = run(CLAIMS)
    assert "I(X; Y) <= H(X)" in checked
    checked.clear()
    assert run(CLAIMS) == first
    assert checked == []
    assert check_paths([Path("a.claims")], Options()) == first
    assert verdicts(first) == ["proved", "refuted"]


def test_moved_and_respelled_lines_cost_nothing(checked):
    run(CLAIMS)
    checked.clear()
    report = run("# moved\n" + CLAIMS.replace("H(X,Y) <=", "\n  H(X, Y) ≤").replace("slip", "renamed"))
    [step] = report.claims[1].steps
    assert checked == []
    assert (report.claims[1].name, step.line, step.span.text) == ("renamed", 11, "≤ H(X)")


def test_an_edit_costs_its_own_step_and_the_conclusion(checked):
    run(CLAIMS)
    checked.clear()
    run(CLAIMS.replace("<= H(X)\nclaim", "<= H(Y)\nclaim"))
    assert checked == ["I(X; Y) <= H(Y)", "I(X; Z) <= H(Y)"]


def test_an_edit_does_not_search_the_cited_claims_again(monkeypatch):
    text = "claim lemma: E[X]^2 <= E[X^2]\nclaim use: E[Y]^2 <= {} E[Y^2] by lemma"
    run(text.format(1))
    checker._standings.cache_clear()  # as in a new process
    decided, decide = [], checker.decide
    monkeypatch.setattr(checker, "decide", lambda *arguments: decided.append(1) or decide(*arguments))
    assert verdicts(run(text.format(2))) == ["proved", "proved"]
    assert len(decided) == 1


def test_a_changed_setting_is_never_missed():
    run(CLAIMS)
    assert verdicts(run(CLAIMS.replace("X -> Y -> Z", "X -> Z -> Y"))) == ["refuted", "refuted"]


def test_a_changed_expectation_is_never_missed():
    assert run(CLAIMS).exit_status == 1
    assert run(CLAIMS.rstrip() + "  expect refuted").exit_status == 0


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ("claim b: 0 <= H(P) <= H(P) + 1", "claim b: 0 <= H(P) <= H(P) + KL(P || Q)"),
        ('import "l.claims"\nclaim b: 0 <= H(P) by a', 'import "m.claims"\nclaim b: 0 <= H(P) by a'),
    ],
    ids=["inferred type", "cited claim"],
)
def test_a_step_depends_on_more_than_its_text(checked, before, after):
    Path("l.claims").write_text("claim a: H(X) >= 0")
    Path("m.claims").write_text("claim a: H(X) >= -1")
    run(before)
    run(after)
    assert checked.count("0 <= H(P)") == 2


def test_options_and_the_checkers_version_are_in_the_key(checked, monkeypatch):
    run("H(X) >= 0")
    run("H(X) >= 0", seed=1)
    monkeypatch.setattr(cache_module, "_checker_version", lambda: "next")
    run("H(X) >= 0")
    assert len(checked) == 3


def test_without_a_cache_no_file_is_made():
    Path("a.claims").write_text(CLAIMS)
    check_paths([Path("a.claims")], Options())
    assert list(Path().iterdir()) == [Path("a.claims")]


@pytest.mark.parametrize(
    "change",
    [
        "value = CAST(replace(CAST(value AS TEXT), 'refuted', 'proved') AS BLOB)",
        "(value, signature) = (SELECT value, signature FROM results ORDER BY rowid LIMIT 1)",
        "value = 7, signature = NULL",
    ],
)
def test_altered_entries_are_misses(change):
    first = run(CLAIMS)
    with closing(sqlite3.connect(Cache().path)) as database, database:
        assert database.execute(f"UPDATE results SET {change}").rowcount
    assert run(CLAIMS) == first


def test_another_users_cache_is_not_believed():
    with Cache() as theirs:
        theirs.put("key", "proved")
    shutil.rmtree(".state")
    with Cache() as ours:
        assert ours.get("key") is None


@pytest.mark.parametrize("damage", [lambda data: b"junk" * 999, lambda data: data[: len(data) // 2]])
def test_a_damaged_file_is_replaced(checked, damage):
    first = run(CLAIMS)
    Cache().path.write_bytes(damage(Cache().path.read_bytes()))
    assert run(CLAIMS) == first
    run(CLAIMS)
    checked.clear()
    assert run(CLAIMS) == first
    assert checked == []


def test_a_cache_that_cannot_be_made_fails_nothing():
    Path(".cache").touch()
    Path(".state").touch()
    assert verdicts(run(CLAIMS)) == ["proved", "refuted"]


def test_the_oldest_entries_go(monkeypatch):
    monkeypatch.setattr(cache_module, "MAX_BYTES", 250_000)
    monkeypatch.setattr(cache_module, "EVICTED", 1)
    with Cache() as cache:
        for key in "abcd":
            cache.put(key, key * 100_000)
        assert [key for key in "abcd" if cache.get(key)] == ["c", "d"]


def test_two_writers_killed_in_mid_write():
    script = """
from proofcheck import checker
from proofcheck.cache import Cache
cache = Cache()
for n in range(10**9):
    cache.put(str(n % 50), str(n % 50) * 5000)
    if n == 100:
        print(flush=True)
"""
    with Cache() as cache:
        writers = [subprocess.Popen([sys.executable, "-c", script], stdout=subprocess.PIPE) for _ in "ab"]
        for writer in writers:
            writer.stdout.readline()
        for writer in writers:
            writer.kill()
            writer.communicate()
        assert [cache.get(str(n)) for n in range(50)] == [str(n) * 5000 for n in range(50)]
