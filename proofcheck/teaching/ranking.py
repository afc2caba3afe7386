"""How unlikely it is that an edited step is the one that its writer meant."""

from fractions import Fraction
from math import inf

import numpy as np

from proofcheck.models.model import Array
from proofcheck.notation import walk
from proofcheck.notation.spelling import RELATIONS
from proofcheck.notation.tree import Call, Comprehension, Expr, Index, Name, Number
from proofcheck.teaching.samples import Samples, equal
from proofcheck.teaching.sites import difference, is_call, names, stutters

# Penalties, in the unit of an edit's rarity.
LEFT_SIDE = 0.25  # it was the starting point, and is less often the slip
SUBJECT = 0.5  # a side that is one name is what the step is about
INTRICATE = 0.01  # breaks ties: for each node that it adds, and a tenth of it for each level of depth
HYPOTHESIS = 0.3  # a writer is surer of what they assume and define
SHARED = 1.0  # and surer still of a setting, since a slip in it would show in other claims too
IDLE = 1.5  # for leaving the assumptions with nothing to do
GIVES_UP = 2.0  # an equality becomes an inequality, or an inequality holds only as an equality
LOOSE = 1.0  # for a bound that is never met, and again times how far it stays from being met
NEIGHBOUR = 2.0  # for each other step that it breaks, and as much off for each that it mends
COVERAGE = 0.5  # the least share of a step's models in which an edit of it must still be defined


def form(old: Expr, new: Expr) -> float:
    """By the look of an edit alone. Infinite if it says one thing twice, or leaves an index unused."""
    if stutters(new) > stutters(old) or idle(new) > idle(old):
        return inf
    added = len(list(walk(new))) - len(list(walk(old)))
    site = difference(old, new)[0]
    is_subject = isinstance(site.node, Name | Index) and len(site.ancestry) == 2 and is_call(old, *RELATIONS)
    return SUBJECT * is_subject + INTRICATE * (added + len(site.ancestry) / 10)


def substance(old: Call, before: Samples, new: Call, after: Samples) -> float:
    """By the values of a step before and after an edit. Infinite if it now holds by saying nothing."""
    lhs, rhs = after.sides(new)
    were = before.sides(old)
    if not were[0].size:  # nothing could be sampled, so the checker alone must judge
        return 0
    if not lhs.size or is_trivial(new.operator, (lhs, rhs), were):
        return inf
    if new.operator[0] not in "<>":
        return 0
    met = equal(lhs, rhs)
    slack = LOOSE * (not met.any()) + GIVES_UP * (old.operator == "=" or bool(met.all()))
    telling = np.isfinite(lhs) & np.isfinite(rhs) & ~(met & equal(lhs, 0))
    if not telling.any() or Number(Fraction(0)) in new.args:
        return slack
    lhs, rhs = lhs[telling] / 2, rhs[telling] / 2  # so that their sum cannot overflow
    gaps = abs(lhs - rhs) / (abs(lhs) + abs(rhs))
    # Sides that never share a sign are no bound on each other. Rounding leaves ties as ties.
    return slack + LOOSE * round(float(gaps.min() + 2 * gaps.mean()), 4) if gaps.min() < 1 else inf


def is_trivial(relation: str, sides: tuple[Array, Array], were: tuple[Array, Array]) -> bool:
    """Whether, of sides that both varied, one is now constant or a multiple of the other, or a constant
    lies between them.
    """
    if any(map(_is_constant, were)):
        return False
    low, high = sides[::-1] if relation[0] == ">" else sides
    if any(map(_is_constant, sides)):
        return True
    with np.errstate(all="ignore"):
        ratios = (low / high)[~equal(high, 0) & ~equal(low, high)]
    is_multiple = len(ratios) > len(low) / 2 and _is_constant(ratios)
    return relation[0] in "<>" and bool(
        is_multiple or low.max() <= high.min() or equal(low.max(), high.min())
    )


def _is_constant(values: Array) -> bool:
    return bool(equal(values, values[:1]).all())


def idle(formula: Expr) -> int:
    """How many of its bound indices occur nowhere."""
    binders = (node for node in walk(formula) if isinstance(node, Comprehension))
    return sum(len({each.name for each in binder.over} - names(binder)) for binder in binders)
