"""The flags of some files, one at a time, each with the edits that would settle it."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from proofcheck.cache import Cache
from proofcheck.confinement import naming
from proofcheck.notation.reading import led_by
from proofcheck.notes.hints.files import HintsFile, entry
from proofcheck.notes.hints.quotes import places, quotation
from proofcheck.options import Options
from proofcheck.proofreading.fixes import Fix, assumptions, repairs
from proofcheck.report.wording import FALSE, noteworthy
from proofcheck.results import ClaimResult, Report, StepResult, Verdict
from proofcheck.runner import Progress, outcomes_of
from proofcheck.runner.inputs import read_entries, read_paths
from proofcheck.runner.jobs import Job, report
from proofcheck.source import InputError, Source, Span


class Flag(NamedTuple):
    claim: ClaimResult
    step: StepResult
    fixes: list[Fix]
    ignoring: Fix | None


class Flags:
    """The files are checked again before each flag, since one repair may settle several."""

    def __init__(self, paths: Sequence[Path], options: Options, cache: Cache) -> None:
        self._paths, self._options, self._cache = paths, options, cache
        self._shown: set[tuple[str, str, str, int]] = set()
        self.report = Report(())

    def check(self, progress: Progress | None = None) -> None:
        entries = read_paths(self._paths, self._cache)
        jobs = [each for each in entries if isinstance(each, Job)]
        self._jobs = {(job.span.source.name, job.span.start): job for job in jobs}
        self.report = report(entries, outcomes_of(jobs, self._options, self._cache, progress, parallel=True))

    def flagged(self) -> Iterator[tuple[ClaimResult, StepResult]]:
        for claim in self.report.claims:
            yield from ((claim, step) for step in noteworthy(claim) if step.verdict in FALSE)

    def next(self) -> Flag | None:
        """A flag is known by its text, since an edit moves those after it."""
        seen = Counter[tuple[str, str, str]]()
        for claim, step in self.flagged():
            key = claim.file, step.span.text, step.reading
            seen[key] += 1
            if (*key, seen[key]) not in self._shown:
                self._current = *key, seen[key]
                return self._flag(claim, step)
        return None

    def pass_over(self) -> None:
        self._shown.add(self._current)

    def _flag(self, claim: ClaimResult, step: StepResult) -> Flag:
        job = self._jobs[claim.file, claim.span.start]
        fixes = [fix for fix in repairs(step) if self._mends(fix, step)]
        if not claim.in_notes:
            expecting = _expecting(step.span)
            ignoring = expecting if not step.expect and self._mends(expecting, step) else None
            return Flag(claim, step, [*fixes, *assumptions(job, claim.span, step)], ignoring)
        hints = (each.hint for each in step.suggestions if not each.symbol)
        fixes += filter(None, (_in_hints(f"Add the hint `{hint}`", hint, step.span) for hint in hints))
        return Flag(claim, step, fixes, _in_hints("Ignore", "ignore", step.span))

    def _mends(self, fix: Fix, step: StepResult) -> bool:
        """A repair was tried on what was read. Here it is tried as text, where a macro may be in its way."""
        (source, start, end), growth = fix.span, len(fix.text) - len(fix.span.text)
        edited = Source(source.name, source.text[:start] + fix.text + source.text[end:])
        last = step.span.end - 1
        position = last + growth if last >= end else min(last, start + len(fix.text) - 1)
        place = Span(edited, position, position)
        with naming(self._paths):
            entries = read_entries(edited, self._cache)
        jobs = [each for each in entries if isinstance(each, Job) and each.span.holds(place)]
        after = report(jobs, outcomes_of(jobs, self._options, self._cache, None, parallel=False))
        found = [(claim, each) for claim in after.claims for each in claim.steps if each.span.holds(place)]
        return bool(found) and all(
            each.verdict != Verdict.SKIPPED and each not in noteworthy(claim) for claim, each in found[:1]
        )


def _expecting(step: Span) -> Fix:
    """At the end of the step's last line, after its reason and before its comment."""
    rest = re.split(r"[#\n]", step.source.text[step.end :], maxsplit=1)[0].rstrip()
    end = step.end + len(rest)
    return Fix("Expect it to be refuted", Span(step.source, end, end), "  expect refuted")


def _in_hints(title: str, hint: str, step: Span) -> Fix | None:
    """The document is left alone: inside a formula or a notebook there may be no place for a comment."""
    if len(places(quotation(step), step.source)) > 1:  # all the file up to here stands in it again
        return None
    with led_by(step.source.name):
        file = HintsFile(step.source.name)
    if not file.source.text and file.errors:
        raise InputError(str(file.errors[0]))
    text = file.source.text
    gap = "" if not text or text.endswith("\n") else "\n"
    return Fix(title, Span(file.source, len(text), len(text)), gap + entry(hint, [step]))
