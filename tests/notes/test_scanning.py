"""Documents to their pieces. `⊤` stands for a formula that is printed, and `⊥` for one that is not."""

import pytest

from proofcheck.confinement import naming
from proofcheck.notation import read_source
from proofcheck.notes.documents.files import Project
from proofcheck.notes.documents.macros import CUSTOMARY, Expander
from proofcheck.notes.documents.pieces import (
    RUN_IN,
    SLIDE,
    Close,
    Formula,
    Heading,
    Label,
    Open,
    Prose,
    Reference,
)
from proofcheck.notes.documents.scanning import scan
from proofcheck.source import InputError


def document(body, preamble=""):
    return f"\\documentclass{{article}}\n{preamble}\n\\begin{{document}}\n{body}\n\\end{{document}}\n"


@pytest.fixture
def scanned(tmp_path):
    """Saves some files in a repository, and scans the first."""

    def scanned(files):
        (tmp_path / "work" / ".git").mkdir(parents=True, exist_ok=True)
        for name, text in files.items():
            (path := tmp_path / "work" / name).parent.mkdir(parents=True, exist_ok=True)
            path.write_bytes(
                text if isinstance(text, bytes) else text.replace("⊤", "$a=b$").replace("⊥", "$no$").encode()
            )
        source, expander = read_source(tmp_path / "work" / next(iter(files))), Expander()
        expander.learn(CUSTOMARY)
        return scan(source, expander, source)

    return scanned


def spelling(formula):
    return "".join(token.text for token in formula.tokens).replace(" ", "")


@pytest.fixture
def formulas(scanned):
    def formulas(files):
        found = scanned(files)
        assert not found.errors
        return [
            spelling(piece)
            for piece in found.pieces
            if isinstance(piece, Formula) and spelling(piece).strip()
        ]

    return formulas


def lines(text):
    """A case to a line, in which `↵` starts a new one."""
    return [line.replace("↵", "\n") for line in text.strip().splitlines()]


SHOWN_IN_LATEX = lines(r"""
\iftrue ⊤ \else ⊥ \fi
\iffalse \ifdef{\a}{b}{c} \ifx a b ⊥ \else ⊥ \fi \newif\ifmine $p \iff q$ \else ⊤ \fi
\newif\ifdraft \ifdraft ⊥ \fi \drafttrue \ifdraft ⊤ \else ⊥ \fi
\newif\ifdraft {\drafttrue} \unless\ifdraft ⊤ \else ⊥ \fi
\newif\ifdraft {\global\drafttrue} \ifdraft ⊤ \fi
\let\ifmine\iffalse \ifmine ⊥ \else ⊤ \fi
\iftrue \ifunheardof \else \fi ⊤ \else ⊥ \fi
\def\level{2} \ifnum\level>1 ⊤\else ⊥\fi \ifnum 1=0 ⊥\fi \ifodd\level ⊥\fi
\newcounter{key}\setcounter{key}{1} \ifnum\value{key}=1 ⊤\else ⊥\fi
\ifcase 1 ⊥ \or ⊤ \or ⊥ \else ⊥ \fi
\ifdefined\key ⊥ \fi \ifx\key\undefined ⊤ \else ⊥ \fi \ifcsname key\endcsname ⊥ \fi
\def\a{x}\def\b{x} \ifx\a\b ⊤ \else ⊥ \fi \if01 ⊥ \fi \if0 ⊥ \fi
\newtoggle{x} \iftoggle{x}{⊥}{} \toggletrue{x} \iftoggle{x}{⊤}{⊥}
\newboolean{key}\setboolean{key}{true} \ifthenelse{\boolean{key} \AND \NOT 1>2}{⊤}{⊥}
\def\mode{long} \ifthenelse{\equal{\mode}{long}}{⊤↵↵}{⊥}
\IfFileExists{nowhere.tex}{\input{nowhere} ⊥}{⊤}
\excludecomment{key} \begin{key} ⊥ $ \end{key} \includecomment{key} \begin{key} ⊤ \end{key}
\newenvironment{key}{\comment}{\endcomment} \begin{key} ⊥ \end{key} ⊤
\newenvironment{key}{\begin{comment}}{\end{comment}} \begin{key} ⊥ \end{key} ⊤
\NewEnviron{key}{} \begin{key} ⊥ \end{key} ⊤
\newif\ifk \NewEnviron{key}{\ifk\BODY\fi} \begin{key} ⊥ \end{key} \ktrue \begin{key} ⊤ \end{key}
\lstinline{$x} \lstinline[language=R]|$| \mintinline{sh}{$x} \mintinline{sh}|$| \verb*+$+ \verb1$1 \url{a%b} ⊤
\DefineVerbatimEnvironment{code}{Verbatim}{} \begin{code} x$y { \end{code} ⊤
\newminted{r}{} \begin{rcode} x$y \end{rcode} \begin{semiverbatim} $ \end{semiverbatim} ⊤
\MakeShortVerb{\|} see |x$y| and ⊤
\only<0>{⊥} \begin{onlyenv}<0> ⊥ \end{onlyenv} \begin{itemize}[<+->] \item<2-> \only<2>{⊤} \end{itemize}
\begin{algorithm} \For{⊥}{\[a=b\]} \end{algorithm}
⊤ \end{document} ⊥
\foreach in{}{} ⊤
""")


