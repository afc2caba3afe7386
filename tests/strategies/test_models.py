import math
from pathlib import Path

import numpy as np
import pytest
from hypothesis import Phase, find, given, settings
from hypothesis.errors import InvalidArgument, NoSuchExample, Unsatisfiable

from proofcheck.measures import mutual_information
from proofcheck.source import InputError
from proofcheck.strategies import models
from proofcheck.strategies.falsifying import falsify
from tests.benchmarks.bench_hypothesis import false_steps

SETTINGS = Path(__file__).parents[2] / "properties" / "settings.claims"
SEEDED = settings(derandomize=True, database=None, deadline=None, max_examples=40)


def drawn(strategy):
    found = []

    @SEEDED
    @given(strategy)
    def keep(model):
        found.append(model)

    keep()
    return found


@pytest.mark.parametrize(
    ("assume", "zero", "varied"),
    [
        (["X -> Y -> Z"], "I(X;Z|Y)", "I(X;Z)"),
        (["independent(X, Y)"], "I(X;Y)", "H(X,Y)"),
        (["E[X] = 0"], "E[X]", "Var[X]"),
        (["x^2 + y^2 = 1"], "x^2 + y^2 - 1", "x"),
        (["x > y", "y > z"], "max(x, z) - x", "x - z"),
        (["real R", "integer n >= 1", "H(M) = n * R"], "H(M) - n * R", "R"),
        (["set S", "size(S) >= 20", "distribution P on S"], "max(20 - size(S), 0)", "H(P)"),
        (["random X ~ bernoulli(1/3)", "random Y"], "E[X] - 1/3", "I(X;Y)"),
    ],
)
def test_models_meet_their_premises_exactly_and_vary(assume, zero, varied):
    found = drawn(models(assume=assume))
    assert {model.exact(zero) for model in found} == {"0"}
    assert len({model.exact(varied) for model in found}) >= 4


def test_values_agree_with_the_measures():
    for model in drawn(models("I(X;Y|Z) <= I(X;Y)")):
        joint = model.value("law(X, Y, Z)")
        assert model.value("I(X;Y|Z)") == pytest.approx(mutual_information(joint, 0, 1, given=2), abs=1e-12)
        assert model.value("E[X]") == pytest.approx(model.value("law(X)") @ model.value("support(X)"))


def test_a_setting_gives_its_definitions():
    found = drawn(models(SETTINGS, "one-round", assume="size(Actions) >= 2"))
    for model in found:
        actions = len(model.value("Actions"))
        assert actions >= 2
        assert model.value("M").shape == (actions, actions)
        assert model.value("regret") == pytest.approx(-np.trace(model.value("M")), abs=1e-12)
        assert model.holds("independent(A, theta)")
        assert model.holds("0 <= E[L[a]] <= 1 for a in Actions")
    assert any(model.value("gain") > 0 for model in found)


def test_what_is_undefined_is_nan_and_does_not_hold():
    model = find(models(assume="x = 0"), lambda _: True, settings=SEEDED)
    assert math.isnan(model.value("x / x"))
    assert not model.holds("x / x = 1")
    assert not model.holds("x + 10^(-30) = 0")


def test_a_failure_shrinks():
    claim = "I(X;Y|Z) <= I(X;Y)"
    model = find(models(claim), lambda model: not model.holds(claim), settings=SEEDED)
    masses = model.value("law(X, Y, Z)")
    assert np.count_nonzero(masses) <= 4
    assert len(set(masses.flat)) == 2
    assert repr(model).startswith("Model(law(X, Y, Z) = {")


def test_contradictory_premises_have_no_model():
    with pytest.raises((NoSuchExample, Unsatisfiable)):
        find(models("x = 2", assume=["x > y", "y > x"]), lambda _: True, settings=SEEDED)


@pytest.mark.parametrize(
    ("expression", "message"),
    [("H(W)", "W is not declared"), ("X", "varies with the outcome"), ("H(", "expected")],
)
def test_a_bad_expression_is_an_error(expression, message):
    with pytest.raises(InputError, match=message):
        find(models("H(X) >= 0"), lambda _: True, settings=SEEDED).value(expression)


def test_a_vector_is_drawn_by_its_entries_and_a_matrix_is_refused():
    found = drawn(models("vector x, y in R^d\nassume ||x|| <= 1\n<x, y> <= ||y||"))
    lengths = [np.linalg.norm(model.value("x")) for model in found]
    assert 0 < max(lengths) <= 1 + 1e-9
    with pytest.raises(InputError, match="no models with matrices"):
        models("matrix A in R^(d×d)\ndet(A) = 0")


def test_a_name_must_pick_one_claim_or_setting():
    with pytest.raises(InvalidArgument, match="did you mean `one-round`"):
        models(SETTINGS, "one-rond")
    with pytest.raises(InvalidArgument, match="it has losses, one-round"):
        models(str(SETTINGS))


def test_hypothesis_alone_refutes_most_false_steps_of_the_lecture():
    profile = settings(max_examples=100, database=None, phases=[Phase.generate])
    found = [falsify(premises, [goal], [goal], profile, 0, name) for name, premises, goal in false_steps()]
    assert len(found) == 30
    assert sum(refutation is not None for refutation in found) >= 25


def test_a_seed_fixes_the_counterexample():
    name, premises, goal = next(each for each in false_steps() if each[0] == "lemma-3.2-step-9")
    profile = settings(max_examples=100, database=None, phases=[Phase.generate])
    first, again, other = (falsify(premises, [goal], [goal], profile, seed, name) for seed in (1, 1, 2))
    assert repr(first.model) == repr(again.model) != repr(other.model)
