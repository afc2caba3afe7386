"""One way to read some steps: from their shapes and the facts about them to a claim."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise

from proofcheck.core.inference import declared
from proofcheck.notation.tree import Assume, Base, Call, Claim, Expr, Name, Premise, Step
from proofcheck.notes.context.comments import Help
from proofcheck.notes.formulas.shapes import TWO, OpenList, Unreadable, call, is_call, parts
from proofcheck.notes.formulas.statements import Link
from proofcheck.notes.passage import Passage
from proofcheck.notes.readings.conventions import degree, give_usual_ranges, mentioned, uses_base
from proofcheck.notes.readings.preparation import Prepared, not_read
from proofcheck.notes.readings.relevance import MAX_TIES
from proofcheck.notes.readings.unexplained import unexplained_letters
from proofcheck.notes.rewriting.choices import Choices
from proofcheck.notes.translation.binders import bind
from proofcheck.notes.translation.helped import Helped
from proofcheck.notes.translation.hypotheses import Hypotheses
from proofcheck.notes.translation.ledger import Ledger
from proofcheck.notes.translation.letters import Letters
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
    helped, sides = Helped(passage.help, passage.literal), [links[0].left, *(link.right for link in links)]

    def read(unroll: bool) -> Reading:
        prepared, ledger = Prepared(sides, facts, helped, choices, unroll), Ledger()
        reading = _reading(passage, links, prepared, helped, choices, ledger)
        numbered = ledger.needs_numbering()
        return _reading(passage, links, prepared, helped, choices, Ledger(numbered)) if numbered else reading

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
    helped: Helped,
    choices: Choices,
    ledger: Ledger,
) -> Reading:
    letters = Letters(prepared.sides, prepared.facts, prepared.families, helped, choices)
    t = Translator(letters, helped, choices, ledger)
    stated = [parts(fact, "for all")[0] for fact in prepared.facts if is_call(fact, "for all")]
    over = tuple(each for sub in stated for each in bind(t, "sum", sub, None, call(",", *prepared.sides)))
    sides = [t.side(side) for side in prepared.sides]
    over, in_step, t.bound = t.quantified() + over, set(ledger.symbols), {}
    hypotheses, unread = Hypotheses(t, prepared.facts), list(prepared.unread)
    for fact in sorted(prepared.facts, key=_urgency):
        try:
            hypotheses.add(fact)
        except Unreadable as error:
            unread.append(not_read(fact, error))
        t.bound, t.free = {}, {}
    over = t.restricted(over)
    unbounded = () if passage.literal else give_usual_ranges(ledger, letters, prepared.sides)
    steps = tuple(
        Step(
            Call(link.relation.replace(":", ""), pair, span=link.span),
            link.reason.strip("() ").removeprefix("by "),
            span=link.span,
        )
        for link, pair in zip(links, pairwise(map(ledger.resolved, sides)), strict=True)
    )
    over = tuple(map(ledger.resolved, over))
    premises = _with_help(ledger.premises(), mentioned(*steps, *over), passage.help)
    claim = Claim(
        "notes", (*_base(passage, steps, premises, choices), *premises), steps, over, span=links[0].span
    )
    in_group = letters.in_group and any(ledger.set(f"cal{name}").numeric for name in letters.random)
    partial = "it is checked only for variables with real values" if in_group else prepared.partial
    unexplained = unexplained_letters(passage, prepared, t, claim, in_step)
    return Reading(
        claim, tuple(unread), tuple(choices.strained), choices.narrowed, partial, unexplained, unbounded
    )


def _urgency(fact: Expr) -> int:
    return next((k for k, operator in enumerate(_FACT_ORDER) if is_call(fact, operator)), len(_FACT_ORDER))


def _with_help(own: list[Premise], used: set[str], help: Help) -> list[Premise]:
    """The premises of comments that bear on a step go first, unless they use letters that we declare."""
    used = used | mentioned(*own)
    needed: set[Premise] = set()
    for _ in range(MAX_TIES):
        for premise in reversed(help.premises):
            if used & (mentioned(premise) if isinstance(premise, Assume) else set(declared([premise]))):
                needed.add(premise)
                used |= mentioned(premise)
    given = [premise for premise in help.premises if premise in needed]
    late = [p for p in given if isinstance(p, Assume) or not mentioned(p).isdisjoint(declared(own))]
    declarations = [premise for premise in own if not isinstance(premise, Assume)]
    setting = help.setting if not used.isdisjoint(declared(help.setting)) else ()
    return [*setting, *(p for p in given if p not in late), *declarations, *late, *own[len(declarations) :]]


def _base(
    passage: Passage, steps: Sequence[Step], premises: Sequence[Premise], choices: Choices
) -> list[Base]:
    if any(isinstance(premise, Base) for premise in premises) or not uses_base([*steps, *premises]):
        return []
    bases = [passage.help.base] if passage.help.base else list(passage.bases) or [Name("e"), TWO]
    matters = uses_base(premises) or any(degree(step.formula) is None for step in steps)
    base = choices.pick("the base of logarithms", bases) if matters else bases[0]
    return [] if base == Name("e") else [Base(base)]
