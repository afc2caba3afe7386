import getpass
import re
import shutil
import subprocess

import pytest
from click.testing import CliRunner

from proofcheck.cli import main

FALLACY = r"""
# Only the sum of 100% & $5 is {known}: \input{secret} <b>so</b>.
claim fallacy "Entropies add \end{document} <script>":
  H(X,Y) = H(X) + H(Y|X)    by rule_#1
         = H(X) + H(Y)      expect refuted
         >= H(X)
"""


def quiz(*arguments, replies=""):
    return CliRunner().invoke(main, ["quiz", *map(str, arguments)], input=replies, catch_exceptions=False)


@pytest.fixture
def fallacy(tmp_path):
    (path := tmp_path / "fallacy.claims").write_text(FALLACY)
    return path


@pytest.mark.parametrize(
    ("replies", "score"),
    [
        ("2\n", "1 of 1"),
        ("1\n", "0 of 1"),
        ("1 2 3\n1\n", "0 of 1"),
        ("s\n", "0 of 1"),
        ("what\n9\n2\n", "1 of 1"),
    ],
)
def test_scoring(fallacy, replies, score):
    output = quiz(fallacy, replies=replies).output
    assert "Step 2 is false." in output
    assert f"You found {score}." in output


def test_neither_the_question_nor_the_hints_hold_the_answer(fallacy):
    output = quiz(fallacy, replies="h\nh\nh\nh\nq\n").output
    assert "Work out each line" in output
    assert "no more hints" in output
    assert not any(word in output for word in ("expect", "refuted", "Step 2", "100%"))


def test_a_question_asks_for_as_many_steps_as_are_false(tmp_path):
    (path := tmp_path / "two.claims").write_text("claim two:\n  H(X) = H(Y) = H(X) <= H(X,Y)\n")
    output = quiz(path, replies="1\n2 1\n").output
    assert all(each in output for each in ("Which 2 steps are false?", "Name 2 steps.", "You found 1 of 1."))


def test_a_key_marks_the_false_row_and_corrects_it(fallacy, tmp_path):
    for suffix in ("html", "tex"):
        quiz(fallacy, "--export", tmp_path / f"set.{suffix}")
    page, latex = ((tmp_path / f"set-key.{suffix}").read_text() for suffix in ("html", "tex"))
    assert re.findall(r'<div class="exercise-step(.*?)"', page) == ["", " refuted", ""]
    assert re.findall(r"\\step\{(\d)\}\{\\false", latex) == ["2"]
    assert all("Step 2 holds if" in key and "Step 2 holds as" in key for key in (page, latex))


@pytest.fixture
def statements(tmp_path):
    (path := tmp_path / "a.claims").write_text("claim a:\n  H(X|Y) <= H(X)\n\nclaim b:\n  I(X;Y) <= H(X)\n")
    return path


@pytest.mark.parametrize("suffix", ["html", "tex"])
def test_a_key_proves_what_is_true(statements, tmp_path, suffix):
    quiz(statements, "--export", tmp_path / f"set.{suffix}")
    key = (tmp_path / f"set-key.{suffix}").read_text()
    assert (key.count("Proof by"), key.count("should read")) == (1, 1)
    assert "Proof by" not in (tmp_path / f"set.{suffix}").read_text()


@pytest.mark.skipif(not shutil.which("chromium"), reason="needs chromium")
def test_a_browser_checks_an_answer(fallacy, tmp_path):
    quiz(fallacy, "--export", sheet := tmp_path / "set.html")
    student = """<script>
    document.querySelector("details").open = true;
    const said = () => document.querySelector("details").innerText.replace(/\\s+/g, " ");
    const replies = [said(), ...[...document.querySelectorAll("input")].map(box => (box.click(), said()))];
    document.title = replies.join("|");
    </script>"""
    sheet.write_text(re.sub("<meta http-equiv.*", "", sheet.read_text()) + student)
    offline = ["--disable-background-networking", "--disable-component-update", "--disable-sync"]
    offline += ["--no-first-run", "--disable-quic", "--host-resolver-rules=MAP * ~NOTFOUND"]
    as_root = ["--no-sandbox"] * (getpass.getuser() == "root")
    command = ["chromium", "--headless", *offline, *as_root, f"--user-data-dir={tmp_path / 'profile'}"]
    shown = subprocess.run([*command, "--dump-dom", sheet.as_uri()], capture_output=True, timeout=120).stdout
    replies = re.search("<title>(.*)</title>", shown.decode())[1].split("|")
    verdicts = [re.findall("Tick|Right|Not yet", reply) for reply in replies]
    assert verdicts == [["Tick"], ["Not yet"], ["Right"], ["Not yet"]]


def test_the_end_of_input_ends_the_quiz(fallacy):
    assert quiz(fallacy).exit_code == 0


def test_a_sheet_in_html_keeps_the_key_apart_and_text_as_text(fallacy, tmp_path):
    assert quiz(fallacy, "--export", tmp_path / "set.html").exit_code == 0
    sheet, key = ((tmp_path / name).read_text() for name in ("set.html", "set-key.html"))
    assert "Step 2 is false" in key
    assert "Step 2" not in sheet
    assert "Counterexample" not in sheet
    assert "&lt;script&gt;" in sheet
    assert "<script" not in sheet + key
    assert "<b>so" not in key


def test_a_sheet_in_latex_keeps_text_as_text(fallacy, tmp_path):
    quiz(fallacy, "--export", tmp_path / "set.tex")
    key = (tmp_path / "set-key.tex").read_text()
    assert r"100\% \& \$5 is \{known\}: \textbackslash{}input\{secret\}" in key
    assert r"by rule\_" in key
    assert key.count(r"\end{document}") == 1


@pytest.mark.skipif(not shutil.which("pdflatex"), reason="needs pdflatex")
def test_the_latex_compiles(fallacy, statements, tmp_path):
    fallacy.write_text(FALLACY.replace("Entropies", "θ ≤ Entropías 熵"))
    quiz(fallacy, statements, "--export", tmp_path / "set.tex")
    command = ["pdflatex", "-halt-on-error", "-no-shell-escape", "set-key.tex"]
    subprocess.run(command, cwd=tmp_path, check=True, capture_output=True, stdin=subprocess.DEVNULL)
    assert (tmp_path / "set-key.pdf").stat().st_size


def test_notes_give_exercises(tmp_path):
    (notes := tmp_path / "a.md").write_text("$$H(X,Y) = H(X) + H(Y|X) = H(Y) + H(X|Y) \\le H(X) + H(Y)$$\n")
    assert "should read" in quiz(notes, replies="s\n").output


@pytest.mark.parametrize("name", ["set.pdf", "missing/set.tex", "a.tex"])
def test_an_export_that_cannot_be_made_is_refused(tmp_path, name):
    (notes := tmp_path / "a.tex").write_text(text := "$$H(X,Y) = H(X) + H(Y|X) = H(Y) + H(X|Y)$$\n")
    assert quiz(notes, "--export", tmp_path / name).exit_code == 2
    assert notes.read_text() == text


def test_a_file_with_nothing_to_ask(tmp_path):
    (empty := tmp_path / "a.claims").write_text("# Nothing yet.\n")
    done = quiz(empty)
    assert (done.exit_code, "no derivation" in done.output) == (2, True)
