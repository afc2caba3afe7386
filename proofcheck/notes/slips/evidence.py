"""Which near misses are more than chance.

A short equation is often one edit from some identity, and a fact such as `P^2 = P` looks like an edit. So
the mended step must say enough, or have the rest of its chain behind it.
"""

from collections.abc import Iterator
from functools import partial
from typing import NamedTuple

from proofcheck.notes.context.types import Types
from proofcheck.notes.formulas.operators import ASYMPTOTIC, COUNTERS
from proofcheck.notes.sampling.attempts import BY_LAW, HABIT, Attempts
from proofcheck.notes.sampling.comparison import NumericReading, Relation
from proofcheck.notes.sampling.orders import has_order
from proofcheck.notes.sampling.support import Rule, rewritten
from proofcheck.notes.sampling.terms import (
    INFINITY,
    Term,
    free_letters,
    is_over_reals,
    letter,
    term,
    unshared,
)
from proofcheck.notes.sampling.usual import is_usual
from proofcheck.notes.slips.copying import miscopied
from proofcheck.notes.slips.expansions import wrong_degree
from proofcheck.notes.slips.forms import fault, misfit
from proofcheck.notes.slips.near_misses import NearMiss, difference, is_trivial, near_misses

MAX_SEARCHED = 3  # of the readings in which a step failed
WORK = 50_000  # terms that are evaluated in one search: at worst about 0.1 s, and usually a few ms
LONG_WORK = 500_000  # in the first search of a step whose chain shows that it is meant to hold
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
    is_first: bool = False  # of the two steps that share that side, and those agree with no fact's help
    following: Term | None = None  # the side after its own
    is_opposed: bool = False  # the chain's other inequalities point the other way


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
    is_plain = not whole.all("unknown", "H", "I") and free_letters(right) <= free_letters(left)
    is_plain &= not whole.all("mass") or free_letters(right) < free_letters(left)
    if neighbours.is_first and is_plain and sign == "=" and not slips(attempts, neighbours):
        return "the sides before and after its right side are equal, but that differs from both"
    if has_order(attempts.step, types) is False:
        return "its remainder grows faster than it says"
    if neighbours.is_opposed:
        return "it points the other way from the rest of its chain, which then says nothing of its ends"
    found = fault(left, right) or misfit(right, types) or misfit(left, types)
    is_understood = attempts.failed and not _is_complex(whole)
    return found or (miscopied(attempts.step, neighbours.following) if is_understood else "")


def slips(attempts: Attempts, neighbours: Neighbours) -> list[NearMiss]:
    is_telling = partial(_is_telling, neighbours=neighbours)
    readings = (each for each in _searched(attempts) if _may_tell(each, neighbours))
    for k, reading in enumerate(readings):
        work = LONG_WORK if k == 0 and (neighbours.is_bridged or neighbours.is_corroborated) else WORK
        loose, following = neighbours.is_bridged, neighbours.following
        if found := near_misses(reading, is_telling, loose=loose, work=work, following=following):
            sign = attempts.step.sign  # which a tightened reading has lost
            return [
                m._replace(step=m.step._replace(sign=sign)) if sign != m.reading.step.sign else m
                for m in found
            ]
    return []


def _may_tell(reading: NumericReading, neighbours: Neighbours) -> bool:
    """Whether numbers stand for the step well enough, and few edits could mend it by chance."""
    whole = term("list", reading.step.left, reading.step.right)
    if _is_complex(whole) or any(each.args[0].name in ASYMPTOTIC for each in whole.all("call")):
        return False
    if reading.step.sign != "=" and (INFINITY in whole.nodes() or whole.all("limit")):
        return False
    if any(map(_moves_mass, whole.all("limit"))):
        return False
    if any(map(_misses_variable, term("list", *reading.sides).all("derivative"))):
        return False
    if neighbours.is_bridged or _is_by_law(reading):
        return True
    is_worked_out = reading.signature.is_numeric and any(map(is_over_reals, whole.args))
    if whole.all("argmin", "argmax") and not (neighbours.is_corroborated or is_worked_out):
        return False
    if any(not side.letters for side in whole.args) and whole.all("max", "min") and not is_worked_out:
        return False  # these are taken over a few points only
    if reading.step.left.op == "scaled" and len({bool(side.all("mass")) for side in whole.args}) > 1:
        return False
    if _is_lone(reading) and any(each.args[1].args for each in whole.all("E")):
        return False  # it says what a martingale is, or an unbiased estimate
    if any(map(_shifts_members, whole.all("sum", "prod"))):
        return False
    if reading.used:
        return not whole.all("unknown", "<", "<=", ">", ">=")
    return reading.step.sign != "=" or not (_is_lone(reading) and whole.all("mass", "limit"))


