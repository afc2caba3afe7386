import re
from dataclasses import replace

import pytest

import proofcheck
from proofcheck.notation import parse_claim
from proofcheck.options import Options
from proofcheck.report import figures, html
from proofcheck.report.plot import Series, plot, ticks
from proofcheck.report.stories import mended, stories
from proofcheck.results import Proof, Repair, Report, StepResult, Verdict
from proofcheck.runner import check_source
from proofcheck.source import Source
from proofcheck.teaching.anatomy import term_by_term
from tests.report.pages import elements, parsed

CLAIMS = """\
claim long-chain "<script>alert(1)</script> & <img src=x>":
  H(X,Y,Z) = H(X) + H(Y|X) + H(Z|X,Y) + I(X;Y) - I(Y;X) + I(X;Z|Y) - I(Z;X|Y)    by <b>chain</b>
           = H(X) + H(Y|X) + H(Z|Y)
           <= H(X) + H(Y) + H(Z)
claim inverted:
  set S
  distribution P, Q on S
  KL(P || Q) = sum(P[x] * log(Q[x] / P[x]) for x in S)
claim unreadable:
  H(X) <iframe> "
"""


@pytest.fixture(scope="module")
def report():
    return check_source(Source("<i>a</i>.claims", CLAIMS), Options())


@pytest.fixture(scope="module")
def page(report):
    return html.render(report)


def story_of(result):
    return stories(Report((result,)))[0][0]


def test_the_page_stands_alone_and_users_text_stays_text(page):
    assert not {tag for tag, _ in elements(page)} & {"script", "img", "iframe", "link", "i"}
    assert all(attributes.get("href", "#").startswith("#") for _, attributes in elements(page))
    assert not re.search(r"url\(|@import", page)
    assert "&lt;script&gt;alert(1)&lt;/script&gt; &amp; &lt;img" in page


def test_only_the_steps_that_need_a_look_are_unfolded(page):
    steps = [(a["class"], "open" in a) for tag, a in elements(page) if tag == "details" and "class" in a]
    assert steps == [
        ("step proved", False),
        ("step refuted", True),
        ("step proved", False),
        ("step refuted", True),
    ]


def test_only_an_inequality_has_a_plot(page):
    assert page.count('<figure class="plot">') == 1


def test_the_terms_add_up_to_their_side(report):
    example = report.claims[0].steps[1].counterexample
    parts = term_by_term(parse_claim(report.claims[0].steps[1].reading), example)
    right = [part for part in parts if part.side == 1]
    assert [part.term for part in right] == ["H(X)", "H(Y | X)", "H(Z | Y)"]
    assert sum(part.approximate for part in right) == pytest.approx(example.rhs_float)


def test_a_sum_is_taken_apart_by_its_index(report):
    step = story_of(report.claims[1])
    assert [part.at for part in step.parts] == ["x = 0", "x = 1"]
    assert sum(part.approximate for part in step.parts) == pytest.approx(step.result.counterexample.rhs_float)


def test_strips_show_variables_and_distributions(report):
    for step, names in ((report.claims[0].steps[1], "XYZ"), (report.claims[1].steps[0], "PQ")):
        strips = figures.strips(step.counterexample, step.premises)
        assert [strip.name for strip in strips] == list(names)
        assert all(sum(cell.share for cell in strip.cells) == pytest.approx(1) for strip in strips)


def test_a_function_is_not_drawn_as_a_distribution():
    premises = ["set S", "distribution P on S", "function f: S -> [0, 1]", "sum(f(x) for x in S) = 1"]
    (step,) = proofcheck.check("sum(P[x] * f(x) for x in S) >= 1/2", premises).steps
    assert [strip.name for strip in figures.strips(step.counterexample, step.premises)] == ["P"]


def test_a_plot_says_how_often_a_step_fails():
    def failures(claim):
        drawn = story_of(proofcheck.check(claim, ["real x in [0, 1]"])).plot
        failed, models = re.search(r"fails in (\d+) of (\d+)", drawn).groups()
        return int(failed) / int(models)

    assert 0 < failures("x <= 9/10") < failures("x <= 1/10") < 1


