"""What unfolds under a step: its figures, and its repairs with what they change."""

import re
from contextlib import suppress
from difflib import get_close_matches
from typing import NamedTuple

from markupsafe import Markup, escape

from proofcheck.kernel.grounds import Rejected
from proofcheck.report import figures, proofs, typeset, wording
from proofcheck.report.mathml import differing, mathml
from proofcheck.results import ClaimResult, Repair, Report, StepResult, Verdict
from proofcheck.source import InputError, LimitError
from proofcheck.teaching.anatomy import Part, term_by_term

MAX_PLOTS = 40  # of steps in notes that hold; each takes a search, and a book has hundreds
MAX_GIST = 60  # characters of an edit that is told in one line

_WORD = re.compile(r"\\?\w+|\W")


class Story(NamedTuple):
    claim: ClaimResult
    result: StepResult
    anchor: str
    is_flagged: bool
    parts: list[Part]  # of its sides, in the counterexample
    plot: Markup | None
    lemmas: list[proofs.Lemma]
    rewritten: dict[
        Repair, Markup
    ]  # the row of the author's formula after each repair that has a place in it


def stories(report: Report, plots: bool = True) -> list[list[Story]]:
    """For each claim, those of its steps."""
    found: list[list[Story]] = []
    earlier: dict[str, dict[str, ClaimResult]] = {}
    plotted = 0
    for number, claim in enumerate(report.claims, 1):
        flagged, known = wording.noteworthy(claim), earlier.setdefault(claim.file, {})
        found.append([])
        for position, step in enumerate(claim.steps, 1):
            is_flagged = any(step is each for each in flagged)
            is_rationed = claim.in_notes and not is_flagged
            parts, plot = _figures(claim, step, plots and not (is_rationed and plotted >= MAX_PLOTS))
            plotted += bool(plot and is_rationed)
            lemmas = [proofs.lemma(name, known) for name in (step.proof.lemmas if step.proof else ())]
            found[-1].append(
                Story(claim, step, f"step-{number}-{position}", is_flagged, parts, plot, lemmas, {})
            )
        known[claim.name] = claim
    return found


def _figures(claim: ClaimResult, step: StepResult, plots: bool) -> tuple[list[Part], Markup | None]:
    """A step that was only tried on numbers is no claim of the notation, even if it looks like one."""
    parts, plot = [], None
    is_claim = step.proof or step.tightest or step.sizes or not claim.in_notes
    plots = plots and step.verdict != Verdict.SKIPPED and bool(re.search("[<>]", step.reading))
    if (step.counterexample or (plots and is_claim)) and (read := typeset.as_read(claim, step)):
        with suppress(InputError, LimitError, Rejected):
            if step.counterexample:
                parts = term_by_term(read, step.counterexample)
            if plots:
                plot = figures.tightness(read, step.counterexample)
    return parts, plot


def mended(step: StepResult, repair: Repair) -> Markup:
    """The step or the premise after a repair, with the change highlighted."""
    old = get_close_matches(repair.reading, [step.reading, *step.premises], n=1, cutoff=0)[0]
    before, after = (typeset.latex_of(each, step.premises) for each in (old, repair.reading))
    if not (before and after):
        return _in_code(repair.reading, old, "changed") or _in_code(old, repair.reading, "removed")
    return changed(before, after)


def changed(before: str, after: str) -> Markup:
    """Of two formulas in LaTeX, the second with what it gains, or else the first with what it loses."""
    gained = mathml(after, True, before)
    if 'class="changed"' in gained:
        return gained
    lost = mathml(before, True, after, "removed")
    return lost if 'class="removed"' in lost else gained


def gist(repair: Repair) -> tuple[str, str] | None:
    """What a repair replaces, and with what, in a few characters; or nothing, if it takes many."""
    old, new = repair.old, repair.new
    if len(old + new) > MAX_GIST:
        before, after = _WORD.findall(old), _WORD.findall(new)
        lost, gained = differing(before, after), differing(after, before)
        if not (lost and gained):
            return None
        old, new = "".join(before[lost[0] : lost[-1] + 1]), "".join(after[gained[0] : gained[-1] + 1])
    return (old, new) if old and len(old + new) <= MAX_GIST else None


def _in_code(text: str, unlike: str, mark: str) -> Markup:
    """Empty if there is nothing to mark."""
    ours, theirs = _WORD.findall(text), _WORD.findall(unlike)
    marked = differing(ours, theirs)
    words = (
        Markup('<span class="{}">{}</span>').format(mark, word) if position in marked else escape(word)
        for position, word in enumerate(ours)
    )
    return Markup("<code>{}</code>").format(Markup().join(words)) if marked else Markup()
