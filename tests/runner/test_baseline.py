"""A baseline outlasts a change in how steps are read, and no change in what they say."""

import json
import resource
import subprocess
import sys
from dataclasses import replace
from pathlib import Path

import pytest

from proofcheck.baseline import with_baseline, write_baseline
from proofcheck.baseline.comparison import is_same_reading
from proofcheck.options import Options
from proofcheck.runner import check_paths

CASES = Path(__file__).parents[1] / "cases"
KNOWN = Path("known.json")
NOTES = r"""For any $X$ and $Y$,
\begin{align}
  H(X,Y) &= H(X) + H(Y|X) \label{chain} \\ % the chain rule
         &\le H(X).
\end{align}
"""


def check(text, name="a.tex"):
    if name.endswith(".ipynb"):
        cell = {"cell_type": "markdown", "source": text.splitlines(keepends=True)}
        text = json.dumps({"cells": [cell]}, indent=1)
    Path(name).write_text(text)
    report = check_paths([Path(name)], Options(explain=False))
    assert report.exit_status == 1
    return report


def reread(report, reading):
    claims = [replace(c, steps=tuple(replace(s, reading=reading) for s in c.steps)) for c in report.claims]
    return replace(report, claims=tuple(claims))


def known_steps():
    return [entry["step"] for entry in json.loads(KNOWN.read_text())["known"]]


@pytest.mark.parametrize(
    ("name", "text", "written"),
    [
        ("a.tex", NOTES, r"H(X) + H(Y|X) \\ &\le H(X)"),
        ("a.ipynb", NOTES, r"H(X) + H(Y|X) \\ &\le H(X)"),
        ("a.claims", "claim a:\n H(X,Y) = H(Y,X)  by symmetry # so\n   ≤ H(X)  by luck", "H(Y,X) ≤ H(X)"),
        ("a.claims", "claim a:\n integer n >= 1\n i^2 <= n for i in 1..n", "i^2 <= n for i in 1..n"),
    ],
)
def test_an_entry_is_what_the_author_wrote(name, text, written):
    report = check(text, name)
    write_baseline(KNOWN, report)
    assert known_steps() == [written]
    assert with_baseline(KNOWN, reread(report, "anything else")).exit_status == 0


@pytest.mark.parametrize(
    ("old", "new", "status"),
    [
        (r"&\le H(X).", r"\leq H\left( X \right)", 0),
        ("For any", "More words.\n\nFor any", 0),
        ("H(X,Y) &=", "H(Y,X) &=", 0),
        (r"\le H(X)", r"\le H(Y)", 1),
        ("H(X) + H(Y|X)", "H(Y) + H(X|Y)", 1),
    ],
)
def test_only_a_change_to_the_step_itself_makes_it_new(old, new, status):
    write_baseline(KNOWN, check(NOTES))
    assert with_baseline(KNOWN, check(NOTES.replace(old, new))).exit_status == status


def test_a_baseline_of_version_1_excuses_the_same_steps():
    """Release 0.2.0 wrote this file. Never regenerate it to make the test pass: users keep theirs."""
    known = CASES / "baseline-version-1.json"
    files = sorted({CASES / entry["file"] for entry in json.loads(known.read_text())["known"]})
    report = check_paths(files, Options())
    assert sum(not claim.ok for claim in report.claims) >= 20
    assert with_baseline(known, report).exit_status == 0


def test_an_entry_of_version_1_is_found_under_another_reading():
    entry = {"file": "a.tex", "claim": "", "step": "H(X) + H(Y | X) <= H(X)", "verdict": "refuted"}
    KNOWN.write_text(json.dumps({"version": 1, "known": [entry]}))
    assert with_baseline(KNOWN, reread(check(NOTES), "anything else")).exit_status == 0
    assert with_baseline(KNOWN, check(NOTES.replace(r"\le H(X)", r"\le H(Y)"))).exit_status == 1
    assert with_baseline(KNOWN, check(NOTES + "\n" + NOTES)).exit_status == 1


@pytest.mark.parametrize(
    ("reading", "same"),
    [
        ("H(X) <= sum(Pr(X = x) * log(q(x)) for x in support(X))", True),
        ("H(X) <= sum(p[u] * log(q[u]) for u in S) for t in 1..T", True),
        ("H(X) <= -sum(Pr(X = x) * log(q[x]) for x in calX)", False),
        ("H(X) < sum(Pr(X = x) * log(q[x]) for x in calX)", False),
        ("H(X) <= sum(Pr(X = x) * log(r[x]) for x in calX)", False),
        ("H(Y) <= sum(Pr(X = x) * log(q[x]) for x in calX)", False),
        ("H(X) <= sum(Pr(X = x) * log(q[x]) for x in calX) + 1", False),
    ],
)
def test_readings_differ_only_in_what_a_reader_supplies(reading, same):
    assert is_same_reading("H(X) <= sum(Pr(X = x) * log(q[x]) for x in calX)", reading) == same


def test_a_baseline_that_cannot_be_written_stays_as_it_was():
    write_baseline(KNOWN, check("H(X) <= 0", "a.claims"))
    before = KNOWN.read_text()
    done = subprocess.run(
        [sys.executable, "-B", "-m", "proofcheck", "check", "a.claims", "--write-baseline", KNOWN],
        capture_output=True,
        text=True,
        check=False,
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (10, 10)),
    )
    assert (done.returncode, done.stderr, KNOWN.read_text()) == (2, "", before)
    assert "cannot be written" in done.stdout
