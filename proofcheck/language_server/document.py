"""An open file, and what is known so far of its claims."""

from collections.abc import Iterator
from itertools import compress, count
from operator import ne
from typing import NamedTuple

from proofcheck.cache import Cache
from proofcheck.options import Options
from proofcheck.report.findings import findings
from proofcheck.results import ClaimResult, Report
from proofcheck.runner.inputs import read_entries
from proofcheck.runner.jobs import Job, Outcome
from proofcheck.source import InputError, Source, Span


class Mark(NamedTuple):
    """A finding, by its offsets alone: holding a span would keep an old version of the text alive."""

    start: int
    end: int
    level: str
    rule: str
    message: str


class Known(NamedTuple):
    record: str
    marks: tuple[Mark, ...]  # counted from the start of the job
    final: bool


class Task(NamedTuple):
    job: Job
    hasty: bool


class Document:
    def __init__(self, options: Options, cache: Cache) -> None:
        self.source = Source("", "")
        self._options, self._cache = options, cache
        self._jobs: list[Job] = []  # the nearest to the last edit first
        self._errors: list[InputError] = []
        self._known: dict[str, Known] = {}
        self._failed: set[Job] = set()

    def read(self, source: Source) -> None:
        """Takes a new version of the text, keeping all that still applies."""
        edit = next(compress(count(), map(ne, self.source.text, source.text)), len(self.source.text))
        entries = read_entries(source)
        self.source, self._failed = source, set()
        self._errors = [entry for entry in entries if isinstance(entry, InputError)]
        self._jobs = [job for job in entries if isinstance(job, Job) and job.span.source.name == source.name]
        self._jobs.sort(key=lambda job: max(job.span.start - edit, edit - job.span.end))
        self._known = {job.key: self._known[job.key] for job in self._jobs if job.key in self._known}
        for job in self._jobs:
            if job.key not in self._known and (record := job.recall(self._options, self._cache)):
                self.learn(job, record, final=True)

    def next_task(self) -> Task | None:
        """Verdicts come first, and then the conclusions and repairs that haste left out."""
        unfinished = None
        for job in self._jobs:
            known = self._known.get(job.key)
            if job in self._failed or (known and known.final):
                continue
            if not known:
                return Task(job, hasty=True)
            unfinished = unfinished or Task(job, hasty=False)
        return unfinished

    def learn(self, job: Job, outcome: Outcome, final: bool) -> None:
        if not isinstance(outcome, InputError):
            marks = _marks(Report((job.result(outcome),)), job.span.start)
            self._known[job.key] = Known(outcome, tuple(marks), final)
        elif job in self._jobs:  # an error's place is of one version only
            self._failed.add(job)
            self._errors.append(outcome)

    def marks(self) -> list[Mark]:
        marks = set(_marks(Report((), tuple(map(self._placed_here, self._errors))), 0))
        for job in self._jobs:
            for start, end, *rest in known.marks if (known := self._known.get(job.key)) else ():
                marks.add(Mark(job.span.start + start, job.span.start + end, *rest))
        return sorted(marks)

    def results(self, start: int, end: int) -> Iterator[tuple[Job, ClaimResult]]:
        """Those that touch a stretch of the text."""
        for job in self._jobs:
            if job.span.start <= end and start <= job.span.end and job.key in self._known:
                yield job, job.result(self._known[job.key].record)

    def _placed_here(self, error: InputError) -> InputError:
        if error.span.source.name == self.source.name:
            return error
        return InputError(str(error), Span(self.source, 0, len(self.source.line(1))))


def _marks(report: Report, origin: int) -> Iterator[Mark]:
    for span, level, rule, message, _ in findings(report):
        yield Mark(span.start - origin, span.end - origin, level, rule, message)
