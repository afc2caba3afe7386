"""What a step may rest on, what is said of the relations that are no steps, and what words cannot hide."""

import json
import re
from pathlib import Path

import pytest
from click import unstyle
from hypothesis import given, settings
from hypothesis import strategies as st

from proofcheck import notes
from proofcheck.config import Config
from proofcheck.notes.verdicts import check_passage
from proofcheck.options import Options
from proofcheck.report import json as json_report
from proofcheck.report import text
from proofcheck.runner import check_source
from proofcheck.source import Source

FLAGS, HOLDS = {"refuted", "conditional"}, {"proved", "tested"}
SLIP = re.compile("«(.*?)¦(.*?)»")
PARTS = re.split(r"^=== (.*)\n", Path(__file__).with_name("derivations.txt").read_text("utf-8"), flags=re.M)[
    1:
]


@pytest.mark.parametrize(("name", "document"), [*zip(PARTS[::2], PARTS[1::2], strict=True)], ids=PARTS[::2])
def test_a_slip_in_a_derivation_is_flagged(verdicts, name, document):
    assert FLAGS.intersection(verdicts(SLIP.sub(r"\1", document), name))
    mended = verdicts(SLIP.sub(r"\2", document), name)
    assert mended[-1] in HOLDS
    assert FLAGS.isdisjoint(mended)


@pytest.mark.parametrize(
    ("document", "reason"),
    [
        (r"$w_i = e^{z_i} / \sum_{j=1}^n e^{z_i}$", "has no j in its terms"),
        (r"Let $L = \log p(y|m_1) - \log p(y|m_1)$.", "both terms are"),
        (
            r"Let $W \in \mathbb{R}^{d \times q}$ and $X \in \mathbb{R}^{n \times d}$. Put $O = W X$.",
            "conform",
        ),
        (r"$e^x \approx 1 + x + x^2$", "terms of degree 2"),
        (r"$P(X = x, Y = y) = \sum_z w_z P(X = y, Z = z)$", "X is given y, which is a value of Y"),
        (r"$p(y) = \mathcal N(x; m, v)$", "a density at y"),
    ],
)
def test_an_ill_formed_formula_is_flagged_even_in_a_definition(steps, document, reason):
    [step] = steps(document, "notes.md")
    assert step.verdict == "conditional"
    assert reason in step.reason


@pytest.mark.parametrize(
    ("slipped", "reason"),
    [
        (r"$$R(h) + \frac{(a - b)^2}{2 c} = L(h) + \frac{(a «+¦-» b)^2}{2 c}$$", "carries"),
        (r"$$2R + \sqrt{a_i + b} = L + \sqrt{a_«j¦i» + b} \le M + \sqrt{a_i + b}$$", "before and after"),
        (r"$$R(h) - \log Z = L(h) «+¦-» \log Z$$", "changes its sign"),
        (r"$$R(h) \le L(h) + u «\ge¦\le» M(h) + v \le K(h)$$", "the other way"),
    ],
)
def test_a_slip_is_flagged_beside_a_part_that_is_not_understood(steps, verdicts, slipped, reason):
    [flag] = [each for each in steps(SLIP.sub(r"\1", slipped), "notes.md") if each.verdict in FLAGS]
    assert reason in " ".join([flag.reason, *flag.notes])
    assert FLAGS.isdisjoint(verdicts(SLIP.sub(r"\2", slipped), "notes.md"))


@pytest.mark.parametrize(
    "document",
    [
        r"Let $P$ be an orthogonal projection matrix. Then $$(I - P)^\top (I - P) = I «+¦-» P.$$",
        r"Let $A \sim p$ and $\hat\ell_i = \ell_i 1\{A = i\} / p_i$. "
        r"Then $$\mathbb E[\hat\ell_i^2] = \frac{\ell_i^2}{p_i«^2¦»}.$$",
        r"Let $S_n = \sum_{i=1}^n X_i$ with independent $X_i$. "
        r"Then $$\mathbb E[e^{t S_n}] = «\sum¦\prod»_{i=1}^n \mathbb E[e^{t X_i}].$$",
    ],
)
def test_what_the_text_supplies_passes_the_right_step_alone(verdicts, document):
    assert verdicts(SLIP.sub(r"\1", document), "notes.md")[-1] not in HOLDS
    assert verdicts(SLIP.sub(r"\2", document), "notes.md")[-1] in HOLDS


