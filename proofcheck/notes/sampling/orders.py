"""`O(·)` and `o(·)` in one variable, beside explicit terms: the remainder is followed towards a limit."""

from contextlib import suppress

from proofcheck.notes.context.types import Types
from proofcheck.notes.formulas.shapes import SIZES
from proofcheck.notes.rewriting.choices import Choices
from proofcheck.notes.sampling.comparison import Relation
from proofcheck.notes.sampling.evaluation import UNDEFINED, at
from proofcheck.notes.sampling.interpretation import Exhausted, Interpretation, Style, Work
from proofcheck.notes.sampling.signature import Signature
from proofcheck.notes.sampling.terms import ZERO, Term, is_elementary, minus

TO_ZERO, TO_INFINITY = (0.1, 0.01), (100.0, 10_000.0)  # nearer, a remainder would be lost in rounding
BOUNDED, UNBOUNDED = 1.5, 8.0  # how much it grows between those, beside its order; in between nothing is said


def has_order(step: Relation, types: Types) -> bool | None:
    """Whether `left = right + O(g)` holds at 0 or at infinity. None, unless a limit settles it."""
    orders = [each for each in step.right.all("call") if each.args[0].name in ("O", "calO", "o")]
    if step.sign != "=" or len(orders) != 1 or len(orders[0].args) != 2:
        return None
    (sign, order), gap = orders[0].args, minus(step.left, step.right.replaced({orders[0]: ZERO}))
    is_term = orders[0] in (step.right, *(step.right.args if step.right.op == "+" else ()))
    is_explicit = is_elementary(gap) and is_elementary(order)
    if not (is_term and is_explicit and len(order.letters) == 1 and gap.letters == order.letters):
        return None
    [name], rest = order.letters, step.right.replaced({orders[0]: ZERO})
    world = Interpretation(Signature([gap, order], [], types, Choices()), Style(0, 2), Work(10_000))

    def growth(above: Term, below: Term, points: tuple[float, float]) -> float:
        far, near = (abs(at(Term("/", [above, below]), {(name,): point}, world)) for point in points)
        return float(near / far if far else 0.0)

    growths = []
    for points in [TO_INFINITY] if name in SIZES else [TO_ZERO, TO_INFINITY]:
        with suppress(Exhausted, *UNDEFINED):
            # The limit that is meant is one where the order is not above the terms that are written out.
            if not rest.letters or growth(order, rest, points) < BOUNDED:
                growths.append(growth(gap, order, points))
    if not growths or any(each.args for each in gap.all("letter")):
        return None
    least = min(growths) * (BOUNDED**2 if sign.name == "o" else 1)
    is_clear = name in SIZES or bool(rest.letters)
    return True if least < BOUNDED else False if least > UNBOUNDED and is_clear else None
