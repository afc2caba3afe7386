import json
import re

import pytest
from click.testing import CliRunner

from proofcheck.bandits import analysis
from proofcheck.cli import main

RARE = {"prior": ["1/4", "3/4"], "means": [[0, 1], ["2/3", 0]]}


@pytest.fixture
def run(tmp_path):
    def run(data, *arguments):
        (path := tmp_path / "b.json").write_text(json.dumps(data))
        return CliRunner().invoke(main, ["bandit", str(path), *arguments])

    return run


def test_text_shows_both_readings_of_the_ratio(run):
    result = run(RARE, "--horizon", "2")
    assert result.exit_code == 0
    assert "0.343307   2.74646" in result.stdout


def test_an_observation_moves_the_prior(run):
    result = run(RARE, "--after", "0", "0", "--format", "json")
    assert json.loads(result.stdout)["prior"] == ["1/2", "1/2"]


@pytest.mark.parametrize("format_", ["text", "json", "html"])
def test_a_simulation_says_so(run, format_, monkeypatch):
    monkeypatch.setattr(analysis, "ENUMERATED_COST", 50)
    assert "simulated" in run(RARE, "--horizon", "45", "--runs", "50", "--format", format_).stdout


def test_the_page_keeps_a_name_as_text(run):
    page = run({**RARE, "name": "<script>"}, "--format", "html").stdout
    assert "<script>" not in page
    assert page.count("<figure") == 2
    assert "√(T K log K)" in page


def test_the_page_explains_each_column_of_its_table(run):
    page = run(RARE, "--format", "html").stdout
    columns = re.findall("<th>(.*?)</th>", page.partition("Round by round")[2])
    terms = ", ".join(re.findall("<dt>(.*?)</dt>", page)).split(", ")
    assert len(columns) == 8
    assert set(columns) <= set(terms)


def test_no_bound_is_drawn_for_larger_losses(run):
    page = run({"prior": [0.5, 0.5], "loss": [[{0: 1}, {2: 1}], [{2: 1}, {0: 1}]]}, "--format", "html").stdout
    assert "no regret bound applies" in page
    assert "lecture" not in page


def test_bad_input_exits_with_2(run):
    result = run({**RARE, "prior": [1, 1]})
    assert (result.exit_code, result.stdout) == (2, "")
    assert "b.json" in result.stderr
    assert "prior sums to 2" in result.stderr
