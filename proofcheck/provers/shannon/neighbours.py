"""Guesses at the informations that a proof needs, from the sets that its target mentions.

I(a; b | c) has four corners: H(a, c) and H(b, c) on the plus side, H(c) and H(a, b, c) on the minus side.
Most of a proof's corners show in the target with their own sign, and the others have cancelled in pairs.
"""

from collections.abc import Callable, Iterable
from itertools import combinations

from proofcheck.kernel.shannon import Information
from proofcheck.provers.shannon.masks import between

MAX_PAIRS = 30_000  # nested sets give cubically many, and no program takes more

Pair = tuple[int, int]  # the plus corners, the greater first; or a set and one inside it


def near(plus: set[int], minus: set[int], allows: Callable[[int, int], bool]) -> list[Information]:
    """Those with at most one corner missing, where another such information could cancel it."""
    minus = minus | {0}
    pairs = [pair for pair in _three_cornered(plus, minus) if allows(*pair)]
    supplied = plus | {a | b for a, b in pairs} | {a & b for a, b in pairs}
    wanted = minus | {a for a, _ in pairs} | {b for _, b in pairs}
    pairs = [
        (a, b) for a, b in pairs if a in supplied and b in supplied and a | b in wanted and a & b in wanted
    ]
    pairs += [(a, b) for a in plus for b in minus if a & b == b != a and allows(a, b)]
    return [between(a, b) for a, b in pairs]


def cancelled(plus: set[int], minus: set[int]) -> set[int]:
    """The sets that are missing from one information as a plus corner, and from another as a minus corner."""
    pairs = _three_cornered(plus, minus | {0})
    return {mask for pair in pairs for mask in pair} & {mask for a, b in pairs for mask in (a | b, a & b)}


def among(masks: Iterable[int], allows: Callable[[int, int], bool]) -> list[Information]:
    """All those that mention these sets only."""
    present = {0, *masks}
    pairs = combinations(sorted(present, reverse=True), 2)
    return [between(a, b) for a, b in pairs if a | b in present and a & b in present and allows(a, b)]


def _three_cornered(plus: set[int], minus: set[int]) -> set[Pair]:
    ordered = sorted(plus, reverse=True)
    pairs = {(a, b) for a, b in combinations(ordered, 2) if (a | b in minus or a & b in minus) and b & ~a}
    for a in ordered:
        if len(pairs) > MAX_PAIRS:
            break
        rests = [top ^ a for top in minus if top & a == a != top]
        others = [bottom | rest for bottom in minus if bottom & a == bottom != a for rest in rests]
        pairs.update([(a, b) if a > b else (b, a) for b in others])
    return pairs