@pytest.mark.parametrize("body", SHOWN_IN_LATEX)
def test_only_what_tex_prints_is_read(formulas, body):
    assert formulas({"a.tex": document(body)}) == ["a=b"]


@pytest.mark.parametrize(
    ("preamble", "body", "meant"),
    [
        (r"\def\r{=}", r"{\def\r{<}} \begin{proof}\renewcommand\r{>}\end{proof} $a\r b$", "a=b"),
        (r"\def\r{<}", r"\begingroup\gdef\r{=}\endgroup $a\r b$", "a=b"),
        (r"\AtBeginDocument{\def\r{=}}", r"$a\r b$", "a=b"),
        ("", r"{\renewcommand\alpha{b}} $\alpha$", r"\alpha"),
        (r"\providecommand\E{e}", r"$\E$", "e"),
        (r"\newcommand\nc{\newcommand} \nc{\r}{=} \let\rc\renewcommand \rc\r{<}", r"$a\r b$", "a<b"),
        (r"\def\r{a} \edef\r{\r=b}", r"$\r$", "a=b"),
        (
            r"\def\one#1{\expandafter\def\csname c#1\endcsname{\mathcal{#1}}}"
            r"\def\all#1{\ifx\all#1\else\one{#1}\expandafter\all\fi} \all ABC\all",
            r"$\cA\cC$",
            r"\mathcal{A}\mathcal{C}",
        ),
        (
            r"\foreach \x in {A,...,Z}{\expandafter\xdef\csname b\x\endcsname{\noexpand\bm\x}}",
            r"$\bQ$",
            r"\bmQ",
        ),
        (r"\newcommand\p[1][]{P\ifx\\#1\\\else_{#1}\fi}", r"$\p\p[\alpha]$", r"PP_{\alpha}"),
        (r"\newcommand\p[1][]{P\if\relax\detokenize{#1}\relax\else_#1\fi}", r"$\p\p[x]$", "PP_x"),
        (r"\def\p{\@ifnextchar[\q{P}} \def\q[#1]{Q#1}", r"$\p\p[x]$", "PQx"),
        (r"\def\r{\mathchoice{=}{<}{<}{<}}", r"$a\r b$", "a=b"),
        (r"\def\x{\ifmmode x\else$y$\fi}", r"$\x$", "x"),
        (r"\def\ci{\protect\mathpalette{\protect\cI}{\perp}}", r"$X\ci Y$", r"X\perpY"),
        (
            r"\newenvironment{problem}{\begin{equation}}{\end{equation}}",
            r"\begin{problem}a=b\end{problem}",
            "a=b",
        ),
        (r"\def\be{\[}\newenvironment{eq}{\be}{\]}", r"\begin{eq}a=b\end{eq}", "a=b"),
        (r"\NewEnviron{eq}{\begin{align}\BODY\end{align}}", r"\begin{eq}a=b\end{eq}", "a=b"),
        (r"\NewDocumentEnvironment{eq}{b}{\[#1\]}{}", r"\begin{eq}a=b\end{eq}", "a=b"),
        (r"\newenvironment{round}{(}{)}", r"$\begin{round}a\end{round}$", "(a)"),
        (r"\NewDocumentCommand\p{d()}{[#1]}", r"$\p(f(g(x)){)(}(y))z$", "[f(g(x)){)(}(y)]z"),
        (r"\usepackage{physics}", r"$\dv{f}{x}$", r"\frac{\mathrm{d}f}{\mathrm{d}x}"),
        ("", r"$a \only<1>{= ?} \only<2->{= \alert<3>{b}} \pause$", "a=b"),
        ("", r"$\only<+>{x}\only<+>{a} \alt<1>{<}{=} \temporal<1>{x}{y}{\uncover<2->{b}}$", "a=b"),
        (r"\newcommand<>{\hl}[1]{\alert#2{#1}}", r"$\hl<2>{a}=\hl{b}$", "a=b"),
        ("", r"$\alert{a}<b>c$", "a<b>c"),
        ("", r"$$a\footnote{Here $a$ is real.}$$", r"a\footnote{Here$a$isreal.}"),
        ("", r"$\ifdim\x>1pt a\else b\fi$", r"\ifdim\x>1ptab"),
    ],
)
def test_a_formula_is_what_tex_would_set(formulas, preamble, body, meant):
    assert formulas({"a.tex": document(body, preamble)}) == [meant]


