"""Reading through the cache must give what reading afresh does, whatever was edited."""

from dataclasses import replace
from pathlib import Path
from random import Random

import pytest

from proofcheck import notes
from proofcheck.cache import Cache
from proofcheck.notation import walk
from proofcheck.notes import incremental
from proofcheck.notes.context.survey import Survey
from proofcheck.source import Source

# Each leaves some trace in what follows it, or depends on one.
PARAGRAPHS = [
    r"\section{Continuous variables}",
    r"\section{More}",
    r"\begin{theorem}",
    r"\end{theorem}",
    r"\begin{proof}",
    r"\end{proof}",
    r"\begin{example} Take $X = Y$. \end{example}",
    r"Suppose that: \begin{itemize} \item $a > 0$,",
    r"\item $b \le a$. \end{itemize}",
    r"Let $X$ and $Y$ be independent.",
    r"Let $X$ be any random variable.",
    r"Let $a \in [0,1]$ and $f(x) = x^2 + a$.",
    r"Throughout, all variables are bounded in some sense.",
    r"In the same setting, $I(X;Y) = 0$.",
    r"Logarithms are to base 2.",
    r"We use natural logarithms.",
    r"Define $\mathrm{TV}(P,Q) = \sum_x |P(x) - Q(x)|$.",
    r"\renewcommand{\Q}{H(X)}",
    r"\renewcommand{\Q}{H(Y)}",
    r"Then $\Q \le H(X,Y) = H(X) + H(Y)$.",
    r"Hence \[ f(a) \le 2 \cdot \mathrm{TV}(P,Q) \]",
    r"\[ H(X) \ge 0 \]",
    r"where the variables are independent.",
    r"This step follows because of the chain rule.",
    r"However, that is false.",
    r"Nothing to see here.",
    r"\subsection{A part}",
    r"Otherwise $a \ge b$.",
    r"\begin{equation} \label{e} u + v = 2a \end{equation}",
    r"By \eqref{e}, $u + v - a = a$.",
    r"\section{The centred case}",
    "% proofcheck: assume X -> Y -> Z",
    "% proofcheck: assume $Y$ is uniform",
    "% proofcheck: reset",
    "% proofcheck: ignore",
    "% proofcheck: ignore $f$",
    "% proofcheck: off\nSo $a < b + 1$.\n% proofcheck: on",
    "\\begin{align} H(X|Y) &\\le H(X) \\\\ % proofcheck: ignore\n &\\le \\log 2 \\end{align}",
]


@pytest.fixture
def cache(tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path))
    monkeypatch.setenv("XDG_STATE_HOME", str(tmp_path))
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(incremental, "MIN_LENGTH", 32)
    with Cache() as cache:
        yield cache


@pytest.fixture
def surveyed(monkeypatch):
    """The passages that were read rather than recalled."""
    passages, read = [], Survey.read

    def spy(*arguments):
        found = read(*arguments)
        passages.extend(each for each in found.entries if isinstance(each, notes.Passage))
        return found

    monkeypatch.setattr(Survey, "read", spy)
    return passages


def read(paragraphs, cache=None):
    return notes.read_notes(Source("notes.tex", "\n\n".join(paragraphs)), cache=cache)[0]


@pytest.mark.parametrize("seed", range(12))
def test_no_edit_is_missed(cache, seed):
    random = Random(seed)
    paragraphs = random.choices(PARAGRAPHS, k=30)
    for _ in range(8):
        assert read(paragraphs, cache) == read(paragraphs)
        place = random.randrange(len(paragraphs))
        paragraphs[place : place + random.randrange(2)] = random.choices(PARAGRAPHS, k=random.randrange(3))


def test_an_edit_costs_only_its_own_stretch(cache, surveyed):
    paragraphs = [rf"Let $X$ be any random variable. Then $H(X) \le {n} H(X)$." for n in range(1, 40)]
    read(["An opening.", *paragraphs], cache)
    surveyed.clear()
    paragraphs[3] = paragraphs[3].replace(r"\le", r"\ge") + " A remark."
    assert len(read(["An opening. It goes on.", "And on.", *paragraphs], cache)) == 39
    assert [passage.span.text for passage in surveyed][-1:] == [r"H(X) \ge 4 H(X)"]
    assert len(surveyed) <= 2


def test_a_changed_import_is_never_missed(cache):
    paragraphs = ['% proofcheck: using s from "s.claims"', "Some words.", r"Then $I(X;Y) \le H(X)$."]
    for setting in ("random X, Y", "random X, Y\n  assume independent(X, Y)"):
        Path("s.claims").write_text(f"setting s:\n  {setting}\n")
        assert read(paragraphs, cache) == read(paragraphs)
    assert len(read(paragraphs, cache)[0].annotations.setting) == 2


def test_packing_keeps_a_passage_and_the_text_of_its_parts(surveyed):
    def texts(passage):
        trees = (*passage.facts, *(side for link in passage.links for side in (link.left, link.right)))
        return [node.span.text for tree in trees for node in walk(tree)]

    unpacked = [excerpt.passage for excerpt in read([each for each in PARAGRAPHS if "ogarithms" not in each])]
    own = dict.fromkeys(("lines", "cited", "letters", "cites"), ())  # these come from the whole document
    assert [replace(each, **own) for each in unpacked] == [replace(each, **own) for each in surveyed] != []
    assert list(map(texts, unpacked)) == list(map(texts, surveyed))
    assert [each.links[-1].span for each in unpacked] == [each.links[-1].span for each in surveyed]
