"""The open documents, and the one loop that checks them."""

import asyncio
from collections.abc import Callable
from functools import cache, partial

from proofcheck.cache import Cache
from proofcheck.language_server.document import Document, Task
from proofcheck.language_server.formulas import Macros, read_all
from proofcheck.language_server.worker import Worker, WorkerDied
from proofcheck.options import Options
from proofcheck.proofreading.checked import Checked
from proofcheck.results import ClaimResult
from proofcheck.runner.inputs import is_notes, read_entries
from proofcheck.runner.jobs import Entry, Outcome, fault
from proofcheck.runner.steps import CachedChecker
from proofcheck.runner.workers import KILLED
from proofcheck.source import InputError, Source, Span

GRACE_SECONDS = 0.01  # work that is about to end is cheaper to wait for than a new worker is to start
PAUSE_SECONDS = 0.1  # for which an edited formula has the cores, before the notes are read around it

_cache = cache(Cache)  # one to a process


class Session:
    def __init__(self, options: Options, publish: Callable[[str, Document], None]) -> None:
        self.documents: dict[str, Document] = {}  # by URI, the latest edited last
        self._options, self._publish = options, publish
        self._checker, self._reader, self._guesser = Worker(), Worker(), Worker()
        self._edits: dict[str, Source] = {}
        self._readings: dict[str, asyncio.Task[None]] = {}
        self._changed = asyncio.Event()

    def edit(self, uri: str, source: Source) -> None:
        """This only takes note, so that a burst of keystrokes is dealt with once."""
        self._forget(uri)
        self._edits[uri] = source

    def close(self, uri: str) -> None:
        self._forget(uri)
        self.documents.pop(uri, None)

    def _forget(self, uri: str) -> None:
        self._edits.pop(uri, None)
        if reading := self._readings.pop(uri, None):
            reading.cancel()
        self._changed.set()

    def apply_edits(self) -> None:
        while self._edits:
            uri, source = self._edits.popitem()
            document = self.documents.pop(uri, None) or Document(self._options, _cache())
            self.documents[uri] = document
            document.edit(source)
            if is_notes(source):  # a long document takes a while
                self._readings[uri] = asyncio.create_task(self._read_notes(uri, document))
            else:
                document.take([item for item in read_entries(source) if isinstance(item, Entry)])
            self._publish(uri, document)

    async def _read_notes(self, uri: str, document: Document) -> None:
        await asyncio.sleep(PAUSE_SECONDS if document.has_draft else 0)
        try:
            entries, document.macros = await self._reader.call(partial(_read, document.source))
        except Exception as error:
            entries = [_failure(error, Span(document.source, 0, 0))]
        document.take(entries)
        self._publish(uri, document)
        self._changed.set()

    async def with_guesses(self, claim: ClaimResult) -> ClaimResult:
        """Hints are tried only when they are asked for, in a worker of their own, so no verdict waits."""
        try:
            return await self._guesser.call(partial(_guess, claim, self._options))
        except WorkerDied:
            return claim

    async def serve(self) -> None:
        while True:
            self.apply_edits()
            if wanted := self._next():
                await self._check_while_wanted(*wanted)
            else:
                self._changed.clear()
                await self._changed.wait()

    def _next(self) -> tuple[str, Task] | None:
        tasks = ((uri, document.next_task()) for uri, document in reversed(self.documents.items()))
        return next(((uri, task) for uri, task in tasks if task), None)

    async def _check_while_wanted(self, uri: str, task: Task) -> None:
        running = asyncio.create_task(self._check(uri, task))
        running.add_done_callback(lambda _: self._changed.set())
        while not running.done():
            self._changed.clear()
            await self._changed.wait()
            self.apply_edits()
            if not running.done() and not self._is_wanted(task):
                await asyncio.wait([running], timeout=GRACE_SECONDS)
                running.cancel()
                return

    def _is_wanted(self, task: Task) -> bool:
        wanted = self._next()
        return wanted is not None and (wanted[1].job.key, wanted[1].hasty) == (task.job.key, task.hasty)

    async def _check(self, uri: str, task: Task) -> None:
        try:
            outcome, postponed = await self._checker.call(partial(_run, task, self._options))
        except Exception as error:  # with no outcome, the task would come round for ever
            outcome, postponed = _failure(error, task.job.span), False
        self.apply_edits()
        if document := self.documents.get(uri):
            document.learn(task.job, outcome, final=not postponed)
            self._publish(uri, document)


def _failure(error: Exception, span: Span) -> InputError:
    return InputError(KILLED, span) if isinstance(error, WorkerDied) else fault(error, span)


def _read(source: Source) -> tuple[list[Entry], Macros]:
    return read_all(source, _cache())


def _guess(claim: ClaimResult, options: Options) -> ClaimResult:
    checked = Checked(claim.span.source, options, _cache())
    excerpts = [each for each in checked.document.notes.excerpts if each.span == claim.span]
    return next((result for _, result in checked.results(excerpts, guess=True)), claim)


def _run(task: Task, options: Options) -> tuple[Outcome, bool]:
    checker = CachedChecker(_cache(), hasty=task.hasty)
    return task.job.run(options, checker), checker.postponed
