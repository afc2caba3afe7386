"""A checked passage of notes as one claim. Each of its steps was read under premises of its own."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from itertools import pairwise

from proofcheck.checker import check_step
from proofcheck.notation import parse_claim
from proofcheck.notation.tree import Claim
from proofcheck.options import Options
from proofcheck.results import ClaimResult, StepResult, Verdict
from proofcheck.source import InputError

MAX_RUNS = 20  # tried for one passage: every run of a chain of five steps, and the longest of a longer one


def derivation(result: ClaimResult, options: Options) -> Claim:
    """The longest run of its steps that keep their verdicts under one list of premises."""
    steps = result.steps
    runs = [steps[n : n + size] for size in range(len(steps), 0, -1) for n in range(len(steps) - size + 1)]
    unread = [step for step in steps if not _is_in_notation(step)]
    runs = [run for run in runs if not any(step in unread for step in run)]
    if any(step.verdict == Verdict.REFUTED for step in steps):
        runs = [run for run in runs if any(step.verdict == Verdict.REFUTED for step in run)]
    for run in runs[:MAX_RUNS]:
        for premises in _premises(run):
            with suppress(InputError):
                claim = _chain(run, premises)
                if claim and all(_is_kept(claim, premises, *each, options) for each in enumerate(run)):
                    return replace(claim, name=result.name, title=result.title, span=result.span)
    raise InputError(
        f"{result.name} gives no exercise: its steps cannot be set as they were read", result.span
    )


def _is_in_notation(step: StepResult) -> bool:
    with suppress(InputError):
        return bool(parse_claim(step.reading, step.premises))
    return False


def _premises(run: Sequence[StepResult]) -> Iterator[tuple[str, ...]]:
    """Those of all the steps together, and then each one's own, since two may declare the same name."""
    own = sorted((step.premises for step in run), key=len, reverse=True)
    together = tuple(dict.fromkeys(premise for premises in own for premise in premises))
    yield from dict.fromkeys((together, *own))


def _chain(run: Sequence[StepResult], premises: tuple[str, ...]) -> Claim | None:
    """None unless each step goes on from the one before, as a student will take it to."""
    claims = [parse_claim(step.reading, premises) for step in run]
    for before, after in pairwise(claims):
        if before.over != after.over or before.steps[-1].formula.args[-1] != after.steps[0].formula.args[0]:
            return None
    return replace(claims[0], steps=tuple(claim.steps[0] for claim in claims))


def _is_kept(claim: Claim, premises: tuple[str, ...], index: int, step: StepResult, options: Options) -> bool:
    if premises == step.premises and step.verdict in (Verdict.PROVED, Verdict.REFUTED):
        return True
    verdict = check_step(claim, index, replace(options, explain=False)).verdict
    if verdict == Verdict.TESTED:  # a search that finds nothing does not show a premise to be needless
        return step.verdict != Verdict.REFUTED and set(step.premises) <= set(premises)
    return verdict == (Verdict.REFUTED if step.verdict == Verdict.REFUTED else Verdict.PROVED)
