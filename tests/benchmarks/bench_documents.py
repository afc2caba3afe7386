"""Whether scanning takes linear time, on documents that are large or malformed.

Each pattern is repeated to one length, and to four times that. The ratio of the times should be about 4.

python tests/benchmarks/bench_documents.py [--characters 50000] [--only TEXT]
"""

import argparse
import gc
import json
import signal
import tempfile
import time
from contextlib import suppress
from pathlib import Path

from proofcheck.notes.documents.files import Project
from proofcheck.notes.documents.macros import Expander
from proofcheck.notes.documents.scanning import scan
from proofcheck.source import InputError, Source

PATIENCE_S = 10
NOTICEABLE_S = 0.1
WORST_RATIO = 8

# A pattern to a line. `↵` starts a new line, and `␣` is a space. With `…`, only the second part is repeated.
ANYWHERE = r"""
Some words, and $a = b$.↵↵
a
␣
↵
␣↵
{
}
$
$$
$a␣
$$a↵
\
\[
\(
\[a↵
%
%↵
#
<
`
&
\begin{
\begin{align}
\begin{align}a↵↵
\begin{proof}
\begin{proof}\end{proof}
\end{proof}
\begin{verbatim}
\label{
\label{a}
\label{a}␣
\ref{
\def
\def\a
\def\a{
\def\a{b}
\newcommand
\newcommand{\a}[
\verb|
\url{
% proofcheck: a↵
% proofcheck: a…␣…b
$…{…$
$$…\text{$…$$
$$…{$…$$
$$…a + …$$
$$…\\…$$
"""
LATEX = r"""
$…{\item␣…$
$…\text{\item␣…$
$\text{…a\item␣…}$
\[\text{…$a$…}\]
\[…{\only<1>{a}…\]
\[…\only<1>{…\]
\[…\alert{…\]
\[…\only<+>{a}…\]
\[…\begin{a}…\]
\iftrue
\iffalse
\ifx
\ifnum1
\ifnum…1
\ifunknown␣
\else
\csname
\expandafter
\ifthenelse{
\ifblank{}{
\@ifstar{}{
\IfFileExists{b}{}{
$…\begin{…$
\csname…\ifblank{}{
\let\a\b\let\b\a…\a
\ifthenelse{…1=1\and…}{}{}
\ifthenelse{…1…}{}{}
\ifcase999999…\or
\foreach\a in{b}{
\def\a{}…\begin{b}\end{c}
\def\a{}…\edef\a{\a b}
\documentclass{a}\def\a{…\b…}
\input{a}
\input{missing}
\input␣
\usepackage{a}
\usepackage{mymacros}
\IfFileExists{a}{
\begin{filecontents}{a}\input{a}
\begin{tikzpicture}
\section{
\section[
\cite[
\item[
\textbf<
\only<0>{
\ensuremath{
\begin{theorem}[
\begin{block}{
\def\a#1{#1}…\a{
\def\a#1{#1#1}…\a{
\def\a{\a}…\a
\def\a{\a\a}…\a␣
\def\a#1.{}…\a␣
\def\a{}…{\gdef\a{}
\def\a{}…\a%↵
\newcommand\a[1][]{}…\a␣%↵
\NewDocumentCommand\a{d()}{}\a(…(…)
\NewDocumentCommand\a{d()}{}\a(…()
\NewEnviron{a}{\BODY}…\begin{a}
\foreach\a in{1,...,999}{b}
\foreach\a in{…1,...,999,…}{}
\foreach\a in{…␣%↵…a}{}
\def\a#1{}\a…b
\def\a#1{\a}\a␣…b
\MakeShortVerb{\|}…|a↵
\documentclass{a}…\def\a{\b}\a
\documentclass
\newtheorem{a}{
\newenvironment{a}{…\begin{b}…}{}
% !TeX root =…␣
%…␣
\input…␣
\import{
"""
MARKDOWN = r"""
>
>␣
> a↵
-␣
- a↵
- a↵↵␣␣
1. a↵
# a↵
# {#a
#␣…{#
#␣…{.
a↵===↵
```↵
```↵a↵```↵
```{note}↵
```↵…$a␣
```{math}↵…↵
```{math}↵…:a:↵
```{r}↵```↵
```{r}↵…child=
~~
::: a↵
::: a↵…#↵↵
#␣…␣…a
$$a$$…␣…a
a…␣…a
{%␣include…␣
{{<␣include…␣
{%␣include␣…a
<…a
<a…␣
:…a
[…a
{eq}`…<
{#…a
@eq-…a
---…↵
::: a↵:::↵
:::{code}↵
:::…:
:::…␣…a
::: {.content-hidden}↵
!!! note↵
> [!note]↵
**Proof.**↵
**aaaa
<!--
%%␣
a %% b↵↵
<code>
<code␣
<script
<script␣type=
<script>macros:{
<script>…macros:{…</script>
<script>…macros:{/*…</script>
<script>…macros:{a:`…</script>
<script>\def\a{}</script>
<a
{%
{% math␣
{% math %}
{% include␣
{% include a.md %}
{% include b.md %}
{% highlight
{{<
{{< include␣
{{< katex␣
{{< katex >}}…␣
![[
![[b]]
[
[a]:␣
[^
](
](#
{#
{#a
{#a}
{#a}↵↵
{.
{eq}`
{math}`
@eq-
@eq-…-
:label:
:a
^a
a ^…a
`a``
$`
$a\
$␣a
$$a$$
$$a$$␣(…a
$$…↵…$$
$$…&lt;…$$
\[↵# a↵…\]
\begin{align}↵# a↵…\end{align}
|a|$b$
|…␣
-
-…␣
---↵
---↵a: b↵…- \a↵
---↵a: \b↵…c:␣
---↵a: \b↵c: …[…↵---↵
---↵…# a↵
\newcommand{\a}{↵
"""


