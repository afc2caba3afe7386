"""Files and folders in, a report out: with a cache, and on every core if the job is large."""

from collections.abc import Callable, Iterable, Sequence
from contextlib import closing
from pathlib import Path

from proofcheck.cache import Cache
from proofcheck.options import Options
from proofcheck.results import Report
from proofcheck.runner.inputs import read_entries, read_paths
from proofcheck.runner.jobs import Item, Job, Outcome, report
from proofcheck.runner.workers import run_jobs
from proofcheck.source import Source

Progress = Callable[[int, int, str], None]  # how many claims are done, of how many, and the latest one's name


def check_paths(
    paths: Iterable[Path],
    options: Options,
    *,
    cache: Cache | None = None,
    progress: Progress | None = None,
    parallel: bool = False,
) -> Report:
    """The results come in the order of the input, however they were obtained."""
    return _check(read_paths(paths, cache), options, cache, progress, parallel)


def check_source(source: Source, options: Options, *, cache: Cache | None = None) -> Report:
    """The source's name says whether it holds claims or notes."""
    return _check(read_entries(source, cache), options, cache, progress=None, parallel=False)


def _check(
    entries: Sequence[Item], options: Options, cache: Cache | None, progress: Progress | None, parallel: bool
) -> Report:
    jobs = [entry for entry in entries if isinstance(entry, Job)]
    return report(entries, outcomes_of(jobs, options, cache, progress, parallel))


def outcomes_of(
    jobs: Sequence[Job], options: Options, cache: Cache | None, progress: Progress | None, parallel: bool
) -> dict[Job, Outcome]:
    outcomes: dict[Job, Outcome] = {}
    if cache:
        outcomes = {job: record for job in jobs if (record := job.recall(options, cache))}
    with closing(
        run_jobs([job for job in jobs if job not in outcomes], options, cache, parallel)
    ) as finished:
        for job, outcome in finished:
            outcomes[job] = outcome
            if progress:
                progress(len(outcomes), len(jobs), job.name)
    return outcomes
