import json
from fractions import Fraction
from pathlib import Path

import numpy as np
import pytest
from pytest import approx

from proofcheck.bandits import analyse, analysis, one_step, parse_bandit
from proofcheck.bandits.report import as_json
from proofcheck.source import InputError

REFERENCE = json.loads((Path(__file__).parents[1] / "cases/bandit-reference.json").read_text())["instances"]
each_instance = pytest.mark.parametrize("instance", REFERENCE, ids=lambda instance: instance["name"])
NO_RATIO = -1
COIN = {"prior": ["1/2", "1/2"], "means": [["1/4", "3/4"], ["3/4", "1/4"]]}


def figures(rounds):
    names = REFERENCE[0]["horizons"][0]
    values = [getattr(each, name) for each in rounds for name in names]
    return [NO_RATIO if value is None else float(value) for value in values]


def in_floats(monkeypatch, bandit, horizon, **options):
    with monkeypatch.context() as patch:
        patch.setattr(analysis, "EXACT_COST", 0)
        return analyse(bandit, horizon, **options).horizons


@each_instance
def test_the_json_matches_the_reference_digit_for_digit(instance):
    found = json.loads(as_json(analyse(parse_bandit(instance), 5)))
    for field in ("mean_loss", "optimal_action", "one_step"):
        assert found[field] == instance[field]
    for row, expected in zip(found["horizons"], instance["horizons"], strict=True):
        assert {name: row[name] for name in expected} == expected


@each_instance
def test_floats_match_the_reference(instance, monkeypatch):
    rounds = in_floats(monkeypatch, parse_bandit(instance), 5)
    expected = [float(Fraction(value or NO_RATIO)) for row in instance["horizons"] for value in row.values()]
    assert {each.method for each in rounds} == {"enumerated"}
    assert figures(rounds) == approx(expected, rel=1e-12)


@pytest.mark.parametrize("seed", range(12))
def test_floats_merge_the_same_histories_as_fractions(seed, monkeypatch):
    """Quarters and sixths, with zeros: many different histories share a posterior."""
    random = np.random.default_rng(seed)
    means = [[f"{n}/12" for n in random.choice([0, 2, 3, 4, 6, 8, 9, 12], 3)] for _ in range(4)]
    bandit = parse_bandit({"prior": ["1/2", "1/4", "1/8", "1/8"], "means": means})
    exact = analyse(bandit, 5).horizons
    assert exact[-1].method == "exact"
    assert figures(in_floats(monkeypatch, bandit, 5)) == approx(figures(exact), rel=1e-11)


def test_tiny_gains_keep_their_digits(monkeypatch):
    bandit = parse_bandit({"prior": ["1/2", "1/2"], "means": [[0, 1], [1, "1/2"]]})
    exact = analyse(bandit, 24).horizons
    assert exact[-1].method == "exact"
    assert exact[-1].round_information_gain < 1e-50
    assert float(exact[11].round_max_ratio_scalar_denominator) == approx(4.4e13, rel=0.01)
    assert figures(in_floats(monkeypatch, bandit, 24)) == approx(figures(exact), rel=1e-9, abs=0)


def test_a_long_horizon_outlasts_underflow():
    bandit = parse_bandit({"prior": ["1/2", "1/2"], "means": [[0.01, 0.99], [0.99, 0.01]]})
    rounds = analyse(bandit, 600).horizons
    assert rounds[-1].distinct_posteriors == 600
    assert rounds[-1].bayes_regret == approx(rounds[50].bayes_regret, rel=1e-12)


def test_simulated_intervals_cover_the_truth(monkeypatch):
    bandit = parse_bandit(REFERENCE[2])
    truth = analyse(bandit, 12).horizons[-1]
    monkeypatch.setattr(analysis, "ENUMERATED_COST", 1000)
    samples = [analyse(bandit, 12, runs=300, seed=seed).horizons[-1] for seed in range(100)]
    assert {(each.method, each.distinct_posteriors) for each in samples} == {("simulated", None)}
    for name in ("bayes_regret", "round_regret", "round_information_gain"):
        intervals = [each.intervals[name] for each in samples]
        assert 87 <= sum(low <= getattr(truth, name) <= high for low, high in intervals) < 100
    assert analyse(bandit, 12, runs=300, seed=0).horizons[-1] == samples[0]


def test_the_posterior_is_the_next_prior():
    after = parse_bandit(COIN).after(0, 1).after(1, 0)
    assert after.prior == (Fraction(1, 10), Fraction(9, 10))
    assert one_step(after).regret == Fraction(9, 100)
    with pytest.raises(InputError, match="action 0 cannot lose 2"):
        after.after(0, 2)
    with pytest.raises(InputError, match="no action -1"):
        after.after(-1, 0)


@each_instance
def test_regret_stays_under_the_bounds(instance):
    result = analyse(parse_bandit(instance), 7)
    lecture, sharp = result.bounds
    assert all(each.bayes_regret <= sharp.at(each.T) <= lecture.at(each.T) for each in result.horizons)


def test_larger_losses_are_analysed_with_no_bound():
    result = analyse(parse_bandit({"prior": [0.5, 0.5], "loss": [[{0: 1}, {2: 1}], [{2: 1}, {0: 1}]]}), 2)
    assert result.one_step.frobenius_sq == 1 > result.one_step.information
    assert result.bounds == ()


def test_a_linear_bandit_breaks_its_bound_in_the_first_round():
    data = {"prior": [0.5, 0.5], "features": [[1], [0], [0.5]], "parameters": [[0], [1]]}
    result = analyse(parse_bandit(data), 1)
    assert result.horizons[0].bayes_regret == Fraction(1, 4)
    assert [bound.formula for bound in result.bounds[1:]] == ["√(T d H(A*) / 2)", "d √(T log T)"]
    assert result.bounds[2].at(1) == 0


def test_a_bandit_with_nothing_to_learn():
    last = analyse(parse_bandit({"prior": [1], "means": [[0.5]]}), 3).horizons[-1]
    assert (last.bayes_regret, last.max_ratio_up_to_T, last.distinct_posteriors) == (0, None, 1)


@pytest.mark.parametrize(("horizon", "runs"), [(0, None), (10**9, None), (1, 1), (1, 10**12)])
def test_limits(horizon, runs):
    with pytest.raises(InputError, match=r"from [12] to"):
        analyse(parse_bandit(COIN), horizon, runs=runs)