def test_a_slope_at_a_member_of_a_sequence_is_not_taken_for_zero(verdicts):
    update = r"$$w_{t+n} = w_{t+n-1} + \alpha (G_t - v(S_t, w_{t+n-1})) \nabla_w v(S_t, w_{t+n-1}) + 0$$"
    assert FLAGS.isdisjoint(verdicts(update, "notes.md"))


def test_an_earlier_line_is_shown_and_never_gives_a_proof(steps):
    *_, step = steps(r"We saw that $u^2 + v^2 = 2 r$. Hence $(u^2 + v^2) / 2 + r = 2 r$.")
    assert step.verdict == "tested"
    assert step.premises == ("u^2 + v^2 = 2 * r",)


def test_a_flagged_line_supports_nothing(verdicts):
    slip = r"(a + b)^2 = a^2 - 2ab + b^2"
    assert verdicts(rf"We get ${slip}$. So $(a + b)^2 + c = a^2 - 2ab + b^2 + c$.")[-1] not in HOLDS


def test_a_theorem_does_not_support_its_own_proof(verdicts):
    theorem = r"\begin{theorem} $u + v = w^2$. \end{theorem}"
    assert verdicts(theorem + r"\begin{proof} Then $2u + 2v = 2w^2$. \end{proof}")[-1] not in HOLDS


def _theorem(stated, proof):
    return rf"\begin{{theorem}} $$E[R] = {stated}.$$ \end{{theorem}} \begin{{proof}} {proof} \end{{proof}}"


def test_a_theorem_is_held_against_the_end_of_its_proof(steps, verdicts):
    proof = r"Collecting terms, $$E[R] = \frac{a^2 + b}{n + 1}.$$"
    [flag] = [each for each in steps(_theorem(r"\frac{a^2 - b}{n + 1}", proof)) if each.verdict in FLAGS]
    assert (flag.verdict, flag.reason) == ("conditional", "its proof ends with (a^2 + b) / (n + 1)")
    assert FLAGS.isdisjoint(verdicts(_theorem(r"\frac{b + a^2}{1 + n}", proof)))


def test_a_theorem_is_not_held_against_one_case_of_its_proof(verdicts):
    proof = r"If $b = 0$, then $$E[R] = \frac{a^2}{n + 1}.$$"
    assert FLAGS.isdisjoint(verdicts(_theorem(r"\frac{a^2 - b}{n + 1}", proof)))


@pytest.mark.parametrize(
    "document",
    [
        r"Let $g$ and $\phi$ be densities. The moments agree, so $$h(g) + \int g(x) (\ln c + x^2) dx "
        r"= h(g) + \int g(x) \ln c \, dx + \int g(x) x^2 dx "
        r"= h(g) + \int \phi(x) \ln c \, dx + \int \phi(x) x^2 dx.$$",
        r"$$a (u + v)^2 / b = \frac{a (u + v)(u + v)}{b} = \frac{a c (u + v)^2}{b k}$$",
    ],
)
def test_an_edit_that_undoes_a_substitution_or_cancels_a_factor_is_no_evidence(verdicts, document):
    found = verdicts(document, "notes.md")
    assert found[0] in HOLDS
    assert FLAGS.isdisjoint(found)


def test_a_proof_apart_from_its_theorem_has_its_hypotheses(verdicts):
    theorem = r"\begin{theorem}\label{t} Let $X$ and $Y$ be independent. Then $I(X;Y) = 0$. \end{theorem}"
    other = r"\begin{lemma} $H(Z) \ge 0$. \end{lemma} \section{A} \section{B}"
    proof = r"\begin{proof}[Proof of Theorem \ref{t}] We have $H(X|Y) = H(X)$. \end{proof}"
    assert verdicts(theorem + other + proof)[-1] == "tested"
    assert verdicts(theorem + other + proof.replace(r"\ref{t}", "1"))[-1] not in HOLDS