INCLUDING = lines(r"""
\input ch/one1
\input{"ch/one1"}
\input{ch/One1.tex}
\def\dir{ch} \include{\dir/one1}
\def\input@path{{x/}{ch/}} \input{one1}
\InputIfFileExists{ch/one1}{}{⊥}
\subfileinclude{ch/one1}
\import{ch/}{outer}
\subimport*{ch}{outer}
\foreach \n in {1,...,1}{\input{ch/one\n}}
\newcommand\lec[1]{\input{ch/one#1}} \lec{1}
\subfile{ch/whole}
\begin{filecontents*}{made.tex}↵⊤↵\end{filecontents*} \input{made}
""")


@pytest.mark.parametrize("body", INCLUDING)
def test_each_way_of_including_a_file(formulas, body):
    others = {"ch/one1.tex": "⊤", "ch/outer.tex": r"\input{one1}"}
    others["ch/whole.tex"] = r"\documentclass[../a]{subfiles} \title{⊥} \begin{document} ⊤ \end{document} ⊥"
    assert formulas({"a.tex": document(body + " $c$"), **others}) == ["a=b", "c"]


MACRO, USE = r"\newcommand{\rel}{=}", r"$a \rel b$"


@pytest.mark.parametrize(
    "files",
    [
        {"week/a.tex": rf"\documentclass{{course}}\begin{{document}}{USE}", "any/where/course.cls": MACRO},
        {"week/a.tex": document(USE, r"\usepackage{mine}"), "texmf/tex/latex/mine.sty": MACRO},
        {"week/a.tex": document(USE, r"\input{../moved/head}"), "week/head.tex": MACRO},
        {"week/a.tex": document(USE, r"\input{style/head}"), "style/head.tex": MACRO},
        {"week/a.tex": document(USE, r"\usepackage{../lost}"), "latex-math/basic.tex": MACRO},
        {"week/a.tex": USE, "preamble/common.tex": MACRO},
        {"week/a.tex": USE, "book.tex": document("⊥", MACRO)},
        {"week/a.tex": USE, "week/near.sty": MACRO, "far.sty": r"\def\rel{<}"},
        {"a.tex": rf"\documentclass[b]{{subfiles}}\begin{{document}}{USE}", "b.tex": document("⊥", MACRO)},
        {
            "a.qmd": USE,
            "_quarto.yml": "format:\n html:\n  include-in-header:\n  - file: m.tex",
            "m.tex": MACRO,
        },
        {"a.qmd": USE, "_quarto.yml": f"include-in-header:\n  text: |\n    {MACRO}"},
        {"a.qmd": "{{< include m.tex >}}\n" + USE, "m.tex": MACRO},
        {"a.qmd": "::: {.hidden}\n$$\n" + MACRO + "\n$$\n:::\n" + USE},
        {"a.md": f"---\nheader-includes:\n- \\input{{m}}\n---\n{USE}", "m.tex": MACRO},
        {"a.md": f"---\nmath:\n  '\\rel': '='\n---\n{USE}"},
        {"a.md": "\\newcommand{\\rel}{\n  =\n}\n\n" + USE},
        {
            "a.md": "<script>MathJax = {tex: {macros: {\n // signs\n x: ['#1', 1], rel: '='}}}</script>\n\n"
            + USE
        },
        {"_posts/a.md": USE, "_includes/head.html": r'katex.render({macros: {"\\rel": "="}})'},
        {
            "docs/a.md": USE,
            "mkdocs.yml": "x: !!python/name:os.x\nextra_javascript: [js/m.js]",
            "docs/js/m.js": 'Macros: {rel: "="}',
        },
        {
            "a.md": USE,
            "_config.yml": "sphinx:\n config:\n  mathjax3_config:\n   tex:\n    macros:\n     rel: ['=', 0]",
        },
        {"a.md": USE, "myst.yml": "project:\n  math:\n    '\\rel':\n      title: Is\n      macro: '='"},
        {"a.md": USE, "conf.py": "mathjax3_config = {'tex': {'macros': {'rel': r'='}}}"},
        {"b.Rmd": USE, "index.Rmd": f"# Preface\n\n{MACRO}\n⊥"},
        {"b.Rmd": USE, "_output.yml": "pdf_book:\n  includes:\n    in_header: m.tex", "m.tex": MACRO},
        {"notes/a.md": USE, "preamble.sty": MACRO},
    ],
)
def test_macros_are_found_where_a_project_keeps_them(formulas, files):
    assert formulas(files) == ["a=b"]


