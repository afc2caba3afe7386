"""What each symbol of a step was taken for, and where the text or a hint says so."""

from collections.abc import Iterator, Sequence
from math import inf
from typing import NamedTuple

from proofcheck.core.inference import declared
from proofcheck.notation import to_text
from proofcheck.notation.tree import Call, Claim, Expr, Name
from proofcheck.notes.context.comments import Annotations, Comments
from proofcheck.notes.context.facts import symbols
from proofcheck.notes.context.ignoring import Ignored
from proofcheck.notes.context.memory import defined_name
from proofcheck.notes.context.sentences import Part
from proofcheck.notes.context.survey import Survey
from proofcheck.notes.context.types import COLUMN, MATRIX
from proofcheck.notes.documents.macros import Expander
from proofcheck.notes.documents.pieces import Formula, Heading
from proofcheck.notes.formulas.shapes import ORDERS, is_call, is_macro, nodes
from proofcheck.notes.hints import quotes
from proofcheck.notes.passage import Passage
from proofcheck.notes.sampling.comparison import NumericReading
from proofcheck.notes.steps import Step
from proofcheck.source import Span

MAX_PARTS = 400  # before a formula that are read again for the places of their facts: a few pages
AFTERWORDS = 20  # parts after it, for a "where ..." that follows
TELLING = 8  # characters, with which a formula's text is enough to find it by
MAX_SOURCES = 3  # shown for one symbol, the latest last

_WORDS = {
    "is": "{} ({})",
    "defines": "{} = {}",
    "law of": "{} is the law of {}",
    "function of": "{} is a function of {}",
    "copy of": "{} is a copy of {}",
    "size": "{} has {} values",
    "maps": "{}: {} -> {}",
}


class Symbol(NamedTuple):
    name: str
    meaning: str
    sources: list[str]


def symbols_of(step: Step, claim: Claim | None, parts: Sequence[Part]) -> list[Symbol]:
    """`claim` is what the checker was given, if the verdict is the checker's."""
    attempts, places = step.attempts, _places(parts, step.link.span)
    reading = attempts and (attempts.held or next(iter(attempts.failed), None))
    if claim:
        meanings = {name: to_text(each) for each in claim.premises for name in declared([each])}
    elif reading:
        meanings = {name: _on_numbers(name, reading) for name in sorted(reading.signature.free)}
    else:
        meanings = dict.fromkeys(sorted(symbols(step.shape) & step.names), "it was given no value")
    defined = sorted(step.names & step.types.defined - meanings.keys() - step.quantities)
    meanings |= dict.fromkeys(defined if claim or reading else (), "what its definition says")
    found = []
    for name, meaning in meanings.items():
        sources = list(dict.fromkeys(_sources(name.partition("_")[0], step, places)))[-MAX_SOURCES:]
        if is_macro(name):
            found.append(Symbol(name, "a macro that is not defined", []))
        elif name[0].isalpha():
            found.append(Symbol(name, meaning, sources or ["its use here, and habit"]))
    return found


def _on_numbers(name: str, reading: NumericReading) -> str:
    signature = reading.signature
    terms = [node for side in reading.sides for node in side.nodes()]
    ranks = {rank for symbol, rank in signature.ranks.items() if symbol[0] == name}
    chance = (node for each in terms if each.op in ("H", "I", "mass") for node in each.all("letter"))
    is_family = any(each.op == "letter" and each.name == name and each.args for each in terms)
    if (name in signature.sizes or name in signature.indices) and not is_family:
        return "a whole number" if name in signature.sizes else "an index"
    if any(each.name == name for each in signature.sets):
        return "some finite set"
    if name in signature.random or (name[0].isupper() and any(each.name == name for each in chance)):
        return "a random variable"
    if any(each.op == "call" and each.args[0].name == name for each in terms):
        return "an arbitrary function"
    if MATRIX in ranks:
        return "a symmetric matrix" if name in signature.symmetric else "a square matrix"
    if COLUMN in ranks:
        return "a vector"
    low, high = signature.bounds(name, is_signed=True, is_function=False)
    extent = "" if (low, high) == (-inf, inf) else f" in ({low:g}, {high:g})"
    return ("a family of numbers" if is_family else "a number") + extent


def _sources(name: str, step: Step, places: dict[Expr, Span]) -> Iterator[str]:
    passage = step.passage
    hinted = {fact: hint.text for hint in passage.annotations.hints for fact in hint.facts}
    reading = step.attempts and step.attempts.held
    used = [step.facts.facts[rule.source] for rule in reading.used if rule.source >= 0] if reading else []
    for fact in (*passage.nearby, *passage.facts, *used):
        if name == defined_name(fact) if is_call(fact, "defines") else name in symbols(fact):
            place = places.get(fact) or _found(fact, step.link.span)
            yield f"the hint `{hinted[fact]}`" if fact in hinted else f"{_line(place, step)}: {_said(fact)}"
    for hint in passage.annotations.hints:
        if name in declared(hint.premises) or (hint.pattern and name in symbols(hint.pattern)):
            yield f"the hint `{hint.text}`"


def _line(place: Span | None, step: Step) -> str:
    if not place:
        return "the text before it"
    is_own = place.source.name == step.link.span.source.name
    return f"line {place.line}" if is_own else f"{place.source.name}:{place.line}"


def _said(fact: Expr) -> str:
    if not isinstance(fact, Call):
        return _spelt(fact)
    operands = list(map(_spelt, fact.args))
    if fact.operator == "is" and operands[1] == "described":
        return "words that are not read"
    if fact.operator in _WORDS:
        return _WORDS[fact.operator].format(*operands)
    if fact.operator in ORDERS | {"!=", "in", "~", "subset", "->"}:
        return f" {fact.operator} ".join(operands if fact.operator == "->" else operands[:2])
    return f"{fact.operator}({', '.join(operands)})"


def _spelt(shape: Expr) -> str:
    if shape.span.end:
        return quotes.written(shape.span)
    if isinstance(shape, Call):
        return (" | " if shape.operator == "|" else ", ").join(map(_spelt, shape.args))
    return shape.name if isinstance(shape, Name) else to_text(shape)


def _places(parts: Sequence[Part], step: Span) -> dict[Expr, Span]:
    """A passage keeps no places but its own, so the text just before it is read again."""
    index = next(
        (k for k, each in enumerate(parts) if isinstance(each, Formula) and each.span.holds(step)), 0
    )
    starts = [k for k in range(max(index - MAX_PARTS, 0), index) if isinstance(parts[k], Heading)]
    start = starts[-2] if len(starts) > 1 else max(index - MAX_PARTS, 0)
    survey = Survey(Ignored([], Comments(Expander())))
    found: dict[Expr, Span] = {}
    for entry in survey.read(parts[start : index + AFTERWORDS], Annotations()).entries:
        if isinstance(entry, Passage) and entry.span.holds(step):
            for fact in (*entry.nearby, *entry.facts):
                if place := next((each.span for each in nodes(fact) if each.span.source.name), None):
                    found[fact] = place
    return found


def _found(fact: Expr, step: Span) -> Span | None:
    """The last place before the step that has the longest part of a fact."""
    text = max((each.span.text for each in nodes(fact)), key=len)
    before = (
        [each for each in quotes.places(text, step.source) if each < step.start] if text[TELLING:] else []
    )
    return Span(step.source, before[-1], before[-1]) if before else None
