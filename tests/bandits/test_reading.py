import json
import re
from fractions import Fraction

import pytest

from proofcheck.bandits import parse_bandit, read_bandit
from proofcheck.source import InputError

HALVES = ["1/2", "1/2"]
LAW = {"0": "1/2", "1": "1/2"}


def test_the_three_forms_agree():
    laws = [[{"0": 0.9, "1": 0.1}, {"0": 1, "1": 0}], [{"1": 1}, {"0": "1/2", "1": " 1 / 2"}]]
    forms = [
        {"loss": laws},
        {"means": [[0.1, 0], [1, "5e-1"]]},
        {"features": [[1, 0], [0, 0.5]], "parameters": [[0.1, 0], [1, 1]]},
    ]
    first, *others = (parse_bandit({"prior": HALVES, **form}) for form in forms)
    assert first.means[0][0] == Fraction(1, 10)
    assert all(other.loss == first.loss for other in others)


def test_floats_that_were_rounded_are_rescaled():
    assert parse_bandit({"prior": [1 / 3] * 3, "means": [[0]] * 3}).prior == (Fraction(1, 3),) * 3


def test_a_file_as_windows_saves_it(tmp_path):
    data = {"prior": HALVES, "means": [[0.1, 1], [1, 0]]}
    (path := tmp_path / "b.json").write_text(json.dumps(data, indent="\t"), "utf-8-sig", newline="\r\n")
    assert read_bandit(path) == parse_bandit(data, "b")


@pytest.mark.parametrize(
    ("data", "message"),
    [
        ({"prior": ["1/2", "1/3"], "means": [[0], [1]]}, "prior sums to 5/6, not 1"),
        ({"prior": [0.333] * 3, "means": [[0]] * 3}, "prior sums to 0.999, not 1"),
        ({"prior": [1.5, -0.5], "means": [[0], [1]]}, "prior[1] is -0.5"),
        ({"prior": [], "means": []}, "prior is []"),
        ({"prior": HALVES, "means": [[0, 1], [1]]}, "means[1] has 1 entries, but means[0] has 2"),
        ({"prior": HALVES, "means": [[0, 1]]}, "means has 1 rows"),
        ({"prior": HALVES, "means": [0, 1]}, "means[0] is 0, but should be a list"),
        ({"prior": [1], "means": [[0, 1.5]]}, "means[0][1] is 3/2"),
        ({"prior": [1], "means": [[True]]}, "means[0][0] is true"),
        ({"prior": [1], "means": [[None]]}, "means[0][0] is null"),
        ({"prior": [1], "means": [[float("nan")]]}, "means[0][0] is NaN"),
        ({"prior": [1], "means": [["1/0"]]}, 'means[0][0] is "1/0"'),
        ({"prior": [1], "means": [["0,5"]]}, 'means[0][0] is "0,5"'),
        ({"prior": [1], "means": [["1e-999999999"]]}, "means[0][0]"),
        ({"prior": [1], "means": [["0." + "1" * 9000]]}, "at most 80 characters"),
        ({"prior": [1], "means": [[0] * 301]}, "limit of 300"),
        ({"prior": [1], "loss": [[LAW, 0.5]]}, "loss[0][1] is 0.5, but should be a law"),
        ({"prior": [1], "loss": [[LAW, {"0": "1/2"}]]}, "loss[0][1] sums to 1/2"),
        ({"prior": [1], "loss": [[{"0": 2, "1": -1}]]}, 'loss[0][0]["1"] is -1'),
        ({"prior": [1], "loss": [[{"0.5": 0.5, "1/2": 0.5}]]}, "loss[0][0] gives the same loss twice"),
        ({"prior": [1], "loss": [[{"low": 1}]]}, 'a loss in loss[0][0] is "low"'),
        ({"prior": [1], "loss": [[{"1e60": 1}]]}, "past the limit"),
        ({"prior": [1], "features": [[1]]}, 'needs "parameters"'),
        ({"prior": [1], "features": [[1]], "parameters": [[1, 0]]}, "parameters[0] has 2 entries"),
        ({"prior": [1], "features": [[1]], "parameters": [[-1]]}, "features[0] · parameters[0] is -1"),
        ({"prior": [1], "means": [[0]], "loss": [[LAW]]}, 'this has "loss" and "means"'),
        ({"priors": [1]}, 'with a "prior"'),
        ('{"prior": [1],\n "means": [[0],]}', "b.json:2:"),
        ('{"prior": [1], "loss": [[{"0": 0.5, "0": 1}]]}', 'the key "0" appears twice'),
        ("[" * 100_000, "nested too deeply"),
    ],
    ids=lambda value: value[:40] if isinstance(value, str) else "",
)
def test_errors_name_the_entry(data, message, tmp_path):
    (path := tmp_path / "b.json").write_text(data if isinstance(data, str) else json.dumps(data))
    with pytest.raises(InputError, match=re.escape(message)):
        read_bandit(path)
