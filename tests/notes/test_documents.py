"""Files, macros, places and broken input."""

import pickle

import pytest

from proofcheck import notes
from proofcheck.notes import reader
from proofcheck.notes.documents import files
from proofcheck.notes.documents.scanning import scan
from proofcheck.runner.inputs import read_paths

FALSE, TRUE = r"H(X) \le H(X|Y)", r"H(X|Y) \le H(X)"


def document(body, preamble=""):
    return f"\\documentclass{{article}}\n{preamble}\n\\begin{{document}}\n{body}\n\\end{{document}}\n"


@pytest.mark.parametrize(
    ("preamble", "use"),
    [
        (r"\newcommand{\ent}[2][X]{H(#1 \mid #2)}", r"\ent{Y} \le H(X)"),
        (r"\def\ent(#1;#2){H(#1 \mid #2)}", r"\ent(X;Y) \le H(X)"),
        (r"\let\old\le \renewcommand{\old}{\ge} \let\less\leq", r"H(X|Y) \less H(X)"),
        (r"\let\ent\Pr \def\Pr{H} \let\copy\Pr", r"\copy(X|Y) \le H(X)"),
        (r"\DeclareMathOperator{\ent}{H}", r"\ent(X|Y) \le \ent(X)"),
        (r"\DeclarePairedDelimiterX\of[2](){#1 \delimsize\vert #2}", r"H\of*{X}{Y} \le H(X)"),
        (r"\NewDocumentCommand\ent{m o}{H(#1\IfNoValueF{#2}{|#2})}", r"\ent{X}[Y] \le \ent{X}"),
        (r"\makeatletter\def\ent{\@ifstar{H}{G}}\makeatother", r"\ent*(X|Y) \le H(X)"),
        (r"\newcommand\open{\left(}\newcommand\atmost{&\le}", r"H\open X|Y\right) \atmost H(X)"),
        (r"\newcommand{\ent}{H}\providecommand{\ent}{G}", r"\ent(X|Y) \le H(X)"),
    ],
)
def test_macros(steps, preamble, use):
    [step] = steps(document(f"${use}$", preamble))
    assert (step.verdict, step.reading) == ("proved", "H(X | Y) <= H(X)")


@pytest.mark.parametrize(
    ("name", "text"),
    [
        *(("a.tex", rf"\begin{{{name}}} @ \end{{{name}}}") for name in ("equation*", "gather", "multline")),
        ("a.tex", r"\begin{alignat}{2} @ \end{alignat}"),
        ("a.tex", r"\newenvironment{eq}{\begin{equation}}{\end{equation}} \begin{eq} @ \end{eq}"),
        ("a.tex", r"\newcommand\be{\[}\newcommand\ee{\]} \be @ \ee"),
        ("a.tex", "é \\(@\\)"),
        ("a.md", "> quoted\n> $$\n> @\n> $$"),
        ("a.md", "- item \\\\(@\\\\)"),
        ("a.md", "It costs $5.\n\n$ @ $"),
        ("a.md", "```{math}\n:label: one\n@\n```"),
        ("a.md", ":::{prf:theorem}\n{math}`@`\n:::"),
        ("a.qmd", "---\ntitle: $a < b$\n---\n$$@$$ {#eq-one}"),
        ("a.ipynb", '"Quoted" 😀\n\n$$\n@\n$$'),
    ],
)
def test_a_step_points_at_its_relation(read, name, text):
    [passage], errors = read(text.replace("@", "H(X|Y) <= H(X)"), name)
    assert not errors
    assert passage.links[0].span.text == "<= H(X)"
    assert passage.span.text == "H(X|Y) <= H(X)"


def test_macros_of_a_notebook_cell_hold_in_the_next(verdicts):
    cells = r"""{"cells": [{"cell_type": "markdown", "source": "$\\def\\ent{H}$"},
        {"cell_type": "code", "source": ["# $H(X) < 0$"]},
        {"cell_type": "markdown", "source": ["$\\ent(X)", " \\ge 0$"]}]}"""
    assert verdicts(cells, "a.ipynb") == ["proved"]


BOOK = {
    "main.tex": document(r"\input{parts/one} \include{parts/two}", r"\usepackage{mine}"),
    "mine.sty": r"\newcommand{\ent}{H}",
    "parts/one.tex": r"\begin{definition} $J(X) := 2\ent(X)$ \end{definition} $\ent(X) \ge 0$",
    "parts/two.tex": "\n" + r"$J(Y) \ge \ent(Y)$",
}


def test_a_main_file_brings_its_parts(steps):
    found = steps(BOOK["main.tex"], "main.tex", BOOK)
    assert [(step.span.source.name[-7:], step.line, step.verdict) for step in found] == [
        ("one.tex", 1, "proved"),
        ("two.tex", 2, "proved"),
    ]