def test_both_directions_of_an_equivalence_are_steps(verdicts):
    assert verdicts("For any random variables, $I(X;Y) = 0$ iff $H(X|Y) = H(X)$.") == ["proved"] * 2
    assert verdicts(r"For any random variables, $H(X) \ge 0$ iff $I(X;Y) = 0$.") == ["proved", "refuted"]


WORDS = ["we", "find", "recall", "normally", "after", "some", "tedious", "work", "one", "sees", "that", "now"]
WORDS += ["by", "using", "since", "it", "turns", "out", "clearly", "need", "optimal", "example", "derivative"]
SLIPS = [
    r"\mathrm{Var}(X+Y) = \mathrm{Var}(X) + \mathrm{Var}(Y) - 2\,\mathrm{Cov}(X,Y)",
    r"\|x - y\|^2 = \|x\|^2 + 2 x^\top y + \|y\|^2",
    r"\int (f(x) - c)^2 dx = \int f(x)^2 dx + 2c \int f(x) dx + \int c^2 dx",
]


@settings(max_examples=40, derandomize=True, deadline=None)
@given(st.lists(st.sampled_from(WORDS), max_size=6), st.sampled_from(["", ",", ":"]), st.sampled_from(SLIPS))
def test_no_lead_in_silences_a_slip(words, stop, slip):
    [passage], _ = notes.read(Source("notes.md", f"{' '.join(words)}{stop}\n\n$$ {slip}. $$\n"), Config())
    assert check_passage(passage, Options(effort=0.4, explain=False)).verdict in FLAGS


@pytest.fixture(scope="module")
def report():
    lines = [
        r"Let $m = (a + b) / 2$, and suppose $a \le b$.",
        r"Then $2m - a = b$ and $\Gap(a) \le b^2$. Let $u$ be tame. Then $u^3 + v \le u v$.",
        r"It stops when $a \mapsto c$.",
        "% proofcheck: ignore",
        r"\[ 1 + a = a \]",
        r"\InputIfFileExists{absent}{}{} \input{appendix}",
    ]
    return check_source(Source("notes.tex", "\n".join(lines)), Options())


def test_every_relation_is_a_step_or_is_listed(report):
    saved = json.loads(json_report.render(report))
    found = [(each["line"], each["role"]) for each in saved["relations"]]
    assert found[:2] == [(1, "definition"), (1, "hypothesis")]
    assert (5, "ignored") in found
    assert {claim["line"] for claim in saved["claims"]} | {line for line, _ in found} == {1, 2, 3, 5}
    assert {each["file"] for each in saved["relations"]} == {"notes.tex"}


def test_the_report_ends_with_how_much_was_checked_and_what_was_missing(report):
    *_, checked, files, macros = unstyle(text.render(report)).splitlines()
    assert checked.startswith("Checked 1 of 3 steps in notes (33%). Other relations: definitions 1")
    assert "appendix" in files
    assert macros == r"Macros that are not defined: \Gap (1 step)."


def test_strict_lists_what_is_false_as_read(report):
    assert "u^3" not in text.render(report)
    assert "u^3 + v <= u * v" in unstyle(text.render(report, strict=True))


def test_a_wrong_sign_is_mended_without_touching_the_macros_beside_it():
    document = r"\newcommand{\sq}[1]{#1^2} For all real $u, v$, $(u - v)^2 = \sq{u} + 2 u v + \sq{v}$."
    [claim] = check_source(Source("notes.tex", document), Options()).claims
    repair = claim.steps[0].repairs[0]
    assert (repair.span.start, repair.old, repair.new) == (document.index("+ 2 u v"), "+", "-")


def test_a_law_with_nothing_before_its_tilde_costs_no_step(steps):
    [step] = steps(
        r"If $X \sim P$ with a p.m.f. $p(x)$, then $$H(X) = -E_{\sim P} [\log p(x)].$$", "notes.md"
    )
    assert step.verdict != "refuted"
