"""Running jobs: here at first, and on every core once they have shown themselves to be slow."""

import os
import signal
import sys
import time
from collections import Counter, deque
from collections.abc import Generator, Iterator, Sequence
from contextlib import suppress
from typing import TYPE_CHECKING, Any, cast

from proofcheck.cache import Cache
from proofcheck.options import Options
from proofcheck.runner.jobs import Job, Outcome
from proofcheck.runner.steps import CachedChecker
from proofcheck.source import InputError

if TYPE_CHECKING:
    from multiprocessing.connection import Connection

ALONE_SECONDS = 0.3  # a shorter run would spend more on starting workers than they save
MAX_WORKERS = 8  # each may need some hundreds of megabytes
TRIES = 2  # a job whose worker dies twice is itself the likely cause
KILLED = "not checked: a worker process was killed, perhaps for lack of memory"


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
    """Each worker has one job at a time, so that its death costs only that one, which is tried again."""
    from multiprocessing import get_context
    from multiprocessing.connection import wait

    if cache:
        cache.close()
    # A fork starts with everything imported, but is safe only on Linux.
    context = get_context("fork") if sys.platform == "linux" else get_context("spawn")
    waiting, deaths = deque(range(len(jobs))), Counter[int]()
    processes, busy = [], dict[Any, int]()  # the job at the far end of each pipe

    def assign(pipe: "Connection") -> None:
        busy[pipe] = waiting.popleft()
        with suppress(OSError):  # a death shows when the answer is awaited
            pipe.send(busy[pipe])

    try:
        while waiting or busy:
            while waiting and len(busy) < workers:
                ours, theirs = context.Pipe()
                with theirs:
                    process = context.Process(target=_serve, args=(theirs, jobs, options, cache))
                    process.start()
                processes.append(process)
                assign(ours)
            for pipe in cast("list[Connection]", wait(busy)):
                index = busy.pop(pipe)
                try:
                    outcome = pipe.recv()
                except (EOFError, OSError):
                    deaths[index] += 1
                    if deaths[index] < TRIES:
                        waiting.append(index)
                        continue
                    outcome = InputError(KILLED, jobs[index].span)
                else:
                    if waiting:
                        assign(pipe)
                yield jobs[index], outcome
    finally:
        for process in processes:
            process.kill()
            process.join()


def _serve(pipe: "Connection", jobs: Sequence[Job], options: Options, cache: Cache | None) -> None:
    serve_parent()
    with suppress(EOFError, ConnectionError):
        while True:
            pipe.send(jobs[pipe.recv()].run(options, CachedChecker(cache)))
