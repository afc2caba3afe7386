"""Derivations with an error to find, each with its key, its hints and a grade."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import takewhile
from pathlib import Path
from random import Random
from typing import Literal, NamedTuple

from proofcheck.checker import check_claim
from proofcheck.core.meaning import Finite, meaning_of
from proofcheck.notation import to_text
from proofcheck.notation.tree import Claim
from proofcheck.options import Options
from proofcheck.results import ClaimResult, Proof, Verdict
from proofcheck.source import InputError
from proofcheck.teaching.derivations import derivation
from proofcheck.teaching.planting import plant
from proofcheck.teaching.repairs import with_repairs
from proofcheck.teaching.samples import Samples

STARTER_SET = Path(__file__).with_name("starter.claims")
Difficulty = Literal["easy", "medium", "hard"]
DIFFICULTIES: tuple[Difficulty, ...] = ("easy", "medium", "hard")
# A student who tries a case or two misses an error that shows in less than these shares of the models.
SELDOM = (0.25, 0.1)
LONG_CHAIN = 4  # steps
LONG_STEP = 80  # characters, among which a wrong one hides


class Correction(NamedTuple):
    step: int  # from 1
    verb: str
    formula: str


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
    def is_statement(self) -> bool:
        return len(self.claim.steps) == 1

    @property
    def title(self) -> str:
        """A statement's own would often say whether it is true."""
        return "A statement" if self.is_statement else self.claim.title or self.claim.name

    @property
    def question(self) -> str:
        if self.is_statement:
            return "True or false?"
        return "Which step is false?" if len(self.key) == 1 else f"Which {len(self.key)} steps are false?"

    @property
    def answer(self) -> str:
        if self.is_statement:
            verdict = "It is false" if self.key else "It is true (proved)"
        elif len(self.key) == 1:
            verdict = f"Step {self.key[0]} is false"
        else:
            verdict = f"Steps {' and '.join(map(str, self.key))} are false"
        return verdict + (f" (kind of slip: {self.kind})." if self.kind else ".")

    @property
    def proof(self) -> Proof | None:
        """Of a statement that was left true."""
        return None if self.key else self.result.steps[0].proof

    @cached_property
    def corrections(self) -> list[Correction]:
        """Each false step as it was before its slip was planted, or else what would make it hold."""
        if self.original:
            return [
                Correction(n, "should read", to_text(self.original.steps[n - 1].formula)) for n in self.key
            ]
        steps = with_repairs(self.claim, self.result, Options()).steps
        found = []
        for n in self.key:
            found += [Correction(n, "holds if", each) for each in steps[n - 1].true_if[:1]]
            for repair in steps[n - 1].repairs[:1]:
                verb = "holds" if repair.verdict == Verdict.PROVED else "may hold"
                premise = repair.reading.removeprefix("assume ")
                found.append(Correction(n, f"{verb} {'as' if premise == repair.reading else 'if'}", premise))
        return found


class _Twins(NamedTuple):
    """What a claim can be set as."""

    false: Exercise
    true: Exercise | None = None  # only of a single statement that is proved


def exercises(
    claims: Sequence[Claim | ClaimResult], options: Options, count: int
) -> Iterator[Exercise | InputError]:
    """Up to `count` exercises from claims that the seed picks, and why any claim that it tried gave none.

    A passage of notes is given by its result.
    """
    rng = Random(options.seed)
    attempts = _attempts(claims, options, count, rng)
    for made in attempts:
        if isinstance(made, _Twins) and made.false.is_statement:  # its truth depends on the rest of the set
            yield from _balanced([made, *attempts], rng)
        else:
            yield made.false if isinstance(made, _Twins) else made


def _attempts(
    claims: Sequence[Claim | ClaimResult], options: Options, count: int, rng: Random
) -> Iterator[_Twins | InputError]:
    picked = rng.sample(range(len(claims)), len(claims))
    for position in sorted(picked[:count]) + picked[count:]:
        if count == 0:
            return
        try:
            claim = claims[position]
            yield _twins(claim if isinstance(claim, Claim) else derivation(claim, options), options)
            count -= 1
        except InputError as error:
            yield error


