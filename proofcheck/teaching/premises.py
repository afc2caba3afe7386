"""The slips that stand above a chain: in a definition, an assumption, a range of values or the base."""

from collections.abc import Iterator
from dataclasses import replace
from fractions import Fraction
from typing import NamedTuple

from proofcheck.notation import walk
from proofcheck.notation.traversal import declared_name
from proofcheck.notation.traversal import replace as with_node
from proofcheck.notation.tree import (
    Assume,
    Base,
    Call,
    Claim,
    Declare,
    Define,
    Expr,
    Generator,
    Loop,
    Name,
    Number,
    Premise,
    Step,
)
from proofcheck.source import NOWHERE
from proofcheck.teaching.edits import Edit, formula_edits
from proofcheck.teaching.sites import bound_by, is_call, names
from proofcheck.teaching.slips import COMMON, LIKELY, negated
from proofcheck.teaching.vocabulary import vocabulary_of

ZERO, INFINITY = Number(Fraction(0)), Name("inf")
STRICT = 0.25  # added to the rarity, so that 0 is ruled out only if it must be
MIRRORED = {"[)": "(]", "(]": "[)"}
STRUCTURE = ("->", "independent")


class PremiseEdit(NamedTuple):
    kind: str
    rarity: float
    new: Premise
    old: Premise | None = None  # None where a line was missing

    def applied(self, claim: Claim) -> Claim:
        if self.old is None:
            return replace(claim, premises=(self.new, *claim.premises))
        return replace(claim, premises=tuple(with_node(each, self.old, self.new) for each in claim.premises))


def premise_edits(claim: Claim, formula: Call, in_notes: bool) -> Iterator[PremiseEdit]:
    """Of the premises that bear on a step. Notes say most of theirs in words, which cannot be edited."""
    has_base = any(isinstance(premise, Base) for premise in claim.premises)
    if not has_base and any(is_call(node, "H", "I", "KL", "hb", "log") for node in walk(formula)):
        yield PremiseEdit("log base", LIKELY, Base(Number(Fraction(2))))
    lines = list(_lines(claim.premises, ()))
    used = _used(formula, [premise for premise, _ in lines])
    for premise, over in lines:
        is_written = not in_notes and premise.span != NOWHERE and premise.span.source == formula.span.source
        match premise:
            case Assume(Call(operator) as condition) if is_written or operator in STRUCTURE:
                kinds = ("order", "condition") + ("variable", "relation") * is_written
                for kind, rarity, new in _edits(claim, condition, over):
                    if kind in kinds:
                        yield PremiseEdit(kind, rarity, replace(premise, condition=new), premise)
            case Define("let" | "distribution", target, body) if is_written and declared_name(target) in used:
                for kind, rarity, new in _edits(claim, Call("=", (target, body)), over):
                    if new.operator == "=" and new.args[0] == target:
                        yield PremiseEdit(kind, rarity, replace(premise, body=new.args[1]), premise)
            case Declare("convex" | "concave" as shape) if is_written:
                other = replace(premise, kind="concave" if shape == "convex" else "convex")
                yield PremiseEdit("operator", COMMON, other, premise)
            case Declare("real" | "random", targets, domain) if is_written:
                is_alone = sum(line.span == premise.span for line, _ in lines) == 1
                if is_alone and used & set(map(declared_name, targets)):
                    for rarity, narrower in _ranges(domain):
                        yield PremiseEdit("range", rarity, replace(premise, domain=narrower), premise)


def _lines(
    premises: tuple[Premise, ...], over: tuple[Generator, ...]
) -> Iterator[tuple[Premise, tuple[Generator, ...]]]:
    """Each with the indices that are bound in it."""
    for premise in premises:
        if isinstance(premise, Loop):
            yield from _lines(premise.body, (*over, premise.generator))
        elif not isinstance(premise, Base):
            yield premise, over + premise.over


def _used(formula: Call, premises: list[Premise]) -> set[str]:
    """The names that a step mentions, and those that they are defined or drawn from."""
    mentions = [{node.name for node in walk(each) if isinstance(node, Name)} for each in premises]
    used = names(formula)
    for premise, mentioned in reversed(list(zip(premises, mentions, strict=True)) * 2):  # twice, for loops
        targets = (premise.target,) if isinstance(premise, Define) else getattr(premise, "targets", ())
        if used & set(map(declared_name, targets)):
            used |= mentioned
    return used


def _edits(claim: Claim, formula: Call, over: tuple[Generator, ...]) -> list[Edit]:
    """In the terms of the line itself, and then of the chain."""
    own = replace(claim, steps=(Step(formula), *claim.steps), over=over)
    vocabulary = vocabulary_of(own)._replace(scope=bound_by(over))
    return formula_edits(formula, vocabulary)


def _ranges(domain: Expr | None) -> Iterator[tuple[float, Expr]]:
    """A sign that was forgotten, or is the wrong one."""
    match domain:
        case None:
            yield COMMON, Call("[)", (ZERO, INFINITY))
            yield COMMON + STRICT, Call("()", (ZERO, INFINITY))
        case Call("[]" | "[)" | "(]" | "()" as brackets, (low, high)):
            if is_call(low, "neg") and isinstance(high, Number) and high != ZERO:
                yield LIKELY, Call("[" + brackets[1], (ZERO, high))
            mirrored = Call(MIRRORED.get(brackets, brackets), (_opposite(high), _opposite(low)))
            if mirrored != domain:
                yield LIKELY if low == ZERO else COMMON, mirrored


def _opposite(end: Expr) -> Expr:
    return end if end == ZERO else negated(end)
