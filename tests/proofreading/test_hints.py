import json
import re

import pytest

RUNS = "Let $X$ and $Y$ be the outputs of two separate runs. By the way they were produced,\n"
SUM = "$$H(X,Y) = H(X) + H(Y \\mid X) = H(X) + H(Y).$$\n"
INDEPENDENT = "assume $X$ and $Y$ are independent"
UNWOUND = "Unwinding the recursion gives $$c + 2 R_t = c + 2 \\sum_{s=1}^t u_s.$$\n"


def suggested(run, place):
    return json.loads(run("explain", place, "--format", "json").stdout)["suggestions"]


@pytest.mark.parametrize("name", ["a.tex", "a.md", "a.ipynb"])
def test_the_ranking_is_a_file_of_hints_that_decides_its_steps(run, write, steps, name):
    write(name, RUNS + SUM)
    assert [step["verdict"] for step in steps(name)] == ["proved", "skipped"]
    write(f"{name}.hints", run("explain", name).stdout)
    assert [(step["verdict"], step.get("hints")) for step in steps(name)] == [
        ("proved", None),
        ("proved", [INDEPENDENT]),
    ]
    assert f"hints used  {INDEPENDENT}" in run("check", name, "-v").stdout
    assert f"hint <code>{INDEPENDENT}</code>" in run("check", name, "--format", "html").stdout


@pytest.mark.parametrize("name", ["a.tex", "a.md"])
def test_the_comment_decides_the_step_where_it_is_told_to_go(run, write, steps, name):
    lines = ["A preface.\n", "\n", RUNS, SUM]
    write(name, "".join(lines))
    story = run("explain", f"{name}:4").stdout
    assert "confirm that you mean" in story
    line, comment = re.search(r"above line (\d+):\n +(.*\n)", story).groups()
    lines.insert(int(line) - 1, comment)
    write(name, "".join(lines))
    assert steps(name)[1]["hints"] == [INDEPENDENT]


def test_symbols_are_traced_to_their_lines_and_hints(run, write):
    write("a.tex", "Let $A$ be a matrix.\n\nLet $c > 0$.\n" + UNWOUND + "So $c A^\\top = (c A)^\\top$.")
    write("a.tex.hints", "assume $R_t = \\sum_{s=1}^t u_s$")
    sources = {
        symbol["name"]: (symbol["meaning"], *symbol["sources"])
        for line in (4, 5)
        for each in json.loads(run("explain", f"a.tex:{line}", "--format", "json").stdout)["explanations"]
        for symbol in each["symbols"]
    }
    assert sources["A"][:2] == ("a square matrix", "line 1: A (matrix)")
    assert sources["c"] == ("a number in (0, inf)", "line 3: c > 0")
    assert sources["R"][1] == "the hint `assume $R_t = \\sum_{s=1}^t u_s$`"


def test_a_definition_is_found_later_in_the_document(run, write):
    write("a.tex", UNWOUND + "\\section{Notation}\nDefine $R_t = \\sum_{s=1}^t u_s$.")
    [found] = suggested(run, "a.tex")
    assert (found["hint"], found["tried"]) == ("assume $R_t = \\sum_{s=1}^t u_s$", True)


def test_the_report_ranks_what_most_steps_lack(run, write, steps):
    write("a.tex", UNWOUND + "We have $\\Foo(X) \\le H(X,Y)$. We have $\\Foo(X \\mid Y) \\le H(X)$.")
    first = json.loads(run("check", "a.tex", "--format", "json").stdout)["suggestions"][0]
    assert (first["hint"], first["tried"], len(first["steps"])) == ("\\newcommand{\\Foo}{???}", False, 2)
    assert "2 steps  \\newcommand{\\Foo}{???}" in run("check", "a.tex").stdout
    write("a.tex.hints", "\\newcommand{\\Foo}{H}")
    assert [step.get("hints") for step in steps("a.tex")] == [None, *[["\\newcommand{\\Foo}{H}"]] * 2]


@pytest.mark.parametrize("step", ["I(X;Y) = 0", "H(X \\mid Y) = 0", "H(X) \\le H(X \\mid Y)", "x^2 > 0"])
def test_no_hint_only_says_the_step_again(run, write, step):
    write("a.tex", f"{RUNS}$${step}.$$")
    assert [each["hint"] for each in suggested(run, "a.tex") if each["tried"]] == []


def test_a_hint_that_repeats_its_step_decides_nothing(write, steps):
    write("a.tex", UNWOUND)
    write("a.tex.hints", "assume $c + 2 R_t = c + 2 \\sum_{s=1}^t u_s$")
    assert [step["reason"] for step in steps("a.tex")] == ["a hint only repeats it"]


