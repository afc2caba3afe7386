"""Puts the readings of one step to the checker, until one holds or all have failed."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from enum import Enum, auto

from proofcheck.core.elaborate import elaborate
from proofcheck.notation.tree import Claim, Expr
from proofcheck.notes import rescues
from proofcheck.notes.context.facts import Doubt, Grade, symbols
from proofcheck.notes.context.roles import spells_out
from proofcheck.notes.formulas.shapes import ORDERS, Unreadable, call, is_call, names
from proofcheck.notes.formulas.statements import Link
from proofcheck.notes.passage import Passage
from proofcheck.notes.readings.reading import Reading, read_links
from proofcheck.notes.readings.relevance import basic, relevant
from proofcheck.notes.rewriting.choices import Choices
from proofcheck.options import Options
from proofcheck.results import StepResult, Verdict
from proofcheck.source import InputError

MAX_READINGS = 16  # of one step with the same facts; a step that has more is never called refuted

StepChecker = Callable[[Claim, int, Options], StepResult]
_HOLDS = (Verdict.PROVED, Verdict.TESTED)


class _Tier(Enum):
    """How surely some facts are still meant."""

    IN_FORCE = auto()
    NEARBY = auto()
    EARLIER = auto()


def readings(passage: Passage, link: Link, facts: Sequence[Expr]) -> Iterator[Reading | str | None]:
    """The usual reading, then those that differ from it in one way, in two ways, and so on.

    In the place of one that makes no sense is the reason, and in that of all past the limit is None.
    """
    queue: list[dict[str, int]] = [{}]
    for position, picks in enumerate(queue):
        if position == MAX_READINGS:
            yield None
            return
        choices = Choices(picks)
        try:
            reading = read_links(passage, [link], facts, choices)
            elaborate(reading.claim)
        except Unreadable as error:
            yield str(error)
        except InputError as error:
            yield f"it does not make sense as it was read: {error.message}"
        else:
            left, right = reading.claim.steps[0].formula.args
            if not (picks and left == right):  # nobody means to write a thing as equal to itself
                yield reading
        queue += [other for other in choices.others() if other not in queue]


class Trial:
    """Ends with a reading that is `accepted`, or with the plainest that `failed`, or with an `obstacle`."""

    def __init__(self, passage: Passage, link: Link, options: Options, check_step: StepChecker) -> None:
        self.passage, self.link, self._options, self._check_step = passage, link, options, check_step
        self.accepted: Reading | None = None
        self.failed: Reading | None = None
        self.obstacle = ""
        self.true_if: list[str] = []  # under a strained reading, or a hypothesis from further back
        self.doubts = [Doubt(Grade.SERIOUS, link.unsure)] if link.unsure else []
        self._results: dict[tuple[Claim, bool], StepResult] = {}
        step = call(",", link.left, link.right)
        if link.relation not in ORDERS | {":=", "=:"}:
            self.obstacle = "it is only an approximation or an order of growth"
        elif unread := next((side for side in step.args if is_call(side, "unread")), None):
            self.obstacle = names(unread)[0]
        else:
            self._run(step)

    def check(self, claim: Claim, explain: bool = False) -> StepResult:
        """The first reading is explained at once, since it is nearly always the one that is reported."""
        explain = self._options.explain and (explain or not self._results or (claim, True) in self._results)
        if (claim, explain) not in self._results:
            options = replace(self._options, explain=explain)
            self._results[claim, explain] = self._check_step(claim, 0, options)
        return self._results[claim, explain]

    def searched(self, claim: Claim) -> StepResult:
        """The result of searching a claim even if it is proved."""
        return self._check_step(claim, 0, replace(self._options, cross_check=True))

    def holds(self, claim: Claim) -> bool:
        try:
            return self.check(claim).verdict in _HOLDS
        except InputError:
            return False

    def _run(self, step: Expr) -> None:
        passage = self.passage
        plain, in_force = relevant(basic(passage.facts), step), relevant(passage.facts, step)
        nearby = relevant(passage.nearby + passage.facts, step)
        earlier = relevant(passage.earlier + passage.nearby + passage.facts, step)
        tied = symbols(step).union(*map(symbols, nearby)) - passage.help.declared
        self.doubts += [
            doubt
            for doubt in passage.doubts
            if tied.intersection(doubt.symbols) or not (doubt.symbols or passage.help.setting)
        ]
        # Most steps need no hypothesis, and are checked soonest, and proved most strongly, without any.
        first = next(readings(passage, self.link, plain)) if plain != in_force else None
        if isinstance(first, Reading) and not self._is_out_of_reach(first) and self.holds(first.claim):
            self.accepted = first
            return
        tried = None
        for tier, facts in zip(_Tier, (in_force, nearby, earlier), strict=True):
            if facts != tried and self._try(facts, tier):
                return
            tried = facts

    def _is_out_of_reach(self, reading: Reading) -> bool:
        for doubt in self.doubts:
            if doubt.grade == Grade.OUT_OF_REACH and rescues.has_variables(reading.claim):
                self.obstacle, self.failed = doubt.reason, None
                return True
        return False

    def _try(self, facts: Sequence[Expr], tier: _Tier) -> bool:
        """Whether the readings with these facts settle the matter."""
        for reading in readings(self.passage, self.link, facts):
            if reading is None:
                self._doubt(f"it has more than {MAX_READINGS} readings")
            elif isinstance(reading, str):
                self.obstacle = self.obstacle or reading
            elif self._is_out_of_reach(reading) or self._settles(reading, tier):
                return True
        return False

    def _settles(self, reading: Reading, tier: _Tier) -> bool:
        result = self.check(reading.claim)
        if result.verdict in _HOLDS:
            self._weigh(reading, tier)
        elif result.verdict == Verdict.SKIPPED:
            self.obstacle = self.obstacle or result.reason
            if tier != _Tier.EARLIER:
                self._doubt(f"another reading of it cannot be checked: {result.reason}")
        elif tier != _Tier.EARLIER and not reading.strained:
            self.failed = self.failed or reading
            for why in reading.unread:
                self._doubt(why)
        return bool(self.accepted or self.true_if)

    def _weigh(self, reading: Reading, tier: _Tier) -> None:
        """Accept a reading that holds, or note it as what would make the step true, or pass over it."""
        if not (failed := self.failed):
            self.accepted = None if reading.strained else reading
            return
        is_guess = tier != _Tier.IN_FORCE or reading.narrowed
        is_hollow = is_guess and rescues.is_hollow(failed.claim, reading.claim, self.holds)
        if is_hollow and (tier == _Tier.EARLIER or reading.narrowed or spells_out(self.link)):
            return
        if is_hollow or tier == _Tier.EARLIER or reading.strained:
            self.true_if = list(reading.strained) or rescues.added(failed.claim, reading.claim)
        else:
            self.accepted = reading

    def _doubt(self, reason: str) -> None:
        if (doubt := Doubt(Grade.SERIOUS, reason)) not in self.doubts:
            self.doubts.append(doubt)
