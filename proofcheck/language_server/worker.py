"""A process that makes one call at a time. Killing it is the only sure way to stop a search at once."""

import asyncio
import multiprocessing
import sys
from collections.abc import Callable
from contextlib import suppress
from multiprocessing.connection import Connection
from multiprocessing.process import BaseProcess
from typing import TypeVar, cast

from proofcheck.runner.workers import serve_parent

T = TypeVar("T")

# The server has threads, so it must not fork. A fork server does that for it, from a warm start.
if sys.platform == "win32":
    _CONTEXT = multiprocessing.get_context("spawn")
else:
    _CONTEXT = multiprocessing.get_context("forkserver")
    _CONTEXT.set_forkserver_preload([f"{__package__}.session", f"{__package__}.warm"])

CALLS_IN_A_LIFE = 200  # then it is replaced, with whatever its libraries have come to hold


class WorkerDied(Exception):
    pass


class Worker:
    def __init__(self) -> None:
        self._running: tuple[BaseProcess, Connection] | None = None
        self._turn = asyncio.Lock()
        self._calls = 0

    async def call(self, function: Callable[[], T]) -> T:
        """Cancelling this stops the work."""
        async with self._turn:
            self._calls += 1
            if self._calls % CALLS_IN_A_LIFE == 0:
                self._stop()
            try:
                return await asyncio.to_thread(_ask, self._connection(), function)
            except (EOFError, OSError):
                self._stop()
                raise WorkerDied from None
            except asyncio.CancelledError:
                self._stop()
                raise

    def _connection(self) -> Connection:
        if not self._running:
            ours, theirs = _CONTEXT.Pipe()
            with theirs:
                process = _CONTEXT.Process(target=_serve, args=(theirs,), daemon=True)
                process.start()
            self._running = process, ours
        return self._running[1]

    def _stop(self) -> None:
        if self._running:
            self._running[0].kill()
            self._running = None


def _ask(connection: Connection, function: Callable[[], T]) -> T:
    connection.send(function)
    return cast(T, connection.recv())


def _serve(connection: Connection) -> None:
    serve_parent()
    with suppress(EOFError, ConnectionError):
        while True:
            connection.send(connection.recv()())
