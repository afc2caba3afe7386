"""One verdict for each step of a passage.

proved, tested  it holds under what the text says; only tested, if it needs an earlier line or a guess
conditional     it is false as read, and there is evidence of a slip
refuted         the same, with an exact counterexample, where it is asserted and nothing unread bears on it
skipped         anything else
"""

from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import partial
from time import perf_counter

from proofcheck import checker
from proofcheck.core.elaborate import elaborate
from proofcheck.core.statements import conclusion
from proofcheck.notation.tree import Claim
from proofcheck.notation.tree import Step as ClaimStep
from proofcheck.notes.context.facts import is_constant
from proofcheck.notes.failures import Failure
from proofcheck.notes.formulas.shapes import ORDERS, call
from proofcheck.notes.formulas.statements import Link
from proofcheck.notes.hints.lacks import lacks
from proofcheck.notes.hints.use import hinted, with_hints
from proofcheck.notes.outcomes import Outcome, passed, skipped
from proofcheck.notes.passage import Passage
from proofcheck.notes.sampling.attempts import Attempts, Facts, sources
from proofcheck.notes.sampling.comparison import NumericReading
from proofcheck.notes.slips.evidence import Neighbours
from proofcheck.notes.steps import Step, facts_of, without_own_definition
from proofcheck.notes.trial import StepChecker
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
    passage = hinted(passage)
    outcomes = outcomes_of(passage, options, check_step, mend)
    results, ending = tuple(outcome.result for outcome in outcomes), None
    if any(each.verdict == Verdict.REFUTED for each in results) and (
        whole := _conclusion(passage.links[-len(results) :])
    ):
        [last] = _outcomes([step_of(passage, whole, options, check_step)])
        ending = replace(last.result, span=whole.span)
    shown = min(outcomes, key=lambda each: (not each.claim, each.result.verdict not in _FLAGGED)).result
    return ClaimResult(passage.name, results, ending, passage.span, premises=shown.premises, in_notes=True)


def step_of(
    passage: Passage, link: Link, options: Options, check_step: StepChecker, facts: Facts | None = None
) -> Step:
    """`facts` are the passage's, which its steps can share."""
    if passage.unclaimed and link is passage.links[0]:
        passage, facts = without_own_definition(passage), None
    frugal = replace(options, effort=options.effort * EFFORT)
    return Step(passage, link, facts or facts_of(passage), frugal, check_step)


def _verdict_alone(passage: Passage, link: Link, options: Options, check_step: StepChecker) -> Verdict:
    return _outcomes([step_of(passage, link, replace(options, explain=False), check_step)])[0].result.verdict


def outcomes_of(
    passage: Passage, options: Options, check_step: StepChecker, mend: Mender = _with_repairs
) -> list[Outcome]:
    """Of a passage that has been `hinted`."""
    facts, steps, seconds = facts_of(passage), list[Step](), []
    for link in passage.links:
        started = perf_counter()
        steps.append(step_of(passage, link, options, check_step, facts))
        seconds.append(perf_counter() - started)
    outcomes = [
        with_hints(
            step, outcome, partial(_verdict_alone, link=step.link, options=options, check_step=check_step)
        )
        for step, outcome in zip(steps, _outcomes(steps), strict=True)
    ]
    for position, (step, outcome) in enumerate(zip(steps, outcomes, strict=True)):
        if outcome.result.counterexample and options.explain:
            outcome.result = _mended(outcomes, position, mend, options)
        lacking = lacks(step, outcome.result) if position or not passage.unclaimed else ()
        outcome.result = replace(
            outcome.result, span=step.link.span, seconds=seconds[position], suggestions=lacking
        )
    if passage.unclaimed and outcomes[1:] and outcomes[0].result.verdict == Verdict.SKIPPED:
        del outcomes[0]
    return outcomes


