"""An open file, and what is known so far of its claims."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

from proofcheck.cache import Cache
from proofcheck.language_server.edits import edit_between
from proofcheck.language_server.formulas import Macros, read_edited
from proofcheck.options import Options
from proofcheck.report.findings import findings
from proofcheck.results import ClaimResult, Report
from proofcheck.runner import records
from proofcheck.runner.jobs import Entry, Job, Outcome, PassageJob
from proofcheck.source import InputError, Source, Span


class Mark(NamedTuple):
    """A finding, by its offsets alone: holding a span would keep an old version of the text alive."""

    start: int
    end: int
    level: str
    rule: str
    message: str


class Placed(NamedTuple):
    """A job, and where the edits since it was read have left its text."""

    start: int
    end: int
    job: Job


class Known(NamedTuple):
    record: str | None  # None after an error
    marks: tuple[Mark, ...] = ()  # counted from the start of the job
    final: bool = True


class Task(NamedTuple):
    job: Job
    hasty: bool


class Document:
    def __init__(self, options: Options, cache: Cache) -> None:
        self.source = Source("", "")
        self.macros: Macros = {}
        self._options, self._cache = options, cache
        self._cursor = 0
        self._jobs: list[Placed] = []  # the nearest to the cursor first
        self._errors: list[Mark] = []
        self._known: dict[str, Known] = {}  # by the jobs' keys
        self.has_draft = False  # whether the last edit could be read without the text around it
        self._edited: Placed | None = None  # the formula under the cursor, as it was last read in full

    def edit(self, source: Source) -> None:
        """Moves what is known along with the text, until `take` brings a new reading of it."""
        edit = edit_between(self.source.text, source.text)
        self.source, self._cursor = source, edit.start
        self._edited = next(
            (each for each in (self._edited, *self._jobs) if each and edit.is_inside(each)), None
        )
        jobs, self.has_draft = edit.moved(self._jobs), False
        if self._edited:
            start, _, job = self._edited = self._edited._replace(end=self._edited.end + edit.growth)
            span = Span(source, start, self._edited.end)
            jobs = [each for each in jobs if each.end <= span.start or span.end <= each.start]
            if isinstance(job, PassageJob) and (draft := read_edited(job.excerpt.passage, span, self.macros)):
                jobs.append(Placed(draft.span.start, draft.span.end, draft))
                self.has_draft = True
        self._errors = edit.moved(self._errors)
        self._place(jobs)

    def take(self, entries: list[Entry]) -> None:
        """Takes a reading of the present text."""
        self._edited = None
        self._errors = self._error_marks(entry for entry in entries if isinstance(entry, InputError))
        self._known = {key: known for key, known in self._known.items() if known.record}
        jobs = [job for job in entries if isinstance(job, Job) and job.span.source.name == self.source.name]
        self._place([Placed(job.span.start, job.span.end, job) for job in jobs])
        for job in jobs:
            if job.key not in self._known and (record := job.recall(self._options, self._cache)):
                self.learn(job, record, final=True)

    def _place(self, jobs: list[Placed]) -> None:
        self._jobs = sorted(jobs, key=lambda each: max(each.start - self._cursor, self._cursor - each.end))
        self._known = {job.key: self._known[job.key] for _, _, job in jobs if job.key in self._known}

    def next_task(self) -> Task | None:
        """Verdicts come first, and then the conclusions and repairs that haste left out."""
        unfinished = None
        for _, _, job in self._jobs:
            if job.key not in self._known:
                return Task(job, hasty=True)
            if not unfinished and not self._known[job.key].final:
                unfinished = Task(job, hasty=False)
        return unfinished

    def learn(self, job: Job, outcome: Outcome, final: bool) -> None:
        if not isinstance(outcome, InputError):
            marks = _marks(Report((job.result(outcome),)), job.span.start)
            self._known[job.key] = Known(outcome, tuple(marks), final)
        elif any(job is each.job for each in self._jobs):  # an error's place is of one reading only
            self._known[job.key] = Known(None)
            self._errors += self._error_marks([outcome])

    def marks(self) -> list[Mark]:
        marks = set(self._errors)
        for origin, _, job in self._jobs:
            if known := self._known.get(job.key):
                marks.update(Mark(origin + start, origin + end, *rest) for start, end, *rest in known.marks)
        return sorted(marks)

    def results(self, start: int, end: int) -> Iterator[tuple[Job, ClaimResult]]:
        """Those that touch a range of the text."""
        for first, last, job in self._jobs:
            if first <= end and start <= last and (known := self._known.get(job.key)) and known.record:
                yield job, records.load_claim(known.record, Span(self.source, first, last), job.name)

    def _error_marks(self, errors: Iterable[InputError]) -> list[Mark]:
        """An error in another file is shown on this one's first line."""
        top = Span(self.source, 0, len(self.source.line(1)))
        placed = (e if e.span.source.name == self.source.name else InputError(str(e), top) for e in errors)
        return list(_marks(Report((), tuple(placed)), 0))


def _marks(report: Report, origin: int) -> Iterator[Mark]:
    for span, level, rule, message, _ in findings(report):
        yield Mark(span.start - origin, span.end - origin, level, rule, message)
