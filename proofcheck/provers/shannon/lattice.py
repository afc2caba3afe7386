"""Which of Shannon's inequalities to offer the linear program."""

from collections import Counter
from collections.abc import Collection, Iterable
from itertools import combinations

from proofcheck.kernel.shannon import Information
from proofcheck.kernel.shannon.forms import union
from proofcheck.provers.shannon.masks import between, bits


def elementals(masks: Collection[int], limit: int) -> list[Information] | None:
    """Inequalities that imply all others among the unions and intersections of `masks`, unless these
    are more than `limit`. A function on them that obeys the inequalities extends to one on all sets.
    """
    everything = union(masks)
    closures: dict[int, int] = {}  # for the least set around some variables, those variables
    for bit in bits(everything):
        closure = everything
        for mask in masks:
            if mask & bit:
                closure &= mask
        closures[closure] = closures.get(closure, 0) | bit
    members = [0]
    for closure in sorted(closures, key=int.bit_count):
        atom = closures[closure]
        members += [member | atom for member in members if not closure & ~(member | atom)]
        if len(members) > limit:
            return None
    found = []
    for atom in closures.values():
        above = union(other for closure, other in closures.items() if closure & atom)
        found.append(Information(atom, atom, everything & ~above))
    for member in members:
        steps = [atom for closure, atom in closures.items() if closure & ~member == atom]
        found += [Information(a, b, member) for a, b in combinations(steps, 2)]
    return found


def among(masks: Iterable[int]) -> list[Information]:
    """The inequalities that mention these sets only."""
    present = {0, *masks}
    pairs = combinations(sorted(present, reverse=True), 2)
    return [between(a, b) for a, b in pairs if a | b in present and a & b in present]


def hidden(plus: Collection[int], minus: Collection[int]) -> set[int]:
    """Sets that may have cancelled: each completes one information from above and another from below."""
    minus = {0, *minus}
    as_minus: Counter[int] = Counter()
    for a, b in combinations(plus, 2):
        if a | b in minus:
            as_minus[a & b] += 1
        elif a & b in minus:
            as_minus[a | b] += 1
    as_plus = set()
    for a in plus:
        above = [top & ~a for top in minus if top & a == a]
        as_plus |= {bottom | rest for bottom in minus if bottom & a == bottom for rest in above}
    return as_plus & as_minus.keys()
