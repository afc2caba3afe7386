"""Exercises as a sheet for students and a separate key, in LaTeX or in HTML."""

import re
import unicodedata
from collections.abc import Sequence
from typing import NamedTuple

from proofcheck.notation import to_latex
from proofcheck.notation.spelling import GREEK
from proofcheck.report import html, typeset, wording
from proofcheck.report.page import environment, fill
from proofcheck.report.stories import Story, stories
from proofcheck.results import ClaimResult, Proof, Report
from proofcheck.teaching.exercises import DIFFICULTIES, Exercise

INSTRUCTIONS = (
    "A step is false if it fails for some choice of what is given. Show that with a small counterexample, "
    "and prove a statement that you call true. Sets are finite, random variables take finitely many "
    "values, and logarithms are natural unless a base is given."
)
LATEX_DELIMITERS = ("((*", "*))", "(((", ")))", "((#", "#))")  # Jinja's own are full of braces
LAST_LATIN = "ž"
LATEX_TEXT = {
    **{"‘": "`", "’": "'", "“": "``", "”": "''", "–": "--", "—": "---", "…": r"\dots{}"},
    **{char: "\\" + char for char in "#$%&_{}"},
    **{"\\": r"\textbackslash{}", "^": r"\textasciicircum{}", "~": r"\textasciitilde{}"},
    **{"<": r"\textless{}", ">": r"\textgreater{}", "|": r"\textbar{}", "[": "{[}", "]": "{]}"},
    **{"≤": r"$\le$", "≥": r"$\ge$", "≠": r"$\ne$", "≈": r"$\approx$", "→": r"$\to$", "−": "$-$"},
    **{letter: f"${typeset.latex_of(name)}$" for letter, name in GREEK.items()},
}


class Problem(NamedTuple):
    exercise: Exercise
    premises: list[str]  # in LaTeX
    lines: list[typeset.Line]


def render(exercises: Sequence[Exercise], seed: int, suffix: str) -> tuple[str, str]:
    """The sheet and its key, easiest first. `suffix` is `.tex` or `.html`."""
    ordered = sorted(exercises, key=lambda exercise: DIFFICULTIES.index(exercise.difficulty))
    problems = [
        Problem(each, [to_latex(premise) for premise in each.claim.premises], typeset.lines(each.claim))
        for each in ordered
    ]

    def page(title: str, key: bool) -> str:
        values = {"title": title, "key": key, "problems": problems, "instructions": INSTRUCTIONS}
        if suffix == ".html":
            return fill("problems.html", **values, **html.HELPERS, stories=_stories)
        latex = environment().overlay(*LATEX_DELIMITERS, autoescape=False, finalize=_escaped)
        template = latex.get_template("problems.tex")
        return template.render(values, wording=wording, math=_Latex, formula=_formula, rows=_rows)

    sheet = page(f"Spot the error: set {seed}", key=False)
    return sheet, page(f"Spot the error: key to set {seed}", key=True)


def _stories(result: ClaimResult) -> list[Story]:
    return stories(Report((result,)), plots=False)[0]


class _Latex(str):
    """LaTeX that we printed. Anything else that a template is given is escaped."""


def _escaped(value: object) -> str:
    if isinstance(value, _Latex):
        return value
    text = re.sub(r"[\s\x00-\x1f]+", " ", unicodedata.normalize("NFC", str(value)))
    return "".join(LATEX_TEXT.get(char) or _guarded(char) for char in text)


def _guarded(char: str) -> str:
    """pdfLaTeX stops at a character beyond the Latin alphabets; the template's `\\beyond` gives it a `?`."""
    return char if char <= LAST_LATIN else rf"\beyond{{{char}}}"


def _rows(proof: Proof) -> list[str]:
    """The rows of its `align*`, which would run off the page rather than break."""
    rows = (
        row.removesuffix(r"\\").replace("&&", r"\allowbreak\qquad") for row in proof.latex.splitlines()[1:-1]
    )
    return [_Latex("".join(map(_guarded, row.replace("&", "")))) for row in rows]


def _formula(text: str) -> str:
    latex = typeset.latex_of(text)
    return _Latex(f"${latex}$") if latex else text
