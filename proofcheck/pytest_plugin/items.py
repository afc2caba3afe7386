"""The collectors and tests behind the plugin."""

import gc
import sys
import zlib
from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

import pytest
from click import unstyle

from proofcheck.notation import parse_claims, read_source
from proofcheck.notation.tree import Claim
from proofcheck.options import Options
from proofcheck.pytest_plugin import VERDICT
from proofcheck.report import text, wording
from proofcheck.results import ClaimResult, Verdict
from proofcheck.source import InputError, Source, Span

DEFAULT_EXAMPLES = 100  # Hypothesis's own `max_examples`, which stands for our default effort
# Allocations. Provers make many small objects, and each collection walks all of pytest's too.
COLLECT_EVERY = 200_000

Check = Callable[[Options], ClaimResult]


class ClaimItem(pytest.Item):
    def __init__(self, *, span: Span, check: Check, **kwargs: Any) -> None:
        super().__init__(**kwargs)
        self.span = span
        self.check = check
        self.funcargs: dict[str, object] = {}  # other plugins take it that every test has fixtures
        self.add_marker("claim")

    def runtest(self) -> None:
        options = options_from(self.config)
        thresholds = gc.get_threshold()
        gc.set_threshold(COLLECT_EVERY)
        try:
            result = self.check(options)
        except InputError as error:
            raise self.failure(text.render_error(error)) from None
        finally:
            gc.set_threshold(*thresholds)
        if not result.ok:
            steps = "\n\n".join(text.render_step(result, step) for step in wording.noteworthy(result))
            raise self.failure(steps + (f"\n\nThe seed was {options.seed}." if options.seed else ""))
        if result.in_notes and result.verdict in (Verdict.SKIPPED, Verdict.CONDITIONAL):
            step = next(step for step in result.steps if step.verdict == result.verdict)
            raise pytest.skip.Exception(f"{step.verdict}: {wording.headline(step)}", _use_item_location=True)
        passed = "refuted as expected" if result.verdict == Verdict.REFUTED else str(result.verdict)
        self.user_properties.append((VERDICT, passed))

    def failure(self, message: str) -> BaseException:
        return pytest.fail.Exception(unstyle(message), pytrace=False)

    def reportinfo(self) -> tuple[Path, int, str]:
        return self.path, self.span.line - 1, self.name


class ClaimsFile(pytest.File):
    """What cannot be read is a failing test, not an error of collection, so that the rest still runs."""

    def collect(self) -> Iterator[ClaimItem]:
        try:
            tests = self.tests(read_source(self.path))
        except InputError as error:
            tests = [_unreadable(error)]
        for name, span, check in sorted(tests, key=lambda test: (test[1].source.name, test[1].start)):
            yield ClaimItem.from_parent(self, name=name, span=span, check=check)

    def tests(self, source: Source) -> list[tuple[str, Span, Check]]:
        parsed = parse_claims(source)
        claims = [(claim.name, claim.span, partial(_check_claim, claim)) for claim in parsed.claims]
        return [*claims, *map(_unreadable, parsed.errors)]


class NotesFile(ClaimsFile):
    def tests(self, source: Source) -> list[tuple[str, Span, Check]]:
        from proofcheck import notes

        passages, errors = notes.read(source)
        found = [
            (f"line-{each.span.line}-{each.span.column}", each.span, partial(notes.check_passage, each))
            for each in passages
            if each.span.source.name == source.name
        ]
        return [*found, *map(_unreadable, errors)]


def options_from(config: pytest.Config) -> Options:
    """Hypothesis's seed and profile steer the search, as they do the `@given` tests beside it."""
    seed = config.getoption("hypothesis_seed", None) or "0"
    hypothesis = sys.modules.get("hypothesis")  # no profile is loaded unless it has been imported
    examples = hypothesis.settings().max_examples if hypothesis else DEFAULT_EXAMPLES
    return Options(
        seed=int(seed) if seed.isdecimal() else zlib.crc32(seed.encode()),
        effort=examples / DEFAULT_EXAMPLES,
        cross_check=True,
    )


def _check_claim(claim: Claim, options: Options) -> ClaimResult:
    from proofcheck.checker import check_claim
    from proofcheck.teaching.repairs import with_repairs

    # A test that passes shows nothing, so nothing is shrunk or described for it.
    quick = check_claim(claim, replace(options, explain=False))
    if quick.ok:
        return quick
    # A small profile saves time; it does not fail an `expect` that the default effort meets.
    result = check_claim(claim, replace(options, effort=max(options.effort, 1)))
    pairs = zip(quick.steps, result.steps, strict=True)
    if any(first.counterexample and not second.counterexample for first, second in pairs):
        result = quick  # a counterexample stands, though another search misses it
    return result if result.ok else with_repairs(claim, result, options)


def _unreadable(error: InputError) -> tuple[str, Span, Check]:
    def check(_: Options) -> ClaimResult:
        raise error

    return f"error-at-line-{error.span.line}", error.span, check
