"""What a check found, as plain data."""

import json
from dataclasses import dataclass, field
from enum import StrEnum
from typing import Any, NamedTuple

from proofcheck.source import NOWHERE, InputError, Span


class Verdict(StrEnum):
    """Worst first: a claim has the first that any of its steps has."""

    REFUTED = "refuted"
    CONDITIONAL = "conditional"
    SKIPPED = "skipped"
    TESTED = "tested"
    PROVED = "proved"


_WORST_FIRST = tuple(Verdict)


@dataclass(frozen=True)
class Example:
    """A model, and both sides' values in it. Every number is exact text, such as `1/3` or `log(2)`."""

    sizes: dict[str, int]  # sets and integers
    values: dict[str, str]  # reals, functions and masses, by names such as `P[0]`
    variables: tuple[str, ...]  # the random variables
    outcomes: tuple[tuple[str, ...], ...]  # their joint law: in each row their values, then its mass
    lhs: str
    rhs: str
    lhs_float: float | None  # None where the side is undefined or infinite
    rhs_float: float | None
    at: dict[str, str] = field(default_factory=dict)  # the outcome and indices at which the sides are taken
    words: str = ""  # "X and Y are fair bits, Z = X xor Y"
    model: dict[str, Any] = field(default_factory=dict, repr=False)  # as the kernel reads it back


@dataclass(frozen=True)
class Proof:
    method: str
    lines: tuple[str, ...] = ()  # as a person would write it
    latex: str = ""
    used: tuple[str, ...] = ()  # the assumptions that it needs
    unused: tuple[str, ...] = ()
    lemmas: tuple[str, ...] = ()  # the library's lemmas and the earlier claims that it rests on
    stored: str = field(default="{}", repr=False)  # the certificate as JSON, which most readers never open

    @property
    def certificate(self) -> dict[str, Any]:
        """As the kernel reads it back."""
        return dict(json.loads(self.stored))


@dataclass(frozen=True)
class Repair:
    """A small edit that makes a refuted step hold."""

    kind: str  # of slip, such as "sign" or "index"
    reading: str  # the whole step after the edit
    verdict: Verdict
    old: str = ""
    new: str = ""
    span: Span = NOWHERE  # of `old`, where `new` can be put in its place


@dataclass(frozen=True)
class Suggestion:
    """A hint that a step of notes lacks. Whether it is true is for the author to say."""

    kind: str  # macro, definition, type or premise
    hint: str  # as it follows `proofcheck:`
    symbol: str = ""  # what it asks about, if it has a blank to fill in; else the step holds with it as it is


@dataclass(frozen=True)
class StepResult:
    verdict: Verdict
    span: Span = NOWHERE
    reading: str = ""  # the step as it was read, in the notation
    premises: tuple[str, ...] = ()  # its claim's; but in notes, each step takes the ones that it needs
    expect: str | None = None
    seconds: float = field(default=0.0, compare=False)
    proof: Proof | None = None
    counterexample: Example | None = None
    true_if: tuple[str, ...] = ()  # assumptions, each of which alone would make it true
    repairs: tuple[Repair, ...] = ()
    reason: str = ""  # why it was skipped
    models: int = 0  # how many met the assumptions and defined both sides
    sizes: dict[str, tuple[int, int]] = field(default_factory=dict)  # the least and greatest tried
    tightest: Example | None = None
    undefined: Example | None = None  # a model in which a side is undefined
    notes: tuple[str, ...] = ()
    false_as_read: bool = False  # of a skipped step: nothing showed it to be a slip
    macros: tuple[str, ...] = ()  # those in a skipped step whose definitions were not found
    hints: tuple[str, ...] = ()  # the comments and hints that its verdict rests on
    suggestions: tuple[Suggestion, ...] = ()

    @property
    def line(self) -> int:
        return self.span.line


@dataclass(frozen=True)
class ClaimResult:
    name: str
    steps: tuple[StepResult, ...]
    conclusion: StepResult | None = None  # the first side against the last, in a chain of several steps
    span: Span = NOWHERE
    title: str = ""
    expect: str | None = None
    premises: tuple[str, ...] = ()  # as they were read, with the declarations that were inferred
    in_notes: bool = False

    @property
    def file(self) -> str:
        return self.span.source.name

    @property
    def line(self) -> int:
        return self.span.line

    @property
    def verdict(self) -> Verdict:
        return min((step.verdict for step in self.steps), key=_WORST_FIRST.index)

    @property
    def surprises(self) -> tuple[StepResult, ...]:
        """The steps that make a run fail."""
        verdict = self.verdict
        pinned = any(step.expect == Verdict.REFUTED for step in self.steps)

        def surprising(step: StepResult) -> bool:
            if step.expect:
                return step.verdict != step.expect
            if step.verdict == Verdict.REFUTED:
                return pinned or self.expect != Verdict.REFUTED
            if step.verdict == Verdict.SKIPPED and not self.in_notes:
                return True
            if self.expect == Verdict.PROVED:
                return step.verdict != Verdict.PROVED
            return self.expect not in (None, verdict)

        return tuple(filter(surprising, self.steps))

    @property
    def ok(self) -> bool:
        return not self.surprises


class Relation(NamedTuple):
    """One in notes that is no step."""

    role: str  # definition, hypothesis, mention, ignored or unread
    span: Span


class Missing(NamedTuple):
    """A file that notes ask for, and that was not found."""

    name: str
    span: Span


@dataclass(frozen=True)
class Report:
    claims: tuple[ClaimResult, ...]
    errors: tuple[InputError, ...] = ()
    relations: tuple[Relation, ...] = ()
    missing: tuple[Missing, ...] = ()

    @property
    def exit_status(self) -> int:
        return 2 if self.errors else int(not all(claim.ok for claim in self.claims))