def test_a_hint_reaches_only_the_chain_that_it_quotes(write, steps):
    write("a.tex", RUNS + SUM + "\\section{More}\n" + RUNS + "$$H(Y,X) = H(Y) + H(X)$$")
    write("a.tex.hints", f"{INDEPENDENT}\r\n  at X)=H(X)+H(Y)\r\n")
    assert [step["verdict"] for step in steps("a.tex")] == ["proved", "proved", "skipped"]


def test_a_hint_for_the_file_does_not_excuse_a_general_statement(write, steps):
    write("a.tex", "For any random variables $X$ and $Y$, we have $$H(X,Y) = H(X) + H(Y).$$")
    write("a.tex.hints", INDEPENDENT)
    assert [step["verdict"] for step in steps("a.tex")] == ["refuted"]


def test_each_part_has_its_own_hints(write, steps):
    write("main.tex", "\\documentclass{book}\\begin{document}\\input{one}\\input{two}\\end{document}")
    write("one.tex", "\\chapter{One}\n" + RUNS + SUM)
    write("two.tex", "\\chapter{Two}\n" + RUNS + SUM.translate(str.maketrans("XY", "YX")))
    assert steps("one.tex")[1]["verdict"] == "skipped"
    write("one.tex.hints", "assume independent(X, Y)")
    assert steps("one.tex")[1]["hints"] == ["assume independent(X, Y)"]
    assert [step["verdict"] for step in steps("main.tex")] == ["proved", "proved", "proved", "skipped"]


@pytest.mark.parametrize(
    ("hints", "message"),
    [
        (f"{INDEPENDENT}\n at H(Z)", "2:5: stale hint: a.tex no longer has this text"),
        (f"{INDEPENDENT}\n at = H(X)", "2:5: a.tex has this more than once (lines 2, 2)"),
        ("assume $U$ and $V$ are independent", "1:1: stale hint: no step has its symbols"),
        ("\\newcommand{\\Gone}{H}", "1:1: stale hint: a.tex does not use \\Gone"),
        ("\\newcommand{\\mid}{H", "1:1: a macro's definition must be on one line"),
        ("assume $X$ is ???\n at H(X,Y)", "1:1: fill in the ???"),
        ("assume $X$ is nearly flat", "1:1: this hint is not understood"),
        ("asume X -> Y -> Z", "1:1: in `asume X -> Y -> Z`: expected a declaration"),
        (f"{INDEPENDENT}\n at separate runs", "2:5: this ends on line 1, but not inside a step"),
        ("at H(X,Y)", "1:1: `at` goes under a hint"),
        ("ignore", "1:1: `ignore` needs a symbol"),
    ],
)
def test_a_bad_hint_is_an_error_at_its_place(run, write, hints, message):
    write("a.tex", RUNS + SUM)
    write("a.tex.hints", hints)
    done = run("check", "a.tex")
    assert done.exit_code == 2
    assert f"a.tex.hints:{message}" in done.stdout
    assert "Checked 1 of 2 steps" in done.stdout


@pytest.mark.parametrize(
    ("place", "message"),
    [
        ("a.tex:3", "a.tex has no line 3: its lines are 1 to 2"),
        ("a.tex:0", "a.tex has no line 0"),
        ("a.tex:two", "expected a line number after `a.tex:`, found `two`"),
        ("a.tex:1", "the nearest step is on line 2"),
        ("b.tex:1", "this file cannot be read"),
    ],
)
def test_a_bad_place_is_an_error(run, write, place, message):
    write("a.tex", RUNS + SUM)
    done = run("explain", place)
    assert (done.exit_code, done.stdout) == (2, "")
    assert message in done.stderr


def test_a_definition_and_a_claim_are_explained_too(run, write):
    write("a.tex", "Define $m = c^2$.")
    assert "read as     a definition" in run("explain", "a.tex:1:8").stdout
    write("a.claims", "claim a:\n  assume X -> Y -> Z\n  I(X;Y) >= I(X;Z)\n")
    assert "using       X -> Y -> Z" in run("explain", "a.claims:3").stdout.replace("assume ", "")


def test_a_relation_on_other_letters_stays_out_of_a_step(run, write):
    write("a.tex", "Let $X$ be random. Then $H(X) \\ge 0$.\n\\section{More}\nSo $\\Pr(U = u) \\le 1$.")
    write("a.tex.hints", "assume $\\Pr(U = u) = 2^{-H(X)}$")
    assert "2^{-H(X)}" not in run("explain", "a.tex:1").stdout
