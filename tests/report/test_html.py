import re
import shutil
import subprocess
from html.parser import HTMLParser

import pytest

import proofcheck
from proofcheck.notation import parse_claim
from proofcheck.options import Options
from proofcheck.report import figures, html
from proofcheck.report.plot import Series, plot, ticks
from proofcheck.runner import check_source
from proofcheck.source import Source
from proofcheck.teaching.anatomy import term_by_term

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


def elements(page):
    found = []
    parser = HTMLParser()
    parser.handle_starttag = lambda tag, attributes: found.append((tag, dict(attributes)))
    parser.feed(page)
    return found


def test_the_page_stands_alone_and_users_text_stays_text(page):
    assert not {tag for tag, _ in elements(page)} & {"script", "img", "iframe", "link", "i"}
    assert all(attributes.get("href", "#").startswith("#") for _, attributes in elements(page))
    assert not re.search(r"url\(|@import", page)
    assert "&lt;script&gt;alert(1)&lt;/script&gt; &amp; &lt;img" in page


def test_only_the_steps_that_need_a_look_are_unfolded(page):
    steps = [(a["class"], "open" in a) for tag, a in elements(page) if tag == "details"]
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
    (step,) = html.view(report.claims[1]).steps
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
        drawn = html.view(proofcheck.check(claim, ["real x in [0, 1]"])).steps[0].plot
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


@pytest.mark.skipif(not shutil.which("chromium"), reason="needs Chromium")
def test_nothing_overflows_a_phone(page, tmp_path):
    # A frame, since a window cannot be made this narrow.
    (tmp_path / "page.html").write_text(page)
    measure = "document.title = this.contentDocument.documentElement.scrollWidth"
    (tmp_path / "phone.html").write_text(f'<iframe width=360 src=page.html onload="{measure}"></iframe>')
    flags = [
        "--headless",
        "--no-sandbox",
        "--disable-background-networking",
        "--allow-file-access-from-files",
    ]
    command = ["chromium", *flags, f"--user-data-dir={tmp_path}", "--dump-dom", tmp_path / "phone.html"]
    dom = subprocess.run(command, capture_output=True, text=True, timeout=120, check=True).stdout
    assert 300 < int(re.search(r"<title>(\d+)", dom)[1]) <= 360


def test_a_declared_name_that_would_be_ambiguous_is_typeset():
    result = proofcheck.check("random XY\nH(X) <= H(X, XY)")
    assert html.view(result, plots=False).steps[0].line
