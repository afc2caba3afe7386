"""The provers and the kernel with no search beside them: what they prove, and that none of it is false."""

import csv
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from random import Random

import pytest

import proofcheck
from proofcheck.core.elaborate import elaborate
from proofcheck.kernel.derivation import check
from proofcheck.kernel.grounds import Rejected
from proofcheck.notation import parse_claim, parse_claims, read_source, to_text
from proofcheck.options import Options
from proofcheck.provers import derivation
from proofcheck.search import Search
from proofcheck.source import InputError
from proofcheck.teaching import edits

CASES = Path(__file__).parents[2] / "cases" / "claims"
TRUE = parse_claims(read_source(Path(__file__).with_name("true.txt"))).claims
MUTANTS = 2000
MUTANT_EFFORT = 0.05  # a mutant is a near miss, so a wrong proof of it would be as short as the right one
SEARCH = Options(effort=0.1, explain=False)


def is_proved(goal, effort=1.0):
    certificate = derivation.prove(goal, effort=effort)
    with suppress(Rejected):
        return bool(certificate and check(goal, certificate))
    return False


def cases(truth):
    with (CASES / "answers.tsv").open(encoding="utf-8") as table:
        names = {row["name"] for row in csv.DictReader(table, delimiter="\t") if row["truth"] == truth}
    files = [parse_claims(read_source(path)) for path in sorted(CASES.glob("*.claims"))]
    return [claim for parsed in files for claim in parsed.claims if claim.name in names]


@pytest.mark.parametrize("claim", TRUE, ids=lambda claim: claim.name)
def test_a_true_claim_is_proved_and_withstands_the_search(claim):
    [goal] = elaborate(claim).steps
    assert is_proved(goal)
    assert Search(goal, SEARCH).finish().refutation is None


def test_no_false_case_is_proved():
    false = cases("false")
    assert len(false) > 40
    assert [claim.name for claim in false if is_proved(elaborate(claim).steps[0], effort=0.3)] == []


def test_no_false_mutant_is_proved():
    """Nearly all mutants are false. The few that are proved must be among the true ones."""
    mutants = []
    for claim in (*TRUE, *[claim for claim in cases("true") if "shannon" not in claim.span.source.name]):
        typed = replace(claim, premises=elaborate(claim).premises)
        mutants += [(typed, edit.formula) for edit in edits.edits(typed, 0)]
    proved, unproved = [], 0
    for claim, formula in Random(0).sample(mutants, MUTANTS):
        mutant = edits.applied(claim, 0, formula)
        with suppress(InputError):
            [goal] = elaborate(mutant).steps
            if is_proved(goal, MUTANT_EFFORT):
                proved.append((mutant, goal))
            else:
                unproved += 1
    assert unproved > MUTANTS / 2
    assert len(proved) > MUTANTS / 50
    assert [to_text(mutant) for mutant, goal in proved if Search(goal, SEARCH).glance().refutation] == []


def test_a_numeral_too_long_to_print():
    assert is_proved(elaborate(parse_claim("(10^2200 * x + y)^2 >= 2 * 10^2200 * x * y")).steps[0])


def verdicts(text):
    result = proofcheck.check(text)
    return [step.verdict for step in (*result.steps, result.conclusion) if step]


def test_a_chain_does_not_pass_through_an_undefined_side():
    assert verdicts("real x\nind(x != 0) = x / x = 1") == ["proved", "proved", "refuted"]


def test_a_chain_passes_through_an_infinite_side():
    assert verdicts("TV(P, Q)^2 <= KL(P || Q) / 2 <= KL(P || Q)") == ["proved"] * 3
