import subprocess
import sys

import pytest

import proofcheck


def test_a_proof_under_an_assumption():
    result = proofcheck.check("I(X;Y) >= I(X;Z)", assume=["X -> Y -> Z"])
    assert result.verdict == "proved"
    assert result.steps[0].proof.used == ("X -> Y -> Z",)
    assert result.counterexample is None
    assert result


def test_one_assumption_needs_no_list():
    assert proofcheck.check("I(X;Y) = 0", "independent(X, Y)").verdict == "proved"


def test_a_refuted_claim_is_falsy_and_prints_its_counterexample():
    result = proofcheck.check("H(X,Y) = H(X) + H(Y)")
    assert not result
    assert result.counterexample.lhs_float < result.counterexample.rhs_float
    assert "refuted" in repr(result)
    assert "\x1b" not in repr(result)


def test_repairs_come_only_on_request():
    claim = "H(X|Y) = H(X,Y) - H(X)"
    assert proofcheck.check(claim).steps[0].repairs == ()
    assert proofcheck.check(claim, repairs=True).steps[0].repairs[0].new == "Y"


def test_latex():
    assert proofcheck.check(r"H(X \mid Y) \le H(X)").verdict == "proved"


def test_bad_input_raises_with_its_place():
    with pytest.raises(proofcheck.InputError) as raised:
        proofcheck.check("H(X|) >= 0")
    assert raised.value.span.column == 5


def test_files_keep_their_errors_beside_their_results(tmp_path):
    (tmp_path / "a.claims").write_text("claim good:\n  H(X) >= 0\nclaim bad:\n  H(X >= 0\n")
    report = proofcheck.check_files(tmp_path)
    assert [claim.name for claim in report.claims] == ["good"]
    assert (len(report.errors), report.exit_status, bool(report)) == (1, 2, False)


def test_a_notebook_gets_a_fragment_not_a_page():
    fragment = proofcheck.check("H(X) <= H(Y)")._repr_html_()
    assert "<math" in fragment
    assert "<body" not in fragment


def test_every_public_name_exists():
    assert all(getattr(proofcheck, name) for name in proofcheck.__all__)
    assert not hasattr(proofcheck, "prove")


def loaded_by(code):
    program = f"{code}\nimport sys\nprint(*sys.modules)"
    return set(subprocess.check_output([sys.executable, "-c", program], text=True).split())


def test_importing_loads_nothing_else():
    assert {name for name in loaded_by("import proofcheck") if "proofcheck" in name} == {"proofcheck"}


def test_an_entropy_identity_loads_no_heavy_library_and_no_cache():
    loaded = loaded_by("import proofcheck; proofcheck.check('H(X,Y) = H(X) + H(Y|X)')")
    assert not loaded & {"sympy", "hypothesis", "numpy", "jinja2", "sqlite3", "click"}


@pytest.mark.parametrize(
    "text",
    [
        "sum(x^{2} for x in 1..3) = 14",
        "real x\nlet y = e^{-x}\ny > 0",
        r'claim a "On $H$": H(X) >= 0 by Lemma \ref{x}  # \checked',
    ],
)
def test_the_notation_is_never_read_as_latex(text):
    assert proofcheck.check(text).verdict == "proved"


@pytest.mark.parametrize(
    ("text", "reading"),
    [("a^{2} + b^{2} >= 2ab", "a^2 + b^2 >= 2 * a * b"), ("H(X^{n}) >= 0", "H(X[1..n]) >= 0")],
)
def test_latex_needs_no_backslash(text, reading):
    assert proofcheck.check(text).steps[0].reading == reading


def test_a_condition_inside_a_reason_is_pointed_out():
    [step] = proofcheck.check("x^2 >= x  by algebra if x >= 1").steps
    assert step.verdict == "refuted"
    assert "part of the reason" in step.notes[0]
    assert proofcheck.check("x^2 >= x if x >= 1  by algebra").verdict == "proved"


def test_assumptions_may_come_from_a_generator():
    assert proofcheck.check("H(X|Y) = H(X)", (f"I(X;{v}) = 0" for v in "YZ")).verdict == "proved"


@pytest.mark.parametrize("budget", [0, -1, float("nan"), float("inf")])
def test_a_budget_is_a_positive_number(budget):
    with pytest.raises(ValueError, match="positive number of seconds"):
        proofcheck.check("x > 0", budget=budget)
