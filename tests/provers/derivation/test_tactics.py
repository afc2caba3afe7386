"""The tactics, with the kernel as judge and the search for counterexamples switched off."""

from pathlib import Path

import pytest

from proofcheck.core.elaborate import elaborate
from proofcheck.core.terms import make, num
from proofcheck.kernel.derivation import check
from proofcheck.kernel.derivation.formulas import OUTCOMES, size
from proofcheck.notation import parse_claim, parse_claims, read_source
from proofcheck.provers.derivation import prove, prover
from proofcheck.provers.derivation.conditions import seeking
from proofcheck.provers.derivation.real_lemmas import enclosures
from proofcheck.provers.derivation.samples import refutes

FILES = [Path(__file__).with_name(name) for name in ("textbook.txt", "learning.txt")]
CLAIMS = [claim for path in FILES for claim in parse_claims(read_source(path)).claims]


def expecting(verdict):
    return [pytest.param(elaborate(c).steps[0], id=c.name) for c in CLAIMS if c.expect == verdict]


@pytest.mark.parametrize("goal", expecting("proved"))
def test_textbook_inequalities_are_proved(goal):
    certificate = prove(goal)
    assert certificate
    check(goal, certificate)


@pytest.mark.parametrize("goal", expecting("refuted"))
def test_near_misses_are_not_proved_even_if_no_sample_stops_the_search(goal, monkeypatch):
    monkeypatch.setattr(prover, "is_hopeless", lambda scope, formula: False)
    assert prove(goal) is None


def goal_of(text):
    return elaborate(parse_claim(text.replace("; ", "\n"))).steps[0]


def doubling(times):
    lets = [f"let a{i + 1} = a{i} + a{i}" for i in range(times)]
    return goal_of("; ".join(["real a0 > 0", *lets, f"a{times} >= a0"]))


def test_a_formula_that_is_too_long_to_walk_is_given_up():
    assert prove(doubling(10))
    assert prove(doubling(100)) is None


def test_a_certificate_has_no_numeral_too_long_to_store():
    assert prove(goal_of("exp(x) >= 1 + x - 1/10^50"))
    assert prove(goal_of("exp(x) >= 1 + x - 1/10^5000")) is None


def test_a_sum_over_the_outcomes_is_no_constant():
    scope = seeking(goal_of("random X; X <= X").context, 10**6).scope
    assert enclosures(scope, scope.normal(make("log", size(OUTCOMES)))) == []
    assert len(enclosures(scope, scope.normal(make("log", num(2))))) == 2


@pytest.mark.parametrize(
    ("text", "is_refuted"),
    [
        ("real x, y; x^2 <= y^2", True),
        ("real x; real y in [abs(x), inf); x^2 <= y^2", False),
        ("real x, y; assume 0 <= x; assume x <= y; x^2 <= y^2", False),
        ("Var[X] <= E[X]", True),
        ("E[(X + 10^12)^2] - E[X + 10^12]^2 = Var[X]", False),
        ("H(X) <= H(X, Y)", False),
        ("H(X, Y) <= H(X)", True),
        ("TV(P, Q) <= 1/2", True),
        ("TV(P, Q) <= 1", False),
        ("set S; distribution P, M on S; assume M[x] = P[x] for x in S; 1 <= TV(P, M)", True),
        ("integer n >= 2; sum(t for t in 1..n) <= n + 2", True),
        ("integer n >= 2; n + 1 <= sum(t for t in 1..n)", False),
    ],
)
def test_samples_refute_false_goals_only(text, is_refuted):
    goal = goal_of(text)
    world = seeking(goal.context, 10**6)
    assert refutes(world.scope, world.translation.goal(goal.statement)) == is_refuted
