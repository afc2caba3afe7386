import random

import pytest

from proofcheck.notes.documents.tokens import Text
from proofcheck.report import formulas
from proofcheck.report.mathml import mathml
from proofcheck.source import Source
from tests.report.pages import elements, parsed

HOSTILE = [
    r"\text{<script>alert(1)</script>}",
    r"\text{&#x3C;img src=x onerror=alert(1)&#x3E;}",
    r"\href{javascript:alert(1)}{x}",
    r"\style{background:url(//example.invalid)}{x} \class{margin}{y}",
    r'\color{red" onclick="alert(1)} x \hspace{9999em} \rule{999em}{999em}',
    r"\unicode{3C}b\unicode{3E} \unicode{D800} \unicode{FFFFFFFF}",
    r"\big< \left< b \right> \verb|<b>| \fbox{<b>} \operatorname{<b>} \tag{<b>}",
]
PARTS = r"""
    x 2 ^ _ { } { } & \\ $ < > ' \frac \sqrt \left( \right) \text \big \sum \begin{cases} \end{cases} \mathbf
"""
TAGS = "page code math mrow mi mn mo mtext mspace mfrac msqrt mroot msub msup msubsup munder mover munderover"


def rows(latex):
    return formulas.rows(Text.of(Source("a.tex", latex)).tokens())


def typeset(latex):
    return "".join(mathml(row.latex, True) for row in rows(latex))


def test_nothing_but_mathematics_comes_out():
    choice = random.Random(0).choices
    broken = [" ".join(choice(PARTS.split(), k=length % 12)) for length in range(1500)]
    for latex in HOSTILE + broken:
        for page in (mathml(latex), typeset(latex)):
            page.encode()
            for tag, attributes in elements(page):
                assert tag in [*TAGS.split(), "mtable", "mtr", "mtd"], latex
                assert not {"href", "class", "onclick"} & set(attributes), latex
                assert attributes.get("style", "--width:").startswith("--width:"), latex


@pytest.mark.parametrize(
    ("latex", "shown"),
    [
        (r"\text{a <b> & {c} \{ \% &#x41;}", "a <b> & c { % &#x41;"),
        (r"x \text{ if $\alpha > 0$}", "x if α>0"),
        (r"\mathbf{xy} \mathbb{RE} \mathbbm{1} \boldsymbol\theta", "𝐱𝐲ℝ𝔼𝟙𝜽"),
        (
            r"\operatorname*{arg\,min}_x \operatorname{\mathbb{E}} \big\| 2 ex \label{a} \nonumber",
            "argminx𝔼‖2ex",
        ),
        (r"\begin{pmatrix} a & b \\[2pt] c & d \end{pmatrix} \tag{7}", "(abcd)(7)"),
        (r"\unknown x", r"\unknownx"),
    ],
)
def test_a_formula_shows_what_its_author_wrote(latex, shown):
    assert parsed(typeset(latex)).words == shown


def test_a_matrix_has_brackets_of_its_own_height():
    signs = parsed(typeset(r"(\begin{pmatrix} a \\ b \end{pmatrix} + x)")).iter("mo")
    assert [each.get("stretchy") for each in signs if each.text in "()"] == ["false", "true", "true", "false"]


def test_an_alignment_is_cut_into_rows_but_a_matrix_is_not():
    found = rows(
        r"\begin{aligned} a &= \begin{cases} 1 & b \\ 2 & c \end{cases} \\[1ex]&<d\label{e}\\\end{aligned}"
    )
    assert [(row.lead, row.rest[0], row.labels) for row in found] == [("a", "=", []), ("", "<", ["e"])]


@pytest.mark.parametrize(
    ("latex", "mended", "marked"),
    [
        ("a + x^2 + b", "a + x^3 + b", "2"),
        ("p(a) + b", "p(a') + b", "a"),
        ("x + 1", "-x + 1", "x"),
        ("x", "x", ""),
    ],
)
def test_a_suspect_is_marked_where_its_repair_changes_it(latex, mended, marked):
    shown = parsed(mathml(latex, True, mended, "suspect"))
    assert "".join(each.words for each in shown.having("suspect")) == marked


def test_a_long_formula_is_cut_but_not_before_a_relation_in_brackets():
    term = r"E[ L_a + L_b + L_c \mid A B C D E F = a]"
    pieces = [
        each.words for each in parsed(mathml(rf"\left( {term} - {term} \right)^2 + a b c d = 0")).iter("math")
    ]
    assert len(pieces) > 3
    assert [piece for piece in pieces if piece.startswith("=")] == ["=0"]
