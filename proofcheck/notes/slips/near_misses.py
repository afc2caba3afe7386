"""The edits that make a false step hold. Each is tried in the interpretations in which the step failed."""

from collections.abc import Iterator
from contextlib import suppress
from typing import NamedTuple

from proofcheck.notes.sampling.comparison import Reading, Relation
from proofcheck.notes.sampling.interpretation import Exhausted
from proofcheck.notes.sampling.terms import Term, term
from proofcheck.notes.slips.edits import Edit, Editor

WORK = 50_000  # terms that are evaluated in one search: at worst about 0.1 s, and usually a few ms
MAX_MISSES = 4

_TURNED = {"<=": ">=", ">=": "<="}


class NearMiss(NamedTuple):
    edit: Edit
    step: Relation  # as mended
    reading: Reading

    @property
    def is_on_left(self) -> bool:
        return self.step.left is not self.reading.step.left

    @property
    def brings_letter(self) -> bool:
        """Whether the edited side gets a letter that it did not have."""
        old = self.reading.step.left if self.is_on_left else self.reading.step.right
        return not self.edit.new.letters <= old.letters


def near_misses(reading: Reading, *, loose: bool = False) -> list[NearMiss]:
    """Many edits make an inequality hold. Unless `loose`, only turning it round counts."""
    found: list[NearMiss] = []
    reading.work.left = WORK
    with suppress(Exhausted):
        for step, edit in _candidates(reading.step, loose, not reading.plan):
            if step.left != step.right and reading.holds(*step[:3]):
                found.append(NearMiss(edit, step, reading))
                if len(found) == MAX_MISSES:
                    break
    return found


def _candidates(step: Relation, loose: bool, is_alone: bool) -> Iterator[tuple[Relation, Edit]]:
    left, sign, right, _ = step
    whole = term("list", left, right)
    if sign in _TURNED and is_alone:
        yield (
            step._replace(sign=_TURNED[sign]),
            Edit("relation", Term("letter", name=sign), Term("letter", name=_TURNED[sign])),
        )
    if sign == "=" or loose:
        editor = Editor(whole, loose)
        yield from ((step._replace(right=side), edit) for side, edit in editor.edits(right))
        yield from ((step._replace(left=side), edit) for side, edit in editor.edits(left))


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
