"""A claim, a passage of notes or an error, as a test."""

import gc
import zlib
from dataclasses import replace
from pathlib import Path
from typing import Any

import pytest
from click import unstyle
from hypothesis import settings

from proofcheck.notation.tree import Claim
from proofcheck.options import Options
from proofcheck.pytest_plugin.settings import VERDICT
from proofcheck.report import text, wording
from proofcheck.results import ClaimResult, Verdict
from proofcheck.runner.jobs import ClaimJob, Entry
from proofcheck.runner.steps import CachedChecker
from proofcheck.source import InputError

DEFAULT_EXAMPLES = 100  # Hypothesis's own `max_examples`, which stands for our default effort
# Allocations. Provers make many small objects, and each collection walks all of pytest's too.
COLLECT_EVERY = 200_000


class ClaimItem(pytest.Item):
    def __init__(self, *, entry: Entry, **kwargs: Any) -> None:
        super().__init__(**kwargs)
        self.entry = entry
        self.witnesses: list[str] = []  # what Hypothesis found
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
            steps = [text.render_step(result, step) for step in wording.noteworthy(result)]
            seed = [f"The seed was {options.seed}."] * bool(options.seed)
            raise self.failure("\n\n".join([*steps, *self.witnesses, *seed]))
        if result.in_notes and result.verdict in (Verdict.SKIPPED, Verdict.CONDITIONAL):
            step = next(step for step in result.steps if step.verdict == result.verdict)
            raise pytest.skip.Exception(f"{step.verdict}: {wording.headline(step)}", _use_item_location=True)
        passed = "refuted as expected" if result.verdict == Verdict.REFUTED else str(result.verdict)
        self.user_properties.append((VERDICT, passed))

    def check(self, options: Options) -> ClaimResult:
        if isinstance(self.entry, InputError):
            raise self.entry
        if isinstance(self.entry, ClaimJob):
            return self.check_claim(self.entry.claim, options)
        return self.entry.check(options, CachedChecker(None))

    def check_claim(self, claim: Claim, options: Options) -> ClaimResult:
        from proofcheck.checker import check_claim
        from proofcheck.pytest_plugin.given import HypothesisTest
        from proofcheck.teaching.repairs import with_repairs

        # A test that passes shows nothing, so the search shrinks and describes nothing for it.
        quick = check_claim(claim, replace(options, explain=False))
        try:
            test = HypothesisTest(claim, options, self)
        except InputError:
            pass  # it is beyond finite models, and has had the whole search even where it is proved
        else:
            quick = test.run(quick)
            # Hypothesis's own plugin reports this, whatever kind of test has it.
            self.hypothesis_statistics = unstyle("\n\n".join(test.statistics))
            self.witnesses = test.witnesses
        if quick.ok:
            return quick
        # A small profile saves time; it does not fail an `expect` that the default effort meets.
        result = check_claim(claim, replace(options, effort=max(options.effort, 1)))
        # A counterexample stands, though another search misses it.
        pairs = zip(quick.steps, result.steps, strict=True)
        steps = (
            first if first.counterexample and not second.counterexample else second for first, second in pairs
        )
        result = replace(result, steps=tuple(steps))
        return result if result.ok else with_repairs(claim, result, options)

    def failure(self, message: str) -> BaseException:
        return pytest.fail.Exception(unstyle(message), pytrace=False)

    def reportinfo(self) -> tuple[Path, int, str]:
        return Path(self.entry.span.source.name), self.entry.span.line - 1, self.name


def options_from(config: pytest.Config) -> Options:
    """Hypothesis's seed and profile steer the search, as they do the `@given` tests beside it."""
    seed = config.getoption("hypothesis_seed", None) or "0"
    return Options(
        seed=int(seed) if seed.isdecimal() else zlib.crc32(seed.encode()),
        effort=settings().max_examples / DEFAULT_EXAMPLES,
        cross_check=True,
    )
