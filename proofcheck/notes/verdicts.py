"""The checker's verdicts on the readings of a step, as one verdict."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from time import perf_counter
from typing import NamedTuple

from proofcheck import checker
from proofcheck.core.elaborate import elaborate
from proofcheck.core.statements import conclusion
from proofcheck.notation import to_text
from proofcheck.notation.tree import Claim, Expr, Step
from proofcheck.notes import rescues
from proofcheck.notes.context.facts import Doubt, Grade, Role, is_constant, symbols
from proofcheck.notes.formulas.shapes import ORDERS, ZERO, Unreadable, call
from proofcheck.notes.formulas.statements import Link
from proofcheck.notes.passage import Passage
from proofcheck.notes.readings.choices import Choices
from proofcheck.notes.readings.reading import Reading, read_step, relevant
from proofcheck.options import Options
from proofcheck.results import ClaimResult, StepResult, Verdict
from proofcheck.source import InputError

MAX_READINGS = 16  # of one step; a step that has more is never called refuted
EFFORT = (
    0.2  # of the usual search: slips in notes have small counterexamples, and a chapter has hundreds of steps
)

StepChecker = Callable[[Claim, int, Options], StepResult]
Finisher = Callable[[Claim, ClaimResult, Options], ClaimResult]
_HOLDS = (Verdict.PROVED, Verdict.TESTED)


class _Outcome(NamedTuple):
    result: StepResult
    claim: Claim | None = None


def check_passage(
    passage: Passage,
    options: Options,
    check_step: StepChecker = checker.check_step,
    finish: Finisher | None = None,
) -> ClaimResult:
    """`finish` may add to the result of a reading that is refuted, as repairs do."""
    options = replace(options, effort=options.effort * EFFORT)
    steps, premises = [], dict[str, None]()
    for link in passage.links:
        started = perf_counter()
        result, claim = _Judge(passage, link, options, check_step).outcome()
        if claim and finish and result.verdict == Verdict.REFUTED:
            result = finish(claim, ClaimResult(passage.name, (result,), in_notes=True), options).steps[0]
        if claim and (not premises or result.verdict in (Verdict.REFUTED, Verdict.CONDITIONAL)):
            flagged = any(step.verdict in (Verdict.REFUTED, Verdict.CONDITIONAL) for step in steps)
            premises = premises if flagged else dict.fromkeys(map(to_text, elaborate(claim).premises))
        steps.append(replace(result, span=link.span, seconds=perf_counter() - started))
    ending = None
    if any(step.verdict == Verdict.REFUTED for step in steps) and (whole := _conclusion(passage.links)):
        ending = replace(_Judge(passage, whole, options, check_step).outcome().result, span=whole.span)
    return ClaimResult(
        passage.name, tuple(steps), ending, passage.span, premises=tuple(premises), in_notes=True
    )


def _conclusion(links: Sequence[Link]) -> Link | None:
    formula = conclusion(
        [Step(call(link.relation.replace(":", ""), link.left, link.right)) for link in links]
    )
    return formula and Link(formula.args[0], formula.operator, formula.args[1], span=links[-1].span)


def _skipped(reason: str, reading: str = "") -> _Outcome:
    return _Outcome(StepResult(Verdict.SKIPPED, reason=reason, reading=reading))


class _Judge:
    def __init__(self, passage: Passage, link: Link, options: Options, check_step: StepChecker) -> None:
        self._passage, self._link, self._options, self._check_step = passage, link, options, check_step
        self._about = symbols(call(",", link.left, link.right))
        self._results: dict[Claim, StepResult] = {}
        self._obstacles: list[str] = []  # why a reading could not be made or checked
        self._unsettled = ""  # why a plausible reading has no verdict

    def _check(self, claim: Claim, explain: bool = False) -> StepResult:
        if explain or claim not in self._results:
            options = replace(self._options, explain=explain and self._options.explain)
            self._results[claim] = self._check_step(claim, 0, options)
        return self._results[claim]

    def _holds(self, claim: Claim) -> bool:
        try:
            return self._check(claim).verdict in _HOLDS
        except InputError:
            return False

    def _readings(self, facts: Sequence[Expr]) -> Iterator[Reading]:
        """The usual reading, then those that differ from it in one way, in two ways, and so on."""
        queue: list[dict[str, int]] = [{}]
        for position, picks in enumerate(queue):
            if position == MAX_READINGS:
                self._unsettled = f"it has more than {MAX_READINGS} readings"
                return
            choices = Choices(picks)
            try:
                reading = read_step(self._passage, self._link, facts, choices)
                elaborate(reading.claim)
            except Unreadable as error:
                self._obstacles.append(str(error))
            except InputError as error:
                self._obstacles.append(f"it does not make sense as it was read: {error.message}")
            else:
                left, right = reading.claim.steps[0].formula.args
                if not (picks and left == right):
                    yield reading
            queue += [other for other in choices.others() if other not in queue]

    def outcome(self) -> _Outcome:
        passage, link = self._passage, self._link
        if link.relation not in ORDERS | {":=", "=:"}:
            return _skipped(f"the relation `{link.span.text.split()[0][:12]}` is not checked")
        tied = self._about.union(*map(symbols, relevant(passage.facts + passage.nearby, self._about)))
        declared = passage.help.declared
        doubts = [
            d
            for d in passage.doubts
            if d.symbols - declared & tied or not (d.symbols or passage.help.setting)
        ]
        failures: list[Reading] = []
        tiers = [
            passage.facts,
            passage.nearby + passage.facts,
            passage.earlier + passage.nearby + passage.facts,
        ]
        tried: list[list[Expr]] = []
        for tier, facts in enumerate(tiers):
            if (bearing := relevant(facts, self._about)) in tried:
                continue
            tried.append(bearing)
            for reading in self._readings(facts):
                if out_of_reach := _out_of_reach(doubts, reading):
                    return _skipped(out_of_reach)
                result = self._check(reading.claim, explain=not failures)
                if result.verdict == Verdict.REFUTED:
                    failures.append(reading)
                elif result.verdict == Verdict.SKIPPED:
                    self._obstacles.append(result.reason)
                    self._unsettled = self._unsettled or (result.reason if tier < 2 else "")
                elif not failures or (tier < 2 and not reading.strained):
                    if not reading.strained:
                        return self._accepted(reading, result)
                elif reading.strained or not rescues.is_hollow(failures[0].claim, reading.claim, self._holds):
                    return self._judged(
                        failures[0],
                        doubts,
                        reading.strained or rescues.added(failures[0].claim, reading.claim),
                    )
        if not failures:
            return _skipped(self._obstacles[0] if self._obstacles else "it is not understood")
        unread = [
            Doubt(Grade.SERIOUS, why)
            for why in (*failures[0].unread, *failures[-1].unread, self._unsettled, link.unsure)
            if why
        ]
        return self._judged(failures[0], doubts + unread)

    def _accepted(self, reading: Reading, result: StepResult) -> _Outcome:
        if reading.partial and result.verdict == Verdict.PROVED:
            result = self._check_step(reading.claim, 0, replace(self._options, cross_check=True))
            result = replace(result, verdict=Verdict.TESTED, proof=None)
        elif self._options.explain and not (result.proof or result.tightest):
            result = self._check(reading.claim, explain=True)
        return _Outcome(
            replace(result, notes=(*filter(None, [reading.partial]), *result.notes)), reading.claim
        )

    def _judged(self, reading: Reading, doubts: list[Doubt], true_if: Sequence[str] = ()) -> _Outcome:
        """The verdict on a step that is false as it is most plainly read."""
        passage, link, claim = self._passage, self._link, reading.claim
        result = self._results[claim]
        general = passage.general
        doubts = [
            doubt
            for doubt in doubts
            if not (
                general
                and not doubt.symbols
                and doubt.grade < Grade.QUIET
                and doubt.reason.startswith(("the text speaks", "it stands"))
            )
        ]
        grade = max((doubt.grade for doubt in doubts), default=None)
        trusted = general or (
            grade is None and rescues.letters(claim) <= {*passage.introduced, *passage.help.declared}
        )
        if quiet := self._excuse(reading, doubts, trusted):
            return _skipped(quiet, result.reading)
        notes = [doubt.reason for doubt in doubts if doubt.grade == grade]
        true_if = list(true_if) or rescues.ranges(claim, reading.unbounded, self._holds, trusted)
        if not true_if and (not trusted or grade == Grade.SERIOUS):
            true_if = rescues.hypotheses(claim, self._holds)
        if not true_if and grade != Grade.SERIOUS:
            return _Outcome(replace(result, notes=(*filter(None, [reading.partial]), *result.notes)), claim)
        if passage.role == Role.CITED or (not true_if and link.unsure):
            return _skipped(
                f"it is not true in general, and {notes[0] if notes else 'is taken as known'}", result.reading
            )
        return _Outcome(
            replace(result, verdict=Verdict.CONDITIONAL, true_if=tuple(true_if), notes=tuple(notes[:2])),
            claim,
        )

    def _excuse(self, reading: Reading, doubts: list[Doubt], trusted: bool) -> str:
        """Why a false step is none of our business, if it is not."""
        link = self._link
        if reading.unexplained:
            return f"the text does not say what {reading.unexplained[0]} is, in words that are read"
        if self._passage.role == Role.GIVEN:
            return "it is not true in general, and is taken as a condition"
        if quiet := next((doubt for doubt in doubts if doubt.grade >= Grade.QUIET), None):
            return quiet.reason
        constants = [side for side in (link.left, link.right) if is_constant(side)]
        if any("." in side.span.text.rstrip(". ") and "..." not in side.span.text for side in constants):
            return "its numbers may be rounded"
        is_value = len(constants) == 1 and (link.relation == "=" or constants != [ZERO])
        if is_value and not trusted and (constants != [ZERO] or not rescues.has_variables(reading.claim)):
            return "it is taken to state a value in a particular case"
        return ""


def _out_of_reach(doubts: list[Doubt], reading: Reading) -> str:
    found = next((doubt.reason for doubt in doubts if doubt.grade == Grade.OUT_OF_REACH), "")
    return found if rescues.has_variables(reading.claim) else ""
