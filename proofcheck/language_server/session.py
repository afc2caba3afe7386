"""The open documents, and the one loop that checks them."""

import asyncio
from collections.abc import Callable
from copy import copy

from proofcheck.cache import Cache
from proofcheck.language_server.document import Document, Task
from proofcheck.language_server.worker import Worker
from proofcheck.options import Options
from proofcheck.source import Source

# Work that is about to end is cheaper to wait for than a new worker is to start.
GRACE_SECONDS = 0.01


class Session:
    def __init__(self, options: Options, publish: Callable[[str, Document], None]) -> None:
        self.documents: dict[str, Document] = {}  # by URI, the latest edited last
        self._options, self._cache, self._publish = options, Cache(), publish
        self._worker = Worker(options, copy(self._cache))
        self._unread: dict[str, Source] = {}
        self._edited = asyncio.Event()

    def edit(self, uri: str, source: Source) -> None:
        """Reading waits for the loop, so that a burst of keystrokes is read once."""
        self._unread[uri] = source
        self._edited.set()

    def close(self, uri: str) -> None:
        self._unread.pop(uri, None)
        self.documents.pop(uri, None)
        self._edited.set()

    def read_edits(self) -> None:
        for uri, source in self._unread.items():
            document = self.documents.pop(uri, None) or Document(self._options, self._cache)
            self.documents[uri] = document
            document.read(source)
            self._publish(uri, document)
        self._unread.clear()

    async def serve(self) -> None:
        while True:
            self.read_edits()
            if wanted := self._next():
                await self._check(*wanted)
            else:
                self._edited.clear()
                await self._edited.wait()

    def _next(self) -> tuple[str, Task] | None:
        tasks = ((uri, document.next_task()) for uri, document in reversed(self.documents.items()))
        return next(((uri, task) for uri, task in tasks if task), None)

    async def _check(self, uri: str, task: Task) -> None:
        running = asyncio.create_task(self._worker.run(*task))
        while not running.done():
            self._edited.clear()
            edited = asyncio.create_task(self._edited.wait())
            await asyncio.wait([running, edited], return_when=asyncio.FIRST_COMPLETED)
            edited.cancel()
            self.read_edits()
            if not running.done() and not self._is_wanted(task):
                await asyncio.wait([running], timeout=GRACE_SECONDS)
                running.cancel()
                await asyncio.wait([running])
        if not running.cancelled() and (document := self.documents.get(uri)):
            outcome, postponed = running.result()
            document.learn(task.job, outcome, final=not postponed)
            self._publish(uri, document)

    def _is_wanted(self, task: Task) -> bool:
        wanted = self._next()
        return wanted is not None and (wanted[1].job.key, wanted[1].hasty) == (task.job.key, task.hasty)
