"""Bayes nets in which the assumed independences and functional dependences hold by construction.

Variables are numbered, and a set of them is a bit mask.
"""

from collections.abc import Iterator, Mapping, Sequence
from random import Random
from typing import NamedTuple

MOST_PARENTS = 4  # a variable's table doubles with each
MOST_CANDIDATES = 8  # for one variable's parents, which keeps the cost of wiring a long chain low


class Independence(NamedTuple):
    """`left` and `right` are independent given `given`. If they are one set, it is a function of `given`."""

    left: int
    right: int
    given: int


class Network(NamedTuple):
    order: Sequence[int]  # parents first
    parents: list[int]
    functions: int  # the variables that their parents determine


def members(mask: int) -> Iterator[int]:
    while mask:
        yield (mask & -mask).bit_length() - 1
        mask &= mask - 1


def wire(
    order: Sequence[int], drawn: Mapping[int, int], assumed: Sequence[Independence], rng: Random | None
) -> Network:
    """Start from independent variables, and add links that keep all the independences.

    Parents come before their children in `order`. `drawn` holds the parents that are already settled.
    With no `rng`, a variable hangs on the latest ones that the assumptions allow, or else on the first.
    """
    separations = [each for each in assumed if each.left != each.right]
    parents = [drawn.get(variable, 0) for variable in range(len(order))]
    # With nothing assumed, sparse nets are the ones that no other form of model covers.
    sparse = rng.choice((1, 2, MOST_PARENTS)) if rng else 1
    first_draw = min(drawn, default=len(order))
    functions = earlier = 0
    for position, child in enumerate(order):
        sources = [each.given for each in assumed if each.left == each.right and each.left >> child & 1]
        sources = [source for source in sources if not source & ~earlier]
        earlier |= 1 << child
        if child in drawn:
            continue
        candidates, dense = list(order[:position]), bool(assumed) or child > first_draw
        most = MOST_PARENTS if dense else sparse
        if sources:
            functions |= 1 << child
            source = rng.choice(sources) if rng else sources[0]
            candidates = [parent for parent in candidates if source >> parent & 1]
        if rng and rng.random() < 0.3:
            rng.shuffle(candidates)
        elif dense or (rng and rng.random() < 0.5):
            candidates.reverse()
        for parent in candidates[:MOST_CANDIDATES]:
            parents[child] |= 1 << parent
            if parents[child].bit_count() > most or not all(separated(parents, each) for each in separations):
                parents[child] ^= 1 << parent
    return Network(order, parents, functions)


def separated(parents: Sequence[int], independence: Independence) -> bool:
    """d-separation: no path joins the two sides in the moral graph of their ancestors, less `given`."""
    left, right, given = independence
    ancestors, waiting, families = 0, left | right | given, []
    while waiting:
        child = waiting.bit_length() - 1
        ancestors |= 1 << child
        waiting = (waiting | parents[child]) & ~ancestors
        families.append((parents[child] | 1 << child) & ~given)
    reached, before = left & ~given, 0
    while reached != before:
        before = reached
        for family in families:
            if family & reached:
                reached |= family
    return not reached & right & ~left
