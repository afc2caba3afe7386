"""The hints that bear on a passage, and those that a verdict rests on."""

import re
from collections.abc import Callable
from dataclasses import replace

from proofcheck.notation.tree import Expr
from proofcheck.notes.context.comments import Hint
from proofcheck.notes.context.facts import symbols
from proofcheck.notes.formulas.operators import COUNTERS
from proofcheck.notes.formulas.shapes import ORDERS, bare, call, is_call, names, parts
from proofcheck.notes.outcomes import Outcome, skipped
from proofcheck.notes.passage import Passage
from proofcheck.notes.readings.relevance import relevant
from proofcheck.notes.steps import Step
from proofcheck.results import Verdict


def hinted(passage: Passage) -> Passage:
    """With the facts of its hints in force. Only a hint for this very formula overrules the text."""
    if not any(hint.facts for hint in passage.annotations.hints):
        return passage
    facts = list(passage.facts)
    sides = call(",", *(side for link in passage.links for side in (link.left, link.right)))
    definitions = [
        each for hint in passage.annotations.hints for each in hint.facts if is_call(each, "defines")
    ]
    letters = symbols(call(",", sides, *relevant([*facts, *definitions], sides)))
    for hint in passage.annotations.hints:
        is_placed = hint.reach == "formula"
        for fact in hint.facts:
            rivals = [each for each in facts if each == fact or _define_the_same(each, fact)]
            if is_placed or (not rivals and _applies(fact, passage, letters)):
                facts = [*(each for each in facts if each not in rivals), fact]
    unused = set(facts).difference(passage.facts, relevant(facts, sides))
    return replace(passage, facts=tuple(fact for fact in facts if fact not in unused))


def _applies(fact: Expr, passage: Passage, letters: frozenset[str]) -> bool:
    """A relation on letters that the passage lacks is of another setting, and would only cloud this one."""
    if is_call(fact, "defines"):
        return True
    sides = [own for side in parts(fact, *ORDERS)[:2] if (own := symbols(side) - COUNTERS)]
    return not passage.general and (not is_call(fact, *ORDERS) or letters.issuperset(next(iter(sides), ())))


def _define_the_same(one: Expr, other: Expr) -> bool:
    return is_call(one, "defines") and is_call(other, "defines") and one.args[0] == other.args[0]


def repeats(fact: Expr, step: Step) -> bool:
    """Whether a fact compares the very sides of a step."""
    sides = {bare(step.link.left), bare(step.link.right)}
    return is_call(fact, "defines", *ORDERS) and set(map(bare, fact.args[:2])) == sides


def with_hints(step: Step, outcome: Outcome, verdict_in: Callable[[Passage], Verdict]) -> Outcome:
    """`verdict_in` judges the step in another passage. A hint without which that is the same was not used."""
    result, passage = outcome.result, step.passage
    if not passage.annotations.hints or result.verdict == Verdict.SKIPPED:
        return outcome
    bearing = set(relevant(passage.facts, step.shape))
    used = [hint for hint in passage.annotations.hints if _bears(hint, step, outcome, bearing)]
    if result.verdict in (Verdict.PROVED, Verdict.TESTED):
        for hint in [each for each in used if each.facts]:
            if verdict_in(without := _without(passage, hint)) == result.verdict:
                passage = without
                used.remove(hint)
        if any(repeats(fact, step) for hint in used if hint.reach != "comment" for fact in hint.facts):
            return skipped(step, "a hint only repeats it")
    return replace(outcome, result=replace(result, hints=tuple(dict.fromkeys(hint.text for hint in used))))


def _bears(hint: Hint, step: Step, outcome: Outcome, facts: set[Expr]) -> bool:
    if hint.macro:
        spans = (step.link.left.span, step.link.span)
        return any(re.search(rf"{re.escape(hint.macro)}(?![A-Za-z])", span.text) for span in spans)
    if hint.facts:
        return not facts.isdisjoint(hint.facts)
    if outcome.claim and hint.pattern:
        return step.names.issuperset(names(hint.pattern)[:1])
    return bool(outcome.claim and any(premise in outcome.claim.premises for premise in hint.premises))


def _without(passage: Passage, hint: Hint) -> Passage:
    facts, nearby, earlier = (
        tuple(fact for fact in tier if fact not in hint.facts)
        for tier in (passage.facts, passage.nearby, passage.earlier)
    )
    return replace(passage, facts=facts, nearby=nearby, earlier=earlier)
