"""What broke and what was mended, from one report to the next."""

from collections import Counter
from typing import NamedTuple

from click import style

from proofcheck.report import text, wording
from proofcheck.report.terminal import plain
from proofcheck.results import ClaimResult, Report, StepResult

MENDED, BROKE = style("mended", fg="green", bold=True), style("broke", fg="red", bold=True)


class Problem(NamedTuple):
    """Known by what it says, so that it stays the same problem when its line moves."""

    file: str
    claim: str
    what: str


class Changes:
    def __init__(self) -> None:
        self._steps: Counter[Problem] = Counter()
        self._errors: Counter[Problem] = Counter()

    def update(self, report: Report) -> list[str]:
        """A block of text for each problem that has gone or come."""
        steps = [
            (_problem(claim, step), text.render_step(claim, step))
            for claim in report.claims
            for step in wording.noteworthy(claim)
        ]
        errors = [
            (Problem(error.span.source.name, "", f"an error: {error.message}"), text.render_error(error))
            for error in report.errors
        ]
        before = self._steps + self._errors
        # While some input cannot be read, a claim that has dropped out of the report is not mended.
        checked = {_owner(claim) for claim in report.claims}
        unseen = Counter(
            old for old in self._steps.elements() if errors and (old.file, old.claim) not in checked
        )
        self._steps = unseen + Counter(problem for problem, _ in steps)
        self._errors = Counter(problem for problem, _ in errors)
        now = self._steps + self._errors
        broke = now - before
        return [
            *(f"{MENDED}  {plain(_was(problem))}" for problem in before - now),
            *(f"{BROKE}  {story}" for problem, story in steps + errors if problem in broke),
        ]


def _owner(claim: ClaimResult) -> tuple[str, str]:
    return claim.file, "" if claim.in_notes else claim.name


def _problem(claim: ClaimResult, step: StepResult) -> Problem:
    return Problem(*_owner(claim), f"{step.verdict}: {step.reading}")


def _was(problem: Problem) -> str:
    return f"{wording.joined(', ', problem.file, problem.claim)}: was {problem.what}"
