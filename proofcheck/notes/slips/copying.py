"""Slips in what a step only carries over, which show even where the part that it works on is not understood.

In `f(x) + (a - b)^2 = g(x) + (a + b)^2`, whatever turned `f` into `g` has not touched the square.
"""

from collections.abc import Iterator

from proofcheck.notes.sampling.comparison import Relation
from proofcheck.notes.sampling.printing import text
from proofcheck.notes.sampling.terms import BINDERS, Term
from proofcheck.notes.slips.near_misses import difference

MIN_RESTORED, MIN_CARRIED = 5, 9  # nodes in a part that the next side has again, and in any other
MAX_PARTS = 60  # of one side, the largest first, that are compared with those of the other


def miscopied(step: Relation, following: Term | None) -> str:
    """`following` is the side after the step's own."""
    left, right = {*step.left.nodes()}, {*step.right.nodes()}
    later = {*following.nodes()} if following else set[Term]()
    for old, new, kind in _changed(left - right, right - left):
        if old in later and new not in later and (kind == "value" or step.sign == "="):
            return f"it has {text(new)} where the sides before and after it have {text(old)}"
        is_carried = step.sign == "=" and old != step.left and old.size >= MIN_CARRIED
        if is_carried and kind == "value" and not _is_acted_on(old, step.left):
            return f"it carries {text(old)} over as {text(new)}"
    ours, theirs = (dict(_signed(side)) for side in difference(step.left, step.right))
    kept = [each for each in ours if each in theirs and each.letters and each.size > 1]
    turned = [each for each in kept if ours[each] != theirs[each]]
    if len(turned) == 1 and min(len(ours), len(theirs)) > 1 and step.sign == "=":
        return f"{text(turned[0])} changes its sign"
    return ""


def _is_acted_on(part: Term, side: Term) -> bool:
    """Whether it stands under something that may well change it."""
    return any(part in each.nodes() for each in side.all("derivative", "unknown", "integral", "limit"))


def _changed(before: set[Term], after: set[Term]) -> Iterator[tuple[Term, Term, str]]:
    """Parts that differ in one place, the largest first."""
    old, new = (
        sorted((each for each in parts if each.size >= MIN_RESTORED), key=lambda t: (-t.size, repr(t)))
        for parts in (before, after)
    )
    for first in old[:MAX_PARTS]:
        yield from ((first, each, kind) for each in new[:MAX_PARTS] if (kind := _change(first, each)))


def _change(old: Term, new: Term) -> str:
    """`value` for a sign, a power or a number; `name` for a letter or an index; else empty."""
    small, large = sorted((old, new), key=lambda each: each.size)
    if large.size - small.size > 3:
        return ""
    if large.args[:1] == (small,) and not any(each.letters for each in large.args[1:]):
        return {"neg": "value", "^": "value", "+": "name", "transpose": "name"}.get(large.op, "")
    if old.op == new.op and old.op in ("number", "letter") and old.args == new.args:
        return "value" if old.op == "number" else "name"
    if (old.op, old.name, len(old.args)) != (new.op, new.name, len(new.args)):
        return ""
    pairs = [pair for pair in zip(old.args, new.args, strict=True) if pair[0] != pair[1]]
    kind = _change(*pairs[0]) if len(pairs) == 1 else ""
    # A proof often moves an index or an end, and pulls a sign or a factor out of a whole product or sum.
    is_outer = kind and old.op in ("*", *BINDERS) and not _is_inner(*pairs[0])
    return "name" if kind and (is_outer or old.op in ("letter", "range", "interval")) else kind


def _is_inner(old: Term, new: Term) -> bool:
    return old.op == new.op != "number"


def _signed(side: Term, is_negated: bool = False) -> Iterator[tuple[Term, bool]]:
    if side.op not in ("+", "neg"):
        yield side, is_negated
        return
    for arg in side.args:
        yield from _signed(arg, is_negated != (side.op == "neg"))
