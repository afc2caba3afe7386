"""`proofcheck explain`."""

import json
import re
from dataclasses import replace
from pathlib import Path

import click

from proofcheck.cache import Cache
from proofcheck.cli.output import ending_on_errors, progress_line, show, show_errors
from proofcheck.notation import read_source
from proofcheck.options import Options
from proofcheck.proofreading import explanation
from proofcheck.proofreading.checked import Checked
from proofcheck.report import json as json_report
from proofcheck.report import text
from proofcheck.results import Report
from proofcheck.runner import check_source
from proofcheck.runner.inputs import is_notes
from proofcheck.source import InputError, Source


@click.command(no_args_is_help=True)
@click.argument("place", metavar="FILE[:LINE]")
@click.option(
    "--format", "format_", type=click.Choice(("text", "json")), default="text", help="How to report."
)
def explain(place: str, format_: str) -> None:
    """Say how a line was read, and what it lacks.

    Without a line, rank the hints that would decide the most steps of the file.
    """
    with ending_on_errors(), Cache() as cache:
        file, line = _parsed(place)
        source = read_source(file)
        if line is not None:
            explanation.check_line(source, line)
        if not is_notes(source):
            report, blocks, details = _of_claims(source, line, cache)
        elif line is None:
            with progress_line() as progress:
                checked = Checked(source, Options(), cache, progress)
                report = checked.report(
                    checked.results(checked.document.notes.excerpts, parallel=True, guess=True)
                )
            blocks, details = [explanation.render_ranking(report)], []
        else:
            report, blocks, details = _of_line(Checked(source, Options(), cache), line)
    if format_ == "json":
        show(json.dumps(json_report.document(report) | {"explanations": details}, ensure_ascii=False))
    else:
        show("\n\n".join(blocks))
    show_errors(report.errors)


def _parsed(place: str) -> tuple[str, int | None]:
    """A column may follow, as it does in a report."""
    found = re.fullmatch(r"(.+?):(-?\d{1,18})(?::\d+)?:?", place)
    if found and not Path(place).exists():
        return found[1], int(found[2])
    file, _, rest = place.rpartition(":")
    if Path(file).is_file() and not Path(place).exists():
        raise InputError(f"expected a line number after `{file}:`, found `{rest}`")
    return place, None


def _of_line(checked: Checked, line: int) -> tuple[Report, list[str], list[object]]:
    try:
        found, relations = explanation.explain_line(checked, line)
    except InputError as error:  # the document's own errors may be why the line has nothing
        show_errors([*checked.errors, error])
        raise
    claims = tuple({id(each.claim): each.claim for each in found}.values())
    details: list[object] = [
        {
            **json_report.placed(each.step.span),
            "symbols": [symbol._asdict() for symbol in each.symbols],
            "unread": each.unread,
        }
        for each in found
    ]
    blocks = [*map(explanation.render_relation, relations), *map(explanation.render, found)]
    return Report(claims, tuple(checked.errors), tuple(relations)), blocks, details


def _of_claims(source: Source, line: int | None, cache: Cache) -> tuple[Report, list[str], list[object]]:
    """A claim says what its symbols are, so its premises are the whole story."""
    if line is None:
        raise InputError(f"hints are for notes. For a claim, give its line: {source.name}:LINE")
    report = check_source(source, Options(), cache=cache)
    steps = [(claim, step) for claim in report.claims for step in claim.steps]
    found = [(claim, step) for claim, step in steps if explanation.is_on(step.span, source, line)]
    found = found or [(claim, step) for claim, step in steps if claim.line <= line <= step.line]
    if not found:
        show_errors([*report.errors, explanation.nothing_on(source, line, [step.span for _, step in steps])])
    blocks = [text.render_step(claim, step, verbose=True) for claim, step in found]
    return replace(report, claims=(found[0][0],)), blocks, []
