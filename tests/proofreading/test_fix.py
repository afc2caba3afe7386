import os
from pathlib import Path

import click
import pytest

SLIP = "We have $$(a+b)^2 = (a+b)(a+b) = a^2 - 2ab + b^2.$$\n"
MENDED = SLIP.replace("- 2ab", "+ 2ab")
TURNED = "For any random variables $X$ and $Y$, we have $$H(X \\mid Y) \\ge H(X).$$\n"


@pytest.mark.parametrize(
    "saved",
    [
        lambda text: text.encode(),
        lambda text: text.replace("\n", "\r\n").encode("utf-8-sig"),
        lambda text: text.replace("\n", "\r").encode(),
        lambda text: text.encode("latin-1", "replace"),
        lambda text: b"\xe2\x82 \xf0\x9f\r\n" + text.encode(),
    ],
)
def test_a_repair_changes_no_other_byte(run, write, saved):
    before = "Café, naïve, 𝑋.\n\n"
    path = write("a.tex", saved(before + SLIP + before))
    path.chmod(0o640)
    done = run("fix", "a.tex", typed="1\n")
    assert path.read_bytes() == saved(before + MENDED + before)
    assert (done.exit_code, path.stat().st_mode & 0o777) == (0, 0o640)
    assert list(Path().iterdir()) == [path]


@pytest.mark.parametrize(("wrong", "right"), [(SLIP, MENDED), (TURNED, TURNED.replace("\\ge", "\\le"))])
def test_a_notebook_stays_the_same_json(run, write, wrong, right):
    path = write("a.ipynb", "Café.\n\n" + wrong)
    run("fix", "a.ipynb", typed="1\n")
    assert path.read_bytes() == write("b.ipynb", "Café.\n\n" + right).read_bytes()


def test_a_repair_goes_to_the_input_and_through_its_link(run, write):
    write("main.tex", "\\documentclass{book}\\begin{document}\\input{part}\\end{document}")
    target = write("target.tex", SLIP)
    Path("part.tex").symlink_to(target)
    run("fix", "main.tex", typed="1\n")
    assert target.read_text() == MENDED
    assert Path("part.tex").is_symlink()


@pytest.mark.parametrize("typed", ["", "\n", "p\n", "q\n", "7\nyes\n"])
def test_nothing_is_written_unless_it_is_accepted(run, write, typed):
    path = write("a.tex", SLIP)
    done = run("fix", "a.tex", typed=typed)
    assert (done.exit_code, path.read_text(), list(Path().iterdir())) == (1, SLIP, [path])
    assert "0 edits saved. 1 flag left." in done.stdout


@pytest.mark.parametrize("name", ["a.md", "a.ipynb"])
def test_each_of_several_equal_slips_gets_its_own_answer(run, write, steps, name):
    write(name, "A preface.\n\n" + "\n".join([SLIP] * 3))
    assert "2 edits saved. 1 flag left." in run("fix", name, typed="p\ni\n1\n").stdout
    assert [step["verdict"] for step in steps(name)] == ["proved", "refuted", "proved", "proved", "proved"]


def test_an_ignored_step_stays_ignored_as_the_text_grows(run, write):
    write("a.tex", SLIP)
    write("a.tex.hints", "# mine")
    run("fix", "a.tex", typed="i\n")
    assert Path("a.tex.hints").read_text() == "# mine\nignore\n  at = a^2 - 2ab + b^2\n"
    write("a.tex", "A preface.\n\n" + SLIP)
    assert run("check", "a.tex").exit_code == 0


def test_a_claim_gets_an_assumption_or_an_expectation(run, write):
    text = "claim a:\r\n  I(X;Y) >= I(X;Z)  by magic  # sure?\r\n"
    path = write("a.claims", text)
    menu = run("fix", "a.claims").stdout.splitlines()
    run(
        "fix", "a.claims", typed=next(line.split()[0] for line in menu if "Assume X -> Y -> Z" in line) + "\n"
    )
    assert path.read_bytes() == text.replace("  I(", "  assume X -> Y -> Z\r\n  I(", 1).encode()
    write("a.claims", text)
    assert run("fix", "a.claims", typed="i\n").exit_code == 0
    assert path.read_bytes() == text.replace("magic", "magic  expect refuted").encode()


@pytest.mark.parametrize("moment", ["asking", "writing"])
def test_a_file_that_changes_meanwhile_is_left_alone(run, write, monkeypatch, moment):
    path = write("a.tex", SLIP)
    module, function = (click, "prompt") if moment == "asking" else (os, "fsync")
    monkeypatch.setattr(module, function, lambda *_, **__: write("a.tex", SLIP + "New words.") and "1")
    done = run("fix", "a.tex", typed="1\n")
    assert (done.exit_code, path.read_text(), list(Path().iterdir())) == (2, SLIP + "New words.", [path])
    assert "a.tex has changed since it was checked" in done.stderr