@pytest.mark.parametrize(
    "files",
    [
        {"a.tex": USE, "one.sty": MACRO, "two.sty": r"\def\rel{<}"},
        {"a.tex": document(USE), "unused.sty": MACRO},
        {"a.tex": USE, "../outside.sty": MACRO},
        {"a.md": USE, "../preamble.sty": MACRO},
    ],
)
def test_macros_are_not_guessed(formulas, files):
    assert formulas(files) == [r"a\relb"]


def test_a_preamble_that_each_part_inputs_is_read_once(formulas):
    part = document(r"$\lim$", r"\input{head}")
    files = {"a.tex": document(r"\input{b}", r"\input{head}"), "b.tex": part}
    assert formulas(files | {"head.tex": r"\let\old\lim \def\lim{\old\limits}"}) == [r"\lim\limits"]


def test_a_main_file_may_lie_in_another_folder(scanned, tmp_path):
    found = scanned(
        {
            "parts/one.tex": "⊤",
            "build/book.tex": document(r"\input{../parts/one}"),
            "all.tex": "% no \\begin{document}\n\\input{parts/one}",
        }
    )
    assert Project().main_file(found.sources[0]) == tmp_path / "work/build/book.tex"


SHOWN_IN_MARKDOWN = lines(r"""
1. ```python↵   x = "⊥"↵   ```↵↵⊤
> ~~~↵> ⊥↵↵⊤
````↵```↵⊥↵````↵⊤
Text.↵↵    ⊥↵↵- item↵↵    ⊤
Use the <code> tag.↵↵⊤ and <code>⊥</code>
<pre>↵↵⊥↵</pre>↵↵<div>↵⊤↵</div>
<details>↵```↵⊥↵↵```↵</details>↵↵⊤
`` ` ⊥ `` and `⊥↵more` cost \$5 and $6. ⊤
---↵↵⊤↵↵---↵
---↵title: ⊥↵---↵⊤
+++↵title = "⊥"↵+++↵⊤
{% highlight sh %}↵echo $$↵{% endhighlight %}↵{% comment %}⊥{% endcomment %}{% raw %}⊤{% endraw %}
{% math %}↵a=b↵{% endmath %}
{% m %}a=b{% em %}
{{< katex display=true >}}a=b{{< /katex >}}
{$$}a=b{/$$}
<script type="math/tex; mode=display">% <![CDATA[↵a=b %]]></script>
!!! note "T"↵↵    Text.↵↵    ⊤↵↵    ```↵    ⊥↵    ```
=== "Tab"↵↵    ??? tip↵↵        ⊤
Text[^1].↵↵[^1]: Note.↵↵    ⊤
````{hint}↵```{code-cell}↵⊥↵```↵% ⊥↵⊤↵````
:::{code-block} sh↵⊥↵:::↵:::{math}↵:label: x↵a=b↵:::
```{math} a=b↵```
```{r}↵⊥↵```↵```{theorem, name="T"}↵⊤↵```
```{=latex}↵\begin{theorem}⊤\end{theorem}↵```
::: {.content-hidden}↵⊥↵:::↵⊤
%%↵⊥↵↵⊥↵%%↵Text %%⊥%% and ⊤
> [!note]- Title↵> > $$↵> > a=b↵> > $$
[//]: # (⊥)↵⊤
$$↵a↵=↵b↵$$
""")


