"""Edits that make a step hold only by making it say less, as `a - b = 0` does when `b` becomes `a`."""

from collections.abc import Iterator

from proofcheck.notes.sampling.comparison import Relation
from proofcheck.notes.sampling.terms import BINDERS, POINT, ZERO, Term, term, variables
from proofcheck.notes.slips.near_misses import NearMiss


def is_idle(miss: NearMiss) -> bool:
    step, mended, edit = miss.reading.step, miss.step, miss.edit
    sides, is_renaming = (step.left, step.right), edit.kind in ("letter", "index")
    if edit.old == POINT or (ZERO in sides and (edit.old in sides or edit.kind == "letter")):
        return True
    if is_renaming and step.left.op == "letter" and (miss.is_on_left or step.left in edit.new.nodes()):
        return True
    # Values are counted from 1 here, so a sum over masses seems to want that too.
    is_first = is_renaming and edit.old.op == "number" and not all(side.all("range") for side in sides)
    if is_first and term("list", *sides).all("mass"):
        return True
    return _losses(mended) > _losses(step)


def _losses(step: Relation) -> int:
    """Things that stand twice in one sum, quotient or entropy; unused binders; a side within the other."""
    whole = term("list", step.left, step.right)
    groups = [[arg.args[0] if arg.op == "neg" else arg for arg in each.args] for each in whole.all("+", "/")]
    groups += [[*_listed(each)] for each in whole.all("H", "I", "mass")]
    repeated = sum(len(group) - len(set(group)) for group in groups)
    unused = sum(
        own.name not in each.args[2].letters for each in whole.all(*BINDERS) for own in variables(each)
    )
    left, right = ({*side.args} if side.op == "+" else {side} for side in whole.args)
    return repeated + unused + (left < right or right < left)


def _listed(whole: Term) -> Iterator[Term]:
    for arg in whole.args:
        yield from _listed(arg) if arg.op == "list" else [arg]
