"""Whole documents: slips are refuted, and correct text raises no alarm."""

import csv
import re
from pathlib import Path

import pytest

from proofcheck import notes
from proofcheck.notation import read_source
from proofcheck.notes.verdicts import check_passage
from proofcheck.options import Options

HERE = Path(__file__).parent
MISTAKES = HERE.parent / "cases/mistakes"
LECTURE = HERE.parents[1] / "docs/examples/lecture.tex"
HOLDS = {"proved", "tested"}
SLIP = re.compile("«(.*?)¦(.*?)»")


def documents(file):
    parts = re.split(r"^=== (.*)\n", (HERE / file).read_text(encoding="utf-8"), flags=re.MULTILINE)[1:]
    return [pytest.param(name, text, id=name) for name, text in zip(parts[::2], parts[1::2], strict=True)]


@pytest.mark.parametrize(("name", "text"), documents("slips.txt"))
def test_a_slip_is_flagged_and_its_repair_holds(verdicts, name, text):
    *kind, name = name.split()
    assert (kind or ["refuted"])[0] in verdicts(SLIP.sub(r"\1", text), name)
    repaired = verdicts(SLIP.sub(r"\2", text), name)
    assert repaired
    assert set(repaired) <= HOLDS


@pytest.mark.parametrize(("name", "text"), documents("correct.txt"))
def test_correct_text_is_never_refuted(steps, name, text):
    kind, name = name.split()
    results = steps(text, name)
    found = {step.verdict for step in results}
    assert kind != "false" or any(step.false_as_read for step in results)
    assert "refuted" not in found
    assert kind == "unrefuted" or ("conditional" in found) == (kind == "conditional")
    assert kind != "holds" or (found and found <= HOLDS)


def test_pages_that_invite_a_false_alarm_are_never_refuted(read):
    options, found = Options(effort=0.4, explain=False), []
    for name, text in (page.values for page in documents("pages.txt")):
        passages, _ = read(SLIP.sub(r"\2", text), name)
        found += [(name, step.verdict) for each in passages for step in check_passage(each, options).steps]
    assert [name for name, verdict in found if verdict == "refuted"] == []
    assert sum(verdict in HOLDS for _, verdict in found) >= 300


with (MISTAKES / "answers.tsv").open(encoding="utf-8") as table:
    PAIRS = list(csv.DictReader(table, delimiter="\t"))


@pytest.mark.parametrize("pair", PAIRS, ids=lambda pair: pair["wrong"])
def test_the_cases_are_caught_at_their_lines(steps, pair):
    wrong, right = (steps((MISTAKES / pair[side]).read_text(), pair[side]) for side in ("wrong", "right"))
    assert {str(step.line) for step in wrong if step.verdict == "refuted"} & set(pair["lines"].split(","))
    assert {step.verdict for step in right} <= HOLDS


def test_the_lecture_is_checked_and_its_two_slips_are_caught():
    source = read_source(LECTURE)
    passages, errors = notes.read(source)
    options = Options(effort=0.4, explain=False)
    steps = [step for passage in passages for step in check_passage(passage, options).steps]
    flagged = [(step.verdict, source.line(step.line)) for step in steps if step.verdict not in HOLDS]
    assert not errors
    assert len(steps) > 50
    assert [verdict for verdict, _ in flagged] == ["refuted"] * 3
    assert r"\inf" in flagged[0][1]
    assert "A^* = a]" in flagged[1][1]
    assert source.text.count("% proofcheck:") <= 15
    assert source.text.index("% proofcheck:") > source.text.index(r"\inf")


def test_the_lectures_slips_are_found_with_no_comments(steps):
    text = re.sub("% proofcheck:.*", "", LECTURE.read_text(encoding="utf-8"))
    flagged = [step for step in steps(text) if step.verdict in ("refuted", "conditional")]
    assert len(flagged) == 2
    assert r"\inf" in flagged[0].span.text
    assert [(repair.old, repair.new) for repair in flagged[1].repairs] == [("a", "a'")]
