"""A proof, and the lemmas that it rests on, as typeset lines."""

import re
from collections.abc import Mapping
from functools import cache
from typing import NamedTuple

from markupsafe import Markup, escape

from proofcheck.kernel.derivation import library
from proofcheck.notation import to_latex
from proofcheck.report import typeset
from proofcheck.report.mathml import mathml
from proofcheck.results import ClaimResult, Proof, StepResult

_LETTER = r"(?<![\w'])([a-z])(?![\w'])"
_COUNTER = re.compile(_LETTER + r" in ([\w.]+)")  # as in `for t in 1..T`
_REASON = re.compile(r"\S {3,}(?:\[(.*)\]|(\S.*))$")
_WHERE = re.compile(r", where .*")
_LATEX_WORD = re.compile(r"\\(?:text|math[a-z]+|operatorname\*?)\{[^{}]*\}|\\[a-zA-Z]+|[a-zA-Z]+'*")


class Line(NamedTuple):
    indent: int
    said: Markup
    reason: Markup


class Lemma(NamedTuple):
    name: str
    title: str
    premises: list[Markup]
    statement: Markup  # empty if it is not at hand


def lines(proof: Proof, step: StepResult | None = None) -> list[Line]:
    """A proof whose LaTeX does not follow its text line by line is given in the words of its text."""
    rows = [row.removesuffix("\\\\") for row in proof.latex.splitlines()[1:-1]]
    if len(rows) != len(proof.lines):
        return [Line(_indent(line), escape(line.strip()), Markup()) for line in proof.lines]
    letters = _authors_letters(proof, step) if step else {}
    return [_line(text, row, letters) for text, row in zip(proof.lines, rows, strict=True)]


def _indent(line: str) -> int:
    return (len(line) - len(line.lstrip())) // 2


def _line(text: str, row: str, letters: Mapping[str, str]) -> Line:
    latex = re.sub(r"^\s*&\s*(?:\\quad\s*)*", "", row.partition("&&")[0])
    latex = _LATEX_WORD.sub(lambda word: letters.get(word[0], word[0]), latex)
    latex = re.sub(r"\\text\{[^{}]*\}", lambda words: words[0].replace("$-$", "−").replace("\\_", "_"), latex)
    text = re.sub(
        _LETTER, lambda letter: letters.get(letter[0], letter[0]) if letter[0] != "a" else "a", text
    )
    reason = _REASON.search(text)
    where = _WHERE.search(text, 0, reason.start() + 1 if reason else len(text))
    said = mathml(latex, display=True) + (where[0] if where else "")
    return Line(_indent(text), said, _reason(reason[1] or reason[2] or "") if reason else Markup())


def _reason(text: str) -> Markup:
    """Such as `>= 0`, or `= 0, as X -> Y -> Z`."""
    words, _, fact = text.replace(">= 0", "≥ 0", text.startswith(">=")).partition("as ")
    if re.search(r"[=<>(]", fact) and typeset.latex_of(fact):
        return escape(words + "as ") + typeset.formula(fact)
    return escape(words + "as " * bool(fact) + fact)


def _authors_letters(proof: Proof, step: StepResult) -> dict[str, str]:
    """A prover names its own counters. Each takes the step's letter for its range, unless that is in use."""
    text = "\n".join(proof.lines)
    stated = set(re.findall(_LETTER, step.reading))
    taken = set(re.findall(_LETTER, re.sub(r"(?m) {3,}\S.*$", "", text)))
    letters: dict[str, str] = {}
    for ours, domain in _COUNTER.findall(text):
        free = [
            theirs
            for theirs, over in _COUNTER.findall(step.reading)
            if over == domain and theirs not in taken
        ]
        if free and ours not in stated and ours not in letters:
            letters[ours] = free[0]
            taken.add(free[0])
    return letters


def lemma(name: str, claims: Mapping[str, ClaimResult]) -> Lemma:
    """One of the library, or an earlier claim of the report."""
    if claim := claims.get(name):
        statement = typeset.formula(
            (claim.conclusion or claim.steps[0]).reading, claim.premises, display=True
        )
        return Lemma(
            name, claim.title, [typeset.formula(each, claim.premises) for each in claim.premises], statement
        )
    return _from_library(name) if name in library.texts() else Lemma(name, "", [], Markup())


@cache
def _from_library(name: str) -> Lemma:
    claim = library.claim(name)
    premises = [mathml(to_latex(premise)) for premise in claim.premises]
    return Lemma(name, claim.title, premises, mathml(to_latex(claim), display=True))
