"""A process that checks one job at a time. Killing it is the only sure way to stop a search at once."""

import asyncio
import multiprocessing
import sys
from multiprocessing.connection import Connection

from proofcheck.cache import Cache
from proofcheck.options import Options
from proofcheck.runner.jobs import Job, Outcome
from proofcheck.runner.steps import CachedChecker
from proofcheck.runner.workers import KILLED, serve_parent
from proofcheck.source import InputError

# The server has threads, so it must not fork. A fork server does that for it, from a warm start.
if sys.platform == "win32":
    _CONTEXT = multiprocessing.get_context("spawn")
else:
    _CONTEXT = multiprocessing.get_context("forkserver")
    _CONTEXT.set_forkserver_preload([__name__, "proofcheck.notes", f"{__package__}.warm"])

JOBS_IN_A_LIFE = 500  # then it is replaced, with whatever its libraries have come to hold


class Worker:
    def __init__(self, options: Options, cache: Cache) -> None:
        """`cache` must be closed."""
        self._arguments = options, cache
        self._start()

    def _start(self) -> None:
        self._connection, theirs = _CONTEXT.Pipe()
        self._process = _CONTEXT.Process(target=_serve, args=(theirs, *self._arguments), daemon=True)
        self._process.start()
        self._jobs = 0
        theirs.close()

    def restart(self) -> None:
        self._process.kill()
        self._start()

    async def run(self, job: Job, hasty: bool) -> tuple[Outcome, bool]:
        """The outcome, and whether haste left something out. Cancelling this stops the work."""
        self._jobs += 1
        if self._jobs > JOBS_IN_A_LIFE:
            self.restart()
        try:
            return await asyncio.to_thread(_ask, self._connection, job, hasty)
        except (EOFError, OSError):
            self.restart()
            return InputError(KILLED, job.span), False
        except asyncio.CancelledError:
            self.restart()
            raise


def _ask(connection: Connection, job: Job, hasty: bool) -> tuple[Outcome, bool]:
    connection.send((job, hasty))
    answer: tuple[Outcome, bool] = connection.recv()
    return answer


def _serve(connection: Connection, options: Options, cache: Cache) -> None:
    serve_parent()
    while True:
        try:
            job, hasty = connection.recv()
        except EOFError:
            return
        checker = CachedChecker(cache, hasty=hasty)
        connection.send((job.run(options, checker), checker.postponed))
