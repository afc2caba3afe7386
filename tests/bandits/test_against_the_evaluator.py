"""The lab and the general evaluator share no reasoning, and agree on the lecture's own setting."""

import json
from fractions import Fraction
from pathlib import Path

import numpy as np
import pytest
from flint import fmpq

from proofcheck.bandits import analyse, parse_bandit
from proofcheck.core.elaborate import elaborate
from proofcheck.kernel.counterexample import inspect
from proofcheck.models.model import Block, Model
from proofcheck.notation import parse_claims
from proofcheck.source import Source

ROOT = Path(__file__).parents[2]
REFERENCE = json.loads((ROOT / "tests/cases/bandit-reference.json").read_text())["instances"]
CLAIM = """
import "settings.claims"
claim figures using thompson-by-history:
  regret = gain[T]
         = max(regret_at[T,h]^2 for h in support(Past[T])) / gain[T]
"""


def exact(*fractions):
    return np.array([fmpq(*Fraction(each).as_integer_ratio()) for each in fractions])


def as_model(bandit, horizon):
    losses = sorted({loss for row in bandit.loss for law in row for loss in law})
    params = len(bandit.prior)
    sizes = {("Actions",): bandit.actions, ("Params",): params, ("Outcomes",): len(losses), ("T",): horizon}
    values = {("loss", o): exact(loss) for o, loss in enumerate(losses)}
    for p, a, o in np.ndindex(params, bandit.actions, len(losses)):
        values["D", a, p, o] = exact(bandit.loss[p][a].get(losses[o], 0))
    theta = Block({("theta",): np.arange(params)[:, None]}, exact(*bandit.prior)[:, None])
    return Model(sizes, values, [theta])


@pytest.mark.parametrize(
    "instance", [REFERENCE[i] for i in (0, 1, 3, 6)], ids=lambda instance: instance["name"]
)
def test_the_second_round(instance):
    bandit = parse_bandit(instance)
    [claim] = parse_claims(Source(str(ROOT / "properties/lab.claims"), CLAIM)).claims
    [first], [second] = (inspect(goal, as_model(bandit, 2)).points for goal in elaborate(claim).steps)
    last = analyse(bandit, 2).horizons[-1]
    assert Fraction(str(first.lhs)) == last.bayes_regret
    assert float(first.rhs) == pytest.approx(float(last.round_information_gain), rel=1e-14)
    assert float(second.rhs) == pytest.approx(float(last.round_max_ratio_scalar_denominator), rel=1e-14)