def cases():
    for suffix, patterns in {".tex": ANYWHERE + LATEX, ".md": ANYWHERE + MARKDOWN}.items():
        yield from ((suffix, pattern) for pattern in patterns.split("\n") if pattern)
    yield ".ipynb", "$a = b$↵"


def document(suffix, pattern, length):
    parts = pattern.replace("↵", "\n").replace("␣", " ").split("…")
    before, unit, after = [*parts, ""][:3] if len(parts) > 1 else ("", *parts, "")
    units = [unit] * (length // len(unit))
    if suffix == ".ipynb":
        return json.dumps({"cells": [{"cell_type": "markdown", "source": [unit]} for unit in units[::5]]})
    return "".join([before, *units, after, "\n"])


def seconds(source):
    gc.collect()
    started = time.process_time()
    signal.setitimer(signal.ITIMER_VIRTUAL, PATIENCE_S)
    with suppress(InputError, KeyboardInterrupt):
        Project().main_file(source)
        scan(source, Expander(), source)
    signal.setitimer(signal.ITIMER_VIRTUAL, 0)
    return time.process_time() - started


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--characters", type=int, default=50_000)
    parser.add_argument("--only", default="", help="the patterns that hold this text")
    arguments = parser.parse_args()
    signal.signal(signal.SIGVTALRM, signal.default_int_handler)
    gc.disable()
    rows = []
    with tempfile.TemporaryDirectory() as folder:
        for suffix, pattern in cases():
            if arguments.only in pattern:
                lengths = (arguments.characters // 4, arguments.characters)
                short, long = (
                    seconds(Source(str(Path(folder, "a" + suffix)), document(suffix, pattern, length)))
                    for length in lengths
                )
                is_worse = long >= PATIENCE_S or long > max(NOTICEABLE_S, WORST_RATIO * short)
                rows.append((long, is_worse, f"{short:6.2f} s {long:6.2f} s  {suffix:7}{pattern}"))
                if is_worse:
                    print(rows[-1][2], flush=True)
    print(f"{sum(row[1] for row in rows)} of {len(rows)} patterns are worse than linear. The slowest:")
    print(*(row[2] for row in sorted(rows, reverse=True)[:5]), sep="\n")


if __name__ == "__main__":
    main()
