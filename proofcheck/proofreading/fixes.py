"""Edits that settle a step: the hint that it lacks, or a small repair."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from proofcheck.notes.context.comments import is_premise
from proofcheck.notes.documents.files import TEX_SUFFIXES
from proofcheck.notes.hints.quotes import is_notebook
from proofcheck.results import StepResult
from proofcheck.runner.jobs import ClaimJob, Job
from proofcheck.source import NOWHERE, Span

# A comment in notes holds from its own line on, and cannot stand inside a formula. So it goes after the
# nearest blank line, heading, or either end of an environment that holds text.
_MATHS = "align|equation|eqnarray|gather|multline|array|split|math|cases|matrix"
_LITERAL = "[vV]erbatim|lstlisting|minted|comment"
_OPENING = rf"\\(?:begin|end)\{{(?!\w*(?:{_MATHS}|{_LITERAL}))\w+\*?\}}(?:\[.*\]|\\label\{{.*\}})*"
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
    """Those that an editor can make in the file itself. `place` is where the job now stands."""
    if not is_notebook(place.source):  # an editor shows its cells, and not its JSON
        yield from (*assumptions(job, place, step), *repairs(step))


def repairs(step: StepResult) -> Iterator[Fix]:
    for repair in step.repairs:
        if repair.span != NOWHERE:
            yield Fix(f"Change to {repair.reading}", repair.span, _in_its_file(repair.new, repair.span))


def _in_its_file(text: str, span: Span) -> str:
    """In a notebook, what a repair copies from the author is escaped already. Its own commands are not."""
    if not is_notebook(span.source):
        return text
    return re.sub(
        r'\\(?:[\\"]|n(?=")|u[0-9a-fA-F]{4})|(\\)', lambda found: found[0] * (2 if found[1] else 1), text
    )


def assumptions(job: Job, place: Span, step: StepResult) -> Iterator[Fix]:
    if isinstance(job, ClaimJob):
        chain = job.claim.steps[0].formula.span
        indent = re.sub(r"\S", " ", place.source.line(chain.line)[: chain.column - 1])
        for each in step.true_if:
            yield Fix(f"Assume {each}", chain._replace(end=chain.start), f"assume {each}\n{indent}")
    yield from filter(None, (comment(place, each.hint) for each in step.suggestions))


def comment(place: Span, hint: str) -> Fix | None:
    """None for a macro and in a notebook, where the hint goes in the file of hints."""
    source = place.source
    if is_notebook(source) or not is_premise(hint):
        return None
    boundaries = _BOUNDARY.finditer(source.text, 0, place.start)
    start = max((match.end() for match in boundaries if not match["aside"]), default=0)
    is_tex = source.name.lower().endswith(TEX_SUFFIXES)
    text = f"% proofcheck: {hint}\n" if is_tex else f"<!-- proofcheck: {hint} -->\n"
    return Fix(hint[0].upper() + hint[1:], Span(source, start, start), text)
