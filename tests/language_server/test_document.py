"""What is known of long notes between an edit and their next full reading."""

import pytest

from proofcheck.cache import Cache
from proofcheck.language_server.document import Document
from proofcheck.language_server.edits import Edit, edit_between
from proofcheck.language_server.formulas import read_all
from proofcheck.options import Options
from proofcheck.runner.steps import CachedChecker
from proofcheck.source import Source

NOTES = r"""\newcommand{\ent}[1]{H(#1)}
Let $X \to Y \to Z$ be a Markov chain. Then
\begin{align}
  I(X;Z) &\le I(X;Y) \\
         &\le \ent{X}.
\end{align}
For any $X$ and $Y$, $H(X,Y) \le H(X)$.
"""


@pytest.fixture
def document(tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path))
    monkeypatch.setenv("XDG_STATE_HOME", str(tmp_path))
    monkeypatch.chdir(tmp_path)
    with Cache() as cache:
        document = Document(Options(), cache)
        document.edit(Source("a.tex", NOTES))
        entries, document.macros = read_all(document.source)
        document.take(entries)
        assert flagged(document) == [r"\le H(X)"]
        yield document


def flagged(document):
    while task := document.next_task():
        document.learn(task.job, task.job.run(Options(explain=False), CachedChecker(None)), final=True)
    return [document.source.text[mark.start : mark.end] for mark in document.marks()]


def type_in(document, old, new):
    document.edit(Source("a.tex", document.source.text.replace(old, new)))


def test_marks_move_with_their_text(document):
    type_in(document, "Then", "Then, by what went before,\n")
    assert document.next_task() is None
    assert flagged(document) == [r"\le H(X)"]


def test_the_edited_formula_is_read_as_the_whole_document_would_read_it(document):
    for old, new in [(r"\le \ent{X}", r"\le \ent{X|}"), ("X|}", "X|Y}")]:
        type_in(document, old, new)
    assert document.next_task().job.key in [job.key for job in read_all(document.source)[0]]
    assert flagged(document) == [r"\le \ent{X|Y}", r"\le H(X)"]


@pytest.mark.parametrize("new", [r"\le H(Z)$", r":= H(X)$", r"\le H(X$"])
def test_a_formula_that_may_need_more_context_waits(document, new):
    type_in(document, r"\le H(X)$", new)
    assert flagged(document) == []


@pytest.mark.parametrize(
    ("old", "new", "edit"),
    [("abc", "aXYc", (1, 2, 1)), ("aaa", "aa", (2, 3, -1)), ("", "a", (0, 0, 1)), ("ab", "ab", (2, 2, 0))],
)
def test_edit_between(old, new, edit):
    assert edit_between(old, new) == Edit(*edit)
