"""A claim or a passage to be checked, with what it may take from a cache.

A whole result is kept under its meaning and its exact text, since it holds places in that text.
"""

import traceback
from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING

from proofcheck.cache import Cache, digest
from proofcheck.notation.tree import Claim
from proofcheck.options import Options
from proofcheck.results import ClaimResult, Missing, Relation, Report
from proofcheck.runner import records
from proofcheck.runner.keys import Keys
from proofcheck.runner.steps import CachedChecker
from proofcheck.source import NOWHERE, InputError, Span

if TYPE_CHECKING:
    from proofcheck.notes import Excerpt

Outcome = str | InputError  # a record of the result, or why there is none


class Job(ABC):
    def __init__(self, name: str, span: Span, meaning: str) -> None:
        self.name = name
        self.span = span
        self.key = digest(meaning, span.text)

    def recall(self, options: Options, cache: Cache) -> str | None:
        return cache.get(digest(self.key, options))

    def run(self, options: Options, checker: CachedChecker) -> Outcome:
        try:
            record = records.dump(self.check(options, checker), self.span)
        except InputError as error:
            return InputError(error.message, self.span) if error.span == NOWHERE else error
        except Exception as error:  # one claim's trouble must not cost the results of the others
            return fault(error, self.span)
        if checker.cache and not checker.postponed:
            checker.cache.put(digest(self.key, options), record)
        return record

    def result(self, record: str) -> ClaimResult:
        return records.load_claim(record, self.span, self.name)

    @abstractmethod
    def check(self, options: Options, checker: CachedChecker) -> ClaimResult: ...


Entry = Job | InputError
Item = Entry | Relation | Missing  # the last two are only reported


class ClaimJob(Job):
    def __init__(self, claim: Claim, keys: Keys) -> None:
        self.claim = claim
        super().__init__(claim.name, claim.span._replace(end=claim.steps[-1].span.end), keys.claim(claim))

    def check(self, options: Options, checker: CachedChecker) -> ClaimResult:
        return checker.claim(self.claim, options)


class PassageJob(Job):
    def __init__(self, excerpt: "Excerpt") -> None:
        self.excerpt = excerpt
        super().__init__(f"line-{excerpt.span.line}", excerpt.span, excerpt.meaning)

    def check(self, options: Options, checker: CachedChecker) -> ClaimResult:
        from proofcheck.notes.verdicts import check_passage

        return check_passage(self.excerpt.passage, options, checker.step, checker.finish)


def fault(error: Exception, span: Span) -> InputError:
    frame = traceback.extract_tb(error.__traceback__)[-1]
    cause = f"{error!r} at {frame.filename}:{frame.lineno}"
    return InputError(f"not checked, through a fault in proofcheck: {cause}", span)


def report(entries: Sequence[Item], outcomes: Mapping[Job, Outcome]) -> Report:
    """Jobs with no outcome yet are left out. An error in a setting counts once, however often it is met."""
    results: list[ClaimResult] = []
    errors: dict[tuple[str, int, str], InputError] = {}
    for entry in entries:
        outcome = outcomes.get(entry) if isinstance(entry, Job) else entry
        if isinstance(outcome, InputError):
            errors[outcome.span.source.name, outcome.span.start, outcome.message] = outcome
        elif isinstance(outcome, str) and isinstance(entry, Job):
            results.append(entry.result(outcome))
    relations = tuple(entry for entry in entries if isinstance(entry, Relation))
    missing = tuple(entry for entry in entries if isinstance(entry, Missing))
    return Report(tuple(results), tuple(errors[place] for place in sorted(errors)), relations, missing)
