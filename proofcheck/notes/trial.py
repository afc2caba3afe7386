"""Puts the readings of one step to the checker, until one holds or all have failed."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from enum import Enum, auto
from itertools import tee

from proofcheck.core.elaborate import elaborate
from proofcheck.notation.tree import Claim, Expr
from proofcheck.notes import hypotheses
from proofcheck.notes.context.roles import spells_out
from proofcheck.notes.formulas.shapes import Unreadable, call
from proofcheck.notes.formulas.statements import Link
from proofcheck.notes.passage import Passage
from proofcheck.notes.readings.reading import Reading, read_links
from proofcheck.notes.readings.relevance import basic, relevant
from proofcheck.notes.rewriting.choices import alternatives
from proofcheck.options import Options
from proofcheck.results import StepResult, Verdict
from proofcheck.source import InputError

MAX_READINGS = 16  # of one step with the same facts; a step that has more is never called refuted
CONFIRMING = 0.3  # of the effort, for an equation that has held on numbers

StepChecker = Callable[[Claim, int, Options], StepResult]
Lines = Callable[[], Sequence[Expr]]  # the earlier ones that a step may use, which few steps come to need
_HOLDS = (Verdict.PROVED, Verdict.TESTED)


class Tier(Enum):
    """How surely some facts are still meant."""

    IN_FORCE = auto()
    NEARBY = auto()
    EARLIER = auto()


def readings(passage: Passage, link: Link, facts: Sequence[Expr]) -> Iterator[Reading | str | None]:
    """The usual reading, then those that differ from it in one way, in two ways, and so on.

    In the place of one that makes no sense is the reason, and in that of all past the limit is None.
    """
    for position, choices in enumerate(alternatives()):
        if position == MAX_READINGS:
            yield None
            return
        try:
            reading = read_links(passage, [link], facts, choices)
            elaborate(reading.claim)
        except Unreadable as error:
            yield str(error)
        except InputError as error:
            yield f"it does not make sense as it was read: {error.message}"
        else:
            left, right = reading.claim.steps[0].formula.args
            if not (position and left == right):  # nobody means to write a thing as equal to itself
                yield reading


class Trial:
    """After `run`, a reading is `accepted`, or the plainest has `failed`, or there is an `obstacle`."""

    def __init__(
        self, passage: Passage, link: Link, options: Options, check_step: StepChecker, lines: Lines
    ) -> None:
        self._lines = lines
        self.passage, self.link, self._options, self._check_step = passage, link, options, check_step
        self.accepted: Reading | None = None
        self.failed: Reading | None = None
        self.tier = Tier.IN_FORCE  # of the facts that were tried last
        self.obstacle = ""
        self.true_if: list[str] = []  # under a strained reading, or a hypothesis from further back
        self.guesses: list[str] = []  # why the reading that failed may not be the one that was meant
        self._is_unpromising = False
        self._facts = (*passage.facts, *filter(None, [passage.premise]))
        self._tried: Sequence[Expr] | None = None  # the facts that it failed with, until it is widened
        self._read: dict[tuple[Expr, ...], Iterator[Reading | str | None]] = {}
        self._results: dict[tuple[Claim, bool], StepResult] = {}

    def check(self, claim: Claim, explain: bool = False) -> StepResult:
        explain = self._options.explain and (explain or (claim, True) in self._results)
        if (claim, explain) not in self._results:
            options = replace(self._options, explain=explain, brief=True)
            self._results[claim, explain] = self._check_step(claim, 0, options)
        return self._results[claim, explain]

    def refuted(self, claim: Claim) -> StepResult:
        """The result of a claim that has failed, with its counterexample."""
        return self._check_step(claim, 0, self._options)

    def searched(self, claim: Claim) -> StepResult:
        """The result of searching a claim even if it is proved."""
        return self._check_step(claim, 0, replace(self._options, cross_check=True))

    def has_gaps(self, claim: Claim) -> bool:
        """Whether some model that meets its assumptions leaves a side undefined."""
        return (
            self._check_step(claim, 0, replace(self._options, explain=True, cross_check=True)).undefined
            is not None
        )

    @property
    def has_only_failed(self) -> bool:
        """Whether each claim that was checked, if any was, has a counterexample."""
        return all(result.verdict == Verdict.REFUTED for result in self._results.values())

    def holds(self, claim: Claim) -> bool:
        try:
            return self.check(claim).verdict in _HOLDS
        except InputError:
            return False

    def run(self, is_likely: bool) -> None:
        """A step that `is_likely` to hold is widened only if it is asked to be."""
        passage, step = self.passage, call(",", self.link.left, self.link.right)
        if is_likely and self.link.relation == "=":  # numbers have tested it, so only a proof is left to find
            self._options = replace(self._options, effort=self._options.effort * CONFIRMING)
        self._is_unpromising = not is_likely and passage.follows_unread and not passage.annotations.declared
        plain, in_force = relevant(basic(self._facts), step), relevant(self._facts, step)
        # Most steps need no hypothesis, and are checked soonest, and proved most strongly, without any.
        first = next(self._readings(plain)) if plain != in_force or is_likely else None
        if (
            isinstance(first, Reading)
            and not (first.unexplained and self._is_unpromising)
            and self.check(first.claim, explain=True).verdict in _HOLDS
        ):
            self.accepted = first
            return
        if not self._try(in_force):
            self._tried = in_force
            if not (self._is_unpromising or is_likely):
                self.widen()

    def widen(self) -> None:
        """Try a step that has failed with what was said earlier too. Among unread words that seldom helps."""
        tried, self._tried = self._tried, None
        if tried is None or not self.failed:
            return
        nearby = (*self.passage.nearby, *self._lines(), *self._facts)
        for tier, given in ((Tier.NEARBY, nearby), (Tier.EARLIER, self.passage.earlier + nearby)):
            self.tier, found = tier, relevant(given, call(",", self.link.left, self.link.right))
            if found != tried and self._try(found):
                return
            tried = found

    def _readings(self, facts: Sequence[Expr]) -> Iterator[Reading | str | None]:
        """The plainest is asked for twice, and is translated once."""
        key = tuple(facts)
        self._read[key], found = tee(self._read.get(key) or readings(self.passage, self.link, facts))
        return found

    def _try(self, facts: Sequence[Expr]) -> bool:
        """Whether the readings with these facts settle the matter."""
        for reading in self._readings(facts):
            if reading is None:
                self.guesses.append(f"it has more than {MAX_READINGS} readings")
            elif isinstance(reading, str):
                self.obstacle = self.obstacle or reading
            elif self._settles(reading):
                return True
        return False

    def _settles(self, reading: Reading) -> bool:
        if reading.unexplained and self._is_unpromising:
            self.obstacle = f"the text does not say what {reading.unexplained[0]} is, in words that are read"
            return False
        # One that would be reported is explained at once, which costs less than checking it again.
        result = self.check(reading.claim, explain=self.tier != Tier.EARLIER and not reading.strained)
        if result.verdict in _HOLDS:
            self._weigh(reading)
        elif result.verdict == Verdict.SKIPPED:
            self.obstacle = self.obstacle or result.reason
            if self.tier == Tier.IN_FORCE:
                self.guesses.append(f"another reading of it cannot be checked: {result.reason}")
        elif self.tier != Tier.EARLIER and not reading.strained:
            self.failed = self.failed or reading
            self.guesses += reading.unread
        return bool(self.accepted or self.true_if)

    def _weigh(self, reading: Reading) -> None:
        """Accept a reading that holds, or note it as what would make the step true, or pass over it."""
        if not (failed := self.failed):
            self.accepted = None if reading.strained else reading
            return
        is_guess = self.tier != Tier.IN_FORCE or reading.narrowed
        is_vacuous = is_guess and hypotheses.is_vacuous(failed.claim, reading.claim, self.holds)
        if is_vacuous and (self.tier == Tier.EARLIER or reading.narrowed or spells_out(self.link)):
            return
        if is_vacuous or self.tier == Tier.EARLIER or reading.strained:
            self.true_if = list(reading.strained) or hypotheses.added(failed.claim, reading.claim)
        else:
            self.accepted = reading