def _misses_variable(derivative: Term) -> bool:
    """As in the `d f(w_t) / dw` that means a slope at `w_t`, and is 0 as it is read."""
    body, variable, _ = derivative.args
    is_indexed = any(each.args for each in (variable, *body.all("letter")) if each.name == variable.name)
    calls = term("list", *body.all("call"))
    return bool(calls.args) and is_indexed and variable.name in calls.letters and variable not in body.nodes()


def _moves_mass(limit: Term) -> bool:
    """As that of a distribution function does. The few points that stand for the line have no far end."""
    return any(each.args[1] in limit.args[0].args for each in limit.args[2].all("slot"))


def _shifts_members(binder: Term) -> bool:
    """As a sum over a group does in `Y[j - i]`. The few points that stand for a set are no group."""
    own = binder.args[0].letters
    indices = (index for each in binder.args[2].all("letter") for index in each.args)
    return binder.args[1].op == "in" and any(each.op == "+" and own & each.letters for each in indices)


def _is_complex(whole: Term) -> bool:
    """Whether it has something like `e^{i x}`."""
    powers = [each.args[1] for each in whole.all("^") if each.args[0].name == "e"]
    powers += [each.args[0] for each in whole.all("function") if each.name == "exp"]
    return "i" in free_letters(whole) and any(letter("i") in each.args for p in powers for each in p.all("*"))


def _is_by_law(reading: NumericReading) -> bool:
    return any(rule.source == BY_LAW for rule in reading.used)


def _is_named(reading: NumericReading) -> bool:
    """Whether its left side is a function that a word names, as `sigmoid(x)` is."""
    left = reading.step.left
    return left.op == "call" and is_usual(left.args[0].name) and any(r.source <= HABIT for r in reading.used)


def _is_lone(reading: NumericReading) -> bool:
    return not reading.used and any(side.op in ("letter", "number") for side in reading.sides)


def _searched(attempts: Attempts) -> Iterator[NumericReading]:
    """The usual reading, and then those with other meanings or with definitions put in."""
    is_hidden = any(each.signature.hides_dependence for each in attempts.failed[:1])
    failed = [
        each
        for each in attempts.failed
        if not is_hidden or (each.used and not each.signature.hides_dependence)
    ]
    yield from (each for each in failed if each.step.right.op == "solution")
    alone = [each for each in failed if not each.plan and not each.given]
    yield from dict.fromkeys(
        [*alone[:MAX_SEARCHED], *[each for each in alone if each.signature.is_numeric][:1]]
    )
    yield from [
        each for each in failed if not each.plan and [g.source for g in each.given] == [attempts.premise]
    ]
    planned = [each for each in failed if each.used and not each.given and all(map(_is_formula, each.used))]
    bounded = [each for each in failed if any(rule.sign != "=" for rule in each.used)]
    yield from sorted((each for each in planned if each not in bounded), key=_untied)[:MAX_SEARCHED]
    for reading in sorted(bounded, key=_untied)[:2]:
        yield from filter(None, [reading, attempts.tightened(reading)])