@pytest.mark.parametrize("text", SHOWN_IN_MARKDOWN)
def test_only_what_a_page_shows_is_read(formulas, text):
    assert formulas({"a.md": text}) == ["a=b"]


@pytest.mark.parametrize(
    ("text", "meant"),
    [
        ("$$\na\n- b\n+ c\n\n    = d\n$$", "a-b+c=d"),
        (r"$a &lt; b\_1$", "a<b_1"),
        (r"\\[ \\{a\\} \\\\ \\le b \\]", r"\{a\}\\\leb"),
        (r"$$a (\#eq:x)$$", r"a\label{eq:x}"),
    ],
)
def test_markdown_leaves_a_formula_whole(formulas, text, meant):
    assert formulas({"a.md": text}) == [meant]


@pytest.mark.parametrize(
    "text",
    lines("""
{{< include _b.md >}}
{% include_relative _b.md %}
```{include} _b.md↵```
--8<-- "_b.md"
{{#include _b.md}}
![[_b]] ![[picture.png]]
```{r, child="_b.md"}↵```
"""),
)
def test_each_way_of_including_a_page(formulas, text):
    assert formulas({"a.md": text, "_b.md": "⊤"}) == ["a=b"]


def outline(found):
    """The pieces, less breaks and blank prose."""
    pieces = [each.text.strip(" .\n") if isinstance(each, Prose) else each for each in found.pieces]
    pieces = [spelling(each) if isinstance(each, Formula) else each for each in pieces]
    kinds = str | Open | Heading | Label | Reference
    return [
        (type(each), each) for each in pieces if isinstance(each, Close) or (isinstance(each, kinds) and each)
    ]


THEOREM = [Open("theorem", name="lemma"), "Gibbs", "a=b", Close()]
LABELLED = [Open("theorem", name="lemma"), Label("lem-x"), "Gibbs", "a=b", Close()]


@pytest.mark.parametrize(
    ("name", "text", "pieces"),
    [
        ("a.tex", r"\newtheorem{l}[t]{Lemma} \begin{l}[Gibbs] ⊤ \end{l}", THEOREM),
        ("a.tex", r"\declaretheorem[name=Lemma]{l} \begin{l}[Gibbs] ⊤ \end{l}", THEOREM),
        ("a.tex", r"\newenvironment{l}{\textbf{Lemma.}}{} \begin{l}[Gibbs] ⊤ \end{l}", THEOREM),
        (
            "a.tex",
            r"\begin{proof}[Of \cref{a,b}]\end{proof}",
            [Open("proof", name="proof"), "Of", Reference("a"), Reference("b"), Close()],
        ),
        ("a.tex", r"\section{A}\label{s}\paragraph{B}", [Heading("A", 2), Label("s"), Heading("B", RUN_IN)]),
        (
            "a.tex",
            r"\begin{frame}<2>[t]{A}\end{frame}",
            [Open("other", name="frame"), Heading("A", SLIDE), Close()],
        ),
        ("a.qmd", "::: {#lem-x}\n## Gibbs\n⊤\n:::", LABELLED),
        ("a.Rmd", '::: {.lemma #lem-x name="Gibbs"}\n⊤\n:::', LABELLED),
        ("a.md", "```{prf:lemma} Gibbs\n:label: x\n⊤\n```", [*THEOREM[:2], Label("x"), *THEOREM[2:]]),
        ("a.md", '!!! lemma "Gibbs"\n    ⊤\n\nAfter', [*THEOREM, "After"]),
        ("a.md", "> [!lemma] Gibbs\n> ⊤\n\nAfter", [*THEOREM, "After"]),
        ("a.md", "A\n===\n## B {#b}", [Heading("A", 1), Heading("B", 2), Label("b")]),
        ("a.md", "$$a$$ {#eq-x} @eq-x.", ["a", Label("eq-x"), Reference("eq-x")]),
        ("a.md", "$$a$$ (x1)\n\n{eq}`x1`", ["a", Label("x1"), Reference("x1")]),
        (
            "a.md",
            "$$a$$\n:eqlabel:`x`\n\n:eqref:`x` \\@ref(eq:y)",
            ["a", Label("x"), Reference("x"), Reference("eq:y")],
        ),
        ("a.md", "```{math}\n:label: x\na\n```", ["a", Label("x")]),
    ],
)
def test_structure(scanned, name, text, pieces):
    assert outline(scanned({name: text})) == [(type(each), each) for each in pieces]


