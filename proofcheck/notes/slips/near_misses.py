"""The edits that make a false step hold. Each is tried in the interpretations in which the step failed."""

from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import suppress
from typing import NamedTuple

from proofcheck.notes.formulas.shapes import FLIPPED
from proofcheck.notes.sampling.comparison import NumericReading, Relation
from proofcheck.notes.sampling.interpretation import Exhausted
from proofcheck.notes.sampling.terms import (
    BINDERS,
    POINT,
    ZERO,
    Term,
    factors,
    letter,
    term,
    unshared,
    unsigned,
    variables,
)
from proofcheck.notes.slips.edits import Edit, Editor

MAX_MISSES = 3


class NearMiss(NamedTuple):
    edit: Edit
    step: Relation  # as mended
    reading: NumericReading

    @property
    def is_on_left(self) -> bool:
        return self.step.left is not self.reading.step.left

    @property
    def brings_letter(self) -> bool:
        """Whether the edited side gets a letter that it did not have."""
        old = self.reading.step.left if self.is_on_left else self.reading.step.right
        return not self.edit.new.letters <= old.letters


def near_misses(
    reading: NumericReading,
    is_telling: Callable[[NearMiss], bool],
    *,
    loose: bool,
    work: int,
    following: Term | None,
) -> list[NearMiss]:
    """Many edits make an inequality hold. Unless `loose`, one must turn it round or make it sharp.

    `following` is the side after the step's own.
    """
    found: list[NearMiss] = []
    reading.work.left = work
    with suppress(Exhausted):
        for step, edit in _candidates(reading, loose, following):
            if (
                step.left != step.right
                and reading.holds(*step[:3])
                and is_telling(miss := NearMiss(edit, step, reading))
            ):
                found.append(miss)
                if len(found) == MAX_MISSES:
                    break
    return found


def _candidates(
    reading: NumericReading, loose: bool, following: Term | None
) -> Iterator[tuple[Relation, Edit]]:
    left, sign, right, _ = step = reading.step
    if sign in ("<=", ">=") and all(rule.sign != "=" for rule in reading.plan):
        yield step._replace(sign=FLIPPED[sign]), Edit("relation", letter(sign), letter(FLIPPED[sign]))
    is_free = sign == "=" or loose
    if not (is_free or _is_universal(reading)):
        return
    editor = Editor(term("list", left, right), loose, reading.signature.matrices)
    if not is_free:
        for edited, edit in editor.edits(right):
            if edit.kind in ("constant", "exponent") and reading.is_tight(left, sign, edited):
                yield step._replace(right=edited), edit
        return
    # An edit brings in one letter at most, and a lost part two.
    lacks_right, lacks_left = (
        0 if loose else len(unshared(*s)) for s in (reading.sides, reading.sides[::-1])
    )
    after = [following] if following else []
    for is_right, edits, is_tried in (
        (True, _repeated(editor, right), lacks_right < 2),
        (False, editor.edits(left), lacks_left < 2),
        (True, editor.completions(right, [left, *after], is_later=True), lacks_right < 3),
        (False, editor.completions(left, [right], is_later=False), lacks_left < 2),
    ):
        for side, edit in edits if is_tried else ():
            yield step._replace(right=side) if is_right else step._replace(left=side), edit


def _is_universal(reading: NumericReading) -> bool:
    """Whether it looks like an inequality for all values: its sides are explicit, and in the same letters."""
    left, right = reading.sides
    is_explicit = reading.signature.ops.isdisjoint(("call", "unknown", "mass", "max", "min", "integral"))
    return (
        is_explicit
        and not (reading.plan or reading.given)
        and len(left.letters) > 1
        and left.letters <= right.letters
    )


def _repeated(editor: Editor, side: Term) -> Iterator[tuple[Term, Edit]]:
    """Each edit in one place and then, since a slip is soon copied, wherever the same part stands."""
    counts, repeated = Counter(side.nodes()), {}
    for edited, edit in editor.edits(side):
        yield edited, edit
        if counts[edit.old] > 1 and edit.old.args and edit.kind in ("sign", "exponent", "constant"):
            repeated[edit.old, edit.new] = Edit(edit.kind, edit.old, edit.new)
    yield from ((side.replaced({edit.old: edit.new}), edit) for edit in repeated.values())


def difference(left: Term, right: Term) -> tuple[Term, Term]:
    """The least parts in which two sides differ."""
    while (left.op, left.name) == (right.op, right.name):
        if left.op in ("+", "*"):
            ours, theirs = list(left.args), list(right.args)
            for shared in [arg for arg in left.args if arg in right.args]:
                if shared in ours and shared in theirs and min(len(ours), len(theirs)) > 1:
                    ours.remove(shared)
                    theirs.remove(shared)
            if len(ours) > 1 or len(theirs) > 1:
                return left.over(ours), right.over(theirs)
            pairs = [(ours[0], theirs[0])]
        elif len(left.args) == len(right.args):
            pairs = [pair for pair in zip(left.args, right.args, strict=True) if pair[0] != pair[1]]
        else:
            break
        if len(pairs) != 1:
            break
        left, right = pairs[0]
    return left, right


def is_trivial(miss: NearMiss) -> bool:
    """Whether the edit only makes the step say less, as `a - b = 0` does when `b` becomes `a`."""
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
    groups = [[*map(unsigned, each.args)] for each in whole.all("+", "/")]
    groups += [[f for arg in each.args for f in set(factors(arg))] for each in whole.all("/")]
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
