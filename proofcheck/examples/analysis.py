"""A counterexample with matrices, calculus or named laws, as a report shows it."""

from math import isfinite

from proofcheck.core.analysis.printing import array, show, stand_in
from proofcheck.core.analysis.terms import SCALAR
from proofcheck.kernel.analysis import Refutation, balls
from proofcheck.kernel.analysis.polynomials import Poly
from proofcheck.results import Example

MAX_TEXT = 2000  # characters of an exact value, past which a report gives its ball


def example(refutation: Refutation) -> Example:
    declarations, point = refutation.goal.context.declarations, refutation.point
    sizes, values = {}, {}
    for name, declaration in declarations.items():
        for (own, indices), entries in refutation.model.values.items():
            label = f"{name}[{','.join(map(str, indices))}]" if indices else name
            if own != name:
                continue
            if declaration.kind == "integer":
                sizes[label] = int(entries[0])
            elif declaration.kind == "smooth":
                values[f"{name}(u)"] = stand_in(declaration, entries)
            else:
                columns = declaration.shape[1]
                width = columns if isinstance(columns, int) else int(refutation.model.values[columns, ()][0])
                values[label] = (
                    str(entries[0]) if declaration.shape == SCALAR else array(list(entries), width)
                )
    at = {
        label: ",".join(map(str, found))
        for label, found in (("index", point.at), ("entry", point.entry))
        if found
    }
    (lhs, left), (rhs, right) = _side(point.lhs), _side(point.rhs)
    return Example(sizes, values, (), (), lhs, rhs, left, right, at)


def _side(value: Poly) -> tuple[str, float | None]:
    ball = balls.enclosure(value.term, balls.PRECISIONS[1])
    is_long = any(max(abs(c.numerator), c.denominator).bit_length() > MAX_TEXT for c in value.terms.values())
    text = ball.str(20, radius=False) if is_long or len(show(value.term)) > MAX_TEXT else show(value.term)
    return text, float(ball) if isfinite(float(ball)) else None
