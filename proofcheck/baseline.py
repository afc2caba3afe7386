"""A list of known failures, so that only new ones fail a run. It holds no line numbers."""

import json
import os
from collections import Counter
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from proofcheck.confinement import refusal
from proofcheck.notation.reading import parse_json, read_source
from proofcheck.results import ClaimResult, Report, StepResult
from proofcheck.source import InputError, Source, Span

VERSION = 1
NOTE = "This is in the baseline, so it does not fail the run."


class Entry(NamedTuple):
    file: str  # from the baseline's own folder
    claim: str  # empty in notes, where a formula is known only by its place
    step: str
    verdict: str


def write_baseline(path: Path, report: Report) -> None:
    entries = sorted(_entry(path, claim, step) for claim in report.claims for step in claim.surprises)
    document = {"version": VERSION, "known": [entry._asdict() for entry in entries]}
    place = Span(Source(str(path), ""), 0, 0)
    if why := refusal(path):
        raise InputError(f"this file is not written: {why}", place)
    try:
        path.write_text(json.dumps(document, indent=2) + "\n")
    except OSError as error:
        raise InputError(f"this file cannot be written: {error.strerror}", place) from None


def read_baseline(path: Path) -> Counter[Entry]:
    source = read_source(path)
    document, top = parse_json(source), Span(source, 0, 0)
    try:
        if document["version"] != VERSION:
            raise InputError(f"expected a baseline of version {VERSION}: write it again", top)
        return Counter(Entry(**entry) for entry in document["known"])
    except (KeyError, TypeError):
        raise InputError("this is not a baseline that proofcheck wrote", top) from None


def with_baseline(path: Path, report: Report) -> Report:
    """The report, with each known failure expected. An entry excuses one step, so a copy of it is new."""
    try:
        known = read_baseline(path)
    except InputError as error:
        return replace(report, errors=(*report.errors, error))

    def excused(claim: ClaimResult, step: StepResult) -> StepResult:
        entry = _entry(path, claim, step)
        if not known[entry] or step not in claim.surprises:
            return step
        known[entry] -= 1
        return replace(step, expect=step.verdict.value, notes=(*step.notes, NOTE))

    claims = (
        claim if claim.ok else replace(claim, steps=tuple(excused(claim, step) for step in claim.steps))
        for claim in report.claims
    )
    return replace(report, claims=tuple(claims))


def _entry(path: Path, claim: ClaimResult, step: StepResult) -> Entry:
    file = Path(os.path.relpath(claim.file, path.parent)).as_posix()
    return Entry(file, "" if claim.in_notes else claim.name, step.reading, step.verdict.value)