def _outcomes(steps: Sequence[Step]) -> list[Outcome]:
    held = [passed(step) for step in steps]
    open_pairs = (k for k in range(len(steps) - 1) if not (held[k] or held[k + 1]))
    firsts = {k: bridge for k in open_pairs if (bridge := _bridge(*steps[k : k + 2]))}
    outcomes, is_corroborated = [], any(each and each.result.verdict != Verdict.SKIPPED for each in held)
    opposed = _opposed([step.link for step in steps], [bool(each) for each in held])
    for position, (step, outcome) in enumerate(zip(steps, held, strict=True)):
        after = [each.attempts.step.right for each in steps[position + 1 :][:1] if each.attempts]
        neighbours = Neighbours(
            is_chain=len(steps) > 1,
            is_corroborated=is_corroborated,
            is_bridged=position in firsts or position - 1 in firsts,
            is_first=position in firsts and not sources(firsts[position]),
            following=next(iter(after), None),
            is_opposed=position == opposed,
        )
        is_claimed = position > 0 or not step.passage.unclaimed
        outcomes.append(
            outcome
            or (
                skipped(step, step.obstacle)
                if step.obstacle
                else Failure(step, neighbours, is_claimed).outcome()
            )
        )
    for k in firsts:  # one slip is one flag
        if outcomes[k].result.verdict in _FLAGGED and outcomes[k + 1].result.verdict == Verdict.CONDITIONAL:
            outcomes[k + 1] = skipped(
                steps[k + 1], "it holds once the step before it is mended", is_false=True
            )
    return outcomes


def _opposed(links: Sequence[Link], held: Sequence[bool]) -> int | None:
    """The inequality that stands alone against the others. Words may cut a chain, and `>= 0` ends one."""
    ways = {
        k: link.relation[0]
        for k, link in enumerate(links)
        if link.relation[0] in "<>" and not (link.reason or any(map(is_constant, (link.left, link.right))))
    }
    alone = [k for k, way in ways.items() if [*ways.values()].count(way) == 1 and not held[k]]
    return alone[-1] if alone and len({*ways.values()}) == 2 else None


def _bridge(first: Step, second: Step) -> NumericReading | None:
    """The reading in which the sides around the one that two false steps share are equal."""
    if not (first.attempts and second.attempts) or "=" not in (first.link.relation, second.link.relation):
        return None
    if first.link.right != second.link.left or first.link.left == second.link.right:
        return None
    held = Attempts(Link(first.link.left, "=", second.link.right), second.facts).held
    # A line that only says the same as the two steps may be of another case.
    is_said = held and (held.given or any(rule.pattern in held.step[:3:2] for rule in held.used))
    return None if is_said else held


def _conclusion(links: Sequence[Link]) -> Link | None:
    signs = [link.relation.replace(":", "") for link in links]
    steps = [ClaimStep(call(sign, link.left, link.right)) for sign, link in zip(signs, links, strict=True)]
    formula = conclusion(steps) if ORDERS.issuperset(signs) else None
    return Link(formula.args[0], formula.operator, formula.args[1], span=links[-1].span) if formula else None


def _mended(outcomes: list[Outcome], position: int, mend: Mender, options: Options) -> StepResult:
    """The result with the checker's repairs, which are ranked by what they do to the steps on either side."""
    own = outcomes[position]
    if (claim := own.claim) is None:
        return own.result
    before = [each for each in outcomes[:position][-1:] if _fit_together(claim, each.claim)]
    after = [each for each in outcomes[position + 1 :][:1] if _fit_together(claim, each.claim)]
    run = [*before, own, *after]
    claim = replace(claim, steps=tuple(each.claim.steps[0] for each in run if each.claim))
    result = ClaimResult(claim.name, tuple(replace(each.result, repairs=()) for each in run), in_notes=True)
    with suppress(LimitError):  # a step that is too large to mend still has its verdict
        repairs = mend(claim, result, options).steps[len(before)].repairs
        # The checker's repair spells a whole term anew, where a near miss changes only the author's sign.
        placed = {each.reading: each for each in own.result.repairs if each.span.end}
        repairs = tuple(
            replace(placed[each.reading], kind=each.kind, verdict=each.verdict)
            if each.reading in placed
            else each
            for each in repairs
        )
        return replace(own.result, repairs=repairs or own.result.repairs)
    return own.result


def _fit_together(claim: Claim, other: Claim | None) -> bool:
    """Whether the other's step makes sense under the first's premises."""
    if other is None or other.over != claim.over:
        return False
    with suppress(InputError):
        both = replace(claim, steps=claim.steps + other.steps)
        return elaborate(both).premises == elaborate(claim).premises
    return False
