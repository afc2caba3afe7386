"""A family declared in pieces, as `X[0]` and then `X[t] for t in 1..T`, or `X[t+1] for t in 0..T-1`.

A piece is always indexed by its counters. Its core name says where it lies: `X[0]`, `X`, or `X[·+1]`.
"""

import re
from collections.abc import Sequence
from typing import NamedTuple

from proofcheck.core.sorts import ANY, Domain, Family, Scalar, Value, family
from proofcheck.core.terms import ERROR, Term, add, conjunction, fresh, make, num
from proofcheck.notation import to_text
from proofcheck.notation.tree import Expr
from proofcheck.source import InputError

# The pieces' indices make up no one set, so the whole cannot be summed over without a range.
_SCATTERED = Domain(make("interval"), ANY)
_SLOT = re.compile(r"·([-+]\d+)?")


class Piece(NamedTuple):
    pattern: tuple[Term | None, ...]  # each fixed index, and None for each that `value` takes
    shifts: tuple[int, ...]  # how far each of the latter is written past its counter
    value: Value


def slot(shift: int) -> str:
    return f"·{shift:+}" if shift else "·"


def shifts(name: str) -> list[int]:
    """Of the slots in a core name."""
    return [int(shift or 0) for shift in _SLOT.findall(name)]


def written(name: str, indices: Sequence[str]) -> str:
    """A member as its author would write it. The indices fill the name's slots, and then follow it."""
    rest = iter(indices)
    name = _SLOT.sub(lambda found: next(rest, found[0]), name)
    return f"{name}[{last}]" if (last := ",".join(rest)) else name


def shifted(index: Term, shift: int) -> Term:
    """With its constants gathered, so that `t + 1` less 1 is plainly `t`."""
    if not shift:
        return index
    parts = index.args if index.op == "add" else (index,)
    constant = shift + sum(part.value for part in parts if part.op == "num")
    return add(*(part for part in parts if part.op != "num"), *[num(constant)] * bool(constant))


def joined(pieces: list[Piece], target: Expr) -> Value:
    if len(pieces) == 1 and not any(pieces[0].pattern + pieces[0].shifts):
        return pieces[0].value

    def member(indices: list[Term]) -> Value:
        result = Scalar(ERROR, ANY)
        for pattern, offsets, value in sorted(pieces, key=lambda piece: -piece.pattern.count(None)):
            placed = list(zip(indices, pattern, strict=True))
            # The indices that must equal the piece's fixed ones, and do not plainly do so.
            pairs = [(index, fixed) for index, fixed in placed if fixed and fixed is not index]
            if any(index.op == fixed.op == "num" for index, fixed in pairs):
                continue
            own = [index for index, fixed in placed if fixed is None]
            value = _at(value, [shifted(i, -offset) for i, offset in zip(own, offsets, strict=True)], target)
            if not isinstance(value, Scalar) or not value.sort.fits(result.sort):
                raise InputError(f"the pieces of {to_text(target)} must be values of one kind", target.span)
            if pairs:
                chosen = conjunction(*(make("eq", index, fixed) for index, fixed in pairs))
                sort = value.sort if result.sort in (ANY, value.sort) else value.sort._replace(within=None)
                value = Scalar(make("if", chosen, value.term, result.term), sort)
            result = value
        return result

    return family([(fresh(), _SCATTERED) for _ in pieces[0].pattern], member)


def _at(value: Value, indices: list[Term], target: Expr) -> Value:
    for index in indices:
        if isinstance(value, Family):
            if value.domain.sort.kind == "member" and index.op == "num":
                raise InputError(f"expected {value.domain.sort} as an index", target.span)
            value = value.member(index)
    return value
