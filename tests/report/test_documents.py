import json
import re
import shutil
import subprocess

import pytest

from proofcheck.options import Options
from proofcheck.report import html
from proofcheck.runner import check_paths, check_source
from proofcheck.source import Source
from tests.report.pages import elements, parsed

MAIN = r"""\documentclass{article}
\newcommand{\Ent}[1]{H(#1)} \newtheorem{lem}{Lemma}
\begin{document}
\section{On $\Ent{X}$}
R\'enyi's \emph{first {\bf bold}} idea \cite{book} is 100\% <b>text</b>.
\input{chapter}
\section{Later}\label{later}
By \eqref{chain}, $\Ent{X} \ge 0$, and $\mystery{X} \le \Ent{X}$.
\[ 1 + 1 = 3 \] % proofcheck: ignore
\end{document}
"""
CHAPTER = r"""\begin{lem}[Splitting]
Let $X$ and $Y$ be random variables.
\end{lem}
\begin{proof}
\begin{align}
\Ent{X,Y} &= \Ent{X} + \Ent{Y|X} \label{chain} \text{ (<img src=x>)} \\
  &= \Ent{X} + \Ent{Y}
   + I(X;Y)
\end{align}
\end{proof}
"""
MARKDOWN = """# A *page*

Some **bold $x$ words**, `code <i>`, a [link](https://example.invalid) and <script>alert(1)</script> more.

```python
print("<b>")
```

**Proof.** For any random variables $X$ and $Y$,

$$
H(X,Y) = H(X) + H(Y|X) \\\\
\\le H(X) + H(Y)
$$
"""
WIDE = r"""Let $X$ and $Y$ be random variables. For any real $a$, $b$ and $c$,
\begin{align*}
(a + b + c)^2 + (a - b)^2 + (b - c)^2 + (c - a)^2 + \sqrt{a^4 + b^4 + c^4 + a^2 b^2 + b^2 c^2 + a^2 c^2 + 1}
 &= \left( 3 a^2 + 3 b^2 - 3 c^2 + \sqrt{a^4 + b^4 + c^4 + a^2 b^2 + b^2 c^2 + a^2 c^2 + 1} \right)
 && \text{by multiplying out every one of the four squares, and collecting what is left of them}
\end{align*}
\[ M = \begin{pmatrix} a+b+c & a-b-c & a+b-c & a-b+c & 2 a + 2 b + 2 c & 3 a + 3 b \end{pmatrix} \]
\[ H(X, Y) = H(X) + H(Y) + I(X; Y) + H(X | Y) - H(X | Y) + H(Y | X) - H(Y | X) + I(Y; X) - I(Y; X) \]
"""
LONG_NAMES = """claim long "A counterexample with long names":
  random Transmitted, Received, Estimated, Overheard
  assume Transmitted -> Received -> Estimated
  H(Transmitted, Received, Estimated, Overheard) = H(Transmitted) + H(Received | Transmitted) + H(Estimated)
"""


def page_of(*paths):
    return parsed(html.render(check_paths(paths, Options())))


def margin(row):
    return [step.get("class").split()[1] for step in row.having("step")]


@pytest.fixture(scope="module")
def book(tmp_path_factory):
    folder = tmp_path_factory.mktemp("book")
    (folder / "main.tex").write_text(MAIN)
    (folder / "chapter.tex").write_text(CHAPTER)
    return folder


@pytest.fixture(scope="module")
def page(book):
    return page_of(book / "main.tex")


def test_the_authors_text_is_shown_in_order_and_stays_text(page):
    texts = [each.words for each in page.having("text")]
    assert texts[:5] == [
        "On H(X)",
        "Rényi's first bold idea [book] is 100% <b>text</b>.",
        "Lemma (Splitting). Let X and Y be random variables.",
        "Proof",
        "H(X,Y)=H(X)+H(Y|X) (<img src=x>)",
    ]
    assert [each.words for each in page.having("italic") if each.words] == ["first", "bold"]
    assert page.find(".//img") is None


def test_each_verdict_stands_beside_its_own_row(page):
    rows = [(row.one("text").words[:8], margin(row)) for row in page.having("row") if margin(row)]
    assert rows == [("H(X,Y)=H", ["proved"]), ("=H(X)+H(", ["refuted"]), ("By chain", ["proved", "skipped"])]


def test_the_top_leads_to_each_flag_by_its_file_and_its_own_line(page):
    flags = page.one("flags")
    (link,) = flags.iter("a")
    assert flags.find("h3").words == "chapter.tex"
    assert link.words == "line 7"
    assert page.one("flagged").find("a").get("id") == link.get("href")[1:]


def test_every_link_leads_somewhere(page):
    targets = [each.get("id") for each in page.iter() if each.get("id")]
    assert len(set(targets)) == len(targets)
    assert page.one("label").get("href")
    assert {each.get("href")[1:] for each in page.iter("a") if each.get("href")} <= set(targets)


def test_the_outline_counts_each_section_and_proof(page):
    entries = [each.words for each in page.one("outline").iter("li")]
    assert entries[0] == "main.tex 3 of 4"
    assert entries[1:] == ["On H(X) 2 of 2", "Proof of lemma (Splitting) line 5 2 of 2", "Later 1 of 2"]


def test_what_was_not_checked_says_why_where_it_stands(page):
    reasons = [each.words for each in page.having("why")]
    assert reasons == [r"Not checked: \mystery is not defined.", "Not checked: a comment says to ignore it."]


def test_the_symbol_that_a_repair_replaces_is_marked_in_the_authors_formula():
    notes = "For any real $a$ and $b$, $(a + b)^2 = a^2 + 3 a b + b^2$."
    page = parsed(html.render(check_source(Source("unsaved.md", notes), Options())))
    assert [each.words for each in page.one("text").having("suspect")] == ["3"]
    assert page.one("repairs", "changed").words == "2"


