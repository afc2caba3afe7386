"""Comments and configuration."""

import pytest

from proofcheck.config import find_config
from proofcheck.source import InputError

PROCESSING = r"$I(X;Z) \le I(X;Y)$"
FALSE = r"$H(X) \le H(X|Y)$"
SETTING = {"s.claims": "setting coin:\n  real p in [0,1]\n  random C ~ bernoulli(p)\n"}


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("a.tex", f"% proofcheck: assume X -> Y -> Z\n{PROCESSING}."),
        ("a.tex", f"{PROCESSING}. % proofcheck: assume X -> Y -> Z"),
        ("a.tex", f"% proofcheck: assume $Z$ is a function of $Y$\n{PROCESSING}."),
        ("a.md", f"<!-- proofcheck:\n  base 2; assume independent(X, Z | Y)\n-->\n{PROCESSING}."),
        ("a.tex", '% proofcheck: using coin from "s.claims"\n$\\E[C] = p$'),
        (
            "a.tex",
            "% proofcheck: \\mathsf{S} means H; \\rho(U) means 2 * H(U)\n$\\mathsf{S}(X) \\le \\rho(X)$",
        ),
        ("a.tex", "% proofcheck: real c >= 1\n$H(X) \\le c H(X)$"),
    ],
)
def test_a_comment_supplies_what_is_missing(verdicts, name, text):
    assert verdicts(text, name, SETTING) in (["proved"], ["tested"])


def test_a_comment_ends_with_its_proof(verdicts):
    lemma = f"\\begin{{lemma}}\n% proofcheck: assume X -> Y -> Z\n{PROCESSING}\\end{{lemma}}"
    assert verdicts(f"{lemma}\\begin{{proof}}{PROCESSING}\\end{{proof}}{PROCESSING}") == [
        "proved",
        "proved",
        "conditional",
    ]


@pytest.mark.parametrize(
    "text",
    [
        f"{FALSE} % proofcheck: ignore\n@",
        f"% proofcheck: ignore\nFor all $X$, {FALSE}. @",
        f"% proofcheck: off\n{FALSE} {FALSE}\n% proofcheck: on\n@",
        f"% proofcheck: ignore $H(X|Y)$\n{FALSE} @",
        "\\begin{align} I(X;Y) &\\ge 0 \\\\\n% proofcheck: ignore\n&= H(X) \\end{align}",
    ],
)
def test_ignored_steps_are_left_out(verdicts, text):
    assert verdicts(text.replace("@", r"$H(X) \ge 0$")) == ["proved"]


@pytest.mark.parametrize(
    ("file", "header"), [("proofcheck.toml", ""), ("pyproject.toml", "[tool.proofcheck]")]
)
def test_a_configuration_holds_for_its_folder(verdicts, file, header):
    settings = "assume = 'X -> Y -> Z'\nbase = 2\nmacros = '\\def\\MI{I}'\nsymbols = { '\\ell' = 'log(2)' }"
    text = r"\section{One} $\MI(X;Z) \le I(X;Y)$. $\ell = \log 4 - 1$."
    assert verdicts(text, "deep/a.tex", {file: f"{header}\n{settings}"}) == ["proved", "proved"]


def test_exclusions_are_taken_from_the_configurations_folder(tmp_path):
    (tmp_path / "proofcheck.toml").write_text('exclude = ["drafts/", "*.old.tex"]')
    config = find_config(tmp_path / "a.tex")
    paths = ["drafts/a.tex", "b/drafts/c/a.md", "a.old.tex", "a.tex", "../a.old.tex"]
    assert [config.excludes(tmp_path / path) for path in paths] == [True, True, True, False, False]


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("asume = []", "did you mean `assume`"),
        ("assume = 3", "list of strings"),
        ("base = ", "not valid TOML"),
    ],
)
def test_a_bad_configuration_is_an_error_at_its_line(tmp_path, line, message):
    (tmp_path / "proofcheck.toml").write_text(f"# Ours.\n{line}\n")
    with pytest.raises(InputError, match=message) as caught:
        find_config(tmp_path)
    assert caught.value.span.line == 2
