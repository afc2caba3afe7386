from collections import Counter
from dataclasses import replace

import pytest

from proofcheck.checker import check_claim
from proofcheck.notation import parse_claim, parse_claims, read_source, walk
from proofcheck.notation.tree import Call
from proofcheck.options import Options
from proofcheck.results import StepResult, Verdict
from proofcheck.source import InputError, Source
from proofcheck.teaching.disguise import is_plausible, looks_natural
from proofcheck.teaching.exercises import STARTER_SET, exercise, exercises
from proofcheck.teaching.samples import Samples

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
    assert {made.key for seed in range(8) for made in exercises([claim], Options(seed), 1)} == {(), (1,)}


@pytest.mark.parametrize("seed", range(3))
def test_true_and_false_statements_are_balanced_whatever_is_false_already(seed):
    true = ["H(X|Y) <= H(X)", "I(X;Y) <= H(X)", "H(X,Y) >= H(Y)", "H(X,Y) = H(X) + H(Y|X)"]
    claims = [*map(parse_claim, [*true, "H(X) <= H(Y)", "I(X;Y|Z) <= I(X;Y)"]), CORRECT]
    made = [each for each in exercises(claims, Options(seed), 7) if each.is_statement]
    assert Counter(each.key for each in made) == {(): 3, (1,): 3}
    assert all(bool(each.proof) != bool(each.corrections) for each in made)


@pytest.mark.parametrize(
    ("right", "wrong"),
    [
        ("H(X) - H(Y) <= sum(I(X; Z[i]) for i in 1..n)", "H(X) - H(Y) <= -sum(I(X; Z[i]) for i in 1..n)"),
        ("H(X|Y) = H(X,Y) - H(Y)", "H(X|Y) = -H(X,Y) - H(Y)"),
        ("H(X|Y) = H(X,Y) - H(Y)", "H(X,Y) = H(X,Y) - H(Y)"),
        ("t * s^2 <= s + t", "s * s^2 <= s + t"),
        ("E[X]^2 / E[X^2] <= E[Y]", "E[X^2] / E[X^2] <= E[Y]"),
        ("sum(x[i] for i in 1..n) <= n", "sum(x[i] for i in 2..n) <= n"),
        ("sum(x[i] * x[j] for i, j in S) >= 0", "sum(x[i] * x[i] for i, j in S) >= 0"),
        ("H(X | Y = y) <= H(X, Y)", "H(X, Y = y) <= H(X, Y)"),
        ("I(X;Y) >= 0", "I(X;Y) > 0"),
        ("a * b <= a + c", "a * b <= a + b"),
    ],
)
def test_what_shows_by_its_form(right, wrong):
    assert not looks_natural(parse_claim(right), parse_claim(wrong))


@pytest.mark.parametrize(
    ("wrong", "plausible"),
    [("H(X|Y) <= H(X,Y) - H(X)", True), ("H(X|Y) <= H(Y) - H(X,Y)", False)],
)
def test_a_side_keeps_its_sign(wrong, plausible):
    right, slipped = parse_claim("H(X|Y) <= H(X,Y) - H(Y)"), parse_claim(wrong)
    assert looks_natural(right, slipped)
    formulas = right.steps[0].formula, slipped.steps[0].formula
    assert is_plausible(*formulas, Samples(right, Options())) == plausible


def test_steps_of_notes_that_are_not_in_the_notation_are_passed_over():
    checked = check_claim(CORRECT, Options())
    foreign = StepResult(Verdict.TESTED, reading="∫ f dx ≤ 1")
    passages = [replace(checked, steps=steps) for steps in ((), (foreign,), (*[foreign] * 9, *checked.steps))]
    *refused, made = exercises(passages, Options(), 3)
    assert [type(each) for each in refused] == [InputError] * 2
    assert len(made.claim.steps) == 4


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


def test_neither_its_title_nor_its_form_tells_whether_a_statement_is_true():
    text = 'claim c "Never below its tangent":\n  real x\n  exp(2*x) >= 1 + 2*x\n'
    claim = parse_claims(Source("c.claims", text)).claims[0]
    for seed in range(4):
        made = exercise(claim, Options(seed=seed))
        assert "tangent" not in made.title
        assert made.claim.steps[0].formula.operator != "="