def _balanced(attempts: list[_Twins | InputError], rng: Random) -> Iterator[Exercise | InputError]:
    """Half of the single statements are left true, as far as there are proved ones."""
    singles = [each for each in attempts if isinstance(each, _Twins) and each.false.is_statement]
    proved = [each for each in singles if each.true]
    true = rng.sample(proved, min(len(proved), (len(singles) + rng.randrange(2)) // 2))
    for each in attempts:
        if isinstance(each, _Twins):
            yield each.true if each.true and any(each is chosen for chosen in true) else each.false
        else:
            yield each


def exercise(claim: Claim, options: Options) -> Exercise:
    """A false derivation is set as it stands, and a correct one gets a slip."""
    return _twins(claim, options).false


def _twins(claim: Claim, options: Options) -> _Twins:
    result = check_claim(claim, options)
    for step in result.steps:
        if step.verdict == Verdict.SKIPPED:
            raise InputError(f"{claim.name} gives no exercise: {step.reason}", step.span)
        is_doubted = step.expect == "refuted" or (claim.expect == "refuted" and result.verdict != "refuted")
        if is_doubted and step.verdict == Verdict.TESTED:
            message = f"{claim.name} gives no exercise: it is said to be false, but was not refuted"
            raise InputError(message, step.span)
    meaning = meaning_of(claim)
    if isinstance(meaning, Finite):
        claim, premises = meaning.claim, meaning.meaning.premises
    else:
        premises = meaning.premises
    steps = tuple(replace(step, expect=None) for step in claim.steps)
    claim = replace(claim, premises=premises, steps=steps, expect=None)
    result = replace(result, steps=tuple(replace(step, expect=None) for step in result.steps), expect=None)
    samples = Samples(claim, options) if isinstance(meaning, Finite) else None
    rng = Random(f"{options.seed} {claim.name}")
    if result.verdict == Verdict.REFUTED:
        return _Twins(Exercise(claim, result, _graded(claim, result, samples), lesson=_comment_above(claim)))
    if samples is None:
        message = "slips are not planted in matrices, calculus or named laws"
        raise InputError(f"{claim.name} gives no exercise: {message}", claim.span)
    planted = plant(claim, samples, options, rng)
    if planted is None:
        raise InputError(f"{claim.name} gives no exercise: no slip would hide in it", claim.span)
    # A true statement takes its false twin's grade, so that the grade is no clue.
    difficulty = _graded(planted.claim, planted.result, samples)
    false = Exercise(planted.claim, planted.result, difficulty, planted.kind, claim)
    may_be_true = false.is_statement and result.verdict == Verdict.PROVED
    return _Twins(false, Exercise(claim, result, difficulty) if may_be_true else None)


def _graded(claim: Claim, result: ClaimResult, samples: Samples | None) -> Difficulty:
    """One point for each thing that makes an error hard to find."""
    false = [n for n, step in enumerate(result.steps) if step.verdict == Verdict.REFUTED]
    showing = max(samples.failures(claim.steps[n].formula) or 0 for n in false) if samples else 1
    points = sum(showing < share for share in SELDOM)
    points += result.conclusion is not None and result.conclusion.verdict != Verdict.REFUTED
    points += len(claim.steps) >= LONG_CHAIN
    points += len(result.steps[false[0]].reading) >= LONG_STEP
    return "easy" if points <= 1 else "medium" if points == 2 else "hard"


def _comment_above(claim: Claim) -> str:
    above = (claim.span.source.line(number).strip() for number in range(claim.span.line - 1, 0, -1))
    comment = list(takewhile(lambda line: line.startswith("#"), above))
    return " ".join(line.lstrip("# ") for line in reversed(comment))
