"""Products that cannot conform, by the sizes that the text states: `W X`, with `W` d by q and `X` n by d."""

from itertools import pairwise

from proofcheck.notation.tree import Expr
from proofcheck.notes.context.types import Types
from proofcheck.notes.formulas.shapes import ONE, spelling
from proofcheck.notes.sampling.printing import text
from proofcheck.notes.sampling.terms import Term

Shape = tuple[Expr, Expr]


def misfit(side: Term, types: Types) -> str:
    for product in side.all("*") if types.shapes else ():
        for first, second in pairwise(product.args):
            left, right = _shape(first, types), _shape(second, types)
            if left and right and left[1] != right[0] and not _may_be_meant(left, right):
                found = (
                    f"{text(each)} is {spelling(own[0])} by {spelling(own[1])}"
                    for each, own in ((first, left), (second, right))
                )
                return f"a product in it does not conform: {' and '.join(found)}"
    return ""


def _shape(factor: Term, types: Types) -> Shape | None:
    if factor.op == "transpose":
        inner = _shape(factor.args[0], types)
        return inner and (inner[1], inner[0])
    match types.shapes.get(factor.name) if factor.op == "letter" and not factor.args else None:
        case (rows,):
            return rows, ONE
        case (rows, columns):
            return rows, columns
    return None


def _may_be_meant(left: Shape, right: Shape) -> bool:
    """A vector may be a row, or have a dot after it. With no size in common, a letter is used anew."""
    return ONE in (left[1], right[0]) or set(left).isdisjoint(set(right) - {ONE})