def test_a_part_has_the_macros_and_definitions_of_its_book(steps):
    assert [step.reading for step in steps(BOOK["parts/two.tex"], "parts/two.tex", BOOK)] == [
        "2 * H(Y) >= H(Y)"
    ]
    edited = BOOK | {"mine.sty": r"\newcommand{\ent}{\mathbb{E}}"}
    assert steps(BOOK["parts/two.tex"], "parts/two.tex", edited)[0].reading == "2 * E[Y] >= E[Y]"


@pytest.mark.parametrize(
    ("name", "broken", "message"),
    [
        ("a.tex", r"\def\a{\a\a} $\a$", "the macro \\a loops"),
        ("a.tex", r"\def\a{x\b}\def\b{\a} \a", "loops"),
        ("a.tex", r"\input{nowhere}", "cannot find the file nowhere"),
        ("a.tex", r"\input{a}", "a inputs itself"),
        ("a.tex", r"\begin{align} H(X) &= ", "never closed"),
        ("a.tex", r"\begin{center}", "\\begin{center} is never closed"),
        ("a.tex", r"half $H(X) =", "never closed"),
        ("a.tex", "% proofcheck: asume X", "expected a declaration"),
        ("a.tex", "% proofcheck: using nothing", "no imported setting"),
        ("a.tex", '% proofcheck: import "secrets.txt"', "expected a claims file"),
        ("a.md", "$$ H(X) =\n\n# Next", "never closed"),
        ("a.md", "<!-- proofcheck: assume X -> -->", "in `assume X ->`"),
    ],
)
def test_a_fault_has_its_place_and_costs_only_itself(read, name, broken, message):
    passages, [error] = read(f"First.\n{broken}\n\n${TRUE}$\n", name)
    assert message in error.message
    assert error.span.line == 2
    assert [passage.span.text for passage in passages] == [TRUE]


def test_only_document_files_are_opened(read):
    assert read(r"\input{data.csv}", others={"data.csv": f"${FALSE}$"}) == ([], [])


@pytest.mark.parametrize("text", ["{", '{"cells": 3}', '{"worksheets": []}'])
def test_a_broken_notebook_is_an_error(read, text):
    passages, [error] = read(text, "a.ipynb")
    assert not passages
    assert "JSON" in error.message or "notebook" in error.message


@pytest.mark.parametrize(
    ("side", "reason"),
    [
        ("(" * 200 + "x" + ")" * 200, "nested past the limit"),
        ("\\hat{" * 2000 + "x" + "}" * 2000, "nested past the limit"),
        ("9" * 200, "past the limit of 100 digits"),
        (r"\frac{H(X)}", "incomplete"),
        ("H(X|Y", "never closed"),
    ],
)
def test_a_formula_past_a_limit_is_skipped(steps, side, reason):
    [step] = steps(rf"$H(X) + 1 \le {side}$")
    assert step.verdict == "skipped"
    assert reason in step.reason


def test_a_file_past_the_limit_is_refused(read, monkeypatch):
    monkeypatch.setattr(files, "MAX_CHARACTERS", 10)
    assert "past the limit" in read("word " * 3)[1][0].message


def test_passages_are_equal_wherever_they_stand(read):
    text = f"Let $X$ be odd. Then ${FALSE}$."
    [[first], _], [[moved], _] = read(text), read("\n\n" + text.replace("\\le", "\\leq  "))
    assert first == moved == pickle.loads(pickle.dumps(first))
    assert repr(first) == repr(moved)
    assert read(text.replace("odd", "uniform"))[0] != [first]
    assert isinstance(first, notes.Passage)


@pytest.mark.parametrize(("opener", "name"), [("\\begin{proof}\n", "a.tex"), ("::: {.proof}\n", "a.md")])
def test_endless_environments_get_one_message(read, opener, name):
    _, errors = read(opener * 5000, name)
    assert [(error.span.line, "60 open environments" in error.message) for error in errors] == [(61, True)]


def test_a_folder_of_chapters_costs_one_reading_of_their_book(tmp_path, monkeypatch):
    names = [f"chapter{k:03}" for k in range(files.MAX_CANDIDATES + 5)]
    for name in names:
        (tmp_path / f"{name}.tex").write_text(r"$\ent(X) \ge 0$" + "\n\n")
    inputs = "".join(rf"\input{{{name}}}" for name in names)
    (tmp_path / "main.tex").write_text(
        rf"\documentclass{{book}}\newcommand{{\ent}}{{H}}\begin{{document}}{inputs}\end{{document}}"
    )
    roots = []
    monkeypatch.setattr(reader, "scan", lambda root, *rest: roots.append(root.name) or scan(root, *rest))
    assert len(read_paths([tmp_path])) == len(names)
    assert roots == [str(tmp_path / "main.tex")]
