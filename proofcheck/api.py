"""The checker, called from Python."""

import math
import re
from collections.abc import Iterable, Sequence
from contextlib import suppress
from os import PathLike
from pathlib import Path

from proofcheck.checker import check_claim
from proofcheck.notation import parse_claim
from proofcheck.notation.tree import Claim
from proofcheck.options import Options
from proofcheck.results import ClaimResult, Example, Report
from proofcheck.source import InputError

LATEX = re.compile(r"[\\$]|[_^]\{")
WORD = re.compile(r"[A-Za-z]{2}")  # which LaTeX would take for a product of letters


class Result(ClaimResult):
    """What `check` found. It prints as the command's report, and a notebook shows it typeset."""

    @property
    def counterexample(self) -> Example | None:
        """That of the first step that has one."""
        return next((step.counterexample for step in self.steps if step.counterexample), None)

    def __bool__(self) -> bool:
        """`ok`, so that `assert check(...)` can fail."""
        return self.ok

    def __repr__(self) -> str:
        from click import unstyle

        from proofcheck.report.text import render_claim

        return unstyle(render_claim(self, proof="text"))

    def _repr_html_(self) -> str:
        from proofcheck.report.html import render_fragment

        return render_fragment(Report((self,)))


class FileResults(Report):
    """What `check_files` found. It prints as the command's report, and a notebook shows it typeset."""

    def __bool__(self) -> bool:
        return self.exit_status == 0

    def __repr__(self) -> str:
        from click import unstyle

        from proofcheck.report.text import render

        return unstyle(render(self))

    def _repr_html_(self) -> str:
        from proofcheck.report.html import render_fragment

        return render_fragment(self)


def check(
    claim: str,
    assume: str | Iterable[str] = (),
    *,
    seed: int = 0,
    budget: float | None = None,
    repairs: bool = False,
) -> Result:
    """Judge one claim, in the notation or in LaTeX. It reads and writes no file.

    `budget` is the seconds to spend on a step that is not settled sooner. With `repairs`, each refuted
    step comes with the small edits that make it hold. Raises `InputError` if the text cannot be read.
    """
    options = _options(seed, budget)
    parsed = read_claim(claim, [assume] if isinstance(assume, str) else list(assume))
    result = check_claim(parsed, options)
    if repairs:
        from proofcheck.teaching.repairs import with_repairs

        result = with_repairs(parsed, result, options)
    return Result(**vars(result))


def check_files(*paths: str | PathLike[str], seed: int = 0, budget: float | None = None) -> FileResults:
    """Judge claims files, notes and folders of them, with no cache. What cannot be read is in `errors`."""
    from proofcheck.runner import check_paths

    report = check_paths([Path(path) for path in paths], _options(seed, budget))
    return FileResults(**vars(report))


def _options(seed: int, budget: float | None) -> Options:
    if budget is not None and not 0 < budget < math.inf:
        raise ValueError(f"the budget is {budget}, but should be a positive number of seconds")
    return Options(seed=seed, budget=budget)


def read_claim(text: str, assume: Sequence[str]) -> Claim:
    if not any(map(LATEX.search, (text, *assume))):
        return parse_claim(text, assume)
    if WORD.search(text):
        with suppress(InputError):
            return parse_claim(text, assume)
    from proofcheck.notes.single import parse_latex

    return parse_latex(text, assume)
