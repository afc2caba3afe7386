from dataclasses import replace

from click import unstyle

from proofcheck.report import text, wording
from proofcheck.report.terminal import WIDTH, changed
from proofcheck.results import ClaimResult, Example, Repair, Report, StepResult, Verdict
from proofcheck.source import InputError, Source, Span

SOURCE = Source("a.claims", "claim slip:\n  H(X,Y) = H(X) + H(Y)\n")
SPAN = Span(SOURCE, 21, 34)
COPY = Example(
    sizes={},
    values={},
    variables=("X", "Y"),
    outcomes=(("0", "0", "1/2"), ("1", "1", "1/2")),
    lhs="log(2)",
    rhs="2*log(2)",
    lhs_float=0.693147,
    rhs_float=1.386294,
    words="X is a fair bit, Y = X",
)
REPAIR = Repair("condition", "H(X, Y) = H(X) + H(Y | X)", Verdict.PROVED)
REFUTED = StepResult(Verdict.REFUTED, SPAN, "H(X, Y) = H(X) + H(Y)", counterexample=COPY, repairs=(REPAIR,))
CLAIM = ClaimResult("slip", (REFUTED,), span=Span(SOURCE, 0, 11))


def shown(*claims, **options):
    return unstyle(text.render(Report(claims), **options))


def error_lines(line, start, end):
    return unstyle(text.render_error(InputError("no", Span(Source("a", line), start, end)))).splitlines()[1:]


def test_a_refuted_step():
    assert shown(CLAIM).splitlines() == [
        "a.claims",
        "  ✗ refuted  slip",
        "",
        "✗ refuted  slip  a.claims:2:10",
        "  2 │   H(X,Y) = H(X) + H(Y)",
        "    │          ^^^^^^^^^^^^^",
        "  read as     H(X, Y) = H(X) + H(Y)",
        "  false when  X is a fair bit, Y = X",
        "               X  Y │  Pr",
        "              ──────┼─────",
        "               0  0 │ 1/2",
        "               1  1 │ 1/2",
        "  left side   log(2) ≈ 0.6931",
        "  right side  2*log(2) ≈ 1.386",
        "  try         H(X, Y) = H(X) + H(Y | X)   (condition; proved)",
        "",
        "1 claim: 1 refuted. 1 claim to look at.",
    ]


def test_an_expected_refutation_is_one_line_unless_more_is_asked():
    expected = replace(CLAIM, expect="refuted")
    assert "slip  as expected" in shown(expected)
    assert "false when" not in shown(expected)
    assert "false when" in shown(expected, verbose=True)


def test_what_notes_skip_is_counted_but_not_listed():
    skipped = replace(CLAIM, steps=(StepResult(Verdict.SKIPPED, SPAN, reason="an integral"),), in_notes=True)
    assert "an integral" not in shown(skipped)
    assert "an integral" in shown(skipped, verbose=True)


def test_carets_line_up_after_tabs_and_wide_characters():
    assert error_lines("\t熵 = ?", 5, 6) == ["  1 │  熵 = ?", "    │       ^"]


def test_a_long_line_is_cut_around_the_place():
    source, carets = error_lines("a" * 500 + "HERE" + "b" * 500, 500, 504)
    assert len(source) <= WIDTH
    assert (source.index("HERE"), carets.count("^")) == (carets.index("^"), 4)


def test_a_users_text_cannot_steer_the_terminal():
    claim = replace(CLAIM, name="a\x1b]0;title\x07", steps=(replace(REFUTED, reading="\x1b]0;x"),))
    assert "\x1b]" not in text.render(Report((claim,)))


def test_close_sides_get_enough_digits():
    assert wording.decimals(replace(COPY, lhs_float=0.1405838, rhs_float=0.140625)) == (
        "≈ 0.14058",
        "≈ 0.14062",
    )


def test_a_family_is_written_as_one():
    values = {"P[0]": "1", "P[1]": "0", "x[1]": "2", "x[2]": "3", "m[0,0]": "4", "m[0,1]": "5", "t": "6"}
    assert wording.assignments(values) == ["P = (1, 0)", "x[1..2] = (2, 3)", "m[0] = (4, 5)", "t = 6"]


def test_a_long_repair_is_cut_around_its_change():
    terms = " + ".join(["H(X)"] * 40)
    line = unstyle(changed(f"{terms} + H(Y) + {terms}", f"{terms} - H(Y) + {terms}", 60))
    assert line[0] == line[-1] == "…"
    assert "- H(Y)" in line
    assert len(line) < 70
