"""A list of known failures, so that only new ones fail a run.

An entry holds a step as its author wrote it, and no line number. So it outlasts moved lines, and releases
that read or print the step in another way.
"""

import json
import os
from collections import defaultdict
from collections.abc import Callable, Iterator
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from proofcheck.baseline.comparison import is_same_reading, is_same_text
from proofcheck.baseline.quoting import quotations
from proofcheck.notation.reading import parse_json, read_source, write_text
from proofcheck.results import Report, StepResult
from proofcheck.source import InputError, Span

VERSION = 2  # in version 1, an entry held its step's reading
NOTE = "This is in the baseline, so it does not fail the run."


class Entry(NamedTuple):
    file: str  # from the baseline's own folder
    claim: str  # empty in notes, where a formula is known only by its place
    step: str
    verdict: str


class Failure(NamedTuple):
    entry: Entry
    step: StepResult


# For each version, the ways in which an entry's text may stand for a failure, surest first.
_MATCHES: dict[int, tuple[Callable[[str, Failure], bool], ...]] = {
    1: (
        lambda known, failure: known == failure.step.reading,
        lambda known, failure: is_same_reading(known, failure.step.reading),
        lambda known, failure: is_same_reading(known, failure.entry.step),
    ),
    VERSION: (lambda known, failure: is_same_text(known, failure.entry.step),),
}


def write_baseline(path: Path, report: Report) -> None:
    entries = sorted(failure.entry for failure in _failures(path, report))
    document = {"version": VERSION, "known": [entry._asdict() for entry in entries]}
    write_text(path, json.dumps(document, indent=2) + "\n")


def read_baseline(path: Path) -> tuple[int, list[Entry]]:
    """Its version, and its entries."""
    source = read_source(path)
    match parse_json(source):
        case {"version": int(version), "known": list(known)} if version in _MATCHES:
            if all(map(_is_entry, known)):
                return version, [Entry(**entry) for entry in known]
    message = f"this is not a baseline that proofcheck wrote, in version 1 or {VERSION}"
    raise InputError(message, Span(source, 0, 0))


def _is_entry(data: object) -> bool:
    fields = dict.fromkeys(Entry._fields, str)
    return isinstance(data, dict) and {name: type(value) for name, value in data.items()} == fields


def with_baseline(path: Path, report: Report) -> Report:
    """The report, with each known failure expected. An entry excuses one step, so a copy of it is new."""
    try:
        version, entries = read_baseline(path)
    except InputError as error:
        return replace(report, errors=(*report.errors, error))
    unused = defaultdict[Entry, list[str]](list)
    for entry in entries:
        unused[entry._replace(step="")].append(entry.step)
    failures = {id(failure.step): failure for failure in _failures(path, report)}
    excused: dict[int, StepResult] = {}
    for matches in _MATCHES[version]:
        for key, failure in failures.items():
            texts, step = unused[failure.entry._replace(step="")], failure.step
            if key not in excused and (found := [text for text in texts if matches(text, failure)]):
                texts.remove(found[0])
                excused[key] = replace(step, expect=step.verdict.value, notes=(*step.notes, NOTE))
    claims = (replace(c, steps=tuple(excused.get(id(step), step) for step in c.steps)) for c in report.claims)
    return replace(report, claims=tuple(claims))


def _failures(path: Path, report: Report) -> Iterator[Failure]:
    for claim in report.claims:
        if surprises := claim.surprises:
            file = Path(os.path.relpath(claim.file, path.parent)).as_posix()
            name = "" if claim.in_notes else claim.name
            for step, text in zip(claim.steps, quotations(claim), strict=True):
                if step in surprises:
                    yield Failure(Entry(file, name, text, step.verdict.value), step)
