"""What an editor or a CI system should point at: a place, a level and one line of text each."""

import os
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from typing import Literal, NamedTuple

from proofcheck.report import text, wording
from proofcheck.report.terminal import plain
from proofcheck.results import ClaimResult, Report, StepResult, Verdict
from proofcheck.source import NOWHERE, InputError, Span


class Rule(NamedTuple):
    summary: str
    description: str
    advice: str


RULES = {
    "refuted": Rule(
        "The step is false in an exact model that meets its assumptions.",
        "A counterexample meets every assumption of the step, and exact arithmetic shows the step to fail.",
        "See that the step was read as you meant it. Then correct it, or state the assumption that it lacks.",
    ),
    "conditional": Rule(
        "The step is false as it was read, and looks like a slip.",
        "A small edit or a usual hypothesis makes it hold, but the notes may say what was not read.",
        "If the hypothesis holds, state it in a `proofcheck: assume ...` comment. If not, mend the step.",
    ),
    "skipped": Rule(
        "The step could not be checked.",
        "The step is past a limit, or no model was found that meets its assumptions and defines both sides.",
        "The message gives the reason. Look for assumptions that contradict each other, or split the step.",
    ),
    "unexpected": Rule(
        "The step's verdict is not the one that `expect` names.",
        "The step or its claim has an `expect`, and the check gave another verdict.",
        "Correct the step, or change its `expect` if the new verdict is right.",
    ),
    "unreadable": Rule(
        "The input cannot be read.",
        "A file, a claim or a comment cannot be read, so what it holds was not checked.",
        "The message says what was expected at this place.",
    ),
}


class Finding(NamedTuple):
    span: Span
    level: Literal["error", "warning"]  # only an error fails a run
    rule: str
    message: str
    detail: Callable[[], str]  # the whole story, with colours

    @property
    def path(self) -> str:
        """From the working directory, which in CI is the repository's root."""
        return Path(os.path.relpath(self.span.source.name or ".")).as_posix()


def findings(report: Report) -> Iterator[Finding]:
    for claim in report.claims:
        yield from (_of_step(claim, step) for step in wording.noteworthy(claim))
    yield from map(_of_error, report.errors)


def _of_step(claim: ClaimResult, step: StepResult) -> Finding:
    verdict = wording.joined(", ", step.verdict, wording.expectation(claim, step))
    parts = [f"{verdict}: {step.reading}" if step.reading else verdict, wording.headline(step)]
    if step.verdict == Verdict.REFUTED:
        parts += [f"true if {assumption}" for assumption in step.true_if[:1]]
    if step.verdict in wording.FALSE:
        parts += [f"try {repair.reading}" for repair in step.repairs[:1]]
    return Finding(
        claim.span if step.span == NOWHERE else step.span,
        "error" if step in claim.surprises else "warning",
        step.verdict.value if step.verdict in RULES else "unexpected",
        plain(wording.joined(" — ", *parts)),
        partial(text.render_step, claim, step),
    )


def _of_error(error: InputError) -> Finding:
    return Finding(error.span, "error", "unreadable", plain(error.message), partial(text.render_error, error))
