"""Edits that mend a false step: the assumption that it lacks, or a small repair."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from proofcheck.notes.documents.files import TEX_SUFFIXES
from proofcheck.results import StepResult
from proofcheck.runner.jobs import ClaimJob, Job
from proofcheck.source import NOWHERE, Span

# A comment in notes holds from its own line on, and cannot stand inside a formula. So it goes after the
# nearest blank line, heading, or opening of an environment that holds text.
_MATHS = "align|equation|eqnarray|gather|multline|array|split|math|cases|matrix"
_OPENING = rf"\\begin\{{(?!\w*(?:{_MATHS}))\w+\*?\}}(?:\[.*\]|\\label\{{.*\}})*"
_BOUNDARY = re.compile(rf"^[ \t]*(?:|#.*|\\(?:(?:sub)*section|chapter).*|{_OPENING})[ \t]*\n", re.MULTILINE)


class Fix(NamedTuple):
    title: str
    span: Span
    text: str  # in place of the span


def fixes(job: Job, place: Span, step: StepResult) -> Iterator[Fix]:
    for assumption in step.true_if:
        yield Fix(f"Assume {assumption}", *_insertion(job, place, f"assume {assumption}"))
    for repair in step.repairs:
        if repair.span != NOWHERE:
            yield Fix(f"Change to {repair.reading}", repair.span, repair.new)


def _insertion(job: Job, place: Span, premise: str) -> tuple[Span, str]:
    source = place.source
    if isinstance(job, ClaimJob):
        chain = job.claim.steps[0].formula.span
        indent = re.sub(r"\S", " ", source.line(chain.line)[: chain.column - 1])
        return chain._replace(end=chain.start), f"{premise}\n{indent}"
    start = max((match.end() for match in _BOUNDARY.finditer(source.text, 0, place.start)), default=0)
    comment = (
        "% proofcheck: {}\n" if source.name.lower().endswith(TEX_SUFFIXES) else "<!-- proofcheck: {} -->\n"
    )
    return Span(source, start, start), comment.format(premise)
