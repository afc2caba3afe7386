"""The map in properties/README.md, the errata and the claims agree."""

import re
from collections import Counter
from pathlib import Path

from proofcheck.notation import parse_claims, read_source

ROOT = Path(__file__).parents[1]
FILES = sorted((ROOT / "properties").glob("*.claims"))
CLAIMS = {claim.name: claim for path in FILES for claim in parse_claims(read_source(path)).claims}
ROWS = re.findall(r"^\| (.+) \| (\w+) \| (`.+) \|$", (ROOT / "properties/README.md").read_text("utf-8"), re.M)


def names(text):
    return re.findall(r"`([a-z]+-[\w.-]+)`", text)


def is_false(name):
    return any(step.expect == "refuted" for step in CLAIMS[name].steps)


def test_the_map_has_every_entry_of_the_lecture():
    standings = Counter()
    for entry, standing, _ in ROWS:
        steps = re.search(r"steps 1 to (\d+)", entry)
        standings[standing] += int(steps[1]) if steps else 1
    assert standings == {"true": 44, "false": 14, "edge": 9, "gap": 9, "loose": 7}


def test_the_map_and_the_files_name_the_same_claims():
    assert {name for *_, claims in ROWS for name in names(claims)} == set(CLAIMS)


def test_each_false_entry_is_refuted_beside_a_repair():
    for entry, standing, claims in ROWS:
        if standing == "false":
            printed, *_, repair = names(claims)
            assert is_false(printed), entry
            assert not is_false(repair), entry


def test_each_loose_entry_has_a_sharp_form():
    for entry, standing, claims in ROWS:
        if standing == "loose":
            assert any(name.endswith("-sharp") and not is_false(name) for name in names(claims)), entry


def test_the_errata_explain_each_false_entry():
    cited = set(names((ROOT / "docs/errata.md").read_text("utf-8")))
    assert {names(claims)[0] for _, standing, claims in ROWS if standing == "false"} <= cited <= set(CLAIMS)
