from collections import Counter

import pytest

from proofcheck.checker import check_claim
from proofcheck.notation import parse_claim, parse_claims, read_source, walk
from proofcheck.notation.tree import Call
from proofcheck.options import Options
from proofcheck.source import InputError
from proofcheck.teaching.exercises import STARTER_SET, exercise, exercises

STARTERS = parse_claims(read_source(STARTER_SET))
CORRECT = parse_claim(
    "I(X; Y,Z) = H(X) - H(X|Y,Z) = H(X) - H(X|Y) + I(X;Z|Y) = I(X;Y) + I(X;Z|Y) <= H(Y) + H(Z|Y)"
)


def operators(claim):
    return {node.operator for node in walk(claim) if isinstance(node, Call)}


@pytest.fixture(scope="module")
def planted():
    return [exercise(CORRECT, Options(seed)) for seed in range(12)]


def test_the_key_is_what_a_fresh_check_refutes(planted):
    for made in planted:
        verdicts = [step.verdict for step in check_claim(made.claim, Options(seed=99)).steps]
        assert made.key
        assert verdicts == ["refuted" if n in made.key else "proved" for n in range(1, 5)]


def test_a_slip_is_not_given_away_by_its_form_or_its_place(planted):
    assert all(operators(made.claim) <= operators(CORRECT) for made in planted)
    assert all(step.expect is None for made in planted for step in made.claim.steps)
    assert len({made.key[0] for made in planted}) >= 3
    assert len({made.kind for made in planted}) >= 3


def test_the_seed_decides_everything(planted):
    assert exercise(CORRECT, Options(5)) == planted[5]


def test_a_single_statement_is_sometimes_left_true():
    claim = parse_claim("I(X;Y) = H(X) - H(X|Y)")
    assert {exercise(claim, Options(seed)).key for seed in range(8)} == {(), (1,)}


def test_a_claim_that_gives_no_exercise_is_replaced_by_another():
    vacuous = parse_claim("x = 2", ["x > 1", "x < 0"])
    for seed in range(2):
        *refused, made = exercises([vacuous, CORRECT], Options(seed), 1)
        assert made.key
        assert all(isinstance(error, InputError) for error in refused)


@pytest.mark.parametrize("claim", STARTERS.claims, ids=lambda claim: claim.name)
def test_a_starter_is_false_exactly_where_it_says(claim):
    made = exercise(claim, Options())
    assert made.key == tuple(n for n, step in enumerate(claim.steps, 1) if step.expect)
    assert made.key
    assert made.lesson
    assert made.title != claim.name


def test_no_one_guess_answers_most_starters():
    assert not STARTERS.errors
    places = Counter(n for claim in STARTERS.claims for n, step in enumerate(claim.steps) if step.expect)
    assert max(places.values()) < len(STARTERS.claims) / 2
