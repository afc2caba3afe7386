"""Which near misses are more than chance.

A short equation is often one edit from some identity, and a fact such as `P^2 = P` looks like an edit. So
the mended step must say enough, or have the rest of its chain behind it.
"""

from collections.abc import Iterator
from typing import NamedTuple

from proofcheck.notes.context.types import Types
from proofcheck.notes.formulas.operators import COUNTERS
from proofcheck.notes.sampling.attempts import Attempts
from proofcheck.notes.sampling.comparison import Reading, Relation
from proofcheck.notes.sampling.support import Rule, rewritten
from proofcheck.notes.sampling.terms import POINT, ZERO, Term, free_letters, term
from proofcheck.notes.slips.expansions import wrong_degree
from proofcheck.notes.slips.forms import fault
from proofcheck.notes.slips.near_misses import NearMiss, difference, near_misses
from proofcheck.notes.slips.shapes import misfit

MAX_SEARCHED = 3  # of the readings in which a step failed
# The least `weight` of a near miss: on its own, beside a step that holds, and where a whole side is restated.
MIN_WEIGHT, MIN_WEIGHT_IN_CHAIN, MIN_RESTATED = 4, 2, 12
EXTRA_WEIGHT = 4  # where only one side has what is defined, or one side is a lone symbol
MIN_TURNED = 8  # nodes in a lone inequality that holds the other way round

_CHANCE = ("mass", "H", "I", "E", "Var", "Cov")


class Neighbours(NamedTuple):
    """What the rest of its chain says of a step."""

    is_chain: bool = False
    is_corroborated: bool = False  # another step holds
    is_bridged: bool = False  # the sides before and after one of its own agree
    is_first: bool = False  # of the two steps that share that side


def sign_of_slip(attempts: Attempts, types: Types, neighbours: Neighbours, is_clear: bool) -> str:
    """Evidence other than a near miss. The step `is_clear` if nothing unread bears on its letters."""
    left, sign, right, _ = attempts.step
    whole = term("list", left, right)
    are_matrices = whole.letters <= types.of_kind("matrix") and not whole.all("transpose")
    if attempts.only_for_numbers and are_matrices and is_clear:
        return "it holds for numbers, but not for matrices"
    if attempts.is_false_arithmetic():
        return "its arithmetic is off by more than rounding"
    if attempts.is_approximate and (degree := max(map(wrong_degree, attempts.failed), default=0)):
        return f"as a Taylor polynomial, it is right but for its terms of degree {degree}"
    # A hypothesis is seldom at work in plain algebra that brings in no letter.
    is_plain = not whole.all(*_CHANCE, "unknown", "integral") and free_letters(right) <= free_letters(left)
    if neighbours.is_first and is_plain and sign == "=" and not slips(attempts, neighbours):
        return "the sides before and after its right side are equal, but that differs from both"
    return fault(left, right) or misfit(right, types) or misfit(left, types)


def slips(attempts: Attempts, neighbours: Neighbours) -> list[NearMiss]:
    for reading in _searched(attempts):
        found = near_misses(reading, loose=neighbours.is_bridged)
        if telling := [miss for miss in found if _is_telling(miss, neighbours)]:
            return telling
    return []


def _searched(attempts: Attempts) -> Iterator[Reading]:
    """The usual reading, and then those with other meanings or with definitions put in."""
    failed = [] if any(each.signature.hides_dependence for each in attempts.failed[:1]) else attempts.failed
    alone = [each for each in failed if not each.plan and not each.given]
    yield from dict.fromkeys(
        [*alone[:MAX_SEARCHED], *[each for each in alone if each.signature.is_numeric][:1]]
    )
    yield from [
        each for each in failed if not each.plan and [g.source for g in each.given] == [attempts.premise]
    ]
    planned = [each for each in failed if each.used and not each.given and all(map(_is_formula, each.used))]
    yield from planned[:MAX_SEARCHED]


def _is_formula(rule: Rule) -> bool:
    """A value, or another letter, belongs to some example or case that may well be over."""
    return bool(rule.body.letters) and rule.body.size > 2 and not rule.body.all("unknown")


def weight(miss: NearMiss) -> int:
    """How much the mended step says: the nodes that only one of its sides has, where they differ."""
    sides = difference(*(rewritten(side, miss.reading.plan) for side in (miss.step.left, miss.step.right)))
    left, right = ({node for node in side.nodes() if node.args} for side in sides)
    return len(left ^ right)


def _is_telling(miss: NearMiss, neighbours: Neighbours) -> bool:
    step, used = miss.reading.step, miss.reading.used
    if _is_idle(miss):
        return False
    if miss.edit.kind == "condition" and not (miss.brings_letter or neighbours.is_bridged):
        return False  # a Markov property would excuse it
    if neighbours.is_bridged:
        return True
    if miss.edit.kind == "relation":
        return _is_standard(step, neighbours)
    whole = term("list", step.left, step.right)
    if whole.all("argmin", "argmax") and not (
        neighbours.is_corroborated and miss.edit.kind in ("sign", "operator")
    ):
        return False  # many edits leave an optimiser where it is
    if used and whole.all("unknown", "<", "<=", ">", ">="):
        return False
    if any(rule.pattern in whole.args for rule in used) and not neighbours.is_chain:
        return weight(miss) >= MIN_RESTATED
    is_lone = not used and any(side.op in ("letter", "number") for side in whole.args)
    if is_lone and whole.all("mass", "limit"):
        return False
    is_recurrence = all(_head(rule) in step.left.letters & step.right.letters for rule in used)
    least = MIN_WEIGHT_IN_CHAIN if neighbours.is_corroborated else MIN_WEIGHT
    return weight(miss) >= least + EXTRA_WEIGHT * (is_lone or not is_recurrence)


def _head(rule: Rule) -> str:
    return rule.pattern.args[0].name if rule.pattern.op == "call" else rule.pattern.name


def _is_standard(step: Relation, neighbours: Neighbours) -> bool:
    """Whether it holds the other way round for a better reason than that letters are positive by habit."""
    left, right = (set(map(str.lower, free_letters(side))) - COUNTERS for side in (step.left, step.right))
    if neighbours.is_corroborated and not (left and right):
        return bool(term("list", step.left, step.right).all("H", "I", "KL", "Var"))
    is_long = step.left.size + step.right.size >= MIN_TURNED
    return bool(left & right) and (is_long or neighbours.is_corroborated)


def _is_idle(miss: NearMiss) -> bool:
    """Whether an edit works only by making the step say less."""
    step, edit = miss.reading.step, miss.edit
    is_renaming = (
        edit.kind in ("letter", "index") and (step.left if miss.is_on_left else step.right).op == "letter"
    )
    is_whole = edit.old in (step.left, step.right) and ZERO in (step.left, step.right)
    return is_renaming or is_whole or edit.old == POINT or _cancels(miss.step) > _cancels(step)


def _cancels(step: Relation) -> int:
    """How many things stand twice in one sum, quotient or entropy, as they do after an idle edit."""
    whole = term("list", step.left, step.right)
    groups = [[arg.args[0] if arg.op == "neg" else arg for arg in each.args] for each in whole.all("+", "/")]
    groups += [[*_listed(each)] for each in whole.all("H", "I", "mass")]
    return sum(len(group) - len(set(group)) for group in groups)


def _listed(whole: Term) -> Iterator[Term]:
    for arg in whole.args:
        yield from _listed(arg) if arg.op == "list" else [arg]
