"""A family declared in pieces, as `X[0]` and then `X[t] for t in 1..T`."""

from typing import NamedTuple

from proofcheck.core.sorts import ANY, Domain, Family, Scalar, Value, family
from proofcheck.core.terms import ERROR, Term, conjunction, fresh, make
from proofcheck.notation import to_text
from proofcheck.notation.tree import Expr
from proofcheck.source import InputError

# The pieces' indices make up no one set, so the whole cannot be summed over without a range.
_SCATTERED = Domain(make("interval"), ANY)


class Piece(NamedTuple):
    pattern: tuple[Term | None, ...]  # each fixed index, and None for each that `value` takes
    value: Value


def joined(pieces: list[Piece], target: Expr) -> Value:
    if len(pieces) == 1 and not any(pieces[0].pattern):
        return pieces[0].value

    def member(indices: list[Term]) -> Value:
        result = Scalar(ERROR, ANY)
        for pattern, value in sorted(pieces, key=lambda piece: -piece.pattern.count(None)):
            placed = list(zip(indices, pattern, strict=True))
            # The indices that must equal the piece's fixed ones, and do not plainly do so.
            pairs = [(index, fixed) for index, fixed in placed if fixed and fixed is not index]
            if any(index.op == fixed.op == "num" for index, fixed in pairs):
                continue
            value = _at(value, [index for index, fixed in placed if fixed is None], target)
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
