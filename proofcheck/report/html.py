"""The report as one page that needs no script, font or network: the author's text, and verdicts."""

import os
import re
from collections import Counter
from itertools import groupby

from click import unstyle

from proofcheck.report import claims, coverage, figures, proofs, text, typeset, wording
from proofcheck.report.mathml import mathml
from proofcheck.report.page import fill
from proofcheck.report.sheets import Sheet
from proofcheck.report.stories import Story, gist, mended, stories
from proofcheck.results import Report, Verdict


def render(report: Report) -> str:
    return _fill("report.html", report)


def render_fragment(report: Report) -> str:
    """To stand inside another page, such as a notebook."""
    return _fill("fragment.html", report)


def _sheets(report: Report, told: list[list[Story]]) -> list[Sheet]:
    """Every step is on one of them."""
    found: list[Sheet] = []
    chains = [chain for chain in told if not chain[0].claim.in_notes]
    in_notes = [story for chain in told for story in chain if story.claim.in_notes]
    if in_notes or report.relations:
        from proofcheck.report import documents

        found, unplaced = documents.sheets(in_notes, report.relations)
        chains += [list(chain) for _, chain in groupby(unplaced, lambda story: id(story.claim))]
    for _, of_source in groupby(chains, lambda chain: chain[0].claim.span.source):
        found.append(claims.sheet(list(of_source), f"claims-{len(found) + 1}"))
    return found


def _fill(template: str, report: Report) -> str:
    told = stories(report)
    sheets, steps = _sheets(report, told), [story for chain in told for story in chain]
    # The folder that holds every file is named once, in the title.
    names = [*(sheet.name for sheet in sheets), *(claim.file for claim in report.claims)]
    folder = "".join(os.path.commonprefix(names).rpartition(os.sep)[:2])  # noqa: RUF071
    title = sheets[0].name if len(sheets) == 1 and wording.is_file(sheets[0].name) else folder
    for sheet in sheets:
        sheet.name = sheet.name.removeprefix(folder)
    flagged = groupby((story for story in steps if story.is_flagged), lambda story: story.claim.file)
    counts = Counter(story.result.verdict for story in steps)
    return fill(
        template,
        title=title or "proofcheck report",
        report=report,
        sheets=sheets,
        flagged=[(file.removeprefix(folder), list(group)) for file, group in flagged],
        tally={verdict: counts[verdict] for verdict in reversed(Verdict) if counts[verdict]},
        coverage=coverage.lines(report),
        **HELPERS,
    )


def _sentence(words: str) -> str:
    """A letter that opens it is the author's, and keeps its case."""
    opened = re.sub(r"^(?:[a-z]{2,}|a)(?= [a-z]{2})", lambda word: word[0].capitalize(), words)
    return opened if opened.endswith((".", "?")) else opened + "."


HELPERS = {
    "wording": wording,
    "proofs": proofs,
    "math": mathml,
    "formula": typeset.formula,
    "gist": gist,
    "mended": mended,
    "strips": figures.strips,
    "sentence": _sentence,
    "error_text": lambda error: unstyle(text.render_error(error)),
}
