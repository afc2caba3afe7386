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
_LITERAL = "[vV]erbatim|lstlisting|minted|comment"
_OPENING = rf"\\begin\{{(?!\w*(?:{_MATHS}|{_LITERAL}))\w+\*?\}}(?:\[.*\]|\\label\{{.*\}})*"
_LINE = rf"^[ \t]*(?:|#.*|\\(?:(?:sub)*section|chapter|documentclass).*|{_OPENING})[ \t]*\n"
# Nor can it stand inside one of these blocks, and front matter must come first.
_FRONT_MATTER = r"\A(?:---|\+\+\+)[ \t]*\n(?s:.*?)^(?:---|\.\.\.|\+\+\+)[ \t]*\n"
_CODE = r"^[ \t]*(?P<fence>`{3,}+|~{3,}+)[^`\n]*\n(?s:.*?)^[ \t]*(?P=fence)[`~]*[ \t]*\n"
_VERBATIM = rf"\\begin\{{(?P<name>{_LITERAL})\}}(?s:.*?)\\end\{{(?P=name)\}}"
_ASIDE = rf"(?P<aside><!--(?s:.*?)-->|{_VERBATIM})"
_BOUNDARY = re.compile("|".join((_FRONT_MATTER, _CODE, _ASIDE, _LINE)), re.MULTILINE)


class Fix(NamedTuple):
    title: str
    span: Span
    text: str  # in place of the span


def fixes(job: Job, place: Span, step: StepResult) -> Iterator[Fix]:
    if place.source.name.lower().endswith(".ipynb"):  # its text is JSON, which these edits would break
        return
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
    boundaries = _BOUNDARY.finditer(source.text, 0, place.start)
    start = max((match.end() for match in boundaries if not match["aside"]), default=0)
    comment = (
        "% proofcheck: {}\n" if source.name.lower().endswith(TEX_SUFFIXES) else "<!-- proofcheck: {} -->\n"
    )
    return Span(source, start, start), comment.format(premise)
