"""Makes the reported result of a step that holds or is skipped. `failures` does so for the others."""

from dataclasses import dataclass, replace

from proofcheck.notation import walk
from proofcheck.notation.tree import Claim, Comprehension
from proofcheck.notes import hypotheses
from proofcheck.notes.formulas.shapes import INFINITY, is_interval, is_macro
from proofcheck.notes.sampling.attempts import sources
from proofcheck.notes.sampling.comparison import NumericReading, Relation
from proofcheck.notes.sampling.orders import has_order
from proofcheck.notes.sampling.printing import text
from proofcheck.notes.slips.forms import fault
from proofcheck.notes.steps import Step
from proofcheck.notes.trial import Tier
from proofcheck.results import StepResult, Verdict

ON_NUMBERS = "it was tried on numbers: what the text leaves open was arbitrary, and mostly positive"
AT_A_LIMIT = "its remainder was followed on numbers, towards 0 or infinity"


@dataclass
class Outcome:
    result: StepResult
    claim: Claim | None = None


def noted(result: StepResult, *notes: str) -> StepResult:
    return replace(result, notes=(*filter(None, notes), *result.notes))


def printed(relation: Relation) -> str:
    sign = "∝" if relation.left.op == "scaled" else relation.sign
    return f"{text(relation.left)} {sign} {text(relation.right)}"


def premises(reading: NumericReading) -> tuple[str, ...]:
    """The lines and definitions that a reading on numbers rests on, and the habits."""
    rules = sorted(f"{text(rule.pattern)} {rule.sign} {text(rule.body)}" for rule in reading.used)
    given = map(printed, reading.given)
    return (*rules, *given, *reading.signature.habits)


def skipped(step: Step, reason: str, *, is_false: bool = False) -> Outcome:
    macros = tuple(sorted(filter(is_macro, step.names)))
    reading = printed(step.attempts.step) if step.attempts else ""
    reason = f"{macros[0]} is not defined" if macros else reason
    result = StepResult(Verdict.SKIPPED, reason=reason, reading=reading, macros=macros)
    return Outcome(replace(result, false_as_read=is_false and not macros))


def passed(step: Step) -> Outcome | None:
    trial, attempts = step.trial, step.attempts
    if attempts and attempts.failed and not attempts.held and fault(*attempts.step[:3:2]):
        return None  # it holds only by an accident of how it was put to the checker
    if reading := trial.accepted:
        result, limit = trial.check(reading.claim, explain=True), reading.partial or _limit(step)
        if result.verdict == Verdict.TESTED and _has_extremum_over_reals(reading.claim):
            return _on_numbers(step) or skipped(
                step, "an extremum over all reals can be bounded, but not found"
            )
        if step.passage.general and step.types.bears_on(step.names, "real") and trial.has_gaps(reading.claim):
            return skipped(step, "it is said of all reals, but for some of them a side is undefined")
        if limit and result.verdict == Verdict.PROVED:
            result = replace(trial.searched(reading.claim), verdict=Verdict.TESTED, proof=None)
        return Outcome(noted(result, limit), reading.claim)
    return _on_numbers(step)


def _on_numbers(step: Step) -> Outcome | None:
    if step.attempts and not step.attempts.held and has_order(step.attempts.step, step.types):
        return Outcome(StepResult(Verdict.TESTED, reading=printed(step.attempts.step), notes=(AT_A_LIMIT,)))
    if (held := step.attempts and step.attempts.held) and not _is_overruled(step, held):
        result = StepResult(Verdict.TESTED, reading=printed(held.step), premises=premises(held))
        return Outcome(replace(result, models=held.models, notes=(ON_NUMBERS,)))
    return None


def _has_extremum_over_reals(claim: Claim) -> bool:
    formula = claim.steps[0].formula
    ranges = (each.domain for node in walk(formula) if isinstance(node, Comprehension) for each in node.over)
    return formula.operator == "=" and any(is_interval(each) and INFINITY in each.args for each in ranges)


def _limit(step: Step) -> str:
    """Why a proof of what the checker was given is no proof of what is written."""
    if step.is_continuous:
        return "it is checked only for variables with finitely many values"
    return "it rests on what was said before it" if step.trial.tier != Tier.IN_FORCE else ""


def _is_overruled(step: Step, held: NumericReading) -> bool:
    """The checker searches harder, and among negative values too."""
    if not (failed := step.trial.failed) or sources(held):
        return False
    if step.passage.general or step.types.bears_on(step.names, "real"):
        return True
    return held.step.sign != "=" and not hypotheses.ranges(
        failed.claim, failed.unbounded, step.trial.holds, False
    )
