"""Taylor polynomials whose last terms are wrong, as in `e^x ≈ 1 + x + x^2`."""

from contextlib import suppress
from math import log10

from proofcheck.notes.sampling.comparison import NumericReading
from proofcheck.notes.sampling.evaluation import UNDEFINED, at
from proofcheck.notes.sampling.interpretation import Exhausted, Interpretation, Style, Work
from proofcheck.notes.sampling.terms import Term, is_elementary, minus

STEPS = (3e-2, 3e-3)  # from the point, a tenth apart: the error then falls by as many digits as its order
MAX_DEGREE = 3  # beyond which that error is lost in rounding


def wrong_degree(reading: NumericReading) -> int:
    """The degree of the right side, if it agrees with the left in all lower ones but not in that. Else 0."""
    left, right = reading.sides
    variables = sorted(right.letters)
    degree = _degree(right)
    if not (is_elementary(left) and left.letters == right.letters and degree and 1 < degree <= MAX_DEGREE):
        return 0
    world = Interpretation(reading.signature, Style(0, 2), Work(10_000))
    with suppress(Exhausted, *UNDEFINED):
        points = [
            {(name,): _centre(name, right) + step / (k + 1) for k, name in enumerate(variables)}
            for step in STEPS
        ]
        far, near = (abs(at(minus(left, right), point, world)) for point in points)
        return degree if abs(log10(far / near) - degree) < 0.2 else 0
    return 0


def _centre(name: str, polynomial: Term) -> float:
    """The `a` of `x - a`."""
    for total in polynomial.all("+"):
        match total.args:
            case Term(op="letter") as own, Term(op="number") as shift if own.name == name:
                return -float(shift.name)
            case Term(op="letter") as own, Term(op="neg", args=(Term(op="number") as shift,)) if (
                own.name == name
            ):
                return float(shift.name)
    return 0.0


def _degree(whole: Term) -> int | None:
    """None, unless it is a polynomial in its letters."""
    if not whole.letters or whole.op == "letter":
        return None if whole.op == "letter" and whole.args else len(whole.letters)
    degrees = [each for each in map(_degree, whole.args) if each is not None]
    if len(degrees) < len(whole.args):
        return None
    if whole.op in ("+", "neg") or (whole.op == "/" and not degrees[1]):
        return max(degrees)
    if whole.op == "^" and whole.args[1].name.isdigit():
        return degrees[0] * int(whole.args[1].name)
    return sum(degrees) if whole.op == "*" else None
