"""The report as one page that needs no script, font or network."""

from contextlib import suppress
from itertools import groupby
from typing import NamedTuple

from click import unstyle
from markupsafe import Markup

from proofcheck.kernel.grounds import Rejected
from proofcheck.notation import to_latex
from proofcheck.notation.tree import Claim
from proofcheck.report import figures, text, typeset, wording
from proofcheck.report.page import fill, mathml
from proofcheck.results import ClaimResult, Report, StepResult, Verdict
from proofcheck.source import InputError, LimitError
from proofcheck.teaching.anatomy import Part, term_by_term


class StepView(NamedTuple):
    result: StepResult
    line: typeset.Line | None  # None if it was not read, and is shown as it was written
    parts: list[Part]  # of its sides, in the counterexample
    plot: Markup | None


class ClaimView(NamedTuple):
    result: ClaimResult
    premises: list[str]  # in LaTeX
    steps: list[StepView]


def render(report: Report) -> str:
    files = list(dict.fromkeys(claim.file for claim in report.claims))
    title = files[0] if len(files) == 1 and wording.is_file(files[0]) else "proofcheck report"
    return fill("report.html", title=title, **_contents(report), **HELPERS)


def render_fragment(report: Report) -> str:
    """To stand inside another page, such as a notebook."""
    return fill("fragment.html", **_contents(report), **HELPERS)


def view(result: ClaimResult, plots: bool = True) -> ClaimView:
    steps = []
    premises: list[str] = []
    previous: Claim | None = None
    for step in result.steps:
        claim = typeset.as_read(result, step)
        if claim is None:
            steps.append(StepView(step, None, [], None))
        else:
            premises = [to_latex(premise) for premise in claim.premises]
            steps.append(_step(step, claim, previous, plots))
        previous = claim
    return ClaimView(result, premises, steps)


def _step(step: StepResult, claim: Claim, previous: Claim | None, plots: bool) -> StepView:
    parts, plot = [], None
    # In notes, a step may rest on other premises than its chain shows, and then it gets no figures.
    with suppress(InputError, LimitError, Rejected):
        if step.counterexample:
            parts = term_by_term(claim, step.counterexample)
        if plots and step.verdict != Verdict.SKIPPED:
            plot = figures.tightness(claim, step.counterexample)
    return StepView(step, typeset.lines(claim, after=previous)[0], parts, plot)


def _contents(report: Report) -> dict[str, object]:
    files = []
    for name, group in groupby(report.claims, key=lambda claim: claim.file):
        shown, unread = [], []
        for claim in group:
            if claim.in_notes and all(step.verdict == Verdict.SKIPPED for step in claim.steps):
                unread.append(claim)
            else:
                shown.append(view(claim))
        files.append({"name": name, "claims": shown, "unread": unread})
    return {"report": report, "files": files}


def _formula(written: str) -> Markup:
    latex = typeset.latex_of(written)
    return mathml(latex) if latex else Markup("<code>{}</code>").format(written)


HELPERS = {
    "wording": wording,
    "math": mathml,
    "formula": _formula,
    "strips": figures.strips,
    "error_text": lambda error: unstyle(text.render_error(error)),
}
