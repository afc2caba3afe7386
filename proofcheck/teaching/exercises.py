"""Derivations with an error to find, each with its key, its hints and a grade."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import takewhile
from pathlib import Path
from random import Random
from typing import Literal

from proofcheck.checker import check_claim
from proofcheck.core.elaborate import elaborate
from proofcheck.notation import to_text
from proofcheck.notation.tree import Claim
from proofcheck.options import Options
from proofcheck.results import ClaimResult, Verdict
from proofcheck.source import InputError
from proofcheck.teaching.derivations import derivation
from proofcheck.teaching.planting import plant
from proofcheck.teaching.samples import Samples

STARTER_SET = Path(__file__).with_name("starter.claims")
Difficulty = Literal["easy", "medium", "hard"]
DIFFICULTIES: tuple[Difficulty, ...] = ("easy", "medium", "hard")
# A student who tries a case or two misses an error that shows in less than these shares of the models.
SELDOM = (0.25, 0.1)
LONG_CHAIN = 4  # steps
LONG_STEP = 80  # characters, among which a wrong one hides


@dataclass(frozen=True)
class Exercise:
    """A chain has at least one false step. A single statement may be true, or there would be no question."""

    claim: Claim  # as the student sees it
    result: ClaimResult
    difficulty: Difficulty
    kind: str = ""  # of the slip, if it was planted
    original: Claim | None = None  # before it was planted
    lesson: str = ""

    @property
    def key(self) -> tuple[int, ...]:
        """The numbers of the false steps, from 1."""
        return tuple(n for n, step in enumerate(self.result.steps, 1) if step.verdict == Verdict.REFUTED)

    @property
    def title(self) -> str:
        return self.claim.title or self.claim.name

    @property
    def question(self) -> str:
        return "True or false?" if len(self.claim.steps) == 1 else "Which step is false?"

    @property
    def answer(self) -> str:
        if len(self.claim.steps) == 1:
            verdict = "It is false" if self.key else "It is true (proved)"
        elif len(self.key) == 1:
            verdict = f"Step {self.key[0]} is false"
        else:
            verdict = f"Steps {' and '.join(map(str, self.key))} are false"
        return verdict + (f" (kind of slip: {self.kind})." if self.kind else ".")

    @property
    def corrections(self) -> list[tuple[int, str]]:
        """Each step that a planted slip made false, as it was before."""
        return [(n, to_text(self.original.steps[n - 1].formula)) for n in self.key if self.original]


def exercises(
    claims: Sequence[Claim | ClaimResult], options: Options, count: int
) -> Iterator[Exercise | InputError]:
    """Up to `count` exercises from claims that the seed picks, and why any claim that it tried gave none.

    A passage of notes is given by its result.
    """
    picked = Random(options.seed).sample(range(len(claims)), len(claims))
    for position in sorted(picked[:count]) + picked[count:]:
        if count == 0:
            return
        try:
            claim = claims[position]
            yield exercise(claim if isinstance(claim, Claim) else derivation(claim, options), options)
            count -= 1
        except InputError as error:
            yield error


def exercise(claim: Claim, options: Options) -> Exercise:
    """A false derivation is set as it stands, and a correct one gets a slip."""
    result = check_claim(claim, options)
    for step in result.steps:
        if step.verdict == Verdict.SKIPPED:
            raise InputError(f"{claim.name} gives no exercise: {step.reason}", step.span)
        is_doubted = step.expect == "refuted" or (claim.expect == "refuted" and result.verdict != "refuted")
        if is_doubted and step.verdict == Verdict.TESTED:
            message = f"{claim.name} gives no exercise: it is said to be false, but was not refuted"
            raise InputError(message, step.span)
    steps = tuple(replace(step, expect=None) for step in claim.steps)
    claim = replace(claim, premises=elaborate(claim).premises, steps=steps, expect=None)
    result = replace(result, steps=tuple(replace(step, expect=None) for step in result.steps), expect=None)
    samples = Samples(claim, options)
    rng = Random(f"{options.seed} {claim.name}")
    if result.verdict == Verdict.REFUTED:
        return Exercise(claim, result, _graded(claim, result, samples), lesson=_comment_above(claim))
    planted = plant(claim, samples, options, rng)
    if planted is None:
        raise InputError(f"{claim.name} gives no exercise: no slip would hide in it", claim.span)
    # A true statement takes its false twin's grade, so that the grade is no clue.
    difficulty = _graded(planted.claim, planted.result, samples)
    if len(steps) == 1 and result.verdict == Verdict.PROVED and rng.random() < 1 / 2:
        return Exercise(claim, result, difficulty)
    return Exercise(planted.claim, planted.result, difficulty, planted.kind, claim)


def _graded(claim: Claim, result: ClaimResult, samples: Samples) -> Difficulty:
    """One point for each thing that makes an error hard to find."""
    false = [n for n, step in enumerate(result.steps) if step.verdict == Verdict.REFUTED]
    showing = max(samples.failures(claim.steps[n].formula) or 0 for n in false)
    points = sum(showing < share for share in SELDOM)
    points += result.conclusion is not None and result.conclusion.verdict != Verdict.REFUTED
    points += len(claim.steps) >= LONG_CHAIN
    points += len(result.steps[false[0]].reading) >= LONG_STEP
    return "easy" if points <= 1 else "medium" if points == 2 else "hard"


def _comment_above(claim: Claim) -> str:
    above = (claim.span.source.line(number).strip() for number in range(claim.span.line - 1, 0, -1))
    comment = list(takewhile(lambda line: line.startswith("#"), above))
    return " ".join(line.lstrip("# ") for line in reversed(comment))
