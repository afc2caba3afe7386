"""How unlikely it is that an edited step is the one that its writer meant."""

from fractions import Fraction
from math import inf

import numpy as np

from proofcheck.notation import walk
from proofcheck.notation.tree import Call, Number
from proofcheck.teaching.samples import Samples, equal
from proofcheck.teaching.sites import difference, stutters

# Penalties, in the unit of an edit's rarity.
LEFT_SIDE = 0.25  # it was the starting point, and is less often the slip
INTRICATE = 0.01  # breaks ties: for each node that it adds, and a tenth of it for each level of depth
HYPOTHESIS = 0.75  # a writer is surer of what they assume
GIVES_UP = 1.5  # an equality becomes an inequality, or an inequality holds only as an equality
LOOSE = 1.0  # for a bound that is never met, and again times how far it stays from being met
NEIGHBOUR = 2.0  # for each other step that it breaks, and as much off for each that it mends
COVERAGE = 0.5  # the least share of a step's models in which an edit of it must still be defined


def penalty(old: Call, new: Call, samples: Samples) -> float:
    """Infinite if the new step holds only by saying nothing."""
    if stutters(new) > stutters(old) or samples.coverage(new, old) < COVERAGE:
        return inf
    added = len(list(walk(new))) - len(list(walk(old)))
    depth = len(difference(old, new)[0].ancestry)
    form = LEFT_SIDE * (new.args[0] != old.args[0]) + INTRICATE * (added + depth / 10)
    return form + (_slack(old, new, samples) if new.operator[0] in "<>" else 0)


def _slack(old: Call, new: Call, samples: Samples) -> float:
    lhs, rhs = samples.sides(new)
    met = equal(lhs, rhs)
    slack = LOOSE * (not met.any()) + GIVES_UP * (old.operator == "=" or bool(met.all()))
    telling = np.isfinite(lhs) & np.isfinite(rhs) & ~(met & equal(lhs, 0))
    if not telling.any() or Number(Fraction(0)) in new.args:
        return slack
    gaps = abs(lhs[telling] - rhs[telling]) / (abs(lhs[telling]) + abs(rhs[telling]))
    # Sides that never share a sign are no bound on each other. Rounding leaves ties as ties.
    return slack + LOOSE * round(float(gaps.min() + 2 * gaps.mean()), 4) if gaps.min() < 1 else inf