def test_ticks_are_round_and_enclose_the_values():
    assert ticks([0, 0.93]) == pytest.approx([0, 0.2, 0.4, 0.6, 0.8, 1])
    assert ticks([1, 3]) == [1, 2, 3]
    assert ticks([0]) == [0, 1]


def test_a_plot_leaves_out_what_is_not_finite():
    drawn = plot([Series("<a>", [(0, 0), (1, float("inf")), (2, 1)])], "x", "y")
    assert [len(a["points"].split()) for tag, a in elements(drawn) if tag == "polyline"] == [2, 2]
    assert "&lt;a&gt;" in drawn


def test_a_declared_name_that_would_be_ambiguous_is_typeset():
    result = proofcheck.check("random XY\nH(X) <= H(X, XY)")
    (row,) = parsed(html.render(Report((result,)))).having("display")
    assert row.one("text").find(".//math") is not None


def test_claims_show_their_comments_and_reasons():
    text = "# Why it holds.\nclaim c:\n  H(X,Y) = H(X) + H(Y|X)   by the <chain> rule\n"
    page = parsed(html.render(check_source(Source("a.claims", text), Options())))
    assert page.one("paragraph").words == "Why it holds."
    assert page.one("text", "reason").words == "by the <chain> rule"


@pytest.mark.parametrize(
    ("reading", "repaired", "mark", "marked"),
    [
        ("H(X) <= H(Y | Z)", "H(X) <= H(Y | W)", "changed", "W"),
        ("x <= y^2 + 1", "x <= y^2", "removed", "+1"),
        ("||x|| = «a b»", "||x|| = -«a b»", "changed", "-"),
        ("x <= y", "assume X -> Z -> W", "changed", "W"),
    ],
)
def test_a_repair_highlights_what_it_changes(reading, repaired, mark, marked):
    step = StepResult(Verdict.REFUTED, reading=reading, premises=("assume X -> Z -> Y",))
    shown = parsed(mended(step, Repair("sign", repaired, Verdict.TESTED)))
    assert "".join(each.words for each in shown.having(mark)) == marked


def test_a_proof_is_typeset_in_the_authors_letters_and_states_its_lemmas():
    result = proofcheck.check(
        "abs(sum(x[t] for t in 1..T)) <= sum(abs(x[t]) for t in 1..T)",
        ["integer T >= 1", "real x[t] for t in 1..T"],
    )
    page = parsed(html.render(Report((result,))))
    letters = {each.text for line in page.having("proof-line") for each in line.iter("mi")}
    assert letters == {"x", "t", "T"}
    assert page.one("lemma").words.startswith("The triangle inequality")
    assert "≤" in page.one("lemma").words


def test_a_proof_of_an_unknown_kind_is_shown_in_its_own_words():
    result = proofcheck.check("H(X) >= 0")
    proof = Proof("a new method", ("first <this>", "  then that"), r"\broken{", lemmas=("unheard-of",))
    result = replace(result, steps=(replace(result.steps[0], proof=proof),))
    page = parsed(html.render(Report((result,))))
    assert [line.words for line in page.having("proof-line")] == ["first <this>", "then that"]
    assert page.one("lemma").words == "unheard-of"


def test_a_bound_by_a_constant_is_plotted_with_its_line():
    drawn = story_of(proofcheck.check("x^2 + 1 >= 1", ["real x"])).plot
    assert [len(a["points"].split()) for tag, a in elements(drawn) if tag == "polyline"] == [2, 2]


def test_premises_decide_how_a_formula_is_typeset():
    given = ["integer n >= 1", "matrix X in R^(n×n)", "let M = X^T * X"]
    result = proofcheck.check("trace(M) = trace(X^T * X) >= 0", given)
    page = parsed(html.render(Report((result,))))
    assert page.one("premises").find(".//code") is None
    assert "M:=XT·X" in page.one("premises").words
    assert "trace" not in page.one("conclusion").words