def test_missing_files_are_listed_with_their_places(scanned):
    found = scanned({"a.tex": document(r"\input{two}", r"\usepackage{amsmath,mymacros}")})
    assert [(name, span.line) for name, span in found.missing] == [("mymacros.sty", 2), ("two", 4)]
    assert [error.message for error in found.errors] == ["cannot find the file two"]


@pytest.mark.parametrize(
    ("name", "text", "message"),
    [
        ("a.tex", r"\iffalse", "has no \\fi"),
        ("a.tex", "\\newcommand\\a{x\n\n⊥", "argument is never closed"),
        ("a.tex", "\\begin{verbatim}\n", "never closed"),
        ("a.tex", r"\input{\unknown/x}", "cannot find the file"),
        ("a.tex", r"\def\a{\csname\a\endcsname}\a", "nested past the limit"),
        ("a.tex", r"\def\a{\csname\a\endcsname}\end{\a}", "nested past the limit"),
        ("a.tex", r"\foreach \n in {1,...,999999}{x}", "1,000 turns"),
        ("a.md", "```\n⊤", "fence is never closed"),
        ("a.md", "<!-- ⊥", "comment is never closed"),
        ("a.md", "{% math %} x", "never closed"),
        ("a.md", "{{< include a.md >}}", "inputs itself"),
        ("a.md", "{{< include b.md >}}", "cannot find the file b.md"),
    ],
)
def test_what_cannot_be_followed_gets_a_message(scanned, name, text, message):
    found = scanned({name: f"⊤\n\n{text}"})
    assert [(error.span.line, message in error.message) for error in found.errors] == [(3, True)]
    assert any(isinstance(piece, Formula) for piece in found.pieces)


@pytest.mark.parametrize(
    "text",
    [r"\ifblank{}{" * 2_000, "$" + r"\alert{" * 200 + "a" + "}" * 200 + "$"],
    ids=["tests", "overlays"],
)
def test_arguments_nested_without_end_are_refused(scanned, text):
    with pytest.raises(InputError, match="arguments inside one another"):
        scanned({"a.tex": text})


@pytest.mark.parametrize("preamble", [r"\iffalse", r"\newcommand\a{x"])
def test_a_preamble_that_swallows_the_document_gets_a_message(scanned, preamble):
    [error] = scanned({"a.tex": document("⊥", preamble)}).errors
    assert "preamble never ends" in error.message


def test_a_stray_byte_costs_nothing(formulas):
    assert formulas({"a.tex": b"Caf\xe9 % it\x92s\n\\input{b}", "b.tex": b"\xe9 $a=b$"}) == ["a=b"]


@pytest.mark.parametrize(
    ("name", "text"), [("a.tex", r"\input{../b.tex}"), ("a.md", "{{< include ../b.md >}}")]
)
def test_a_file_outside_the_repository_is_read_only_if_it_is_named(scanned, formulas, tmp_path, name, text):
    files = {name: text, "../b.tex": "⊤", "../b.md": "⊤"}
    found = scanned(files)
    assert ["outside the repository" in error.message for error in found.errors] == [True]
    assert len(found.sources) == 1
    with naming([tmp_path]):
        assert formulas(files) == ["a=b"]
