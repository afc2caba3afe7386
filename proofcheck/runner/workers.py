"""Running jobs: here at first, and on every core once they have shown themselves to be slow."""

import os
import signal
import sys
import time
from collections.abc import Generator, Iterator, Sequence

from proofcheck.cache import Cache
from proofcheck.options import Options
from proofcheck.runner.jobs import Job, Outcome
from proofcheck.runner.steps import CachedChecker
from proofcheck.source import InputError

ALONE_SECONDS = 0.3  # a shorter run would spend more on starting workers than they save
MAX_WORKERS = 8  # each may need some hundreds of megabytes
KILLED = "not checked: a worker process was killed, perhaps for lack of memory"

_assignment: tuple[Sequence[Job], Options, Cache | None]  # set in each worker, so that a task is an index


def run_jobs(
    jobs: Sequence[Job], options: Options, cache: Cache | None, parallel: bool
) -> Generator[tuple[Job, Outcome], None, None]:
    """Each job with its outcome, as it finishes. Closing the generator ends the workers."""
    cores = len(os.sched_getaffinity(0)) if sys.platform == "linux" else os.cpu_count() or 1
    started = time.monotonic()
    for index, job in enumerate(jobs):
        workers = min(cores, len(jobs) - index, MAX_WORKERS)
        if parallel and workers > 1 and time.monotonic() - started > ALONE_SECONDS:
            yield from _spread(jobs[index:], options, cache, workers)
            return
        yield job, job.run(options, CachedChecker(cache))


def serve_parent() -> None:
    """Makes this worker leave Ctrl-C to its parent, and end when the parent does, however that ends."""
    from multiprocessing import parent_process
    from threading import Thread

    def follow() -> None:
        if parent := parent_process():
            parent.join()
            os._exit(1)

    signal.signal(signal.SIGINT, signal.SIG_IGN)
    Thread(target=follow, daemon=True).start()


def _spread(
    jobs: Sequence[Job], options: Options, cache: Cache | None, workers: int
) -> Iterator[tuple[Job, Outcome]]:
    from concurrent.futures import BrokenExecutor, ProcessPoolExecutor, as_completed
    from multiprocessing import active_children, get_context

    if cache:
        cache.close()
    others = set(active_children())
    # A fork starts with everything imported, but is safe only on Linux.
    context = get_context("fork" if sys.platform == "linux" else "spawn")
    pool = ProcessPoolExecutor(workers, context, _start, (jobs, options, cache))
    try:
        futures = {pool.submit(_run, index): job for index, job in enumerate(jobs)}
        for future in as_completed(futures):
            job = futures[future]
            try:
                yield job, future.result()
            except BrokenExecutor:
                yield job, InputError(KILLED, job.span)
    finally:
        for worker in set(active_children()) - others:
            worker.kill()
        pool.shutdown()


def _start(jobs: Sequence[Job], options: Options, cache: Cache | None) -> None:
    global _assignment
    _assignment = jobs, options, cache
    serve_parent()


def _run(index: int) -> Outcome:
    jobs, options, cache = _assignment
    return jobs[index].run(options, CachedChecker(cache))
