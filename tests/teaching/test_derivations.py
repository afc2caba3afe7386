from pathlib import Path

import pytest

from proofcheck.checker import check_claim
from proofcheck.notation import parse_claim, to_text
from proofcheck.options import Options
from proofcheck.results import ClaimResult, StepResult, Verdict
from proofcheck.runner import check_paths
from proofcheck.source import InputError
from proofcheck.teaching.derivations import derivation
from proofcheck.teaching.exercises import exercise

XYZ = "random X, Y, Z"


def passage(*steps):
    """Each step is checked under its own premises."""
    results = [check_claim(parse_claim(step, premises), Options()).steps[0] for step, *premises in steps]
    return ClaimResult("line-1", tuple(results), premises=results[0].premises, in_notes=True)


def verdicts(claim):
    return [step.verdict for step in check_claim(claim, Options(explain=False)).steps]


def test_each_step_keeps_its_premises():
    result = passage(
        ("I(X;Z) = I(Z;X)", XYZ),
        ("I(Z;X) <= I(X;Y)", XYZ, "X -> Y -> Z"),
        ("I(X;Y) <= 0", XYZ, "independent(X, Y)"),
    )
    assert verdicts(derivation(result, Options())) == ["proved"] * 3


def test_a_false_step_is_not_made_true_by_the_premise_of_another():
    result = passage(("0 >= I(X;Y)", XYZ, "independent(X, Y)"), ("I(X;Y) = 0", XYZ), ("0 <= H(X)", XYZ))
    assert verdicts(derivation(result, Options())) == ["refuted", "proved"]


def test_steps_that_do_not_go_on_from_each_other_are_no_chain():
    claim = derivation(passage(("I(X;Y) <= H(X)", XYZ), ("H(Y) <= H(Y,Z)", XYZ)), Options())
    assert [to_text(step.formula) for step in claim.steps] == ["I(X; Y) <= H(X)"]


@pytest.mark.parametrize("reading", [r"\int f = 1", "H(X) <= 0"])
def test_a_step_that_held_only_outside_the_notation_is_not_set(reading):
    with pytest.raises(InputError, match="gives no exercise"):
        derivation(ClaimResult("line-1", (StepResult(Verdict.TESTED, reading=reading),)), Options())


def test_no_true_step_of_notes_is_keyed_false(tmp_path):
    notes = r"Let $X$ take values in $\mathcal{X}$. Then $$I(X;Y) \le H(X) \le \log|\mathcal{X}|.$$"
    Path(tmp_path / "a.md").write_text(notes)
    [result] = check_paths([tmp_path / "a.md"], Options()).claims
    assert verdicts(derivation(result, Options())) == ["proved", "proved"]


def test_a_step_that_its_author_calls_false_is_never_keyed_true():
    claim = parse_claim("claim a:\n integer n >= 1\n sum(1/i for i in 1..n) <= 30  expect refuted")
    with pytest.raises(InputError, match="said to be false"):
        exercise(claim, Options())
