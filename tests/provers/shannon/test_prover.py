"""The Shannon prover alone, with the kernel behind it."""

import random
import subprocess
import sys
from itertools import combinations
from pathlib import Path

import highspy
import pytest

import proofcheck
from proofcheck.checker import check_claim
from proofcheck.core.elaborate import elaborate
from proofcheck.kernel.counterexample import refute
from proofcheck.kernel.shannon import check
from proofcheck.kernel.storage import goal_of
from proofcheck.notation import parse_claims, read_source
from proofcheck.options import Options
from proofcheck.provers import shannon
from tests.shannon_families import FAMILIES, Problem, collect, information, problem


def cases(path):
    parsed = parse_claims(read_source(Path(__file__).parents[2] / path))
    if parsed.errors:
        raise parsed.errors[0]
    return pytest.mark.parametrize("claim", parsed.claims, ids=lambda claim: claim.name)


def is_proved(goal, deep=True):
    certificate = shannon.prove(goal) or (deep and shannon.prove(goal, deep=True))
    return bool(certificate and check(goal, certificate))


def goal_for(chosen, assumptions=()):
    lines = [f"assume {line}" for line in (*chosen.assumptions(), *assumptions)]
    return goal_of("\n".join([*lines, chosen.claim()]))


@cases("kernel/shannon/cases/true.claims")
def test_proves(claim):
    assert all(map(is_proved, elaborate(claim).steps))
    assert all(step.proof.lines for step in check_claim(claim, Options()).steps)


@pytest.mark.parametrize("claim", ["I(A;B) <= I(A;B|C) + I(A;B|D) + I(C;D)", "H(X) + H(Y) <= H(X,Y,Z,W)"])
def test_copies_prove_nothing_false(claim):
    assert shannon.prove(goal_of(claim), deep=True, share=0.1) is None


@cases("provers/shannon/cases/copy.claims")
def test_copy_lemma(claim):
    [goal] = elaborate(claim).steps
    assert not is_proved(goal, deep=False)
    assert "not of Shannon type" in shannon.remark(goal)
    assert is_proved(goal)


def test_only_a_linear_claim_gets_a_remark():
    assert shannon.remark(goal_of("H(X) <= 10000"))
    assert not shannon.remark(goal_of("I(X;Y)^2 <= H(X) * H(Y)"))


def test_too_many_variables_are_left_to_the_search():
    goal = goal_of("random X[i,j] for i, j in 1..100\nH(X) <= sum(H(X[i,j]) for i, j in 1..100)")
    assert not is_proved(goal)


def test_a_weight_too_long_to_write_is_left_to_the_others():
    assert not is_proved(goal_of(f"{'10^1000 * ' * 5} H(X) >= 0"))


def test_little_effort_keeps_the_programs_small():
    goal = goal_for(problem("cancelling", 16, 14))
    assert shannon.prove(goal, deep=True)
    assert not shannon.prove(goal, deep=True, share=0)


def test_beyond_the_complete_program_guesses_are_widened():
    goal = goal_for(problem("cancelling", 18, 16))
    assert not is_proved(goal, deep=False)
    assert is_proved(goal)


def test_a_budget_stops_the_search_for_copies():
    goal = goal_of("2 I(C;D) <= I(A;B) + I(A; C,D) + 3 I(C;D|A) + I(C;D|B)")
    assert shannon.prove(goal, deep=True, seconds=0) is None


@pytest.mark.parametrize("family", FAMILIES)
@pytest.mark.parametrize("n", [3, 8, 12])
def test_families_need_no_deep_search(family, n):
    for seed in range(3):
        chosen = problem(family, n, seed)
        goal = goal_for(chosen)
        assert is_proved(goal, deep=False) == chosen.true
        assert chosen.true or refute(goal, shannon.fair_bit(goal))


@pytest.mark.parametrize("family", ["chain", "han", "shearer"])
def test_fifty_variables(family):
    assert is_proved(goal_for(problem(family, 50)), deep=False)


def least_on_polymatroids(n, form, zeros):
    """The textbook linear program, with every elemental inequality and nothing else."""
    everything = (1 << n) - 1
    rows = [information(1 << i, 1 << i, everything ^ 1 << i) for i in range(n)]
    for i, j in combinations(range(n), 2):
        rows += [information(1 << i, 1 << j, k) for k in range(everything) if not k & (1 << i | 1 << j)]
    solver = highspy.Highs()
    solver.silent()
    solver.addCols(
        1 << n, [form.get(k, 0) for k in range(1 << n)], [0] * (1 << n), [1] * (1 << n), 0, [], [], []
    )
    for high, terms in [*((highspy.kHighsInf, row) for row in rows), *((0, zero) for zero in zeros)]:
        row = collect(terms)
        solver.addRow(0, high, len(row), list(row), list(row.values()))
    solver.run()
    return solver.getObjectiveValue()


def random_sets(n, rng):
    while True:
        roles = [rng.choice("aabbcc--") for _ in range(n)]
        a, b, c = (sum(1 << k for k in range(n) if roles[k] == role) for role in "abc")
        if a:
            return a, b or a, c


@pytest.mark.parametrize(("n", "count"), [(3, 400), (4, 1100), (5, 450), (6, 50), (7, 15)])
def test_agrees_with_the_full_linear_program(n, count):
    rng, verdicts = random.Random(n), []
    while len(verdicts) < count:
        weights = [-1, *rng.choices([1, 1, 2, 3], k=rng.randrange(1, 3 * n))]
        terms = (term for weight in weights for term in information(*random_sets(n, rng), weight))
        chosen = Problem(n, collect(terms), markov=False, true=True)
        zeros = [random_sets(n, rng) for _ in range(rng.choice([0, 0, 1, 2, 3]))]
        if chosen.form:
            groups = [[",".join(chosen.names(mask)) for mask in zero] for zero in zeros]
            goal = goal_for(chosen, [f"I({a}; {b}{c and ' | '}{c}) = 0" for a, b, c in groups])
            expected = least_on_polymatroids(n, chosen.form, [information(*zero) for zero in zeros]) > -1e-7
            assert is_proved(goal, deep=False) == expected, chosen.claim()
            verdicts.append(expected)
    assert 0.2 < sum(verdicts) / count < 0.8


@pytest.mark.parametrize(
    ("claim", "verdict"),
    [
        ("I(X;Y) <= 0.999999999999 H(X)", "refuted"),
        ("H(X) + 1/0 >= 1/0", "skipped"),
        ("H(X, log(0)) >= 0", "skipped"),
        ("random X in [1, 0]\nH(X) >= 0", "skipped"),
        ("random X, Y in {0, 1}\nH(X | Y = 2) >= 0", "skipped"),
    ],
)
def test_verdicts(claim, verdict):
    assert proofcheck.check(claim).verdict == verdict


def test_an_identity_loads_no_solver():
    script = (
        "import sys, proofcheck;"
        "print(proofcheck.check('I(X;Y) = H(X) - H(X|Y)').verdict,"
        "      *{'sympy', 'highspy', 'numpy'} & sys.modules.keys())"
    )
    assert subprocess.check_output([sys.executable, "-c", script], text=True) == "proved\n"
