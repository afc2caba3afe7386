"""One verdict for each step of a passage. A false step is refuted only if nothing could excuse it."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from time import perf_counter

from proofcheck import checker
from proofcheck.core.elaborate import elaborate
from proofcheck.core.statements import conclusion
from proofcheck.notation import to_text
from proofcheck.notation.tree import Claim, Number, Step
from proofcheck.notes import rescues
from proofcheck.notes.context.facts import Doubt, Grade, Role, is_constant
from proofcheck.notes.context.roles import spells_out
from proofcheck.notes.formulas.shapes import ZERO, call, calls, names, nodes
from proofcheck.notes.formulas.statements import Link
from proofcheck.notes.passage import Passage
from proofcheck.notes.readings.reading import Reading
from proofcheck.notes.trial import StepChecker, Trial
from proofcheck.options import Options
from proofcheck.results import ClaimResult, StepResult, Verdict
from proofcheck.source import InputError, LimitError

EFFORT = 0.25  # of the usual search: slips have small counterexamples, and a chapter has hundreds of steps

Mender = Callable[[Claim, ClaimResult, Options], ClaimResult]
_FLAGGED = (Verdict.REFUTED, Verdict.CONDITIONAL)


@dataclass
class _Outcome:
    result: StepResult
    claim: Claim | None = None
    is_special: bool = False  # false in general, but for a reason that the text may supply
    needs_repair: bool = False  # refuted only if a small edit shows it to be a slip


def _with_repairs(claim: Claim, result: ClaimResult, options: Options) -> ClaimResult:
    from proofcheck.teaching.repairs import with_repairs

    return with_repairs(claim, result, options)


def check_passage(
    passage: Passage,
    options: Options,
    check_step: StepChecker = checker.check_step,
    mend: Mender = _with_repairs,
) -> ClaimResult:
    """`mend` adds repairs to the result of a claim."""
    frugal = replace(options, effort=options.effort * EFFORT)

    def judged(link: Link) -> _Outcome:
        started = perf_counter()
        outcome = _outcome(Trial(passage, link, frugal, check_step))
        outcome.result = replace(outcome.result, span=link.span, seconds=perf_counter() - started)
        return outcome

    outcomes = [judged(link) for link in passage.links]
    for position, outcome in enumerate(outcomes):
        if outcome.needs_repair or (outcome.result.verdict in _FLAGGED and options.explain):
            outcome.result = _mended(outcomes, position, mend, options)
        if outcome.result.verdict == Verdict.REFUTED and (why := _hesitation(passage, outcome, outcomes)):
            outcome.result = replace(outcome.result, verdict=Verdict.CONDITIONAL, notes=(why,))
    steps = tuple(outcome.result for outcome in outcomes)
    whole = _conclusion(passage.links) if any(step.verdict == Verdict.REFUTED for step in steps) else None
    shown = min(outcomes, key=lambda each: (not each.claim, each.result.verdict not in _FLAGGED)).claim
    premises = tuple(map(to_text, elaborate(shown).premises)) if shown else ()
    ending = judged(whole).result if whole else None
    return ClaimResult(passage.name, steps, ending, passage.span, premises=premises, in_notes=True)


def _conclusion(links: Sequence[Link]) -> Link | None:
    formula = conclusion(
        [Step(call(link.relation.replace(":", ""), link.left, link.right)) for link in links]
    )
    return Link(formula.args[0], formula.operator, formula.args[1], span=links[-1].span) if formula else None


def _mended(outcomes: list[_Outcome], position: int, mend: Mender, options: Options) -> StepResult:
    """The result with its repairs, which are ranked by what they do to the steps on either side."""
    own = outcomes[position]
    if own.claim is None:
        return own.result
    claim, results, index = own.claim, [own.result], 0
    for other, before in zip(
        outcomes[max(position - 1, 0) : position + 2], (position > 0, False, False), strict=False
    ):
        if other is own or not other.claim or other.claim.over != claim.over:
            continue
        steps = other.claim.steps + claim.steps if before else claim.steps + other.claim.steps
        with suppress(InputError):
            if elaborate(replace(claim, steps=steps)).premises == elaborate(claim).premises:
                claim, index = replace(claim, steps=steps), index + before
                results.insert(0 if before else len(results), other.result)
    with suppress(LimitError):  # a step that is too large to mend still has its verdict
        return mend(claim, ClaimResult(claim.name, tuple(results), in_notes=True), options).steps[index]
    return own.result


def _hesitation(passage: Passage, outcome: _Outcome, chain: list[_Outcome]) -> str:
    """Why a step that nothing is known to rescue may yet be no slip."""
    if not passage.general and any(other.is_special for other in chain):
        return "another step of its chain holds only in a particular setting"
    is_equation = outcome.claim is not None and outcome.claim.steps[0].formula.operator == "="
    repairs = [repair for repair in outcome.result.repairs if not (is_equation and repair.kind == "relation")]
    if outcome.needs_repair and not repairs:
        return "no small edit mends it, so it may rest on something in the text that is not read"
    return ""


def _skipped(reason: str, reading: str = "") -> _Outcome:
    return _Outcome(StepResult(Verdict.SKIPPED, reason=reason, reading=reading), is_special=bool(reading))


def _outcome(trial: Trial) -> _Outcome:
    if reading := trial.accepted:
        result = trial.check(reading.claim, explain=True)
        if reading.partial and result.verdict == Verdict.PROVED:
            result = replace(trial.searched(reading.claim), verdict=Verdict.TESTED, proof=None)
        return _Outcome(_noted(result, reading.partial), reading.claim)
    return (
        _failure(trial, trial.failed) if trial.failed else _skipped(trial.obstacle or "it is not understood")
    )


def _noted(result: StepResult, *notes: str) -> StepResult:
    return replace(result, notes=(*filter(None, notes), *result.notes))


def _failure(trial: Trial, reading: Reading) -> _Outcome:
    """The verdict on a step that is false as it is most plainly read."""
    passage, claim = trial.passage, reading.claim
    doubts = [doubt for doubt in trial.doubts if not (passage.general and doubt.of_scene)]
    told = {*passage.introduced, *passage.help.declared, *rescues.constrained(claim)}
    untold = rescues.letters(claim) - told
    doubts += [Doubt(Grade.SERIOUS, why) for why in _misgivings(claim, set() if passage.general else untold)]
    grade = max((doubt.grade for doubt in doubts), default=None)
    reasons = list(dict.fromkeys(doubt.reason for doubt in doubts if doubt.grade == grade))[:2]
    is_told = not untold
    trusted = passage.general or (grade is None and (is_told or spells_out(trial.link)))
    if (
        excuse := reasons[0]
        if grade and grade >= Grade.QUIET
        else _excuse(trial, reading, trusted and grade != Grade.SERIOUS, grade == Grade.SERIOUS)
    ):
        return _skipped(excuse, to_text(claim.steps[0].formula))
    if rescues.is_large(claim) and (not trusted or grade == Grade.SERIOUS):
        return _skipped("it is false as read, but has too many variables to seek a missing hypothesis")
    result = trial.check(claim, explain=True)
    true_if = trial.true_if or rescues.ranges(claim, reading.unbounded, trial.holds, trusted)
    if not true_if and (not trusted or grade == Grade.SERIOUS):
        true_if = rescues.hypotheses(claim, trial.holds)
    if not true_if and grade != Grade.SERIOUS:
        return _Outcome(
            _noted(result, reading.partial), claim, needs_repair=passage.crowded and not (trusted or is_told)
        )
    if passage.role == Role.CITED:
        return _skipped("it is not true in general, and is taken as known", result.reading)
    result = replace(result, verdict=Verdict.CONDITIONAL, true_if=tuple(true_if) or result.true_if)
    return _Outcome(_noted(result, *reasons), claim, is_special=bool(true_if))


def _misgivings(claim: Claim, untold: set[str]) -> Iterator[str]:
    """Signs in a reading itself that a hypothesis was lost on the way."""
    # A primed variable is by custom a copy, which the text may have made in an earlier statement.
    for name in sorted(untold) if rescues.has_variables(claim) else ():
        if name.endswith("'") and name.rstrip("'") in rescues.letters(claim):
            yield f"the text nearby does not say how {name} is made"
    assumptions = elaborate(claim).context.assumptions
    if any(each.relation == "independent" and not each.lhs.random for each in assumptions):
        yield "it calls things independent that were not read as random variables"


def _excuse(trial: Trial, reading: Reading, trusted: bool, is_doubted: bool) -> str:
    """Why a false step is none of our business, if it is not."""
    link = trial.link
    if reading.unexplained:
        return f"the text does not say what {reading.unexplained[0]} is, in words that are read"
    if trial.passage.role == Role.GIVEN:
        return "it is not true in general, and is taken as a condition"
    constants = [side for side in (link.left, link.right) if is_constant(side)]
    if any("." in node.span.text and not names(node) for side in constants for node in nodes(side)):
        return "its numbers may be rounded"
    is_literal = any(
        isinstance(side, Number)
        for event in calls(call(",", link.left, link.right), "=")
        if event.args[0].span.text[:1].isupper()
        for side in event.args
    )
    if is_doubted and (is_literal or len(constants) == 2):
        return "it is taken to be about a particular case"
    vanishes = constants == [ZERO] and rescues.has_variables(reading.claim)
    is_value = len(constants) == 1 and not (vanishes and (link.relation != "=" or not trial.passage.crowded))
    return "it is taken to state a value in a particular case" if is_value and not trusted else ""
