"""A document with the results of its passages, and hints tried on those that are not decided."""

from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path

from proofcheck.cache import Cache, digest
from proofcheck.confinement import naming
from proofcheck.notation.reading import led_by
from proofcheck.notes import Excerpt
from proofcheck.notes.documents.macros import Expander, Macro
from proofcheck.notes.hints.files import HintReader
from proofcheck.notes.hints.guesses import Guesser, equations_near
from proofcheck.notes.reader import Reader
from proofcheck.options import Options
from proofcheck.results import ClaimResult, Report, StepResult, Verdict
from proofcheck.runner import Progress, outcomes_of
from proofcheck.runner.jobs import Job, PassageJob
from proofcheck.runner.steps import CachedChecker
from proofcheck.source import Source


class GuessJob(Job):
    """Its result is that of the passage, with tried hints before the suggestions that it had."""

    def __init__(
        self, excerpt: Excerpt, result: ClaimResult, equations: tuple[str, ...], macros: dict[str, Macro]
    ) -> None:
        self._excerpt, self._result, self._equations, self._macros = excerpt, result, equations, macros
        super().__init__(result.name, excerpt.span, digest(excerpt.meaning, equations))

    def check(self, options: Options, checker: CachedChecker) -> ClaimResult:
        expander, passage = Expander(), self._excerpt.passage
        expander.macros = dict(self._macros)
        guesser = Guesser(passage, self._equations, HintReader(expander), options, checker.step)
        steps = []
        for link, step in zip(passage.links[-len(self._result.steps) :], self._result.steps, strict=True):
            is_claimed = link is not passage.links[0] or not passage.unclaimed
            tried = guesser.hints_for(link) if is_claimed and is_open(step) else []
            steps.append(replace(step, suggestions=(*tried, *step.suggestions)))
        return replace(self._result, steps=tuple(steps))


def is_open(step: StepResult) -> bool:
    """Whether it is not decided, and no hint is known to decide it."""
    is_undecided = step.verdict in (Verdict.SKIPPED, Verdict.CONDITIONAL)
    return is_undecided and not step.macros and all(each.symbol for each in step.suggestions)


class Checked:
    def __init__(
        self, source: Source, options: Options, cache: Cache | None, progress: Progress | None = None
    ) -> None:
        self.source, self.options, self.cache, self._progress = source, options, cache, progress
        self._expander = Expander()
        with naming([Path(source.name)]), led_by(source.name):
            self.document = Reader(cache=cache).document(source, self._expander)
        self.errors = list(self.document.notes.errors)

    def results(
        self, excerpts: Iterable[Excerpt], *, parallel: bool = False, guess: bool = False
    ) -> list[tuple[Excerpt, ClaimResult]]:
        """What cannot be checked is left out, and added to `errors`."""
        pairs = self._run({PassageJob(each): each for each in excerpts}, parallel)
        rows, macros = self.document.rows, self._expander.macros
        jobs: dict[Job, Excerpt] = {
            GuessJob(excerpt, result, equations_near(rows, excerpt.span), macros): excerpt
            for excerpt, result in pairs
            if guess and any(map(is_open, result.steps))
        }
        guessed = {id(excerpt): result for excerpt, result in self._run(jobs, parallel)}
        return [(excerpt, guessed.get(id(excerpt), result)) for excerpt, result in pairs]

    def _run(self, jobs: dict[Job, Excerpt], parallel: bool) -> list[tuple[Excerpt, ClaimResult]]:
        outcomes = outcomes_of(list(jobs), self.options, self.cache, self._progress, parallel)
        self.errors += [each for each in outcomes.values() if not isinstance(each, str)]
        return [(jobs[job], job.result(record)) for job in jobs if isinstance(record := outcomes[job], str)]

    def report(self, results: Iterable[tuple[Excerpt, ClaimResult]]) -> Report:
        notes = self.document.notes
        claims = tuple(result for _, result in results)
        return Report(claims, tuple(self.errors), tuple(notes.relations), tuple(notes.missing))