def test_a_repair_is_shown_in_the_authors_own_letters():
    notes = (
        r"$\newcommand{\sq}[1]{{#1}^2}$ For any real $u$ and $v$, $\sq{(u - v)} = \sq{u} + 2 u v + \sq{v}$."
    )
    page = parsed(html.render(check_source(Source("unsaved.md", notes), Options())))
    assert "(u+v)2=u2+2uv+v2" in [each.find("div").words for each in page.one("repairs")]


def test_code_that_only_sets_things_up_is_no_text():
    notes = r"""\newcommand{\uses}[1]{\clist_map_inline:nn{#1}{\ref{##1}}}
    \begin{frame}{Title} \setkeys{a}{b=c} One \uses{x, y} word: $1 + 1 = 2$. \end{frame}"""
    page = parsed(html.render(check_source(Source("unsaved.tex", notes), Options())))
    assert [each.words for each in page.having("text")] == ["Title", "One word: 1+1=2."]


def test_a_part_is_shown_alone_with_its_books_macros(book):
    page = page_of(book / "chapter.tex")
    assert page.find(".//h1").words.endswith("chapter.tex")
    assert page.one("text").words.startswith("Lemma")
    assert "Later" not in page.words
    assert page.one("display", "text").words.startswith("H(X,Y)=")


def test_a_folder_shows_a_book_once(book, page):
    assert page_of(book).find(".//article").words == page.find(".//article").words
    assert len(page_of(book).having("step")) == 4


def test_no_step_is_lost_when_a_file_changes_after_its_check(tmp_path):
    (tmp_path / "main.tex").write_text(MAIN)
    (tmp_path / "chapter.tex").write_text(CHAPTER)
    report = check_paths([tmp_path / "main.tex"], Options())
    (tmp_path / "chapter.tex").write_text("A new start. " + CHAPTER)
    (tmp_path / "main.tex").unlink()
    page = parsed(html.render(report))
    assert sorted(margin(page)) == ["proved", "proved", "refuted", "skipped"]
    assert "A new start" not in page.words


@pytest.mark.parametrize("suffix", [".md", ".ipynb"])
def test_markdown_keeps_its_markup_and_loses_its_html(suffix):
    cells = [{"cell_type": "markdown", "source": MARKDOWN.splitlines(keepends=True)}]
    text = MARKDOWN if suffix == ".md" else json.dumps({"cells": cells}, indent=1)
    written = html.render(check_source(Source("page" + suffix, text), Options()))
    page = parsed(written)
    assert [(row.one("text").words, margin(row)) for row in page.having("row") if row.words] == [
        ("A page", []),
        ("Some bold x words, code <i>, a link and more.", []),
        ('print("<b>")', []),
        ("Proof. For any random variables X and Y,", []),
        ("H(X,Y)=H(X)+H(Y|X)", ["proved"]),
        ("≤H(X)+H(Y)", ["proved"]),
    ]
    assert [each.words for each in page.having("bold") if each.words] == ["bold", "words", "Proof."]
    assert not {"script", "i"} & {tag for tag, _ in elements(written)}
    assert "example.invalid" not in written


# With every step unfolded, and the rules for print applied or not, what reaches past the box that holds it?
MEASURE = """<script>function measure(frame, printed) {
  const page = frame.contentDocument;
  for (const rule of page.styleSheets[0].cssRules)
    if (printed && rule.conditionText == "print") rule.media.mediaText = "all";
  page.querySelectorAll("details").forEach(each => each.open = true);
  const right = each => each.getBoundingClientRect().right;
  const parts = [...page.querySelectorAll("math > *, td, th, li, code, svg")];
  const cut = parts.filter(each => right(each) > right(each.closest(".text, .evidence, body")) + 1);
  const spare = page.documentElement.scrollWidth - frame.width;
  const found = [parts.length, spare, cut.map(each => each.textContent)];
  document.body.append(Object.assign(document.createElement("output"), {textContent: JSON.stringify(found)}));
}</script>
<iframe width=360 src=page.html onload="measure(this, false)"></iframe>
<iframe width=680 src=page.html onload="measure(this, true)"></iframe>
"""


@pytest.mark.skipif(not shutil.which("chromium"), reason="needs Chromium")
def test_nothing_is_cut_off_on_a_phone_or_on_paper(tmp_path):
    (tmp_path / "wide.tex").write_text(WIDE)
    (tmp_path / "long.claims").write_text(LONG_NAMES)
    (tmp_path / "page.html").write_text(html.render(check_paths([tmp_path], Options())), encoding="utf-8")
    (tmp_path / "frames.html").write_text(MEASURE)  # frames, since a window cannot be made this narrow
    flags = "--headless --no-sandbox --disable-background-networking --allow-file-access-from-files"
    command = [
        "chromium",
        *flags.split(),
        f"--user-data-dir={tmp_path}",
        "--dump-dom",
        tmp_path / "frames.html",
    ]
    dom = subprocess.run(command, capture_output=True, text=True, timeout=120, check=True).stdout
    found = [json.loads(each) for each in re.findall(r"<output>(.*?)</output>", dom)]
    assert [(parts > 300, spare <= 0, cut) for parts, spare, cut in found] == [(True, True, [])] * 2


def test_deep_nesting_neither_fails_nor_swells_the_page():
    notes = r"\emph{a " * 500 + "}" * 500 + " $" + "a^{b+" * 200 + "x" + "}" * 200 + "$ and $1 + 1 = 2$."
    page = html.render(check_source(Source("unsaved.tex", notes), Options()))
    assert len(page) < 100_000
    assert parsed(page).one("text").find(".//code").words.startswith("a ^ { b +")
