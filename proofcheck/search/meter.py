"""Effort, counted in work so that a slow machine gives the same verdicts, unless seconds were asked for."""

from collections.abc import Iterator
from contextlib import contextmanager
from math import inf
from time import monotonic

from proofcheck.models.evaluator import Evaluator
from proofcheck.models.tables import MAX_WORK
from proofcheck.options import Options

# The evaluator's unit of work is two or three nanoseconds, so the default effort is under a second.
DEFAULT_WORK = 2.6e8
WORK_PER_SECOND = 4e8
OVERHEAD = 4  # how much longer a unit of work takes when it is Python's and not numpy's
LAST_RESORT = 1e8  # the work, about a second, allowed for a few models of a shape when none is smaller
GRACE = 0.05  # seconds past a budget, for tidying what was found


class Meter:
    def __init__(self, options: Options) -> None:
        self.work = 0.0
        self.bulk = 0.0  # the part of the work that grows with the size of a batch
        self._end = inf
        self.deadline = None if options.budget is None else monotonic() + options.budget
        self.total = (
            DEFAULT_WORK * options.effort if options.budget is None else options.budget * WORK_PER_SECOND
        )
        # One evaluation may take a good share of the effort, and always enough for a fair-sized model.
        self.largest = min(max(self.total, DEFAULT_WORK) / 16, MAX_WORK)

    def charge(self, overhead: float, bulk: float = 0) -> None:
        self.work += overhead + bulk
        self.bulk += bulk

    def evaluated(self, evaluator: Evaluator) -> float:
        """Charge for an evaluation, and return the part that any batch would have cost."""
        bulk = evaluator.algebra.entries
        overhead = OVERHEAD * (evaluator.work - bulk)
        # One that was refused counts the operation that it never made.
        self.charge(overhead, min(bulk, evaluator.algebra.limit))
        return overhead

    def within(self, mark: float) -> bool:
        """Whether the work is short of a mark, and there is time left."""
        return self.work < min(mark, self._end) and (self.deadline is None or monotonic() < self.deadline)

    @property
    def running(self) -> bool:
        return self.within(inf if self.deadline or self._end < inf else self.total)

    def stop(self) -> None:
        self._end = 0.0

    @contextmanager
    def allowing(self, work: float) -> Iterator[None]:
        """Some work on a result, after the search itself has ended."""
        before = self._end, self.deadline
        self._end, self.deadline = self.work + work, self.deadline and max(self.deadline, monotonic() + GRACE)
        try:
            yield
        finally:
            self._end, self.deadline = before if self._end else (0.0, before[1])
