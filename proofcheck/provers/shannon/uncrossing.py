"""Proofs with no linear program: trade two entropies for those of their union and their intersection."""

from collections import Counter
from itertools import combinations

from proofcheck.kernel.shannon import Information, Sum
from proofcheck.kernel.shannon.forms import Form
from proofcheck.kernel.shannon.linear import Rational
from proofcheck.provers.shannon.masks import between

MAX_PAIRS = 10**7  # of terms, looked at in all: about two seconds
MAX_GUESSED = 4  # with more negative terms than this left, a guess is rarely right


def uncross(form: Form) -> Sum | None:
    """Informations that add up to `form`, if greed finds them."""
    left = {row: weight for row, weight in form.items() if isinstance(row, int)}
    if len(left) < len(form):
        return None
    found: dict[Information, Rational] = {}
    pairs = 0
    for _ in range(4 * len(left) + 1):
        plus = [mask for mask, weight in left.items() if weight > 0]
        minus = {mask for mask, weight in left.items() if weight < 0}
        if not minus:
            for mask in plus:
                found[Information(mask, mask, 0)] = left[mask]
            return tuple(zip(found.values(), found, strict=True))
        pairs += len(plus) ** 2 // 2
        if pairs > MAX_PAIRS:
            return None
        moves = _fitting(plus, minus) or (len(minus) <= MAX_GUESSED and _guessed(plus, minus))
        if not moves:
            return None
        for a, b, needed in moves:
            weight = min(left.get(a, 0), *(sign * left.get(mask, 0) for mask, sign in needed))
            if weight > 0:
                information = between(a, b)
                found[information] = found.get(information, 0) + weight
                changes = ((a, -1), (b, -1), (a | b, 1), (a & b, 1)) if b & ~a else ((a, -1), (b, 1))
                for mask, sign in changes:
                    left[mask] = left.get(mask, 0) + sign * weight
                left.pop(0, None)
    return None


# Two sets to uncross, and the other terms, with their signs, that limit how much of them is taken.
Move = tuple[int, int, tuple[tuple[int, int], ...]]


def _fitting(plus: list[int], minus: set[int]) -> list[Move]:
    """Pairs whose union and intersection both cancel. Those with the fewest rivals go first."""
    pairs = [(a, b) for a, b in combinations(plus, 2) if a | b in minus and (a & b in minus or not a & b)]
    if len(pairs) > 1:
        rivals = Counter([mask for a, b in pairs for mask in (a, b, a | b, a & b or a)])
        pairs.sort(key=lambda p: sorted([rivals[m] for m in (*p, p[0] | p[1], p[0] & p[1] or p[0])]))
    return [(a, b, ((b, 1), (a | b, -1), (a & b or a | b, -1))) for a, b in pairs]


def _guessed(plus: list[int], minus: set[int]) -> list[Move]:
    """Work towards the largest negative term, from the positive ones inside it if they can cover it."""
    goal = max(minus, key=int.bit_count)
    plus = sorted(plus, key=int.bit_count, reverse=True)
    for a, b in combinations(plus, 2):
        if a | b == goal:
            return [(a, b, ((b, 1), (goal, -1)))]
    for a, b in combinations(plus, 2):
        if a & b in minus:
            return [(a, b, ((b, 1), (a & b, -1)))]
    if above := [a for a in plus if not goal & ~a]:
        return [(above[-1], goal, ((goal, -1),))]
    a = max(plus, key=lambda a: ((a & goal).bit_count(), -a.bit_count()), default=0)
    b = max(plus, key=lambda b: ((b & goal & ~a).bit_count(), -b.bit_count()), default=0)
    return [(a, b, ((b, 1),))] if b & goal & ~a else []
