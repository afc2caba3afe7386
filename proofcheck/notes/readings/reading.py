"""Builds the claim for one reading of some steps, from their shapes and the facts about them."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise

from proofcheck.core.inference import declared
from proofcheck.notation.tree import Assume, Base, Call, Claim, Expr, Generator, Name, Premise, Step
from proofcheck.notes.context.comments import Annotations
from proofcheck.notes.formulas.shapes import TWO, OpenList, Unreadable, call, is_call
from proofcheck.notes.formulas.statements import Link
from proofcheck.notes.passage import Passage
from proofcheck.notes.readings.conventions import degree, give_usual_ranges, mentioned, uses_base
from proofcheck.notes.readings.preparation import Prepared, not_read
from proofcheck.notes.readings.relevance import MAX_TIES
from proofcheck.notes.readings.unexplained import unexplained_letters
from proofcheck.notes.rewriting.choices import Choices
from proofcheck.notes.translation.annotated import Annotated
from proofcheck.notes.translation.binders import bind
from proofcheck.notes.translation.grammar import Grammar
from proofcheck.notes.translation.hypotheses import Hypotheses
from proofcheck.notes.translation.letters import Letters
from proofcheck.notes.translation.premises import Premises
from proofcheck.notes.translation.symbols import SymbolTable
from proofcheck.notes.translation.translator import Translator

# Ranges are read before laws, and laws before what may already follow from them.
_FACT_ORDER = ("maps", "in", "size", "~", "law of", "is", "copy of", "same law")


@dataclass(frozen=True)
class Reading:
    claim: Claim
    unread: tuple[str, ...]  # why facts were left out
    strained: tuple[str, ...]  # what a reader would not take for granted
    narrowed: bool  # whether it is a special case of the usual reading
    partial: str  # how the claim is less than what is written, so that a proof of it is only a test
    unexplained: tuple[str, ...]  # letters that stand for we know not what
    unbounded: tuple[str, ...]  # numbers of which the text gives no range


def read_links(passage: Passage, links: Sequence[Link], facts: Sequence[Expr], choices: Choices) -> Reading:
    """The links are those of one chain. Raises Unreadable."""
    annotated, sides = (
        Annotated(passage.annotations, passage.literal),
        [links[0].left, *(link.right for link in links)],
    )

    def read(unroll: bool) -> Reading:
        prepared, table = Prepared(sides, facts, annotated, choices, unroll), SymbolTable()
        reading = _reading(passage, links, prepared, annotated, choices, table)
        numbered = table.needs_numbering()
        return (
            _reading(passage, links, prepared, annotated, choices, SymbolTable(numbered))
            if numbered
            else reading
        )

    try:
        try:
            return read(unroll=False)
        except OpenList:
            return read(unroll=True)
    except RecursionError:
        raise Unreadable("it is nested too deeply") from None


def _reading(
    passage: Passage,
    links: Sequence[Link],
    prepared: Prepared,
    annotated: Annotated,
    choices: Choices,
    table: SymbolTable,
) -> Reading:
    letters = Letters(prepared.sides, prepared.facts, prepared.families, annotated, choices)
    t = Grammar(letters, annotated, choices, table)
    sides, over = _step(t, prepared)
    in_step = set(table.symbols)
    unread = (*prepared.unread, *_add_facts(t, prepared.facts))
    over = t.restricted(over)
    unbounded = () if passage.literal else give_usual_ranges(table, letters, prepared.sides)
    claim = _claim(passage, links, sides, over, t)
    in_group = letters.in_group and any(table.set(f"cal{name}").numeric for name in letters.random)
    return Reading(
        claim,
        unread,
        strained=tuple(choices.strained),
        narrowed=choices.narrowed,
        partial="it is checked only for variables with real values" if in_group else prepared.partial,
        unexplained=unexplained_letters(passage, prepared, t, claim, in_step),
        unbounded=unbounded,
    )


def _step(t: Grammar, prepared: Prepared) -> tuple[list[Expr], tuple[Generator, ...]]:
    """The sides as trees, and what they are "for all" of."""
    stated = [fact.args[0] for fact in prepared.facts if is_call(fact, "for all")]
    with t.binding({}):
        over = tuple(each for sub in stated for each in bind(t, "sum", sub, None, call(",", *prepared.sides)))
        sides = [t.side(side) for side in prepared.sides]
    return sides, t.quantified() + over


def _add_facts(t: Translator, facts: list[Expr]) -> list[str]:
    """Returns why some are left out."""
    hypotheses, unread = Hypotheses(t, facts), []
    for fact in sorted(facts, key=_urgency):
        try:
            hypotheses.add(fact)
        except Unreadable as error:
            unread.append(not_read(fact, error))
        t.bound, t.free = {}, {}
    return unread


def _claim(
    passage: Passage, links: Sequence[Link], sides: list[Expr], over: tuple[Generator, ...], t: Translator
) -> Claim:
    found, steps = Premises(t.table), []
    for link, pair in zip(links, pairwise(map(found.resolved, sides)), strict=True):
        formula = Call(link.relation.replace(":", ""), pair, span=link.span)
        steps.append(Step(formula, link.reason.strip("() ").removeprefix("by "), span=link.span))
    over = tuple(map(found.resolved, over))
    premises = _with_annotations(found.all(), mentioned(*steps, *over), passage.annotations)
    base = _base(passage, steps, premises, t.choices)
    return Claim("notes", (*base, *premises), tuple(steps), over, span=links[0].span)


def _urgency(fact: Expr) -> int:
    return next((k for k, operator in enumerate(_FACT_ORDER) if is_call(fact, operator)), len(_FACT_ORDER))


def _with_annotations(own: list[Premise], used: set[str], annotations: Annotations) -> list[Premise]:
    """The premises of comments that bear on a step go first, unless they use letters that we declare."""
    used = used | mentioned(*own)
    needed: set[Premise] = set()
    for _ in range(MAX_TIES):
        for premise in reversed(annotations.premises):
            if used & (mentioned(premise) if isinstance(premise, Assume) else set(declared([premise]))):
                needed.add(premise)
                used |= mentioned(premise)
    given = [premise for premise in annotations.premises if premise in needed]
    late = [p for p in given if isinstance(p, Assume) or not mentioned(p).isdisjoint(declared(own))]
    declarations = [premise for premise in own if not isinstance(premise, Assume)]
    setting = annotations.setting if not used.isdisjoint(declared(annotations.setting)) else ()
    return [*setting, *(p for p in given if p not in late), *declarations, *late, *own[len(declarations) :]]


def _base(
    passage: Passage, steps: Sequence[Step], premises: Sequence[Premise], choices: Choices
) -> list[Base]:
    if any(isinstance(premise, Base) for premise in premises) or not uses_base([*steps, *premises]):
        return []
    bases = (
        [passage.annotations.base] if passage.annotations.base else list(passage.bases) or [Name("e"), TWO]
    )
    matters = uses_base(premises) or any(degree(step.formula) is None for step in steps)
    base = choices.pick("the base of logarithms", bases) if matters else bases[0]
    return [] if base == Name("e") else [Base(base)]
