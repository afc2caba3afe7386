"""One verdict for each step of a passage, in the light of its repairs and of the other steps."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import replace
from time import perf_counter

from proofcheck import checker
from proofcheck.core.elaborate import elaborate
from proofcheck.core.statements import conclusion
from proofcheck.notation import to_text
from proofcheck.notation.tree import Claim, Step
from proofcheck.notes.excuses import Evidence, Failure, Outcome, is_short, noted, skipped
from proofcheck.notes.formulas.shapes import call
from proofcheck.notes.formulas.statements import Link
from proofcheck.notes.passage import Passage
from proofcheck.notes.trial import StepChecker, Trial
from proofcheck.options import Options
from proofcheck.results import ClaimResult, StepResult, Verdict
from proofcheck.source import InputError, LimitError

EFFORT = 0.25  # of the usual search: slips have small counterexamples, and a chapter has hundreds of steps

Mender = Callable[[Claim, ClaimResult, Options], ClaimResult]
_FLAGGED = (Verdict.REFUTED, Verdict.CONDITIONAL)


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

    def judged(link: Link) -> Outcome:
        started = perf_counter()
        outcome = _outcome(Trial(passage, link, frugal, check_step))
        outcome.result = replace(outcome.result, span=link.span, seconds=perf_counter() - started)
        return outcome

    outcomes = [judged(link) for link in passage.links]
    for position, outcome in enumerate(outcomes):
        if outcome.needs or outcome.is_guessed or (outcome.result.verdict in _FLAGGED and options.explain):
            outcome.result = _mended(outcomes, position, mend, options)
        if outcome.is_guessed and _has_wrong_coefficient(outcome):
            outcome.result = replace(outcome.result, verdict=Verdict.REFUTED, true_if=(), notes=())
            outcome.is_special = False
    for outcome in outcomes:
        if outcome.result.verdict == Verdict.REFUTED and (why := _hesitation(passage, outcome, outcomes)):
            outcome.result = replace(outcome.result, verdict=Verdict.CONDITIONAL, notes=why)
    steps = tuple(outcome.result for outcome in outcomes)
    whole = _conclusion(passage.links) if any(step.verdict == Verdict.REFUTED for step in steps) else None
    shown = min(outcomes, key=lambda each: (not each.claim, each.result.verdict not in _FLAGGED)).result
    ending = judged(whole).result if whole else None
    return ClaimResult(passage.name, steps, ending, passage.span, premises=shown.premises, in_notes=True)


def _outcome(trial: Trial) -> Outcome:
    if reading := trial.accepted:
        result = trial.check(reading.claim, explain=True)
        if reading.partial and result.verdict == Verdict.PROVED:
            result = replace(trial.searched(reading.claim), verdict=Verdict.TESTED, proof=None)
        return Outcome(noted(result, reading.partial), reading.claim)
    if trial.failed:
        return Failure(trial, trial.failed).outcome()
    return skipped(trial.obstacle or "it is not understood")


def _conclusion(links: Sequence[Link]) -> Link | None:
    formula = conclusion(
        [Step(call(link.relation.replace(":", ""), link.left, link.right)) for link in links]
    )
    return Link(formula.args[0], formula.operator, formula.args[1], span=links[-1].span) if formula else None


def _mended(outcomes: list[Outcome], position: int, mend: Mender, options: Options) -> StepResult:
    """The result with its repairs, which are ranked by what they do to the steps on either side."""
    own = outcomes[position]
    if (claim := own.claim) is None:
        return own.result
    before = [each for each in outcomes[:position][-1:] if _fit_together(claim, each.claim)]
    after = [each for each in outcomes[position + 1 :][:1] if _fit_together(claim, each.claim)]
    run = [*before, own, *after]
    claim = replace(claim, steps=tuple(each.claim.steps[0] for each in run if each.claim))
    result = ClaimResult(claim.name, tuple(each.result for each in run), in_notes=True)
    with suppress(LimitError):  # a step that is too large to mend still has its verdict
        return mend(claim, result, options).steps[len(before)]
    return own.result


def _fit_together(claim: Claim, other: Claim | None) -> bool:
    """Whether the other's step makes sense under the first's premises."""
    if other is None or other.over != claim.over:
        return False
    with suppress(InputError):
        both = replace(claim, steps=claim.steps + other.steps)
        return elaborate(both).premises == elaborate(claim).premises
    return False


def _has_wrong_coefficient(outcome: Outcome) -> bool:
    """Then a hypothesis helps only by making the term 0, and its author would have left the term out."""
    is_equation = outcome.claim is not None and outcome.claim.steps[0].formula.operator == "="
    return is_equation and any(repair.kind in ("sign", "constant") for repair in outcome.result.repairs)


def _hesitation(passage: Passage, outcome: Outcome, chain: list[Outcome]) -> tuple[str, ...]:
    """Why a step that nothing is known to rescue may yet be no slip."""
    if not passage.general and any(other.is_special for other in chain):
        return ("another step of its chain holds only in a particular setting",)
    if outcome.needs > _evidence(outcome):
        return outcome.doubts or ("it does not look like a slip, so it may rest on words that are not read",)
    return ()


def _evidence(outcome: Outcome) -> Evidence:
    if outcome.claim is None:
        return Evidence.NONE
    formula, repairs = outcome.claim.steps[0].formula, outcome.result.repairs
    sides = [to_text(side) for side in formula.args]
    turned = [each for each in repairs if each.kind == "relation" and all(s in each.reading for s in sides)]
    if turned and formula.operator != "=":  # an equation of a special case is often an inequality in general
        return Evidence.TELLING_REPAIR
    if len(turned) == len(repairs):
        return Evidence.NONE
    return Evidence.REPAIR if is_short(outcome.claim) else Evidence.TELLING_REPAIR
