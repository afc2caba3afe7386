"""What to call a step that is false as it is read. It is refuted only if nothing could excuse it."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from enum import IntEnum

from proofcheck.core.elaborate import elaborate
from proofcheck.notation import to_text, walk
from proofcheck.notation.tree import Call, Claim, Number
from proofcheck.notes import rescues
from proofcheck.notes.context.facts import Doubt, Grade, Role, is_constant
from proofcheck.notes.context.roles import spells_out
from proofcheck.notes.formulas.shapes import ZERO, call, calls, names, nodes
from proofcheck.notes.readings.reading import Reading
from proofcheck.notes.trial import Trial
from proofcheck.results import StepResult, Verdict

LONG = 12  # nodes in a step, as in H(X,Y|Z) = H(X|Z) + H(Y|X)
LONG_EQUATION = 10  # as in H(X,Y) = H(X) + H(X|Y): an edit seldom makes an identity by chance
MAX_REASONS = 2  # given for one verdict


class Evidence(IntEnum):
    """What a false step needs, to be taken for a slip."""

    NONE = 0
    REPAIR = 1  # a small edit that mends it
    TELLING_REPAIR = 2  # one that is not there by chance


@dataclass
class Outcome:
    result: StepResult
    claim: Claim | None = None
    is_special: bool = False  # false in general, but for a reason that the text may supply
    needs: Evidence = Evidence.NONE
    doubts: tuple[str, ...] = ()  # why it needs that
    is_guessed: bool = False  # conditional only because some usual hypothesis would make it true


def is_short(claim: Claim) -> bool:
    """Such a relation is often a case or a condition, and one edit from some truth by chance."""
    formula = claim.steps[0].formula
    return len(list(walk(formula))) < (LONG_EQUATION if formula.operator == "=" else LONG)


def skipped(reason: str, reading: str = "") -> Outcome:
    return Outcome(StepResult(Verdict.SKIPPED, reason=reason, reading=reading), is_special=bool(reading))


def noted(result: StepResult, *notes: str) -> StepResult:
    return replace(result, notes=(*filter(None, notes), *result.notes))


class Failure:
    def __init__(self, trial: Trial, reading: Reading) -> None:
        self._trial, self._reading = trial, reading
        self._passage, self._claim = passage, claim = trial.passage, reading.claim
        told = {*passage.introduced, *passage.help.declared, *rescues.constrained(claim)}
        self._untold = rescues.letters(claim) - told
        doubts = [doubt for doubt in trial.doubts if not (passage.general and doubt.of_scene)]
        doubts += [Doubt(Grade.SERIOUS, why) for why in self._misgivings()]
        self._grade = max((doubt.grade for doubt in doubts), default=Grade.NONE)
        weightiest = dict.fromkeys(doubt.reason for doubt in doubts if doubt.grade == self._grade)
        self._reasons = tuple(weightiest)[:MAX_REASONS]
        self._is_doubted = self._grade == Grade.SERIOUS
        # Whether the text has said all that it assumes of the step's letters.
        is_plain = self._grade <= Grade.DISTANT and (not self._untold or spells_out(trial.link))
        self._is_complete = passage.general or is_plain
        self._is_trusted = self._is_complete and not self._is_doubted

    def outcome(self) -> Outcome:
        trial, claim, reading = self._trial, self._claim, self._reading
        if excuse := self._excuse():
            return skipped(excuse, to_text(claim.steps[0].formula))
        if rescues.is_large(claim) and not self._is_trusted:
            return skipped("it is false as read, but has too many variables to seek a missing hypothesis")
        result = trial.check(claim, explain=True)
        true_if = trial.true_if or rescues.ranges(claim, reading.unbounded, trial.holds, self._is_complete)
        guesses = [] if true_if or self._is_trusted else rescues.hypotheses(claim, trial.holds)
        true_if = true_if or guesses
        if not true_if and not self._is_doubted:
            return Outcome(noted(result, reading.partial), claim, needs=self._needs(), doubts=self._reasons)
        if self._passage.role == Role.CITED:
            return skipped("it is not true in general, and the text only cites it", result.reading)
        result = replace(result, verdict=Verdict.CONDITIONAL, true_if=tuple(true_if) or result.true_if)
        is_guessed = bool(guesses) and not self._is_doubted
        return Outcome(noted(result, *self._reasons), claim, is_special=bool(true_if), is_guessed=is_guessed)

    def _needs(self) -> Evidence:
        passage = self._passage
        is_remark = len(passage.links) == 1 and is_short(self._claim) and not passage.general
        if self._grade == Grade.CLOSE or (is_remark and self._only_compares()):
            return Evidence.TELLING_REPAIR
        is_vague = passage.crowded and not self._is_complete
        return Evidence.REPAIR if is_vague or is_remark or self._grade == Grade.DISTANT else Evidence.NONE

    def _only_compares(self) -> bool:
        """Whether it is like `H(X) <= H(Y)`: one quantity of two things, which nothing ties together."""
        left, right = (
            [node.operator if isinstance(node, Call) else "" for node in walk(side)]
            for side in self._claim.steps[0].formula.args
        )
        return left == right and not rescues.constrained(self._claim)

    def _misgivings(self) -> Iterator[str]:
        """Signs in a reading itself that a hypothesis was lost on the way."""
        claim = self._claim
        if rescues.has_variables(claim) and not self._passage.general:
            # A primed variable is by custom a copy, which the text may have made in an earlier statement.
            for name in sorted(self._untold):
                if name.endswith("'") and name.rstrip("'") in rescues.letters(claim):
                    yield f"the text nearby does not say how {name} is made"
        assumptions = elaborate(claim).context.assumptions
        if any(each.relation == "independent" and not each.lhs.random for each in assumptions):
            yield "it calls things independent that were not read as random variables"

    def _excuse(self) -> str:
        """Why the step is none of our business, if it is not."""
        link = self._trial.link
        constants = [side for side in (link.left, link.right) if is_constant(side)]
        if self._grade >= Grade.QUIET:
            return self._reasons[0]
        if self._reading.unexplained:
            return f"the text does not say what {self._reading.unexplained[0]} is, in words that are read"
        if self._passage.role == Role.GIVEN:
            return "it is not true in general, and is taken as a condition"
        if any("." in node.span.text and not names(node) for side in constants for node in nodes(side)):
            return "its numbers may be rounded"
        if self._is_doubted and (len(constants) == 2 or self._names_an_outcome()):
            return "it is taken to be about a particular case"
        if (
            len(constants) == 1
            and not self._is_trusted
            and not (constants == [ZERO] and self._may_be_a_law())
        ):
            return "it is taken to state a value in a particular case"
        return ""

    def _names_an_outcome(self) -> bool:
        """Whether it has an event such as `X = 3`."""
        events = calls(call(",", self._trial.link.left, self._trial.link.right), "=")
        of_variables = [event for event in events if event.args[0].span.text[:1].isupper()]
        return any(isinstance(side, Number) for event in of_variables for side in event.args)

    def _may_be_a_law(self) -> bool:
        """Whether a comparison with 0 may be meant of all variables, as in `I(X;Y) >= 0`."""
        is_value = self._trial.link.relation == "=" and self._passage.crowded
        return rescues.has_variables(self._claim) and not is_value