def _untied(reading: NumericReading) -> int:
    return len(unshared(*reading.sides)) + len(unshared(*reading.sides[::-1]))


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
    if is_trivial(miss):
        return False
    if miss.edit.kind == "condition" and not (miss.brings_letter or neighbours.is_bridged):
        return False  # a Markov property would excuse it
    if step.right.op == "solution":
        return not miss.is_on_left and miss.edit.kind not in ("letter", "index", "factor", "term")
    if miss.reading.signature.is_numeric and len(term("list", *step[:3:2]).all("argmin", "argmax")) == 1:
        return any(is_over_reals(side) for side in step[:3:2]) and weight(miss) >= MIN_WEIGHT
    if miss.edit.kind == "order" and miss.edit.old.op == "*" and len(miss.reading.signature.matrices) > 2:
        return True
    if miss.edit.kind == "factor" and miss.is_on_left and (used or miss.edit.new.args[0].args):
        return False
    if neighbours.is_bridged or (_is_by_law(miss.reading) and miss.step.right.letters):
        return True
    if _is_substitution(miss):
        return False
    if _is_named(miss.reading) and not miss.is_on_left:
        return True
    if (
        miss.edit.kind == "relation" and used
    ):  # a bound is used the wrong way; a short step is likelier another case
        return neighbours.is_corroborated and min(step.left.size, step.right.size) >= MIN_TURNED
    if miss.edit.kind == "relation":
        return _is_standard(step, neighbours, miss.reading.signature.types)
    whole = term("list", step.left, step.right)
    if whole.all("argmin", "argmax") and miss.edit.kind not in ("sign", "operator"):
        return False
    if (
        miss.edit.kind == "factor"
        and neighbours.following
        and miss.edit.new.args[0] in neighbours.following.args
    ):
        return not miss.is_on_left  # the next side has it again
    if miss.edit.kind == "term":
        return False  # it may well be 0, as a cross term is
    if miss.edit.kind in ("factor", "operator") and not neighbours.is_corroborated:
        return weight(miss) >= MIN_RESTATED  # a hypothesis may well make a factor 1, or a term 0
    if any(rule.pattern in whole.args for rule in used) and not neighbours.is_chain:
        return weight(miss) >= MIN_RESTATED
    if miss.reading.given and step.left.op in ("letter", "call"):
        return False  # rows that each give one unknown are a system, and do not follow from each other
    is_recurrence = all(_head(rule) in step.left.letters & step.right.letters for rule in used)
    # A definition is put in, and a sign or a number inside the result is off.
    is_inside = (
        not miss.is_on_left and miss.edit.old != step.right and all(each.letters for each in whole.args)
    )
    is_worked = is_recurrence or (is_inside and miss.edit.kind in ("sign", "constant", "exponent"))
    least = MIN_WEIGHT_IN_CHAIN if neighbours.is_corroborated and miss.edit.kind != "factor" else MIN_WEIGHT
    return weight(miss) >= least + EXTRA_WEIGHT * (_is_lone(miss.reading) or not is_worked)


def _is_substitution(miss: NearMiss) -> bool:
    """Whether it takes back, in one place, a function that the step puts for another in several."""
    step, edit = miss.reading.step, miss.edit
    if edit.kind != "letter" or edit.old.op not in ("mass", "letter"):
        return False
    left, right = (side.all("mass", "call") for side in (step.left, step.right))
    before, after = ([(f.name or f.args[0].name) for f in side] for side in (left, right))
    counts = [(before.count(name), after.count(name)) for name in (edit.old.name, edit.new.name)]
    return any(earlier == 0 and later > 1 for earlier, later in counts)


def _head(rule: Rule) -> str:
    return rule.pattern.args[0].name if rule.pattern.op == "call" else rule.pattern.name


def _is_standard(step: Relation, neighbours: Neighbours, types: Types) -> bool:
    """Whether it holds the other way round for a better reason than that letters are positive by habit."""
    whole = term("list", step.left, step.right)
    is_arbitrary = {each.args[0].name for each in whole.all("call")} - types.of_kind("convex", "concave")
    if is_arbitrary and not (neighbours.is_corroborated or whole.all("E", "sum")):
        return False  # a few samples say little of an inequality about any function
    is_alone = unshared(step.left, step.right) or unshared(step.right, step.left)
    if is_alone and not whole.all(*_CHANCE, "derivative"):
        return False  # a letter on one side alone has some bound that was not read
    left, right = (set(map(str.lower, free_letters(side))) - COUNTERS for side in (step.left, step.right))
    if neighbours.is_corroborated and not (left and right):
        return bool(whole.all("H", "I", "KL", "Var"))
    is_long = step.left.size + step.right.size >= MIN_TURNED
    return bool(left & right) and (is_long or neighbours.is_corroborated)
